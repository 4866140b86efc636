//! Frame timing.

use std::{
    fmt,
    time::{Duration, Instant},
};

use super::{Script, Step};
use crate::offscreen::{Canvas, Gpu};

/// An error from a contender.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A renderer that draws a [`Script`].
pub trait Contender {
    /// Prepares for a frame. This is not timed.
    fn set_up(&mut self, script: &Script<'_>, step: &Step) -> Result<(), Failure>;

    /// Applies the frame's sample or input, and records the commands that draw on `canvas`.
    fn frame(&mut self, canvas: &Canvas, script: &Script<'_>, step: &Step)
    -> Result<Vec<wgpu::CommandBuffer>, Failure>;
}

/// Frame times, from the sample or input until the GPU has finished.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The median.
    pub frame_ms: f64,
    /// The 99th percentile. `None` if the first frame was so slow that no other was run.
    pub p99_ms: Option<f64>,
    /// The median of the part before the submit.
    pub cpu_ms: f64,
    /// The median of the GPU's own time for the render pass. `None` if the canvas has no
    /// [timestamps](Canvas::with_timestamps).
    pub gpu_ms: Option<f64>,
    /// The slowest frame, including the first.
    pub worst_ms: f64,
    /// The first frame, in which nothing was cached.
    pub first_ms: f64,
    /// The number of timed frames.
    pub frames: usize,
}

/// Times a contender's frames in a script.
pub struct Stopwatch<'a> {
    script: Script<'a>,
    contender: &'a mut dyn Contender,
    budget: Duration,
    elapsed: Duration,
    next_frame: usize,
    first_ms: f64,
    frame_times_ms: Vec<f64>,
    cpu_times_ms: Vec<f64>,
    gpu_times_ms: Vec<f64>,
}

impl<'a> Stopwatch<'a> {
    /// A first frame that takes longer than this is the only one.
    const SLOW_FRAME_MS: f64 = 1000.0;

    /// Creates a stopwatch that runs the script for about `budget`.
    pub fn new(script: Script<'a>, contender: &'a mut dyn Contender, budget: Duration) -> Self {
        let (frame_times_ms, cpu_times_ms, gpu_times_ms) = Default::default();
        Self {
            script,
            contender,
            budget,
            elapsed: Duration::ZERO,
            next_frame: 0,
            first_ms: 0.0,
            frame_times_ms,
            cpu_times_ms,
            gpu_times_ms,
        }
    }

    /// Runs the script.
    pub fn run(mut self, gpu: &Gpu, canvas: &Canvas) -> Result<Timing, Failure> {
        while !self.is_done() {
            self.time_frame(gpu, canvas)?;
        }
        Ok(self.into_timing())
    }

    /// Interleaves the scripts in short rounds, so that a temporary slowdown affects all of them equally.
    pub fn run_together(mut stopwatches: Vec<Self>, gpu: &Gpu, canvas: &Canvas) -> Result<Vec<Timing>, Failure> {
        const ROUND_COUNT: u32 = 8;
        for round in 1..=ROUND_COUNT {
            for stopwatch in &mut stopwatches {
                while !stopwatch.is_done() && stopwatch.elapsed < stopwatch.budget / ROUND_COUNT * round {
                    stopwatch.time_frame(gpu, canvas)?;
                }
            }
        }
        stopwatches.into_iter().map(|stopwatch| stopwatch.run(gpu, canvas)).collect()
    }

    fn is_done(&self) -> bool {
        const MIN_FRAMES: usize = 3;
        /// Two full periods of the periodic workloads.
        const MAX_FRAMES: usize = 600;
        self.first_ms > Self::SLOW_FRAME_MS
            || self.frame_times_ms.len() == MAX_FRAMES
            || (self.frame_times_ms.len() >= MIN_FRAMES && self.elapsed >= self.budget)
    }

    fn time_frame(&mut self, gpu: &Gpu, canvas: &Canvas) -> Result<(), Failure> {
        let (setup_start, step) = (Instant::now(), self.script.get_step(self.next_frame));
        self.contender.set_up(&self.script, &step)?;
        let start = Instant::now();
        let commands = self.contender.frame(canvas, &self.script, &step)?;
        let cpu_ms = 1e3 * start.elapsed().as_secs_f64();
        gpu.queue.submit(commands);
        gpu.wait()?;
        let frame_ms = 1e3 * start.elapsed().as_secs_f64();
        match self.next_frame {
            0 => self.first_ms = frame_ms,
            _ => self.elapsed += setup_start.elapsed(),
        }
        if !step.is_run_start || self.first_ms > Self::SLOW_FRAME_MS {
            self.frame_times_ms.push(frame_ms);
            self.cpu_times_ms.push(cpu_ms);
            self.gpu_times_ms.extend(canvas.read_pass_duration()?.map(|duration| 1e3 * duration.as_secs_f64()));
        }
        self.next_frame += 1;
        Ok(())
    }

    fn into_timing(mut self) -> Timing {
        let [frame_ms, p99_ms] = [0.5, 0.99].map(|fraction| compute_quantile(&mut self.frame_times_ms, fraction));
        Timing {
            frame_ms,
            p99_ms: (self.first_ms <= Self::SLOW_FRAME_MS).then_some(p99_ms),
            cpu_ms: compute_quantile(&mut self.cpu_times_ms, 0.5),
            gpu_ms: (!self.gpu_times_ms.is_empty()).then(|| compute_quantile(&mut self.gpu_times_ms, 0.5)),
            worst_ms: self.frame_times_ms.iter().copied().fold(self.first_ms, f64::max),
            first_ms: self.first_ms,
            frames: self.frame_times_ms.len(),
        }
    }
}

impl fmt::Debug for Stopwatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stopwatch")
            .field("budget", &self.budget)
            .field("elapsed", &self.elapsed)
            .finish_non_exhaustive()
    }
}

fn compute_quantile(values: &mut [f64], fraction: f64) -> f64 {
    let rank = (fraction * values.len() as f64).ceil() as usize - 1;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
