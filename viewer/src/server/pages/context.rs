//! What a page is rendered from, and the handler that renders one.

use std::{convert::Infallible, io, sync::Arc};

use axum::{
    body::Bytes,
    extract::{FromRequestParts, Query, State},
    http::{StatusCode, Uri, request::Parts},
    response::{Html, IntoResponse, Response},
    routing::{MethodRouter, get},
};
use costgraph_core::{
    Style,
    document::align_selections,
    export::Report,
    stacks::{Clock, Selection},
};
use maud::{Markup, PreEscaped, html};

use super::{display::DisplaySettings, layout, query::PageQuery};
use crate::server::{
    documents::LoadedRun,
    error::{HttpError, HttpResult},
    state::{PageKey, ServerState},
    store::{BoardSnapshot, Run},
};

/// Centres below this share are folded by default, as in a report.
const DEFAULT_FOLD_SHARE: f64 = 0.002;

/// The parts of a request that a page depends on.
pub struct PageRequest {
    uri: Uri,
    display: DisplaySettings,
}

impl<S: Sync> FromRequestParts<S> for PageRequest {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self { uri: parts.uri.clone(), display: DisplaySettings::from_headers(&parts.headers) })
    }
}

impl PageRequest {
    /// Runs `handler` on a worker thread. An error becomes a page.
    pub async fn respond<R: IntoResponse>(
        self,
        state: &Arc<ServerState>,
        handler: impl FnOnce(&PageContext<'_>) -> HttpResult<R> + Send + 'static,
    ) -> Response {
        let result = state.run_blocking(move |state| {
            let Query(query) =
                Query::try_from_uri(&self.uri).map_err(|error| HttpError::new(error.status(), error.body_text()))?;
            let (snapshot, Self { uri, display }) = (state.store.load_snapshot()?, self);
            Ok(handler(&PageContext { state, snapshot, query, display, uri })?.into_response())
        });
        result.await.unwrap_or_else(|error| (error.status, Html(layout::render_error(&error))).into_response())
    }
}

/// A `GET` route for the page that `render` produces.
pub fn serve_page(render: fn(&PageContext<'_>) -> HttpResult<Bytes>) -> MethodRouter<Arc<ServerState>> {
    get(async move |State(state): State<_>, request: PageRequest| {
        request.respond(&state, move |context| render(context).map(Html)).await
    })
}

pub async fn render_not_found(uri: Uri) -> Response {
    let error = HttpError::new(StatusCode::NOT_FOUND, format!("there is no page {}", uri.path()));
    match uri.path().starts_with("/api/") {
        true => error.into_response(),
        false => (error.status, Html(layout::render_error(&error))).into_response(),
    }
}

pub struct PageContext<'a> {
    pub state: &'a ServerState,
    pub snapshot: Arc<BoardSnapshot>,
    pub query: PageQuery,
    pub display: DisplaySettings,
    uri: Uri,
}

impl PageContext<'_> {
    /// Returns the cached result of `render`, which may depend only on the request, the board, its first run
    /// and `runs`.
    pub fn cache_page(&self, runs: &[Run], render: impl FnOnce() -> HttpResult<Bytes>) -> HttpResult<Bytes> {
        /// The weight of a page's key, and of an error.
        const OVERHEAD_BYTES: usize = 4 << 10;
        let key = PageKey {
            request: format!("{} {:?}", self.uri, self.display),
            board_revision: self.snapshot.revision,
            run_stamps: runs.iter().chain(self.snapshot.runs.first()).map(Run::read_stamp).collect(),
        };
        self.state.pages.get_or_compute(&key, || {
            log::debug!("rendering the page {}", self.uri);
            let page = render();
            let weight = page.as_ref().map_or(0, Bytes::len) + OVERHEAD_BYTES;
            (page, weight as u64)
        })
    }

    /// Wraps `content` in the layout that the board's pages share.
    pub fn render_page(&self, title: &str, content: &Markup) -> Bytes {
        layout::render_page(&self.board_name(), title, self.uri.path(), self.display, content).into()
    }

    pub fn board_name(&self) -> String {
        self.state.store.path().file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// The selection of the URL's scenario.
    pub fn find_selection(&self) -> HttpResult<Selection> {
        self.snapshot.find_selection(self.query.scenario.as_deref())
    }

    /// A scenario's wall time is that of the board's first run, which a page may not show. This converts it to a
    /// clock rate, which holds for every run.
    pub fn resolve_clock(&self, selection: &Selection) -> Selection {
        let first_run = self.snapshot.runs.first().filter(|_| matches!(selection.clock, Some(Clock::WallTime(_))));
        let aligned =
            first_run.and_then(|run| align_selections(&[(&self.load_run(run).document, selection)]).ok()?.pop());
        aligned.unwrap_or_else(|| selection.clone())
    }

    /// The index of the run called `name`. With no name, it is `default_offset` runs before the newest.
    pub fn find_run_index(&self, name: Option<&str>, default_offset: usize) -> HttpResult<usize> {
        match (name, self.snapshot.runs.len().checked_sub(1)) {
            (Some(name), _) => self.snapshot.find_run_index(name),
            (None, Some(newest)) => Ok(newest.saturating_sub(default_offset)),
            (None, None) => Err(HttpError::new(StatusCode::NOT_FOUND, "the board has no runs")),
        }
    }

    pub fn load_run(&self, run: &Run) -> Arc<LoadedRun> {
        self.state.documents.load_run(run, &self.snapshot.board.input)
    }

    /// A style with the browser's theme, and the board's colours and time zone. A page's graphs share one, so that
    /// a name has one colour.
    pub fn create_style(&self) -> Style {
        let mut style = Style { title: false, ..Style::new(self.display.theme()) };
        if let Some(time_zone) = self.snapshot.board.find_time_zone() {
            style.time_zone = time_zone;
        }
        self.snapshot.board.colors.iter().for_each(|(name, color)| style.colors.pin(name, color.0));
        style
    }
}

/// Returns `selection`, with small centres folded unless it has its own threshold.
pub fn apply_default_fold(selection: &Selection) -> Selection {
    Selection { fold: selection.fold.or(Some(DEFAULT_FOLD_SHARE)), ..selection.clone() }
}

/// Returns the HTML that `add_content` adds to a report, or its error as a notice.
pub fn embed_report(style: &Style, add_content: impl FnOnce(&mut Report) -> io::Result<&mut Report>) -> Markup {
    let mut report = Report::new("", style);
    match add_content(&mut report) {
        // A report escapes all its text.
        Ok(_) => PreEscaped(report.into_body()),
        Err(error) => html! { (layout::render_notices([error])) },
    }
}
