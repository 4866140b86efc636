//! Filtering and grouping by label. The figures are those of `go tool pprof -tags`.

use costgraph_core::{document::TrendBuilder, formats::Document, stacks::Selection};

use crate::formats::{format_sums, open_testdata};

const ORDERS: &str = "pprof/orders-labels.pb.gz";

fn create_selection(labels: &[&str], group_label: Option<&str>) -> Selection {
    let labels = labels.iter().map(|&label| label.into()).collect();
    Selection { labels, group_label: group_label.map(String::from), ..Selection::default() }
}

fn select(mut document: Document, selection: &Selection) -> Document {
    document.select(selection).unwrap();
    document
}

#[test]
fn labels_become_centres() {
    let document = select(open_testdata(ORDERS), &create_selection(&[], Some("phase")));
    assert_eq!(format_sums(&document.profile), "(no phase)=100000000 phase=decode=230000000 phase=validate=1170000000");
    let beneath_entry = Selection { entry: Some("isDuplicate".into()), ..create_selection(&[], Some("phase")) };
    assert_eq!(format_sums(&select(open_testdata(ORDERS), &beneath_entry).profile), "phase=validate=1140000000");

    let threads =
        select(open_testdata("speedscope/wordcount.speedscope.json"), &create_selection(&[], Some("profile")));
    assert!(format_sums(&threads.profile).ends_with(r#""sorter"=420000000"#));
}

#[test]
fn values_of_one_key_are_alternatives_and_keys_intersect() {
    let compute_milliseconds = |labels: &[&str]| {
        let (selection, all) = (create_selection(labels, None), f64::MIN..=f64::MAX);
        let Document { profile, stacks, .. } = select(open_testdata(ORDERS), &selection);
        let (stacks, total) = (stacks.unwrap(), profile.totals(0..1).sum);
        assert_eq!(stacks.compute_breakdown(&selection, all.clone()).unwrap().total, total);
        assert_eq!(stacks.find_hot_path(&selection, all).unwrap().steps[0].inclusive, total);
        total / 1e6
    };
    assert_eq!(compute_milliseconds(&[]), 1500.0);
    assert_eq!(compute_milliseconds(&["tenant=north"]), 720.0);
    assert_eq!(compute_milliseconds(&["tenant=north", "tenant=south"]), 1400.0);
    let by_tenant = ["tenant=north", "tenant=south"].map(|tenant| compute_milliseconds(&["phase=decode", tenant]));
    assert_eq!(by_tenant[0] + by_tenant[1], 230.0);
}

#[test]
fn a_trend_keeps_the_labels_of_its_runs() {
    let mut builder = TrendBuilder::new();
    ["pprof/ledger-cpu-run1.pb.gz", ORDERS]
        .into_iter()
        .for_each(|path| builder.add_run(path, open_testdata(path), None));
    let profile = select(builder.build().unwrap().document, &create_selection(&["tenant=south"], None)).profile;
    assert_eq!(profile.samples(0..2).map(|sample| sample.absolute_total()).collect::<Vec<_>>(), [0.0, 680e6]);
}

#[test]
fn an_unknown_label_lists_the_alternatives() {
    let get_error = |path, selection| open_testdata(path).select(&selection).unwrap_err().to_string();
    assert!(get_error(ORDERS, create_selection(&["phase=x"], None)).ends_with(r#""phase=decode", "phase=validate""#));
    assert!(get_error(ORDERS, create_selection(&[], Some("x"))).ends_with(r#""phase", "tenant""#));
    assert!(get_error("v8/catalog.cpuprofile", create_selection(&[], Some("x"))).contains("no labels"));
}
