//! Tables in a page.

use std::io::{self, Write};

use crate::export::{Cell, markup::escape_markup};

/// The number of rows that are visible initially. A browser takes seconds to lay out tens of thousands.
const INITIAL_ROW_COUNT: usize = 200;
/// The maximum height of a sparkline point, which is encoded as one digit.
const SPARKLINE_HEIGHT: f32 = 9.0;

pub fn write(out: &mut Vec<u8>, headings: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> io::Result<()> {
    let mut rows = rows.peekable();
    let Some(first) = rows.peek() else { return Ok(()) };
    writeln!(out, r#"<div class="table" data-page="{INITIAL_ROW_COUNT}">"#)?;
    writeln!(out, r#"<input type="search" placeholder="Search" aria-label="Search the table"> <output></output>"#)?;
    write!(out, "<table><thead><tr>")?;
    for (heading, cell) in headings.iter().zip(first) {
        let heading = escape_markup(heading);
        match cell.value {
            Some(_) => write!(out, r#"<th class="numeric"><button>{heading}</button>"#)?,
            None if cell.sparkline.is_empty() => write!(out, "<th><button>{heading}</button>")?,
            None => write!(out, r#"<th class="sparkline">{heading}"#)?,
        }
    }
    writeln!(out, "<tbody>")?;
    for (index, row) in rows.enumerate() {
        write!(out, "<tr{}", if index < INITIAL_ROW_COUNT { "" } else { " hidden" })?;
        if let Some(color) = row.iter().find_map(|cell| cell.swatch) {
            write!(out, r#" style="--color:{color}""#)?;
        }
        write!(out, ">")?;
        row.iter().try_for_each(|cell| write_cell(out, cell))?;
        writeln!(out)?;
    }
    writeln!(out, "</table>\n<button class=\"more\" hidden>Show more</button>\n</div>")
}

fn write_cell(out: &mut Vec<u8>, cell: &Cell) -> io::Result<()> {
    write!(out, "<td")?;
    if let Some(value) = cell.value {
        write!(out, " data-value={:e}", value as f32)?;
    }
    if cell.swatch.is_some() {
        write!(out, " class=swatch")?;
    }
    if let Some(full_text) = &cell.full_text {
        write!(out, " title=\"{}\"", escape_markup(full_text))?;
    }
    if !cell.sparkline.is_empty() {
        // One digit for each point, which the script draws when the row becomes visible.
        let digit = |height: &f32| char::from(b'0' + (height.abs().min(1.0) * SPARKLINE_HEIGHT).round() as u8);
        write!(out, " data-sparkline={}", cell.sparkline.iter().map(digit).collect::<String>())?;
    }
    write!(out, ">{}", escape_markup(&cell.text))
}
