//! Appending whole blocks at a time, on several threads.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use super::{
    BLOCK_LEN, Edit, RowPosition, SampleStore,
    block::{BlockBuilder, SummarizedBlock},
    packed_table::{ALL_ROWS, RowMask},
};
use crate::{
    core_count::get_core_count,
    profile::{CentreId, Generation, SlotMap, error::find_invalid_value},
};

/// A thread is worth starting for this many costs.
const MIN_COSTS_PER_THREAD: usize = 100_000;
/// Blocks are built in batches of about this many costs per thread, which bounds temporary memory.
const MAX_COSTS_PER_THREAD: usize = 2_000_000;
const MAX_THREADS: usize = 8;
/// Blocks that are built together, so that a column is read in runs that the processor prefetches.
const BLOCKS_PER_GROUP: usize = 8;

/// The generation and revision of a store when another last [followed](SampleStore::follow) it.
pub(crate) type FollowedVersion = Option<[Generation; 2]>;

impl SampleStore {
    /// Appends one sample for each of `xs`, which must be valid and in order. The centres must be distinct.
    /// Returns `false` if a cost is not valid, and the store must then be dropped. Checking the costs while
    /// they are in the cache saves a pass over memory.
    pub fn extend_from_columns(&mut self, xs: &[f64], follows_gap: bool, columns: &[(CentreId, &[f64])]) -> bool {
        let (first_index, mut buffer, is_valid) = (self.indices.end, Default::default(), AtomicBool::new(true));
        let position = |row: usize| RowPosition { x: xs[row], follows_gap: follows_gap && row == 0 };
        let check_costs = |costs: &[f64]| {
            if find_invalid_value(costs).is_some() {
                is_valid.store(false, Relaxed);
            }
        };
        let mut push_rows = |store: &mut Self, rows: Range<usize>| {
            columns.iter().for_each(|(_, costs)| check_costs(&costs[rows.clone()]));
            for row in rows {
                let entries = columns.iter().map(|&(centre, costs)| (centre, costs[row]));
                store.push_entries(xs[row], position(row).follows_gap, entries, &mut buffer);
            }
        };
        let head_len = (first_index.next_multiple_of(BLOCK_LEN) - first_index).min(xs.len());
        push_rows(self, 0..head_len);
        let block_count = (xs.len() - head_len).saturating_sub(1) / BLOCK_LEN;
        if block_count > 0 {
            let head_x = self.last_x();
            if head_x.is_some() {
                self.seal_open_block(position(head_len));
            }
            self.push_blocks(block_count, columns.len(), |store, block_offsets, blocks| {
                let weigh_block = |block_offset: usize| {
                    let start = head_len + block_offset * BLOCK_LEN;
                    let previous_x = if block_offset == 0 { head_x } else { Some(xs[start - 1]) };
                    let positions = (xs[start..].as_chunks().0[0], RowMask::from(position(start).follows_gap));
                    store.weigh_rows(first_index + start, previous_x, positions, position(start + BLOCK_LEN))
                };
                let rows: Vec<_> = block_offsets.clone().map(weigh_block).collect();
                let mut builders: Vec<_> =
                    rows.iter().map(|rows| BlockBuilder::new(rows, columns.len(), None)).collect();
                for &(centre, costs) in columns {
                    let chunks = &costs[head_len..].as_chunks().0[block_offsets.clone()];
                    check_costs(chunks.as_flattened());
                    builders.iter_mut().zip(chunks).for_each(|(it, costs)| it.push_column(centre, ALL_ROWS, costs));
                }
                blocks.extend(builders.into_iter().map(BlockBuilder::finish));
            });
        }
        push_rows(self, head_len + block_count * BLOCK_LEN..xs.len());
        is_valid.into_inner()
    }

    /// Makes this store hold the samples of `source`, at the same indices, with each centre mapped
    /// through `target_of`. Only what has changed since `version` is read. Returns `false` if it stopped
    /// after about `max_costs` costs, and must be called again before the store is used.
    pub fn follow(
        &mut self,
        source: &Self,
        version: &mut FollowedVersion,
        max_costs: usize,
        target_of: impl Fn(CentreId) -> Option<CentreId> + Sync,
    ) -> bool {
        let previous = version.replace([source.generation, source.revision]);
        let revision =
            previous.filter(|[generation, _]| *generation == source.generation).map(|[_, revision]| revision);
        if let Some(edit) = revision.and_then(|revision| source.edits_since(revision).reduce(Edit::union)) {
            self.truncate(edit.first_index);
            self.log_edit(edit);
        }
        if revision.is_none() || self.open_start() < source.indices.start {
            self.reset(source.indices.start);
        }
        self.max_interval = source.max_interval;
        self.drop_front(source.indices.start);

        let (first_block, end_block) = (self.open_start() / BLOCK_LEN, source.open_start() / BLOCK_LEN);
        if let Some(first) = source.blocks.get(first_block) {
            self.clear_open_block();
            let block_count = (end_block - first_block).min(max_costs.div_ceil(BLOCK_LEN * first.centres.len().max(1)));
            self.push_blocks(block_count, first.centres.len(), |_, block_offsets, blocks| {
                blocks.extend(block_offsets.map(|block_offset| {
                    let block = source.blocks.get(first_block + block_offset).unwrap_or(first);
                    block.project(&source.block_rows(first_block + block_offset, block), &target_of)
                }));
            });
            if first_block + block_count < end_block {
                return false;
            }
        }
        let (mut costs, mut slots) = (Vec::new(), std::mem::take(&mut self.scratch.slots));
        for index in self.indices.end..source.indices.end {
            let sample = source.sample(index);
            for (target, cost) in sample.iter().filter_map(|(centre, cost)| Some((target_of(centre)?, cost))) {
                add_to_slot(&mut slots, &mut costs, target, cost);
            }
            let has_same_centres = self.last_centres() == Some(slots.centres());
            self.push(sample.x, source.follows_declared_gap(index), slots.centres(), &costs, has_same_centres);
            slots.clear();
            costs.clear();
        }
        self.scratch.slots = slots;
        true
    }

    /// Keeps statistics by centre on fewer levels of the index, for a store that shares the costs of another.
    pub fn reduce_index(&mut self) {
        self.index.first_centre_level = 2;
    }

    /// Appends `block_count` blocks, of which `build` adds a range to a list. `centre_count` estimates their width.
    fn push_blocks(
        &mut self,
        block_count: usize,
        centre_count: usize,
        build: impl Fn(&Self, Range<usize>, &mut Vec<SummarizedBlock>) + Sync,
    ) {
        // The x values and row statistics are about as much work as four more centres.
        let costs_per_block = BLOCK_LEN * (centre_count + 4);
        let thread_count = match block_count * costs_per_block / MIN_COSTS_PER_THREAD {
            0 | 1 => 1,
            useful => get_core_count().min(useful).min(MAX_THREADS),
        };
        let batch_len = thread_count * MAX_COSTS_PER_THREAD.div_ceil(costs_per_block);
        for start in (0..block_count).step_by(batch_len) {
            let len = batch_len.min(block_count - start);
            let build_part = |part: usize| -> Vec<_> {
                let offsets = start + len * part / thread_count..start + len * (part + 1) / thread_count;
                let mut blocks = Vec::with_capacity(offsets.len());
                for first in offsets.clone().step_by(BLOCKS_PER_GROUP) {
                    build(self, first..offsets.end.min(first + BLOCKS_PER_GROUP), &mut blocks);
                }
                blocks
            };
            let parts = thread::scope(|scope| {
                let spawn = |part| {
                    let builder = thread::Builder::new().name("costgraph-pack".into());
                    (part, builder.spawn_scoped(scope, move || build_part(part)))
                };
                let workers: Vec<_> = (1..thread_count).map(spawn).collect();
                let mut parts = vec![build_part(0)];
                // A part whose thread could not start is built on this one.
                parts.extend(workers.into_iter().map(|(part, worker)| {
                    worker.ok().and_then(|worker| worker.join().ok()).unwrap_or_else(|| build_part(part))
                }));
                parts
            });
            parts.into_iter().flatten().for_each(|block| self.push_block(block));
        }
    }
}

/// Adds `cost` to the entry of `costs` for the slot of `centre`.
#[inline]
pub(crate) fn add_to_slot(slots: &mut SlotMap, costs: &mut Vec<f64>, centre: CentreId, cost: f64) {
    match costs.get_mut(slots.get_or_insert(centre)) {
        Some(sum) => *sum += cost,
        None => costs.push(cost),
    }
}
