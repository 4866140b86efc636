//! The user's settings for a centre list.

use serde::{Deserialize, Serialize};

/// Visibility, sort order and width of a centre list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListSettings {
    /// Whether the list is visible. With `None`, the size of the pane decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<bool>,
    pub sort: ListColumn,
    pub reversed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f32>,
}

/// A column of the centre list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ListColumn {
    Name,
    Trend,
    #[default]
    Total,
    Share,
    Peak,
    Growth,
    Leak,
}
