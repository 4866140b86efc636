//! The parameters of a page's URL.

use std::{num::NonZeroUsize, ops::Range};

use axum::http::StatusCode;
use costgraph_core::flame::FlameFocus;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::server::{
    error::{HttpError, HttpResult},
    store::BoardSnapshot,
};

/// The runs on a page by default, so that its cost does not grow with the board.
pub const DEFAULT_RUN_COUNT: usize = 25;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Each page uses some of these.
#[derive(Clone, Default, Deserialize)]
pub struct PageQuery {
    /// `None` selects the whole profile.
    pub scenario: Option<String>,
    pub run: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The function that flame graphs focus on.
    pub function: Option<String>,
    /// A number of runs, or `all`.
    pub last: Option<String>,
    /// The newest run on the page.
    pub until: Option<String>,
}

impl PageQuery {
    pub fn for_scenario(scenario: Option<&str>) -> Self {
        Self { scenario: scenario.map(String::from), ..Self::default() }
    }

    pub fn to_url(&self, path: &str) -> String {
        let Self { scenario, run, before, after, function, last, until } = self;
        let keys = ["scenario", "run", "before", "after", "function", "last", "until"];
        format_url(
            path,
            keys.into_iter().zip([scenario, run, before, after, function, last, until].map(Option::as_deref)),
        )
    }

    /// The URL of a run's page, in this scenario.
    pub fn to_run_url(&self, run: &str) -> String {
        format_url("/run", [("scenario", self.scenario.as_deref()), ("run", Some(run))])
    }

    /// The URL of a comparison, in this scenario.
    pub fn to_comparison_url(&self, before: &str, after: &str) -> String {
        format_url(
            "/compare",
            [("scenario", self.scenario.as_deref()), ("before", Some(before)), ("after", Some(after))],
        )
    }

    pub fn to_flame_focus(&self) -> FlameFocus {
        self.function.clone().map_or(FlameFocus::TopDown, FlameFocus::Function)
    }

    /// The number of runs on a full page.
    pub fn parse_run_count(&self) -> HttpResult<usize> {
        match self.last.as_deref() {
            None => Ok(DEFAULT_RUN_COUNT),
            Some("all") => Ok(usize::MAX),
            Some(text) => text.parse().map(NonZeroUsize::get).map_err(|_| {
                HttpError::new(StatusCode::BAD_REQUEST, format!("last must be a number of runs or all, not {text:?}"))
            }),
        }
    }

    /// The indices of the runs that `last` and `until` select.
    pub fn resolve_run_range(&self, snapshot: &BoardSnapshot) -> HttpResult<Range<usize>> {
        let end = match &self.until {
            Some(name) => snapshot.find_run_index(name)? + 1,
            None => snapshot.runs.len(),
        };
        Ok(end.saturating_sub(self.parse_run_count()?)..end)
    }
}

/// Appends to `path` the parameters that have a value.
pub fn format_url<'a>(path: &str, parameters: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> String {
    let encode = |text| utf8_percent_encode(text, RESERVED);
    let pairs: Vec<_> =
        parameters.into_iter().filter_map(|(key, value)| Some(format!("{}={}", encode(key), encode(value?)))).collect();
    if pairs.is_empty() { path.into() } else { format!("{path}?{}", pairs.join("&")) }
}
