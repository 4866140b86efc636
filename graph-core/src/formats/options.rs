//! Options for inputs whose content does not determine how to read them.

use std::{fmt, str::FromStr};

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use crate::Choice;

/// How to read an input. By default, everything is inferred from the content.
///
/// A column is identified by its heading, or as `column N`, counted from 1. All options but
/// `encoding` apply only to tables.
///
/// ```
/// use costgraph_core::formats::{Document, ReadOptions};
///
/// let mut options = ReadOptions::default();
/// options.name_column = Some("pid".into());
/// let mut document = Document::default();
/// document.read(&b"time,pid,rss\n0,4001,100\n0,4002,300\n"[..], &mut *options.create_reader())?;
/// assert!(document.profile.find("4001").is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The encoding of text that has no byte order mark. The default is UTF-8.
    pub encoding: Option<TextEncoding>,
    /// The column that holds x.
    pub x_column: Option<String>,
    /// The column that holds the centre names of a long table.
    pub name_column: Option<String>,
    /// The columns that hold costs. If it is empty, they are inferred.
    pub value_columns: Vec<String>,
    /// The time zone of dates that have no UTC offset. The default is UTC.
    pub time_zone: Option<TimeZone>,
    /// What an empty cell beside filled ones means. By default it is 0, except in a long table whose series are
    /// unaligned.
    pub missing: Option<MissingCells>,
    /// Whether the headings and row labels of a table are plain names, as in an export. No column or row is then
    /// taken for a total or an id, and no heading for a unit.
    pub is_literal: bool,
}

/// What an empty cell beside filled ones means. In a long table, an absent row counts as an empty cell. A row with no
/// cost at all is always a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MissingCells {
    /// The centre costs 0.
    #[default]
    Zero,
    /// The centre keeps its previous cost.
    Hold,
    /// The row keeps its filled cells, and has a gap on each side.
    Gap,
}

impl Choice for MissingCells {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Zero, "zero", "The centre costs 0"),
        (Self::Hold, "hold", "The centre keeps its previous cost"),
        (Self::Gap, "gap", "The row has a gap on each side"),
    ];
}

/// A text encoding, parsed from a WHATWG label such as `windows-1251` or `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TextEncoding(pub(super) &'static Encoding);

/// The error for a label that is not a [`TextEncoding`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding {0:?}; expected a WHATWG label such as windows-1252, shift_jis or utf-16le")]
pub struct UnknownEncodingError(String);

impl FromStr for TextEncoding {
    type Err = UnknownEncodingError;

    fn from_str(label: &str) -> Result<Self, Self::Err> {
        Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or_else(|| UnknownEncodingError(label.into()))
    }
}

impl TryFrom<String> for TextEncoding {
    type Error = UnknownEncodingError;

    fn try_from(label: String) -> Result<Self, Self::Error> {
        label.parse()
    }
}

impl fmt::Display for TextEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

impl From<TextEncoding> for String {
    fn from(encoding: TextEncoding) -> Self {
        encoding.to_string()
    }
}
