//! Saved histories, whose format is described where they are written, in `document::history`.

use std::{mem, str::Split};

use serde::de::DeserializeOwned;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    reader::InputFormat,
    record_reader::{RecordParser, RecordReader},
};
use crate::{
    Kind, MAX_VALUE, Unit,
    document::{
        MAX_HISTORY_METRICS,
        history::{HistoryAppender, SIGNATURE, VERSION, create_empty_stacks, create_metric},
    },
    stacks::{CallData, CallTree, CostSlice, Costs, FrameId, FrameTable, Presence, Stacks},
};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "history",
    matches_head: |head| head.starts_with(SIGNATURE.as_bytes()),
    create_reader: || Box::new(RecordReader::<HistoryParser>::default()),
};

/// The maximum number of warnings, and of notes. A writer has far fewer.
const MAX_MESSAGES: usize = 100;

/// Parses the output of [`save_history`](crate::document::save_history).
#[derive(Debug, Default)]
pub(crate) struct HistoryParser {
    /// The stacks, until they have a default metric and move to the document.
    unpublished: Option<Stacks>,
    appender: HistoryAppender,
    /// By number in the file: the ID of each frame, and the ID and depth of each node. Empty before the header.
    frames: Vec<FrameId>,
    nodes: Vec<(u32, usize)>,
    /// The open slice.
    costs: Vec<Costs>,
    presence: Vec<Presence>,
    has_ended: bool,
}

/// The fields of a record. Each method returns `None` if the next field is absent or invalid.
struct Fields<'a>(Split<'a, char>);

impl Fields<'_> {
    fn take_index(&mut self) -> Option<usize> {
        self.0.next()?.parse().ok()
    }

    fn take_number(&mut self) -> Option<f64> {
        self.0.next()?.parse().ok().filter(|number: &f64| number.abs() <= MAX_VALUE)
    }

    fn take_json<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(self.0.next()?).ok()
    }

    fn is_empty(&self) -> bool {
        self.0.clone().next().is_none()
    }
}

impl RecordParser for HistoryParser {
    const DESCRIPTION: &str = "history";

    fn parse_line(&mut self, line: &[u8], line_number: u64, document: &mut Document) -> Result<(), ParseError> {
        let text = str::from_utf8(line.trim_ascii()).ok();
        let cause = match text.map(|text| (text, text.strip_prefix(SIGNATURE).filter(|_| self.nodes.is_empty()))) {
            Some(("", _)) => return Ok(()),
            Some((_, Some(VERSION))) => {
                (self.frames, self.nodes) = (vec![FrameTable::NONE], vec![(CallTree::ROOT, 0)]);
                (self.unpublished, document.profile.meta.x_unit) = (Some(create_empty_stacks()), Unit::Seconds);
                return Ok(());
            }
            Some((_, Some(version))) => {
                format!("history version {} needs a newer costgraph", quote_excerpt(version.as_bytes()))
            }
            Some((record, None)) if self.apply_record(record, document).is_some() => return Ok(()),
            _ => format!("invalid or out-of-order record {} in a history", quote_excerpt(line)),
        };
        Err(ParseError::on_line(line_number, cause))
    }

    fn has_header(document: &Document) -> bool {
        document.stacks.is_some()
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl HistoryParser {
    /// Returns `None` if `record` is invalid or exceeds a limit.
    fn apply_record(&mut self, record: &str, document: &mut Document) -> Option<()> {
        let mut fields = Fields(record.split('\t'));
        let keyword = fields.0.next().filter(|_| !self.has_ended && !self.nodes.is_empty())?;
        let is_published = self.unpublished.is_none();
        let stacks = self.unpublished.as_mut().or(document.stacks.as_mut())?;
        match keyword {
            "subtitle" => document.profile.meta.subtitle = fields.take_json()?,
            "metric" if stacks.metrics.len() < MAX_HISTORY_METRICS => {
                let kind = match fields.0.next()? {
                    "levels" => Kind::Levels,
                    "amounts" => Kind::Amounts,
                    _ => return None,
                };
                let unit = Unit::from_name(&fields.take_json::<String>()?);
                stacks.metrics.push(create_metric(fields.take_json::<String>()?, unit, kind));
            }
            "default" if !is_published => {
                stacks.default_metric = fields.take_index().filter(|&index| index < stacks.metrics.len())?;
                document.stacks = self.unpublished.take();
            }
            "frame" => self.frames.push(stacks.call_data_mut().0.intern_content(&fields.take_json()?).ok()?),
            "node" => {
                let (parent, depth) = *self.nodes.get(fields.take_index()?)?;
                let (_, CallData::Tree(tree)) = stacks.call_data_mut() else { return None };
                CallTree::check_depth(depth + 1).ok()?;
                self.nodes.push((tree.intern_child(parent, *self.frames.get(fields.take_index()?)?).ok()?, depth + 1));
            }
            "costs" | "skip" => {
                let metric = fields.take_index().filter(|&index| index < stacks.metrics.len())?;
                self.presence.resize(self.presence.len().max(metric + 1), Presence::Missing);
                self.costs.resize(self.presence.len(), Costs::new());
                let presence = if keyword == "costs" { Presence::Measured } else { Presence::Skipped };
                let previous = mem::replace(&mut self.presence[metric], presence);
                (previous == Presence::Missing || previous == presence).then_some(())?;
                while presence == Presence::Measured && !fields.is_empty() {
                    self.costs[metric].push((self.nodes.get(fields.take_index()?)?.0, fields.take_number()?));
                }
            }
            "slice" if is_published => {
                self.costs.iter_mut().for_each(Vec::shrink_to_fit);
                let mut slice = CostSlice::new(fields.take_number()?, mem::take(&mut self.costs));
                slice.presence = Some(mem::take(&mut self.presence).into());
                self.appender.push_slice(slice, stacks, &mut document.profile).ok()?;
            }
            "mark" => document.profile.mark(fields.take_number()?, fields.take_json::<String>()?).ok()?,
            "warning" if document.warnings.len() < MAX_MESSAGES => document.warnings.push(fields.take_json()?),
            "note" if document.notes.len() < MAX_MESSAGES => document.notes.push(fields.take_json()?),
            "end" if self.presence.is_empty() && is_published => self.has_ended = true,
            _ => return None,
        }
        fields.is_empty().then_some(())
    }
}
