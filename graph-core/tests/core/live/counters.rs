use std::{net::UdpSocket, time::Duration};

use costgraph_core::{
    Kind, Retention, Unit,
    counters::{Counters, MAX_COUNTERS, MAX_NAME_BYTES, Metric, Problem, Tally},
    document::SelectedProfile,
    formats::{self, Document},
    live::{Address, Options, Source, Status},
    stacks::Selection,
};
use proptest::prelude::*;

use super::wait_for_state;
use crate::{assert_close, collect_samples, create_proptest_config, formats::csv_series::format_totals};

/// Counts each datagram in the middle of its own one-second slice.
pub(super) fn count_datagrams(datagrams: &[&str]) -> Document {
    let (mut tally, mut document) = (Tally::default(), Document::default());
    for (second, datagram) in (0..).map(f64::from).zip(datagrams) {
        tally.add(datagram.as_bytes(), second + 0.5);
        Counters::start(&mut document).add(tally.close(second + 1.0));
    }
    document
}

pub(super) fn get_totals(document: &mut Document, metric: Metric) -> Vec<(String, f64)> {
    let counters = Counters::of(document).unwrap();
    let mut totals: Vec<_> = counters.rows(metric, None).iter().map(|row| (row.name.into(), row.total)).collect();
    totals.sort_by(|a: &(String, _), b| a.0.cmp(&b.0));
    totals
}

fn get_problem_count(document: &mut Document, problem: Problem) -> u64 {
    Counters::of(document).unwrap().problems().count(problem)
}

pub(super) fn save_log(document: &mut Document) -> Vec<u8> {
    let mut log = Vec::new();
    Counters::of(document).unwrap().save(&mut log).unwrap();
    log
}

fn read_log(log: &[u8]) -> Document {
    let mut document = Document::default();
    document.read(log, &mut *formats::reader()).unwrap();
    document
}

#[test]
fn each_line_syntax_is_counted() {
    use Metric::{Count, Gauge, Histogram, Set, Time};
    for (lines, metric, name, total) in [
        ("a:2|c\na:3|c\r\n", Count, "a", 5.0),
        ("a:1|c|@0.25", Count, "a", 4.0),
        ("a:5|c\na:-2|c", Count, "a", 3.0),
        ("a:1|c|@0.5|#host:x,env|T1700000000", Count, "a{env,host=x}", 2.0),
        ("a,k=v,j=w:1|c\na;j=w;k=v:1|c\na#k=v,j=w:1|c\na[k=v,j=w]:1|c\na,k=v:1|c|#j:w", Count, "a{j=w,k=v}", 5.0),
        ("a.[k=v]b:1|c|c:container", Count, "a.b{k=v}", 1.0),
        ("f(a, b=1):1|c|#", Count, "f(a, b=1)", 1.0),
        ("a:2|m", Count, "a", 2.0),
        ("q:10|ms:20|ms", Time, "q", 30.0),
        ("q:10|ms|@0.5:20|ms:1:2|ms|#url:a:b", Time, "q{url=a:b}", 43.0),
        ("a:1|g:5|g:+2|g", Gauge, "a", 7.0),
        ("a:512|h\na:1:2|d|@0.5", Histogram, "a", 518.0),
        ("app::users:ann|s\napp::users:10.0.0.1:80|s\napp::users:ann|s:bob|s", Set, "app::users", 3.0),
        ("ips:::1|s", Set, "ips", 1.0),
        ("app::parse:1|c", Count, "app::parse", 1.0),
        ("f(a, b):1|c", Count, "f(a, b)", 1.0),
        ("inc  two words \0", Count, "two words", 1.0),
        ("a:1.5|ms\na:1|ms|@0.1", Time, "a", 11.5),
        ("a:1:2:3|ms", Time, "a", 6.0),
        ("start time:5|ms", Time, "start time", 5.0),
        ("a:10|g\na:7|g|@0.5", Gauge, "a", 7.0),
        ("a:10|g\na:+5|g\na:-3|g", Gauge, "a", 12.0),
    ] {
        let mut document = count_datagrams(&[lines]);
        assert_eq!(get_totals(&mut document, metric), [(name.into(), total)], "{lines}");
        assert_eq!((document.profile.last().unwrap().total, &document.warnings[..]), (total, &[][..]), "{lines}");
    }
}

#[test]
fn tags_distinguish_series() {
    let mut document = count_datagrams(&["lag:30|g|#partition:0\nlag:5|g|#partition:1"]);
    let expected = [("lag{partition=0}".into(), 30.0), ("lag{partition=1}".into(), 5.0)];
    assert_eq!(get_totals(&mut document, Metric::Gauge), expected);
    assert_eq!(document.profile.last().unwrap().total, 35.0);
}

#[test]
fn set_counts_distinct_members_across_slices_until_a_reset() {
    let mut document = count_datagrams(&["u:a|s\nu:b|s", "u:a|s", "", "u:c|s"]);
    let sizes: Vec<_> = document.profile.samples(0..9).map(|sample| sample.total).collect();
    assert_eq!(sizes, [2.0, 2.0, 2.0, 3.0]);

    let (mut tally, mut counters) = (Tally::default(), Counters::start(&mut document));
    counters.reset();
    tally.add(b"u:a|s", 4.5);
    counters.add(tally.close(5.0));
    assert_eq!(get_totals(&mut document, Metric::Set), [("u".into(), 1.0)]);
}

#[test]
fn names_that_differ_in_invalid_bytes_stay_distinct() {
    let (mut tally, mut document) = (Tally::default(), Document::default());
    tally.add(b"inc caf\xe9\ninc caf\xe8", 0.0);
    Counters::start(&mut document).add(tally.finish(1.0));
    assert_eq!(get_totals(&mut read_log(&save_log(&mut document)), Metric::Count).len(), 2);
}

#[test]
fn log_of_version_0_1_opens_whole() {
    let mut document = crate::formats::open_testdata("version-0.1/counters.log");
    let totals = [Metric::Time, Metric::Count, Metric::Gauge].map(|metric| get_totals(&mut document, metric)).concat();
    let expected = [("load page", 150.0), ("query", 42.5), ("requests", 6.0), ("depth", -5.0)];
    assert_eq!(totals, expected.map(|(name, total)| (name.into(), total)));
    assert_eq!((document.profile.meta.title.as_str(), document.profile.len(), document.warnings.len()), ("shop", 3, 3));
}

#[test]
fn malformed_lines_are_reported_and_do_not_affect_others() {
    let malformed = "a\na:1\na:|c\n:1|c\na:x|c\na:nan|c\na:1e40|c\na:|s\na:-1|ms\na:1|c|@0\na:1|c|@2\na:1|c:x|c\na:1|c:2\na:1|x\ninc\ntitle";
    let long = format!("inc {}", "n".repeat(MAX_NAME_BYTES + 1));
    let mut document = count_datagrams(&[malformed, "stop b\ninc ok", &long]);
    assert_eq!(get_totals(&mut document, Metric::Count), [("ok".into(), 1.0)]);
    let actual = [Problem::Malformed, Problem::UnmatchedStop, Problem::OverLimit]
        .map(|kind| get_problem_count(&mut document, kind));
    assert_eq!(actual, [16, 1, 1]);
    assert_eq!(document.warnings[..2], ["16 malformed lines, such as \"a\"", "1 unmatched stop, such as \"stop b\""]);
}

#[test]
fn timer_is_split_across_slices_and_nested_starts_count_once() {
    let mut document = count_datagrams(&["start a", "start a", "stop a", "stop a", "", "stop a"]);
    let amounts: Vec<_> = document.profile.samples(0..9).map(|sample| (sample.x, sample.total)).collect();
    assert_eq!(amounts, [(0.0, 500.0), (1.0, 1000.0), (2.0, 1000.0), (3.0, 500.0), (4.0, 0.0), (5.0, 0.0)]);
    assert_eq!(get_problem_count(&mut document, Problem::UnmatchedStop), 1);
}

#[test]
fn each_metric_has_its_own_profile() {
    let mut document = count_datagrams(&["title shop\nq:4|g", "inc q", "q:30|ms\nall:120|ms"]);
    let meta = &document.profile.meta;
    assert_eq!((meta.title.as_str(), meta.kind, &meta.y_unit), ("shop", Kind::Amounts, &Unit::Milliseconds));
    let mut counters = Counters::of(&mut document).unwrap();
    let share = |reference| counters.rows(Metric::Time, reference)[1].share;
    assert_eq!((share(None), share(Some("all"))), (Some(0.2), Some(0.25)));
    counters.show(Metric::Gauge);
    assert_eq!(document.profile.meta.kind, Kind::Levels);
    assert_eq!(collect_samples(&document.profile), [1.0, 2.0, 3.0].map(|x| (x, vec![("q".to_string(), 4.0)])));
}

#[test]
fn selection_chooses_the_metric() {
    let mut document = count_datagrams(&["a:30|ms\nb:2|c"]);
    let choose = |metric: &str| Selection { metric: Some(metric.into()), ..Selection::default() };
    let mut selected = SelectedProfile::new(choose("count"));
    assert_eq!(selected.update(&document).unwrap().last().unwrap().total, 2.0);
    assert_eq!(selected.profile(&document).last().unwrap().total, 2.0);
    assert!(document.select(&choose("bytes")).unwrap_err().to_string().contains("gauge"));
    assert!(document.select(&Selection { entry: Some("main".into()), ..choose("time") }).is_err());
    document.select(&choose("Count")).unwrap();
    assert_eq!(document.profile.last().unwrap().total, 2.0);
}

#[test]
fn negative_values_are_stored_and_logged() {
    let mut document = count_datagrams(&["a:5|c\ng:-1|g", "a:-2|c", ""]);
    for document in [&mut read_log(&save_log(&mut document)), &mut document] {
        assert_eq!((get_totals(document, Metric::Count)[0].1, get_totals(document, Metric::Gauge)[0].1), (3.0, -1.0));
        assert!(document.warnings.is_empty());
        let counters = Counters::of(document).unwrap();
        assert_eq!(format_totals(counters.profile(Metric::Count)), "0:5 1:-2 2:0");
        assert_eq!(format_totals(counters.profile(Metric::Gauge)), "1:-1 2:-1 3:-1");
    }
}

#[test]
fn retention_forgets_names_that_come_and_go() {
    let retention = Retention::Span(10.0);
    let (mut tally, mut document) = (Tally::default().with_retention(retention), Document::default());
    document.profile.set_retention(retention);
    for second in 0..500 {
        for name in (0..10).map(|index| format!("n{second}-{index}")) {
            tally.add(format!("steady:1|c\n{name}:3|c\n{name}:3|g\n{name}:a|s").as_bytes(), second.into());
        }
        Counters::start(&mut document).add(tally.close((second + 1).into()));
    }
    let counters = Counters::of(&mut document).unwrap();
    for metric in [Metric::Count, Metric::Gauge, Metric::Set] {
        assert!(counters.profile(metric).centre_index_bound() < 4000, "{metric:?}");
    }
    let rows = counters.rows(Metric::Count, None);
    assert_eq!((rows[0].name, rows[0].total), ("steady", 5000.0));
    assert!(rows[1..].iter().all(|row| row.total == 3.0));
}

#[test]
fn pause_queues_slices_and_reset_clears_them() {
    let (mut tally, mut document) = (Tally::default(), Document::default());
    let mut add_slice = |document: &mut Document, end| {
        tally.add(b"inc a\noops", end);
        Counters::start(document).add(tally.close(end));
    };
    add_slice(&mut document, 1.0);
    Counters::start(&mut document).set_paused(true);
    add_slice(&mut document, 2.0);
    add_slice(&mut document, 3.0);
    assert_eq!((document.profile.len(), get_totals(&mut document, Metric::Count)[0].1), (1, 1.0));
    let copy = read_log(&save_log(&mut document));
    Counters::start(&mut document).set_paused(false);
    assert_eq!((document.profile.len(), get_totals(&mut document, Metric::Count)[0].1), (3, 3.0));
    assert_eq!(
        (collect_samples(&copy.profile), &copy.warnings),
        (collect_samples(&document.profile), &document.warnings)
    );

    Counters::start(&mut document).reset();
    assert!(document.profile.is_empty() && document.warnings.is_empty());
    add_slice(&mut document, 4.0);
    assert_eq!(collect_samples(&document.profile), [(0.0, vec![("a".into(), 1.0)])]);
}

#[test]
fn counters_over_the_limit_are_ignored_and_reported() {
    let names = |range: std::ops::Range<usize>| range.map(|name| format!("inc c{name}\n")).collect::<String>();
    let mut document = count_datagrams(&[&names(0..MAX_COUNTERS + 2), "inc other\ninc c0"]);
    assert_eq!((document.profile.centre_count(), document.profile.last().unwrap().total), (MAX_COUNTERS, 1.0));
    assert_eq!(get_problem_count(&mut document, Problem::OverLimit), 3);
}

#[test]
fn log_errors_name_the_line() {
    let read = |log: &str| Document::default().read(log.as_bytes(), &mut *formats::reader()).unwrap_err().to_string();
    assert!(read("costgraph counters 2\n").contains("newer"));
    assert!(read("costgraph counters 1\ncount\tmany\ta\n").starts_with("line 2: "));
    assert!(read("costgraph counters 1\nslice\t5\t6\nslice\t1\t2\n").starts_with("line 3: "));
}

#[test]
fn no_datagram_is_lost_while_locked_or_at_close() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (address, client) = (socket.local_addr().unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let source = Source::listen(socket, Options { slice: Duration::from_millis(5), ..Options::default() }, || {});
    client.send_to(b"start open\nquick:2|ms", address).unwrap();
    wait_for_state(&source, |state| state.status == Status::Following);
    let guard = source.lock();
    (0..100).for_each(|_| _ = client.send_to(b"inc a\nb:2|c", address).unwrap());
    drop(guard);

    let second_listener = Source::open(Address::Counters(address.to_string()), || {});
    wait_for_state(&second_listener, |state| state.status.to_string().contains("cannot listen"));
    let mut document = source.close().document;
    assert_eq!(get_totals(&mut document, Metric::Count), [("a".into(), 100.0), ("b".into(), 200.0)]);
    assert_eq!(get_problem_count(&mut document, Problem::UnmatchedStart), 1);
    let elapsed = Counters::of(&mut document).unwrap().elapsed();
    assert_close(get_totals(&mut document, Metric::Time)[0].1, elapsed * 1e3, "an open timer");
}

#[test]
fn addresses_parse_and_display() {
    for text in ["-", "a/b.hp", "tcp://host:1", "udp://127.0.0.1:8125", "tcp://[::1]:9"] {
        assert_eq!(text.parse::<Address>().unwrap().to_string(), text);
    }
    assert_eq!("UDP://:8125/".parse(), Ok(Address::Counters("127.0.0.1:8125".into())));
    assert!(["", "tcp://host", "udp://host:70000"].iter().all(|text| text.parse::<Address>().is_err()));
}

const DATAGRAM_PATTERN: &str = "(([ab]:[+-]?[0-9]{1,2}\\|(c|ms|g|h|s)(\\|@0\\.5|\\|#k:[xy])?|(start|stop|inc|title) [ab]\tc|[a:|@#=,é]{0,6})\n){0,5}";

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn log_round_trips(datagrams in prop::collection::vec(DATAGRAM_PATTERN, 1..8), cut: prop::sample::Index) {
        let mut document = count_datagrams(&datagrams.iter().map(String::as_str).collect::<Vec<_>>());
        let log = save_log(&mut document);
        let mut copy = read_log(&log);
        prop_assert_eq!((&copy.warnings, &copy.profile.meta), (&document.warnings, &document.profile.meta));
        let header = "costgraph counters 1\n".len();
        let mut part = read_log(&log[..header + cut.index(log.len() - header - 1)]);
        prop_assert!(part.warnings.last().unwrap().contains("truncated") && part.is_truncated);
        for metric in Metric::ALL {
            prop_assert_eq!(get_totals(&mut copy, metric), get_totals(&mut document, metric));
            let [original, reopened, partial] =
                [&mut document, &mut copy, &mut part].map(|document| collect_samples(Counters::start(document).profile(metric)));
            prop_assert_eq!(&original, &reopened);
            prop_assert_eq!(&original[..partial.len()], &partial[..]);
        }
    }

    #[test]
    fn any_bytes_are_counted_or_reported(bytes in prop::collection::vec(any::<u8>(), 0..64)) {
        let (mut tally, mut document) = (Tally::default(), Document::default());
        tally.add(&[&bytes[..], b"\ninc a"].concat(), 0.0);
        Counters::start(&mut document).add(tally.finish(1.0));
        prop_assert_eq!(get_totals(&mut document, Metric::Count), [("a".to_string(), 1.0)]);
    }
}
