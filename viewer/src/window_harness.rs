//! Runs the viewer on a private Xvfb or weston display, for the integration tests and the benchmarks.

use std::{
    io::{self, BufRead, BufReader, Read},
    panic::Location,
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use serde_json::Value;

/// Long enough for a machine that is busy with other work.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Kills a child process when it is dropped.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A viewer process and its display server.
pub struct WindowHarness {
    pub viewer: ChildGuard,
    /// When the viewer was started.
    pub start_time: Instant,
    /// The parsed output of `--log-frames`.
    pub frames: Receiver<Value>,
    /// The value of `DISPLAY`. Empty under Wayland.
    display: String,
    _server: ChildGuard,
}

fn read_lines(stream: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(stream).lines().map_while(Result::ok)
}

impl WindowHarness {
    /// The value of `WAYLAND_DISPLAY` under [`open_wayland`](Self::open_wayland).
    pub const WAYLAND_SOCKET: &str = "wayland-test";

    /// Starts an X server and runs `command` on it. `command` must include `--log-frames`.
    pub fn open(command: &mut Command) -> anyhow::Result<Self> {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]);
        let mut server =
            ChildGuard(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().context("cannot start Xvfb")?);
        let display =
            format!(":{}", server.0.stdout.as_mut().and_then(|out| read_lines(out).next()).context("Xvfb failed")?);

        command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        Self::spawn_viewer(command, display, server)
    }

    /// Like [`open`](Self::open), on a headless weston with its socket in `runtime_directory`. It allows
    /// screenshots, but has no input devices.
    pub fn open_wayland(command: &mut Command, runtime_directory: &Path) -> anyhow::Result<Self> {
        let mut weston = Command::new("weston");
        weston.args(["--backend=headless-backend.so", "--use-pixman", "--no-config", "--idle-time=0", "--debug"]);
        weston.args(["--width=1600", "--height=900", &format!("--socket={}", Self::WAYLAND_SOCKET)]);
        weston.env("XDG_RUNTIME_DIR", runtime_directory).stdout(Stdio::null()).stderr(Stdio::null());
        let mut server = ChildGuard(weston.spawn().context("cannot start weston")?);
        let deadline = Instant::now() + TIMEOUT;
        while !runtime_directory.join(Self::WAYLAND_SOCKET).exists() {
            ensure!(server.0.try_wait()?.is_none() && Instant::now() < deadline, "weston did not create its socket");
            thread::sleep(Duration::from_millis(20));
        }
        command.env("XDG_RUNTIME_DIR", runtime_directory).env("WAYLAND_DISPLAY", Self::WAYLAND_SOCKET);
        Self::spawn_viewer(command.env_remove("DISPLAY"), String::new(), server)
    }

    fn spawn_viewer(command: &mut Command, display: String, server: ChildGuard) -> anyhow::Result<Self> {
        command.stdin(Stdio::null());
        let start_time = Instant::now();
        let mut viewer = ChildGuard(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
        let ((sender, frames), out) = (mpsc::channel(), viewer.0.stdout.take().context("stdout is not piped")?);
        thread::Builder::new().name("frame log".into()).spawn(move || {
            read_lines(out).flat_map(|line| serde_json::from_str(&line)).try_for_each(|frame| sender.send(frame))
        })?;
        Ok(Self { viewer, start_time, frames, display, _server: server })
    }

    /// Waits for a frame whose log entry has all of these values.
    #[track_caller]
    pub fn wait_for_values(&self, values: &[(&str, u64)]) -> anyhow::Result<()> {
        self.wait_for_frame(|frame| values.iter().all(|&(name, value)| frame[name] == value))
    }

    /// Waits for a frame whose log entry satisfies `predicate`.
    #[track_caller]
    pub fn wait_for_frame(&self, predicate: impl Fn(&Value) -> bool) -> anyhow::Result<()> {
        let (deadline, mut last) = (Instant::now() + TIMEOUT, Value::Null);
        while let Ok(frame) = self.frames.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if predicate(&frame) {
                return Ok(());
            }
            last = frame;
        }
        bail!("{}: timed out waiting for a frame; the last one was {last}", Location::caller())
    }

    /// Runs xdotool on the harness's display.
    pub fn run_xdotool(&self, args: &[&str]) -> anyhow::Result<()> {
        let output = Command::new("xdotool").args(args).env("DISPLAY", &self.display).output()?;
        ensure!(output.status.success(), "xdotool {args:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Focuses the window whose title matches the regular expression `title`.
    pub fn focus(&self, title: &str) -> anyhow::Result<()> {
        self.run_xdotool(&["search", "--name", title, "windowfocus", "--sync"])
    }

    /// Closes the window, and returns the exit status and standard error.
    pub fn quit(self) -> anyhow::Result<(Option<i32>, String)> {
        self.run_xdotool(&["key", "ctrl+q"])?;
        self.wait_for_exit()
    }

    /// Like [`quit`](Self::quit), for a window that prompts to save exactly one item.
    pub fn quit_without_saving(self) -> anyhow::Result<(Option<i32>, String)> {
        self.frames.try_iter().for_each(drop);
        self.run_xdotool(&["key", "ctrl+q"])?;
        // The prompt dims the whole window, which has its default size.
        self.wait_for_values(&[("pixels", 1280 * 720)])?;
        self.run_xdotool(&["mousemove", "790", "407", "sleep", "0.3", "click", "1"])?;
        self.wait_for_exit()
    }

    /// Waits for the viewer to exit, and returns its status and standard error.
    pub fn wait_for_exit(mut self) -> anyhow::Result<(Option<i32>, String)> {
        let deadline = Instant::now() + TIMEOUT;
        while self.viewer.0.try_wait()?.is_none() {
            ensure!(Instant::now() < deadline, "timed out waiting for the viewer to exit");
            thread::sleep(Duration::from_millis(20));
        }
        Ok((
            self.viewer.0.wait()?.code(),
            io::read_to_string(self.viewer.0.stderr.take().context("stderr is not piped")?)?,
        ))
    }
}
