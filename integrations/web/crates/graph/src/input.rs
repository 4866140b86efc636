//! Passes DOM input to the controller. Each method returns whether the graph needs a frame.

use costgraph_render::{Action, Button, Input, Key, Modifiers, Point};
use wasm_bindgen::prelude::*;

use crate::{
    graph::GraphState,
    value::{Result, Value},
};

const ACTIONS: [(&str, Action); 14] = [
    ("zoomIn", Action::ZoomIn),
    ("zoomOut", Action::ZoomOut),
    ("zoomInY", Action::ZoomInY),
    ("zoomOutY", Action::ZoomOutY),
    ("panLeft", Action::PanLeft),
    ("panRight", Action::PanRight),
    ("zoomBox", Action::ZoomBox),
    ("cancel", Action::Cancel),
    ("reset", Action::Reset),
    ("togglePause", Action::TogglePause),
    ("toggleLines", Action::ToggleLines),
    ("togglePercent", Action::TogglePercent),
    ("toggleLog", Action::ToggleLog),
    ("showAll", Action::ShowAll),
];

#[wasm_bindgen]
impl GraphState {
    #[wasm_bindgen(js_name = movePointer)]
    pub fn move_pointer(&mut self, x: f32, y: f32, now: f64) -> bool {
        self.handle_input(Input::Move(Point::new(x, y)), now)
    }

    #[wasm_bindgen(js_name = removePointer)]
    pub fn remove_pointer(&mut self, now: f64) -> bool {
        self.handle_input(Input::Leave, now)
    }

    #[wasm_bindgen(js_name = pressButton)]
    pub fn press_button(&mut self, is_secondary: bool, shift: bool, command: bool, now: f64) -> bool {
        self.handle_input(Input::Press(select_button(is_secondary), Modifiers { shift, command }), now)
    }

    #[wasm_bindgen(js_name = releaseButton)]
    pub fn release_button(&mut self, is_secondary: bool, now: f64) -> bool {
        self.handle_input(Input::Release(select_button(is_secondary)), now)
    }

    /// Ends a drag that the browser or a second finger interrupted, without a click.
    #[wasm_bindgen(js_name = cancelDrag)]
    pub fn cancel_drag(&mut self, now: f64) -> bool {
        self.handle_input(Input::CancelDrag, now)
    }

    /// `x` and `y` are in notches, and positive to the left and up.
    #[wasm_bindgen(js_name = turnWheel)]
    pub fn turn_wheel(&mut self, x: f32, y: f32, shift: bool, command: bool, now: f64) -> bool {
        self.handle_input(Input::Wheel { x, y, modifiers: Modifiers { shift, command } }, now)
    }

    pub fn pinch(&mut self, factor: f32, now: f64) -> bool {
        self.handle_input(Input::Pinch(factor), now)
    }

    /// `key` is a `KeyboardEvent.key`.
    #[wasm_bindgen(js_name = pressKey)]
    pub fn press_key(&mut self, key: &str, now: f64) -> bool {
        let key = match key {
            "ArrowLeft" => Key::Left,
            "ArrowRight" => Key::Right,
            "ArrowUp" => Key::Up,
            "ArrowDown" => Key::Down,
            "Home" => Key::Home,
            "Escape" => Key::Escape,
            _ => match key.parse() {
                Ok(character) => Key::Char(character),
                Err(_) => return false,
            },
        };
        self.handle_input(Input::Key(key), now)
    }

    #[wasm_bindgen(js_name = performAction)]
    pub fn perform_action(&mut self, action: JsValue, now: f64) -> Result<bool> {
        Ok(self.handle_input(Input::Action(Value::new("action", action).to_named(&ACTIONS)?), now))
    }
}

impl GraphState {
    fn handle_input(&mut self, input: Input, now: f64) -> bool {
        self.controller.handle(input, self.graph.layout(), now)
    }
}

fn select_button(is_secondary: bool) -> Button {
    if is_secondary { Button::Secondary } else { Button::Primary }
}
