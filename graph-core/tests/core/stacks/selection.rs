use costgraph_core::{
    document::SelectedProfile,
    formats::Document,
    stacks::{Group, Selection},
};

use super::{entry, select, split};
use crate::{
    assert_close,
    formats::{format_sums, open_testdata, parse},
};

fn sum_centre_cost(document: &Document, selection: &Selection, centre: &str) -> f64 {
    let profile = select(document, selection);
    profile
        .find(centre)
        .map_or(0.0, |centre| profile.samples(profile.indices()).map(|sample| sample.cost(centre)).sum())
}

fn get_error_message(document: &Document, selection: Selection) -> String {
    SelectedProfile::new(selection).update(document).unwrap_err().to_string()
}

#[test]
fn full_stacks_preserve_calling_context() {
    for file in ["folded/context.folded", "perf/context-header.perf"] {
        let mut document = open_testdata(file);
        let all = sum_centre_cost(&document, &Selection::default(), "C2");
        assert_eq!(format_sums(&select(&document, &split(&["main", "A1", "B"]))), format!("C2={all}"));
        document.select(&entry("A1")).unwrap();
        assert_eq!(format_sums(&document.profile), format!("C2={all}"));
        assert_eq!(document.warnings, [""; 0]);
    }
}

#[test]
fn pair_estimates_sum_to_inclusive_cost_and_warn() {
    let mut document = open_testdata("callgrind/context.callgrind");
    for (function, inclusive) in [("A1", 4_800_040.0), ("is_even", 1_112_672.0), ("is_odd", 937_648.0)] {
        for selection in [entry(function), split(&[function])] {
            assert_close(select(&document, &selection).totals(0..1).sum, inclusive, function);
        }
    }
    assert!(sum_centre_cost(&document, &entry("A1"), "C1") > 1e6, "pairs cannot know that A1 never reaches C1");
    assert!(document.stacks.as_ref().unwrap().find_hot_path(&entry("main"), 0.0..=0.0).unwrap().is_estimate);
    document.select(&entry("A1")).unwrap();
    assert!(document.warnings[0].contains("estimates"));

    let with_callers = open_testdata("callgrind/context-callers.callgrind");
    assert_eq!(["C1", "C2"].map(|centre| sum_centre_cost(&with_callers, &entry("A1"), centre)), [0.0, 4_800_013.0]);
}

#[test]
fn the_hot_path_ends_where_the_cost_is_spent() {
    for (file, end) in [
        ("folded/context.folded", "main A1 B C2"),
        ("perf/context-header.perf", "main A1 B C2"),
        ("callgrind/context.callgrind", "main A1 B C2"),
        ("callgrind/imaging-run4.callgrind", "main gaussian_blur"),
        ("massif/imaging.massif", "main gaussian_blur image_new"),
        ("pprof/ledger-cpu-run1.pb.gz", "main.checksum main.mix"),
        ("dtrace-log/case-table-overflow.log", "_Dmain void sim.step(double)"),
    ] {
        let path =
            open_testdata(file).stacks.unwrap().find_hot_path(&Selection::default(), f64::MIN..=f64::MAX).unwrap();
        let path = path.steps.into_iter().map(|step| step.function).collect::<Vec<_>>().join(" ");
        assert!(path.ends_with(end), "{file}: {path}");
    }
}

#[test]
fn every_grouping_has_the_same_total() {
    for file in [
        "callgrind/imaging-parts.callgrind",
        "massif/wordindex.massif",
        "pprof/ledger-heap.pb.gz",
        "ghc/pair-cache-hc.eventlog",
    ] {
        let document = open_testdata(file);
        let expected = document.profile.totals(document.profile.indices()).sum;
        for group in [Group::Library, Group::File, Group::Function, Group::Line] {
            let selection = Selection { group: Some(group), ..Selection::default() };
            let profile = select(&document, &selection);
            assert_close(profile.totals(profile.indices()).sum, expected, file);
            let rows =
                document.stacks.as_ref().unwrap().compute_breakdown(&selection, f64::MIN..=f64::MAX).unwrap().rows;
            let measured = profile.indices().filter(|&index| !profile.is_estimated(index));
            let measured_total = measured.map(|index| profile.sample(index).unwrap().total).sum();
            assert_close(rows.iter().map(|row| row.own).sum(), measured_total, file);
            assert!(rows.iter().all(|row| (row.own..=expected).contains(&row.inclusive.unwrap())), "{file} {group:?}");
        }
    }
}

#[test]
fn libraries_and_metrics_are_chosen() {
    let library = Selection { library: Some("libfilters".into()), ..Selection::default() };
    assert_eq!(
        format_sums(&select(&open_testdata("perf/imaging.perf"), &library)),
        "gaussian_blur=95285855 sharpen=83249747"
    );
    let heap = open_testdata("pprof/ledger-heap.pb.gz");
    let metrics: Vec<_> = heap.stacks.as_ref().unwrap().metrics().iter().map(|metric| metric.name.as_str()).collect();
    assert_eq!(metrics, ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space"]);
    let samples = Selection { metric: Some("samples".into()), ..Selection::default() };
    assert_eq!(sum_centre_cost(&open_testdata("pprof/ledger-cpu-run1.pb.gz"), &samples, "main.mix"), 24.0);
}

#[test]
fn insignificant_centres_fold_into_one() {
    let document = parse("big 1000\nsmall 3\ntiny 1\n");
    assert_eq!(
        format_sums(&select(&document, &Selection { fold: Some(0.01), ..Selection::default() })),
        "(other)=4 big=1000"
    );
}

#[test]
fn functions_resolve_by_unambiguous_suffix() {
    let document = parse("void a::run<int>(b::go, int) const;x 1\nb::go(int);y 2\nc.go;z 4\nrun(int)::lambda;w 8\n");
    assert_eq!(format_sums(&select(&document, &entry("run"))), "x=1");
    assert_eq!(format_sums(&select(&document, &entry("b::go"))), "y=2");
    assert_eq!(
        get_error_message(&document, entry("go")),
        "function \"go\" is ambiguous; candidates: \"b::go(int)\", \"c.go\""
    );
    assert!(get_error_message(&document, entry("LAMB")).ends_with("similar names: \"run(int)::lambda\""));
    assert!(
        sum_centre_cost(
            &open_testdata("dtrace-log/solver-run1.log"),
            &entry("Grid.relax"),
            "pure nothrow @nogc @safe void solver.Grid!(double, 64).Grid.relax(int)"
        ) > 0.1
    );
}

#[test]
fn invalid_selections_list_the_alternatives() {
    let (perf, plain) = (open_testdata("perf/imaging.perf"), Selection::default);
    assert!(
        get_error_message(&perf, Selection { metric: Some("Ir".into()), ..plain() })
            .ends_with("available metrics: \"cpu-clock:u\"")
    );
    assert!(
        get_error_message(&perf, Selection { library: Some("libz".into()), ..plain() }).contains("\"libfilters.so\"")
    );
    assert!(get_error_message(&perf, Selection { group: Some(Group::Line), ..plain() }).contains("no line numbers"));
    assert!(get_error_message(&open_testdata("ghc/cases/marks.hp"), entry("main")).contains("has no stacks"));
}

#[test]
fn drilling_expands_functions_libraries_and_files() {
    let document = open_testdata("callgrind/imaging-run1.callgrind");
    let stacks = document.stacks.as_ref().unwrap();
    let by = |group| Selection { group: Some(group), ..Selection::default() };
    let opened =
        |selection: &Selection, centre| format_sums(&select(&document, &stacks.drill_into(selection, centre).unwrap()));
    assert_eq!(stacks.drill_into(&split(&["main"]), "sharpen"), Some(split(&["main", "sharpen"])));
    assert_eq!(stacks.drill_into(&split(&["main"]), "main (self)"), None);
    assert!(opened(&by(Group::Library), "libfilters.so").starts_with("gaussian_blur=3341696 image_new="));
    assert!(opened(&by(Group::File), "/home/user/demo/filters.c").split(' ').all(|line| line.contains("filters.c:")));
}

#[test]
fn the_hot_path_goes_through_a_split() {
    let stacks = parse("a;hot;x 50\na;cold;p;big 9\na;cold;q;r 2\n").stacks.unwrap();
    let through = |chain: &[&str]| {
        let steps = stacks.find_hot_path_through_split(&split(chain), 0.0..=0.0).unwrap().steps;
        steps.into_iter().map(|step| format!("{}={}", step.function, step.inclusive)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!([through(&[]), through(&["a", "hot"])], ["a=61 hot=50 x=50"; 2]);
    assert_eq!(through(&["a", "cold"]), "a=61 cold=11 p=9 big=9");
    assert_eq!(through(&["a", "cold", "q"]), "a=61 cold=11 q=2 r=2");
}

#[test]
fn the_empty_selection_copies_nothing() {
    let document = open_testdata("perf/imaging.perf");
    assert!(std::ptr::eq(SelectedProfile::default().update(&document).unwrap(), &document.profile));
}

#[test]
fn the_hot_path_stops_where_a_hotspot_spreads_out() {
    // `hot` has half the cost, which decays slowly along a chain of 30 callees.
    let mut text =
        String::from("main;a 2000\nmain;b 2000\nmain;c 1000\nmain;hot 100\nmain;hot;x 1400\nmain;hot;y 1400\n");
    let mut stack = String::from("main;hot");
    for depth in 0..30 {
        stack += &format!(";f{depth}");
        text += &format!("{stack} 70\n");
    }
    let stacks = parse(text).stacks.unwrap();
    for selection in [Selection::default(), split(&["main", "hot"])] {
        let path = stacks.find_hot_path_through_split(&selection, 0.0..=0.0).unwrap();
        assert_eq!(path.steps.iter().map(|step| &step.function).collect::<Vec<_>>(), ["main", "hot"]);
    }
}

#[test]
fn grouping_by_function_merges_the_lines_of_py_spy() {
    let document = parse("main (a.py:1);f (a.py:2) 1\nmain (a.py:1);f (a.py:3) 2\n");
    assert_eq!(
        format_sums(&select(&document, &Selection { group: Some(Group::Function), ..Selection::default() })),
        "f=3"
    );
}

#[test]
fn folding_a_growing_profile_equals_folding_it_at_once() {
    let selection = Selection { fold: Some(0.05), ..Selection::default() };
    let (mut document, mut selected) = (Document::default(), SelectedProfile::new(selection.clone()));
    selected.update(&document).unwrap();
    for (x, big) in [(0.0, 1.0), (1.0, 1000.0), (2.0, 1000.0)] {
        document.profile.push(x, [("big", big), ("small", 1.0), ("tiny", 1.0)]).unwrap();
        assert_eq!(format_sums(selected.update(&document).unwrap()), format_sums(&select(&document, &selection)));
    }
    assert_eq!(format_sums(selected.profile(&document)), "(other)=6 big=2001");
}

#[test]
fn patterns_of_a_breakdown_match_modules_when_grouping_by_module() {
    let stacks = parse("main;shop.cart.add 3\nmain;shop.audit.log 4\n").stacks.unwrap();
    let list_names = |selection| {
        let selection = Selection { group: Some(Group::Module), ..selection };
        Vec::from_iter(stacks.compute_breakdown(&selection, 0.0..=0.0).unwrap().rows.into_iter().map(|row| row.name))
    };
    let patterns = vec![r"^shop\.cart$".to_string()];
    assert_eq!(list_names(Selection { only: patterns.clone(), ..Selection::default() }), ["shop.cart.add"]);
    assert_eq!(list_names(Selection { hide: patterns, ..Selection::default() }), ["main", "shop.audit.log"]);
}
