use costgraph_core::{
    PushError, Span, Unit,
    flame::{FlameFocus, FlameProfile, FlameTree},
};
use proptest::prelude::*;

use super::{PathCosts, collect_costs, collect_inclusive_costs, create_profile, create_tree};
use crate::create_proptest_config;

type StackSample = (f64, Vec<&'static str>, f64);

/// Adds each stack's cost to every prefix of the path that `project` makes of it.
fn sum_slowly(samples: &[&StackSample], project: impl Fn(&[&'static str]) -> Option<Vec<&'static str>>) -> PathCosts {
    let mut costs = PathCosts::new();
    for (path, cost) in samples.iter().filter_map(|(_, stack, cost)| Some((project(stack)?, cost))) {
        (1..=path.len()).for_each(|length| *costs.entry(path[..length].join(";")).or_default() += cost);
    }
    costs.retain(|_, cost| *cost != 0.0);
    costs
}

fn generate_samples(random: &mut fastrand::Rng, count: usize, start_x: u32) -> Vec<StackSample> {
    let generate = |index: usize| {
        let stack = (0..random.usize(1..5)).map(|_| ["d", "a", "c", "b"][random.usize(..4)]).collect();
        let lateness = if random.usize(..200) == 0 { random.u32(..300) } else { 0 };
        (f64::from((start_x + index as u32 / 3).saturating_sub(lateness)), stack, f64::from(random.i32(-2..20)))
    };
    (0..count).map(generate).collect()
}

proptest! {
    #![proptest_config(create_proptest_config(12))]

    #[test]
    fn every_focus_matches_a_scan_after_appends_late_samples_and_retention(seed: u64) {
        let (mut random, mut profile, mut kept) = (fastrand::Rng::with_seed(seed), FlameProfile::new(), Vec::new());
        let focus = [FlameFocus::TopDown, FlameFocus::Inverted, FlameFocus::Function("b".into())][random.usize(..3)].clone();
        for (round, count) in [3, 40, 3000, 2500, 10].into_iter().enumerate() {
            for sample in generate_samples(&mut random, count, 1000 * round as u32) {
                profile.push(sample.0, &sample.1, sample.2).unwrap();
                kept.push(sample);
            }
            if round >= 3 {
                let oldest_x = f64::from(random.u32(..3500));
                profile.drop_before(oldest_x);
                kept.retain(|sample| sample.0 >= oldest_x);
            }
            for is_whole in [true, false, false] {
                let [a, b] = [(); 2].map(|()| f64::from(random.u32(..1000 * (round as u32 + 1))));
                let (from, to) = if is_whole { (0.0, 1e9) } else { (a.min(b), a.max(b)) };
                let samples: Vec<_> = kept.iter().filter(|sample| (from..=to).contains(&sample.0)).collect();
                let tree = profile.build_tree(Span::Range { from, to }, &focus);
                let find_call = |stack: &[&str]| stack.iter().position(|&name| name == "b");
                let expected = sum_slowly(&samples, |stack| match focus {
                    FlameFocus::TopDown => Some(stack.to_vec()),
                    FlameFocus::Inverted => Some(stack.iter().rev().copied().collect()),
                    _ => Some(stack[find_call(stack)?..].iter().copied().skip_while(|&name| name == "b").collect()),
                });
                prop_assert_eq!(collect_inclusive_costs(tree.root()), expected);
                if let Some(callers) = tree.callers() {
                    let expected = sum_slowly(&samples, |stack| Some(stack[..find_call(stack)?].iter().rev().copied().collect()));
                    prop_assert_eq!(collect_inclusive_costs(callers), expected);
                    let inclusive: f64 = samples.iter().filter(|sample| sample.1.contains(&"b")).map(|sample| sample.2).sum();
                    prop_assert_eq!((tree.root().cost(), callers.cost()), (inclusive, inclusive));
                }
            }
        }
    }

    #[test]
    fn differential_tree_has_the_costs_of_both_sides(seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let runs = [0, 1000].map(|start_x| generate_samples(&mut random, 60, start_x));
        let mut profiles = [(); 3].map(|()| FlameProfile::new());
        for (index, run) in runs.iter().enumerate() {
            for (_, stack, cost) in run {
                [index, 2].into_iter().for_each(|target| profiles[target].push(index as f64, stack, *cost).unwrap());
            }
        }
        let mut build = |index: usize, x: f64| profiles[index].build_tree(Span::Range { from: x, to: x }, &FlameFocus::TopDown);
        let expected = runs.each_ref().map(|run| sum_slowly(&Vec::from_iter(run), |stack| Some(stack.to_vec())));
        for (before, after) in [(build(0, 0.0), build(1, 1.0)), (build(2, 0.0), build(2, 1.0))] {
            let tree = FlameTree::compare(&before, &after).unwrap();
            let actual = [collect_costs(tree.root(), |node| node.baseline_cost().unwrap()), collect_inclusive_costs(tree.root())];
            prop_assert_eq!(&actual, &expected);
        }
    }
}

#[test]
fn new_range_reads_under_a_fiftieth_of_the_samples() {
    const SAMPLE_COUNT: u32 = 400_000;
    let (mut random, mut profile) = (fastrand::Rng::with_seed(7), FlameProfile::new());
    let names: Vec<_> = (0..200).map(|index| index.to_string()).collect();
    (0..SAMPLE_COUNT).for_each(|x| profile.push(x.into(), [&names[random.usize(..200)]], 1.0).unwrap());
    assert_eq!(profile.build_tree(Span::All, &FlameFocus::TopDown).read_count(), SAMPLE_COUNT as usize);
    for _ in 0..50 {
        let [from, to] = [(); 2].map(|()| f64::from(random.u32(..SAMPLE_COUNT)));
        let tree = profile.build_tree(Span::Range { from, to }, &FlameFocus::TopDown);
        assert_eq!(tree.root().cost(), (to - from).abs() + 1.0);
        assert!(tree.read_count() <= SAMPLE_COUNT as usize / 50, "read {} costs", tree.read_count());
    }
}

#[test]
fn search_counts_a_stack_once() {
    let tree = create_tree(&[
        ("main;parse;parse_number", 3.0),
        ("main;parse", 1.0),
        ("main;emit;parse_flags", 2.0),
        ("main", 2.0),
    ]);
    assert_eq!(tree.matched_share(), None);
    assert_eq!(tree.clone().with_search(|name| name.starts_with("parse")).matched_share(), Some(0.75));
    assert_eq!(tree.with_search(|name| name == "all").matched_share(), Some(0.0));
}

#[test]
fn levels_are_averaged_and_ranges_of_amounts_are_scaled_to_one_length() {
    let mut profile = FlameProfile::new();
    (0..6).for_each(|x| profile.push(x.into(), ["main"], 10.0).unwrap());
    let [before, after] =
        [Span::between(None, Some(3.0)), Span::Last(1.0)].map(|span| profile.build_tree(span, &FlameFocus::TopDown));
    let tree = FlameTree::compare_ranges(&before, &after).unwrap();
    assert_eq!((before.root().cost(), tree.root().baseline_cost(), tree.root().cost()), (40.0, Some(20.0), 20.0));
    profile.reports_means = true;
    assert_eq!(profile.build_tree(Span::All, &FlameFocus::TopDown).root().cost(), 10.0);
}

#[test]
fn runs_are_compared_in_a_common_unit() {
    let build = |unit| create_profile(&[("main", 2.0)]).with_unit(unit).build_tree(Span::All, &FlameFocus::TopDown);
    let tree = FlameTree::compare(&build(Unit::Milliseconds), &build(Unit::Seconds)).unwrap();
    assert_eq!((tree.unit(), tree.root().cost()), (&Unit::Milliseconds, 2000.0));
    assert!(FlameTree::compare(&build(Unit::Bytes), &build(Unit::Seconds)).is_err());
}

#[test]
fn invalid_values_are_rejected_and_add_no_cost() {
    let mut profile = create_profile(&[("main", 1.0)]);
    assert!(matches!(profile.push(f64::NAN, ["main"], 1.0), Err(PushError::InvalidX(_))));
    let error = profile.push(1.0, ["main", "parse"], f64::INFINITY).unwrap_err();
    assert!(matches!(error, PushError::InvalidCost { centre, .. } if centre == "parse"));
    let tree = profile.build_tree(Span::All, &FlameFocus::TopDown);
    assert_eq!(
        (collect_inclusive_costs(tree.root()), tree.sample_count()),
        (PathCosts::from([("main".into(), 1.0)]), 1)
    );
}
