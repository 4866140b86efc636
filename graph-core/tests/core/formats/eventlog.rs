use costgraph_core::{
    document::SelectedProfile,
    formats::{self, Document},
    stacks::{Group, Selection},
};

use super::{assert_warns, format_sums, open_testdata, parse};
use crate::collect_samples;

/// A log in which every event has a variable size, and no end.
fn encode_log(events: &[(u16, u64, &[&[u8]])]) -> Vec<u8> {
    let mut bytes = b"hdrbhetb".to_vec();
    for id in [31_u16, 50, 58, 160, 162, 164, 165, 169] {
        bytes.extend([&b"etb\0"[..], &id.to_be_bytes(), &[0xff; 2], &[0; 8], b"ete\0"].concat());
    }
    bytes.extend(b"hetehdredatb");
    for (id, seconds, fields) in events {
        let (time, payload) = (seconds * 1_000_000_000, fields.concat());
        bytes.extend(
            [&id.to_be_bytes()[..], &time.to_be_bytes(), &(payload.len() as u16).to_be_bytes(), &payload].concat(),
        );
    }
    bytes
}

fn append_end_marker(mut log: Vec<u8>) -> Vec<u8> {
    log.extend([0xff; 2]);
    log
}

const FIVE: &[u8] = &[0, 0, 0, 0, 0, 0, 0, 0, 5];

#[test]
fn costs_match_the_hp_file_of_the_same_run() {
    for run in ["ghc/pair-cache-hc", "ghc/pair-lazyfold-hb"] {
        let [log, hp] =
            ["eventlog", "hp"].map(|extension| collect_samples(&open_testdata(&format!("{run}.{extension}")).profile));
        assert!(log.iter().map(|sample| &sample.1).eq(hp.iter().map(|sample| &sample.1)), "{run}");
    }
}

#[test]
fn markers_and_heap_size_are_read() {
    let profile = open_testdata("ghc/server-hT.eventlog").profile;
    assert!(profile.meta.title.contains("server 2 +RTS -hT"), "{}", profile.meta.title);
    let [size, live] = profile.lines() else { panic!("{} lines", profile.lines().len()) };
    assert_eq!([&size.meta.title, &live.meta.title], ["heap size", "live bytes"]);
    assert!(size.totals(size.indices()).max_total > live.totals(live.indices()).max_total);
    let marked = parse(append_end_marker(encode_log(&[(58, 3, &[b"report"]), (58, 2, &[b"load"])]))).profile;
    assert!(marked.markers(0.0, 9.0).map(|marker| (marker.x, &*marker.text)).eq([(2.0, "load"), (3.0, "report")]));
    assert_warns(&open_testdata("ghc/server-no-census.eventlog"), "no -h flag");
}

#[test]
fn plateaus_keep_their_endpoints_and_late_points_are_sorted() {
    let [small, large] = [[0; 12], [1; 12]].map(Vec::from);
    let (small, large) = ([&small[..]], [&large[..]]);
    let mut events: Vec<_> = (10..1000).map(|time| (50, time, &small[..])).collect();
    events.extend([(50, 1000, &large[..]), (50, 5, &large[..])]);
    let (mut document, mut reader) = (Document::default(), formats::reader());
    for chunk in append_end_marker(encode_log(&events)).chunks(7) {
        reader.feed(chunk, &mut document).and_then(|()| reader.flush(&mut document)).unwrap();
    }
    let xs: Vec<_> = collect_samples(&document.profile.lines()[0]).into_iter().map(|point| point.0).collect();
    assert_eq!(xs, [5.0, 10.0, 999.0, 1000.0]);
}

#[test]
fn environment_event_is_discarded() {
    let document = parse(append_end_marker(encode_log(&[
        (31, 0, &[&[0; 4], b"TOKEN=hunter2\0"]),
        (162, 1, &[]),
        (164, 1, &[FIVE, b"a\0"]),
    ])));
    assert_eq!(format_sums(&document.profile), "a=5");
    assert!(!format!("{document:?}").contains("hunter2"));
}

#[test]
fn complete_samples_survive_corruption() {
    let document = parse(encode_log(&[
        (162, 1, &[]),
        (164, 1, &[FIVE, b"(12)a\0"]),
        (162, 2, &[]),
        (164, 2, &[FIVE, b"b\0"]),
        (999, 2, &[]),
    ]));
    assert_eq!(format_sums(&document.profile), "a=5");
    assert_warns(&document, "declares no event 999");
    assert_warns(&open_testdata("ghc/cases/cut-mid-event.eventlog"), "truncated");
}

#[test]
fn an_info_table_names_its_address_even_after_the_samples() {
    let table = b"go_info\x0015\0[Row]\0format\0Report\0Report.hs:(40,1)-(44,22)\0";
    let bytes = append_end_marker(encode_log(&[
        (160, 0, &[&[0; 9], &8_u32.to_be_bytes()]),
        (162, 1, &[]),
        (164, 1, &[FIVE, b"0x10\0"]),
        (164, 1, &[FIVE, b"0x20\0"]),
        (164, 1, &[FIVE, b"0x30\0"]),
        (165, 1, &[]),
        (169, 2, &[&0x10_u64.to_be_bytes(), table]),
        (169, 2, &[&0x20_u64.to_be_bytes(), table]),
    ]));
    let (mut document, mut reader) = (Document::default(), formats::reader());
    let mut by_line = SelectedProfile::new(Selection { group: Some(Group::Line), ..Selection::default() });
    for chunk in bytes.chunks(9) {
        reader.feed(chunk, &mut document).and_then(|()| reader.flush(&mut document)).unwrap();
        by_line.update(&document).ok();
    }
    let name = "format :: [Row] (Report.hs:(40,1)-(44,22))";
    assert_eq!(format_sums(&document.profile), format!("0x30=5 {name} 0x20=5 {name}=5"));
    assert_eq!(format_sums(by_line.update(&document).unwrap()), "0x30=5 Report.hs:40=10");
}

#[test]
fn a_selection_follows_a_growing_log() {
    let selection = Selection { group: Some(Group::Function), ..Selection::default() };
    let (mut document, mut reader, mut selected) =
        (Document::default(), formats::reader(), SelectedProfile::new(selection.clone()));
    let mut generations = Vec::new();
    for chunk in super::read_testdata("ghc/pair-cache-hc.eventlog").chunks(1000) {
        reader.feed(chunk, &mut document).unwrap();
        generations.extend(selected.update(&document).map(|profile| profile.revision()));
    }
    generations.dedup();
    assert_eq!(generations.len(), 1, "appending must not start again");
    let grown = collect_samples(selected.profile(&document));
    document.select(&selection).unwrap();
    assert_eq!(grown, collect_samples(&document.profile));
    assert!(document.profile.find("loadVariants").is_some());
}

#[test]
fn warns_when_all_samples_were_written_at_exit() {
    let parse_with_filters = |filters: &[u8]| {
        let begin: [&[u8]; 3] = [&[0; 9], &4_u32.to_be_bytes(), filters];
        parse(append_end_marker(encode_log(&[
            (160, 0, &begin),
            (162, 1, &[&[0; 8]]),
            (164, 1, &[FIVE, b"T\0"]),
            (165, 1, &[&[0; 8]]),
        ])))
    };
    assert_warns(&parse_with_filters(b"\0\0\0\0\0\0drag,void\0"), "wrote every sample at exit");
    assert_eq!(parse_with_filters(b"Main\0\0\0\0\0\0\0").warnings, [""; 0]);
    assert_eq!(open_testdata("ghc/pair-lazyfold-hb.eventlog").warnings, [""; 0]);
}

#[test]
fn a_log_without_its_end_marker_is_truncated() {
    assert!(parse(encode_log(&[])).is_truncated && !parse(append_end_marker(encode_log(&[]))).is_truncated);
}

#[test]
fn a_filter_removes_other_centres_and_extra_lines() {
    let select = |file, selection: Selection| {
        let mut document = open_testdata(file);
        document.select(&selection).unwrap();
        let lines: Vec<_> = document.profile.lines().iter().map(|line| line.meta.title.clone()).collect();
        (document.profile.centre_count(), lines)
    };
    let only = |pattern: &str| Selection { only: vec![pattern.into()], ..Selection::default() };
    assert_eq!(select("ghc/server-hT.eventlog", only("Main.Chunk$")), (1, vec![]));
    assert_eq!(select("ghc/server-hT.eventlog", only("Main.Chunk$|^live")), (1, vec!["live bytes".into()]));
    let hide = Selection { hide: vec!["^heap size$".into()], ..Selection::default() };
    assert_eq!(select("ghc/server-hT.eventlog", hide).1, ["live bytes"]);
    let entry = Selection { entry: Some("main".into()), ..Selection::default() };
    assert_eq!(select("ghc/pair-cache-hc.eventlog", entry).1, [""; 0]);
}

#[test]
fn a_name_can_return_after_retention_has_dropped_it() {
    let names: Vec<_> = (0..3000).chain([0]).map(|index| format!("n{index}\0")).collect();
    let payloads: Vec<_> = names.iter().map(|name| [FIVE, name.as_bytes()]).collect();
    let events: Vec<(_, _, &[&[u8]])> = (0..)
        .zip(&payloads)
        .flat_map(|(time, payload)| [(162, time, &[FIVE][..]), (164, time, payload), (165, time, &[FIVE])])
        .collect();
    let mut document = Document::default();
    document.profile.set_retention(costgraph_core::Retention::Samples(64));
    document.read(&append_end_marker(encode_log(&events))[..], &mut *formats::reader()).unwrap();
    assert_eq!(collect_samples(&document.profile).pop(), Some((3000.0, vec![("n0".into(), 5.0)])));
    assert!(document.profile.centre_count() < 1200);
}

#[test]
fn lines_that_would_squeeze_the_bands_have_their_own_axis() {
    let profile = super::open_testdata("ghc/server-hT.eventlog").profile;
    let secondary_names = profile.secondary_axis.clone().unwrap().line_names;
    assert!(secondary_names.contains(&"heap size".into()));
    let get_peak = |profile: &costgraph_core::Profile| profile.totals(profile.indices()).max_total;
    for line in profile.lines() {
        assert_eq!(get_peak(line) > 1.5 * get_peak(&profile), secondary_names.contains(&line.meta.title));
    }
}
