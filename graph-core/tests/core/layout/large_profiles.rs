//! Layouts of profiles with thousands of centres or millions of costs, against scans of the samples.

use std::time::{Duration, Instant};

use costgraph_core::{
    Mode, Point, Profile, Scale, Span, View, XAxis,
    backend::{Envelopes, Layer, SampleInterpolation, Series, Side, Stack},
};

use crate::harness::LayoutHarness;

const CENTRE_COUNT: usize = 5000;

/// Samples at x = 0 to 69, in which sizes fall as 1/rank. A fifth of the centres are negative, and each
/// is absent from a tenth of the samples.
fn create_wide_profile() -> Profile {
    let (mut rng, mut profile) = (fastrand::Rng::with_seed(5), Profile::new());
    let centres: Vec<_> = (0..CENTRE_COUNT).map(|rank| profile.intern(&format!("c{rank}")).unwrap()).collect();
    for x in 0..70 {
        let costs = centres.iter().enumerate().filter_map(|(rank, &centre)| {
            let sign = if rank % 5 == 3 { -1.0 } else { 1.0 };
            (rng.u8(..10) > 0).then(|| (centre, sign * (1e6 * (1.0 + rng.f64()) / (rank + 1) as f64).round()))
        });
        profile.push_ids(x.into(), costs).unwrap();
    }
    profile
}

/// The cost of each band in the sample at `index`.
fn scan_bands(series: &Series<'_>, index: usize) -> Vec<f64> {
    let mut costs = vec![0.0; series.centres.len()];
    for (centre, cost) in series.profile.sample(index).unwrap().iter() {
        costs[series.bands[centre.index()] as usize] = cost;
    }
    costs
}

#[test]
fn the_layers_of_a_wide_stack_have_the_heights_of_their_bands() {
    let profile = create_wide_profile();
    for scale in [Scale::All, Scale::Fixed { bottom: 7e6, top: 7.5e6 }] {
        let harness = LayoutHarness::new(profile.clone(), View::new().with_scale(scale));
        for series in harness.layout.series(&harness.profile) {
            let (indices, to_height, mut stack) = ([3, 40, 66], series.quantizer.height_fn(), Stack::default());
            stack.build(&series, &indices.map(|index| Some(SampleInterpolation::sample(index))));
            assert!((20..CENTRE_COUNT / 2).contains(&stack.layers().len()), "{} layers", stack.layers().len());
            for (point, index) in indices.into_iter().enumerate() {
                let costs: Vec<_> = scan_bands(&series, index).iter().map(|&it| series.side.magnitude(it)).collect();
                for (bands, bottoms, tops) in stack.layers() {
                    let expected_top = to_height(costs[..=bands.last as usize].iter().sum());
                    assert!((tops[point] - expected_top).abs() < 0.1, "{bands:?}: {} for {expected_top}", tops[point]);
                    let is_visible = tops[point] > 0.0 && bottoms[point] < series.quantizer.row_count() as f32;
                    if is_visible && bands.first != bands.last {
                        let max_cost =
                            costs[bands.first as usize..=bands.last as usize].iter().fold(0.0, |a, &b| b.max(a));
                        assert!(to_height(max_cost) - to_height(0.0) < 1.01 && tops[point] - bottoms[point] < 5.01);
                    }
                }
            }
        }
    }
}

#[test]
fn hovering_a_wide_stack_finds_the_band_that_a_scan_finds() {
    let (harness, mut rng) = (LayoutHarness::new(create_wide_profile(), View::new()), fastrand::Rng::with_seed(1));
    let (layout, plot) = (&harness.layout, harness.layout.plot());
    let mut found_count = 0;
    for _ in 0..200 {
        let point = Point::new(plot.left + rng.f32() * plot.width(), plot.top + rng.f32() * plot.height());
        let (x_axis, value) = (layout.x_axis(), layout.y_axis().value_at(point.y));
        let pixel_centre = point.x as i64 * XAxis::SUBPIXELS + XAxis::SUBPIXELS / 2;
        let column = x_axis.columns().rfind(|&column| x_axis.border(column) <= pixel_centre).unwrap();
        let side = if value < 0.0 { Side::Negative } else { Side::Positive };
        let series = layout.series(&harness.profile).find(|series| series.side == side).unwrap();
        let Some(position) = series.stacked_points(column..column + 1).next().unwrap() else { continue };
        let mut top = 0.0;
        let band =
            scan_bands(&series, position.from).iter().zip(scan_bands(&series, position.to)).position(|(&a, b)| {
                top += side.magnitude(a) * (1.0 - position.fraction) + side.magnitude(b) * position.fraction;
                top > value.abs()
            });
        let (hit, expected) =
            (layout.hit_test(&harness.profile, point).unwrap(), band.map(|band| series.centres[band]));
        assert_eq!(hit.centre, expected);
        assert_eq!(hit.cost, expected.map_or(0.0, |centre| harness.profile.sample(hit.sample).unwrap().cost(centre)));
        found_count += usize::from(expected.is_some());
    }
    assert!(found_count > 100);
}

#[test]
fn a_line_is_culled_only_where_others_cover_its_rows() {
    let mut profile = Profile::new();
    for x in 0..70 {
        let costs =
            (0..CENTRE_COUNT).map(|rank| (format!("c{rank}"), (1e6 + f64::from(x % 7) * 1e4) / (rank + 1) as f64));
        profile.push(x.into(), costs).unwrap();
    }
    let harness = LayoutHarness::new(profile, View::new().with_mode(Mode::Lines));
    let series = harness.layout.series(&harness.profile).next().unwrap();
    let (start, mut envelopes) = (series.grid.column(30.0), Envelopes::default());
    envelopes.build(&series, start..start + 40, None);
    let kept: Vec<_> = envelopes.lines().map(|line| (line.band, line.height_range())).collect();
    assert!(kept.len() < CENTRE_COUNT / 10, "{} lines", kept.len());
    let mut single = Envelopes::default();
    for (band, &centre) in (0..).zip(series.centres).step_by(7) {
        single.build(&series, start..start + 40, Some(centre));
        let [low, high] = single.line(0).height_range();
        let is_covered =
            |row: usize| kept.iter().any(|&(front, range)| front < band && range.map(|it| it as usize) == [row; 2]);
        assert!(kept.contains(&(band, [low, high])) || (low as usize..=high as usize).all(is_covered), "band {band}");
    }
}

#[test]
fn the_legend_of_a_wide_profile_lists_the_largest_centres_in_view() {
    let mut profile = Profile::new();
    // In the last 20 samples, the order of the sizes is reversed.
    let get_cost = |x: u32, rank: usize| if x < 50 { 1e6 / (rank + 1) as f64 } else { (rank + 1) as f64 / 1e3 };
    for x in 0..70 {
        profile.push(x.into(), (0..CENTRE_COUNT).map(|rank| (format!("c{rank}"), get_cost(x, rank)))).unwrap();
    }
    let mut harness = LayoutHarness::new(profile, View::new().with_span(Span::Range { from: 55.0, to: 65.0 }));
    for scroll in [0, 100] {
        harness.controller.view.legend_scroll = scroll;
        harness.advance_until_idle();
        let texts = harness.collect_texts(Layer::Over);
        let mut ranks: Vec<usize> = texts.iter().filter_map(|text| text.strip_prefix('c')?.parse().ok()).collect();
        ranks.sort_unstable();
        assert!(ranks.len() > 10);
        assert_eq!(ranks, Vec::from_iter(CENTRE_COUNT - scroll - ranks.len()..CENTRE_COUNT - scroll));
    }
}

#[test]
fn hiding_a_centre_of_a_long_profile_keeps_the_picture_until_the_mask_is_complete() {
    let xs: Vec<_> = (0..600_000).map(f64::from).collect();
    let mut profile = Profile::new().with_title("long");
    profile.push_columns(&xs, [("small", vec![10.0; xs.len()]), ("large", vec![90.0; xs.len()])]).unwrap();
    let mut harness = LayoutHarness::new(profile, View::new());
    let get_drawn_total = |harness: &LayoutHarness| {
        let drawn = harness.layout.series(&harness.profile).next().unwrap().profile;
        assert_eq!(drawn.indices(), harness.profile.indices());
        drawn.totals(drawn.indices()).max_total
    };
    harness.controller.view.visibility.hidden.insert("large".into());
    harness.advance(0.01);
    assert!(harness.has_text("updating") && harness.layout.next_frame().is_some());
    let deadline = Instant::now() + Duration::from_secs(60);
    while harness.has_text("updating") {
        assert!(get_drawn_total(&harness) == 100.0 && Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(5));
        harness.append(90.0);
        harness.advance(0.01);
    }
    assert_eq!(get_drawn_total(&harness), 10.0);

    // A first frame has no earlier picture to show.
    let first = LayoutHarness::new(harness.profile.clone(), harness.controller.view.clone());
    assert_eq!(get_drawn_total(&first), 10.0);
}

#[test]
fn culling_keeps_a_line_that_rises_far_above_the_plot() {
    let mut profile = Profile::new();
    for (x, cost) in [(0.0, 5.0), (1.0, 1e30)] {
        profile.push(x, (0..600).map(|rank| (format!("c{rank}"), cost))).unwrap();
    }
    let view = View::new().with_mode(Mode::Lines).with_scale(Scale::Fixed { bottom: 0.0, top: 10.0 });
    let harness = LayoutHarness::new(profile, view);
    let (series, mut envelopes) = (harness.layout.series(&harness.profile).next().unwrap(), Envelopes::default());
    envelopes.build(&series, 0..40, None);
    assert_eq!(envelopes.lines().count(), 600);
}
