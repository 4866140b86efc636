use std::time::Duration;

use costgraph_core::{
    Kind, Span,
    analysis::compute_run_totals,
    document::{RunComparer, TrendBuilder, TrendError, shorten_run_paths},
    formats::Document,
    live::{Address, Source},
    stacks::{Group, Selection},
};

use super::{entry, select};
use crate::{
    assert_close, collect_samples,
    formats::{format_sums, open_testdata, parse},
    testdata,
};

/// The trend of `runs`, which are named a, b, c and so on.
fn build_trend(runs: impl IntoIterator<Item = Document>) -> Result<Document, TrendError> {
    let mut builder = TrendBuilder::new();
    ('a'..).zip(runs).for_each(|(name, run)| builder.add_run(name, run, None));
    Ok(builder.build()?.document)
}

#[test]
fn each_column_is_its_run_under_any_selection() {
    for (pattern, function) in [
        ("callgrind/imaging-run#.callgrind", "gaussian_blur"),
        ("folded/imaging-run#.folded", "gaussian_blur"),
        ("pprof/ledger-cpu-run#.pb.gz", "main.audit"),
        ("dtrace-log/solver-run#.log", "A1"),
    ] {
        let open_runs = || ["1", "2", "3", "4"].map(|run| open_testdata(&pattern.replace('#', run)));
        let (runs, all) = (open_runs(), build_trend(open_runs()).unwrap());
        assert_eq!(all.profile.meta.kind, Kind::Runs);
        for selection in [Selection::default(), entry(function)] {
            let columns = collect_samples(&select(&all, &selection));
            for (run, (_, column)) in runs.iter().zip(columns) {
                let alone = collect_samples(&select(run, &selection)).remove(0).1;
                assert!(column.iter().map(|cost| &cost.0).eq(alone.iter().map(|cost| &cost.0)), "{pattern}");
                column.iter().zip(alone).for_each(|(found, expected)| assert_close(found.1, expected.1, pattern));
            }
        }
    }
}

#[test]
fn columns_are_peaks_of_levels_and_sums_of_amounts() {
    let totals = |files: &[&str]| {
        let profile = build_trend(files.iter().map(|file| open_testdata(file))).unwrap().profile;
        profile.samples(profile.indices()).map(|sample| sample.total).collect::<Vec<_>>()
    };
    assert_eq!(
        totals(&["ghc/pair-cache-hc.hp", "ghc/pair-cache-hc.eventlog", "massif/imaging.massif"]),
        [12_705_040.0, 12_705_040.0, 213_096.0]
    );
    assert_eq!(totals(&["massif/wordindex.massif", "massif/imaging.massif"]), [488_232.0, 213_096.0]);
    assert_eq!(totals(&["perf/imaging.perf", "perf/imaging-dwarf.perf"]), [266_800_394.0, 114_228_456.0]);
}

#[test]
fn dumps_of_one_process_are_sorted_by_part() {
    let dump = |pid, part| parse(format!("pid: {pid}\npart: {part}\nevents: A\nfn=f\n1 1\n"));
    let all = build_trend([dump(9, 3), dump(9, 1), dump(9, 2), dump(5, 1)]).unwrap();
    assert_eq!(all.profile.markers(0.0, 9.0).map(|marker| &marker.text).collect::<Vec<_>>(), ["b", "c", "a", "d"]);
}

#[test]
fn background_trend_skips_missing_runs() {
    let files = ["folded/imaging-run1.folded", "folded/absent.folded", "folded/imaging-run3.folded"];
    let source = Source::trend(files.map(|file| Address::File(testdata(file))).into(), || {});
    assert!(source.wait_until(Duration::from_secs(60), || source.status().is_finished()));
    let Document { profile, warnings, .. } = source.close().document;
    assert!(profile.markers(0.0, 9.0).map(|marker| &marker.text).eq(["imaging-run1", "imaging-run3"]));
    assert!(warnings[0].contains("absent.folded"), "{warnings:?}");
}

#[test]
fn trend_rejects_incompatible_units() {
    let error = build_trend([open_testdata("massif/imaging.massif"), open_testdata("perf/imaging.perf")]).unwrap_err();
    assert_eq!(error.to_string(), "a is in bytes, but b is in nanoseconds");
}

#[test]
fn run_names_omit_the_common_directory() {
    assert_eq!(shorten_run_paths(&["/ci/1/trace.log", "/ci/2/trace.log"]), ["1/trace.log", "2/trace.log"]);
    assert_eq!(shorten_run_paths(&["runs/a.pb", "runs/b.pb"]), ["a.pb", "b.pb"]);
}

#[test]
fn the_selection_applies_before_the_peak_is_chosen() {
    let format_snapshot = |time, function: &str, bytes| {
        format!(
            "snapshot=0\ntime={time}\nmem_heap_B={bytes}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=detailed\n\
             n1: {bytes} root\n n0: {bytes} 0x1: {function} (a.c:1)\n"
        )
    };
    let massif = |leak| {
        parse(format!(
            "desc: x\ntime_unit: ms\n{}{}",
            format_snapshot(0, "startup", 1000),
            format_snapshot(1, "leak", leak)
        ))
    };
    let hp = |leak| {
        parse(format!(
            "JOB \"x\"\nBEGIN_SAMPLE 1\nstartup\t1000\nEND_SAMPLE 1\nBEGIN_SAMPLE 2\nleak\t{leak}\nEND_SAMPLE 2\n"
        ))
    };
    let only = Selection { only: vec!["leak".into()], ..Selection::default() };
    for (runs, selection) in
        [([100, 900].map(hp), only.clone()), ([100, 900].map(massif), only), ([100, 900].map(massif), entry("leak"))]
    {
        let trend = build_trend(runs).unwrap();
        assert_eq!(format_sums(&trend.profile), "startup=2000");
        let expected = [(0.0, vec![("leak".into(), 100.0)]), (1.0, vec![("leak".into(), 900.0)])];
        assert_eq!(collect_samples(&select(&trend, &selection)), expected);
        if let Some(stacks) = &trend.stacks {
            assert_eq!(stacks.compute_breakdown(&selection, 1.0..=1.0).unwrap().rows[0].own, 900.0);
        }
    }
}

#[test]
fn only_glob_order_is_replaced_by_numeric_order() {
    for (names, expected) in [
        (["n1", "n10", "n2"], ["n1", "n2", "n10"]),
        (["n10.a", "n1.a", "n2.a"], ["n1", "n2", "n10"]),
        (["n10", "n2", "n1"], ["n10", "n2", "n1"]),
        (["12ab", "3fcd", "9e1"], ["12ab", "3fcd", "9e1"]),
    ] {
        let mut builder = TrendBuilder::new();
        names.into_iter().for_each(|name| builder.add_run(name, parse("main;f 1\n"), None));
        let profile = builder.build().unwrap().document.profile;
        assert_eq!(profile.markers(0.0, 9.0).map(|marker| &marker.text).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn empty_and_damaged_runs_are_reported() {
    let mut builder = TrendBuilder::new();
    builder.add_run("empty", Document::default(), None);
    builder.add_run("damaged", parse("main;f 1\n"), Some("damaged: line 2: bad".into()));
    let trend = builder.build().unwrap();
    assert_eq!((trend.document.profile.len(), trend.errors.len()), (1, 2));
    assert_eq!(trend.document.warnings, trend.errors);
    assert!(matches!(build_trend([Document::default()]), Err(TrendError::NoRuns(_))));
}

#[test]
fn allocations_are_linear_in_the_number_of_runs() {
    let measure_bytes = |run_count: usize| {
        let mut builder = TrendBuilder::new();
        for run in 0..run_count {
            let text = format!("events: A\nfn=main\n1 1\ncfn=f{run}\ncalls=1 1\n1 2\nfn=f{run}\n1 2\n");
            builder.add_run(format!("run{run}"), parse(text), None);
        }
        let allocations = allocation_counter::measure(|| {
            let trend = builder.build().unwrap().document;
            assert_eq!(select(&trend, &entry("main")).totals(0..run_count).sum, 3.0 * run_count as f64);
        });
        allocations.bytes_total
    };
    assert!(measure_bytes(1000) < 15 * measure_bytes(100));
}

#[test]
fn runs_with_one_file_name_are_named_by_their_paths() {
    let names = costgraph_core::document::name_runs(&["/runs/old/a.hp", "/other/b.hp", "/runs/new/a.hp"]);
    assert_eq!(names, ["old/a.hp", "b.hp", "new/a.hp"]);
}

#[test]
fn each_metric_of_a_history_is_reduced_by_its_own_kind() {
    for default_metric in [0, 1] {
        let text = format!(
            "costgraph history 1\nmetric\tlevels\t\"bytes\"\t\"inuse\"\nmetric\tamounts\t\"bytes\"\t\"alloc\"\n\
             default\t{default_metric}\nframe\t{{\"code\":[\"f\",\"\",\"\",0]}}\nnode\t0\t1\n\
             costs\t0\t1\t5\ncosts\t1\t1\t10\nslice\t0\ncosts\t0\t1\t7\ncosts\t1\t1\t20\nslice\t1\nend\n"
        );
        let trend = build_trend([parse(text)]).unwrap();
        let describe = |metric: &str| {
            let profile = select(&trend, &Selection { metric: Some(metric.into()), ..Selection::default() });
            format!("{}: {}", profile.meta.subtitle, format_sums(&profile))
        };
        assert_eq!([describe("inuse"), describe("alloc")], ["peak of 1 run: f=7", "total of 1 run: f=30"]);
    }
}

/// Asserts that the trend of `runs` under `selection` has `expected_totals`, and that their comparison does too.
#[track_caller]
fn assert_totals(runs: [Document; 2], selection: &Selection, expected_subtitle: &str, expected_totals: [f64; 2]) {
    let comparison = RunComparer::default().compare([(&runs[0], selection), (&runs[1], selection)], &Span::All, None);
    let total = comparison.unwrap().total;
    assert_eq!([total.before, total.after], expected_totals, "comparison");
    let trend = select(&build_trend(runs).unwrap(), selection);
    assert_eq!(
        (&*trend.meta.subtitle, &compute_run_totals(&trend, 0..2)[..]),
        (expected_subtitle, &expected_totals[..])
    );
}

#[test]
fn totals_are_those_of_a_comparison() {
    let hide_other = Selection { hide: vec!["other".into()], ..Selection::default() };
    for (texts, expected_subtitle, expected_totals) in [
        (["t,in,out\n0,5,-90\n1,8,-1\n", "t,in,out\n0,9,-4\n1,2,-70\n"], "peaks of 2 runs", [8.0, 9.0]),
        (["t,in,out\n0,5,-90\n1,8,-1\n", "t,in,out\n0,0,-4\n1,0,-70\n"], "peaks of 2 runs", [8.0, 0.0]),
        (["t,a,b\n0,-5,-9\n1,-8,-1\n", "t,a,b\n0,-9,-4\n1,-2,-70\n"], "peaks of 2 runs", [-14.0, -72.0]),
        (["run,a,b\nmon,1,2\ntue,3,4\n", "run,a,b\nmon,5,6\ntue,1,1\n"], "peaks of 2 runs", [7.0, 11.0]),
        (["events: M\nfn=f\n1 9\nfn=g\n1 -4\n", "events: M\nfn=f\n1 2\nfn=g\n1 -3\n"], "totals of 2 runs", [5.0, -1.0]),
    ] {
        for selection in [&Selection::default(), &hide_other] {
            assert_totals(texts.map(parse), selection, expected_subtitle, expected_totals);
        }
    }
}

#[test]
fn every_metric_of_counter_logs_can_be_selected() {
    let parse_logs = || {
        [1, 2].map(|scale| {
            parse(format!(
                "costgraph counters 1\ntime\t{scale}\tq\ncount\t{scale}0\tr\ngauge\t{scale}00\tg\nslice\t0\t1\n\
                 time\t3\tq\ncount\t30\tr\ngauge\t50\tg\nslice\t1\t2\nend\n"
            ))
        })
    };
    let select_metric = |name: &str| Selection { metric: Some(name.into()), ..Selection::default() };
    assert_totals(parse_logs(), &Selection::default(), "totals of 2 runs", [4.0, 5.0]);
    assert_totals(parse_logs(), &select_metric("count"), "totals of 2 runs", [40.0, 50.0]);
    assert_totals(parse_logs(), &select_metric("gauge"), "peaks of 2 runs", [100.0, 200.0]);
    let error = build_trend(parse_logs()).unwrap().select(&select_metric("set")).unwrap_err();
    assert!(error.to_string().starts_with("no run has counters of this metric"), "{error}");
}

#[test]
fn a_massif_peak_without_a_tree_counts_unless_costs_are_filtered() {
    let parse_massif = |peak| {
        let format_head = |time, bytes| {
            format!("snapshot={time}\ntime={time}\nmem_heap_B={bytes}\nmem_heap_extra_B=0\nmem_stacks_B=0\n")
        };
        parse(format!(
            "desc: x\ntime_unit: ms\n{}heap_tree=detailed\nn1: 100 root\n n0: 100 0x1: leak (a.c:1)\n{}heap_tree=empty\n",
            format_head(0, 100),
            format_head(1, peak)
        ))
    };
    let parse_table = || parse("seconds,leak (bytes)\n0,900\n");
    let hide_other = Selection { hide: vec!["other".into()], ..Selection::default() };
    let group_by = |group| Selection { group: Some(group), ..Selection::default() };
    for (selection, expected) in [
        (Selection::default(), [500.0, 900.0]),
        (group_by(Group::Module), [500.0, 900.0]),
        (group_by(Group::File), [500.0, 900.0]),
        (entry("leak"), [100.0, 100.0]),
        (hide_other.clone(), [100.0, 100.0]),
    ] {
        assert_totals([500, 900].map(parse_massif), &selection, "peaks of 2 runs", expected);
    }
    for (selection, expected) in [(Selection::default(), [500.0, 900.0]), (hide_other, [100.0, 900.0])] {
        assert_totals([parse_massif(500), parse_table()], &selection, "peaks of 2 runs", expected);
    }
    assert!(build_trend([500, 900].map(parse_massif)).unwrap().profile.estimated_ranges().is_empty());
}
