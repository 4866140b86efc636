//! One short program for each way of embedding costgraph. They are in `examples/`:
//!
//! ```sh
//! cargo run --release -p costgraph-examples --example winit
//! ```
//!
//! This library is only what any wgpu app has already: a window with a surface, a scene, and simulated data.

mod cube;
mod load;
mod window;

pub use cube::Cube;
pub use load::feed_from_thread;
pub use window::{App, Frame, run};

/// Compiles the Rust snippets of the documentation, and runs those that are not `no_run`.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../docs/comparing.md")]
    struct Comparing;
    #[doc = include_str!("../../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../../docs/export.md")]
    struct Export;
    #[doc = include_str!("../../docs/flame.md")]
    struct Flame;
    #[doc = include_str!("../../docs/live.md")]
    struct Live;
    #[doc = include_str!("../../docs/rust-heap.md")]
    struct RustHeap;
    #[doc = include_str!("../../docs/tables.md")]
    struct Tables;
}
