//! Human-readable output, on a terminal and in a pipe.

use std::{fs, io::Write, process::Stdio};

use super::{TestDirectory, run_successfully};

/// Runs the binary in a pseudo-terminal, whose output becomes the command's standard output.
#[cfg(target_os = "linux")]
fn create_terminal_command(directory: &TestDirectory, arguments: &str) -> std::process::Command {
    let mut script = directory.create_command("timeout 120 script --quiet --return /dev/null --command");
    script.arg(format!("stty cols 80; '{}' {arguments}", env!("CARGO_BIN_EXE_costgraph")));
    script.env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR").stdin(Stdio::null());
    script
}

#[test]
fn the_table_is_aligned_and_plain_when_piped() {
    let directory = TestDirectory::new();
    let rows: String = (0..64).map(|x| format!("{x},{},2048,{}\n", 1000 * x, u8::from(x < 32))).collect();
    fs::write(directory.path("a.csv"), format!("x,rising,flat\x1b[2J,gone\n{rows}")).unwrap();
    let table = run_successfully(directory.create_command("costgraph stats a.csv").env_remove("CLICOLOR_FORCE"));
    let lines: Vec<_> = table.lines().skip_while(|line| !line.is_empty()).skip(1).collect();
    assert_eq!(lines[0], "share   mean   peak  growth  history           centre");
    assert!(lines[1].starts_with("93.9%  31.5k  63.0k  +63.0k  ▁") && lines[1].ends_with("█  rising"), "{table}");
    assert_eq!(lines[2], " 6.1%  2.05k  2.05k       0  ████████████████  flat [2J");
    assert!(lines[3].contains("  ███████") && lines[3].ends_with("         gone"), "{table}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_each_centres_colour_unless_it_asks_for_none() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    assert_eq!(
        run_successfully(&mut create_terminal_command(&directory, "stats a.hp")).matches("\x1b[38;2;").count(),
        45
    );
    assert!(!run_successfully(create_terminal_command(&directory, "stats a.hp").env("NO_COLOR", "1")).contains('\x1b'));
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_load_shows_progress_on_a_terminal() {
    use std::io::Read;
    let directory = TestDirectory::new();
    directory.run("mkfifo slow.hp");
    for (arguments, expected) in [("stats slow.hp", "Reading slow.hp"), ("stats - < slow.hp", "Reading standard input")]
    {
        let mut child = create_terminal_command(&directory, arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = fs::File::create(directory.path("slow.hp")).unwrap();
        input.write_all(b"JOB \"x\"\nBEGIN_SAMPLE 1\nkept\t5\nEND_SAMPLE 1\n").unwrap();
        let (mut screen, mut shown) = (child.stdout.take().unwrap(), String::new());
        while !shown.contains(expected) {
            let mut byte = [0];
            screen.read_exact(&mut byte).unwrap();
            shown.push(byte[0].into());
        }
        drop(input);
        let mut rest = Vec::new();
        screen.read_to_end(&mut rest).unwrap();
        assert!(child.wait().unwrap().success() && String::from_utf8_lossy(&rest).contains("kept"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    for line in ["stats a.hp", "stats a.hp --json", "hp2ps", "completions bash", "man"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let input = fs::File::open(directory.path("a.hp")).unwrap();
        let output =
            directory.create_command(&format!("costgraph {line}")).stdin(input).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new()),
            "{line}"
        );
    }
}

#[test]
fn completions_and_manual_pages_list_the_commands() {
    let directory = TestDirectory::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = directory.run(&format!("costgraph completions {shell}"));
        assert!(script.contains("hp2ps") && script.contains("theme"), "{shell}");
        fs::write(directory.path(shell), script).unwrap();
    }
    let complete =
        "source ./bash; COMP_WORDS=(costgraph exp); COMP_CWORD=1; _costgraph costgraph exp costgraph; echo $COMPREPLY";
    assert_eq!(run_successfully(directory.create_command("bash -c").arg(complete)), "export\n");

    assert!(directory.run("costgraph man").contains(".TH costgraph 1"));
    directory.run("costgraph man -o man1");
    assert!(
        directory.read_text("man1/costgraph-export.1").contains(r"\-\-theme")
            && directory.read_text("man1/costgraph.1").contains(r"costgraph\-export(1)")
    );
}
