//! Tells headers from rows, one line at a time, in the output of tools such as `vmstat`.
//!
//! ```text
//! procs ------memory------      a title
//!  r  b    free    cache        the header: the last line before the first row that has its columns
//!  1  0  903412  1280340
//! procs ------memory------      titles and the header can recur
//! ```

use std::borrow::Cow;

use super::ParsedLine;
use crate::formats::csv::{
    dates::{is_date, is_time_of_day},
    numbers::{is_missing, is_number, is_quantity},
    rows::{Cell, RowCursor},
    table::{is_unit_row, parse_unit_cell},
    units::TableUnit,
};
use crate::{formats::fields::content_lines, profile::decode_name};

/// A table starts within this many lines of text.
const MAX_TITLES: usize = 32;

/// A line before the first row.
struct Title {
    line: u64,
    cells: Vec<Vec<u8>>,
    /// The cells if a single space does not separate them, as in `heap used  cache`. Empty for a comment, which is
    /// rarely meant as a header unless it fits exactly.
    phrases: Vec<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct HeaderTracker {
    /// `None` if spaces separate the cells.
    separator: Option<u8>,
    /// Whether the first lines all end in a number. Otherwise such a line, before the first row, is a title.
    has_named_values: bool,
    titles: Vec<Title>,
    /// Empty until the first row.
    pub headings: Vec<Vec<u8>>,
    /// Empty if there is no row of units.
    pub units: Vec<Vec<u8>>,
    /// 0 if the table has no header.
    pub header_line: u64,
    /// Whether the first column has no heading, and cells such as `Mem:`. Its rows may lack their last cells.
    has_row_names: bool,
    /// Whether the last header was that of another table with as many columns.
    is_in_other_table: bool,
}

impl HeaderTracker {
    /// Creates a tracker for the table that starts with `head`.
    pub fn new(separator: Option<u8>, head: &[u8]) -> Self {
        const EXAMINED_LINES: usize = 3;
        let is_named_value = |line| {
            let mut cells = Self::default().split_cells(line);
            join_units(&mut cells, 0);
            matches!(&cells[..], [_, .., value] if is_quantity(value))
        };
        let has_named_values = separator.is_none() && content_lines(head).take(EXAMINED_LINES).all(is_named_value);
        Self { separator, has_named_values, ..Self::default() }
    }

    pub fn parse_line<'a>(&mut self, line: &'a [u8], line_number: u64) -> ParsedLine<'a> {
        let comment = line.trim_ascii_start().strip_prefix(b"#");
        let mut cells = self.split_cells(comment.unwrap_or(line));
        let has_number = comment.is_none() && cells.iter().any(|cell| is_quantity(cell));
        if self.headings.is_empty() {
            if self.titles.len() >= MAX_TITLES {
                return ParsedLine::Skipped;
            } else if !(has_number && self.choose_header(&cells)) {
                let is_title = line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
                if is_title && comment.is_some() && self.titles.len() + 1 == MAX_TITLES {
                    self.titles.remove(0);
                }
                let phrases =
                    if comment.is_none() && self.separator.is_none() { split_phrases(line) } else { Vec::new() };
                self.titles.extend(is_title.then(|| Title {
                    line: line_number,
                    cells: normalize_header(&cells),
                    phrases,
                }));
                return ParsedLine::Ignored;
            }
        } else if comment.is_some() || cells.is_empty() {
            return ParsedLine::Ignored;
        } else if !has_number && !cells.iter().all(|cell| is_missing(cell)) {
            return self.parse_text_line(&normalize_header(&cells));
        }
        match !self.is_in_other_table && self.fit_cells(&mut cells, self.headings.len()) {
            true => ParsedLine::Row(cells),
            false => ParsedLine::Skipped,
        }
    }

    fn split_cells<'a>(&self, line: &'a [u8]) -> Vec<Cell<'a>> {
        if let Some(separator) = self.separator {
            let row = RowCursor::new(line, separator).iter().next().map(|(_, row)| row).unwrap_or_default();
            let mut cells = row.cells;
            cells.resize(row.width, Cell::default());
            return cells;
        }
        let mut cells = Vec::<Cell<'_>>::new();
        for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            match cells.last_mut() {
                Some(time) if matches!(word, b"AM" | b"PM") && is_time_of_day(time) => append_word(time, word),
                Some(heading) if is_bracketed_unit(word) && !is_bracketed_unit(heading) && !is_quantity(heading) => {
                    append_word(heading, word);
                }
                // The last heading of `df`.
                Some(heading) if word == b"on" && **heading == *b"Mounted" => append_word(heading, word),
                _ => cells.push(word.into()),
            }
        }
        cells
    }

    /// Joins cells that contain a space, and returns whether `cells` then fit `width` columns.
    fn fit_cells(&self, cells: &mut Vec<Cell<'_>>, width: usize) -> bool {
        if self.separator.is_some() {
            return cells.iter().skip(width).all(|cell| cell.is_empty());
        }
        if cells.len() > width
            && let Some(index) = cells.array_windows().position(|[date, time]| is_time_of_day(time) && is_date(date))
        {
            let time = cells.remove(index + 1);
            append_word(&mut cells[index], &time);
        }
        join_units(cells, width);
        if self.has_row_names && cells.len() < width && cells[0].ends_with(b":") {
            cells.resize(width, Cell::default());
        }
        // The last column can be text with spaces, such as a command line.
        if cells.len() > width && width > 1 && !is_quantity(&cells[width - 1]) {
            cells.split_off(width).iter().for_each(|word| append_word(&mut cells[width - 1], word));
        }
        cells.len() == width
    }

    /// Sets the headings if `cells` can be the first row, and returns whether it can.
    fn choose_header(&mut self, cells: &[Cell<'_>]) -> bool {
        let is_value = |cell: &Cell<'_>| is_quantity(cell) || is_missing(cell) || is_time_of_day(cell) || is_date(cell);
        let is_long_row = |cells: &[Cell<'_>]| matches!(cells, [x, _, cost] if is_value(x) && is_value(cost));
        // A unit can be a column of its own only if it has a heading, or is the name in a long row such as `0 B 7`.
        let (words, mut cells) = (cells, cells.to_vec());
        if self.separator.is_none() && !is_long_row(words) {
            join_units(&mut cells, 0);
        }
        let value_count = cells.iter().filter(|cell| is_value(cell)).count();
        let is_header = |title: &&Title| !title.cells.iter().any(|cell| is_quantity(cell));
        let mut candidates = self.titles.iter().rev().take_while(is_header);
        let (last, previous) = (candidates.next(), candidates.next());
        let (header, units) = match (previous, last) {
            (Some(header), Some(units)) if header.cells.len() == units.cells.len() && is_unit_row(&units.cells) => {
                (Some(header), units.cells.clone())
            }
            _ => (last, Vec::new()),
        };
        // In a sentence, few words are numbers.
        if let Some(header) = header.filter(|_| 3 * value_count >= cells.len() || self.separator.is_some()) {
            // As in the output of `free`, the column of row names can lack a heading.
            let has_row_names = cells.len() == header.cells.len() + 1 && cells[0].ends_with(b":");
            let has_phrases = header.phrases.len() == cells.len();
            // The words of `CPU %  MEM` fit those of `1.5%  10 MiB` only by accident.
            let prefers_phrases = has_phrases && cells.len() < words.len() && cells.len() < header.cells.len();
            if !prefers_phrases && (has_row_names || self.fit_cells(&mut words.to_vec(), header.cells.len())) {
                self.headings =
                    has_row_names.then(|| b"name".to_vec()).into_iter().chain(header.cells.clone()).collect();
                (self.header_line, self.units) = (header.line, if has_row_names { Vec::new() } else { units });
                self.has_row_names = has_row_names;
                return true;
            } else if has_phrases {
                (self.headings, self.header_line) = (header.phrases.clone(), header.line);
                return true;
            }
        }
        if let [name, cost] = &cells[..]
            && self.has_named_values
            && is_quantity(cost)
            && !is_value(name)
            && !matches!(name.last(), Some(b':' | b'='))
        {
            self.headings = vec![b"name".to_vec(), b"value".to_vec()];
            return true;
        }
        if value_count == cells.len() || is_long_row(&cells) || self.separator.is_some() {
            let format_name = |number| if cells.len() == 1 { "value".into() } else { format!("column {number}") };
            self.headings = (1..=cells.len()).map(|number| format_name(number).into_bytes()).collect();
        }
        !self.headings.is_empty()
    }

    /// Returns a warning if the columns are numbered although text precedes the first row.
    pub fn warn_about_header(&self) -> Option<String> {
        let title = self.titles.last().filter(|title| self.header_line == 0 && !title.phrases.is_empty())?;
        let (line, column_count) = (title.line, self.headings.len());
        Some(format!(
            "line {line} is not read as a header: it needs a heading for each of the {column_count} columns, with two spaces between headings of several words"
        ))
    }

    /// Handles a line without numbers after the first row.
    fn parse_text_line(&mut self, cells: &[Vec<u8>]) -> ParsedLine<'static> {
        match self.titles.iter().find(|title| title.cells == cells) {
            Some(title) => {
                self.is_in_other_table &= title.line != self.header_line;
                ParsedLine::Ignored
            }
            None => {
                // A message can have as many words as a short header, so a narrow table is never taken for another.
                const MIN_OTHER_WIDTH: usize = 6;
                self.is_in_other_table |=
                    self.header_line > 0 && cells.len() == self.headings.len() && cells.len() >= MIN_OTHER_WIDTH;
                ParsedLine::Skipped
            }
        }
    }
}

/// Replaces the time that `mpstat` and `sar` print in place of the first heading.
fn normalize_header(cells: &[Cell<'_>]) -> Vec<Vec<u8>> {
    cells.iter().map(|cell| if is_time_of_day(cell) { b"time".to_vec() } else { cell.to_vec() }).collect()
}

/// Splits `line` at each tab, and at each run of spaces.
fn split_phrases(line: &[u8]) -> Vec<Vec<u8>> {
    let text = decode_name(line);
    let phrases = text.split('\t').flat_map(|part| part.split("  ")).map(str::trim_ascii);
    phrases.filter(|phrase| !phrase.is_empty()).map(Vec::from).collect()
}

/// Joins each number with a unit that follows it, from the left, until only `width` cells remain.
fn join_units(cells: &mut Vec<Cell<'_>>, width: usize) {
    let mut excess_count = cells.len().saturating_sub(width);
    cells.dedup_by(|word, number| {
        // `S` is the state of a sleeping process in the output of `top` and `ps`.
        let is_unit = excess_count > 0 && **word != *b"S" && TableUnit::parse(word).is_some() && is_number(number);
        if is_unit {
            append_word(number, word);
            excess_count -= 1;
        }
        is_unit
    });
}

fn is_bracketed_unit(word: &[u8]) -> bool {
    matches!(word, [b'(' | b'[', ..]) && parse_unit_cell(word).is_some()
}

fn append_word(cell: &mut Cow<'_, [u8]>, word: &[u8]) {
    cell.to_mut().push(b' ');
    cell.to_mut().extend_from_slice(word);
}
