use std::{
    fs,
    io::{ErrorKind, Read, Write},
    net::{TcpListener, TcpStream},
};

use super::{PROFILE, TIMEOUT, TOKEN, TestServer, read_status_line};

const ENCODED_TOKEN: &str = "test%2Btoken%2F%3D";
const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

/// Returns the `NAME=VALUE` of the cookie that a browser gets.
fn sign_in(server: &TestServer) -> String {
    let response = server.send_with_headers(&format!("GET //trend?last=5&token={ENCODED_TOKEN}"), &[], "");
    assert_eq!((response.status().as_u16(), response.headers()["location"].as_bytes()), (303, &b"/trend?last=5"[..]));
    let cookie = response.headers()["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
    cookie.split(';').next().unwrap().into()
}

#[test]
fn every_request_needs_the_token() {
    let server = TestServer::start();
    server.send("PUT /api/runs/secret", PROFILE, 201);
    let cookie = sign_in(&server);
    let (truncated_bearer, longer_cookie) = (format!("Bearer {}", &TOKEN[..4]), format!("{cookie}x"));
    let delete_with_url_token = format!("DELETE /api/runs/secret?token={ENCODED_TOKEN}");
    for line in [
        "GET /",
        "GET /?token=",
        "GET /run",
        "GET /assets/page.js",
        "GET /unknown",
        "GET /api/runs",
        "GET /api/scenarios",
        "OPTIONS /api/runs",
        "PUT /api/runs/new",
        "POST /runs/remove",
        &delete_with_url_token,
    ] {
        for header in [("accept", "text/html"), ("authorization", &truncated_bearer), ("cookie", &longer_cookie)] {
            let response = server.send_with_headers(line, &[header], "");
            assert!(response.status() == 401 && !response.body().contains("secret"), "{line} {header:?}");
        }
    }
    assert!(server.send_with_headers("GET /api/runs", &[("cookie", &cookie)], "").body().contains("secret"));
}

#[test]
fn the_cookie_is_not_enough_for_another_origin() {
    let server = TestServer::start();
    server.send("PUT /api/runs/a", PROFILE, 201);
    let (cookie, own_origin) = (sign_in(&server), format!("http://{}", server.address));
    let send = |line, body, headers: &[_]| {
        server.send_with_headers(line, &[&[("cookie", cookie.as_str()), FORM], headers].concat(), body)
    };
    let link = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "document")];
    let foreign_headers = [("origin", "http://127.0.0.1:1"), ("origin", "null"), ("sec-fetch-site", "same-site")];
    for header in foreign_headers {
        assert_eq!(send("GET /api/runs", "", &[header]).status(), 403);
    }
    for headers in foreign_headers.chunks(1).chain([&link[..], &[]]) {
        assert_eq!(send("POST /runs/remove", "name=a", headers).status(), 403, "{headers:?}");
    }
    let page = send("GET /", "", &link);
    assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    assert!(page.status() == 200 && server.list_runs() == ["a"]);
    assert_eq!(send("POST /runs/remove", "name=a", &[("origin", &own_origin)]).status(), 303);
}

#[test]
fn a_browser_on_another_machine_can_edit_directly_or_through_a_proxy() {
    let server = TestServer::start();
    let sign_in_line = format!("GET /?token={ENCODED_TOKEN}");
    for (protocol, is_secure) in [("https", true), ("HTTPS, http", true), ("http", false)] {
        let response = server.send_with_headers(&sign_in_line, &[("x-forwarded-proto", protocol)], "");
        assert_eq!(response.headers()["set-cookie"].to_str().unwrap().contains("Secure"), is_secure, "{protocol}");
        assert_eq!(response.headers()["location"], "/");
    }
    let cookie = sign_in(&server);
    // Browsers send `Sec-Fetch-Site` to another machine only over HTTPS.
    for (host, origin, fetch_site, expected_status) in [
        ("perf.invalid:7126", "http://perf.invalid:7126", None, 303),
        ("perf.invalid:7126", "http://perf.invalid", None, 403),
        ("perf.invalid", "http://perf.invalid.other.invalid", None, 403),
        (&server.address, "http://perf.invalid", None, 403),
        (&server.address, "https://perf.invalid", Some("same-origin"), 303),
        ("perf.invalid", "https://wiki.perf.invalid", Some("same-site"), 403),
    ] {
        server.send_with_headers("PUT /api/runs/a", &[("authorization", &format!("Bearer {TOKEN}"))], PROFILE);
        let mut headers = vec![("cookie", cookie.as_str()), FORM, ("host", host), ("origin", origin)];
        headers.extend(fetch_site.map(|site| ("sec-fetch-site", site)));
        let status = server.send_with_headers("POST /runs/remove", &headers, "name=a").status();
        assert_eq!(
            (status.as_u16(), server.list_runs().is_empty()),
            (expected_status, expected_status == 303),
            "{origin}"
        );
    }
}

#[test]
fn idle_connections_and_uploads_time_out() {
    let server = TestServer::start_with(&["--idle-timeout", "1"]);
    let upload = server.start_upload("stalled", "Content-Length: 100", PROFILE);
    let streams = ["", "GET / HTTP/1.1\r\n", "GET / HTTP/1.1\r\nHost: test\r\n\r\n"].map(|request| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT / 2)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    });
    for mut stream in streams {
        stream.read_to_end(&mut Vec::new()).expect("the server closes the connection");
    }
    assert!(read_status_line(upload).starts_with("HTTP/1.1 408"));
    assert!(server.list_files().is_empty() && server.list_runs().is_empty());
}

#[test]
fn a_name_cannot_leave_the_upload_directory() {
    let server = TestServer::start();
    let absolute = server.path("outside").to_str().unwrap().replace('/', "%2F");
    for name in
        ["..", "../outside", "..%2Foutside", "..%5Coutside", "a/b", ".hidden", "a%00b", "a%0Ab", "%FF", &absolute]
    {
        server.send(&format!("PUT /api/runs/{name}"), PROFILE, 400);
    }
    server.send(&format!("PUT /api/runs/{}", "n".repeat(201)), PROFILE, 400);
    assert_eq!(fs::read_dir(&server.directory).unwrap().count(), 2, "only the board and the log");
    for name in ["..%2Flog", "board.toml"] {
        server.send(&format!("GET /run?run={name}"), "", 404);
    }
}

#[test]
fn an_upload_over_the_limit_is_refused() {
    let server = TestServer::start();
    let largest = "main 10\n".repeat(1 << 17);
    let declared = server.start_upload("declared", "Content-Length: 1048577", "");
    let chunked = server.start_upload("chunked", "Transfer-Encoding: chunked", &format!("100001\r\n{largest}\n"));
    assert!([declared, chunked].map(read_status_line).iter().all(|line| line.starts_with("HTTP/1.1 413")));
    server.send("PUT /api/runs/largest", &largest, 201);
    assert_eq!(server.list_files(), ["largest"]);
}

#[test]
fn source_is_read_only_from_the_source_directory() {
    let server = TestServer::start();
    fs::create_dir(server.path("src")).unwrap();
    fs::write(server.path("src/inside.c"), "public <text>\n").unwrap();
    fs::write(server.path("outside.c"), "private text\n").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.c", server.path("src/link.c")).unwrap();
    let files =
        ["inside.c", "../outside.c", "link.c", &server.path("outside.c").display().to_string()].map(String::from);
    for (index, file) in files.iter().enumerate() {
        server.send(&format!("PUT /api/runs/{index}"), format!("events: Ir\nfl={file}\nfn=main\n1 10\n"), 201);
    }
    let get_pages = || (0..files.len()).map(|index| server.get_page(&format!("/run?run={index}"))).collect::<String>();
    assert!(!get_pages().contains("public") && !get_pages().contains("private"));
    server.run_board_command(&["add", "--source-dir", server.path("src").to_str().unwrap()]);
    assert!(get_pages().contains("public &lt;text") && !get_pages().contains("private"));
}

#[test]
fn a_run_that_is_a_live_source_is_never_contacted() {
    let (server, listener) = (TestServer::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    server.write_board(&format!("runs = ['tcp://{address}', 'http://{address}/debug/pprof/heap', '-']"));
    server.send("PUT /api/runs/a", PROFILE, 201);
    for path in ["/", "/trend", "/compare", "/run?run=standard%20input"] {
        assert!(server.get_page(path).contains("the server reads only files"), "{path}");
    }
    server.get_page("/edit");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
