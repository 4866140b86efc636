//! Merges the stacks of several runs for a trend.

use super::{CallData, CallTree, CostAccumulator, CostSlice, FrameTable, Pairs, SelectError, StackMetric, Stacks};
use crate::Kind;

/// The stacks of one run.
#[derive(Clone, Copy)]
pub(crate) struct RunStacks<'a> {
    pub stacks: &'a Stacks,
    /// Whether the metrics without a kind of their own are levels, whose slices are kept apart, rather than amounts,
    /// which are summed.
    pub is_levels: bool,
}

impl RunStacks<'_> {
    fn is_level(&self, metric: &StackMetric) -> bool {
        metric.kind.map_or(self.is_levels, |kind| kind == Kind::Levels)
    }
}

/// Merges `runs`, with each run's index as the x of its slices. `None` if they differ in the kind of
/// call data, or if no run's default metric is in all of them.
pub(crate) fn merge_stacks(runs: &[RunStacks<'_>]) -> Result<Option<Stacks>, SelectError> {
    let Some(first) = runs.first().map(|run| run.stacks) else { return Ok(None) };
    let is_common = |metric: &&StackMetric| runs.iter().all(|run| find_metric(run.stacks, metric).is_some());
    let shape =
        if first.has_full_stacks() { CallData::Tree(CallTree::default()) } else { CallData::Pairs(Pairs::default()) };
    let mut merged =
        Stacks::new(FrameTable::default(), shape, first.metrics.iter().filter(is_common).cloned().collect());
    merged.has_reader_named_centres = runs.iter().any(|run| run.stacks.has_reader_named_centres);
    (merged.is_trend, merged.reports_means) = (true, true);
    for metric in &mut merged.metrics {
        (metric.has_run_peaks, metric.kind) = (runs[0].is_level(metric), None);
    }
    let Some(default_metric) = runs.iter().find_map(|run| find_metric(&merged, run.stacks.default_metric())) else {
        return Ok(None);
    };
    merged.default_metric = default_metric;

    let mut sums = CostAccumulator::default();
    for (x, run @ &RunStacks { stacks, .. }) in runs.iter().enumerate() {
        let (merged_frames, merged_shape) = merged.call_data_mut();
        let frames = merged_frames.import(&stacks.frames);
        let indices = match (merged_shape, &*stacks.shape) {
            (CallData::Tree(tree), CallData::Tree(other)) => tree.import(other, &frames),
            (CallData::Pairs(pairs), CallData::Pairs(other)) => {
                pairs.import(merged_frames, (other, &stacks.frames), &frames)
            }
            _ => return Ok(None),
        };
        let indices =
            indices.map_err(|_| SelectError::Unsupported("the runs together exceed the limit on call paths"))?;
        let slices = Vec::from_iter(stacks.slices.iter());
        let is_level = |metric| run.is_level(metric);
        let slice_count = if stacks.metrics.iter().any(is_level) { slices.len() } else { slices.len().min(1) };
        for position in 0..slice_count {
            let metrics = merged.metrics.iter().filter_map(|metric| Some((metric, find_metric(stacks, metric)?)));
            let costs = metrics.map(|(metric, metric_index)| {
                // The sum of an amount is in the run's first slice, which is then its peak.
                let chunk = match position {
                    _ if is_level(&stacks.metrics[metric_index]) => &slices[position..=position],
                    0 => &slices[..],
                    _ => &[],
                };
                let scale = metric.divisor / stacks.metrics[metric_index].divisor;
                for &(index, cost) in chunk.iter().flat_map(|slice| slice.costs(metric_index)) {
                    sums.add(indices[index as usize], scale * cost);
                }
                sums.take()
            });
            let slice =
                CostSlice { is_estimated: slices[position].is_estimated, ..CostSlice::new(x as f64, costs.collect()) };
            merged.slices_mut().push_back(slice);
        }
    }
    Ok(Some(merged))
}

fn find_metric(stacks: &Stacks, metric: &StackMetric) -> Option<usize> {
    stacks.metrics.iter().position(|other| other.name == metric.name && other.unit == metric.unit)
}
