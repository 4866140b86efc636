//! The comparison panel: the changes between two runs, and one centre across all runs.

mod change_list;
mod changes;
mod flame;
mod overlay;
mod runs;

use costgraph_core::{Style, analysis::ChangeKind};
use costgraph_render::EguiRenderer;
use egui::{Frame, Id, Panel, Rect, Ui, UiBuilder, emath::GuiRounding, vec2};

use self::{
    changes::ChangeTable,
    flame::FlameDiff,
    overlay::RunOverlay,
    runs::{ComparedRun, collect_runs},
};
use crate::board::CompareSettings;
use crate::window::{
    columns::PaneColumns,
    command::Command,
    pane::FlamePlot,
    widgets::{
        controls::create_child_ui,
        empty_state,
        icons::{Icon, IconButton},
    },
};

/// The initial height of the panel, as a fraction of the window's height.
const DEFAULT_HEIGHT_FRACTION: f32 = 0.42;
const MIN_HEIGHT: f32 = 150.0;
const MAX_TABLE_WIDTH: f32 = 530.0;

/// The panel at the bottom of the window.
pub struct ComparePanel {
    pub is_shown: bool,
    /// The centre that is drawn from all runs, or `None` for the total.
    centre: Option<String>,
    changes: ChangeTable,
    overlay: Option<RunOverlay>,
    /// Shown instead of `overlay` by default, if both runs have calls.
    pub flame: FlameDiff,
    /// The centre that this panel has highlighted in the panes.
    hovered_name: Option<String>,
}

impl ComparePanel {
    pub const ICON: Icon = Icon(&[&[0, 3, 11, 3], &[8, 0, 11, 3, 8, 6], &[12, 9, 1, 9], &[4, 6, 1, 9, 4, 12]]);

    pub fn new(renderer: &EguiRenderer, style: &Style) -> Self {
        let (changes, flame) = (ChangeTable::default(), FlameDiff::new(renderer, style));
        Self { is_shown: false, centre: None, changes, overlay: None, flame, hovered_name: None }
    }

    /// Applies a board's `settings`. `pane_ids` are the panes of its graphs, in order.
    pub fn restore(&mut self, settings: &CompareSettings, pane_ids: &[Id]) {
        (self.is_shown, self.centre, self.changes) = (settings.shown, settings.centre.clone(), ChangeTable::default());
        self.changes.pair = [settings.before, settings.after].map(|index| pane_ids.get(index?).copied());
        self.changes.kind = ChangeKind::ALL.into_iter().find(|kind| Some(kind.name()) == settings.kind.as_deref());
        self.changes.search.set_text(&settings.search);
        self.flame.plot.restore(&settings.flame);
    }

    /// The settings for a board whose graphs are the panes `pane_ids`, with the unknown keys of `previous`.
    pub fn capture(&self, pane_ids: &[Id], previous: &CompareSettings) -> CompareSettings {
        let [before, after] = self.changes.pair.map(|id| pane_ids.iter().position(|&pane_id| Some(pane_id) == id));
        CompareSettings {
            shown: self.is_shown,
            before,
            after,
            centre: self.centre.clone(),
            kind: self.changes.kind.map(|kind| kind.name().into()),
            search: self.changes.search.text().into(),
            flame: self.flame.plot.capture(),
            unknown_keys: previous.unknown_keys.clone(),
        }
    }

    /// Shows the panel at the bottom of `ui`, if it is enabled. Returns a command for the window.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        columns: &mut PaneColumns,
        renderer: &EguiRenderer,
        style: &Style,
    ) -> Option<Command> {
        if let Some(centre) = columns.panes_mut().find_map(|pane| pane.centre_list.compare_request.take()) {
            self.changes.scroll_to_centre(&centre);
            (self.is_shown, self.centre) = (true, Some(centre));
            self.flame.plot.settings.shown = Some(false);
        }
        self.flame.plot.begin_frame();
        let (mut command, mut hovered_name) = (None, None);
        if self.is_shown {
            let height = ui.available_height();
            let panel = Panel::bottom("compare")
                .frame(Frame::NONE)
                .resizable(true)
                .default_size((DEFAULT_HEIGHT_FRACTION * height).round());
            panel.size_range(MIN_HEIGHT..=(0.8 * height).max(MIN_HEIGHT)).show(ui, |ui| {
                ui.take_available_space();
                (command, hovered_name) = self.show_contents(ui, &collect_runs(columns), renderer, style);
            });
        } else {
            self.overlay = None;
        }
        if hovered_name != self.hovered_name {
            columns.panes_mut().for_each(|pane| pane.plot.graph.controller.view.highlight.clone_from(&hovered_name));
            self.hovered_name = hovered_name;
        }
        command
    }

    /// Returns a command for the window, and the name of the hovered centre.
    fn show_contents(
        &mut self,
        ui: &mut Ui,
        runs: &[ComparedRun],
        renderer: &EguiRenderer,
        style: &Style,
    ) -> (Option<Command>, Option<String>) {
        let available = ui.max_rect().with_min_y(ui.max_rect().top() + 1.0).round_to_pixels(ui.pixels_per_point());
        if runs.len() < 2 {
            self.overlay = None;
            let text = "Open a second run, and this shows what grew, shrank, appeared and vanished.";
            let ui = &mut create_child_ui(ui, available, UiBuilder::new());
            return (
                empty_state::show(ui, "Nothing to compare yet", text, |ui| {
                    ui.button("Close").clicked().then_some(Command::Compare)
                }),
                None,
            );
        }
        let edge =
            (available.right() - MAX_TABLE_WIDTH.min(available.width() / 2.0)).round_to_pixels(ui.pixels_per_point());
        let (graph, table) = available.split_left_right_at_x(edge);
        let shown = self.changes.show(
            &mut create_child_ui(ui, table, UiBuilder::new().id_salt("changes")),
            runs,
            &style.colors,
            &mut self.centre,
        );
        let line = Rect::from_min_size(table.min, vec2(1.0, table.height()));
        ui.painter_at(table).rect_filled(line, 0, ui.visuals().noninteractive().bg_stroke.color);
        let ui = &mut create_child_ui(ui, graph, UiBuilder::new().id_salt("overlay"));
        let pair = self.changes.find_pair(runs).map(|index| runs[index].clone());
        let has_calls =
            pair.iter().all(|run| run.snapshot.document.stacks.as_ref().is_some_and(|stacks| stacks.has_calls()));
        if has_calls && self.flame.plot.settings.shown != Some(false) {
            self.overlay = None;
            self.flame.show(ui, pair, shown.1.as_deref());
            return (shown.0, shown.1.or_else(|| self.flame.plot.get_hovered_name().map(String::from)));
        }
        let overlay = self.overlay.get_or_insert_with(|| RunOverlay::new(renderer, style));
        overlay.show(ui, runs, self.centre.as_deref(), self.changes.get_statistic().unwrap_or_default());
        if has_calls {
            let corner =
                UiBuilder::new().max_rect(graph.shrink(6.0)).layout(egui::Layout::right_to_left(egui::Align::Min));
            if ui.new_child(corner).add(IconButton::new(FlamePlot::ICON, "Differential flame graph")).clicked() {
                self.flame.plot.settings.shown = None;
            }
        }
        shown
    }
}
