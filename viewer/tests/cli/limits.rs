//! An endless input is rejected with a clear error as soon as it exceeds a limit.

use std::process::Command;

/// Pipes the output of the shell command `input` into `costgraph stats`, limited to `memory_gib` of address space and
/// a minute of CPU time. Returns the exit status and the standard error.
fn run_limited(input: &str, memory_gib: u32) -> (Option<i32>, String) {
    let line = format!(
        r#"({input}) | (ulimit -v {}; ulimit -t 60; exec "$0" stats - --from 9e9 >/dev/null)"#,
        memory_gib << 20
    );
    let output = Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_costgraph")]).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn assert_rejected(input: &str, cause: &str) {
    let (status, messages) = run_limited(input, 1);
    assert!(status == Some(1) && messages.contains(cause), "{status:?}: {messages}");
}

const SAMPLE: &str = r#"printf 'JOB "x"\nBEGIN_SAMPLE 1\n'"#;

#[test]
fn an_endless_line_is_rejected() {
    let endless = r"tr '\0' x </dev/zero";
    assert_rejected(endless, "error: standard input: line 1: the line is longer than the limit of 4 MiB");
    assert_rejected(&format!("{SAMPLE}; {endless}"), "line 3: the line is longer than the limit of 4 MiB");
}

#[test]
fn a_long_name_is_rejected() {
    let name = r"head -c 1048577 /dev/zero | tr '\0' x; echo ' 1'; yes 'a 1'";
    assert_rejected(&format!("{SAMPLE}; {name}"), "line 3: a name is longer than the limit of 1 MiB");
}

#[test]
fn too_many_centres_are_rejected() {
    let names = r"seq 1 inf | sed 's/$/ 1/'";
    assert_rejected(&format!("{SAMPLE}; {names}"), "line 4000003: there are more than the limit of 4000000 centres");
}

#[test]
fn an_endless_stack_is_rejected() {
    let frames = r"printf 'prog 1 1.000000: cycles:\n'; yes '	12ab f (prog)'";
    assert_rejected(frames, "line 100002: a stack is deeper than the limit of 100000 frames");
}

#[test]
fn an_endless_table_is_rejected() {
    let rows = "echo seconds,heap; yes 1,2";
    assert_rejected(rows, "up to the limit of 2 GiB for csv");
    let (status, messages) = run_limited(rows, 3);
    assert!(status == Some(1) && messages.contains("larger than the limit of 2 GiB for csv"), "{status:?}: {messages}");
}

#[test]
fn a_gzip_bomb_is_rejected() {
    let bomb = r"printf 'hdrbhetbhetehdredatb\377\377' | cat - /dev/zero | gzip";
    assert_rejected(bomb, "decompresses to more than the limit of 256 MiB");
}
