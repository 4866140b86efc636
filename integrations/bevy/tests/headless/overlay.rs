//! The diagnostics overlay, and the snippet in the documentation.

use std::time::{Duration, Instant};

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};
use costgraph_bevy::{
    FrameTimeGraph, GraphNode, Overlay, OverlayPlugin,
    costgraph::{self, Profile, Unit},
};

use crate::{
    harness::{Harness, TIMEOUT},
    snippet,
};

const LATENCY: DiagnosticPath = DiagnosticPath::const_new("net/latency");
const UPDATE_SLEEP: Duration = Duration::from_millis(30);

fn get_last_cost(profile: &Profile, name: &str) -> Option<f64> {
    Some(profile.last()?.cost(profile.find(name)?))
}

/// Waits until at least 1,000 pixels have the colour of the centre called `name` in `graph`.
#[track_caller]
fn wait_for_band(harness: &mut Harness, graph: Entity, name: &str) {
    let color = costgraph::Color::hex(0xff00ff);
    harness.get_graph(graph).style.colors.pin(name, color);
    harness.wait_for_frame(|frame| {
        let pixel_count = frame.rgba.as_chunks().0.iter().filter(|&&pixel| pixel == color.to_array()).count();
        if pixel_count >= 1000 { Ok(()) } else { Err(format!("band {name:?} has {pixel_count} pixels")) }
    });
}

#[test]
fn overlay_records_schedules_diagnostics_and_render_passes() {
    let overlay = OverlayPlugin::default()
        .with_span(Duration::from_millis(200))
        .with_update_interval(Duration::ZERO)
        .with_budget(Duration::from_millis(8))
        .with_diagnostics("Network", [LATENCY, DiagnosticPath::const_new("unregistered")])
        .with_render_passes();
    let mut harness = Harness::new(1.0, |app| {
        app.add_plugins(overlay).register_diagnostic(Diagnostic::new(LATENCY).with_suffix("ms"));
        app.add_systems(Update, |mut diagnostics: Diagnostics, mut frame_index: Local<u32>| {
            std::thread::sleep(UPDATE_SLEEP);
            if frame_index.is_multiple_of(2) {
                diagnostics.add_measurement(&LATENCY, || 42.0);
            }
            *frame_index += 1;
        });
    });
    let start = Instant::now();
    harness.run_frames(10);
    let elapsed = start.elapsed().as_secs_f64();
    let world = harness.app.world_mut();
    let panels = world.query_filtered::<&Children, With<Overlay>>().single(world).unwrap();
    let [frame_time, network, render_passes] = panels[..] else { panic!("expected 3 panels: {panels:?}") };

    let profile = &harness.get_graph(frame_time).profile;
    let names: Vec<_> = profile.centres().map(|centre| profile.name(centre)).collect();
    let schedules = ["First", "PreUpdate", "RunFixedMainLoop", "Update", "SpawnScene", "PostUpdate", "Last"];
    assert_eq!(names, [&schedules[..], &["Extract", "Render, wait"]].concat());
    assert_eq!((profile.len(), profile.limits[0].cost), (9, 0.008));
    // These bounds hold under any load: a sleep is never short, and no time is counted twice.
    assert!(get_last_cost(profile, "Update") >= Some(UPDATE_SLEEP.as_secs_f64()));
    assert!(get_last_cost(profile, "Extract") > Some(0.0));
    let samples = profile.samples(profile.indices());
    assert!(
        samples.flat_map(|sample| profile.centres().map(move |centre| sample.cost(centre))).sum::<f64>() <= elapsed
    );

    let profile = &harness.get_graph(network).profile;
    assert_eq!((profile.len(), profile.centre_count(), &profile.meta.y_unit), (5, 1, &Unit::Milliseconds));
    assert_eq!(get_last_cost(profile, "net/latency"), Some(42.0));
    wait_for_band(&mut harness, network, "net/latency");

    // Timestamps arrive asynchronously.
    let deadline = Instant::now() + TIMEOUT;
    while !["ui", "upscaling"].iter().all(|name| harness.get_graph(render_passes).profile.find(name).is_some()) {
        assert!(Instant::now() < deadline, "timed out waiting for render pass timings");
        harness.run_frames(1);
    }
    let profile = &harness.get_graph(render_passes).profile;
    assert_eq!((&profile.meta.y_unit, &*profile.meta.subtitle), (&Unit::Milliseconds, "GPU time"));
}

#[test]
fn documented_snippet_draws_its_graph() {
    let (source, page) = (include_str!("snippet.rs"), include_str!("../../../../docs/bevy.md"));
    assert!(page.contains(source), "docs/bevy.md must contain snippet.rs verbatim");
    let mut harness = Harness::new(1.0, snippet::plugin);
    harness.run_frames(2);
    let world = harness.app.world_mut();
    let graph = world.query_filtered::<Entity, (With<GraphNode>, Without<FrameTimeGraph>)>().single(world).unwrap();
    wait_for_band(&mut harness, graph, "enemies");
}
