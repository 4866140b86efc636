//! One graph of a board.

use anyhow::bail;
use costgraph_core::{Legend, Mode, Order, Scale, Span, View, Visibility, stacks::Selection};
use serde::{Deserialize, Serialize};

use super::{
    flame_settings::{FlameSettings, StoredRange},
    list_settings::ListSettings,
    source_path::SourcePath,
    values::{PositiveNumber, is_default},
};
use crate::input::InputOptions;

/// A source, with its view and selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub source: SourcePath,
    /// Whether the graph shows the trend of the board's runs. If so, `source` is the first run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trend: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<PositiveNumber>,
    /// The range that the tables and the flame graph describe, if not the one in view.
    #[serde(skip_serializing_if = "Option::is_none")]
    selected: Option<StoredRange>,
    #[serde(default)]
    mode: Mode,
    #[serde(default, skip_serializing_if = "is_default")]
    scale: Scale,
    #[serde(default, skip_serializing_if = "is_default")]
    log: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    order: Order,
    #[serde(default, skip_serializing_if = "is_default")]
    pub legend: Legend,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solo: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub list: ListTable,
    #[serde(default, skip_serializing_if = "is_default")]
    pub flame: FlameSettings,
    /// How `source` is decoded and interpreted.
    #[serde(default, skip_serializing_if = "InputOptions::is_empty")]
    pub input: InputOptions,
    #[serde(flatten)]
    pub selection: Selection,
    /// Must be the last field, so that it receives only the keys that no other field takes.
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

/// The `list` table of a graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListTable {
    #[serde(flatten)]
    pub settings: ListSettings,
    #[serde(flatten)]
    pub unknown_keys: toml::Table,
}

impl Graph {
    /// Creates a graph of `source` with the settings of `view` and an empty selection.
    pub fn new(source: SourcePath, view: &View) -> Self {
        let keep_finite = |x: f64| x.is_finite().then_some(x);
        let (from, to, last) = match view.span {
            Span::All => (None, None, None),
            Span::Last(length) => (None, None, Some(PositiveNumber(length))),
            Span::Range { from, to } => (keep_finite(from), keep_finite(to), None),
        };
        Self {
            source,
            trend: false,
            from,
            to,
            last,
            selected: view.selection.and_then(|range| [range.from, range.to].try_into().ok()),
            mode: view.mode,
            scale: view.scale,
            log: view.log,
            order: view.order,
            legend: Legend::default(),
            hidden: view.visibility.hidden.iter().cloned().collect(),
            solo: view.visibility.solo.clone(),
            list: ListTable::default(),
            flame: FlameSettings::default(),
            input: InputOptions::default(),
            selection: Selection::default(),
            unknown_keys: toml::Table::new(),
        }
    }

    /// The view that the graph's keys describe.
    pub fn view(&self) -> View {
        let span = self.last.map_or(Span::between(self.from, self.to), |PositiveNumber(length)| Span::Last(length));
        let visibility = Visibility { hidden: self.hidden.iter().cloned().collect(), solo: self.solo.clone() };
        View {
            span,
            mode: self.mode,
            scale: self.scale,
            log: self.log,
            order: self.order,
            visibility,
            selection: self.selected.map(|range| range.0),
            ..View::new()
        }
    }

    /// Checks the range and the scale.
    pub(super) fn validate(&self) -> anyhow::Result<()> {
        let is_in_range = |x: &f64| x.abs() <= costgraph_core::MAX_VALUE;
        match (self.from, self.to, self.scale) {
            (from, to, _) if !from.iter().chain(&to).all(is_in_range) => bail!("from and to must be numbers"),
            (from, to, _) if self.last.is_some() && from.or(to).is_some() => bail!("last cannot go with from or to"),
            (Some(from), Some(to), _) if from > to => bail!("from is after to"),
            (.., Scale::Fixed { bottom, top }) if !([bottom, top].iter().all(is_in_range) && bottom < top) => {
                bail!("the scale's bottom must be a number below its top")
            }
            _ => Ok(()),
        }
    }
}
