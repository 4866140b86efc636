//! A self-contained HTML page.

mod centres;
#[cfg(feature = "formats")]
mod findings;
mod flame;
mod hover;
#[cfg(feature = "formats")]
mod scenario;
mod table;

#[cfg(feature = "formats")]
pub use {findings::ReportRun, scenario::ScenarioOptions};

use std::io::{self, Write};

use super::{Cell, Export, MAX_SIDE, Panel, arrangement, markup::escape_markup, vector::svg};
use crate::{Style, Theme, Unit};

/// Forbids the page to load any resource.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// One HTML page that works offline, built from top to bottom. All text is escaped.
///
/// ```
/// use costgraph_core::{Profile, Style, Unit, View, export::{Cell, Export, Report}};
///
/// let (profile, style) = (Profile::new(), Style::default());
/// let export = Export::new(&profile, View::new()).with_style(style.clone());
///
/// let mut report = Report::new("Nightly runs", &style);
/// report.heading("Startup").graphs(&export)?.centres(&export.panels[0])?;
/// report.heading("Budgets").table(&["name", "limit"], [vec![Cell::text("heap"), Cell::figure(4e9, &Unit::Bytes)]])?;
/// report.write(&mut Vec::new())?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Report {
    title: String,
    style: Style,
    body: Vec<u8>,
}

impl Report {
    /// The style sheet of the page, for a host that embeds its [body](Self::into_body). It needs the
    /// [theme variables](Self::format_theme_variables).
    pub const STYLESHEET: &str = include_str!("report.css");

    /// The script of the page. It runs after the body, and needs a hidden `div` whose ID is `tooltip`.
    pub const SCRIPT: &str = include_str!("report.js");

    /// Creates a page that has only a title, with the theme and the centre colours of `style`.
    pub fn new(title: impl Into<String>, style: &Style) -> Self {
        Self { title: title.into(), style: style.clone(), body: Vec::new() }
    }

    /// Creates a report with the graphs of `export`, and a table for each.
    pub fn from_export(export: &Export<'_>) -> io::Result<Self> {
        let title = Some(export.join_titles()).filter(|title| !title.is_empty());
        let mut report = Self::new(title.unwrap_or("Profile".into()), &export.style);
        if let [Panel { profile, .. }] = &export.panels[..] {
            // The page heading replaces the graph's title.
            let meta = &profile.meta;
            let unit = if let Unit::Named(unit) = &meta.y_unit { unit.as_str() } else { "" };
            [unit, &meta.subtitle].into_iter().filter(|text| !text.is_empty()).for_each(|text| _ = report.text(text));
            report.graphs(&export.clone().with_style(Style { title: false, ..export.style.clone() }))?;
        } else {
            report.graphs(export)?;
        }
        for panel in &export.panels {
            report.heading(if export.panels.len() == 1 { "Centres" } else { &panel.profile.meta.title });
            report.centres(panel)?;
        }
        Ok(report)
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.body.extend(format!("<h2>{}</h2>\n", escape_markup(text)).bytes());
        self
    }

    fn subheading(&mut self, text: &str) -> &mut Self {
        self.body.extend(format!("<h3>{}</h3>\n", escape_markup(text)).bytes());
        self
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.body.extend(format!("<p>{}</p>\n", escape_markup(text)).bytes());
        self
    }

    /// Adds a picture with a tooltip that shows the name and the cost of the band under the pointer.
    pub fn graphs(&mut self, export: &Export<'_>) -> io::Result<&mut Self> {
        /// The page's width, and the height of a row of two graphs in it.
        const ROW_SIZE: [u32; 2] = [1280, 480];
        let mut export = export.clone();
        if export.size.is_none() && export.panels.len() > 1 {
            export.columns.get_or_insert(2);
            let [_, rows] = arrangement::compute_grid(&export);
            export.size = Some([ROW_SIZE[0], ROW_SIZE[1].saturating_mul(rows).min(MAX_SIDE)]);
        }
        let (mut drawing, mut plots) = (export.create_blank_drawing(), Vec::new());
        for (panel, viewport) in export.arrange()? {
            let layout = drawing.add_graph(&panel, &export.style, viewport)?;
            plots.push(hover::serialize_tooltip_data(&layout, panel.profile, &export.style)?);
        }
        writeln!(self.body, "<figure>")?;
        svg::write(&mut self.body, &drawing, true)?;
        // Escape `<`, so that a name cannot close the script element.
        let plots = plots.join(",").replace('<', r"\u003c");
        writeln!(self.body, "<script type=\"application/json\">[{plots}]</script>\n</figure>")?;
        Ok(self)
    }

    /// Adds a table that can be sorted by any column, and searched by its text.
    pub fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> io::Result<&mut Self> {
        table::write(&mut self.body, headings, rows.into_iter())?;
        Ok(self)
    }

    /// The CSS declarations for `:root` that give the page the colours of `theme`.
    pub fn format_theme_variables(theme: &Theme) -> String {
        let Theme { background, text, muted, grid, axis, panel, accent, .. } = theme;
        let scheme = if background.lightness() < 0.5 { "dark" } else { "light" };
        format!(
            "color-scheme: {scheme}; --background: {background}; --text: {text}; --muted: {muted}; --grid: {grid}; --axis: {axis}; --panel: {panel}; --accent: {accent};"
        )
    }

    /// The HTML of the sections so far, without the page around them.
    pub fn into_body(self) -> String {
        String::from_utf8_lossy_owned(self.body)
    }

    /// Writes the page.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (title, variables) = (escape_markup(&self.title), Self::format_theme_variables(&self.style.theme));
        let (stylesheet, script) = (Self::STYLESHEET, Self::SCRIPT);
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{CONTENT_SECURITY_POLICY}">
<title>{title}</title>
<style>
:root {{ {variables} }}
{stylesheet}</style>
<main>
<h1>{title}</h1>
"#
        )?;
        out.write_all(&self.body)?;
        writeln!(out, "</main>\n<div id=\"tooltip\" hidden></div>\n<script>\n{script}</script>\n</html>")
    }
}
