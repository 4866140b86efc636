//! Summaries of one sample's costs over ranges of bands, and their cache.
//!
//! A picture distinguishes a few hundred bands, however many centres there are. With a tree, a reader
//! skips the ranges of bands that it cannot distinguish, so only the first use of a sample reads all
//! of its costs.

use std::{array::from_fn, ops::Range, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::{
    CentreId, Generation, Profile, Sample,
    float::{max_non_nan, min_non_nan},
    profile::{BLOCK_LEN, Side},
};

/// log2 of the bands in a node of level 0, and of the children of a higher node.
pub(super) const GROUP_BITS: usize = 4;
pub(super) const FAN_OUT_BITS: usize = 2;
const ABSENT_SLOT: u32 = u32::MAX;
/// The limits of the cache. One frame's labels and legend read about 200 samples.
const MAX_CACHED_TREES: usize = 512;
const MAX_CACHED_BYTES: usize = 64 << 20;
/// Building the trees of a whole block takes about as long as building this many one by one.
const MIN_BLOCK_TREES: usize = 12;

/// From this many centres in a sample, stacks and rankings are faster with trees than without.
pub(crate) const MIN_TREE_CENTRES: usize = 2048;

/// Whether `sample` has at least `min_centres` centres, and so many of the `band_count` bands that building
/// its tree takes about as long as reading it.
pub(super) fn is_wide(sample: &Sample<'_>, band_count: usize, min_centres: usize) -> bool {
    sample.slot_centres().len() >= min_centres.max(band_count / 8)
}

/// The costs of a range of bands in one sample. An absent centre costs 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CostSummary {
    /// The magnitude of the sum on each side of zero.
    sums: [f64; 2],
    pub min: f64,
    pub max: f64,
}

impl CostSummary {
    const EMPTY: Self = Self { sums: [0.0; 2], min: f64::INFINITY, max: f64::NEG_INFINITY };

    #[inline]
    pub fn from_cost(cost: f64) -> Self {
        Self { sums: Side::BOTH.map(|side| side.magnitude(cost)), min: cost, max: cost }
    }

    #[inline]
    fn merge(self, other: Self) -> Self {
        Self {
            sums: [self.sums[0] + other.sums[0], self.sums[1] + other.sums[1]],
            min: min_non_nan(self.min, other.min),
            max: max_non_nan(self.max, other.max),
        }
    }

    /// The magnitude of the sum of the costs on `side`.
    #[inline]
    pub fn sum(&self, side: Side) -> f64 {
        self.sums[side as usize]
    }

    /// The largest magnitude of a cost on `side`.
    #[inline]
    pub fn peak(&self, side: Side) -> f64 {
        side.magnitude(if side == Side::Positive { self.max } else { self.min })
    }
}

/// The band of each centre, and the version of that order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BandOrder<'a> {
    /// By centre index.
    pub bands: &'a [u32],
    pub band_count: usize,
    pub generation: Generation,
}

impl BandOrder<'_> {
    /// The size of one tree. Its higher levels add a third to level 0.
    fn estimate_tree_bytes(&self) -> usize {
        size_of::<CostSummary>() * (self.band_count >> GROUP_BITS) * 4 / 3
    }
}

/// Maps between bands and the slots of one list of centres. Neighbouring samples usually share it.
#[derive(Debug)]
struct SlotIndex {
    order: Generation,
    centres: Box<[CentreId]>,
    slots_by_band: Box<[u32]>,
}

impl SlotIndex {
    fn new(centres: &[CentreId], order: BandOrder<'_>) -> Self {
        let mut slots_by_band = vec![ABSENT_SLOT; order.band_count.next_multiple_of(1 << GROUP_BITS)];
        for (slot, centre) in (0..).zip(centres) {
            if let Some(entry) = order.bands.get(centre.index()).and_then(|&band| slots_by_band.get_mut(band as usize))
            {
                *entry = slot;
            }
        }
        Self { order: order.generation, centres: centres.into(), slots_by_band: slots_by_band.into() }
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&*self.centres) + size_of_val(&*self.slots_by_band)
    }
}

/// A pyramid of [`CostSummary`]s over the bands of one sample.
#[derive(Debug)]
pub(super) struct BandTree {
    slots: Arc<SlotIndex>,
    /// The last level has one node.
    levels: Vec<Box<[CostSummary]>>,
}

impl BandTree {
    /// Builds the trees of `N` samples that have the same slots. `get_costs` returns the costs in a slot.
    fn build<const N: usize>(slots: &Arc<SlotIndex>, get_costs: impl Fn(usize) -> [f64; N]) -> [Self; N] {
        let groups = slots.slots_by_band.as_chunks::<{ 1 << GROUP_BITS }>().0;
        let mut nodes: [_; N] = from_fn(|_| Vec::with_capacity(groups.len()));
        for group in groups {
            // Each field has an array of its own, so that the loop vectorises.
            let start = if group.contains(&ABSENT_SLOT) { CostSummary::default() } else { CostSummary::EMPTY };
            let (mut sums, mut minima, mut maxima) = ([[0.0; N]; 2], [start.min; N], [start.max; N]);
            for costs in group.iter().filter(|&&slot| slot != ABSENT_SLOT).map(|&slot| get_costs(slot as usize)) {
                for (index, &cost) in costs.iter().enumerate() {
                    sums[0][index] += Side::Positive.magnitude(cost);
                    sums[1][index] += Side::Negative.magnitude(cost);
                    minima[index] = min_non_nan(minima[index], cost);
                    maxima[index] = max_non_nan(maxima[index], cost);
                }
            }
            for (index, nodes) in nodes.iter_mut().enumerate() {
                nodes.push(CostSummary {
                    sums: [sums[0][index], sums[1][index]],
                    min: minima[index],
                    max: maxima[index],
                });
            }
        }
        nodes.map(|nodes| Self::from_groups(nodes.into(), slots.clone()))
    }

    fn from_groups(groups: Box<[CostSummary]>, slots: Arc<SlotIndex>) -> Self {
        let merge_children = |children: &[CostSummary]| {
            let start = if children.len() == 1 << FAN_OUT_BITS { CostSummary::EMPTY } else { CostSummary::default() };
            children.iter().fold(start, |sum, &child| sum.merge(child))
        };
        let mut levels = vec![groups];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            levels.push(level.chunks(1 << FAN_OUT_BITS).map(merge_children).collect());
        }
        Self { slots, levels }
    }

    /// The node at `index` of `level`. Bands that were added after the tree was built cost 0.
    #[inline]
    pub fn get_node(&self, level: usize, index: usize) -> CostSummary {
        self.levels[level.min(self.levels.len() - 1)].get(index).copied().unwrap_or_default()
    }

    /// The cost of `band` in `sample`, which the tree must have been built from.
    #[inline]
    pub fn get_cost(&self, sample: &Sample<'_>, band: u32) -> f64 {
        let slot = self.slots.slots_by_band.get(band as usize).filter(|&&slot| slot != ABSENT_SLOT);
        slot.and_then(|&slot| sample.cost_in_slot(slot as usize)).unwrap_or_default()
    }
}

/// The revision of a profile, the generation of the band order, and the index of a sample.
type TreeKey = (Generation, Generation, usize);

#[derive(Debug)]
struct CachedTree {
    tree: Arc<BandTree>,
    size_bytes: usize,
    last_use: u64,
}

#[derive(Debug, Default)]
struct CacheState {
    trees: HashMap<TreeKey, CachedTree>,
    last_slots: Option<Arc<SlotIndex>>,
    size_bytes: usize,
    use_count: u64,
}

impl CacheState {
    fn get_tree(&mut self, key: TreeKey) -> Option<Arc<BandTree>> {
        self.use_count += 1;
        let cached = self.trees.get_mut(&key)?;
        cached.last_use = self.use_count;
        Some(cached.tree.clone())
    }

    fn insert(&mut self, key: TreeKey, tree: Arc<BandTree>) {
        let is_index_new = self.last_slots.replace(tree.slots.clone()).is_none_or(|it| !Arc::ptr_eq(&it, &tree.slots));
        let size_bytes = tree.levels.iter().map(|level| size_of_val(&**level)).sum::<usize>()
            + if is_index_new { tree.slots.size_bytes() } else { 0 };
        if self.trees.len() >= MAX_CACHED_TREES || self.size_bytes + size_bytes > MAX_CACHED_BYTES {
            self.evict_older_half();
        }
        self.use_count += 1;
        let replaced = self.trees.insert(key, CachedTree { tree, size_bytes, last_use: self.use_count });
        self.size_bytes = self.size_bytes + size_bytes - replaced.map_or(0, |cached| cached.size_bytes);
    }

    fn evict_older_half(&mut self) {
        let mut last_uses: Vec<_> = self.trees.values().map(|cached| cached.last_use).collect();
        last_uses.sort_unstable();
        let median = last_uses.get(last_uses.len() / 2).copied().unwrap_or_default();
        self.trees.retain(|_, cached| cached.last_use > median);
        self.size_bytes = self.trees.values().map(|cached| cached.size_bytes).sum();
    }
}

/// The trees of the samples that a graph has read most recently. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct BandTreeCache(Arc<Mutex<CacheState>>);

impl BandTreeCache {
    /// Builds the trees of the wide samples in and around `in_view`, as many as an eviction would keep. A call
    /// builds those of one block, from `next_index` on, and advances `next_index`. Returns whether none was left.
    pub fn preload(
        &self,
        profile: &Profile,
        order: BandOrder<'_>,
        in_view: &Range<usize>,
        next_index: &mut usize,
    ) -> bool {
        let max_count = (MAX_CACHED_BYTES / order.estimate_tree_bytes().max(1)).min(MAX_CACHED_TREES) / 2;
        let end = (in_view.end + max_count.saturating_sub(in_view.len()) / 2).min(profile.indices().end);
        let mut indices = (profile.store.clamp(end.saturating_sub(max_count).max(*next_index)..end))
            .filter(|&index| is_wide(&profile.store.sample(index), order.band_count, MIN_TREE_CENTRES))
            .peekable();
        let Some(&first_index) = indices.peek() else { return true };
        *next_index = (first_index + 1).next_multiple_of(BLOCK_LEN);
        self.load_trees(profile, order, &Vec::from_iter(indices.take_while(|index| index < next_index)));
        false
    }

    /// Returns the tree of each stored sample of `indices`.
    pub(super) fn load_trees(&self, profile: &Profile, order: BandOrder<'_>, indices: &[usize]) -> Vec<Arc<BandTree>> {
        let get_key = |index: usize| (profile.revision(), order.generation, index);
        let mut trees: Vec<_> = {
            let mut state = self.0.lock();
            indices.iter().map(|&index| state.get_tree(get_key(index))).collect()
        };
        let mut cost_buffer = Vec::new();
        for (position, &index) in indices.iter().enumerate() {
            if trees[position].is_some() {
                continue;
            }
            let (sample, block_start) = (profile.store.sample(index), index - index % BLOCK_LEN);
            let last_slots = self.0.lock().last_slots.clone();
            let slots = last_slots
                .filter(|slots| slots.order == order.generation && *slots.centres == *sample.slot_centres())
                .unwrap_or_else(|| Arc::new(SlotIndex::new(sample.slot_centres(), order)));
            let is_missing =
                |&(tree, other): &(&Option<_>, &usize)| tree.is_none() && other / BLOCK_LEN == index / BLOCK_LEN;
            let builds_block = trees.iter().zip(indices).filter(is_missing).count() >= MIN_BLOCK_TREES
                && BLOCK_LEN * order.estimate_tree_bytes() <= MAX_CACHED_BYTES / 2;
            let (first_index, built): (_, Vec<_>) = match sample.get_block_reader().filter(|_| builds_block) {
                Some(read_slot) => (block_start, BandTree::build(&slots, read_slot).into()),
                None => {
                    let costs = sample.slot_costs(&mut cost_buffer);
                    (index, BandTree::build(&slots, |slot| [costs[slot]]).into())
                }
            };
            let mut state = self.0.lock();
            for (index, tree) in (first_index..).zip(built.into_iter().map(Arc::new)) {
                trees.iter_mut().zip(indices).filter(|it| *it.1 == index).for_each(|it| *it.0 = Some(tree.clone()));
                state.insert(get_key(index), tree);
            }
        }
        trees.into_iter().flatten().collect()
    }
}
