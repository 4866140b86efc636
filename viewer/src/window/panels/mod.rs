//! The parts of the window around the panes, and its modal dialogs.

pub mod compare;
pub mod export;
pub mod frame_stats;
pub mod grid;
pub mod help;
pub mod host_prompt;
pub mod notice;
pub mod unsaved_prompt;
