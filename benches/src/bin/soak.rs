//! Records the memory of a relay and of the real window during a long live run: `soak [MINUTES]`.
//!
//! A relay serves 200 heap samples a second. The window shows them twice, once through a proxy that
//! disconnects at random, beside UDP counters, and receives random input. Each source keeps 30 s of
//! history. It runs the `costgraph` binary in its own directory, and needs Linux, Xvfb and xdotool.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpListener, TcpStream, UdpSocket},
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use clap::Parser;
use costgraph::window_harness::{ChildGuard, WindowHarness};
use costgraph_benches::find_viewer_binary;
use fastrand::Rng;

const KEEP_ARGS: [&str; 2] = ["--keep", "30"];
const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);
const GESTURES: [&str; 14] = [
    "click 4",
    "click 4 click 4 click 4",
    "click 5",
    "mousedown 1 mousemove_relative 60 0 mouseup 1",
    "key 0",
    "key 0",
    "key space",
    "key m",
    "key p",
    "key l",
    "key Up",
    "key t",
    "key c",
    "key k",
];

#[derive(Parser)]
struct Cli {
    /// How long to run
    #[arg(default_value_t = 20)]
    minutes: u64,
}

/// Writes counters, and samples of 50 centres that rotate through 500 names, until the relay exits.
fn write_samples(mut heap: impl Write, counters: &UdpSocket) -> io::Result<()> {
    let (start, mut rng) = (Instant::now(), Rng::with_seed(1));
    writeln!(heap, "JOB \"soak\"")?;
    loop {
        let now = start.elapsed().as_secs_f64();
        let cost = |rank: usize| {
            format!("centre{}\t{}\n", (rank + now as usize) % 500, rng.u32(90_000..100_000) / rank as u32)
        };
        let costs: String = (1..=50).map(cost).collect();
        heap.write_all(format!("BEGIN_SAMPLE {now}\n{costs}END_SAMPLE {now}\n").as_bytes())?;
        // The send fails until the window has bound the port.
        counters.send(format!("job{}:{}|ms", rng.u32(..40), rng.u32(..9)).as_bytes()).ok();
        thread::sleep(SAMPLE_INTERVAL);
    }
}

/// Forwards the relay's output to each client, and records the clients so that they can be
/// disconnected.
fn run_proxy(listener: &TcpListener, relay: &str, connections: &Mutex<Vec<TcpStream>>) -> io::Result<()> {
    for viewer in listener.incoming() {
        let (mut viewer, mut relay) = (viewer?, TcpStream::connect(relay)?);
        connections.lock().map_err(|_| io::ErrorKind::Other)?.push(viewer.try_clone()?);
        thread::Builder::new().name("proxy connection".into()).spawn(move || io::copy(&mut relay, &mut viewer))?;
    }
    Ok(())
}

fn read_resident_mib(process: &ChildGuard) -> anyhow::Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.0.id()))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("a process has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

fn main() -> anyhow::Result<()> {
    let Cli { minutes } = Cli::parse();
    let mut relay = Command::new(find_viewer_binary()?);
    let mut relay = ChildGuard(
        relay.args(["relay", "-", "-p", "0"]).args(KEEP_ARGS).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?,
    );
    let (heap, messages) = relay.0.stdin.take().zip(relay.0.stderr.take()).context("no pipes")?;
    let serving = BufReader::new(messages).lines().next().context("the relay printed no address")??;
    let direct = serving.rsplit_once("tcp://").context(serving.clone())?.1.to_owned();

    let (sender, counters) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?.local_addr()?);
    sender.connect(counters)?;
    thread::Builder::new().name("producer".into()).spawn(move || write_samples(heap, &sender))?;
    let (listener, connections) = (TcpListener::bind("127.0.0.1:0")?, Arc::new(Mutex::new(Vec::new())));
    let sources = [format!("tcp://{direct}"), format!("tcp://{}", listener.local_addr()?), format!("udp://{counters}")];
    let proxy_connections = connections.clone();
    thread::Builder::new().name("proxy".into()).spawn(move || run_proxy(&listener, &direct, &proxy_connections))?;

    let window =
        WindowHarness::open(Command::new(find_viewer_binary()?).arg("--log-frames").args(KEEP_ARGS).args(sources))?;
    window.wait_for_frame(|frame| frame["samples"].as_u64() > Some(0))?;
    window.focus("costgraph$")?;

    println!("| minute | relay | window | most in tiles | frames | cuts |\n| --: | --: | --: | --: | --: | --: |");
    let (start, mut rng) = (Instant::now(), Rng::with_seed(2));
    for minute in 1..=minutes {
        let mut disconnect_count = 0;
        while start.elapsed() < Duration::from_secs(60 * minute) {
            let gesture = format!(
                "mousemove {} {} {}",
                rng.u32(80..700),
                rng.u32(80..700),
                GESTURES[rng.usize(..GESTURES.len())]
            );
            window.run_xdotool(&gesture.split(' ').collect::<Vec<_>>())?;
            if let Some(mut connections) = connections.lock().ok().filter(|_| rng.u8(..4) == 0) {
                disconnect_count += connections.drain(..).flat_map(|viewer| viewer.shutdown(Shutdown::Both)).count();
            }
            thread::sleep(Duration::from_secs(3));
        }
        let cached: Vec<_> = window.frames.try_iter().filter_map(|frame| frame["cached_bytes"].as_f64()).collect();
        let tiles = cached.iter().copied().fold(0.0, f64::max) / f64::from(1 << 20);
        let (relay, window) = (read_resident_mib(&relay)?, read_resident_mib(&window.viewer)?);
        println!(
            "| {minute} | {relay:.1} MiB | {window:.1} MiB | {tiles:.1} MiB | {} | {disconnect_count} |",
            cached.len()
        );
    }
    let (status, messages) = window.quit_without_saving()?;
    ensure!(status == Some(0) && !messages.contains("costgraph: "), "the window ended with {status:?}: {messages}");
    Ok(())
}
