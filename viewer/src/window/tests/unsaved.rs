//! The prompt to save what cannot be read again.

use std::{fs, net::UdpSocket, path::PathBuf, time::Duration};

use costgraph_core::{
    counters::{Counters, Metric},
    formats::Document,
    live::{SourceState, Status},
};
use egui::{Key, Modifiers};

use super::{TestApp, sample_path};
use crate::{board::Board, window::app::HostRequest};

const PROMPT_HEADING: &str = "Unsaved data";
const LISTENER: &str = "udp://127.0.0.1:0";

impl TestApp {
    /// A window whose only graph has counted 3 hits and has stopped listening, so that it is idle.
    fn with_counters() -> Self {
        let mut app = Self::with_profiles(&[]);
        app.viewer().open(vec![LISTENER.parse().unwrap()]);
        app.wait_for_state(|shared| matches!(shared.status, Status::Waiting(_)));
        let status = app.pane(0).source.take_snapshot().status.to_string();
        let client = UdpSocket::bind("127.0.0.1:0").unwrap();
        client.send_to(b"hits:3|c", status.split_once("udp://").unwrap().1).unwrap();
        app.wait_for_state(|shared| !shared.document.profile.is_empty());
        app
    }

    fn stop_reading(&mut self) {
        self.pane(0).source.cancel();
        self.wait_for_state(|shared| shared.status.is_finished());
        self.run_until_idle();
    }

    fn wait_for_state(&mut self, condition: impl Fn(&SourceState) -> bool) {
        let source = self.pane(0).source.live_source().unwrap();
        assert!(source.wait_until(Duration::from_secs(60), || condition(&source.lock())));
    }

    fn is_quitting(&mut self) -> bool {
        self.viewer().host_request == Some(HostRequest::Quit)
    }
}

fn write_board(directory: &tempfile::TempDir) -> PathBuf {
    let path = directory.path().join("board.toml");
    let graph = |name, keys| format!("[[columns.graphs]]\nsource = '{}'\n{keys}\n", sample_path(name).display());
    let graphs = graph("cache-hy.hp", "from = 0.5") + &graph("cache-hm.hp", "");
    fs::write(&path, format!("format = 'costgraph board'\nversion = 1\nlink_time = true\n[[columns]]\n{graphs}"))
        .unwrap();
    path
}

#[test]
fn closing_or_quitting_with_unsaved_counters_prompts() {
    let close_column = Modifiers::COMMAND | Modifiers::SHIFT;
    for (modifiers, key, discard_label) in [
        (Modifiers::COMMAND, Key::W, "Close without saving"),
        (close_column, Key::W, "Close without saving"),
        (Modifiers::COMMAND, Key::Q, "Quit without saving"),
    ] {
        let mut app = TestApp::with_counters();
        app.stop_reading();
        app.press(modifiers, key);
        assert!(app.has_text(PROMPT_HEADING));
        app.click("Cancel", 0);
        assert!(!app.has_text(PROMPT_HEADING) && !app.is_quitting());
        assert_eq!(app.describe_layout(), LISTENER);

        app.press(modifiers, key);
        app.click(discard_label, 0);
        assert!(if key == Key::Q { app.is_quitting() } else { app.describe_layout().is_empty() });
    }
}

#[test]
fn action_runs_only_after_a_successful_save() {
    let directory = tempfile::tempdir().unwrap();
    let mut app = TestApp::with_counters();
    app.stop_reading();
    app.press(Modifiers::COMMAND, Key::Q);
    app.click(&format!("Save {LISTENER}"), 0);
    app.type_and_submit(directory.path().join("missing/hits.log").to_str().unwrap());
    assert!(app.has_text("cannot write") && !app.is_quitting());

    let path = directory.path().join("hits.log");
    app.type_and_submit(path.to_str().unwrap());
    assert!(app.is_quitting());
    assert_eq!(Counters::of(&mut Document::open(path).unwrap()).unwrap().rows(Metric::Count, None)[0].total, 3.0);
    assert_eq!(app.pane(0).source.unsaved_data(), None);
}

#[test]
fn reset_prompts() {
    let mut app = TestApp::with_counters();
    // A live graph requests frames continuously, so run a fixed number.
    let click = |app: &mut TestApp, label| {
        app.0.run_steps(4);
        app.find(label, 0).click();
        app.0.run_steps(4);
    };
    click(&mut app, "Reset…");
    assert!(app.has_text(PROMPT_HEADING) && app.pane(0).source.unsaved_data().is_some());
    click(&mut app, "Reset without saving");
    assert_eq!(app.pane(0).source.unsaved_data(), None);
}

#[test]
fn samples_of_a_deleted_file_survive_a_board_and_are_saved_before_a_reload() {
    let directory = tempfile::tempdir().unwrap();
    let [deleted, saved] = ["deleted.hp", "saved.csv"].map(|name| directory.path().join(name));
    fs::copy(sample_path("server-hT.hp"), &deleted).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([deleted.clone()]);
    fs::remove_file(deleted).unwrap();
    app.open([write_board(&directory)]);
    assert_eq!(app.describe_layout(), "cache-hy cache-hm | deleted");

    app.press_key(Key::PageUp);
    app.press(Modifiers::COMMAND, Key::R);
    app.click("Save deleted.hp", 0);
    app.type_and_submit(saved.to_str().unwrap());
    assert_eq!(Document::open(saved).unwrap().profile.len(), 59);
    assert!(app.has_text("Nothing to show yet"));
}

#[test]
fn unchanged_board_and_plain_files_need_no_prompt() {
    let directory = tempfile::tempdir().unwrap();
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.press_key(Key::M);
    app.open([write_board(&directory)]);
    app.press_key(Key::PageDown);
    app.press(Modifiers::COMMAND, Key::Q);
    assert!(app.is_quitting());
}

#[test]
fn changed_board_prompts_and_its_save_keeps_runs_added_meanwhile() {
    let directory = tempfile::tempdir().unwrap();
    let path = write_board(&directory);
    let mut app = TestApp::with_profiles(&[]);
    app.open([path.clone()]);
    app.press_key(Key::M);
    app.open([path.clone()]);
    assert!(app.has_text("Open without saving"));
    app.press_key(Key::Escape);

    Board::edit(&path, |board| Ok(board.add_runs([sample_path("server-hT.hp")]))).unwrap();
    app.press(Modifiers::COMMAND, Key::Q);
    assert!(!app.is_quitting());
    app.click("Save board.toml", 0);
    assert!(app.is_quitting());
    let saved = Board::open(&path).unwrap();
    assert_eq!((saved.runs.len(), saved.columns[0].graphs[0].view().mode), (1, costgraph_core::Mode::Lines));
}
