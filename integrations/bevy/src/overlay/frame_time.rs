//! Measures the wall time of each schedule of the main loop.

use std::time::Duration;

use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    platform::time::Instant,
    prelude::*,
    render::RenderApp,
};

use crate::GraphNode;

const EXTRACT_NAME: &str = "Extract";
/// The rest of a frame: rendering, or waiting for the render thread, the display and window events.
const REMAINDER_NAME: &str = "Render, wait";

/// Appends one sample a frame to the [`GraphNode`] of its entity: the seconds spent in each schedule,
/// which add up to the frame time. It needs [`OverlayPlugin`](super::OverlayPlugin).
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(GraphNode)]
pub struct FrameTimeGraph;

/// Runs before the first schedule of [`MainScheduleOrder`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameStart;

/// Runs after each schedule of [`MainScheduleOrder`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct ScheduleEnd;

#[derive(Resource)]
struct FrameTimer {
    schedule_names: Vec<String>,
    /// The start of the current frame, then the end of each schedule that has run in it.
    timestamps: Vec<Instant>,
    extract_duration: Duration,
}

/// Inserts a timestamp between the schedules of the main loop, and around extraction.
pub(super) fn instrument_schedules(app: &mut App) {
    let labels = &mut app.world_mut().resource_mut::<MainScheduleOrder>().into_inner().labels;
    let schedule_names = labels.iter().map(|label| format!("{label:?}")).collect();
    let instrumented = labels.iter().flat_map(|&label| [label, ScheduleEnd.intern()]);
    *labels = std::iter::once(FrameStart.intern()).chain(instrumented).collect();
    app.insert_resource(FrameTimer { schedule_names, timestamps: Vec::new(), extract_duration: Duration::ZERO })
        .add_systems(FrameStart, record_frame)
        .add_systems(ScheduleEnd, |mut timer: ResMut<FrameTimer>| timer.timestamps.push(Instant::now()));
    for label in [FrameStart.intern(), ScheduleEnd.intern()] {
        app.edit_schedule(label, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    }

    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let Some(mut extract) = render_app.take_extract() else { return };
    render_app.set_extract(move |main_world, render_world| {
        let start = Instant::now();
        extract(main_world, render_world);
        main_world.resource_mut::<FrameTimer>().extract_duration = start.elapsed();
    });
}

/// Appends the frame that has just ended, and starts the next.
fn record_frame(
    mut timer: ResMut<FrameTimer>,
    mut nodes: Query<&mut GraphNode, With<FrameTimeGraph>>,
    time: Res<Time<Real>>,
) {
    let now = Instant::now();
    if let Some(&last_schedule_end) = timer.timestamps.last() {
        let durations = timer.timestamps.array_windows().map(|&[start, end]| end - start);
        let remainder = (now - last_schedule_end).saturating_sub(timer.extract_duration);
        let costs = (timer.schedule_names.iter().map(String::as_str).zip(durations))
            .chain([(EXTRACT_NAME, timer.extract_duration), (REMAINDER_NAME, remainder)])
            .map(|(name, duration)| (name, duration.as_secs_f64()));
        for mut node in &mut nodes {
            if let Err(error) = node.profile.push(time.elapsed_secs_f64(), costs.clone()) {
                warn_once!("cannot record the frame time: {error}");
            }
        }
    }
    timer.timestamps.clear();
    timer.timestamps.push(now);
}
