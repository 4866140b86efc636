use std::{fs, io::Write, time::Duration};

use costgraph_core::{live::Status, stacks::Selection};
use egui::{Key, Modifiers};

use super::{TestApp, sample_path};

#[test]
fn dialog_opens_several_files() {
    let mut app = TestApp::with_profiles(&[]);
    app.click("Open…", 1);
    app.type_and_submit("no-such.hp");
    assert!(app.has_text("does not exist"));
    app.type_and_submit(sample_path("").to_str().unwrap());
    app.click("cache-hc.hp", 0);
    app.find("cache-hm.hp", 0).click_modifiers(Modifiers::SHIFT);
    app.run_until_idle();
    app.find("cache-hd.hp", 0).click_modifiers(Modifiers::COMMAND);
    app.run_until_idle();
    app.click("Open", 0);
    assert_eq!(app.describe_layout(), "cache-hc cache-hm");
    assert_eq!(app.viewer().title(), "cache-hc.hp - costgraph");
}

#[derive(Debug)]
struct DroppedPath(std::path::PathBuf);

impl egui::DroppedFile for DroppedPath {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn dropped_file_opens_once() {
    let mut app = TestApp::with_profiles(&["cache-hm.hp"]);
    app.0.input_mut().dropped_files.push(std::sync::Arc::new(DroppedPath(sample_path("server-hT.hp"))));
    app.run_until_idle();
    assert_eq!(app.describe_layout(), "cache-hm server-hT");
}

#[test]
fn invalid_or_missing_file_is_reported_in_its_pane() {
    let directory = tempfile::tempdir().unwrap();
    let [bad, missing] = ["bad.hp", "missing.hp"].map(|name| directory.path().join(name));
    fs::write(&bad, "JOB \"x\"\nBEGIN_SAMPLE soon\n").unwrap();
    let mut app = TestApp::with_profiles(&["cache-hm.hp"]);
    app.open([bad, missing.clone()]);
    assert!(app.has_text("bad.hp: line 2") && app.has_text("Nothing to show yet") && app.has_text("166 samples"));
    assert_eq!(app.graph_rects().len(), 1);

    let whole = directory.path().join("whole");
    fs::copy(sample_path("server-hT.hp"), &whole).and_then(|_| fs::rename(whole, missing)).unwrap();
    let source = app.pane(2).source.live_source().unwrap();
    assert!(source.wait_until(Duration::from_secs(60), || source.status() == Status::Following));
    app.run_until_idle();
    assert!(app.has_text("59 samples"));
}

#[test]
fn reading_can_be_cancelled_and_restarted() {
    let mut app = TestApp::with_profiles(&["cache-hm.hp"]);
    app.press(Modifiers::COMMAND, Key::Period);
    let source = app.pane(0).source.live_source().unwrap();
    assert!(source.wait_until(Duration::from_secs(60), || source.status().is_finished()));
    app.run_until_idle();
    assert!(app.has_text("Cancelled") && app.graph_rects().len() == 1);
    app.press(Modifiers::COMMAND, Key::R);
    assert!(app.has_text("166 samples"));
}

#[test]
fn fallback_fonts_cover_non_latin_names() {
    // The harness panics at a character that no font has.
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("堆.hp");
    fs::copy(sample_path("cache-hm.hp"), &path).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([path]);
    assert!(app.has_text("堆.hp"));
}

#[test]
fn header_shows_how_a_table_was_read() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table.csv");
    fs::write(&path, "seconds,heap\n2,6\n1,5\n").unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([path]);
    let notes = app.pane(0).source.take_snapshot().document.notes.clone();
    assert!(!notes.is_empty() && notes.iter().all(|note| app.has_text(note)), "{notes:?}");
}

#[test]
fn fold_applies_to_a_followed_file_that_starts_with_only_a_header() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("growing.hp");
    let text = fs::read_to_string(sample_path("cache-hy.hp")).unwrap();
    let (header, samples) = text.split_at(text.find("BEGIN_SAMPLE").unwrap());
    fs::write(&path, header).unwrap();
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.open([path.clone()]);
    app.viewer().apply_default_selection(&Selection { fold: Some(0.05), ..Selection::default() });
    app.run_until_idle();

    fs::File::options().append(true).open(path).unwrap().write_all(samples.as_bytes()).unwrap();
    let sample_count = app.pane(0).with_profile(|profile| profile.len());
    let source = app.pane(1).source.live_source().unwrap();
    assert!(source.wait_until(Duration::from_secs(60), || source.lock().document.profile.len() == sample_count));
    app.0.run_steps(4);
    let [finished, followed] = [0, 1].map(|index| app.band_names(index));
    assert!(finished.contains(&Selection::FOLDED.into()), "{finished:?}");
    assert_eq!(followed, finished);
}

#[test]
fn files_with_the_same_name_are_named_by_their_paths() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["old/a.hp", "new/a.hp", "new/b.hp"].map(|name| directory.path().join(name));
    for path in &paths {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::copy(sample_path("cases/marks.hp"), path).unwrap();
    }
    let mut app = TestApp::with_profiles(&[]);
    app.open(paths);
    assert_eq!(app.describe_layout(), "old/a new/a b");
}

#[test]
fn three_single_samples_of_one_kind_open_as_a_trend() {
    let [first, second, third] = [1, 2, 3].map(|run| format!("../pprof/ledger-cpu-run{run}.pb.gz"));
    let mut app = TestApp::with_profiles(&[&first, &second, &third]);
    app.run_until_idle();
    assert_eq!((app.describe_layout(), app.pane(0).with_profile(|profile| profile.len())), ("Trend".into(), 3));
    for paths in [&[&*first, &second][..], &[&first, &second, "../pprof/ledger-heap.pb.gz"]] {
        assert_eq!(TestApp::with_profiles(paths).viewer().columns.panes().count(), paths.len());
    }
}
