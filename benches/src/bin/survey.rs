//! Times every command and the library's entry points, on scenes that were not used for tuning:
//! `survey [commands|growth|library]...`. The `costgraph` binary must be in the same directory.

use std::{io, path::Path, process::Command};

use clap::{Parser, ValueEnum};
use costgraph_benches::{
    HOLDOUT_SCENES, find_viewer_binary, measure_peak_memory, time_median, time_process, write_scene,
};
use costgraph_core::{
    ColorMap, Derived, Fate, Mode, Point, Profile, Style, Unit, View, Viewport,
    analysis::{CentreList, Comparison, RunSeries, SortKey, Statistic},
    export::{Export, Format},
    synthetic::Scene,
};
use costgraph_render::{
    Graph, Renderer,
    offscreen::{Canvas, Gpu},
};

const COMMANDS: [&str; 16] = [
    "stats run.hp",
    "stats run.hp --json --sort leak",
    "stats run.hp --hide Node",
    "stats run.hp --group module",
    "stats --trend run.hp run.hp",
    "diff run.hp run.hp",
    "export run.hp -o out.png",
    "export run.hp -o out.svg",
    "export run.hp -o out.svg --mode lines",
    "export run.hp -o out.pdf",
    "export run.hp -o out.html",
    "export run.hp -o out.csv",
    "export run.hp -o out.hp",
    "hp2ps -c run.hp",
    "board board.toml add run.hp",
    "export board.toml -o out.html",
];

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Each command, as a whole process
    Commands,
    /// Time and memory on ten times the input
    Growth,
    /// The library's entry points
    Library,
}

#[derive(Parser)]
struct Cli {
    /// What to time [default: everything]
    parts: Vec<Part>,
}

fn build_command(directory: &Path, line: &str) -> io::Result<Command> {
    let mut command = Command::new(find_viewer_binary()?);
    command.args(line.split(' ')).current_dir(directory);
    Ok(command)
}

/// Prints a table with a column for each holdout scene. `measure` returns the name and duration of each
/// row.
fn print_table(
    heading: &str,
    measure: impl Fn(Scene) -> anyhow::Result<Vec<(&'static str, f64)>>,
) -> anyhow::Result<()> {
    let columns = HOLDOUT_SCENES.into_iter().map(measure).collect::<anyhow::Result<Vec<_>>>()?;
    println!("| {heading} | {} |", HOLDOUT_SCENES.map(|scene| scene.to_string()).join(" | "));
    println!("| --- | --: | --: | --: |");
    for (row, (name, _)) in columns[0].iter().enumerate() {
        let times: Vec<_> = columns.iter().map(|column| Unit::Seconds.display(column[row].1).to_string()).collect();
        println!("| `{name}` | {} |", times.join(" | "));
    }
    println!();
    Ok(())
}

fn measure_commands(directory: &Path, scene: Scene) -> anyhow::Result<Vec<(&'static str, f64)>> {
    write_scene(scene, &directory.join("run.hp"))?;
    COMMANDS.into_iter().map(|line| Ok((line, time_process(&mut build_command(directory, line)?)?))).collect()
}

fn measure_growth(directory: &Path) -> anyhow::Result<()> {
    let [_, long, wide] = HOLDOUT_SCENES;
    println!("| scene | `.hp` file | `stats` | `export` to PNG |\n| --- | --: | --: | --: |");
    for scene in [Scene { samples: long.samples / 10, ..long }, long, Scene { bands: wide.bands / 10, ..wide }, wide] {
        print!("| {scene} | {:.0} MB |", write_scene(scene, &directory.join("run.hp"))?);
        for line in ["stats run.hp", "export run.hp -o out.png"] {
            let mut command = build_command(directory, line)?;
            print!(" {:.2} s, {:.0} MiB |", time_process(&mut command)?, measure_peak_memory(&command)?);
        }
        println!();
    }
    println!();
    Ok(())
}

fn measure_library(gpu: &Gpu, scene: Scene) -> anyhow::Result<Vec<(&'static str, f64)>> {
    let profile = &scene.profile()?;
    let (first, last) = profile.extent().unwrap_or_default();
    let inner_range = profile.range(first + 0.1 * (last - first), last - 0.1 * (last - first));
    let newest = || profile.last().into_iter().flat_map(|sample| sample.iter());
    let named = || newest().map(|(centre, cost)| (profile.name(centre), cost));
    let centre = profile.centres().next_back().map(|centre| profile.name(centre));
    let mut grown = Profile::new().with_retention(costgraph_core::Retention::Samples(64));
    let feed = grown.feed();

    let (mut renderer, style) = (Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN), Style::default());
    let mut prepare = |graph: &mut Graph, view: &View| {
        graph.prepare(&mut renderer, profile, view, &style, Viewport::new(1280, 720))?;
        gpu.queue.submit([]);
        Ok(renderer.end_frame())
    };
    let (mut graph, mut hovering) = (Graph::new(), View::new());
    let pointer = Point::new(500.0, 400.0);
    hovering.pointer = Some(pointer);
    let svg = Export::new(profile, View::new());
    Ok(vec![
        ("Profile::push", time_median(|| Ok(grown.push(0.0, named())?))?),
        ("Feed::push, Profile::receive", time_median(|| Ok((feed.push(0.0, named())?, grown.receive())))?),
        ("Profile::totals", time_median(|| Ok(profile.totals(inner_range.clone())))?),
        ("Profile::largest_first", time_median(|| Ok(profile.largest_first(inner_range.clone())))?),
        ("Derived::update, first", time_median(|| Ok(Derived::new().update(profile, |_| Fate::Keep).len()))?),
        ("ColorMap::assign", time_median(|| Ok(ColorMap::new()).inspect(|colors| colors.assign(profile)))?),
        ("Graph::prepare, first", time_median(|| prepare(&mut Graph::new(), &View::new()))?),
        (
            "Graph::prepare, first, lines",
            time_median(|| prepare(&mut Graph::new(), &View::new().with_mode(Mode::Lines)))?,
        ),
        ("Graph::prepare, hovering", time_median(|| prepare(&mut graph, &hovering))?),
        ("Layout::hit_test", time_median(|| Ok(graph.layout().hit_test(profile, pointer)))?),
        ("CentreList::new", time_median(|| Ok(CentreList::new(profile, inner_range.clone())))?),
        (
            "CentreList::new, sort by leak",
            time_median(|| {
                CentreList::new(profile, inner_range.clone()).sort(profile, SortKey::Leak);
                Ok(())
            })?,
        ),
        ("Comparison::new", time_median(|| Ok(Comparison::new(profile, profile)?))?),
        ("RunSeries::new", time_median(|| Ok(RunSeries::new(profile, centre, Statistic::Peak)))?),
        ("Export::write, SVG", time_median(|| Ok(svg.write(Format::Svg, &mut io::sink())?))?),
    ])
}

fn main() -> anyhow::Result<()> {
    let (selected, directory) = (Cli::parse().parts, tempfile::tempdir()?);
    for part in if selected.is_empty() { Part::value_variants() } else { &selected } {
        match part {
            Part::Commands => print_table("`costgraph`", |scene| measure_commands(directory.path(), scene))?,
            Part::Growth => measure_growth(directory.path())?,
            Part::Library => Gpu::new().map(|gpu| print_table("call", |scene| measure_library(&gpu, scene)))??,
        }
    }
    Ok(())
}
