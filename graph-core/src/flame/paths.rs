//! Interned call paths.

use std::ops::Deref;

use foldhash::HashMap;

pub(crate) type NodeId = u32;

/// The node of the empty path. Its key is 0, and its parent is no valid ID. It is nobody's child, so it
/// also stands for "no child".
pub(crate) const ROOT: NodeId = 0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PathNode {
    pub parent: NodeId,
    /// The frame or the function that extends the parent's path.
    pub key: u32,
    first_child: NodeId,
}

/// A node for each distinct path. Parents have smaller IDs than their children.
#[derive(Clone, Debug)]
pub(crate) struct PathTree {
    nodes: Vec<PathNode>,
    /// Every child but the first. Most nodes of a large tree have one child, which then needs no hashing.
    later_children: HashMap<(NodeId, u32), NodeId>,
}

impl Default for PathTree {
    fn default() -> Self {
        let root = PathNode { parent: NodeId::MAX, key: 0, first_child: ROOT };
        Self { nodes: vec![root], later_children: HashMap::default() }
    }
}

impl PathTree {
    #[inline]
    pub fn intern_child(&mut self, parent: NodeId, key: u32) -> NodeId {
        let new_node = self.nodes.len() as NodeId;
        let node = match self.nodes[parent as usize].first_child {
            ROOT => {
                self.nodes[parent as usize].first_child = new_node;
                new_node
            }
            first if self.nodes[first as usize].key == key => first,
            _ => *self.later_children.entry((parent, key)).or_insert(new_node),
        };
        if node == new_node {
            self.nodes.push(PathNode { parent, key, first_child: ROOT });
        }
        node
    }

    /// The keys on the path of `node`, innermost first.
    pub fn iter_outwards(&self, node: NodeId) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.nodes[node as usize].parent))
            .take_while(|&node| node != ROOT)
            .map(|node| self.nodes[node as usize].key)
    }
}

impl Deref for PathTree {
    type Target = [PathNode];

    #[inline]
    fn deref(&self) -> &[PathNode] {
        &self.nodes
    }
}
