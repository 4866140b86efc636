//! Scenes, timers and a headless egui host for the benchmarks.

pub mod egui_host;
mod frame_ratios;
pub mod heap_workloads;
mod timing;

use std::path::Path;

use costgraph_core::{
    View,
    export::{Export, Format, OutputFile},
    synthetic::Scene,
};
pub use frame_ratios::compare_frames;
pub use timing::{find_viewer_binary, measure_peak_memory, median, time_median, time_process};

/// Writes a scene as a `.hp` file, and returns its size in megabytes.
pub fn write_scene(scene: Scene, path: &Path) -> anyhow::Result<f64> {
    let profile = scene.profile()?;
    OutputFile::new(path).write(|out| Export::new(&profile, View::new()).write(Format::Hp, out))?;
    Ok(path.metadata()?.len() as f64 / 1e6)
}

/// Scenes whose sizes and seed were never used for tuning: a small one, a long one (about 1 GB as
/// `.hp`) and a wide one.
pub const HOLDOUT_SCENES: [Scene; 3] = [
    Scene { seed: 7, ..Scene::new(37, 450) },
    Scene { seed: 7, ..Scene::new(47, 1_000_000) },
    Scene { seed: 7, ..Scene::new(100_000, 70) },
];
