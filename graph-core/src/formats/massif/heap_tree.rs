//! Parses a snapshot's tree. It is inverted: the root's children called the allocator, and their children are
//! their callers.

use foldhash::HashMap;

use crate::{
    formats::{
        ParseError,
        error::quote_excerpt,
        fields::{parse_integer, split_at_first, split_line_number, split_parenthesized_suffix},
    },
    stacks::{CallTree, Frame, FrameId, FrameTable, StringId},
};

/// The bytes that one stack holds.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    /// The function that called the allocator.
    pub centre: StringId,
    pub node: u32,
    pub bytes: f64,
}

/// A node whose children have not all been read.
struct OpenNode {
    frame: FrameId,
    children: u64,
    /// The bytes that no child has accounted for.
    bytes: u64,
}

#[derive(Default)]
pub(super) struct HeapTrees {
    pub frames: FrameTable,
    pub tree: CallTree,
    frame_cache: HashMap<Box<[u8]>, FrameId>,
    path: Vec<OpenNode>,
    allocations: Vec<Allocation>,
}

impl HeapTrees {
    /// Whether a node's label is complete. A label that is only a name may be truncated, so it does not
    /// count.
    pub fn is_complete_node(line: &[u8]) -> bool {
        let is_location = |(_, note): (_, &[u8])| {
            note.starts_with(b"in ") || note.ends_with(b"%") || split_line_number(note).is_some()
        };
        line.ends_with(b"???") || line.ends_with(b"etc.") || split_parenthesized_suffix(line).is_some_and(is_location)
    }

    /// Parses a node. Returns the tree's allocations if that was its last node.
    pub fn parse_node(&mut self, line: &[u8]) -> Result<Option<Vec<Allocation>>, ParseError> {
        let depth = self.path.len();
        let Some((children, bytes, label)) = line.get(depth..).and_then(split_node) else {
            return Err(ParseError::new(format_args!(
                "expected a node at depth {depth} of the tree, found {}",
                quote_excerpt(line)
            )));
        };
        CallTree::check_depth(depth)?;
        let frame = if depth == 0 { FrameTable::NONE } else { self.parse_frame(label)? };
        if let Some(parent) = self.path.last_mut() {
            (parent.children, parent.bytes) = (parent.children - 1, parent.bytes.saturating_sub(bytes));
        }
        self.path.push(OpenNode { frame, children, bytes });
        while let Some(&OpenNode { children: 0, bytes, .. }) = self.path.last() {
            if let Some(innermost) = self.path.get(1).filter(|_| bytes > 0) {
                let node = self.tree.intern_stack(self.path[1..].iter().rev().map(|open| open.frame))?;
                self.allocations.push(Allocation {
                    centre: self.frames.get(innermost.frame).function,
                    node,
                    bytes: bytes as f64,
                });
            }
            self.path.pop();
        }
        Ok(self.path.is_empty().then(|| std::mem::take(&mut self.allocations)))
    }

    fn parse_frame(&mut self, label: &[u8]) -> Result<FrameId, ParseError> {
        if label.starts_with(b"in ") {
            return Ok(self.frames.intern_named_frame("(below threshold)"));
        }
        let after_address = split_at_first(label, b':').filter(|_| label.starts_with(b"0x"));
        let label = after_address.map_or(label, |(_, rest)| rest.trim_ascii_start());
        if let Some(&frame) = self.frame_cache.get(label) {
            return Ok(frame);
        }
        let (mut name, mut frame) = (label, Frame::default());
        if let Some((before, note)) = split_parenthesized_suffix(label) {
            if let Some(library) = note.strip_prefix(b"in ") {
                (name, frame.library) = (before, self.frames.intern_bytes(library)?);
            } else if let Some((file, line)) = split_line_number(note) {
                (name, frame.file, frame.line) = (before, self.frames.intern_bytes(file)?, line);
            }
        }
        frame.function = self.frames.intern_function(if name == b"???" { b"" } else { name }, frame.library)?;
        Ok(*self.frame_cache.entry(label.into()).or_insert(self.frames.intern_frame(frame)))
    }
}

/// The children, bytes and label of `n2: 3000 label`.
fn split_node(node: &[u8]) -> Option<(u64, u64, &[u8])> {
    let (children, rest) = split_at_first(node.strip_prefix(b"n")?, b':')?;
    let rest = rest.trim_ascii_start();
    let (bytes, label) = split_at_first(rest, b' ').unwrap_or((rest, b""));
    Some((parse_integer(children)?, parse_integer(bytes)?, label))
}
