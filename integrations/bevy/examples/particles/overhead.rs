//! Measures the processor time of a frame of the scene with and without the default overlay.
//!
//! Both apps run in this process in alternating batches, so that other load affects them equally. They
//! draw to a 1280x720 image, and their clocks advance by 1/60 s a frame.

use std::{fs, io, time::Duration};

use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    camera::RenderTarget,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, render_resource::TextureFormat},
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use costgraph_bevy::OverlayPlugin;

use crate::scene;

/// The warm-up compiles every shader and, with longer frames, fills the overlay's time axis.
const WARM_UP_FRAME_COUNT: u32 = 40;
const WARM_UP_FRAME_INTERVAL: Duration = Duration::from_millis(250);
const FRAME_INTERVAL: Duration = Duration::from_micros(16_667);
/// A multiple of 6, because the overlay updates its layout in every sixth frame.
const BATCH_FRAME_COUNT: u32 = 12;
const BATCH_COUNT: usize = 13;
const THREAD_GROUPS: [&str; 2] = ["Bevy's threads", "whole process"];

pub fn measure_overhead() -> io::Result<()> {
    let mut apps = [false, true].map(create_app);
    for app in &mut apps {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(WARM_UP_FRAME_INTERVAL));
        (0..WARM_UP_FRAME_COUNT).for_each(|_| app.update());
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME_INTERVAL));
    }
    let mut batches = Vec::new();
    for _ in 0..BATCH_COUNT {
        batches.push([measure_batch(&mut apps[0])?, measure_batch(&mut apps[1])?]);
    }
    println!("Processor time of a frame; medians and quartiles of {BATCH_COUNT} pairs of batches");
    for (group, name) in THREAD_GROUPS.into_iter().enumerate() {
        let [_, base, _] = compute_quartiles(batches.iter().map(|[without, _]| without[group]));
        let added = compute_quartiles(batches.iter().map(|[without, with]| with[group] - without[group]));
        let [lower, median, upper] = added.map(|added| 100.0 * added / base);
        println!(
            "{name}: {base:.2} ms; the overlay adds {:.3} ms, {median:.1}% ({lower:.1}% to {upper:.1}%)",
            added[1]
        );
    }
    Ok(())
}

fn create_app(has_overlay: bool) -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, scene::plugin)).add_systems(PostStartup, redirect_camera);
    if has_overlay {
        app.add_plugins(OverlayPlugin::default());
    }
    app.finish();
    app.cleanup();
    app
}

fn redirect_camera(mut commands: Commands, camera: Single<Entity, With<Camera>>, mut images: ResMut<Assets<Image>>) {
    let image = images.add(Image::new_target_texture(1280, 720, TextureFormat::Rgba8UnormSrgb, None));
    commands.entity(*camera).insert((RenderTarget::from(image), IsDefaultUiCamera));
}

/// Returns the milliseconds per frame for each of [`THREAD_GROUPS`].
fn measure_batch(app: &mut App) -> io::Result<[f64; 2]> {
    // Rendering lags behind `update`, so let the other app's last frames finish first.
    (0..2).for_each(|_| app.update());
    let start = read_thread_times()?;
    (0..BATCH_FRAME_COUNT).for_each(|_| app.update());
    let end = read_thread_times()?;
    Ok([0, 1].map(|group| (end[group] - start[group]) / f64::from(BATCH_FRAME_COUNT)))
}

/// Returns the processor milliseconds so far for each of [`THREAD_GROUPS`]. The whole process also has
/// the threads of the graphics driver, which do all the drawing if it is a software rasteriser.
fn read_thread_times() -> io::Result<[f64; 2]> {
    let mut totals = [0.0; 2];
    for thread in fs::read_dir("/proc/self/task")? {
        let path = thread?.path();
        let (name, statistics) = (fs::read_to_string(path.join("comm"))?, fs::read_to_string(path.join("schedstat"))?);
        let nanoseconds: f64 = statistics.split(' ').next().unwrap_or_default().parse().map_err(io::Error::other)?;
        let is_main = path.ends_with(std::process::id().to_string());
        if is_main || name.starts_with("Render thread") || name.contains("Compute Task") {
            totals[0] += nanoseconds / 1e6;
        }
        totals[1] += nanoseconds / 1e6;
    }
    Ok(totals)
}

fn compute_quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}
