use costgraph_core::{
    analysis::{CentreList, Comparison, SortKey},
    stacks::Selection,
};

use super::{assert_warns, format_sums, open_testdata, parse, read, read_testdata};
use crate::collect_samples;

fn format_snapshot(time: u32, heap: u32, tree: &str) -> String {
    format!("snapshot=0\ntime={time}\nmem_heap_B={heap}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree={tree}\n")
}

const HEADER: &str = "desc: (none)\ncmd: app\ntime_unit: ms\n";

#[test]
fn estimates_interpolate_neighbouring_trees_up_to_measured_peaks() {
    let document = parse(
        [
            HEADER,
            &format_snapshot(0, 100, "detailed\nn1: 100 root\n n0: 100 0x1: a (a.c:1)"),
            &format_snapshot(1, 80, "empty"),
            &format_snapshot(4, 100, "peak\nn1: 100 root\n n0: 100 0x2: b (b.c:1)"),
            &format_snapshot(5, 130, "empty"),
        ]
        .concat(),
    );
    let samples = collect_samples(&document.profile);
    assert_eq!(samples[1].1, [("a".into(), 60.0), ("b".into(), 20.0)]);
    assert_eq!(samples[3].1, [("(not detailed)".into(), 30.0), ("b".into(), 100.0)]);
    assert_warns(&document, "2 of 4 snapshots have no tree");
    assert!(document.profile.meta.subtitle.contains("estimated"));
    assert_eq!(document.profile.markers(4.0, 4.0).next().unwrap().text, "peak");
}

#[test]
fn sample_totals_equal_snapshot_totals() {
    for file in ["massif/wordindex.massif", "massif/imaging-bytes-stacks.massif", "massif/imaging-allocfn-ms.massif"] {
        let text = String::from_utf8(read_testdata(file)).unwrap();
        let size = |line: &str| line.strip_prefix("mem_")?.split_once('=')?.1.parse::<f64>().ok();
        let expected = text.split("snapshot=").skip(1).map(|fields| fields.lines().filter_map(size).sum::<f64>());
        let profile = open_testdata(file).profile;
        assert!(profile.samples(profile.indices()).map(|sample| sample.total).eq(expected), "{file}");
    }
}

#[test]
fn skipping_wrappers_finds_their_callers() {
    let tree =
        "peak\nn1: 9 root\n n2: 9 0x1: allocate (new.h:1)\n  n0: 5 0x2: a (a.c:1)\n  n0: 3 0x3: b (in /lib/b.so)";
    let mut document = parse([HEADER, &format_snapshot(0, 9, tree)].concat());
    document.select(&Selection { skip: Some("^allocate$".into()), ..Selection::default() }).unwrap();
    assert_eq!(format_sums(&document.profile), "(skipped)=1 a=5 b=3");
}

#[test]
fn errors_report_the_line_and_keep_complete_snapshots() {
    assert_warns(&open_testdata("massif/case-cut-short.massif"), "line 41: the file is cut short");
    let (document, result) = read([HEADER, &format_snapshot(0, 7, "empty"), "snapshot=1\ntime=soon\n"].concat());
    assert_eq!(result.unwrap_err().to_string(), "line 11: time is \"soon\", which is not a number from 0 up");
    assert_eq!(format_sums(&document.profile), "(not detailed)=7");
}

#[test]
fn growth_leak_scores_and_rankings_ignore_estimated_snapshots() {
    // In the trees `flat` is constant and `leak` grows. Between them, unattributed spikes grow faster.
    let format_run_snapshot = |time: u32| match time % 4 {
        0 => {
            let (leak, total) = (100 + time, 1100 + time);
            let tree =
                format!("detailed\nn2: {total} root\n n0: 1000 0x1: flat (a.c:1)\n n0: {leak} 0x2: leak (a.c:2)");
            format_snapshot(time, total, &tree)
        }
        _ => format_snapshot(time, 200 + 100 * time, "empty"),
    };
    let document = parse(HEADER.to_owned() + &(0..=40).map(format_run_snapshot).collect::<String>());
    let profile = &document.profile;
    assert!(profile.indices().all(|index| profile.is_estimated(index) == (index % 4 != 0)));

    let mut list = CentreList::new(profile, profile.indices());
    for (key, expected) in [(SortKey::Leak, "leak"), (SortKey::Growth, "leak"), (SortKey::Size, "flat")] {
        list.sort(profile, key);
        assert_eq!(profile.name(list.rows()[0].centre), expected, "{key:?}");
    }
    let flat = &list.rows()[0];
    assert_eq!((list.compute_rise(flat), list.compute_leak_score(flat.centre), flat.integral), (0.0, 0.0, 40_000.0));

    let breakdown = document.stacks.as_ref().unwrap().compute_breakdown(&Selection::default(), 0.0..=40.0).unwrap();
    assert_eq!(breakdown.scale.display(breakdown.rows[0].own).to_string(), "1000 B");
    assert_eq!(Comparison::new(profile, profile).unwrap().centres.len(), 2);
}
