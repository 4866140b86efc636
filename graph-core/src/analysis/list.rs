//! The statistics of every centre in a range.

use std::{cmp::Reverse, ops::Range};

use super::{
    downsampled::DownsampledSeries,
    leak,
    measured::{ALWAYS_MEASURED_CENTRES, copy_measured_samples},
    select_peak,
};
use crate::{CentreId, CentreStats, Profile};

/// The sort order of a [`CentreList`]. Values sort in descending order, and names in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum SortKey {
    /// [`CentreStats::size`], and so the share too.
    #[default]
    Size,
    /// The largest magnitude of a cost.
    Peak,
    /// The least-squares slope.
    Growth,
    /// [`CentreList::compute_leak_score`].
    Leak,
    /// The name.
    Name,
}

/// Every centre that occurs in a range of samples, with its statistics, sparkline and leak score. If the
/// range has both measured and estimated samples, only the measured ones are used.
#[derive(Clone, Debug, Default)]
pub struct CentreList {
    rows: Vec<CentreStats>,
    total_size: f64,
    length: f64,
    series: DownsampledSeries,
}

impl CentreList {
    /// The list for a `range` of sample indices. Its order is unspecified until it is [sorted](Self::sort).
    pub fn new(profile: &Profile, range: Range<usize>) -> Self {
        let mut rows = profile.centre_stats(range.clone());
        let length = compute_length(profile, range.clone());
        let series = match copy_measured_samples(profile, range.clone()) {
            Some(measured) => {
                replace_with_measured(&mut rows, &measured, range.len(), length);
                DownsampledSeries::new(&measured, measured.indices())
            }
            None => DownsampledSeries::new(profile, range),
        };
        Self { total_size: rows.iter().map(|row| row.size).sum(), length, rows, series }
    }

    /// The centres, in the list's order.
    pub fn rows(&self) -> &[CentreStats] {
        &self.rows
    }

    /// The distance in x from the first sample of the range to the last.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Sorts the rows by `key`, then by size, then by name. `profile` must be the one that the list was built
    /// from.
    pub fn sort(&mut self, profile: &Profile, key: SortKey) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.sort_by_cached_key(|row| {
            let value = match key {
                SortKey::Name => return (Reverse(0), Reverse(0), profile.name(row.centre)),
                SortKey::Size => row.size,
                SortKey::Peak => select_peak(row.min, row.max).abs(),
                SortKey::Growth => self.compute_rise(row),
                SortKey::Leak => self.compute_leak_score(row.centre),
            };
            (Reverse(to_sort_key(value)), Reverse(to_sort_key(row.size)), profile.name(row.centre))
        });
        self.rows = rows;
    }

    /// A row's share of the size of all centres, from 0 to 1.
    pub fn share(&self, row: &CentreStats) -> f64 {
        if self.total_size > 0.0 { row.size / self.total_size } else { 0.0 }
    }

    /// How far a row's least-squares line rises over the range. Exactly 0 for a constant cost.
    pub fn compute_rise(&self, row: &CentreStats) -> f64 {
        /// A rise below this share of the peak is a rounding error of the underlying sums.
        const RELATIVE_EPSILON: f64 = 1e-10;
        Some(row.growth * self.length)
            .filter(|rise| rise.abs() > RELATIVE_EPSILON * select_peak(row.min, row.max).abs())
            .unwrap_or(0.0)
    }

    /// The leak score, which measures how steadily a centre grows over the range, regardless of its size. It
    /// is 1 for linear growth, somewhat less with noise, and near 0 for oscillation, a single step or a
    /// plateau. It is 0 for a centre that does not grow, and for fewer than three samples. A negative cost
    /// grows by moving away from 0.
    pub fn compute_leak_score(&self, centre: CentreId) -> f64 {
        leak::compute_score(&self.series, centre)
    }

    /// A centre's mean cost in each of `points` equal parts of the range, as a share of the largest
    /// magnitude among them: from -1 to 1, and 0 in a gap. More than 32 points add no detail.
    pub fn compute_sparkline(&self, centre: CentreId, points: usize) -> Vec<f32> {
        let costs = self.series.resample(centre, points);
        let top = costs.iter().map(|cost| cost.abs()).fold(f64::MIN_POSITIVE, f64::max);
        costs.iter().map(|cost| (cost / top) as f32).collect()
    }
}

/// An integer with the same ordering as `value`.
fn to_sort_key(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

fn compute_length(profile: &Profile, range: Range<usize>) -> f64 {
    let mut xs = profile.samples(range).map(|sample| sample.x);
    xs.next().zip(xs.next_back()).map_or(0.0, |(first, last)| last - first)
}

/// Replaces each row by the statistics of `measured`. Areas are scaled to the full range, which has
/// `sample_count` samples over `length`, so that dividing by `length` still gives a mean.
fn replace_with_measured(rows: &mut [CentreStats], measured: &Profile, sample_count: usize, length: f64) {
    let mut by_centre = vec![None; measured.centre_index_bound()];
    for stats in measured.centre_stats(measured.indices()) {
        by_centre[stats.centre.index()] = Some(stats);
    }
    let measured_length = compute_length(measured, measured.indices());
    for row in rows {
        let stats = by_centre[row.centre.index()];
        let mean = stats.map_or(0.0, |stats| {
            if measured_length > 0.0 { stats.integral / measured_length } else { stats.sum / measured.len() as f64 }
        });
        let size = mean.abs() * if length > 0.0 { length } else { sample_count as f64 };
        // A centre that occurs only in estimates keeps its peak, since the graph shows it.
        let stats = stats.unwrap_or(CentreStats { sum: 0.0, growth: 0.0, ..*row });
        let max = if ALWAYS_MEASURED_CENTRES.contains(&measured.name(row.centre)) { row.max } else { stats.max };
        *row = CentreStats { integral: mean * length, size, max, ..stats };
    }
}
