//! Converts the call trees that JSON profiles store.

use super::cursor::create_error_at;
use crate::{
    formats::ParseError,
    stacks::{CallTree, FrameId},
};

/// Interns nodes that refer to their parents by index.
#[derive(Default)]
pub(super) struct TreeImporter {
    pub tree: CallTree,
    /// The node in `tree` and the depth of each added node.
    nodes: Vec<(u32, usize)>,
}

impl TreeImporter {
    /// Adds the node at byte `offset` of the file, after its parent. Without a `frame`, it merges into its parent.
    /// Returns its node in `tree`.
    pub fn add_node(
        &mut self,
        offset: usize,
        parent_index: Option<usize>,
        frame: Option<FrameId>,
    ) -> Result<u32, ParseError> {
        let (mut node, mut depth) = parent_index.map_or((CallTree::ROOT, 0), |index| self.nodes[index]);
        if let Some(frame) = frame {
            depth += 1;
            let child = CallTree::check_depth(depth).and_then(|()| self.tree.intern_child(node, frame));
            node = child.map_err(|error| create_error_at(offset, error))?;
        }
        self.nodes.push((node, depth));
        Ok(node)
    }
}
