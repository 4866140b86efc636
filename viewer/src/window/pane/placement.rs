//! The position of a pane among the others.

use egui::Id;

/// The drag-and-drop payload of a pane: its ID.
pub struct PaneDragPayload(pub Id);

/// The position of a pane relative to the others.
#[derive(Clone, Copy, Debug)]
pub struct PanePlacement {
    /// Whether the pane is marked as the one that receives keyboard input.
    pub is_active: bool,
    pub is_maximised: bool,
    pub is_alone: bool,
    /// Whether the pane can move left, right, up and down.
    pub can_move: [bool; 4],
}
