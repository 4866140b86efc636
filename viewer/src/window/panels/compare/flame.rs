//! The differential flame graph of two runs.

use std::sync::{Arc, Mutex, PoisonError};

use costgraph_core::{Span, Style, document::FlameComparer, flame::FlameFocus};
use costgraph_render::EguiRenderer;
use egui::Ui;

use super::runs::{ComparedRun, RunKey};
use crate::{
    search_query::SearchQuery,
    window::{
        job::{Job, Priority},
        pane::{FlamePlot, SampleVersion, TreeResult},
        widgets::controls,
    },
};

type DiffRequest = ([RunKey; 2], (FlameFocus, SearchQuery));

pub struct FlameDiff {
    pub plot: FlamePlot,
    job: Job<DiffRequest, [SampleVersion; 2], TreeResult>,
    /// Only the worker uses it. It makes the comparison of growing runs incremental.
    comparer: Arc<Mutex<FlameComparer>>,
}

impl FlameDiff {
    pub fn new(renderer: &EguiRenderer, style: &Style) -> Self {
        let job = Job::new("differential flame graph", Priority::Low);
        Self { plot: FlamePlot::new(renderer, style), job, comparer: Arc::default() }
    }

    #[cfg(test)]
    pub fn tree(&self) -> Option<&costgraph_core::flame::FlameTree> {
        self.job.output()?.as_ref().as_ref().ok()
    }

    /// Fills `ui`. `highlight` is the centre that is hovered in the table.
    pub fn show(&mut self, ui: &mut Ui, runs: [ComparedRun; 2], highlight: Option<&str>) {
        let rect = self.plot.show_bar(ui, |ui, settings| {
            controls::add_separator(ui);
            if ui.selectable_label(false, "Graph of all runs").clicked() {
                settings.shown = Some(false);
            }
        });
        let (request, comparer) =
            ((runs.each_ref().map(ComparedRun::key), self.plot.get_request()), self.comparer.clone());
        let versions = runs.each_ref().map(|run| run.snapshot.sample_version());
        self.job.update(ui.ctx(), &request, versions, move |(_, (focus, query)), _| {
            let mut comparer = comparer.lock().unwrap_or_else(PoisonError::into_inner);
            let tree = comparer.compare(runs.each_ref().map(ComparedRun::inputs), [Span::All; 2], &focus);
            tree.map(|tree| query.mark_matches(tree)).map_err(|error| error.to_string())
        });
        self.plot.graph.controller.view.highlight = highlight.map(String::from);
        self.plot.show_tree(ui, rect, (self.job.output().map(|tree| &**tree), self.job.is_outdated()), false);
    }
}
