//! Histories that are recorded from replies, saved and opened again.

use costgraph_core::{
    Kind, Retention, Unit,
    document::SelectedProfile,
    document::save_history,
    formats::Document,
    live::{HistoryRecorder, MAX_REPLY_BYTES},
    stacks::Selection,
};
use proptest::prelude::*;

use crate::{
    create_proptest_config,
    formats::{gzip, open_testdata, parse, read, streams::format_samples},
};

/// Records a reply every 2 s. An empty one is a failed poll.
fn record(metric: Option<&str>, replies: impl IntoIterator<Item: AsRef<[u8]>>) -> Document {
    let (mut recorder, mut document) = (HistoryRecorder::new(metric.map(String::from)), Document::default());
    for (index, reply) in (0..).zip(replies) {
        match reply.as_ref() {
            [] => recorder.add_failure(2.0 * f64::from(index), "injected", &mut document),
            body => recorder.add_reply(2.0 * f64::from(index), body, &mut document).unwrap(),
        }
    }
    document
}

fn select_metric(document: &Document, metric: &str) -> Document {
    let mut document = document.clone();
    document.select(&Selection { metric: Some(metric.into()), ..Selection::default() }).unwrap();
    document
}

fn save(document: &Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    save_history(document, &mut bytes).unwrap();
    bytes
}

/// Encodes a Go heap profile from the `alloc_space` and `inuse_space` of functions that `main` calls. Every
/// number must be below 128.
fn encode_heap(functions: &[(&str, u8, u8)]) -> Vec<u8> {
    let field = |tag: u8, bytes: &[u8]| [&[tag << 3 | 2, bytes.len() as u8], bytes].concat();
    let mut fields = vec![field(1, &[8, 1, 16, 3]), field(1, &[8, 2, 16, 3])];
    let names = ["main"].into_iter().chain(functions.iter().map(|function| function.0));
    for (id, _) in (1..).zip(names.clone()) {
        fields.extend([field(5, &[8, id, 16, id + 3]), field(4, &[&[8, id][..], &field(4, &[8, id])].concat())]);
    }
    for (id, &(_, allocated, in_use)) in (2..).zip(functions) {
        fields.push(field(2, &[field(1, &[id, 1]), field(2, &[allocated, in_use])].concat()));
    }
    fields.extend(
        ["", "alloc_space", "inuse_space", "bytes"].into_iter().chain(names).map(|text| field(6, text.as_bytes())),
    );
    gzip(&fields.concat())
}

fn record_heap() -> Document {
    let heaps = [
        encode_heap(&[("parse", 50, 5)]),
        encode_heap(&[("cache", 8, 8), ("parse", 60, 6)]),
        encode_heap(&[("parse", 3, 1), ("cache", 9, 9)]),
        Vec::new(),
        encode_heap(&[("parse", 20, 2), ("cache", 9, 9)]),
        encode_heap(&[("parse", 27, 4), ("cache", 9, 9)]),
    ];
    record(None, heaps)
}

#[track_caller]
fn assert_is_recorded_heap(document: &Document) {
    assert_eq!(
        format_samples(document),
        "0: parse=5, 2: cache=8 parse=6, 4: cache=9 parse=1, |8: cache=9 parse=2, 10: cache=9 parse=4"
    );
    let allocations = select_metric(document, "alloc");
    assert_eq!(format_samples(&allocations), "0: cache=8 parse=10, 2: cache=9 parse=3, |8: parse=7");
    assert_eq!([document, &allocations].map(|it| it.profile.meta.kind), [Kind::Levels, Kind::Amounts]);
    assert_eq!([document, &allocations].map(|it| &*it.profile.meta.title), ["inuse_space", "alloc_space"]);
    let markers: Vec<_> = document.profile.markers(0.0, 10.0).map(|marker| (marker.x, &*marker.text)).collect();
    assert_eq!((markers, &document.profile.meta.y_unit), (vec![(4.0, "restart")], &Unit::Bytes));
    assert_eq!(document.warnings, ["a poll failed, which leaves a gap: injected"]);

    // Levels are averaged over their five samples, and amounts are summed.
    for (metric, expected) in [("inuse", Unit::Bytes.display(53.0 / 5.0)), ("alloc", Unit::Bytes.display(37.0))] {
        let selection = Selection { metric: Some(metric.into()), ..Selection::default() };
        let breakdown = document.require_stacks().unwrap().compute_breakdown(&selection, 0.0..=10.0).unwrap();
        let main = breakdown.rows.iter().find(|row| row.name == "main").unwrap();
        assert_eq!(breakdown.scale.display(main.inclusive.unwrap()).to_string(), expected.to_string());
    }
}

#[test]
fn heap_profiles_become_levels_and_amounts_with_stacks() {
    let document = record_heap();
    assert_is_recorded_heap(&document);
    assert_is_recorded_heap(&parse(save(&document)));
    assert_eq!(format_samples(&record(None, [encode_heap(&[]), encode_heap(&[("a", 1, 1)])])), "0:, 2: a=1");
}

#[test]
fn version_1_file_opens_whole() {
    assert_is_recorded_heap(&open_testdata("history/version-1.history"));
}

#[test]
fn real_profiles_keep_their_costs_and_labels_through_a_save() {
    for path in std::fs::read_dir(crate::testdata("pprof")).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(mut expected) = Document::open(&path) else { continue };
        let mut actual = parse(save(&record(None, vec![std::fs::read(&path).unwrap(); 2])));
        let metric = expected.require_stacks().unwrap().metrics().last().map(|metric| metric.name.clone());
        let group_label = path.ends_with("orders-labels.pb.gz").then(|| "phase".into());
        let selection = Selection { metric, group_label, ..Selection::default() };
        [&mut actual, &mut expected].iter_mut().for_each(|document| document.select(&selection).unwrap());
        if !["delay", "alloc_space"].contains(&selection.metric.as_deref().unwrap()) {
            assert!(format_samples(&actual).starts_with(&format_samples(&expected)), "{path:?}");
        }
    }
}

#[test]
fn damaged_history_keeps_its_complete_samples() {
    let text = String::from_utf8(save(&record_heap())).unwrap();
    let truncated = parse(&text[..text.find("slice\t8").unwrap()]);
    assert!(truncated.is_truncated && truncated.profile.len() == 3);
    let (damaged, result) = read(text.replace("slice\t8", "slice\t1"));
    assert!(result.unwrap_err().to_string().contains("out-of-order record") && damaged.profile.len() == 3);
    assert!(read(text.replace("history 1", "history 2")).1.unwrap_err().cause.contains("newer costgraph"));
    assert!(save_history(&parse("a;b 1\n"), Vec::new()).is_err());
}

#[test]
fn gauges_are_levels_and_counters_are_rates() {
    let format_reply = |start, ok, failed| {
        format!(
            "# HELP heap_bytes x\n# TYPE heap_bytes gauge\nheap_bytes{{pool=\"a\",zone=\"\"}} 1e3 1700000000\n\
             heap_bytes {{ pool = \"b\\\\\" , }} NaN\n# TYPE sent_bytes counter\nsent_bytes_created 5\n\
             sent_bytes_total{{code=\"200\"}} {ok} # {{id=\"x\"}} 1\n{{\"sent_bytes_total\",code=\"500\"}} {failed}\n\
             process_start_time_seconds {start}\n# EOF\n"
        )
    };
    let replies = [(10, 100, 10), (10, 120, 10), (10, 130, 4), (99, 200, 8), (0, 0, 0), (99, 900, 8), (99, 902, 8)];
    let replies =
        replies.map(|(start, ok, failed)| if start == 0 { String::new() } else { format_reply(start, ok, failed) });
    let document = record(None, &replies);
    assert!(format_samples(&document).starts_with("0: pool=a=1000, 2:") && document.profile.meta.y_unit == Unit::Bytes);
    for rates in [select_metric(&document, "sent"), record(Some("sent"), &replies)] {
        assert_eq!(
            format_samples(&rates),
            "2: code=200=10, 4: code=200=5 code=500=2, 6: code=200=100 code=500=4, |12: code=200=1"
        );
        assert_eq!(rates.profile.meta.y_unit, Unit::BytesPerSecond);
    }
    assert_eq!(record(Some("sent"), &replies).require_stacks().unwrap().metrics().len(), 1);
}

#[test]
fn an_absent_family_is_a_gap_and_a_returning_counter_no_spike() {
    let document =
        record(None, ["a 1\nb_total 1000\n", "a 2\nb_total 1002\n", "c 5\n", "a 3\nb_total 1010\n", "b_total 1014\n"]);
    assert_eq!(format_samples(&document), "0: a=1, 2: a=2, |6: a=3");
    assert_eq!(format_samples(&select_metric(&document, "b")), "2: b_total=1, |8: b_total=2");
    assert_eq!(format_samples(&select_metric(&parse(save(&document)), "c")), "4: c=5");
}

#[test]
fn histogram_buckets_stack_to_the_count() {
    let format_reply = |[low, high, all]: [u8; 3]| {
        format!(
            "# TYPE t histogram\nt_bucket{{le=\"+Inf\"}} {all}\nt_bucket{{le=\"10\"}} {high}\nt_bucket{{le=\"2\"}} {low}\nt_count {all}\n"
        )
    };
    let document = record(None, [[1, 1, 1], [3, 7, 13]].map(format_reply));
    assert_eq!(format_samples(&document), "2: le=+Inf=3 le=10=2 le=2=1");
    assert_eq!(format_samples(&select_metric(&document, "t_count")), "2: t_count=6");
}

#[test]
fn invalid_replies_are_refused_without_being_quoted() {
    let bomb = gzip(&vec![b'\n'; 1 << 20]).repeat((MAX_REPLY_BYTES >> 20) + 1);
    for (body, cause) in [
        (&b"<html>SECRET"[..], "web page"),
        (b"a 1\nb{SECRET 2\n", "line 2: expected Prometheus text"),
        (b"heap profile: SECRET", "omit the parameter `debug`"),
        (b"\n", "no metrics"),
        (b"\x0a\x05\x01", "incomplete or corrupt"),
        (&bomb, "limit of 64 MiB"),
    ] {
        let error = HistoryRecorder::new(None).add_reply(0.0, body, &mut Document::default()).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("SECRET"), "{error}");
    }
}

/// Returns a function that makes a number of polls. It holds a snapshot and a selection, as the window does.
fn create_poller(retention: Retention, format_reply: fn(usize) -> String) -> impl FnMut(usize) {
    let (mut recorder, mut document) = (HistoryRecorder::new(None), Document::default());
    document.profile.set_retention(retention);
    let (mut snapshot, mut indices) = (Document::default(), 0..);
    let mut selected = SelectedProfile::new(Selection { metric: Some("a".into()), ..Selection::default() });
    move |count| {
        for index in indices.by_ref().take(count) {
            recorder.add_reply(index as f64, format_reply(index).as_bytes(), &mut document).unwrap();
            snapshot.clone_from(&document);
            let totals = [selected.update(&snapshot).unwrap(), &snapshot.profile].map(|it| it.last().unwrap().total);
            assert_eq!(totals, [index as f64; 2]);
        }
    }
}

#[test]
fn a_poll_allocates_no_more_as_the_history_grows() {
    let mut poll = create_poller(Retention::All, |index| format!("a {index}\nb_total {index}\n"));
    let [early, _, late] = [1024, 8 * 1024, 1024].map(|count| allocation_counter::measure(|| poll(count)).bytes_total);
    assert!(late < early + early / 4, "{early} bytes, then {late}");
}

#[test]
fn memory_is_bounded_under_retention_when_series_come_and_go() {
    let format_reply =
        |index| (0..8).map(|id| format!("a{{id=\"{index}-{id}\"}} {}\n", if id == 0 { index } else { 0 })).collect();
    let measure =
        |count| allocation_counter::measure(|| create_poller(Retention::Span(50.0), format_reply)(count)).bytes_max;
    let (short, long) = (measure(1000), measure(2500));
    assert!(long < short + short / 4, "{short} bytes, then {long}");
}

proptest! {
    #![proptest_config(create_proptest_config(100))]

    #[test]
    fn every_family_survives_a_save(polls in prop::collection::vec(prop::collection::vec((0..3usize, 0..4u8, 0.0..1e9f64), 0..6), 0..12)) {
        let names = ["a", "b_total", "c_bytes"];
        let format_series = |&(family, id, value): &(usize, u8, f64)| format!("{}{{id=\"\t\\n{id}\"}} {value}\n", names[family]);
        let replies = polls.iter().map(|series| series.iter().map(format_series).collect::<String>());
        let document = record(None, ["a 1\nb_total 1\nc_bytes 1\n".to_owned()].into_iter().chain(replies));
        let reopened = parse(save(&document));
        for name in names {
            prop_assert_eq!(format_samples(&select_metric(&reopened, name)), format_samples(&select_metric(&document, name)));
        }
        prop_assert_eq!(save(&reopened), save(&document));
    }
}
