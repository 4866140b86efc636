//! The `costgraph` command: a viewer for heap profiles and other cost-centre profiles.
//!
//! ```sh
//! costgraph prog.hp                     # follow a profile in a window
//! costgraph export prog.hp -o heap.svg
//! ```
//!
//! This library target exists for the binary, the fuzz targets and the benchmarks, and has no
//! stable API. To draw graphs in your own application, use `costgraph-render`.

#[doc(hidden)]
pub mod board;
mod choice_parser;
mod cli;
mod demo;
mod export_format;
mod input;
mod output;
mod search_query;
mod server;
mod text;
mod window;
#[doc(hidden)]
pub mod window_harness;

pub use cli::run;
