//! Locates a table in a file: its separator, its header and its first data row.

use std::{borrow::Cow, cell::OnceCell, collections::BTreeMap};

use super::{
    dates::{is_date, is_time_of_day},
    numbers::{is_missing, is_number, is_quantity},
    rows::{Row, RowCursor},
    units::TableUnit,
};
use crate::{
    csv_names::{has_formula_prefix, is_process_id_name, is_total_name, split_bracket_suffix},
    formats::{MAX_LINE, ParseError, error::quote_excerpt},
    profile::decode_name,
};

/// In order of preference.
const SEPARATORS: [u8; 4] = *b"\t;,|";
/// The number of rows that detection examines. It is large enough to outnumber any title rows.
const DETECTION_ROWS: usize = 200;

/// A number of cells, and how many rows have it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WidthFrequency {
    row_count: usize,
    width: usize,
}

/// Finds the most frequent width of at least 2. The larger width wins a tie.
fn find_modal_width(widths: impl Iterator<Item = usize>) -> Option<WidthFrequency> {
    let mut counts = BTreeMap::new();
    widths.filter(|&width| width >= 2).for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts.into_iter().map(|(width, row_count)| WidthFrequency { row_count, width }).max()
}

/// Returns a cursor at the start of `text`, with the separator that gives the most rows of equal width.
pub(super) fn detect_separator(text: &[u8]) -> Option<RowCursor<'_>> {
    let rows = |separator| RowCursor::new(text, separator).iter().take(DETECTION_ROWS).map(|(_, row)| row);
    let score = |separator| {
        let row_count = find_modal_width(rows(separator).map(|row| row.width))?.row_count;
        // If rows are short and uneven, one decimal comma per row could outscore the real separator.
        let has_numbers = || rows(separator).any(|row| row.cells.iter().skip(1).any(|cell| is_number(cell)));
        Some((separator != b',' && rows(separator).all(|row| row.width > 1) && has_numbers(), row_count))
    };
    let head = &text[..text.len().min(MAX_LINE)];
    let candidates: Vec<_> =
        SEPARATORS.into_iter().rev().filter(|&separator| memchr::memchr(separator, head).is_some()).collect();
    let separator = match candidates[..] {
        [only] => rows(only).any(|row| row.width > 1).then_some(only)?,
        _ => {
            let scored = candidates.into_iter().filter_map(|separator| Some((score(separator)?, separator)));
            scored.max_by_key(|&(score, _)| score)?.1
        }
    };
    Some(RowCursor::new(text, separator))
}

/// Whether at least half of the rows after any titles have several cells, and one of them has a number or a date.
/// A header without rows also passes, so that it gets a specific error.
pub(super) fn has_tabular_rows(start: RowCursor<'_>) -> bool {
    let rows = start.iter().take(DETECTION_ROWS).map(|(_, row)| row).skip_while(|row| row.width < 2);
    let (split, unsplit): (Vec<_>, Vec<_>) = rows.partition(|row| row.width >= 2);
    let has_data = |row: &Row<'_>| row.cells.iter().any(|cell| is_quantity(cell) || is_date(cell));
    split.len() >= unsplit.len() && (split.len() == 1 || split.iter().any(has_data))
}

#[derive(Clone)]
pub(super) struct Table<'a> {
    /// The whole input.
    pub text: &'a [u8],
    /// The row of headings. It is empty if the table has none.
    pub header: Row<'a>,
    /// The row of units below the header. It is empty if the table has none.
    pub units: Row<'a>,
    /// The cursor before the first data row.
    pub data: RowCursor<'a>,
    /// The indices of the columns that have a heading or a value, in ascending order.
    pub columns: Vec<usize>,
    /// The number that the user knows column 0 by: 1, or 0 if it is an x that the reader has added.
    pub first_column_number: usize,
    /// See `ReadOptions::is_literal`.
    pub is_literal: bool,
    /// Caches `exported::is_export`.
    pub is_export: OnceCell<bool>,
}

impl<'a> Table<'a> {
    /// Locates the table by examining at most `max_rows` rows after `start`.
    pub fn locate(start: RowCursor<'a>, max_rows: usize, is_literal: bool) -> Result<Self, ParseError> {
        let rows = start.iter().take(max_rows);
        let modal_width = find_modal_width(rows.clone().map(|(_, row)| row.cells.len()));
        let width = modal_width.ok_or_else(|| explain_missing_table(start))?.width;
        // Rows with one cell are titles or footnotes, which can be in a column of their own.
        let mut is_used = vec![false; width];
        for (_, row) in rows.clone().filter(|(_, row)| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1) {
            is_used.iter_mut().zip(&row.cells).for_each(|(is_used, cell)| *is_used |= !cell.is_empty());
        }
        let used: Vec<_> = (0..width).filter(|&column| is_used[column]).collect();
        let Some((&first, others)) = used.split_first() else { return Err(explain_missing_table(start)) };
        let count_filled = |row: &Row<'_>| others.iter().filter(|&&column| !row.cell(column).is_empty()).count();
        let has_number = |row: &Row<'_>| others.iter().any(|&column| is_quantity(row.cell(column)));
        let is_data = |row: &Row<'_>| {
            let cell = row.cell(first);
            let is_blank = || others.iter().all(|&column| is_missing(row.cell(column))) && row.width >= width;
            (is_quantity(cell) || is_date(cell) || is_time_of_day(cell)) && (has_number(row) || is_blank())
        };

        let (mut header, mut data, mut is_header_complete) = (Row::default(), start, false);
        for (cursor, row) in rows {
            // A complete row is still a title if a blank line and another complete row of text follow it.
            let starts_new_header = row.line > cursor.line && !has_number(&row) && count_filled(&row) == others.len();
            if is_data(&row) || (is_header_complete && !starts_new_header) {
                data = cursor;
                break;
            }
            is_header_complete = count_filled(&row) == others.len();
            if is_header_complete || 2 * count_filled(&row) > others.len() {
                data = cursor;
                data.read_row(&mut header)?;
            }
        }
        let mut units = Row::default();
        let first_row = data.iter().next().map(|(_, row)| row);
        if header.cells.is_empty() {
            let first_row = first_row.filter(is_data).ok_or_else(|| explain_missing_table(start))?;
            header = find_commented_header(start, &first_row).unwrap_or_default();
        } else if first_row.is_some_and(|row| is_unit_row(&row.cells)) {
            data.read_row(&mut units)?;
        }
        let max_width = match header.cells.len() {
            0 => data.iter().take(max_rows).map(|(_, row)| row.cells.len()).max().unwrap_or(0),
            heading_count => heading_count,
        };
        let columns = used.into_iter().chain(width..max_width).collect();
        Ok(Self {
            text: start.remaining_text(),
            header,
            units,
            data,
            columns,
            first_column_number: 1,
            is_literal,
            is_export: OnceCell::new(),
        })
    }

    /// Iterates over the data rows, without repetitions of the header. Stops at the first malformed row.
    pub fn rows(&self) -> impl Iterator<Item = Row<'a>> + Clone {
        self.data.iter().map(|(_, row)| row).filter(|row| row.cells != self.header.cells)
    }

    /// The heading of `column` as written. It is empty if there is none.
    pub fn heading(&self, column: usize) -> Cow<'_, str> {
        decode_name(self.header.cell(column))
    }

    /// The name of `column`: its unescaped heading, or `column N`.
    pub fn column_name(&self, column: usize) -> String {
        match self.header.cell(column) {
            b"" => format!("column {}", column + self.first_column_number),
            heading => unescape_name(heading),
        }
    }

    /// The name of `column`, quoted for a message.
    pub fn quote_column(&self, column: usize) -> String {
        quote_excerpt(self.column_name(column).as_bytes())
    }
}

/// Finds a header such as NumPy's `# time,heap`: the last comment before `first_row`, if it has a heading per cell.
fn find_commented_header<'a>(start: RowCursor<'a>, first_row: &Row<'_>) -> Option<Row<'a>> {
    let lines = start.remaining_text().split(|&byte| byte == b'\n').take(first_row.line as usize - 1);
    let comment = lines.filter(|line| !line.trim_ascii().is_empty()).last()?.strip_prefix(b"#")?;
    let (_, row) = RowCursor::new(comment, start.separator).iter().next()?;
    (row.width == first_row.width && !row.cells.iter().any(|cell| is_number(cell))).then_some(row)
}

/// Parses a cell of a row of units, such as `MB` or `[MB]`.
pub(super) fn parse_unit_cell(cell: &[u8]) -> Option<TableUnit> {
    let text = str::from_utf8(cell).ok()?;
    TableUnit::parse(split_bracket_suffix(text).map_or(text, |(_, unit)| unit).as_bytes())
}

pub(super) fn is_unit_row(cells: &[impl AsRef<[u8]>]) -> bool {
    cells.iter().skip(1).any(|cell| parse_unit_cell(cell.as_ref()).is_some())
        && !cells.iter().any(|cell| cell.as_ref().iter().any(u8::is_ascii_digit))
}

/// Returns the first syntax error after `cursor`, or else a general error.
fn explain_missing_table(mut cursor: RowCursor<'_>) -> ParseError {
    let mut row = Row::default();
    let last_result = std::iter::repeat_with(|| cursor.read_row(&mut row)).find(|result| *result != Ok(true));
    last_result.and_then(Result::err).unwrap_or_else(|| ParseError::new("no row has a heading for each column"))
}

/// Whether `cell` starts with the apostrophe that the exporter writes before a name with a special meaning.
pub(super) fn is_escaped_keyword(cell: &[u8]) -> bool {
    let name = cell.strip_prefix(b"'").and_then(|name| str::from_utf8(name).ok());
    name.is_some_and(|name| is_total_name(name) || is_process_id_name(name) || split_bracket_suffix(name).is_some())
}

/// Decodes a name, and removes the apostrophe that escapes a formula or a keyword.
pub(super) fn unescape_name(cell: &[u8]) -> String {
    let name = decode_name(cell);
    match name.strip_prefix('\'') {
        Some(unescaped) if has_formula_prefix(unescaped) || is_escaped_keyword(cell) => unescaped.into(),
        _ => name.into_owned(),
    }
}
