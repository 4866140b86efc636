//! The costs of stacks in order of x, with an index that sums any range.
//!
//! The index is a binary pyramid over the list of entries. A block holds one sum for each distinct
//! stack in its entries, so a range takes a few blocks of each level instead of every entry:
//!
//! ```text
//! level 2  [               sums               ]
//! level 1  [      sums      ][      sums      ][      sums      ]
//! level 0  [ none  ][ sums  ][ none  ][ none  ][ sums  ][ sums  ][ none  ]
//! entries  ..................................................................
//! ```
//!
//! A block is stored only if it is much shorter than the two halves that it replaces. Where stacks
//! rarely repeat, the index therefore takes little memory, and its total is bounded by a geometric series.

use std::ops::Range;

use crate::Interval;

/// The index of a distinct stack that has had a cost.
pub(super) type StackId = u32;
type Entry = (StackId, f64);

/// The number of entries in a block of level 0.
const BLOCK_LEN: usize = 1024;
/// A block is stored if its length is at most this fraction of what a query would read without it.
const MAX_LENGTH_RATIO: f64 = 0.6;

#[derive(Clone, Debug, Default)]
pub(super) struct Timeline {
    /// The x of each sample, ascending, and the index of its first entry.
    samples: Vec<(f64, usize)>,
    /// The number of samples at the front that are dropped, but not yet removed.
    dropped_count: usize,
    entries: Vec<Entry>,
    levels: Vec<Vec<Option<Box<[Entry]>>>>,
}

impl Timeline {
    /// Adds a sample after all whose x is at most `x`. If `merges`, one with equal x is extended instead.
    pub fn insert(&mut self, x: f64, entries: impl IntoIterator<Item = Entry>, merges: bool) {
        let kept = &self.samples[self.dropped_count..];
        let is_newest = kept.last().is_none_or(|last| last.0 <= x);
        let kept_before = if is_newest { kept.len() } else { kept.partition_point(|sample| sample.0 <= x) };
        let is_merged = merges && kept_before > 0 && kept[kept_before - 1].0 == x;
        let index = self.dropped_count + kept_before;
        let (position, old_len) = (self.find_first_entry(index), self.entries.len());
        self.entries.extend(entries);
        if !is_newest {
            let added_count = self.entries.len() - old_len;
            self.entries[position..].rotate_right(added_count);
            self.samples[index..].iter_mut().for_each(|sample| sample.1 += added_count);
            for (level, blocks) in self.levels.iter_mut().enumerate() {
                blocks.truncate(position / (BLOCK_LEN << level));
            }
        }
        if !is_merged {
            self.samples.insert(index, (x, position));
        }
    }

    /// Drops the samples before `x`. They are removed once they are the majority, which resets the index.
    pub fn drop_before(&mut self, x: f64) {
        self.dropped_count += self.samples[self.dropped_count..].partition_point(|sample| sample.0 < x);
        if 2 * self.dropped_count > self.samples.len() {
            let entry_count = self.find_first_entry(self.dropped_count);
            self.entries.drain(..entry_count);
            self.samples.drain(..std::mem::take(&mut self.dropped_count));
            self.samples.iter_mut().for_each(|sample| sample.1 -= entry_count);
            self.levels.clear();
        }
    }

    pub fn last_x(&self) -> Option<f64> {
        self.samples[self.dropped_count..].last().map(|sample| sample.0)
    }

    /// The indices of the samples whose x is in `range`.
    pub fn find_samples(&self, range: Interval) -> Range<usize> {
        let kept = &self.samples[self.dropped_count..];
        let start = kept.partition_point(|sample| sample.0 < range.from);
        let end = kept.partition_point(|sample| sample.0 <= range.to).max(start);
        self.dropped_count + start..self.dropped_count + end
    }

    /// Adds the costs of `samples` to `sums`, which is indexed by stack. Returns the number of entries read.
    pub fn accumulate(&self, samples: Range<usize>, sums: &mut [f64]) -> usize {
        let (range, mut read_count) = (self.find_first_entry(samples.start)..self.find_first_entry(samples.end), 0);
        self.visit_cover(range, self.levels.len(), &mut |entries| {
            entries.iter().for_each(|&(stack, cost)| sums[stack as usize] += cost);
            read_count += entries.len();
        });
        read_count
    }

    /// Builds the blocks that new entries have completed. Every stack ID is below `stack_count`.
    pub fn extend_index(&mut self, stack_count: usize) {
        let (mut sums, mut stacks) = (Vec::<Option<f64>>::new(), Vec::new());
        let entry_count = self.entries.len();
        for level in (0..).take_while(|level| BLOCK_LEN << level <= entry_count) {
            self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
            let block_len = BLOCK_LEN << level;
            for index in self.levels[level].len()..entry_count / block_len {
                sums.resize(stack_count, None);
                let mut read_count = 0;
                self.visit_cover(index * block_len..(index + 1) * block_len, level, &mut |entries| {
                    for &(stack, cost) in entries {
                        *sums[stack as usize].get_or_insert_with(|| {
                            stacks.push(stack);
                            0.0
                        }) += cost;
                    }
                    read_count += entries.len();
                });
                let is_stored = stacks.len() as f64 <= MAX_LENGTH_RATIO * read_count as f64;
                if is_stored {
                    // A query then writes its sums in order of address.
                    stacks.sort_unstable();
                }
                let block = stacks.drain(..).map(|stack| (stack, sums[stack as usize].take().unwrap_or(0.0))).collect();
                self.levels[level].push(is_stored.then_some(block));
            }
        }
    }

    fn find_first_entry(&self, sample_index: usize) -> usize {
        self.samples.get(sample_index).map_or(self.entries.len(), |sample| sample.1)
    }

    /// Calls `visit` with entries and blocks of the lowest `level_count` levels that add up to the entries in `range`.
    fn visit_cover(
        &self,
        Range { mut start, end }: Range<usize>,
        level_count: usize,
        visit: &mut impl FnMut(&[Entry]),
    ) {
        while start < end {
            let block = (0..level_count).rev().find_map(|level| {
                let block_len = BLOCK_LEN << level;
                let fits = start.is_multiple_of(block_len) && start + block_len <= end;
                Some((self.levels[level].get(start / block_len).filter(|_| fits)?.as_deref()?, start + block_len))
            });
            let (entries, next) = block.unwrap_or_else(|| {
                let next = (start + 1).next_multiple_of(BLOCK_LEN).min(end);
                (&self.entries[start..next], next)
            });
            visit(entries);
            start = next;
        }
    }
}
