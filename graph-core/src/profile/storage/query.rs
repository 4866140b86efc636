//! Searches and aggregates over ranges of stored samples.

use std::{array::from_fn, ops::Range};

use super::{
    BLOCK_LEN, RowStat, SampleStore, Side,
    aggregate::{CentreAccumulator, CentreAggregate, RangeAggregate, RowWeights},
    index::RangeSegment,
};
use crate::{
    float::{max_non_nan, min_non_nan},
    profile::CentreId,
};

impl SampleStore {
    /// The index of the first sample whose x does not satisfy `is_before`, or the end.
    #[inline]
    pub fn partition_point(&self, is_before: impl Fn(f64) -> bool) -> usize {
        if self.open.rows.first().is_some_and(|row| is_before(row.x)) {
            return self.open_start() + self.open.rows.partition_point(|row| is_before(row.x));
        }
        let starts_before = |index| self.blocks.get(index).is_some_and(|block| is_before(block.first_x));
        let block_index = partition_range(self.blocks.indices(), starts_before).wrapping_sub(1);
        self.blocks.get(block_index).map_or(self.indices.start, |block| {
            block_index * BLOCK_LEN + partition_range(1..BLOCK_LEN, |row| is_before(block.x(row)))
        })
    }

    /// Like [`Self::partition_point`], where the result is at least `start` and probably near it.
    #[inline]
    pub fn partition_point_from(&self, start: usize, is_before: impl Fn(f64) -> bool) -> usize {
        /// Offsets tried before a full search: columns of a picture hold either few samples or very many.
        const PROBES: [usize; 4] = [0, 1, 3, 15];
        let mut low = start;
        for high in PROBES.map(|offset| start + offset) {
            if high >= self.indices.end || !is_before(self.x(high)) {
                return partition_range(low..high.min(self.indices.end), |index| is_before(self.x(index)));
            }
            low = high + 1;
        }
        self.partition_point(is_before)
    }

    /// Calls `visit` with the index and `stat` of each sample of `indices`, which lie in one block.
    #[inline]
    fn visit_row_stats(&self, indices: Range<usize>, stat: RowStat, mut visit: impl FnMut(usize, f64)) {
        match self.sealed_block(indices.start) {
            Some(block) => indices.for_each(|index| visit(index, block.row_stat(stat, index % BLOCK_LEN))),
            None => indices.for_each(|index| visit(index, self.open.rows[index % BLOCK_LEN].stats[stat])),
        }
    }

    /// The largest `stat` of a range, or 0.
    pub fn max_stat(&self, range: Range<usize>, stat: RowStat) -> f64 {
        if stat.side() == Side::Negative && !self.has_had_negative {
            return 0.0;
        }
        let (mut max, mut segments) = (0.0, self.index.segments(self.clamp(range), false));
        // The first segment is read last: by then, its block can usually be skipped.
        let first = segments.next();
        for segment in segments.chain(first) {
            match segment {
                RangeSegment::Summary(summary) => max = max_non_nan(max, summary.aggregate.maxima[stat]),
                RangeSegment::Samples(indices) if self.block_max(indices.start, stat) <= max => {}
                RangeSegment::Samples(indices) => {
                    self.visit_row_stats(indices, stat, |_, value| max = max_non_nan(max, value));
                }
            }
        }
        max
    }

    /// The index of the first sample of a range that has its largest total on `side`.
    pub fn find_peak_index(&self, range: Range<usize>, side: Side) -> Option<usize> {
        let (stat, mut peak) = (RowStat::Total(side), (None, -1.0));
        for segment in self.index.segments(self.clamp(range), false) {
            let max_total = peak.1;
            let mut consider = |index, total| {
                if total > peak.1 {
                    peak = (Some(index), total);
                }
            };
            match segment {
                RangeSegment::Summary(summary) => {
                    consider(summary.aggregate.peak_indices[side as usize], summary.aggregate.maxima[stat]);
                }
                RangeSegment::Samples(indices) if self.block_max(indices.start, stat) <= max_total => {}
                RangeSegment::Samples(indices) => self.visit_row_stats(indices, stat, consider),
            }
        }
        peak.0
    }

    /// An upper bound of `stat` in the block of the sample at `index`, which spares decoding it.
    #[inline]
    fn block_max(&self, index: usize, stat: RowStat) -> f64 {
        self.index.block_aggregate(index / BLOCK_LEN).map_or(f64::INFINITY, |aggregate| aggregate.maxima[stat])
    }

    /// Calls `visit` with lists of centres whose union is a superset of those in `range`.
    pub fn visit_centres(&self, range: Range<usize>, mut visit: impl FnMut(&[CentreId])) {
        for segment in self.index.segments(self.clamp(range), true) {
            match segment {
                RangeSegment::Summary(summary) => summary.centres().iter().for_each(|it| visit(&[it.centre])),
                RangeSegment::Samples(indices) => match self.sealed_block(indices.start) {
                    Some(block) => visit(&block.centres),
                    None => indices.for_each(|index| visit(self.sample(index).slot_centres())),
                },
            }
        }
    }

    /// Splits `range` into runs, and widens `extremes[slot_of(centre)]` to the least and greatest
    /// cost of each centre that has a slot, in each run. Returns the number of runs: a centre that `slot_of` was asked
    /// for fewer times is absent from one, and so also costs 0 in `range`.
    pub fn widen_extremes(
        &self,
        range: Range<usize>,
        extremes: &mut [[f64; 2]],
        mut slot_of: impl FnMut(CentreId) -> Option<usize>,
    ) -> u32 {
        let widen = |known: &mut [f64; 2], [min, max]: [f64; 2]| {
            *known = [min_non_nan(known[0], min), max_non_nan(known[1], max)];
        };
        let mut run_count = 0;
        for segment in self.index.segments(self.clamp(range), true) {
            match segment {
                RangeSegment::Summary(summary) => {
                    for aggregate in summary.centres() {
                        slot_of(aggregate.centre)
                            .inspect(|&slot| widen(&mut extremes[slot], [aggregate.min, aggregate.max]));
                    }
                    run_count += 1;
                }
                RangeSegment::Samples(indices) if let Some(block) = self.sealed_block(indices.start) => {
                    let rows = indices.start % BLOCK_LEN..(indices.end - 1) % BLOCK_LEN + 1;
                    for (block_slot, &centre) in block.centres.iter().enumerate() {
                        let Some(slot) = slot_of(centre) else { continue };
                        let (known, bounds) = (&mut extremes[slot], block.extremes(block_slot));
                        if rows.len() == BLOCK_LEN {
                            widen(known, bounds);
                        } else if bounds[0] < known[0] || bounds[1] > known[1] {
                            widen(known, block.extremes_in_rows(block_slot, rows.clone()));
                        }
                    }
                    run_count += 1;
                }
                RangeSegment::Samples(indices) => {
                    for sample in indices.map(|index| self.sample(index)) {
                        for (centre, cost) in sample.iter() {
                            slot_of(centre).inspect(|&slot| widen(&mut extremes[slot], [cost; 2]));
                        }
                        run_count += 1;
                    }
                }
            }
        }
        run_count
    }

    /// Aggregates a range, and each of its centres into `centres` if that is given.
    pub fn aggregate(&self, range: Range<usize>, mut centres: Option<&mut CentreAccumulator>) -> RangeAggregate {
        let (range, mut aggregate) = (self.clamp(range), RangeAggregate::default());
        if range.is_empty() {
            return aggregate;
        }
        // A summary weighs each sample by both of its neighbours, but the ends of the range have only
        // one, so they are not taken from a summary. The first sample ever pushed has no other neighbour.
        let (first, last, first_x) = (range.start, range.end - 1, self.x(range.start));
        let inner_start = if first > 0 { first + 1 } else { 0 };
        let segments = ((first > 0).then(|| RangeSegment::Samples(first..first + 1)).into_iter())
            .chain(self.index.segments(inner_start..last, centres.is_some()))
            .chain((last >= inner_start).then(|| RangeSegment::Samples(last..last + 1)));
        let half_interval_before = |index: usize| match index > first && index <= last {
            true => self.half_interval(self.x(index - 1), self.position(index)),
            false => 0.0,
        };
        for segment in segments {
            let indices = match segment {
                RangeSegment::Samples(indices) => indices,
                RangeSegment::Summary(summary) => {
                    aggregate.append(&summary.aggregate);
                    if let Some(centres) = &mut centres {
                        centres.add_run(summary.centres().iter().copied(), summary.aggregate.first_x - first_x);
                    }
                    continue;
                }
            };
            let mut rows = RowWeights { weights: from_fn(|_| 0.0), offsets: from_fn(|_| 0.0) };
            let mut left_half = half_interval_before(indices.start);
            for index in indices.clone() {
                let (row, x, right_half) = (index % BLOCK_LEN, self.x(index), half_interval_before(index + 1));
                (rows.weights[row], rows.offsets[row]) = (left_half + right_half, x - first_x);
                aggregate.append(&RangeAggregate::from_sample(index, x, self.row_stats(index), rows.weights[row]));
                left_half = right_half;
            }
            if let Some(centres) = &mut centres {
                self.aggregate_centres(indices, &rows, centres);
            }
        }
        aggregate
    }

    /// Adds the samples of `indices`, which lie in one block, to `centres`.
    fn aggregate_centres(&self, indices: Range<usize>, rows: &RowWeights, centres: &mut CentreAccumulator) {
        /// With fewer rows than this, reading sample by sample is faster than decoding columns.
        const MIN_COLUMN_ROWS: usize = 8;
        let first_row = indices.start % BLOCK_LEN;
        if let Some(block) = self.sealed_block(indices.start).filter(|_| indices.len() >= MIN_COLUMN_ROWS) {
            return centres.add_run(block.aggregate_rows(first_row..first_row + indices.len(), rows), 0.0);
        }
        for (row, index) in (first_row..).zip(indices) {
            let costs = self.sample(index).iter();
            let aggregates = costs.map(|(centre, cost)| CentreAggregate::from_cost(centre, cost, rows.weights[row]));
            centres.add_run(aggregates, rows.offsets[row]);
        }
    }

    /// Aggregates a range and each of its centres.
    pub fn aggregate_by_centre(&self, range: Range<usize>) -> (RangeAggregate, Vec<CentreAggregate>) {
        let mut centres = CentreAccumulator::default();
        (self.aggregate(range, Some(&mut centres)), centres.take())
    }
}

/// The first index of `range` that does not satisfy `is_before`, by binary search.
#[inline]
fn partition_range(Range { mut start, mut end }: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle) { start = middle + 1 } else { end = middle }
    }
    start
}
