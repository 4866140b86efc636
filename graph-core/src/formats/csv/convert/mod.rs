//! Converts lines in another syntax, or without an x, to delimited rows, so that one reader infers every layout.
//!
//! Each line of the input becomes one line of the output, which keeps line numbers valid. A line that is not a row
//! of data becomes empty.

mod header;
mod json;
mod x_source;

use std::{borrow::Cow, cell::OnceCell, hash::BuildHasher, io::Write, ops::Range};

use foldhash::{HashSet, fast::FixedState};

pub(super) use x_source::{MIN_ARRIVAL_SPREAD, XSource};

use super::{
    arrivals::ArrivalLog,
    exported,
    numbers::is_quantity,
    rows::{Cell, Row, RowCursor},
    table::{self, Table},
};
use crate::formats::{
    Document, MAX_BUFFERED_BYTES, MAX_LINE, ParseError, fields::content_lines, line_reader::SkippedLines,
    lines::create_line_length_error,
};
use header::HeaderTracker;
use json::JsonParser;
pub use json::MAX_JSON_KEYS;
pub(in crate::formats) use json::is_json_lines;

/// The most text that is examined to choose a syntax or an x.
const PROBE_BYTES: usize = 64 << 10;

/// Rows that arrive together are this far apart, in seconds, so that each has its own x.
const ARRIVAL_STEP: f64 = 1e-6;

/// How the cells of a table are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::formats) enum Syntax {
    /// With a separator, as in CSV.
    Delimited,
    /// With spaces between them. A column of bare numbers has this syntax too.
    Spaces,
    /// As a JSON object on each line.
    JsonLines,
}

impl Syntax {
    /// The syntax of the table that starts with `head`, or `None` if it is not a table.
    pub fn detect(head: &[u8]) -> Option<Self> {
        if is_json_lines(head) {
            Some(Self::JsonLines)
        } else if exported::is_x_only(head) || table::detect_separator(head).is_some_and(table::has_tabular_rows) {
            Some(Self::Delimited)
        } else {
            let (mut converter, len) = (RowConverter::new(Self::Spaces, head, XSource::Own), find_probe_len(head));
            converter.convert(head, 0..len, &ArrivalLog::default()).ok()?;
            // Prose can have a few lines that look like rows.
            (converter.row_count > 2 * converter.skipped.count()).then_some(Self::Spaces)
        }
    }

    /// The value of [`Document::format`].
    pub fn format_name(self) -> &'static str {
        match self {
            Self::Delimited => "csv",
            Self::Spaces => "columns",
            Self::JsonLines => "jsonl",
        }
    }
}

/// Whether `head` is lines such as `cpu 5` that arrive over time and repeat their names. In a file, they would be
/// folded stacks of one frame.
pub(in crate::formats) fn is_reading_stream(head: &[u8], arrivals: &ArrivalLog) -> bool {
    let mut names = HashSet::default();
    arrivals.last_time().zip(arrivals.find_time(0)).is_some_and(|(last, first)| last - first >= MIN_ARRIVAL_SPREAD)
        && !head.contains(&b';')
        && content_lines(head).any(|line| !names.insert(line.split(u8::is_ascii_whitespace).next()))
        && Syntax::detect(head) == Some(Syntax::Spaces)
}

/// The length of the prefix of `text` that ends with the first line to reach [`PROBE_BYTES`].
fn find_probe_len(text: &[u8]) -> usize {
    let rest = text.get(PROBE_BYTES..).unwrap_or_default();
    memchr::memchr(b'\n', rest).map_or(text.len(), |index| PROBE_BYTES + index + 1)
}

/// What a line of the input is.
enum ParsedLine<'a> {
    Row(Vec<Cell<'a>>),
    /// A blank line, a comment, a title or a header.
    Ignored,
    /// A line that does not fit the table.
    Skipped,
}

enum LineParser {
    Columns(HeaderTracker),
    Json(JsonParser),
}

pub(super) struct RowConverter {
    parser: LineParser,
    separator: u8,
    x_source: XSource,
    line_count: u64,
    row_count: u64,
    skipped: SkippedLines,
    clock: RowClock,
}

/// Assigns an x to each row from its arrival time.
#[derive(Default)]
struct RowClock {
    first_arrival: Option<f64>,
    last_arrival: Option<f64>,
    /// The number of distinct arrival times.
    arrival_count: u64,
    x: f64,
    /// The hash of the text cells of each row at `x`. Rows with different names belong to one sample.
    keys: HashSet<u64>,
}

impl RowClock {
    fn record_arrival(&mut self, arrival: f64) -> f64 {
        self.arrival_count += u64::from(self.last_arrival.replace(arrival) != Some(arrival));
        arrival - *self.first_arrival.get_or_insert(arrival)
    }

    fn assign_x(&mut self, elapsed: f64, cells: &[Cell<'_>]) -> f64 {
        let names: Vec<_> = cells.iter().filter(|cell| !cell.is_empty() && !is_quantity(cell)).collect();
        let key = FixedState::default().hash_one(names);
        if elapsed > self.x || self.keys.contains(&key) {
            self.x = elapsed.max(self.x + ARRIVAL_STEP);
            self.keys.clear();
        }
        self.keys.insert(key);
        self.x
    }
}

impl RowConverter {
    /// Creates a converter for the table that starts with `head`.
    pub fn new(syntax: Syntax, head: &[u8], x_source: XSource) -> Self {
        let separator = (syntax == Syntax::Delimited).then(|| table::detect_separator(head)).flatten();
        let separator = separator.map(|cursor| cursor.separator);
        Self {
            parser: match syntax {
                Syntax::JsonLines => LineParser::Json(JsonParser::default()),
                _ => LineParser::Columns(HeaderTracker::new(separator, head)),
            },
            separator: separator.unwrap_or(b','),
            x_source,
            line_count: 0,
            row_count: 0,
            skipped: SkippedLines::default(),
            clock: RowClock::default(),
        }
    }

    /// Converts the lines in `range` of `text`, which continue those of the previous call.
    pub fn convert(
        &mut self,
        text: &[u8],
        range: Range<usize>,
        arrivals: &ArrivalLog,
    ) -> Result<ConvertedRows, ParseError> {
        let mut rows = ConvertedRows { text: Vec::new(), first_line: self.line_count + 1 };
        let mut end = range.start;
        for line in text[range].split_inclusive(|&byte| byte == b'\n') {
            (self.line_count, end) = (self.line_count + 1, end + line.len());
            if line.len() > MAX_LINE {
                return Err(create_line_length_error(self.line_count));
            }
            let parsed = match &mut self.parser {
                LineParser::Columns(tracker) => tracker.parse_line(line, self.line_count),
                LineParser::Json(parser) => parser.parse_line(line, self.line_count)?,
            };
            match parsed {
                ParsedLine::Row(cells) => self.write_row(&cells, arrivals.find_time(end - 1), &mut rows.text)?,
                ParsedLine::Ignored => {}
                ParsedLine::Skipped => self.skipped.add(self.line_count),
            }
            rows.text.push(b'\n');
            if rows.text.len() > MAX_BUFFERED_BYTES {
                let cause = format_args!("as CSV, the rows exceed the limit of {} GiB", MAX_BUFFERED_BYTES >> 30);
                return Err(ParseError::on_line(self.line_count, cause));
            }
        }
        Ok(rows)
    }

    fn write_row(&mut self, cells: &[Cell<'_>], arrival: Option<f64>, out: &mut Vec<u8>) -> Result<(), ParseError> {
        let elapsed = arrival.map_or(0.0, |arrival| self.clock.record_arrival(arrival));
        self.row_count += 1;
        match self.x_source {
            XSource::Own => {}
            XSource::RowNumber => write!(out, "{}", self.row_count)?,
            // An exponent, unlike a decimal point, does not affect the decimal separator that is inferred.
            XSource::Arrival => write!(out, "{:.0}e-6", self.clock.assign_x(elapsed, cells) * 1e6)?,
        }
        for (index, cell) in cells.iter().enumerate() {
            if index > 0 || self.x_source != XSource::Own {
                out.push(self.separator);
            }
            write_cell(cell, self.separator, out);
        }
        Ok(())
    }

    /// The table of `rows`, with the headings that are known so far.
    pub fn create_table<'a>(&self, rows: &'a ConvertedRows) -> Table<'a> {
        let (line, headings, units) = match &self.parser {
            LineParser::Columns(tracker) => (tracker.header_line, tracker.headings.clone(), tracker.units.clone()),
            LineParser::Json(parser) => (1, parser.list_keys(), Vec::new()),
        };
        let x_heading = self.x_source.heading().map(str::as_bytes);
        let create_row = |x_cell: Option<&'static [u8]>, cells: Vec<Vec<u8>>| {
            let cells: Vec<_> =
                x_cell.map(Cow::Borrowed).into_iter().chain(cells.into_iter().map(Cow::Owned)).collect();
            Row { line, width: cells.len(), cells }
        };
        let (header, mut data) = (create_row(x_heading, headings), RowCursor::new(&rows.text, self.separator));
        data.line = rows.first_line;
        Table {
            text: &rows.text,
            columns: (0..header.width).collect(),
            header,
            units: create_row(x_heading.map(|_| &b""[..]), units),
            data,
            first_column_number: usize::from(x_heading.is_none()),
            is_literal: false,
            is_export: OnceCell::from(false),
        }
    }

    /// The arrival time of the first row.
    pub fn first_arrival(&self) -> Option<f64> {
        self.clock.first_arrival
    }

    /// Adds warnings about the lines that were not used.
    pub fn warn(&self, document: &mut Document) {
        let reason = match &self.parser {
            LineParser::Columns(tracker) => {
                document.warnings.extend(tracker.warn_about_header());
                "expected a row with the columns of the table"
            }
            LineParser::Json(_) => "expected a JSON object with a number",
        };
        self.skipped.warn(document, reason);
    }
}

/// The output of [`RowConverter::convert`].
pub(super) struct ConvertedRows {
    text: Vec<u8>,
    first_line: u64,
}

fn write_cell(cell: &[u8], separator: u8, out: &mut Vec<u8>) {
    if !cell.iter().any(|&byte| byte == separator || matches!(byte, b'"' | b'#' | b'\r' | b'\n')) {
        return out.extend_from_slice(cell);
    }
    out.push(b'"');
    for &byte in cell {
        match byte {
            b'"' => out.extend_from_slice(b"\"\""),
            b'\r' | b'\n' => out.push(b' '),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
