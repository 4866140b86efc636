//! Complete stacks, stored as a call tree.

use super::{
    FrameId, FrameTable, MAX_DEPTH, MAX_PATHS, StackLimitError, StringId,
    cost_sums::{Callees, CostsByKey},
    resolved::ResolvedSelection,
};
use crate::flame::{PathNode, PathTree, ROOT};

/// A node for each distinct path from an outermost frame. Parents come before their children.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallTree {
    /// Its keys are frames.
    nodes: PathTree,
    /// The previous stack. Consecutive stacks usually share a prefix, which then needs no hashing.
    last: Vec<(FrameId, u32)>,
    /// Whether any stack has more than one frame.
    pub has_calls: bool,
}

impl CallTree {
    /// The node of the empty stack.
    pub const ROOT: u32 = ROOT;

    /// Fails if `depth` exceeds [`MAX_DEPTH`].
    #[inline]
    pub fn check_depth(depth: usize) -> Result<(), StackLimitError> {
        if depth <= MAX_DEPTH { Ok(()) } else { Err(StackLimitError::Depth) }
    }

    /// Returns the node of a stack whose `frames` start with the outermost.
    pub fn intern_stack(&mut self, frames: impl IntoIterator<Item = FrameId>) -> Result<u32, StackLimitError> {
        let mut node = ROOT;
        for (depth, frame) in frames.into_iter().enumerate() {
            match self.last.get(depth) {
                Some(&(previous_frame, previous_node)) if previous_frame == frame => node = previous_node,
                _ => {
                    Self::check_depth(depth + 1)?;
                    node = self.intern_child(node, frame)?;
                    self.last.truncate(depth);
                    self.last.push((frame, node));
                }
            }
        }
        Ok(node)
    }

    /// Returns the node for a call of `frame` from `parent`. The caller checks the depth.
    #[inline]
    pub fn intern_child(&mut self, parent: u32, frame: FrameId) -> Result<u32, StackLimitError> {
        self.has_calls |= parent != ROOT;
        check_path_count(self.nodes.intern_child(parent, frame) as usize)
    }

    /// The number of nodes, including the root.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The parent and the frame of each node from the index `first` on.
    pub fn iter_nodes(&self, first: usize) -> impl Iterator<Item = (u32, FrameId)> {
        self.nodes[first..].iter().map(|node| (node.parent, node.key))
    }

    /// Adds the tree `other`, whose frames have the IDs `frames` here. Returns the new index of each of its
    /// nodes.
    pub fn import(&mut self, other: &Self, frames: &[FrameId]) -> Result<Vec<u32>, StackLimitError> {
        let mut indices = vec![ROOT];
        for node in other.nodes.iter().skip(1) {
            indices.push(self.intern_child(indices[node.parent as usize], frames[node.key as usize])?);
        }
        Ok(indices)
    }
}

/// Returns the `index` of a new node or site, or fails if it reaches [`MAX_PATHS`].
#[inline]
pub(super) fn check_path_count(index: usize) -> Result<u32, StackLimitError> {
    if index < MAX_PATHS { Ok(index as u32) } else { Err(StackLimitError::Paths) }
}

/// How a node's path matches the entry and split of a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeState {
    /// The path contains this many of the entry and split functions, but not all.
    Searching(u32),
    /// The path diverges from the split's call chain, or its labels are not selected.
    Unmatched,
    /// The cost counts as the self cost of this frame.
    Own(FrameId),
    /// The node is beneath this callee of the split's last function.
    InCallee(FrameId),
}

/// The state of every node, updated incrementally as the tree grows.
#[derive(Debug, Default)]
pub(super) struct NodeStates {
    pub all: Vec<NodeState>,
    /// The frame of each node's grouping label, or [`FrameTable::NONE`]. Empty unless centres are grouped by a label.
    pub label_frames: Vec<FrameId>,
    skipped: Vec<bool>,
}

impl NodeStates {
    /// Whether the cost of `frame` goes to its caller.
    pub fn is_skipped(&self, frame: FrameId) -> bool {
        self.skipped[frame as usize]
    }

    pub fn update(&mut self, tree: &CallTree, frames: &FrameTable, resolved: &ResolvedSelection) {
        resolved.extend_skip_flags(frames, &mut self.skipped);
        let chain: Vec<_> = resolved.entry.iter().chain(&resolved.split).copied().collect();
        // The entry and the first split function may be at any depth; the others must be direct calls.
        let indirect_count = chain.len() - resolved.split.len().saturating_sub(1);
        let make_state = |matched_count: usize, frame| {
            if matched_count == chain.len() {
                NodeState::Own(frame)
            } else {
                NodeState::Searching(matched_count as u32)
            }
        };
        if self.all.is_empty() {
            self.all.push(if resolved.labels.accepts(&[]) {
                make_state(0, FrameTable::NONE)
            } else {
                NodeState::Unmatched
            });
        }
        if resolved.labels.group_key.is_some() {
            for &PathNode { parent, key: frame, .. } in &tree.nodes[self.label_frames.len()..] {
                let own = frames.get_labels(frame).and_then(|labels| resolved.labels.find_group_frame(labels));
                self.label_frames
                    .push(own.or(self.label_frames.get(parent as usize).copied()).unwrap_or(FrameTable::NONE));
            }
        }
        for &PathNode { parent, key: frame, .. } in &tree.nodes[self.all.len()..] {
            let function = frames.get(frame).function;
            self.all.push(match self.all[parent as usize] {
                _ if parent == ROOT
                    && let Some(labels) = frames.get_labels(frame) =>
                {
                    let shown = resolved.labels.find_group_frame(labels).filter(|_| !self.skipped[frame as usize]);
                    if resolved.labels.accepts(labels) {
                        make_state(0, shown.unwrap_or(FrameTable::NONE))
                    } else {
                        NodeState::Unmatched
                    }
                }
                parent_state if self.skipped[frame as usize] => parent_state,
                NodeState::Own(_) if resolved.split.last().is_none_or(|&last| last == function) => {
                    NodeState::Own(frame)
                }
                NodeState::Own(_) => NodeState::InCallee(frame),
                NodeState::Searching(matched_count) => match matched_count as usize {
                    matched_count if matched_count < indirect_count => make_state(
                        matched_count
                            + chain[matched_count..indirect_count].iter().take_while(|&&next| next == function).count(),
                        frame,
                    ),
                    matched_count if chain[matched_count] == function => make_state(matched_count + 1, frame),
                    matched_count if chain[matched_count - 1] == function => make_state(matched_count, frame),
                    _ => NodeState::Unmatched,
                },
                parent_state @ (NodeState::Unmatched | NodeState::InCallee(_)) => parent_state,
            });
        }
    }
}

/// A tree with the costs of a range of slices, under a selection.
pub(super) struct WeightedTree<'a> {
    tree: &'a CallTree,
    frames: &'a FrameTable,
    node_states: NodeStates,
    own: Vec<f64>,
    inclusive: Vec<f64>,
    /// Linked lists of the nodes that have a cost in their subtree. `ROOT` terminates a list.
    first_child: Vec<u32>,
    next_sibling: Vec<u32>,
}

impl<'a> WeightedTree<'a> {
    pub fn new<'b>(
        tree: &'a CallTree,
        frames: &'a FrameTable,
        resolved: &ResolvedSelection,
        costs: impl Iterator<Item = &'b [(u32, f64)]>,
    ) -> Self {
        let count = tree.nodes.len();
        let mut own = vec![0.0; count];
        costs.flatten().for_each(|&(node, cost)| own[node as usize] += cost);
        let (mut inclusive, mut first_child, mut next_sibling) = (own.clone(), vec![ROOT; count], vec![ROOT; count]);
        for (index, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            if own[index] != 0.0 || first_child[index] != ROOT {
                inclusive[node.parent as usize] += inclusive[index];
                next_sibling[index] = std::mem::replace(&mut first_child[node.parent as usize], index as u32);
            }
        }
        let mut node_states = NodeStates::default();
        node_states.update(tree, frames, resolved);
        Self { tree, frames, node_states, own, inclusive, first_child, next_sibling }
    }

    fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let to_link = |node: u32| (node != ROOT).then_some(node);
        std::iter::successors(to_link(self.first_child[node as usize]), move |&child| {
            to_link(self.next_sibling[child as usize])
        })
    }

    /// The outermost nodes whose cost is selected.
    pub fn find_roots(&self) -> Vec<u32> {
        let is_selected = |node: u32| matches!(self.node_states.all.get(node as usize), Some(NodeState::Own(_)));
        (0..)
            .zip(self.tree.nodes.iter())
            .filter(|&(index, node)| is_selected(index) && !is_selected(node.parent))
            .map(|(index, _)| index)
            .collect()
    }

    /// Adds self and inclusive costs to `costs_by_key`, under the `key` of each frame. A stack counts once
    /// for each distinct key in it.
    pub fn accumulate(&self, mut key: impl FnMut(FrameId) -> Option<u32>, costs_by_key: &mut CostsByKey) {
        enum Visit {
            Enter(u32),
            Leave(usize),
        }
        let mut keys = vec![None; self.frames.iter().len()];
        let mut is_on_path = Vec::new();
        let mut visits: Vec<_> = self.find_roots().into_iter().map(Visit::Enter).collect();
        while let Some(visit) = visits.pop() {
            let node = match visit {
                Visit::Enter(node) => node as usize,
                Visit::Leave(key) => {
                    is_on_path[key] = false;
                    continue;
                }
            };
            let NodeState::Own(frame) = self.node_states.all[node] else { continue };
            let is_unattributed = frame == FrameTable::NONE;
            if (self.own[node] != 0.0 || (!is_unattributed && self.first_child[node] != ROOT))
                && let Some(key) = *keys[frame as usize].get_or_insert_with(|| key(frame))
            {
                let (entry, key) = (costs_by_key.get_mut(key), key as usize);
                entry.own += self.own[node];
                is_on_path.resize(is_on_path.len().max(key + 1), false);
                if is_unattributed {
                    entry.inclusive += self.own[node];
                } else if !std::mem::replace(&mut is_on_path[key], true) {
                    entry.inclusive += self.inclusive[node];
                    visits.push(Visit::Leave(key));
                }
            }
            costs_by_key.total += self.own[node];
            visits.extend(self.children(node as u32).map(Visit::Enter));
        }
    }

    /// The self cost of `nodes`, which are calls of one function, and the cost of each of their callees.
    pub fn collect_callees(&self, mut nodes: Vec<u32>) -> Callees<u32> {
        let get_function = |node: u32| self.frames.get(self.tree.nodes[node as usize].key).function;
        let function = nodes.first().map_or(StringId::NONE, |&node| get_function(node));
        let mut callees = Callees::default();
        while let Some(node) = nodes.pop() {
            callees.own += self.own[node as usize];
            for child in self.children(node) {
                let frame = self.tree.nodes[child as usize].key;
                if self.frames.get_labels(frame).is_some() {
                    nodes.extend((self.node_states.all[child as usize] != NodeState::Unmatched).then_some(child));
                } else if get_function(child) == function || self.node_states.skipped[frame as usize] {
                    nodes.push(child);
                } else {
                    callees.add(get_function(child), child, self.inclusive[child as usize]);
                }
            }
        }
        callees
    }
}
