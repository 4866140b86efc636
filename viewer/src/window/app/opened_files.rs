//! What depends on all open files together: distinct names, and a trend in place of many single samples.

use costgraph_core::{Generation, Kind, document::name_runs};
use egui::Id;

use super::Viewer;
use crate::window::{columns::PaneColumns, pane::Pane};

/// Two runs stay side by side, where they can be compared.
const MIN_TREND_RUNS: usize = 3;

#[derive(Default)]
pub struct OpenedFiles {
    /// Whether files always keep a pane each.
    pub keeps_panes: bool,
    /// The panes that were last opened together, until it is known whether they become a trend.
    trend_candidates: Vec<Id>,
    /// The sources as of the last naming.
    named_sources: Vec<Generation>,
}

impl OpenedFiles {
    /// Notes that `panes` are opened together.
    pub(super) fn add(&mut self, panes: &[Pane]) {
        if !self.keeps_panes && panes.len() >= MIN_TREND_RUNS && panes.iter().all(is_file) {
            self.trend_candidates = panes.iter().map(|pane| pane.id).collect();
        }
    }
}

fn is_file(pane: &Pane) -> bool {
    pane.source.address().is_some_and(|address| address.path().is_some())
}

impl Viewer {
    /// Names the panes of files with the same name by their paths.
    pub(super) fn update_pane_names(&mut self) {
        let source_ids = || self.columns.panes().map(|pane| pane.source.id());
        if source_ids().eq(self.opened_files.named_sources.iter().copied()) {
            return;
        }
        self.opened_files.named_sources = source_ids().collect();
        let paths: Vec<_> = self.columns.panes().filter_map(|pane| pane.source.address()?.path()).collect();
        let names = name_runs(&paths);
        self.columns
            .panes_mut()
            .filter(|pane| is_file(pane))
            .zip(names)
            .for_each(|(pane, name)| pane.source.name = name);
    }

    /// Once files that were opened together have loaded, replaces their panes by a trend if each has one sample.
    pub(super) fn merge_single_samples(&mut self) {
        let ids = &self.opened_files.trend_candidates;
        let panes: Vec<_> = ids.iter().filter_map(|&id| self.columns.get(self.columns.find(id)?)).collect();
        if panes.iter().any(|pane| pane.snapshot().is_loading()) {
            return;
        }
        let ids = std::mem::take(&mut self.opened_files.trend_candidates);
        let Some(first) = panes.first().filter(|_| panes.len() == ids.len() && self.board.runs.is_empty()) else {
            return;
        };
        let is_similar_run = |pane: &&Pane| {
            let [document, first] = [pane, first].map(|pane| &pane.snapshot().document);
            let is_single_run = document.profile.len() == 1 && document.profile.meta.kind == Kind::Runs;
            is_single_run
                && (document.format, &document.profile.meta.y_unit) == (first.format, &first.profile.meta.y_unit)
        };
        if !panes.iter().all(is_similar_run) {
            return;
        }
        let runs = panes.iter().filter_map(|pane| pane.source.address().cloned()).collect();
        let (view, selection, flame) =
            (first.plot.graph.controller.view.clone(), first.selection.clone(), first.flame.plot.capture());
        let mut columns = std::mem::take(&mut self.columns.list);
        columns.retain_mut(|column| {
            column.panes.extract_if(.., |pane| ids.contains(&pane.id)).count() == 0 || !column.panes.is_empty()
        });
        self.columns = PaneColumns::new(columns);
        self.add_trend(runs, &view);
        if let Some(trend) = self.columns.active() {
            trend.selection = selection;
            trend.flame.plot.restore(&flame);
        }
        self.ctx.request_repaint();
    }
}
