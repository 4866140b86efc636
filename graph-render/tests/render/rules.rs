//! The rules of the picture, as `docs/architecture.md` numbers them.

use costgraph_render::{Kind, Mode, Point, Profile, Retention, Scale, Span, View, synthetic::Scene};

use crate::{
    RenderFixture, build_profile, column_coverage, count_differing_pixels, get_pixel, max_channel_difference,
    ordered_view,
};

fn fixed_scale(top: f64) -> Scale {
    Scale::Fixed { bottom: 0.0, top }
}

#[test]
fn rule_1_a_column_shows_one_real_sample() {
    // Decimating each band separately would stack 9 on 9.
    let profile = build_profile(
        (0..20_000).map(|index| (f64::from(index), if index % 2 == 0 { [9.0, 1.0] } else { [2.0, 9.0] })),
    );
    let mut fixture = RenderFixture::bare(200, 200);
    let image = fixture.draw(&profile, &ordered_view().with_scale(fixed_scale(20.0)));
    let [lower, upper] = ["0", "1"].map(|name| fixture.style.colors.color(name));
    for x in 3..200 {
        assert!((column_coverage(&image, x) - 110.0).abs() < 0.2);
        assert_eq!((get_pixel(&image, x, 181), get_pixel(&image, x, 178)), (lower, upper));
    }
    let lines = fixture.draw(&profile, &ordered_view().with_mode(Mode::Lines).with_scale(fixed_scale(20.0)));
    assert!((3..197).all(|x| (110..190).all(|y| get_pixel(&lines, x, y).a == 255)
        && get_pixel(&lines, x, 107).a == 0
        && get_pixel(&lines, x, 192).a == 0));
}

#[test]
fn rule_2_a_spike_has_its_true_height_at_every_zoom() {
    let (mut fixture, mut rng) = (RenderFixture::bare(333, 100), fastrand::Rng::with_seed(2));
    for (samples, spike) in [(30_000, 17_321), (30_000, 0), (30_000, 29_999), (9, 4), (9, 8), (9, 0)] {
        let profile = build_profile(
            (0..samples).map(|index| (f64::from(index) * 0.37, [10.0, if index == spike { 80.0 } else { 1.0 }])),
        );
        let (x, last) = (f64::from(spike) * 0.37, f64::from(samples - 1) * 0.37);
        for width in std::iter::successors(Some(last), |width| Some(width / 1.9)).take_while(|&width| width > 0.5) {
            let from = (x - width * rng.f64()).clamp(0.0, last - width);
            let view = ordered_view()
                .with_span(Span::Range { from, to: (from + width).max(x) })
                .with_scale(fixed_scale(100.0));
            // Where samples are far apart a gentle tip is pointed, and a pixel wide just under it.
            let tip = if width < 8.0 { 12 } else { 10 };
            let (image, color) = (fixture.draw(&profile, &view), fixture.style.colors.color("1"));
            assert!(
                (0..333).any(|x| max_channel_difference(get_pixel(&image, x, tip), color) <= 8),
                "{spike} of {samples} is cut off in {width}"
            );
            assert!((0..333).all(|x| get_pixel(&image, x, 9).a <= 8), "{spike} of {samples} overshoots in {width}");
            let lines = fixture.draw(&profile, &view.with_mode(Mode::Lines));
            assert!(
                (0..333).any(|x| get_pixel(&lines, x, 20).a > 120),
                "line {spike} of {samples} is cut off in {width}"
            );
            assert!(
                (0..333).all(|x| get_pixel(&lines, x, 17).a <= 8),
                "line {spike} of {samples} overshoots in {width}"
            );
        }
    }
}

#[test]
fn rule_3_thin_bands_keep_their_height_and_can_be_found() {
    let profile = build_profile((0..500).map(|index| (f64::from(index), [1.0; 1000])));
    let (mut fixture, view) = (RenderFixture::bare(120, 125), ordered_view());
    let image = fixture.draw(&profile, &view.clone().with_scale(fixed_scale(1250.0)));
    assert!((0..120).all(|x| (column_coverage(&image, x) - 100.0).abs() < 0.2));
    assert!(fixture.graph.counters().vertices < 2000, "thin bands are folded");
    for centre in profile.centres() {
        let y = fixture.graph.layout().y_axis().pixel(centre.index() as f64 + 0.5);
        assert_eq!(fixture.graph.layout().hit_test(&profile, Point::new(60.0, y)).unwrap().centre, Some(centre));
    }
    let zoomed = fixture.draw(&profile, &view.with_scale(Scale::Fixed { bottom: 900.0, top: 905.0 }));
    (0..5).for_each(|band| {
        assert_eq!(get_pixel(&zoomed, 60, 112 - 25 * band), fixture.style.colors.color(&(900 + band).to_string()))
    });
}

#[test]
fn rule_4_panning_shifts_the_picture_and_nothing_else() {
    let mut fixture = RenderFixture::bare(300, 120);
    for (samples, mode, origin) in
        [(5000, Mode::Stacked, 0.0), (5000, Mode::Lines, 1.8e9), (30, Mode::Stacked, 1.8e9), (90, Mode::Lines, 0.0)]
    {
        let mut rng = fastrand::Rng::with_seed(4);
        let profile =
            build_profile((0..samples).map(|index| {
                (origin + 100.0 * f64::from(index) / f64::from(samples), [0; 4].map(|_| 1.0 + rng.f64()))
            }));
        let view = |from: f64| {
            ordered_view()
                .with_mode(mode)
                .with_scale(fixed_scale(8.0))
                .with_span(Span::Range { from: origin + from, to: origin + from + 37.3 })
        };
        let before = fixture.draw(&profile, &view(20.0));
        let reference_x = fixture.graph.layout().x_axis().pixel(origin + 40.0);
        for step in 1..9 {
            let after = fixture.draw(&profile, &view(20.0 + 0.317 * f64::from(step)));
            let shift = reference_x - fixture.graph.layout().x_axis().pixel(origin + 40.0);
            assert!((shift - shift.round()).abs() < 1e-3, "moved by {shift} pixels");
            let pixels = (0..300 - shift.round() as u32).flat_map(|x| (0..120).map(move |y| (x, y)));
            let max_difference = pixels
                .map(|(x, y)| {
                    max_channel_difference(get_pixel(&after, x, y), get_pixel(&before, x + shift.round() as u32, y))
                })
                .max();
            assert!(max_difference <= Some(3), "{samples} samples as {mode:?} shimmer by {max_difference:?}");
        }
    }
}

#[test]
fn rule_4_a_graph_fed_sample_by_sample_equals_one_built_at_once() {
    let mut fixture = RenderFixture::new(700, 260);
    let short_lived = Scene { lifetime: Some(25), ..Scene::new(9, 260) };
    for (scene, kind, retention, width) in [
        (Scene::new(6, 40), Kind::Levels, Retention::All, 2.5),
        (Scene::new(30, 300), Kind::Levels, Retention::All, 15.0),
        (short_lived, Kind::Levels, Retention::Samples(70), 13.0),
        (Scene::new(3, 700), Kind::Levels, Retention::All, 200.0),
        (Scene::new(4, 120), Kind::Amounts, Retention::All, 7.0),
        (Scene::new(4, 20), Kind::Amounts, Retention::All, 1.1),
        (Scene::new(4, 30), Kind::Runs, Retention::All, 3.0),
    ] {
        for mode in [Mode::Stacked, Mode::Lines] {
            // A fixed range and scale keep the same tiles in use throughout.
            let view = ordered_view()
                .with_mode(mode)
                .with_span(Span::Range { from: 0.0, to: width })
                .with_scale(fixed_scale(2.5e8));
            let (mut profile, mut heap) =
                (scene.empty_profile().with_kind(kind).with_retention(retention), scene.heap());
            let mut extended = 0;
            for _ in 0..scene.samples {
                heap.push_next(&mut profile).unwrap();
                extended += fixture.prepare(&profile, &view).tiles_extended;
            }
            let incremental = fixture.draw(&profile, &view);
            assert!(extended as usize > scene.samples / 2);
            assert_eq!(
                count_differing_pixels(&incremental, &fixture.draw_uncached(&profile, &view), 0),
                0,
                "{scene} of {kind:?} as {mode:?}"
            );
        }
    }
}

#[test]
fn rule_5_epoch_times_and_deep_zooms_draw_steadily() {
    const WEEK: f64 = 604_800.0;
    let mut fixture = RenderFixture::bare(200, 100);
    for origin in [0.0, 1.8e9] {
        let (left, right) = (origin + WEEK - 1.0, origin + WEEK - 0.999);
        let profile = build_profile([(origin, [5.0]), (left, [10.0]), (right, [90.0]), (origin + WEEK, [5.0])]);
        let image = fixture.draw(
            &profile,
            &ordered_view().with_span(Span::Range { from: left, to: right }).with_scale(fixed_scale(100.0)),
        );
        for x in 0..200 {
            assert!(
                (column_coverage(&image, x) - (10.0 + 80.0 * x as f32 / 199.0)).abs() < 1.2,
                "{origin}: {} at {x}",
                column_coverage(&image, x)
            );
        }
    }
}

#[test]
fn rule_6_there_is_no_seam_between_bands_or_tiles() {
    let mut fixture = RenderFixture::bare(1500, 150);
    for scene in [
        Scene::new(40, 30),
        Scene::new(40, 700),
        Scene::new(300, 4000),
        Scene { lifetime: Some(30), ..Scene::new(60, 3000) },
    ] {
        let image = fixture.draw_uncached(&scene.profile().unwrap(), &View::new().with_mode(Mode::Percent));
        assert!(fixture.graph.counters().tiles_drawn >= 3);
        assert!((0..1500).all(|x| (1..150).all(|y| get_pixel(&image, x, y).a == 255)), "{scene}");
    }
}

#[test]
fn rule_7_numbers_come_from_samples() {
    let profile: Profile = Scene::new(50, 20_000).profile().unwrap();
    let mut fixture = RenderFixture::new(500, 300);
    for (mode, x) in [(Mode::Stacked, 123.0), (Mode::Percent, 250.5), (Mode::Lines, 377.0)] {
        fixture.prepare(&profile, &View::new().with_mode(mode));
        let pointer = Point::new(x, fixture.graph.layout().plot().bottom - 20.0);
        fixture.prepare(&profile, &View { pointer: Some(pointer), ..View::new().with_mode(mode) });
        let hit = *fixture.graph.layout().hover().unwrap();
        let sample = profile.sample(hit.sample).unwrap();
        assert_eq!((hit.x, hit.total, hit.cost), (sample.x, sample.total, sample.cost(hit.centre.unwrap())));
        assert!((fixture.graph.layout().x_axis().pixel(hit.x) - x).abs() <= 2.5);
    }
}

#[test]
fn a_steep_line_through_many_samples_has_no_steps() {
    for run in [40.0, 60.0, 90.0] {
        let ramp = |x: f64| 1.0 + 99.0 * ((x - 500.0) / run).clamp(0.0, 1.0);
        let profile = build_profile((0..1000).map(f64::from).map(|x| (x, [ramp(x)])));
        let image = RenderFixture::bare(400, 800).draw(&profile, &View { mode: Mode::Lines, ..ordered_view() });
        let find_centre_x = |y: u32| {
            let alphas = (0..400).map(|x| (x as f32, f32::from(get_pixel(&image, x, y).a)));
            alphas.clone().map(|(x, alpha)| x * alpha).sum::<f32>() / alphas.map(|(_, alpha)| alpha).sum::<f32>()
        };
        // A staircase would make the centre of the line jump between rows.
        let jump = (300..600).map(|y| (find_centre_x(y + 1) - find_centre_x(y)).abs()).fold(0.0, f32::max);
        assert!(
            find_centre_x(300) > find_centre_x(600) + 5.0 && jump < 0.15,
            "over {run} samples it jumps by {jump} pixels"
        );
    }
}
