//! Draws every mode, theme and size of graph in one image for each theme: `gallery OUTPUT_DIRECTORY`.

use std::{fs::File, io::BufWriter, path::PathBuf};

use anyhow::Context;
use costgraph_render::{
    Graph, Kind, Mode, Point, Profile, Rect, Renderer, Scale, Span, Style, Theme, Unit, View, Viewport,
    formats::Document,
    offscreen::{Canvas, Gpu},
    synthetic::Scene,
};

const SIZE: [u32; 2] = [1800, 1560];

fn load_profile(name: &str) -> anyhow::Result<Profile> {
    Ok(Document::open(format!("{}/../testdata/ghc/{name}", env!("CARGO_MANIFEST_DIR")))?.profile)
}

/// A day of a service, with a limit, an extra line and markers.
fn create_service_profile() -> anyhow::Result<Profile> {
    let mut profile = Profile::new()
        .with_title("checkout service")
        .with_units(Unit::UnixTime, Unit::Bytes)
        .with_limit("container limit", 6.4e8);
    for minute in (0..1440).map(f64::from) {
        let (x, load) = (1.8e9 + 60.0 * minute, (minute / 460.0).sin().powi(2));
        let costs = [
            ("sessions", 8e7 + 1.6e8 * load),
            ("キャッシュ", 5e7 + 1e8 * (minute / 530.0).fract()),
            ("очередь", 2e7 + 5e7 * load * (minute / 31.0).sin().abs()),
        ];
        profile.push(x, costs)?;
        profile.push_line("heap size", x, (costs.iter().map(|cost| cost.1).sum::<f64>() / 6e7 + 0.5).ceil() * 6e7)?;
    }
    [(530.0, "deploy 41"), (1060.0, "deploy 42")]
        .into_iter()
        .try_for_each(|(minute, text)| profile.mark(1.8e9 + 60.0 * minute, text))?;
    Ok(profile)
}

fn create_runs_profile() -> anyhow::Result<Profile> {
    let mut profile = Profile::new()
        .with_title("nightly runs")
        .with_units(Unit::Plain, Unit::Named("instructions".into()))
        .with_kind(Kind::Runs);
    for (x, day) in (0..).map(f64::from).zip(["Mon", "Tue", "Wed", "Thu", "Fri"]) {
        profile.push(
            x,
            [("decode", 4.1e9), ("resize", 2.2e9 - 1e8 * x), ("sharpen", if x < 3.0 { 1.1e9 } else { 3.4e9 })],
        )?;
        profile.mark(x, day)?;
    }
    Ok(profile)
}

/// Ten minutes of a network link, with negative costs, an outage with one sample in it, and a secondary axis.
fn create_network_profile() -> anyhow::Result<Profile> {
    let mut profile = Profile::new()
        .with_title("network")
        .with_units(Unit::UnixTime, Unit::BytesPerSecond)
        .with_secondary_axis(Unit::Milliseconds, ["latency"])
        .with_max_interval(5.0);
    for second in (0..600).step_by(2).filter(|second| !(330..410).contains(second) || *second == 370).map(f64::from) {
        let (x, wave) = (1.8e9 + second, |period: f64| (second / period).sin().powi(2));
        let received = [("video", 2e6 + 7e6 * wave(70.0)), ("web", 1e6 + 2e6 * wave(9.0))];
        let sent = [("backup", -2e6 - 3e6 * wave(110.0)), ("calls", -5e5 - 1e6 * wave(13.0))];
        profile.push(x, received.into_iter().chain(sent))?;
        profile.push_line("latency", x, 15.0 + 40.0 * wave(70.0).powi(4))?;
    }
    Ok(profile)
}

/// A heap whose breakdown is estimated in two ranges.
fn create_estimated_profile() -> anyhow::Result<Profile> {
    let mut profile = Scene::new(5, 60).profile()?.with_title("estimated samples");
    (15..25).chain(40..45).for_each(|index| profile.mark_estimated(index));
    Ok(profile)
}

fn main() -> anyhow::Result<()> {
    let output_directory = PathBuf::from(std::env::args_os().nth(1).context("usage: gallery OUTPUT_DIRECTORY")?);
    let (cache, lines, stacked) = (load_profile("cache-hy.hp")?, View::new().with_mode(Mode::Lines), View::new());
    let hovering = View { pointer: Some(Point::new(1500.0, 560.0)), ..View::new().with_scale(Scale::Rolling) };
    let cell = |column: f32, row: f32| Rect::new(column * 600.0, 420.0 + row * 320.0, 600.0, 320.0);
    let graphs = [
        (&cache, &stacked, Rect::new(0.0, 0.0, 900.0, 420.0)),
        (&create_service_profile()?, &stacked, Rect::new(900.0, 0.0, 900.0, 420.0)),
        (&cache, &View { log: true, ..lines.clone() }, cell(0.0, 0.0)),
        (&load_profile("pipeline-hc.hp")?, &View::new().with_mode(Mode::Percent), cell(1.0, 0.0)),
        (&Scene::new(12, 3000).profile()?, &hovering, cell(2.0, 0.0)),
        (&create_runs_profile()?, &stacked, cell(0.0, 1.0)),
        (&load_profile("server-hT.hp")?, &lines, cell(1.0, 1.0)),
        (
            &Scene::new(5, 400).profile()?.with_kind(Kind::Amounts),
            &View::new().with_span(Span::Last(2.0)),
            cell(2.0, 1.0),
        ),
        (&create_network_profile()?, &stacked, cell(0.0, 2.0)),
        (&create_estimated_profile()?, &stacked, cell(1.0, 2.0)),
        (&cache, &stacked, Rect::new(20.0, 1400.0, 120.0, 40.0)),
        (&cache, &lines, Rect::new(20.0, 1480.0, 120.0, 40.0)),
        (&cache, &stacked, Rect::new(170.0, 1400.0, 220.0, 100.0)),
        (&load_profile("lazyfold-before-hc.hp")?, &stacked, Rect::new(420.0, 1380.0, 380.0, 180.0)),
        (&load_profile("cases/one-sample.hp")?, &stacked, Rect::new(820.0, 1380.0, 320.0, 180.0)),
        (&load_profile("cases/header-only.hp")?, &stacked, Rect::new(1160.0, 1380.0, 300.0, 180.0)),
        (
            &cache,
            &View::new().with_span(Span::Range { from: 2.0, to: 2.0001 }),
            Rect::new(1480.0, 1380.0, 320.0, 180.0),
        ),
    ];

    let translucent = Scene::new(4, 200).profile()?.with_title("translucent bands");

    let gpu = Gpu::new()?;
    let (canvas, mut renderer) =
        (Canvas::new(&gpu, SIZE, Canvas::PLAIN)?, Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN));
    for (theme, name) in [(Theme::DARK, "gallery-dark.png"), (Theme::LIGHT, "gallery-light.png")] {
        let mut prepared = Vec::new();
        let with_opacities = graphs.iter().map(|&graph| (graph, 1.0));
        for ((profile, view, rect), band_opacity) in
            with_opacities.chain([((&translucent, &stacked, cell(2.0, 2.0)), 0.5)])
        {
            let (mut graph, style) = (Graph::new(), Style { band_opacity, ..Style::new(theme) });
            graph.prepare(&mut renderer, profile, view, &style, Viewport::new(SIZE[0], SIZE[1]).with_rect(rect))?;
            prepared.push(graph);
        }
        gpu.queue.submit([
            canvas.record(theme.background, |pass| prepared.iter().for_each(|graph| graph.render(&renderer, pass)))
        ]);
        renderer.end_frame();
        canvas.read()?.write_png(BufWriter::new(File::create(output_directory.join(name))?))?;
    }
    Ok(())
}
