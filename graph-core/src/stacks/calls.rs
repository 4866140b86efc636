//! The direct callers and callees of one function.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use serde::Serialize;

use super::{
    CallData, CostKind, Pairs, SelectError, SelectedStacks, Selection, Stacks, StringId,
    call_graph::CallGraph,
    resolved::{ResolvedSelection, find_function},
};
use crate::{
    Span,
    flame::{FlameFocus, FlameNode},
};

/// Who calls a function and what it calls, with costs summed over a range. Recursion counts once: a
/// stack is attributed to the caller of its outermost call of the function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FunctionCalls {
    /// The function's full name.
    pub function: String,
    /// Its cost including callees.
    pub inclusive: f64,
    /// The part of `inclusive` that each direct caller accounts for, largest first.
    pub callers: Vec<CallCost>,
    /// The part of `inclusive` that is in each direct callee, largest first.
    pub callees: Vec<CallCost>,
    /// Whether the format has only caller-callee pairs, and they do not determine these costs.
    pub is_estimate: bool,
}

/// One caller or callee in [`FunctionCalls`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CallCost {
    /// Its full name.
    pub function: String,
    /// The cost of the calls.
    pub cost: f64,
}

impl Stacks {
    /// The callers and callees of `function`, over the samples whose x is in `range`. Of the selection,
    /// only the metric, the entry, the labels and what it skips apply.
    pub fn find_calls(
        &self,
        selection: &Selection,
        range: RangeInclusive<f64>,
        function: &str,
    ) -> Result<FunctionCalls, SelectError> {
        let selection = &Selection {
            group: None,
            group_label: None,
            library: None,
            only: Vec::new(),
            hide: Vec::new(),
            split: Vec::new(),
            ..selection.clone()
        };
        let function_id = find_function(&self.frames, function)?;
        let function = self.frames.get_str(function_id).to_owned();
        let (inclusive, is_estimate, mut lists) = match &*self.shape {
            CallData::Tree(_) => {
                let is_estimated = self.select_measured_slices(&range).iter().any(|slice| slice.is_estimated);
                let mut selected = SelectedStacks::new(selection.clone());
                let profile = selected.update(self, is_estimated)?;
                profile.reports_means = false;
                let span = Span::Range { from: *range.start(), to: *range.end() };
                let tree = profile.build_tree(span, &FlameFocus::Function(function.clone()));
                let to_call = |node: FlameNode<'_>| CallCost { function: node.name().into(), cost: node.cost() };
                let lists = [tree.callers(), Some(tree.root())]
                    .map(|root| root.into_iter().flat_map(FlameNode::children).map(to_call).collect::<Vec<_>>());
                (tree.root().cost(), false, lists)
            }
            CallData::Pairs(pairs) => {
                let row =
                    self.compute_breakdown(selection, range.clone())?.rows.into_iter().find(|row| row.name == function);
                let is_estimate = selection.entry.is_some() || row.as_ref().is_some_and(|row| row.is_upper_bound);
                let inclusive = row.map_or(0.0, |row| row.inclusive.unwrap_or(row.own));
                (inclusive, is_estimate, self.sum_pair_calls(pairs, selection, &range, function_id)?)
            }
        };
        for calls in &mut lists {
            calls.sort_by(|a, b| b.cost.abs().total_cmp(&a.cost.abs()).then_with(|| a.function.cmp(&b.function)));
        }
        let [callers, callees] = lists;
        Ok(FunctionCalls { function, inclusive, callers, callees, is_estimate })
    }

    /// The recorded calls into `function`, and those from it. A call that re-enters its callee is left out.
    fn sum_pair_calls(
        &self,
        pairs: &Pairs,
        selection: &Selection,
        range: &RangeInclusive<f64>,
        function: StringId,
    ) -> Result<[Vec<CallCost>; 2], SelectError> {
        let (resolved, mut sums) = (ResolvedSelection::new(self, selection)?, [(); 2].map(|()| HashMap::default()));
        for slice in self.select_slices(selection, range)? {
            let (pairs, costs) = pairs.restrict(slice.costs(resolved.metric_index));
            let shares = CallGraph::new(&pairs, &self.frames, &resolved, &costs).shares;
            for (site, cost) in pairs.iter_sites(&costs) {
                let CostKind::Call(callee) = site.kind else { continue };
                let [caller, callee] = [site.vertex, callee].map(|vertex| pairs.vertices[vertex as usize]);
                let (side, other) = match [caller, callee].map(|vertex| self.frames.get(vertex.frame).function) {
                    [from, to] if from == to || callee.is_reentry => continue,
                    [from, to] if to == function => (0, from),
                    [from, to] if from == function => (1, to),
                    _ => continue,
                };
                *sums[side].entry(other).or_insert(0.0) += cost * shares[site.vertex as usize];
            }
        }
        let to_call = |(function, cost): (StringId, f64)| CallCost {
            function: self.frames.get_str(function).into(),
            cost: cost / resolved.metric.divisor,
        };
        Ok(sums.map(|sums| sums.into_iter().filter(|call| call.1 != 0.0).map(to_call).collect()))
    }
}
