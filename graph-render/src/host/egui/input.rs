//! Translates egui's events to graph input.

use costgraph_core::{Action, Button, Input, Key, Modifiers, Point};
use egui::{Event, MouseWheelUnit, PointerButton, Response, Ui};

use crate::host::POINTS_PER_NOTCH;

/// Removes this frame's key presses that have an [`Action`] from egui's input, unless a widget has keyboard focus.
pub(super) fn take_action_keys(ctx: &egui::Context) -> Vec<Key> {
    if ctx.memory(|memory| memory.focused().is_some()) {
        return Vec::new();
    }
    let is_graph_key = |event: &mut Event| to_key_press(event).and_then(Action::from_key).is_some();
    ctx.input_mut(|input| input.events.extract_if(.., is_graph_key).filter_map(|event| to_key_press(&event)).collect())
}

/// Calls `send` with this frame's input for the widget of `response`. Event positions are global, as
/// the layout is, so they need no layer transform.
pub(super) fn translate_input(ui: &Ui, response: &Response, is_dragging: bool, mut send: impl FnMut(Input)) {
    let scale = ui.pixels_per_point();
    let is_hovered =
        ui.is_enabled() && response.contains_pointer() && ui.ctx().dragged_id().is_none_or(|id| id == response.id);
    if !is_hovered && !is_dragging {
        return send(Input::Leave);
    }
    let accepts_keys = ui.memory(|memory| memory.focused().is_none());
    let to_move = |position: egui::Pos2| Input::Move(Point::new(position.x * scale, position.y * scale));
    let to_modifiers = |modifiers: egui::Modifiers| Modifiers { shift: modifiers.shift, command: modifiers.command };
    ui.input_mut(|input| {
        if !is_dragging {
            input.pointer.latest_pos().into_iter().for_each(|position| send(to_move(position)));
        }
        for event in &input.events {
            match *event {
                Event::PointerMoved(position) => send(to_move(position)),
                Event::PointerButton {
                    pos,
                    button: button @ (PointerButton::Primary | PointerButton::Secondary),
                    pressed,
                    modifiers,
                } => {
                    let button = if button == PointerButton::Primary { Button::Primary } else { Button::Secondary };
                    send(to_move(pos));
                    send(if pressed { Input::Press(button, to_modifiers(modifiers)) } else { Input::Release(button) });
                }
                Event::MouseWheel { unit, delta, modifiers, .. } => {
                    let notches = if unit == MouseWheelUnit::Point { delta / POINTS_PER_NOTCH } else { delta };
                    send(Input::Wheel { x: notches.x, y: notches.y, modifiers: to_modifiers(modifiers) });
                }
                Event::Zoom(factor) => send(Input::Pinch(factor)),
                _ => to_key_press(event).filter(|_| accepts_keys).into_iter().for_each(|key| send(Input::Key(key))),
            }
        }
        // Consume the scroll delta, so that zooming does not also scroll an enclosing area.
        input.smooth_scroll_delta = egui::Vec2::ZERO;
    });
}

/// Returns the key that `event` presses, unless Ctrl or Alt is held.
fn to_key_press(event: &Event) -> Option<Key> {
    let &Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
    if modifiers.command || modifiers.alt {
        return None;
    }
    Some(match key {
        egui::Key::ArrowLeft => Key::Left,
        egui::Key::ArrowRight => Key::Right,
        egui::Key::ArrowUp => Key::Up,
        egui::Key::ArrowDown => Key::Down,
        egui::Key::Home => Key::Home,
        egui::Key::Escape => Key::Escape,
        egui::Key::Space => Key::Char(' '),
        egui::Key::Minus => Key::Char('-'),
        other => Key::Char(other.symbol_or_name().parse().ok()?),
    })
}
