mod counters;
mod follow;
mod history;
mod polling;
mod relay;
mod rotation;
mod scopes;
mod source;

use std::{
    fs::OpenOptions,
    io::Write,
    ops::Range,
    path::{Path, PathBuf},
    time::Duration,
};

use costgraph_core::live::{Source, SourceState};

/// Only a failing test waits this long, so it can allow for a heavily loaded machine.
const TEST_TIMEOUT: Duration = Duration::from_secs(60);

const HEADER: &str = "JOB \"prog\"\nDATE \"today\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n";

/// One sample for each time, in which `name` costs one more than the time.
fn format_samples(name: &str, times: Range<u32>) -> String {
    times.map(|time| format!("BEGIN_SAMPLE {time}\n{name}\t{}\nEND_SAMPLE {time}\n", time + 1)).collect()
}

fn format_run(name: &str, times: Range<u32>) -> String {
    format!("{HEADER}{}", format_samples(name, times))
}

/// A temporary directory, and the path of a profile in it that does not exist yet.
fn create_temp_path() -> (tempfile::TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("prog.hp");
    (directory, path)
}

fn append_to_file(path: &Path, bytes: impl AsRef<[u8]>) {
    OpenOptions::new().create(true).append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

#[track_caller]
fn wait_for_state(source: &Source, mut condition: impl FnMut(&SourceState) -> bool) {
    if !source.wait_until(TEST_TIMEOUT, || condition(&source.lock())) {
        let state = source.lock();
        panic!("timed out in status {:?} with {} samples", state.status, state.document.profile.len());
    }
}

/// Waits until the backlog is read and there are `len` samples, all of the one centre `name`.
#[track_caller]
fn wait_for_samples(source: &Source, name: &str, len: usize) {
    wait_for_state(source, |state| {
        let profile = &state.document.profile;
        !profile.is_loading() && profile.len() == len && profile.centre_count() == 1 && profile.find(name).is_some()
    });
}
