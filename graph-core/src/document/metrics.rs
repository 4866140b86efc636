//! Chooses one metric for several runs.

use super::model::Document;
use crate::{
    analysis::CompareError,
    counters,
    stacks::{Clock, SelectError, Selection},
};

/// Why the documents of several runs cannot be compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RunCompareError {
    /// A selection cannot be applied to its run.
    #[error("{error}")]
    Select {
        /// The index of the run.
        run_index: usize,
        /// The cause.
        error: SelectError,
    },
    /// Two runs in one format measure different things. The fields are their default metrics.
    #[error("one run measures {0:?} and another {1:?}, and neither metric is in every run")]
    Metrics(String, String),
    /// The selected profiles cannot be compared.
    #[error(transparent)]
    Profiles(#[from] CompareError),
}

/// Adjusts the selections of `runs` so that they measure the same thing.
///
/// A selection without a metric gets the first one that all runs have, trying the runs' requested
/// metrics and then their defaults. A [`Clock::WallTime`] that equals the first run's becomes that
/// run's clock rate; otherwise every run would be scaled to the same total.
pub fn align_selections(runs: &[(&Document, &Selection)]) -> Result<Vec<Selection>, RunCompareError> {
    let documents =
        || runs.iter().map(|&(document, _)| document).filter(|document| get_default_metric(document).is_some());
    let requested = runs.iter().filter_map(|(_, selection)| selection.metric.as_deref());
    let common_metric = (requested.chain(documents().filter_map(get_default_metric)))
        .find(|name| documents().all(|document| has_metric(document, name)));
    if common_metric.is_none() && runs.iter().all(|(_, selection)| selection.metric.is_none()) {
        check_default_metrics(documents())?;
    }
    let clock_conversion = runs.first().and_then(|(document, selection)| match (&document.stacks, selection.clock) {
        (Some(stacks), Some(clock @ Clock::WallTime(seconds))) if stacks.has_ticks() => {
            Some((clock, Clock::Hertz(stacks.compute_clock_rate(seconds))))
        }
        _ => None,
    });
    let aligned = runs.iter().map(|&(document, selection)| {
        let mut selection = selection.clone();
        // Naming the default metric would replace the centre names of an eventlog by function names.
        if selection.metric.is_none() && get_default_metric(document).is_some_and(|name| Some(name) != common_metric) {
            selection.metric = common_metric.map(String::from);
        }
        if let Some((_, rate)) = clock_conversion.filter(|&(wall_time, _)| selection.clock == Some(wall_time)) {
            selection.clock = Some(rate);
        }
        selection
    });
    Ok(aligned.collect())
}

/// Rejects runs in one format whose default metrics differ in more than perf's event modifiers.
/// Different formats use different names for one quantity, so only their units can be checked.
fn check_default_metrics<'a>(documents: impl Iterator<Item = &'a Document>) -> Result<(), RunCompareError> {
    let strip_modifiers =
        |name: &'a str| name.split([':', '/']).next().filter(|_| name.contains("clock") || name.contains("cycles"));
    let mut first_by_format = foldhash::HashMap::default();
    for document in documents {
        let name = get_default_metric(document).unwrap_or_default();
        let first = *first_by_format.entry(document.format).or_insert(name);
        if strip_modifiers(first).unwrap_or(first) != strip_modifiers(name).unwrap_or(name) {
            return Err(RunCompareError::Metrics(first.into(), name.into()));
        }
    }
    Ok(())
}

/// The name of the metric in `document.profile`, if the format has named metrics.
pub(super) fn get_default_metric(document: &Document) -> Option<&str> {
    let counter_metric = || Some(document.counters.as_ref()?.active_metric().name());
    document.stacks.as_ref().map(|stacks| stacks.default_metric().name.as_str()).or_else(counter_metric)
}

fn has_metric(document: &Document, name: &str) -> bool {
    match &document.stacks {
        Some(stacks) => stacks.metrics().iter().any(|metric| metric.name == name),
        None => counters::Metric::from_name(name).is_some_and(|metric| !document.counter_profile(metric).is_empty()),
    }
}
