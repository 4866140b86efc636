use costgraph_core::{
    Kind, Profile, Span, Unit, View,
    export::{Export, Format},
    formats::{self, Document},
    synthetic::Scene,
};
use proptest::prelude::*;

use super::{export_bytes, export_text};
use crate::{
    collect_samples, create_proptest_config,
    expected::list_valid_samples,
    formats::{csv_series::format_totals, format_sums, open_testdata, parse},
};

fn read_back(profile: &Profile, view: View, format: Format) -> Profile {
    let (bytes, mut document) = (export_bytes(&Export::new(profile, view), format), Document::default());
    let read = document.read(&bytes[..], &mut *formats::reader());
    assert!(
        read.is_ok() && document.warnings.iter().all(|warning| warning.contains("repeat an x")),
        "{read:?} {:?}\n{}",
        document.warnings,
        String::from_utf8_lossy(&bytes)
    );
    assert_eq!(document.format, format.extension());
    document.profile
}

/// The contents without costs of 0, which a table writes for every centre that a sample lacks.
fn nonzero_contents(profile: &Profile) -> Vec<(f64, Vec<(String, f64)>)> {
    let mut samples = collect_samples(profile);
    samples.iter_mut().for_each(|(_, costs)| costs.retain(|(_, cost)| *cost != 0.0));
    samples
}

#[test]
fn every_sample_file_reads_back_with_the_same_costs() {
    let mut compared = 0;
    for path in list_valid_samples()
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "hp" || extension == "csv"))
    {
        let profile = Document::open(&path).unwrap().profile;
        let hp = read_back(&profile, View::new(), Format::Hp);
        assert!(collect_samples(&hp) == collect_samples(&profile), "{path:?}");
        assert_eq!((&hp.meta.x_unit, &hp.meta.y_unit), (&profile.meta.x_unit, &profile.meta.y_unit));
        assert_eq!(hp.meta.title, profile.meta.title.replace('\n', " "));
        assert!(
            hp.markers(f64::MIN, f64::MAX)
                .map(|mark| mark.x)
                .eq(profile.markers(f64::MIN, f64::MAX).map(|mark| mark.x))
        );
        assert!(
            nonzero_contents(&read_back(&profile, View::new(), Format::Csv)) == nonzero_contents(&profile),
            "{path:?}"
        );
        compared += 1;
    }
    assert!(compared >= 30);
}

#[test]
fn only_the_range_and_the_centres_in_view_are_written() {
    let mut profile = Profile::new();
    (1..=5).map(f64::from).for_each(|x| profile.push(x, [("a", x), ("b", 10.0), ("=c", 0.5)]).unwrap());
    let mut view = View::new().with_span(Span::Range { from: 2.0, to: 3.5 });
    view.visibility.toggle("b");
    assert_eq!(export_text(&Export::new(&profile, view.clone()), Format::Csv), "seconds,a,'=c\n2,2,0.5\n3,3,0.5\n");
    let last = read_back(&profile, view.with_span(Span::Last(1.0)), Format::Hp);
    assert_eq!((last.extent(), last.totals(last.indices()).sum), (Some((4.0, 5.0)), 10.0));
}

#[test]
fn runs_and_dates_keep_their_meaning_in_a_table() {
    let mut runs = Profile::new().with_kind(Kind::Runs);
    for (x, name) in [(0.0, "#2, old"), (1.0, "-O2")] {
        runs.push(x, [("f", x + 1.0)]).and(runs.mark(x, name)).unwrap();
    }
    let back = read_back(&runs, View::new(), Format::Csv);
    assert_eq!(nonzero_contents(&back), nonzero_contents(&runs));
    assert!(back.markers(0.0, 1.0).eq(runs.markers(0.0, 1.0)));

    let mut dated = Profile::new().with_units(Unit::UnixTime, Unit::Bytes);
    [1.7e9, 1_700_000_000.25, 1_700_000_001.123_456].into_iter().for_each(|x| dated.push(x, [("f", 1.0)]).unwrap());
    assert!(
        export_text(&Export::new(&dated, View::new()), Format::Csv).starts_with("time,f\n2023-11-14T22:13:20Z,1\n")
    );
    let back = read_back(&dated, View::new(), Format::Csv);
    assert_eq!((nonzero_contents(&back), back.meta.x_unit), (nonzero_contents(&dated), Unit::UnixTime));
}

#[test]
fn a_sparse_profile_is_written_in_the_long_form() {
    let mut profile = Scene { bands: 10, samples: 600, lifetime: Some(4), seed: 1 }.profile().unwrap();
    profile.push::<&str>(100.0, []).unwrap();
    let table = export_text(&Export::new(&profile, View::new()), Format::Csv);
    assert_eq!((table.lines().next(), table.lines().count()), (Some("seconds,centre,bytes"), 6002));
    assert!(nonzero_contents(&read_back(&profile, View::new(), Format::Csv)) == nonzero_contents(&profile));
}

#[test]
fn the_size_of_a_table_of_sparse_runs_is_linear() {
    let rows: String = (0..20_000).map(|run| format!("run {run},f{run},1\n")).collect();
    let table = format!("run,centre,cost\n{rows}");
    assert!(export_text(&Export::new(&parse(&table).profile, View::new()), Format::Csv) == table);
}

#[test]
fn a_profile_without_centres_reads_back() {
    for (kind, x_unit) in [
        (Kind::Levels, Unit::Seconds),
        (Kind::Levels, Unit::UnixTime),
        (Kind::Levels, Unit::Named("frames".into())),
        (Kind::Runs, Unit::Plain),
    ] {
        let mut profile = Profile::new().with_kind(kind).with_units(x_unit, Unit::Plain);
        assert!(read_back(&profile, View::new(), Format::Csv).is_empty());
        profile.push::<&str>(0.0, []).and(profile.push::<&str>(1.0, [])).unwrap();
        assert_eq!(collect_samples(&read_back(&profile, View::new(), Format::Csv)), [(0.0, vec![]), (1.0, vec![])]);
    }
}

#[test]
fn a_centre_that_looks_like_a_total_is_escaped() {
    let mut profile = Profile::new();
    (1..=3).map(f64::from).for_each(|x| profile.push(x, [("Total", x + 1.0), ("a", x), ("b", 1.0)]).unwrap());
    assert!(export_text(&Export::new(&profile, View::new()), Format::Csv).starts_with("seconds,'Total,a,b\n"));
    assert_eq!(collect_samples(&read_back(&profile, View::new(), Format::Csv)), collect_samples(&profile));
}

#[test]
fn run_names_of_any_type_are_read_back() {
    for names in [
        ["1", "2", "main"],
        ["2024-01-02", "2024-01-01", "baseline"],
        ["4052871", "9a3bc01", "1200345"],
        ["1.9", "1.10", "1.1"],
        ["1", "2", "3"],
        ["2024-01-02", "2024-01-01", "2024-01-03"],
    ] {
        let mut profile = Profile::new().with_kind(Kind::Runs);
        for (x, name) in (0..).map(f64::from).zip(names) {
            profile.push(x, [("a", 5.0 + x), ("b", 1.0)]).unwrap();
            profile.mark(x, name).unwrap();
        }
        let copy = read_back(&profile, View::new(), Format::Csv);
        assert_eq!(copy.markers(0.0, 9.0).map(|marker| &marker.text).collect::<Vec<_>>(), names);
        assert_eq!(collect_samples(&copy), collect_samples(&profile));
    }
}

#[test]
fn exports_of_version_0_1_open_whole() {
    for (file, first_x, kind) in [
        ("levels.hp", 0.5, Kind::Levels),
        ("levels.csv", 0.5, Kind::Levels),
        ("dates.csv", 1.7e9, Kind::Levels),
        ("runs.csv", 0.0, Kind::Runs),
    ] {
        let Document { profile, warnings, .. } = open_testdata(&format!("version-0.1/{file}"));
        let costs =
            [("(7)main", 100.25), ("42", 2500.25), ("=SUM(A1)", 900.25), ("a,\"b\"", 400.25), ("größe (MB)", 1600.25)];
        let expected = [0.0, 1.0, 2.0]
            .map(|step| (first_x + step, costs.map(|(name, cost)| (name.into(), cost + step * step)).into()));
        assert_eq!((collect_samples(&profile), profile.meta.kind, warnings), (expected.into(), kind, vec![]), "{file}");
    }
}

/// These files have the form that version 0.1 wrote, which did not escape such names.
#[test]
fn exports_with_unescaped_names_are_read_literally() {
    for (file, expected) in [
        ("seconds,Total,a,b\n0,50,2,1\n1,60,3,1\n", "Total=110 a=5 b=2"),
        ("seconds,big,a,b\n0,3,2,1\n1,4,3,1\n2,6,5,1\n", "a=10 b=3 big=13"),
        ("seconds,heap (MB),stack (kB),other\n0,9,5,1\n", "heap (MB)=9 other=1 stack (kB)=5"),
        ("seconds,heap (MB)\n0,9\n", "heap (MB)=9"),
        ("frames,read_bytes,sleep_ms\n0,9,5\n", "read_bytes=9 sleep_ms=5"),
        ("instructions,time,get_id,pid\n0,7,4,1\n1,8,4,2\n2,9,4,3\n", "get_id=12 pid=6 time=24"),
        ("time,Total,date\n2023-11-14T22:13:20Z,5,1\n", "Total=5 date=1"),
        ("run,a,12\nmon,4,1\nTotal,5,1\nmean,6,1\n", "12=3 a=15"),
        ("seconds,centre,bytes\n0,Total,9\n0,a (MB),2\n0,b (kB),1\n", "Total=9 a (MB)=2 b (kB)=1"),
        (
            "JOB \"\"\nDATE \"\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"\"\nBEGIN_SAMPLE 0.0\nEND_SAMPLE 0.0\nBEGIN_SAMPLE 0.0\nTotal\t3\na (MB)\t2\n(0)(1)b\t1\nEND_SAMPLE 0.0\nBEGIN_SAMPLE 0.0\nEND_SAMPLE 0.0\n",
            "(1)b=1 Total=3 a (MB)=2",
        ),
    ] {
        let document = parse(file);
        assert_eq!((&format_sums(&document.profile)[..], document.warnings), (expected, vec![]), "{file}");
    }
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn any_names_and_costs_read_back(
        names in prop::collection::btree_set(
            prop_oneof![r#"[-=+@'#(][(),;|"'0-9a-c\\<é ]{0,5}[)"',a]"#, "MARK|END_SAMPLE|NA|12|1\\.5|2024-01-31|\\(12\\)a|seconds", "Total|pid|time|get_id|a \\(MB\\)|b \\(ms\\)|c_kb"],
            1..5,
        ),
        rows in prop::collection::vec((0.0..2.0, prop::collection::vec(prop_oneof![Just(0.0), 0.0..1.0, 0.0..1e25, Just(1200.0)], 0..5)), 1..6),
    ) {
        let (mut profile, mut x) = (Profile::new(), -1.0);
        for (step, costs) in rows {
            x += if step < 0.3 { 0.0 } else { step };
            profile.push(x, names.iter().zip(costs)).unwrap();
        }
        prop_assert_eq!(collect_samples(&read_back(&profile, View::new(), Format::Hp)), collect_samples(&profile));
        prop_assert_eq!(nonzero_contents(&read_back(&profile, View::new(), Format::Csv)), nonzero_contents(&profile));
    }
}

#[test]
fn csv_export_keeps_negative_costs_and_gaps() {
    // The second profile is sparse enough for the long form, and drops names.
    for name_count in [1, 1500] {
        let mut profile = Profile::new().with_retention(costgraph_core::Retention::Samples(1200));
        for x in 0..1500 {
            if x % 100 == 0 {
                profile.push_gap();
            }
            profile.push(x.into(), [("time".into(), 2.0), (format!("n{}", x % name_count), -3.5)]).unwrap();
        }
        let actual = read_back(&profile, View::new(), Format::Csv);
        assert!(nonzero_contents(&actual) == nonzero_contents(&profile));
        assert_eq!(format_totals(&actual), format_totals(&profile));
    }
}

#[test]
fn hp_export_has_only_unsigned_costs() {
    let profile = parse("t,rx,tx,(gap)\n0,10,-4,1\n1,,,\n2,30,-8,1\n").profile;
    let text = String::from_utf8(export_bytes(&Export::new(&profile, View::new()), Format::Hp)).unwrap();
    assert!(!text.contains('-') && text.contains("\n(negative)tx\t8\n") && text.contains("\n(0)(gap)\t1\n"), "{text}");
    assert_eq!(text.matches("\n(gap)\t0\n").count(), 2);
    let actual = read_back(&profile, View::new(), Format::Hp);
    assert_eq!(collect_samples(&actual), collect_samples(&profile));
    assert_eq!(format_totals(&actual), "0:7 | 2:23");
}
