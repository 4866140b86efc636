//! The relay's wire format. A line is a keyword followed by fields, each preceded by a tab.
//!
//! The `str_` lines are hp2any's. Its client matches keywords by prefix and ignores unknown lines,
//! so no other keyword may start with one of its own.

use std::{
    fmt::{Display, NumBuffer},
    io::Write,
    time::Duration,
};

use crate::{
    CentreId, Kind, Sample,
    formats::{MAX_LINE, ParseError, fields::parse_integer_prefix},
    live::Status,
};

/// Fields: id and name.
pub const NAME: &[u8] = b"str_name";
/// Fields: time, then pairs of id and integer cost.
pub const SAMPLE: &[u8] = b"str_sample";
/// The run has ended.
pub const STOP: &[u8] = b"str_stop";

/// The first line. Field: a token that is unique to the relay process.
pub const HELLO: &[u8] = b"cg_relay";
/// A run follows from its start, and replaces what was sent before. Fields: the number of samples,
/// and optionally [`COUNTERS_COPY`] or [`STACKS_COPY`].
pub const HISTORY: &[u8] = b"cg_history";
/// Marks a history that only repeats one metric of the [`COUNTERS`] lines, for clients that do not read those.
pub const COUNTERS_COPY: &str = "counters";
/// The rest of the line is one line of a counter log. Its header line starts a run.
pub const COUNTERS: &[u8] = b"cg_counters";
/// Like [`COUNTERS_COPY`], for the [`STACKS`] lines.
pub const STACKS_COPY: &str = "stacks";
/// The rest of the line is one line of a saved history. Its header line starts a run.
pub const STACKS: &[u8] = b"cg_stacks";
/// Fields: kind, x unit, y unit, title and subtitle.
pub const META: &[u8] = b"cg_meta";
/// Like [`SAMPLE`], for a sample that hp2any must ignore because it is empty or was sent before.
pub const EXTRA_SAMPLE: &[u8] = b"cg_sample";
/// Fields: pairs of id and cost to add to the next sample.
pub const COSTS: &[u8] = b"cg_costs";
/// There is a gap before the next sample. With a field, the gap is in the extra line of that name.
pub const GAP: &[u8] = b"cg_gap";
/// Fields: time and text.
pub const MARK: &[u8] = b"cg_mark";
/// A point of an extra line. Fields: time, cost and name.
pub const LINE: &[u8] = b"cg_line";
/// Field: text.
pub const WARNING: &[u8] = b"cg_warning";
/// Field: text that says how the input was interpreted.
pub const NOTE: &[u8] = b"cg_note";
/// Field: `true` if the input ended inside a sample, otherwise `false`.
pub const TRUNCATED: &[u8] = b"cg_truncated";
/// The client is up to date. Fields: state and text. It is repeated as a heartbeat.
pub const STATUS: &[u8] = b"cg_status";

/// How often an idle relay repeats its status.
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(500);

/// An id and a cost take under 64 bytes.
const MAX_PAIRS_PER_LINE: usize = MAX_LINE / 64;

/// Text is truncated to this length, so that a line with four escaped text fields fits in [`MAX_LINE`].
const MAX_TEXT_BYTES: usize = MAX_LINE / 10;

const KIND_NAMES: [(Kind, &str); 3] = [(Kind::Levels, "levels"), (Kind::Amounts, "amounts"), (Kind::Runs, "runs")];

pub fn format_kind(kind: Kind) -> &'static str {
    KIND_NAMES.iter().find(|entry| entry.0 == kind).map_or("", |entry| entry.1)
}

pub fn parse_kind(name: &str) -> Option<Kind> {
    KIND_NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
}

/// Writes a line, escaping its fields.
pub fn write_line(out: &mut Vec<u8>, keyword: &[u8], fields: &[&dyn Display]) {
    out.extend_from_slice(keyword);
    for field in fields {
        out.push(b'\t');
        let text = field.to_string();
        for byte in text[..text.floor_char_boundary(MAX_TEXT_BYTES)].bytes() {
            match byte {
                b'\\' => out.extend_from_slice(br"\\"),
                b'\t' => out.extend_from_slice(br"\t"),
                b'\n' => out.extend_from_slice(br"\n"),
                b'\r' => out.extend_from_slice(br"\r"),
                _ => out.push(byte),
            }
        }
    }
    out.push(b'\n');
}

/// Removes the next field from `fields` and reverses the escaping of [`write_line`].
pub fn take_text(fields: &mut &[u8]) -> String {
    let field = String::from_utf8_lossy(take_field(fields));
    let parts = field.split(r"\\").map(|part| part.replace(r"\t", "\t").replace(r"\n", "\n").replace(r"\r", "\r"));
    parts.collect::<Vec<_>>().join(r"\")
}

/// hp2any has no escapes, so `name` is written verbatim, with spaces in place of line breaks.
pub fn write_name(out: &mut Vec<u8>, centre: CentreId, name: &str) {
    out.extend_from_slice(NAME);
    write_integer(out, centre.index() as u64);
    out.push(b'\t');
    let name = &name[..name.floor_char_boundary(MAX_LINE - 32)];
    out.extend(name.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }));
    out.push(b'\n');
}

/// Writes a sample as a `keyword` line, preceded by [`COSTS`] lines for whatever that cannot hold.
///
/// hp2any parses costs as integers, and drops the rest of a sample at the first that is not one.
/// So the sample's line has the integer parts, and the fractional parts go into [`COSTS`] lines.
/// So does all of a negative cost, which hp2any cannot stack. Both parts, and their sum, are exact
/// in `f64`.
pub fn write_sample(out: &mut Vec<u8>, keyword: &[u8], sample: &Sample<'_>) {
    let (pair_count, has_remainder) = (sample.iter()).fold((0, false), |(count, has_remainder), (_, cost)| {
        (count + 1, has_remainder | (cost < 0.0) | (cost as i64 as f64 != cost))
    });
    if has_remainder {
        // Every centre is listed, so that the client sees them in their original order.
        write_cost_lines(out, sample.iter(), |out, cost| {
            write_float(out, if cost < 0.0 { cost } else { cost.fract() })
        });
    }
    if pair_count > MAX_PAIRS_PER_LINE {
        write_cost_lines(out, sample.iter().skip(MAX_PAIRS_PER_LINE), write_integer_part);
    }
    out.extend_from_slice(keyword);
    write_float(out, sample.x);
    write_pairs(out, sample.iter(), write_integer_part);
}

fn write_cost_lines(
    out: &mut Vec<u8>,
    pairs: impl Iterator<Item = (CentreId, f64)>,
    write_cost: impl Fn(&mut Vec<u8>, f64),
) {
    let mut pairs = pairs.peekable();
    while pairs.peek().is_some() {
        out.extend_from_slice(COSTS);
        write_pairs(out, &mut pairs, &write_cost);
    }
}

/// Writes up to [`MAX_PAIRS_PER_LINE`] of `pairs`, and ends the line.
fn write_pairs(
    out: &mut Vec<u8>,
    pairs: impl Iterator<Item = (CentreId, f64)>,
    write_cost: impl Fn(&mut Vec<u8>, f64),
) {
    for (centre, cost) in pairs.take(MAX_PAIRS_PER_LINE) {
        write_integer(out, centre.index() as u64);
        write_cost(out, cost);
    }
    out.push(b'\n');
}

#[inline]
fn write_integer_part(out: &mut Vec<u8>, value: f64) {
    match value as i64 {
        // The cast saturated. A value this large has no fractional part.
        i64::MAX => _ = write!(out, "\t{value:.0}"),
        integer => write_integer(out, integer.max(0) as u64),
    }
}

#[inline]
fn write_integer(out: &mut Vec<u8>, value: u64) {
    out.push(b'\t');
    out.extend_from_slice(value.format_into(&mut NumBuffer::new()).as_bytes());
}

/// Writes the shortest representation that parses back exactly, in a form that Haskell's `reads` accepts.
fn write_float(out: &mut Vec<u8>, value: f64) {
    write!(out, "\t{value:?}").ok();
}

/// Removes the next field from `fields` and parses it as a number.
#[inline]
pub fn take_number(fields: &mut &[u8]) -> Option<f64> {
    match parse_integer_prefix(fields) {
        Some((integer, rest @ [] | [b'\t', rest @ ..])) => {
            *fields = rest;
            Some(integer as f64)
        }
        _ => str::from_utf8(take_field(fields)).ok()?.parse().ok(),
    }
}

/// Removes the next field from `fields`.
pub fn take_field<'a>(fields: &mut &'a [u8]) -> &'a [u8] {
    let (field, rest) = fields.split_at(fields.iter().position(|&byte| byte == b'\t').unwrap_or(fields.len()));
    *fields = rest.get(1..).unwrap_or_default();
    field
}

pub fn write_status(out: &mut Vec<u8>, status: &Status) {
    let state = match status {
        Status::Waiting(_) | Status::Loading(_) => "waiting",
        Status::Following => "following",
        Status::StalledInSample => "cut",
        Status::Lost(_) => "lost",
        Status::Ended(_) | Status::Cancelled => "ended",
        Status::Failed(_) => "failed",
    };
    write_line(out, STATUS, &[&state, status]);
}

/// An unknown `state`, which a later version may add, parses as [`Status::Following`].
pub fn parse_status(state: &[u8], text: String) -> Status {
    match state {
        b"waiting" => Status::Waiting(text),
        b"cut" => Status::StalledInSample,
        b"lost" => Status::Lost(text),
        b"ended" => Status::Ended(text),
        b"failed" => Status::Failed(ParseError::new(text).with_input_name("the relay")),
        _ => Status::Following,
    }
}
