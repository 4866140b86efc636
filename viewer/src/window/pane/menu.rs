//! A graph's menu, which has every action whatever the width of its header.

use costgraph_core::{Action, Choice, Input, Mode};
use costgraph_render::EguiGraph;
use egui::{Button, Ui};

use super::placement::PanePlacement;
use crate::window::command::{Command, action_label, action_shortcut};

/// The label and shortcut of each mode.
pub const MODES: [(Mode, &str, &str); 3] =
    [(Mode::Stacked, "Stacked", "M"), (Mode::Lines, "Lines", "M"), (Mode::Percent, "Percent", "P")];

/// Fills the menu. Returns a command for the window.
pub fn show(ui: &mut Ui, graph: &mut EguiGraph, placement: PanePlacement, can_reopen: bool) -> Option<Command> {
    ui.set_min_width(220.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.menu_button("Draw as", |ui| {
        for (mode, name, key) in MODES {
            if ui.add(Button::selectable(graph.controller.view.mode == mode, name).shortcut_text(key)).clicked() {
                set_mode(ui.ctx(), graph, mode);
            }
        }
        show_actions(ui, graph, &[Action::ToggleLog]);
    });
    show_choices(ui, "Fit the y axis to", &mut graph.controller.view.scale);
    show_choices(ui, "Band order", &mut graph.controller.view.order);
    show_choices(ui, "Legend", &mut graph.style.legend);
    ui.menu_button("Zoom and pan", |ui| {
        use Action::{PanLeft, PanRight, ZoomIn, ZoomInY, ZoomOut, ZoomOutY};
        show_actions(ui, graph, &[ZoomIn, ZoomOut, ZoomInY, ZoomOutY, PanLeft, PanRight]);
    });
    ui.separator();
    show_actions(ui, graph, &[Action::TogglePause, Action::Reset, Action::ShowAll]);
    ui.separator();
    let moves =
        [Command::MoveLeft, Command::MoveRight, Command::MoveUp, Command::MoveDown].into_iter().zip(placement.can_move);
    let commands = moves.chain([
        (Command::Maximise, !placement.is_alone),
        (Command::SaveData, true),
        (Command::Reload, can_reopen),
        (Command::CloseGraph, true),
    ]);
    commands.fold(None, |clicked, (command, is_enabled)| {
        ui.add_enabled_ui(is_enabled, |ui| command.show_menu_item(ui)).inner.or(clicked)
    })
}

/// Changes the mode through the graph's action, which also resets a zoomed y range.
pub fn set_mode(ctx: &egui::Context, graph: &mut EguiGraph, mode: Mode) {
    let action = match (graph.controller.view.mode, mode) {
        (current, requested) if current == requested => return,
        (_, Mode::Lines) | (Mode::Lines, Mode::Stacked) => Action::ToggleLines,
        _ => Action::TogglePercent,
    };
    graph.send(ctx, Input::Action(action));
}

fn show_actions(ui: &mut Ui, graph: &mut EguiGraph, actions: &[Action]) {
    for &action in actions {
        if ui.add(Button::new(action_label(action)).shortcut_text(action_shortcut(action))).clicked() {
            graph.send(ui.ctx(), Input::Action(action));
        }
    }
}

/// Adds a submenu with every named value of a setting.
fn show_choices<T: Choice>(ui: &mut Ui, title: &str, value: &mut T) {
    ui.menu_button(title, |ui| {
        for &(choice, _, description) in T::CHOICES {
            ui.selectable_value(value, choice, description);
        }
    });
}
