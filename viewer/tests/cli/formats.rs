//! Other profilers' files, drill-down and trends, through the binary.

use serde_json::Value;

use crate::{json, run};

const CPU_RUNS: [&str; 4] = [
    "pprof/ledger-cpu-run1.pb.gz",
    "pprof/ledger-cpu-run2.pb.gz",
    "pprof/ledger-cpu-run3.pb.gz",
    "pprof/ledger-cpu-run4.pb.gz",
];

#[track_caller]
fn find_centre<'a>(stats: &'a Value, name: &str) -> &'a Value {
    stats["centres"].as_array().unwrap().iter().find(|centre| centre["name"] == name).unwrap()
}

fn collect_names(stats: &Value) -> Vec<&str> {
    stats["centres"].as_array().unwrap().iter().map(|centre| centre["name"].as_str().unwrap()).collect()
}

#[test]
fn centres_have_inclusive_costs_and_callers_are_listed() {
    let stats = json(&["stats", "folded/context.folded"]);
    assert_eq!([&find_centre(&stats, "is_even")["sum"], &find_centre(&stats, "is_even")["inclusive"]], [16.0, 25.0]);
    assert_eq!([&find_centre(&stats, "B")["sum"], &find_centre(&stats, "B")["inclusive"]], [0.0, 87.0]);
    assert_eq!(find_centre(&json(&["stats", "callgrind/context.callgrind"]), "is_odd")["calls"], 3.0);
    assert!(json(&["stats", "ghc/pair-cache-hc.eventlog"])["centres"][0]["inclusive"].is_null());
}

#[test]
fn selection_options_are_applied() {
    let stats = |options: &[&str]| json(&[&["stats", "perf/context-header.perf"], options].concat());
    assert_eq!(collect_names(&stats(&["--entry", "A2"])), ["C1", "A2", "B"]);
    assert_eq!(collect_names(&stats(&["--entry", "A2", "--hide", "^B$"])), ["C1", "A2"]);
    assert_eq!(collect_names(&stats(&["--split", "main", "--split", "is_even"])), ["is_odd", "is_even (self)"]);
    assert_eq!(collect_names(&stats(&["--group", "library"])), ["context", "libc.so.6"]);
    assert_eq!(collect_names(&stats(&["--inclusive", "--library", "demo"]))[..2], ["main", "B"]);
    assert_eq!(json(&["stats", "pprof/ledger-heap.pb.gz", "--metric", "alloc_objects"])["metric"], "alloc_objects");
    assert!(run(&["stats", "perf/imaging.perf", "--entry", "blur"], 1).1.contains("\"gaussian_blur\""));
    run(&["stats", "perf/imaging.perf", "--library", "("], 2);
}

#[test]
fn clock_converts_ticks_and_removes_the_warning() {
    let file = "dtrace-log/solver-run1.log";
    assert!(run(&["stats", file], 0).1.contains("gigaticks"));
    assert_eq!(run(&["stats", file, "--clock-hz", "2e9"], 0).1, "");
    assert_eq!(json(&["stats", file, "--wall-time", "3"])["y_unit"], "seconds");
    run(&["stats", file, "--wall-time", "3", "--clock-hz", "1"], 2);
}

#[test]
fn the_hot_path_leads_to_its_source() {
    let (text, _) = run(&["stats", "callgrind/context.callgrind", "--hot-path", "--source-dir", "programs"], 0);
    assert!(text.contains("estimated") && text.contains("C2 in context.c"), "{text}");
    assert!(text.lines().any(|line| line.contains("62.8%") && line.contains("sink += 2")), "{text}");
    assert!(run(&["stats", "ghc/cache-hy.hp", "--hot-path"], 1).1.contains("no stacks"));
}

#[test]
fn a_trend_shows_the_run_that_regressed() {
    let trend = json(&[&["stats", "--trend"][..], &CPU_RUNS].concat());
    assert_eq!(find_centre(&trend, "main.audit")["by_run"], serde_json::json!([8e7, 9e7, 25e7, 33e7]));
    assert_eq!(trend["runs"][2]["name"], "ledger-cpu-run3");
    assert!(run(&[&["stats"][..], &CPU_RUNS].concat(), 2).1.contains("--trend"));
}

#[test]
fn diff_finds_what_grew_in_every_format() {
    for (before, after, grown) in [
        (CPU_RUNS[0], CPU_RUNS[3], "main.audit"),
        ("callgrind/imaging-run1.callgrind", "callgrind/imaging-run4.callgrind", "gaussian_blur"),
        ("folded/imaging-run1.folded", "folded/imaging-run4.folded", "gaussian_blur"),
        ("dtrace-log/solver-run1.log", "dtrace-log/solver-run4.log", "Grid.relax(int)"),
        ("massif/imaging-bytes-stacks.massif", "massif/imaging.massif", "image_new"),
        ("perf/imaging-dwarf.perf", "perf/imaging.perf", "gaussian_blur"),
    ] {
        assert!(collect_names(&json(&["diff", before, after]))[0].ends_with(grown), "{before}");
        let by = if before.starts_with("perf") { "sum" } else { "peak" };
        assert!(collect_names(&json(&["diff", before, after, "--by", by]))[0].ends_with(grown), "{before}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_gzip_bomb_is_refused_within_a_gigabyte_and_a_minute() {
    // Two GiB that start like a pprof profile, which is held in memory.
    let script = r#"{ printf '\n'; head -c 1048575 /dev/zero; } | gzip >one.gz
        yes one.gz | head -n 2048 | xargs cat >bomb.gz
        ulimit -d 1000000; ulimit -t 60; exec "$0" stats bomb.gz"#;
    let directory = tempfile::tempdir().unwrap();
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_costgraph")]).current_dir(&directory).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && error.contains("bomb.gz: the gzip data decompresses to more than the limit"),
        "{error}"
    );
}

#[test]
fn exported_csv_round_trips() {
    let directory = tempfile::tempdir().unwrap();
    let out = directory.path().join("out.csv");
    let out = out.to_str().unwrap();
    let trend = [&["--trend"][..], &CPU_RUNS].concat();
    for sources in [
        &["ghc/cases/names-markup.hp"][..],
        &["csv/ledger-memstats.csv"],
        &["massif/wordindex.massif"],
        &["folded/context.folded"],
        &trend,
    ] {
        run(&[&["export", "-o", out], sources].concat(), 0);
        let (expected, found) = (json(&[&["stats"], sources].concat()), json(&["stats", out]));
        assert_eq!(
            [&found["samples"], &found["sum"], &found["to"]],
            [&expected["samples"], &expected["sum"], &expected["to"]],
            "{sources:?}"
        );
        for name in collect_names(&found) {
            assert_eq!(find_centre(&found, name)["max"], find_centre(&expected, name)["max"], "{sources:?}");
        }
    }
}

#[test]
fn a_long_trend_reports_the_change_between_the_columns_shown() {
    let directory = tempfile::tempdir().unwrap();
    let paths = (1..=12).map(|run| {
        let path = directory.path().join(format!("heap{run}.hp"));
        std::fs::write(&path, format!("JOB \"x\"\nVALUE_UNIT \"bytes\"\nBEGIN_SAMPLE 1\nheap\t{run}0\nEND_SAMPLE 1\n"))
            .unwrap();
        path.to_str().unwrap().to_owned()
    });
    let paths: Vec<_> = paths.collect();
    let args: Vec<_> = ["stats", "--trend"].into_iter().chain(paths.iter().map(String::as_str)).collect();
    let (table, _) = run(&args, 0);
    assert!(table.contains("12 runs, peak total 120 B") && table.contains("+140.0%  heap"), "{table}");
}

#[test]
fn a_trend_leaves_out_an_unreadable_run_and_fails() {
    let (output, error) = run(&["stats", "--json", "--trend", CPU_RUNS[0], "absent.pb", CPU_RUNS[1]], 1);
    let trend: Value = serde_json::from_str(&output).unwrap();
    assert!(trend["samples"] == 2 && error.contains(trend["warnings"][0].as_str().unwrap()), "{output}{error}");
}

#[test]
fn many_runs_with_distinct_centres_are_listed_sparsely() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let parts: String = (0..1500).map(|part| format!("part: {part}\nevents: A\nfn=f{part}\n1 7\n")).collect();
    std::fs::write(&file, parts).unwrap();
    let stats = json(&["stats", file.path().to_str().unwrap()]);
    assert_eq!(find_centre(&stats, "f9")["by_run_sparse"], serde_json::json!([[9, 7.0]]));
    assert!(find_centre(&stats, "f9")["by_run"].is_null());
}
