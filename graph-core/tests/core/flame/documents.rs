use costgraph_core::{
    Span, Style, View,
    document::{FlameComparer, SelectedProfile},
    export::{FlameExport, Format, Report, ScenarioOptions},
    flame::FlameFocus,
    formats::{self, Document},
    stacks::{Group, SelectError, SelectedStacks, Selection},
};

use super::{PathCosts, collect_inclusive_costs};
use crate::{assert_close, list_sample_files, testdata};

fn read_text(text: &str) -> Document {
    let mut document = Document::default();
    document.read(text.as_bytes(), &mut *formats::reader()).unwrap();
    document
}

fn describe(document: &Document, selection: Selection) -> String {
    let tree = document.build_flame_tree(&selection, Span::All, &FlameFocus::TopDown).unwrap();
    Vec::from_iter(collect_inclusive_costs(tree.root()).iter().map(|(path, cost)| format!("{path} {cost}"))).join(", ")
}

#[test]
fn inverted_tree_has_the_self_costs_of_the_breakdown_in_every_sample_file() {
    let mut checked_count = 0;
    for path in list_sample_files() {
        let Some(document) = Document::open(&path).ok().filter(|document| document.stacks.is_some()) else { continue };
        let stacks = document.stacks.as_ref().unwrap();
        let selections = [
            Selection::default(),
            Selection { my_code: true, ..Selection::default() },
            Selection { group: Some(Group::Library), ..Selection::default() },
        ];
        for selection in selections {
            let Ok(breakdown) = stacks.compute_breakdown(&selection, f64::MIN..=f64::MAX) else { continue };
            let tree = document.build_flame_tree(&selection, Span::All, &FlameFocus::Inverted).unwrap();
            let sample_count = if breakdown.scale.is_mean() { tree.sample_count() as f64 } else { 1.0 };
            let description = format!("{}, {selection}", path.display());
            assert_eq!(tree.is_estimate(), stacks.has_calls() && !stacks.has_full_stacks(), "{description}");
            // D's trace.log has negative costs, which no estimate can distribute.
            for row in breakdown.rows.iter().filter(|_| breakdown.rows.iter().all(|row| row.own >= 0.0)) {
                let actual = tree.root().find_child(&row.name).map_or(0.0, |node| node.cost() * sample_count);
                let tolerance = if tree.is_estimate() { 0.02 } else { 1e-12 } * breakdown.total;
                assert!(
                    (actual - row.own).abs() <= tolerance,
                    "{description}: {} is {actual}, expected {}",
                    row.name,
                    row.own
                );
            }
            checked_count += 1;
        }
    }
    assert!(checked_count > 80, "checked {checked_count} selections");
}

#[test]
fn selection_chooses_the_frames_and_keeps_the_total_of_the_graph() {
    let document = read_text("main;parse;wrap;lex 7\nmain;emit;lex 2\nmain;parse 1\nwrap 4\nmain;parse;parse;lex 8\n");
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect::<Vec<_>>();
    let cases = [
        (
            Selection { entry: Some("parse".into()), skip: Some("wrap".into()), ..Selection::default() },
            "parse 16, parse;lex 7, parse;parse 8, parse;parse;lex 8",
        ),
        (
            Selection { skip: Some("wrap|parse".into()), hide: names(&["main"]), ..Selection::default() },
            "(skipped) 4, main 17, main;emit 2, main;emit;lex 2, main;lex 15",
        ),
        (
            Selection { split: names(&["main", "parse"]), only: names(&["wrap", "self"]), ..Selection::default() },
            "parse 8, parse;wrap 7, parse;wrap;lex 7",
        ),
    ];
    for (selection, expected) in cases {
        assert_eq!(describe(&document, selection.clone()), expected);
        let tree = document.build_flame_tree(&selection, Span::All, &FlameFocus::TopDown).unwrap();
        assert_eq!(tree.root().cost(), SelectedProfile::new(selection).update(&document).unwrap().totals(0..1).sum);
    }
}

#[test]
fn labels_filter_the_stacks_and_become_the_top_row() {
    let document = Document::open(testdata("pprof/orders-labels.pb.gz")).unwrap();
    let grouped = Selection { group_label: Some("phase".into()), ..Selection::default() };
    let grouped = document.build_flame_tree(&grouped, Span::All, &FlameFocus::TopDown).unwrap();
    let filtered = Selection { labels: vec!["phase=decode".into()], ..Selection::default() };
    let filtered = document.build_flame_tree(&filtered, Span::All, &FlameFocus::TopDown).unwrap();
    assert_eq!(grouped.root().find_child("phase=decode").unwrap().cost(), filtered.root().cost());
    assert!(filtered.root().find_child("runtime.main").is_some() && filtered.root().cost() < grouped.root().cost());
}

#[test]
fn growing_eventlog_gives_the_same_tree_as_the_whole_file() {
    let bytes = std::fs::read(testdata("ghc/pair-cache-hc.eventlog")).unwrap();
    let (mut document, mut reader, mut selected) = (Document::default(), formats::reader(), SelectedStacks::default());
    let mut sample_counts = Vec::new();
    for chunk in bytes.chunks(bytes.len() / 20) {
        reader.feed(chunk, &mut document).unwrap();
        let tree = document.stacks.as_ref().map(|stacks| selected.build_tree(stacks, Span::All, &FlameFocus::Inverted));
        sample_counts.extend(tree.map(|tree| tree.unwrap().sample_count()));
    }
    reader.finish(&mut document).unwrap();
    sample_counts.dedup();
    assert!(sample_counts.len() > 3, "{sample_counts:?}");
    let actual = selected.build_tree(document.stacks.as_ref().unwrap(), Span::All, &FlameFocus::Inverted).unwrap();
    let expected = document.build_flame_tree(&Selection::default(), Span::All, &FlameFocus::Inverted).unwrap();
    assert_eq!(collect_inclusive_costs(actual.root()), collect_inclusive_costs(expected.root()));
}

#[test]
fn range_of_a_perf_recording_has_the_total_of_the_graph() {
    let document = Document::open(testdata("perf/imaging.perf")).unwrap();
    let span = Span::Range { from: 0.02, to: 0.07 };
    let tree = document.build_flame_tree(&Selection::default(), span, &FlameFocus::TopDown).unwrap();
    let samples = span.samples(&document.profile);
    assert!(samples.len() > 1 && samples.len() < document.profile.len());
    assert_eq!((tree.sample_count(), tree.root().cost()), (samples.len(), document.profile.totals(samples).sum));
}

#[test]
fn callers_add_up_to_the_inclusive_cost() {
    let format_calls = |document: &Document, function| {
        let calls = document.require_stacks().unwrap().find_calls(&Selection::default(), 0.0..=0.0, function).unwrap();
        assert_close(calls.callers.iter().map(|call| call.cost).sum(), calls.inclusive, function);
        [calls.callers, calls.callees]
            .map(|list| PathCosts::from_iter(list.into_iter().map(|call| (call.function, call.cost))))
    };
    let [callers, callees] = format_calls(&read_text("main;f;g;f;h 5\nmain;f;f;h 2\nmain;k;f 1\nmain 9\n"), "f");
    assert_eq!(callers, PathCosts::from([("main".into(), 7.0), ("k".into(), 1.0)]));
    assert_eq!(callees, PathCosts::from([("g".into(), 5.0), ("h".into(), 2.0)]));
    let pairs = Document::open(testdata("callgrind/context.callgrind")).unwrap();
    assert_eq!(Vec::from_iter(format_calls(&pairs, "B")[0].keys()), ["A1", "A2"]);
    assert_eq!(Vec::from_iter(format_calls(&pairs, "is_even")[0].keys()), ["main"]);
}

#[test]
fn function_that_only_one_run_has_can_be_compared() {
    let (runs, selection) = ([read_text("main;app::old 3\n"), read_text("main;app::new 5\n")], Selection::default());
    let compare = |name: &str| {
        FlameComparer::default().compare(
            runs.each_ref().map(|run| (run, &selection)),
            [Span::All; 2],
            &FlameFocus::Function(name.into()),
        )
    };
    let tree = compare("old").unwrap();
    assert_eq!((tree.root().name(), tree.root().baseline_cost(), tree.root().cost()), ("app::old", Some(3.0), 0.0));
    assert!(compare("absent").is_err());
    let error = runs[0].build_flame_tree(&selection, Span::All, &FlameFocus::Function("absent".into())).unwrap_err();
    assert!(matches!(error, SelectError::UnknownFunction { .. }));
}

#[test]
fn svg_has_short_labels_whole_tooltips_and_no_markup_from_names() {
    let document = read_text("main;std::vector<int>::push_back(int const&) 5\nmain;</title><script>\"x\" 5\n");
    let tree = document.build_flame_tree(&Selection::default(), Span::All, &FlameFocus::TopDown).unwrap();
    for format in [Format::Svg, Format::Html] {
        let mut bytes = Vec::new();
        FlameExport::new(&tree).write(format, &mut bytes).unwrap();
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.contains(">std::vector::push_back</text>"));
        assert!(text.contains("<title>std::vector&lt;int&gt;::push_back(int const&amp;)&#10;inclusive: 5"));
        assert!(!text.contains("</title><script>") && !text.contains("\"x\""));
    }
    assert!(FlameExport::new(&tree).write(Format::Csv, &mut Vec::new()).is_err());
    assert!(FlameExport::new(&tree).with_width(0).write(Format::Svg, &mut Vec::new()).is_err());
}

#[test]
fn the_stacks_of_a_report_are_those_in_its_range() {
    let document = read_text(
        r#"{"shared":{"frames":[{"name":"main"},{"name":"early"},{"name":"late"}]},"profiles":[
        {"type":"sampled","unit":"seconds","samples":[[0,1],[0,2]],"weights":[6,4]}]}"#,
    );
    let (mut report, view) =
        (Report::new("", &Style::default()), View { span: Span::Range { from: 6.0, to: 10.0 }, ..View::new() });
    report.scenario(&document, &Selection::default(), &view, ScenarioOptions::default()).unwrap();
    let body = report.into_body();
    let (_, stacks) = body.split_once("Flame graph and inclusive costs").unwrap();
    assert!(stacks.contains("late") && !stacks.contains("early"), "{stacks}");
}
