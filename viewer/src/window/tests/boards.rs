use std::fs;

use costgraph_core::{Span, stacks::Selection};
use egui::{Key, Modifiers};

use super::{TestApp, sample_path};

#[test]
fn saved_board_restores_the_window() {
    let directory = tempfile::tempdir().unwrap();
    let [first, second] = ["first.toml", "second.toml"].map(|name| directory.path().join(name));
    let mut app = TestApp::with_profiles(&["cache-hy.hp", "cache-fixed-hy.hp"]);
    [Key::M, Key::Plus, Key::ArrowUp, Key::K, Key::T, Key::Y].into_iter().for_each(|key| app.press_key(key));
    [Key::ArrowRight, Key::T].into_iter().for_each(|key| app.press(Modifiers::COMMAND, key));
    app.pane(0).plot.graph.controller.view.visibility.toggle("Variant");
    app.pane(1).selection.clone_from(&Selection { hide: vec!["^Tile$".into()], ..Selection::default() });
    app.click("Save the board", 0);
    app.type_and_submit(first.to_str().unwrap());

    let mut reopened = TestApp::with_profiles(&["server-hT.hp"]);
    reopened.open([first.clone()]);
    assert_eq!(reopened.describe_layout(), "cache-fixed-hy | cache-hy");
    assert_eq!(
        (reopened.viewer().title().as_str(), reopened.0.ctx.theme()),
        ("first.toml - costgraph", egui::Theme::Light)
    );
    for index in 0..2 {
        let [before, after] = [&mut app, &mut reopened].map(|app| {
            let (view, pane) = (app.view(index), app.pane(index));
            let links = (view.time_link.is_some(), view.scale_link.is_some());
            let run_until_idle =
                (pane.selection.clone(), pane.centre_list.settings, pane.plot.graph.style.colors.entries());
            (view.span, view.mode, view.scale, view.visibility, links, run_until_idle)
        });
        assert_eq!(before, after);
    }
    reopened.click("Save the board as…", 0);
    reopened.type_and_submit("second.toml");
    assert_eq!(fs::read_to_string(second).unwrap(), fs::read_to_string(first).unwrap());
    reopened.press_key(Key::Num0);
    assert_eq!(reopened.view(0).span, Span::All);
}

#[test]
fn save_preserves_unknown_keys_and_missing_sources() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board.toml");
    let text = "format = 'costgraph board'\nversion = 1\nowner = 1\n[[columns]]\npinned = 2\n\
                [[columns.graphs]] # last week\nsource = 'gone.hp'\nsmooth = 3\nlist.compact = 4\n";
    fs::write(&path, text).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([path.clone()]);
    assert!(app.has_text("Nothing to show yet"));
    app.press(Modifiers::COMMAND, Key::S);
    let saved = fs::read_to_string(&path).unwrap();
    for expected_text in
        ["theme = ", "owner = 1", "pinned = 2", "smooth = 3", "compact = 4", "\"gone.hp\"", "# last week"]
    {
        assert!(saved.contains(expected_text), "{expected_text} in {saved}");
    }

    fs::write(&path, text).unwrap();
    app.press(Modifiers::COMMAND, Key::S);
    assert!(app.has_text("has changed since it was opened"));
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn board_of_a_newer_version_leaves_the_window_unchanged() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board.toml");
    fs::write(&path, "format = 'costgraph board'\nversion = 9\n").unwrap();
    let mut app = TestApp::with_profiles(&["cache-hm.hp"]);
    app.open([path]);
    assert!(app.has_text("the board is of version 9"));
    assert_eq!(app.describe_layout(), "cache-hm");
}

#[test]
fn board_never_overwrites_a_profile() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.hp");
    fs::copy(sample_path("cache-hm.hp"), &path).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([path.clone()]);
    app.press(Modifiers::COMMAND, Key::S);
    app.type_and_submit("run.hp");
    app.click("Replace", 0);
    assert!(app.has_text("not saved"));
    assert!(fs::read(path).unwrap() == fs::read(sample_path("cache-hm.hp")).unwrap());
}

#[test]
fn opening_a_board_keeps_sources_that_cannot_be_reopened() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board.toml");
    let graph = |source: &str| format!("[[columns.graphs]]\nsource = '{source}'\n");
    let graphs = graph("gone.hp") + &graph("udp://127.0.0.1:0");
    fs::write(&path, format!("format = 'costgraph board'\nversion = 1\n[[columns]]\n{graphs}")).unwrap();
    let mut app = TestApp::with_profiles(&["cache-hm.hp"]);
    app.viewer().open(vec!["udp://127.0.0.1:0".parse().unwrap()]);
    let counters = app.pane(1).id;
    app.open([path]);
    assert_eq!((app.describe_layout().as_str(), app.pane(1).id), ("gone | udp://127.0.0.1:0", counters));
}

#[test]
fn input_options_are_kept_for_reloads_and_in_boards() {
    let directory = tempfile::tempdir().unwrap();
    let [table, board] = ["table.csv", "board.toml"].map(|name| directory.path().join(name));
    fs::write(&table, b"time,caf\xe9\n1,5\n2,6\n").unwrap();
    let is_decoded = |app: &mut TestApp| app.pane(0).with_profile(|profile| profile.find("caf\u{e9}").is_some());
    let mut app = TestApp::with_profiles(&[]);
    app.viewer().input_options = toml::from_str("encoding = 'windows-1252'").unwrap();
    app.open([table]);
    app.press(Modifiers::COMMAND, Key::R);
    assert!(is_decoded(&mut app));
    app.viewer().save_board_as(&board, false);

    let mut reopened = TestApp::with_profiles(&[]);
    reopened.open([board.clone()]);
    reopened.press(Modifiers::COMMAND, Key::R);
    assert!(is_decoded(&mut reopened));
    reopened.press(Modifiers::COMMAND, Key::S);
    assert!(fs::read_to_string(board).unwrap().contains("windows-1252"));
}
