//! A dense table of the few centres in one part of a sparse profile.

use super::YQuantizer;
use crate::{CentreId, Sample, profile::SlotMap};

/// Numbers the centres of some samples as *slots*, and sorts them by band.
#[derive(Debug, Default)]
pub(super) struct CentreTable {
    slots: SlotMap,
    /// The band and slot of each centre, in order of band.
    sorted: Vec<(u32, u32)>,
    cost_buffer: Vec<f64>,
    /// For each slot, where its centre was in the last sample that had it.
    sample_slots: Vec<usize>,
}

impl CentreTable {
    pub fn clear(&mut self) {
        self.slots.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.slots.centres().len()
    }

    #[inline]
    pub fn slot(&mut self, centre: CentreId) -> usize {
        self.slots.get_or_insert(centre)
    }

    #[inline]
    pub fn find_slot(&self, centre: CentreId) -> Option<usize> {
        self.slots.get(centre)
    }

    #[inline]
    pub fn add(&mut self, centres: &[CentreId]) {
        if self.slots.centres() != centres {
            centres.iter().for_each(|&centre| _ = self.slots.get_or_insert(centre));
        }
    }

    /// Adds `centres`, and appends the slot of each to `slots`. Returns whether those count up from 0.
    #[inline]
    pub fn push_slots(&mut self, centres: &[CentreId], slots: &mut Vec<u32>) -> bool {
        let is_in_slot_order = self.slots.centres() == centres;
        match is_in_slot_order {
            true => slots.extend(0..centres.len() as u32),
            false => slots.extend(centres.iter().map(|&centre| self.slot(centre) as u32)),
        }
        is_in_slot_order
    }

    /// Calls `apply` with each of `costs` and the entry of `row` for the slot of its centre. The loop
    /// vectorises when `centres` are in the order of the slots, as they usually are.
    #[inline]
    pub fn scatter<T>(&mut self, centres: &[CentreId], costs: &[f64], row: &mut [T], apply: impl Fn(&mut T, f64)) {
        if self.slots.centres() == centres {
            row.iter_mut().zip(costs).for_each(|(entry, &cost)| apply(entry, cost));
        } else {
            centres.iter().zip(costs).for_each(|(&centre, &cost)| apply(&mut row[self.slot(centre)], cost));
        }
    }

    /// Appends the height of each slot's line in `sample`.
    pub fn push_heights(&mut self, quantizer: YQuantizer, sample: &Sample<'_>, heights: &mut Vec<f32>) {
        let (start, to_height, mut buffer) =
            (heights.len(), quantizer.height_fn(), std::mem::take(&mut self.cost_buffer));
        heights.resize(start + self.len(), to_height(0.0));
        let costs = sample.slot_costs(&mut buffer);
        self.scatter(sample.slot_centres(), costs, &mut heights[start..], |height, cost| *height = to_height(cost));
        self.cost_buffer = buffer;
    }

    /// Like [`Self::push_heights`], for a table that has few of the centres of `sample`.
    pub fn push_selected_heights(&mut self, quantizer: YQuantizer, sample: &Sample<'_>, heights: &mut Vec<f32>) {
        let (centres, sample_centres, to_height) = (self.slots.centres(), sample.slot_centres(), quantizer.height_fn());
        self.sample_slots.resize(centres.len(), 0);
        let is_found = |(centre, &slot): (&CentreId, &usize)| sample_centres.get(slot) == Some(centre);
        if !centres.iter().zip(&self.sample_slots).all(is_found) {
            for (sample_slot, &centre) in sample_centres.iter().enumerate() {
                self.slots.get(centre).inspect(|&slot| self.sample_slots[slot] = sample_slot);
            }
        }
        let costs =
            centres.iter().zip(&self.sample_slots).map(|it| is_found(it).then(|| sample.cost_in_slot(*it.1))?);
        heights.extend(costs.map(|cost| to_height(cost.unwrap_or_default())));
    }

    /// Returns the band and slot of each centre, in order of band.
    pub fn sort_by_band(&mut self, bands: &[u32]) -> &[(u32, u32)] {
        let centres = self.slots.centres();
        let band_of = |slot: u32| bands[centres[slot as usize].index()];
        // The next part of a picture usually has the same centres.
        if self.sorted.len() != centres.len() || self.sorted.iter().any(|&(band, slot)| band != band_of(slot)) {
            self.sorted.clear();
            self.sorted.extend((0..centres.len() as u32).map(|slot| (band_of(slot), slot)));
            self.sorted.sort_unstable();
        }
        &self.sorted
    }
}
