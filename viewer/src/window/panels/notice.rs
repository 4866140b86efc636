//! A status message in a bar at the bottom of the window.

use std::time::Duration;

use egui::{Align, Frame, Label, Layout, Margin, Panel, RichText, Ui};

use crate::window::widgets::{
    icons::{Icon, IconButton},
    theme,
};

/// A status message. An error stays until it is dismissed, and a success message times out.
pub struct Notice {
    text: String,
    is_error: bool,
    first_shown_time: Option<f64>,
}

impl Notice {
    pub fn success(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: false, first_shown_time: None }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::success(text) }
    }

    /// Shows the message. Returns whether it was dismissed or has timed out.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        const DISPLAY_SECONDS: f64 = 4.0;
        let (theme, now) = (theme::current_theme(ui.ctx()), ui.ctx().time());
        if !self.is_error {
            let Ok(remaining) =
                Duration::try_from_secs_f64(*self.first_shown_time.get_or_insert(now) + DISPLAY_SECONDS - now)
            else {
                return true;
            };
            ui.ctx().request_repaint_after(remaining);
        }
        let accent = if self.is_error { theme.warning } else { theme.live };
        let frame = Frame::new()
            .fill(theme::to_egui_color(theme.background.mix(accent, 0.16)))
            .inner_margin(Margin::symmetric(10, 4));
        let row = |ui: &mut Ui| {
            let is_dismissed = ui.add(IconButton::new(Icon::CLOSE, "Dismiss")).clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&self.text)).truncate())
            });
            is_dismissed
        };
        let panel = Panel::bottom("notice").frame(frame).resizable(false).exact_size(theme::CONTROL_HEIGHT + 9.0);
        panel.show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Center), row).inner).inner
    }
}
