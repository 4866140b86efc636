use std::process::Command;

use serde_json::Value;

use super::BackgroundProcess;
use crate::{costgraph, json, run};

/// Runs `stats` on a free port, and a client that gets the port as its last argument.
fn run_stats(options: &[&str], client: &[&str]) -> Value {
    let mut stats = BackgroundProcess::start(costgraph(&["stats", "udp://127.0.0.1:0", "--json"]).args(options));
    let address = stats.wait_for_stderr_line("Listening");
    let port = address.rsplit(':').next().unwrap();
    assert!(Command::new(client[0]).args(&client[1..]).arg(port).status().unwrap().success());
    stats.interrupt().wait_for_json()
}

fn get_sums(stats: &Value) -> Vec<(&str, f64)> {
    let centres = stats["centres"].as_array().unwrap().iter();
    centres.map(|centre| (centre["name"].as_str().unwrap(), centre["sum"].as_f64().unwrap())).collect()
}

/// Debian's Python, which has the `statsd` package.
const PYTHON: [&str; 3] = [
    "/usr/bin/python3",
    "-c",
    "import statsd, sys
client = statsd.StatsClient('127.0.0.1', int(sys.argv[1]), prefix='shop')
client.timing('query', 250)
client.gauge('queue', 7)
client.gauge('queue', 2, delta=True)
with client.pipeline() as batch:
    for _ in range(500):
        batch.incr('hits', 2)
        batch.timing('render', 1.5)",
];

#[test]
fn statsd_client_is_counted_and_its_log_reopens() {
    let directory = tempfile::tempdir().unwrap();
    let log = directory.path().join("shop.log").into_os_string().into_string().unwrap();
    let counts = run_stats(&["--metric", "count", "--save-log", &log], &PYTHON);
    assert_eq!((get_sums(&counts), &counts["warnings"]), (vec![("shop.hits", 1000.0)], &Value::Array(Vec::new())));
    assert_eq!(json(&["stats", &log, "--metric", "count"]), counts);

    let time = json(&["stats", &log]);
    assert_eq!(get_sums(&time), [("shop.render", 750.0), ("shop.query", 250.0)]);
    assert_eq!(time["y_unit"], "milliseconds");
    assert_eq!(json(&["stats", &log, "--metric", "gauge"])["max_total"], 9.0);
    assert!(run(&["stats", &log], 0).1.contains("--metric gauge has more"));
    assert!(run(&["stats", &log, "--metric", "bytes"], 1).1.contains("gauge"));
}

#[test]
fn failure_to_save_the_log_still_prints_the_statistics() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = costgraph(&["stats", "udp://127.0.0.1:0", "--save-log"]);
    let mut stats = BackgroundProcess::start(command.arg(directory.path().join("x.log")));
    stats.wait_for_stderr_line("Listening");
    directory.close().unwrap();
    let mut stats = stats.interrupt();
    stats.wait_for_stderr_line("x.log");
    let (status, output) = stats.wait_for_exit();
    assert!(status == Some(1) && !output.is_empty());
}

#[test]
fn invalid_options_and_output_paths_are_rejected_before_counting() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("directory.svg")).unwrap();
    for (args, status, cause) in [
        (&["export", "-o", "missing/x.svg"][..], 1, "missing/x.svg"),
        (&["export", "-o", "directory.svg"], 1, "directory.svg"),
        (&["export", "-o", "x.svg", "--metric", "cuont"], 2, "cuont"),
        (&["export", "-o", "same.csv", "--save-log", "directory.svg/../same.csv"], 2, "overwrite the log"),
        (&["stats", "--save-log", "missing/x.log"], 1, "missing/x.log"),
        (&["stats", "--entry", "main"], 2, "stacks"),
        (&["relay", "-p", "0", "--save-log", "missing/x.log"], 1, "missing/x.log"),
    ] {
        // No duration is given, so a command that started counting would not exit.
        let mut process = BackgroundProcess::start(costgraph(args).arg("udp://127.0.0.1:0").current_dir(&directory));
        process.wait_for_stderr_line(cause);
        assert_eq!(process.wait_for_exit().0, Some(status), "{args:?}");
    }
    assert_eq!(std::fs::read_dir(&directory).unwrap().count(), 1);
    run(&["stats", "ghc/cache-hy.hp", "--save-log", "x.log"], 2);
}

#[test]
fn bash_lines_are_counted() {
    let script = r#"for line in 'title build' 'inc files' 'inc files' 'stop never' what; do echo "$line" >/dev/udp/127.0.0.1/$0; done"#;
    let actual = run_stats(&["--slice", "3600"], &["bash", "-c", script]);
    assert_eq!(
        (get_sums(&actual), &actual["title"], &actual["samples"]),
        (vec![("files", 2.0)], &"build".into(), &1.into())
    );
    assert_eq!(actual["warnings"].as_array().unwrap().len(), 2);
}

#[test]
fn no_datagrams_is_not_an_error() {
    assert_eq!(json(&["stats", "udp://127.0.0.1:0", "--for", "0.05"])["samples"], 0);
    run(&["stats", "udp://127.0.0.1"], 2);
}
