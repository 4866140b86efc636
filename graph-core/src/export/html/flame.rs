//! A flame graph in an HTML report.

use std::io::{self, Write};

use super::Report;
use crate::{Style, export::FlameExport};

impl Report {
    /// Creates a report with the flame graph `export`, whose title becomes the page's.
    pub fn from_flame_export(export: &FlameExport) -> io::Result<Self> {
        let title = Some(export.tree.title()).filter(|title| !title.is_empty()).unwrap_or("Flame graph");
        let mut report = Self::new(title, &export.style);
        report.flame_graph(&export.clone().with_style(Style { title: false, ..export.style.clone() }))?;
        Ok(report)
    }

    /// Adds a flame graph. Each frame has a tooltip with its whole name and its costs.
    pub fn flame_graph(&mut self, export: &FlameExport) -> io::Result<&mut Self> {
        writeln!(self.body, "<figure class=\"flame\">")?;
        export.write_inline_svg(&mut self.body)?;
        writeln!(self.body, "</figure>")?;
        Ok(self)
    }
}
