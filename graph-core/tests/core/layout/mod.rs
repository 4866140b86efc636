use costgraph_core::{
    Color, Input, Interval, Kind, Layout, Link, Mode, Order, Point, Profile, Retention, Scale, Span, Style, TimeZone,
    Unit, ValueFormatter, View, Viewport, backend::Layer, synthetic::Scene,
};

mod large_profiles;

use crate::{
    assert_close,
    harness::{FixedWidthMeasurer, LayoutHarness},
};

const HEADROOM: f64 = 1.04;

#[test]
fn each_scale_fits_its_range() {
    for (scale, top) in [(Scale::Auto, 60.0), (Scale::Visible, 60.0), (Scale::All, 100.0), (Scale::Rolling, 100.0)] {
        let mut profile = Profile::new();
        [100.0, 20.0, 10.0, 20.0]
            .into_iter()
            .zip(0..)
            .for_each(|(cost, x)| profile.push(x.into(), [("a", cost)]).unwrap());
        let graph =
            LayoutHarness::new(profile, View::new().with_scale(scale).with_span(Span::Range { from: 0.5, to: 2.5 }));
        assert_close(graph.y_range().to, HEADROOM * top, &format!("{scale:?}"));
    }
}

#[test]
fn ticks_are_round_and_in_one_unit() {
    for (x_unit, x, y_unit, top, expected) in [
        (Unit::Seconds, (0.0, 0.5), Unit::Bytes, 3e3, ["100 ms", "500 ms", "0.5 KiB", "2.0 KiB"]),
        (Unit::Seconds, (0.0, 4.0), Unit::Bytes, 2e8, ["0.5 s", "2.0 s", "50 MiB", "150 MiB"]),
        (Unit::Seconds, (0.0, 3000.0), Unit::Plain, 4e6, ["5 min", "45 min", "0.5M", "4.0M"]),
        (Unit::Seconds, (3600.0, 3660.0), Unit::Nanoseconds, 1.6e7, ["1:00:10", "1:00:50", "2 ms", "16 ms"]),
        (Unit::Seconds, (1.8e9, 1.8e9 + 86400.0), Unit::Plain, 0.04, ["09:00", "Jan 16", "0.005", "0.040"]),
    ] {
        let mut profile = Profile::new().with_units(x_unit, y_unit);
        [x.0, x.1].into_iter().for_each(|x| profile.push(x, [("a", top)]).unwrap());
        let texts = LayoutHarness::new(profile, View::new()).collect_texts(Layer::Over);
        assert!(expected.iter().all(|label| texts.iter().any(|text| text == label)), "{expected:?} in {texts:?}");
    }
}

#[test]
fn pixels_and_data_map_both_ways() {
    let graph = LayoutHarness::with_constant_samples(1000, View { log: true, ..View::new().with_mode(Mode::Lines) });
    let (plot, x, y) = (graph.layout.plot(), graph.layout.x_axis(), graph.layout.y_axis());
    assert!((x.pixel(0.0) - plot.left).abs() < 2.5 && (x.pixel(999.0) - plot.right).abs() < 1.5);
    assert!((x.x_at(x.pixel(123.4)) - 123.4).abs() < 1e-3 && (y.value_at(y.pixel(30.0)) - 30.0).abs() < 1e-3);
    assert!((y.pixel(1.0) - 2.0 * y.pixel(10.0) + y.pixel(100.0)).abs() < 1e-3);
    assert_eq!(
        graph.layout.hit_test(&graph.profile, graph.to_pixel(500.0, 11.0)).unwrap().centre,
        graph.profile.find("small")
    );
}

#[test]
fn order_and_colours_are_fixed_once_the_backlog_is_read() {
    let mut profile = Profile::new();
    profile.set_loading(true);
    let mut graph = LayoutHarness::new(profile, View::new());
    (0..2).for_each(|_| graph.append(90.0));
    graph.advance(0.0);
    let large = graph.profile.find("large").unwrap();
    let neutral = graph.layout.color(large).unwrap();
    let bands = |graph: &LayoutHarness| graph.layout.series(&graph.profile).next().unwrap().bands.to_vec();

    graph.profile.set_loading(false);
    graph.advance(0.0);
    let color = graph.layout.color(large).unwrap();
    assert!(color != neutral && !graph.layout.is_live() && bands(&graph) == [1, 0]);
    graph.profile.push(9.0, [("small", 1e9), ("late", 1e12)]).unwrap();
    graph.advance(0.0);
    assert_eq!((bands(&graph), graph.layout.color(large)), (vec![1, 0, 2], Some(color)));
}

#[test]
fn a_view_of_the_whole_run_shows_a_new_sample_at_once() {
    let mut graph = LayoutHarness::with_constant_samples(100, View::new());
    for newest in 100..105 {
        graph.append(90.0);
        graph.advance(0.3);
        assert_eq!(graph.x_range().to, f64::from(newest));
    }
}

#[test]
fn easing_is_the_same_at_any_frame_rate() {
    let [slow, fast] = [2, 40].map(|frames| {
        let mut graph = LayoutHarness::with_constant_samples(1000, View::new());
        graph.controller.set_span(Span::Range { from: 400.0, to: 500.0 });
        graph.advance(0.0);
        (0..frames).for_each(|_| graph.advance(0.06 / f64::from(frames)));
        graph.x_range().from
    });
    assert!(slow > 100.0 && slow < 390.0);
    assert_close(fast, slow, "the left edge");
}

#[test]
fn linked_graphs_share_range_crosshair_and_scale() {
    let view = View { scale_link: Some(Link::new()), ..View::new().with_time_link(&Link::new()) };
    let [mut short, mut long] = [50, 200].map(|samples| LayoutHarness::with_constant_samples(samples, view.clone()));
    long.profile.push(199.0, [("large", 500.0)]).unwrap();
    long.advance_until_idle();
    assert!(short.layout.next_frame().is_some(), "it has to catch up");
    short.advance_until_idle();
    assert_eq!((short.x_range(), short.y_range().to), (Interval::new(0.0, 199.0), long.y_range().to));

    let shapes = short.layout.display_list().shapes(Layer::Over).len();
    long.send([Input::Move(long.to_pixel(30.0, 50.0))]);
    short.advance_until_idle();
    assert_eq!(short.layout.display_list().shapes(Layer::Over).len(), shapes + 1, "a crosshair");
    long.send([Input::Pinch(4.0)]);
    [&mut long, &mut short].into_iter().for_each(LayoutHarness::advance_until_idle);
    assert!(short.x_range() == long.x_range() && short.x_range().to < 100.0);

    drop(long);
    short.controller.set_span(Span::All);
    short.advance_until_idle();
    assert_eq!(short.x_range(), Interval::new(0.0, 49.0));
}

#[test]
fn a_warm_layout_allocates_nothing_while_the_view_moves() {
    let mut graph = LayoutHarness::new(Scene::new(300, 3000).profile().unwrap().with_limit("limit", 2e8), View::new());
    graph.profile.mark(70.0, "marker").unwrap();
    let mut sweep = || {
        for step in 0..60 {
            graph.controller.view.mode = [Mode::Stacked, Mode::Lines][step % 2];
            graph.controller.set_span(Span::Range { from: step as f64, to: 150.0 - step as f64 });
            graph.send([Input::Move(Point::new(100.0 + 10.0 * step as f32, 400.0))]);
            graph.advance(1.0);
        }
    };
    (0..2).for_each(|_| sweep());
    assert_eq!(allocation_counter::measure(sweep).count_total, 0);
}

#[test]
fn cached_state_never_changes_the_picture() {
    let (profile, mut rng) = (Scene::new(120, 700).profile().unwrap(), fastrand::Rng::with_seed(3));
    let view = View { order: Order::Appearance, scale: Scale::Visible, ..View::new() };
    let (mut used, mut view, style) = (Layout::new(), view, Style::default());
    let (mut growing, (first, last)) = (Profile::new(), profile.extent().unwrap());
    for _ in 0..300 {
        match rng.u8(..7) {
            0 | 1 => profile.samples(growing.len()..growing.len() + rng.usize(1..12)).for_each(|sample| {
                growing.push(sample.x, sample.iter().map(|(centre, cost)| (profile.name(centre), cost))).unwrap()
            }),
            2 => view.span = Span::Range { from: first, to: first + (last - first) * (0.01 + rng.f64() / 2.0) },
            3 => view.mode = [Mode::Stacked, Mode::Percent][rng.usize(..2)],
            4 => view.visibility.toggle(profile.name(profile.centres().nth(rng.usize(..4)).unwrap())),
            5 => view.legend_scroll = rng.usize(..3),
            _ => view.pointer = Some(Point::new(1000.0 * rng.f32(), 500.0 * rng.f32())),
        }
        let [used, fresh] = [&mut used, &mut Layout::new()].map(|layout| {
            layout.update(&growing, &view, &style, Viewport::new(1000, 500), &mut FixedWidthMeasurer).unwrap();
            layout.display_list().texts(Layer::Over).map(|text| (text.text.to_owned(), text.rect)).collect::<Vec<_>>()
        });
        assert_eq!(used, fresh);
    }
}

#[test]
fn a_linked_graph_that_is_no_longer_prepared_stops_affecting_the_others() {
    let view = View { scale_link: Some(Link::new()), ..View::new().with_time_link(&Link::new()) };
    let [mut short, mut long] = [50, 200].map(|count| LayoutHarness::with_constant_samples(count, view.clone()));
    long.profile.push(199.0, [("large", 500.0)]).unwrap();
    for _ in 0..10 {
        [&mut short, &mut long].into_iter().for_each(|graph| graph.advance(1.0));
    }
    // A host that shows its last picture again keeps the graph in the link.
    for _ in 0..10 {
        short.advance(1.0);
        long.layout.is_up_to_date(&long.profile, &long.controller.view, &long.style, Viewport::new(1000, 500));
    }
    assert_eq!((short.x_range().to, short.y_range()), (199.0, long.y_range()));
    (0..5).for_each(|_| short.advance(1.0));
    assert_eq!((short.x_range().to, short.y_range().to), (49.0, 100.0 * HEADROOM));
}

#[test]
fn negative_costs_stack_below_zero() {
    let mut profile = Profile::new();
    (0..10).for_each(|x| profile.push(x.into(), [("in", 60.0), ("out", -30.0), ("lost", -10.0)]).unwrap());
    let mut graph = LayoutHarness::new(profile, View::new());
    assert_eq!(graph.y_range(), Interval::new(-44.0, 64.0));
    let find_name = |graph: &LayoutHarness, y| {
        let hit = graph.layout.hit_test(&graph.profile, graph.to_pixel(5.0, y)).unwrap();
        assert_eq!((hit.total, hit.negative_total), (60.0, -40.0));
        hit.centre.map_or("", |centre| graph.profile.name(centre)).to_string()
    };
    assert_eq!([62.0, 30.0, -15.0, -35.0, -42.0].map(|y| find_name(&graph, y)), ["", "in", "out", "lost", ""]);
    graph.controller.view.mode = Mode::Percent;
    graph.send([Input::Move(graph.to_pixel(5.0, 0.0))]);
    assert_eq!([65.0, 55.0, -25.0, -35.0, -45.0].map(|y| find_name(&graph, y)), ["", "in", "out", "lost", ""]);
    graph.send([Input::Move(graph.to_pixel(5.0, -15.0))]);
    assert_eq!(
        graph.collect_texts(Layer::Top)[1..],
        ["out", "-30", "share", "30.0%", "above zero", "60", "below zero", "-40"]
    );
}

#[test]
fn nothing_is_hit_or_fitted_in_a_gap() {
    for kind in [Kind::Levels, Kind::Amounts] {
        let mut profile = Profile::new().with_kind(kind).with_max_interval(5.0);
        [0.0, 1.0, 2.0, 82.0, 83.0].into_iter().for_each(|x| profile.push(x, [("a", 100.0)]).unwrap());
        let mut graph = LayoutHarness::new(profile, View::new());
        let is_hit = |x| graph.layout.hit_test(&graph.profile, graph.to_pixel(x, 50.0)).is_some();
        assert_eq!(
            [1.5, 2.5, 3.5, 40.0, 81.5, 82.5].map(is_hit),
            [true, kind == Kind::Amounts, false, false, false, true]
        );
        graph.controller.set_span(Span::Range { from: 20.0, to: 40.0 });
        graph.advance_until_idle();
        assert_eq!(graph.y_range().to, 1.0);
    }
}

#[test]
fn axes_have_titles_formatters_and_a_named_time_zone() {
    let mut profile = Profile::new().with_units(Unit::UnixTime, Unit::BytesPerSecond);
    profile = profile.with_secondary_axis(Unit::Seconds, ["latency"]);
    for x in [1.8e9, 1.8e9 + 86_400.0] {
        profile.push(x, [("received", 4.0 * 1048576.0)]).unwrap();
        profile.push_line("latency", x, 0.04).unwrap();
    }
    let mut graph = LayoutHarness::new(profile, View::new());
    graph.style.time_zone = TimeZone::posix("IST-5:30").unwrap();
    (graph.style.x_axis.title, graph.style.y_axis.title) = ("local time".into(), "traffic".into());
    graph.style.secondary_axis.tooltip_formatter = Some(ValueFormatter::new(|seconds| format!("{seconds}\nsec")));
    graph.advance(1.0);
    for expected in ["IST", "Jan 16", "local time", "traffic", "2.0 MiB/s", "40 ms"] {
        assert!(graph.has_text(expected), "{expected} in {:?}", graph.collect_texts(Layer::Over));
    }
    let midnight = graph.find_legend_entry("Jan 16");
    assert!((graph.layout.x_axis().x_at(midnight.x) - (1.8e9 + 10.5 * 3600.0)).abs() < 200.0);

    let line_y = graph.layout.secondary_axis().unwrap().pixel(0.04);
    graph.send([Input::Move(Point::new(graph.layout.plot().left + 50.0, line_y))]);
    assert_eq!(graph.layout.line_hover().map(|hit| hit.cost), Some(0.04));
    assert_eq!(graph.collect_texts(Layer::Top)[..3], ["2027-01-15 13:30:00", "latency", "0.04 sec"]);
    graph.style.y_axis.tick_formatter = Some(ValueFormatter::new(|bytes| format!("<{}>", bytes / 1048576.0)));
    graph.advance(1.0);
    assert!(graph.has_text("<2>") && graph.collect_texts(Layer::Top).contains(&"<4>".into()));
}

#[test]
fn extra_lines_keep_distinct_colours_when_one_is_dropped() {
    let mut graph = LayoutHarness::new(Profile::new().with_retention(Retention::Samples(10)), View::new());
    graph.style.colors.pin("line 1", Color::hex(0x123456));
    let mut run = |first_line| {
        for _ in 0..200 {
            graph.append(90.0);
            let x = graph.profile.last().unwrap().x;
            (first_line..6).for_each(|line| graph.profile.push_line(&format!("line {line}"), x, 1.0).unwrap());
        }
        graph.advance(1.0);
        graph.layout.series(&graph.profile).skip(1).map(|series| series.colors[0]).collect::<Vec<_>>()
    };
    let colors = run(0);
    assert_eq!((colors.iter().collect::<std::collections::HashSet<_>>().len(), colors[1]), (6, Color::hex(0x123456)));
    assert_eq!(run(1), colors[1..]);
}

fn list_bands(graph: &LayoutHarness) -> Vec<(String, Color)> {
    let series = graph.layout.series(&graph.profile).next().unwrap();
    let bands = series.centres.iter().zip(series.colors).filter(|(centre, _)| graph.profile.contains(**centre));
    bands.map(|(&centre, &color)| (graph.profile.name(centre).into(), color)).collect()
}

#[test]
fn bands_keep_their_order_and_colours_when_renamed_or_replaced() {
    let mut graph = LayoutHarness::with_constant_samples(100, View::new());
    let (mut expected, top) = (list_bands(&graph), graph.y_range().to);
    graph.profile.rename(graph.profile.find("large").unwrap(), "renamed").unwrap();
    graph.profile.replace_columns(&[0.0, 99.0], [("small", [900.0; 2]), ("renamed", [1.0; 2])]).unwrap();
    graph.advance(0.016);
    expected[0].0 = "renamed".into();
    assert_eq!((list_bands(&graph), graph.y_range().to), (expected.clone(), top), "the scale eases from where it was");
    assert_eq!(graph.style.colors.color("renamed"), expected[0].1);

    graph.controller.view = View::new().with_band_order(["later", "small"]);
    graph.advance(1.0);
    graph.profile.push(100.0, [("unlisted", 1.0), ("later", 1.0)]).unwrap();
    graph.advance(1.0);
    let names: Vec<_> = list_bands(&graph).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["later", "small", "renamed", "unlisted"]);
}

#[test]
fn bands_and_colours_stay_bounded_when_names_come_and_go() {
    let mut graph = LayoutHarness::new(Profile::new().with_retention(Retention::Samples(64)), View::new());
    let mut first_colors = std::collections::HashMap::new();
    for x in 0..3000 {
        graph.profile.push(x.into(), [("constant".into(), 5.0), (format!("job {}", x / 2), 1.0)]).unwrap();
        graph.advance(1.0);
        if x % 37 == 0 {
            let bands = list_bands(&graph);
            assert!(bands[0].0 == "constant" && bands.len() == graph.profile.centre_count());
            bands.into_iter().for_each(|(name, color)| assert_eq!(*first_colors.entry(name).or_insert(color), color));
        }
    }
    assert!(graph.layout.series(&graph.profile).next().unwrap().colors.len() < 400);
    assert_eq!(graph.style.colors.entries().len(), graph.profile.centre_count());
    assert!(graph.profile.centre_index_bound() < 120);
}

#[test]
fn estimated_samples_are_faded() {
    let mut graph = LayoutHarness::with_constant_samples(11, View::new());
    (3..8).for_each(|index| graph.profile.mark_estimated(index));
    graph.advance(0.0);
    let veil_color = graph.style.theme.background.with_alpha(120);
    let veils = graph.layout.display_list().shapes(Layer::Over).iter().filter(|shape| shape.color == veil_color);
    let expected = [2.5, 7.5].map(|x| graph.layout.x_axis().pixel(x).round());
    assert_eq!(veils.map(|shape| [shape.rect.left, shape.rect.right]).collect::<Vec<_>>(), [expected]);
}

#[test]
fn a_setting_that_cannot_be_honoured_is_an_error() {
    let profile = Scene::new(3, 10).profile().unwrap();
    let translucent = Style::default();
    translucent.colors.pin("Cache.Entry", Color::hex(0xff0000).with_alpha(100));
    for (view, style, expected) in [
        (View::new(), Style { font_size: 0.0, ..Style::default() }, "Style::font_size is 0"),
        (View::new(), Style { line_width: 200.0, ..Style::default() }, "Style::line_width is 200"),
        (View::new(), translucent, "Style::band_opacity"),
        (View::new().with_span(Span::Last(-1.0)), Style::default(), "Span::Last is -1"),
        (View::new().with_scale(Scale::Fixed { bottom: 2.0, top: 1.0 }), Style::default(), "above the bottom"),
        (View::new().with_min_top(f64::NAN), Style::default(), "View::min_top is NaN"),
    ] {
        let mut layout = Layout::new();
        for _ in 0..2 {
            let error =
                layout.update(&profile, &view, &style, Viewport::new(500, 300), &mut FixedWidthMeasurer).unwrap_err();
            assert!(error.to_string().contains(expected), "{error}");
            assert_eq!((layout.series(&profile).count(), layout.next_frame()), (0, None));
        }
    }
}

#[test]
fn a_trend_has_whole_run_names_and_no_label_across_its_bars() {
    for (run_count, label_count) in [(3, 1), (25, 0)] {
        let mut profile = Profile::new().with_kind(costgraph_core::Kind::Runs);
        for day in 0..run_count {
            profile.push(day.into(), [("gaussian_blur", 5.0)]).unwrap();
            profile.mark(day.into(), format!("2026-03-{:02}", day + 1)).unwrap();
        }
        let harness = LayoutHarness::new(profile, View::new());
        let texts: Vec<_> = harness.layout.display_list().texts(Layer::Over).collect();
        let labels = texts.iter().filter(|text| harness.layout.plot().contains(text.rect.center()));
        assert_eq!(labels.count(), label_count);
        let names: Vec<_> = texts.iter().filter(|text| text.text.starts_with("2026")).collect();
        assert!(names.len() >= 3 && names.iter().all(|name| !name.text.contains('…')));
    }
}
