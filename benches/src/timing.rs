//! Time and memory measurements of calls and of whole processes.

use std::{
    hint::black_box,
    io,
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};

/// A job is repeated for about this long.
const TIME_BUDGET: Duration = Duration::from_millis(500);

/// The median of `values`, or NaN if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Returns the median duration of `job`, in seconds. Dropping its result is not timed.
pub fn time_median<T>(mut job: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<f64> {
    let (first_start, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || first_start.elapsed() < TIME_BUDGET {
        let start = Instant::now();
        let _output = black_box(job()?);
        times.push(start.elapsed().as_secs_f64());
    }
    Ok(median(times))
}

/// The path of the `costgraph` binary in the directory of this executable.
pub fn find_viewer_binary() -> io::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("costgraph"))
}

/// Returns the median duration of `command`, in seconds.
pub fn time_process(command: &mut Command) -> anyhow::Result<f64> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    time_median(|| {
        let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(status.success(), "{command:?} failed");
        Ok(())
    })
}

/// Returns the peak resident memory of `command` in MiB, as GNU time reports it.
pub fn measure_peak_memory(command: &Command) -> anyhow::Result<f64> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).stdout(Stdio::null());
    let output = timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref())).output();
    let messages = String::from_utf8(output.context("cannot run GNU time")?.stderr)?;
    Ok(messages.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0)
}
