//! The cost of `costgraph serve`'s pages with 1,000 runs, beside their cost with 10.
//!
//! Usage: `serve PROFILE`. Every run is a copy of that file.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Instant,
};

use anyhow::{Context, ensure};
use costgraph::board::Board;
use costgraph_benches::{find_viewer_binary, median};
use tempfile::TempDir;

const RUN_COUNTS: [usize; 2] = [10, 1000];
const ROUND_COUNT: usize = 15;
const TOKEN: &str = "benchmark";

struct ServerProcess {
    child: Child,
    address: String,
    _directory: TempDir,
}

impl ServerProcess {
    fn start(profile: &[u8], run_count: usize) -> anyhow::Result<Self> {
        let directory = tempfile::tempdir()?;
        let board_path = directory.path().join("board.toml");
        let paths: Vec<_> = (0..run_count).map(|index| directory.path().join(format!("run{index:04}"))).collect();
        paths.iter().try_for_each(|path| fs::write(path, profile))?;
        Board::edit(&board_path, |board| Ok(board.add_runs(paths)))?;
        let mut command = Command::new(find_viewer_binary()?);
        command.args(["serve", "-p", "0"]).arg(board_path).env("COSTGRAPH_TOKEN", TOKEN).stdout(Stdio::piped());
        let (mut child, mut url) = (command.spawn()?, String::new());
        BufReader::new(child.stdout.take().context("stdout is not piped")?).read_line(&mut url)?;
        let address = url.trim_start_matches("http://").trim_end_matches(['/', '\n']).into();
        Ok(Self { child, address, _directory: directory })
    }

    /// Sends `METHOD PATH` on a new connection, and returns the milliseconds until the whole response has arrived.
    fn time_request(&self, line: &str, body: &[u8]) -> anyhow::Result<f64> {
        let headers = format!("Host: test\r\nAuthorization: Bearer {TOKEN}\r\nConnection: close");
        let head = format!("{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n", body.len());
        let (start, mut response) = (Instant::now(), Vec::new());
        let mut stream = TcpStream::connect(&self.address)?;
        stream.write_all(&[head.as_bytes(), body].concat())?;
        stream.read_to_end(&mut response)?;
        ensure!(response.starts_with(b"HTTP/1.1 2"), "{line}: {}", String::from_utf8_lossy(&response));
        Ok(1e3 * start.elapsed().as_secs_f64())
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn main() -> anyhow::Result<()> {
    let profile = fs::read(std::env::args_os().nth(1).context("usage: serve PROFILE")?)?;
    let servers = [ServerProcess::start(&profile, RUN_COUNTS[0])?, ServerProcess::start(&profile, RUN_COUNTS[1])?];
    println!("| page | case | 10 runs, ms | 1,000 runs, ms | ratio |\n{}|", "| --- ".repeat(5));
    for (page_index, page) in ["/", "/trend", "/run", "/compare"].into_iter().enumerate() {
        let (get, mut times) = (format!("GET {page}"), [const { Vec::new() }; 2]);
        for round in 0..ROUND_COUNT {
            let run = format!("/api/runs/new-{page_index}-{round}");
            for (server, times) in servers.iter().zip(&mut times) {
                server.time_request(&get, b"")?;
                let repeated_time = server.time_request(&get, b"")?;
                let upload_time = server.time_request(&format!("PUT {run}"), &profile)?;
                times.push([repeated_time, server.time_request(&get, b"")?, upload_time]);
                server.time_request(&format!("DELETE {run}"), b"")?;
            }
        }
        let cases = ["seen before", "after an upload", "the upload itself"];
        for (index, case) in cases.into_iter().enumerate().take(if page_index == 0 { 3 } else { 2 }) {
            let [few, many] = times.each_ref().map(|times| median(times.iter().map(|round| round[index])));
            println!("| `{page}` | {case} | {few:.2} | {many:.2} | {:.1} |", many / few);
        }
    }
    Ok(())
}
