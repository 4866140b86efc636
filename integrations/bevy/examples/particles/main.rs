//! A field of moving particles under the diagnostics overlay. Up and Down change the number of particles.
//!
//! With `--overhead` it opens no window, and measures the processor time that the overlay adds (Linux).

mod overhead;
mod scene;

use bevy::{diagnostic::EntityCountDiagnosticsPlugin, prelude::*};
use costgraph_bevy::OverlayPlugin;

fn main() -> AppExit {
    if std::env::args().any(|argument| argument == "--overhead") {
        return overhead::measure_overhead().map_or_else(
            |error| {
                eprintln!("cannot read thread times from /proc/self/task: {error}");
                AppExit::error()
            },
            |()| AppExit::Success,
        );
    }
    let overlay = OverlayPlugin::default()
        .with_render_passes()
        .with_diagnostics("Entities", [EntityCountDiagnosticsPlugin::ENTITY_COUNT]);
    App::new().add_plugins((DefaultPlugins, EntityCountDiagnosticsPlugin::default(), scene::plugin, overlay)).run()
}
