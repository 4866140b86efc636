//! The window's commands, with their labels and keyboard shortcuts.

use costgraph_core::Action;
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::widgets::icons::{Icon, IconButton};

/// An action of the window. Commands that concern a graph apply to the active one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    Save,
    SaveAs,
    Export,
    SaveData,
    Demo,
    NewColumn,
    CloseColumn,
    LinkTime,
    LinkScale,
    Compare,
    CentreList,
    FindCentre,
    FindLeaks,
    FlameGraph,
    InvertFlame,
    FindFrames,
    Calls,
    HotPath,
    Caller,
    Runs,
    Trend,
    NextGraph,
    PreviousGraph,
    MoveLeft,
    MoveRight,
    MoveUp,
    MoveDown,
    Maximise,
    Reload,
    StopReading,
    CloseGraph,
    Theme,
    Counters,
    NewDevice,
    Help,
    Quit,
    /// Has no shortcut, and is not in [`Self::ALL`].
    ResetCounters,
}

const NO_MODIFIERS: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

impl Command {
    /// The label and shortcut of each command, in the order of the help dialog.
    pub const ALL: &[(Self, &str, Modifiers, Key)] = &[
        (Self::Open, "Open…", CTRL, Key::O),
        (Self::Save, "Save the board", CTRL, Key::S),
        (Self::SaveAs, "Save the board as…", CTRL_SHIFT, Key::S),
        (Self::Export, "Export…", CTRL, Key::E),
        (Self::SaveData, "Save the data…", CTRL_SHIFT, Key::E),
        (Self::Demo, "Show the demo", CTRL, Key::D),
        (Self::NewColumn, "New column", CTRL, Key::N),
        (Self::CloseColumn, "Close the column", CTRL_SHIFT, Key::W),
        (Self::LinkTime, "Link the time axes", NO_MODIFIERS, Key::T),
        (Self::LinkScale, "Link the y scales", NO_MODIFIERS, Key::Y),
        (Self::Compare, "Compare runs", NO_MODIFIERS, Key::C),
        (Self::Runs, "Runs and scenarios", NO_MODIFIERS, Key::R),
        (Self::Trend, "Show the trend", NO_MODIFIERS, Key::E),
        (Self::CentreList, "Centre list", NO_MODIFIERS, Key::I),
        (Self::FindCentre, "Find a centre", CTRL, Key::F),
        (Self::FindLeaks, "Sort the list by leak", NO_MODIFIERS, Key::K),
        (Self::FlameGraph, "Show or hide the flame graph", NO_MODIFIERS, Key::G),
        (Self::InvertFlame, "Invert the flame graph", NO_MODIFIERS, Key::V),
        (Self::FindFrames, "Search the flame graph", CTRL, Key::G),
        (Self::Calls, "Calls and source", NO_MODIFIERS, Key::S),
        (Self::HotPath, "Follow the hot path", NO_MODIFIERS, Key::H),
        (Self::Caller, "Back to the caller", NO_MODIFIERS, Key::Backspace),
        (Self::NextGraph, "Next graph", NO_MODIFIERS, Key::PageDown),
        (Self::PreviousGraph, "Previous graph", NO_MODIFIERS, Key::PageUp),
        (Self::MoveLeft, "Move left", CTRL, Key::ArrowLeft),
        (Self::MoveRight, "Move right", CTRL, Key::ArrowRight),
        (Self::MoveUp, "Move up", CTRL, Key::ArrowUp),
        (Self::MoveDown, "Move down", CTRL, Key::ArrowDown),
        (Self::Maximise, "Maximise or restore", NO_MODIFIERS, Key::F),
        (Self::Reload, "Read again", CTRL, Key::R),
        (Self::StopReading, "Stop reading", CTRL, Key::Period),
        (Self::CloseGraph, "Close the graph", CTRL, Key::W),
        (Self::Theme, "Light or dark", CTRL, Key::T),
        (Self::Counters, "Frame counters", NO_MODIFIERS, Key::F3),
        (Self::NewDevice, "Restart the graphics", CTRL, Key::F3),
        (Self::Help, "Keys and mouse", NO_MODIFIERS, Key::Questionmark),
        (Self::Quit, "Quit", CTRL, Key::Q),
    ];

    /// The command whose shortcut `event` presses. If `is_typing`, keys that edit text are ignored.
    pub fn from_event(event: &egui::Event, is_typing: bool) -> Option<Self> {
        let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return None };
        // Some keyboard layouts need Shift for symbols, so Shift is significant only together with Ctrl.
        let significant_modifiers = Modifiers { shift: modifiers.shift && modifiers.command, ..modifiers };
        let is_for_text =
            is_typing && (!significant_modifiers.command || matches!(key, Key::ArrowLeft | Key::ArrowRight | Key::W));
        Self::ALL
            .iter()
            .find(|entry| entry.3 == key && significant_modifiers.matches_exact(entry.2) && !is_for_text)
            .map(|entry| entry.0)
    }

    /// Whether the command applies to the active graph. Those are contiguous in [`Self::ALL`].
    pub fn applies_to_graph(self) -> bool {
        let row = |command| Self::ALL.iter().position(|entry| entry.0 == command);
        (row(Self::CentreList)..=row(Self::CloseGraph)).contains(&row(self))
    }

    fn entry(self) -> Option<&'static (Self, &'static str, Modifiers, Key)> {
        Self::ALL.iter().find(|entry| entry.0 == self)
    }

    pub fn name(self) -> &'static str {
        self.entry().map_or("", |entry| entry.1)
    }

    /// Formats the shortcut in the platform's notation.
    pub fn format_shortcut(self, ctx: &egui::Context) -> String {
        match self.entry() {
            Some((.., Key::Questionmark)) => "?".into(),
            Some(&(.., modifiers, key)) => ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key)),
            None => String::new(),
        }
    }

    /// Adds a button, and returns the command if it was clicked.
    pub fn show_button(self, ui: &mut Ui, icon: Icon) -> Option<Self> {
        self.show_button_with(ui, icon, |button| button)
    }

    /// Like [`show_button`](Self::show_button). `adjust` can add a caption or a selected state.
    pub fn show_button_with(
        self,
        ui: &mut Ui,
        icon: Icon,
        adjust: impl FnOnce(IconButton<'_>) -> IconButton<'_>,
    ) -> Option<Self> {
        let key = self.format_shortcut(ui.ctx());
        ui.add(adjust(IconButton::new(icon, self.name()).key(&key))).clicked().then_some(self)
    }

    /// Adds a menu item, and returns the command if it was clicked.
    pub fn show_menu_item(self, ui: &mut Ui) -> Option<Self> {
        ui.add(egui::Button::new(self.name()).shortcut_text(self.format_shortcut(ui.ctx()))).clicked().then_some(self)
    }
}

/// The label of a graph action.
pub fn action_label(action: Action) -> &'static str {
    match action {
        Action::ZoomIn => "Zoom in",
        Action::ZoomOut => "Zoom out",
        Action::ZoomInY => "Zoom in, in y",
        Action::ZoomOutY => "Zoom out, in y",
        Action::PanLeft => "Earlier",
        Action::PanRight => "Later",
        Action::ZoomBox => "Start or end a zoom box",
        Action::Cancel => "Drop the zoom box or selection",
        Action::Reset => "Reset the view",
        Action::TogglePause => "Pause or follow",
        Action::ToggleLines => "Lines or stacked",
        Action::TogglePercent => "Percent or stacked",
        Action::ToggleLog => "Logarithmic lines",
        Action::ShowAll => "Show hidden centres",
    }
}

/// Formats the first key that is bound to `action`.
pub fn action_shortcut(action: Action) -> String {
    match Action::KEYS.iter().find(|(_, bound)| *bound == action) {
        Some((costgraph_core::Key::Char(' '), _)) => "Space".into(),
        Some((costgraph_core::Key::Char(char), _)) => char.to_uppercase().collect(),
        Some((named, _)) => format!("{named:?}"),
        None => String::new(),
    }
}
