//! Pictures, reports and data as files, with no GPU. The same input gives the same bytes.
//!
//! ```
//! use costgraph_core::{Profile, View, export::{Export, Format}};
//!
//! let mut profile = Profile::new().with_title("heap");
//! profile.push(0.0, [("cache", 1.0e6)])?;
//! profile.push(1.0, [("cache", 3.0e6), ("parser", 1.0e6)])?;
//!
//! let mut svg = Vec::new();
//! Export::new(&profile, View::new()).write(Format::Svg, &mut svg)?;
//! assert!(String::from_utf8(svg)?.contains(">parser</text>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | type | job |
//! | --- | --- |
//! | [`Export`] | one graph, or several side by side, in any [`Format`] |
//! | [`FlameExport`] | a flame graph |
//! | [`OutputFile`] | writes a file atomically |
//! | [`Report`] | an HTML page of any graphs, tables and text |
//! | [`Summary`] | a table of the centres, with formatted values |
//! | [`hp2ps::Chart`] | the bands, pages and `.aux` file of hp2ps |

mod arrangement;
mod data;
mod drawing;
mod error;
mod file;
mod flame;
mod format;
pub mod hp2ps;
mod html;
mod markup;
mod panel;
mod summary;
mod vector;

use std::io::{self, Write};

pub use error::MAX_SIDE;
pub use file::{OutputFile, WriteError};
pub use flame::FlameExport;
pub use format::Format;
pub use html::Report;
#[cfg(feature = "formats")]
pub use html::{ReportRun, ScenarioOptions};
pub use panel::Panel;
pub use summary::{Cell, Summary};

use crate::{Profile, Style, View, Viewport};
use data::{csv, hp};
use drawing::Drawing;
use error::invalid_input_error;

/// One graph, or several side by side, to be written in any [`Format`].
#[derive(Clone, Debug)]
pub struct Export<'a> {
    /// The graphs, in reading order.
    pub panels: Vec<Panel<'a>>,
    /// The style of all graphs. It also gives their shared colours and the background.
    pub style: Style,
    /// The width and height of the whole picture, in pixels, which PDF and PostScript take as
    /// points. By default it grows with the number of graphs.
    pub size: Option<[u32; 2]>,
    /// The number of graphs per row. By default, up to three graphs form one row, and more form a square grid.
    pub columns: Option<u32>,
    /// Pixels per logical point. It scales text and spacing.
    pub scale_factor: f32,
}

impl<'a> Export<'a> {
    /// Creates an export of one graph, in the default style.
    pub fn new(profile: &'a Profile, view: View) -> Self {
        Self::side_by_side([Panel { profile, view }])
    }

    /// Creates an export of several graphs, in the default style. Graphs with equal units share their scales.
    pub fn side_by_side(panels: impl IntoIterator<Item = Panel<'a>>) -> Self {
        Self {
            panels: panels.into_iter().collect(),
            style: Style::default(),
            size: None,
            columns: None,
            scale_factor: 1.0,
        }
    }

    /// Sets the style.
    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Sets the size of the whole picture.
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// Returns each graph's viewport, and its view with the shared scales fixed, so that another back end
    /// can draw the same picture. Fails if a side is 0 or over [`MAX_SIDE`].
    pub fn arrange(&self) -> io::Result<Vec<(Panel<'a>, Viewport)>> {
        arrangement::arrange(self)
    }

    /// Writes the graphs. CSV and `.hp` hold the samples and centres in view of one graph.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match (format, &self.panels[..]) {
            (Format::Svg | Format::Pdf | Format::Ps | Format::Eps, _) => vector::write(format, out, self.draw()?),
            (Format::Html, _) => Report::from_export(self)?.write(out),
            (Format::Csv, [panel]) => csv::write(out, panel),
            (Format::Hp, [panel]) => hp::write(out, panel),
            (Format::Csv | Format::Hp, _) => {
                Err(invalid_input_error(format!("a .{} file holds one profile", format.extension())))
            }
        }
    }

    fn draw(&self) -> io::Result<Drawing> {
        let mut drawing = self.create_blank_drawing();
        for (panel, viewport) in self.arrange()? {
            drawing.add_graph(&panel, &self.style, viewport)?;
        }
        Ok(drawing)
    }

    fn create_blank_drawing(&self) -> Drawing {
        Drawing::new(
            arrangement::compute_size(self),
            self.join_titles(),
            self.style.theme.background,
            self.style.font.clone(),
        )
    }

    fn join_titles(&self) -> String {
        let titles = self.panels.iter().map(|panel| panel.profile.meta.title.as_str());
        titles.filter(|title| !title.is_empty()).collect::<Vec<_>>().join(", ")
    }
}

impl FlameExport {
    /// Writes the graph. CSV and `.hp` cannot hold it.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format != Format::Html {
            return vector::write(format, out, self.draw()?);
        }
        Report::from_flame_export(self)?.write(out)
    }
}
