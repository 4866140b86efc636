use std::{fs, path::Path, process::Command};

use super::create_program;
use crate::{costgraph, run};

/// Runs `costgraph run` in a directory, and returns its exit status, output and stderr.
fn run_program(directory: &Path, args: &[&str]) -> (Option<i32>, String, String) {
    let output = costgraph(&["run"]).args(args).current_dir(directory).env_remove("GHCRTS").output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn heap_profiling_flag_is_added_unless_present() {
    let directory = create_program(r#"echo "$@""#);
    for (args, expected) in [
        (&["--", "./prog", "-x"][..], "-x +RTS -hT -RTS"),
        (&["./prog", "+RTS", "-i1"], "+RTS -i1 +RTS -hT -RTS"),
        (&["--", "./prog", "-h", "--RTS", "+RTS", "-hc"], "-h +RTS -hT -RTS --RTS +RTS -hc"),
        (&["-e", "prog", "--", "+RTS", "-hy"], "+RTS -hy"),
        (&["--as-is", "--", "./prog", "a"], "a"),
    ] {
        assert_eq!(run_program(directory.path(), args).1.trim(), expected);
    }
    let output = costgraph(&["run", "./prog"]).current_dir(&directory).env("GHCRTS", "-hd").output().unwrap();
    assert_eq!(output.stdout, b"\n");
}

#[test]
fn exit_status_is_printed_and_returned() {
    let directory = create_program(r#"{ echo 'JOB "x"'; sample 1 a; sample 2 a; } >prog.hp; eval "$1""#);
    for (ending, status, text) in
        [("exit 0", 0, "has finished"), ("exit 7", 7, "status 7"), ("kill -9 $$", 137, "killed")]
    {
        let (actual, _, stderr) = run_program(directory.path(), &["./prog", ending]);
        assert!(actual == Some(status) && stderr.contains(text) && stderr.contains("2 samples"), "{stderr}");
    }
    assert!(run(&["run", "--", "./absent"], 1).1.contains("cannot start ./absent"));
    assert!(run(&["run", "-d", "absent", "--", "true"], 1).1.contains("absent is not a directory"));
    run(&["run"], 2);
    run(&["-e", "./prog", "stray"], 2);
}

#[test]
fn stale_profile_is_neither_shown_nor_deleted() {
    let stale = "JOB \"old\"\nBEGIN_SAMPLE 1\nold\t1\nEND_SAMPLE 1\n";
    // An earlier run may still be appending to it.
    for script in ["true", "sample 2 old >>prog.hp"] {
        let directory = create_program(script);
        ["prog.hp", "other.hp"].iter().for_each(|name| fs::write(directory.path().join(name), stale).unwrap());
        let (_, _, stderr) = run_program(directory.path(), &["./prog"]);
        assert!(stderr.contains("no samples") && stderr.contains("-rtsopts"), "{stderr}");
        assert!(fs::read_to_string(directory.path().join("prog.hp")).unwrap().starts_with(stale));
    }
}

#[test]
fn wrapped_program_profile_is_found_in_the_working_directory() {
    let directory = create_program(r#"{ echo 'JOB "x"'; sample 1 a; } >inner.hp"#);
    fs::create_dir(directory.path().join("out")).unwrap();
    let (_, _, stderr) = run_program(directory.path(), &["-d", "out", "--", "./prog"]);
    assert!(stderr.contains("out/inner.hp: 1 sample"), "{stderr}");
}

#[test]
fn ghc_programs_get_the_flag_for_their_build() {
    let directory = tempfile::tempdir().unwrap();
    let source = "import System.Environment\nimport System.Mem\n\
main = let xs = [1 .. 300000 :: Int] in getArgs >>= print >> print (sum xs) >> performGC >> print (length xs)";
    fs::write(directory.path().join("Main.hs"), source).unwrap();
    for (name, flag) in [("open", "-O0"), ("profiled", "-prof"), ("dynamic", "-dynamic")] {
        let mut ghc = Command::new("ghc");
        assert!(
            ghc.args(["-v0", "Main.hs", "-outputdir", &name[..3], "-o", name, "-rtsopts", flag])
                .current_dir(&directory)
                .status()
                .unwrap()
                .success()
        );
        let (status, output, stderr) =
            run_program(directory.path(), &["--", &format!("./{name}"), "+RTS", "-i0", "-RTS", "--", "x"]);
        assert!(output.starts_with("[\"--\",\"x\"]\n"), "{name}: {status:?}, {output}, {stderr}");
        assert!(status == Some(0) && output.ends_with("300000\n") && stderr.contains("peak total"), "{stderr}");
    }
    let read = |name| fs::read_to_string(directory.path().join(name)).unwrap();
    assert!(read("open.hp").contains("ghc-prim:GHC.Types.:") && read("profiled.hp").contains("-hc"));
    // Depending on the GHC version, `-po` does or does not name the heap profile.
    let (_, _, stderr) = run_program(directory.path(), &["./profiled", "+RTS", "-i0", "-pofoo"]);
    assert!(stderr.contains("peak total"), "{stderr}");
    let (status, _, stderr) = run_program(directory.path(), &["./open", "+RTS", "-hc"]);
    assert!(status == Some(1) && stderr.contains("open.hp was not written"), "{stderr}");
}
