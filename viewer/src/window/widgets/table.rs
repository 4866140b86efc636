//! Tables with a name and numeric values in each row. Only the visible rows are laid out.

use costgraph_core::{analysis::shorten_name, elide_middle};
use egui::{
    Align2, Color32, Rect, Response, Role, ScrollArea, Sense, TextStyle, Ui, WidgetInfo, emath::GuiRounding, vec2,
};

use super::theme;
use crate::text::sanitize;

const ROW_HEIGHT: f32 = 20.0;
/// The padding at each end of a row. On the right, the scroll bar overlaps it.
pub const MARGIN: f32 = 10.0;

/// The scroll state of a table.
#[derive(Default)]
pub struct Table {
    offset: f32,
    scroll_target: Option<usize>,
}

impl Table {
    /// Scrolls by the minimum distance that makes `row` visible.
    pub fn scroll_to_row(&mut self, row: usize) {
        self.scroll_target = Some(row);
    }

    /// Fills the rest of `ui`, and calls `add_row` with the index of each visible row.
    pub fn show(&mut self, ui: &mut Ui, row_count: usize, mut add_row: impl FnMut(&mut Ui, usize)) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).animated(false);
        if let Some(top) = self.scroll_target.take().map(|row| row as f32 * ROW_HEIGHT) {
            area = area.vertical_scroll_offset(self.offset.max(top + ROW_HEIGHT - ui.available_height()).min(top));
        }
        self.offset = area
            .show_rows(ui, ROW_HEIGHT, row_count, |ui, rows| rows.for_each(|row| add_row(ui, row)))
            .state
            .clamped_offset()
            .y;
    }
}

/// One row. Cells are allocated from its ends, and the name takes the remaining space.
pub struct Row {
    pub response: Response,
    remaining: Rect,
}

impl Row {
    /// The row of column titles.
    pub fn header(ui: &mut Ui) -> Self {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT + 2.0), Sense::hover());
        let line = (rect.bottom() - 0.5).round_to_pixel_center(ui.pixels_per_point());
        ui.painter().hline(rect.x_range(), line, ui.visuals().noninteractive().bg_stroke);
        Self { response, remaining: rect.shrink2(vec2(MARGIN, 0.0)) }
    }

    /// Adds a row whose ID derives from `name`, so that its context menu survives a change of order.
    pub fn new(ui: &mut Ui, name: &str, is_selected: bool) -> Self {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.scope_id().with(name), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_selected, name));
        if is_selected {
            ui.painter().rect_filled(rect, 0, ui.visuals().selection.bg_fill);
        } else if response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(rect, 0, theme::tint_background(&theme::current_theme(ui.ctx()), 0.14));
        }
        Self { response, remaining: rect.shrink2(vec2(MARGIN, 0.0)) }
    }

    pub fn allocate_left(&mut self, width: f32) -> Rect {
        let cell;
        (cell, self.remaining) = self.remaining.split_left_right_at_x(self.remaining.left() + width);
        cell
    }

    pub fn allocate_right(&mut self, width: f32) -> Rect {
        let cell;
        (self.remaining, cell) = self.remaining.split_left_right_at_x(self.remaining.right() - width);
        cell
    }

    /// The space that no cell has taken.
    pub fn remaining(&self) -> Rect {
        self.remaining
    }

    /// Paints the short form of `name`. If that does not fit, its middle is elided, because either end may
    /// distinguish it from other names. A tooltip shows the name in full.
    pub fn paint_name(&self, ui: &Ui, name: &str, color: Color32) {
        let (font, name) = (TextStyle::Body.resolve(ui.style()), sanitize(name));
        let short_name = shorten_name(&name);
        // No glyph is narrower than this, in points, which bounds the work for a very long name.
        const MIN_GLYPH_WIDTH: f32 = 2.0;
        let max_width = self.remaining.width();
        let elided = ui.fonts_mut(|fonts| {
            elide_middle(&short_name, max_width, (max_width / MIN_GLYPH_WIDTH) as usize, |candidate| {
                candidate.to_string().chars().map(|char| fonts.glyph_width(&font, char)).sum()
            })
        });
        if !name.is_empty() && elided.is_none_or(|elided| elided.head != name) {
            self.response.clone().on_hover_text_at_pointer(&name);
        }
        if let Some(elided) = elided {
            ui.painter().text(self.remaining.left_center(), Align2::LEFT_CENTER, elided, font, color);
        }
    }
}

/// Paints `text`, right-aligned in `cell`.
pub fn paint_value(ui: &Ui, cell: Rect, text: impl ToString, color: Color32) {
    ui.painter().text(cell.right_center(), Align2::RIGHT_CENTER, text, TextStyle::Small.resolve(ui.style()), color);
}

/// Paints the title of the name column.
pub fn paint_title(ui: &Ui, cell: Rect, text: impl ToString, color: Color32) {
    ui.painter_at(cell).text(
        cell.left_center(),
        Align2::LEFT_CENTER,
        text,
        TextStyle::Small.resolve(ui.style()),
        color,
    );
}

/// Paints a square of a centre's colour: filled, or only its outline.
pub fn paint_swatch(ui: &Ui, cell: Rect, color: Color32, is_filled: bool) {
    let square = Rect::from_min_size(cell.left_center() - vec2(0.0, 5.0), vec2(10.0, 10.0));
    let fill = if is_filled { color } else { Color32::TRANSPARENT };
    ui.painter().rect(square, 2, fill, (1.0, color), egui::StrokeKind::Inside);
}

/// Shows why a table has no rows.
pub fn show_empty_message(ui: &mut Ui, text: &str) {
    ui.add_space(ROW_HEIGHT);
    ui.vertical_centered(|ui| ui.weak(text));
}
