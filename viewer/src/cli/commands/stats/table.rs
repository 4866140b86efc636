//! The summary table of `stats`.

use std::{
    collections::HashMap,
    io::{self, Write},
};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{RgbColor, Style};
use costgraph_core::{Color, Profile, analysis::ShortNames, export::Summary};

use super::report::{SortOption, StatsReport};
use crate::text::sanitize;

/// The width of a sparkline in characters.
const SPARKLINE_WIDTH: usize = 16;
/// The characters of a sparkline, from low to high.
const BLOCKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The characters for negative costs, which hang from the top, by ascending magnitude.
const NEGATIVE_BLOCKS: [char; 4] = ['⠉', '⠛', '⠿', '⣿'];

/// Writes the report's centres in its order. Names come last, so that long or wide names cannot misalign the
/// columns. Colours are used only on a terminal, unless the environment overrides that.
pub fn write_summary(
    out: &mut impl Write,
    report: &StatsReport<'_>,
    profile: &Profile,
    summary: &Summary,
) -> io::Result<()> {
    let is_styled = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let styled = |style: Style| if is_styled { style } else { Style::new() };
    let (bold, dim) = (styled(Style::new().bold()), styled(Style::new().dimmed()));
    if !report.title.is_empty() {
        writeln!(out, "{bold}{}{bold:#}", sanitize(report.title))?;
    }
    writeln!(out, "{}", sanitize(&summary.headline))?;
    if report.centres.is_empty() {
        return Ok(());
    }

    let by_name: HashMap<_, _> = summary.list.rows().iter().map(|row| (profile.name(row.centre), row)).collect();
    let mut rows: Vec<_> = (report.centres.iter())
        .filter_map(|centre| by_name.get(&*centre.name).map(|&row| (centre, row)))
        .map(|(centre, row)| {
            (centre, row, summary.format_row(row).into_iter().map(|cell| cell.text).collect::<Vec<_>>())
        })
        .collect();
    let mut headings: Vec<_> = summary.headings().into_iter().map(String::from).collect();
    if matches!(report.sort, SortOption::Leak) && summary.samples > 1 {
        headings.push("leak".into());
        rows.iter_mut().for_each(|(centre, _, cells)| cells.push(format!("{:.0}", 100.0 * centre.leak)));
    }
    let width = |column: usize| {
        let cells = rows.iter().map(|(.., cells)| &cells[column]).chain([&headings[column]]);
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let aligned = |cells: &[String]| -> String {
        cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:>width$}  ")).collect()
    };

    let short_names = ShortNames::new(report.centres.iter().map(|centre| &*centre.name));
    let has_history = summary.samples > 1;
    let history = if has_history { format!("{:SPARKLINE_WIDTH$}  ", "history") } else { String::new() };
    writeln!(out, "\n{dim}{}{history}centre{dim:#}", aligned(&headings))?;
    for (centre, row, cells) in &rows {
        write!(out, "{}", aligned(cells))?;
        if has_history {
            let Color { r, g, b, .. } = centre.color.parse().unwrap_or_default();
            let style = styled(RgbColor(r, g, b).on_default());
            write!(
                out,
                "{style}{}{style:#}  ",
                format_sparkline(&summary.list.compute_sparkline(row.centre, SPARKLINE_WIDTH))
            )?;
        }
        writeln!(out, "{}", sanitize(&short_names.get(&centre.name)))?;
    }
    Ok(())
}

/// A cost of 0 or a gap is a space, so that it differs from a small cost.
fn format_sparkline(heights: &[f32]) -> String {
    let select_block = |&height: &f32| {
        let blocks: &[char] = if height < 0.0 { &NEGATIVE_BLOCKS } else { &BLOCKS };
        if height == 0.0 { ' ' } else { blocks[((height.abs() * blocks.len() as f32) as usize).min(blocks.len() - 1)] }
    };
    let blocks: String = heights.iter().map(select_block).collect();
    format!("{blocks:SPARKLINE_WIDTH$}")
}

/// Writes the reader's notes on how it interpreted the input.
pub fn write_notes(out: &mut impl Write, notes: &[String]) -> io::Result<()> {
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes.iter().try_for_each(|note| writeln!(out, "note: {}", sanitize(note)))
}
