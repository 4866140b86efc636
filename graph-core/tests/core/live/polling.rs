//! Polling a mock server on loopback.

use std::{
    io::{BufRead, BufReader, ErrorKind, Write},
    net::{TcpListener, TcpStream},
    time::Duration,
};

use costgraph_core::{
    Retention,
    live::{Address, MAX_REPLY_BYTES, Options, Relay, Source, Status},
};

use super::wait_for_state;
use crate::formats::gzip;

/// A server that the test's own thread answers from, so that each poll happens when the test says.
struct MockServer(TcpListener);

impl MockServer {
    fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    fn open_source(&self, user_info: &str, target: &str, options: Options) -> Source {
        let url = format!("http://{user_info}{}{target}", self.0.local_addr().unwrap());
        Source::open_with(url.parse().unwrap(), Options { interval: Duration::ZERO, ..options }, || {})
    }

    /// Returns the next connection, and the head of its request in lowercase.
    fn accept_request(&self) -> (TcpStream, String) {
        let (stream, _) = self.0.accept().unwrap();
        let head: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        (stream, head.join("\n").to_lowercase())
    }

    /// Answers the next request, and returns its head. `status` can be followed by headers.
    fn reply(&self, status: &str, body: impl AsRef<[u8]>) -> String {
        let ((mut stream, request), body) = (self.accept_request(), body.as_ref());
        let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), body].concat()).ok();
        request
    }

    #[track_caller]
    fn assert_no_connection(&self) {
        self.0.set_nonblocking(true).unwrap();
        assert_eq!(self.0.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        self.0.set_nonblocking(false).unwrap();
    }
}

#[track_caller]
fn wait_for_failure(source: &Source, cause: &str) {
    wait_for_state(
        source,
        |state| matches!(&state.status, Status::Lost(text) | Status::Waiting(text) if text.contains(cause)),
    );
}

#[test]
fn urls_display_without_credentials() {
    for (url, expected, remote_host) in [
        ("HTTP://u:p@ss@LocalHost:6060/heap?gc=1&key=SECRET#SECRET", "http://localhost:6060/heap?gc=1", None),
        ("https://SECRET@[::1]?match[]={a=\"b\"}&SECRET", "https://[::1]/?match[]=%7Ba=%22b%22%7D", None),
        ("http://127.0.0.1@a.invalid/m?gc=1;key=SECRET", "http://a.invalid/m", Some("a.invalid")),
        ("http://127.0.0.1.a.invalid/m", "http://127.0.0.1.a.invalid/m", Some("127.0.0.1.a.invalid")),
        ("http://SECRET@localhost:1/a@b", "http://localhost:1/a%40b", None),
        ("http://localhost/d-SECRET0123456789/pprof/heap", "http://localhost/***/pprof/heap", None),
        ("http://localhost/m/123e4567-e89b-12d3-a456-426614174000", "http://localhost/m/***", None),
        ("http://localhost/qzjxkvbwpfgymhdu/metrics;sid=SECRET", "http://localhost/***/***", None),
        (
            "http://localhost/api/v1/Node_exporter-2027.01:9100/",
            "http://localhost/api/v1/Node_exporter-2027.01:9100/",
            None,
        ),
        ("udp://a.invalid:1", "udp://a.invalid:1", Some("a.invalid")),
        ("udp://0.0.0.0:1", "udp://0.0.0.0:1", None),
        ("tcp://A.invalid:1", "tcp://A.invalid:1", Some("a.invalid")),
    ] {
        let address: Address = url.parse().unwrap();
        assert_eq!((address.name(), address.remote_host().as_deref()), (expected.into(), remote_host));
        assert!(!format!("{address:?}").contains("SECRET"));
    }
    for url in [
        "http://",
        "http://u:SECRET/x@host/",
        "http://u:12/SECRET@host/",
        "http://host:99999/",
        "http://a b/",
        "http://a[::1]:80/",
    ] {
        assert!(!url.parse::<Address>().unwrap_err().to_string().contains("SECRET"));
    }
}

#[test]
fn failed_polls_are_a_gap_and_a_status() {
    let server = MockServer::new();
    let source = server.open_source("", "/metrics", Options::default());
    server.reply("503 Service Unavailable", "");
    wait_for_failure(&source, "HTTP 503");
    server.reply("200 OK", "a 5\n");
    server.reply("500 Internal Server Error", "a 0\n");
    wait_for_failure(&source, "HTTP 500");
    server.accept_request().0.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\na 1").unwrap();
    let bomb = gzip(&vec![b'\n'; 1 << 20]).repeat((MAX_REPLY_BYTES >> 20) + 1);
    server.reply("200 OK\r\nContent-Encoding: gzip", bomb);
    wait_for_failure(&source, "limit of 64 MiB");
    server.reply("200 OK\r\nContent-Encoding: gzip", gzip(b"a 7\n"));
    wait_for_state(&source, |state| state.status == Status::Following);

    // Closing does not wait for the request in progress.
    let _unanswered = server.accept_request();
    let profile = source.close().document.profile;
    let samples = profile.indices().map(|index| (profile.sample(index).unwrap().total, profile.follows_gap(index)));
    assert_eq!(samples.collect::<Vec<_>>(), [(5.0, false), (7.0, true)]);
}

#[test]
fn a_slow_reply_delays_the_next_poll_and_times_out() {
    let server = MockServer::new();
    let source = server.open_source("", "/metrics", Options::default());
    let _unanswered = server.accept_request();
    std::thread::sleep(Duration::from_millis(200));
    server.assert_no_connection();
    drop(source);

    let server = MockServer::new();
    let source =
        server.open_source("", "/metrics", Options { timeout: Duration::from_millis(300), ..Options::default() });
    // The timeout covers the whole body, however steadily it arrives.
    let (mut stream, _) = server.accept_request();
    stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n").unwrap();
    while stream.write_all(b"\n").is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    wait_for_failure(&source, "timeout of 300ms");
}

#[test]
fn credentials_go_only_to_their_server() {
    let (server, other) = (MockServer::new(), MockServer::new());
    let source = server.open_source("user:p%40ss@", "/debug/pprof/profile?key=SECRET", Options::default());
    let authorization = "authorization: basic dxnlcjpwqhnz";
    let request = server.reply("302 Found\r\nLocation: moved", "");
    assert!(request.starts_with("get /debug/pprof/profile?key=secret&seconds=1 ") && request.contains(authorization));
    let request =
        server.reply(&format!("307 Moved\r\nLocation: http://{}/?key=SECRET", other.0.local_addr().unwrap()), "");
    assert!(request.starts_with("get /debug/pprof/moved ") && request.contains(authorization));
    wait_for_failure(&source, "redirects to another server");
    other.assert_no_connection();
    (0..6).for_each(|_| _ = server.reply("302 Found\r\nLocation: /loop", ""));
    wait_for_failure(&source, "more than 5 redirects");
    assert!(!format!("{:?}", source.close()).contains("SECRET"));
}

#[test]
fn a_secret_in_the_path_is_sent_but_not_kept() {
    let server = MockServer::new();
    let source = server.open_source("", "/SECRET0123456789/metrics", Options::default());
    assert!(server.reply("200 OK", "a 1\n").starts_with("get /secret0123456789/metrics "));
    wait_for_state(&source, |state| state.status == Status::Following);
    assert!(!format!("{:?}", source.close()).contains("SECRET"));

    let server = MockServer::new();
    let source = server.open_source("", "/***/metrics", Options::default());
    wait_for_state(&source, |state| state.status.to_string().contains("pass the full URL"));
    server.assert_no_connection();
}

#[test]
fn a_relay_forwards_every_metric_through_compactions() {
    let server = MockServer::new();
    let source = server.open_source("", "/metrics", Options { retention: Retention::Samples(1), ..Options::default() });
    let relay = Relay::serve(TcpListener::bind("127.0.0.1:0").unwrap(), &source).unwrap();
    let viewer = Source::open(Address::Relay(relay.address().to_string()), || {});
    for index in 0..140 {
        let series: String = (0..20).map(|id| format!("a{{id=\"{index}-{id}\"}} {index}\n")).collect();
        server.reply("200 OK", series + "b 1\n");
    }
    wait_for_state(&viewer, |state| state.document.profile.last().is_some_and(|sample| sample.total == 20.0 * 139.0));
    let state = viewer.close();
    assert_eq!(state.document.require_stacks().unwrap().metrics().len(), 2);
    assert_eq!((state.document.is_history(), state.rerun_count, &state.document.warnings), (true, 0, &Vec::new()));
    assert!(state.document.profile.len() < 140, "no compaction made the relay start again");
}
