use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use costgraph_core::{
    Mode, Scale, Span, View,
    live::Address,
    stacks::{Group, Selection},
};

use super::*;

const HEADER: &str = "format = \"costgraph board\"\nversion = 1\n";

const COMMENTED_BOARD: &str = r##"# Nightly runs
format = "costgraph board"
version = 1
owner = "memory team" # ask first
reviewed = 2026-03-01
tags = [
    "nightly", # not weekly
    "heap", # not time
]

[[columns]]
pinned = true

# The good one
[[columns.graphs]]
source = "runs/before.hp"
last = 5
log = false # for now
only = ["^Map"]
group = "module"
note = { by = "ci", run = 7 }

[[columns.graphs]]
source = "tcp://localhost:4000"
mode = "lines" # easier to read
scale.fixed = { bottom = 0, top = 1e6 }

[colors]
Audit = "#e5484d" # red, to stand out

# The end
"##;

fn write_board(directory: &Path, text: &str) -> PathBuf {
    let path = directory.canonicalize().unwrap().join("board.toml");
    fs::write(&path, text).unwrap();
    path
}

#[test]
fn save_preserves_unknown_keys_comments_and_missing_sources() {
    for text in [COMMENTED_BOARD.into(), format!("\u{feff}{}", COMMENTED_BOARD.replace('\n', "\r\n"))] {
        let directory = tempfile::tempdir().unwrap();
        let path = write_board(directory.path(), &text);
        let mut board = Board::open(&path).unwrap();
        let [before, relay] = &board.columns[0].graphs[..] else { panic!("{board:?}") };
        assert_eq!(before.source.0, Address::File(path.with_file_name("runs/before.hp")));
        assert_eq!((before.view().span, before.selection.group), (Span::Last(5.0), Some(Group::Module)));
        assert_eq!(before.unknown_keys.keys().collect::<Vec<_>>(), ["note"]);
        assert_eq!((relay.view().mode, relay.view().scale), (Mode::Lines, Scale::Fixed { bottom: 0.0, top: 1e6 }));

        board.columns[0].graphs.reverse();
        board.save(&path).unwrap();
        assert_eq!(Board::open(&path).unwrap(), board);
        let saved = fs::read_to_string(&path).unwrap();
        let comments = COMMENTED_BOARD.lines().filter_map(|line| Some(&line[line.find("# ")?..]));
        for expected in comments.chain(["reviewed = 2026-03-01", "pinned = true", "run = 7"]) {
            assert_eq!(saved.matches(expected).count(), 1, "{expected} in {saved}");
        }
        assert!(saved.contains("# The good one\n[[columns.graphs]]\nsource = \"runs/before.hp\""), "{saved}");

        board.save(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), saved);
    }
}

#[test]
fn paths_are_relative_to_the_saved_file() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("boards")).unwrap();
    let graphs =
        ["a.hp", "-"].map(|name| Graph::new(SourcePath(Address::File(directory.path().join(name))), &View::new()));
    let mut board = Board { columns: vec![Column { graphs: graphs.into(), ..Column::default() }], ..Board::default() };
    for (name, sources) in [("here", ["a.hp", "./-"]), ("boards/below", ["../a.hp", "../-"])] {
        let path = directory.path().join(name);
        board.save(&path).unwrap();
        let saved = fs::read_to_string(&path).unwrap();
        assert!(sources.iter().all(|source| saved.contains(&format!("source = {source:?}"))), "{saved}");
        assert!(Board::is_board_file(&path));
    }
}

#[test]
fn invalid_board_is_rejected_and_never_overwritten() {
    let graph = format!("{HEADER}[[columns]]\n[[columns.graphs]]\nsource = \"a.hp\"\n");
    for (text, expected_message) in [
        ("format = \"costgraph board\"\nversion = 2\ncolumns = 3".into(), "version 2"),
        ("format = \"costgraph board\"".into(), "needs the line: version = 1"),
        ("[package]\nname = \"x\"".into(), "it is not a board"),
        (format!("{HEADER}theme = "), "line 3"),
        (format!("{HEADER}[colors]\nMap = \"red\""), "line 4: \"red\" is not a colour"),
        (format!("{HEADER}[[columns]]\nwidth = 0"), "line 4: expected a number above 0"),
        (format!("{graph}mode = \"pie\""), "line 6: unknown variant `pie`"),
        (format!("{graph}from = 2\nto = 1"), "a.hp: from is after to"),
        (format!("{graph}from = nan"), "must be numbers"),
        (format!("{graph}last = 1\nto = 1"), "last cannot go with"),
        (format!("{HEADER}{}", "[[columns]]\n".repeat(257)), "limit of 256"),
        (format!("{HEADER}{}", " ".repeat(4 << 20)), "limit of 4 MiB"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let path = write_board(directory.path(), &text);
        for error in [Board::open(&path).unwrap_err(), Board::default().save(&path).unwrap_err()] {
            let message = format!("{error:#}");
            assert!(message.contains("board.toml: ") && message.contains(expected_message), "{message}");
        }
        assert!(fs::read_to_string(&path).unwrap() == text);
    }
}

#[test]
fn concurrent_edits_are_all_kept_and_leave_no_lock_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board.toml");
    thread::scope(|scope| {
        for writer in 0..8 {
            let path = &path;
            scope.spawn(move || {
                for round in 0..5 {
                    let run = path.with_file_name(format!("{writer}-{round}.hp"));
                    Board::edit(path, |board| Ok(board.add_runs([run]))).unwrap();
                }
            });
        }
    });
    assert_eq!(Board::open(&path).unwrap().runs.len(), 40);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), if cfg!(unix) { 1 } else { 2 });
}

#[test]
fn save_merges_the_runs_and_scenarios_of_another_writer() {
    let directory = tempfile::tempdir().unwrap();
    let scenarios = "[[scenarios]]\nname = 'edited by us'\n[[scenarios]]\nname = 'edited by them'\n";
    let path = write_board(directory.path(), &format!("{HEADER}runs = ['a.hp', 'b.hp', 'c.hp']\n{scenarios}"));
    let run = |name: &str| path.with_file_name(name);
    let only = |pattern: &str| Selection { only: vec![pattern.into()], ..Selection::default() };

    let mut ours = Board::open(&path).unwrap();
    ours.runs.remove(0);
    ours.add_runs([run("ours.hp"), run("both.hp")]);
    ours.set_scenario("edited by us", only("ours"));
    ours.link_time = true;
    let modify = |theirs: &mut Board| {
        theirs.runs.remove(1);
        theirs.add_runs([run("both.hp"), run("theirs.hp")]);
        theirs.set_scenario("edited by them", only("theirs"));
        theirs.set_scenario("new", only("new"));
        theirs.set_source_directory(Some(&run("src")));
        Ok(())
    };
    Board::edit(&path, modify).unwrap();
    ours.save(&path).unwrap();

    assert_eq!(Board::open(&path).unwrap(), ours);
    assert_eq!(ours.run_addresses(), ["c.hp", "both.hp", "theirs.hp", "ours.hp"].map(|name| Address::File(run(name))));
    let selections: Vec<_> = ours.scenarios.iter().map(|scenario| scenario.selection.clone()).collect();
    assert_eq!(selections, ["ours", "theirs", "new"].map(only));
    assert_eq!((ours.source_directory(), ours.link_time), (Some(&*run("src")), true));
}

#[test]
fn layout_change_by_another_writer_is_a_conflict() {
    let directory = tempfile::tempdir().unwrap();
    let path = write_board(directory.path(), HEADER);
    let mut board = Board::open(&path).unwrap();
    let changed = format!("{HEADER}link_time = true\nruns = ['a.hp']\n");
    write_board(directory.path(), &changed);
    assert!(board.save(&path).unwrap_err().is::<ConflictError>());
    assert_eq!(fs::read_to_string(&path).unwrap(), changed);

    board.save_overwriting(&path).unwrap();
    let saved = Board::open(&path).unwrap();
    assert_eq!((saved.link_time, saved.runs.len()), (false, 1));
}

#[test]
fn runs_are_identified_by_their_resolved_paths() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("sub")).unwrap();
    let [first, alias, second] = ["a.hp", "sub/../a.hp", "b.hp"].map(|name| directory.path().join(name));
    let mut board = Board::default();
    assert_eq!(board.add_runs([&first, &alias]), [&alias]);
    assert_eq!(board.find_runs([second, alias]), [None, Some(0)]);
}

#[test]
fn board_over_the_graph_limit_is_not_saved() {
    let directory = tempfile::tempdir().unwrap();
    let path = write_board(directory.path(), HEADER);
    let mut board = Board { columns: vec![Column::default(); 257], ..Board::default() };
    assert!(format!("{:#}", board.save(&path).unwrap_err()).contains("limit of 256"));
    assert_eq!(fs::read_to_string(&path).unwrap(), HEADER);
}

/// The file has every key that version 0.1 writes.
#[test]
fn board_of_version_0_1_opens_whole() {
    let (directory, text) = (tempfile::tempdir().unwrap(), include_str!("../../../testdata/version-0.1/board.toml"));
    let path = write_board(directory.path(), text);
    let mut board = Board::open(&path).unwrap();
    let graphs = board.columns.iter().flat_map(|column| &column.graphs);
    let unknown_keys = (graphs.flat_map(|graph| [&graph.unknown_keys, &graph.list.unknown_keys]))
        .chain(board.columns.iter().map(|column| &column.unknown_keys))
        .chain([&board.unknown_keys, &board.scenarios[0].unknown_keys]);
    assert_eq!(unknown_keys.flat_map(toml::Table::keys).collect::<Vec<_>>(), [""; 0]);

    let copy = path.with_file_name("copy.toml");
    board.save(&copy).unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap().parse::<toml::Table>().unwrap(), text.parse().unwrap());
}
