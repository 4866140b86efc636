//! Statistics of a run of samples that can be merged with those of the next run.

use std::ops::Add;

use super::{
    packed_table::{BLOCK_LEN, ColumnValues, LANES},
    row_stats::{RowStat, RowStats, Side},
};
use crate::{
    float::{max_non_nan, min_non_nan},
    profile::{CentreId, SlotMap},
};

/// The statistics that do not depend on which centre a cost belongs to.
///
/// A sample's *weight* is half the x distance to each neighbour that no gap separates from it. The
/// sum of cost times weight is the trapezoid rule.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RangeAggregate {
    pub sample_count: usize,
    pub first_x: f64,
    pub maxima: RowStats,
    /// For each side, the index of the first sample that has the largest total.
    pub peak_indices: [usize; 2],
    pub sum: f64,
    pub integral: f64,
    pub weight_sum: f64,
    /// The sums of the samples' distances from `first_x`, and of their squares.
    pub offset_sum: f64,
    pub offset_square_sum: f64,
}

impl RangeAggregate {
    #[inline]
    pub fn from_sample(index: usize, x: f64, stats: RowStats, weight: f64) -> Self {
        Self {
            sample_count: 1,
            first_x: x,
            maxima: stats,
            peak_indices: [index; 2],
            sum: stats.net_total(),
            integral: stats.net_total() * weight,
            weight_sum: weight,
            offset_sum: 0.0,
            offset_square_sum: 0.0,
        }
    }

    /// The aggregate of a whole block, whose first sample has `first_index` and `first_x`.
    pub fn from_block(first_index: usize, first_x: f64, row_stats: &[ColumnValues; 4], rows: &RowWeights) -> Self {
        let maxima = row_stats.each_ref().map(|column| reduce_lanes(|row| column[row], max_non_nan));
        let [positive, negative] = Side::BOTH.map(|side| RowStat::Total(side).index());
        let find_peak =
            |stat: usize| first_index + row_stats[stat].iter().position(|&it| it == maxima[stat]).unwrap_or(0);
        let get_net_total = |row: usize| row_stats[positive][row] - row_stats[negative][row];
        Self {
            sample_count: BLOCK_LEN,
            first_x,
            maxima: RowStats(maxima),
            peak_indices: [positive, negative].map(find_peak),
            sum: reduce_lanes(get_net_total, f64::add),
            integral: reduce_lanes(|row| get_net_total(row) * rows.weights[row], f64::add),
            weight_sum: reduce_lanes(|row| rows.weights[row], f64::add),
            offset_sum: reduce_lanes(|row| rows.offsets[row], f64::add),
            offset_square_sum: reduce_lanes(|row| rows.offsets[row] * rows.offsets[row], f64::add),
        }
    }

    /// Extends the run by the one that follows it.
    #[inline]
    pub fn append(&mut self, next: &Self) {
        if self.sample_count == 0 {
            *self = *next;
            return;
        }
        for side in Side::BOTH {
            if next.maxima[RowStat::Total(side)] > self.maxima[RowStat::Total(side)] {
                self.peak_indices[side as usize] = next.peak_indices[side as usize];
            }
        }
        self.maxima.0 = std::array::from_fn(|index| max_non_nan(self.maxima.0[index], next.maxima.0[index]));
        let (shift, count) = (next.first_x - self.first_x, next.sample_count as f64);
        self.sample_count += next.sample_count;
        self.sum += next.sum;
        self.integral += next.integral;
        self.weight_sum += next.weight_sum;
        self.offset_sum += next.offset_sum + shift * count;
        self.offset_square_sum += next.offset_square_sum + shift * (2.0 * next.offset_sum + shift * count);
    }
}

/// Combines 0 and the value of each row of a block, in an order that vectorises.
#[inline]
fn reduce_lanes(get_value: impl Fn(usize) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let mut lanes = [0.0; LANES];
    for start in (0..BLOCK_LEN).step_by(LANES) {
        lanes = std::array::from_fn(|lane| combine(lanes[lane], get_value(start + lane)));
    }
    lanes.into_iter().fold(0.0, combine)
}

/// The statistics of one centre, which costs 0 in a sample that does not list it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CentreAggregate {
    pub centre: CentreId,
    pub min: f64,
    pub max: f64,
    pub sum: f64,
    /// The sum of each cost times its sample's weight.
    pub integral: f64,
    /// The sum of each cost times its sample's distance from the run's first x.
    pub moment: f64,
}

impl CentreAggregate {
    #[inline]
    pub fn from_cost(centre: CentreId, cost: f64, weight: f64) -> Self {
        Self { centre, min: cost, max: cost, sum: cost, integral: cost * weight, moment: 0.0 }
    }
}

/// The weight of each row of a block, and its distance from the first x of the run.
#[derive(Debug)]
pub(crate) struct RowWeights {
    pub weights: ColumnValues,
    pub offsets: ColumnValues,
}

impl RowWeights {
    /// Aggregates `costs`, whose least and greatest value the caller knows. Rows outside the run must be 0.
    #[inline]
    pub fn aggregate(&self, centre: CentreId, costs: &ColumnValues, [min, max]: [f64; 2]) -> CentreAggregate {
        let sum = reduce_lanes(|row| costs[row], f64::add);
        let integral = reduce_lanes(|row| costs[row] * self.weights[row], f64::add);
        let moment = reduce_lanes(|row| costs[row] * self.offsets[row], f64::add);
        CentreAggregate { centre, min, max, sum, integral, moment }
    }
}

/// Merges the [`CentreAggregate`]s of consecutive runs.
#[derive(Debug, Default)]
pub(crate) struct CentreAccumulator {
    slots: SlotMap,
    aggregates: Vec<CentreAggregate>,
    /// For each slot, the number of runs that had the centre.
    run_counts: Vec<usize>,
    run_count: usize,
}

impl CentreAccumulator {
    /// Adds a run whose first x is `offset` after that of the first run.
    #[inline]
    pub fn add_run(&mut self, aggregates: impl IntoIterator<Item = CentreAggregate>, offset: f64) {
        self.run_count += 1;
        for next in aggregates {
            let (slot, moment) = (self.slots.get_or_insert(next.centre), next.moment + next.sum * offset);
            let Some(merged) = self.aggregates.get_mut(slot) else {
                self.aggregates.push(CentreAggregate { moment, ..next });
                self.run_counts.push(1);
                continue;
            };
            self.run_counts[slot] += 1;
            merged.min = min_non_nan(merged.min, next.min);
            merged.max = max_non_nan(merged.max, next.max);
            merged.sum += next.sum;
            merged.integral += next.integral;
            merged.moment += moment;
        }
    }

    /// Returns the merged aggregates and resets the accumulator.
    pub fn take(&mut self) -> Vec<CentreAggregate> {
        let run_count = std::mem::take(&mut self.run_count);
        for (aggregate, count) in self.aggregates.iter_mut().zip(self.run_counts.drain(..)) {
            if count < run_count {
                (aggregate.min, aggregate.max) = (min_non_nan(aggregate.min, 0.0), max_non_nan(aggregate.max, 0.0));
            }
        }
        self.slots.clear();
        std::mem::take(&mut self.aggregates)
    }
}
