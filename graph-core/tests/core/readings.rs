//! Readings of unaligned series, against the definition: each centre holds its newest level.

use costgraph_core::{Kind, Profile};
use proptest::prelude::*;

use crate::{collect_samples, create_proptest_config};

type Reading = (String, f64, f64);

/// Series with their own periods and phases, in order of x. Every level is unique.
fn generate_readings(series_count: usize, duration: f64, rng: &mut fastrand::Rng) -> Vec<Reading> {
    let mut readings = Vec::new();
    for series in 0..series_count {
        let (period, mut x) = (0.7 + 0.6 * rng.f64(), rng.f64());
        while x < duration {
            readings.push((series.to_string(), x, readings.len() as f64 + 1.0));
            x += period * (0.5 + rng.f64());
        }
    }
    readings.sort_by(|a, b| a.1.total_cmp(&b.1));
    readings
}

proptest! {
    #![proptest_config(create_proptest_config(30))]

    #[test]
    fn every_sample_is_the_true_state_and_no_reading_is_lost(
        series_count in 1..40usize, seed: u64, batch_len in 1..60usize, max_latency in prop::sample::select(vec![0.0, 0.3, 4.0]),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let readings = generate_readings(series_count, 25.0, &mut rng);
        let mut arrivals: Vec<_> = readings.iter().map(|reading| (reading.1 + max_latency * rng.f64(), reading)).collect();
        arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut profile = Profile::new();
        let generation = profile.generation();
        for batch in arrivals.chunks(batch_len) {
            profile.push_readings(batch.iter().map(|(_, (name, x, level))| (name, *x, *level))).unwrap();
        }
        prop_assert_eq!(profile.generation(), generation);

        let (mut state, mut remaining) = (std::collections::BTreeMap::new(), readings.iter().peekable());
        let mut stored_levels = std::collections::HashSet::new();
        for (x, costs) in collect_samples(&profile) {
            state.extend(std::iter::from_fn(|| remaining.next_if(|it| it.1 <= x)).map(|it| (it.0.clone(), it.2)));
            prop_assert_eq!(&costs, &state.clone().into_iter().collect::<Vec<_>>(), "at {}", x);
            stored_levels.extend(costs.iter().map(|(_, level)| level.to_bits()));
        }
        prop_assert_eq!(stored_levels.len(), readings.len());
    }
}

#[test]
fn many_series_store_a_few_costs_for_each_reading() {
    let readings = generate_readings(100, 200.0, &mut fastrand::Rng::with_seed(1));
    for batch_len in [1, 7, readings.len()] {
        let mut profile = Profile::new();
        readings.chunks(batch_len).for_each(|batch| profile.push_readings(batch.iter().cloned()).unwrap());
        let cost_count: usize = profile.samples(profile.indices()).map(|sample| sample.len()).sum();
        assert!(cost_count < 4 * readings.len(), "{cost_count} costs for {} readings", readings.len());
    }
}

#[test]
fn a_series_is_absent_before_its_start_and_after_its_end() {
    let list_totals = |profile: &Profile| profile.samples(profile.indices()).map(|it| it.total).collect::<Vec<_>>();
    let readings = [("a", 0.0, 1.0), ("b", 1.0, 10.0), ("a", 2.0, 2.0), ("a", 4.0, 3.0), ("a", 900.0, 4.0)];
    let mut profile = Profile::new().with_reading_timeout(2.5);
    profile.push_readings(readings).unwrap();
    assert_eq!(list_totals(&profile), [1.0, 11.0, 12.0, 3.0, 4.0]);

    let mut profile = Profile::new();
    profile.push_readings(readings).unwrap();
    assert_eq!(list_totals(&profile), [1.0, 11.0, 12.0, 13.0, 4.0]);
    profile.end_series("a");
    profile.push_reading("b", 901.0, 20.0).unwrap();
    assert_eq!(profile.last().unwrap().total, 20.0);

    let mut profile = Profile::new();
    profile.push_complete_series(readings).unwrap();
    assert_eq!(list_totals(&profile), [1.0, 11.0, 2.0, 3.0, 4.0]);

    let mut profile = Profile::new().with_kind(Kind::Amounts);
    profile.push_readings(readings).unwrap();
    assert_eq!(list_totals(&profile), [1.0, 10.0, 2.0, 3.0, 4.0]);
}
