//! Estimates the memory of a document.

use super::model::Document;
use crate::{Profile, counters::Metric, stacks::Stacks};

impl Document {
    /// Estimates the bytes of memory that the document holds, for the budget of a cache. A cost counts as 8 bytes,
    /// although most are packed into fewer. The time is proportional to the number of costs.
    pub fn estimate_memory_bytes(&self) -> usize {
        let hidden_metrics = self
            .counters
            .iter()
            .flat_map(|store| Metric::ALL.into_iter().filter(|&metric| metric != store.active_metric()));
        // The runs of a trend count twice, because a selection makes a combined copy.
        let runs = self.trend_samples.iter().flat_map(|samples| &samples.runs).flat_map(|(run, _)| [run; 2]);
        let profiles = (hidden_metrics.map(|metric| self.counter_profile(metric)))
            .chain(self.trend_samples.iter().map(|samples| &samples.base))
            .chain(runs)
            .chain([&self.profile]);
        profiles.map(estimate_profile_bytes).sum::<usize>()
            + self.stacks.as_ref().map_or(0, Stacks::estimate_memory_bytes)
    }
}

fn estimate_profile_bytes(profile: &Profile) -> usize {
    /// An x and the totals of a sample, at full precision.
    const SAMPLE_BYTES: usize = 40;
    /// The entries of a name or a marker in its tables.
    const TEXT_OVERHEAD_BYTES: usize = 64;
    // Each centre of a block has a column header and an index entry: about a byte for each of the block's samples.
    let samples = (profile.samples(profile.indices()))
        .map(|sample| SAMPLE_BYTES + sample.slot_centres().len() + size_of::<f64>() * sample.len());
    let texts = (profile.centres().map(|centre| profile.name(centre)))
        .chain(profile.markers(f64::MIN, f64::MAX).map(|marker| marker.text.as_str()))
        .map(|text| TEXT_OVERHEAD_BYTES + 2 * text.len());
    samples.chain(texts).chain(profile.lines().iter().map(estimate_profile_bytes)).sum()
}
