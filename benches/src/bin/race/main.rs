//! Draws the same data with costgraph and with its peers, on one adapter in one run.

#[cfg(feature = "peers")]
mod egui_plot;
mod flat;
#[cfg(feature = "peers")]
mod implot;
mod prestacked;
mod report;

use std::{
    cell::RefCell,
    fs::File,
    io::BufWriter,
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use clap::{Parser, ValueEnum};
use costgraph_core::{Mode, Profile, formats::Document, synthetic::Scene};
use costgraph_render::{
    bench::{Contender, Costgraph, Script, Stopwatch, Workload},
    offscreen::{Canvas, Gpu},
};
use prestacked::Stacked;
use report::Cell;

const REAL_PROFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/ghc/cache-hy.hp");
const SCENES: [&str; 7] = ["20x200", "20x2000", "200x10000", "1000x10000", "20x500000", "sparse", REAL_PROFILE];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum ContenderName {
    Costgraph,
    Implot,
    ImplotDecimated,
    #[value(name = "egui_plot")]
    #[serde(rename = "egui_plot")]
    EguiPlot,
    Recompute,
    Floor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum ModeName {
    Stacked,
    Lines,
}

/// Draws the same data with costgraph and with its peers, and compares their frame times
#[derive(Debug, Parser)]
struct Options {
    /// Print an array of cells instead of a table
    #[arg(long)]
    json: bool,
    /// Run only this contender; may be repeated
    #[arg(long, value_name = "CONTENDER")]
    only: Vec<ContenderName>,
    /// BANDSxSAMPLES, sparse, or a profile; may be repeated
    #[arg(long)]
    scene: Vec<String>,
    /// live, window, pan, zoom or hover; may be repeated
    #[arg(long, value_name = "NAME")]
    workload: Vec<Workload>,
    /// Run only this mode
    #[arg(long)]
    mode: Option<ModeName>,
    /// The picture's size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// The seed of the scenes
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write each cell's first frame into this directory
    #[arg(long, value_name = "DIR")]
    png: Option<PathBuf>,
    /// How long to spend on a cell; costgraph gets twice that, to measure its 99th percentile
    #[arg(long, default_value_t = 1.2)]
    seconds: f64,
}

fn parse_size(text: &str) -> anyhow::Result<[u32; 2]> {
    let (width, height) = text.split_once('x').context("expected WxH")?;
    Ok([width.parse()?, height.parse()?])
}

fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Returns the name and the profile of a synthetic scene or a file.
fn load_scene(scene: &str, seed: u64) -> anyhow::Result<(String, Profile)> {
    match scene.parse::<Scene>() {
        Ok(scene) => Ok((scene.to_string(), Scene { seed, ..scene }.profile()?)),
        Err(reason) if !Path::new(scene).exists() => Err(anyhow!("{reason}, nor a file")),
        Err(_) => {
            Ok((Path::new(scene).file_name().unwrap_or_default().display().to_string(), Document::open(scene)?.profile))
        }
    }
}

/// Draws a script's first frame, untimed.
fn draw_first_frame(
    gpu: &Gpu,
    canvas: &Canvas,
    script: &Script<'_>,
    contender: &mut dyn Contender,
) -> anyhow::Result<()> {
    let step = script.get_step(0);
    let commands = contender.set_up(script, &step).and_then(|()| contender.frame(canvas, script, &step));
    gpu.queue.submit(commands.map_err(|error| anyhow!(error))?);
    Ok(gpu.wait()?)
}

struct Race {
    options: Options,
    gpu: Gpu,
    canvas: Canvas,
    /// The current scene, in the layout that the other contenders need.
    stacked: Rc<RefCell<Stacked>>,
    contenders: Vec<(ContenderName, Box<dyn Contender>)>,
}

impl Race {
    fn new(options: Options) -> anyhow::Result<Self> {
        let (gpu, stacked) = (Gpu::new()?, Rc::<RefCell<Stacked>>::default());
        let mut contenders: Vec<(ContenderName, Box<dyn Contender>)> =
            vec![(ContenderName::Costgraph, Box::new(Costgraph::new(&gpu)))];
        #[cfg(feature = "peers")]
        {
            let [all, decimated] = implot::ImPlot::pair(&gpu, &stacked)?;
            contenders.push((ContenderName::Implot, Box::new(all)));
            contenders.push((ContenderName::ImplotDecimated, Box::new(decimated)));
            contenders.push((ContenderName::EguiPlot, Box::new(egui_plot::EguiPlot::new(&gpu, &stacked))));
        }
        contenders.push((ContenderName::Recompute, Box::new(flat::FlatRenderer::new(&gpu, Some(&stacked)))));
        contenders.push((ContenderName::Floor, Box::new(flat::FlatRenderer::new(&gpu, None))));
        for name in &options.only {
            ensure!(
                contenders.iter().any(|(built, _)| built == name),
                "{} needs a build with --features peers",
                value_name(*name)
            );
        }
        contenders.retain(|(name, _)| options.only.is_empty() || options.only.contains(name));
        Ok(Self {
            canvas: Canvas::new(&gpu, options.size, Canvas::PLAIN)?.with_timestamps(),
            options,
            gpu,
            stacked,
            contenders,
        })
    }

    /// Times every cell of a scene, or only draws a few frames of each to warm up.
    fn run(&mut self, scene: &str, profile: &Profile, warm_up: bool) -> anyhow::Result<Vec<Cell>> {
        let Self { options, gpu, canvas, stacked, contenders } = self;
        ensure!(
            profile.extent().is_some_and(|(first, last)| first < last),
            "{scene} needs samples at two times at least"
        );
        if contenders.iter().any(|(name, _)| !matches!(name, ContenderName::Costgraph | ContenderName::Floor)) {
            stacked.replace(Stacked::new(profile));
        }
        // A slow contender may be timed on a single frame, which must not be the one that grows its buffers.
        let largest = Script { profile, workload: Workload::Hover, mode: Mode::Stacked, size: options.size };
        for (_, contender) in contenders.iter_mut() {
            draw_first_frame(gpu, canvas, &largest, &mut **contender)?;
        }
        let mut cells = Vec::new();
        let budget = Duration::try_from_secs_f64(if warm_up { 0.0 } else { options.seconds })?;
        let workloads = if options.workload.is_empty() { &Workload::ALL[..] } else { &options.workload };
        for &mode in ModeName::value_variants().iter().filter(|&&mode| options.mode.is_none_or(|only| only == mode)) {
            for &workload in workloads {
                let script = Script {
                    profile,
                    workload,
                    mode: if mode == ModeName::Lines { Mode::Lines } else { Mode::Stacked },
                    size: options.size,
                };
                let mut participants: Vec<_> = contenders
                    .iter_mut()
                    .filter(|(name, _)| *name != ContenderName::Recompute || workload == Workload::Live)
                    .collect();
                let stopwatches = participants.iter_mut().map(|(name, contender)| {
                    Stopwatch::new(
                        script,
                        &mut **contender,
                        budget.saturating_mul(if *name == ContenderName::Costgraph { 2 } else { 1 }),
                    )
                });
                let timings =
                    Stopwatch::run_together(stopwatches.collect(), gpu, canvas).map_err(|error| anyhow!(error))?;
                for ((name, contender), timing) in participants.into_iter().zip(timings) {
                    cells.push(Cell::new(scene, &script, mode, *name, timing));
                    if let Some(directory) = options.png.as_ref().filter(|_| !warm_up) {
                        draw_first_frame(gpu, canvas, &script, &mut **contender)?;
                        let path = directory.join(format!(
                            "{scene}-{}-{workload}-{}.png",
                            value_name(mode),
                            value_name(*name)
                        ));
                        std::fs::create_dir_all(directory)?;
                        canvas.read()?.write_png(BufWriter::new(File::create(path)?))?;
                    }
                }
            }
        }
        Ok(cells)
    }
}

/// Stops glibc from returning freed memory to the system. ImPlot's backend allocates buffers in every
/// frame, and in a virtual machine the page faults can more than double the time of a large frame.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (parameter, value) in [(libc::M_MMAP_MAX, 0), (libc::M_TRIM_THRESHOLD, -1), (libc::M_ARENA_MAX, 1)] {
        // SAFETY: `mallopt` takes no pointers, and no other thread has started.
        #[expect(unsafe_code, reason = "only the C library has these settings")]
        unsafe {
            libc::mallopt(parameter, value)
        };
    }
}

fn main() -> anyhow::Result<()> {
    keep_freed_memory();
    let mut race = Race::new(Options::parse())?;
    let scenes =
        if race.options.scene.is_empty() { SCENES.map(String::from).into() } else { race.options.scene.clone() };
    // Drivers compile shaders at their first use, which must not be timed.
    for scene in [20, 750, 1500, 3000].map(|sample_count| Scene::new(3, sample_count)) {
        race.run("warm-up", &scene.profile()?, true)?;
    }
    let mut cells = Vec::new();
    if !race.options.json {
        report::print_header(&race.gpu.adapter.get_info(), race.options.size, race.options.seed);
    }
    for scene in scenes {
        let (name, profile) = load_scene(&scene, race.options.seed)?;
        let new = race.run(&name, &profile, false)?;
        if !race.options.json {
            report::print_rows(&new);
        }
        cells.extend(new);
    }
    match race.options.json {
        true => println!("{}", serde_json::to_string_pretty(&cells)?),
        false => report::print_summary(&cells),
    }
    Ok(())
}
