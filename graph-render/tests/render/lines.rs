//! Rule 8: lines against a supersampled polyline, and the highlighted line.

use costgraph_render::{Kind, Mode, Profile, Scale, Span, View, offscreen::Image};

use crate::{RenderFixture, build_profile, count_differing_pixels, get_pixel, ordered_view};

const WIDTH: u32 = 540;
const HEIGHT: u32 = 120;
/// The number of x positions at which the reference samples a pixel. It is exact in y.
const SAMPLES_PER_PIXEL: usize = 8;
/// The width in pixels of the strips whose coverage is compared separately.
const STRIP_WIDTH: usize = 135;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Signal {
    Smooth,
    Ripple,
    /// Noise near the limit of what smooth cells draw.
    Rough,
    Noisy,
    Spiky,
    Square,
    /// Noise, drawn as steps.
    Amounts,
}

/// Returns a profile of one line between 0 and 100, whose x is in pixels.
fn generate_line(signal: Signal, spacing: f64) -> Profile {
    let mut rng = fastrand::Rng::with_seed(8);
    // The period is no whole number of columns, so spikes fall on every part of a column.
    let period = ((11.37 / spacing) as u32).max(3);
    let profile = build_profile((0..(f64::from(WIDTH) / spacing) as u32 + 2).map(|index| {
        let x = f64::from(index) * spacing;
        let cost = match signal {
            Signal::Smooth => 50.0 + 35.0 * (x * x / 4000.0).sin(),
            Signal::Ripple => 50.0 + 20.0 * (x / 60.0).sin() + 1.2 * rng.f64(),
            Signal::Rough => 50.0 + 5.0 * (x / 60.0).sin() + 2.4 * rng.f64(),
            Signal::Noisy | Signal::Amounts => 30.0 + 40.0 * rng.f64(),
            Signal::Spiky if index % period == 1 => 85.0,
            Signal::Square if index / period % 2 == 1 => 70.0,
            Signal::Spiky | Signal::Square => 20.0,
        };
        (x, [cost])
    }));
    profile.with_kind(if signal == Signal::Amounts { Kind::Amounts } else { Kind::Levels })
}

/// Returns the coverage of each pixel by a round pen of `radius` along `points`. At any x, the stroke
/// of a left-to-right polyline is a single interval of y.
fn rasterize_polyline(points: &[[f64; 2]], radius: f64) -> Vec<f64> {
    let scale = SAMPLES_PER_PIXEL as f64;
    let mut intervals = vec![[f64::MAX, f64::MIN]; WIDTH as usize * SAMPLES_PER_PIXEL];
    for &[[x0, y0], [x1, y1]] in points.array_windows() {
        let slope = (y1 - y0) / (x1 - x0).max(1e-6);
        let tangent_offset = radius * slope / slope.hypot(1.0);
        let indices = ((x0 - radius) * scale) as usize..(((x1 + radius) * scale) as usize + 1).min(intervals.len());
        for index in indices {
            let x = (index as f64 + 0.5) / scale;
            // The extremes come from a pen at an endpoint, or at a point of tangency.
            let tangents = [x - tangent_offset, x + tangent_offset].into_iter().filter(|pen| (x0..x1).contains(pen));
            for [pen_x, pen_y] in tangents.map(|pen| [pen, y0 + slope * (pen - x0)]).chain([[x0, y0], [x1, y1]]) {
                if (pen_x - x).abs() <= radius {
                    let half_chord = (radius * radius - (pen_x - x) * (pen_x - x)).sqrt();
                    let [low, high] = intervals[index];
                    intervals[index] = [low.min(pen_y - half_chord), high.max(pen_y + half_chord)];
                }
            }
        }
    }
    let mut coverage = vec![0.0; (WIDTH * HEIGHT) as usize];
    for (index, [low, high]) in intervals.into_iter().enumerate().filter(|(_, [low, high])| low < high) {
        for y in low as usize..(high as usize + 1).min(HEIGHT as usize) {
            let overlap = high.min(y as f64 + 1.0) - low.max(y as f64);
            coverage[y * WIDTH as usize + index / SAMPLES_PER_PIXEL] += overlap / scale;
        }
    }
    coverage
}

fn lines_view() -> View {
    ordered_view().with_mode(Mode::Lines).with_scale(Scale::Fixed { bottom: 0.0, top: 100.0 })
}

/// Draws `profile` from x = 0 to `end`, and returns the image and the reference coverage.
fn draw_with_reference(fixture: &mut RenderFixture, profile: &Profile, end: f64) -> (Image, Vec<f64>) {
    let image = fixture.draw_uncached(profile, &lines_view().with_span(Span::Range { from: 0.0, to: end }));
    let (layout, mut points) = (fixture.graph.layout(), Vec::<[f64; 2]>::new());
    for sample in profile.samples(profile.indices()) {
        let [x, y] = [layout.x_axis().pixel(sample.x), layout.y_axis().pixel(sample.total)].map(f64::from);
        if let Some(&[_, previous_y]) = points.last().filter(|_| profile.meta.kind == Kind::Amounts) {
            points.push([x, previous_y]);
        }
        points.push([x, y]);
    }
    let radius = f64::from(fixture.style.line_width * layout.scale_factor()) / 2.0;
    (image, rasterize_polyline(&points, radius))
}

#[test]
fn rule_8_coverage_matches_a_supersampled_polyline_at_every_density() {
    use Signal::*;
    let (mut fixture, mut failures) = (RenderFixture::bare(WIDTH, HEIGHT), Vec::new());
    for signal in [Smooth, Ripple, Rough, Noisy, Spiky, Square, Amounts] {
        for spacing in [100.0, 12.0, 4.0, 1.8, 1.0, 0.6, 0.35, 0.1, 0.005] {
            let profile = generate_line(signal, spacing);
            // The zoom makes a column about 1.1, 1.9, 1.4 and 1.6 pixels wide.
            for (line_width, scale_factor, zoom) in
                [(1.5, 1.0, 1.1), (1.0, 1.0, 1.9), (1.5, 2.0, 1.4), (5.0, 1.25, 1.6)]
            {
                // The reference is slow for wide lines through very many samples.
                if spacing < 0.01 && line_width > 1.5 {
                    continue;
                }
                fixture.style.line_width = line_width;
                fixture.viewport.scale_factor = scale_factor;
                let (image, expected) = draw_with_reference(&mut fixture, &profile, f64::from(WIDTH) / zoom);
                let (mut sums, mut max_pixel_error) = ([[0.0; 2]; WIDTH as usize / STRIP_WIDTH], 0.0f64);
                for (index, (pixel, expected)) in image.rgba.chunks(4).zip(expected).enumerate() {
                    let (actual, sum) = (f64::from(pixel[3]) / 255.0, &mut sums[index % WIDTH as usize / STRIP_WIDTH]);
                    *sum = [sum[0] + actual, sum[1] + expected];
                    max_pixel_error = max_pixel_error.max((actual - expected).abs());
                }
                let ratios = sums.map(|[actual, expected]| actual / expected);
                let case =
                    format!("{signal:?} {spacing} {line_width}x{scale_factor}: {ratios:.2?} {max_pixel_error:.2}");
                // Where every sample is a vertex, a notch or a tile border would be a wrong pixel.
                if ratios.iter().any(|ratio| (ratio - 1.0).abs() > 0.1) || (spacing >= 1.0 && max_pixel_error > 0.5) {
                    failures.push(case);
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_highlighted_line_is_drawn_in_front_without_rebuilding_the_others() {
    let mut rng = fastrand::Rng::with_seed(1);
    // The noise of line 0 hides line 1 completely, so line 1 is culled.
    let profile =
        build_profile((0..20_000).map(|index| (f64::from(index), [f64::from(10 + index % 2 * 80), 50.0 + rng.f64()])));
    let mut fixture = RenderFixture::new(WIDTH, 300);
    let plain = fixture.draw(&profile, &lines_view());
    let (shared_stats, layout) = (fixture.graph.counters(), fixture.graph.layout());
    let (plot, y) = (layout.plot(), layout.y_axis().pixel(50.5) as u32);
    let xs = plot.left as u32 + 4..plot.right as u32 - 4;
    assert!(xs.clone().all(|x| get_pixel(&plain, x, y) == fixture.style.colors.color("0")));

    let highlighted = View { highlight: Some("1".into()), ..lines_view() };
    let image = fixture.draw(&profile, &highlighted);
    assert!(xs.clone().all(|x| get_pixel(&image, x, y) == fixture.style.colors.color("1")));
    assert_eq!(fixture.graph.counters().tiles_built, shared_stats.tiles_built, "only the highlighted line is built");

    assert_eq!(count_differing_pixels(&fixture.draw(&profile, &lines_view()), &plain, 0), 0);
    assert_eq!(fixture.graph.counters().band_bytes, 0);
    assert_eq!(fixture.prepare(&profile, &highlighted).band_bytes, 0);
}

#[test]
fn highlighting_does_not_change_the_shape_of_a_line() {
    let mut fixture = RenderFixture::new(WIDTH, 300);
    fixture.style.legend = costgraph_render::Legend::None;
    for (signal, spacing) in [(Signal::Smooth, 4.0), (Signal::Noisy, 1.8), (Signal::Spiky, 0.005)] {
        let profile = generate_line(signal, spacing);
        let plain = fixture.draw(&profile, &lines_view());
        let highlighted = fixture.draw(&profile, &View { highlight: Some("0".into()), ..lines_view() });
        assert!(fixture.graph.layout().highlight().is_some());
        assert_eq!(count_differing_pixels(&plain, &highlighted, 0), 0, "{signal:?}");
    }
}

#[test]
fn many_hidden_lines_change_no_pixel() {
    // Three visible lines, one that hides the rest, and then `hidden_count` lines in the same row as that.
    let create_profile = |sample_count: u32, hidden_count: usize| {
        let mut profile = Profile::new();
        for step in 0..sample_count {
            let visible_costs = [900.0, 20.0 + 70.0 * f64::from(step % 12), 500.0 * f64::from(step % 2), 0.02];
            let costs = visible_costs.into_iter().chain(std::iter::repeat_n(0.01, hidden_count));
            // Line 1 is absent from some samples, and from whole blocks.
            let costs = costs.enumerate().filter(|&(centre, _)| centre != 1 || step / 100 % 2 == 0);
            profile.push(step.into(), costs.map(|(centre, cost)| (centre.to_string(), cost))).unwrap();
            if step == 7 {
                profile.push_gap();
            }
        }
        profile
    };
    let mut fixture = RenderFixture::bare(400, 200);
    let view = ordered_view().with_mode(Mode::Lines);
    // The first are culled by band trees, and the others by the extremes of blocks.
    for (sample_count, hidden_count) in [(12, 3000), (300, 300), (3000, 300)] {
        let [expected, actual] =
            [0, hidden_count].map(|count| fixture.draw_uncached(&create_profile(sample_count, count), &view));
        assert!(expected.rgba.iter().any(|&channel| channel > 0));
        assert_eq!(count_differing_pixels(&expected, &actual, 0), 0, "{sample_count} samples");
    }
}
