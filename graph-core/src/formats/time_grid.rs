//! Divides a recording into slices of time.

use std::ops::RangeInclusive;

use super::{Document, ParseError};
use crate::{
    Kind, Unit,
    stacks::{CostAccumulator, CostSlice, Costs, Stacks},
};

/// With fewer samples in a slice, the graph is noise.
const SAMPLES_PER_SLICE: usize = 10;
/// About one slice per pixel.
const MAX_SLICES: usize = 1000;
/// The parts of a spread weight are multiples of its leading power of two times this, so that they sum exactly.
const SPREAD_PRECISION: f64 = 1.0 / 1_048_576.0;
const EXPONENT_BITS: u64 = f64::INFINITY.to_bits();

/// Costs in slices of a round width. Times are in nanoseconds.
pub(super) struct TimeGrid {
    start: u64,
    width: u64,
    /// Indexed by slice, then by metric.
    costs: Vec<Vec<Costs>>,
}

impl TimeGrid {
    /// Creates a grid over `extent`, with a width that suits `sample_count` samples.
    pub fn new(extent: RangeInclusive<u64>, sample_count: usize, metric_count: usize) -> Self {
        let (start, span) = (*extent.start(), extent.end().saturating_sub(*extent.start()));
        let min_width = span / (sample_count / SAMPLES_PER_SLICE).clamp(SAMPLES_PER_SLICE, MAX_SLICES) as u64;
        let mut round_widths = (3..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let width = round_widths.find(|&width| width > min_width).unwrap_or(u64::MAX);
        Self { start, width, costs: vec![vec![Costs::new(); metric_count]; (span / width) as usize + 1] }
    }

    fn find_slice(&self, time: u64) -> usize {
        ((time.saturating_sub(self.start) / self.width) as usize).min(self.costs.len() - 1)
    }

    /// Adds `weight` to the slice that contains `time`.
    #[inline]
    pub fn add(&mut self, metric: usize, node: u32, time: u64, weight: f64) {
        let slice = self.find_slice(time);
        self.costs[slice][metric].push((node, weight));
    }

    /// Divides `weight` among the slices that `span` overlaps, in proportion to the overlap.
    #[inline]
    pub fn spread(&mut self, metric: usize, node: u32, span: RangeInclusive<u64>, weight: f64) {
        let (first, last) = (self.find_slice(*span.start()), self.find_slice(*span.end()));
        let mut assigned = 0.0;
        if first < last {
            let to_position =
                |time: u64| (time.saturating_sub(self.start) as f64 / self.width as f64).min(self.costs.len() as f64);
            let (from, to) = (to_position(*span.start()), to_position(*span.end()));
            let quantum =
                (f64::from_bits(weight.to_bits() & EXPONENT_BITS).max(f64::MIN_POSITIVE) * SPREAD_PRECISION).min(1.0);
            for (slice, costs) in (first..).zip(&mut self.costs[first..last]) {
                let share = ((slice as f64 + 1.0 - from) / (to - from)).min(1.0);
                let cumulative = (weight * share / quantum).round() * quantum;
                costs[metric].push((node, cumulative - assigned));
                assigned = cumulative;
            }
        }
        if weight != assigned {
            self.costs[last][metric].push((node, weight - assigned));
        }
    }

    /// The costs of each slice by metric, with one entry for each node.
    pub fn into_costs(mut self) -> Vec<Vec<Costs>> {
        let mut sums = CostAccumulator::default();
        for costs in self.costs.iter_mut().flatten() {
            costs.iter().for_each(|&(node, weight)| sums.add(node, weight));
            *costs = sums.take();
        }
        self.costs
    }

    /// Stores `stacks` in `document`, with a sample for each slice.
    pub fn publish(self, mut stacks: Stacks, document: &mut Document) -> Result<(), ParseError> {
        let (width, mut costs) = (self.width as f64, self.into_costs());
        let meta = &mut document.profile.meta;
        meta.kind = Kind::Amounts;
        meta.subtitle = format!("slices of {}", Unit::Nanoseconds.display(width));
        // An amount extends to the next sample, so a single slice needs an empty one to end it.
        costs.resize(costs.len().max(2), Vec::new());
        *stacks.slices_mut() =
            (0..).zip(costs).map(|(index, costs)| CostSlice::new(f64::from(index) * width / 1e9, costs)).collect();
        Ok(document.set_stacks(stacks)?)
    }
}
