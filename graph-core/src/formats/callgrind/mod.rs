//! Callgrind's format, which cachegrind, Xdebug and OProfile's converter also write.
//!
//! ```text
//! events: Ir Dr
//! fl=(1) main.c
//! fn=(1) main
//! 16 20 4
//! cfn=(2) parse
//! calls=1 50
//! +1 400 90
//! ```

mod body;
mod events;
mod names;

use std::collections::BTreeMap;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    fields::{content_lines, decode_trimmed, parse_integer},
    line_reader::{InputEnd, LineFormat, LineReader},
    reader::InputFormat,
};
use crate::stacks::{CallData, Costs, DumpId, Stacks};
use body::Body;
use events::Events;

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "callgrind",
    matches_head: is_callgrind,
    create_reader: || Box::new(LineReader::<Callgrind>::default()),
};

fn is_callgrind(head: &[u8]) -> bool {
    head.starts_with(b"# callgrind format") || content_lines(head).any(|line| line.starts_with(b"events:"))
}

/// The costs of one dump.
#[derive(Default)]
struct Part {
    by_event: Vec<Costs>,
    calls: Costs,
}

#[derive(Default)]
struct Callgrind {
    title: String,
    process: Option<u64>,
    events: Events,
    body: Body,
    /// The number of the current part, and whether it has any cost lines yet.
    part: u64,
    has_body: bool,
    parts: BTreeMap<u64, Part>,
    /// The header key with which this file's writer ends a part, if it is known.
    closing_key: Option<&'static [u8]>,
    is_closed: bool,
}

impl Callgrind {
    fn parse_header(&mut self, key: &[u8], value: &[u8]) -> Result<(), ParseError> {
        match key {
            b"cmd" => self.title = decode_trimmed(value),
            b"pid" => self.process = parse_integer(value),
            b"part" => {
                self.end_part();
                self.is_closed = false;
                self.part = parse_integer(value)
                    .ok_or_else(|| ParseError::new(format_args!("part {} is not a number", quote_excerpt(value))))?;
            }
            b"events" => self.events.set_columns(value)?,
            b"event" => self.events.define(value)?,
            b"positions" => self.body.set_positions(value),
            b"creator" if value.starts_with(b"callgrind") => self.closing_key = Some(b"totals"),
            b"creator" if value.starts_with(b"xdebug") => self.closing_key = Some(b"summary"),
            // Cachegrind names no creator.
            b"desc" if value.starts_with(b"I1 cache") => self.closing_key = self.closing_key.or(Some(b"summary")),
            _ => self.is_closed |= self.closing_key == Some(key),
        }
        Ok(())
    }

    /// With `--separate-threads=yes`, a part number occurs once for each thread.
    fn end_part(&mut self) {
        if std::mem::take(&mut self.has_body) {
            let part = self.parts.entry(self.part).or_default();
            part.by_event.resize(self.body.by_event.len(), Costs::new());
            part.by_event.iter_mut().zip(&mut self.body.by_event).for_each(|(costs, sums)| costs.extend(sums.take()));
            part.calls.extend(self.body.calls.take());
        }
    }
}

impl LineFormat for Callgrind {
    #[inline]
    fn parse_line(&mut self, line: &[u8], _: u64) -> Result<(), ParseError> {
        let is_past_header = !self.events.columns.is_empty();
        match line {
            [] | [b'#', ..] => return Ok(()),
            [b'0'..=b'9' | b'+' | b'-' | b'*', ..] if is_past_header => {
                (self.has_body, self.is_closed) = (true, false);
                return self.body.parse_costs(line, &self.events.columns);
            }
            _ => {}
        }
        match line.split_at(line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()) {
            (key, [b'=', value @ ..]) => self.body.parse_specification(key, value.trim_ascii_start()),
            (key, [b':', value @ ..]) => self.parse_header(key, value.trim_ascii_start()),
            // The command's arguments can hold line feeds.
            _ if !is_past_header => Ok(()),
            _ => Err(ParseError::new(format_args!(
                "expected costs, key=value or key: value, found {}",
                quote_excerpt(line)
            ))),
        }
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        line.is_empty()
            || self.closing_key.map_or(line[0].is_ascii_digit() || line.contains(&b':'), |key| line.starts_with(key))
    }

    fn finish(mut self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        let is_truncated = !ending.is_clean() || (self.closing_key.is_some() && !self.is_closed);
        if is_truncated && !self.is_closed && self.parts.keys().any(|&part| part != self.part) {
            self.parts.remove(&self.part);
            ending.report_truncation(document, "its last part is left out");
        } else {
            self.end_part();
            if is_truncated && !self.parts.is_empty() {
                ending.report_truncation(document, "some costs are missing");
            }
        }
        let Some(&first) = self.parts.keys().next() else {
            return Err(ParseError::new("the file has no costs; it is truncated, or nothing was collected"));
        };
        document.profile.meta.title = self.title;
        if self.parts.len() > 1 {
            (0..)
                .zip(self.parts.keys())
                .try_for_each(|(x, part)| document.profile.mark(f64::from(x), format!("part {part}")))?;
        }
        let has_calls = self.parts.values().any(|part| !part.calls.is_empty());
        let mut stacks =
            Stacks::new(self.body.frames, CallData::Pairs(self.body.pairs), self.events.metrics(has_calls));
        stacks.dump = self.process.map(|process_id| DumpId { process_id, part: first });
        Ok(document
            .set_runs(stacks, self.parts.into_values().map(|part| self.events.costs(part.by_event, part.calls)))?)
    }
}
