//! Chooses the x column, and determines how to parse it.

use super::RequestedColumns;
use crate::csv_names::EXPORTED_X_HEADINGS;
use crate::formats::{
    ParseError,
    csv::{
        columns::{
            Column, ColumnType, has_repeated_key, infer_date_format, is_evenly_spaced, is_monotonic, iter_numbers,
        },
        dates::DateFormat,
        exported::is_export,
        headings,
        numbers::is_number,
        table::Table,
        units::{TableUnit, split_heading_unit},
    },
};

/// The years 2001 to 2099, in seconds since 1970.
pub(in crate::formats::csv) const UNIX_TIME_RANGE: std::ops::Range<f64> = 1e9..4.1e9;

/// What the x column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats::csv) enum Axis {
    Numbers,
    /// Time since 1970, as a number.
    UnixTime {
        ticks_per_second: f64,
    },
    /// Dates. Their times of day can be in a column of their own.
    Dates {
        format: DateFormat,
        time_column: Option<usize>,
    },
    TimesOfDay,
    /// The names of runs, in table order.
    Labels,
}

impl Axis {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Numbers | Self::UnixTime { .. })
    }

    /// Lists `x` and, if there is one, its column of times.
    pub fn list_columns(self, x: usize) -> Vec<usize> {
        match self {
            Self::Dates { time_column: Some(time), .. } => vec![x, time],
            _ => vec![x],
        }
    }
}

/// Chooses the first column, unless a later column is a time and the first column cannot be x.
pub(super) fn choose_x<'a>(
    table: &Table<'_>,
    columns: &'a [Column],
    requested: &RequestedColumns<'a>,
) -> Result<&'a Column, ParseError> {
    if let Some(x) = requested.x {
        return Ok(x);
    }
    let candidates: Vec<_> = columns.iter().filter(|column| !requested.has_other_role(column)).collect();
    let Some((&first, others)) = candidates.split_first() else {
        return Err(ParseError::new("no column is left for x"));
    };
    let is_temporal = |column: &Column| matches!(column.cell_type, ColumnType::Date | ColumnType::TimeOfDay);
    let heading = table.heading(first.index);
    let is_index = table.header.line > 0 && (headings::is_row_index(&heading) || headings::is_identifier(&heading));
    if is_temporal(first) || (headings::is_x(&heading) && !is_index) {
        return Ok(first);
    }
    let is_label =
        |column: &&Column| column.cell_type == ColumnType::Text && headings::is_x(&table.heading(column.index));
    // The only numeric column holds the costs, whatever its heading.
    let numeric_count = others.iter().filter(|column| column.cell_type == ColumnType::Number).count();
    let first_is_cost = first.cell_type == ColumnType::Number && !is_index;
    let has_spare_numbers = numeric_count + usize::from(first_is_cost) + requested.values.len() > 1;
    let find_by_heading = |is_match: fn(&str) -> bool| {
        others.iter().copied().find(|column| {
            has_spare_numbers && column.cell_type == ColumnType::Number && is_match(&table.heading(column.index))
        })
    };
    let time = others.iter().copied().find(|column| is_temporal(column)).or_else(|| find_by_heading(headings::is_time));
    let refuse = |other: &Column| {
        let [first, other] = [first, other].map(|column| table.quote_column(column.index));
        Err(ParseError::new(format_args!("x could be column {first} or column {other}; choose one with --x-column")))
    };
    match (first.cell_type, time) {
        (ColumnType::Number, _) if is_index => match (time.or_else(|| find_by_heading(headings::is_x)), others) {
            (Some(x), _) => Ok(x),
            (None, [next, ..]) if next.cell_type == ColumnType::Text && is_evenly_spaced(table, first.index) => {
                Ok(next)
            }
            (None, [next, ..]) if has_spare_numbers && is_evenly_spaced(table, next.index) => refuse(next),
            (None, _) => Ok(first),
        },
        (ColumnType::Number, None) => Ok(others.iter().copied().find(is_label).unwrap_or(first)),
        (_, None) => Ok(first),
        (ColumnType::Number, Some(time)) if is_temporal(time) => Ok(time),
        (ColumnType::Number, Some(_)) if is_export(table) => Ok(first),
        (ColumnType::Number, Some(time)) => match [first, time].map(|column| is_monotonic(table, column.index)) {
            [true, false] if table.columns.len() > 2 || iter_numbers(table, first.index).is_sorted() => Ok(first),
            [false, true] => Ok(time),
            _ => refuse(time),
        },
        // Text that repeats is the names of a long table. Unique text is labels.
        (_, Some(time)) if has_repeated_key(table, &[first.index], first.index, |_, _| true) => Ok(time),
        (_, Some(time)) if is_temporal(time) && headings::is_name(&heading) => Ok(time),
        (_, Some(_)) => Ok(first),
    }
}

/// Returns a warning if `x` is numeric and has an unknown heading, while one of `values` has the heading of a time.
pub(super) fn warn_about_later_time(table: &Table<'_>, x: &Column, values: &[&Column]) -> Option<String> {
    let heading = table.heading(x.index);
    if x.cell_type != ColumnType::Number || headings::is_x(&heading) || EXPORTED_X_HEADINGS.contains(&&*heading) {
        return None;
    }
    let time = values.iter().find(|column| headings::is_time(&table.heading(column.index)))?;
    let [x, time] = [x, time].map(|column| table.quote_column(column.index));
    Some(format!("x is column {x}; if it should be column {time}, pass --x-column {time}"))
}

/// Determines how to parse `x`. If a date and a time are in two columns, returns the date column.
pub(super) fn infer_axis<'a>(
    table: &Table<'_>,
    columns: &'a [Column],
    x: &'a Column,
    max_rows: usize,
) -> Result<(&'a Column, Axis), ParseError> {
    let find = |cell_type| {
        columns
            .iter()
            .filter(|column| column.cell_type == cell_type)
            .min_by_key(|column| column.index.abs_diff(x.index))
    };
    let has_dots = || table.rows().any(|row| row.cell(x.index).contains(&b'.'));
    let date = match x.cell_type {
        _ if headings::is_version(&table.heading(x.index)) && has_dots() => return Ok((x, Axis::Labels)),
        _ if table.heading(x.index) == "run" && is_export(table) => return Ok((x, Axis::Labels)),
        ColumnType::Empty | ColumnType::Text => return Ok((x, Axis::Labels)),
        ColumnType::Number => return Ok((x, infer_unix_time(table, x).unwrap_or(Axis::Numbers))),
        ColumnType::Date => x,
        ColumnType::TimeOfDay => match find(ColumnType::Date) {
            Some(date) => date,
            None => return Ok((x, Axis::TimesOfDay)),
        },
    };
    let format = infer_date_format(table, date.index, max_rows)?;
    let has_own_time = || {
        let dates = table.rows().take(max_rows).filter_map(|row| format.parse(row.cell(date.index)));
        dates.map(|date| date.datetime.time()).any(|time| time != jiff::civil::Time::midnight())
    };
    let time_column = find(ColumnType::TimeOfDay).filter(|_| !has_own_time()).map(|column| column.index);
    Ok((date, Axis::Dates { format, time_column }))
}

/// Recognises a time column whose numbers are all in `UNIX_TIME_RANGE`, in seconds or a fraction of them.
fn infer_unix_time(table: &Table<'_>, x: &Column) -> Option<Axis> {
    let heading = table.heading(x.index);
    let range = x.range.clone().filter(|_| headings::is_timestamp(&heading) && x.cell_unit().is_none())?;
    let is_in_range =
        |ticks: &f64| [range.start(), range.end()].iter().all(|&end| UNIX_TIME_RANGE.contains(&(end / ticks)));
    let ticks_per_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(is_in_range)?;
    let matches_unit = |unit: TableUnit| unit.convert(ticks_per_second, unit.to_base()) == Some(1.0);
    split_heading_unit(&heading)
        .is_none_or(|(_, unit)| matches_unit(unit))
        .then_some(Axis::UnixTime { ticks_per_second })
}

/// Rejects a table of labels whose header is more likely its first data row. Headings such as years are accepted.
pub(super) fn check_has_header(table: &Table<'_>, x: usize, values: &[&Column]) -> Result<(), ParseError> {
    let heading = table.heading(x);
    let value_headings = || values.iter().map(|column| table.header.cell(column.index));
    let is_known = heading.is_empty() || headings::is_x(&heading) || headings::is_name(&heading);
    let is_series = || {
        values.len() > 1
            && value_headings().is_sorted_by(|left, right| (left.len(), left) < (right.len(), right))
            && table.rows().all(|row| row.cell(x) != table.header.cell(x))
    };
    if is_known || !value_headings().all(is_number) || is_series() {
        return Ok(());
    }
    let cause = format_args!(
        "the first row looks like data, not a header; add a header row or, if it is one, pass --x-column {}",
        table.quote_column(x)
    );
    Err(ParseError::on_line(table.header.line, cause))
}
