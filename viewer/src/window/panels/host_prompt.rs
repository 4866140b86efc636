//! The modal question whether a board may contact other machines.

use costgraph_core::live::HostPermissions;
use egui::{Align, Button, Frame, Id, Label, Layout, Modal, RichText, ScrollArea, vec2};

use super::unsaved_prompt::{BUTTON_SIZE, MAX_LIST_HEIGHT, PROMPT_WIDTH};
use crate::text::sanitize;

/// Shows the question while a source waits for permission, and applies the answer.
pub fn show(ctx: &egui::Context, permissions: &HostPermissions) {
    let hosts = permissions.list_requests();
    if hosts.is_empty() {
        return;
    }
    let modal = Modal::new(Id::unique("hosts")).frame(Frame::window(&ctx.global_style())).show(ctx, |ui| {
        ui.set_width(PROMPT_WIDTH.min(ctx.content_rect().width() - 60.0).max(200.0));
        ui.spacing_mut().item_spacing.y = 12.0;
        ui.heading("Connect to other machines?");
        ui.label(
            "The board reads from these hosts. Nothing has been sent to them. Connect only if you trust the board.",
        );
        ScrollArea::vertical().max_height(MAX_LIST_HEIGHT).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            hosts.iter().for_each(|host| _ = ui.add(Label::new(RichText::new(sanitize(host)).strong()).wrap()));
        });
        ui.separator();
        let footer = ui.allocate_ui_with_layout(
            vec2(ui.available_width(), BUTTON_SIZE.y),
            Layout::right_to_left(Align::Center),
            |ui| {
                let connect = ui.add(Button::new("Connect").fill(ui.visuals().selection.bg_fill).min_size(BUTTON_SIZE));
                let decline = ui.add(Button::new("Do not connect").min_size(BUTTON_SIZE));
                connect.clicked().then_some(true).or(decline.clicked().then_some(false))
            },
        );
        footer.inner
    });
    if let Some(is_allowed) = if modal.should_close() { Some(false) } else { modal.inner } {
        hosts.iter().for_each(|host| if is_allowed { permissions.allow(host) } else { permissions.deny(host) });
        ctx.request_repaint();
    }
}
