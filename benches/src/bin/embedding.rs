//! Measures the cost of embedding: the egui widget against the bare renderer, and dashboards of 16
//! and 200 graphs. `embedding GRAPH_COUNT...` runs only those dashboards.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use costgraph_benches::{egui_host::EguiHost, median};
use costgraph_render::{
    Controller, EguiGraph, EguiRenderer, Graph, Link, Mode, Profile, Rect, Renderer, Span, Style, View, Viewport,
    bench::{Contender, Costgraph, Failure, Script, Step, Stopwatch, Workload},
    offscreen::{Canvas, Gpu},
    synthetic::{INTERVAL, Scene},
    wgpu,
};

const SIZE: [u32; 2] = [1920, 1080];

/// An egui app that contains the graph widget, or nothing.
struct EguiContender(EguiHost, Option<EguiGraph>);

impl Contender for EguiContender {
    fn set_up(&mut self, _: &Script<'_>, _: &Step) -> Result<(), Failure> {
        Ok(())
    }

    fn frame(
        &mut self,
        canvas: &Canvas,
        script: &Script<'_>,
        step: &Step,
    ) -> Result<Vec<wgpu::CommandBuffer>, Failure> {
        let Self(host, graph) = self;
        Ok(host.run_frame(canvas, script.size, step.view.pointer, |ui| {
            if let Some(graph) = graph {
                // `dragging` disables easing, so that the widget shows the same ranges as the bare renderer.
                graph.controller.view = View { dragging: step.view.pointer.is_none(), ..step.view.clone() };
                ui.add(graph.widget(script.profile));
            }
        }))
    }
}

fn measure_widget(gpu: &Gpu, canvas: &Canvas) -> anyhow::Result<()> {
    println!(
        "| scene | workload | bare ms | widget ms | widget's cpu ms | empty egui's cpu ms | the widget adds |\n| --- | --- | --: | --: | --: | --: | --: |"
    );
    let renderer = EguiRenderer::with_target(&gpu.device, &gpu.queue, Canvas::PLAIN);
    let mut bare = Costgraph::new(gpu);
    let [mut widget, mut empty] =
        [Some(EguiGraph::new(&renderer, View::new())), None].map(|graph| EguiContender(EguiHost::new(gpu), graph));
    for scene in [Scene::new(20, 200), Scene::new(200, 10_000)] {
        let profile = scene.profile()?;
        for workload in [Workload::Pan, Workload::Hover] {
            let script = Script { profile: &profile, workload, mode: Mode::Stacked, size: SIZE };
            let stopwatches = [&mut bare as &mut dyn Contender, &mut widget, &mut empty]
                .map(|contender| Stopwatch::new(script, contender, Duration::from_secs(2)));
            let timings = Stopwatch::run_together(stopwatches.into(), gpu, canvas).map_err(|error| anyhow!(error))?;
            let (bare, widget, empty) = (timings[0], timings[1], timings[2]);
            // The bare renderer's frame also includes the clear and the wait, so subtract only egui's CPU time.
            let added = 100.0 * ((widget.frame_ms - empty.cpu_ms) / bare.frame_ms - 1.0);
            println!(
                "| {scene} | {workload} | {:.2} | {:.2} | {:.2} | {:.2} | {added:.0}% |",
                bare.frame_ms, widget.frame_ms, widget.cpu_ms, empty.cpu_ms
            );
        }
    }
    Ok(())
}

fn measure_dashboard(gpu: &Gpu, canvas: &Canvas, column_count: u32, row_count: u32) -> anyhow::Result<()> {
    let (graph_count, width, height) =
        (column_count * row_count, (SIZE[0] / column_count) as f32, (SIZE[1] / row_count) as f32);
    let (mut renderer, style) = (Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN), Style::default());
    let view = View::new().with_span(Span::Last(600.0 * INTERVAL)).with_time_link(&Link::new());
    let mut panels = Vec::new();
    for seed in 0..graph_count.into() {
        let scene = Scene { seed, ..Scene::new(8, 2000) };
        let (mut profile, mut heap): (Profile, _) = (scene.empty_profile(), scene.heap());
        (0..scene.samples).try_for_each(|_| heap.push_next(&mut profile))?;
        panels.push((profile, heap, Graph::new(), Controller::new(view.clone())));
    }
    let (mut frame_times, mut cpu_times) = (Vec::new(), Vec::new());
    for frame in 0..100 {
        let start = Instant::now();
        for (index, (profile, heap, graph, controller)) in (0..).zip(&mut panels) {
            heap.push_next(profile)?;
            let rect =
                Rect::new((index % column_count) as f32 * width, (index / column_count) as f32 * height, width, height);
            graph.prepare(
                &mut renderer,
                profile,
                controller.advance(f64::from(frame) / 60.0),
                &style,
                Viewport::new(SIZE[0], SIZE[1]).with_rect(rect),
            )?;
        }
        let commands = canvas.record(style.theme.background, |pass| {
            panels.iter().for_each(|(.., graph, _)| graph.render(&renderer, pass))
        });
        renderer.end_frame();
        cpu_times.push(start.elapsed().as_secs_f64() * 1e3);
        gpu.queue.submit([commands]);
        gpu.wait()?;
        frame_times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    println!(
        "\n{graph_count} linked graphs of 8 bands, each given a sample in each frame: {:.1} ms a frame, {:.2} ms of it before the submit.",
        median(frame_times),
        median(cpu_times)
    );
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, SIZE, Canvas::PLAIN)?;
    let graph_counts = std::env::args().skip(1).map(|count| count.parse()).collect::<Result<Vec<u32>, _>>()?;
    if graph_counts.is_empty() {
        measure_widget(&gpu, &canvas)?;
    }
    let dashboards = [(4, 4), (10, 20)].into_iter();
    (dashboards.filter(|(columns, rows)| graph_counts.is_empty() || graph_counts.contains(&(columns * rows))))
        .try_for_each(|(column_count, row_count)| measure_dashboard(&gpu, &canvas, column_count, row_count))
}
