//! `.heapprofile`: a call tree with the estimated bytes in use.

use super::call_frame::{CallFrame, CallFrameInterner};
use crate::{
    Unit,
    formats::{
        Document, ParseError,
        buffering::BufferingReader,
        json::{
            cursor::{Cursor, TreeNode, create_error_at},
            fields::{ProfileFields, read_profile},
            tree::TreeImporter,
        },
        reader::InputFormat,
    },
    stacks::{CallData, Costs, StackMetric, Stacks},
};

pub(in crate::formats::json) const FORMAT: InputFormat = InputFormat {
    name: "heapprofile",
    matches_head: |_| false,
    create_reader: || {
        Box::new(BufferingReader::new(|bytes: &[u8], document: &mut _| {
            read_profile::<HeapProfile<'_>>(bytes, document)
        }))
    },
};

#[derive(Default)]
struct HeapNode<'a> {
    call_frame: Option<CallFrame<'a>>,
    self_size: f64,
}

fn read_node_field<'a>(node: &mut HeapNode<'a>, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
    match key {
        b"callFrame" => node.call_frame = Some(cursor.read()?),
        b"selfSize" => node.self_size = cursor.read()?,
        _ => cursor.skip_value()?,
    }
    Ok(())
}

#[derive(Default)]
struct HeapProfile<'a> {
    nodes: Vec<TreeNode<HeapNode<'a>>>,
}

impl<'a> ProfileFields<'a> for HeapProfile<'a> {
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        match key {
            b"head" => cursor.read_tree(&mut self.nodes, read_node_field),
            _ => cursor.skip_value(),
        }
    }

    fn publish(self, _: bool, document: &mut Document) -> Result<(), ParseError> {
        let (mut interner, mut importer, mut costs) =
            (CallFrameInterner::default(), TreeImporter::default(), Costs::new());
        for node in self.nodes {
            let HeapNode { call_frame, self_size } = node.fields;
            let call_frame = call_frame.ok_or_else(|| create_error_at(node.offset, "this node has no callFrame"))?;
            let is_empty_root = call_frame.is_pseudo_function("(root)") && self_size == 0.0;
            let frame = (!is_empty_root).then(|| interner.intern(&call_frame)).transpose()?;
            let tree_node = importer.add_node(node.offset, node.parent_index, frame)?;
            costs.extend((self_size != 0.0).then_some((tree_node, self_size)));
        }
        if costs.is_empty() {
            return Err(ParseError::new("the profile has no allocations; try a smaller --heap-prof-interval"));
        }
        let metrics = vec![StackMetric::new("heap", Unit::Bytes)];
        Ok(document.set_runs(Stacks::new(interner.frames, CallData::Tree(importer.tree), metrics), [vec![costs]])?)
    }
}
