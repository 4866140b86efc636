//! Polling real services, which the tests start on loopback.

use std::{fs, io::ErrorKind, net::TcpListener, path::Path, process::Command};

use serde_json::Value;

use super::BackgroundProcess;
use crate::{costgraph, json, run};

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/live");

/// Returns the process and its URL.
fn start_service(command: &mut Command) -> (BackgroundProcess, String) {
    let mut process = BackgroundProcess::start(command);
    let url = process.wait_for_stderr_line("Listening");
    (process, url)
}

fn start_exporter(arguments: &[&Path]) -> (BackgroundProcess, String) {
    start_service(Command::new("/usr/bin/python3").arg(Path::new(DIRECTORY).join("exporter.py")).args(arguments))
}

fn poll(url: &str, seconds: &str, arguments: &[&str]) -> Value {
    json(&[&["stats", url, "--for", seconds, "--interval", "0.1"], arguments].concat())
}

fn list_names(report: &Value) -> Vec<&str> {
    report["centres"].as_array().unwrap().iter().map(|centre| centre["name"].as_str().unwrap()).collect()
}

fn write_board(path: &Path, source: &str) {
    let graph = format!("[[columns]]\n[[columns.graphs]]\nsource = '{source}'\nmetric = 'queue_bytes'\n");
    fs::write(path, format!("format = 'costgraph board'\nversion = 1\n{graph}")).unwrap();
}

#[test]
fn go_service_shows_its_leak_its_allocations_and_its_cpu() {
    let directory = tempfile::tempdir().unwrap();
    let [program, history] = ["service", "heap.history"].map(|name| directory.path().join(name));
    let mut build = Command::new("go");
    build.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache"));
    assert!(
        build.args(["build", "-o"]).arg(&program).arg(format!("{DIRECTORY}/service.go")).status().unwrap().success()
    );
    let (_service, url) = start_service(&mut Command::new(program));
    let (heap, history) = (format!("{url}/debug/pprof/heap"), history.to_str().unwrap());
    let mut relay = BackgroundProcess::start(&mut costgraph(&["relay", "-p", "0", &heap, "--interval", "0.1"]));
    let relay_address = relay.wait_for_stderr_line("Serving");

    let live = poll(&heap, "3", &["--sort", "leak", "--save-log", history]);
    assert_eq!(
        (&live["format"], &live["y_unit"], list_names(&live)[0]),
        (&"pprof".into(), &"bytes".into(), "main.leakEntry")
    );
    let mut saved = json(&["stats", history, "--sort", "leak"]);
    saved["format"] = "pprof".into();
    assert_eq!(saved, live);

    let beneath = ["--metric", "alloc_space", "--entry", "main.handleRequest"];
    for allocations in [json(&[&["stats", history], &beneath[..]].concat()), poll(&relay_address, "1", &beneath)] {
        assert_eq!(list_names(&allocations)[..2], ["main.makeScratch", "main.leakEntry"]);
    }
    assert!(!list_names(&json(&["stats", history, "--metric", "alloc_space"])).contains(&"main.loadTable"));

    let flame = directory.path().join("flame.svg");
    run(&["export", &heap, "--for", "1", "--view", "flame", "-o", flame.to_str().unwrap()], 0);
    assert!(fs::read_to_string(flame).unwrap().contains("main.handleRequest"));

    let cpu = poll(&format!("{url}/debug/pprof/profile"), "4", &["--entry", "main.handleRequest"]);
    assert_eq!((&cpu["y_unit"], list_names(&cpu)[0]), (&"nanoseconds".into(), "main.spin"));
    assert!(run(&["stats", &format!("{url}/debug/pprof/"), "--for", "1"], 1).1.contains("a web page"));
}

#[test]
fn prometheus_client_is_read_in_both_text_formats() {
    let (_exporter, url) = start_exporter(&[]);
    for url in [format!("{url}/metrics"), format!("{url}/openmetrics")] {
        let directory = tempfile::tempdir().unwrap();
        let history = directory.path().join("all.history");
        let history = history.to_str().unwrap();
        assert!(poll(&url, "1.5", &["--save-log", history])["notes"].to_string().contains("--metric"));
        let read_family = |name| json(&["stats", history, "--metric", name]);
        let queue = read_family("queue_bytes");
        assert_eq!((list_names(&queue), &queue["max_total"]), (vec!["queue=in", r#"queue="a,\"b\"""#], &1024.0.into()));
        let requests = read_family("requests");
        let [ok, failed] = [0, 1].map(|index| requests["centres"][index]["max"].as_f64().unwrap());
        assert!(list_names(&requests) == ["code=200", "code=500"] && (ok / failed - 3.0).abs() < 1e-9, "{requests}");
        assert_eq!(list_names(&read_family("latency_seconds")), ["le=1.0"]);
    }
    let error = run(&["stats", &format!("{url}/metrics"), "--metric", "absent", "--interval", "5"], 1).1;
    assert!(error.contains("\"absent\" is unknown"), "{error}");
}

/// Other platforms have no variable that replaces the trusted certificates.
#[cfg(target_os = "linux")]
#[test]
fn tls_needs_a_trusted_certificate() {
    let directory = tempfile::tempdir().unwrap();
    let create_certificate = |name: &str| {
        let [certificate, key] = ["pem", "key"].map(|extension| directory.path().join(name).with_extension(extension));
        let mut command = Command::new("openssl");
        command.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test".split(' '));
        command.args(["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]);
        assert!(command.arg("-out").arg(&certificate).arg("-keyout").arg(&key).output().unwrap().status.success());
        (certificate, key)
    };
    let ((certificate, key), (other_certificate, _)) = (create_certificate("server"), create_certificate("other"));
    let (_exporter, url) = start_exporter(&[&certificate, &key]);
    let poll_trusting = |url: &str, trusted: &Path| {
        let mut command = costgraph(&["stats", url, "--for", "1.5", "--metric", "queue_bytes"]);
        let output = command.env("SSL_CERT_FILE", trusted).env_remove("SSL_CERT_DIR").output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let (is_success, output) = poll_trusting(&url, &certificate);
    assert!(is_success && output.contains("queue=in"), "{output}");
    for (url, trusted) in [(url.clone(), other_certificate), (url.replace("127.0.0.1", "localhost"), certificate)] {
        let (is_success, output) = poll_trusting(&url, &trusted);
        assert!(!is_success && output.contains("certificate"), "{output}");
    }
}

#[test]
fn credentials_reach_no_output() {
    let (_exporter, url) = start_exporter(&[]);
    let url = url.replace("://", "://SECRETUSER:SECRETWORD@") + "/metrics?name[]=queue_bytes&token=SECRETKEY";
    let directory = tempfile::tempdir().unwrap();
    let (board, invalid_url) = (directory.path().join("board.toml"), url.replace("127.0.0.1:", "127.0.0.1:x"));
    write_board(&board, &url);
    let profile = crate::testdata("ghc/cache-hy.hp");
    for (arguments, status) in [
        (&["export", &url, "--for", "1", "-o", "a.html", "--save-log", "a.history"][..], 0),
        (&["export", &url, "--for", "1", "-o", "a.hp"], 0),
        (&["export", "board.toml", "--for", "1", "-o", "board.html"], 0),
        (&["stats", &url, "--for", "0.3", "--metric", "absent"], 1),
        (&["stats", &invalid_url], 2),
        (&["relay", &url, &url], 2),
        (&["board", "board.toml", "add", &url], 1),
        (&["board", "board.toml", "add", profile.to_str().unwrap()], 0),
        (&["export", "board.toml", &url, "--for", "1", "-o", "lent.html"], 0),
        (&["export", "board.toml", &url.replace("/metrics", "/other"), "--for", "1", "-o", "lent.html"], 2),
    ] {
        let output = costgraph(arguments).current_dir(&directory).env("RUST_LOG", "trace").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(status) && !text.contains("SECRET"), "{arguments:?}: {text}");
    }
    for name in ["a.html", "a.history", "a.hp", "board.html", "lent.html", "board.toml"] {
        let text = fs::read_to_string(directory.path().join(name)).unwrap();
        assert!(text.contains("127.0.0.1") && text.contains("queue") && !text.contains("SECRET"), "{name}");
    }
}

/// On Linux, 0.0.0.0 is not a loopback address, but reaches the test's own listener.
#[cfg(target_os = "linux")]
#[test]
fn board_asks_before_it_contacts_a_host() {
    let (listener, directory) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    listener.set_nonblocking(true).unwrap();
    let (server, board) =
        (format!("0.0.0.0:{}", listener.local_addr().unwrap().port()), directory.path().join("board.toml"));
    let arguments = ["export", "board.toml", "--for", "0.5", "-o", "board.html"];
    let export = |options: &[&str]| {
        let output = costgraph(&[&arguments, options].concat()).current_dir(&directory).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    let answer_on_terminal = |answer: &str| {
        let line = format!("'{}' {}", env!("CARGO_BIN_EXE_costgraph"), arguments.join(" "));
        let mut command = Command::new("sh");
        command.args(["-c", r#"echo "$0" | script -qec "$1" /dev/null"#, answer, &line]);
        String::from_utf8(command.current_dir(&directory).output().unwrap().stdout).unwrap()
    };
    fs::write(&board, format!("format = 'costgraph board'\nversion = 1\nruns = ['tcp://{server}']\n")).unwrap();
    assert!(export(&[]).contains("--allow-host 0.0.0.0"));
    write_board(&board, &format!("http://{server}/metrics"));
    assert!(export(&["--allow-host", "other"]).contains("--allow-host 0.0.0.0"));
    assert!(answer_on_terminal("n").contains("reads from 0.0.0.0. Connect?"));
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

    export(&["--allow-host", "0.0.0.0"]);
    listener.accept().unwrap();
    answer_on_terminal("y");
    listener.accept().unwrap();
}
