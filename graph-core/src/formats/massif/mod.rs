//! Valgrind's massif.
//!
//! ```text
//! snapshot=8
//! time=4931235
//! mem_heap_B=3000
//! mem_heap_extra_B=24
//! mem_stacks_B=0
//! heap_tree=peak
//! n1: 3000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
//!  n1: 2900 0x10916B: cache_put (cache.c:30)
//!   n0: 2900 0x109200: main (in /home/user/demo/app)
//! ```

mod estimate;
mod heap_tree;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    fields::{content_lines, decode_trimmed, parse_non_negative, split_at_first},
    line_reader::{InputEnd, LineFormat, LineReader},
    reader::InputFormat,
};
use crate::{
    Unit,
    analysis::ALWAYS_MEASURED_CENTRES,
    stacks::{CallData, CostSlice, StackMetric, Stacks},
};
use estimate::Estimator;
use heap_tree::{Allocation, HeapTrees};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "massif",
    matches_head: is_massif,
    create_reader: || Box::new(LineReader::<Massif>::default()),
};

fn is_massif(head: &[u8]) -> bool {
    let has = |key: &[u8]| content_lines(head).any(|line| line.starts_with(key));
    has(b"desc:") && has(b"time_unit:")
}

/// The fields of a snapshot, in the order of [`Massif::fields`].
const FIELDS: [&str; 4] = ["time", "mem_heap_B", "mem_heap_extra_B", "mem_stacks_B"];

struct Snapshot {
    time: f64,
    heap: f64,
    overhead: f64,
    stacks: f64,
    is_peak: bool,
    tree: Option<Vec<Allocation>>,
}

#[derive(Default)]
struct Massif {
    title: String,
    time_unit: Unit,
    is_past_header: bool,
    /// The fields of a snapshot that has not reached its `heap_tree`.
    fields: Option<[Option<f64>; 4]>,
    /// A snapshot whose tree is being read.
    pending_snapshot: Option<Snapshot>,
    trees: HeapTrees,
    snapshots: Vec<Snapshot>,
}

impl Massif {
    fn parse_header(&mut self, line: &[u8]) {
        match split_at_first(line, b':').map(|(key, value)| (key, decode_trimmed(value))) {
            Some((b"cmd", command)) => self.title = command,
            Some((b"time_unit", unit)) if unit == "i" => self.time_unit = Unit::Named("instructions".into()),
            Some((b"time_unit", unit)) if unit == "B" => self.time_unit = Unit::Bytes,
            Some((b"time_unit", unit)) => self.time_unit = Unit::from_name(&unit),
            _ => {}
        }
    }

    fn end_fields(&mut self, tree: &[u8]) -> Result<(), ParseError> {
        let Some([Some(time), Some(heap), Some(overhead), Some(stacks)]) = self.fields.take() else {
            return Err(ParseError::new(format_args!(
                "a snapshot needs all of {} before heap_tree",
                FIELDS.join(", ")
            )));
        };
        let snapshot = Snapshot { time, heap, overhead, stacks, is_peak: tree == b"peak", tree: None };
        match tree {
            b"empty" => self.snapshots.push(snapshot),
            b"peak" | b"detailed" => self.pending_snapshot = Some(snapshot),
            _ => {
                return Err(ParseError::new(format_args!(
                    "heap_tree is {}, not empty, detailed or peak",
                    quote_excerpt(tree)
                )));
            }
        }
        Ok(())
    }
}

impl LineFormat for Massif {
    fn parse_line(&mut self, line: &[u8], _: u64) -> Result<(), ParseError> {
        if matches!(line, [] | [b'#', ..]) {
            return Ok(());
        }
        if self.pending_snapshot.is_some() {
            if let Some(tree) = self.trees.parse_node(line)? {
                self.snapshots
                    .extend(self.pending_snapshot.take().map(|snapshot| Snapshot { tree: Some(tree), ..snapshot }));
            }
            return Ok(());
        }
        match (split_at_first(line, b'='), &mut self.fields) {
            (Some((b"snapshot", _)), None) => (self.fields, self.is_past_header) = (Some([None; 4]), true),
            _ if !self.is_past_header => self.parse_header(line),
            (Some((b"heap_tree", tree)), Some(_)) => self.end_fields(tree)?,
            (Some((key, value)), Some(fields)) if key != b"snapshot" => {
                if let Some(index) = FIELDS.iter().position(|field| field.as_bytes() == key) {
                    fields[index] = Some(parse_non_negative(value, FIELDS[index])?);
                }
            }
            (_, Some(_)) => {
                return Err(ParseError::new(format_args!(
                    "expected a snapshot's field, found {}",
                    quote_excerpt(line)
                )));
            }
            (_, None) => {
                return Err(ParseError::new(format_args!("expected snapshot=, found {}", quote_excerpt(line))));
            }
        }
        Ok(())
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        line.is_empty()
            || line == b"heap_tree=empty"
            || (self.pending_snapshot.is_some() && HeapTrees::is_complete_node(line))
    }

    fn finish(mut self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        if self.snapshots.is_empty() {
            return Err(ParseError::new(
                "the file has no complete snapshot; massif writes them when the program exits",
            ));
        }
        if !ending.is_clean() || self.fields.is_some() || self.pending_snapshot.is_some() {
            ending.report_truncation(document, "its last snapshot is left out");
        }
        let HeapTrees { mut frames, mut tree, .. } = self.trees;
        // A slice's index must be that of its sample.
        self.snapshots.sort_by(|a, b| a.time.total_cmp(&b.time));
        let [overhead_name, stacks_name] = ALWAYS_MEASURED_CENTRES;
        let estimator = Estimator::new(&self.snapshots);
        let (mut slices, mut estimated_count) = (Vec::new(), 0);
        for (index, snapshot) in self.snapshots.iter().enumerate() {
            let mut costs = match &snapshot.tree {
                Some(allocations) => allocations.iter().map(|allocation| (allocation.node, allocation.bytes)).collect(),
                None => estimator.estimate(index),
            };
            // If no snapshot has a tree, the whole heap is "(not detailed)" and nothing is estimated.
            let is_estimated = snapshot.tree.is_none() && snapshot.heap > 0.0 && estimator.has_trees();
            estimated_count += usize::from(is_estimated);
            let rest = snapshot.heap - costs.iter().map(|cost| cost.1).sum::<f64>();
            for (name, bytes) in
                [("(not detailed)", rest), (overhead_name, snapshot.overhead), (stacks_name, snapshot.stacks)]
            {
                if bytes > 0.0 {
                    costs.push((tree.intern_stack([frames.intern_named_frame(name)])?, bytes));
                }
            }
            if snapshot.is_peak {
                document.profile.mark(snapshot.time, "peak")?;
            }
            slices.push(CostSlice { is_estimated, ..CostSlice::new(snapshot.time, vec![costs]) });
        }

        let meta = &mut document.profile.meta;
        (meta.title, meta.x_unit) = (self.title, self.time_unit);
        if estimated_count > 0 {
            meta.subtitle = format!("split estimated in {estimated_count} of {} snapshots", slices.len());
            document.warnings.push(format!(
                "{estimated_count} of {} snapshots have no tree, so their totals are measured but their split is estimated, and is left out of growth, leak scores and rankings; massif's --detailed-freq=1 measures all",
                slices.len()
            ));
        }
        let mut stacks = Stacks::new(frames, CallData::Tree(tree), vec![StackMetric::new("heap", Unit::Bytes)]);
        *stacks.slices_mut() = slices.into_iter().collect();
        document.set_stacks(stacks).map_err(ParseError::new)
    }
}
