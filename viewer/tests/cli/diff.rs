use std::process::Stdio;

use crate::{costgraph, json, run};

const BEFORE: &str = "ghc/lazyfold-before-hc.hp";
const AFTER: &str = "ghc/lazyfold-after-hc.hp";

/// A heap profile of one sample.
fn write_heap_profile(costs: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let header = "JOB \"x\"\nDATE \"today\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"";
    std::fs::write(&file, format!("{header}\nBEGIN_SAMPLE 1\n{costs}\nEND_SAMPLE 1\n")).unwrap();
    file
}

#[test]
fn json_peaks_match_stats_and_are_sorted_by_change() {
    let diff = json(&["diff", BEFORE, AFTER]);
    let centres = diff["centres"].as_array().unwrap();
    for (side, file) in [("before", BEFORE), ("after", AFTER)] {
        let stats = json(&["stats", file]);
        assert_eq!(diff["total"][side], stats["max_total"]);
        for centre in centres {
            let listed = stats["centres"].as_array().unwrap().iter().find(|other| other["name"] == centre["name"]);
            assert_eq!(centre[side], listed.map_or(0.0.into(), |listed| listed["max"].clone()), "{centre}");
        }
    }
    assert!(centres.is_sorted_by_key(|centre| -centre["change"].as_f64().unwrap().abs()));
    // GHC numbers the same stack differently in the two runs.
    assert!(centres.iter().any(|centre| centre["name"] == "PINNED" && centre["verdict"] == "unchanged"));
}

#[test]
fn the_table_lists_what_changed() {
    let files =
        [write_heap_profile("kept\t60\nup\t30\ngone\t10"), write_heap_profile("kept\t60\nup\t45\nnew\u{1b}[2J\t5")];
    let [before, after] = files.each_ref().map(|file| file.path().to_str().unwrap());
    let (table, _) = run(&["diff", before, after], 0);
    let rows: Vec<_> =
        table.lines().skip(3).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "100 B 110 B +10 B +10.0% (total)",
        "30 B 45 B +15 B +50.0% up",
        "10 B 0 B -10 B vanished gone",
        "0 B 5 B +5 B appeared new [2J",
        "",
        "1 grew, 0 shrank, 1 appeared, 1 vanished, 1 unchanged",
    ];
    assert_eq!(rows, expected);

    run(&["diff", before, after, "--fail-over", "10"], 0);
    run(&["diff", after, before, "--fail-over", "0"], 0);
    let (table, error) = run(&["diff", before, after, "--fail-over", "9.9%"], 1);
    assert!(table.contains("(total)") && error.contains("from 100 B to 110 B"), "{table}{error}");
}

#[test]
fn gate_applies_when_stdout_is_closed() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut diff = costgraph(&["diff", AFTER, BEFORE, "--fail-over", "5"]);
    assert_eq!(diff.stdout(writer).stderr(Stdio::null()).status().unwrap().code(), Some(1));
}

#[test]
fn invalid_inputs_and_limits_are_rejected() {
    let (_, error) = run(&["diff", BEFORE, "ghc/cases/no-census.hp", "--fail-over", "5"], 1);
    assert!(error.contains("no-census.hp has no samples"), "{error}");
    assert!(run(&["diff", BEFORE, "absent.hp"], 1).1.contains("absent.hp"));
    for limit in ["-1", "nan", "lots"] {
        run(&["diff", BEFORE, AFTER, "--fail-over", limit], 2);
    }
    run(&["diff", "-", "-"], 2);
}

#[test]
fn amounts_are_compared_by_sum() {
    let args = ["diff", "perf/imaging-dwarf.perf", "perf/imaging.perf"];
    let stats = json(&["stats", args[2]]);
    assert_eq!(json(&args)["total"]["after"], stats["sum"]);
    assert_eq!(json(&[&args[..], &["--by", "peak"]].concat())["total"]["after"], stats["max_total"]);
}

#[test]
fn run_of_any_format_equals_itself() {
    let files = [
        "callgrind/imaging-run1.callgrind",
        "csv/ledger-memstats.csv",
        "dtrace-log/words.log",
        "folded/wordindex.folded",
        "ghc/server-hT.eventlog",
        "massif/imaging.massif",
        "perf/imaging.perf",
        "pprof/ledger-heap.pb.gz",
    ];
    for file in files {
        let diff = json(&["diff", file, file, "--fail-over", "0"]);
        let centres = diff["centres"].as_array().unwrap();
        assert!(!centres.is_empty() && centres.iter().all(|centre| centre["verdict"] == "unchanged"), "{file}");
    }
    let (_, error) = run(&["diff", files[5], files[6]], 1);
    assert!(error.contains("imaging.massif") && error.contains("in bytes"), "{error}");
}

#[test]
fn filters_apply_to_both_runs_and_to_the_limit() {
    let args = ["diff", "ghc/cache-fixed-hy.hp", "ghc/cache-hy.hp", "--fail-over", "5"];
    run(&args, 0);
    run(&[&args[..], &["--only", "^Audit$"]].concat(), 1);
    let modules =
        json(&["diff", "ghc/server-hT.hp", "ghc/server-killed.hp", "--group", "module", "--hide", "^[^.]*$|^GHC"]);
    let mut names: Vec<_> =
        modules["centres"].as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["Data.Dynamic", "Data.IntMap.Internal"]);
    run(&["diff", BEFORE, AFTER, "--only", "("], 2);
}

/// Runs `diff` on two files with these contents, and returns its standard output and error.
#[track_caller]
fn run_diff(contents: [&str; 2], options: &[&str], expected_status: i32) -> (String, String) {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["before", "after"].map(|name| directory.path().join(name).to_str().unwrap().to_owned());
    paths.iter().zip(contents).for_each(|(path, text)| std::fs::write(path, text).unwrap());
    run(&[&["diff", &paths[0], &paths[1]], options].concat(), expected_status)
}

#[test]
fn the_gate_fails_when_cpu_time_doubles() {
    let format_run = |sample_count| -> String {
        (0..sample_count).map(|second| format!("p 1 {second}.000000: 1000 cpu-clock:\n\t4 work (/p)\n\n")).collect()
    };
    assert!(run_diff([&format_run(200), &format_run(400)], &["--fail-over", "5"], 1).0.contains("+100.0%"));
}

#[test]
fn the_dumps_of_a_run_are_summed() {
    let parts = "part: 1\nevents: Ir\nfn=f\n1 60\npart: 2\nevents: Ir\nfn=f\n1 60\n";
    assert!(run_diff(["events: Ir\nfn=f\n1 100\n", parts], &["--fail-over", "5"], 1).0.contains("+20.0%"));
}

#[test]
fn both_runs_use_one_metric() {
    let runs = ["events: A B\nfn=f\n1 10 500\n", "events: B A\nfn=f\n1 500 10\n"];
    assert!(run_diff(runs, &["--fail-over", "0"], 0).0.contains("(metric A)"));
    let unrelated = ["events: In_(bytes)\nfn=f\n1 1\n", "events: Out_(bytes)\nfn=f\n1 1\n"];
    assert!(run_diff(unrelated, &[], 1).1.contains("neither metric is in every run"));
}

#[test]
fn both_runs_use_one_clock_rate_and_one_folding() {
    let args = ["diff", "dtrace-log/solver-run1.log", "dtrace-log/solver-run4.log"];
    let percent = |options: &[&str]| json(&[&args, options].concat())["total"]["percent"].as_f64().unwrap();
    assert!(percent(&[]) > 5.0 && (percent(&["--wall-time", "2"]) - percent(&[])).abs() < 1e-6);

    let runs = ["m;big 1000\nm;f 1\nm;x 1\nm;y 1\n", "m;big 1000\nm;f 200\nm;x 1\nm;y 1\n"];
    assert!(run_diff(runs, &["--fold", "5"], 0).0.ends_with("1 grew, 0 shrank, 0 appeared, 0 vanished, 2 unchanged\n"));
}

#[test]
fn the_gate_fails_when_it_cannot_be_evaluated() {
    const RUN: &str = "JOB \"x\"\nBEGIN_SAMPLE 1\nLeak\t9\nEND_SAMPLE 1\n";
    let crashed = format!("{RUN}BEGIN_SAMPLE 2\nLeak\t9\n");
    for (after, options, expected) in [
        (crashed.as_str(), &[][..], "after is truncated"),
        ("JOB \"x\"\nBEGIN_SAMPLE 1\nLeak\t0\nEND_SAMPLE 1\n", &[], "after has no costs"),
        (RUN, &["--only", "leak"], "matches no centre"),
        (RUN, &["--only", "Leak", "--only", "typo"], "\"typo\" matches no centre"),
    ] {
        run_diff([RUN, after], options, 0);
        let (_, error) = run_diff([RUN, after], &[options, &["--fail-over", "5"]].concat(), 1);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn json_has_every_warning_on_standard_error() {
    let args = ["diff", "ghc/cases/cut-mid-sample.hp", "ghc/cache-hy.hp", "--only", "Audit"];
    let (_, error) = run(&args, 0);
    let mut printed: Vec<_> = error.lines().filter_map(|line| line.strip_prefix("costgraph: warning: ")).collect();
    let mut listed: Vec<String> = serde_json::from_value(json(&args)["warnings"].take()).unwrap();
    printed.sort_unstable();
    listed.sort_unstable();
    assert!(printed.len() >= 2, "{error}");
    assert_eq!(listed, printed);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let format_run = |unit| format!("JOB \"x\"\nVALUE_UNIT \"{unit}\"\nBEGIN_SAMPLE 1\n\u{9b}2J\t9\nEND_SAMPLE 1\n");
    let (escape, bytes) = (format_run("\u{1b}[4m"), format_run("bytes"));
    for (after, options, status) in [(&bytes, &[][..], 1), (&escape, &[], 0), (&escape, &["--json"], 0)] {
        let (output, error) = run_diff([&escape, after], options, status);
        assert!(!(output + &error).contains(['\u{1b}', '\u{9b}']), "{options:?}");
    }
}
