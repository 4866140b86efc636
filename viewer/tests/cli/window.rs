//! The real window under Xvfb, driven by xdotool.

use std::{
    fs::{self, OpenOptions},
    io::{BufRead, BufReader, Write},
    net::{TcpListener, UdpSocket},
    process::Command,
};

use costgraph::window_harness::WindowHarness;

use crate::{costgraph, run, testdata};

/// The log entry of a frame that repaints the whole window, as when a dialog opens.
const FULL_REPAINT: (&str, u64) = ("pixels", 1280 * 720);

/// Whether `frame` shows what one wheel notch leaves of 59 samples, plus `other_sample_count`.
fn is_zoomed(frame: &serde_json::Value, other_sample_count: u64) -> bool {
    // The click of xdotool may count as two notches.
    (35..50).any(|samples| frame["samples"] == samples + other_sample_count)
}

fn format_samples(range: std::ops::Range<u32>) -> String {
    range.map(|x| format!("BEGIN_SAMPLE {x}\nMap\t{}\nList\t4096\nEND_SAMPLE {x}\n", 1024 * x)).collect()
}

#[test]
fn growing_file_is_followed_and_saved_as_a_board() -> anyhow::Result<()> {
    let directory = tempfile::tempdir()?;
    let today = directory.path().join("today.hp");
    fs::write(&today, format!("JOB \"today\"\n{}", format_samples(1..11)))?;
    fs::copy(testdata("ghc/server-hT.hp"), directory.path().join("before.hp"))?;
    let append_samples =
        |range| OpenOptions::new().append(true).open(&today)?.write_all(format_samples(range).as_bytes());

    let window = WindowHarness::open(costgraph(&["--log-frames", "today.hp"]).current_dir(&directory))?;
    window.wait_for_values(&[("samples", 10), ("loading", 0)])?;
    window.focus("^today.hp - costgraph$")?;
    append_samples(11..21)?;
    window.wait_for_values(&[("samples", 20)])?;

    // The pointer is outside the window, and the keys still reach the graph.
    window.run_xdotool(&["mousemove", "1800", "1000", "key", "m", "space", "ctrl+n", "ctrl+o"])?;
    window.wait_for_values(&[FULL_REPAINT])?;
    append_samples(21..31)?;
    window.run_xdotool(&["type", "before.hp"])?;
    window.run_xdotool(&["key", "Return"])?;
    window.wait_for_frame(|frame| frame["loading"] == 0 && frame["samples"].as_u64() >= Some(59))?;
    window.run_xdotool(&["mousemove", "1000", "400", "click", "4"])?;
    window.wait_for_frame(|frame| frame["graphs"] == 1 && is_zoomed(frame, 0))?;

    window.run_xdotool(&["key", "ctrl+s"])?;
    window.wait_for_values(&[FULL_REPAINT])?;
    window.run_xdotool(&["key", "Return"])?;
    window.wait_for_values(&[FULL_REPAINT])?;
    // Space goes back to the live end, and to the samples that came during the pause.
    window.run_xdotool(&["mousemove", "300", "400", "key", "space"])?;
    window.wait_for_values(&[("samples", 30), ("graphs", 1)])?;
    window.focus("^board.toml - costgraph$")?;
    // Resuming changed the range, so the board has unsaved changes.
    assert_eq!(window.quit_without_saving()?.0, Some(0));

    let board: toml::Table = fs::read_to_string(directory.path().join("board.toml"))?.parse()?;
    let [today, before] = [0, 1].map(|column| &board["columns"][column]["graphs"][0]);
    assert_eq!([&today["source"], &today["mode"], &today["to"]], [&"today.hp".into(), &"lines".into(), &20.0.into()]);
    assert_eq!([&before["source"], &before["mode"]], [&"before.hp".into(), &"stacked".into()]);

    let window = WindowHarness::open(costgraph(&["--log-frames", "board.toml"]).current_dir(&directory))?;
    window.wait_for_values(&[("loading", 0)])?;
    window.focus("^board.toml - costgraph$")?;
    window.run_xdotool(&["key", "ctrl+t"])?;
    window.wait_for_frame(|frame| frame["graphs"] == 2 && is_zoomed(frame, 20))
}

#[test]
fn survives_device_loss_and_resizing_on_both_backends() -> anyhow::Result<()> {
    for backend in ["vulkan", "gl"] {
        let window =
            WindowHarness::open(costgraph(&["--log-frames", "ghc/server-hT.hp"]).env("WGPU_BACKEND", backend))?;
        window.wait_for_values(&[("samples", 59), ("loading", 0)])?;
        window.focus("^server-hT.hp - costgraph$")?;
        let run_on_window =
            |action: &[&str]| window.run_xdotool(&[&["search", "--name", "costgraph$"], action].concat());
        run_on_window(&["windowsize", "1", "1"])?;
        window.wait_for_values(&[("pixels", 1)])?;
        run_on_window(&[
            "windowunmap",
            "--sync",
            "windowsize",
            "900",
            "500",
            "windowmap",
            "--sync",
            "windowfocus",
            "--sync",
        ])?;
        window.wait_for_values(&[("pixels", 900 * 500), ("samples", 59)])?;
        window.run_xdotool(&["key", "ctrl+F3"])?;
        window.wait_for_values(&[("pixels", 900 * 500), ("samples", 59)])?;
        let (status, messages) = window.quit()?;
        assert_eq!(status, Some(0), "{backend}: {messages}");
        let own_messages: Vec<_> = messages.lines().filter(|line| line.starts_with("costgraph")).collect();
        assert_eq!(
            own_messages,
            ["costgraph: warning: the graphics device was lost; drawing again on a new device"],
            "{backend}"
        );
    }
    Ok(())
}

#[test]
fn demo_animates_and_exits_with_its_window() -> anyhow::Result<()> {
    let window = WindowHarness::open(&mut costgraph(&["demo", "--log-frames", "--size", "640x360"]))?;
    (0..5).try_for_each(|_| window.wait_for_values(&[("graphs", 1)]))?;
    window.run_xdotool(&["search", "--name", "^demo - costgraph$", "windowclose"])?;
    let (status, messages) = window.wait_for_exit()?;
    assert_eq!(status, Some(0), "{messages}");
    Ok(())
}

#[test]
fn unsaved_counters_are_saved_when_the_window_is_destroyed() -> anyhow::Result<()> {
    assert_counters_are_saved(|window| window.run_xdotool(&["search", "--name", "costgraph$", "windowclose"]))
}

#[test]
fn unsaved_counters_are_saved_on_hangup() -> anyhow::Result<()> {
    assert_counters_are_saved(|window| send_signal(window, "-HUP"))
}

#[test]
fn a_signal_saves_a_history_and_only_sigint_discards_piped_samples() -> anyhow::Result<()> {
    for (signal, expects_samples) in [("-TERM", true), ("-INT", false)] {
        let (directory, listener) = (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?);
        let url = format!("http://{}/metrics", listener.local_addr()?);
        fs::write(directory.path().join("input"), "seconds,a\n0,1\n1,2\n")?;
        // The harness replaces standard input, so a shell redirects it.
        let mut command = Command::new("sh");
        let script = r#"exec "$0" --log-frames --interval 0.1 - "$1" < input"#;
        command.args(["-c", script, env!("CARGO_BIN_EXE_costgraph"), &url]);
        let window = WindowHarness::open(command.current_dir(&directory))?;
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 8\r\n\r\nheap 42\n")?;
        // The second request follows the first sample.
        drop((stream, listener.accept()?, listener));
        window.wait_for_values(&[("loading", 0)])?;
        send_signal(&window, signal)?;
        let (_, messages) = window.wait_for_exit()?;
        assert!(messages.contains("is saved in samples.history"), "{messages}");
        assert!(fs::read_to_string(directory.path().join("samples.history"))?.contains("heap"));
        assert_eq!(directory.path().join("samples.csv").exists(), expects_samples, "{signal}");
    }
    Ok(())
}

fn send_signal(window: &WindowHarness, option: &str) -> anyhow::Result<()> {
    let status = Command::new("kill").args([option, &window.viewer.0.id().to_string()]).status()?;
    anyhow::ensure!(status.success(), "kill failed");
    Ok(())
}

fn assert_counters_are_saved(close: impl FnOnce(&WindowHarness) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let directory = tempfile::tempdir()?;
    let address = UdpSocket::bind("127.0.0.1:0")?.local_addr()?;
    let window =
        WindowHarness::open(costgraph(&["--log-frames", &format!("udp://{address}")]).current_dir(&directory))?;
    window.wait_for_values(&[("loading", 0)])?;
    UdpSocket::bind("127.0.0.1:0")?.send_to(b"hits:3|c", address)?;
    window.wait_for_frame(|frame| frame["samples"].as_u64() > Some(0))?;
    close(&window)?;
    let (_, messages) = window.wait_for_exit()?;
    assert!(messages.contains("is saved in counters.log"), "{messages}");
    assert!(fs::read_to_string(directory.path().join("counters.log"))?.contains("hits"));
    Ok(())
}

#[test]
fn with_no_display_the_demo_is_drawn_into_a_new_file() -> anyhow::Result<()> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("costgraph-demo.png"), "the user's")?;
    let output = costgraph(&["demo", "--size", "400x300"]).current_dir(&directory).output()?;
    assert!(output.status.success());
    assert!(fs::read(String::from_utf8(output.stdout)?.trim_end())?.starts_with(b"\x89PNG"));
    assert_eq!(fs::read_to_string(directory.path().join("costgraph-demo.png"))?, "the user's");
    Ok(())
}

#[test]
fn missing_display_or_adapter_gives_an_actionable_error() -> anyhow::Result<()> {
    let (_, message) = run(&["ghc/server-hT.hp"], 1);
    assert!(message.contains("cannot open a window") && message.contains("costgraph export"), "{message}");

    // No machine that has Xvfb has Direct3D.
    let mut window = WindowHarness::open(costgraph(&["ghc/server-hT.hp"]).env("WGPU_BACKEND", "dx12"))?;
    let message = std::io::read_to_string(window.viewer.0.stderr.take().unwrap())?;
    assert!(message.contains("mesa-vulkan-drivers"), "{message}");
    assert_eq!(window.viewer.0.wait()?.code(), Some(1));
    Ok(())
}
