//! Tests of the `costgraph` binary, in one test binary so that they link once.
#![allow(clippy::unwrap_used)]

mod bench;
mod board;
mod diff;
mod export;
mod flame;
mod formats;
#[cfg(target_os = "linux")]
mod limits;
mod live;
mod serve;
mod stats;
#[cfg(target_os = "linux")]
mod wayland;
mod window;

use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(path)
}

/// The binary, with no display, in the test data directory.
fn costgraph(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_costgraph"));
    command.args(args).current_dir(testdata("")).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// Runs the binary, checks its exit status, and returns its standard output and error.
#[track_caller]
fn run(args: &[&str], status: i32) -> (String, String) {
    let Output { status: actual, stdout, stderr } = costgraph(args).output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(actual.code(), Some(status), "{args:?}: {stderr}");
    (stdout, stderr)
}

#[track_caller]
fn json(args: &[&str]) -> serde_json::Value {
    serde_json::from_str(&run(&[args, &["--json"]].concat(), 0).0).unwrap()
}
