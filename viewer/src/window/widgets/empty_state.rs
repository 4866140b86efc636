//! The message that is shown instead of a graph.

use egui::{Align, Layout, RichText, Ui, UiBuilder, vec2};

/// Shows `heading`, `text` and the widgets of `add_contents`, centred in `ui`.
pub fn show<R>(ui: &mut Ui, heading: impl Into<RichText>, text: &str, add_contents: impl FnOnce(&mut Ui) -> R) -> R {
    const MAX_WIDTH: f32 = 460.0;
    /// About the height of a heading, two lines and a button.
    const TYPICAL_HEIGHT: f32 = 110.0;
    let available = ui.available_rect_before_wrap();
    let mut rect =
        available.shrink2(vec2(((available.width() - MAX_WIDTH) / 2.0).max(12.0).min(available.width() / 2.0), 0.0));
    rect.min.y += (0.45 * (available.height() - TYPICAL_HEIGHT)).max(0.0).round();
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Center)));
    ui.spacing_mut().item_spacing.y = if available.height() > 1.5 * TYPICAL_HEIGHT { 10.0 } else { 3.0 };
    ui.spacing_mut().button_padding = vec2(12.0, 5.0);
    ui.label(heading.into().heading());
    ui.label(RichText::new(text).weak().line_height(Some(17.0)));
    add_contents(ui)
}
