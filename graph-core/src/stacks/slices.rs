//! The costs of each sample, by metric and call path.

use std::{ops::Range, sync::Arc};

use crate::profile::SharedDeque;

/// Costs keyed by [`CallTree`](super::CallTree) node or [`Pairs`](super::Pairs) site. Costs may be negative, and keys
/// may repeat.
pub(crate) type Costs = Vec<(u32, f64)>;

/// Whether a slice has data for a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// The slice is a sample of the metric.
    Measured,
    /// The metric is measured in other slices.
    Skipped,
    /// The slice is a gap in the metric.
    Missing,
}

/// The costs from which one sample of the profile is computed.
#[derive(Clone, Debug)]
pub(crate) struct CostSlice {
    pub x: f64,
    /// Indexed by metric. A metric past the end has no costs.
    pub costs: Arc<Vec<Costs>>,
    /// Indexed by metric. A metric past the end is missing. `None` means that every metric is measured.
    pub presence: Option<Arc<[Presence]>>,
    /// Whether the distribution over call paths is estimated rather than measured.
    pub is_estimated: bool,
}

impl CostSlice {
    pub fn new(x: f64, costs: Vec<Costs>) -> Self {
        Self { x, costs: Arc::new(costs), presence: None, is_estimated: false }
    }

    pub fn costs(&self, metric: usize) -> &[(u32, f64)] {
        self.costs.get(metric).map_or(&[], Vec::as_slice)
    }

    pub fn presence(&self, metric: usize) -> Presence {
        self.presence.as_ref().map_or(Presence::Measured, |all| all.get(metric).copied().unwrap_or(Presence::Missing))
    }

    pub fn is_measured(&self, metric: usize) -> bool {
        self.presence(metric) == Presence::Measured
    }
}

/// A sequence of slices. Appending to it does not copy the slices that a clone shares, and a slice keeps its index
/// when older ones are dropped.
#[derive(Clone, Debug, Default)]
pub(crate) struct SliceList(SharedDeque<CostSlice, 128>);

impl SliceList {
    pub fn indices(&self) -> Range<usize> {
        self.0.indices()
    }

    pub fn get(&self, index: usize) -> Option<&CostSlice> {
        self.0.get(index)
    }

    /// The kept slices of a range of indices.
    pub fn range(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = &CostSlice> + Clone {
        let kept = self.indices();
        (range.start.max(kept.start)..range.end.min(kept.end)).filter_map(|index| self.get(index))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &CostSlice> + Clone {
        self.range(self.indices())
    }

    pub fn push_back(&mut self, slice: CostSlice) {
        self.0.push(self.indices().end, slice);
    }

    /// Drops the slices before `x`, but never the last one, whose index the next slice continues from.
    pub fn drop_before(&mut self, x: f64) {
        let Range { start, end } = self.indices();
        let dropped_count = self.range(start..end.saturating_sub(1)).take_while(|slice| slice.x < x).count();
        self.0.retain(start + dropped_count..end);
    }

    /// Replaces each key of each slice's costs with `map_key(key)`.
    pub fn remap_keys(&mut self, mut map_key: impl FnMut(u32) -> u32) {
        for index in self.indices() {
            let costs = self.0.get_mut(index).into_iter().flat_map(|slice| Arc::make_mut(&mut slice.costs));
            costs.flatten().for_each(|(key, _)| *key = map_key(*key));
        }
    }
}

impl FromIterator<CostSlice> for SliceList {
    fn from_iter<I: IntoIterator<Item = CostSlice>>(slices: I) -> Self {
        let mut list = Self::default();
        slices.into_iter().for_each(|slice| list.push_back(slice));
        list
    }
}
