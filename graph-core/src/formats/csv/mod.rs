//! Tables, wide or long, as spreadsheets and scripts write them: CSV, TSV, columns separated by spaces, and JSON lines.
//!
//! ```text
//! seconds,parser,cache        seconds,centre,bytes
//! 0.5,1200,400                0.5,parser,1200
//! ```
//!
//! Reading has four stages:
//!
//! 1. `rows` splits the text into cells, and `table` finds the header and the first data row.
//! 2. `columns` determines the type of each column, and `layout` assigns it a role.
//! 3. `samples` builds the profile from the rows.
//! 4. `ambiguity` rejects a result that has another plausible reading, and `totals` unstacks a total.
//!
//! Before them, `convert` translates the other syntaxes, and adds an x to rows that lack one. `stream` runs the stages
//! on the start of a pipe, and then appends each new row.

mod ambiguity;
mod arrivals;
mod columns;
mod convert;
mod dates;
mod exported;
mod headings;
mod layout;
mod numbers;
mod reader;
mod rows;
mod samples;
mod stream;
mod table;
mod totals;
mod units;

pub use convert::MAX_JSON_KEYS;
pub(super) use {
    arrivals::ArrivalLog,
    convert::{Syntax, is_json_lines, is_reading_stream},
    reader::TableReader,
};

use super::{Document, ParseError, ReadOptions};
use crate::Profile;
use convert::{RowConverter, XSource};
use layout::{Axis, TableLayout};
use rows::RowCursor;
use samples::{BuildReport, SampleBuilder, SeriesTraits};
use table::Table;

/// The provisional layout is inferred from this many rows, plus one cell per `BYTES_PER_PROBED_CELL` of input.
const MIN_PROBED_ROWS: usize = 6;
const BYTES_PER_PROBED_CELL: usize = 1000;

/// Reads the whole of `text`.
fn read_table(
    syntax: Syntax,
    text: &[u8],
    arrivals: &ArrivalLog,
    options: &ReadOptions,
    document: &mut Document,
) -> Result<(), ParseError> {
    let (x_source, options) = XSource::choose(syntax, text, arrivals, false, options);
    if (syntax, x_source) == (Syntax::Delimited, XSource::Own) {
        return read_delimited(text, &options, document);
    }
    let mut converter = RowConverter::new(syntax, text, x_source);
    let rows = converter.convert(text, 0..text.len(), arrivals)?;
    converter.warn(document);
    let mut table = converter.create_table(&rows);
    if table.rows().next().is_none() {
        return Err(ParseError::new("no line has a number"));
    }
    table.is_literal = options.is_literal;
    build_checked(&table, &options, document)?.2
}

fn find_start(text: &[u8]) -> Result<RowCursor<'_>, ParseError> {
    table::detect_separator(text)
        .ok_or_else(|| ParseError::new("the rows have no separator; expected a tab, semicolon, comma or vertical bar"))
}

fn locate_table<'a>(text: &'a [u8], options: &ReadOptions) -> Result<Table<'a>, ParseError> {
    Table::locate(find_start(text)?, usize::MAX, options.is_literal)
}

/// Infers the layout from all rows, and builds the samples. The last result is the error of an invalid row, before
/// which the samples are kept.
fn build_checked(
    table: &Table<'_>,
    options: &ReadOptions,
    document: &mut Document,
) -> Result<(TableLayout, SeriesTraits, Result<(), ParseError>), ParseError> {
    let mut layout = TableLayout::infer(table, options, usize::MAX)?;
    let (report, result) = SampleBuilder::new(table, &layout, false).build(&mut document.profile);
    match finish_document(table, &mut layout, report, options, document) {
        Ok(traits) => Ok((layout, traits, result)),
        Err(error) => Err(result.err().unwrap_or(error)),
    }
}

/// The layout depends on every row, but the first rows nearly always determine it. To avoid a second pass, the
/// samples are built with a provisional layout from those rows, and the builder checks that the other rows conform.
/// If one does not, the layout is inferred from all rows and the samples are built again.
fn read_delimited(text: &[u8], options: &ReadOptions, document: &mut Document) -> Result<(), ParseError> {
    if exported::is_x_only(text) {
        return exported::read_x_only(text, &mut document.profile);
    }
    let start = find_start(text)?;
    let width = start.iter().take(2).map(|(_, row)| row.width).max().unwrap_or(1);
    let probed_rows = MIN_PROBED_ROWS + text.len() / BYTES_PER_PROBED_CELL / width;
    if let Ok(table) = Table::locate(start, probed_rows, options.is_literal)
        && let Ok(mut layout) = TableLayout::infer(&table, options, probed_rows)
        && !layout.needs_all_rows
        && let (report, Ok(())) = SampleBuilder::new(&table, &layout, true).build(&mut document.profile)
    {
        return finish_document(&table, &mut layout, report, options, document).map(drop);
    }
    document.profile.clear();
    build_checked(&Table::locate(start, usize::MAX, options.is_literal)?, options, document)?.2
}

/// Runs the checks that need all samples, and records how the table was read.
fn finish_document(
    table: &Table<'_>,
    layout: &mut TableLayout,
    mut report: BuildReport,
    options: &ReadOptions,
    document: &mut Document,
) -> Result<SeriesTraits, ParseError> {
    let profile: &mut Profile = &mut document.profile;
    if report.is_sorted_on_read && layout.axis == Axis::Numbers && ambiguity::is_version_sequence(table, layout.x) {
        profile.clear();
        layout.axis = Axis::Labels;
        let result;
        (report, result) = SampleBuilder::new(table, layout, false).build(profile);
        result?;
    }
    ambiguity::check_rows(table, layout, &report, options).inspect_err(|_| profile.clear())?;
    document.notes.push(layout.describe(table));
    let can_have_total = options.value_columns.len() < 2 && !report.has_escaped_name && !options.is_literal;
    let total = if can_have_total { totals::unstack_total(table, layout, profile)? } else { None };
    let differs_from_literal = total.is_some()
        || report.first_summary_line.is_some()
        || (options.value_columns.is_empty() && !layout.unused.is_empty())
        || layout.values.iter().any(|column| column.scale.conversion_target().is_some());
    let (total, total_note) = total.unzip();
    document.notes.extend(total_note);
    document.warnings.extend_from_slice(&layout.warnings);
    document.warnings.extend(ambiguity::warn_about_names(table, layout, profile));
    report.write_to(document);
    if differs_from_literal && !options.is_literal && exported::is_export(table) {
        document.notes.push(exported::LITERAL_ADVICE.into());
    }
    Ok(SeriesTraits { total, is_unaligned: report.is_unaligned })
}
