//! Live, stacked cost-centre graphs as Bevy UI nodes, and a diagnostics overlay.
//!
//! [`OverlayPlugin`] adds a graph of frame times. For graphs of your own, add [`GraphPlugin`] and spawn
//! a [`GraphNode`]. Drawing, layout and input logic are those of [`costgraph`], which is re-exported.

mod input;
mod node;
mod overlay;
mod render;

use bevy::{picking::PickingSystems, prelude::*, render::RenderApp};
pub use costgraph_render as costgraph;
pub use input::GraphInteraction;
pub use node::GraphNode;
pub use overlay::{DiagnosticGraph, FrameTimeGraph, Overlay, OverlayPlugin};

/// Draws every [`GraphNode`] and passes input to it. Add it after `DefaultPlugins`.
///
/// [`OverlayPlugin`] adds it too, and adding it twice has no further effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct GraphPlugin;

impl Plugin for GraphPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        app.add_systems(
            PreUpdate,
            (input::forward_input, input::trigger_interactions).chain().after(PickingSystems::Hover),
        )
        .add_systems(Last, node::update_nodes)
        .add_observer(input::consume_scroll);
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render::register(render_app);
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}
