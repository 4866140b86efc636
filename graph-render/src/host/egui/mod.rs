//! The egui widgets.

mod flame_graph;
mod graph;
mod input;
mod placement;
mod renderer;

pub use self::{flame_graph::EguiFlameGraph, graph::EguiGraph, renderer::EguiRenderer};
