//! The file formats that graphs are exported in.

use std::{
    io::{self, Write},
    path::Path,
};

use costgraph_core::export::{Export, FlameExport, Format};
use costgraph_render::offscreen::Gpu;

/// One of the library's formats, or PNG, which needs the renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Png,
    Core(Format),
}

impl ExportFormat {
    pub const HTML: Self = Self::Core(Format::Html);

    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Png).chain(Format::ALL.map(Self::Core))
    }

    /// The format that the extension of `path` names.
    pub fn from_path(path: &Path) -> Result<Self, String> {
        let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        Format::from_path(path).map(Self::Core).or(is_png.then_some(Self::Png)).ok_or_else(|| {
            let extensions: Vec<_> = Self::all().map(|format| format!(".{}", format.extension())).collect();
            format!("{} does not end in one of {}", path.display(), extensions.join(" "))
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Core(format) => format.extension(),
        }
    }

    /// Whether it holds the samples of one profile rather than a picture.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Core(format) if format.is_data())
    }

    /// Fails if this machine cannot write the format. Only PNG needs a graphics adapter.
    pub fn check_available(self) -> io::Result<()> {
        if self == Self::Png { Gpu::new().map(drop).map_err(to_adapter_error) } else { Ok(()) }
    }

    /// Writes `export` in this format.
    pub fn write(self, export: &Export<'_>, out: &mut dyn Write) -> io::Result<()> {
        if let Self::Core(format) = self {
            return export.write(format, out);
        }
        let panels = export.arrange()?;
        let graphs: Vec<_> = panels.iter().map(|(panel, viewport)| (panel.profile, &panel.view, *viewport)).collect();
        let image = Gpu::new().and_then(|gpu| gpu.draw_all(&graphs, &export.style));
        image.map_err(to_adapter_error)?.write_png(out)
    }

    /// Writes the flame graph `export` in this format.
    pub fn write_flame_graph(self, export: &FlameExport, out: &mut dyn Write) -> io::Result<()> {
        if let Self::Core(format) = self {
            return export.write(format, out);
        }
        let (view, viewport) = export.arrange()?;
        let image = Gpu::new().and_then(|gpu| gpu.draw_flame_graph(&export.tree, &view, &export.style, viewport));
        image.map_err(to_adapter_error)?.write_png(out)
    }
}

fn to_adapter_error(error: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{error}. An .svg or a .pdf needs no adapter"))
}
