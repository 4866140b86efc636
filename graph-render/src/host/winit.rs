//! Input from winit.

use costgraph_core::{Button, Controller, Input, Key, Layout, Modifiers, Point};
use web_time::Instant;
use winit::{
    event::{MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{self, ModifiersState, NamedKey},
};

use super::POINTS_PER_NOTCH;

/// Translates winit's window events to graph input, and provides the clock for animation.
#[derive(Clone, Debug)]
pub struct WinitInput {
    start_time: Instant,
    modifiers: ModifiersState,
}

impl WinitInput {
    /// Starts the clock.
    pub fn new() -> Self {
        Self { start_time: Instant::now(), modifiers: ModifiersState::empty() }
    }

    /// The seconds since construction, to pass to [`Controller::advance`].
    pub fn now(&self) -> f64 {
        self.start_time.elapsed().as_secs_f64()
    }

    /// Passes `event` to `controller`. Returns whether the graph needs a redraw.
    pub fn handle(&mut self, event: &WindowEvent, controller: &mut Controller, layout: &Layout) -> bool {
        self.translate(event, layout.scale_factor()).is_some_and(|input| controller.handle(input, layout, self.now()))
    }

    /// Translates `event` without applying it, for a host that sends keys to only some of its graphs.
    pub fn translate(&mut self, event: &WindowEvent, scale_factor: f32) -> Option<Input> {
        let modifiers = Modifiers {
            shift: self.modifiers.shift_key(),
            command: self.modifiers.control_key() || self.modifiers.super_key(),
        };
        Some(match *event {
            WindowEvent::ModifiersChanged(changed) => {
                self.modifiers = changed.state();
                return None;
            }
            WindowEvent::CursorMoved { position, .. } => Input::Move(Point::new(position.x as f32, position.y as f32)),
            WindowEvent::CursorLeft { .. } => Input::Leave,
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    MouseButton::Left => Button::Primary,
                    MouseButton::Right => Button::Secondary,
                    _ => return None,
                };
                if state.is_pressed() { Input::Press(button, modifiers) } else { Input::Release(button) }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(x, y), .. } => {
                Input::Wheel { x, y, modifiers }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                let [x, y] = [pixels.x, pixels.y].map(|pixels| pixels as f32 / (POINTS_PER_NOTCH * scale_factor));
                Input::Wheel { x, y, modifiers }
            }
            WindowEvent::PinchGesture { delta, .. } => Input::Pinch(1.0 + delta as f32),
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. }
                if event.state.is_pressed() && !modifiers.command =>
            {
                Input::Key(match &event.logical_key {
                    keyboard::Key::Named(NamedKey::ArrowLeft) => Key::Left,
                    keyboard::Key::Named(NamedKey::ArrowRight) => Key::Right,
                    keyboard::Key::Named(NamedKey::ArrowUp) => Key::Up,
                    keyboard::Key::Named(NamedKey::ArrowDown) => Key::Down,
                    keyboard::Key::Named(NamedKey::Home) => Key::Home,
                    keyboard::Key::Named(NamedKey::Escape) => Key::Escape,
                    other => Key::Char(other.to_text()?.chars().next()?),
                })
            }
            _ => return None,
        })
    }
}

impl Default for WinitInput {
    fn default() -> Self {
        Self::new()
    }
}
