//! Analysis of negative costs and gaps.

use costgraph_core::{
    Profile, Retention, Span,
    analysis::{CentreList, Comparison, RunSeries, SortKey, Statistic, across_runs},
    document::RunComparer,
    document::SelectedProfile,
    formats::Document,
    stacks::Selection,
};

use crate::formats::{csv_series::format_totals, format_sums, parse};

#[test]
fn a_negative_centre_mirrors_a_positive_one() {
    let mut profile = Profile::new();
    for x in (0..=100).map(f64::from) {
        profile.push(x, [("up", x), ("down", -x), ("recovering", x - 500.0)]).unwrap();
    }
    let [up, down, recovering] = ["up", "down", "recovering"].map(|name| profile.find(name).unwrap());
    let mut list = CentreList::new(&profile, profile.indices());
    assert!(list.compute_leak_score(down) > 0.9);
    assert_eq!([down, recovering].map(|centre| list.compute_leak_score(centre)), [list.compute_leak_score(up), 0.0]);
    assert!(list.compute_sparkline(up, 8).iter().map(|height| -height).eq(list.compute_sparkline(down, 8)));
    list.sort(&profile, SortKey::Peak);
    assert_eq!(list.rows()[0].centre, recovering);
}

#[test]
fn sparklines_and_overlays_leave_gaps_empty() {
    let profile = parse("t,a\n0,5\n1,5\n2,\n3,5\n4,5\n").profile;
    let list = CentreList::new(&profile, profile.indices());
    assert_eq!(list.compute_sparkline(profile.find("a").unwrap(), 4), [1.0, 0.0, 0.0, 1.0]);
    let overlay = across_runs(&[("run", &RunSeries::new(&profile, None, Statistic::Peak))]).unwrap();
    assert_eq!(format_totals(&overlay), "0:5 1:5 | 3:5 4:5");
}

#[test]
fn the_overlay_has_the_total_that_is_compared() {
    for (text, statistic, expected_totals, expected_value) in [
        ("t,rx,tx\n0,10,-9\n1,6,-1\n", Statistic::Peak, [10.0, 6.0], 10.0),
        ("t,rx,tx\n0,10,-9\n1,6,-1\n", Statistic::Sum, [1.0, 5.0], 6.0),
        ("t,rx,tx\n0,-1,-9\n1,0,-1\n", Statistic::Peak, [-10.0, -1.0], -10.0),
    ] {
        let run = parse(text).profile;
        let overlay = across_runs(&[("run", &RunSeries::new(&run, None, statistic))]).unwrap();
        let totals: Vec<_> = overlay.samples(0..2).map(|sample| sample.total + sample.negative_total).collect();
        let comparison = Comparison::from_ranges((&run, 0..2), (&run, 0..2), statistic).unwrap();
        assert_eq!((totals, comparison.total.after), (expected_totals.into(), expected_value));
    }
}

#[test]
fn negative_peaks_are_compared() {
    let [before, after] = ["t,tx\n0,-1\n1,-10\n", "t,tx\n0,-1\n1,-15\n"].map(|text| parse(text).profile);
    let comparison = Comparison::new(&before, &after).unwrap();
    assert_eq!(comparison.total, comparison.centres[0].1);
    assert_eq!((comparison.total.after, comparison.total.format_percent()), (-15.0, "-50.0%".into()));
}

#[test]
fn folding_uses_magnitudes_and_keeps_the_total_on_each_side_of_zero() {
    let table = "t,tx,a,b,c,d,mixed\n0,-100,-1,1,-2,1,1\n1,-100,-1,2,0,1,-2\n";
    let (mut document, selection) = (parse(table), Selection { fold: Some(0.05), ..Selection::default() });
    let later = parse("t,tx,a,b\n0,-100,1,1\n");
    let runs = [&document, &later].map(|run| (run, &selection));
    let comparison = RunComparer::default().compare(runs, &Span::All, None).unwrap();
    assert_eq!((comparison.total.before, comparison.total.after), (3.0, 2.0));
    document.select(&selection).unwrap();
    assert_eq!(format_sums(&document.profile), "(other negative)=-4 (other)=5 mixed=-1 tx=-200");
}

#[test]
fn a_selection_stays_incremental_when_centre_indices_are_reused() {
    for fold in [None, Some(0.05)] {
        let selection = Selection { hide: vec!["7$".into()], fold, ..Selection::default() };
        let (mut document, mut selected) = (Document::default(), SelectedProfile::new(selection.clone()));
        document.profile.set_retention(Retention::Samples(64));
        let mut generations = Vec::new();
        for x in 0..600 {
            let costs = [("steady".into(), 1000.0), (format!("a{x}"), 1.0), (format!("b{x}"), 2.0)];
            document.profile.push(x.into(), costs).unwrap();
            let actual = selected.update(&document).unwrap();
            generations.push(actual.generation());
            if x % 50 == 0 {
                let mut expected = SelectedProfile::new(selection.clone());
                assert_eq!(format_sums(actual), format_sums(expected.update(&document).unwrap()));
                assert!(actual.centre_index_bound() < 400);
            }
        }
        generations.dedup();
        assert_eq!(generations.len(), 1, "{fold:?}");
    }
}
