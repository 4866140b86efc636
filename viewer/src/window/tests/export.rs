use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use costgraph_core::{Span, formats::Document, stacks::Selection};
use egui::{Key, Modifiers};

use super::{TestApp, sample_path};

/// Types the path into the open dialog, and waits for the file.
fn export_to(app: &mut TestApp, path: &Path) {
    app.type_and_submit(path.to_str().unwrap());
    let start = Instant::now();
    while !app.has_text(&format!("Exported {}", path.display())) {
        assert!(start.elapsed() < Duration::from_secs(60), "{path:?} was not exported");
        std::thread::sleep(Duration::from_millis(10));
        app.0.step();
    }
}

#[test]
fn data_export_has_the_visible_range_and_centres() {
    let (directory, mut app) = (tempfile::tempdir().unwrap(), TestApp::with_profiles(&["cache-hy.hp"]));
    app.pane(0).plot.graph.controller.view.span = Span::Range { from: 1.0, to: 2.0 };
    app.pane(0).plot.graph.controller.view.visibility.toggle("Variant");
    app.pane(0).selection.clone_from(&Selection { hide: vec!["^Tile$".into()], ..Selection::default() });
    app.press(Modifiers::COMMAND, Key::E);
    export_to(&mut app, &directory.path().join("part.hp"));

    let [original, exported] = [sample_path("cache-hy.hp"), directory.path().join("part.hp")]
        .map(|path| Document::open(path).unwrap().profile);
    assert_eq!(exported.len(), original.range(1.0, 2.0).len());
    assert_eq!(["Variant", "Tile", "Fragment"].map(|name| exported.find(name).is_some()), [false, false, true]);
}

#[test]
fn all_graphs_export_to_one_image_with_their_colours() {
    let (directory, mut app) =
        (tempfile::tempdir().unwrap(), TestApp::with_profiles(&["cache-hy.hp", "cache-fixed-hy.hp"]));
    app.click("Export…", 0);
    ["All graphs", "On white"].into_iter().for_each(|option| app.click(option, 0));
    export_to(&mut app, &directory.path().join("both.svg"));
    let svg = fs::read_to_string(directory.path().join("both.svg")).unwrap();
    assert!(svg.contains(">cache-hy.hp<") && svg.contains(">cache-fixed-hy.hp<"));
    assert!(svg.contains(r##"<rect x="0" y="0" width="800" height="1080" fill="#ffffff"/>"##));
    assert_eq!(svg.matches(&format!(r#"<path fill="{}""#, app.viewer().style.colors.color("Variant"))).count(), 2);

    // The next export is suggested beside the last, and a format's button changes the name.
    app.click("Export…", 0);
    ["PDF", "Save"].into_iter().for_each(|button| app.click(button, 0));
    drop(app);
    assert!(fs::read(directory.path().join("cache-hy.pdf")).unwrap().ends_with(b"%%EOF"));
}

#[test]
fn a_graph_that_is_not_on_screen_is_not_frozen_to_an_old_range() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp", "cache-fixed-hy.hp"]);
    assert!((0..2).all(|index| app.pane(index).plot.freeze_view().span != Span::All));
    app.viewer().columns.is_maximised = true;
    app.0.run_steps(2);
    assert_eq!((0..2).filter(|&index| app.pane(index).plot.freeze_view().span == Span::All).count(), 1);
}

#[test]
fn input_file_and_unknown_format_are_rejected() {
    let (directory, mut app) = (tempfile::tempdir().unwrap(), TestApp::with_profiles(&[]));
    app.press(Modifiers::COMMAND, Key::E);
    assert!(app.has_text("no graph to export"));

    let path = directory.path().join("run.hp");
    fs::copy(sample_path("cache-hy.hp"), &path).unwrap();
    app.open([path.clone()]);
    app.press(Modifiers::COMMAND, Key::E);
    app.type_and_submit("run.jpg");
    assert!(app.has_text("Choose a format"));
    app.type_and_submit("run.hp");
    app.click("Replace", 0);
    assert!(app.has_text("also an input"));
    assert!(fs::read(path).unwrap() == fs::read(sample_path("cache-hy.hp")).unwrap());
}
