//! Nothing is drawn across a gap.

use costgraph_render::{Kind, Mode, Profile, Scale, Span};

use crate::{RenderFixture, column_coverage, count_differing_pixels, get_pixel, ordered_view};

/// Samples from x = 0 to 30 and from 70 to 100, and one much taller at 50.
fn create_profile(kind: Kind, interval: f64, is_declared: bool) -> Profile {
    let mut profile = Profile::new().with_kind(kind);
    profile.set_max_interval((!is_declared).then_some(10.0));
    for (start, length, cost) in [(0.0, 30.0, 20.0), (50.0, 0.0, 45.0), (70.0, 30.0, 10.0)] {
        for x in (0..=(length / interval).round() as u32).map(|index| start + f64::from(index) * interval) {
            profile.push(x, [("first", cost), ("second", 0.5 * cost), ("negative", -cost)]).unwrap();
        }
        if is_declared {
            profile.push_gap();
        }
    }
    profile
}

#[test]
fn a_gap_is_empty_in_every_mode_kind_and_density() {
    let mut fixture = RenderFixture::bare(400, 120);
    for kind in [Kind::Levels, Kind::Amounts, Kind::Runs] {
        for interval in [5.0, 0.5, 0.1, 0.004] {
            let [declared, implied] = [true, false].map(|is_declared| create_profile(kind, interval, is_declared));
            for mode in [Mode::Stacked, Mode::Percent, Mode::Lines] {
                let case = format!("{kind:?} every {interval} as {mode:?}");
                let view = ordered_view().with_mode(mode).with_span(Span::Range { from: 0.0, to: 100.0 });
                let image = fixture.draw_uncached(&declared, &view);
                let axis = *fixture.graph.layout().x_axis();
                let get_pixel_xs = |from: f64, to: f64| axis.pixel(from) as u32..axis.pixel(to) as u32;
                // The last step before a gap is as long as the one before it, and a bar is less than 1 wide.
                let step_length = if kind == Kind::Amounts { interval } else { 0.0 };
                for x in get_pixel_xs(31.5 + step_length, 49.0).chain(get_pixel_xs(51.5, 69.0)) {
                    assert_eq!(column_coverage(&image, x), 0.0, "{case}: at x = {x}");
                }
                for (from, to) in [(24.0, 30.0), (49.0, 51.5), (70.0, 76.0)] {
                    let coverage: f32 = get_pixel_xs(from, to).map(|x| column_coverage(&image, x)).sum();
                    assert!(coverage > 2.0, "{case}: the coverage from {from} to {to} is {coverage}");
                }
                assert_eq!(count_differing_pixels(&image, &fixture.draw_uncached(&implied, &view), 0), 0, "{case}");
            }
        }
    }
}

#[test]
fn a_line_does_not_bend_towards_the_sample_across_a_gap() {
    let mut fixture = RenderFixture::bare(400, 200);
    let view = ordered_view().with_mode(Mode::Lines).with_scale(Scale::Fixed { bottom: 0.0, top: 50.0 });
    for kind in [Kind::Levels, Kind::Amounts] {
        for interval in [5.0, 0.5, 0.1, 0.004] {
            let image = fixture.draw_uncached(&create_profile(kind, interval, true), &view);
            // The lines are at 5, 10, 20, 22.5 and 45.
            for y in [7.5, 15.0, 30.0, 40.0].map(|cost| fixture.graph.layout().y_axis().pixel(cost) as u32) {
                assert!((0..400).all(|x| get_pixel(&image, x, y).a == 0), "{kind:?} every {interval}: row {y}");
            }
        }
    }
}

#[test]
fn an_extra_line_has_its_own_gaps() {
    let mut fixture = RenderFixture::new(600, 300);
    let view = ordered_view().with_scale(Scale::Fixed { bottom: 0.0, top: 100.0 });
    for interval in [5.0, 0.01] {
        let mut profile = Profile::new();
        profile.push_columns(&[0.0, 100.0], [("band", [10.0, 10.0])]).unwrap();
        for start in [0.0, 70.0] {
            let xs = (0..=(30.0 / interval) as u32).map(|index| start + f64::from(index) * interval);
            profile.extend_line("line", xs.map(|x| (x, 55.0))).unwrap();
            profile.push_line_gap("line");
        }
        let image = fixture.draw_uncached(&profile, &view);
        let layout = fixture.graph.layout();
        let is_drawn =
            |x| get_pixel(&image, layout.x_axis().pixel(x) as u32, layout.y_axis().pixel(55.0) as u32).a > 100;
        assert_eq!([15.0, 33.0, 47.0, 67.0, 85.0].map(is_drawn), [true, false, false, false, true]);
    }
}
