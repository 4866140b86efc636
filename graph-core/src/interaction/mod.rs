//! From pointer and keyboard input to changes of view and events for the host.

pub(crate) mod controller;
mod event;
mod input;
mod navigation;

pub use controller::Controller;
pub use event::GraphEvent;
pub use input::{Action, Button, Input, Key, Modifiers};
