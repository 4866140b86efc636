//! Converts the stacks of a selection for a flame graph.

mod estimate;
mod names;

use self::names::{Centre, FrameNames};
use super::{
    CallData, CallTree, CostSlice, FrameTable, SelectError, Selection, Stacks,
    resolved::{ResolvedSelection, find_function},
    tree::{NodeState, NodeStates},
};
use crate::{
    Generation, Span,
    flame::{FlameFocus, FlameProfile, FlameTree, NodeId, ROOT},
};

/// The flame graph of a [`Selection`], updated incrementally as the stacks grow. Keep it between
/// calls of [`build_tree`](Self::build_tree), so that a new range uses its index.
///
/// Its total is that of the selection's centres. A split starts the graph at its last function, and
/// `fold` is ignored.
#[derive(Debug, Default)]
pub struct SelectedStacks {
    selection: Selection,
    /// For the measured slices, and for the estimated ones, which only a range without others uses.
    converters: [Option<Converter>; 2],
}

impl SelectedStacks {
    /// Creates it with `selection`, which the first [`build_tree`](Self::build_tree) applies.
    pub fn new(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    /// Changes the selection. An equal one keeps the index.
    pub fn set_selection(&mut self, selection: &Selection) {
        if *selection != self.selection {
            *self = Self::new(selection.clone());
        }
    }

    /// Processes what `stacks` has gained since the last call, and sums the samples in `span`. The
    /// function of `focus` must have its whole name; see [`resolve_focus`](Self::resolve_focus).
    pub fn build_tree(&mut self, stacks: &Stacks, span: Span, focus: &FlameFocus) -> Result<FlameTree, SelectError> {
        let tree = self.update(stacks, false)?.build_tree(span, focus);
        if tree.sample_count() > 0 || !stacks.slices.iter().any(|slice| slice.is_estimated) {
            return Ok(tree);
        }
        Ok(self.update(stacks, true)?.build_tree(span, focus))
    }

    /// Returns `focus` with the whole name of its function, which may be given as in a [`Selection`].
    pub fn resolve_focus(&mut self, stacks: &Stacks, focus: &FlameFocus) -> Result<FlameFocus, SelectError> {
        match focus {
            FlameFocus::Function(name) if !self.update(stacks, false)?.has_function(name) => {
                Ok(FlameFocus::Function(stacks.frames.get_str(find_function(&stacks.frames, name)?).into()))
            }
            _ => Ok(focus.clone()),
        }
    }

    pub(super) fn update(&mut self, stacks: &Stacks, is_estimated: bool) -> Result<&mut FlameProfile, SelectError> {
        let converter = &mut self.converters[usize::from(is_estimated)];
        converter.take_if(|converter| converter.revision != stacks.revision);
        let converter = match converter {
            Some(converter) => converter,
            None => converter.insert(Converter::new(stacks, &self.selection)?),
        };
        let new_indices = converter.slice_end..stacks.slices.indices().end;
        if !new_indices.is_empty() {
            let slices = match stacks.is_trend {
                true => stacks.select_slices(&self.selection, &(f64::NEG_INFINITY..=f64::INFINITY))?,
                false => stacks.slices.range(new_indices.clone()).collect(),
            };
            let metric_index = converter.resolved.metric_index;
            let is_included =
                |slice: &&CostSlice| slice.is_estimated == is_estimated && slice.is_measured(metric_index);
            converter.push_slices(stacks, slices.into_iter().filter(is_included).collect());
            converter.slice_end = new_indices.end;
        }
        if let Some(oldest) = stacks.slices.iter().next().filter(|_| stacks.slices.indices().start > 0) {
            converter.profile.drop_before(oldest.x);
        }
        Ok(&mut converter.profile)
    }
}

/// Where the cost of a node of the call tree goes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Unselected,
    /// The node is a path of the graph, but the selection's filters exclude its own cost.
    Excluded(NodeId),
    Included(NodeId),
}

#[derive(Debug)]
struct Converter {
    revision: Generation,
    resolved: ResolvedSelection,
    names: FrameNames,
    node_states: NodeStates,
    /// By node of the call tree.
    targets: Vec<Target>,
    /// The index past the last slice that has been processed.
    slice_end: usize,
    profile: FlameProfile,
}

impl Converter {
    fn new(stacks: &Stacks, selection: &Selection) -> Result<Self, SelectError> {
        let resolved = ResolvedSelection::new(stacks, selection)?;
        let mut profile = FlameProfile::new().with_unit(resolved.metric.unit.clone());
        profile.divisor = Some(resolved.metric.divisor);
        profile.reports_means = stacks.reports_means(resolved.metric_index);
        profile.is_estimate = estimate::has_call_costs(stacks, &resolved);
        Ok(Self {
            revision: stacks.revision,
            names: FrameNames::new(&resolved, selection, stacks.has_full_stacks())?,
            resolved,
            node_states: NodeStates::default(),
            targets: Vec::new(),
            slice_end: 0,
            profile,
        })
    }

    fn push_slices(&mut self, stacks: &Stacks, mut slices: Vec<&CostSlice>) {
        slices.sort_by(|a, b| a.x.total_cmp(&b.x));
        if let CallData::Tree(tree) = &*stacks.shape {
            self.extend_targets(tree, &stacks.frames);
        }
        for slice in slices {
            let costs = slice.costs(self.resolved.metric_index);
            match &*stacks.shape {
                CallData::Tree(_) => {
                    let costs = costs.iter().filter_map(|&(node, cost)| match self.targets[node as usize] {
                        Target::Included(node) if cost != 0.0 => Some((node, cost)),
                        _ => None,
                    });
                    self.profile.push_sample(slice.x, costs);
                }
                CallData::Pairs(pairs) => {
                    let costs = self.estimate_stacks(pairs, &stacks.frames, costs);
                    self.profile.push_sample(slice.x, costs.into_iter());
                }
            }
        }
    }

    fn extend_targets(&mut self, tree: &CallTree, frames: &FrameTable) {
        let Self { resolved, names, node_states, targets, profile, .. } = self;
        node_states.update(tree, frames, resolved);
        // A stack whose frames are all skipped still needs one. It is not the parent of any other.
        let mut frameless = None;
        for (index, (parent, frame)) in (targets.len()..).zip(tree.iter_nodes(targets.len())) {
            let state = node_states.all[index];
            let (NodeState::Own(centre_frame) | NodeState::InCallee(centre_frame)) = state else {
                targets.push(Target::Unselected);
                continue;
            };
            let parent = match targets.get(parent as usize) {
                _ if node_states.all.get(parent as usize) == Some(&NodeState::Own(FrameTable::NONE)) => ROOT,
                Some(&(Target::Included(node) | Target::Excluded(node))) => node,
                _ => ROOT,
            };
            let node = match centre_frame {
                FrameTable::NONE => {
                    *frameless.get_or_insert_with(|| names.intern_child(profile, frames, ROOT, centre_frame))
                }
                _ if node_states.is_skipped(frame) && parent != ROOT => parent,
                _ if matches!(state, NodeState::InCallee(_)) => names.intern_child(profile, frames, parent, frame),
                _ => names.intern_child(profile, frames, parent, centre_frame),
            };
            let is_split_self = matches!(state, NodeState::Own(_)) && !resolved.split.is_empty();
            let label = resolved.labels.group_key.map(|key| (key, node_states.label_frames[index]));
            let is_included = names.is_included(frames, Centre { frame: centre_frame, is_split_self, label });
            targets.push(if is_included { Target::Included(node) } else { Target::Excluded(node) });
        }
    }
}
