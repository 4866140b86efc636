//! The flame graph: its sums against slow references, its layout and its input.

mod documents;
mod layout;
mod sums;

use std::collections::BTreeMap;

use costgraph_core::{
    Span,
    flame::{FlameFocus, FlameNode, FlameProfile, FlameTree},
};

/// The inclusive cost of each path beneath a root, joined by `;`.
type PathCosts = BTreeMap<String, f64>;

/// Collects `get_cost` of every frame beneath `root`, apart from zeros.
fn collect_costs(root: FlameNode<'_>, get_cost: fn(FlameNode<'_>) -> f64) -> PathCosts {
    let (mut costs, mut pending) = (PathCosts::new(), Vec::from_iter(root.children()));
    while let Some(node) = pending.pop() {
        assert!(!costs.contains_key(&node.path().join(";")), "duplicate frame {:?}", node.path());
        costs.extend((get_cost(node) != 0.0).then(|| (node.path().join(";"), get_cost(node))));
        pending.extend(node.children());
    }
    costs
}

fn collect_inclusive_costs(root: FlameNode<'_>) -> PathCosts {
    collect_costs(root, |node| node.cost())
}

/// A profile with one sample of stacks in the folded notation.
fn create_profile(stacks: &[(&str, f64)]) -> FlameProfile {
    let mut profile = FlameProfile::new();
    stacks.iter().for_each(|&(stack, cost)| profile.push(0.0, stack.split(';'), cost).unwrap());
    profile
}

fn create_tree(stacks: &[(&str, f64)]) -> FlameTree {
    create_profile(stacks).build_tree(Span::All, &FlameFocus::TopDown)
}
