//! The leak score: how steadily a centre grows.
//!
//! The score is a product of four factors, none of which depends on the centre's size. Each rules out one
//! kind of growth that is not a leak. Medians are used instead of means, so that a spike, or the release of
//! all memory at exit, has little effect.

use super::downsampled::{DownsampledSeries, SLICE_COUNT, SliceLevel};
use crate::CentreId;

/// The [leak score](super::CentreList::compute_leak_score) from which a leak is likely. Linear growth that starts in the
/// middle of the range reaches it.
pub const LIKELY_LEAK_SCORE: f64 = 0.3;

/// Evenness is measured across this many parts of the range: few, so that noise averages out.
const PART_COUNT: usize = 8;
/// Differences below this share of the level are rounding errors of the means.
const RELATIVE_EPSILON: f64 = 1e-12;
/// The standard errors by which a noisy centre's late slope may fall short without penalty.
const SLOPE_TOLERANCE_STD_ERRORS: f64 = 1.5;
/// The factor for a centre that has reached a plateau. It is above 0 so that such centres rank above those
/// that never grew.
const PLATEAU_SCORE_FACTOR: f64 = 0.05;
/// A rise equal to this share of the oscillation within slices halves the score.
const NOISE_WEIGHT: f64 = 0.25;

/// From 0 for a centre that does not grow, to 1 for linear growth.
pub(super) fn compute_score(series: &DownsampledSeries, centre: CentreId) -> f64 {
    let positions = &series.positions[..];
    let count = positions.len();
    // A centre that is absent from the last part has not grown. This exits early for most short-lived
    // centres.
    let last_part = count - count.div_ceil(PART_COUNT);
    if count < 3 || series.get_sparse_levels(centre).last().is_none_or(|&(slice, _)| usize::from(slice) < last_part) {
        return 0.0;
    }
    let mut levels = series.get_levels(centre);
    // A centre that ends below zero grows downwards.
    if compute_median(levels[last_part..count].iter().map(|level| level.mean)) < 0.0 {
        levels = levels.map(|SliceLevel { mean, min, max }| SliceLevel { mean: -mean, min: -max, max: -min });
    }
    let costs = &levels.map(|level| level.mean)[..count];

    let parts = count.min(PART_COUNT);
    let part = |index: usize| {
        let slices = index * count / parts..(index + 1) * count / parts;
        (compute_median(positions[slices.clone()].iter().copied()), compute_median(costs[slices].iter().copied()))
    };
    let (first, last) = (part(0), part(parts - 1));
    let (rise, tolerance) = (last.1 - first.1, last.1.abs() * RELATIVE_EPSILON);
    if rise <= tolerance {
        return 0.0;
    }
    let slope = rise / (last.0 - first.0);

    // Each part counts at most its proportional share of the rise, so a single step scores low.
    let steps = (1..parts).map(|index| (part(index - 1), part(index)));
    let evenness = steps.map(|(from, to)| (to.1 - from.1).min(slope * (to.0 - from.0))).sum::<f64>() / rise;
    let oscillation =
        compute_median(levels[..count].iter().map(|&SliceLevel { mean, max, .. }| max - mean - slope / count as f64));
    let signal_ratio = rise / (rise + NOISE_WEIGHT * oscillation.max(0.0));
    let persistence = (estimate_late_slope(positions, costs) / slope).clamp(PLATEAU_SCORE_FACTOR, 1.0);
    compute_kendall_tau(costs, tolerance).max(0.0) * evenness.clamp(0.0, 1.0) * persistence * signal_ratio
}

/// Kendall's tau: the share of pairs whose later cost is higher, minus the share whose later cost is lower.
fn compute_kendall_tau(costs: &[f64], tolerance: f64) -> f64 {
    let count_pairs = |(index, &cost): (usize, &f64)| -> i32 {
        costs[index + 1..]
            .iter()
            .map(|&later| i32::from(later > cost + tolerance) - i32::from(later < cost - tolerance))
            .sum()
    };
    f64::from(costs.iter().enumerate().map(count_pairs).sum::<i32>()) / (costs.len() * (costs.len() - 1) / 2) as f64
}

/// An upper estimate of the slope in the last quarter: its Theil-Sen slope, plus a margin for noise.
fn estimate_late_slope(positions: &[f64], costs: &[f64]) -> f64 {
    /// For normal noise, the median size of a second difference in standard deviations: 0.6745 √6.
    const MEDIAN_SECOND_DIFFERENCE: f64 = 1.652;
    let noise = compute_median(costs.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()))
        / MEDIAN_SECOND_DIFFERENCE;
    let late = positions.len() - positions.len().div_ceil(4).max(2)..positions.len();
    let pairs = late.clone().flat_map(|to| (late.start..to).map(move |from| (from, to)));
    let slope = compute_median(pairs.map(|(from, to)| (costs[to] - costs[from]) / (positions[to] - positions[from])));
    let middle = positions[late.clone()].iter().sum::<f64>() / late.len() as f64;
    let spread: f64 = positions[late].iter().map(|position| (position - middle).powi(2)).sum();
    slope + SLOPE_TOLERANCE_STD_ERRORS * noise / spread.sqrt()
}

/// The median of 1 to [`SLICE_COUNT`] values. Of two middle values it is the lower, since spikes are upward.
fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut buffer = [0.0; SLICE_COUNT];
    let count = buffer.iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
    *buffer[..count].select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1
}
