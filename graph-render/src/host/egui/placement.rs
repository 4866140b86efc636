//! The size, viewport and theme of a widget.

use costgraph_core::{Rect, Theme, Viewport};
use egui::{Response, Sense, Ui};

/// Allocates the space of a widget that is labelled `title` for accessibility.
pub(super) fn allocate_widget(ui: &mut Ui, title: &str) -> Response {
    let (_, response) = ui.allocate_exact_size(compute_widget_size(ui), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, title));
    response
}

/// The viewport of the next widget in `ui`, or `None` if this frame has input for it. `was_hovered` and
/// `is_dragging` are its state in the last frame.
pub(super) fn find_idle_viewport(ui: &Ui, was_hovered: bool, is_dragging: bool) -> Option<Viewport> {
    let rect = egui::Rect::from_min_size(ui.next_widget_position(), compute_widget_size(ui));
    // egui rounds the rectangle that it allocates.
    let rect = egui::emath::GuiRounding::round_ui(rect);
    let is_hovered = ui.rect_contains_pointer(rect);
    let has_input = (is_hovered || is_dragging) && ui.input(|input| !input.events.is_empty());
    (!has_input && is_hovered == was_hovered).then(|| compute_viewport(ui, rect))
}

/// The built-in theme that matches egui's, unless `theme` is a custom one.
pub(super) fn resolve_theme(ui: &Ui, theme: Theme) -> Theme {
    match theme {
        Theme::DARK | Theme::LIGHT if ui.visuals().dark_mode => Theme::DARK,
        Theme::DARK | Theme::LIGHT => Theme::LIGHT,
        custom => custom,
    }
}

/// All of the available space, or a default size along an axis that scrolls without limit.
fn compute_widget_size(ui: &Ui) -> egui::Vec2 {
    const DEFAULT_SIZE: egui::Vec2 = egui::vec2(640.0, 320.0);
    let available = ui.available_size();
    egui::vec2(
        if available.x.is_finite() { available.x } else { DEFAULT_SIZE.x },
        if available.y.is_finite() { available.y } else { DEFAULT_SIZE.y },
    )
}

/// Converts `rect` from the coordinates of the layer of `ui` to physical pixels of the window.
pub(super) fn compute_viewport(ui: &Ui, rect: egui::Rect) -> Viewport {
    let scale = ui.pixels_per_point();
    let to_global = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default();
    let to_pixels = |rect: egui::Rect| {
        let rect = to_global * rect * scale;
        Rect { left: rect.left(), top: rect.top(), right: rect.right(), bottom: rect.bottom() }
    };
    let target = (ui.ctx().viewport_rect().size() * scale).round();
    Viewport::new(target.x as u32, target.y as u32)
        .with_rect(to_pixels(rect))
        .with_clip(to_pixels(ui.clip_rect()))
        .with_scale_factor(scale * to_global.scaling)
}
