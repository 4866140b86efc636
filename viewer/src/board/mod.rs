//! The board file format: an arrangement of graphs, with runs and scenarios, stored as TOML.
//!
//! Each table keeps the keys that this version does not know in `unknown_keys`, and writes them back.

mod comments;
mod file;
mod flame_settings;
mod graph;
mod inputs;
mod list_settings;
mod lock;
mod merge;
mod model;
mod runs;
mod source_path;
#[cfg(test)]
mod tests;
mod toml_format;
mod values;

pub use file::ConflictError;
pub use flame_settings::{CompareSettings, FlameSettings, StoredRange};
pub use graph::Graph;
pub(crate) use inputs::{open_source_directory, read_run};
pub use list_settings::{ListColumn, ListSettings};
pub use model::{Board, Column};
pub use source_path::SourcePath;
pub use values::{HexColor, PositiveNumber};
