//! The profile and its index, against a scan of plain vectors.

use costgraph_core::{Derived, Fate, LateSamples, Profile, PushError, Retention, synthetic::Scene};
use proptest::prelude::*;

use crate::{assert_close, collect_samples, create_proptest_config};

const CENTRE_COUNT: usize = 5;
const MAX_INTERVAL: f64 = 20.0;

/// A cost of 0 stands for an absent centre.
#[derive(Clone, Copy, Debug)]
struct ReferenceSample {
    x: f64,
    costs: [f64; CENTRE_COUNT],
    follows_declared_gap: bool,
}

fn generate_samples(len: usize, seed: u64, origin: f64) -> Vec<ReferenceSample> {
    let (mut rng, mut x) = (fastrand::Rng::with_seed(seed), origin);
    let (absent_probability, min_cost) = ((rng.f64() - 0.3) * rng.f64(), if rng.bool() { 1 } else { -1_000_000 });
    (0..len)
        .map(|_| {
            x += if rng.u8(..) == 0 { 1.5 * MAX_INTERVAL } else { f64::from(rng.u8(..4)) / 4.0 };
            let mut cost =
                |_| if rng.f64() < absent_probability { 0.0 } else { f64::from(rng.i32(min_cost..1_000_000)) };
            ReferenceSample { x, costs: std::array::from_fn(&mut cost), follows_declared_gap: rng.u8(..100) == 0 }
        })
        .collect()
}

fn name_costs(sample: &ReferenceSample) -> impl Iterator<Item = (String, f64)> {
    sample.costs.iter().enumerate().filter(|(_, cost)| **cost != 0.0).map(|(centre, cost)| (centre.to_string(), *cost))
}

fn push_sample(profile: &mut Profile, sample: &ReferenceSample) {
    if sample.follows_declared_gap {
        profile.push_gap();
    }
    profile.push(sample.x, name_costs(sample)).unwrap();
}

fn build_profile(samples: &[ReferenceSample], retention: Retention) -> Profile {
    let mut profile = Profile::new().with_retention(retention).with_max_interval(MAX_INTERVAL);
    samples.iter().for_each(|sample| push_sample(&mut profile, sample));
    profile
}

fn assert_matches_scan(profile: &Profile, samples: &[ReferenceSample], start: usize, end: usize) {
    let part = &samples[start..end];
    let integrate = |value_of: &dyn Fn(&ReferenceSample) -> f64| -> f64 {
        let joined = part.array_windows().filter(|[a, b]| !b.follows_declared_gap && b.x - a.x <= MAX_INTERVAL);
        joined.map(|[a, b]| (b.x - a.x) * (value_of(a) + value_of(b)) / 2.0).sum()
    };
    let sum_side =
        |sample: &ReferenceSample, clamp: fn(f64, f64) -> f64| sample.costs.iter().map(|&it| clamp(it, 0.0)).sum();
    let (totals, costs) = (profile.totals(start..end), || part.iter().flat_map(|sample| sample.costs));
    let max_total = part.iter().map(|sample| sum_side(sample, f64::max)).fold(0.0, f64::max);
    let min_total = part.iter().map(|sample| sum_side(sample, f64::min)).fold(0.0, f64::min);
    assert_eq!((totals.samples, totals.max_total, totals.min_total), (part.len(), max_total, min_total));
    assert_eq!((totals.max_cost, totals.min_cost), (costs().fold(0.0, f64::max), costs().fold(0.0, f64::min)));
    assert_eq!((totals.sum, totals.duration), (costs().sum::<f64>(), integrate(&|_| 1.0)));
    assert_close(totals.integral, integrate(&|sample| sample.costs.iter().sum()), "integral");
    let peak_offset = part.iter().position(|sample| sum_side(sample, f64::max) == max_total);
    assert_eq!(profile.find_peak_index(start..end), peak_offset.map(|offset| start + offset));

    let all_stats = profile.centre_stats(start..end);
    assert_eq!(
        all_stats.len(),
        (0..CENTRE_COUNT).filter(|&centre| part.iter().any(|it| it.costs[centre] != 0.0)).count()
    );
    for stats in all_stats {
        let centre: usize = profile.name(stats.centre).parse().unwrap();
        let costs = || part.iter().map(|sample| sample.costs[centre]);
        assert_eq!((stats.min, stats.max), (costs().fold(f64::MAX, f64::min), costs().fold(f64::MIN, f64::max)));
        assert_eq!(stats.sum, costs().sum::<f64>());
        assert_close(stats.integral, integrate(&|sample| sample.costs[centre]), "a centre's integral");
        let mean = part.iter().map(|sample| sample.x - part[0].x).sum::<f64>() / part.len() as f64;
        let offsets = || part.iter().map(|sample| sample.x - part[0].x - mean);
        let spread: f64 = offsets().map(|offset| offset * offset).sum();
        let slope = if spread > 0.0 { offsets().zip(costs()).map(|(a, b)| a * b).sum::<f64>() / spread } else { 0.0 };
        assert!((stats.growth - slope).abs() < 1e-6 * slope.abs().max(1.0), "{} is not {slope}", stats.growth);
    }
}

/// Inserts a sample at a random x into both `profile` and its reference.
fn insert_late_sample(profile: &mut Profile, samples: &mut Vec<ReferenceSample>, rng: &mut fastrand::Rng) {
    let neighbour = samples[rng.usize(profile.indices())];
    let sample = ReferenceSample { x: neighbour.x + 0.125, follows_declared_gap: false, ..neighbour };
    let costs: Vec<_> = name_costs(&sample).map(|(name, cost)| (profile.intern(&name).unwrap(), cost)).collect();
    let mut late = LateSamples::default();
    profile.push_or_defer(sample.x, costs, &mut late).unwrap();
    profile.insert(&mut late).unwrap();
    samples.insert(samples.partition_point(|other| other.x <= sample.x), sample);
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn any_range_matches_a_scan(len in 1..4500usize, seed: u64, is_epoch: bool, a in 0.0..1.0, b in 0.0..1.0, limit in prop::option::of(1..3000usize)) {
        let samples = generate_samples(len, seed, if is_epoch { 1.8e9 } else { -3.0 });
        let profile = build_profile(&samples, limit.map_or(Retention::All, Retention::Samples));
        let (indices, min_len) = (profile.indices(), limit.unwrap_or(len).min(len));
        prop_assert!((min_len..min_len + 128).contains(&indices.len()));
        let [a, b] = [a, b].map(|fraction: f64| indices.start + (fraction * indices.len() as f64) as usize);
        assert_matches_scan(&profile, &samples, a.min(b), a.max(b));
        assert_matches_scan(&profile, &samples, indices.start, indices.end);
        let (from, to) = (samples[a.min(b)].x, samples[a.max(b)].x);
        let expected: Vec<_> = indices.filter(|&index| (from..=to).contains(&samples[index].x)).collect();
        prop_assert_eq!(profile.range(from, to).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn packing_is_lossless(seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let special = [0.0, -0.0, f64::MIN_POSITIVE, -5e-324, 1e30, -1e30, 2f64.powi(51), -2f64.powi(53), 0.1, 1.0];
        let generators: [fn(&mut fastrand::Rng) -> f64; 6] = [
            |rng| f64::from(rng.i32(..)),
            |rng| rng.i64(..) as f64,
            |rng| f64::from(rng.f32()),
            |rng| -rng.f64(),
            |rng| f64::from_bits(rng.u64(..0x4600 << 48) | u64::from(rng.bool()) << 63),
            |_| 7.0,
        ];
        let mut columns: Vec<Vec<f64>> = generators.iter().map(|generate| (0..200).map(|_| generate(&mut rng)).collect()).collect();
        let pair = [0, 1].map(|_| special[rng.usize(..special.len())]);
        columns.push((0..200).map(|_| pair[rng.usize(..2)]).collect());
        let mut profile = Profile::new();
        let xs: Vec<_> = (0..200).map(|row| f64::from(row - 100) / 10.0).collect();
        profile.push_columns(&xs, columns.iter().enumerate().map(|(index, column)| (index.to_string(), column))).unwrap();
        for (row, sample) in profile.samples(profile.indices()).enumerate() {
            prop_assert_eq!(sample.x, xs[row]);
            prop_assert!(sample.iter().map(|(_, cost)| cost.to_bits()).eq(columns.iter().map(|column| column[row].to_bits())));
        }
    }

    #[test]
    fn late_samples_are_inserted_without_a_new_generation(len in 2..2500usize, seed: u64) {
        let (mut samples, mut rng) = (generate_samples(len, seed, 0.0), fastrand::Rng::with_seed(seed));
        let mut profile = build_profile(&samples, Retention::All);
        let (generation, snapshot, original) = (profile.generation(), profile.clone(), samples.clone());
        (0..4).for_each(|_| insert_late_sample(&mut profile, &mut samples, &mut rng));
        prop_assert_eq!(profile.generation(), generation);
        prop_assert_eq!(collect_samples(&profile), collect_samples(&build_profile(&samples, Retention::All)));
        assert_matches_scan(&profile, &samples, 0, samples.len());
        assert_matches_scan(&snapshot, &original, 0, len);
    }

    #[test]
    fn a_derived_profile_follows_its_source(len in 1..1500usize, seed: u64, batch_len in 1..400usize, merges: bool) {
        let (mut source, mut derived) = (build_profile(&[], Retention::Span(300.0)), Derived::new());
        let (mut samples, mut rng) = (Vec::new(), fastrand::Rng::with_seed(seed));
        for batch in generate_samples(len, seed, 0.0).chunks(batch_len) {
            for mut sample in batch.iter().copied() {
                sample.x += 0.125 * (samples.len() / batch_len) as f64;
                sample.x = sample.x.max(source.last().map_or(0.0, |last| last.x));
                sample.costs[1..3].iter_mut().for_each(|cost| *cost = cost.abs());
                push_sample(&mut source, samples.push_mut(sample));
                source.push_line("heap", sample.x, 1.0).unwrap();
            }
            insert_late_sample(&mut source, &mut samples, &mut rng);
            derived.update(&source, |name| match name { "0" => Fate::Drop, "1" if merges => Fate::MergeInto("2"), _ => Fate::Keep });
        }
        for ReferenceSample { costs, .. } in &mut samples {
            *costs = if merges { [0.0, 0.0, costs[1] + costs[2], costs[3], costs[4]] } else { [0.0, costs[1], costs[2], costs[3], costs[4]] };
        }
        prop_assert_eq!(derived.profile().indices(), source.indices());
        prop_assert_eq!(derived.profile().lines()[0].indices(), source.lines()[0].indices());
        assert_matches_scan(derived.profile(), &samples, source.indices().start, samples.len());
    }

    #[test]
    fn columns_give_the_same_profile_as_rows(lens in prop::collection::vec(0..400usize, 1..4), seed: u64) {
        let mut samples = generate_samples(lens.iter().sum(), seed, 0.0);
        samples.iter_mut().for_each(|sample| sample.costs = sample.costs.map(|cost| cost + 0.5));
        let (mut profile, mut start) = (build_profile(&[], Retention::All), 0);
        for len in lens {
            let batch = &mut samples[start..start + len];
            batch.iter_mut().skip(1).for_each(|sample| sample.follows_declared_gap = false);
            batch.first().filter(|first| first.follows_declared_gap).inspect(|_| profile.push_gap());
            let columns = (0..CENTRE_COUNT).map(|centre| (centre.to_string(), batch.iter().map(|it| it.costs[centre]).collect::<Vec<_>>()));
            profile.push_columns(&batch.iter().map(|sample| sample.x).collect::<Vec<_>>(), columns).unwrap();
            start += len;
        }
        prop_assert_eq!(collect_samples(&profile), collect_samples(&build_profile(&samples, Retention::All)));
        assert_matches_scan(&profile, &samples, 0, samples.len());
    }
}

#[test]
fn a_long_backlog_is_derived_whole_on_several_threads() {
    let (mut source, mut derived) = (Profile::new().with_retention(Retention::Samples(9000)), Derived::new());
    let mut heap = Scene::new(150, 5000).heap();
    for count in [4099, 3, 7001] {
        (0..count).for_each(|_| heap.push_next(&mut source).unwrap());
        let copy = derived.update(&source, |_| Fate::Keep);
        assert_eq!(copy.indices(), source.indices());
        assert!(copy.samples(copy.indices()).step_by(7).eq(source.samples(source.indices()).step_by(7)));
        for range in source.indices().step_by(997).map(|start| start..start + 2500) {
            assert_eq!(copy.totals(range.clone()), source.totals(range.clone()));
            let [actual, expected] = [copy, &source].map(|profile| profile.centre_stats(range.clone()));
            assert_eq!(actual.len(), expected.len());
            for (a, b) in actual.iter().zip(&expected) {
                assert_eq!((a.centre, a.min, a.max, a.sum), (b.centre, b.min, b.max, b.sum));
                // The two indices add the same products in different orders.
                assert!((a.integral / b.integral - 1.0).abs() < 1e-12 && (a.growth - b.growth).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn a_rejected_change_leaves_the_profile_as_it_was() {
    let mut profile = Profile::new();
    profile.push(1.0, [("a", 1.0)]).unwrap();
    let before = (collect_samples(&profile), profile.centre_count(), profile.revision());
    for cost in [f64::NAN, f64::INFINITY, -1e31, 1e31] {
        let results = [
            profile.push(2.0, [("new", 1.0), ("a", cost)]),
            profile.push_readings([("new", 2.0, 1.0), ("a", 2.0, cost)]),
            profile.replace_columns(&[2.0], [("new", [1.0]), ("a", [cost])]),
        ];
        results
            .into_iter()
            .for_each(|it| std::assert_matches!(it, Err(PushError::InvalidCost { centre, .. }) if centre == "a"));
    }
    std::assert_matches!(profile.push(f64::NAN, [("new", 1.0)]), Err(PushError::InvalidX(_)));
    assert_eq!(profile.push(0.5, [("new", 1.0)]), Err(PushError::Backwards { x: 0.5, last: 1.0 }));
    assert_eq!(profile.push_columns(&[3.0, 2.0], [("new", [0.0; 2])]), Err(PushError::Backwards { x: 2.0, last: 3.0 }));
    std::assert_matches!(
        profile.push_columns(&[3.0], [("new", [0.0; 2])]),
        Err(PushError::ColumnLength { len: 2, .. })
    );
    assert_eq!(profile.push_columns(&[3.0], [("new", [0.0]); 2]), Err(PushError::DuplicateName("new".into())));
    let mut other = Profile::new();
    let foreign_id = ["x", "y"].map(|name| other.intern(name).unwrap())[1];
    assert_eq!(profile.push_ids(2.0, [(foreign_id, 1.0)]), Err(PushError::UnknownCentre(1)));
    assert_eq!((collect_samples(&profile), profile.centre_count(), profile.revision()), before);

    profile.push(1.0, [("b", 2.0), ("a", 1.0), ("b", 3.0)]).unwrap();
    assert_eq!(collect_samples(&profile)[1], (1.0, vec![("a".into(), 1.0), ("b".into(), 5.0)]));
}

#[test]
fn a_reorder_window_accepts_late_samples_and_bounds_the_edit() {
    let mut profile = Profile::new().with_reorder_window(50.0);
    (0..100).for_each(|x| profile.push(x.into(), [("a", 1.0)]).unwrap());
    let revision = profile.revision();
    profile.push(60.5, [("a", 9.0)]).unwrap();
    std::assert_matches!(profile.push(48.0, [("a", 9.0)]), Err(PushError::Backwards { .. }));
    let edits: Vec<_> = profile.edits_since(revision).map(|edit| (edit.first_index, edit.from_x, edit.to_x)).collect();
    assert_eq!((edits, profile.sample(61).unwrap().total), (vec![(61, 60.0, 62.0)], 9.0));
}

#[test]
fn centres_that_come_and_go_are_all_counted() {
    let profile = Scene { lifetime: Some(10), ..Scene::new(2, 20_000) }.profile().unwrap();
    let mut sums = vec![0.0; profile.centre_index_bound()];
    profile.samples(7..19_990).flat_map(|sample| sample.iter()).for_each(|(centre, cost)| sums[centre.index()] += cost);
    let stats = profile.centre_stats(7..19_990);
    assert_eq!(stats.len(), sums.iter().filter(|&&sum| sum > 0.0).count());
    assert!(stats.iter().all(|stats| stats.sum == sums[stats.centre.index()]));
}

#[test]
fn a_stale_id_never_names_another_centre() {
    let mut profile = Profile::new().with_retention(Retention::Samples(1));
    let rarely_used = profile.intern("rare").unwrap();
    profile.push_ids(0.0, [(rarely_used, 1.0)]).unwrap();
    let mut ids = std::collections::HashSet::new();
    for x in 1..5000 {
        profile.push(x.into(), [(x.to_string(), 1.0)]).unwrap();
        assert!(ids.insert(profile.find(&x.to_string()).unwrap()));
    }
    assert_eq!(ids.iter().filter(|&&id| !profile.name(id).is_empty()).count(), profile.len());
    profile.push_ids(5000.0, [(rarely_used, 1.0)]).unwrap();
    // More runs than an id has bits to count.
    for _ in 0..1100 {
        profile.clear();
        assert!(ids.insert(profile.intern("new run").unwrap()));
    }
    std::assert_matches!(profile.push_ids(0.0, [(rarely_used, 1.0)]), Err(PushError::UnknownCentre(_)));
}
