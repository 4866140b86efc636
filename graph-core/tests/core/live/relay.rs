use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream, UdpSocket},
    path::Path,
    time::Duration,
};

use costgraph_core::{
    Profile, Retention, Unit,
    counters::{Counters, Metric},
    formats::{Document, MAX_LINE, Reader},
    live::{Address, MAX_VIEWERS, Options, Relay, RelayReader, Source, Status},
};
use proptest::prelude::*;

use super::{
    TEST_TIMEOUT, append_to_file,
    counters::{count_datagrams, get_totals, save_log},
    create_temp_path, format_run, format_samples, wait_for_samples, wait_for_state,
};
use crate::{
    collect_samples, create_proptest_config, formats::csv_series::format_totals, list_testdata_files, testdata,
};

fn bind_listener() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

fn serve_file(path: &Path, listener: TcpListener) -> (Relay, Source) {
    let source = Source::open(path.to_owned().into(), || {});
    (Relay::serve(listener, &source).unwrap(), source)
}

fn open_viewer(address: SocketAddr) -> Source {
    Source::open(Address::Relay(address.to_string()), || {})
}

fn connect_raw(address: SocketAddr) -> BufReader<TcpStream> {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
    BufReader::new(stream)
}

/// Everything that a relay sends for a complete file.
fn capture_file(path: &Path) -> Vec<u8> {
    let source = Source::open_with(path.to_owned().into(), Options { follow: false, ..Options::default() }, || {});
    let (relay, mut bytes) = (Relay::serve(bind_listener(), &source).unwrap(), Vec::new());
    connect_raw(relay.address()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn parse_relay_output<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Document {
    let (mut reader, mut document) = (RelayReader::default(), Document::default());
    chunks.into_iter().for_each(|chunk| reader.feed(chunk, &mut document).unwrap());
    reader.finish(&mut document).ok();
    document
}

fn collect_markers(profile: &Profile) -> Vec<costgraph_core::Marker> {
    profile.markers(f64::MIN, f64::MAX).cloned().collect()
}

/// Whether the `expected.json` next to `path` says that reading it fails.
fn is_expected_to_fail(path: &Path) -> bool {
    let expected = fs::read(path.with_file_name("expected.json")).unwrap();
    let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();
    expected[path.file_name().unwrap().to_str().unwrap()]["error"] == true
}

#[test]
fn hp2any_gets_integer_costs_and_costgraph_gets_exact_ones() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, "JOB \"x\"\nBEGIN_SAMPLE 1\na\t2.5\nb\t7\nc\t0.1\nd\t1e19\nEND_SAMPLE 1\n").unwrap();
    let text = String::from_utf8(capture_file(&path)).unwrap();
    assert!(text.contains("\nstr_sample\t1.0\t0\t2\t1\t7\t2\t0\t3\t10000000000000000000\n"), "{text}");
    let actual = parse_relay_output([text.as_bytes()]);
    assert_eq!(collect_samples(&actual.profile), collect_samples(&Document::open(&path).unwrap().profile));
}

#[track_caller]
fn assert_same_counters(actual: &mut Document, expected: &mut Document) {
    assert_eq!((&actual.warnings, &actual.profile.meta), (&expected.warnings, &expected.profile.meta));
    for metric in Metric::ALL {
        assert_eq!(get_totals(actual, metric), get_totals(expected, metric), "{metric:?}");
        let get_samples = |document: &mut Document| collect_samples(Counters::start(document).profile(metric));
        assert_eq!(get_samples(&mut *actual), get_samples(&mut *expected), "{metric:?}");
    }
}

#[test]
fn every_metric_of_a_live_source_is_relayed_as_one_run() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (address, client) = (socket.local_addr().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let source = Source::listen(socket, Options { slice: Duration::from_millis(5), ..Options::default() }, || {});
    let relay = Relay::serve(bind_listener(), &source).unwrap();
    let early_viewer = open_viewer(relay.address());
    let send_and_wait = |lines: &str, name: &str| {
        client.send_to(lines.as_bytes(), address).unwrap();
        wait_for_state(&early_viewer, |state| state.document.profile.find(name).is_some());
    };
    send_and_wait("rows:250|c\nlevel:-3|g\ninvalid", "rows");
    send_and_wait("title shop\nrows:-50|c\nsize:1.5|h\nusers:ann|s\nquery:5|ms", "query");

    // The paused viewer must catch up to the same totals as the others.
    Counters::of(&mut early_viewer.lock().document).unwrap().set_paused(true);
    client.send_to(b"rows:1|c", address).unwrap();
    assert!(source.wait_until(TEST_TIMEOUT, || get_totals(&mut source.lock().document, Metric::Count)[0].1 == 201.0));
    let late_viewer = open_viewer(relay.address());
    source.cancel();
    for viewer in [early_viewer, late_viewer] {
        wait_for_state(&viewer, |state| state.status.is_finished());
        let mut state = viewer.close();
        Counters::of(&mut state.document).unwrap().set_paused(false);
        assert_same_counters(&mut state.document, &mut source.lock().document);
        assert_eq!(state.rerun_count, 0);
    }
}

#[test]
fn counter_log_is_relayed_with_one_metric_for_hp2any() {
    let (_directory, path) = create_temp_path();
    let mut expected = count_datagrams(&["a:2|c\ng:4|g", "q:1.5|ms", "", "a:3|c"].repeat(1000));
    fs::write(&path, save_log(&mut expected)).unwrap();
    let text = String::from_utf8(capture_file(&path)).unwrap();
    assert_eq!(text.lines().filter(|line| line.starts_with("str_sample")).count(), 1000);
    assert_same_counters(&mut parse_relay_output([text.as_bytes()]), &mut expected);
}

#[test]
fn every_file_is_relayed_unchanged() {
    for path in list_testdata_files("ghc/cases", "hp")
        .into_iter()
        .chain([testdata("ghc/cache-hc.hp")])
        .chain(list_testdata_files("ghc", "eventlog"))
    {
        let expected = match Document::open(&path) {
            Ok(expected) => expected,
            Err(error) => {
                assert!(is_expected_to_fail(&path), "{error}");
                let (relay, _source) = serve_file(&path, bind_listener());
                let viewer = open_viewer(relay.address());
                wait_for_state(&viewer, |state| state.status.to_string() == format!("the relay: {error}"));
                continue;
            }
        };
        let actual = parse_relay_output([&capture_file(&path)[..]]);
        assert_eq!(collect_samples(&actual.profile), collect_samples(&expected.profile), "{path:?}");
        assert_eq!((&actual.profile.meta, &actual.warnings), (&expected.profile.meta, &expected.warnings), "{path:?}");
        assert_eq!((&actual.notes, actual.is_truncated), (&expected.notes, expected.is_truncated), "{path:?}");
        assert_eq!(collect_markers(&actual.profile), collect_markers(&expected.profile), "{path:?}");
        let lines = |profile: &Profile| profile.lines().iter().map(collect_samples).collect::<Vec<_>>();
        assert_eq!(lines(&actual.profile), lines(&expected.profile), "{path:?}");
    }
}

#[test]
fn hp2any_gets_names_before_use_no_empty_samples_and_a_stop_line() {
    let text = String::from_utf8(capture_file(&testdata("ghc/cases/empty-middle.hp"))).unwrap();
    let (mut names, mut samples) = (Vec::new(), 0);
    for fields in text.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        match fields[..] {
            ["str_name", id, _] => names.push(id),
            ["str_sample", time, ref pairs @ ..] => {
                assert!(time.contains('.') && !pairs.is_empty());
                assert!(pairs.chunks(2).all(|pair| names.contains(&pair[0]) && pair[1].parse::<i64>().is_ok()));
                samples += 1;
            }
            _ => assert!(fields == ["str_stop"] || fields[0].starts_with("cg_"), "{fields:?}"),
        }
    }
    let profile = Document::open(testdata("ghc/cases/empty-middle.hp")).unwrap().profile;
    assert_eq!(samples, profile.samples(profile.indices()).filter(|sample| !sample.is_empty()).count());
    assert!(samples < profile.len() && text.ends_with("str_stop\n"));
}

#[test]
fn hp2any_relay_is_read_across_reconnections() {
    let server = bind_listener();
    let viewer = open_viewer(server.local_addr().unwrap());
    let send = |lines: &str| server.accept().unwrap().0.write_all(lines.as_bytes()).unwrap();
    send("str_name\t0\t(12)a\nstr_name\t0\t(12)a\nstr_name\t5\t(13)a\nnews\nstr_sample\t1.0e-2\t5\t1\t0\t2\t5\t4\n");
    wait_for_state(&viewer, |state| matches!(state.status, Status::Lost(_)));
    send("str_name\t3\t(12)a\nstr_sample\t2.0\t3\t9\nstr_sample\t3.0\t3\t12");
    wait_for_samples(&viewer, "a", 2);
    let expected = [(0.01, vec![("a".into(), 7.0)]), (2.0, vec![("a".into(), 9.0)])];
    assert_eq!(collect_samples(&viewer.lock().document.profile), expected);
    assert_eq!(viewer.lock().document.profile.meta.y_unit, Unit::Bytes);

    send("str_name\t0\tb\nstr_sample\t0.5\t0\t1\nstr_sample\t0.6\t9\t1\nstr_stop\n");
    wait_for_state(&viewer, |state| matches!(state.status, Status::Ended(_)));
    wait_for_samples(&viewer, "b", 1);
    let state = viewer.close();
    assert!(state.rerun_count == 1 && state.document.warnings[0].contains("line 3"), "{:?}", state.document.warnings);
}

#[test]
fn viewers_that_attach_at_any_time_get_every_sample_once() {
    let (_directory, path) = create_temp_path();
    let (relay, _source) = serve_file(&path, bind_listener());
    let mut viewers = vec![open_viewer(relay.address())];
    wait_for_state(&viewers[0], |state| state.status.to_string().contains("does not exist yet"));
    append_to_file(&path, format_run("a", 0..0));
    for step in 0..20 {
        append_to_file(&path, format_samples("a", step * 500..(step + 1) * 500));
        viewers.push(open_viewer(relay.address()));
        std::thread::sleep(std::time::Duration::from_millis(4));
    }
    let expected = collect_samples(&Document::open(&path).unwrap().profile);
    for viewer in &viewers {
        wait_for_samples(viewer, "a", 10_000);
        assert_eq!(collect_samples(&viewer.lock().document.profile), expected);
    }
    fs::write(&path, format_run("b", 0..3)).unwrap();
    viewers.iter().for_each(|viewer| wait_for_samples(viewer, "b", 3));
    assert_eq!(viewers[0].lock().rerun_count, 1);
}

#[test]
fn late_samples_and_markers_arrive_once() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..3000) + "MARK 50\n").unwrap();
    let (relay, _source) = serve_file(&path, bind_listener());
    let (viewer, mut raw) = (open_viewer(relay.address()), connect_raw(relay.address()));
    let mut read_up_to = |last: &str| {
        let lines = raw.by_ref().lines().map(Result::unwrap).filter(|line| line.starts_with("str_sample"));
        lines.take_while(|line| !line.starts_with(last)).count()
    };
    wait_for_samples(&viewer, "a", 3000);
    assert_eq!(read_up_to("str_sample\t2999.0"), 2999);

    append_to_file(&path, "BEGIN_SAMPLE 2990\na\t7\nEND_SAMPLE 2990\nMARK 20\nMARK 60\n");
    wait_for_samples(&viewer, "a", 3001);
    append_to_file(&path, format_samples("a", 3000..3001));
    wait_for_samples(&viewer, "a", 3002);
    assert_eq!(read_up_to("str_sample\t3000.0"), 1);

    // This sample is older than the cursor tracks, so the history is resent in lines that hp2any ignores.
    append_to_file(&path, format_samples("a", 5..6));
    wait_for_samples(&viewer, "a", 3003);
    append_to_file(&path, format_samples("a", 3001..3002));
    assert_eq!(read_up_to("str_sample\t3001.0"), 0);
    wait_for_samples(&viewer, "a", 3004);
    let (expected, state) = (Document::open(&path).unwrap().profile, viewer.close());
    assert_eq!((collect_samples(&state.document.profile), state.rerun_count), (collect_samples(&expected), 0));
    assert_eq!(collect_markers(&state.document.profile), collect_markers(&expected));
}

#[test]
fn viewer_reconnects_without_duplicating_samples() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..1000)).unwrap();
    // The port stays bound, so that no other test can take it between the two relays.
    let port = bind_listener();
    let (relay, _source) = serve_file(&path, port.try_clone().unwrap());
    let options = Options { retention: Retention::Samples(2000), ..Options::default() };
    let viewer = Source::open_with(Address::Relay(relay.address().to_string()), options, || {});
    wait_for_samples(&viewer, "a", 1000);
    drop(relay);
    wait_for_state(&viewer, |state| state.status.to_string().contains("relay was stopped"));
    wait_for_samples(&viewer, "a", 1000);

    append_to_file(&path, format_samples("a", 1000..1500));
    let _second_relay = serve_file(&path, port);
    wait_for_state(&viewer, |state| state.status == Status::Following && state.document.profile.len() >= 1500);
    let state = viewer.close();
    assert_eq!(collect_samples(&state.document.profile), collect_samples(&Document::open(&path).unwrap().profile));
    assert_eq!((state.rerun_count, state.document.profile.retention()), (0, Retention::Samples(2000)));
}

#[test]
fn stalled_viewer_blocks_no_other_and_misses_no_sample() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..1)).unwrap();
    let (relay, _source) = serve_file(&path, bind_listener());
    let (viewer, mut stalled) = (open_viewer(relay.address()), connect_raw(relay.address()));
    stalled.get_mut().write_all(b"str_stop\nstr_sample\t9.0\t0\t1\n").unwrap();
    wait_for_samples(&viewer, "a", 1);
    // Far more than the socket's buffers hold.
    let name = "n".repeat(1_000_000);
    for time in 1..13 {
        append_to_file(&path, format!("BEGIN_SAMPLE {time}\n{time}{name}\t1\nEND_SAMPLE {time}\n"));
    }
    wait_for_state(&viewer, |state| state.document.profile.len() == 13);
    assert_eq!(stalled.lines().map(Result::unwrap).filter(|line| line.starts_with("str_sample")).take(13).count(), 13);
}

#[test]
fn full_relay_reports_it_and_accepts_viewers_later() {
    let (relay, _source) = serve_file(&testdata("ghc/cases/one-sample.hp"), bind_listener());
    let connect_and_read_hello = |_| {
        let mut stream = connect_raw(relay.address());
        stream.read_line(&mut String::new()).unwrap();
        stream
    };
    let connections: Vec<_> = (0..MAX_VIEWERS).map(connect_and_read_hello).collect();
    let viewer = open_viewer(relay.address());
    wait_for_state(&viewer, |state| state.status.to_string().contains("The relay is full"));
    assert_eq!(relay.viewer_count(), MAX_VIEWERS);
    drop(connections);
    wait_for_state(&viewer, |state| state.document.profile.len() == 1);
}

#[test]
fn sample_wider_than_one_line_is_relayed_completely() {
    let (_directory, path) = create_temp_path();
    let costs: String = (0..MAX_LINE / 39).map(|centre| format!("c{centre}\t1\n")).collect();
    fs::write(&path, format!("JOB \"x\"\nBEGIN_SAMPLE 1\n{costs}END_SAMPLE 1\n")).unwrap();
    let bytes = capture_file(&path);
    assert!(bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"cg_costs")));
    assert_eq!(parse_relay_output([&bytes[..]]).profile.last().unwrap().total, (MAX_LINE / 39) as f64);
}

#[test]
fn other_protocols_and_overlong_lines_are_rejected() {
    for (bytes, cause) in [(b"SSH-2.0-mock\r\n".to_vec(), "not a relay"), (vec![b'x'; MAX_LINE + 1], "limit")] {
        let server = bind_listener();
        let viewer = open_viewer(server.local_addr().unwrap());
        server.accept().unwrap().0.write_all(&bytes).ok();
        wait_for_state(
            &viewer,
            |state| matches!(&state.status, Status::Failed(error) if error.to_string().contains(cause)),
        );
    }
}

#[test]
fn any_prefix_in_any_chunks_parses_as_a_prefix() {
    let bytes = capture_file(&testdata("ghc/pair-lazyfold-hb.hp"));
    let all = collect_samples(&parse_relay_output([&bytes[..]]).profile);
    proptest!(create_proptest_config(200), |(end in 0..=bytes.len(), chunk in 1..200usize)| {
        let actual = collect_samples(&parse_relay_output(bytes[..end].chunks(chunk)).profile);
        prop_assert_eq!(&actual, &collect_samples(&parse_relay_output([&bytes[..end]]).profile));
        prop_assert_eq!(&actual[..], &all[..actual.len()]);
    });
}

proptest! {
    #![proptest_config(create_proptest_config(500))]

    #[test]
    fn no_lines_cause_a_panic(lines in prop::collection::vec(
        "(str_(name|sample|stop)|cg_(relay|history|meta|sample|costs|mark|line|warning|status|note|truncated|counters))(\t(0|1|-1|2.5|1e99|nan|ended|levels|costgraph counters 1|slice|count|a\\\\|))*",
        0..30,
    )) {
        let document = parse_relay_output([(lines.join("\n") + "\n").as_bytes()]);
        prop_assert!(document.profile.len() <= lines.len());
    }
}

#[test]
fn negative_costs_and_gaps_are_relayed_and_hidden_from_hp2any() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, "t,rx,tx,total\n0,10,-4.5,5.5\n1,,,\n2,3,-8,-5\n").unwrap();
    let text = String::from_utf8(capture_file(&path)).unwrap();
    assert!(text.contains("\nstr_sample\t2.0\t0\t3\t1\t0\n"), "{text}");
    let profile = parse_relay_output([text.as_bytes()]).profile;
    assert_eq!([&profile, &profile.lines()[0]].map(format_totals), ["0:5.5 | 2:-5"; 2]);
}

#[test]
fn reused_centre_indices_are_relayed_without_a_new_history() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..1)).unwrap();
    let source = Source::open(path.into(), || {});
    wait_for_samples(&source, "a", 1);
    source.lock().document.profile.set_retention(Retention::Samples(64));
    let relay = Relay::serve(bind_listener(), &source).unwrap();
    let (mut lines, mut text) = (connect_raw(relay.address()).lines(), String::new());
    let mut expected = collect_samples(&source.lock().document.profile);
    for x in (1..=400).map(f64::from) {
        source.lock().document.profile.push(x, [(format!("n{x}"), x)]).unwrap();
        expected.push((x, vec![(format!("n{x}"), x)]));
        // The viewer catches up before retention drops a sample that it has not received.
        while x % 50.0 == 0.0 && !text.contains(&format!("str_sample\t{x:?}\t")) {
            text += &(lines.next().unwrap().unwrap() + "\n");
        }
    }
    assert!(source.lock().document.profile.centre_index_bound() < 200);
    assert_eq!((text.matches("cg_history").count(), text.matches("str_name").count()), (1, 401));
    assert_eq!(collect_samples(&parse_relay_output([text.as_bytes()]).profile), expected);
}

#[test]
fn a_client_accepts_a_name_that_its_retention_has_dropped() {
    let mut document = Document::default();
    document.profile.set_retention(Retention::Samples(64));
    let mut text: String = (0..2000).map(|id| format!("str_name\t{id}\tn{id}\nstr_sample\t{id}\t{id}\t1\n")).collect();
    text += "str_sample\t2000\t0\t7\n";
    RelayReader::default().feed(text.as_bytes(), &mut document).unwrap();
    assert_eq!(collect_samples(&document.profile).pop(), Some((2000.0, vec![("n0".into(), 7.0)])));
    assert!(document.profile.centre_count() < 1200);
}
