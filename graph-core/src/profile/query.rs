//! Queries about a range of samples, answered from the index.

use std::ops::Range;

use super::{CentreId, Kind, Profile, RowStat, Side};

/// The statistics of a range that concern all centres together. All are 0 for an empty range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// The number of samples.
    pub samples: usize,
    /// The largest sum of a sample's positive costs.
    pub max_total: f64,
    /// The least sum of a sample's negative costs, or 0 if there are none.
    pub min_total: f64,
    /// The largest positive cost, or 0.
    pub max_cost: f64,
    /// The least negative cost, or 0.
    pub min_cost: f64,
    /// The sum of all costs.
    pub sum: f64,
    /// The signed area under the costs, by the trapezoid rule, leaving out gaps.
    pub integral: f64,
    /// The x distance from the first sample to the last, less any gaps.
    pub duration: f64,
}

/// The statistics of one centre over a range. It costs 0 in a sample that does not list it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CentreStats {
    /// The centre.
    pub centre: CentreId,
    /// Its least cost.
    pub min: f64,
    /// Its largest cost.
    pub max: f64,
    /// The sum of its costs.
    pub sum: f64,
    /// The signed area under its costs, by the trapezoid rule, leaving out gaps.
    pub integral: f64,
    /// The least-squares slope of its costs against x, or 0 if all samples have the same x.
    pub growth: f64,
    /// What centres are ranked by: the magnitude of `integral` for levels with a duration, and
    /// otherwise that of `sum`.
    pub size: f64,
}

impl Profile {
    /// The indices of the samples with `from <= x <= to`.
    pub fn range(&self, from: f64, to: f64) -> Range<usize> {
        let start = self.store.partition_point(|x| x < from);
        start..self.store.partition_point(|x| x <= to).max(start)
    }

    /// The index of the sample closest to `x`.
    pub fn nearest(&self, x: f64) -> Option<usize> {
        let after = self.store.partition_point(|other| other <= x);
        let distance = |index: usize| (self.store.x(index) - x).abs();
        self.store.clamp(after.saturating_sub(1)..after + 1).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// The totals of a range of indices. Logarithmic in the samples, and independent of the centres.
    pub fn totals(&self, range: Range<usize>) -> Totals {
        let aggregate = self.store.aggregate(range, None);
        let maxima = aggregate.maxima;
        Totals {
            samples: aggregate.sample_count,
            max_total: maxima[RowStat::Total(Side::Positive)],
            min_total: 0.0 - maxima[RowStat::Total(Side::Negative)],
            max_cost: maxima[RowStat::Peak(Side::Positive)],
            min_cost: 0.0 - maxima[RowStat::Peak(Side::Negative)],
            sum: aggregate.sum,
            integral: aggregate.integral,
            duration: aggregate.weight_sum,
        }
    }

    /// The statistics of each centre that a sample of the range lists, in no particular order.
    /// Logarithmic in the samples, and linear in those centres.
    pub fn centre_stats(&self, range: Range<usize>) -> Vec<CentreStats> {
        let (aggregate, centres) = self.store.aggregate_by_centre(range);
        let mean_offset = aggregate.offset_sum / aggregate.sample_count as f64;
        let spread = aggregate.offset_square_sum - aggregate.offset_sum * mean_offset;
        let ranks_by_integral = self.meta.kind == Kind::Levels && aggregate.weight_sum > 0.0;
        (centres.iter())
            .map(|centre| CentreStats {
                centre: centre.centre,
                min: centre.min,
                max: centre.max,
                sum: centre.sum,
                integral: centre.integral,
                growth: if spread > 0.0 { (centre.moment - centre.sum * mean_offset) / spread } else { 0.0 },
                size: if ranks_by_integral { centre.integral } else { centre.sum }.abs(),
            })
            .collect()
    }

    /// [`centre_stats`](Self::centre_stats), by descending size and then by name.
    pub fn largest_first(&self, range: Range<usize>) -> Vec<CentreStats> {
        let mut stats = self.centre_stats(range);
        stats.sort_unstable_by(|a, b| {
            (b.size.total_cmp(&a.size)).then_with(|| self.name(a.centre).cmp(self.name(b.centre)))
        });
        stats
    }

    /// The index of the first sample of a range that has its largest [total](super::Sample::total).
    pub fn find_peak_index(&self, range: Range<usize>) -> Option<usize> {
        self.store.find_peak_index(range, Side::Positive)
    }
}
