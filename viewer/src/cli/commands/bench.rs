//! `costgraph bench`.

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::anyhow;
use costgraph_core::{Mode, Unit, synthetic::Scene};
use costgraph_render::{
    bench::{Costgraph, Script, Stopwatch, Workload},
    offscreen::{Canvas, Gpu},
};
use serde::Serialize;

use crate::cli::options::{live::parse_seconds, picture::parse_size};

/// Measure how fast graphs are drawn on this machine's adapter
#[derive(Debug, clap::Args)]
pub struct BenchCommand {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// BANDSxSAMPLES, or sparse; may be repeated
    #[arg(long, default_values = ["20x2000", "200x10000", "20x500000"])]
    scene: Vec<Scene>,
    /// live, window, pan, zoom or hover; may be repeated
    #[arg(long, value_name = "NAME", default_values = ["live", "zoom"])]
    workload: Vec<Workload>,
    /// The size of the picture, in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse_size)]
    size: [u32; 2],
    /// How long to spend on each row
    #[arg(long, default_value = "0.5", value_parser = parse_seconds)]
    seconds: Duration,
}

#[derive(Debug, Serialize)]
struct BenchReport {
    adapter: String,
    backend: String,
    size: [u32; 2],
    cells: Vec<Measurement>,
}

#[derive(Debug, Serialize)]
struct Measurement {
    scene: String,
    mode: &'static str,
    workload: String,
    frame_ms: f64,
    p99_ms: Option<f64>,
    cpu_ms: f64,
    /// `None` if the adapter has no timestamp queries.
    gpu_ms: Option<f64>,
    worst_ms: f64,
    frames_per_second: f64,
    /// The number of samples in view, multiplied by the frame rate.
    samples_per_second: f64,
    vertices_per_second: f64,
    upload_bytes_per_frame: f64,
}

impl BenchCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let gpu = Gpu::new()?;
        let (canvas, mut contender) =
            (Canvas::new(&gpu, self.size, Canvas::PLAIN)?.with_timestamps(), Costgraph::new(&gpu));
        contender.warm_up(&gpu, &canvas).map_err(|error| anyhow!(error))?;
        let mut report = BenchReport {
            adapter: gpu.adapter.get_info().name.clone(),
            backend: gpu.adapter.get_info().backend.to_string(),
            size: self.size,
            cells: Vec::new(),
        };
        let mut out = io::stdout().lock();
        if !self.json {
            writeln!(out, "{} ({}), {}x{}\n", report.adapter, report.backend, self.size[0], self.size[1])?;
            write_row(
                &mut out,
                ["scene", "mode", "workload", "frame", "GPU", "frames/s", "samples/s", "vertices/s", "upload/frame"],
            )?;
        }
        for scene in &self.scene {
            let profile = scene.profile()?;
            for (mode, name) in [(Mode::Stacked, "stacked"), (Mode::Lines, "lines")] {
                for &workload in &self.workload {
                    let script = Script { profile: &profile, workload, mode, size: self.size };
                    let timing = Stopwatch::new(script, &mut contender, self.seconds)
                        .run(&gpu, &canvas)
                        .map_err(|error| anyhow!(error))?;
                    let (totals, rate) = (contender.take_totals(), 1e3 / timing.frame_ms);
                    let per_frame = |total: u64| total as f64 / f64::from(totals.frames.max(1));
                    let measurement = Measurement {
                        scene: scene.to_string(),
                        mode: name,
                        workload: workload.to_string(),
                        frame_ms: timing.frame_ms,
                        p99_ms: timing.p99_ms,
                        cpu_ms: timing.cpu_ms,
                        gpu_ms: timing.gpu_ms,
                        worst_ms: timing.worst_ms,
                        frames_per_second: rate,
                        samples_per_second: rate * per_frame(totals.samples),
                        vertices_per_second: rate * per_frame(totals.counters.vertices),
                        upload_bytes_per_frame: per_frame(totals.counters.bytes_uploaded()),
                    };
                    if !self.json {
                        measurement.write_row(&mut out)?;
                    }
                    report.cells.push(measurement);
                }
            }
        }
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Measurement {
    fn write_row(&self, out: &mut impl Write) -> io::Result<()> {
        let [frames, samples, vertices] = [self.frames_per_second, self.samples_per_second, self.vertices_per_second]
            .map(|rate| Unit::Plain.display(rate).to_string());
        let (frame, upload) = (
            Unit::Milliseconds.display(self.frame_ms).to_string(),
            Unit::Bytes.display(self.upload_bytes_per_frame).to_string(),
        );
        let gpu = self.gpu_ms.map_or_else(|| "-".into(), |gpu_ms| Unit::Milliseconds.display(gpu_ms).to_string());
        write_row(out, [&self.scene, self.mode, &self.workload, &frame, &gpu, &frames, &samples, &vertices, &upload])
    }
}

fn write_row(
    out: &mut impl Write,
    [scene, mode, workload, frame, gpu, frames, samples, vertices, upload]: [&str; 9],
) -> io::Result<()> {
    writeln!(
        out,
        "{scene:12} {mode:8} {workload:8} {frame:>9} {gpu:>9} {frames:>9} {samples:>10} {vertices:>11} {upload:>13}"
    )
}
