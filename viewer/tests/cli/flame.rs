//! `--view`, the options of a flame graph, and `stats --callers`.

use serde_json::json;

use crate::{json, run};

/// Exports to a file with `extension`, and returns its contents.
#[track_caller]
fn export(args: &[&str], extension: &str) -> String {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out").with_extension(extension);
    run(&[&["export", "-o", path.to_str().unwrap()], args].concat(), 0);
    String::from_utf8_lossy_owned(std::fs::read(path).unwrap())
}

fn is_flame_graph(svg: &str) -> bool {
    svg.contains(r#"class="frame""#)
}

#[test]
fn flame_graph_is_the_default_for_one_sample_with_stacks() {
    let cases: [(&[&str], bool); 8] = [
        (&["folded/context.folded"], true),
        (&["callgrind/context.callgrind"], true),
        (&["folded/context.folded", "--view", "graph"], false),
        (&["folded/context.folded", "--mode", "percent"], false),
        (&["callgrind/imaging.cachegrind"], false),
        (&["perf/imaging.perf"], false),
        (&["perf/imaging.perf", "--view", "flame"], true),
        (&["perf/imaging.perf", "--inverted"], true),
    ];
    for (args, expected) in cases {
        assert_eq!(is_flame_graph(&export(args, "svg")), expected, "{args:?}");
    }
    assert!(export(&["folded/context.folded"], "csv").contains("C2"));
}

#[test]
fn first_picture_names_the_planted_hotspot() {
    for (file, function) in
        [("pprof/orders-labels.pb.gz", "main.isDuplicate"), ("v8/catalog.cpuprofile", "findRelated")]
    {
        assert!(export(&[file], "svg").contains(&format!(">{function}")), "{file}");
    }
}

#[test]
fn every_picture_format_is_written() {
    for (extension, signature) in [("png", "PNG"), ("pdf", "%PDF"), ("eps", "EPSF"), ("html", "data-function=\"main\"")]
    {
        assert!(export(&["folded/context.folded"], extension).contains(signature), "{extension}");
    }
}

#[test]
fn heading_says_how_the_tree_was_derived() {
    let cases: [(&[&str], &str); 5] = [
        (&["callgrind/context.callgrind"], "estimate from caller-callee pairs"),
        (&["folded/context.folded", "--callers", "B"], "callers above, callees below"),
        (&["folded/context.folded", "--search", "^MAIN$"], "matched 100.0%"),
        (&["folded/imaging-run1.folded", "folded/imaging-run4.folded"], "imaging-run1.folded → imaging-run4.folded"),
        (&["perf/imaging.perf", "--baseline", "0..0.02", "--from", "0.03"], "baseline scaled to the same length"),
    ];
    for (args, expected) in cases {
        assert!(export(args, "svg").contains(expected), "{args:?}");
    }
}

#[test]
fn impossible_flame_graphs_are_refused_with_the_cause() {
    let directory = tempfile::tempdir().unwrap();
    let cases: [(&[&str], &str, i32, &str); 5] = [
        (&["ghc/cache-hy.hp", "--view", "flame"], "svg", 1, "has no stacks"),
        (&["folded/context.folded", "--callers", "absent"], "svg", 1, "no function in this profile"),
        (&["folded/context.folded", "--view", "flame"], "csv", 2, "cannot hold a flame graph"),
        (&["folded/context.folded", "--view", "graph", "--inverted"], "svg", 2, "do not apply to --view graph"),
        (&["perf/imaging.perf", "--baseline", "2..1"], "svg", 2, "ascending order"),
    ];
    for (args, extension, status, expected) in cases {
        let path = directory.path().join("out").with_extension(extension);
        let (_, error) = run(&[&["export", "-o", path.to_str().unwrap()], args].concat(), status);
        assert!(error.contains(expected) && !path.exists(), "{args:?}: {error}");
    }
}

#[test]
fn stats_lists_callers_with_recursion_counted_once() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "main;f;g;f 5\nmain;k;f 2\nmain 3\n").unwrap();
    let args = ["stats", file.path().to_str().unwrap(), "--callers", "f"];
    let expected = json!({
        "function": "f",
        "inclusive": 7.0,
        "callers": [{ "function": "main", "cost": 5.0 }, { "function": "k", "cost": 2.0 }],
        "callees": [{ "function": "g", "cost": 5.0 }],
        "is_estimate": false,
    });
    assert_eq!(json(&args)["calls"], expected);
    assert!(run(&args, 0).0.contains("callers\n         5  50.0%  main\n         2  20.0%  k\n"));
}
