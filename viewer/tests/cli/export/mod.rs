mod errors;
mod hp2ps;
mod pictures;
mod report;
mod settings;
mod terminal;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use costgraph_core::{
    Profile, View,
    export::{Export, Format, OutputFile},
};

use crate::{costgraph, testdata};

/// Names with characters that are special in at least one output format.
const SPECIAL_NAMES: [&str; 7] = [
    "<script>",
    "a)b\\",
    "&amp;",
    "=cmd()",
    "</script><img src=x onerror=alert(1)>",
    "größe λ→ 解析",
    "%%EOF \"q\", 'r'",
];

/// A temporary working directory.
struct TestDirectory(tempfile::TempDir);

impl TestDirectory {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read_text(&self, name: &str) -> String {
        // Invalid bytes are escaped as the readers escape them, since hp2ps copies Latin-1 names to its output.
        let bytes = fs::read(self.path(name)).unwrap();
        let escape = |invalid: &[u8]| invalid.iter().map(|byte| format!("\\x{byte:02X}")).collect::<String>();
        bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &escape(chunk.invalid())).collect()
    }

    fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Adds a file of the test data.
    fn with_testdata(self, name: &str, source: &str) -> Self {
        fs::write(self.path(name), fs::read(testdata(source)).unwrap()).unwrap();
        self
    }

    /// Adds a profile, as a `.hp` file.
    fn with_profile(self, name: &str, profile: &Profile) -> Self {
        OutputFile::new(self.path(name)).write(|out| Export::new(profile, View::new()).write(Format::Hp, out)).unwrap();
        self
    }

    /// Creates a command from whitespace-separated words.
    fn create_command(&self, line: &str) -> Command {
        let words: Vec<_> = line.split_whitespace().collect();
        let mut command = if words[0] == "costgraph" { costgraph(&[]) } else { Command::new(words[0]) };
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        run_successfully(&mut self.create_command(line))
    }

    /// Runs a command that must end with this status, and returns its standard error.
    #[track_caller]
    fn run_expecting_status(&self, line: &str, status: i32) -> String {
        let output = self.create_command(line).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {error}");
        error
    }

    /// Runs a shell script in which `$0` is the binary.
    fn run_shell(&self, script: &str) -> Output {
        self.create_command("sh -c").args([script, env!("CARGO_BIN_EXE_costgraph")]).output().unwrap()
    }
}

#[track_caller]
fn run_successfully(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(String::from_utf8_lossy_owned);
    assert!(status.success(), "{command:?}: {stdout}{stderr}");
    stdout
}

/// Creates three samples of `SPECIAL_NAMES`, largest first, with a title that also needs escaping.
fn create_special_names_profile() -> Profile {
    let mut profile = Profile::new().with_title("</title><b>x</b> (a\\");
    for x in [1.0, 2.0, 3.0] {
        profile.push(x, SPECIAL_NAMES.into_iter().zip((1..8).rev().map(|rank| f64::from(rank) * 100.0 + x))).unwrap();
    }
    profile
}
