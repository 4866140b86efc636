//! Frames do not wait for jobs or sources, and the header follows a live source.

use std::{fs, io::Write, time::Duration};

use costgraph_core::TimeZone;
use egui::Key;

use super::{TestApp, WAITS_FOR_JOBS, WorkerGroup};
use crate::window::{pane::SourceHandle, widgets::outdated_mark};

impl TestApp {
    /// Runs `act` and a few frames, which do not wait for the jobs that they start.
    pub(super) fn run_without_waiting(&mut self, act: impl FnOnce(&mut Self)) {
        WAITS_FOR_JOBS.set(false);
        act(self);
        self.0.run_steps(6);
        WAITS_FOR_JOBS.set(true);
    }
}

#[test]
fn previous_rows_stay_marked_until_the_jobs_finish() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp", "cache-fixed-hy.hp"]);
    app.press_key(Key::F);
    let (rows, group) = (app.row_names(), WorkerGroup::from_context(&app.viewer().ctx));
    let gate = group.gate.write().unwrap();
    app.run_without_waiting(|app| app.0.key_press(Key::K));
    assert!(app.row_names() == rows && app.has_text(outdated_mark::LABEL));
    app.run_without_waiting(|app| app.0.key_press(Key::C));
    assert!(!app.row_names().contains(&"Total".into()));
    drop(gate);
    app.run_until_idle();
    assert!(app.row_names().contains(&"Total".into()) && !app.has_text(outdated_mark::LABEL));
    app.press_key(Key::C);
    assert_eq!((app.row_names()[0].as_str(), group.task_count()), ("Audit", 0));
}

#[test]
fn frames_complete_while_the_source_is_locked() {
    let mut app = TestApp::with_profiles(&["server-hT.hp", "server-killed.hp"]);
    let SourceHandle::Shared(source) = app.pane(0).source.create_handle() else { panic!("expected a file source") };
    let (bands, lock) = (app.band_names(0), source.lock());
    app.run_without_waiting(|app| {
        app.find("Group by module", 0).click();
        [Key::M, Key::C].into_iter().for_each(|key| app.0.key_press(key));
    });
    assert!(app.band_names(0) == bands && app.has_text(outdated_mark::LABEL));
    drop(lock);
    app.run_until_idle();
    assert_eq!(app.band_names(0)[0], "Main");
    assert!(!app.has_text(outdated_mark::LABEL));
}

#[test]
fn a_wide_profile_stays_until_the_graph_has_preloaded_its_replacement() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let lines: String = (0..20_000).map(|number| format!("c{number}\t5\n")).collect();
    writeln!(file, "JOB \"x\"\nBEGIN_SAMPLE 1\n{lines}END_SAMPLE 1").unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([file.path().into()]);
    app.pane(0).selection.hide.push("^c7$".into());
    assert!((0..3).any(|_| {
        app.0.step();
        app.pane(0).is_preloading()
    }));
    assert_eq!(app.pane(0).snapshot().profile.centre_count(), 20_000);
    app.run_until_idle();
    assert_eq!(app.pane(0).snapshot().profile.centre_count(), 19_999);
}

#[test]
fn header_says_live_then_idle_and_can_still_pause() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    writeln!(file, "JOB \"x\"\nBEGIN_SAMPLE 1\na\t5\nEND_SAMPLE 1").unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([file.path().into()]);
    assert!(app.has_text("1 sample, total") && !app.has_text("live, ") && !app.has_text("Pause or follow"));

    file.write_all(b"BEGIN_SAMPLE 2\na\t6\nEND_SAMPLE 2\n").unwrap();
    let source = app.pane(0).source.live_source().unwrap();
    assert!(source.wait_until(Duration::from_secs(60), || source.snapshot().document.profile.len() == 2));
    app.0.run_steps(3);
    assert!(app.has_text("live, 2 samples"));
    app.0.run_steps(200);
    assert!(app.has_text("idle, 2 samples"));
    app.click("Pause or follow", 0);
    assert!(app.has_text("paused, 2 samples"));
}

#[test]
fn dates_follow_the_time_zone_option() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("dates.csv");
    fs::write(&path, "time,heap\n2026-01-01 10:00,5\n2026-01-01 11:00,6\n").unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.viewer().input_options = toml::from_str("time_zone = '+02:00'").unwrap();
    app.open([path]);
    assert_eq!(app.pane(0).plot.graph.style.time_zone, TimeZone::fixed(jiff::tz::offset(2)));
}
