//! The frames of one range.

use std::{ops::Range, sync::Arc};

use super::{
    FlameFocus,
    outline::Outline,
    paths::{NodeId, ROOT},
};
use crate::{Interval, Unit};

/// What a tree says about itself, apart from its frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TreeInfo {
    pub title: String,
    pub unit: Unit,
    pub focus: FlameFocus,
    pub is_estimate: bool,
    pub is_mean: bool,
    pub sample_count: usize,
    pub read_count: usize,
    /// The cost of all stacks, if the tree has only those of one function.
    pub profile_total: Option<f64>,
    /// The depth beyond which callers are left out.
    pub depth_limit: Option<usize>,
    /// The factor by which the baseline's costs were multiplied, in a differential tree.
    pub baseline_factor: Option<f64>,
}

/// A tree that grows from the root in one direction. Each list holds prefix sums by slot of `outline`.
#[derive(Debug)]
pub(super) struct Branch {
    pub outline: Arc<Outline>,
    /// Of the magnitudes of the costs and of the baseline, which are the widths.
    pub edges: Vec<f64>,
    /// `None` if equal to `edges`.
    pub costs: Option<Vec<f64>>,
    pub baseline: Option<Vec<f64>>,
    /// Converts differences of the prefix sums to the tree's unit.
    pub divisor: f64,
}

/// The sums of the first 0, 1, ... of `values`.
pub(super) fn compute_prefix_sums(values: impl ExactSizeIterator<Item = f64>) -> Vec<f64> {
    let (mut sums, mut sum) = (Vec::with_capacity(values.len() + 1), 0.0);
    sums.push(sum);
    sums.extend(values.map(move |value| {
        sum += value;
        sum
    }));
    sums
}

impl Branch {
    /// `costs` is indexed by stack.
    pub fn new(outline: &Arc<Outline>, costs: &[f64], divisor: f64) -> Self {
        let by_slot = || outline.stacks.iter().map(|&stack| costs[stack as usize]);
        let has_negative = costs.iter().fold(false, |has_negative, &cost| has_negative | (cost < 0.0));
        Self {
            outline: outline.clone(),
            edges: compute_prefix_sums(by_slot().map(f64::abs)),
            costs: has_negative.then(|| compute_prefix_sums(by_slot())),
            baseline: None,
            divisor,
        }
    }

    /// The x range of `node`, in the unit of `edges`.
    #[inline]
    pub fn get_extent(&self, node: NodeId) -> Interval {
        let node = self.outline.get_node(node);
        Interval::new(self.edges[node.start as usize], self.edges[node.end as usize])
    }

    pub fn get_total_width(&self) -> f64 {
        self.get_extent(ROOT).to
    }

    pub fn get_costs(&self) -> &[f64] {
        self.costs.as_ref().unwrap_or(&self.edges)
    }

    pub fn sum_cost(&self, slots: Range<u32>) -> f64 {
        self.sum_slots(self.get_costs(), slots)
    }

    pub fn sum_baseline(&self, slots: Range<u32>) -> Option<f64> {
        self.baseline.as_ref().map(|baseline| self.sum_slots(baseline, slots))
    }

    fn sum_slots(&self, prefix_sums: &[f64], slots: Range<u32>) -> f64 {
        (prefix_sums[slots.end as usize] - prefix_sums[slots.start as usize]) / self.divisor
    }

    /// The share of the stacks that contain a function with a flag in `is_match`. The root is ignored.
    fn compute_matched_share(&self, is_match: &[bool]) -> f64 {
        let (mut pending, mut matched_width) = (self.outline.get_children(ROOT).to_vec(), 0.0);
        while let Some(node) = pending.pop() {
            match self.get_extent(node).length() {
                0.0 => {}
                width if is_match[self.outline.get_node(node).function as usize] => matched_width += width,
                _ => pending.extend(self.outline.get_children(node)),
            }
        }
        if matched_width > 0.0 { matched_width / self.get_total_width() } else { 0.0 }
    }
}

/// The result of a search, for one branch.
#[derive(Debug, PartialEq)]
pub(super) struct Matches {
    /// By function.
    pub is_match: Vec<bool>,
    pub share: f64,
}

/// The frames of a flame graph, from [`FlameProfile::build_tree`](super::FlameProfile::build_tree). It is
/// immutable, and clones share the frames, so one thread can build the next while another draws this one.
#[derive(Clone, Debug)]
pub struct FlameTree {
    pub(super) info: Arc<TreeInfo>,
    /// The branch beneath the root and, for [`FlameFocus::Function`], that of the callers above it.
    pub(super) branches: Arc<[Branch]>,
    /// By branch.
    pub(super) matches: Option<Arc<[Matches]>>,
}

/// Trees are equal if they share their frames, and have the same title and search result.
impl PartialEq for FlameTree {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.branches, &other.branches)
            && self.info == other.info
            && self.matches.as_ref().map(Arc::as_ptr) == other.matches.as_ref().map(Arc::as_ptr)
    }
}

impl FlameTree {
    pub(super) fn new(info: TreeInfo, branches: Arc<[Branch]>) -> Self {
        Self { info: Arc::new(info), branches, matches: None }
    }

    /// Replaces the title.
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.info).title = title.into();
        self
    }

    /// Marks the functions whose whole name satisfies `is_match`. The graph dims all others, and shows
    /// the [matched share](Self::matched_share). It takes time proportional to the frames.
    pub fn with_search(self, mut is_match: impl FnMut(&str) -> bool) -> Self {
        let matches = self.branches.iter().map(|branch| {
            let is_match: Vec<_> = branch.outline.functions.iter().map(|function| is_match(&function.name)).collect();
            let is_root_match = self.branches.len() > 1 && is_match[0];
            Matches { share: if is_root_match { 1.0 } else { branch.compute_matched_share(&is_match) }, is_match }
        });
        Self { matches: Some(matches.collect()), ..self }
    }

    /// After a search, the share from 0 to 1 of the stacks beneath the root that contain a match. Each
    /// counts once, however many matches it has.
    pub fn matched_share(&self) -> Option<f64> {
        self.matches.as_ref().map(|matches| matches[0].share)
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.info.title
    }

    /// The unit of the costs.
    pub fn unit(&self) -> &Unit {
        &self.info.unit
    }

    /// Which tree it is.
    pub fn focus(&self) -> &FlameFocus {
        &self.info.focus
    }

    /// Whether the stacks were estimated from caller-callee pairs.
    pub fn is_estimate(&self) -> bool {
        self.info.is_estimate
    }

    /// The number of samples in its range.
    pub fn sample_count(&self) -> usize {
        self.info.sample_count
    }

    /// The number of stored costs that were read to sum its range, which measures the index.
    pub fn read_count(&self) -> usize {
        self.info.read_count
    }

    /// The frame that has the whole cost. For [`FlameFocus::Function`] it is the function, and its
    /// children are the callees.
    pub fn root(&self) -> FlameNode<'_> {
        FlameNode { branch: &self.branches[0], id: ROOT }
    }

    /// For [`FlameFocus::Function`], the function with its callers as children.
    pub fn callers(&self) -> Option<FlameNode<'_>> {
        Some(FlameNode { branch: self.branches.get(1)?, id: ROOT })
    }
}

/// A frame of a [`FlameTree`].
#[derive(Clone, Copy, Debug)]
pub struct FlameNode<'a> {
    pub(super) branch: &'a Branch,
    pub(super) id: NodeId,
}

impl<'a> FlameNode<'a> {
    /// The whole name of its function.
    pub fn name(self) -> &'a str {
        &self.branch.outline.get_function(self.id).name
    }

    /// The cost including its children.
    pub fn cost(self) -> f64 {
        self.branch.sum_cost(self.branch.outline.get_node(self.id).slots())
    }

    /// The cost of the stacks that end at it.
    pub fn own_cost(self) -> f64 {
        self.branch.sum_cost(self.branch.outline.get_node(self.id).own_slots())
    }

    /// In a [differential](FlameTree::compare) tree, its [`cost`](Self::cost) in the baseline.
    pub fn baseline_cost(self) -> Option<f64> {
        self.branch.sum_baseline(self.branch.outline.get_node(self.id).slots())
    }

    /// The children that have a cost, sorted by name.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.branch.outline.get_children(self.id).iter().map(move |&id| Self { id, ..self }).filter(Self::has_width)
    }

    /// The child whose function is called `name`, if it has a cost.
    pub fn find_child(self, name: &str) -> Option<Self> {
        let children = self.branch.outline.get_children(self.id);
        let index = children.binary_search_by(|&id| Self { id, ..self }.name().cmp(name)).ok()?;
        Some(Self { id: children[index], ..self }).filter(Self::has_width)
    }

    /// The names of the frames from beneath the root to this one.
    pub fn path(self) -> Vec<String> {
        let get_parent = |node: &Self| Some(Self { id: node.branch.outline.get_node(node.id).parent, ..*node });
        let nodes = std::iter::successors(Some(self), get_parent).take_while(|node| node.id != ROOT);
        let mut path: Vec<_> = nodes.map(|node| node.name().to_owned()).collect();
        path.reverse();
        path
    }

    fn has_width(&self) -> bool {
        self.branch.get_extent(self.id).length() > 0.0
    }
}
