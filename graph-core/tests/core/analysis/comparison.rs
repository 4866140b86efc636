use costgraph_core::{
    Kind, Profile, Unit,
    analysis::{Change, ChangeKind, Comparison, RunSeries, Statistic, across_runs},
};

use crate::collect_samples;

fn run(samples: &[(f64, &[(&str, f64)])]) -> Profile {
    let mut profile = Profile::new().with_units(Unit::Seconds, Unit::Bytes);
    samples.iter().for_each(|&(x, costs)| profile.push(x, costs.iter().copied()).unwrap());
    profile
}

fn overlay_runs(runs: [&Profile; 2], centre: Option<&str>) -> Profile {
    let [old, new] = runs.map(|run| RunSeries::new(run, centre, Statistic::Peak));
    across_runs(&[("old", &old), ("new", &new)]).unwrap()
}

/// Each sample's x, and the cost of the old and of the new run.
fn collect_lines(profile: &Profile) -> Vec<[f64; 3]> {
    let [old, new] = ["old", "new"].map(|name| profile.find(name).unwrap());
    profile.samples(profile.indices()).map(|sample| [sample.x, sample.cost(old), sample.cost(new)]).collect()
}

#[test]
fn centres_are_sorted_by_absolute_peak_difference() {
    let before = run(&[(0.0, &[("up", 10.0), ("gone", 7.0), ("same", 5.0)]), (1.0, &[("down", 90.0)])]);
    let after = run(&[(0.0, &[("same", 5.0), ("new", 30.0), ("down", 40.0), ("up", 12.0)])]);
    let comparison = Comparison::new(&before, &after).unwrap();
    let found: Vec<_> = (comparison.centres.iter())
        .map(|(name, change)| {
            format!("{name} {} {}", change.format_difference(&comparison.unit), change.format_percent())
        })
        .collect();
    let expected =
        ["down -50 B -55.6%", "new +30 B appeared", "gone -7 B vanished", "up +2 B +20.0%", "same 0 B unchanged"];
    assert_eq!(found, expected);
    assert_eq!((comparison.total, comparison.count(ChangeKind::Grew)), (Change { before: 90.0, after: 87.0 }, 1));
    assert_eq!(Comparison::from_ranges((&before, 0..1), (&after, 0..1), Statistic::Peak).unwrap().total.before, 22.0);
}

#[test]
fn amounts_are_compared_by_sum_regardless_of_slice_width() {
    let wide = run(&[(0.0, &[("a", 6.0)])]).with_kind(Kind::Amounts);
    let narrow = run(&[(0.0, &[("a", 3.0)]), (1.0, &[("a", 3.0)])]).with_kind(Kind::Amounts);
    assert_eq!(Comparison::new(&wide, &narrow).unwrap().count(ChangeKind::Unchanged), 1);
}

#[test]
fn incompatible_units_are_rejected() {
    let (bytes, seconds) = (run(&[]), Profile::new().with_units(Unit::Seconds, Unit::Seconds));
    assert_eq!(
        Comparison::new(&bytes, &seconds).unwrap_err().to_string(),
        "one run is in bytes and another in seconds"
    );
    assert!(
        across_runs(&[
            ("a", &RunSeries::new(&bytes, None, Statistic::Peak)),
            ("b", &RunSeries::new(&seconds, None, Statistic::Peak))
        ])
        .is_err()
    );
    assert_eq!(Comparison::new(&Profile::new(), &bytes).unwrap().unit, Unit::Bytes);
}

#[test]
fn each_run_keeps_its_own_line() {
    let mut old = run(&[(0.0, &[("a", 2.0), ("b", 1.0)]), (2.0, &[("a", 6.0)])]);
    let mut new = run(&[(1.0, &[("b", 5.0)]), (3.0, &[("b", 9.0)])]);
    assert_eq!(
        collect_lines(&overlay_runs([&old, &new], None)),
        [[0., 3., 0.], [1., 4.5, 5.], [2., 6., 7.], [3., 0., 9.]]
    );
    assert_eq!(
        collect_lines(&overlay_runs([&old, &new], Some("a"))),
        [[0., 2., 0.], [1., 4., 0.], [2., 6., 0.], [3., 0., 0.]]
    );
    (old.meta.kind, new.meta.kind) = (Kind::Amounts, Kind::Amounts);
    assert_eq!(collect_lines(&overlay_runs([&old, &new], None))[1..3], [[1., 3., 5.], [2., 6., 5.]]);
}

#[test]
fn time_axes_are_aligned() {
    let old = run(&[(1.7e9, &[("a", 1.0)]), (1.7e9 + 2.0, &[("a", 2.0)])]).with_units(Unit::UnixTime, Unit::Bytes);
    let new = run(&[(0.0, &[("a", 3.0)]), (2000.0, &[("a", 4.0)])]).with_units(Unit::Milliseconds, Unit::Bytes);
    assert_eq!(collect_lines(&overlay_runs([&old, &new], None)), [[0., 1., 3.], [2., 2., 4.]]);
}

#[test]
fn runs_of_one_sample_become_columns() {
    let profile = overlay_runs([&run(&[(0.0, &[("a", 1.0)])]), &run(&[(0.0, &[("a", 2.0)])])], None);
    assert_eq!(profile.meta.kind, Kind::Runs);
    assert_eq!(collect_samples(&profile), [(0.0, vec![("old".into(), 1.0)]), (1.0, vec![("new".into(), 2.0)])]);
}

#[test]
fn downsampling_preserves_spikes_and_endpoints() {
    let mut long = Profile::new();
    (0..60_001).for_each(|x| long.push(x.into(), [("a", if x == 31_337 { 99.0 } else { 1.0 })]).unwrap());
    let profile = overlay_runs([&long, &long], Some("a"));
    assert!(profile.len() < 20_000 && collect_lines(&profile).contains(&[31_337.0, 99.0, 99.0]));
    assert_eq!(profile.extent(), long.extent());
}

#[test]
fn units_of_time_are_converted() {
    let [before, after] = [(Unit::Milliseconds, 2.0), (Unit::Nanoseconds, 3e6)].map(|(unit, cost)| {
        let mut profile = Profile::new().with_units(Unit::Seconds, unit);
        profile.push(0.0, [("work", cost)]).unwrap();
        profile
    });
    assert_eq!(Comparison::new(&before, &after).unwrap().total, Change { before: 2.0, after: 3.0 });
}
