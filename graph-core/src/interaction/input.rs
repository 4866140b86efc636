//! Input, independent of any toolkit.

use crate::{Point, Rect};

/// Something the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// The pointer moved, to this position on the render target.
    Move(Point),
    /// The pointer left the window, or went behind something else.
    Leave,
    /// A button went down.
    Press(Button, Modifiers),
    /// A button came up.
    Release(Button),
    /// The system interrupted a drag, as when a touch starts to scroll a page. It ends with no click or zoom.
    CancelDrag,
    /// The wheel turned, in notches. Positive is up, and left.
    Wheel {
        /// Horizontal, which pans.
        x: f32,
        /// Vertical, which zooms.
        y: f32,
        /// The keys held.
        modifiers: Modifiers,
    },
    /// Two fingers spread by this factor.
    Pinch(f32),
    /// A key was pressed. See [`Action::KEYS`].
    Key(Key),
    /// An action, for a host with its own bindings or buttons.
    Action(Action),
}

impl Input {
    /// Replaces a key by its action, if it has one.
    pub(crate) fn resolve_key(self) -> Self {
        if let Self::Key(key) = self { Action::from_key(key).map_or(self, Self::Action) } else { self }
    }

    /// If it moves the pointer, updates `pointer` and returns whether the hover in `bounds` may have changed.
    pub(crate) fn move_pointer(self, pointer: &mut Option<Point>, bounds: Rect) -> Option<bool> {
        match self {
            Self::Move(point) => Some(pointer.replace(point).into_iter().chain([point]).any(|it| bounds.contains(it))),
            Self::Leave => Some(pointer.take().is_some()),
            _ => None,
        }
    }
}

/// A pointer button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// Usually the left one.
    Primary,
    /// Usually the right one.
    Secondary,
}

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Ctrl, or Command.
    pub command: bool,
}

/// A key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Key {
    /// A key that types this character, in either letter case.
    Char(char),
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// Home.
    Home,
    /// Escape.
    Escape,
}

/// A change of view that has a key binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Shows less of x.
    ZoomIn,
    /// Shows more of x.
    ZoomOut,
    /// Shows less of y.
    ZoomInY,
    /// Shows more of y.
    ZoomOutY,
    /// Moves to earlier samples.
    PanLeft,
    /// Moves to later samples.
    PanRight,
    /// Starts a zoom box at the pointer, or zooms into the one that was started.
    ZoomBox,
    /// Removes the zoom box and the selection.
    Cancel,
    /// Restores the range and scale that the controller started with.
    Reset,
    /// Stops following the newest sample, or returns to it.
    TogglePause,
    /// Switches between lines and stacked bands.
    ToggleLines,
    /// Switches between shares and stacked bands.
    TogglePercent,
    /// Switches lines between a linear and a logarithmic y axis.
    ToggleLog,
    /// Shows every hidden centre again.
    ShowAll,
}

impl Action {
    /// The key bindings.
    pub const KEYS: [(Key, Self); 16] = [
        (Key::Char('+'), Self::ZoomIn),
        (Key::Char('='), Self::ZoomIn),
        (Key::Char('-'), Self::ZoomOut),
        (Key::Up, Self::ZoomInY),
        (Key::Down, Self::ZoomOutY),
        (Key::Left, Self::PanLeft),
        (Key::Right, Self::PanRight),
        (Key::Char('b'), Self::ZoomBox),
        (Key::Escape, Self::Cancel),
        (Key::Char('0'), Self::Reset),
        (Key::Home, Self::Reset),
        (Key::Char(' '), Self::TogglePause),
        (Key::Char('m'), Self::ToggleLines),
        (Key::Char('p'), Self::TogglePercent),
        (Key::Char('l'), Self::ToggleLog),
        (Key::Char('a'), Self::ShowAll),
    ];

    /// The action that `key` is bound to, if any.
    pub fn from_key(key: Key) -> Option<Self> {
        let key = if let Key::Char(char) = key { Key::Char(char.to_ascii_lowercase()) } else { key };
        Self::KEYS.iter().find(|(bound, _)| *bound == key).map(|&(_, action)| action)
    }
}
