//! The list of runs, and the controls that add and remove them.

use std::{ops::Range, sync::Arc};

use axum::{
    Form,
    body::Bytes,
    extract::State,
    response::{Redirect, Response},
};
use costgraph_core::Unit;
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    context::{PageContext, PageRequest},
    query::{DEFAULT_RUN_COUNT, PageQuery},
};
use crate::server::{error::HttpResult, state::ServerState};

const LONG_RUN_COUNT: usize = 100;

pub fn render_run_list(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let range = context.query.resolve_run_range(&context.snapshot)?;
    let content = html! {
        header.page-header {
            div { h1 { "Runs" } p { "Newest first. Removing a run leaves its file on the server." } }
            (render_range_links(context, "/runs", &range)?)
        }
        div.grid {
            @if !range.is_empty() { section.card { (render_run_table(context, range)) } }
            (render_upload_panel(context))
        }
    };
    Ok(context.render_page("Runs", &content))
}

#[derive(Deserialize)]
pub struct RemovalForm {
    pub name: String,
}

pub async fn remove_run(
    State(state): State<Arc<ServerState>>,
    request: PageRequest,
    Form(form): Form<RemovalForm>,
) -> Response {
    request
        .respond(&state, move |context| context.state.store.remove_run(&form.name).map(|()| Redirect::to("/runs")))
        .await
}

/// The runs in `range`, newest first. It parses none of them.
pub fn render_run_table(context: &PageContext<'_>, range: Range<usize>) -> Markup {
    html! {
        table.runs {
            thead { tr { th { "run" } th.numeric { "file size" } th {} } }
            tbody {
                @for run in context.snapshot.runs[range].iter().rev() {
                    tr {
                        td { a href=(context.query.to_run_url(&run.name)) { (run.name) } }
                        td.numeric {
                            @match (run.read_stamp(), &run.path) {
                                (Some(stamp), _) => (Unit::Bytes.display(stamp.len as f64)),
                                (None, Some(_)) => span.change.increase { "missing" },
                                (None, None) => span.change { "not a file" },
                            }
                        }
                        td.action {
                            form method="post" action="/runs/remove" data-confirm={ "Remove " (run.name) " from the board?" } {
                                button.link.danger name="name" value=(run.name) { "Remove" }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Links to `path` for other numbers of runs, and for the runs before and after `range`.
pub fn render_range_links(context: &PageContext<'_>, path: &str, range: &Range<usize>) -> HttpResult<Markup> {
    let (query, runs, run_count) = (&context.query, &context.snapshot.runs, context.query.parse_run_count()?);
    let format_page_url = |end: usize| {
        let until = (end < runs.len()).then(|| runs[end - 1].name.clone());
        PageQuery { until, ..query.clone() }.to_url(path)
    };
    let choices = [
        (DEFAULT_RUN_COUNT, None, DEFAULT_RUN_COUNT.to_string()),
        (LONG_RUN_COUNT, Some(LONG_RUN_COUNT.to_string()), LONG_RUN_COUNT.to_string()),
        (usize::MAX, Some("all".into()), format!("All {}", runs.len())),
    ];
    Ok(html! {
        @if range.len() < runs.len() || runs.len() > DEFAULT_RUN_COUNT {
            nav.segments aria-label="Runs shown" {
                a href=[(range.start > 0).then(|| format_page_url(range.start))] { "‹ Older" }
                @for (count, last, label) in choices {
                    a href=(PageQuery { last, until: None, ..query.clone() }.to_url(path))
                        aria-current=[(count == run_count).then_some("true")] { (label) }
                }
                a href=[(range.end < runs.len()).then(|| format_page_url(range.end.saturating_add(run_count)))] { "Newer ›" }
            }
        }
    })
}

pub fn render_upload_panel(context: &PageContext<'_>) -> Markup {
    let max_bytes = context.state.limits.max_upload_bytes;
    let limit = Unit::Bytes.display(max_bytes as f64);
    html! {
        section.card {
            header { h2 { "Add runs" } }
            label.drop-zone {
                input #upload type="file" multiple data-max-bytes=(max_bytes) data-limit=(limit);
                strong { "Drop profiles here, or choose files" }
                span { "Any format that costgraph reads, up to " (limit) " each" }
            }
            ul #uploads aria-live="polite" {}
            p #refresh hidden { a href="" { "Show the added runs" } }
            p { "From CI:" }
            pre {
                "curl --fail-with-body -T PROFILE -H \"Authorization: Bearer $COSTGRAPH_TOKEN\" "
                span #origin { "http://HOST:PORT" } "/api/runs/NAME"
            }
        }
    }
}
