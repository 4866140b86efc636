//! Writes a history as text. Fields are separated by tabs, and the capitalised words `TEXT`, `NAME`, `UNIT` and
//! `FRAME` stand for JSON values.
//!
//! ```text
//! costgraph history 1
//! subtitle TEXT                     the title is the name of the metric
//! metric   levels|amounts UNIT NAME metrics count from 0
//! default  METRIC                   precedes the first slice
//! frame    FRAME                    {"code":[function,file,library,line]} or {"labels":[[key,value],...]}; from 1
//! node     PARENT  FRAME_NUMBER     nodes count from 1; the root is 0
//! costs    METRIC  NODE COST ...    makes the next slice a sample of the metric, and adds costs to it
//! skip     METRIC                   makes the next slice neither a sample of the metric nor a gap
//! slice    X                        closes a slice, which is a gap in every other metric
//! mark     X  TEXT
//! warning  TEXT
//! note     TEXT
//! end
//! ```

use std::io::{self, Write};

use serde_json::json;

use crate::{
    Generation, Kind,
    document::model::Document,
    stacks::{CostSlice, FrameId, Presence, Stacks},
};

/// The start of the first line, which ends with [`VERSION`].
pub const SIGNATURE: &str = "costgraph history ";
pub const VERSION: &str = "1";

/// Keeps a line far below the reader's limit.
const MAX_COSTS_PER_LINE: usize = 10_000;

/// The most frames or nodes that one step writes.
const MAX_DEFINITIONS_PER_STEP: usize = 256;

/// Writes a [history](Document::is_history), with its stacks and every metric, as a file that opens like any
/// profile. It fails for any other document.
pub fn save_history(document: &Document, mut out: impl Write) -> io::Result<()> {
    if !document.is_history() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "the document is not a polled history"));
    }
    let mut cursor = HistoryCursor::default();
    while !cursor.write_next(document, &mut out)? {}
    writeln!(out, "end")?;
    out.flush()
}

/// Writes a history incrementally, while it grows.
#[derive(Debug, Default)]
pub(crate) struct HistoryCursor {
    /// The revision of the stacks when the header was written.
    revision: Option<Generation>,
    metric_count: usize,
    /// Neither count includes entry 0, which is implicit.
    frame_count: usize,
    node_count: usize,
    next_slice: usize,
    last_marker_x: Option<f64>,
    warning_count: usize,
    note_count: usize,
}

impl HistoryCursor {
    /// Writes a few definitions or one slice. Returns whether the output is then up to date with `document`. After
    /// a compaction, it starts again with the header.
    pub fn write_next(&mut self, document: &Document, out: &mut impl Write) -> io::Result<bool> {
        let Some((stacks, tree)) = document.stacks.as_ref().and_then(|stacks| Some((stacks, stacks.tree()?))) else {
            return Ok(true);
        };
        let is_start = self.revision != Some(stacks.revision);
        if is_start {
            *self = Self { revision: Some(stacks.revision), ..Self::default() };
            writeln!(out, "{SIGNATURE}{VERSION}\nsubtitle\t{}", json!(document.profile.meta.subtitle))?;
        }
        for metric in &stacks.metrics[std::mem::replace(&mut self.metric_count, stacks.metrics.len())..] {
            let kind = if metric.kind == Some(Kind::Amounts) { "amounts" } else { "levels" };
            writeln!(out, "metric\t{kind}\t{}\t{}", json!(metric.unit.name()), json!(metric.name))?;
        }
        if is_start {
            writeln!(out, "default\t{}", stacks.default_metric)?;
        }
        if self.frame_count + 1 < stacks.frames.iter().len() {
            for id in (self.frame_count + 1..stacks.frames.iter().len()).take(MAX_DEFINITIONS_PER_STEP) {
                writeln!(out, "frame\t{}", json!(stacks.frames.get_content(id as FrameId)))?;
                self.frame_count += 1;
            }
        } else if self.node_count + 1 < tree.node_count() {
            for (parent, frame) in tree.iter_nodes(self.node_count + 1).take(MAX_DEFINITIONS_PER_STEP) {
                writeln!(out, "node\t{parent}\t{frame}")?;
                self.node_count += 1;
            }
        } else {
            let index = self.next_slice.max(stacks.slices.indices().start);
            let Some(slice) = stacks.slices.get(index) else {
                return self.write_annotations(document, out).map(|()| true);
            };
            // Retention has dropped slices that were never written.
            if index > self.next_slice && self.next_slice > 0 {
                writeln!(out, "slice\t{}", slice.x)?;
            }
            write_slice(slice, stacks, out)?;
            self.next_slice = index + 1;
        }
        Ok(false)
    }

    fn write_annotations(&mut self, document: &Document, out: &mut impl Write) -> io::Result<()> {
        for marker in document.profile.markers(self.last_marker_x.map_or(f64::MIN, f64::next_up), f64::MAX) {
            writeln!(out, "mark\t{}\t{}", self.last_marker_x.insert(marker.x), json!(marker.text))?;
        }
        for warning in document.input_warnings().skip(self.warning_count) {
            writeln!(out, "warning\t{}", json!(warning))?;
            self.warning_count += 1;
        }
        for note in document.notes.iter().skip(self.note_count) {
            writeln!(out, "note\t{}", json!(note))?;
            self.note_count += 1;
        }
        Ok(())
    }
}

fn write_slice(slice: &CostSlice, stacks: &Stacks, out: &mut impl Write) -> io::Result<()> {
    for metric in 0..stacks.metrics.len() {
        match slice.presence(metric) {
            Presence::Missing => {}
            Presence::Skipped => writeln!(out, "skip\t{metric}")?,
            Presence::Measured => {
                write!(out, "costs\t{metric}")?;
                for (index, (node, cost)) in slice.costs(metric).iter().enumerate() {
                    if index > 0 && index.is_multiple_of(MAX_COSTS_PER_LINE) {
                        write!(out, "\ncosts\t{metric}")?;
                    }
                    // `Display` would write every digit of a tiny cost.
                    match cost.fract() == 0.0 {
                        true => write!(out, "\t{node}\t{cost}")?,
                        false => write!(out, "\t{node}\t{cost:?}")?,
                    }
                }
                writeln!(out)?;
            }
        }
    }
    writeln!(out, "slice\t{}", slice.x)
}
