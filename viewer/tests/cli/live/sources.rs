use std::{fs::File, io::Write, process::Stdio, time::Duration};

use costgraph_core::{Unit, live::Source};
use serde_json::Value;

use super::BackgroundProcess;
use crate::{costgraph, json, run, testdata};

#[test]
fn standard_input_gives_the_statistics_of_the_file() {
    for file in ["ghc/cache-hy.hp", "ghc/cases/cut-mid-line.hp", "ghc/cases/out-of-order.hp"] {
        let output = costgraph(&["stats", "-", "--json"]).stdin(File::open(testdata(file)).unwrap()).output().unwrap();
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), json(&["stats", file]));
    }
    assert!(run(&["stats", "-"], 1).1.contains("standard input: "));
}

#[test]
fn open_pipe_is_read_for_the_given_duration() {
    let mut command = costgraph(&["stats", "-", "--json", "--for", "1"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&std::fs::read(testdata("ghc/cases/marks.hp")).unwrap()).unwrap();
    let actual: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(actual, json(&["stats", "ghc/cases/marks.hp"]));
}

#[test]
fn file_is_followed_for_the_given_duration() {
    assert_eq!(json(&["stats", "ghc/cache-hy.hp", "--for", "0.001"]), json(&["stats", "ghc/cache-hy.hp"]));
    assert!(run(&["stats", "absent.hp", "--for", "0.05"], 1).1.contains("absent.hp"));
    assert!(run(&["stats", "ghc"], 1).1.contains("ghc: "));
    run(&["stats", "ghc/cache-hy.hp", "--for", "0"], 2);
}

#[test]
fn rows_of_an_open_pipe_reach_a_viewer_as_they_arrive() {
    let mut relay = BackgroundProcess::start_with_stdin(&mut costgraph(&["relay", "-p", "0", "-"]), Stdio::piped());
    let (mut input, address) = (relay.child.stdin.take().unwrap(), relay.wait_for_stderr_line("Serving"));
    let viewer = Source::open(address.parse().unwrap(), || {});
    for (row_count, text) in (1..).zip(["free cache\n10 1\n", "20 2\n", "free cache\n30 3\n"]) {
        input.write_all(text.as_bytes()).unwrap();
        let get_total = || viewer.lock().document.profile.last().map(|sample| sample.total);
        assert!(viewer.wait_until(Duration::from_secs(60), || get_total() == Some(11.0 * f64::from(row_count))));
    }
    let profile = viewer.close().document.profile;
    assert_eq!((profile.len(), profile.meta.x_unit), (3, Unit::Seconds));
}

#[cfg(target_os = "linux")]
#[test]
fn vmstat_rows_get_their_time_of_arrival() {
    let mut vmstat = BackgroundProcess::start(std::process::Command::new("vmstat").args(["1", "4"]));
    let output = costgraph(&["stats", "-", "--json"]).stdin(vmstat.child.stdout.take().unwrap()).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["samples"], &report["x_unit"]), (&4.into(), &"seconds".into()));
    assert!(
        report["warnings"] == Value::Array(Vec::new()) && report["centres"].to_string().contains("\"free\""),
        "{report}"
    );
}
