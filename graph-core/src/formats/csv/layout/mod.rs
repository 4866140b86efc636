//! Assigns a role to each column: x, names, costs, units, or none.

mod axis;
mod roles;
mod scale;

use jiff::tz::TimeZone;

pub(super) use axis::{Axis, UNIX_TIME_RANGE};
pub(super) use scale::{ColumnScale, NumberColumn};

use super::{
    columns::{Column, ColumnType, infer_decimal_separator},
    numbers::DecimalSeparator,
    rows::Row,
    table::Table,
};
use crate::{
    Unit,
    formats::{MissingCells, ParseError, ReadOptions, error::quote_excerpt},
};

/// How to turn the rows of a table into samples.
pub(super) struct TableLayout {
    /// The index of the x column.
    pub x: usize,
    pub axis: Axis,
    /// The units of a numeric x.
    pub x_scale: ColumnScale,
    pub x_unit: Unit,
    pub time_zone: Option<TimeZone>,
    pub missing: Option<MissingCells>,
    /// The column of centre names in a long table. If it is `None`, each of `values` is a centre.
    pub name: Option<usize>,
    /// The columns of costs. A long table has exactly one.
    pub values: Vec<NumberColumn>,
    pub y_unit: Unit,
    pub decimal: DecimalSeparator,
    /// The columns without a role, with their types.
    pub unused: Vec<(usize, ColumnType)>,
    /// Whether the name column was chosen because it holds text.
    pub has_text_names: bool,
    /// Whether further rows could change the layout in a way that the sample builder does not detect.
    pub needs_all_rows: bool,
    pub warnings: Vec<String>,
}

impl TableLayout {
    /// Infers the layout. Column types and formats come from the first `max_rows` rows. All other evidence comes
    /// from the whole table.
    pub fn infer(table: &Table<'_>, options: &ReadOptions, max_rows: usize) -> Result<Self, ParseError> {
        if table.rows().next().is_none() {
            table.data.clone().read_row(&mut Row::default())?;
            return Err(ParseError::on_line(table.header.line, "the table has a header but no rows of data"));
        }
        let columns = Column::scan_all(table, max_rows);
        let requested = RequestedColumns::resolve(table, &columns, options)?;
        let x = axis::choose_x(table, &columns, &requested)?;
        let (x, axis) = axis::infer_axis(table, &columns, x, max_rows)?;
        let x_columns = axis.list_columns(x.index);
        let others: Vec<_> = columns.iter().filter(|column| !x_columns.contains(&column.index)).collect();
        let roles = roles::assign_roles(table, &x_columns, &others, &requested)?;
        if axis == Axis::Labels && requested.x.is_none() {
            axis::check_has_header(table, x.index, &roles.values)?;
        }

        let numeric: Vec<_> = roles.values.iter().copied().chain(axis.is_numeric().then_some(x)).collect();
        let (decimal, decimal_warning) = infer_decimal_separator(&numeric, table.data.separator)?;
        let costs = scale::infer_cost_units(table, &roles, !requested.values.is_empty())?;
        let (x_scale, x_unit) = scale::infer_x_unit(table, x);
        let x_warning = axis::warn_about_later_time(table, x, &roles.values).filter(|_| requested.x.is_none());
        let has_role = |index| {
            roles.values.binary_search_by_key(&index, |column| column.index).is_ok()
                || [roles.name, roles.unit].into_iter().flatten().any(|column| column.index == index)
        };
        let unused: Vec<_> = (others.iter())
            .filter(|column| !has_role(column.index))
            .map(|column| (column.index, column.cell_type))
            .collect();
        Ok(Self {
            x: x.index,
            axis,
            x_scale,
            x_unit,
            time_zone: options.time_zone.clone(),
            missing: options.missing,
            name: roles.name.map(|column| column.index),
            values: costs.columns,
            y_unit: costs.unit,
            decimal,
            unused,
            has_text_names: requested.name.is_none()
                && roles.name.is_some_and(|name| name.cell_type == ColumnType::Text),
            needs_all_rows: decimal_warning.is_some() || axis == Axis::Labels,
            warnings: x_warning.into_iter().chain(roles.warnings).chain(costs.warning).chain(decimal_warning).collect(),
        })
    }

    /// Makes costs of the columns of a wide table that have their first numbers in `table`, which continues the rows
    /// that the layout was inferred from. Returns a warning for each new column that is omitted.
    pub fn adopt_new_columns(&mut self, table: &Table<'_>) -> Vec<String> {
        let known = self.values.iter().map(|column| column.index).chain(self.unused.iter().map(|&(index, _)| index));
        let last_known = known.chain(self.axis.list_columns(self.x)).chain(self.name).max().unwrap_or(0);
        let added = table.columns.iter().filter(|&&index| index > last_known);
        self.unused.extend(added.map(|&index| (index, ColumnType::Empty)));
        if self.name.is_some() || self.unused.iter().all(|&(_, cell_type)| cell_type != ColumnType::Empty) {
            return Vec::new();
        }
        let mut warnings = Vec::new();
        for column in Column::scan_all(table, usize::MAX).iter().filter(|column| column.cell_type != ColumnType::Empty)
        {
            let Some(position) = self.unused.iter().position(|&it| it == (column.index, ColumnType::Empty)) else {
                continue;
            };
            if let Some(column) = scale::scale_like(table, column, &self.values[0]) {
                self.unused.remove(position);
                self.values.push(column);
            } else {
                self.unused[position].1 = column.cell_type;
                let name = table.quote_column(column.index);
                warnings.push(format!("column {name} is omitted: its cells are not numbers in the unit of the others"));
            }
        }
        warnings
    }

    /// Describes the layout for `Document::notes`.
    pub fn describe(&self, table: &Table<'_>) -> String {
        let zone = self.time_zone.as_ref().map_or("UTC", |zone| zone.iana_name().unwrap_or("the given time zone"));
        let x = quote_columns(table, self.axis.list_columns(self.x));
        let axis = match self.axis {
            Axis::Numbers => String::new(),
            Axis::UnixTime { .. } => " (Unix time)".into(),
            Axis::Dates { .. } => format!(" (dates, in {zone} unless they have an offset)"),
            Axis::TimesOfDay => " (times of day)".into(),
            Axis::Labels => " (labels)".into(),
        };
        let values = quote_columns(table, self.values.iter().map(|column| column.index));
        let mut description = match self.name {
            Some(name) => {
                format!("long table: x from {x}{axis}, names from {}, costs from {values}", table.quote_column(name))
            }
            None => format!("wide table: x from {x}{axis}, costs from {values}"),
        };
        if let Some(unit) = self.values.iter().find_map(|column| column.scale.conversion_target()) {
            description += &format!(", converted to {}", unit.name);
        }
        let unused = self.unused.iter().filter(|(_, cell_type)| *cell_type != ColumnType::Empty);
        if unused.clone().next().is_some() {
            description += &format!("; not used: {}", quote_columns(table, unused.map(|&(index, _)| index)));
        }
        description
    }
}

/// Lists the names of `columns` for a message, abbreviating a long list.
pub(super) fn quote_columns(table: &Table<'_>, columns: impl IntoIterator<Item = usize>) -> String {
    const MAX_LISTED: usize = 6;
    let mut columns = columns.into_iter();
    let listed: Vec<_> = columns.by_ref().take(MAX_LISTED).map(|column| table.quote_column(column)).collect();
    match columns.count() {
        0 => listed.join(", "),
        remaining_count => format!("{} and {remaining_count} more", listed.join(", ")),
    }
}

/// The columns that [`ReadOptions`] names.
struct RequestedColumns<'a> {
    x: Option<&'a Column>,
    name: Option<&'a Column>,
    /// In table order.
    values: Vec<&'a Column>,
}

impl<'a> RequestedColumns<'a> {
    fn resolve(table: &Table<'_>, columns: &'a [Column], options: &ReadOptions) -> Result<Self, ParseError> {
        let find = |option: &str, heading: &String| {
            let find_by = |is_match: &dyn Fn(usize) -> bool| columns.iter().find(|column| is_match(column.index));
            find_by(&|index| table.column_name(index) == *heading)
                .or_else(|| find_by(&|index| table.column_name(index).to_lowercase() == heading.trim().to_lowercase()))
                .or_else(|| find_by(&|index| format!("column {}", index + table.first_column_number) == *heading))
                .ok_or_else(|| {
                    let (heading, all) =
                        (quote_excerpt(heading.as_bytes()), quote_columns(table, table.columns.iter().copied()));
                    ParseError::new(format_args!("{option} {heading} matches no column; the table has {all}"))
                })
        };
        let x = options.x_column.as_ref().map(|heading| find("--x-column", heading)).transpose()?;
        let name = options.name_column.as_ref().map(|heading| find("--name-column", heading)).transpose()?;
        let values = options.value_columns.iter().map(|heading| find("--value-column", heading));
        let mut values: Vec<_> = values.collect::<Result<_, _>>()?;
        values.sort_by_key(|column| column.index);
        let mut indices: Vec<_> = values.iter().copied().chain(x).chain(name).map(|column| column.index).collect();
        indices.sort_unstable();
        match indices.array_windows().find(|[left, right]| left == right) {
            Some(&[index, _]) => Err(ParseError::new(format_args!(
                "column {} is given twice in --x-column, --name-column and --value-column",
                table.quote_column(index)
            ))),
            None => Ok(Self { x, name, values }),
        }
    }

    /// Whether `column` is requested for names or costs.
    fn has_other_role(&self, column: &Column) -> bool {
        self.values.iter().chain(&self.name).any(|requested| requested.index == column.index)
    }
}
