//! Recognises the tables that the CSV exporter writes.
//!
//! The headings of an export are centre names. A centre can be called `Total`, `time` or `cache (MB)`, so the
//! heuristics for headings must not apply to it. An export has no marker, but it has a strict form.

use super::{
    dates::DateFormat,
    headings,
    numbers::DecimalSeparator,
    rows::{Row, RowCursor},
    table::{Table, unescape_name},
};
use crate::{
    Kind, Profile, Unit,
    csv_names::EXPORTED_X_HEADINGS,
    formats::{ParseError, fields::parse_number},
};

/// Appended to a message about a rule that would misread an export.
pub(super) const LITERAL_ADVICE: &str = "if the table is a costgraph export, pass --literal to read it as written";

/// Parses the x of row `index` of an export whose x heading is `heading`.
fn parse_x(heading: &[u8], cell: &[u8], index: usize) -> Option<f64> {
    match heading {
        b"run" => Some(index as f64),
        b"time" if cell.ends_with(b"Z") => Some(DateFormat::Iso.parse(cell)?.to_unix_times(None)?[0]),
        b"time" => None,
        _ => parse_number(cell),
    }
}

/// Whether `table` has the form of an export: comma-separated with line feeds, a unit name as the x heading,
/// ascending x, a plain number in every other cell of a row that is not a gap, and columns in descending order of size. A long export is
/// recognised by its heading `centre`.
pub(super) fn is_export(table: &Table<'_>) -> bool {
    table.is_literal
        || *table.is_export.get_or_init(|| {
            let heading = table.heading(0);
            let is_unit_name = EXPORTED_X_HEADINGS.contains(&&*heading)
                || (heading.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
                    && !headings::is_x(&heading)
                    && !headings::is_row_index(&heading)
                    && !headings::is_identifier(&heading));
            let has_export_syntax = table.data.separator == b','
                && (table.header.line, table.data.line) == (1, 2)
                && table.text.ends_with(b"\n")
                && !table.text.ends_with(b"\r\n");
            let is_long = table.header.width == 3 && table.header.cell(1) == b"centre";
            is_unit_name && has_export_syntax && (is_long || has_descending_columns(table).unwrap_or(false))
        })
}

/// Whether the columns are in descending order of sum or of integral, one of which is the size of a centre.
/// Returns `None` if a row is not in the exporter's form.
fn has_descending_columns(table: &Table<'_>) -> Option<bool> {
    const ROUNDING_TOLERANCE: f64 = 1e-6;
    let [mut sums, mut integrals, mut costs, mut previous_costs] =
        std::array::from_fn(|_| vec![0.0; table.header.width - 1]);
    let (mut cursor, mut previous_x, mut index, mut has_duration) = (table.data, None, 0, false);
    while !cursor.remaining_text().is_empty() {
        let x = parse_x(table.header.cell(0), &cursor.read_numbers(DecimalSeparator::Point, &mut costs)?, index)?;
        if index > 0 && costs.iter().all(|cost| cost.is_nan()) {
            previous_x = None;
            continue;
        }
        let step = x - previous_x.replace(x).unwrap_or(x);
        has_duration |= step > 0.0;
        if step < 0.0 {
            return None;
        }
        for (((sum, integral), cost), previous_cost) in
            sums.iter_mut().zip(&mut integrals).zip(&costs).zip(&previous_costs)
        {
            *sum += cost;
            *integral += step * (cost + previous_cost);
        }
        std::mem::swap(&mut costs, &mut previous_costs);
        index += 1;
    }
    // An empty cell makes its column's size NaN, which fails every comparison.
    let is_descending =
        |sizes: &[f64]| sizes.is_sorted_by(|left, right| left.abs() >= right.abs() * (1.0 - ROUNDING_TOLERANCE));
    Some(is_descending(&sums) || (has_duration && is_descending(&integrals)))
}

/// Whether `text` starts like the export of a profile without centres, which has only the x column.
pub(super) fn is_x_only(text: &[u8]) -> bool {
    let mut rows = RowCursor::new(text, b',').iter().map(|(_, row)| row);
    EXPORTED_X_HEADINGS.iter().any(|heading| {
        let is_x = |row: Row<'_>| row.width == 1 && parse_x(heading.as_bytes(), row.cell(0), 0).is_some();
        matches!(text.strip_prefix(heading.as_bytes()), Some([b'\n' | b'\r', ..])) && rows.by_ref().skip(1).all(is_x)
    })
}

/// Reads a table for which [`is_x_only`] is true as samples without costs.
pub(super) fn read_x_only(text: &[u8], profile: &mut Profile) -> Result<(), ParseError> {
    let mut rows = RowCursor::new(text, b',').iter().map(|(_, row)| row);
    let header = rows.next().unwrap_or_default();
    (profile.meta.kind, profile.meta.x_unit) = match header.cell(0) {
        b"run" => (Kind::Runs, Unit::Plain),
        b"time" => (Kind::Levels, Unit::UnixTime),
        b"x" => (Kind::Levels, Unit::Plain),
        heading => (Kind::Levels, Unit::from_name(&unescape_name(heading))),
    };
    for (index, row) in rows.enumerate() {
        let x = parse_x(header.cell(0), row.cell(0), index).unwrap_or_default();
        profile.push_ids(x, []).map_err(|error| ParseError::on_line(row.line, error))?;
        if profile.meta.kind == Kind::Runs {
            profile.mark(x, unescape_name(row.cell(0)))?;
        }
    }
    Ok(())
}
