//! Checks, after the samples are built, whether the table has another plausible reading.

use foldhash::{HashMap, HashSet};

use super::{
    columns::{ColumnType, distinguishes_rows, has_repeated_key},
    exported::is_export,
    layout::{Axis, TableLayout},
    rows::Row,
    samples::BuildReport,
    table::Table,
    units::split_heading_unit,
};
use crate::{
    Profile,
    csv_names::split_bracket_suffix,
    formats::{
        ParseError, ReadOptions,
        error::quote_excerpt,
        fields::{parse_integer, split_at_first},
    },
};

/// Whether `column` holds version numbers, in which 1.10 follows 1.9.
pub(super) fn is_version_sequence(table: &Table<'_>, column: usize) -> bool {
    let parse = |row: Row<'_>| {
        let (major, minor) = split_at_first(row.cell(column), b'.')?;
        Some([parse_integer(major)?, parse_integer(minor)?])
    };
    let Some(mut versions) = table.rows().map(parse).collect::<Option<Vec<_>>>() else { return false };
    versions.dedup();
    let is_carry = |[left, right]: &[[u64; 2]; 2]| left[0] == right[0] && left[1] % 10 == 9 && right[1] == left[1] + 1;
    versions.is_sorted() && versions.array_windows().any(is_carry)
}

/// Rejects a table whose rows overlap: several series in what was read as one, or several runs.
pub(super) fn check_rows(
    table: &Table<'_>,
    layout: &TableLayout,
    report: &BuildReport,
    options: &ReadOptions,
) -> Result<(), ParseError> {
    let is_finer_time = |&&(column, cell_type): &&(usize, ColumnType)| {
        let key = [layout.axis.list_columns(layout.x), layout.name.into_iter().collect()].concat();
        matches!(cell_type, ColumnType::Date | ColumnType::TimeOfDay) && distinguishes_rows(table, &key, column)
    };
    if report.duplicate_count > 0
        && options.x_column.is_none()
        && let Some(&(column, _)) = layout.unused.iter().find(is_finer_time)
    {
        let [x, column] = [layout.x, column].map(|column| table.quote_column(column));
        let cause = format_args!("rows with the same {x} differ in column {column}; choose the x with --x-column");
        return Err(ParseError::new(cause));
    }
    if report.duplicate_count > 0
        && options.name_column.is_none()
        && let Some(column) = find_series_column(table, layout, report)
    {
        let column = table.quote_column(column);
        return Err(ParseError::new(match layout.name {
            Some(name) => format!(
                "the centre names could be in column {} or column {column}; choose one with --name-column, which adds up the rows that share it",
                table.quote_column(name)
            ),
            None => format!(
                "rows with the same x differ in column {column}, which could hold centre names; pass --name-column {column}, and choose the costs with --value-column"
            ),
        }));
    }
    let Some(line) = report.restart_line.filter(|_| options.x_column.is_none()) else { return Ok(()) };
    let zone_advice = match layout.axis {
        Axis::Dates { .. } if options.time_zone.is_none() => "if daylight saving time ends here, pass --time-zone; ",
        _ => "",
    };
    let x = table.quote_column(layout.x);
    let cause = format_args!(
        "column {x} goes back to a range that earlier rows cover; {zone_advice}put each run in its own file, or pass --x-column {x} to sort all rows into one run"
    );
    Err(ParseError::on_line(line, cause))
}

/// Finds a column that separates the rows with the same x and name into several series.
fn find_series_column(table: &Table<'_>, layout: &TableLayout, report: &BuildReport) -> Option<usize> {
    let mut key = layout.axis.list_columns(layout.x);
    key.extend(layout.name);
    let is_unique_with = |column| !has_repeated_key(table, &[&key[..], &[column]].concat(), column, |_, _| true);
    let row_count = report.row_count;
    // The names of series recur, unlike remarks and measurements.
    let has_few_values = |column| {
        let distinct: HashSet<_> = table.rows().map(|row| row.cell(column).to_vec()).collect();
        2 * distinct.len() <= row_count
    };
    let text = layout.unused.iter().find(|&&(column, cell_type)| {
        matches!(cell_type, ColumnType::Text | ColumnType::Number)
            && distinguishes_rows(table, &key, column)
            && (has_few_values(column) || 2 * report.duplicate_count >= row_count && cell_type == ColumnType::Text)
    });
    // Numeric names are in the first column of what was read as costs.
    let numeric = match &layout.values[..] {
        [first, _, ..] if 2 * report.duplicate_count >= row_count => Some(first.index),
        _ => None,
    };
    text.map(|&(column, _)| column)
        .or_else(|| numeric.filter(|&column| has_few_values(column) && is_unique_with(column) && !is_export(table)))
}

/// Returns warnings about centre names that are probably not what the author meant.
pub(super) fn warn_about_names(table: &Table<'_>, layout: &TableLayout, profile: &Profile) -> Vec<String> {
    let names = || profile.centres().map(|centre| profile.name(centre));
    let mut warnings = Vec::from_iter(find_case_duplicates(profile));
    if let Some(name) = names().find(|name| name.contains("\\x"))
        && str::from_utf8(table.text).is_err()
    {
        let name = quote_excerpt(name.as_bytes());
        warnings.push(format!("the file is not UTF-8, so names such as {name} are escaped; pass --encoding"));
    }
    let mut units =
        names().filter_map(|name| Some((name, split_bracket_suffix(name).and(split_heading_unit(name))?.1)));
    if layout.name.is_some()
        && let Some((first, first_unit)) = units.next()
        && let Some((other, _)) = units.find(|&(_, unit)| unit != first_unit)
        && !is_export(table)
    {
        let [first, other] = [first, other].map(|name| quote_excerpt(name.as_bytes()));
        warnings.push(format!(
            "{first} and {other} name different units; put the units in a column \"unit\" to convert them"
        ));
    }
    warnings
}

/// Returns a warning if two names differ only in case and never share a sample, which suggests a typing error.
fn find_case_duplicates(profile: &Profile) -> Option<String> {
    let mut first_by_lowercase = HashMap::default();
    let firsts: Vec<_> = (profile.centres())
        .map(|centre| *first_by_lowercase.entry(profile.name(centre).to_lowercase()).or_insert(centre))
        .collect();
    if first_by_lowercase.len() == firsts.len() {
        return None;
    }
    let (mut last_sample, mut shares_sample) = (vec![None; firsts.len()], vec![false; firsts.len()]);
    for (index, sample) in profile.samples(profile.indices()).enumerate() {
        for (centre, _) in sample.iter() {
            let first = firsts[centre.index()].index();
            shares_sample[first] |= last_sample[first].replace(index) == Some(index);
        }
    }
    let mut pairs = firsts.into_iter().zip(profile.centres());
    let (first, other) = pairs.find(|&(first, other)| first != other && !shares_sample[first.index()])?;
    let [first, other] = [first, other].map(|centre| quote_excerpt(profile.name(centre).as_bytes()));
    Some(format!("{first} and {other} differ only in letter case, and are read as two centres"))
}
