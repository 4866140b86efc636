//! Parses the x and the costs of a row according to a layout.

use jiff::civil::Time;

use crate::formats::{
    ParseError,
    csv::{
        dates::{LocalTime, parse_time_of_day},
        layout::{Axis, ColumnScale, NumberColumn, TableLayout, UNIX_TIME_RANGE},
        numbers::{is_missing, is_number},
        rows::Row,
        table::Table,
        units::{TableUnit, split_cell_unit},
    },
    error::quote_excerpt,
};

#[derive(Clone, Copy)]
pub(super) struct CellParser<'a> {
    pub table: &'a Table<'a>,
    pub layout: &'a TableLayout,
    /// Whether the layout was inferred from the first rows only. A cell that could change it is then an error.
    pub is_provisional: bool,
}

impl CellParser<'_> {
    /// Parses an x that is not a label. Returns its earliest and its latest possible value, which differ only in the
    /// repeated hour of a time zone. `time_cell` is used if dates and times are in two columns.
    #[inline(always)]
    pub fn parse_x(&self, cell: &[u8], time_cell: &[u8]) -> Option<[f64; 2]> {
        let layout = self.layout;
        let x = match layout.axis {
            Axis::Numbers
                if let Some((x, b"")) = layout.decimal.parse_prefix(cell, 0)
                    && layout.x_scale.default_unit.is_some() == layout.x_scale.target.is_some() =>
            {
                x
            }
            Axis::Numbers => self.parse_number(cell, &layout.x_scale, layout.x_scale.default_unit).ok()?,
            Axis::UnixTime { ticks_per_second } => {
                Some(layout.decimal.parse(cell)? / ticks_per_second).filter(|x| UNIX_TIME_RANGE.contains(x))?
            }
            Axis::TimesOfDay => parse_time_of_day(cell)?.0.duration_since(Time::midnight()).as_secs_f64(),
            Axis::Dates { format, time_column } => {
                let mut local = format.parse(cell)?;
                if time_column.is_some() {
                    let (time, offset) =
                        parse_time_of_day(time_cell).filter(|_| local.datetime.time() == Time::midnight())?;
                    local = LocalTime { datetime: local.datetime.date().to_datetime(time), offset };
                }
                return local.to_unix_times(layout.time_zone.as_ref());
            }
            Axis::Labels => return None,
        };
        Some([x; 2])
    }

    /// Parses the cost in `column`. Returns `None` if the cell is empty.
    #[inline]
    pub fn parse_cost(&self, row: &Row<'_>, column: &NumberColumn) -> Result<Option<f64>, ParseError> {
        let (cell, scale) = (row.cell(column.index), &column.scale);
        let unit = scale.unit_column.map_or(scale.default_unit, |index| TableUnit::parse(row.cell(index)));
        match self.parse_number(cell, scale, unit) {
            // Adding 0 turns -0 into 0.
            Ok(cost) => Ok(Some(cost + 0.0)),
            Err(_) if is_missing(cell) => Ok(None),
            Err(cause) => Err(self.create_error(row, column.index, cause)),
        }
    }

    /// Parses a number and converts it to `scale.target`. `unit` applies if the cell has no unit of its own.
    #[inline]
    fn parse_number(&self, cell: &[u8], scale: &ColumnScale, unit: Option<TableUnit>) -> Result<f64, &'static str> {
        match self.layout.decimal.parse(cell) {
            Some(number) if scale.target.is_none() || number == 0.0 => Ok(number),
            Some(number) => convert(number, unit, scale),
            None => self.parse_quantity(cell, scale),
        }
    }

    fn parse_quantity(&self, cell: &[u8], scale: &ColumnScale) -> Result<f64, &'static str> {
        let quantity = split_cell_unit(cell);
        let text = quantity.map_or(cell, |(number, _)| number);
        match (self.layout.decimal.parse(text), quantity) {
            (Some(_), _) if scale.target.is_none() => Err("has a unit, unlike the other cells of the column"),
            (Some(number), Some((_, unit))) => {
                let is_new_unit = scale.default_unit.is_none() && !scale.is_mixed && Some(unit) != scale.target;
                if self.is_provisional && is_new_unit {
                    Err("has a new unit")
                } else {
                    convert(number, Some(unit), scale)
                }
            }
            _ if is_number(text) => Err("has a different decimal separator from the rest of the table"),
            _ => Err("is not a number"),
        }
    }

    #[cold]
    pub fn create_error(&self, row: &Row<'_>, column: usize, cause: &str) -> ParseError {
        let (heading, cell) = (self.table.quote_column(column), quote_excerpt(row.cell(column)));
        ParseError::on_line(
            row.line,
            format_args!("column {} ({heading}): {cell} {cause}", column + self.table.first_column_number),
        )
    }
}

#[inline]
fn convert(number: f64, unit: Option<TableUnit>, scale: &ColumnScale) -> Result<f64, &'static str> {
    let (unit, target) = unit.zip(scale.target).ok_or("has no known unit, unlike the other cells of the column")?;
    unit.convert(number, target).ok_or("has a unit that cannot be converted to that of the other cells")
}
