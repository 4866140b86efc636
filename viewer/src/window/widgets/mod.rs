//! Reusable widgets and styling. Nothing here knows about panes or commands.

pub mod area;
pub mod controls;
pub mod empty_state;
pub mod file_dialog;
pub mod fonts;
pub mod graph_mark;
pub mod icons;
pub mod outdated_mark;
pub mod search;
pub mod table;
pub mod theme;
