//! Chooses the columns of names and costs.

use super::{RequestedColumns, quote_columns};
use crate::{
    csv_names::is_process_id_name,
    formats::{
        ParseError,
        csv::{
            columns::{Column, ColumnType, distinguishes_rows, is_constant, is_evenly_spaced, iter_numbers},
            exported::is_export,
            headings,
            table::Table,
        },
        error::quote_excerpt,
    },
};

/// The roles of the columns other than x.
pub(super) struct ColumnRoles<'a> {
    pub name: Option<&'a Column>,
    /// In table order.
    pub values: Vec<&'a Column>,
    /// The column that gives the unit of each row.
    pub unit: Option<&'a Column>,
    pub warnings: Vec<String>,
}

/// Assigns roles to `columns`, which are all columns other than `x_columns`.
pub(super) fn assign_roles<'a>(
    table: &Table<'_>,
    x_columns: &[usize],
    columns: &[&'a Column],
    requested: &RequestedColumns<'a>,
) -> Result<ColumnRoles<'a>, ParseError> {
    let with_type = |cell_type| {
        (columns.iter().copied())
            .filter(move |column| column.cell_type == cell_type && !requested.has_other_role(column))
    };
    let numeric_count = with_type(ColumnType::Number).count() + requested.values.len();
    let (keys, mut values): (Vec<_>, Vec<_>) = with_type(ColumnType::Number)
        .partition(|column| numeric_count > 1 && !table.is_literal && is_numeric_key(table, column));
    if !requested.values.is_empty() {
        values.clone_from(&requested.values);
    }
    if values.is_empty() {
        return Err(explain_missing_costs(table, columns));
    }
    let unit =
        with_type(ColumnType::Text).find(|column| values.len() == 1 && headings::is_unit(&table.heading(column.index)));
    let is_unit = |column: &Column| unit.is_some_and(|unit| unit.index == column.index);
    let texts: Vec<_> = with_type(ColumnType::Text).filter(|column| !is_unit(column)).collect();
    let identifiers = keys.iter().copied().filter(|column| headings::is_identifier(&table.heading(column.index)));
    let name = match (requested.name, &values[..]) {
        (Some(name), [_]) => Some(name),
        (Some(_), _) => {
            let values = quote_columns(table, values.iter().map(|column| column.index));
            let cause =
                format_args!("the costs could be in any of the columns {values}; choose one with --value-column");
            return Err(ParseError::new(cause));
        }
        (None, [value]) => choose_name(table, x_columns, &texts, identifiers, value, !requested.values.is_empty())?,
        (None, _) => None,
    };

    let is_omitted =
        |column: &&Column| requested.values.is_empty() && name.is_none_or(|name| name.index != column.index);
    let warn = |column: &Column, reason| format!("column {} is omitted: {reason}", table.quote_column(column.index));
    let text_warnings =
        texts.into_iter().filter(is_omitted).map(|column| warn(column, "most of its cells are not numbers"));
    let key_warnings = (keys.into_iter().filter(is_omitted))
        .filter(|column| !headings::is_row_index(&table.heading(column.index)))
        .map(|column| warn(column, "it looks like an id or a second x; to use it, list the costs with --value-column"));
    Ok(ColumnRoles { name, values, unit, warnings: text_warnings.chain(key_warnings).collect() })
}

/// Whether the numbers in `column` identify rows: a row index, an id, or a second time axis.
fn is_numeric_key(table: &Table<'_>, column: &Column) -> bool {
    let heading = table.heading(column.index);
    // In the output of `vmstat`, `id` is the idle time, and follows the system time.
    if heading == "id" && column.index.checked_sub(1).is_some_and(|previous| table.heading(previous) == "sy") {
        return false;
    }
    let numbers = || iter_numbers(table, column.index);
    let is_increasing = || numbers().nth(2).is_some() && numbers().is_sorted() && !is_constant(table, column.index);
    if is_process_id_name(&heading) {
        // Unlike the costs of a centre with this name, ids repeat.
        let distinct: foldhash::HashSet<_> = numbers().map(f64::to_bits).collect();
        return 2 * distinct.len() <= numbers().count() || !is_export(table);
    }
    // A single letter such as `x` or `n` is too common as the name of a centre.
    let is_counter_heading =
        (!heading.is_empty() && headings::is_row_index(&heading)) || (heading.len() > 1 && headings::is_x(&heading));
    let is_key = headings::is_identifier(&heading)
        || (table.header.line > 0 && heading.is_empty() && column.index == table.columns[0])
        || (is_counter_heading && is_evenly_spaced(table, column.index))
        || (headings::is_time(&heading) && is_increasing());
    is_key && !is_export(table)
}

/// Chooses the column of names for a table whose only column of costs is `value`. Returns `None` if `value` is
/// itself a centre.
fn choose_name<'a>(
    table: &Table<'_>,
    x_columns: &[usize],
    texts: &[&'a Column],
    identifiers: impl Iterator<Item = &'a Column>,
    value: &Column,
    is_value_requested: bool,
) -> Result<Option<&'a Column>, ParseError> {
    let has_name_heading = |column: &&Column| headings::is_name(&table.heading(column.index));
    let mut candidates: Vec<_> = texts.iter().copied().chain(identifiers).collect();
    candidates.sort_by_key(|column| !has_name_heading(column));
    if let [only] = texts
        && candidates.len() == 1
        && has_name_heading(only)
    {
        return Ok(Some(only));
    }
    if let Some(name) = candidates.iter().find(|column| distinguishes_rows(table, x_columns, column.index)) {
        return Ok(Some(name));
    }
    // No two rows of one x have different names, so only the headings distinguish names from remarks.
    let is_value_unnamed = headings::is_value(&table.heading(value.index));
    let by_heading = texts.iter().copied().find(has_name_heading);
    match texts {
        _ if by_heading.is_some() => Ok(by_heading),
        [name, ..] if is_value_unnamed => Ok(Some(name)),
        [text] if !is_value_requested && !is_constant(table, text.index) => {
            let [text, value] = [*text, value].map(|column| table.quote_column(column.index));
            Err(ParseError::new(format_args!(
                "column {text} could hold centre names or remarks; pass --name-column {text} to split the costs by it, or --value-column {value} to ignore it"
            )))
        }
        _ => Ok(None),
    }
}

fn explain_missing_costs(table: &Table<'_>, columns: &[&Column]) -> ParseError {
    let row = table.rows().next().unwrap_or_default();
    let cell = quote_excerpt(columns.last().map_or(b"", |column| row.cell(column.index)));
    ParseError::on_line(
        row.line,
        format_args!("the table has no column of costs; expected numbers, found cells such as {cell}"),
    )
}
