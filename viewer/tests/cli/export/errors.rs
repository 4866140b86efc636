//! A failed export damages no file and leaves no partial output.

use std::fs;

use super::TestDirectory;

fn create_directory() -> TestDirectory {
    TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp")
}

#[test]
fn wrong_usage_is_rejected_before_anything_is_written() {
    let directory = create_directory();
    assert!(
        directory
            .run_expecting_status("costgraph export a.hp -o a.jpg", 2)
            .contains(".png .svg .pdf .ps .eps .html .csv .hp")
    );
    assert!(directory.run_expecting_status("costgraph export a.hp a.hp -o b.csv", 2).contains("one profile"));
    assert!(directory.run_expecting_status("costgraph export a.hp -o a.svg --size 20000x100", 2).contains("16384"));
    directory.run_expecting_status("costgraph export a.hp -o a.svg --title one --title two", 2);
    assert!(directory.run_expecting_status("costgraph export absent.hp -o a.svg", 1).contains("absent.hp"));
    assert!(
        directory
            .run_expecting_status("costgraph export a.hp -o absent/a.svg", 1)
            .contains("cannot write absent/a.svg")
    );
    assert_eq!(directory.list_files(), ["a.hp"]);
    assert!(
        directory
            .run_expecting_status("costgraph export a.hp -o a.svg --from 99", 0)
            .contains("no samples in that range")
    );
}

#[cfg(unix)]
#[test]
fn an_input_is_never_overwritten() {
    let directory = create_directory();
    let before = directory.read_text("a.hp");
    std::os::unix::fs::symlink("a.hp", directory.path("a.ps")).unwrap();
    for line in ["export a.hp --last 1 -o ./a.hp", "export a.hp -o a.ps", "hp2ps a.hp"] {
        assert!(directory.run_expecting_status(&format!("costgraph {line}"), 1).contains("also an input"), "{line}");
    }
    assert_eq!(directory.run_shell(r#""$0" export - --last 1 -o a.hp < a.hp"#).status.code(), Some(1));
    assert!(directory.read_text("a.hp") == before);
}

#[cfg(unix)]
#[test]
fn exceeding_the_file_size_limit_keeps_the_old_file() {
    let directory = create_directory();
    for (line, name) in [("export a.hp -o a.csv", "a.csv"), ("export a.hp -o a.pdf", "a.pdf"), ("hp2ps a", "a.ps")] {
        fs::write(directory.path(name), "old").unwrap();
        let output = directory.run_shell(&format!(r#"ulimit -f 8; exec "$0" {line}"#));
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && error.contains(&format!("cannot write {name}: ")), "{error}");
        assert_eq!(directory.read_text(name), "old");
    }
    assert_eq!(directory.list_files(), ["a.csv", "a.hp", "a.pdf", "a.ps"]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_unwritable_directory_is_an_error() {
    // Unlike a directory without write permission, /proc is also unwritable for root.
    assert!(
        create_directory()
            .run_expecting_status("costgraph export a.hp -o /proc/a.svg", 1)
            .contains("cannot write /proc/a.svg: ")
    );
}

#[cfg(unix)]
#[test]
fn an_interrupted_export_leaves_no_file() {
    // Samples that share an x force one column for each centre: 100 million cells, nearly all 0.
    let directory = TestDirectory::new();
    let samples: String = (0..10_000).map(|index| format!("BEGIN_SAMPLE 1.0\nc{index}\t1\nEND_SAMPLE 1.0\n")).collect();
    fs::write(directory.path("a.hp"), format!("JOB \"wide\"\n{samples}")).unwrap();
    let mut child = directory
        .create_command("costgraph export a.hp -o a.csv")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // The check that the output is writable creates an empty file, before the signal is handled.
    let is_being_written =
        |name: &String| name != "a.hp" && directory.path(name).metadata().is_ok_and(|it| it.len() > 0);
    while !directory.list_files().iter().any(is_being_written) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    directory.run_shell(&format!("kill -INT {}", child.id()));
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "costgraph: error: cannot write a.csv: interrupted\n");
    assert_eq!((output.status.code(), directory.list_files()), (Some(1), vec!["a.hp".into()]));
}

#[test]
fn a_damaged_input_is_exported_as_far_as_it_was_read() {
    let directory = TestDirectory::new();
    fs::write(directory.path("a.hp"), "JOB \"x\"\nBEGIN_SAMPLE 1\nkept\t5\nEND_SAMPLE 1\nnonsense\n").unwrap();
    assert!(directory.run_expecting_status("costgraph export a.hp -o a.csv", 1).contains("line 5"));
    assert_eq!(directory.read_text("a.csv"), "seconds,kept\n1,5\n");
}
