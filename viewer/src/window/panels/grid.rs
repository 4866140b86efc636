//! Lays out the columns with their headers and dividers, and handles dragging panes between them.

use egui::{
    Align, Button, CursorIcon, DragAndDrop, FontId, Layout, Rect, ScrollArea, Sense, Stroke, TextFormat, Ui, UiBuilder,
    emath::GuiRounding, pos2, text::LayoutJob, vec2,
};

use crate::window::{
    columns::{PaneColumns, PaneIndex},
    command::Command,
    pane::{PaneDragPayload, PanePlacement},
    widgets::{controls::create_child_ui, empty_state, icons::Icon, theme},
};

/// A column scrolls if its panes would be lower than this.
const MIN_PANE_HEIGHT: f32 = 110.0;
const MIN_COLUMN_WIDTH: f32 = 160.0;
const COLUMN_HEADER_HEIGHT: f32 = 26.0;

/// Shows the columns in the rest of `ui`. If it returns a command, it has activated the pane or column
/// that the command applies to.
pub fn show(ui: &mut Ui, columns: &mut PaneColumns, is_bare: bool) -> Option<Command> {
    columns.screen_rects.clear();
    let has_multiple_panes = columns.panes().count() > 1;
    let mut grid = GridPass { has_multiple_panes, columns, is_bare, command: None, drop_target: None };
    let available = ui.available_rect_before_wrap();
    if grid.columns.is_maximised && grid.columns.active().is_some() {
        grid.show_pane(ui, available, grid.columns.active_index());
    } else {
        grid.show_columns(ui, available);
    }
    let (index, command) = grid.command?;
    columns.activate(index);
    Some(command)
}

struct GridPass<'a> {
    columns: &'a mut PaneColumns,
    is_bare: bool,
    has_multiple_panes: bool,
    command: Option<(PaneIndex, Command)>,
    /// The index at which a dragged pane would be inserted, and the rectangle of the insertion marker.
    drop_target: Option<(PaneIndex, Rect)>,
}

impl GridPass<'_> {
    fn show_columns(&mut self, ui: &mut Ui, available: Rect) {
        let (scale, count) = (ui.pixels_per_point(), self.columns.list.len());
        let points_per_weight = available.width() / self.columns.list.iter().map(|column| column.width).sum::<f32>();
        let (mut edge, mut dividers) = (available.left(), Vec::new());
        for column_index in 0..count {
            let left = if column_index == 0 { edge } else { edge + 1.0 };
            edge += points_per_weight * self.columns.list[column_index].width;
            let rect = Rect::from_x_y_ranges(left..=edge.max(left), available.y_range()).round_to_pixels(scale);
            self.show_column(
                &mut create_child_ui(ui, rect, UiBuilder::new().id_salt(("column", column_index))),
                rect,
                column_index,
            );
            dividers.push(Rect::from_min_size(rect.right_top(), vec2(1.0, rect.height())).round_to_pixels(scale));
        }
        for (column_index, &line) in dividers.iter().enumerate().take(count - 1) {
            self.show_divider(ui, line, column_index, points_per_weight);
        }
        self.finish_drag(ui);
    }

    fn show_column(&mut self, ui: &mut Ui, mut rect: Rect, column_index: usize) {
        let count = self.columns.list[column_index].panes.len();
        if self.columns.list.len() > 1 && !self.is_bare {
            let header;
            (header, rect) = rect.split_top_bottom_at_y(rect.top() + COLUMN_HEADER_HEIGHT);
            self.show_column_header(ui, header, column_index);
        }
        let ui = &mut create_child_ui(ui, rect, UiBuilder::new());
        if count == 0 {
            self.record_rect(ui, rect, (column_index, 0));
            let command = show_empty_column(ui, self.columns.list.len() == 1);
            return self.record_command((column_index, 0), command);
        }
        let height = rect.height() / count as f32;
        let mut panes = |ui: &mut Ui, height: f32| {
            let (all, _) = ui.allocate_exact_size(vec2(ui.available_width(), height * count as f32), Sense::hover());
            for row in 0..count {
                let rect = Rect::from_min_size(all.min + vec2(0.0, height * row as f32), vec2(all.width(), height));
                self.show_pane(ui, rect.round_to_pixels(ui.pixels_per_point()), (column_index, row));
            }
        };
        if height >= MIN_PANE_HEIGHT || count == 1 {
            panes(ui, height);
        } else {
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| panes(ui, MIN_PANE_HEIGHT));
        }
    }

    fn show_column_header(&mut self, ui: &mut Ui, rect: Rect, column_index: usize) {
        let ui = &mut create_child_ui(ui, rect, UiBuilder::new());
        let mut row = ui.new_child(
            UiBuilder::new().max_rect(rect.shrink2(vec2(4.0, 0.0))).layout(Layout::right_to_left(Align::Center)),
        );
        row.spacing_mut().item_spacing.x = 1.0;
        self.record_command((column_index, 0), Command::CloseColumn.show_button(&mut row, Icon::CLOSE));
        self.record_command((column_index, 0), Command::Open.show_button(&mut row, Icon::DIRECTORY));
        let (font, color) = (egui::TextStyle::Small.resolve(ui.style()), ui.visuals().weak_text_color());
        let name = format!("Column {}", column_index + 1);
        ui.painter().text(rect.left_center() + vec2(12.0, 0.0), egui::Align2::LEFT_CENTER, name, font, color);
    }

    fn show_pane(&mut self, ui: &mut Ui, rect: Rect, index: PaneIndex) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        self.record_rect(ui, rect, index);
        let placement = PanePlacement {
            is_active: self.has_multiple_panes && self.columns.active_index() == index,
            is_maximised: self.columns.is_maximised,
            is_alone: !self.has_multiple_panes && self.columns.list.len() == 1,
            can_move: [(-1, 0), (1, 0), (0, -1), (0, 1)]
                .map(|(right, down)| self.columns.find_move_target(index, right, down).is_some()),
        };
        let pane = &mut self.columns.list[index.0].panes[index.1];
        let command = pane.show(&mut create_child_ui(ui, rect, UiBuilder::new().scope_id(pane.id)), placement);
        self.record_command(index, command);
    }

    fn record_command(&mut self, index: PaneIndex, command: Option<Command>) {
        self.command = command.map(|command| (index, command)).or(self.command);
    }

    /// Records the rectangle of a pane or empty column, and whether it is the drop target.
    fn record_rect(&mut self, ui: &Ui, rect: Rect, (column, row): PaneIndex) {
        self.columns.screen_rects.push((rect.intersect(ui.clip_rect()), (column, row)));
        let Some(pointer) = ui.ctx().pointer_interact_pos().filter(|_| ui.rect_contains_pointer(rect)) else { return };
        if DragAndDrop::has_payload_of_type::<PaneDragPayload>(ui.ctx()) {
            let is_after = pointer.y > rect.center().y && !self.columns.list[column].panes.is_empty();
            let y = if is_after { rect.bottom() - 3.0 } else { rect.top() };
            self.drop_target = Some((
                (column, row + usize::from(is_after)),
                Rect::from_min_size(pos2(rect.left(), y), vec2(rect.width(), 3.0)),
            ));
        }
    }

    fn show_divider(&mut self, ui: &mut Ui, line: Rect, column_index: usize, points_per_weight: f32) {
        let response =
            ui.interact(line.expand2(vec2(3.0, 0.0)), ui.scope_id().with(("divider", column_index)), Sense::DRAG);
        let is_highlighted = response.hovered() || response.dragged();
        let Stroke { color, .. } =
            if is_highlighted { ui.visuals().selection.stroke } else { ui.visuals().noninteractive().bg_stroke };
        ui.painter_at(line).rect_filled(line, 0, color);
        if let Some(pointer) = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos()
            && let [left, right, ..] = &mut self.columns.list[column_index..]
        {
            let spare_width = |width: f32| (width - MIN_COLUMN_WIDTH / points_per_weight).max(0.0);
            let shift = ((pointer.x - line.left()) / points_per_weight)
                .min(spare_width(right.width))
                .max(-spare_width(left.width));
            (left.width, right.width) = (left.width + shift, right.width - shift);
        }
    }

    fn finish_drag(&mut self, ui: &Ui) {
        let from = DragAndDrop::payload::<PaneDragPayload>(ui.ctx()).and_then(|dragged| self.columns.find(dragged.0));
        let Some((from, ((column, row), line))) = from.zip(self.drop_target) else { return };
        if ui.input(|input| input.pointer.any_released()) {
            self.columns.activate(from);
            self.columns.move_to((column, row - usize::from(column == from.0 && row > from.1)));
            DragAndDrop::clear_payload(ui.ctx());
            ui.ctx().request_repaint();
        } else {
            ui.painter().rect_filled(line, 0, theme::to_egui_color(theme::current_theme(ui.ctx()).accent));
        }
    }
}

/// Shows the placeholder of an empty column. If it is the only column, it explains how to open a
/// profile.
fn show_empty_column(ui: &mut Ui, is_only: bool) -> Option<Command> {
    let button = |ui: &mut Ui, command: Command| {
        let fill = if command == Command::Open {
            ui.visuals().selection.bg_fill
        } else {
            ui.visuals().widgets.inactive.weak_bg_fill
        };
        ui.add(Button::new(command.name()).fill(fill).min_size(vec2(140.0, 28.0))).clicked().then_some(command)
    };
    if !is_only {
        return empty_state::show(ui, "An empty column", "Drag a graph here by its name.", |ui| {
            button(ui, Command::Open)
        });
    }
    empty_state::show(ui, "No profile is open", "Drop profiles or a board on this window, or open them.", |ui| {
        let command = button(ui, Command::Open).or(button(ui, Command::Demo));
        ui.add_space(12.0);
        ui.weak("From a terminal");
        let commands = "costgraph prog.hp           follow a file\n\
                        costgraph run -- ./prog     start a GHC program\n\
                        costgraph tcp://HOST:PORT   watch another machine";
        let mut job = LayoutJob::single_section(
            commands.into(),
            TextFormat::simple(FontId::monospace(12.0), ui.visuals().weak_text_color()),
        );
        job.sections.iter_mut().for_each(|section| section.format.line_height = Some(18.0));
        ui.label(ui.painter().layout_job(job));
        command
    })
}
