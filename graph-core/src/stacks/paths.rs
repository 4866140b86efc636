//! Call paths in a form that does not depend on the IDs of one table.

use serde::{Deserialize, Serialize};

use super::{CallData, CallTree, Frame, FrameId, FrameTable, StackLimitError, Stacks};
use crate::PushError;

/// The content of a frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FrameContent {
    /// The function, the file, the library and the line.
    Code(String, String, String, u32),
    /// The keys and values of a sample's labels.
    Labels(Vec<(String, String)>),
}

impl FrameTable {
    pub(crate) fn get_content(&self, id: FrameId) -> FrameContent {
        let Frame { function, file, library, line } = self.get(id);
        let Some(labels) = self.get_labels(id) else {
            return FrameContent::Code(
                self.get_str(function).into(),
                self.get_str(file).into(),
                self.get_str(library).into(),
                line,
            );
        };
        let pairs = labels.iter().map(|label| {
            // The function of a label's frame is `key=value`.
            let (key, pair) = (self.get_str(label.key), self.get_str(self.get(label.frame).function));
            (key.into(), pair.get(key.len() + 1..).unwrap_or_default().into())
        });
        FrameContent::Labels(pairs.collect())
    }

    pub(crate) fn intern_content(&mut self, content: &FrameContent) -> Result<FrameId, PushError> {
        match content {
            FrameContent::Code(function, file, library, line) => {
                let [function, file, library] =
                    [function, file, library].map(|text| self.intern_bytes(text.as_bytes()));
                Ok(self.intern_frame(Frame { function: function?, file: file?, library: library?, line: *line }))
            }
            FrameContent::Labels(pairs) => {
                self.intern_labels(pairs.iter().map(|(key, value)| (key.as_bytes(), value.as_bytes())))
            }
        }
    }
}

/// Why a path cannot be added to a tree.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PathError {
    #[error(transparent)]
    Name(#[from] PushError),
    #[error(transparent)]
    Limit(#[from] StackLimitError),
}

impl Stacks {
    /// The index of the metric that `name` or its prefix names.
    #[cfg(feature = "http")]
    pub(crate) fn find_metric_index(&self, name: &str) -> Result<usize, super::SelectError> {
        let selection = super::Selection { metric: Some(name.into()), ..Default::default() };
        Ok(super::resolved::ResolvedSelection::new(self, &selection)?.metric_index)
    }

    /// The call tree, if complete stacks are known.
    pub(crate) fn tree(&self) -> Option<&CallTree> {
        if let CallData::Tree(tree) = &*self.shape { Some(tree) } else { None }
    }

    /// For each node, a hash of the content of its path.
    #[cfg(feature = "http")]
    pub(crate) fn hash_paths(&self, hasher: &impl std::hash::BuildHasher) -> Vec<u64> {
        let frames = 0..self.frames.iter().len() as FrameId;
        let frame_hashes: Vec<_> = frames.map(|id| hasher.hash_one(self.frames.get_content(id))).collect();
        let mut hashes = vec![0];
        for (parent, frame) in self.tree().into_iter().flat_map(|tree| tree.iter_nodes(1)) {
            hashes.push(hasher.hash_one((hashes[parent as usize], frame_hashes[frame as usize])));
        }
        hashes
    }
}

/// Copies single paths from one tree to others, and each frame and node at most once.
pub(crate) struct PathCopier<'a> {
    source: &'a Stacks,
    /// By ID in the source: the ID in the target.
    frames: Vec<Option<FrameId>>,
    nodes: Vec<Option<u32>>,
}

impl<'a> PathCopier<'a> {
    pub fn new(source: &'a Stacks) -> Self {
        let mut nodes = vec![None; source.tree().map_or(1, CallTree::node_count)];
        nodes[0] = Some(CallTree::ROOT);
        Self { source, frames: vec![None; source.frames.iter().len()], nodes }
    }

    /// Returns the node in `target`, which must be the same in every call, for the source's `node`.
    pub fn copy_path(&mut self, mut node: u32, target: &mut Stacks) -> Result<u32, PathError> {
        let (Some(source_tree), (frames, CallData::Tree(tree))) = (self.source.tree(), target.call_data_mut()) else {
            return Ok(CallTree::ROOT);
        };
        let mut uncopied = Vec::new();
        let mut copy = loop {
            match (self.nodes[node as usize], source_tree.iter_nodes(node as usize).next()) {
                (None, Some((parent, frame))) => uncopied.push((std::mem::replace(&mut node, parent), frame)),
                (copy, _) => break copy.unwrap_or(CallTree::ROOT),
            }
        };
        for (node, frame) in uncopied.into_iter().rev() {
            let frame = match &mut self.frames[frame as usize] {
                Some(id) => *id,
                id => *id.insert(frames.intern_content(&self.source.frames.get_content(frame))?),
            };
            copy = *self.nodes[node as usize].insert(tree.intern_child(copy, frame)?);
        }
        Ok(copy)
    }
}
