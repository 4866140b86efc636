//! Frame statistics, and the overlay that `F3` toggles.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use costgraph_core::Unit;
use costgraph_render::FrameStats;
use egui::{Align2, Area, Frame, Grid, Id, vec2};

use crate::window::{columns::PaneColumns, command::Command};

/// Statistics are averaged over this period, which also keeps them readable.
const AVERAGING_PERIOD: Duration = Duration::from_millis(500);

/// The cost of one frame. Its JSON form is one line of `--log-frames`.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct FrameCost {
    /// The time from reading input to presenting the frame.
    seconds: f64,
    /// The CPU time of the window's thread, without the rasteriser's. A frame that paints nothing has no
    /// entry, so this is the maximum over the frames since the previous entry.
    pub cpu_seconds: Option<f64>,
    /// The background tasks that are queued or running.
    pub jobs: usize,
    /// The pixels that were painted.
    pixels: u64,
    /// The graphs that were drawn, and the samples in their views.
    graphs: usize,
    samples: usize,
    /// The graphs that are still reading their backlog.
    loading: usize,
    vertices: u64,
    bytes_uploaded: u64,
    tiles_built: u32,
    /// The GPU memory of the tiles of all graphs.
    cached_bytes: u64,
}

impl FrameCost {
    /// Collects the cost of the frame that has just been drawn.
    pub fn new(columns: &PaneColumns, pixels: u64, graphs: usize, time: Duration) -> Self {
        let (mut drawn, mut samples, mut loading, mut cached_bytes) = (FrameStats::default(), 0, 0, 0);
        for pane in columns.panes() {
            let counters = pane.plot.graph.counters();
            cached_bytes += counters.cached_bytes;
            loading += usize::from(pane.snapshot().is_loading());
            if let Some(count) = pane.plot.samples_drawn {
                drawn += counters;
                samples += count;
            }
        }
        let FrameStats { vertices, tiles_built, .. } = drawn;
        let (seconds, bytes_uploaded) = (time.as_secs_f64(), drawn.bytes_uploaded());
        Self {
            seconds,
            pixels,
            graphs,
            samples,
            loading,
            vertices,
            bytes_uploaded,
            tiles_built,
            cached_bytes,
            ..Self::default()
        }
    }

    /// Prints the cost as JSON on standard output.
    pub fn log(&self) {
        if let Ok(line) = serde_json::to_string(self) {
            writeln!(io::stdout(), "{line}").ok();
        }
    }
}

/// The CPU time that the calling thread has used.
#[cfg(unix)]
#[expect(unsafe_code, reason = "std has no clock for CPU time")]
pub fn read_thread_cpu_time() -> Option<Duration> {
    let mut time = std::mem::MaybeUninit::<libc::timespec>::uninit();
    // SAFETY: the pointer is valid for a `timespec`, which the call initialises if it returns 0.
    let time = unsafe {
        (libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, time.as_mut_ptr()) == 0).then(|| time.assume_init())
    }?;
    Some(Duration::from_secs(time.tv_sec as u64) + Duration::from_nanos(time.tv_nsec as u64))
}

/// The CPU time of a thread is measured only on Unix.
#[cfg(not(unix))]
pub fn read_thread_cpu_time() -> Option<Duration> {
    None
}

/// Averages frame costs. It requests no frames, so its values do not change while the window is idle.
#[derive(Default)]
pub struct FrameStatsOverlay {
    pub is_shown: bool,
    pub adapter: String,
    period_start: Option<Instant>,
    frames: Vec<FrameCost>,
    rows: Vec<(&'static str, String)>,
}

impl FrameStatsOverlay {
    /// Records a frame that ended at `now`.
    pub fn record(&mut self, cost: FrameCost, now: Instant) {
        self.frames.push(cost);
        let elapsed = self.period_start.map_or(AVERAGING_PERIOD, |period_start| now - period_start);
        if elapsed < AVERAGING_PERIOD {
            return;
        }
        let sum = |value: fn(&FrameCost) -> f64| self.frames.iter().map(value).sum::<f64>();
        let (frames, seconds) = (self.frames.len() as f64, elapsed.as_secs_f64());
        let format_count = |value: f64| Unit::Plain.display(value.round()).to_string();
        self.rows = vec![
            ("Frames a second", format!("{:.1}", frames / seconds)),
            ("Samples a second", format_count(sum(|cost| cost.samples as f64) / seconds)),
            ("Vertices a second", format_count(sum(|cost| cost.vertices as f64) / seconds)),
            ("Time a frame", format!("{:.1} ms", 1e3 * sum(|cost| cost.seconds) / frames)),
            (
                "Upload a frame",
                Unit::Bytes.display((sum(|cost| cost.bytes_uploaded as f64) / frames).round()).to_string(),
            ),
            ("Pixels a frame", format_count(sum(|cost| cost.pixels as f64) / frames)),
            ("Tiles built", format_count(sum(|cost| cost.tiles_built.into()))),
            ("Tiles cached", Unit::Bytes.display(cost.cached_bytes as f64).to_string()),
        ];
        self.period_start = Some(now);
        self.frames.clear();
    }

    /// Shows the overlay, if it is enabled.
    pub fn show(&self, ctx: &egui::Context) -> Option<Command> {
        const WIDTH: f32 = 220.0;
        if !self.is_shown {
            return None;
        }
        let area = Area::new(Id::unique("counters")).anchor(Align2::LEFT_TOP, vec2(84.0, 116.0));
        let overlay = |ui: &mut egui::Ui| {
            ui.set_width(WIDTH);
            ui.add(egui::Label::new(egui::RichText::new(&self.adapter).small().weak()).truncate());
            Grid::new("statistics").min_row_height(14.0).min_col_width(WIDTH / 2.0 - 10.0).show(ui, |ui| {
                for (name, value) in &self.rows {
                    ui.label(*name);
                    ui.monospace(format!("{value:>12}"));
                    ui.end_row();
                }
            });
            Command::NewDevice.show_menu_item(ui)
        };
        area.show(ctx, |ui| Frame::popup(ui.style()).inner_margin(10).show(ui, overlay).inner).inner
    }
}
