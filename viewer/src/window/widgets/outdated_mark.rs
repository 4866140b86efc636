//! The mark on a result whose replacement is being computed.

use egui::{Align, Frame, Layout, Margin, Rect, RichText, Ui, UiBuilder, vec2};

pub const LABEL: &str = "Updating…";
const OPACITY: f32 = 0.45;

/// Runs `add_contents`. If `is_outdated`, they are dimmed, under a label at the bottom of `ui`.
pub fn show<R>(ui: &mut Ui, is_outdated: bool, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (rect, opacity) = (ui.available_rect_before_wrap(), ui.opacity());
    dim(ui, is_outdated);
    let inner = add_contents(ui);
    ui.set_opacity(opacity);
    if is_outdated {
        let size = vec2(84.0, 22.0);
        let rect = Rect::from_center_size(rect.center_bottom() - vec2(0.0, size.y), size);
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Center)));
        let frame = Frame::popup(ui.style()).shadow(egui::Shadow::NONE).inner_margin(Margin::symmetric(8, 3));
        frame.corner_radius(11).show(ui, |ui| ui.label(RichText::new(LABEL).small()));
    }
    inner
}

/// Dims what is added to `ui` from now on, if `is_outdated`.
pub fn dim(ui: &mut Ui, is_outdated: bool) {
    if is_outdated {
        ui.multiply_opacity(OPACITY);
    }
}
