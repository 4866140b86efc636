//! Parsing and serialising a board as TOML.

use anyhow::{Context, anyhow, bail, ensure};

use super::{comments, model::Board};

/// The value of the `format` key, which identifies a board regardless of its file name.
pub const FORMAT: &str = "costgraph board";
/// Incremented when an older costgraph would misread a board. New keys alone do not change it.
const VERSION: i64 = 1;
/// Each graph has a reader thread and GPU caches.
const MAX_GRAPHS: usize = 256;

impl Board {
    /// Parses a board. An error names the line and the cause.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let add_line_number = |error: toml::de::Error| match error.span().and_then(|span| text.get(..span.start)) {
            Some(before) => anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message()),
            None => anyhow!("{}", error.message()),
        };
        // Check the version first, because a newer version may change the type of a key.
        let table: toml::Table = text.parse().map_err(add_line_number)?;
        let format = table.get("format").and_then(toml::Value::as_str);
        ensure!(format == Some(FORMAT), "it is not a board, which has the line: format = {FORMAT:?}");
        match table.get("version").and_then(toml::Value::as_integer) {
            Some(1..=VERSION) => {}
            Some(version) if version > VERSION => {
                bail!("the board is of version {version}, and this costgraph reads up to version {VERSION}; upgrade it")
            }
            _ => bail!("a board needs the line: version = {VERSION}"),
        }
        let mut board: Self = toml::from_str(text).map_err(add_line_number)?;
        board.unknown_keys.retain(|key, _| !matches!(key, "format" | "version"));
        board.validate()?;
        Ok(board)
    }

    /// Serialises the board, with the comments of `previous_text`.
    pub fn to_toml(&self, previous_text: Option<&str>) -> Result<String, toml::ser::Error> {
        let body = toml::to_string(self)?;
        let separator = if body.starts_with('[') { "\n" } else { "" };
        let text = format!("format = {FORMAT:?}\nversion = {VERSION}\n{separator}{body}");
        Ok(previous_text.and_then(|previous| comments::copy_comments(previous, &text)).unwrap_or(text))
    }

    /// Checks the limits, and the constraints that involve several keys.
    pub(super) fn validate(&self) -> anyhow::Result<()> {
        let graphs = || self.columns.iter().flat_map(|column| &column.graphs);
        ensure!(
            graphs().count().max(self.columns.len()) <= MAX_GRAPHS,
            "it has more than the limit of {MAX_GRAPHS} graphs or columns"
        );
        graphs().try_for_each(|graph| graph.validate().with_context(|| format!("the graph of {}", graph.source.0)))
    }
}
