use std::{
    io::Write,
    net::{TcpListener, UdpSocket},
};

use super::{BackgroundProcess, create_program};
use crate::{costgraph, json, run};

#[test]
fn late_viewer_gets_the_statistics_of_the_file() {
    let directory = create_program(&format!("cat '{}' >prog.hp; exit 3", crate::testdata("ghc/cache-hc.hp").display()));
    let dir = directory.path().to_str().unwrap();
    let mut relay =
        BackgroundProcess::start(&mut costgraph(&["relay", "-p", "0", "-e", "./prog", "-d", dir, "--", "x"]));
    let address = relay.wait_for_stderr_line("Serving");
    assert!(address.starts_with("tcp://127.0.0.1:"));
    relay.wait_for_stderr_line("prog exited with status 3");
    let (mut actual, expected) = (json(&["stats", &address]), json(&["stats", "ghc/cache-hc.hp"]));
    actual["format"] = "hp".into();
    assert_eq!(actual, expected);
    assert_eq!(relay.interrupt().wait_for_exit().0, Some(3));
}

#[test]
fn viewer_keeps_its_samples_when_the_relay_is_killed() {
    let mut relay = BackgroundProcess::start(&mut costgraph(&["relay", "-p", "0", "ghc/cases/cut-mid-sample.hp"]));
    let mut second = BackgroundProcess::start(&mut costgraph(&[
        "relay",
        "-p",
        "0",
        "-s",
        &relay.wait_for_stderr_line("Serving")[6..],
    ]));
    let address = second.wait_for_stderr_line("Serving");
    let expected = json(&["stats", "ghc/cases/cut-mid-sample.hp"]);
    let has_samples = || {
        let output = costgraph(&["stats", &address, "--json", "--for", "0.2"]).output().unwrap().stdout;
        serde_json::from_slice(&output).is_ok_and(|actual: serde_json::Value| actual["samples"] == expected["samples"])
    };
    assert!((0..100).any(|_| has_samples()));
    drop(relay);
    second.wait_for_stderr_line("The connection to the relay");

    let mut stats = BackgroundProcess::start(&mut costgraph(&["stats", &address, "--json"]));
    stats.wait_for_stderr_line("The connection to the relay");
    second.interrupt().wait_for_exit();
    let actual = stats.interrupt().wait_for_json();
    assert_eq!(actual["centres"], expected["centres"]);
}

#[test]
fn once_ends_with_the_program() {
    let directory = create_program("exit 4");
    let (_, error) = run(&["relay", "-p", "0", "--once", "--", directory.path().join("prog").to_str().unwrap()], 4);
    assert!(error.contains("no samples"), "{error}");
}

#[test]
fn port_in_use_starts_no_program_and_a_silent_server_is_an_error() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, directory) = (listener.local_addr().unwrap().port().to_string(), create_program("touch started"));
    let (_, error) = run(&["relay", "-p", &port, "-d", directory.path().to_str().unwrap(), "--", "./prog"], 1);
    assert!(error.contains("cannot listen on 127.0.0.1:") && !directory.path().join("started").exists(), "{error}");
    run(&["relay"], 2);
    run(&["relay", "a.hp", "--", "prog"], 2);

    std::thread::spawn(move || listener.incoming().take(100).for_each(drop));
    let (_, error) = run(&["stats", &format!("tcp://127.0.0.1:{port}")], 1);
    assert!(error.contains(&format!("error: tcp://127.0.0.1:{port}: ")), "{error}");
}

#[test]
fn keep_bounds_the_history() {
    let mut relay = BackgroundProcess::start(&mut costgraph(&["relay", "-p", "0", "--keep", "0.5", "ghc/cache-hy.hp"]));
    let actual = json(&["stats", &relay.wait_for_stderr_line("Serving"), "--for", "2"]);
    // Retention drops whole blocks of 64 from the 198 samples.
    assert_eq!((&actual["samples"], &actual["to"]), (&70.into(), &json(&["stats", "ghc/cache-hy.hp"])["to"]));
}

#[test]
fn every_metric_is_relayed() {
    let mut relay =
        BackgroundProcess::start(&mut costgraph(&["relay", "-p", "0", "--slice", "0.01", "udp://127.0.0.1:0"]));
    let (address, udp_address) = (relay.wait_for_stderr_line("Serving"), relay.wait_for_stderr_line("Listening"));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let wait_for_sum = |metric: &str, expected: f64| {
        let has_sum = || {
            let output =
                costgraph(&["stats", &address, "--json", "--for", "0.2", "--metric", metric]).output().unwrap();
            serde_json::from_slice(&output.stdout)
                .is_ok_and(|stats: serde_json::Value| stats["centres"][0]["sum"] == expected)
        };
        assert!((0..100).any(|_| has_sum()), "{metric}");
    };
    socket.send_to(b"rows:250|c", &udp_address["udp://".len()..]).unwrap();
    wait_for_sum("count", 250.0);
    socket.send_to(b"query:5|ms", &udp_address["udp://".len()..]).unwrap();
    wait_for_sum("time", 5.0);
    wait_for_sum("count", 250.0);
}

#[test]
fn standard_input_is_drained_after_a_parse_error() {
    let (stdin, mut producer) = std::io::pipe().unwrap();
    let mut relay = BackgroundProcess::start_with_stdin(&mut costgraph(&["relay", "-p", "0", "-"]), stdin.into());
    producer.write_all(b"JOB \"x\"\nDATE \"\"\nstray\n").unwrap();
    relay.wait_for_stderr_line("line 3");
    producer.write_all(&vec![b'\n'; 20 << 20]).unwrap();
    assert_eq!(relay.interrupt().wait_for_exit().0, Some(1));
}
