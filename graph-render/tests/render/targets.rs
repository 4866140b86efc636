//! Target formats, viewports, device loss and degenerate input.

use costgraph_render::{
    Color, Graph, Mode, PrepareError, Profile, Rect, Renderer, Scale, Span, Target, View, Viewport,
    offscreen::{Canvas, Error, Gpu},
    synthetic::Scene,
    wgpu::{self, TextureFormat},
};

use crate::{
    GPU, RenderFixture, build_profile, column_coverage, count_differing_pixels, get_pixel, max_channel_difference,
};

/// Few and many samples, stacked and as lines: every pipeline.
fn draw_all_pipelines(fixture: &mut RenderFixture) -> Vec<costgraph_render::offscreen::Image> {
    fixture.style.backdrop = fixture.style.theme.background;
    let profiles = [Scene::new(5, 8), Scene::new(5, 900)].map(|scene| scene.profile().unwrap());
    let both = |profile| [Mode::Stacked, Mode::Lines].map(|mode| fixture.draw(profile, &View::new().with_mode(mode)));
    profiles.iter().flat_map(both).collect()
}

#[test]
fn every_kind_of_pass_gives_the_same_picture() {
    let expected = draw_all_pipelines(&mut RenderFixture::new(480, 270));
    let gl = Gpu::with_backends(wgpu::Backends::GL).unwrap();
    assert_eq!(gl.adapter.get_info().backend, wgpu::Backend::Gl);
    let full_target =
        Target::new(TextureFormat::Rgba8UnormSrgb).with_samples(4).with_depth(TextureFormat::Depth24PlusStencil8);
    for (gpu, target) in [
        (&*GPU, Target::new(TextureFormat::Bgra8Unorm).with_depth(TextureFormat::Depth32Float)),
        (&*GPU, Target::new(TextureFormat::Bgra8UnormSrgb)),
        (&*GPU, Canvas::PLAIN.with_samples(4)),
        (&*GPU, full_target),
        (&gl, Canvas::PLAIN),
        (&gl, full_target),
    ] {
        assert_eq!(gpu.device.limits().max_storage_buffers_per_shader_stage, 0, "WebGL 2's limits");
        for (actual, expected) in
            draw_all_pipelines(&mut RenderFixture::with_target(gpu, target, 480, 270)).iter().zip(&expected)
        {
            // An sRGB target points in linear light, which changes edges but nothing inside them.
            let (small_differences, large_differences) =
                (count_differing_pixels(actual, expected, 3), count_differing_pixels(actual, expected, 100));
            let allowed = if target.format.is_srgb() || target.samples > 1 { 11_000 } else { 100 };
            assert!(
                small_differences <= allowed && large_differences <= 200,
                "{:?} {target:?}: {small_differences} and {large_differences} pixels differ",
                gpu.adapter.get_info().backend
            );
        }
    }
}

#[test]
fn a_graph_stays_in_its_rectangle_and_its_clip() {
    let (profile, mut fixture) = (Scene::new(8, 600).profile().unwrap(), RenderFixture::new(700, 400));
    fixture.style.backdrop = Color::hex(0x202020);
    let view =
        View::new().with_scale(Scale::Fixed { bottom: 0.0, top: 1e8 }).with_span(Span::Range { from: 5.0, to: 9.0 });
    fixture.viewport = fixture.viewport.with_rect(Rect::new(0.0, 0.0, 400.0, 250.0));
    let unmoved = fixture.draw(&profile, &view);
    for (left, top) in [(130, 70), (-90, -40), (500, 300)] {
        let (rect, clip) = (Rect::new(left as f32, top as f32, 400.0, 250.0), Rect::new(20.0, 0.0, 640.0, 380.0));
        fixture.viewport = fixture.viewport.with_rect(rect).with_clip(clip);
        let moved = fixture.draw(&profile, &view);
        for (x, y) in (0..700).flat_map(|x| (0..400).map(move |y| (x, y))) {
            let is_inside = rect.intersect(&clip).contains(costgraph_render::Point::new(x as f32, y as f32));
            let expected =
                if is_inside { get_pixel(&unmoved, (x - left) as u32, (y - top) as u32) } else { Color::TRANSPARENT };
            assert!(
                max_channel_difference(get_pixel(&moved, x as u32, y as u32), expected) <= 3,
                "({x}, {y}) of a graph at ({left}, {top})"
            );
        }
    }
}

#[test]
fn many_graphs_share_a_renderer_and_a_pass() {
    let mut fixture = RenderFixture::new(800, 250);
    let profiles = [3, 9].map(|bands| Scene::new(bands, 100).profile().unwrap());
    let viewports = [0.0, 400.0].map(|left| fixture.viewport.with_rect(Rect::new(left, 0.0, 400.0, 250.0)));
    let mut graphs = [Graph::new(), Graph::new()];
    for ((graph, profile), viewport) in graphs.iter_mut().zip(&profiles).zip(viewports) {
        graph.prepare(&mut fixture.renderer, profile, &View::new(), &fixture.style, viewport).unwrap();
    }
    GPU.queue.submit([fixture
        .canvas
        .record(Color::TRANSPARENT, |pass| graphs.iter().for_each(|graph| graph.render(&fixture.renderer, pass)))]);
    let combined = fixture.canvas.read().unwrap();
    assert_eq!(
        fixture.renderer.end_frame().vertices,
        graphs.iter().map(|graph| graph.counters().vertices).sum::<u64>()
    );
    for (side, (profile, viewport)) in profiles.iter().zip(viewports).enumerate() {
        fixture.viewport = viewport;
        let separate = fixture.draw_uncached(profile, &View::new());
        assert!(
            (400 * side as u32..400 * side as u32 + 400)
                .all(|x| (0..250).all(|y| get_pixel(&separate, x, y) == get_pixel(&combined, x, y)))
        );
    }
}

#[test]
fn a_graph_moves_to_a_new_device_when_its_own_is_lost() {
    let (profile, lost) = (Scene::new(8, 600).profile().unwrap(), Gpu::new().unwrap());
    let mut old = RenderFixture::with_target(&lost, Canvas::PLAIN, 400, 250);
    let before = old.draw(&profile, &View::new());
    // wgpu reports the use of a lost device's buffers, and panics unless the host sets an error handler.
    lost.device.on_uncaptured_error(std::sync::Arc::new(drop));
    lost.device.destroy();
    old.graph
        .prepare(&mut old.renderer, &profile, &View::new().with_mode(Mode::Lines), &old.style, old.viewport)
        .unwrap();
    let mut new = RenderFixture { graph: old.graph, style: old.style, ..RenderFixture::new(400, 250) };
    assert_eq!(count_differing_pixels(&new.draw(&profile, &View::new()), &before, 0), 0);
}

#[test]
fn an_oversized_target_is_an_error() {
    assert!(matches!(
        Canvas::new(&GPU, [1 << 20, 10], Canvas::PLAIN),
        Err(Error::Prepare(PrepareError::TooLarge { .. }))
    ));
    assert!(matches!(Canvas::new(&GPU, [0, 10], Canvas::PLAIN), Err(Error::Empty)));
    let mut renderer = Renderer::new(&GPU.device, &GPU.queue, Canvas::PLAIN);
    let prepared = Graph::new().prepare(
        &mut renderer,
        &Profile::new(),
        &View::new(),
        &Default::default(),
        Viewport::new(1 << 20, 10),
    );
    assert!(prepared.unwrap_err().to_string().contains("larger than this adapter's limit"));
}

#[test]
fn empty_and_single_sample_profiles_are_drawn() {
    let mut fixture = RenderFixture::bare(120, 60);
    let count_covered_columns = |image| (0..120).filter(|&x| column_coverage(&image, x) > 1.0).count();
    assert_eq!(count_covered_columns(fixture.draw(&Profile::new(), &View::new())), 0);
    assert_eq!(count_covered_columns(fixture.draw(&build_profile([(0.0, [0.0]), (1.0, [0.0])]), &View::new())), 0);
    for mode in [Mode::Stacked, Mode::Lines, Mode::Percent] {
        let columns =
            count_covered_columns(fixture.draw(&build_profile([(7.0, [1.0, 2.0])]), &View::new().with_mode(mode)));
        assert!((70..90).contains(&columns), "one sample is a column {columns} wide as {mode:?}");
    }
}

#[test]
fn extreme_values_do_not_panic() {
    let (mut fixture, mut rng) = (RenderFixture::new(300, 200), fastrand::Rng::with_seed(9));
    let extreme_values = [
        0.0,
        -0.0,
        1.0,
        -3.0,
        0.5,
        1e-300,
        1e-20,
        1e30,
        -1e30,
        1e300,
        1.8e9,
        f64::NAN,
        f64::INFINITY,
        f64::NEG_INFINITY,
        150.0,
    ];
    let mut pick_value = move || extreme_values[rng.usize(..extreme_values.len())];
    let mut drawn = 0;
    for iteration in 0..400 {
        let kind = [costgraph_render::Kind::Levels, costgraph_render::Kind::Amounts, costgraph_render::Kind::Runs]
            [iteration / 3 % 3];
        let mut profile = Profile::new().with_kind(kind).with_limit("limit", pick_value());
        profile.meta.y_unit = costgraph_render::Unit::from_name(["", "bytes", "ns", "unix time"][iteration % 4]);
        let mut xs = [0; 90].map(|_| pick_value());
        xs.sort_by(f64::total_cmp);
        for x in xs.into_iter().skip(iteration % 90) {
            _ = (
                profile.push(x, [("a", pick_value()), ("b", pick_value())]),
                profile.push_line("line", x, pick_value()),
                profile.mark(x, "mark"),
            );
        }
        let view = View {
            span: [Span::All, Span::Last(pick_value()), Span::Range { from: pick_value(), to: pick_value() }]
                [iteration % 7 % 3],
            scale: [Scale::Auto, Scale::Rolling, Scale::Fixed { bottom: pick_value(), top: pick_value() }]
                [iteration % 5 % 3],
            mode: [Mode::Stacked, Mode::Lines, Mode::Percent][iteration % 3],
            log: iteration % 2 == 0,
            pointer: Some(costgraph_render::Point::new(pick_value() as f32, 100.0)),
            time: (iteration % 3 == 0).then(&mut pick_value),
            ..View::new()
        };
        let [a, b, c, d, e] = [0; 5].map(|_| pick_value() as f32);
        fixture.viewport = Viewport::new(300, 200);
        if iteration % 4 == 0 {
            fixture.viewport = fixture.viewport.with_rect(Rect::new(a, b, c, d)).with_scale_factor(e);
        }
        println!("{view:?} {:?}", fixture.viewport);
        match fixture.graph.prepare(&mut fixture.renderer, &profile, &view, &fixture.style, fixture.viewport) {
            Ok(()) => drawn += usize::from(fixture.draw(&profile, &view).rgba.iter().any(|&channel| channel > 0)),
            Err(error) => assert!(matches!(error, costgraph_render::PrepareError::InvalidSetting(_)), "{error}"),
        }
    }
    assert!(drawn >= 100, "{drawn} pictures");
}

#[test]
fn an_unsupported_target_is_an_error() {
    let profile = Scene::new(3, 50).profile().unwrap();
    for target in [
        Target::new(TextureFormat::Rgba32Float),
        Target::new(TextureFormat::Rgba8Uint),
        Target::new(TextureFormat::Rgb9e5Ufloat),
        Target::new(TextureFormat::Bc1RgbaUnorm),
        Target::new(TextureFormat::Depth32Float),
        Canvas::PLAIN.with_samples(0),
        Canvas::PLAIN.with_samples(3),
        Canvas::PLAIN.with_samples(32),
        Canvas::PLAIN.with_depth(TextureFormat::Rgba8Unorm),
        Canvas::PLAIN.with_depth(TextureFormat::Depth32FloatStencil8),
    ] {
        let mut fixture =
            RenderFixture { renderer: Renderer::new(&GPU.device, &GPU.queue, target), ..RenderFixture::new(99, 99) };
        let result =
            fixture.graph.prepare(&mut fixture.renderer, &profile, &View::new(), &fixture.style, fixture.viewport);
        assert_eq!(result, Err(PrepareError::UnsupportedTarget(target)));
        GPU.queue
            .submit([fixture.canvas.record(Color::TRANSPARENT, |pass| fixture.graph.render(&fixture.renderer, pass))]);
        assert!(fixture.canvas.read().unwrap().rgba.iter().all(|&channel| channel == 0));
    }
}
