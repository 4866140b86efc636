//! `costgraph board`, and a board's report.

use std::{fs, path::Path};

use crate::{costgraph, json, run, testdata};

fn path_to_str(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn runs_and_scenarios_are_added_listed_and_removed() {
    let directory = tempfile::tempdir().unwrap();
    let [board, first, second] = ["board.toml", "1.folded", "2.folded"].map(|name| directory.path().join(name));
    [&first, &second].iter().for_each(|run| _ = fs::copy(testdata("folded/context.folded"), run).unwrap());
    let run_board = |args: &[&str], status| run(&[&["board", path_to_str(&board)], args].concat(), status);

    run_board(&["list"], 1);
    run_board(&["add", path_to_str(&first), path_to_str(&second), "--scenario", "Left", "--entry", "A2"], 0);
    run_board(&["add", "--scenario", "Left", "--entry", "A1"], 0);
    assert!(run_board(&["add", path_to_str(&first)], 0).1.contains("already"));
    assert!(run_board(&["add", "--scenario", "Later", "--entry", "absent"], 0).1.contains("does not fit"));
    assert_eq!(
        run_board(&["list"], 0).0,
        "runs:\n  1.folded\n  2.folded\nscenarios:\n  Left: entry A1\n  Later: entry absent\n"
    );

    let saved = fs::read_to_string(&board).unwrap();
    assert!(saved.contains(r#"runs = ["1.folded", "2.folded"]"#), "{saved}");
    run_board(&["add", "ghc/cases/not-a-profile.hp"], 1);
    run_board(&["add", path_to_str(&first), "--entry", "A1"], 2);
    run_board(&["remove", "1.folded", "--scenario", "Unknown"], 1);
    run(&["board", path_to_str(&first), "add", path_to_str(&second)], 1);
    assert_eq!(fs::read_to_string(&board).unwrap(), saved);

    run_board(&["remove", path_to_str(&first), "--scenario", "Later"], 0);
    let listed = json(&["board", path_to_str(&board), "list"]);
    assert_eq!([&listed["runs"][0]["name"], &listed["scenarios"][0]["entry"]], ["2.folded", "A1"]);
    assert!(listed["runs"][1].is_null() && listed["scenarios"][1].is_null());
    assert_eq!(fs::read(&first).unwrap(), fs::read(&second).unwrap());
}

#[test]
fn report_has_the_trend_hot_path_and_source_of_each_scenario() {
    let directory = tempfile::tempdir().unwrap();
    let [board, out] = ["board.toml", "out.html"].map(|name| directory.path().join(name));
    let add = |args: &[&str]| run(&[&["board", path_to_str(&board), "add"], args].concat(), 0);
    add(&["callgrind/imaging-run1.callgrind", "callgrind/imaging-run4.callgrind", "--source-dir", "programs"]);
    add(&["--scenario", "<b>Blur</b>", "--entry", "gaussian_blur"]);
    add(&["--scenario", "Libraries", "--group", "library"]);
    run(&["export", path_to_str(&board), "-o", path_to_str(&out)], 0);
    let page = fs::read_to_string(&out).unwrap();
    for (expected, count) in [
        ("<figure>", 2),
        ("Hot path in imaging-run4, estimated", 2),
        ("<h2>&lt;b&gt;Blur", 1),
        ("x &lt; in.side; x++", 2),
    ] {
        assert!(page.matches(expected).count() >= count, "{expected}");
    }

    add(&["--scenario", "Wrong", "--metric", "absent"]);
    assert!(run(&["export", path_to_str(&board), "-o", path_to_str(&out)], 1).1.contains("\"Wrong\""));
    assert_eq!(fs::read_to_string(&out).unwrap().matches("<figure>").count(), 2);
    run(&["export", path_to_str(&board), "-o", "out.svg"], 2);
}

#[test]
fn concurrent_adds_keep_every_run() {
    let directory = tempfile::tempdir().unwrap();
    let names: Vec<_> = (0..12).map(|index| format!("{index}.folded")).collect();
    names.iter().for_each(|name| fs::write(directory.path().join(name), "main;work 1\n").unwrap());
    let spawn_add =
        |name: &String| costgraph(&["board", "board.toml", "add", name]).current_dir(&directory).spawn().unwrap();
    let children: Vec<_> = names.iter().map(spawn_add).collect();
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    let list = json(&["board", path_to_str(&directory.path().join("board.toml")), "list"]);
    assert_eq!(list["runs"].as_array().unwrap().len(), names.len());
}

#[test]
fn thousand_runs_are_added_and_removed_in_one_command() {
    let directory = tempfile::tempdir().unwrap();
    let names: Vec<_> = (0..1000).map(|index| format!("{index}.folded")).collect();
    names.iter().for_each(|name| fs::write(directory.path().join(name), "main;work 1\n").unwrap());
    for (action, names, expected_count) in [("add", &names[..], 1000), ("remove", &names[1..], 1)] {
        assert!(
            costgraph(&["board", "board.toml", action]).args(names).current_dir(&directory).status().unwrap().success()
        );
        let list = json(&["board", path_to_str(&directory.path().join("board.toml")), "list"]);
        assert_eq!(list["runs"].as_array().unwrap().len(), expected_count);
    }
}

#[test]
fn report_applies_each_graphs_settings_and_the_command_line_overrides_them() {
    let directory = tempfile::tempdir().unwrap();
    let [board, profile, out] = ["board.toml", "run.csv", "out.html"].map(|name| directory.path().join(name));
    fs::write(profile, "time,alpha,beta,gamma\n0,1,2,3\n1,4,5,6\n").unwrap();
    let graph = "[[columns]]\n[[columns.graphs]]\nsource = 'run.csv'\nonly = ['alpha', 'beta']\nmode = 'percent'\n";
    fs::write(&board, format!("format = 'costgraph board'\nversion = 1\n{graph}")).unwrap();
    let export = |args: &[&str]| {
        run(&[&["export", path_to_str(&board), "-o", path_to_str(&out)], args].concat(), 0);
        fs::read_to_string(&out).unwrap()
    };
    let list_centres = |page: &str| ["alpha", "beta", "gamma"].map(|name| page.contains(&format!(">{name}<")));

    let page = export(&[]);
    assert_eq!((list_centres(&page), page.contains(">100%</text>")), ([true, true, false], true));
    let page = export(&["--hide", "beta", "--mode", "lines", "--title", "Nightly", "--size", "777x333"]);
    assert_eq!(list_centres(&page), [true, false, false]);
    assert!(page.contains("<h1>Nightly</h1>") && page.contains("777 333") && !page.contains(">100%</text>"));
    run(&["export", path_to_str(&board), "-o", path_to_str(&out), "--for", "1"], 2);
}
