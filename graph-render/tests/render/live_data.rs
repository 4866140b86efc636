//! Late samples, readings and short-lived names give the same picture with cached tiles as without.

use costgraph_render::{Mode, Profile, Retention, Scale, Span, View};

use crate::{RenderFixture, count_differing_pixels, ordered_view};

const MODES: [Mode; 2] = [Mode::Stacked, Mode::Lines];

/// A fixed range and scale keep the same tiles in use throughout.
fn create_fixed_view(mode: Mode, to: f64) -> View {
    (ordered_view().with_mode(mode).with_span(Span::Range { from: 0.0, to }))
        .with_scale(Scale::Fixed { bottom: -100.0, top: 100.0 })
}

#[track_caller]
fn assert_matches_uncached(fixture: &mut RenderFixture, profile: &Profile, view: &View) {
    let cached = fixture.draw(profile, view);
    let graph = std::mem::take(&mut fixture.graph);
    assert_eq!(count_differing_pixels(&cached, &fixture.draw(profile, view), 0), 0, "{:?}", view.mode);
    fixture.graph = graph;
}

#[test]
fn a_late_sample_rebuilds_only_the_tiles_that_it_touches() {
    let mut fixture = RenderFixture::bare(2000, 80);
    for (mode, sample_count) in MODES.into_iter().flat_map(|mode| [(mode, 100), (mode, 8000)]) {
        let (mut profile, view) = (Profile::new().with_reorder_window(1000.0), create_fixed_view(mode, 1000.0));
        for index in 0..=sample_count {
            let wave = f64::from(index % 7);
            profile
                .push(1000.0 * f64::from(index) / f64::from(sample_count), [("up", 20.0 + wave), ("down", -20.0)])
                .unwrap();
        }
        let series_count = if mode == Mode::Stacked { 2 } else { 1 };
        // A sample near the border of a tile also changes its neighbour.
        for (x, max_tile_count) in [(403.3, 1), (511.9, 2), (3.3, 2), (997.7, 1)] {
            let before = fixture.draw(&profile, &view);
            profile.push(x, [("up", 80.0), ("down", -70.0)]).unwrap();
            let stats = fixture.prepare(&profile, &view);
            assert!(stats.tiles_drawn >= 4 * series_count, "{stats:?}");
            // The end of the last tile is also rebuilt, because the index of the newest sample has changed.
            assert!(
                stats.tiles_built <= max_tile_count * series_count && stats.tiles_extended <= series_count,
                "{mode:?} at {x}: {stats:?}"
            );
            assert!(count_differing_pixels(&before, &fixture.draw(&profile, &view), 60) > 20);
            assert_matches_uncached(&mut fixture, &profile, &view);
        }
    }
}

#[test]
fn live_readings_match_an_uncached_graph_and_upload_little() {
    let mut fixture = RenderFixture::bare(1200, 120);
    for mode in MODES {
        let (mut profile, view) = (Profile::new(), create_fixed_view(mode, 100.0));
        let mut rng = fastrand::Rng::with_seed(14);
        // Each series has its own interval, and readings arrive up to 0.6 late.
        let mut readings = Vec::new();
        for series in 0..8 {
            let (interval, level) = (0.7 + 0.11 * f64::from(series), f64::from(series) * 4.0 - 13.0);
            for x in (0..).map(|index| f64::from(index) * interval).take_while(|&x| x < 100.0) {
                readings.push((x + 0.6 * rng.f64(), series.to_string(), x, level * (1.0 + 0.5 * rng.f64())));
            }
        }
        readings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (feed, mut upload_sizes) = (profile.feed(), Vec::new());
        for (frame, batch) in readings.chunks(3).enumerate() {
            batch.iter().for_each(|(_, name, x, level)| feed.push_reading(name, *x, *level).unwrap());
            profile.receive();
            upload_sizes.push(fixture.prepare(&profile, &view).band_bytes);
            if frame % 50 == 49 {
                assert_matches_uncached(&mut fixture, &profile, &view);
            }
        }
        assert_matches_uncached(&mut fixture, &profile, &view);
        fixture.graph = Default::default();
        let full_size = fixture.prepare(&profile, &view).band_bytes;
        upload_sizes.sort_unstable();
        let median_size = upload_sizes[upload_sizes.len() / 2];
        println!("{mode:?}: {median_size} bytes per frame, and {full_size} for the whole graph");
        assert!((1..full_size / 6).contains(&median_size));
    }
}

#[test]
fn names_that_come_and_go_match_an_uncached_graph() {
    let mut fixture = RenderFixture::bare(400, 120);
    for mode in MODES {
        let mut profile = Profile::new().with_retention(Retention::Span(100.0));
        let view = create_fixed_view(mode, 0.0).with_span(Span::Last(80.0));
        for second in 0..1500_u32 {
            // Each name lives for 20 seconds.
            let ids = (second / 5).saturating_sub(3)..=second / 5;
            let costs = ids.map(|id| (format!("process {id}"), f64::from(id % 5) * 9.0 - 14.0));
            profile.push(second.into(), costs).unwrap();
            if second % 3 == 0 {
                fixture.prepare(&profile, &view);
            }
            if second % 150 == 149 {
                assert_matches_uncached(&mut fixture, &profile, &view);
            }
        }
        assert!(profile.centre_index_bound() < 100, "the indices of 300 names are reused");
    }
}
