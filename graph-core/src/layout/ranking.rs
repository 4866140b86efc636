//! Ranks the centres in view by size, for the legend.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{
    CentreId, Generation, Interval, Profile,
    columns::{BandReader, MIN_TREE_CENTRES, Series, has_wide_sample},
    profile::{Side, SlotMap},
};

/// The most samples that are read, so that the cost does not grow with the history.
const MAX_PROBES: usize = 32;
/// With at most this many centres, those that no probe lists are ranked too.
const MAX_COMPLETE_RANKING: usize = 80;

#[derive(Clone, Copy, Debug)]
struct Entry {
    centre: CentreId,
    /// The sum of the magnitudes of its costs in the probes, and the sum of the costs.
    size: f64,
    sum: f64,
}

impl Entry {
    fn new(centre: CentreId, cost: f64) -> Self {
        Self { centre, size: cost.abs(), sum: cost }
    }

    fn add(&mut self, cost: f64) {
        self.size += cost.abs();
        self.sum += cost;
    }
}

#[derive(Debug, Default)]
pub(super) struct Ranking {
    /// The centres with their sizes in view. The first `sorted_len` are the largest, in order.
    entries: Vec<Entry>,
    sorted_len: usize,
    /// If `entries` lack smaller centres: how many of the largest they have.
    partial_len: Option<usize>,
    /// The profile's revision, names revision and number of centres when `entries` were computed.
    key: Option<(Generation, Generation, usize)>,
    /// The indices of the samples that were read.
    probes: Vec<usize>,
    slots: SlotMap,
    cost_buffer: Vec<f64>,
    reader: BandReader,
}

impl Ranking {
    /// The number of centres in view, or an upper bound if there are thousands.
    pub fn len(&self) -> usize {
        self.partial_len.and(self.key).map_or(self.entries.len(), |(.., centre_count)| centre_count)
    }

    /// Sums the costs of a few samples in `x_range`. Their indices are multiples of a power of two, so
    /// the ranking is steady while the view moves. At least the largest `count` centres are ranked.
    pub fn update(&mut self, series: &Series<'_>, x_range: Interval, count: usize) {
        let profile = series.profile;
        let in_view = profile.range(x_range.from, x_range.to);
        let stride = (in_view.len() / MAX_PROBES + 1).next_power_of_two();
        let aligned = (in_view.start.saturating_sub(1).next_multiple_of(stride)..=in_view.end).step_by(stride);
        let probes = aligned.filter(|index| profile.indices().contains(index)).chain(profile.find_peak_index(in_view));
        let key = Some((profile.revision(), profile.names_revision(), profile.centre_count()));
        if std::mem::replace(&mut self.key, key) == key
            && self.partial_len.is_none_or(|len| count <= len)
            && probes.clone().eq(self.probes.iter().copied())
        {
            return;
        }
        self.probes.clear();
        self.probes.extend(probes);
        self.entries.clear();
        (self.sorted_len, self.partial_len) = (0, None);
        match has_wide_sample(series, self.probes.iter().copied(), MIN_TREE_CENTRES) {
            true => self.read_largest_centres(series, count.max(1)),
            false => self.read_all_centres(profile),
        }
    }

    /// Skips each range of bands in which no centre can be among the largest `count`.
    fn read_largest_centres(&mut self, series: &Series<'_>, count: usize) {
        // The bit patterns of positive floats have the same order as their values.
        let mut largest_sizes = BinaryHeap::<Reverse<u64>>::new();
        self.reader.visit_ranges(series, self.probes.iter().copied(), |bands, summaries| {
            let size: f64 = summaries.iter().map(|it| it.peak(Side::Positive).max(it.peak(Side::Negative))).sum();
            let threshold = largest_sizes.peek().filter(|_| largest_sizes.len() == count);
            let is_larger = size > threshold.map_or(0.0, |&Reverse(bits)| f64::from_bits(bits));
            if is_larger && bands.is_single() {
                let sum = summaries.iter().map(|summary| summary.max).sum();
                self.entries.push(Entry { centre: series.centres[bands.first as usize], size, sum });
                largest_sizes.push(Reverse(size.to_bits()));
                if largest_sizes.len() > count {
                    largest_sizes.pop();
                }
            }
            is_larger
        });
        self.partial_len = (largest_sizes.len() == count).then_some(count);
    }

    fn read_all_centres(&mut self, profile: &Profile) {
        if profile.centre_count() <= MAX_COMPLETE_RANKING {
            self.entries.extend(profile.centres().map(|centre| Entry::new(centre, 0.0)));
            profile.centres().for_each(|centre| _ = self.slots.get_or_insert(centre));
        }
        for sample in self.probes.iter().filter_map(|&index| profile.sample(index)) {
            let (centres, costs) = (sample.slot_centres(), sample.slot_costs(&mut self.cost_buffer));
            if centres == self.slots.centres() {
                self.entries.iter_mut().zip(costs).for_each(|(entry, &cost)| entry.add(cost));
                continue;
            }
            for (&centre, &cost) in centres.iter().zip(costs) {
                match self.entries.get_mut(self.slots.get_or_insert(centre)) {
                    Some(entry) => entry.add(cost),
                    None => self.entries.push(Entry::new(centre, cost)),
                }
            }
        }
        self.slots.clear();
        if profile.centre_count() > MAX_COMPLETE_RANKING {
            self.entries.retain(|entry| entry.size > 0.0);
        }
    }

    /// Up to `count` centres in descending order of size, after skipping at most `skip_count`. Each has the
    /// side of zero on which it mostly is in view.
    pub fn select(&mut self, skip_count: usize, count: usize) -> impl Iterator<Item = (CentreId, Side)> {
        let compare = |a: &Entry, b: &Entry| b.size.total_cmp(&a.size).then(a.centre.cmp(&b.centre));
        let end = skip_count.saturating_add(count).min(self.entries.len());
        if end > self.sorted_len {
            if end < self.entries.len() {
                self.entries.select_nth_unstable_by(end, compare);
            }
            self.entries[..end].sort_unstable_by(compare);
            self.sorted_len = end;
        }
        self.entries[end.saturating_sub(count)..end]
            .iter()
            .map(|entry| (entry.centre, if entry.sum < 0.0 { Side::Negative } else { Side::Positive }))
    }
}
