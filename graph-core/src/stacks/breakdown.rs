//! Self and inclusive costs.

use std::ops::RangeInclusive;

use super::{
    CallData, CostScale, CostSlice, FrameId, MetricRole, NameFilter, SelectError, Selection, StackMetric, Stacks,
    call_graph::CallGraph,
    cost_sums::{CostPair, CostsByKey},
    grouping::FrameGroups,
    resolved::ResolvedSelection,
    tree::WeightedTree,
};

/// The self and inclusive cost of each centre, summed over the measured samples of a range.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The metric of the costs.
    pub metric: StackMetric,
    /// The total cost beneath the entry.
    pub total: f64,
    /// Converts these costs, and those of hot paths and annotations of the same range, for display.
    pub scale: CostScale,
    /// The centres, by descending inclusive cost.
    pub rows: Vec<BreakdownRow>,
    /// The metric of the rows' `off_cpu` times, if the profile has one.
    pub off_cpu: Option<StackMetric>,
}

/// One centre of a [`Breakdown`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BreakdownRow {
    /// The centre's name.
    pub name: String,
    /// The self cost.
    pub own: f64,
    /// The cost including callees, with recursion counted once. `None` if no calls were recorded.
    pub inclusive: Option<f64>,
    /// Whether `inclusive` is only an upper bound, because pairs do not record recursion depth.
    pub is_upper_bound: bool,
    /// The call count, if calls were counted.
    pub calls: Option<f64>,
    /// The waiting time including callees, if it was measured.
    pub off_cpu: Option<f64>,
}

impl BreakdownRow {
    /// Whether a table lists the row by default: it reaches [`CostScale::MIN_SIGNIFICANT_SHARE`] or
    /// has off-CPU time.
    pub fn is_significant(&self, scale: &CostScale) -> bool {
        scale.is_significant(self.inclusive.unwrap_or(0.0).abs().max(self.own.abs())) || self.off_cpu > Some(0.0)
    }
}

impl Stacks {
    /// The self and inclusive cost of the selection's centres, over the samples whose x is in
    /// `range`. The selection's `split` and `fold` are ignored.
    pub fn compute_breakdown(
        &self,
        selection: &Selection,
        range: RangeInclusive<f64>,
    ) -> Result<Breakdown, SelectError> {
        let resolved = ResolvedSelection { split: Vec::new(), ..ResolvedSelection::new(self, selection)? };
        let filter = NameFilter::new(selection)?;
        let slices = self.select_slices(selection, &range)?;
        let mut groups = FrameGroups::new(&resolved);
        let mut sum_by_group = |resolved: &ResolvedSelection| {
            self.sum_costs_by_key(resolved, &slices, |frame| groups.get_group(&self.frames, frame))
        };
        let mut costs = sum_by_group(&resolved);
        let [mut calls, mut waits] = [MetricRole::Calls, MetricRole::OffCpu].map(|role| {
            let metric_index = self.find_metric_by_role(role).filter(|&index| index != resolved.metric_index)?;
            let metric = self.metrics[metric_index].clone();
            Some(sum_by_group(&ResolvedSelection { metric_index, metric, ..resolved.clone() }))
        });
        let has_calls = match &*self.shape {
            CallData::Tree(_) => true,
            CallData::Pairs(pairs) => pairs.has_calls() && resolved.metric.role != MetricRole::Calls,
        };
        let group_count = costs.by_key.len().max(waits.as_ref().map_or(0, |waits| waits.by_key.len()));
        let mut rows: Vec<_> = (0..group_count as u32)
            .filter_map(|group_id| {
                let CostPair { own, inclusive, is_bound } = *costs.get_mut(group_id);
                let calls = calls.as_mut().map(|calls| calls.get_mut(group_id).own.round());
                let off_cpu = waits.as_mut().map(|waits| waits.get_mut(group_id).inclusive);
                (own != 0.0 || inclusive != 0.0 || off_cpu > Some(0.0)).then(|| {
                    let inclusive = has_calls.then_some(inclusive);
                    BreakdownRow {
                        name: groups.name(group_id).into(),
                        own,
                        inclusive,
                        is_upper_bound: is_bound,
                        calls,
                        off_cpu,
                    }
                })
            })
            .collect();
        // Shares are of the sum of the magnitudes, so that costs of opposite signs do not cancel.
        let total = costs.total.max(rows.iter().map(|row| row.own.abs()).sum());
        rows.retain(|row| filter.accepts(&row.name));
        let sort_key = |row: &BreakdownRow| row.inclusive.unwrap_or(row.own).abs();
        rows.sort_by(|a, b| {
            sort_key(b).total_cmp(&sort_key(a)).then(a.own.total_cmp(&b.own)).then_with(|| a.name.cmp(&b.name))
        });
        let off_cpu = waits.and(self.find_metric_by_role(MetricRole::OffCpu)).map(|index| self.metrics[index].clone());
        let scale = CostScale::new(
            resolved.metric.unit.clone(),
            total,
            if self.reports_means(resolved.metric_index) { slices.len() } else { 1 },
        );
        Ok(Breakdown { metric: resolved.metric, total, scale, rows, off_cpu })
    }

    /// Sums the self and inclusive costs of `slices` under the `key` of each frame, in the metric's unit.
    pub(super) fn sum_costs_by_key(
        &self,
        resolved: &ResolvedSelection,
        slices: &[&CostSlice],
        mut key: impl FnMut(FrameId) -> Option<u32>,
    ) -> CostsByKey {
        let costs = slices.iter().map(|slice| slice.costs(resolved.metric_index));
        let mut sums = CostsByKey::default();
        match &*self.shape {
            CallData::Tree(tree) => WeightedTree::new(tree, &self.frames, resolved, costs).accumulate(key, &mut sums),
            CallData::Pairs(pairs) => {
                for (pairs, costs) in costs.map(|costs| pairs.restrict(costs)) {
                    CallGraph::new(&pairs, &self.frames, resolved, &costs).accumulate(
                        resolved.group,
                        &mut key,
                        &mut sums,
                    );
                }
            }
        }
        let convert = |cost: &mut f64| *cost /= resolved.metric.divisor;
        convert(&mut sums.total);
        sums.by_key.iter_mut().flat_map(|entry| [&mut entry.own, &mut entry.inclusive]).for_each(convert);
        sums
    }
}
