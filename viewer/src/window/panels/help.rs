//! The dialog that lists the keyboard shortcuts and mouse gestures.

use costgraph_core::Action;
use egui::{Grid, Id, Modal, RichText, ScrollArea, Ui};

use crate::window::command::{Command, action_label, action_shortcut};

const MOUSE_GESTURES: [(&str, &str); 14] = [
    ("Wheel", "Zoom in time"),
    ("Shift+wheel", "Zoom in y"),
    ("Drag", "Pan"),
    ("Shift+drag", "Zoom into a box"),
    ("Ctrl+drag", "Select a range for the tables"),
    ("Double-click", "Reset the view"),
    ("Double-click a band", "Open it, if there are stacks"),
    ("Click a frame", "Zoom to it, and show its source"),
    ("Right-click it", "Its callers, and more"),
    ("Ctrl+wheel", "Zoom the flame graph"),
    ("Click the legend", "Hide or show a centre"),
    ("Shift+click it", "Show that centre alone"),
    ("Drag the strip", "Move through the run"),
    ("Drag a name", "Move the graph"),
];

/// Shows the help. Returns whether it stays open.
pub fn show(ctx: &egui::Context) -> bool {
    let mut actions = Action::KEYS.map(|(_, action)| action).to_vec();
    actions.dedup();
    let size =
        egui::vec2(820.0, 520.0).min(ctx.content_rect().size() - egui::vec2(60.0, 130.0)).max(egui::Vec2::splat(40.0));
    let commands = |applies_to_graph: bool| {
        let listed = Command::ALL.iter().filter(move |entry| entry.0.applies_to_graph() == applies_to_graph);
        listed.map(|&(command, name, ..)| (command.format_shortcut(ctx), name))
    };
    let modal = Modal::new(Id::unique("help")).frame(egui::Frame::window(&ctx.global_style())).show(ctx, |ui| {
        ui.set_width(size.x);
        ui.heading(Command::Help.name());
        ui.add_space(8.0);
        ScrollArea::both().min_scrolled_height(size.y).max_height(size.y).auto_shrink([false, true]).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 32.0;
                ui.vertical(|ui| {
                    show_section(
                        ui,
                        "The view",
                        actions.iter().map(|&action| (action_shortcut(action), action_label(action))),
                    );
                    ui.add_space(10.0);
                    show_section(
                        ui,
                        "The mouse",
                        MOUSE_GESTURES.iter().map(|&(gesture, effect)| (gesture.into(), effect)),
                    );
                });
                show_section(ui, "The active graph", commands(true));
                show_section(ui, "The window", commands(false).chain([("Ctrl +, -, 0".into(), "Size of everything")]));
            });
        });
        ui.add_space(8.0);
        ui.button("Close").clicked()
    });
    !modal.should_close() && !modal.inner
}

fn show_section(ui: &mut Ui, heading: &str, rows: impl Iterator<Item = (String, &'static str)>) {
    ui.vertical(|ui| {
        ui.label(RichText::new(heading).color(ui.visuals().hyperlink_color));
        Grid::new(heading).min_row_height(16.0).spacing([14.0, 3.0]).show(ui, |ui| {
            for (key, effect) in rows {
                ui.weak(key);
                ui.label(effect);
                ui.end_row();
            }
        });
    });
}
