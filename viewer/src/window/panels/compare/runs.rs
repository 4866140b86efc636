//! The open graphs, as runs to compare.

use std::sync::Arc;

use costgraph_core::{formats::Document, stacks::Selection};
use egui::Id;

use crate::window::{
    columns::PaneColumns,
    pane::{Epoch, PaneSnapshot},
};

/// The snapshot of a pane that has samples.
#[derive(Clone)]
pub struct ComparedRun {
    /// Unique among the runs.
    pub name: String,
    pub pane_id: Id,
    pub snapshot: Arc<PaneSnapshot>,
}

/// Identifies a run and its selection.
pub type RunKey = (Id, Epoch, Selection);

impl ComparedRun {
    pub fn key(&self) -> RunKey {
        (self.pane_id, self.snapshot.epoch(), self.snapshot.selection.clone())
    }

    /// The arguments with which the library aligns and compares runs.
    pub fn inputs(&self) -> (&Document, &Selection) {
        (&self.snapshot.document, &self.snapshot.selection)
    }
}

/// Returns the graphs that have finished loading and have samples.
pub fn collect_runs(columns: &PaneColumns) -> Vec<ComparedRun> {
    let panes: Vec<_> = (columns.panes())
        .filter(|pane| !pane.snapshot().profile.is_empty() && !pane.snapshot().profile.is_loading())
        .collect();
    let mut runs: Vec<_> = (panes.iter())
        .map(|pane| ComparedRun { name: pane.source.name.clone(), pane_id: pane.id, snapshot: pane.snapshot().clone() })
        .collect();
    // Only one source that is open twice has the same name in two panes.
    for index in 1..runs.len() {
        if runs[..index].iter().any(|other| other.name == runs[index].name) {
            runs[index].name += &format!(" ({})", index + 1);
        }
    }
    runs
}
