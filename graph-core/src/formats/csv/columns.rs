//! The type of each column, and the format of its numbers or dates.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{
    dates::{DateFormat, has_date_shape, is_date, is_time_of_day},
    numbers::{DecimalSeparator, is_missing},
    rows::Cell,
    table::Table,
    units::{TableUnit, split_cell_unit},
};
use crate::formats::{ParseError, error::quote_excerpt};

/// What most of the cells in a column are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ColumnType {
    #[default]
    Empty,
    Number,
    Date,
    TimeOfDay,
    Text,
}

/// A cell to cite in a message.
#[derive(Clone, Debug)]
struct CitedCell {
    line: u64,
    text: Vec<u8>,
}

/// A summary of the cells of one column.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub index: usize,
    pub cell_type: ColumnType,
    /// The smallest and the largest number.
    pub range: Option<RangeInclusive<f64>>,
    number_count: usize,
    text_count: usize,
    /// The numbers that have a unit, and those other than 0 that have none.
    with_unit_count: usize,
    without_unit_count: usize,
    first_unit: Option<TableUnit>,
    pub has_mixed_units: bool,
    /// The numbers that parse only with a decimal point, and only with a decimal comma.
    point_count: usize,
    comma_count: usize,
    /// The first cell like `1,200` and the first like `1.200`. Their values depend on the decimal separator.
    ambiguous_comma: Option<CitedCell>,
    ambiguous_point: Option<CitedCell>,
}

impl Column {
    /// Summarises each column from the first `max_rows` data rows.
    pub fn scan_all(table: &Table<'_>, max_rows: usize) -> Vec<Self> {
        let mut columns: Vec<_> = table.columns.iter().map(|&index| Self { index, ..Self::default() }).collect();
        for row in table.rows().take(max_rows) {
            for column in columns.iter_mut().take_while(|column| column.index < row.cells.len()) {
                column.add_cell(row.cell(column.index), row.line);
            }
        }
        for column in &mut columns {
            column.cell_type = match (column.number_count, column.text_count) {
                (0, 0) => ColumnType::Empty,
                (numbers, texts) if numbers >= texts => ColumnType::Number,
                _ => classify_text(table, column.index),
            };
        }
        columns
    }

    fn add_cell(&mut self, cell: &[u8], line: u64) {
        if is_missing(cell) {
            return;
        }
        let (number, unit) = split_cell_unit(cell).map_or((cell, None), |(number, unit)| (number, Some(unit)));
        let cite = || CitedCell { line, text: cell.into() };
        let (with_point, with_comma) = (DecimalSeparator::Point.parse(number), DecimalSeparator::Comma.parse(number));
        if let Some(value) = with_point.or(with_comma) {
            let range = self.range.take().unwrap_or(value..=value);
            self.range = Some(range.start().min(value)..=range.end().max(value));
        }
        match (with_point, with_comma) {
            (None, None) => return self.text_count += 1,
            (Some(_), None) => self.point_count += 1,
            (None, Some(_)) => self.comma_count += 1,
            (left, right) if left == right => {}
            _ if number.contains(&b'.') => _ = self.ambiguous_point.get_or_insert_with(cite),
            _ => _ = self.ambiguous_comma.get_or_insert_with(cite),
        }
        self.number_count += 1;
        match unit {
            Some(unit) => {
                self.with_unit_count += 1;
                self.has_mixed_units |= *self.first_unit.get_or_insert(unit) != unit;
            }
            None => self.without_unit_count += usize::from(cell != b"0"),
        }
    }

    /// The unit of the first cell that has one, if at least half of the numbers other than 0 have one.
    pub fn cell_unit(&self) -> Option<TableUnit> {
        self.first_unit.filter(|_| self.with_unit_count >= self.without_unit_count)
    }
}

/// Distinguishes dates and times from other text by the first filled cells, since trying every format is slow.
fn classify_text(table: &Table<'_>, column: usize) -> ColumnType {
    const CELL_COUNT: usize = 9;
    let rows: Vec<_> = table.rows().filter(|row| !is_missing(row.cell(column))).take(CELL_COUNT).collect();
    let is_majority =
        |predicate: fn(&[u8]) -> bool| 2 * rows.iter().filter(|row| predicate(row.cell(column))).count() > rows.len();
    if is_majority(is_time_of_day) {
        ColumnType::TimeOfDay
    } else if is_majority(|cell| is_date(cell) || has_date_shape(cell)) {
        ColumnType::Date
    } else {
        ColumnType::Text
    }
}

/// Infers the decimal separator of `columns`. Also returns a warning if the cells do not determine it.
pub(super) fn infer_decimal_separator(
    columns: &[&Column],
    cell_separator: u8,
) -> Result<(DecimalSeparator, Option<String>), ParseError> {
    let point_count: usize = columns.iter().map(|column| column.point_count).sum();
    let comma_count: usize = columns.iter().map(|column| column.comma_count).sum();
    if point_count + comma_count > 0 {
        // In a comma-separated file, a single decimal comma is more likely a typing error than the convention.
        let is_comma = comma_count > if cell_separator == b',' { point_count } else { 0 };
        return Ok((if is_comma { DecimalSeparator::Comma } else { DecimalSeparator::Point }, None));
    }
    let describe = |cell: &CitedCell, mark: &str, consequence: &str| {
        let (line, text) = (cell.line, quote_excerpt(&cell.text));
        format!("line {line}: the {mark} in {text} could separate decimals or thousands; {consequence}")
    };
    let warn = |cell, mark| Some(describe(cell, mark, "it is read as a decimal separator"));
    let comma = columns.iter().find_map(|column| column.ambiguous_comma.as_ref());
    let point = columns.iter().find_map(|column| column.ambiguous_point.as_ref());
    Ok(match (cell_separator, comma, point) {
        (b';', Some(cell), _) => (DecimalSeparator::Comma, warn(cell, "comma")),
        (b';', None, Some(cell)) => (DecimalSeparator::Point, warn(cell, "point")),
        (b'\t' | b'|', Some(cell), _) => {
            let advice = "save the numbers with a decimal point and no thousands separators";
            return Err(ParseError::new(describe(cell, "comma", advice)));
        }
        (b',', ..) | (.., Some(_)) => (DecimalSeparator::Point, None),
        _ => (DecimalSeparator::Unknown, None),
    })
}

/// Finds the format that parses the dates in the first `max_rows` cells of `column`. Fails if several formats do,
/// with different results.
pub(super) fn infer_date_format(table: &Table<'_>, column: usize, max_rows: usize) -> Result<DateFormat, ParseError> {
    const ADVICE: &str = "save the dates as year-month-day, such as 2024-01-31";
    // Each format that has parsed every date so far, and the first cell where it disagreed with the first format.
    let mut candidates: Vec<(DateFormat, Option<CitedCell>)> =
        DateFormat::iter().map(|format| (format, None)).collect();
    let mut has_date = false;
    let mut rows = table.rows().filter(|row| !row.cell(column).is_empty());
    for row in rows.clone().take(max_rows) {
        let cell = row.cell(column);
        let dates: Vec<_> =
            candidates.iter().map(|(format, _)| Some(format.parse(cell)?.to_unix_times(None))).collect();
        // The sample builder reports a cell that no format parses.
        let Some(&first_date) = dates.iter().find(|date| date.is_some()) else { continue };
        has_date = true;
        let mut dates = dates.into_iter();
        candidates.retain_mut(|(_, disagreement)| {
            let date = dates.next().flatten();
            if date != first_date {
                disagreement.get_or_insert_with(|| CitedCell { line: row.line, text: cell.into() });
            }
            date.is_some()
        });
    }
    if !has_date {
        let row = rows.next().unwrap_or_default();
        return Err(ParseError::on_line(
            row.line,
            format_args!("{} is not a valid date; {ADVICE}", quote_excerpt(row.cell(column))),
        ));
    }
    match candidates.iter().skip(1).find_map(|(_, disagreement)| disagreement.as_ref()) {
        Some(CitedCell { line, text }) => Err(ParseError::on_line(
            *line,
            format_args!("{} could have the day or the month first; {ADVICE}", quote_excerpt(text)),
        )),
        None => Ok(candidates[0].0),
    }
}

/// Iterates over the numbers in `column`, for checks that do not depend on the decimal separator.
pub(super) fn iter_numbers(table: &Table<'_>, column: usize) -> impl Iterator<Item = f64> {
    table.rows().filter_map(move |row| {
        DecimalSeparator::Point.parse(row.cell(column)).or_else(|| DecimalSeparator::Comma.parse(row.cell(column)))
    })
}

/// Whether the numbers in `column` are in ascending or descending order, and not all equal.
pub(super) fn is_monotonic(table: &Table<'_>, column: usize) -> bool {
    iter_numbers(table, column).is_sorted() != iter_numbers(table, column).map(|number| -number).is_sorted()
}

/// Whether `column` has at least three numbers, and they increase in equal steps.
pub(super) fn is_evenly_spaced(table: &Table<'_>, column: usize) -> bool {
    let [first, second, _] = iter_numbers(table, column).take(3).collect::<Vec<_>>()[..] else { return false };
    let step = second - first;
    let is_on_grid = |(index, number): (usize, f64)| (number - first - index as f64 * step).abs() <= 1e-6 * step;
    step > 0.0 && iter_numbers(table, column).enumerate().all(is_on_grid)
}

/// Whether two rows have equal cells in all `key_columns`, and `is_conflict` holds for their cells in `column`.
pub(super) fn has_repeated_key(
    table: &Table<'_>,
    key_columns: &[usize],
    column: usize,
    is_conflict: fn(&[u8], &[u8]) -> bool,
) -> bool {
    let mut first_cells = HashMap::<Vec<Cell<'_>>, Cell<'_>>::default();
    table.rows().any(|row| {
        let clone_cell = |&column: &usize| row.cells.get(column).cloned().unwrap_or_default();
        let key: Vec<_> = key_columns.iter().map(clone_cell).collect();
        match first_cells.get(&key) {
            Some(first_cell) => is_conflict(first_cell, row.cell(column)),
            None => first_cells.insert(key, clone_cell(&column)).is_some(),
        }
    })
}

/// Whether `column` has different values in two rows whose `key_columns` are equal.
pub(super) fn distinguishes_rows(table: &Table<'_>, key_columns: &[usize], column: usize) -> bool {
    has_repeated_key(table, key_columns, column, |left, right| left != right && !left.is_empty() && !right.is_empty())
}

/// Whether all filled cells of `column` are equal.
pub(super) fn is_constant(table: &Table<'_>, column: usize) -> bool {
    let mut rows = table.rows().filter(|row| !row.cell(column).is_empty());
    rows.next().is_none_or(|first| rows.all(|row| row.cell(column) == first.cell(column)))
}
