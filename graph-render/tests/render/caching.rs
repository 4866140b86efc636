//! The work done in a frame, measured by its statistics.

use costgraph_render::{
    Color, Graph, Mode, Point, Profile, Rect, Retention, Scale, Span, View, Viewport, synthetic::Scene,
};

use crate::{RenderFixture, count_differing_pixels};

const MODES: [Mode; 2] = [Mode::Stacked, Mode::Lines];

fn fixed_scale_view(mode: Mode) -> View {
    View::new().with_mode(mode).with_scale(Scale::Fixed { bottom: 0.0, top: 4e8 })
}

/// The median bytes of bands that appending one sample uploads, and the vertices drawn at the end.
fn measure_append_cost(fixture: &mut RenderFixture, bands: usize, history: usize, view: &View) -> (u64, u64) {
    let scene = Scene::new(bands, 1000);
    let (mut profile, mut heap) = (scene.empty_profile(), scene.heap());
    (0..history).for_each(|_| heap.push_next(&mut profile).unwrap());
    fixture.prepare(&profile, view);
    let mut frames: Vec<_> = (0..41)
        .map(|_| {
            heap.push_next(&mut profile).unwrap();
            let stats = fixture.prepare(&profile, view);
            assert!(stats.tiles_built <= 1 && stats.tiles_extended <= 2, "{stats:?}");
            (stats.band_bytes, stats.vertices)
        })
        .collect();
    frames.sort();
    frames[20]
}

#[test]
fn append_upload_size_depends_on_band_count_not_history() {
    let mut fixture = RenderFixture::new(900, 500);
    for mode in MODES {
        for (span, histories) in
            [(Span::All, [2000, 32_000]), (Span::Last(30.0), [2000, 32_000]), (Span::Last(1.0), [100, 32_100])]
        {
            let view = fixed_scale_view(mode).with_span(span);
            let [short, long] = histories.map(|history| measure_append_cost(&mut fixture, 12, history, &view));
            let wide = measure_append_cost(&mut fixture, 96, histories[0], &view);
            println!("{mode:?} {span:?}: {short:?}, {long:?}, {wide:?}");
            // Only the last one or two parts of a tile are rebuilt. A noisy line has a whole texel for each column.
            let max_band_bytes = if mode == Mode::Lines { 800 } else { 400 };
            assert!(
                [short.0, long.0].iter().all(|bytes| (1..=12 * max_band_bytes).contains(bytes))
                    && wide.0 <= 96 * max_band_bytes
            );
            assert!(long.1 <= 2 * short.1 && wide.1 > short.1);
        }
    }
}

#[test]
fn hovering_panning_and_recolouring_reuse_cached_tiles() {
    let (profile, mut fixture) = (Scene::new(20, 4000).profile().unwrap(), RenderFixture::new(900, 500));
    for mode in MODES {
        let window = |from: f64| fixed_scale_view(mode).with_span(Span::Range { from, to: from + 50.0 });
        assert!((0..4).all(|quarter| fixture.prepare(&profile, &window(50.0 * f64::from(quarter))).tiles_built > 0));
        let before = fixture.draw(&profile, &window(20.0));
        assert_eq!(fixture.prepare(&profile, &window(20.0)).bytes_uploaded(), 0, "an unchanged frame");

        let hovering = View { pointer: Some(Point::new(400.0, 420.0)), ..window(20.0) };
        assert!(
            count_differing_pixels(&fixture.draw(&profile, &hovering), &before, 20) > 1000,
            "the others are dimmed"
        );
        // Only a highlighted line gets tiles of its own.
        let stats = fixture.graph.counters();
        assert_eq!(stats.tiles_built, if mode == Mode::Lines { stats.tiles_drawn / 2 } else { 0 }, "a hover");
        assert!((0..50).all(|step| fixture.prepare(&profile, &window(2.9 * f64::from(step))).band_bytes == 0), "a pan");

        fixture.style.colors.pin("Cache.Entry", Color::hex(if mode == Mode::Lines { 0xffffff } else { 0x102030 }));
        assert!(count_differing_pixels(&fixture.draw(&profile, &window(20.0)), &before, 20) > 500);
        assert_eq!(fixture.graph.counters().band_bytes, 0, "a new colour");
    }
}

#[test]
fn a_frame_with_no_change_allocates_nothing() {
    let (profile, mut fixture) = (Scene::new(200, 2000).profile().unwrap(), RenderFixture::new(900, 500));
    let mut view = View { pointer: Some(Point::new(400.0, 300.0)), ..View::new() };
    view.visibility.toggle("Parser.Node");
    (0..3).for_each(|_| _ = fixture.prepare(&profile, &view));
    let counted = allocation_counter::measure(|| {
        fixture.graph.prepare(&mut fixture.renderer, &profile, &view, &fixture.style, fixture.viewport).unwrap();
        fixture.renderer.end_frame();
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn tiles_are_evicted_by_budget_and_by_retention() {
    let (scene, mut fixture) = (Scene::new(10, 500), RenderFixture::new(400, 200));
    for (graph, retention) in
        [(Graph::new().with_budget(300_000), Retention::All), (Graph::new(), Retention::Span(20.0))]
    {
        fixture.graph = graph;
        let (mut profile, mut heap) = (scene.empty_profile().with_retention(retention), scene.heap());
        let mut built = 0;
        for frame in 0..300 {
            (0..40).for_each(|_| heap.push_next(&mut profile).unwrap());
            let stats = fixture.prepare(&profile, &View::new().with_span(Span::Last(20.0)));
            assert!(stats.cached_bytes <= 300_000 || frame < 20, "{retention:?}: {stats:?}");
            built += stats.tiles_built;
        }
        assert!(built > 30);
    }
}

#[test]
fn cached_frames_match_uncached_frames_after_each_change() {
    let mut fixture = RenderFixture::new(400, 200);
    let [mut first, second]: [Profile; 2] = [1, 2].map(|seed| Scene { seed, ..Scene::new(5, 300) }.profile().unwrap());
    let mut view = fixed_scale_view(Mode::Stacked);
    let mut check = |profile: &Profile, view: &View| {
        let cached = fixture.draw(profile, view);
        assert_eq!(count_differing_pixels(&cached, &fixture.draw_uncached(profile, view), 0), 0);
        cached
    };
    let mut pictures = vec![check(&first, &view), check(&second, &view), check(&first, &view)];
    let mut late = costgraph_render::LateSamples::default();
    first.push_or_defer(3.01, first.centres().map(|centre| (centre, 7e7)).collect::<Vec<_>>(), &mut late).unwrap();
    first.insert(&mut late).unwrap();
    view.order = costgraph_render::Order::Name;
    pictures.push(check(&first, &view));
    view.visibility.toggle("Cache.Entry");
    pictures.push(check(&first, &view));
    for (name, cost) in [("one", 3e8), ("two", 2e8)] {
        [0.0, 9.0].into_iter().for_each(|x| first.push_line(name, x, cost).unwrap());
    }
    pictures.push(check(&first, &view));
    view.visibility.toggle("one");
    pictures.push(check(&first, &view));
    first.clear();
    first.push(0.0, [("new", 1e8)]).unwrap();
    pictures.push(check(&first, &view));
    assert!(pictures.windows(2).all(|pair| count_differing_pixels(&pair[0], &pair[1], 20) > 100));
}

#[test]
fn graphs_whose_uploads_are_batched_look_as_they_do_alone() {
    let (mut fixture, view) = (RenderFixture::new(960, 480), View::new().with_span(Span::Last(20.0)));
    let scene = Scene::new(6, 500);
    let (mut profile, mut heap) = (scene.empty_profile(), scene.heap());
    (0..scene.samples).for_each(|_| heap.push_next(&mut profile).unwrap());
    let get_viewport = |index: u8| {
        let rect = Rect::new(f32::from(index % 6) * 160.0, f32::from(index / 6) * 120.0, 160.0, 120.0);
        Viewport::new(960, 480).with_rect(rect)
    };
    let mut graphs: Vec<_> = (0..24).map(|_| Graph::new()).collect();
    // The first frame uploads whole tiles, and the others their last parts.
    for _ in 0..3 {
        heap.push_next(&mut profile).unwrap();
        for (index, graph) in (0..).zip(&mut graphs) {
            graph.prepare(&mut fixture.renderer, &profile, &view, &fixture.style, get_viewport(index)).unwrap();
        }
        let commands = fixture.canvas.record(Color::TRANSPARENT, |pass| graphs[23].render(&fixture.renderer, pass));
        fixture.gpu.queue.submit([commands]);
        let batched = fixture.canvas.read().unwrap();
        fixture.viewport = get_viewport(23);
        assert_eq!(count_differing_pixels(&batched, &fixture.draw(&profile, &view), 0), 0);
        assert!(batched.pixel(880, 440).unwrap().a == 255);
    }
}
