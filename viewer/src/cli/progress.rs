//! A progress bar for a long load.

use std::time::{Duration, Instant};

use costgraph_core::live::{Source, Status};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::sanitize;

/// A load that takes less than this shows no progress bar.
const PROGRESS_BAR_DELAY: Duration = Duration::from_millis(250);
const REDRAW_INTERVAL: Duration = Duration::from_millis(80);
const STEP_COUNT: u64 = 1000;

/// Shows how much of a source has been read, if standard error is a terminal. Dropping it erases the bar.
pub struct LoadProgress {
    start_time: Instant,
    name: String,
    bar: Option<ProgressBar>,
}

impl LoadProgress {
    pub fn new(name: &str) -> Self {
        Self { start_time: Instant::now(), name: sanitize(name), bar: None }
    }

    /// Draws a bar, or a sample count if the size of the input is unknown.
    pub fn update(&mut self, source: &Source) {
        if self.start_time.elapsed() < PROGRESS_BAR_DELAY {
            return;
        }
        // The reader thread needs the lock, so release it before drawing.
        let (status, sample_count) = {
            let state = source.lock();
            (state.status.clone(), state.document.profile.len())
        };
        let (template, fraction) = match status {
            Status::Loading(Some(fraction)) => ("Reading {prefix} {wide_bar:.cyan/dim} {percent:>3}%", fraction),
            _ => ("Reading {prefix} {spinner:.cyan} {msg}", 0.0),
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            let bar = self.bar.get_or_insert_with(|| {
                ProgressBar::new(STEP_COUNT).with_prefix(self.name.clone()).with_finish(ProgressFinish::AndClear)
            });
            bar.set_style(style.progress_chars("━╸─"));
            bar.set_position((fraction * STEP_COUNT as f32) as u64);
            bar.set_message(if sample_count > 1 { format!("{sample_count} samples") } else { String::new() });
            bar.tick();
        }
    }
}

/// Blocks until `source` has ended, showing its progress under `name`.
pub fn wait_with_progress(source: &Source, name: &str) {
    let mut progress = LoadProgress::new(name);
    while !source.wait_until(REDRAW_INTERVAL, || source.status().is_finished()) {
        progress.update(source);
    }
}
