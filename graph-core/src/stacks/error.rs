//! Errors from building stacks and from applying a selection.

use std::fmt;

use super::MAX_METRICS;

/// The maximum number of frames in one stack.
pub const MAX_DEPTH: usize = 100_000;

/// The maximum number of distinct call paths, or call sites, in one profile.
pub const MAX_PATHS: usize = 50_000_000;
use crate::PushError;

/// Call data exceeds a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum StackLimitError {
    #[error("a stack is deeper than the limit of {MAX_DEPTH} frames")]
    Depth,
    #[error("there are more than the limit of {MAX_PATHS} distinct call paths")]
    Paths,
    #[error("there are more than the limit of {MAX_METRICS} events or sample types")]
    Metrics,
}

/// Why a selection cannot be applied to a profile.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// The selection needs stacks, and the format has none.
    #[error("this {format} profile has no stacks, so no metric, function, library or line can be selected")]
    NoStacks {
        /// The short name of the format.
        format: &'static str,
    },
    /// The profile lacks data that the selection needs. The text says which.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A pattern does not compile.
    #[error("{pattern:?} is not a regular expression: {error}")]
    InvalidPattern {
        /// The pattern.
        pattern: String,
        /// The syntax error.
        error: regex::Error,
    },
    /// The name matches no metric, or several.
    #[error("metric {name:?} is unknown or ambiguous; available metrics: {}", format_names(available))]
    UnknownMetric {
        /// The requested name.
        name: String,
        /// The metrics of the profile.
        available: Vec<String>,
    },
    /// The pattern matches no library.
    #[error("no library matches {pattern:?}; available libraries: {}", format_names(available))]
    UnknownLibrary {
        /// The requested pattern.
        pattern: String,
        /// The libraries of the profile.
        available: Vec<String>,
    },
    /// No sample has the label, or the key.
    #[error("no sample has the label {name:?}; available: {}", format_names(available))]
    UnknownLabel {
        /// The requested `key=value`, or key.
        name: String,
        /// The labels with that key or, if there are none, all keys.
        available: Vec<String>,
    },
    /// The name matches no function.
    #[error(
        "no function in this profile is named {name:?}{}{}",
        if similar.is_empty() { "" } else { "; similar names: " },
        format_names(similar)
    )]
    UnknownFunction {
        /// The requested name.
        name: String,
        /// The functions whose names contain it, ignoring case.
        similar: Vec<String>,
    },
    /// The name is a suffix of several functions.
    #[error("function {name:?} is ambiguous; candidates: {}", format_names(candidates))]
    AmbiguousFunction {
        /// The requested name.
        name: String,
        /// The functions that it matches.
        candidates: Vec<String>,
    },
    /// The clock rate, in ticks per second, is not a finite number above 0.
    #[error("the clock rate would be {0} ticks per second")]
    InvalidClockRate(f64),
    /// The selected samples exceed a limit of [`Profile`](crate::Profile).
    #[error(transparent)]
    Push(#[from] PushError),
}

/// Formats the first few `names`, quoted, escaped and truncated.
fn format_names(names: &[String]) -> impl fmt::Display {
    const MAX_NAMES: usize = 16;
    const MAX_CHARACTERS: usize = 100;
    fmt::from_fn(move |f| {
        for (index, name) in names.iter().take(MAX_NAMES).enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            match name.char_indices().nth(MAX_CHARACTERS) {
                Some((end, _)) => write!(f, "{separator}{:?}...", &name[..end])?,
                None => write!(f, "{separator}{name:?}")?,
            }
        }
        if names.len() > MAX_NAMES { write!(f, " and {} more", names.len() - MAX_NAMES) } else { Ok(()) }
    })
}
