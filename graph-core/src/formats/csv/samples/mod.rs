//! Builds samples from the rows of a table.

mod append;
mod cells;
mod long;
mod missing;
mod order;

use super::{
    columns::ColumnType,
    exported::is_export,
    headings,
    layout::{Axis, TableLayout},
    numbers::{is_missing, is_quantity},
    rows::{MISSING_COST, Row},
    table::{Table, is_escaped_keyword, unescape_name},
};
use crate::{
    CentreId, Kind, LateSamples, Profile, Unit,
    csv_names::is_total_name,
    formats::{Document, MissingCells, ParseError, line_reader::SkippedLines},
    profile::decode_name,
};
pub(super) use append::{RowAppender, SeriesTraits};
use cells::CellParser;
use missing::apply_missing;
use order::{RowOrder, RowPosition, XResolver};

/// What the builder found in the rows.
#[derive(Debug, Default)]
pub(super) struct BuildReport {
    /// Whether rows had to be sorted by x.
    pub is_sorted_on_read: bool,
    /// The line at which x returns to a range that earlier rows cover.
    pub restart_line: Option<u64>,
    pub row_count: usize,
    /// The rows that have the x, and in a long table also the name, of an earlier row.
    pub duplicate_count: usize,
    /// Whether the exporter marked a name as literal.
    pub has_escaped_name: bool,
    is_long: bool,
    footnotes: SkippedLines,
    /// The line of the first row of totals or averages.
    pub first_summary_line: Option<u64>,
    /// Whether a long table was found to have series on their own clocks.
    pub is_unaligned: bool,
    /// The x of each row that has no cost.
    gap_xs: Vec<f64>,
    truncated_line: Option<u64>,
}

impl BuildReport {
    pub fn write_to(&self, document: &mut Document) {
        if self.is_sorted_on_read {
            document.notes.push("the rows were sorted by x".into());
        }
        if self.is_unaligned {
            document.notes.push(
                "the series are unaligned, so each holds its level between its own rows; for 0 there, pass --missing zero".into(),
            );
        }
        if !self.gap_xs.is_empty() {
            document.notes.push(format!("rows with no cost were read as gaps: {}", self.gap_xs.len()));
        }
        // If most rows repeat an x, a column of names or times is probably missing.
        let is_suspicious = !self.is_long && 2 * self.duplicate_count > self.row_count;
        let messages = if is_suspicious { &mut document.warnings } else { &mut document.notes };
        messages.extend(match (self.duplicate_count, self.is_long) {
            (0, _) => None,
            (count, true) => Some(format!("rows with the same x and name were merged by adding their costs: {count}")),
            (count, false) => Some(format!("rows that repeat an x were kept as separate samples: {count}")),
        });
        document.notes.extend(
            self.first_summary_line.map(|line| format!("line {line}: a row of totals or averages is not a sample")),
        );
        self.footnotes.warn(document, "a footnote without costs");
        if let Some(line) = self.truncated_line {
            document.is_truncated = true;
            document.warnings.push(format!("line {line}: the last row lacks cells; the file may be cut short"));
        }
    }
}

/// The x of a row.
#[derive(Clone, Copy)]
enum RowX {
    /// The result of `CellParser::parse_x`.
    Value([f64; 2]),
    Label,
}

pub(super) struct SampleBuilder<'a> {
    parser: CellParser<'a>,
    row: Row<'a>,
    resolver: XResolver,
    report: BuildReport,
}

impl<'a> SampleBuilder<'a> {
    /// If `is_provisional`, the build fails at the first row that could change `layout`.
    pub fn new(table: &'a Table<'a>, layout: &'a TableLayout, is_provisional: bool) -> Self {
        let report = BuildReport {
            is_long: layout.name.is_some(),
            has_escaped_name: table.header.cells.iter().any(|cell| is_escaped_keyword(cell)),
            ..BuildReport::default()
        };
        Self {
            parser: CellParser { table, layout, is_provisional },
            row: Row::default(),
            resolver: XResolver::default(),
            report,
        }
    }

    fn set_meta(&self, profile: &mut Profile) {
        let layout = self.parser.layout;
        profile.meta.y_unit = layout.y_unit.clone();
        (profile.meta.kind, profile.meta.x_unit) = match layout.axis {
            Axis::Numbers => (Kind::Levels, layout.x_unit.clone()),
            Axis::TimesOfDay => (Kind::Levels, Unit::Seconds),
            Axis::Dates { .. } | Axis::UnixTime { .. } => (Kind::Levels, Unit::UnixTime),
            Axis::Labels => (Kind::Runs, Unit::Plain),
        };
    }

    /// Adds the samples to `profile`. After an error, it has those of the preceding rows.
    pub fn build(mut self, profile: &mut Profile) -> (BuildReport, Result<(), ParseError>) {
        let CellParser { table, layout, .. } = self.parser;
        self.set_meta(profile);
        let result = match layout.name {
            Some(name_column) => self.build_long(name_column, profile),
            None => self.build_wide(profile),
        };
        let lacks_line_end = !matches!(table.text.last(), Some(b'\n' | b'\r'));
        if result.is_ok() && lacks_line_end && (1..table.header.width).contains(&self.row.width) {
            self.report.truncated_line = Some(self.row.line);
        }
        (self.report, result)
    }

    fn build_wide(&mut self, profile: &mut Profile) -> Result<(), ParseError> {
        let parser @ CellParser { table, layout, .. } = self.parser;
        let centres = layout.values.iter().map(|column| profile.intern(&column.name));
        let centres: Vec<_> = centres.collect::<Result<_, _>>()?;
        let has_fast_path = layout.axis != Axis::Labels
            && layout.values.iter().map(|column| column.index).eq(1..table.columns.len())
            && layout.values.iter().all(|column| column.scale.is_identity());
        let (mut cursor, mut costs, mut late) = (table.data, vec![0.0; centres.len()], LateSamples::default());
        let (mut order, missing) = (RowOrder::default(), self.get_missing_rule());
        let mut read_rows = || loop {
            let (mut lookahead, mut line) = (cursor, cursor.line);
            let fast_x =
                has_fast_path.then(|| parser.parse_x(&lookahead.read_numbers(layout.decimal, &mut costs)?, b""));
            let row_x = if let Some(x) = fast_x.flatten() {
                (cursor, self.row.width) = (lookahead, 0);
                RowX::Value(x)
            } else {
                if !cursor.read_row(&mut self.row)? {
                    return Ok(());
                }
                let Some(row_x) = self.read_x()? else { continue };
                for (cost, column) in costs.iter_mut().zip(&layout.values) {
                    *cost = parser.parse_cost(&self.row, column)?.unwrap_or(MISSING_COST);
                }
                line = self.row.line;
                row_x
            };
            let x = match row_x {
                RowX::Value(x) => self.resolver.resolve(layout.axis, x, order.last_x()),
                RowX::Label if self.skip_summary_row(|| equals_column_sums(profile, &centres, &costs)) => continue,
                RowX::Label => add_label(self.row.cell(layout.x), profile.len(), profile)?,
            };
            if layout.axis != Axis::Labels && costs.iter().all(|cost| cost.is_nan()) {
                self.report.gap_xs.push(x);
                continue;
            }
            order.add(RowPosition { x, line }, profile);
            let entries = centres.iter().copied().zip(costs.iter().copied());
            // Many tables are mostly zeros, which are not stored. The first row keeps them, to list every centre.
            if costs.iter().all(|cost| cost.abs() > 0.0) {
                profile.push_or_defer(x, entries, &mut late)?;
            } else if missing != MissingCells::Zero {
                profile.push_or_defer(x, entries.filter(|(_, cost)| !cost.is_nan()), &mut late)?;
            } else if profile.is_empty() {
                profile.push_or_defer(x, entries.map(replace_missing_with_zero), &mut late)?;
            } else {
                profile.push_or_defer(x, entries.filter(|(_, cost)| cost.abs() > 0.0), &mut late)?;
            }
        };
        let result = read_rows();
        profile.insert(&mut late)?;
        apply_missing(profile, &mut self.report.gap_xs, missing)?;
        self.report.is_sorted_on_read = !order.is_ascending();
        self.report.restart_line = order.find_restart();
        (self.report.row_count, self.report.duplicate_count) = (order.row_count, order.count_duplicates());
        result
    }

    /// The rule for empty cells. Runs are not joined, so they have no gaps.
    fn get_missing_rule(&self) -> MissingCells {
        let TableLayout { missing, axis, .. } = self.parser.layout;
        missing.filter(|&missing| missing != MissingCells::Gap || *axis != Axis::Labels).unwrap_or_default()
    }

    /// Checks the current row against the layout and parses its x. Returns `None` if the row is not data: a repeated
    /// header, a footnote or a summary.
    #[inline]
    fn read_x(&mut self) -> Result<Option<RowX>, ParseError> {
        let (parser @ CellParser { table, layout, .. }, row) = (self.parser, &self.row);
        let width = table.columns.last().map_or(0, |last| last + 1);
        if row.cells.len() > width {
            let cause = format_args!(
                "the row has {} cells, but the table has {width} columns; a cell that contains the separator needs quotes",
                row.cells.len()
            );
            return Err(ParseError::on_line(row.line, cause));
        }
        if parser.is_provisional && !self.conforms_to_column_types(width) {
            return Err(create_layout_mismatch());
        }
        let time_cell = match layout.axis {
            Axis::Dates { time_column: Some(column), .. } => row.cell(column),
            _ => b"",
        };
        let cell = row.cell(layout.x);
        match parser.parse_x(cell, time_cell) {
            Some(x) => return Ok(Some(RowX::Value(x))),
            None if row.cells == table.header.cells => {}
            None if (row.width == 1 && table.header.width > 1) || row.cells.iter().all(|cell| is_missing(cell)) => {
                self.report.footnotes.add(row.line)
            }
            None if layout.axis == Axis::Labels => return Ok(Some(RowX::Label)),
            None if [cell, row.cell(table.columns[0])].iter().any(|cell| headings::is_summary(&decode_name(cell))) => {
                self.report.first_summary_line.get_or_insert(row.line);
            }
            None if table.columns[1..].iter().all(|&column| is_missing(row.cell(column))) => {
                self.report.footnotes.add(row.line)
            }
            None => {
                let (column, cause) = match layout.axis {
                    Axis::Dates { format, time_column: Some(column) } if format.parse(cell).is_some() => {
                        (column, "is not a time of day")
                    }
                    axis if axis.is_numeric() => (layout.x, "is not a number like the other cells of the column"),
                    _ => (layout.x, "is not a date or time in the format of the other cells"),
                };
                return Err(parser.create_error(row, column, cause));
            }
        }
        Ok(None)
    }

    /// Whether the cells of the current row that have no role have the types that the layout assumes.
    fn conforms_to_column_types(&self, width: usize) -> bool {
        let CellParser { table, layout, .. } = self.parser;
        let conforms = |&(column, cell_type): &(usize, ColumnType)| {
            let cell = self.row.cell(column);
            is_missing(cell)
                || (cell_type != ColumnType::Empty && is_quantity(cell) == (cell_type == ColumnType::Number))
        };
        let is_known = |column| self.row.cell(column).is_empty() || table.columns.binary_search(&column).is_ok();
        layout.unused.iter().all(conforms) && (table.columns.len() == width || (0..width).all(is_known))
    }

    /// Whether the current row has a label such as `Total` and is therefore skipped. In an export, a run can have
    /// that name, so the row is skipped only if `equals_sum` also holds.
    fn skip_summary_row(&mut self, equals_sum: impl FnOnce() -> bool) -> bool {
        let CellParser { table, layout, .. } = self.parser;
        let label = decode_name(self.row.cell(layout.x));
        let has_other_rows = || table.rows().any(|row| !headings::is_summary(&decode_name(row.cell(layout.x))));
        let is_summary = !table.is_literal
            && headings::is_summary(&label)
            && if is_export(table) {
                is_total_name(&label) && (self.report.first_summary_line.is_some() || equals_sum())
            } else {
                self.report.first_summary_line.is_some() || has_other_rows()
            };
        if is_summary {
            self.report.first_summary_line.get_or_insert(self.row.line);
        }
        is_summary
    }
}

#[inline]
fn replace_missing_with_zero((centre, cost): (CentreId, f64)) -> (CentreId, f64) {
    (centre, if cost.is_nan() { 0.0 } else { cost })
}

/// Whether `costs` are the sums of `centres` over the samples of `profile`, of which there are at least two.
fn equals_column_sums(profile: &Profile, centres: &[CentreId], costs: &[f64]) -> bool {
    let mut sums = vec![0.0; profile.centre_index_bound()];
    profile.centre_stats(profile.indices()).iter().for_each(|stats| sums[stats.centre.index()] = stats.sum);
    profile.len() >= 2
        && centres.iter().zip(costs).all(|(centre, cost)| (sums[centre.index()] - cost).abs() <= 1e-9 * cost.abs())
}

/// The error that ends a build with a provisional layout. It is never shown.
fn create_layout_mismatch() -> ParseError {
    ParseError::new("a row does not conform to the provisional layout")
}

/// Adds the marker that names run `index`, and returns its x.
fn add_label(label: &[u8], index: usize, profile: &mut Profile) -> Result<f64, ParseError> {
    profile.mark(index as f64, unescape_name(label))?;
    Ok(index as f64)
}
