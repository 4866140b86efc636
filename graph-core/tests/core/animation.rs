//! Rules 9 and 10 of the picture, measured frame by frame.

use costgraph_core::{Interval, Profile, Rect, RollingWindow, ScrollClock, Span, Theme, View, backend::Layer};

use crate::harness::LayoutHarness;

const FRAME_RATES: [f64; 2] = [60.0, 144.0];

#[derive(Clone, Copy, Debug)]
struct Frame {
    x_range: Interval,
    y_range: Interval,
    plot: Rect,
}

/// A source whose samples are due at a fixed interval, and arrive late by a random time.
struct SimulatedSource {
    interval: f64,
    jitter: f64,
    /// The x per second.
    clock_rate: f64,
    next_index: u32,
    next_arrival: f64,
    rng: fastrand::Rng,
}

impl SimulatedSource {
    fn new(interval: f64, jitter: f64, clock_rate: f64) -> Self {
        Self { interval, jitter, clock_rate, next_index: 0, next_arrival: 0.0, rng: fastrand::Rng::with_seed(5) }
    }

    fn run(
        &mut self,
        graph: &mut LayoutHarness,
        frame_rate: f64,
        seconds: f64,
        mut cost: impl FnMut() -> f64,
    ) -> Vec<Frame> {
        let mut run_frame = || {
            while self.next_arrival <= graph.now {
                let x = f64::from(self.next_index) * self.interval * self.clock_rate;
                graph.profile.push(x, [("cost", cost())]).unwrap();
                self.next_index += 1;
                self.next_arrival = f64::from(self.next_index) * self.interval + self.jitter * self.rng.f64();
            }
            graph.advance(1.0 / frame_rate);
            Frame { x_range: graph.x_range(), y_range: graph.y_range(), plot: graph.layout.plot() }
        };
        (0..(seconds * frame_rate) as usize).map(|_| run_frame()).collect()
    }
}

fn create_live_graph(view: View) -> LayoutHarness {
    let mut graph = LayoutHarness::new(Profile::new().with_title("live"), view);
    graph.style.band_labels = false;
    graph
}

#[test]
fn scrolling_is_even_at_any_sample_rate() {
    // The interval, the jitter, the rate of the data's clock, and the seconds to run.
    let cases = [
        (0.01, 0.03, 1.0, 25.0),
        (0.1, 0.08, 4.0, 40.0),
        (1.0, 0.2, 1.0, 60.0),
        (5.0, 0.3, 1.0, 90.0),
        (0.05, 0.0, 0.01, 30.0),
    ];
    for (frame_rate, (interval, jitter, clock_rate, seconds)) in
        FRAME_RATES.into_iter().flat_map(|it| cases.map(|case| (it, case)))
    {
        let window = 30.0 * clock_rate;
        let mut graph = create_live_graph(View::new().with_span(Span::Last(window)));
        let frames = SimulatedSource::new(interval, jitter, clock_rate).run(&mut graph, frame_rate, seconds, || 1.0);
        assert!(
            frames.iter().all(|frame| (frame.x_range.length() / window - 1.0).abs() < 1e-9),
            "the window never stretches"
        );

        // The rate is known from the second sample on.
        let frames = &frames[((interval + jitter + 1.0) * frame_rate) as usize..];
        let speeds = frames.array_windows().map(|[a, b]| (b.x_range.to - a.x_range.to) * frame_rate / clock_rate);
        let uneven_count = speeds.filter(|speed| (speed - 1.0).abs() > 0.15).count();
        assert!(
            uneven_count * 50 <= frames.len(),
            "{uneven_count} of {} frames, every {interval} s at {frame_rate} Hz",
            frames.len()
        );
        let lag = graph.now - graph.x_range().to / clock_rate;
        assert!((0.0..0.25 + jitter).contains(&lag), "the edge is {lag} s behind, every {interval} s");
        assert!(graph.has_text("live") && graph.layout.next_frame().unwrap().as_secs_f64() < 0.05);
    }
}

#[test]
fn a_dead_source_eases_to_a_halt_and_resumes() {
    for frame_rate in FRAME_RATES {
        let mut graph = create_live_graph(View::new().with_span(Span::Last(10.0)));
        let mut source = SimulatedSource::new(0.05, 0.0, 1.0);
        source.run(&mut graph, frame_rate, 5.0, || 1.0);
        (source.next_index, source.next_arrival) = (400, 20.0);
        let frames = source.run(&mut graph, frame_rate, 5.0, || 1.0);
        let speeds: Vec<_> = frames.array_windows().map(|[a, b]| (b.x_range.to - a.x_range.to) * frame_rate).collect();
        assert!(speeds.array_windows().all(|[a, b]| (a - b).abs() < 0.06 && *b >= 0.0));
        assert!(graph.has_text("idle") && !graph.layout.is_live() && graph.layout.next_frame().is_none());
        assert!((5.0..6.0).contains(&graph.x_range().to));

        source.run(&mut graph, frame_rate, 11.0, || 1.0);
        assert!(graph.has_text("live") && (graph.now - graph.x_range().to).abs() < 0.2);
        // Once the host says that the source has ended, the picture is that of the finished profile.
        graph.style.live_mark = false;
        graph.advance_until_idle();
        assert_eq!(graph.x_range().to, graph.profile.last().unwrap().x);
    }
}

#[test]
fn the_host_clock_keeps_scrolling_without_samples() {
    let view = View::new().with_span(Span::Last(10.0)).with_clock(ScrollClock::Host { origin: 100.0 });
    let mut graph = LayoutHarness::with_constant_samples(100, view);
    graph.advance(60.0);
    assert_eq!(graph.x_range(), Interval::new(150.0, 160.0));
    assert!(graph.layout.next_frame().is_some());
}

#[test]
fn a_spike_rescales_smoothly_and_only_for_the_rolling_window() {
    for (frame_rate, factor) in FRAME_RATES.into_iter().flat_map(|it| [(it, 3.0), (it, 100.0)]) {
        for (rolling_window, window_seconds) in [(RollingWindow::default(), 5.0), (RollingWindow::Span(2.0), 2.0)] {
            let mut graph =
                create_live_graph(View::new().with_span(Span::Last(20.0)).with_rolling_window(rolling_window));
            let mut source = SimulatedSource::new(0.1, 0.0, 1.0);
            let normal_top = source.run(&mut graph, frame_rate, 9.95, || 1.0).last().unwrap().y_range.to;
            let mut costs = [factor].into_iter();
            let frames = source.run(&mut graph, frame_rate, 8.0, || costs.next().unwrap_or(1.0));
            let top_at = |seconds: f64| frames[((0.05 + seconds) * frame_rate) as usize + 1].y_range.to;
            assert!(top_at(0.2) >= factor && top_at(window_seconds - 0.1) >= factor);
            assert!((normal_top..1.25).contains(&top_at(window_seconds + 1.2)), "the scale after the window");
            // For a 3x spike, this is the highest point of the plot. For any other, the data before it.
            let value = |top: f64| if factor == 3.0 { top } else { normal_top };
            for [before, after] in frames.array_windows().map(|[a, b]| [a.y_range.to, b.y_range.to]) {
                let movement = (value(before.min(after)) * (before.recip() - after.recip())).abs();
                assert!(movement <= 0.15 * 60.0 / frame_rate, "from {before} to {after} at {frame_rate} Hz");
            }
            let shapes = graph.layout.display_list().shapes(Layer::Over);
            assert_eq!(shapes.iter().filter(|shape| shape.color == Theme::DARK.warning).count(), 1, "an overflow mark");
        }
    }
}

#[test]
fn steady_noise_moves_neither_the_scale_nor_the_plot_nor_a_limit() {
    for (frame_rate, limit) in FRAME_RATES.into_iter().flat_map(|it| [(it, 12.5), (it, 23.6)]) {
        let mut graph = create_live_graph(View::new().with_span(Span::Last(5.0)));
        graph.profile = Profile::new().with_limit("budget", limit);
        let (mut source, mut rng) = (SimulatedSource::new(1.0 / 60.0, 0.0, 1.0), fastrand::Rng::with_seed(2));
        // Approximately normal, with a mean of 10 and a deviation of 0.8.
        let mut generate_cost = || 7.6 + 1.6 * (rng.f64() + rng.f64() + rng.f64());
        source.run(&mut graph, frame_rate, 10.0, &mut generate_cost);
        let frames = source.run(&mut graph, frame_rate, 30.0, &mut generate_cost);
        assert!(frames.array_windows().all(|[a, b]| (a.y_range, a.plot) == (b.y_range, b.plot)));
        assert!(graph.y_range().contains(limit));
    }
}

#[test]
fn a_least_top_keeps_small_costs_small() {
    let mut graph = LayoutHarness::with_constant_samples(10, View::new().with_min_top(1000.0));
    assert_eq!(graph.y_range().to, 1040.0);
    graph.append(1990.0);
    graph.advance_until_idle();
    assert!(graph.y_range().to >= 2000.0);
}
