//! Converts cost slices into samples.

use std::ops::RangeInclusive;

use super::{
    CallData, CostAccumulator, CostSlice, Costs, NameFilter, Presence, SelectError, Selection, Stacks,
    call_graph::CallGraph,
    grouping::{FrameGroups, GroupId},
    resolved::ResolvedSelection,
    tree::{NodeState, NodeStates},
};
use crate::{CentreId, LateSamples, Profile, PushError};

/// Sums each slice's costs by centre under a selection. It resumes after the last slice that it
/// has processed, so it can follow stacks that grow.
#[derive(Debug)]
pub(crate) struct SampleAggregator {
    resolved: ResolvedSelection,
    groups: FrameGroups,
    node_states: NodeStates,
    /// The group of each node or frame, computed on first use. `Some(None)` means excluded.
    group_cache: Vec<Option<Option<GroupId>>>,
    /// The centre of each group in the output profile.
    centres: Vec<Option<CentreId>>,
    sums: CostAccumulator,
    processed_slice_count: usize,
}

impl SampleAggregator {
    pub fn new(stacks: &Stacks, selection: &Selection) -> Result<Self, SelectError> {
        let resolved = ResolvedSelection::new(stacks, selection)?;
        Ok(Self {
            groups: FrameGroups::new(&resolved),
            resolved,
            node_states: NodeStates::default(),
            group_cache: Vec::new(),
            centres: Vec::new(),
            sums: CostAccumulator::default(),
            processed_slice_count: 0,
        })
    }

    /// Appends a sample to `profile` for each slice that has not been processed yet.
    pub fn push_new_samples(&mut self, stacks: &Stacks, profile: &mut Profile) -> Result<(), PushError> {
        profile.meta.y_unit.clone_from(&self.resolved.metric.unit);
        profile.has_run_peaks = self.resolved.metric.has_run_peaks;
        // Only the metrics of a history have a kind. They are unrelated quantities, so each is its own title.
        if let Some(kind) = self.resolved.metric.kind {
            profile.meta.kind = kind;
            profile.meta.title.clone_from(&self.resolved.metric.name);
        }
        let (mut late_samples, mut row) = (LateSamples::default(), Vec::new());
        for slice in stacks.slices.range(self.processed_slice_count..usize::MAX) {
            match slice.presence(self.resolved.metric_index) {
                Presence::Measured => {}
                Presence::Skipped => continue,
                Presence::Missing => {
                    profile.push_gap();
                    continue;
                }
            }
            for (group_id, cost) in self.sum_by_group(stacks, slice) {
                self.centres.resize(self.centres.len().max(group_id as usize + 1), None);
                let centre = match self.centres[group_id as usize] {
                    Some(centre) if profile.contains(centre) => centre,
                    _ => *self.centres[group_id as usize].insert(profile.intern(self.groups.name(group_id))?),
                };
                row.push((centre, cost / self.resolved.metric.divisor));
            }
            profile.push_or_defer(slice.x, row.drain(..), &mut late_samples)?;
        }
        self.processed_slice_count = stacks.slices.indices().end;
        profile.insert(&mut late_samples)
    }

    /// Continues with stacks whose frames and nodes have new IDs. The selection must name no function or label.
    pub fn forget_paths(&mut self) {
        (self.groups, self.node_states) = (FrameGroups::new(&self.resolved), NodeStates::default());
        (self.group_cache, self.centres) = (Vec::new(), Vec::new());
    }

    /// The warnings about the samples produced so far.
    pub fn collect_warnings(&self, stacks: &Stacks) -> Vec<String> {
        self.resolved.collect_warnings(stacks)
    }

    fn sum_by_group(&mut self, stacks: &Stacks, slice: &CostSlice) -> Costs {
        let Self { resolved, groups, node_states, group_cache, sums, .. } = self;
        let (frames, costs) = (&stacks.frames, slice.costs(resolved.metric_index));
        let mut add = |group_id: Option<GroupId>, cost| group_id.map(|group_id| sums.add(group_id, cost));
        match (&*stacks.shape, resolved.split.last()) {
            (CallData::Tree(tree), split) => {
                node_states.update(tree, frames, resolved);
                group_cache.resize(node_states.all.len(), None);
                for &(node, cost) in costs {
                    let find_group = || match (node_states.all[node as usize], split) {
                        (NodeState::Own(_), Some(&function)) => Some(groups.get_self_group(frames, function)),
                        (NodeState::Own(frame) | NodeState::InCallee(frame), _) => {
                            groups.get_group(frames, frame).map(|group_id| match resolved.labels.group_key {
                                Some(key) => {
                                    groups.get_label_group(frames, key, node_states.label_frames[node as usize])
                                }
                                None => group_id,
                            })
                        }
                        (NodeState::Searching(_) | NodeState::Unmatched, _) => None,
                    };
                    add(*group_cache[node as usize].get_or_insert_with(find_group), cost);
                }
            }
            (CallData::Pairs(pairs), Some(&function)) => {
                let (pairs, costs) = pairs.restrict(costs);
                let callees = CallGraph::new(&pairs, frames, resolved, &costs).collect_top_callees();
                if callees.own > 0.0 {
                    add(Some(groups.get_self_group(frames, function)), callees.own);
                }
                for (vertex, cost) in callees.by_function.into_values().flat_map(|callee| callee.entry_points) {
                    if cost > 0.0 {
                        add(groups.get_group(frames, pairs.vertices[vertex as usize].frame), cost);
                    }
                }
            }
            (CallData::Pairs(pairs), None) => {
                let restricted = resolved.entry.map(|_| pairs.restrict(costs));
                let (pairs, costs) = restricted.as_ref().map_or((pairs, costs), |(pairs, costs)| (pairs, costs));
                let shares = resolved.entry.map(|_| CallGraph::new(pairs, frames, resolved, costs).shares);
                group_cache.resize(frames.iter().len(), None);
                for (site, cost) in pairs.iter_own_costs(costs) {
                    let share = shares.as_ref().map_or(1.0, |shares| shares[site.vertex as usize]);
                    if share > 0.0 {
                        let cached = &mut group_cache[site.frame as usize];
                        add(*cached.get_or_insert_with(|| groups.get_group(frames, site.frame)), share * cost);
                    }
                }
            }
        }
        sums.take()
    }
}

impl Stacks {
    /// The measured slices with x in `range`, or the estimated ones if there are no others.
    pub(super) fn select_measured_slices(&self, range: &RangeInclusive<f64>) -> Vec<&CostSlice> {
        let mut slices: Vec<_> = self.slices.iter().filter(|slice| range.contains(&slice.x)).collect();
        if slices.iter().any(|slice| !slice.is_estimated) {
            slices.retain(|slice| !slice.is_estimated);
        }
        slices
    }

    /// The slices with x in `range` that breakdowns and hot paths are computed from: the measured
    /// ones, if there are any, and in a trend only each run's peak under `selection`.
    pub(super) fn select_slices(
        &self,
        selection: &Selection,
        range: &RangeInclusive<f64>,
    ) -> Result<Vec<&CostSlice>, SelectError> {
        let mut slices = self.select_measured_slices(range);
        if !self.is_trend {
            if self.metrics.iter().any(|metric| metric.kind.is_some()) {
                let metric_index = ResolvedSelection::new(self, selection)?.metric_index;
                slices.retain(|slice| slice.is_measured(metric_index));
            }
            return Ok(slices);
        }
        // The split is ignored, so that every step of a hot path uses the same slices.
        let mut aggregator = SampleAggregator::new(self, &Selection { split: Vec::new(), ..selection.clone() })?;
        let filter = NameFilter::new(selection)?;
        let mut compute_totals = |slice: &CostSlice| {
            let costs = aggregator.sum_by_group(self, slice).into_iter();
            let costs =
                costs.filter(|&(group_id, _)| filter.accepts(aggregator.groups.name(group_id))).map(|(_, cost)| cost);
            costs.fold((0.0, 0.0), |(positive, negative), cost| (positive + cost.max(0.0), negative - cost.min(0.0)))
        };
        let peaks = slices.chunk_by(|a, b| a.x == b.x).filter_map(|run| match run {
            &[slice] => Some(slice),
            // The same rule as for the profile's samples, in `select_run_peaks`.
            _ => (run.iter().map(|&slice| (compute_totals(slice), slice)))
                .reduce(|peak, next| if next.0 > peak.0 { next } else { peak })
                .map(|(_, slice)| slice),
        });
        Ok(peaks.collect())
    }
}
