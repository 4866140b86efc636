//! The order of a tree's frames, which all ranges share.
//!
//! Siblings are sorted by name, so no frame changes sides as the range moves. The stacks are numbered
//! from left to right with *slots*: a frame covers the slots of its children and then its own. The
//! costs of a range are prefix sums by slot, from which any frame's position and cost take two reads.

use std::{ops::Range, sync::Arc};

use super::{
    functions::{Function, FunctionId},
    paths::{NodeId, PathTree, ROOT},
    timeline::StackId,
};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OutlineNode {
    pub function: FunctionId,
    pub parent: NodeId,
    /// The slots `start..own_start` are those of its children, and `own_start..end` its own.
    pub start: u32,
    pub own_start: u32,
    pub end: u32,
    /// The end of its children in [`Outline::children`]. They start where those of the previous node end.
    children_end: u32,
}

impl OutlineNode {
    pub fn slots(&self) -> Range<u32> {
        self.start..self.end
    }

    pub fn own_slots(&self) -> Range<u32> {
        self.own_start..self.end
    }
}

#[derive(Debug)]
pub(super) struct Outline {
    pub functions: Vec<Function>,
    /// Indexed by [`NodeId`].
    pub nodes: Vec<OutlineNode>,
    children: Vec<NodeId>,
    /// The `end` of each of `children`, so that a search among siblings reads adjacent memory.
    child_ends: Vec<u32>,
    /// The stack in each slot.
    pub stacks: Vec<StackId>,
    /// The number of frames on the longest path, without the root.
    pub depth: u32,
}

impl Outline {
    /// `stack_nodes` has the node in `paths` of each stack, or `None` for one that is left out.
    pub fn new(
        paths: &PathTree,
        functions: Vec<Function>,
        stack_nodes: impl Iterator<Item = Option<NodeId>> + Clone,
    ) -> Arc<Self> {
        let mut nodes: Vec<_> = (paths.iter())
            .map(|node| OutlineNode { function: node.key, parent: node.parent, ..OutlineNode::default() })
            .collect();
        // Until a node is positioned, `end` is its number of slots.
        stack_nodes.clone().flatten().for_each(|node| nodes[node as usize].end += 1);
        for index in (1..nodes.len()).rev() {
            let OutlineNode { parent, end: slot_count, .. } = nodes[index];
            nodes[parent as usize].end += slot_count;
            nodes[parent as usize].children_end += 1;
        }
        // A counting sort by parent, after which each `children_end` has advanced from the start to the end.
        let (mut children, mut offset) = (vec![ROOT; nodes.len() - 1], 0);
        nodes.iter_mut().for_each(|node| offset += std::mem::replace(&mut node.children_end, offset));
        for index in 1..nodes.len() {
            let parent = nodes[index].parent as usize;
            children[nodes[parent].children_end as usize] = index as NodeId;
            nodes[parent].children_end += 1;
        }

        let ranks = rank_by_name(&functions);
        let (mut depths, mut children_start) = (vec![0; nodes.len()], 0);
        for index in 0..nodes.len() {
            let OutlineNode { start: mut slot, children_end, .. } = nodes[index];
            let siblings =
                &mut children[std::mem::replace(&mut children_start, children_end as usize)..children_end as usize];
            siblings.sort_unstable_by_key(|&child| ranks[nodes[child as usize].function as usize]);
            for &child in &*siblings {
                let node = &mut nodes[child as usize];
                (node.start, node.end) = (slot, slot + node.end);
                (slot, depths[child as usize]) = (node.end, depths[index] + 1);
            }
            nodes[index].own_start = slot;
        }
        let depth = depths.iter().copied().max().unwrap_or(0);

        let (mut stacks, mut filled_counts) = (vec![0; nodes[0].end as usize], depths);
        filled_counts.fill(0);
        for (stack, node) in (0..).zip(stack_nodes).filter_map(|(stack, node)| Some((stack, node? as usize))) {
            stacks[(nodes[node].own_start + filled_counts[node]) as usize] = stack;
            filled_counts[node] += 1;
        }
        let child_ends = children.iter().map(|&child| nodes[child as usize].end).collect();
        Arc::new(Self { functions, nodes, children, child_ends, stacks, depth })
    }

    #[inline]
    pub fn get_node(&self, node: NodeId) -> &OutlineNode {
        &self.nodes[node as usize]
    }

    #[inline]
    pub fn get_function(&self, node: NodeId) -> &Function {
        &self.functions[self.get_node(node).function as usize]
    }

    /// The children of `node`, from left to right.
    #[inline]
    pub fn get_children(&self, node: NodeId) -> &[NodeId] {
        &self.children[self.find_children(node)]
    }

    /// The end of the slots of each child of `node`. The next child's slots start there.
    #[inline]
    pub fn get_child_ends(&self, node: NodeId) -> &[u32] {
        &self.child_ends[self.find_children(node)]
    }

    #[inline]
    fn find_children(&self, node: NodeId) -> Range<usize> {
        let start = node.checked_sub(1).map_or(0, |previous| self.get_node(previous).children_end);
        start as usize..self.get_node(node).children_end as usize
    }
}

/// The position of each function in alphabetical order.
fn rank_by_name(functions: &[Function]) -> Vec<u32> {
    let mut sorted: Vec<_> = (0..functions.len()).collect();
    sorted.sort_unstable_by_key(|&index| &functions[index].name);
    let mut ranks = vec![0; functions.len()];
    (0..).zip(sorted).for_each(|(rank, index)| ranks[index] = rank);
    ranks
}
