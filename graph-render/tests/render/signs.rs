//! Rules 1 and 2 of the picture on both sides of zero, against a brute-force reference.

use costgraph_render::{Color, Kind, Layout, Mode, Profile, Sample, Scale, Span, offscreen::Image};

use crate::{RenderFixture, get_pixel, max_channel_difference, ordered_view};

const BAND_COUNT: usize = 5;

/// Two positive bands, two negative ones, and one that changes sign.
fn generate_signed_profile(sample_count: usize) -> Profile {
    let (mut rng, mut profile) = (fastrand::Rng::with_seed(sample_count as u64), Profile::new());
    for index in 0..sample_count {
        let wave = (9.0 * index as f64 / sample_count as f64).cos();
        let sizes: [f64; BAND_COUNT] = [30.0, -25.0, 20.0 * wave, 15.0, -12.0];
        let costs = ["0", "1", "2", "3", "4"].into_iter().zip(sizes.map(|size| size * (1.0 + 0.2 * rng.f64())));
        profile.push(index as f64, costs).unwrap();
    }
    profile
}

/// The magnitude of the outer edge of each band on the side of `sign`, found by scanning every sample.
fn compute_edges(profile: &Profile, layout: &Layout, mode: Mode, sign: f64, column: i64) -> [f64; BAND_COUNT] {
    let column_of = |sample: &Sample<'_>| layout.x_axis().grid().column(sample.x);
    let sum_side = |sample: &Sample<'_>| sample.iter().map(|(_, cost)| (sign * cost).max(0.0)).sum::<f64>();
    let stack_sample = |sample: Sample<'_>| -> [f64; BAND_COUNT] {
        let absolute_sum: f64 = sample.iter().map(|(_, cost)| cost.abs()).sum();
        let (mut edge, mut centres) = (0.0, profile.centres());
        let factor = if mode == Mode::Percent { 100.0 / absolute_sum } else { 1.0 };
        std::array::from_fn(|_| {
            edge += (sign * sample.cost(centres.next().unwrap())).max(0.0) * factor;
            edge
        })
    };
    let samples = || profile.samples(profile.indices());
    let in_column = samples().filter(|sample| column_of(sample) == column);
    if let Some(tallest) = in_column.rev().max_by(|a, b| sum_side(a).total_cmp(&sum_side(b))) {
        return stack_sample(tallest);
    }
    match (samples().rfind(|it| column_of(it) < column), samples().find(|it| column_of(it) > column)) {
        (Some(left), Some(right)) if profile.meta.kind == Kind::Levels => {
            let fraction = (column - column_of(&left)) as f64 / (column_of(&right) - column_of(&left)) as f64;
            let (left, right) = (stack_sample(left), stack_sample(right));
            std::array::from_fn(|band| left[band] + (right[band] - left[band]) * fraction)
        }
        (left, right) => stack_sample(left.or(right).unwrap()),
    }
}

/// Checks each pixel that is inside one band, or outside the stack, in all columns within two of its own.
fn check_stacked(image: &Image, profile: &Profile, layout: &Layout, mode: Mode, opacity: f32) {
    let premultiply = |color: Color| {
        let [r, g, b, a] = color.to_array().map(|channel| (f32::from(channel) * opacity).round() as u8);
        Color { r, g, b, a }
    };
    let colors = profile.centres().map(|centre| premultiply(layout.color(centre).unwrap()));
    let colors: Vec<_> = colors.chain([Color::TRANSPARENT]).collect();
    // Steps start and end on column borders, up to two pixels inside the plot.
    let xs = 2..image.width - 2;
    for sign in [1.0, -1.0] {
        let mut checked_count = 0;
        for x in xs.clone() {
            let column = layout.x_axis().grid().column(layout.x_axis().x_at(x as f32 + 0.5));
            let near_edges = [-2, -1, 0, 1, 2].map(|step| compute_edges(profile, layout, mode, sign, column + step));
            for y in 0..image.height {
                let values = [-0.6, 1.6].map(|offset| sign * layout.y_axis().value_at(y as f32 + offset));
                let mut bands = (near_edges.iter())
                    .flat_map(|edges| values.map(|value| edges.iter().filter(|&&edge| edge < value).count()));
                let band = bands.next().unwrap();
                if values.iter().all(|&value| value > 0.0) && bands.all(|other| other == band) {
                    let (actual, expected) = (get_pixel(image, x, y), colors[band]);
                    assert!(max_channel_difference(actual, expected) <= 3, "({x}, {y}) is {actual}, not {expected}");
                    checked_count += u32::from(band < BAND_COUNT);
                }
            }
        }
        assert!(checked_count > image.width * image.height / 12, "only {checked_count} pixels on side {sign}");
    }
    let zero_y = layout.y_axis().pixel(0.0) as u32;
    let expected_alpha = (255.0 * opacity).round() as u8;
    for (x, y) in xs.flat_map(|x| (zero_y - 1..=zero_y + 1).map(move |y| (x, y))) {
        assert!(get_pixel(image, x, y).a.abs_diff(expected_alpha) <= 3, "there is a seam at zero, at ({x}, {y})");
    }
}

#[test]
fn stacks_match_the_reference_on_both_sides() {
    let mut fixture = RenderFixture::bare(200, 161);
    for sample_count in [3, 25, 150, 1500] {
        let mut profile = generate_signed_profile(sample_count);
        for (kind, view, opacity) in [
            (Kind::Levels, ordered_view(), 1.0),
            (Kind::Levels, ordered_view().with_scale(Scale::Fixed { bottom: -30.0, top: 41.0 }), 0.5),
            (Kind::Levels, ordered_view().with_mode(Mode::Percent), 1.0),
            (Kind::Amounts, ordered_view().with_mode(Mode::Percent), 0.5),
            (Kind::Amounts, ordered_view(), 1.0),
        ] {
            println!("{sample_count} samples, {kind:?}, {:?}, opacity {opacity}", view.mode);
            (profile.meta.kind, fixture.style.band_opacity) = (kind, opacity);
            let image = fixture.draw_uncached(&profile, &view);
            check_stacked(&image, &profile, fixture.graph.layout(), view.mode, opacity);
        }
    }
}

#[test]
fn spikes_keep_their_true_heights_on_both_sides_at_every_zoom() {
    let mut fixture = RenderFixture::bare(333, 200);
    for sample_count in [9, 30_000] {
        // The spikes are neighbours, so they share a column when zoomed out.
        let (mut profile, spike_index) = (Profile::new(), sample_count / 2);
        for index in 0..sample_count {
            let [up, down] = [0, 1].map(|offset| if index == spike_index + offset { 80.0 } else { 1.0 });
            profile.push(index.into(), [("in", 10.0), ("out", -10.0), ("up", up), ("down", -down)]).unwrap();
        }
        let (middle, last) = (f64::from(spike_index) + 0.5, f64::from(sample_count - 1));
        for width in std::iter::successors(Some(last), |width| Some(width / 4.3)).take_while(|&width| width > 2.0) {
            for (mode, opacity, peak) in [(Mode::Stacked, 1.0, 90), (Mode::Stacked, 0.5, 90), (Mode::Lines, 1.0, 80)] {
                fixture.style.band_opacity = opacity;
                let view = (ordered_view().with_mode(mode).with_scale(Scale::Fixed { bottom: -100.0, top: 100.0 }))
                    .with_span(Span::Range { from: middle - width / 2.0, to: middle + width / 2.0 });
                let image = fixture.draw(&profile, &view);
                let is_covered = |&y: &u32| (0..333).any(|x| f32::from(get_pixel(&image, x, y).a) > 120.0 * opacity);
                let [top, bottom] = [(0..200).find(is_covered).unwrap(), (0..200).rfind(is_covered).unwrap() + 1];
                assert!(
                    top.abs_diff(100 - peak) <= 1 && bottom.abs_diff(100 + peak) <= 1,
                    "{sample_count} samples as {mode:?} in {width} cover rows {top} to {bottom}"
                );
            }
        }
    }
}

#[test]
fn lines_pass_through_every_sample_on_both_sides() {
    let mut fixture = RenderFixture::bare(200, 161);
    for sample_count in [3, 25, 150, 1500] {
        let profile = generate_signed_profile(sample_count);
        let image = fixture.draw_uncached(&profile, &ordered_view().with_mode(Mode::Lines));
        let layout = fixture.graph.layout();
        for sample in profile.samples(profile.indices()) {
            for (_, cost) in sample.iter() {
                let (x, y) = (layout.x_axis().pixel(sample.x) as u32, layout.y_axis().pixel(cost) as u32);
                let mut near =
                    (x.saturating_sub(1)..=x + 1).flat_map(|x| (y.saturating_sub(1)..=y + 1).map(move |y| (x, y)));
                assert!(
                    near.any(|(x, y)| image.pixel(x, y).is_some_and(|pixel| pixel.a > 100)),
                    "{sample_count} samples: no coverage at ({x}, {y})"
                );
            }
        }
        // No cost is between 24 and 30, so the lines are not stacked.
        let empty_y = layout.y_axis().pixel(27.0) as u32;
        assert!((0..200).all(|x| get_pixel(&image, x, empty_y).a == 0));
    }
}
