//! The export file formats.

use std::path::Path;

/// A file format that is written without a GPU. `costgraph-render` writes PNG.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A picture for browsers.
    Svg,
    /// A picture on one page.
    Pdf,
    /// A picture on one PostScript page.
    Ps,
    /// A picture in Encapsulated PostScript.
    Eps,
    /// A report that works offline: the picture with a tooltip, and a table of the centres.
    Html,
    /// The samples, for spreadsheets.
    Csv,
    /// The samples, as a GHC heap profile.
    Hp,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] = [Self::Svg, Self::Pdf, Self::Ps, Self::Eps, Self::Html, Self::Csv, Self::Hp];

    /// Returns the format for the extension of `path`, ignoring case.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Pdf => "pdf",
            Self::Ps => "ps",
            Self::Eps => "eps",
            Self::Html => "html",
            Self::Csv => "csv",
            Self::Hp => "hp",
        }
    }

    /// Whether the format holds the samples of one profile instead of a picture.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Csv | Self::Hp)
    }
}
