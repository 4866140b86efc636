//! The real window under weston's headless back end, which has no input devices.

use std::{
    fs::{self, File, OpenOptions},
    io::{BufReader, Write},
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use costgraph::window_harness::WindowHarness;
use costgraph_core::ColorMap;

use crate::costgraph;

const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(60);

/// Counts the pixels of the compositor's output that have the colour `rgb`.
fn count_screen_pixels(runtime_directory: &Path, rgb: &[u8]) -> anyhow::Result<usize> {
    // The tool writes a file with a timestamp in its name, in one of these two directories.
    let output_directory = tempfile::tempdir()?;
    let mut command = Command::new("weston-screenshooter");
    command.current_dir(&output_directory).env("XDG_PICTURES_DIR", output_directory.path());
    command.env("XDG_RUNTIME_DIR", runtime_directory).env("WAYLAND_DISPLAY", WindowHarness::WAYLAND_SOCKET);
    ensure!(command.status()?.success(), "weston-screenshooter failed");
    let path = fs::read_dir(&output_directory)?.next().context("weston-screenshooter wrote no file")??.path();
    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().context("the screenshot is too large")?];
    let channel_count = reader.next_frame(&mut pixels)?.color_type.samples();
    Ok(pixels.chunks(channel_count).filter(|pixel| pixel.starts_with(rgb)).count())
}

#[test]
fn growing_file_is_drawn_on_both_backends_with_no_warning() -> anyhow::Result<()> {
    let format_sample = |x| format!("BEGIN_SAMPLE {x}\nMap\t4096\nEND_SAMPLE {x}\n");
    let band_color = ColorMap::new().color("Map").to_array();
    for backend in ["vulkan", "gl"] {
        let directory = tempfile::tempdir()?;
        let path = directory.path().join("today.hp");
        fs::write(&path, format!("JOB \"today\"\n{}", format_sample(1)))?;
        let mut command = costgraph(&["--log-frames", "today.hp"]);
        command.current_dir(&directory).env("WGPU_BACKEND", backend);
        let window = WindowHarness::open_wayland(&mut command, directory.path())?;
        window.wait_for_values(&[("samples", 1), ("loading", 0)])?;
        OpenOptions::new()
            .append(true)
            .open(&path)?
            .write_all((2..=5).map(format_sample).collect::<String>().as_bytes())?;
        window.wait_for_values(&[("samples", 5)])?;

        let deadline = Instant::now() + SCREENSHOT_TIMEOUT;
        while count_screen_pixels(directory.path(), &band_color[..3])? < 100_000 {
            ensure!(Instant::now() < deadline, "{backend}: the band is not on the screen");
        }

        ensure!(Command::new("kill").arg(window.viewer.0.id().to_string()).status()?.success(), "kill failed");
        let (status, messages) = window.wait_for_exit()?;
        assert_eq!(status, Some(0), "{backend}: {messages}");
        assert!(!messages.contains("costgraph:"), "{backend}: {messages}");
    }
    Ok(())
}
