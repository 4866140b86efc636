//! The storage of samples: sealed blocks, one open block, and the index over them.
//!
//! A block is sealed when the sample after it arrives, because the weight of its last row depends on
//! that sample. The newest sample is therefore always in the open block.

mod aggregate;
mod block;
mod bulk;
mod edit_log;
mod index;
mod open_block;
mod packed_table;
mod query;
mod row_stats;
mod sample;
mod shared_deque;

use std::{array::from_fn, ops::Range};

pub(crate) use bulk::{FollowedVersion, add_to_slot};
pub use edit_log::Edit;
pub(crate) use packed_table::BLOCK_LEN;
pub(crate) use row_stats::RowStat;
pub use row_stats::Side;
pub use sample::Sample;
#[cfg(test)]
pub(crate) use sample::take_read_cost_count;
pub(crate) use shared_deque::SharedDeque;

use super::{CentreId, Generation, SlotMap};
use aggregate::{CentreAccumulator, RowWeights};
use block::{Block, BlockRows, SummarizedBlock};
use open_block::OpenBlock;
use packed_table::{ColumnValues, RowMask, rows_in};
use row_stats::RowStats;
use sample::SampleCosts;

/// Buffers that are reused from block to block. A clone starts with empty ones.
#[derive(Debug, Default)]
struct Scratch {
    slots: SlotMap,
    accumulator: CentreAccumulator,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Samples in order of x. A clone shares all costs and summaries with the original.
#[derive(Clone, Debug, Default)]
pub(crate) struct SampleStore {
    blocks: SharedDeque<Block>,
    open: OpenBlock,
    /// The start is a multiple of [`BLOCK_LEN`].
    indices: Range<usize>,
    /// The x of the first sample, if there is one. A frame reads nothing else of the oldest block.
    first_x: f64,
    index: index::Index,
    /// Samples that are farther apart than this have a gap between them.
    max_interval: Option<f64>,
    /// Whether a negative cost was ever stored. Every frame asks, and most profiles have none.
    has_had_negative: bool,
    generation: Generation,
    revision: Generation,
    edits: edit_log::EditLog,
    scratch: Scratch,
}

/// The x of a sample, and whether the host declared a gap before it.
#[derive(Clone, Copy, Debug)]
struct RowPosition {
    x: f64,
    follows_gap: bool,
}

impl SampleStore {
    #[inline]
    pub fn indices(&self) -> Range<usize> {
        self.indices.clone()
    }

    #[inline]
    pub fn generation(&self) -> Generation {
        self.generation
    }

    #[inline]
    pub fn revision(&self) -> Generation {
        self.revision
    }

    pub fn edits_since(&self, revision: Generation) -> impl Iterator<Item = Edit> + Clone {
        self.edits.since(revision)
    }

    pub fn max_interval(&self) -> Option<f64> {
        self.max_interval
    }

    /// The part of `range` that is stored.
    #[inline]
    pub fn clamp(&self, range: Range<usize>) -> Range<usize> {
        let start = range.start.clamp(self.indices.start, self.indices.end);
        start..range.end.clamp(start, self.indices.end)
    }

    /// The index of the first sample of the open block.
    #[inline]
    fn open_start(&self) -> usize {
        self.indices.end - self.open.rows.len()
    }

    /// The block of a stored sample, or `None` if that is the open one.
    #[inline]
    fn sealed_block(&self, index: usize) -> Option<&Block> {
        self.blocks.get(index / BLOCK_LEN)
    }

    /// The x of a stored sample.
    #[inline]
    pub fn x(&self, index: usize) -> f64 {
        let row = index % BLOCK_LEN;
        self.sealed_block(index).map_or_else(|| self.open.rows[row].x, |block| block.x(row))
    }

    #[inline]
    pub fn extent(&self) -> Option<(f64, f64)> {
        Some((self.first_x, self.last_x()?))
    }

    #[inline]
    pub fn last_x(&self) -> Option<f64> {
        self.open.rows.last().map(|row| row.x)
    }

    #[inline]
    pub fn last_centres(&self) -> Option<&[CentreId]> {
        self.open.last_centres()
    }

    /// A stored sample.
    #[inline]
    pub fn sample(&self, index: usize) -> Sample<'_> {
        let (row, stats) = (index % BLOCK_LEN, Side::BOTH.map(RowStat::Total));
        let (x, [total, negative_total], centres, costs) = match self.sealed_block(index) {
            Some(block) => {
                let totals = stats.map(|stat| block.row_stat(stat, row));
                (block.x(row), totals, &*block.centres, SampleCosts::Packed(block, row))
            }
            None => {
                let row = &self.open.rows[row];
                let (centres, costs) = self.open.entries(row);
                (row.x, stats.map(|stat| row.stats[stat]), centres, SampleCosts::Open(costs))
            }
        };
        Sample { x, total, negative_total: 0.0 - negative_total, centres, costs }
    }

    fn row_stats(&self, index: usize) -> RowStats {
        let row = index % BLOCK_LEN;
        let unpack = |block: &Block| RowStats(RowStat::ALL.map(|stat| block.row_stat(stat, row)));
        self.sealed_block(index).map_or_else(|| self.open.rows[row].stats, unpack)
    }

    /// Whether the host declared a gap before a stored sample.
    #[inline]
    pub fn follows_declared_gap(&self, index: usize) -> bool {
        self.sealed_block(index).map_or(self.open.gaps, |block| block.gaps) >> (index % BLOCK_LEN) & 1 != 0
    }

    /// Whether the samples at `index - 1` and `index` are both stored, with no gap between them.
    #[inline]
    pub fn is_joined_to_previous(&self, index: usize) -> bool {
        index > self.indices.start
            && index < self.indices.end
            && !self.follows_declared_gap(index)
            && self.max_interval.is_none_or(|max_interval| self.x(index) - self.x(index - 1) <= max_interval)
    }

    fn position(&self, index: usize) -> RowPosition {
        RowPosition { x: self.x(index), follows_gap: self.follows_declared_gap(index) }
    }

    /// Half the distance from `previous_x` to `next`, or 0 across a gap.
    #[inline]
    fn half_interval(&self, previous_x: f64, next: RowPosition) -> f64 {
        let interval = next.x - previous_x;
        if next.follows_gap || self.max_interval.is_some_and(|max| interval > max) { 0.0 } else { interval / 2.0 }
    }

    /// Computes the weights of a block's rows from their positions and those of their neighbours.
    fn weigh_rows(
        &self,
        first_index: usize,
        previous_x: Option<f64>,
        (xs, gaps): (ColumnValues, RowMask),
        next: RowPosition,
    ) -> BlockRows {
        let mut halves = [0.0; BLOCK_LEN + 1];
        for row in 1..BLOCK_LEN {
            halves[row] = self.half_interval(xs[row - 1], RowPosition { x: xs[row], follows_gap: false });
        }
        halves[0] = self.half_interval(previous_x.unwrap_or(xs[0]), RowPosition { x: xs[0], follows_gap: false });
        halves[BLOCK_LEN] = self.half_interval(xs[BLOCK_LEN - 1], next);
        rows_in(gaps).for_each(|row| halves[row] = 0.0);
        let weights =
            RowWeights { weights: from_fn(|row| halves[row] + halves[row + 1]), offsets: xs.map(|x| x - xs[0]) };
        BlockRows { first_index, xs, gaps, weights }
    }

    /// The x of the sample before `index`, if that is stored.
    fn previous_x(&self, index: usize) -> Option<f64> {
        (index > self.indices.start).then(|| self.x(index - 1))
    }

    /// The rows of a sealed block.
    fn block_rows(&self, block_index: usize, block: &Block) -> BlockRows {
        let start = block_index * BLOCK_LEN;
        self.weigh_rows(start, self.previous_x(start), (block.xs(), block.gaps), self.position(start + BLOCK_LEN))
    }

    /// Appends a sample whose x, centres and costs are valid. `has_same_centres` must hold only if
    /// `centres` equal [`Self::last_centres`].
    #[inline]
    pub fn push(&mut self, x: f64, follows_gap: bool, centres: &[CentreId], costs: &[f64], has_same_centres: bool) {
        if self.open.rows.len() == BLOCK_LEN {
            self.seal_open_block(RowPosition { x, follows_gap });
        } else if self.indices.is_empty() {
            self.first_x = x;
        }
        self.open.push(x, follows_gap, centres, costs, has_same_centres);
        self.has_had_negative |= self.open.rows.last().is_some_and(|row| row.stats.has_negative());
        self.indices.end += 1;
    }

    /// Like [`Self::push`], from an iterator that lists each centre once. `buffer` is scratch space.
    pub fn push_entries(
        &mut self,
        x: f64,
        follows_gap: bool,
        entries: impl IntoIterator<Item = (CentreId, f64)>,
        buffer: &mut (Vec<CentreId>, Vec<f64>),
    ) {
        buffer.0.clear();
        buffer.1.clear();
        buffer.extend(entries);
        self.push(x, follows_gap, &buffer.0, &buffer.1, self.last_centres() == Some(&buffer.0));
    }

    #[inline(never)]
    fn seal_open_block(&mut self, next: RowPosition) {
        let (start, xs) = (self.open_start(), from_fn(|row| self.open.rows[row].x));
        let rows = self.weigh_rows(start, self.previous_x(start), (xs, self.open.gaps), next);
        let sealed = self.open.seal(&rows, &mut self.scratch.slots);
        self.clear_open_block();
        self.push_block(sealed);
    }

    fn clear_open_block(&mut self) {
        self.indices.end = self.open_start();
        self.open.truncate(0);
    }

    /// Appends a block while the open block is empty. A sample must follow it.
    fn push_block(&mut self, SummarizedBlock { mut block, aggregate, centres }: SummarizedBlock) {
        let block_index = self.indices.end / BLOCK_LEN;
        if let Some(previous) = self.blocks.get(block_index.wrapping_sub(1)) {
            block.share_lists(previous);
        } else {
            self.first_x = block.first_x;
        }
        self.blocks.push(block_index, block);
        self.has_had_negative |= aggregate.maxima.has_negative();
        self.index.push(block_index, aggregate, centres, &mut self.scratch.accumulator);
        self.indices.end += BLOCK_LEN;
    }

    /// Removes the samples from `end` on. The caller must [record the edit](Self::record_edit).
    pub fn truncate(&mut self, end: usize) {
        let end = end.clamp(self.indices.start, self.indices.end);
        if end > self.open_start() {
            self.open.truncate(end - self.open_start());
            self.indices.end = end;
            return;
        }
        // The block of the last remaining sample becomes the open one.
        let open_start = (end.saturating_sub(1) / BLOCK_LEN * BLOCK_LEN).max(self.indices.start);
        let original = self.clone();
        self.open.truncate(0);
        self.indices.end = open_start;
        self.blocks.retain(0..open_start / BLOCK_LEN);
        self.index.retain(self.indices());
        let mut buffer = Default::default();
        (open_start..end).for_each(|index| self.copy_sample(&original, index, &mut buffer));

        let orphans_start = (open_start - open_start % self.index.centre_summary_len()).max(self.indices.start);
        for block_index in orphans_start / BLOCK_LEN..open_start / BLOCK_LEN {
            let Some(block) = self.blocks.get(block_index) else { continue };
            let centres = block.aggregate_rows(0..BLOCK_LEN, &self.block_rows(block_index, block).weights).collect();
            self.index.restore_centres(block_index, centres);
        }
    }

    /// Appends the sample of `source` at `index`.
    pub fn copy_sample(&mut self, source: &Self, index: usize, buffer: &mut (Vec<CentreId>, Vec<f64>)) {
        let sample = source.sample(index);
        self.push_entries(sample.x, source.follows_declared_gap(index), sample.iter(), buffer);
    }

    /// Records that samples from `first_index` on were rewritten, and that those right of `to_x` are
    /// as they were.
    pub fn record_edit(&mut self, first_index: usize, to_x: f64) {
        let from_x = self.previous_x(first_index).unwrap_or(f64::NEG_INFINITY);
        self.log_edit(Edit { first_index, from_x, to_x });
    }

    fn log_edit(&mut self, edit: Edit) {
        self.revision = Generation::new();
        self.edits.push(edit, self.revision);
    }

    /// Removes the blocks before `start`, which must be the start of a block.
    pub fn drop_front(&mut self, start: usize) {
        if start > self.indices.start {
            self.indices.start = start;
            self.first_x = self.x(start);
            self.blocks.retain(start / BLOCK_LEN..usize::MAX);
            self.index.retain(self.indices());
        }
    }

    /// Removes all samples and starts a new generation. The next sample gets `first_index`.
    pub fn reset(&mut self, first_index: usize) {
        self.open.truncate(0);
        self.blocks = Default::default();
        self.index.retain(0..0);
        self.indices = first_index..first_index;
        self.start_generation();
    }

    pub fn start_generation(&mut self) {
        (self.generation, self.revision, self.edits) = Default::default();
    }

    /// Sets the longest interval that is not a gap. Every summary depends on it, so all are rebuilt.
    pub fn set_max_interval(&mut self, max_interval: Option<f64>) {
        if self.max_interval != max_interval {
            let original = Self { max_interval, ..self.clone() };
            self.follow(&original, &mut None, usize::MAX, Some);
        }
    }
}
