//! Reads a few samples side by side in order of band, skipping the ranges of bands that do not matter.

use std::sync::Arc;

use super::{
    Series,
    band_tree::{BandTree, CostSummary, FAN_OUT_BITS, GROUP_BITS, MIN_TREE_CENTRES, is_wide},
    table::CentreTable,
};
use crate::Sample;

/// A range of neighbouring bands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BandRange {
    /// The band nearest to zero.
    pub first: u32,
    /// The band farthest from zero.
    pub last: u32,
}

impl BandRange {
    pub(crate) fn single(band: u32) -> Self {
        Self { first: band, last: band }
    }

    pub(crate) fn is_single(self) -> bool {
        self.first == self.last
    }
}

/// Whether one of the samples at `indices` [is wide](is_wide).
pub(crate) fn has_wide_sample(
    series: &Series<'_>,
    indices: impl IntoIterator<Item = usize>,
    min_centres: usize,
) -> bool {
    let (band_count, store) = (series.centres.len(), &series.profile.store);
    band_count >= min_centres && indices.into_iter().any(|index| is_wide(&store.sample(index), band_count, min_centres))
}

/// Scratch space for reading. Reuse one value.
#[derive(Debug, Default)]
pub(crate) struct BandReader {
    summaries: Vec<CostSummary>,
    cost_buffer: Vec<f64>,
    /// The centres of samples that have no trees, and their costs by sample, then slot.
    table: CentreTable,
    costs: Vec<f64>,
}

impl BandReader {
    /// Calls `should_split` with ranges of bands, in order, and with their summary in each of the samples
    /// at `indices`. If it returns `true` for a range of several bands, the parts of that range follow.
    pub fn visit_ranges(
        &mut self,
        series: &Series<'_>,
        indices: impl IntoIterator<Item = usize>,
        mut should_split: impl FnMut(BandRange, &[CostSummary]) -> bool,
    ) {
        let indices = Vec::from_iter(indices);
        let trees = series.trees.load_trees(series.profile, series.band_order(), &indices);
        let samples: Vec<_> = indices.iter().map(|&index| series.profile.store.sample(index)).zip(trees).collect();
        let band_count = series.centres.len();
        let root_level =
            (band_count.next_power_of_two().ilog2() as usize).saturating_sub(GROUP_BITS).div_ceil(FAN_OUT_BITS);
        TreeWalk { samples: &samples, band_count, summaries: &mut self.summaries }.visit_node(
            root_level,
            0,
            &mut should_split,
        );
    }

    /// Like [`Self::visit_ranges`], but builds no trees for samples with few centres. Their bands are
    /// then visited one by one.
    pub fn visit_bands(
        &mut self,
        series: &Series<'_>,
        indices: [usize; 2],
        mut should_split: impl FnMut(BandRange, &[CostSummary]) -> bool,
    ) {
        if has_wide_sample(series, indices, MIN_TREE_CENTRES) {
            return self.visit_ranges(series, indices, should_split);
        }
        let samples = indices.map(|index| series.profile.store.sample(index));
        self.table.clear();
        samples.iter().for_each(|sample| self.table.add(sample.slot_centres()));
        let slot_count = self.table.len();
        self.costs.clear();
        self.costs.resize(samples.len() * slot_count, 0.0);
        for (sample, row) in samples.iter().zip(self.costs.chunks_mut(slot_count.max(1))) {
            let costs = sample.slot_costs(&mut self.cost_buffer);
            self.table.scatter(sample.slot_centres(), costs, row, |entry, cost| *entry = cost);
        }
        for &(band, slot) in self.table.sort_by_band(series.bands) {
            let summaries = [0, slot_count].map(|start| CostSummary::from_cost(self.costs[start + slot as usize]));
            should_split(BandRange::single(band), &summaries);
        }
    }
}

struct TreeWalk<'a> {
    samples: &'a [(Sample<'a>, Arc<BandTree>)],
    band_count: usize,
    summaries: &'a mut Vec<CostSummary>,
}

impl TreeWalk<'_> {
    fn visit_node(
        &mut self,
        level: usize,
        index: usize,
        should_split: &mut impl FnMut(BandRange, &[CostSummary]) -> bool,
    ) {
        let bits = GROUP_BITS + FAN_OUT_BITS * level;
        let bands = (index << bits) as u32..self.band_count.min((index + 1) << bits) as u32;
        // A range of one band is visited only as that band.
        if bands.len() > 1 {
            self.summaries.clear();
            self.summaries.extend(self.samples.iter().map(|(_, tree)| tree.get_node(level, index)));
            if !should_split(BandRange { first: bands.start, last: bands.end - 1 }, self.summaries) {
                return;
            }
        }
        if level > 0 && bands.len() > 1 {
            let children = index << FAN_OUT_BITS..(index + 1) << FAN_OUT_BITS;
            return children.for_each(|child| self.visit_node(level - 1, child, should_split));
        }
        for band in bands {
            let costs = self.samples.iter().map(|(sample, tree)| tree.get_cost(sample, band));
            self.summaries.clear();
            self.summaries.extend(costs.map(CostSummary::from_cost));
            should_split(BandRange::single(band), self.summaries);
        }
    }
}
