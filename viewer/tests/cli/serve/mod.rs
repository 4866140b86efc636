//! `costgraph serve` over HTTP, on loopback. `tests/browser/` has the tests that need a browser.

mod api;
mod caching;
mod guards;
mod pages;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{Request, Response};

const TOKEN: &str = "test+token/=";
const PROFILE: &str = "main;parse 7\nmain;emit 2\n";
const TIMEOUT: Duration = Duration::from_secs(60);

/// A server for `board.toml` in a temporary directory. It is killed when this is dropped.
struct TestServer {
    child: Child,
    /// `HOST:PORT`.
    address: String,
    directory: TempDir,
}

impl TestServer {
    fn start() -> Self {
        Self::start_with(&[])
    }

    fn start_with(options: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let (child, address) = Self::spawn_process(&directory, options);
        Self { child, address, directory }
    }

    fn spawn_process(directory: &TempDir, options: &[&str]) -> (Child, String) {
        let mut child = crate::costgraph(&["serve", "board.toml", "-p", "0", "--max-upload", "1"])
            .args(options)
            .current_dir(directory)
            .envs([("COSTGRAPH_TOKEN", TOKEN), ("RUST_LOG", "costgraph::server=debug")])
            .stdout(Stdio::piped())
            .stderr(File::create(directory.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port: u16 = url.strip_prefix("http://127.0.0.1:").unwrap().strip_suffix('/').unwrap().parse().unwrap();
        (child, format!("127.0.0.1:{port}"))
    }

    fn kill_and_restart(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        (self.child, self.address) = Self::spawn_process(&self.directory, &[]);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Sends `METHOD PATH` with only `headers`, and follows no redirect.
    fn send_with_headers(&self, line: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Response<String> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config.timeout_global(Some(TIMEOUT)).build().new_agent();
        let response = match body.as_ref() {
            [] => agent.run(request.body(()).unwrap()),
            body => agent.run(request.body(body).unwrap()),
        };
        response.unwrap().map(|mut body| body.read_to_string().unwrap())
    }

    /// Sends `METHOD PATH` with the token, checks the status, and returns the body.
    #[track_caller]
    fn send(&self, line: &str, body: impl AsRef<[u8]>, expected_status: u16) -> String {
        let response = self.send_with_headers(line, &[("authorization", &format!("Bearer {TOKEN}"))], body);
        assert_eq!(response.status(), expected_status, "{line}: {}", response.body());
        response.into_body()
    }

    /// Returns the part of a page after its stylesheet.
    #[track_caller]
    fn get_page(&self, path: &str) -> String {
        self.send(&format!("GET {path}"), "", 200).split_once("<body>").unwrap().1.into()
    }

    #[track_caller]
    fn get_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.send(&format!("GET {path}"), "", 200)).unwrap()
    }

    fn list_runs(&self) -> Vec<String> {
        self.get_json("/api/runs").as_array().unwrap().iter().map(|run| run["name"].as_str().unwrap().into()).collect()
    }

    /// The sorted names in the upload directory, hidden ones included.
    fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("board.runs")).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Sends the head of an upload and `body`, and leaves the connection open.
    fn start_upload(&self, name: &str, header: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let head = format!("PUT /api/runs/{name} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {TOKEN}\r\n{header}");
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }

    /// Runs `costgraph board board.toml` with `arguments`.
    fn run_board_command(&self, arguments: &[&str]) -> String {
        crate::run(&[&["board", self.path("board.toml").to_str().unwrap()], arguments].concat(), 0).0
    }

    fn write_board(&self, text: &str) {
        fs::write(self.path("board.toml"), format!("format = 'costgraph board'\nversion = 1\n{text}")).unwrap();
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn read_status_line(stream: TcpStream) -> String {
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "timeout");
        std::thread::sleep(Duration::from_millis(10));
    }
}
