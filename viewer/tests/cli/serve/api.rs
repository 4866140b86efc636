use std::{fs, io::Write, thread};

use serde_json::json;

use super::{PROFILE, TestServer, read_status_line, wait_until};
use crate::testdata;

#[test]
fn runs_are_added_listed_and_removed_without_losing_a_file() {
    let server = TestServer::start();
    let heap = fs::read(testdata("ghc/cache-hy.hp")).unwrap();
    server.send("PUT /api/runs/night%201.hp", &heap, 201);
    server.send("PUT /api/runs/night%201.hp", &heap, 409);
    assert_eq!(server.get_json("/api/runs"), json!([{"name": "night 1.hp", "bytes": heap.len()}]));
    assert!(server.run_board_command(&["list"]).contains("night 1.hp"));

    server.send("DELETE /api/runs/night%201.hp", "", 204);
    server.send("DELETE /api/runs/night%201.hp", "", 404);
    server.send("PUT /api/runs/night%201.hp", PROFILE, 409);
    assert!(server.list_runs().is_empty() && fs::read(server.path("board.runs/night 1.hp")).unwrap() == heap);
    server.send("PUT /api/runs/night%201.hp", &heap, 201);
    assert_eq!([server.list_runs(), server.list_files()], [["night 1.hp"]; 2]);
}

#[test]
fn a_file_that_is_no_profile_is_refused_with_the_readers_message() {
    let server = TestServer::start();
    for name in ["ghc/cases/not-a-profile.hp", "pprof/case-cut-short.pb.gz"] {
        let message = server.send("PUT /api/runs/bad", fs::read(testdata(name)).unwrap(), 422);
        let (_, expected) = crate::run(&["stats", name], 1);
        assert!(expected.contains(&message.replacen("bad", name, 1)), "{message} is not in {expected}");
    }
    server.send("PUT /api/runs/empty", "", 422);
    server.send("PUT /api/runs/no-samples", fs::read(testdata("ghc/cases/header-only.hp")).unwrap(), 422);
    assert_eq!((server.list_runs(), server.list_files()), (vec![], vec![]));
}

#[test]
fn scenarios_are_added_replaced_validated_and_removed() {
    let server = TestServer::start();
    server.write_board("[[scenarios]]\nname = 'old'\nowner = 'team' # ask first\n");
    server.send("PUT /api/scenarios/a%2Fb", r#"{"entry": "main"}"#, 201);
    server.send("PUT /api/scenarios/a%2Fb", r#"{"metric": "Ir", "hide": ["^_"], "entry": null}"#, 204);
    let expected = json!([{"name": "old", "owner": "team"}, {"name": "a/b", "metric": "Ir", "hide": ["^_"]}]);
    server.send("PUT /api/scenarios/old", expected[0].to_string(), 204);
    for (body, expected_message) in [
        (r#"{"entri": "main"}"#, "no key \"entri\""),
        (r#"{"only": ["("]}"#, "only: \"(\" is not a regular expression: unclosed group"),
        (r#"{"fold": 5}"#, "from 0 to 1"),
        (r#"{"group": "colour"}"#, "unknown variant"),
        (r#"{"name": "other"}"#, "the URL names"),
        ("entry=main", "line 1"),
    ] {
        let message = server.send("PUT /api/scenarios/bad", body, 422);
        assert!(message.contains(expected_message), "{message}");
    }
    assert_eq!(server.get_json("/api/scenarios"), expected);
    server.send("DELETE /api/scenarios/a%2Fb", "", 204);
    server.send("DELETE /api/scenarios/a%2Fb", "", 404);
    assert!(fs::read_to_string(server.path("board.toml")).unwrap().ends_with("owner = \"team\" # ask first\n"));
}

#[test]
fn concurrent_uploads_and_commands_are_all_kept() {
    let server = &TestServer::start();
    thread::scope(|threads| {
        for index in 0..6 {
            threads.spawn(move || server.send(&format!("PUT /api/runs/{index}"), PROFILE, 201));
            threads.spawn(move || {
                let path = server.path(&index.to_string());
                fs::write(path.with_extension("local"), PROFILE).unwrap();
                server.run_board_command(&["add", path.with_extension("local").to_str().unwrap()])
            });
        }
    });
    assert_eq!(server.list_runs().len(), 12);

    // A run beside the board does not take the name of an upload.
    fs::write(server.path("0"), PROFILE).unwrap();
    server.run_board_command(&["add", server.path("0").to_str().unwrap()]);
    server.send("DELETE /api/runs/.%2F0", "", 204);
    assert!(server.list_runs().len() == 12 && server.list_runs().contains(&"0".into()));
}

#[test]
fn of_two_uploads_with_one_name_only_the_first_to_finish_is_stored() {
    let server = TestServer::start();
    let mut slow_upload = server.start_upload("a", "Content-Length: 14", "other;work");
    wait_until(|| server.list_files().len() == 1);
    server.send("PUT /api/runs/a", PROFILE, 201);
    slow_upload.write_all(b" 10\n").unwrap();
    assert_eq!(read_status_line(slow_upload), "HTTP/1.1 409 Conflict");
    assert_eq!(fs::read_to_string(server.path("board.runs/a")).unwrap(), PROFILE);
}

#[test]
fn an_interrupted_upload_leaves_nothing_and_loses_nothing() {
    let mut server = TestServer::start();
    server.send("PUT /api/runs/acknowledged", PROFILE, 201);
    // What has been sent is a valid profile by itself.
    let start_partial_upload = |server: &TestServer| {
        let stream = server.start_upload("partial", "Content-Length: 1000", PROFILE);
        wait_until(|| server.list_files().len() == 2);
        stream
    };
    drop(start_partial_upload(&server));
    wait_until(|| server.list_files().len() == 1);

    let _stream = start_partial_upload(&server);
    server.kill_and_restart();
    assert_eq!([server.list_runs(), server.list_files()], [["acknowledged"]; 2]);
    assert_eq!(fs::read_to_string(server.path("board.runs/acknowledged")).unwrap(), PROFILE);
    server.send("PUT /api/runs/partial", PROFILE, 201);
}

#[test]
fn an_invalid_board_is_reported_and_left_unchanged() {
    let server = TestServer::start();
    server.write_board("runs = [");
    let text = fs::read(server.path("board.toml")).unwrap();
    for (line, body) in [("GET /", ""), ("PUT /api/runs/a", PROFILE), ("PUT /api/scenarios/a", "{}")] {
        assert!(server.send(line, body, 500).contains("board.toml: line 3"));
    }
    assert!(crate::run(&["serve", server.path("board.toml").to_str().unwrap(), "-p", "0"], 1).1.contains("line 3"));
    assert_eq!(fs::read(server.path("board.toml")).unwrap(), text);
    server.write_board("");
    assert!(server.get_page("/").contains("This board has no runs yet"));
}
