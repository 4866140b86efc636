//! The tables of a board.

use std::{collections::BTreeMap, path::PathBuf};

use costgraph_core::{Theme, TimeZone, stacks::Selection};
use serde::{Deserialize, Serialize};

use super::{
    flame_settings::CompareSettings,
    graph::Graph,
    source_path::SourcePath,
    values::{HexColor, PositiveNumber, is_default, theme_name},
};
use crate::input::InputOptions;

/// The contents of a board file, apart from `format` and `version`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Board {
    #[serde(with = "theme_name", skip_serializing_if = "Option::is_none")]
    pub theme: Option<Theme>,
    #[serde(skip_serializing_if = "is_default")]
    pub link_time: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub link_scale: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source_dir: Option<SourcePath>,
    /// The profiles that a trend is made of, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<SourcePath>,
    /// How the runs are decoded and interpreted.
    #[serde(skip_serializing_if = "InputOptions::is_empty")]
    pub input: InputOptions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<Scenario>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
    #[serde(skip_serializing_if = "is_default")]
    pub compare: CompareSettings,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub colors: BTreeMap<String, HexColor>,
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
    /// The file as it was last read or written: the base of a merge, and the source of comments.
    #[serde(skip)]
    pub(super) file: Option<FileSnapshot>,
}

impl Board {
    /// The time zone for labels: that of the runs, or else of the first graph that has one.
    pub fn find_time_zone(&self) -> Option<TimeZone> {
        let mut graphs = self.columns.iter().flat_map(|column| &column.graphs);
        self.input.time_zone().or_else(|| graphs.find_map(|graph| graph.input.time_zone()))
    }

    /// All source paths. They are absolute in memory and relative in the file.
    pub(super) fn source_paths_mut(&mut self) -> impl Iterator<Item = &mut SourcePath> {
        let graphs = self.columns.iter_mut().flat_map(|column| &mut column.graphs);
        graphs.map(|graph| &mut graph.source).chain(&mut self.runs).chain(&mut self.source_dir)
    }
}

/// A vertical stack of graphs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Column {
    /// The width relative to the other columns. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<PositiveNumber>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub graphs: Vec<Graph>,
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

/// A named selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// Unique within the board.
    pub name: String,
    /// What is selected from each run.
    #[serde(flatten)]
    pub selection: Selection,
    /// Must be the last field, so that it receives only the keys that no other field takes.
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

/// A board's file as it was last read or written.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FileSnapshot {
    pub path: PathBuf,
    pub text: String,
}
