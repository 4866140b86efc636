//! The user's settings for a flame graph, and for the comparison panel.

use costgraph_core::{Interval, MAX_VALUE, flame::FlameFocus};
use serde::{Deserialize, Serialize};

use super::values::is_default;

/// The `flame` table of a graph or of the comparison.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FlameSettings {
    /// Whether the flame graph is visible. With `None`, the profile and the size of the pane decide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub focus: FlameFocus,
    /// The path of the zoomed frame.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub zoom: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub zooms_callers: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub search: String,
    /// The range that the one in view is compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<StoredRange>,
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

/// The `compare` table of a board.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSettings {
    pub shown: bool,
    /// The earlier and the later run, as indices among all graphs of the board, column by column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<usize>,
    /// The centre that is drawn from all runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centre: Option<String>,
    /// The name of the kind of change that is listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub search: String,
    #[serde(skip_serializing_if = "is_default")]
    pub flame: FlameSettings,
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

/// A finite range of x, serialised as `[from, to]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 2]", into = "[f64; 2]")]
pub struct StoredRange(pub Interval);

impl TryFrom<[f64; 2]> for StoredRange {
    type Error = &'static str;

    fn try_from([from, to]: [f64; 2]) -> Result<Self, Self::Error> {
        let is_valid = -MAX_VALUE <= from && from <= to && to <= MAX_VALUE;
        is_valid.then_some(Self(Interval::new(from, to))).ok_or("expected two numbers in ascending order")
    }
}

impl From<StoredRange> for [f64; 2] {
    fn from(StoredRange(range): StoredRange) -> Self {
        [range.from, range.to]
    }
}
