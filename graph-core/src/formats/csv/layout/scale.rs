//! Determines the unit of x and of the costs, and the conversion of each column.

use foldhash::HashSet;

use super::roles::ColumnRoles;
use crate::{
    Unit,
    csv_names::split_bracket_suffix,
    formats::{
        ParseError,
        csv::{
            columns::{Column, ColumnType, is_constant},
            exported::{LITERAL_ADVICE, is_export},
            headings,
            table::{Table, is_escaped_keyword, parse_unit_cell},
            units::{TableUnit, split_heading_unit},
        },
        error::quote_excerpt,
    },
};

/// How the numbers of a column are converted to the unit of the profile.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::formats::csv) struct ColumnScale {
    /// The unit of a cell that has none.
    pub default_unit: Option<TableUnit>,
    /// The column that overrides `default_unit` for each row.
    pub unit_column: Option<usize>,
    /// The unit to convert to. If it is `None`, cells must be plain numbers.
    pub target: Option<TableUnit>,
    /// Whether `target` was chosen because the table has several units.
    pub is_mixed: bool,
}

impl ColumnScale {
    /// Whether a cell without a unit needs no conversion.
    pub fn is_identity(&self) -> bool {
        self.default_unit == self.target && self.unit_column.is_none()
    }

    pub fn conversion_target(&self) -> Option<TableUnit> {
        self.target.filter(|_| self.is_mixed)
    }
}

/// A column of costs.
pub(in crate::formats::csv) struct NumberColumn {
    pub index: usize,
    /// The name of its centre in a wide table.
    pub name: String,
    pub scale: ColumnScale,
}

pub(super) struct CostUnits {
    pub columns: Vec<NumberColumn>,
    pub unit: Unit,
    pub warning: Option<String>,
}

/// The unit that the heading of `column`, or the row of units, declares.
fn find_declared_unit(table: &Table<'_>, column: usize) -> Option<TableUnit> {
    let from_heading = || split_heading_unit(&table.heading(column)).map(|(_, unit)| unit);
    parse_unit_cell(table.units.cell(column))
        .or_else(from_heading)
        .filter(|_| !is_escaped_keyword(table.header.cell(column)))
}

/// The unit of a column that is not a centre. A heading without a known unit is itself the unit's name.
fn parse_heading_unit(table: &Table<'_>, column: usize) -> Unit {
    let heading = table.heading(column);
    // The converter numbers the columns of a table that has no header.
    if table.header.line == 0 && heading.starts_with("column ") {
        return Unit::Plain;
    }
    Unit::from_name(split_bracket_suffix(&heading).map_or(&heading, |(_, unit)| unit))
}

pub(super) fn infer_x_unit(table: &Table<'_>, x: &Column) -> (ColumnScale, Unit) {
    let default_unit = find_declared_unit(table, x.index);
    let is_mixed = default_unit.is_none() && x.has_mixed_units;
    let target = default_unit.or(x.cell_unit().map(|unit| if is_mixed { unit.to_base() } else { unit }));
    let unit = target.map_or_else(|| parse_heading_unit(table, x.index), TableUnit::to_profile_unit);
    (ColumnScale { default_unit, unit_column: None, target, is_mixed }, unit)
}

/// Finds one unit for all columns of costs: their common unit, or else the base unit of their common dimension.
/// Without a common dimension the table is rejected, unless `is_requested` says that the user chose the columns.
pub(super) fn infer_cost_units(
    table: &Table<'_>,
    roles: &ColumnRoles<'_>,
    is_requested: bool,
) -> Result<CostUnits, ParseError> {
    let create_columns = |create_scale: &dyn Fn(usize) -> ColumnScale| {
        let indices = roles.values.iter().map(|column| column.index);
        indices
            .map(|index| NumberColumn { index, name: table.column_name(index), scale: create_scale(index) })
            .collect::<Vec<_>>()
    };
    let unconverted =
        |unit, warning| Ok(CostUnits { columns: create_columns(&|_| ColumnScale::default()), unit, warning });
    let mut units: Vec<_> =
        roles.values.iter().map(|column| find_declared_unit(table, column.index).or(column.cell_unit())).collect();
    let mut is_mixed =
        roles.values.iter().any(|column| column.has_mixed_units && find_declared_unit(table, column.index).is_none());
    if let Some(column) = roles.unit {
        let row = table.rows().find(|row| !row.cell(column.index).is_empty()).unwrap_or_default();
        let (cell, is_uniform) = (row.cell(column.index), is_constant(table, column.index));
        match TableUnit::parse(cell) {
            None if is_uniform => return unconverted(Unit::from_name(&crate::profile::decode_name(cell)), None),
            None => {
                let (heading, cell) = (table.quote_column(column.index), quote_excerpt(cell));
                return Err(ParseError::on_line(
                    row.line,
                    format_args!("column {heading} has several units, and {cell} cannot be converted"),
                ));
            }
            unit => (units[0], is_mixed) = (unit, is_mixed || !is_uniform),
        }
    }
    let Some((position, first)) = units.iter().enumerate().find_map(|(position, unit)| Some((position, (*unit)?)))
    else {
        let index = roles.values[0].index;
        let is_unit_name = roles.name.is_some() && !headings::is_value(&table.heading(index));
        return unconverted(if is_unit_name { parse_heading_unit(table, index) } else { Unit::Plain }, None);
    };
    // The names in an export are literal, unless they all have a unit in brackets: that is the export of a table
    // whose headings had units.
    let has_bracket_unit = |(column, unit): (&&Column, &Option<TableUnit>)| {
        unit.is_some() && split_bracket_suffix(&table.heading(column.index)).is_some()
    };
    if roles.name.is_none()
        && (table.is_literal || !roles.values.iter().zip(&units).all(has_bracket_unit))
        && is_export(table)
    {
        return unconverted(Unit::Plain, None);
    }
    if let Some(other) = units.iter().position(|unit| unit.is_none_or(|unit| unit.dimension != first.dimension)) {
        let [first_name, other_name] =
            [position, other].map(|position| table.quote_column(roles.values[position].index));
        let other_unit = units[other].map_or("no unit", |unit| unit.name);
        let cause =
            format!("columns {first_name} ({}) and {other_name} ({other_unit}) have incompatible units", first.name);
        if is_requested && roles.values.iter().all(|column| column.cell_unit().is_none()) {
            return unconverted(Unit::Plain, Some(cause + "; their numbers are added as written"));
        }
        let advice = if is_export(table) { format!("; {LITERAL_ADVICE}") } else { String::new() };
        return Err(ParseError::new(cause + "; choose the columns to stack with --value-column" + &advice));
    }
    is_mixed |= units.iter().any(|&unit| unit != Some(first));
    let target = if is_mixed { first.to_base() } else { first };
    let unit_column = roles.unit.map(|column| column.index);
    let mut columns = create_columns(&|index| ColumnScale {
        default_unit: find_declared_unit(table, index),
        unit_column,
        target: Some(target),
        is_mixed,
    });
    if is_mixed {
        strip_units_from_names(&mut columns);
    }
    Ok(CostUnits { columns, unit: target.to_profile_unit(), warning: None })
}

/// Makes `column` a column of costs in the unit of `other`. Returns `None` if it cannot be converted to that.
pub(super) fn scale_like(table: &Table<'_>, column: &Column, other: &NumberColumn) -> Option<NumberColumn> {
    let default_unit = find_declared_unit(table, column.index);
    let dimensions = [default_unit.or(column.cell_unit()), other.scale.target].map(|unit| Some(unit?.dimension));
    let scale = ColumnScale { default_unit, ..other.scale };
    (column.cell_type == ColumnType::Number && dimensions[0] == dimensions[1]).then(|| NumberColumn {
        index: column.index,
        name: table.column_name(column.index),
        scale,
    })
}

/// Removes the units from the names of converted columns, unless that would leave a name empty or merge two names.
fn strip_units_from_names(columns: &mut [NumberColumn]) {
    let strip = |name: &str| split_heading_unit(name).map_or(name, |(stem, _)| stem).to_owned();
    let stems: Vec<_> = columns.iter().map(|column| strip(&column.name)).collect();
    if stems.iter().filter(|stem| !stem.is_empty()).collect::<HashSet<_>>().len() == columns.len() {
        columns.iter_mut().zip(stems).for_each(|(column, stem)| column.name = stem);
    }
}
