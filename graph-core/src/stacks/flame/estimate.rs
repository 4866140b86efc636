//! Estimates stacks from caller-callee pairs, by unfolding the call graph from its roots.

use std::collections::VecDeque;

use super::{Converter, names::Centre};
use crate::{
    flame::{NodeId, ROOT},
    stacks::{CallData, FrameTable, MetricRole, Pairs, Stacks, call_graph::CallGraph, resolved::ResolvedSelection},
};

/// The number of paths grows exponentially with their length, so a call that has less than this share
/// of the total is not unfolded, and keeps its callees' cost as its own.
const MIN_UNFOLDED_SHARE: f64 = 2e-5;
/// Bounds the unfolding of cycles, in calls for each sample.
const MAX_UNFOLDED_COUNT: usize = 100_000;

/// Whether `stacks` has only pairs, and those have costs in the selected metric. Call counts do not.
pub(super) fn has_call_costs(stacks: &Stacks, resolved: &ResolvedSelection) -> bool {
    matches!(&*stacks.shape, CallData::Pairs(pairs) if pairs.has_calls()) && resolved.metric.role != MetricRole::Calls
}

impl Converter {
    /// The self cost of each path, if every call of a function distributes its cost in the same proportions.
    pub(super) fn estimate_stacks(
        &mut self,
        pairs: &Pairs,
        frames: &FrameTable,
        costs: &[(u32, f64)],
    ) -> Vec<(NodeId, f64)> {
        let Self { resolved, names, profile, .. } = self;
        let (pairs, costs) = pairs.restrict(costs);
        let (graph, mut stacks) = (CallGraph::new(&pairs, frames, resolved, &costs), Vec::new());
        let get_frame = |vertex: u32| pairs.vertices[vertex as usize].frame;
        if !profile.is_estimate {
            for (site, cost) in pairs.iter_own_costs(&costs) {
                let (frame, cost) = (get_frame(site.vertex), cost * graph.shares[site.vertex as usize]);
                if cost != 0.0 && names.is_included(frames, frame.into()) {
                    stacks.push((names.intern_child(profile, frames, ROOT, frame), cost));
                }
            }
            return stacks;
        }

        let top_callees = graph.collect_top_callees();
        let min_cost = MIN_UNFOLDED_SHARE * top_callees.sum_inclusive();
        let top_function = resolved.split.last().or(resolved.entry.as_ref());
        let top_frame = pairs
            .vertices
            .iter()
            .map(|vertex| vertex.frame)
            .find(|&frame| Some(&frames.get(frame).function) == top_function);
        let top_node = top_frame.map_or(ROOT, |frame| names.intern_child(profile, frames, ROOT, frame));
        let is_split = !resolved.split.is_empty();
        let is_top_included = top_frame
            .is_some_and(|frame| names.is_included(frames, Centre { frame, is_split_self: is_split, label: None }));
        let (mut pending, mut unfolded_count) = (VecDeque::from([(top_node, is_top_included, top_callees)]), 0);
        while let Some((node, is_included, callees)) = pending.pop_front() {
            stacks.extend((is_included && callees.own > 0.0).then_some((node, callees.own)));
            for callee in callees.by_function.into_values().filter(|callee| callee.cost > 0.0) {
                let frame = get_frame(callee.entry_points[0].0);
                let child = names.intern_child(profile, frames, node, frame);
                // Beneath a split, the filters apply to its direct callees.
                let is_included =
                    if is_split && node != top_node { is_included } else { names.is_included(frames, frame.into()) };
                if callee.cost >= min_cost && unfolded_count < MAX_UNFOLDED_COUNT {
                    pending.push_back((child, is_included, graph.collect_callees(callee.entry_points)));
                    unfolded_count += 1;
                } else if is_included {
                    stacks.push((child, callee.cost));
                }
            }
        }
        stacks
    }
}
