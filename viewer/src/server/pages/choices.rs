//! The metrics, libraries and functions that a scenario can choose from.

use std::collections::{BTreeSet, HashMap};

use costgraph_core::{
    counters::{Counters, Metric},
    formats::Document,
    stacks::Selection,
};

/// Any other function can be typed.
const MAX_FUNCTION_COUNT: usize = 1000;

#[derive(Default)]
pub struct ScenarioChoices {
    /// In order of first occurrence.
    pub metrics: Vec<String>,
    pub libraries: BTreeSet<String>,
    /// The greatest inclusive share of each function in any run.
    share_by_function: HashMap<String, f64>,
}

impl ScenarioChoices {
    pub fn add_document(&mut self, document: &Document) {
        if let Some(counters) = Counters::of(&mut document.clone()) {
            let metrics = Metric::ALL.into_iter().filter(|&metric| counters.profile(metric).centre_count() > 0);
            metrics.for_each(|metric| self.add_metric(metric.name()));
        }
        let Some(stacks) = &document.stacks else { return };
        stacks.metrics().iter().for_each(|metric| self.add_metric(&metric.name));
        self.libraries.extend(stacks.libraries().into_iter().map(String::from));
        let Ok(breakdown) = stacks.compute_breakdown(&Selection::default(), f64::NEG_INFINITY..=f64::INFINITY) else {
            return;
        };
        for row in breakdown.rows.into_iter().take(MAX_FUNCTION_COUNT) {
            let share = self.share_by_function.entry(row.name).or_default();
            *share = share.max(breakdown.scale.share(row.inclusive.unwrap_or(row.own)));
        }
    }

    fn add_metric(&mut self, name: &str) {
        if !self.metrics.iter().any(|other| other == name) {
            self.metrics.push(name.into());
        }
    }

    /// The costliest functions first.
    pub fn list_functions(&self) -> Vec<&str> {
        let mut functions: Vec<_> = self.share_by_function.iter().collect();
        functions.sort_by(|a, b| b.1.total_cmp(a.1).then(a.0.cmp(b.0)));
        functions.into_iter().take(MAX_FUNCTION_COUNT).map(|(name, _)| name.as_str()).collect()
    }
}
