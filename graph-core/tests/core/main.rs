//! Tests of `costgraph-core`, in one binary so that they link once.
#![allow(clippy::unwrap_used)]

mod analysis;
mod animation;
mod colors;
mod controller;
mod expected;
mod export;
mod feed;
mod flame;
mod formats;
mod harness;
mod hp;
mod layout;
mod live;
mod memory;
mod profile;
mod readings;
mod stacks;
mod units;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(path)
}

/// The files of a test data directory that have `extension`, sorted.
fn list_testdata_files(directory: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(testdata(directory)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.extension().is_some_and(|actual| actual == extension)).collect();
    files.sort();
    assert!(!files.is_empty(), "no .{extension} files in {directory}");
    files
}

/// Every sample profile, of every format.
fn list_sample_files() -> Vec<PathBuf> {
    let directories = [
        "ghc",
        "ghc/cases",
        "callgrind",
        "csv",
        "dtrace-log",
        "folded",
        "massif",
        "ghc-json",
        "heaptrack",
        "perf",
        "pprof",
        "speedscope",
        "v8",
    ];
    let list_files = |directory: &str| {
        let expected = std::fs::read(testdata(directory).join("expected.json")).unwrap();
        let expected: serde_json::Map<_, _> = serde_json::from_slice(&expected).unwrap();
        expected.keys().map(|name| testdata(directory).join(name)).collect::<Vec<_>>()
    };
    directories.into_iter().flat_map(list_files).collect()
}

fn create_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, description: &str) {
    assert!(
        (actual - expected).abs() <= 1e-9 * expected.abs().max(1e-3),
        "{description}: actual {actual}, expected {expected}"
    );
}

/// Each sample's x and its costs by name, sorted.
fn collect_samples(profile: &costgraph_core::Profile) -> Vec<(f64, Vec<(String, f64)>)> {
    (profile.samples(profile.indices()))
        .map(|sample| {
            let mut costs: Vec<_> =
                sample.iter().map(|(centre, cost)| (profile.name(centre).to_string(), cost)).collect();
            costs.sort_by(|a, b| a.0.cmp(&b.0));
            (sample.x, costs)
        })
        .collect()
}
