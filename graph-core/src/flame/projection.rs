//! The trees that are derived from the top-down one: inverted, callers and callees.

use super::{
    functions::FunctionId,
    paths::{NodeId, PathTree, ROOT},
};

/// Which tree a flame graph shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum FlameFocus {
    /// The outermost functions at the top, with their callees beneath them.
    #[default]
    TopDown,
    /// Each function at the top with its self cost, and its callers beneath it.
    Inverted,
    /// One function, with its callers above it and its callees beneath it. A stack counts once, at
    /// its outermost call of the function.
    Function(String),
}

/// Reversed stacks share few prefixes, so a tree of callers can have a node for every frame of every
/// stack. Each is cut off at its share of this many frames, which bounds time and memory.
const REVERSED_FRAME_BUDGET: usize = 1 << 24;
const MIN_REVERSED_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum ProjectionKind {
    Inverted,
    Callers(FunctionId),
    Callees(FunctionId),
}

/// A derived tree, and the node in it of each stack. It is extended as stacks are added.
#[derive(Clone, Debug)]
pub(super) struct Projection {
    kind: ProjectionKind,
    pub paths: PathTree,
    /// By stack. `None` for a stack that lacks the function.
    pub stack_nodes: Vec<Option<NodeId>>,
    /// The least depth at which a stack was cut off.
    pub depth_limit: Option<usize>,
    /// For each source node at or beneath a call of the function: its node in `paths` for callees,
    /// and the parent of the outermost call for callers.
    source_nodes: Vec<Option<NodeId>>,
}

impl Projection {
    pub fn new(kind: ProjectionKind) -> Self {
        Self { kind, paths: PathTree::default(), stack_nodes: Vec::new(), depth_limit: None, source_nodes: vec![None] }
    }

    /// Adds the new stacks among `stack_nodes`, which are nodes of `source`.
    pub fn extend(&mut self, source: &PathTree, stack_nodes: &[NodeId]) {
        if let ProjectionKind::Callers(focus) | ProjectionKind::Callees(focus) = self.kind {
            let is_callees = matches!(self.kind, ProjectionKind::Callees(_));
            for node in &source[self.source_nodes.len()..] {
                self.source_nodes.push(match self.source_nodes[node.parent as usize] {
                    None => (node.key == focus).then_some(if is_callees { ROOT } else { node.parent }),
                    // Direct recursion is folded into the function's own frame.
                    Some(parent) if is_callees && (parent, node.key) != (ROOT, focus) => {
                        Some(self.paths.intern_child(parent, node.key))
                    }
                    parent => parent,
                });
            }
        }
        let max_depth = (REVERSED_FRAME_BUDGET / stack_nodes.len().max(1)).max(MIN_REVERSED_DEPTH);
        for &node in &stack_nodes[self.stack_nodes.len()..] {
            let projected = match self.kind {
                ProjectionKind::Inverted => Some(self.intern_reversed(source, node, max_depth)),
                ProjectionKind::Callers(_) => {
                    self.source_nodes[node as usize].map(|caller| self.intern_reversed(source, caller, max_depth))
                }
                ProjectionKind::Callees(_) => self.source_nodes[node as usize],
            };
            self.stack_nodes.push(projected);
        }
    }

    fn intern_reversed(&mut self, source: &PathTree, node: NodeId, max_depth: usize) -> NodeId {
        let mut functions = source.iter_outwards(node);
        let reversed =
            functions.by_ref().take(max_depth).fold(ROOT, |parent, function| self.paths.intern_child(parent, function));
        if functions.next().is_some() {
            self.depth_limit = Some(max_depth);
        }
        reversed
    }
}
