//! Stacks and their costs over x.

use std::sync::Arc;

use super::{
    FlameFocus, FlameTree,
    functions::{FunctionId, FunctionTable},
    outline::Outline,
    paths::{NodeId, PathTree, ROOT},
    projection::{Projection, ProjectionKind},
    timeline::{StackId, Timeline},
    tree::{Branch, TreeInfo},
};
use crate::{Interval, MAX_VALUE, PushError, Span, Unit, profile::check_name};

/// Call stacks with costs, in samples along x. [`build_tree`](Self::build_tree) sums any range of them.
#[derive(Clone, Debug, Default)]
pub struct FlameProfile {
    /// Shown above the graph.
    pub title: String,
    /// The unit of the costs.
    pub unit: Unit,
    /// Whether a range shows the mean of its samples rather than their sum, as suits memory in use.
    pub reports_means: bool,
    /// Whether the stacks were estimated from caller-callee pairs, which the graph then says.
    pub is_estimate: bool,
    /// Stored costs are divided by this to convert them to `unit`, so that their sums stay exact.
    pub(crate) divisor: Option<f64>,
    functions: FunctionTable,
    paths: PathTree,
    /// The node of each stack, and the stack of each node that has one.
    stack_nodes: Vec<NodeId>,
    node_stacks: Vec<Option<StackId>>,
    timeline: Timeline,
    /// Whether a tree has been built. One tree alone is faster without the index.
    has_built_tree: bool,
    outlines: Option<OutlineCache>,
}

/// The outlines of the last focus.
#[derive(Clone, Debug)]
struct OutlineCache {
    focus: FlameFocus,
    /// The focused function, if it exists.
    function: Option<FunctionId>,
    /// One for each branch of the tree. Empty for the top-down tree.
    projections: Vec<Projection>,
    outlines: Vec<Arc<Outline>>,
    /// The number of stacks in `outlines`.
    stack_count: usize,
}

impl FlameProfile {
    /// Creates a profile with no stacks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the title.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the unit of the costs.
    pub fn with_unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Adds `cost` to `stack`, whose outermost function comes first, in the sample at `x`. A late
    /// sample is put in order, in time proportional to the stacks that were pushed after its x.
    pub fn push(&mut self, x: f64, stack: impl IntoIterator<Item: AsRef<str>>, cost: f64) -> Result<(), PushError> {
        if !(-MAX_VALUE..=MAX_VALUE).contains(&x) {
            return Err(PushError::InvalidX(x));
        }
        let mut node = ROOT;
        for name in stack {
            check_name(name.as_ref().as_bytes())?;
            node = self.paths.intern_child(node, self.functions.intern(name.as_ref(), Arc::clone));
        }
        if !(-MAX_VALUE..=MAX_VALUE).contains(&cost) {
            let function = &self.functions.list[self.paths[node as usize].key as usize];
            return Err(PushError::InvalidCost { centre: function.name.to_string(), cost });
        }
        let stack = self.intern_stack(node);
        self.timeline.insert(x, [(stack, cost)], true);
        Ok(())
    }

    /// Drops the samples before `x`. Each distinct stack stays interned.
    pub fn drop_before(&mut self, x: f64) {
        self.timeline.drop_before(x);
    }

    /// Sums the samples in `span`. The first call reads them all. Later calls extend and use an index,
    /// and take time proportional to the distinct stacks.
    pub fn build_tree(&mut self, span: Span, focus: &FlameFocus) -> FlameTree {
        if std::mem::replace(&mut self.has_built_tree, true) {
            self.timeline.extend_index(self.stack_nodes.len());
        }
        let samples = self.timeline.find_samples(match span {
            Span::All => Interval::EVERYTHING,
            Span::Last(length) => Interval::new(self.timeline.last_x().unwrap_or(0.0) - length.abs(), f64::INFINITY),
            Span::Range { from, to } => Interval::new(from.min(to), from.max(to)),
        });
        let mut costs = vec![0.0; self.stack_nodes.len()];
        let read_count = self.timeline.accumulate(samples.clone(), &mut costs);
        let divisor = self.divisor.unwrap_or(1.0) * if self.reports_means { samples.len().max(1) as f64 } else { 1.0 };
        let mut info = TreeInfo {
            title: self.title.clone(),
            unit: self.unit.clone(),
            focus: focus.clone(),
            is_estimate: self.is_estimate,
            is_mean: self.reports_means,
            sample_count: samples.len(),
            read_count,
            ..TreeInfo::default()
        };
        let cache = self.update_outlines(focus);
        info.depth_limit = cache.projections.iter().find_map(|projection| projection.depth_limit);
        if let FlameFocus::Function(_) = focus {
            info.profile_total = Some(costs.iter().map(|cost| cost.abs()).sum::<f64>() / divisor);
        }
        FlameTree::new(info, cache.outlines.iter().map(|outline| Branch::new(outline, &costs, divisor)).collect())
    }

    fn update_outlines(&mut self, focus: &FlameFocus) -> &OutlineCache {
        let Self { functions, paths, stack_nodes, outlines, .. } = self;
        let name = if let FlameFocus::Function(name) = focus { Some(name) } else { None };
        let function = name.and_then(|name| functions.find(name));
        outlines.take_if(|cache| cache.focus != *focus || cache.function != function);
        let cache = outlines.get_or_insert_with(|| {
            let id = function.unwrap_or(FunctionId::MAX);
            let kinds: &[_] = match focus {
                FlameFocus::TopDown => &[],
                FlameFocus::Inverted => &[ProjectionKind::Inverted],
                FlameFocus::Function(_) => &[ProjectionKind::Callees(id), ProjectionKind::Callers(id)],
            };
            let projections = kinds.iter().copied().map(Projection::new).collect();
            OutlineCache { focus: focus.clone(), function, projections, outlines: Vec::new(), stack_count: usize::MAX }
        });
        if std::mem::replace(&mut cache.stack_count, stack_nodes.len()) != stack_nodes.len() {
            let mut list = functions.list.clone();
            match (function, name) {
                (Some(function), _) => list[0] = list[function as usize].clone(),
                (None, Some(name)) => (list[0].name, list[0].label) = (name.as_str().into(), name.as_str().into()),
                (None, None) => {}
            }
            cache.outlines = match &mut cache.projections[..] {
                [] => vec![Outline::new(paths, list, stack_nodes.iter().copied().map(Some))],
                projections => (projections.iter_mut())
                    .map(|projection| {
                        projection.extend(paths, stack_nodes);
                        Outline::new(&projection.paths, list.clone(), projection.stack_nodes.iter().copied())
                    })
                    .collect(),
            };
        }
        cache
    }

    #[inline]
    fn intern_stack(&mut self, node: NodeId) -> StackId {
        self.node_stacks.resize(self.paths.len(), None);
        *self.node_stacks[node as usize].get_or_insert_with(|| {
            self.functions.list[self.paths[node as usize].key as usize].has_own_cost = true;
            self.stack_nodes.push(node);
            self.stack_nodes.len() as StackId - 1
        })
    }
}

/// For stacks that a reader has already interned and validated.
#[cfg(feature = "formats")]
impl FlameProfile {
    /// Whether any stack contains the function called `name`.
    pub(crate) fn has_function(&self, name: &str) -> bool {
        self.functions.find(name).is_some()
    }

    pub(crate) fn intern_function(&mut self, name: &str, create_label: fn(&Arc<str>) -> Arc<str>) -> FunctionId {
        self.functions.intern(name, create_label)
    }

    #[inline]
    pub(crate) fn intern_child(&mut self, parent: NodeId, function: FunctionId) -> NodeId {
        self.paths.intern_child(parent, function)
    }

    #[inline]
    pub(crate) fn get_function(&self, node: NodeId) -> FunctionId {
        self.paths[node as usize].key
    }

    /// Adds a sample, even if `costs` is empty or another has the same `x`.
    pub(crate) fn push_sample(&mut self, x: f64, costs: impl Iterator<Item = (NodeId, f64)>) {
        let mut timeline = std::mem::take(&mut self.timeline);
        timeline.insert(x, costs.map(|(node, cost)| (self.intern_stack(node), cost)), false);
        self.timeline = timeline;
    }
}
