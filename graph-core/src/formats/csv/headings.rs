//! The roles that column headings suggest.

use super::units::split_heading_unit;
use crate::csv_names::{is_one_of, is_process_id_name};

/// Headings of an instant. Large numbers under them are Unix times.
const TIMESTAMPS: [&str; 14] = [
    "time",
    "timestamp",
    "ts",
    "t",
    "date",
    "datetime",
    "when",
    "epoch",
    "unix",
    "unixtime",
    "unix time",
    "datum",
    "zeit",
    "time stamp",
];
const DURATIONS: [&str; 7] = ["seconds", "milliseconds", "nanoseconds", "elapsed", "elapsed time", "uptime", "secs"];
/// Headings of an x that is not a time.
const STEPS: [&str; 17] = [
    "x",
    "n",
    "step",
    "iteration",
    "iter",
    "frame",
    "tick",
    "sample",
    "run",
    "build",
    "commit",
    "version",
    "release",
    "day",
    "week",
    "month",
    "year",
];
const ROW_INDICES: [&str; 7] = ["", "#", "index", "idx", "row", "no.", "unnamed: 0"];
const NAMES: [&str; 19] = [
    "name",
    "centre",
    "center",
    "cost centre",
    "cost center",
    "series",
    "metric",
    "variable",
    "key",
    "label",
    "category",
    "function",
    "module",
    "region",
    "process",
    "component",
    "type",
    "band",
    "measurement",
];
const VALUES: [&str; 5] = ["", "value", "values", "cost", "amount"];

/// Whether `heading`, without its unit, is one of `words`.
fn matches_words(heading: &str, words: &[&str]) -> bool {
    is_one_of(heading, words)
        || split_heading_unit(heading).is_some_and(|(stem, _)| !stem.is_empty() && is_one_of(stem, words))
}

pub(super) fn is_timestamp(heading: &str) -> bool {
    matches_words(heading, &TIMESTAMPS)
}

pub(super) fn is_time(heading: &str) -> bool {
    is_timestamp(heading) || matches_words(heading, &DURATIONS)
}

pub(super) fn is_x(heading: &str) -> bool {
    is_time(heading) || is_one_of(heading, &STEPS)
}

pub(super) fn is_version(heading: &str) -> bool {
    is_one_of(heading, &["version", "release"])
}

pub(super) fn is_row_index(heading: &str) -> bool {
    is_one_of(heading, &ROW_INDICES)
}

/// Whether the numbers under `heading` identify something, and so are not costs.
pub(super) fn is_identifier(heading: &str) -> bool {
    is_process_id_name(heading)
        || heading
            .rsplit([' ', '_', '-', '.'])
            .next()
            .is_some_and(|word| is_one_of(word, &["id", "pid", "ppid", "uid"]))
}

pub(super) fn is_name(heading: &str) -> bool {
    is_one_of(heading, &NAMES)
}

/// Whether `heading` is only a unit or a word like `value`, so that it cannot be the name of a centre.
pub(super) fn is_value(heading: &str) -> bool {
    matches_words(heading, &VALUES) || split_heading_unit(heading).is_some_and(|(stem, _)| stem.is_empty())
}

pub(super) fn is_unit(heading: &str) -> bool {
    is_one_of(heading, &["unit", "units"])
}

/// Whether `label` starts a row of summary statistics.
pub(super) fn is_summary(label: &str) -> bool {
    crate::csv_names::is_total_name(label)
        || is_one_of(label.trim_end_matches(':'), &["average", "avg", "mean", "median"])
}
