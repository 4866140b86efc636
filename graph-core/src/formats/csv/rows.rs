//! Splits text into rows and cells.
//!
//! The `csv` crate is not used because it silently reads an unclosed quote as one cell up to the end of the file,
//! and a quote after `, ` as literal text.

use std::borrow::Cow;

use super::numbers::{DecimalSeparator, is_missing};
use crate::formats::ParseError;

/// Spreadsheet formula errors. A row that starts with one is not a comment.
const FORMULA_ERRORS: [&[u8]; 7] = [b"#DIV/0!", b"#N/A", b"#NAME?", b"#NULL!", b"#NUM!", b"#REF!", b"#VALUE!"];

/// The cost of an empty cell in a row of costs, which distinguishes it from 0.
pub(super) const MISSING_COST: f64 = f64::NAN;

pub(super) type Cell<'a> = Cow<'a, [u8]>;

/// The trimmed cells of a row, without trailing empty cells.
#[derive(Clone, Debug, Default)]
pub(super) struct Row<'a> {
    pub line: u64,
    pub cells: Vec<Cell<'a>>,
    /// The number of cells, including trailing empty cells.
    pub width: usize,
}

impl Row<'_> {
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(b"", |cell| cell)
    }
}

/// A position in the text of a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowCursor<'a> {
    rest: &'a [u8],
    pub line: u64,
    pub separator: u8,
}

impl<'a> RowCursor<'a> {
    pub fn new(text: &'a [u8], separator: u8) -> Self {
        Self { rest: text, line: 1, separator }
    }

    /// The text after the cursor.
    pub fn remaining_text(&self) -> &'a [u8] {
        self.rest
    }

    /// Reads the next row that is neither blank nor a `#` comment. Returns whether there was one.
    #[inline]
    pub fn read_row(&mut self, row: &mut Row<'a>) -> Result<bool, ParseError> {
        row.cells.clear();
        while row.cells.is_empty() && !self.rest.is_empty() {
            row.line = self.line;
            if self.rest[0] == b'#' && !FORMULA_ERRORS.iter().any(|error| self.rest.starts_with(error)) {
                self.rest = &self.rest[memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len())..];
            }
            loop {
                row.cells.push(self.read_cell()?);
                if !self.skip_delimiter() {
                    break;
                }
            }
            row.width = row.cells.len();
            while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        }
        Ok(!row.cells.is_empty())
    }

    /// Moves past the next line feed, whether or not it is inside quotes.
    pub fn skip_line(&mut self) {
        self.rest = &self.rest[memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |index| index + 1)..];
        self.line += 1;
    }

    /// Iterates over the rows, each with the cursor before it. Stops at the first malformed row.
    pub fn iter(mut self) -> impl Iterator<Item = (Self, Row<'a>)> + Clone {
        let mut width = 0;
        std::iter::from_fn(move || {
            let (before, mut row) = (self, Row { cells: Vec::with_capacity(width), ..Row::default() });
            let is_read = self.read_row(&mut row).ok()?;
            width = row.width;
            is_read.then_some((before, row))
        })
    }

    /// Reads a row of one cell and then exactly `costs.len()` numbers, faster than [`Self::read_row`].
    /// Returns the first cell. After `None`, the cursor is at an unspecified position inside the row.
    #[inline(always)]
    pub fn read_numbers(&mut self, decimal: DecimalSeparator, costs: &mut [f64]) -> Option<Cell<'a>> {
        if self.rest.starts_with(b"#") {
            return None;
        }
        let first = self.read_cell().ok()?;
        for cost in costs {
            if let [before, b'0', after, ..] = *self.rest
                && [before, after] == [self.separator; 2]
            {
                (*cost, self.rest) = (0.0, &self.rest[2..]);
                continue;
            }
            self.rest = self.rest.strip_prefix(&[self.separator])?;
            *cost = match decimal.parse_prefix(self.rest, self.separator) {
                Some((number, rest)) if rest.first().is_some_and(|&next| self.is_delimiter(next)) => {
                    self.rest = rest;
                    number
                }
                _ => match self.read_cell().ok()? {
                    cell if is_missing(&cell) => MISSING_COST,
                    // Adding 0 turns -0 into 0.
                    cell => decimal.parse(&cell)? + 0.0,
                },
            };
        }
        (!self.skip_delimiter()).then_some(first)
    }

    /// Reads a row of exactly `first_cell`, a name and a plain number, faster than [`Self::read_row`]. After `None`,
    /// the cursor is at an unspecified position inside the row.
    #[inline]
    pub fn read_named_number(&mut self, first_cell: &[u8], decimal: DecimalSeparator) -> Option<(Cell<'a>, f64)> {
        self.rest = self.rest.strip_prefix(first_cell)?.strip_prefix(&[self.separator])?;
        let name = self.read_cell().ok()?;
        let number;
        (number, self.rest) = decimal.parse_prefix(self.rest.strip_prefix(&[self.separator])?, self.separator)?;
        (matches!(self.rest.first(), Some(b'\n' | b'\r')) && !self.skip_delimiter()).then_some((name, number))
    }

    #[inline]
    fn is_delimiter(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    #[inline]
    fn read_unquoted(&mut self) -> &'a [u8] {
        let len = self.rest.iter().position(|&byte| self.is_delimiter(byte)).unwrap_or(self.rest.len());
        self.rest.split_off(..len).unwrap_or_default()
    }

    #[inline(always)]
    fn read_cell(&mut self) -> Result<Cell<'a>, ParseError> {
        let start = self.rest;
        let unquoted = self.read_unquoted().trim_ascii();
        if unquoted.starts_with(b"\"") {
            self.read_quoted(&start.trim_ascii_start()[1..])
        } else {
            Ok(Cow::Borrowed(unquoted))
        }
    }

    /// Reads a quoted cell. `inside` starts after the opening quote.
    fn read_quoted(&mut self, inside: &'a [u8]) -> Result<Cell<'a>, ParseError> {
        let (mut cell, mut start) = (Cow::Borrowed(&inside[..0]), 0);
        loop {
            let quote = memchr::memchr(b'"', &inside[start..]).map(|offset| start + offset);
            let quote =
                quote.ok_or_else(|| ParseError::on_line(self.line, "a quote opens here and is never closed"))?;
            if inside.get(quote + 1) == Some(&b'"') {
                cell.to_mut().extend_from_slice(&inside[start..=quote]);
                start = quote + 2;
                continue;
            }
            self.line += memchr::memchr_iter(b'\n', &inside[..quote]).count() as u64;
            self.rest = &inside[quote + 1..];
            let after = self.read_unquoted().trim_ascii_end();
            return Ok(match (start, after) {
                (0, b"") => Cow::Borrowed(inside[..quote].trim_ascii()),
                _ => Cow::Owned([&cell, &inside[start..quote], after].concat().trim_ascii().into()),
            });
        }
    }

    /// Skips the separator or line ending after a cell. Returns whether the row has another cell.
    #[inline]
    fn skip_delimiter(&mut self) -> bool {
        let Some((&end, rest)) = self.rest.split_first() else { return false };
        self.rest = if end == b'\r' { rest.strip_prefix(b"\n").unwrap_or(rest) } else { rest };
        self.line += u64::from(end != self.separator);
        end == self.separator
    }
}
