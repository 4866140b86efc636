//! Polled URLs: the question before a board contacts a host, and saving a history.

use std::{
    fs,
    io::{BufRead, BufReader, ErrorKind, Write},
    net::TcpListener,
    time::Duration,
};

use costgraph_core::{formats::Document, live::Status};
use egui::{Key, Modifiers};

use super::TestApp;
use crate::window::pane::UnsavedData;

const QUESTION: &str = "Connect to other machines?";

impl TestApp {
    fn wait_for_status(&mut self, condition: impl Fn(&Status) -> bool) {
        let source = self.pane(0).source.live_source().unwrap();
        assert!(source.wait_until(Duration::from_secs(60), || condition(&source.status())), "{}", source.status());
        self.0.run_steps(4);
    }
}

/// On Linux, 0.0.0.0 is not a loopback address, but reaches the test's own listener.
#[cfg(target_os = "linux")]
#[test]
fn a_board_asks_before_it_polls_and_the_history_can_be_saved() {
    let (listener, directory) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let url = format!("http://user:SECRET@0.0.0.0:{}/metrics", listener.local_addr().unwrap().port());
    let [board, history] = ["board.toml", "a.history"].map(|name| directory.path().join(name));
    let graph = format!("[[columns]]\n[[columns.graphs]]\nsource = '{url}'\n");
    fs::write(&board, format!("format = 'costgraph board'\nversion = 1\n{graph}")).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.viewer().source_options.interval = Duration::from_secs(3600);
    app.open([board.clone()]);
    let is_asking = |status: &Status| status.to_string().contains("Waiting for permission");
    app.wait_for_status(is_asking);
    assert!(app.has_text(QUESTION) && !app.viewer().title().contains("SECRET"));
    app.find("Do not connect", 0).click();
    app.0.run_steps(4);
    app.wait_for_status(Status::is_finished);
    assert!(!app.has_text(QUESTION));

    app.press(Modifiers::COMMAND, Key::R);
    app.wait_for_status(is_asking);
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    listener.set_nonblocking(false).unwrap();
    app.find("Connect", 0).click();
    app.0.run_steps(4);
    let (mut stream, _) = listener.accept().unwrap();
    BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
    stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nheap 42\n").unwrap();
    app.wait_for_status(|status| *status == Status::Following);
    assert!(!app.has_text("SECRET") && app.has_text("Calls") && !app.has_text("Inclusive costs"));
    assert_eq!(app.pane(0).source.unsaved_data(), Some(UnsavedData::History));

    app.viewer().save_board_as(&board, true);
    assert!(!fs::read_to_string(&board).unwrap().contains("SECRET"));
    app.pane(0).source.cancel();
    app.wait_for_status(Status::is_finished);
    app.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    app.type_and_submit(history.to_str().unwrap());
    assert_eq!(Document::open(&history).unwrap().profile.last().map(|sample| sample.total), Some(42.0));
    assert!(app.pane(0).source.unsaved_data().is_none() && app.viewer().unsaved_prompt.is_none());
}
