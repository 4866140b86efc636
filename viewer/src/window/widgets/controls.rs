//! Small controls and layout containers.

use egui::{ComboBox, Frame, Margin, Rect, TextEdit, Ui, UiBuilder, emath::GuiRounding, vec2};

use super::{
    icons::Icon,
    theme::{CONTROL_HEIGHT, current_theme, tint_background},
};

/// Creates a combo box with the viewer's arrow icon.
pub fn create_combo_box<'a>(salt: &str) -> ComboBox<'a> {
    const CHEVRON: Icon = Icon(&[&[2, 4, 6, 8, 10, 4]]);
    ComboBox::from_id_salt(salt).icon(|ui, rect, _, _| CHEVRON.paint(ui, rect.center(), ui.visuals().weak_text_color()))
}

/// Styles a text field, and makes it fill the rest of its row.
pub fn style_text_field<'a>(ui: &Ui, field: TextEdit<'a>) -> TextEdit<'a> {
    let frame = Frame::new()
        .fill(tint_background(&current_theme(ui.ctx()), 0.12))
        .corner_radius(4)
        .inner_margin(Margin::symmetric(7, 4));
    field.frame(frame).desired_width(ui.available_width())
}

/// Adds a row of controls with a right-to-left layout.
pub fn add_row<R>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let from_right = egui::Layout::right_to_left(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), CONTROL_HEIGHT), from_right, add_contents).inner
}

/// Creates a child of `ui` that fills `rect` and is clipped to it.
pub fn create_child_ui(ui: &mut Ui, rect: Rect, builder: UiBuilder) -> Ui {
    let mut child = ui.new_child(builder.max_rect(rect));
    child.shrink_clip_rect(rect);
    child
}

/// Adds a short vertical line between groups of buttons.
pub fn add_separator(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(egui::vec2(9.0, 16.0), egui::Sense::hover());
    ui.painter().vline(rect.center().x, rect.y_range(), ui.visuals().noninteractive().bg_stroke);
}

/// Splits `rect` horizontally at `y`, on a pixel boundary.
pub fn split_rect(ui: &Ui, rect: Rect, y: f32) -> (Rect, Rect) {
    let (top, bottom) = rect.split_top_bottom_at_y(y.min(rect.bottom()).max(rect.top()));
    (top.round_to_pixels(ui.pixels_per_point()), bottom.round_to_pixels(ui.pixels_per_point()))
}
