//! The index: a pyramid of summaries over blocks of samples.
//!
//! A summary on level 0 covers one block, and one on level `n + 1` covers [`FAN_OUT`] of level `n`.
//! Any range is a few summaries of each level and at most two partial blocks.

use std::{ops::Range, sync::Arc};

use super::{
    aggregate::{CentreAccumulator, CentreAggregate, RangeAggregate},
    packed_table::BLOCK_LEN,
    shared_deque::SharedDeque,
};

const FAN_OUT_BITS: usize = 2;
const FAN_OUT: usize = 1 << FAN_OUT_BITS;

#[derive(Clone, Debug)]
pub(crate) struct BlockSummary {
    pub aggregate: RangeAggregate,
    /// `None` below [`Index::first_centre_level`], and where centres change so fast that the list
    /// would be more than half as long as those below it together. Queries then read the level below.
    centres: Option<Arc<[CentreAggregate]>>,
}

impl BlockSummary {
    /// Each centre's statistics. Complete for a summary from [`Index::segments`] with `by_centre`.
    #[inline]
    pub fn centres(&self) -> &[CentreAggregate] {
        self.centres.as_deref().unwrap_or_default()
    }
}

/// A part of a range of samples.
pub(crate) enum RangeSegment<'a> {
    /// Indices within one block.
    Samples(Range<usize>),
    Summary(&'a BlockSummary),
}

/// The number of samples under one summary of `level`.
#[inline]
fn summary_len(level: usize) -> usize {
    BLOCK_LEN << (FAN_OUT_BITS * level)
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    levels: Vec<SharedDeque<BlockSummary>>,
    /// The lowest level that keeps statistics for each centre. On level 0 they would take a quarter
    /// as much memory as the packed costs.
    pub first_centre_level: usize,
}

impl Default for Index {
    fn default() -> Self {
        Self { levels: Vec::new(), first_centre_level: 1 }
    }
}

impl Index {
    /// Adds the summary of block `block_index`, and each parent that it completes.
    pub fn push(
        &mut self,
        block_index: usize,
        aggregate: RangeAggregate,
        centres: Vec<CentreAggregate>,
        accumulator: &mut CentreAccumulator,
    ) {
        let (mut summary, mut index) = (BlockSummary { aggregate, centres: Some(centres.into()) }, block_index);
        for level in 0.. {
            if level == self.levels.len() {
                self.levels.push(SharedDeque::default());
            }
            self.levels[level].push(index, summary);
            if !(index + 1).is_multiple_of(FAN_OUT) || self.levels[level].indices().len() < FAN_OUT {
                return;
            }
            summary = self.merge_children(level, index + 1 - FAN_OUT..index + 1, accumulator);
            index /= FAN_OUT;
        }
    }

    fn merge_children(
        &mut self,
        level: usize,
        children: Range<usize>,
        accumulator: &mut CentreAccumulator,
    ) -> BlockSummary {
        let mut aggregate = RangeAggregate::default();
        for child in children.clone().filter_map(|index| self.levels[level].get(index)) {
            aggregate.append(&child.aggregate);
        }
        let (mut child_centre_count, mut is_complete) = (0, true);
        for segment in self.segments(children.start * summary_len(level)..children.end * summary_len(level), true) {
            let RangeSegment::Summary(child) = segment else {
                is_complete = false;
                break;
            };
            accumulator.add_run(child.centres().iter().copied(), child.aggregate.first_x - aggregate.first_x);
            child_centre_count += child.centres().len();
        }
        let centres = accumulator.take();
        let replaces_children = level < self.first_centre_level;
        if replaces_children && is_complete {
            children.for_each(|index| self.levels[level].get_mut(index).into_iter().for_each(|it| it.centres = None));
        }
        let is_kept = is_complete && (replaces_children || 2 * centres.len() <= child_centre_count);
        BlockSummary { aggregate, centres: is_kept.then(|| centres.into()) }
    }

    #[inline]
    pub fn block_aggregate(&self, block_index: usize) -> Option<&RangeAggregate> {
        Some(&self.levels.first()?.get(block_index)?.aggregate)
    }

    /// The number of samples in the smallest summary that keeps statistics for each centre.
    pub fn centre_summary_len(&self) -> usize {
        summary_len(self.first_centre_level)
    }

    /// Restores the statistics by centre of a block, which a parent summary had replaced.
    pub fn restore_centres(&mut self, block_index: usize, centres: Vec<CentreAggregate>) {
        if let Some(summary) = self.levels.first_mut().and_then(|level| level.get_mut(block_index)) {
            summary.centres = Some(centres.into());
        }
    }

    /// Drops every summary that reaches outside `samples`.
    pub fn retain(&mut self, samples: Range<usize>) {
        for (level, summaries) in self.levels.iter_mut().enumerate() {
            summaries.retain(samples.start.div_ceil(summary_len(level))..samples.end / summary_len(level));
        }
    }

    /// Covers `range` with the fewest segments, in order. With `by_centre`, only summaries that have
    /// statistics for each centre are used.
    #[inline]
    pub fn segments(&self, range: Range<usize>, by_centre: bool) -> impl Iterator<Item = RangeSegment<'_>> {
        let Range { mut start, end } = range;
        std::iter::from_fn(move || {
            let size_bits = start.trailing_zeros().min(end.checked_sub(start)?.checked_ilog2()?);
            let level_count =
                size_bits.checked_sub(BLOCK_LEN.ilog2()).map_or(0, |bits| bits as usize / FAN_OUT_BITS + 1);
            let widest = (0..level_count.min(self.levels.len()))
                .rev()
                .filter_map(|level| self.levels[level].get(start >> summary_len(level).trailing_zeros()))
                .find(|summary| !by_centre || summary.centres.is_some());
            let segment_start = start;
            Some(match widest {
                Some(summary) => {
                    start += summary.aggregate.sample_count;
                    RangeSegment::Summary(summary)
                }
                None => {
                    start = end.min((start / BLOCK_LEN + 1) * BLOCK_LEN);
                    RangeSegment::Samples(segment_start..start)
                }
            })
        })
    }
}
