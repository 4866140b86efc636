//! Drill-down in a pane whose profile has stacks: a bar above the graph, and a panel below it.

mod bar;
mod calls;
mod context;
mod costs;
mod selection_editor;
mod source_view;

use std::sync::mpsc::{Receiver, TryRecvError};

use costgraph_core::{Span, stacks::Selection};
use egui::{Frame, Panel, PointerButton, Rect, Ui, UiBuilder, emath::GuiRounding, vec2};

pub use self::{context::DrillContext, costs::rows_are_functions};
use self::{
    costs::{CostInputs, CostJob},
    selection_editor::SelectionEditor,
    source_view::SourceView,
};
use crate::window::{
    command::Command,
    job::{Priority, Worker},
    pane::flame::FlamePosition,
    widgets::{controls::create_child_ui, search::SearchField, table::Table},
};

/// By default the panel is shown in a pane of at least this size.
const MIN_PANE_SIZE: egui::Vec2 = vec2(700.0, 520.0);
/// The initial height of the panel, as a fraction of the pane's height.
const DEFAULT_HEIGHT_FRACTION: f32 = 0.42;
const HEIGHT_FRACTION_WITH_FLAME: f32 = 0.3;
const MIN_HEIGHT: f32 = 90.0;

/// The bar and the panel of a pane.
#[derive(Default)]
pub struct DrillPanel {
    /// Whether the user has enabled the panel. With `None`, the size of the pane decides.
    shown: Option<bool>,
    pub source_view: SourceView,
    /// A function whose callers the flame graph is to show.
    pub callers_request: Option<String>,
    is_shown: bool,
    shows_hot_path: bool,
    shows_all_rows: bool,
    /// The function whose source is shown. With `None`, it is the one that the graph is split on.
    selected_function: Option<String>,
    /// The last function whose callees were shown.
    last_split_function: Option<String>,
    pending_command: Option<Command>,
    /// The visible range before the last click. A double-click resets the graph's range, which is then
    /// restored.
    span: Option<Span>,
    costs: CostJob,
    /// The selection that the hot path command started from, and the functions of the path that it finds.
    pending_hot_path: Option<(Selection, Receiver<Option<Vec<String>>>)>,
    /// Whether the table scrolls to the last function of the split when it next shows the hot path.
    scrolls_to_split: bool,
    editor: SelectionEditor,
    search: SearchField,
    table: Table,
    is_highlighting: bool,
}

impl DrillPanel {
    /// Queues a command that concerns stacks. It runs in the next [`show`](Self::show).
    pub fn queue_command(&mut self, command: Command) {
        self.pending_command = Some(command);
    }

    /// Makes `function` the one whose source is shown. The panel opens if `is_requested`, or if
    /// `has_source` and the user has not closed it.
    pub fn select_function(&mut self, function: String, is_requested: bool, has_source: bool) {
        self.selected_function = Some(function);
        if is_requested || (has_source && self.shown.is_none()) {
            self.shown = Some(true);
        }
    }

    /// Shows the bar at the top of `ui` and, if enabled, the panel at its bottom. Call it before the graph
    /// is drawn.
    pub fn show(&mut self, ui: &mut Ui, mut context: DrillContext<'_>) {
        let size = ui.available_size();
        let has_room = size.x >= MIN_PANE_SIZE.x && size.y >= MIN_PANE_SIZE.y;
        // The stacks of Prometheus series have one frame and no source, so the panel would repeat the centre list.
        let is_useful = context.stacks.has_calls() || !context.snapshot.document.is_history();
        // Three graphs and tables above one another leave too little room for each.
        self.is_shown =
            self.shown.unwrap_or(is_useful && has_room && context.flame_position != FlamePosition::UnderGraph);
        let height_fraction = if context.flame_position == FlamePosition::Hidden {
            DEFAULT_HEIGHT_FRACTION
        } else {
            HEIGHT_FRACTION_WITH_FLAME
        };
        // The self cost of a split function keeps the function's colour.
        if let Some(function) =
            context.selection.split.last().filter(|&function| Some(function) != self.last_split_function.as_ref())
        {
            let colors = &context.graph.style.colors;
            colors.pin(&Selection::format_self_centre(function), colors.color(function));
            self.last_split_function = Some(function.clone());
        }
        let command = self.show_bar(ui, &mut context);
        if let Some(command) = command.or(self.pending_command.take()) {
            self.run_command(ui.ctx(), command, &mut context);
            ui.ctx().request_repaint();
        }
        self.follow_hot_path(context.selection);
        let mut hovered_name = None;
        if self.is_shown {
            let panel = Panel::bottom(ui.scope_id().with("calls")).frame(Frame::NONE).resizable(true);
            panel
                .default_size((height_fraction * size.y).round())
                .size_range(MIN_HEIGHT..=(0.8 * size.y).max(MIN_HEIGHT))
                .show(ui, |ui| {
                    ui.take_available_space();
                    hovered_name = self.show_panel(ui, &mut context);
                });
        }
        if hovered_name.is_some() || self.is_highlighting {
            self.is_highlighting = hovered_name.is_some();
            context.graph.controller.view.highlight = hovered_name;
        }
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            self.span = Some(context.graph.controller.view.span);
        }
    }

    /// Drills into the band that was double-clicked, if any. Call it after the graph is drawn in `rect`.
    pub fn handle_double_click(&mut self, ui: &Ui, rect: Rect, context: DrillContext<'_>) {
        let is_clicked = ui.input(|input| input.pointer.button_double_clicked(PointerButton::Primary));
        let centre = context.graph.layout().hover().and_then(|hit| hit.centre);
        if let Some(centre) = centre.filter(|_| is_clicked && ui.rect_contains_pointer(rect))
            && let Some(deeper) =
                context.stacks.drill_into(&context.snapshot.selection, context.snapshot.profile.name(centre))
        {
            (*context.selection, self.selected_function) = (deeper, None);
            let view = &mut context.graph.controller.view;
            view.span = self.span.unwrap_or(view.span);
        }
    }

    /// Splits the graph along the hot path once it has been found, unless the selection has changed meanwhile.
    fn follow_hot_path(&mut self, selection: &mut Selection) {
        let Some((start, receiver)) = self.pending_hot_path.take() else { return };
        match receiver.try_recv() {
            _ if start != *selection => {}
            Err(TryRecvError::Empty) => self.pending_hot_path = Some((start, receiver)),
            Ok(Some(functions)) => {
                (selection.split, self.scrolls_to_split) = (functions, true);
                (self.shown, self.shows_hot_path, self.selected_function) = (Some(true), true, None);
            }
            Ok(None) | Err(TryRecvError::Disconnected) => {}
        }
    }

    fn run_command(&mut self, ctx: &egui::Context, command: Command, context: &mut DrillContext<'_>) {
        let range = CostInputs::new(context).range;
        let DrillContext { snapshot, selection, .. } = context;
        match command {
            Command::Calls => self.shown = Some(!self.is_shown),
            Command::HotPath if self.pending_hot_path.is_none() => {
                let (snapshot, start) = (snapshot.clone(), selection.clone());
                let receiver = Worker::new("hot path", Priority::Low).run(ctx, move || {
                    let path = snapshot.document.stacks.as_ref()?.find_hot_path_through_split(&start, range).ok()?;
                    Some(path.steps.into_iter().map(|step| step.function).collect())
                });
                self.pending_hot_path = Some((selection.clone(), receiver));
            }
            Command::Caller if selection.split.pop().is_some() => self.selected_function = None,
            Command::Caller => selection.entry = None,
            _ => {}
        }
    }

    /// Returns the name in the hovered row.
    fn show_panel(&mut self, ui: &mut Ui, context: &mut DrillContext<'_>) -> Option<String> {
        let available = ui.max_rect().with_min_y(ui.max_rect().top() + 1.0).round_to_pixels(ui.pixels_per_point());
        let (left, right) =
            available.split_left_right_at_x(available.center().x.round_to_pixels(ui.pixels_per_point()));
        let hovered_name =
            self.show_calls(&mut create_child_ui(ui, left, UiBuilder::new().id_salt("functions")), context);

        if let Some(costs) = self.costs.0.output() {
            let selection = &costs.inputs.selection;
            let focused_function = selection.split.last().or(selection.entry.as_ref());
            let function = self.selected_function.as_ref().or(focused_function).or(costs.hottest.as_ref());
            self.source_view.show(&mut create_child_ui(ui, right, UiBuilder::new().id_salt("source")), costs, function);
        }
        let line = Rect::from_min_size(right.min, vec2(1.0, right.height()));
        ui.painter_at(right).rect_filled(line, 0, ui.visuals().noninteractive().bg_stroke.color);
        hovered_name
    }
}
