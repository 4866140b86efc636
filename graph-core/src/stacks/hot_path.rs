//! The call chain in which the cost is concentrated.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use serde::Serialize;

use super::{
    CallData, CostAccumulator, Group, SelectError, Selection, Stacks, call_graph::CallGraph, cost_sums::Callees,
    resolved::ResolvedSelection, tree::WeightedTree,
};

/// A hot path never enters a callee with less than this share of the cost at its start.
const MIN_SHARE: f64 = 0.01;

/// The first callee with less than this share of the cost at the path's start is the hotspot. The path
/// continues below it only through callees that keep this share of the hotspot's cost.
const CONCENTRATION: f64 = 2.0 / 3.0;

/// The call chain in which the cost is concentrated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HotPath {
    /// Outermost function first. Use their names as [`Selection::split`] to show the last one's callees.
    pub steps: Vec<HotPathStep>,
    /// Whether the costs are estimates from caller-callee pairs.
    pub is_estimate: bool,
}

/// One function of a [`HotPath`], with its costs when it is called along that path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HotPathStep {
    /// The function's name.
    pub function: String,
    /// The self cost.
    #[serde(rename = "self")]
    pub own: f64,
    /// The cost including callees.
    pub inclusive: f64,
}

impl Stacks {
    /// Follows the costliest callee, starting at the last split function, or else at the entry, or
    /// else at the root. The path ends at a function whose self cost is at least that callee's cost,
    /// or where the cost of the hotspot spreads out: the hotspot is the first function with under two
    /// thirds of the starting cost, and a callee beneath it must keep two thirds of the hotspot's.
    pub fn find_hot_path(&self, selection: &Selection, range: RangeInclusive<f64>) -> Result<HotPath, SelectError> {
        let resolved = ResolvedSelection { group: Group::Function, ..ResolvedSelection::new(self, selection)? };
        let slices = self.select_slices(selection, &range)?;
        let costs = slices.iter().map(|slice| slice.costs(resolved.metric_index));
        let steps = match &*self.shape {
            CallData::Tree(tree) => {
                let tree = WeightedTree::new(tree, &self.frames, &resolved, costs);
                let roots = tree.collect_callees(tree.find_roots());
                self.follow_callees(&resolved, roots, |nodes| Some(tree.collect_callees(nodes)))
            }
            CallData::Pairs(pairs) => {
                let mut sums = CostAccumulator::default();
                costs.flatten().for_each(|&(site, cost)| sums.add(site, cost));
                let costs = sums.take();
                let graph = CallGraph::new(pairs, &self.frames, &resolved, &costs);
                // Pairs do not record how often a cycle is traversed, so the path traverses it once.
                let mut visited = HashSet::default();
                self.follow_callees(&resolved, graph.collect_top_callees(), |flow| {
                    let is_new = flow.iter().fold(false, |is_new, &(vertex, _)| visited.insert(vertex) | is_new);
                    is_new.then(|| graph.collect_callees(flow))
                })
            }
        };
        Ok(HotPath { steps, is_estimate: !self.has_full_stacks() })
    }

    /// Like [`find_hot_path`](Self::find_hot_path), preceded by a step for every function of the selection's split.
    pub fn find_hot_path_through_split(
        &self,
        selection: &Selection,
        range: RangeInclusive<f64>,
    ) -> Result<HotPath, SelectError> {
        let mut path = HotPath { steps: Vec::new(), is_estimate: !self.has_full_stacks() };
        let mut start_depth = 0;
        // A partial path is kept as far as it agrees with the split; the next starts where they diverge.
        loop {
            let split = selection.split[..selection.split.len().min(start_depth + 1)].into();
            let mut steps = self.find_hot_path(&Selection { split, ..selection.clone() }, range.clone())?.steps;
            let rest = selection.split.get(start_depth + 1..).unwrap_or_default();
            let matched_count =
                steps.iter().skip(1).zip(rest).take_while(|(step, function)| step.function == **function).count();
            if matched_count == rest.len() {
                path.steps.extend(steps);
                return Ok(path);
            }
            steps.truncate(1 + matched_count);
            path.steps.extend(steps);
            start_depth += 1 + matched_count;
        }
    }

    fn follow_callees<P>(
        &self,
        resolved: &ResolvedSelection,
        mut callees: Callees<P>,
        mut enter: impl FnMut(Vec<P>) -> Option<Callees<P>>,
    ) -> Vec<HotPathStep> {
        let mut start_cost = callees.sum_inclusive();
        let mut hotspot_cost = None;
        let mut function = resolved.split.last().copied().or(resolved.entry);
        let mut steps = Vec::new();
        loop {
            steps.extend(function.map(|function| HotPathStep {
                function: self.frames.get_str(function).into(),
                own: callees.own / resolved.metric.divisor,
                inclusive: callees.sum_inclusive() / resolved.metric.divisor,
            }));
            let min_cost = hotspot_cost.map_or(MIN_SHARE * start_cost, |cost| CONCENTRATION * cost);
            let own_cost = if function.is_some() { callees.own } else { 0.0 };
            let hottest = (callees.by_function.into_iter().rev()).max_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
            let Some((name, callee)) = hottest.filter(|(_, callee)| callee.cost >= min_cost && callee.cost > own_cost)
            else {
                return steps;
            };
            // A root is a thread's entry point, not a hotspot, whatever its share.
            if function.is_none() {
                start_cost = callee.cost;
            } else if callee.cost < CONCENTRATION * start_cost {
                hotspot_cost.get_or_insert(callee.cost);
            }
            let Some(next) = enter(callee.entry_points) else { return steps };
            (function, callees) = (Some(name), next);
        }
    }
}
