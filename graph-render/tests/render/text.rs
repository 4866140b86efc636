//! Labels, measured with the real font.

use costgraph_render::{
    Mode, Point, Profile, Rect, Span, Unit, View, Viewport, backend::Layer, formats::Document, synthetic::Scene,
};

use crate::{RenderFixture, count_differing_pixels, get_pixel};

fn collect_texts(fixture: &RenderFixture, layer: Layer) -> Vec<String> {
    fixture.graph.layout().display_list().texts(layer).map(|text| text.text.to_string()).collect()
}

fn build_crowded_profile() -> Profile {
    let mut profile = Profile::new()
        .with_title("a very long title ".repeat(30))
        .with_units(Unit::Seconds, Unit::Bytes)
        .with_limit("budget", 9e6);
    for index in 0..400 {
        let x = 1.8e9 + f64::from(index) * 60.0;
        profile
            .push(
                x,
                (1..30).map(|band| (format!("{}::inner<{band}>", "long_module".repeat(band % 9)), 3e6 / band as f64)),
            )
            .unwrap();
        profile.push_line("heap size", x, 1.3e7).unwrap();
        if index % 13 == 0 {
            profile.mark(x, format!("deploy {index}")).unwrap();
        }
    }
    profile
}

#[test]
fn labels_never_overlap_or_get_cut() {
    let real = Document::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/ghc/pipeline-hc.hp")).unwrap().profile;
    let (mut fixture, mut rng) = (RenderFixture::new(16, 16), fastrand::Rng::with_seed(3));
    let mut sizes = vec![(120, 40, 1.0), (3840, 2160, 2.0), (1280, 720, 1.0), (200, 100, 1.0)];
    sizes.extend((0..40).map(|_| (rng.u32(60..1100), rng.u32(30..600), [1.0, 1.25, 2.0][rng.usize(..3)])));
    let mut checked = 0;
    for profile in [real, build_crowded_profile(), Scene::new(300, 100).profile().unwrap(), Profile::new()] {
        for (iteration, &(width, height, scale)) in sizes.iter().enumerate() {
            fixture.viewport = Viewport::new(width, height).with_scale_factor(scale);
            let pointer = Some(Point::new(rng.f32() * width as f32, rng.f32() * height as f32));
            let span = if iteration % 4 == 3 { Span::Last(0.003) } else { Span::All };
            let mode = [Mode::Stacked, Mode::Lines, Mode::Percent][iteration % 3];
            fixture.prepare(&profile, &View { pointer, span, mode, log: iteration % 2 == 1, ..View::new() });
            let (layout, bounds) =
                (fixture.graph.layout(), Rect::new(0.0, 0.0, width as f32, height as f32).grow(0.6, 0.6));
            for layer in [Layer::Over, Layer::Top] {
                let layer_texts: Vec<_> = layout.display_list().texts(layer).collect();
                for (index, text) in layer_texts.iter().enumerate() {
                    assert_eq!(text.rect.intersect(&bounds), text.rect, "{:?} is cut at {width}x{height}", text.text);
                    let other = layer_texts[..index].iter().find(|other| other.rect.overlaps(&text.rect));
                    assert_eq!(other, None, "overlaps {text:?} at {width}x{height}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 1500);
}

#[test]
fn long_names_are_shortened_in_the_middle() {
    let (mut profile, mut fixture) = (Profile::new(), RenderFixture::new(900, 400));
    profile.push(0.0, [(format!("begin\n{}end", "x".repeat(100_000)), 1.0)]).unwrap();
    fixture.prepare(&profile, &View::new());
    assert!(
        collect_texts(&fixture, Layer::Over)
            .iter()
            .any(|text| text.starts_with("begin x") && text.contains('…') && text.ends_with("xend"))
    );
}

#[test]
fn the_tooltip_has_name_value_share_and_time() {
    let (mut profile, mut fixture) =
        (Profile::new().with_units(Unit::Seconds, Unit::Bytes), RenderFixture::new(900, 400));
    (0..3).for_each(|x| profile.push(x.into(), [("cache", 3072.0), ("parser", 1024.0)]).unwrap());
    fixture.prepare(&profile, &View::new());
    let layout = fixture.graph.layout();
    let pointer = Point::new(layout.x_axis().pixel(1.2), layout.y_axis().pixel(3500.0));
    fixture.prepare(&profile, &View { pointer: Some(pointer), ..View::new() });
    assert_eq!(
        collect_texts(&fixture, Layer::Top),
        ["1.000 s", "parser", "1.00 KiB", "share", "25.0%", "total", "4.00 KiB"]
    );
}

#[test]
fn other_scripts_are_drawn_with_system_fonts() {
    // With no font for them, both titles would be the same row of boxes.
    let mut fixture = RenderFixture::new(400, 200);
    let [first, second] =
        ["解析器", "缓存区"].map(|title| fixture.draw(&Profile::new().with_title(title), &View::new()));
    assert!(count_differing_pixels(&first, &second, 60) > 80);
    assert!((0..60).any(|x| (0..30).any(|y| get_pixel(&first, x, y).a > 150)));
}

#[test]
fn a_prepared_graph_keeps_its_text_when_another_fills_the_atlas() {
    let (profile, mut fixture) = (build_crowded_profile(), RenderFixture::new(900, 400));
    let expected = fixture.draw(&profile, &View::new());
    for scale_factor in [2.0, 4.0, 6.0] {
        let viewport = Viewport::new(4000, 2000).with_scale_factor(scale_factor);
        let mut other = costgraph_render::Graph::new();
        other.prepare(&mut fixture.renderer, &profile, &View::new(), &fixture.style, viewport).unwrap();
    }
    let render = |pass: &mut _| fixture.graph.render(&fixture.renderer, pass);
    fixture.gpu.queue.submit([fixture.canvas.record(costgraph_render::Color::TRANSPARENT, render)]);
    assert_eq!(count_differing_pixels(&fixture.canvas.read().unwrap(), &expected, 0), 0);
    assert_eq!(count_differing_pixels(&fixture.draw(&profile, &View::new()), &expected, 0), 0);
}
