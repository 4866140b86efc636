//! One graph in the window, with its header, overview and side panels.

mod centre_list;
mod counters;
mod drill;
mod flame;
mod header;
mod menu;
mod my_code;
mod overview;
mod placement;
mod plot;
mod sample_range;
mod snapshot;
mod source;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use costgraph_core::{GraphEvent, Legend, Style, View, flame::FlameFocus, live::Status, stacks::Selection};
use costgraph_render::EguiRenderer;
use egui::{Id, Rect, RichText, Ui, UiBuilder};

#[cfg(test)]
pub use self::source::SourceHandle;
use self::{
    centre_list::{CentreListPanel, ListContext},
    counters::CounterTable,
    drill::{DrillContext, DrillPanel},
    flame::{FlamePanel, FunctionAction},
    header::Header,
    my_code::MyCodeDefault,
    overview::Overview,
    snapshot::SnapshotLoader,
};
pub use self::{
    flame::{FlamePlot, FlamePosition, TreeResult},
    placement::{PaneDragPayload, PanePlacement},
    plot::Plot,
    snapshot::{Epoch, PaneSnapshot, SampleVersion},
    source::{PaneSource, UnsavedData},
};
use super::{
    command::Command,
    widgets::{
        controls::{create_child_ui, split_rect},
        empty_state,
    },
};
use crate::{board, input::InputOptions};

/// A source, with its selection, view and panels.
pub struct Pane {
    pub id: Id,
    pub source: PaneSource,
    /// The filters, grouping and other transformations that apply to the document before it is drawn.
    pub selection: Selection,
    pub plot: Plot,
    pub centre_list: CentreListPanel,
    pub drill: DrillPanel,
    pub flame: FlamePanel,
    /// The board entry that the pane was restored from. It holds the keys that this version does not know.
    pub board_entry: Option<board::Graph>,
    /// The input options that `source` was opened with, for saving in a board.
    input_options: InputOptions,
    pub my_code_default: MyCodeDefault,
    loader: SnapshotLoader,
    overview: Overview,
    counters: CounterTable,
}

impl Pane {
    pub fn new(source: PaneSource, renderer: &EguiRenderer, view: View, style: Style) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = Id::unique(("pane", NEXT_ID.fetch_add(1, Ordering::Relaxed)));
        let (flame, plot) = (FlamePanel::new(renderer, &style), Plot::new(renderer, view, style));
        Self {
            id,
            source,
            selection: Selection::default(),
            plot,
            flame,
            centre_list: CentreListPanel::default(),
            drill: DrillPanel::default(),
            loader: SnapshotLoader::default(),
            board_entry: None,
            my_code_default: MyCodeDefault::default(),
            input_options: InputOptions::default(),
            overview: Overview::default(),
            counters: CounterTable::default(),
        }
    }

    /// Must be called in every frame, whether or not the pane is shown.
    pub fn begin_frame(&mut self, ctx: &egui::Context) {
        self.source.advance_demo(ctx);
        let counters = self.counters.update(ctx, &self.source, &mut self.selection);
        self.loader
            .update(ctx, &self.source, &self.selection, counters, |profile| self.plot.graph.preload(ctx, profile));
        if self.board_entry.is_none() {
            self.my_code_default.update(ctx, self.loader.snapshot(), &mut self.selection);
        }
        self.plot.begin_frame();
        self.flame.plot.begin_frame();
    }

    /// The data that the pane shows.
    pub fn snapshot(&self) -> &Arc<PaneSnapshot> {
        self.loader.snapshot()
    }

    #[cfg(test)]
    pub fn is_preloading(&self) -> bool {
        self.loader.is_preloading()
    }

    pub fn input_options(&self) -> &InputOptions {
        &self.input_options
    }

    /// Records the options that the source was opened with, and shows dates in their time zone.
    pub fn set_input_options(&mut self, options: &InputOptions) {
        self.input_options.clone_from(options);
        if let Some(time_zone) = options.time_zone() {
            self.plot.graph.style.time_zone = time_zone;
        }
    }

    /// Fills `ui`. Returns a command for the window.
    pub fn show(&mut self, ui: &mut Ui, placement: PanePlacement) -> Option<Command> {
        let snapshot = &self.snapshot().clone();
        let PaneSnapshot { document, status, profile, .. } = &**snapshot;
        if self.plot.graph.style.bare {
            self.plot.show(ui, profile);
            return None;
        }

        let (top, remaining) = split_rect(ui, ui.max_rect(), ui.max_rect().top() + header::HEIGHT);
        self.plot.graph.style.live_mark = *status == Status::Following;
        self.flame.update_position(snapshot, remaining.height());
        let (activity, flame_position) = (self.plot.activity(), self.flame.position);
        let header = Header {
            id: self.id,
            source: &self.source,
            snapshot,
            activity,
            is_outdated: self.loader.is_outdated(),
            placement,
            has_list: self.centre_list.is_shown,
            flame_position,
        };
        let command =
            header.show(&mut create_child_ui(ui, top, UiBuilder::new().id_salt("header")), &mut self.plot.graph);
        let ui = &mut create_child_ui(ui, remaining, UiBuilder::new().id_salt("body"));
        if document.profile.is_empty() && !matches!(status, Status::Loading(_) | Status::Following) {
            return show_empty_state(ui, status, self.source.can_reopen()).or(command);
        }

        // Side panels take their space from `ui` first, and the graph gets the remainder.
        let graph = &mut self.plot.graph;
        let has_counters = snapshot.counters.is_some();
        if let Some(counters) = &snapshot.counters {
            self.counters.show(ui, counters, &graph.style.colors, &mut graph.controller.view.highlight);
        }
        let command = self.counters.take_reset_request().then_some(Command::ResetCounters).or(command);
        let (mut selection, stacks) = (self.selection.clone(), document.stacks.as_ref());
        if let Some(stacks) = stacks {
            let graph = &mut self.plot.graph;
            self.drill.show(ui, DrillContext { stacks, snapshot, selection: &mut selection, graph, flame_position });
        }
        let flame_panel = self.flame.allocate_panel(ui);
        let is_flame_alone = flame_position == FlamePosition::InsteadOfGraph;
        let (remaining, list) =
            self.centre_list.split_body(ui, ui.available_rect_before_wrap(), has_counters || is_flame_alone);
        if !is_flame_alone {
            let graph = self.show_graph(ui, remaining, list.is_some() || has_counters);
            if self.plot.activity() != activity {
                ui.ctx().request_repaint();
            }
            if let Some(stacks) = stacks {
                let context = DrillContext {
                    stacks,
                    snapshot,
                    selection: &mut selection,
                    graph: &mut self.plot.graph,
                    flame_position,
                };
                self.drill.handle_double_click(ui, graph, context);
            }
        }
        self.show_flame_graph(ui, flame_panel.or(is_flame_alone.then_some(remaining)), &mut selection);
        self.centre_list.show(
            ui,
            list,
            ListContext { snapshot, graph: &mut self.plot.graph, selection: &mut selection },
        );
        if selection != self.selection {
            self.selection = selection;
            ui.ctx().request_repaint();
        }
        command
    }

    /// Shows the graph over x and its overview in `rect`. Returns the rectangle of the graph.
    fn show_graph(&mut self, ui: &mut Ui, rect: Rect, has_table: bool) -> Rect {
        /// Below this height, the title is omitted and the overview is reduced, in favour of the plot.
        const MIN_HEIGHT_FOR_TITLE: f32 = 240.0;
        let (snapshot, is_tall) = (&self.snapshot().clone(), rect.height() >= MIN_HEIGHT_FOR_TITLE);
        let (graph, overview) =
            split_rect(ui, rect, rect.bottom() - if is_tall { overview::HEIGHT } else { overview::COMPACT_HEIGHT });
        self.plot.graph.style.title = is_tall;
        let legend = self.plot.graph.style.legend;
        if has_table && legend == Legend::Auto {
            self.plot.graph.style.legend = Legend::None;
        }
        self.plot.show(&mut create_child_ui(ui, graph, UiBuilder::new().id_salt("graph")), &snapshot.profile);
        self.plot.graph.style.legend = legend;
        // The header and the drill-down panel were laid out before the graph changed the range.
        let is_range_event =
            |event: &GraphEvent| matches!(event, GraphEvent::RangeSelected(_) | GraphEvent::SelectionCleared);
        if self.plot.graph.take_events(&snapshot.profile).iter().any(is_range_event) {
            ui.ctx().request_repaint();
        }
        self.overview.show(
            &mut create_child_ui(ui, overview, UiBuilder::new().id_salt("strip")),
            snapshot,
            &mut self.plot.graph,
        );
        graph
    }

    /// Shows the flame graph in `rect`, if given, and links it with the other parts of the pane.
    fn show_flame_graph(&mut self, ui: &mut Ui, rect: Option<Rect>, selection: &mut Selection) {
        if let Some(function) = self.drill.callers_request.take() {
            self.flame.plot.set_focus(FlameFocus::Function(function));
            self.flame.plot.settings.shown = Some(true);
            ui.ctx().request_repaint();
        }
        let action = rect.and_then(|rect| {
            let ui = &mut create_child_ui(ui, rect, UiBuilder::new().id_salt("flame"));
            self.flame.show(ui, self.loader.snapshot(), &self.plot.graph)
        });
        self.flame.update_graph_highlight(ui.ctx(), &mut self.plot.graph);
        // The frames of other groupings are not functions.
        match action.filter(|_| drill::rows_are_functions(selection)) {
            Some(FunctionAction::Click(function)) => {
                self.drill.select_function(function, false, self.flame.has_lines())
            }
            Some(FunctionAction::ShowSource(function)) => self.drill.select_function(function, true, true),
            Some(FunctionAction::MakeEntry(function)) => {
                (selection.entry, selection.split) = (Some(function), Vec::new());
                self.flame.plot.graph.controller.view.reset();
            }
            None => {}
        }
    }
}

/// Shows why there is no graph.
fn show_empty_state(ui: &mut Ui, status: &Status, can_reopen: bool) -> Option<Command> {
    let heading = match status {
        Status::Failed(_) => RichText::new("This source cannot be read").color(ui.visuals().error_fg_color),
        Status::Waiting(_) | Status::Lost(_) => "Nothing to show yet".into(),
        _ => "No samples".into(),
    };
    empty_state::show(ui, heading, &status.to_string(), |ui| {
        (can_reopen && status.is_finished() && ui.button(Command::Reload.name()).clicked()).then_some(Command::Reload)
    })
}
