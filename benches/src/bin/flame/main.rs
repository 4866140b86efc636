//! Times the flame graph: a frame against the number of stacks, a new range against a scan, and a whole
//! export against inferno.

mod stacks;

use std::{
    hint::black_box,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use clap::Parser;
use costgraph_benches::{find_viewer_binary, median, time_median, time_process};
use costgraph_core::{
    Interval, Span, Style, Viewport,
    flame::{FlameFocus, FlameProfile, FlameView},
};
use costgraph_render::{
    FlameGraph, Renderer,
    offscreen::{Canvas, Gpu},
};
use stacks::StackSet;

const FRAME_SIZE: [u32; 2] = [1280, 720];
const FRAME_COUNT: usize = 200;
const SAMPLE_COUNT: usize = 10_000_000;

#[derive(Parser)]
enum Benchmark {
    /// A frame with a million distinct stacks against one with a thousand
    Frame,
    /// A new range of ten million stack samples against a scan of them
    Range {
        /// The numbers of distinct stacks
        #[arg(default_values_t = [1000, 10_000, 100_000, 1_000_000])]
        stack_counts: Vec<usize>,
    },
    /// From a file to SVG, against inferno, which must be on PATH. costgraph must be beside this program
    Export {
        /// Files ending in .perf or .folded, instead of generated ones
        files: Vec<PathBuf>,
    },
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Frame => time_frames(),
        Benchmark::Range { stack_counts } => time_ranges(&stack_counts),
        Benchmark::Export { files } => time_exports(files),
    }
}

/// Times two kinds of motion, in which every frame has a new layout: zooming in and out by up to a factor of
/// two, and a drag of the range, which gives every frame another tree. Building those trees is not timed.
fn time_frames() -> anyhow::Result<()> {
    let (gpu, style, viewport) = (Gpu::new()?, Style::default(), Viewport::new(FRAME_SIZE[0], FRAME_SIZE[1]));
    let canvas = Canvas::new(&gpu, FRAME_SIZE, Canvas::PLAIN)?;
    let (mut renderer, mut cases) = (Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN), Vec::new());
    for stack_count in [1000, 1_000_000] {
        let (stacks, mut profile) = (StackSet::new(stack_count), FlameProfile::new());
        let get_cost = |index: usize| ((index + 1) as f64).powf(-0.67);
        (0..stack_count).try_for_each(|index| profile.push(0.0, stacks.get_stack(index), get_cost(index)))?;
        for (motion, tree_count) in [("zoom", 1), ("drag", 2)] {
            let trees = Vec::from_iter((0..tree_count).map(|_| profile.build_tree(Span::All, &FlameFocus::TopDown)));
            cases.push((motion, stack_count, trees, FlameGraph::new(), Vec::new()));
        }
    }
    // The cases take turns, so that other load on the machine affects them alike.
    for frame in 0..FRAME_COUNT {
        for (_, _, trees, graph, times) in &mut cases {
            let (mut view, margin) = (FlameView::new(), 0.125 * (1.0 - (frame as f64 * 0.05).cos()));
            view.window = (trees.len() == 1).then_some(Interval::new(margin, 1.0 - margin));
            let start = Instant::now();
            graph.prepare(&mut renderer, &trees[frame % trees.len()], &view, &style, viewport)?;
            let prepare_time = start.elapsed().as_secs_f64();
            gpu.queue.submit([canvas.record(style.theme.background, |pass| graph.render(&renderer, pass))]);
            gpu.wait()?;
            renderer.end_frame();
            times.push([prepare_time, start.elapsed().as_secs_f64()]);
        }
    }
    println!("| motion | distinct stacks | rectangles | `prepare` | whole frame |\n| --- | --: | --: | --: | --: |");
    cases.sort_by_key(|case| case.0);
    for (motion, stack_count, _, graph, times) in cases {
        let [prepare, whole] = [0, 1].map(|index| 1e3 * median(times.iter().map(|time| time[index])));
        let rect_count = graph.layout().frames().count();
        println!("| {motion} | {stack_count} | {rect_count} | {prepare:.3} ms | {whole:.2} ms |");
    }
    Ok(())
}

/// The scan only adds each sample's cost to its stack's sum, in one flat array, and builds no tree.
fn time_ranges(stack_counts: &[usize]) -> anyhow::Result<()> {
    println!("| distinct stacks | scan | index | new range | ratio |\n| --: | --: | --: | --: | --: |");
    for &stack_count in stack_counts {
        let (mut stacks, mut profile) = (StackSet::new(stack_count), FlameProfile::new());
        let samples: Vec<_> = (0..SAMPLE_COUNT).map(|_| (stacks.sample_index() as u32, 1.0)).collect();
        for (x, &(index, cost)) in samples.iter().enumerate() {
            profile.push(x as f64, stacks.get_stack(index as usize), cost)?;
        }
        let scan_time = time_median(|| {
            let mut sums = vec![0.0; stack_count];
            black_box(&samples).iter().for_each(|&(index, cost)| sums[index as usize] += cost);
            Ok(sums)
        })?;
        profile.build_tree(Span::All, &FlameFocus::TopDown);
        let start = Instant::now();
        profile.build_tree(Span::All, &FlameFocus::TopDown);
        let (index_time, mut random) = (start.elapsed().as_secs_f64(), fastrand::Rng::with_seed(7));
        let range_time = time_median(|| {
            let [from, to] = [(); 2].map(|()| random.f64() * SAMPLE_COUNT as f64);
            Ok(profile.build_tree(Span::Range { from, to }, &FlameFocus::TopDown))
        })?;
        let [scan, index, range] = [scan_time, index_time, range_time].map(|seconds| 1e3 * seconds);
        println!("| {stack_count} | {scan:.1} ms | {index:.0} ms | {range:.3} ms | 1/{:.0} |", scan / range);
    }
    Ok(())
}

fn time_exports(mut files: Vec<PathBuf>) -> anyhow::Result<()> {
    let (directory, costgraph) = (tempfile::tempdir()?, find_viewer_binary()?);
    if files.is_empty() {
        files = ["generated.folded", "generated.perf"].map(|name| directory.path().join(name)).into();
        StackSet::new(300_000).write_folded(&files[0])?;
        StackSet::new(30_000).write_perf(&files[1], 200_000)?;
    }
    println!("| file | size | inferno | `costgraph export` | speed-up |\n| --- | --: | --: | --: | --: |");
    for file in files {
        let (output, is_perf) =
            (directory.path().join("out.svg"), file.extension().is_some_and(|extension| extension == "perf"));
        let script = match is_perf {
            true => r#"set -o pipefail; inferno-collapse-perf "$0" | inferno-flamegraph >"$1""#,
            false => r#"inferno-flamegraph "$0" >"$1""#,
        };
        let theirs = time_process(Command::new("bash").args(["-c", script]).args([&file, &output]))?;
        let ours =
            time_process(Command::new(&costgraph).args(["export", "--view", "flame", "-o"]).args([&output, &file]))?;
        let (name, megabytes) =
            (Path::new(file.file_name().unwrap_or_default()).display(), file.metadata()?.len() as f64 / 1e6);
        println!(
            "| {name} | {megabytes:.0} MB | {:.0} ms | {:.0} ms | {:.1}x |",
            1e3 * theirs,
            1e3 * ours,
            theirs / ours
        );
    }
    Ok(())
}
