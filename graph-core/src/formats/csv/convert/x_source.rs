//! Decides whether the rows of a table have an x of their own.

use super::{RowConverter, Syntax, find_probe_len};
use crate::formats::{
    MissingCells, ReadOptions,
    csv::{
        arrivals::ArrivalLog,
        columns::{Column, ColumnType, has_repeated_key, is_monotonic, iter_numbers},
        headings,
        layout::UNIX_TIME_RANGE,
        table::Table,
    },
};

/// Rows that all arrive within this many seconds were written at once, so their arrival times mean nothing.
pub(in crate::formats::csv) const MIN_ARRIVAL_SPREAD: f64 = 0.1;

/// A CSV file that is copied through a slow pipe arrives in chunks of more rows than this.
const MAX_ROWS_PER_ARRIVAL: u64 = 4;

/// Where the x of a row comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::formats::csv) enum XSource {
    /// A column of the table.
    Own,
    /// The seconds since the first row arrived.
    Arrival,
    /// The number of the row, from 1.
    RowNumber,
}

impl XSource {
    /// The heading of the column that is added.
    pub(super) fn heading(self) -> Option<&'static str> {
        match self {
            Self::Own => None,
            Self::Arrival => Some("arrival (s)"),
            Self::RowNumber => Some("row"),
        }
    }

    /// Chooses the source for the table in `text`, and returns it with the options that then apply. `is_open` says
    /// whether more rows can arrive.
    pub fn choose(
        syntax: Syntax,
        text: &[u8],
        arrivals: &ArrivalLog,
        is_open: bool,
        options: &ReadOptions,
    ) -> (Self, ReadOptions) {
        let (mut options, is_delimited) = (options.clone(), syntax == Syntax::Delimited);
        if options.x_column.is_some() || (is_delimited && (options.is_literal || arrivals.last_time().is_none())) {
            return (Self::Own, options);
        }
        let mut converter = RowConverter::new(syntax, text, Self::Own);
        let Ok(rows) = converter.convert(text, 0..find_probe_len(text), arrivals) else { return (Self::Own, options) };
        let spread = arrivals.last_time().zip(converter.first_arrival()).map_or(0.0, |(last, first)| last - first);
        let is_paced = (spread >= MIN_ARRIVAL_SPREAD || (is_open && converter.row_count == 1))
            && (!is_delimited || converter.row_count <= MAX_ROWS_PER_ARRIVAL * converter.clock.arrival_count);
        let table = converter.create_table(&rows);
        let columns = Column::scan_all(&table, usize::MAX);
        if let Some(x) = find_own_x(&table, &columns) {
            // The keys of an object have no order, so a time need not be the first.
            if x.index > 0 && x.cell_type == ColumnType::Number {
                options.x_column = Some(table.column_name(x.index));
            }
            return (Self::Own, options);
        }
        let has_labels = columns.first().is_some_and(|first| first.cell_type == ColumnType::Text)
            && (is_delimited || (syntax == Syntax::Spaces && !is_paced))
            && options.name_column != Some(table.column_name(0))
            && !has_repeated_key(&table, &[0], 0, |_, _| true);
        let source = match is_paced {
            _ if has_labels || columns.is_empty() => Self::Own,
            true => Self::Arrival,
            false if is_delimited => Self::Own,
            false => Self::RowNumber,
        };
        if let Some(heading) = source.heading() {
            options.x_column = Some(heading.into());
            // Each row of a long table has its own x, so it is a reading.
            let count = |cell_type| columns.iter().filter(|column| column.cell_type == cell_type).count();
            let is_long =
                count(ColumnType::Text) > 0 && (count(ColumnType::Number) == 1 || options.name_column.is_some());
            options.missing = options.missing.or(is_long.then_some(MissingCells::Hold));
        }
        (source, options)
    }
}

/// Finds a column that its heading or its cells mark as an x.
fn find_own_x<'a>(table: &Table<'_>, columns: &'a [Column]) -> Option<&'a Column> {
    let numeric_count = columns.iter().filter(|column| column.cell_type == ColumnType::Number).count();
    let is_ascending = |column: &Column| iter_numbers(table, column.index).is_sorted();
    let is_x = |column: &Column, has_heading: fn(&str) -> bool| {
        let has_heading = has_heading(&table.heading(column.index));
        match column.cell_type {
            ColumnType::Date | ColumnType::TimeOfDay => true,
            ColumnType::Number => has_heading && numeric_count > 1 && (column.index == 0 || is_ascending(column)),
            ColumnType::Text => has_heading && column.index == 0,
            ColumnType::Empty => false,
        }
    };
    let is_x_heading: fn(&str) -> bool = |heading| headings::is_x(heading) || headings::is_row_index(heading);
    // A single letter such as `x` or `n` is too common as the name of a centre.
    let is_step_heading: fn(&str) -> bool = |heading| heading.len() > 1 && headings::is_x(heading);
    let is_unnamed_x = |first: &&Column| {
        let is_unix_time = || iter_numbers(table, 0).all(|number| UNIX_TIME_RANGE.contains(&number));
        table.header.line == 0
            && first.cell_type == ColumnType::Number
            && numeric_count > 1
            && is_ascending(first)
            && (is_monotonic(table, 0) || is_unix_time())
    };
    (columns.iter().find(|column| is_x(column, headings::is_time)))
        .or_else(|| columns.first().filter(|first| is_x(first, is_x_heading)))
        .or_else(|| columns.iter().find(|column| is_x(column, is_step_heading)))
        .or_else(|| columns.first().filter(is_unnamed_x))
}
