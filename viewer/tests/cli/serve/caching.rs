use std::fs;

use super::{PROFILE, TestServer};

/// The runs parsed and the pages rendered while `action` runs.
fn count_work(server: &TestServer, action: impl FnOnce()) -> [usize; 2] {
    let read_log = || fs::read_to_string(server.path("log")).unwrap();
    let start = read_log().len();
    action();
    ["parsing the run", "rendering the page"].map(|message| read_log()[start..].matches(message).count())
}

#[test]
fn a_page_of_a_thousand_runs_parses_only_what_is_new() {
    let server = TestServer::start();
    let names: Vec<_> = (0..1000).map(|index| format!("run{index:04}")).collect();
    names.iter().for_each(|name| fs::write(server.path(name), PROFILE).unwrap());
    server.write_board(&format!("runs = {names:?}\n[[scenarios]]\nname = 'parser'\nentry = 'parse'"));
    let count_page_work = |path| count_work(&server, || _ = server.get_page(path));

    assert_eq!(count_page_work("/trend?scenario=parser"), [25, 1]);
    assert_eq!(count_page_work("/trend?scenario=parser"), [0, 0]);
    assert_eq!(count_page_work("/"), [0, 1]);
    assert_eq!(count_page_work("/trend?last=all"), [975, 1]);
    assert_eq!(count_work(&server, || _ = server.send("PUT /api/runs/new", "main;parse 14\n", 201)), [1, 0]);
    assert_eq!(count_page_work("/trend?scenario=parser"), [0, 1]);
    assert_eq!(count_page_work("/trend?last=all"), [0, 1]);

    let page = server.get_page("/trend?scenario=parser");
    assert!(page.contains("+100.0%") && page.contains("run0976") && !page.contains("run=run0975"));
    assert!(page.contains("until=run0975") && server.get_page("/trend?until=run0975").contains("run=run0951"));
}

#[test]
fn a_changed_or_deleted_file_is_seen_by_the_next_request() {
    let server = TestServer::start();
    ["a", "b"].iter().for_each(|name| _ = server.send(&format!("PUT /api/runs/{name}"), "main 10\n", 201));
    assert!(!server.get_page("/trend").contains("+50.0%"));
    fs::write(server.path("board.runs/b"), "main 15\n").unwrap();
    assert_eq!(count_work(&server, || assert!(server.get_page("/trend").contains("+50.0%"))), [1, 1]);
    fs::remove_file(server.path("board.runs/a")).unwrap();
    assert!(server.get_page("/trend").contains("a: it is missing, or is not a regular file; the run is left out"));
}
