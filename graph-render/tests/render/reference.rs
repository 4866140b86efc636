//! Compares pixels with a brute-force reference on the CPU.

use costgraph_render::{Color, Kind, Layout, Mode, Profile, Scale, Span, View, offscreen::Image};

use crate::{RenderFixture, build_profile, get_pixel, max_channel_difference, ordered_view};

const BANDS: usize = 7;

/// Thick and thin bands with noise, steps and absences, at irregular x.
fn generate_rough_profile(samples: usize, seed: u64) -> Profile {
    let (mut rng, mut x, mut sizes) = (fastrand::Rng::with_seed(seed), 5.0, [40.0, 6.0, 25.0, 3.0, 3.0, 12.0, 5.0]);
    let noise = rng.f64() * 0.3;
    build_profile((0..samples).map(|_| {
        x += if rng.usize(..samples) < 3 { samples as f64 / 8.0 } else { rng.f64() * 2.0 };
        if rng.usize(..samples) < 12 {
            sizes[rng.usize(..BANDS)] = [0.0, 4.0, 15.0, 50.0][rng.usize(..4)];
        }
        (x, sizes.map(|size: f64| size * (1.0 + noise * rng.f64())))
    }))
}

/// The top of each band in a column, found by scanning every sample.
fn compute_edges(profile: &Profile, layout: &Layout, mode: Mode, column: i64) -> [f64; BANDS] {
    let column_of = |x: f64| layout.x_axis().grid().column(x);
    let stacked = |sample: costgraph_render::Sample<'_>| {
        let (mut sum, scale) = (0.0, if mode == Mode::Percent { 100.0 / sample.total } else { 1.0 });
        let mut centres = profile.centres();
        std::array::from_fn(|_| {
            sum += sample.cost(centres.next().unwrap()) * scale;
            sum
        })
    };
    let all = || profile.samples(profile.indices());
    if let Some(tallest) =
        all().filter(|sample| column_of(sample.x) == column).rev().max_by(|a, b| a.total.total_cmp(&b.total))
    {
        return stacked(tallest);
    }
    match (all().rfind(|sample| column_of(sample.x) < column), all().find(|sample| column_of(sample.x) > column)) {
        (Some(left), Some(right)) if profile.meta.kind == Kind::Levels => {
            let fraction = (column - column_of(left.x)) as f64 / (column_of(right.x) - column_of(left.x)) as f64;
            let (left, right): ([f64; BANDS], [f64; BANDS]) = (stacked(left), stacked(right));
            std::array::from_fn(|band| left[band] + (right[band] - left[band]) * fraction)
        }
        (Some(sample), _) | (None, Some(sample)) => stacked(sample),
        (None, None) => [0.0; BANDS],
    }
}

/// Each pixel must be a mixture of the bands that pass within two columns and a pixel of it. Inside a
/// band that leaves one colour, and between bands it rules out a seam.
fn check_stacked(image: &Image, profile: &Profile, layout: &Layout, mode: Mode) {
    let (x_axis, y_axis) = (layout.x_axis(), layout.y_axis());
    let colors: Vec<Color> =
        profile.centres().map(|centre| layout.color(centre).unwrap()).chain([Color::TRANSPARENT]).collect();
    let mut exact_count = 0;
    for x in 0..image.width {
        let column = x_axis.grid().column(x_axis.x_at(x as f32 + 0.5));
        let near = [-2, -1, 0, 1, 2]
            .map(|step| compute_edges(profile, layout, mode, column + step).map(|edge| y_axis.pixel(edge)));
        for y in 0..image.height {
            let band = |tops: &[f32; BANDS], y: f32| tops.iter().filter(|&&edge| edge > y).count();
            let lowest = near.iter().map(|tops| band(tops, y as f32 + 1.6)).min().unwrap();
            let highest = near.iter().map(|tops| band(tops, y as f32 - 0.6)).max().unwrap();
            let (actual, allowed) = (get_pixel(image, x, y), &colors[lowest..=highest]);
            exact_count += u32::from(lowest == highest);
            for channel in 0..4 {
                let values = || allowed.iter().map(|color| color.to_array()[channel]);
                let range = values().min().unwrap().saturating_sub(2)..=values().max().unwrap().saturating_add(2);
                assert!(
                    range.contains(&actual.to_array()[channel]),
                    "({x}, {y}) is {actual}, not a mixture of {allowed:?}"
                );
            }
        }
    }
    assert!(exact_count > image.width * image.height / 3, "too few pixels were checked exactly");
}

#[test]
fn stacked_bands_match_at_any_density() {
    let mut fixture = RenderFixture::bare(420, 160);
    for (seed, samples) in [2, 5, 14, 40, 150, 400, 3000].into_iter().enumerate() {
        let mut profile = generate_rough_profile(samples, seed as u64);
        let (first, last) = profile.extent().unwrap();
        let part = Span::Range { from: first + 0.3 * (last - first), to: first + 0.7 * (last - first) };
        for (kind, view) in [
            (Kind::Levels, ordered_view()),
            (Kind::Levels, ordered_view().with_span(part).with_scale(Scale::Fixed { bottom: 20.0, top: 70.0 })),
            (Kind::Levels, ordered_view().with_mode(Mode::Percent)),
            (Kind::Amounts, ordered_view().with_span(part)),
        ] {
            println!("{samples} samples, {kind:?}, {:?}, {:?}", view.mode, view.scale);
            profile.meta.kind = kind;
            let image = fixture.draw_uncached(&profile, &view);
            check_stacked(&image, &profile, fixture.graph.layout(), view.mode);
        }
    }
}

#[test]
fn smooth_edges_match_a_supersampled_drawing() {
    let mut fixture = RenderFixture::bare(300, 120);
    let heights =
        |x: f64| [30.0 + 20.0 * (9.0 * x).sin(), 60.0 + 25.0 * (14.0 * x).cos().powi(3) + 20.0 * (9.0 * x).sin()];
    for samples in [12, 60, 2000] {
        let xs: Vec<f64> = (0..=samples).map(|index| f64::from(index) / f64::from(samples)).collect();
        let profile = build_profile(xs.iter().map(|&x| (x, [heights(x)[0], heights(x)[1] - heights(x)[0]])));
        let image = fixture.draw_uncached(&profile, &ordered_view());
        let layout = fixture.graph.layout();
        let colors: Vec<_> =
            profile.centres().map(|centre| layout.color(centre).unwrap()).chain([Color::TRANSPARENT]).collect();
        let (mut error, mut antialiased_count) = (0.0, 0);
        for (x, y) in (0..image.width).flat_map(|x| (0..image.height).map(move |y| (x, y))) {
            let mut sum = [0.0; 4];
            for (dx, dy) in (0..16).map(|index| ((index % 4) as f32 / 4.0 + 0.125, (index / 4) as f32 / 4.0 + 0.125)) {
                let position = layout.x_axis().x_at(x as f32 + dx).clamp(0.0, 0.999_999) * f64::from(samples);
                let [left, right] = [0, 1].map(|step| heights(xs[position as usize + step]));
                let value = layout.y_axis().value_at(y as f32 + dy);
                let band =
                    (0..2).filter(|&edge| left[edge] + (right[edge] - left[edge]) * position.fract() < value).count();
                sum.iter_mut()
                    .zip(colors[band].to_array())
                    .for_each(|(sum, channel)| *sum += f32::from(channel) / 16.0);
            }
            let [r, g, b, a] = sum.map(|channel| channel.round() as u8);
            error += f32::from(max_channel_difference(get_pixel(&image, x, y), Color { r, g, b, a })) / 255.0;
            antialiased_count += u32::from((20..235).contains(&get_pixel(&image, x, y).a));
        }
        // Samples move to the middle of their columns, by up to a pixel.
        assert!(error / (2.0 * 300.0) < 0.6, "{samples} samples: each edge is off by {} pixels", error / 600.0);
        assert!(
            antialiased_count > 250,
            "{samples} samples: only {antialiased_count} pixels of the top edge are anti-aliased"
        );
    }
}

#[test]
fn lines_pass_through_every_sample_and_nowhere_else() {
    let mut fixture = RenderFixture::bare(420, 160);
    for (seed, samples) in [2, 9, 60, 200, 900, 5000].into_iter().enumerate() {
        for log in [false, true] {
            let profile = generate_rough_profile(samples, seed as u64);
            let image = fixture.draw_uncached(&profile, &View { log, ..ordered_view().with_mode(Mode::Lines) });
            let layout = fixture.graph.layout();
            let mut allowed = vec![false; (image.width * image.height) as usize];
            let neighbourhood = |x: f32, y: f32, radius: i32| {
                let square = (-radius..=radius)
                    .flat_map(move |dx| (-radius..=radius).map(move |dy| (x as i32 + dx, y as i32 + dy)));
                square
                    .filter(|&(x, y)| (0..420).contains(&x) && (0..160).contains(&y))
                    .map(|(x, y)| (x as u32, y as u32))
            };
            for centre in profile.centres() {
                let pixel = |sample: costgraph_render::Sample<'_>| {
                    (layout.x_axis().pixel(sample.x), layout.y_axis().pixel(sample.cost(centre)))
                };
                let points: Vec<_> = profile.samples(profile.indices()).map(pixel).collect();
                for &(x, y) in points.iter().filter(|&&(_, y)| y < 158.0) {
                    assert!(
                        neighbourhood(x, y, 1).any(|(x, y)| get_pixel(&image, x, y).a > 100),
                        "{samples} samples: no coverage at ({x}, {y})"
                    );
                }
                for pair in points.windows(2) {
                    let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
                    let steps = (x1 - x0).abs().max((y1 - y0).abs()) as u32 / 2 + 1;
                    for fraction in (0..=steps).map(|step| step as f32 / steps as f32) {
                        neighbourhood(x0 + (x1 - x0) * fraction, y0 + (y1 - y0) * fraction, 3)
                            .for_each(|(x, y)| allowed[(y * 420 + x) as usize] = true);
                    }
                }
            }
            let stray_index = (0..420 * 160)
                .find(|&index| !allowed[index as usize] && get_pixel(&image, index % 420, index / 420).a > 40);
            assert_eq!(
                stray_index.map(|index| (index % 420, index / 420)),
                None,
                "{samples} samples, log {log}: stray coverage"
            );
        }
    }
}
