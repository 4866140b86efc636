//! GHC's time and allocation profile, from `+RTS -pj`.
//!
//! ```text
//! {"program": "primes", "tick_interval": 1000,
//!  "cost_centres": [{"id": 4, "label": "isPrime", "module": "Main", "src_loc": "Primes.hs:5:1-76"}],
//!  "profile": {"id": 4, "entries": 9, "alloc": 640, "ticks": 3, "children": []}}
//! ```

use foldhash::HashMap;
use serde::Deserialize;

use super::{
    cursor::{Cursor, JsonText, TreeNode, create_error_at},
    fields::{ProfileFields, create_missing_field_error, read_profile},
    tree::TreeImporter,
};
use crate::{
    Unit,
    formats::{
        Document, ParseError,
        buffering::BufferingReader,
        fields::{decode_trimmed, parse_integer_prefix},
        reader::InputFormat,
    },
    stacks::{CallData, Costs, Frame, FrameId, FrameTable, StackMetric, Stacks},
};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "ghc-json",
    matches_head: |_| false,
    create_reader: || {
        Box::new(BufferingReader::new(|bytes: &[u8], document: &mut _| read_profile::<GhcProfile<'_>>(bytes, document)))
    },
};

#[derive(Deserialize)]
struct CostCentre<'a> {
    id: u64,
    #[serde(borrow)]
    label: JsonText<'a>,
    #[serde(borrow)]
    module: JsonText<'a>,
    #[serde(borrow, default)]
    src_loc: JsonText<'a>,
}

#[derive(Default)]
struct StackNode {
    id: Option<u64>,
    ticks: u64,
    alloc: u64,
    entries: u64,
}

impl CostCentre<'_> {
    fn intern(&self, frames: &mut FrameTable) -> Result<FrameId, ParseError> {
        let (label, module, location) = (&*self.label.0, &*self.module.0, &*self.src_loc.0);
        let name = if location == b"<built-in>" { label.into() } else { [module, b".", label].concat() };
        // A span is `file:line:columns` or `file:(line,column)-(line,column)`. A Windows path has a colon too.
        let (file, line) = memchr::memchr_iter(b':', location)
            .find_map(|index| {
                let span = &location[index + 1..];
                let (line, _) = parse_integer_prefix(span.strip_prefix(b"(").unwrap_or(span))?;
                Some((&location[..index], line.try_into().ok()?))
            })
            .unwrap_or_default();
        let (function, file, library) =
            (frames.intern_bytes(&name)?, frames.intern_bytes(file)?, frames.intern_bytes(module)?);
        Ok(frames.intern_frame(Frame { function, file, library, line }))
    }
}

#[derive(Default)]
struct GhcProfile<'a> {
    program: JsonText<'a>,
    tick_microseconds: Option<u32>,
    centres: Vec<CostCentre<'a>>,
    nodes: Vec<TreeNode<StackNode>>,
}

impl<'a> ProfileFields<'a> for GhcProfile<'a> {
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        match key {
            b"program" => self.program = cursor.read()?,
            b"tick_interval" => self.tick_microseconds = cursor.read()?,
            b"cost_centres" => self.centres = cursor.read()?,
            b"profile" => cursor.read_tree(&mut self.nodes, read_node_field)?,
            _ => cursor.skip_value()?,
        }
        Ok(())
    }

    fn publish(self, is_truncated: bool, document: &mut Document) -> Result<(), ParseError> {
        let Self { program, tick_microseconds, centres, nodes } = self;
        if nodes.is_empty() {
            return Err(create_missing_field_error("profile"));
        }
        let tick_nanoseconds =
            1e3 * f64::from(tick_microseconds.ok_or_else(|| create_missing_field_error("tick_interval"))?);

        let (mut frames, mut importer) = (FrameTable::default(), TreeImporter::default());
        let frame_ids: HashMap<_, _> = centres
            .iter()
            .map(|centre| Ok((centre.id, centre.intern(&mut frames)?)))
            .collect::<Result<_, ParseError>>()?;
        let mut costs = vec![Costs::new(); 3];
        for node in &nodes {
            let StackNode { id, ticks, alloc, entries } = node.fields;
            let frame = id.and_then(|id| frame_ids.get(&id).copied());
            let frame =
                frame.ok_or_else(|| create_error_at(node.offset, "the id of this node is not in cost_centres"))?;
            let tree_node = importer.add_node(node.offset, node.parent_index, Some(frame))?;
            for (costs, cost) in costs.iter_mut().zip([ticks as f64 * tick_nanoseconds, alloc as f64, entries as f64]) {
                costs.extend((cost > 0.0).then_some((tree_node, cost)));
            }
        }
        let metrics = vec![
            StackMetric::new("time", Unit::Nanoseconds),
            StackMetric::new("alloc", Unit::Bytes),
            StackMetric::calls(),
        ];
        let mut stacks = Stacks::new(frames, CallData::Tree(importer.tree), metrics);
        if costs[0].is_empty() && !is_truncated {
            stacks.default_metric = 1;
            document.notes.push("the program ran for less than one tick, so the default metric is alloc".into());
        }
        document.profile.meta.title = decode_trimmed(&program.0);
        Ok(document.set_runs(stacks, [costs])?)
    }
}

fn read_node_field(node: &mut StackNode, key: &[u8], cursor: &mut Cursor<'_>) -> Result<(), ParseError> {
    match key {
        b"id" => node.id = Some(cursor.read()?),
        b"ticks" => node.ticks = cursor.read()?,
        b"alloc" => node.alloc = cursor.read()?,
        b"entries" => node.entries = cursor.read()?,
        _ => cursor.skip_value()?,
    }
    Ok(())
}
