//! The flame graph of a pane: under the graph over time, or in its place if there is one sample.

mod plot;
mod tree_job;

use std::sync::Arc;

use costgraph_core::{Interval, Kind, Style, Unit, flame::FlameFocus, flame::FlameTree, stacks::Selection};
use costgraph_render::{EguiGraph, EguiRenderer};
use egui::{Button, Frame, Panel, Rect, Ui};

pub use self::plot::{FlamePlot, FunctionAction, TreeResult};
use self::tree_job::TreeJob;
use super::{sample_range::find_described_range, snapshot::PaneSnapshot};
use crate::{
    board::{FlameSettings, StoredRange},
    text::sanitize,
    window::{command::Command, widgets::controls},
};

/// By default a graph over time has a flame graph under it in a pane of at least this height.
const MIN_PANE_HEIGHT: f32 = 440.0;
/// The initial height under a graph over time, as a fraction of the height that they share.
const DEFAULT_HEIGHT_FRACTION: f32 = 0.48;
const MIN_HEIGHT: f32 = 100.0;

/// Where a pane shows its flame graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlamePosition {
    #[default]
    Hidden,
    UnderGraph,
    InsteadOfGraph,
}

pub struct FlamePanel {
    pub plot: FlamePlot,
    /// As of the last frame in which the pane was shown.
    pub position: FlamePosition,
    job: TreeJob,
    /// The function that this panel has highlighted in the graph over time.
    highlighted_name: Option<String>,
}

impl FlamePanel {
    pub fn new(renderer: &EguiRenderer, style: &Style) -> Self {
        let (position, job) = Default::default();
        Self { plot: FlamePlot::new(renderer, style), position, job, highlighted_name: None }
    }

    /// The tree on screen.
    pub fn tree(&self) -> Option<&FlameTree> {
        self.job.output().filter(|_| self.position != FlamePosition::Hidden)?.tree.as_ref().ok()
    }

    /// Whether a function has a source to show.
    pub fn has_lines(&self) -> bool {
        self.job.output().is_some_and(|output| output.has_lines)
    }

    /// Whether the keys of the view go to the flame graph rather than to the graph over time.
    pub fn receives_keys(&self) -> bool {
        let is_hovered = self.plot.graph.controller.view.pointer.is_some();
        self.position == FlamePosition::InsteadOfGraph || (self.position == FlamePosition::UnderGraph && is_hovered)
    }

    pub fn run_command(&mut self, command: Command) {
        let plot = &mut self.plot;
        plot.settings.shown = Some(command != Command::FlameGraph || self.position == FlamePosition::Hidden);
        match command {
            Command::InvertFlame if plot.settings.focus == FlameFocus::Inverted => plot.set_focus(FlameFocus::TopDown),
            Command::InvertFlame => plot.set_focus(FlameFocus::Inverted),
            Command::FindFrames => plot.search.focus(),
            _ => {}
        }
    }

    /// Decides the position for a pane of `height`.
    pub fn update_position(&mut self, PaneSnapshot { document, .. }: &PaneSnapshot, height: f32) {
        let (profile, has_calls) =
            (&document.profile, document.stacks.as_ref().is_some_and(|stacks| stacks.has_calls()));
        let is_default_shown = document.prefers_flame_graph()
            || (has_calls && profile.meta.kind != Kind::Runs && height >= MIN_PANE_HEIGHT);
        self.position = match self.plot.settings.shown.unwrap_or(is_default_shown) {
            true if profile.is_empty() => FlamePosition::Hidden,
            true if document.stacks.is_some() && profile.len() == 1 && profile.meta.kind == Kind::Runs => {
                FlamePosition::InsteadOfGraph
            }
            true => FlamePosition::UnderGraph,
            false => FlamePosition::Hidden,
        };
    }

    /// Takes the space under the graph over time from the bottom of `ui`, if the flame graph goes there.
    pub fn allocate_panel(&self, ui: &mut Ui) -> Option<Rect> {
        let height = ui.available_height();
        let panel = Panel::bottom(ui.scope_id().with("flame")).frame(Frame::NONE).resizable(true);
        let panel = panel
            .default_size((DEFAULT_HEIGHT_FRACTION * height).round())
            .size_range(MIN_HEIGHT..=(0.8 * height).max(MIN_HEIGHT));
        let allocate = |ui: &mut Ui| {
            ui.take_available_space();
            ui.max_rect().with_min_y(ui.max_rect().top() + 1.0)
        };
        (self.position == FlamePosition::UnderGraph).then(|| panel.show(ui, allocate).inner)
    }

    /// Fills `ui`. Call it after `graph` is drawn, so that it has this frame's range and hover.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Arc<PaneSnapshot>, graph: &EguiGraph) -> Option<FunctionAction> {
        let has_time_graph = self.position == FlamePosition::UnderGraph;
        let rect = self.plot.show_bar(ui, |ui, settings| {
            if has_time_graph || settings.baseline.is_some() {
                show_baseline_button(ui, settings, snapshot, graph);
            }
        });
        let baseline = self.plot.settings.baseline.map(|range| range.0);
        self.job.update(ui.ctx(), (snapshot, graph), baseline, self.plot.get_request());

        let hovered_centre =
            graph.layout().highlight().filter(|&centre| has_time_graph && snapshot.profile.contains(centre));
        let name =
            hovered_centre.map(|centre| snapshot.profile.name(centre)).or(graph.controller.view.highlight.as_deref());
        self.plot.graph.controller.view.highlight =
            name.filter(|_| self.highlighted_name.is_none()).map(|name| find_function_of_centre(name, snapshot).into());
        self.plot.graph.style.colors.clone_from(&graph.style.colors);
        self.plot.show_tree(ui, rect, (self.job.output().map(|output| &output.tree), self.job.is_outdated()), true)
    }

    /// Highlights the hovered function in `graph`. Call it in every frame in which the pane is shown.
    pub fn update_graph_highlight(&mut self, ctx: &egui::Context, graph: &mut EguiGraph) {
        if self.plot.get_hovered_name() != self.highlighted_name.as_deref() {
            self.highlighted_name = self.plot.get_hovered_name().map(String::from);
            graph.controller.view.highlight.clone_from(&self.highlighted_name);
            ctx.request_repaint();
        }
    }
}

/// The function whose frames correspond to the band called `centre`.
fn find_function_of_centre<'a>(centre: &'a str, PaneSnapshot { document, selection, .. }: &'a PaneSnapshot) -> &'a str {
    match selection.split.last() {
        Some(function) if centre == Selection::format_self_centre(function) => function,
        // GHC names a band after its whole stack, innermost first.
        None if document.format == "eventlog" && selection.group.is_none() => {
            centre.split('/').next().unwrap_or(centre)
        }
        _ => centre,
    }
}

fn show_baseline_button(ui: &mut Ui, settings: &mut FlameSettings, snapshot: &PaneSnapshot, graph: &EguiGraph) {
    controls::add_separator(ui);
    if let Some(StoredRange(baseline)) = settings.baseline {
        let unit: &Unit = &snapshot.profile.meta.x_unit;
        let resolution = if baseline.length() > 0.0 { baseline.length() / 50.0 } else { 1.0 };
        let [from, to] =
            [baseline.from, baseline.to].map(|x| unit.display_in_zone(x, resolution, &graph.style.time_zone));
        let button =
            Button::selectable(true, sanitize(&format!("Baseline {from} to {to}"))).right_text("×").corner_radius(11);
        if ui
            .add(button)
            .on_hover_text("Frames are coloured by their change since this range. Click to clear it.")
            .clicked()
        {
            settings.baseline = None;
        }
    } else {
        let hint = "Keep the range in view or selected, and compare other ranges with it";
        let range = find_described_range(graph, &snapshot.profile);
        if ui.selectable_label(false, "Set as baseline").on_hover_text(hint).clicked() && range.start().is_finite() {
            settings.baseline = Some(StoredRange(Interval::new(*range.start(), *range.end())));
        }
    }
}
