//! Differential trees.

use std::sync::Arc;

use super::{
    FlameTree,
    functions::FunctionTable,
    outline::Outline,
    paths::{PathTree, ROOT},
    tree::{Branch, TreeInfo, compute_prefix_sums},
};
use crate::analysis::{CompareError, compute_conversion_factor, find_common_unit};

impl FlameTree {
    /// The differential tree of two runs, which have the same focus. A frame is as wide as its two
    /// costs together, so that one that vanished stays visible, and is coloured by their difference.
    pub fn compare(before: &Self, after: &Self) -> Result<Self, CompareError> {
        Self::compare_scaled(before, after, 1.0)
    }

    /// Like [`compare`](Self::compare), for two ranges of one run. Sums in `before` are scaled to the
    /// number of samples in `after`, so that a longer range does not seem to cost more.
    pub fn compare_ranges(before: &Self, after: &Self) -> Result<Self, CompareError> {
        let is_scaled = !before.info.is_mean && before.sample_count() > 0 && after.sample_count() > 0;
        let factor = if is_scaled { after.sample_count() as f64 / before.sample_count() as f64 } else { 1.0 };
        Self::compare_scaled(before, after, factor)
    }

    fn compare_scaled(before: &Self, after: &Self, baseline_factor: f64) -> Result<Self, CompareError> {
        let unit = find_common_unit([before.unit(), after.unit()])?;
        let factors = [
            baseline_factor * compute_conversion_factor(before.unit(), &unit),
            compute_conversion_factor(after.unit(), &unit),
        ];
        let info = TreeInfo {
            unit,
            is_estimate: before.is_estimate() || after.is_estimate(),
            profile_total: None,
            depth_limit: after.info.depth_limit.or(before.info.depth_limit),
            baseline_factor: Some(baseline_factor),
            ..TreeInfo::clone(&after.info)
        };
        let branches = after.branches.iter().enumerate().map(|(index, after)| {
            let before = &before.branches[index.min(before.branches.len() - 1)];
            let factors = [factors[0] / before.divisor, factors[1] / after.divisor];
            match Arc::ptr_eq(&before.outline, &after.outline) {
                true => zip_branches([before, after], factors),
                false => merge_branches([before, after], factors),
            }
        });
        Ok(Self::new(info, branches.collect()))
    }
}

/// Combines two branches that have the same outline.
fn zip_branches([before, after]: [&Branch; 2], factors: [f64; 2]) -> Branch {
    let scale = |sums: &[f64], factor: f64| Some(sums.iter().map(|sum| sum * factor).collect());
    Branch {
        outline: after.outline.clone(),
        edges: before.edges.iter().zip(&after.edges).map(|(old, new)| old * factors[0] + new * factors[1]).collect(),
        costs: scale(after.get_costs(), factors[1]),
        baseline: scale(before.get_costs(), factors[0]),
        divisor: 1.0,
    }
}

/// Combines two branches by the names on their paths.
fn merge_branches(branches: [&Branch; 2], factors: [f64; 2]) -> Branch {
    let (mut functions, mut paths) = (FunctionTable::default(), PathTree::default());
    functions.list[0] = branches[1].outline.functions[0].clone();
    // The node of each merged stack, and its cost before and after.
    let mut stacks = Vec::new();
    for (side, branch) in branches.into_iter().enumerate() {
        let (outline, costs) = (&branch.outline, branch.get_costs());
        let function_ids: Vec<_> = outline
            .functions
            .iter()
            .map(|function| functions.intern(&function.name, |_| function.label.clone()))
            .collect();
        let mut nodes = vec![ROOT; outline.nodes.len()];
        for (id, node) in (0..).zip(&outline.nodes).filter(|&(id, _)| branch.get_extent(id).length() > 0.0) {
            if id != ROOT {
                nodes[id as usize] =
                    paths.intern_child(nodes[node.parent as usize], function_ids[node.function as usize]);
            }
            let mut pair = [0.0; 2];
            pair[side] = factors[side] * (costs[node.end as usize] - costs[node.own_start as usize]);
            stacks.extend((pair[side] != 0.0).then_some((nodes[id as usize], pair)));
        }
    }
    let outline = Outline::new(&paths, functions.list, stacks.iter().map(|stack| Some(stack.0)));
    let sum_by_slot = |get_cost: fn([f64; 2]) -> f64| {
        compute_prefix_sums(outline.stacks.iter().map(|&stack| get_cost(stacks[stack as usize].1)))
    };
    Branch {
        edges: sum_by_slot(|[before, after]| before.abs() + after.abs()),
        costs: Some(sum_by_slot(|[_, after]| after)),
        baseline: Some(sum_by_slot(|[before, _]| before)),
        outline,
        divisor: 1.0,
    }
}
