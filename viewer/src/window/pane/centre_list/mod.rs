//! The centre list beside a graph.

mod columns;
mod controls;
mod rows;

use std::sync::Arc;

use costgraph_core::{CentreStats, Meta, Visibility, stacks::Selection};
use costgraph_render::EguiGraph;
use egui::{Color32, CursorIcon, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, emath::GuiRounding, vec2};

use self::{
    columns::RowCells,
    rows::{RowJob, RowOrder, Rows},
};
use super::snapshot::PaneSnapshot;
use crate::{
    board::{ListColumn, ListSettings},
    text::sanitize,
    window::{
        command::Command,
        widgets::{
            controls::create_child_ui,
            icons::{Icon, IconButton},
            outdated_mark,
            search::SearchField,
            table::{self, Row, Table},
            theme,
        },
    },
};

/// The default width is this fraction of the pane's, clamped to `DEFAULT_WIDTH_RANGE` and to half the
/// pane. All columns fit in the minimum of that range.
const DEFAULT_WIDTH_FRACTION: f32 = 0.36;
const DEFAULT_WIDTH_RANGE: egui::Rangef = egui::Rangef { min: 530.0, max: 720.0 };
const MIN_WIDTH: f32 = 200.0;
/// By default the list is shown in a pane of at least this size.
const MIN_PANE_SIZE: egui::Vec2 = vec2(900.0, 150.0);
/// Columns are omitted as necessary to leave this width for the swatch and the name.
const MIN_NAME_WIDTH: f32 = 130.0;
const SWATCH_WIDTH: f32 = 18.0;

const SOLO_ICON: Icon =
    Icon(&[&[0, 6, 3, 3, 6, 2, 9, 3, 12, 6, 9, 9, 6, 10, 3, 9, 0, 6], &[5, 5, 7, 5, 7, 7, 5, 7, 5, 5]]);
const SOLO_LABEL: &str = "Show it alone";
const COMPARE_LABEL: &str = "See it in all runs";

/// A table of the centres in the visible range, with their statistics.
#[derive(Default)]
pub struct CentreListPanel {
    pub settings: ListSettings,
    /// Whether the list was shown in the last frame.
    pub is_shown: bool,
    /// The centre that the user wants to compare across runs. The comparison panel takes it.
    pub compare_request: Option<String>,
    search: SearchField,
    rows: RowJob,
    table: Table,
    /// The centre that was hovered in the last frame, in the graph and in the list.
    hovered_in_graph: Option<String>,
    hovered_in_list: Option<String>,
}

/// The state of the pane that the list reads and changes.
pub struct ListContext<'a> {
    pub snapshot: &'a Arc<PaneSnapshot>,
    pub graph: &'a mut EguiGraph,
    pub selection: &'a mut Selection,
}

impl CentreListPanel {
    pub const ICON: Icon =
        Icon(&[&[0, 2, 2, 2], &[4, 2, 12, 2], &[0, 6, 2, 6], &[4, 6, 12, 6], &[0, 10, 2, 10], &[4, 10, 12, 10]]);

    /// Runs a command that concerns the list.
    pub fn run_command(&mut self, command: Command) {
        self.settings.shown = Some(command != Command::CentreList || !self.is_shown);
        match command {
            Command::FindCentre => self.search.focus(),
            Command::FindLeaks => self.sort(ListColumn::Leak, false),
            _ => {}
        }
    }

    fn sort(&mut self, column: ListColumn, reversed: bool) {
        (self.settings.sort, self.settings.reversed) = (column, reversed);
        self.table.scroll_to_row(0);
    }

    /// Splits the body of a pane into the rectangles of the graph and, if it is shown, the list.
    pub fn split_body(&mut self, ui: &Ui, body: Rect, has_counter_table: bool) -> (Rect, Option<Rect>) {
        self.is_shown = self
            .settings
            .shown
            .unwrap_or(!has_counter_table && body.width() >= MIN_PANE_SIZE.x && body.height() >= MIN_PANE_SIZE.y);
        if !self.is_shown {
            return (body, None);
        }
        let requested_width = self
            .settings
            .width
            .unwrap_or(DEFAULT_WIDTH_RANGE.clamp(DEFAULT_WIDTH_FRACTION * body.width()).min(body.width() / 2.0));
        let width = requested_width.max(MIN_WIDTH).min(0.8 * body.width());
        let (graph, list) = body.split_left_right_at_x((body.right() - width).round_to_pixels(ui.pixels_per_point()));
        (graph, Some(list))
    }

    /// Shows the list in `rect`, if given. Call it after the graph is drawn, so that it uses this frame's
    /// range and hover.
    pub fn show(&mut self, ui: &mut Ui, rect: Option<Rect>, mut context: ListContext<'_>) {
        let before = (context.graph.controller.view.visibility.clone(), context.selection.clone(), self.settings);
        let hovered_name = rect.and_then(|rect| {
            self.show_contents(&mut create_child_ui(ui, rect, UiBuilder::new().id_salt("centres")), &mut context)
        });
        let view = &mut context.graph.controller.view;
        if hovered_name != self.hovered_in_list {
            view.highlight.clone_from(&hovered_name);
            self.hovered_in_list = hovered_name;
            ui.ctx().request_repaint();
        } else if (&view.visibility, &*context.selection, self.settings) != (&before.0, &before.1, before.2)
            || self.compare_request.is_some()
        {
            ui.ctx().request_repaint();
        }
    }

    /// Returns the name in the hovered row.
    fn show_contents(&mut self, ui: &mut Ui, context: &mut ListContext<'_>) -> Option<String> {
        let rect = ui.max_rect();
        ui.spacing_mut().item_spacing.y = 0.0;
        self.show_controls(ui, context);
        let profile = &context.snapshot.profile;
        let columns = match profile.len() {
            1 => ListColumn::SINGLE_SAMPLE.into(),
            _ => ListColumn::select_fitting(rect.width() - 2.0 * table::MARGIN - MIN_NAME_WIDTH, self.settings.sort),
        };
        self.show_header(ui, &columns, &profile.meta);

        let ListContext { snapshot, graph, .. } = context;
        let ListSettings { sort, reversed, .. } = self.settings;
        let order = RowOrder { key: sort.sort_key(), is_reversed: reversed, query: self.search.query() };
        let has_new_rows = self.rows.update(ui.ctx(), snapshot, graph, order);
        let rows = self.rows.0.output().cloned();
        let highlight = graph.layout().highlight().filter(|_| self.hovered_in_list.is_none());
        let highlight = highlight.map(|centre| snapshot.profile.name(centre));
        if self.hovered_in_graph.as_deref() != highlight || has_new_rows {
            self.hovered_in_graph = highlight.map(String::from);
            if let Some(position) = highlight.and_then(|name| rows.as_ref()?.find_position(name)) {
                self.table.scroll_to_row(position);
            }
        }
        let hovered_name = outdated_mark::show(ui, self.rows.0.is_outdated(), |ui| {
            self.show_rows(ui, rows.as_ref()?, &columns, context)
        });
        self.show_divider(ui, rect);
        hovered_name
    }

    /// Returns the name in the hovered row.
    fn show_rows(
        &mut self,
        ui: &mut Ui,
        rows: &Rows,
        columns: &[ListColumn],
        context: &mut ListContext<'_>,
    ) -> Option<String> {
        if rows.shown.is_empty() && rows.lines.is_empty() {
            table::show_empty_message(
                ui,
                if rows.list.rows().is_empty() { "No centres in view" } else { "No name matches" },
            );
        }
        let (mut table, mut hovered_name) = (std::mem::take(&mut self.table), None);
        table.show(ui, rows.lines.len() + rows.shown.len(), |ui, index| {
            if let Some(line) = rows.lines.get(index) {
                return show_line_row(ui, line, columns, context);
            }
            let stats = &rows.shown[index - rows.lines.len()];
            if self.show_row(ui, rows, stats, columns, context) {
                hovered_name = Some(rows.profile.name(stats.centre).to_string());
            }
        });
        self.table = table;
        hovered_name
    }

    fn show_header(&mut self, ui: &mut Ui, columns: &[ListColumn], meta: &Meta) {
        let mut row = Row::header(ui);
        row.allocate_left(SWATCH_WIDTH);
        let mut cells: Vec<_> = columns.iter().map(|&column| (column, row.allocate_right(column.width()))).collect();
        cells.push((ListColumn::Name, row.remaining()));
        for (column, cell) in cells {
            let ListSettings { sort, reversed, .. } = self.settings;
            let response = ui
                .interact(cell, ui.scope_id().with(column.title()), Sense::click())
                .on_hover_text(column.description());
            response.widget_info(|| WidgetInfo::selected(Role::ColumnHeader, true, column == sort, column.title()));
            let (mark, color) = match column == sort {
                true => (if reversed != (sort == ListColumn::Name) { "▴" } else { "▾" }, ui.visuals().hyperlink_color),
                false if response.hovered() || response.has_focus() => ("", ui.visuals().text_color()),
                false => ("", ui.visuals().weak_text_color()),
            };
            if column == ListColumn::Name {
                let unit = meta.y_unit.caption().map(|name| format!(", in {}", sanitize(name))).unwrap_or_default();
                table::paint_title(ui, cell, format!("{}{unit} {mark}", column.title()), color);
            } else {
                table::paint_value(ui, cell, format!("{mark} {}", column.get_heading(meta)), color);
            }
            if response.clicked() {
                self.sort(column, column == sort && !reversed);
            }
        }
    }

    /// Returns whether the row is hovered.
    fn show_row(
        &mut self,
        ui: &mut Ui,
        rows: &Rows,
        stats: &CentreStats,
        columns: &[ListColumn],
        ListContext { snapshot, graph, .. }: &mut ListContext<'_>,
    ) -> bool {
        let name = rows.profile.name(stats.centre);
        let band_color = snapshot.profile.find(name).and_then(|centre| graph.layout().color(centre));
        let band_color = band_color.map_or(Color32::GRAY, theme::to_egui_color);
        let visibility = &mut graph.controller.view.visibility;
        let (is_shown, is_solo) = (visibility.shows(name), visibility.solo.as_deref() == Some(name));
        let mut row = Row::new(ui, name, self.hovered_in_graph.as_deref() == Some(name));
        let is_hovered = row.response.contains_pointer() && ui.ctx().dragged_id().is_none();
        let (primary_color, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        let dim = |color: Color32| if is_shown { color } else { color.gamma_multiply(0.45) };

        let swatch = ui.interact(row.allocate_left(SWATCH_WIDTH), row.response.id.with("swatch"), Sense::CLICK);
        swatch.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_shown, format!("Show {name}")));
        table::paint_swatch(ui, swatch.rect, band_color, is_shown);
        if swatch.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            if ui.input(|input| input.modifiers.shift) { visibility.toggle_solo(name) } else { visibility.toggle(name) }
        }
        let cells = RowCells { rows, stats, band_color: dim(band_color) };
        for &column in columns {
            let text_color = if column == self.settings.sort { primary_color } else { weak };
            cells.paint(ui, column, row.allocate_right(column.width()), dim(text_color));
        }
        let mut button = |ui: &mut Ui, button: IconButton<'_>, salt| {
            let rect = row.allocate_right(theme::CONTROL_HEIGHT);
            create_child_ui(ui, rect, UiBuilder::new().id_salt((name, salt)))
                .put(rect.expand2(vec2(0.0, 2.0)), button)
                .clicked()
        };
        if (is_hovered || is_solo) && button(ui, IconButton::new(SOLO_ICON, SOLO_LABEL).selected(is_solo), 0) {
            visibility.toggle_solo(name);
        }
        if is_hovered && button(ui, IconButton::new(Icon::LINES, COMPARE_LABEL), 1) {
            self.compare_request = Some(name.into());
        }
        row.paint_name(ui, name, dim(primary_color));
        if row.response.double_clicked() {
            visibility.toggle_solo(name);
        }
        row.response.context_menu(|ui| self.show_row_menu(ui, name, visibility));
        is_hovered
    }

    fn show_row_menu(&mut self, ui: &mut Ui, name: &str, visibility: &mut Visibility) {
        if ui.button(if visibility.shows(name) { "Hide it" } else { "Show it" }).clicked() {
            visibility.toggle(name);
        }
        if ui.button(SOLO_LABEL).clicked() {
            visibility.solo = Some(name.into());
        }
        if ui.button(COMPARE_LABEL).clicked() {
            self.compare_request = Some(name.into());
        }
    }

    fn show_divider(&mut self, ui: &Ui, rect: Rect) {
        let line = Rect::from_min_size(rect.min, vec2(1.0, rect.height())).round_to_pixels(ui.pixels_per_point());
        let response = ui.interact(line.expand2(vec2(4.0, 0.0)), ui.scope_id().with("divider"), Sense::DRAG);
        let is_highlighted = response.hovered() || response.dragged();
        let stroke =
            if is_highlighted { ui.visuals().selection.stroke } else { ui.visuals().noninteractive().bg_stroke };
        ui.painter().rect_filled(line, 0, stroke.color);
        if let Some(pointer) = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            self.settings.width = Some((rect.right() - pointer.x).round().max(MIN_WIDTH));
        }
    }
}

/// Shows the row of an extra line, which has no share of the total. A click hides or shows the line.
fn show_line_row(
    ui: &mut Ui,
    line: &Rows,
    columns: &[ListColumn],
    ListContext { snapshot, graph, .. }: &mut ListContext<'_>,
) {
    let name = &line.profile.meta.title;
    let index = snapshot.profile.lines().iter().position(|line| line.meta.title == *name);
    let color = index.and_then(|index| graph.layout().line_color(index)).map_or(Color32::GRAY, theme::to_egui_color);
    let visibility = &mut graph.controller.view.visibility;
    let opacity = if visibility.shows(name) { 1.0 } else { 0.45 };
    let (mut row, color) = (Row::new(ui, name, false), color.gamma_multiply(opacity));
    let swatch = row.allocate_left(SWATCH_WIDTH);
    ui.painter().hline(swatch.left()..=swatch.left() + 10.0, swatch.center().y, (3.0, color));
    let cells = RowCells { rows: line, stats: &line.shown[0], band_color: color };
    for &column in columns {
        let cell = row.allocate_right(column.width());
        if column != ListColumn::Share {
            cells.paint(ui, column, cell, ui.visuals().weak_text_color().gamma_multiply(opacity));
        }
    }
    row.paint_name(ui, name, ui.visuals().text_color().gamma_multiply(opacity));
    if row.response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
        visibility.toggle(name);
    }
}
