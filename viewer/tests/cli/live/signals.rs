use std::{fs, net::UdpSocket, process::Command, thread, time::Duration};

use super::{BackgroundProcess, send_signal};
use crate::{costgraph, json};

fn send_datagram(address: &str, lines: &str) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.send_to(lines.as_bytes(), address.trim_start_matches("udp://")).unwrap();
}

#[test]
fn log_is_saved_on_hangup_and_termination_even_if_the_signal_is_repeated() {
    for signal in ["HUP", "TERM"] {
        for command in [&["stats"][..], &["relay", "-p", "0"]] {
            let directory = tempfile::tempdir().unwrap();
            let log = directory.path().join("x.log");
            let mut process =
                BackgroundProcess::start(costgraph(command).args(["udp://127.0.0.1:0", "--save-log"]).arg(&log));
            send_datagram(&process.wait_for_stderr_line("Listening"), "rows:250|c");
            send_signal(signal, process.child.id());
            send_signal(signal, process.child.id());
            process.wait_for_exit();
            assert_eq!(json(&["stats", log.to_str().unwrap()])["centres"][0]["sum"], 250.0, "{signal} {command:?}");
        }
    }
}

#[test]
fn hangup_stays_ignored_under_nohup() {
    let mut command = Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_costgraph"), "stats", "udp://127.0.0.1:0", "--json"]);
    let mut stats = BackgroundProcess::start(&mut command);
    let address = stats.wait_for_stderr_line("Listening");
    send_signal("HUP", stats.child.id());
    thread::sleep(Duration::from_millis(300));
    send_datagram(&address, "rows:250|c");
    assert_eq!(stats.interrupt().wait_for_json()["centres"][0]["sum"], 250.0);
}

#[test]
fn hangup_during_an_export_leaves_no_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let costs: String = (0..500).map(|centre| format!("c{centre}\t123456789\n")).collect();
    let samples: String = (0..2000).map(|x| format!("BEGIN_SAMPLE {x}\n{costs}END_SAMPLE {x}\n")).collect();
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, format!("JOB \"x\"\n{samples}")).unwrap();
    let mut export =
        BackgroundProcess::start(costgraph(&["export", "-o", "out.csv"]).arg(input.path()).current_dir(&directory));
    let list_entries = || fs::read_dir(&directory).unwrap().map(Result::unwrap);
    while !list_entries().any(|entry| entry.metadata().is_ok_and(|metadata| metadata.len() > 0)) {
        assert!(export.child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(1));
    }
    send_signal("HUP", export.child.id());
    let status = export.wait_for_exit().0;
    let names: Vec<_> = list_entries().map(|entry| entry.file_name()).collect();
    // On a loaded machine the export can finish before the signal is sent.
    assert!(status == Some(1) && names.is_empty() || names == ["out.csv"], "{status:?} {names:?}");
}
