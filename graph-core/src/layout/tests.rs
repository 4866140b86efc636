//! Counts the costs that a frame decodes.

use std::time::Instant;

use super::*;
use crate::{
    Derived, Fate, Order, PushError, Span,
    columns::{Envelopes, Stack},
    profile::take_read_cost_count,
    synthetic::Scene,
};

struct ConstantMeasurer;

impl TextMeasurer for ConstantMeasurer {
    fn width(&mut self, _: &str, _: Font) -> f32 {
        40.0
    }
}

#[derive(Default)]
struct TestGraph {
    layout: Layout,
    view: View,
    style: Style,
}

impl TestGraph {
    fn new(view: View) -> Self {
        Self { view, ..Self::default() }
    }

    /// Lays out a frame and builds `part_count` parts of tiles. Returns the costs that this thread has read.
    fn draw(&mut self, profile: &Profile, part_count: usize) -> usize {
        let Self { layout, view, style } = self;
        view.time = view.time.map(|time| time + 10.0);
        assert_eq!(layout.update(profile, view, style, Viewport::new(1000, 500), &mut ConstantMeasurer), Ok(()));
        for series in layout.series(profile) {
            for columns in layout.x_axis().columns().step_by(16).take(part_count).map(|start| start..start + 16) {
                match view.mode {
                    Mode::Lines => Envelopes::default().build(&series, columns, None),
                    _ => Stack::default().build(&series, &Vec::from_iter(series.stacked_points(columns))),
                }
            }
        }
        take_read_cost_count()
    }

    /// Draws frames until none is requested, and returns the most costs that one has read.
    fn draw_until_idle(&mut self, profile: &Profile) -> usize {
        let (mut max_cost_count, start) = (self.draw(profile, 2), Instant::now());
        while let Some(delay) = self.layout.next_frame() {
            wait_for_poll(start, delay);
            max_cost_count = max_cost_count.max(self.draw(profile, 2));
        }
        max_cost_count
    }

    fn wait_for_preload(&mut self, profile: &Profile) {
        let start = Instant::now();
        while let Some(delay) = self.layout.preload(profile, &self.view, &self.style) {
            wait_for_poll(start, delay);
        }
    }

    /// The centres and colours by band, and the top of each layer in the first and the last sample.
    fn describe_bands(&self, profile: &Profile) -> Vec<(Vec<CentreId>, Vec<Color>, Vec<f32>)> {
        let describe = |series: Series<'_>| {
            let (indices, mut stack) = (profile.indices(), Stack::default());
            let points = [indices.start, indices.end - 1].map(crate::columns::SampleInterpolation::sample);
            stack.build(&series, &points.map(Some));
            let tops = stack.layers().flat_map(|(_, _, tops)| tops.iter().copied());
            (series.centres.into(), series.colors.into(), tops.collect())
        };
        self.layout.series(profile).map(describe).collect()
    }

    /// Checks the bands against those of a graph that does all work in its frame.
    #[track_caller]
    fn assert_equals_blocking(&self, profile: &Profile) {
        let view = View { time: None, ..self.view.clone() };
        let mut blocking = Self { layout: Layout::new(), view, style: self.style.clone() };
        assert!(blocking.draw(profile, 1) > profile.centre_count() * profile.len() / 2);
        let bands = self.describe_bands(profile);
        assert!(!bands.is_empty() && bands == blocking.describe_bands(profile));
        take_read_cost_count();
    }
}

fn wait_for_poll(start: Instant, delay: Duration) {
    assert!(start.elapsed() < Duration::from_secs(60), "timed out waiting for the background task");
    std::thread::sleep(delay);
}

/// The costs that are read to lay out a zoomed and hovered frame and to build one part of a tile, once
/// the whole profile has been drawn.
fn count_frame_costs(profile: &Profile, mode: Mode) -> usize {
    let mut graph = TestGraph::new(View::new().with_mode(mode));
    graph.draw(profile, usize::MAX);
    (graph.view.span, graph.view.pointer) = (Span::Range { from: 0.2, to: 0.8 }, Some(Point::new(400.0, 300.0)));
    graph.draw(profile, 1)
}

#[test]
fn a_frame_reads_no_more_costs_with_forty_times_the_centres() -> Result<(), PushError> {
    let profiles = [Scene::new(1000, 20).profile()?, Scene::new(40_000, 20).profile()?];
    for mode in [Mode::Stacked, Mode::Lines] {
        let [narrow, wide] = profiles.each_ref().map(|profile| count_frame_costs(profile, mode));
        assert!(0 < wide && wide <= narrow, "{mode:?}: {wide} costs, against {narrow}");
    }
    Ok(())
}

/// It has a sealed and an open block, and is too large to be arranged in a frame.
const WIDE_SCENE: Scene = Scene::new(16_000, 66);
/// A tenth of its costs. Sorting or building its trees reads all of them.
const MAX_FRAME_COSTS: usize = WIDE_SCENE.bands * WIDE_SCENE.samples / 10;

#[test]
fn a_new_order_or_visibility_is_computed_outside_the_frames_and_equals_the_blocking_one() -> Result<(), PushError> {
    let (profile, mut graph) = (WIDE_SCENE.profile()?, TestGraph::new(View { time: Some(0.0), ..View::new() }));
    graph.draw_until_idle(&profile);
    let changes: [fn(&mut View); 3] = [
        |view| view.order = Order::Name,
        |view| view.visibility.toggle("Cache.Entry"),
        |view| (view.order, view.visibility) = (Order::Appearance, Default::default()),
    ];
    for change in changes {
        let previous = graph.describe_bands(&profile);
        change(&mut graph.view);
        let first_cost_count = graph.draw(&profile, 2);
        assert!(graph.describe_bands(&profile) == previous);
        let cost_count = graph.draw_until_idle(&profile).max(first_cost_count);
        assert!(cost_count < MAX_FRAME_COSTS && graph.describe_bands(&profile) != previous, "{cost_count} costs");
        graph.assert_equals_blocking(&profile);
    }
    Ok(())
}

#[test]
fn a_preloaded_profile_has_no_slow_frame_and_equals_the_blocking_one() -> Result<(), PushError> {
    let (mut profile, mut graph) = (WIDE_SCENE.profile()?, TestGraph::new(View { time: Some(0.0), ..View::new() }));
    let finished = profile.clone();
    let filtered =
        Derived::new().update(&profile, |name| if name.ends_with('7') { Fate::Drop } else { Fate::Keep }).clone();
    profile.set_loading(true);
    graph.view.visibility.toggle("Cache.Entry");
    graph.draw(&Profile::new(), 0);
    for profile in [&profile, &finished, &filtered] {
        take_read_cost_count();
        graph.wait_for_preload(profile);
        let cost_count = graph.draw(profile, 2);
        assert!(cost_count < MAX_FRAME_COSTS && !graph.layout.arrangement.is_pending(), "{cost_count} costs");
        assert_eq!(graph.layout.preload(profile, &graph.view, &graph.style), None);
    }
    graph.draw_until_idle(&filtered);
    graph.assert_equals_blocking(&filtered);
    Ok(())
}

#[test]
fn a_background_order_includes_the_centres_that_arrive_meanwhile() -> Result<(), PushError> {
    let (mut profile, mut graph) = (Profile::new(), TestGraph::new(View { time: Some(0.0), ..View::new() }));
    profile.push(0.0, (0..17_000).map(|number| (format!("c{number}"), f64::from(number))))?;
    graph.draw(&profile, 0);
    graph.view.order = Order::Name;
    graph.draw(&profile, 0);
    assert!(graph.layout.arrangement.is_pending());
    profile.push(1.0, [("b", 1.0), ("d", 2.0)])?;
    graph.style.live_mark = false;
    graph.draw_until_idle(&profile);
    let centres = &graph.layout.arrangement.bands.centres;
    assert!(centres.len() == 17_002 && centres.is_sorted_by_key(|&centre| profile.name(centre)));
    assert!(
        profile
            .centres()
            .all(|centre| graph.layout.color(centre) == Some(graph.style.colors.color(profile.name(centre))))
    );
    Ok(())
}
