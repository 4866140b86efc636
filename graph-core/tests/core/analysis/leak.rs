use std::f64::consts::TAU;

use costgraph_core::{
    Profile,
    analysis::{CentreList, SortKey},
    formats::Document,
};

use crate::testdata;

type Shape = (&'static str, fn(f64) -> f64);

/// Each rises by about 1 as its argument goes from 0 to 1.
const LEAKS: [Shape; 7] = [
    ("line", |t| t),
    ("line on a large base", |t| 1e4 + t),
    ("quickening", |t| t * t),
    ("stairs", |t| (t * 12.0).floor() / 12.0),
    ("line with teeth", |t| t + 0.3 * (t * 23.0).fract()),
    ("line with a spike", |t| if (t - 0.4).abs() < 0.006 { 50.0 } else { t }),
    ("line freed at exit", |t| if t > 0.985 { 0.0 } else { t }),
];

const NON_LEAKS: [Shape; 13] = [
    ("flat", |_| 1.0),
    ("falling", |t| 1.0 - t),
    ("early step", |t| f64::from(t > 0.2)),
    ("middle step", |t| f64::from(t > 0.5)),
    ("late step", |t| f64::from(t > 0.9)),
    ("short ramp", |t| (t / 0.2).min(1.0)),
    ("half ramp", |t| (t / 0.5).min(1.0)),
    ("long ramp", |t| (t / 0.75).min(1.0)),
    ("saturating", |t| 1.0 - (-5.0 * t).exp()),
    ("hump", |t| t * (1.3 - t) * 2.5),
    ("slow swings", |t| 1.0 - (TAU * 1.5 * t).cos()),
    ("quick swings that drift", |t| 1.0 + (TAU * 32.0 * t).sin() + 0.02 * t),
    ("sawtooth", |t| (t * 3.999).fract()),
];

/// Leaks of a few bytes with this much noise, among other shapes a million times their size.
fn generate_shapes(samples: usize, noise: f64, seed: u64) -> Profile {
    let (mut profile, mut rng) = (Profile::new(), fastrand::Rng::with_seed(seed));
    for sample in 0..samples {
        let t = (sample as f64 + 0.5 * rng.f64()) / samples as f64;
        let sized =
            (LEAKS.iter().map(|shape| (shape, 100.0, noise))).chain(NON_LEAKS.iter().map(|shape| (shape, 1e8, 0.02)));
        let costs = sized.map(|((name, shape), size, noise)| (name, size * (shape(t) + noise * rng.f64())));
        profile.push(1.7e9 + 60.0 * t, costs).unwrap();
    }
    profile
}

fn rank_by_leak_score(profile: &Profile, range: std::ops::Range<usize>) -> Vec<(&str, f64)> {
    let mut list = CentreList::new(profile, range);
    list.sort(profile, SortKey::Leak);
    list.rows().iter().map(|row| (profile.name(row.centre), list.compute_leak_score(row.centre))).collect()
}

#[test]
fn small_noisy_leaks_rank_above_large_non_leaks() {
    for (samples, noise) in [(40, 0.0), (60, 0.15), (200, 0.0), (200, 0.4), (3000, 1.5)] {
        for seed in 0..10 {
            let profile = generate_shapes(samples, noise, seed);
            let rank_by_leak_score = rank_by_leak_score(&profile, profile.indices());
            let leaks_lead =
                rank_by_leak_score[..LEAKS.len()].iter().all(|(name, _)| LEAKS.iter().any(|leak| leak.0 == *name));
            assert!(leaks_lead, "{samples} samples, noise {noise}, seed {seed}: {rank_by_leak_score:.2?}");
        }
    }
}

#[test]
fn linear_growth_scores_one_and_a_constant_zero() {
    for samples in [3, 4, 7, 31, 33, 1000] {
        let mut profile = Profile::new();
        (0..samples).map(f64::from).for_each(|x| profile.push(x, [("line", 0.1 * x), ("flat", 1e9 / 3.0)]).unwrap());
        let rank_by_leak_score = rank_by_leak_score(&profile, profile.indices());
        assert!(
            rank_by_leak_score[0].0 == "line" && rank_by_leak_score[0].1 > 0.999 && rank_by_leak_score[1].1 == 0.0,
            "{samples}: {rank_by_leak_score:?}"
        );
    }
}

#[test]
fn score_uses_only_the_range() {
    let profile = generate_shapes(400, 0.0, 1);
    let score = |range| rank_by_leak_score(&profile, range).iter().find(|row| row.0 == "half ramp").unwrap().1;
    assert!(score(0..200) > 0.8 && score(0..400) < 0.1);
    assert_eq!(score(7..9), 0.0);
}

#[test]
fn audit_is_among_the_first_three_until_it_is_fixed() {
    for (file, leaks) in [("cache-hy.hp", true), ("cache-hd.hp", true), ("cache-fixed-hy.hp", false)] {
        let profile = Document::open(testdata("ghc").join(file)).unwrap().profile;
        let rank_by_leak_score = rank_by_leak_score(&profile, profile.indices());
        assert_eq!(
            rank_by_leak_score[..3].iter().any(|row| row.0 == "Audit" && row.1 > 0.5),
            leaks,
            "{file}: {rank_by_leak_score:.2?}"
        );
    }
}
