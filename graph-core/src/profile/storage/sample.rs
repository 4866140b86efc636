//! A view of one stored sample.

use std::fmt;

use super::{block::Block, packed_table::ColumnValues, row_stats::Side};
use crate::profile::CentreId;

#[cfg(test)]
thread_local!(static READ_COST_COUNT: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// Returns the number of costs that this thread has read from samples since the last call.
#[cfg(test)]
pub(crate) fn take_read_cost_count() -> usize {
    READ_COST_COUNT.take()
}

/// Where the costs of a sample are stored.
#[derive(Clone, Copy)]
pub(super) enum SampleCosts<'a> {
    Open(&'a [f64]),
    Packed(&'a Block, usize),
}

/// One measurement: an x value and the costs of the centres present in it.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    /// When, or where, it was taken.
    pub x: f64,
    /// The sum of its positive costs: the height of the stack.
    pub total: f64,
    /// The sum of its negative costs, or 0 if it has none.
    pub negative_total: f64,
    /// For a packed sample, all centres of its block.
    pub(super) centres: &'a [CentreId],
    pub(super) costs: SampleCosts<'a>,
}

impl<'a> Sample<'a> {
    /// Each centre present, once and in no particular order, with its cost.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (CentreId, f64)> + Clone + use<'a> {
        SampleIter { sample: *self, slot: 0 }
    }

    /// The number of centres present.
    pub fn len(&self) -> usize {
        match self.costs {
            SampleCosts::Open(costs) => costs.len(),
            SampleCosts::Packed(block, row) => {
                (0..self.centres.len()).filter(|&slot| block.presence(slot) >> row & 1 != 0).count()
            }
        }
    }

    /// Whether no centre is present.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The cost of `centre`, or 0 if it is absent. Linear in the number of centres.
    pub fn cost(&self, centre: CentreId) -> f64 {
        let slot = self.centres.iter().position(|&other| other == centre);
        slot.and_then(|slot| self.cost_in_slot(slot)).unwrap_or(0.0)
    }

    /// The magnitude of the total on one side of zero.
    #[inline]
    pub fn side_total(&self, side: Side) -> f64 {
        if side == Side::Positive { self.total } else { self.negative_total.abs() }
    }

    /// The sum of the magnitudes of all costs, of which percentages are shares.
    #[inline]
    pub fn absolute_total(&self) -> f64 {
        self.total - self.negative_total
    }

    /// A superset of the centres present. Neighbouring samples usually have the same one.
    #[inline]
    pub(crate) fn slot_centres(&self) -> &'a [CentreId] {
        self.centres
    }

    /// The cost of each of [`Self::slot_centres`], with 0 for an absent one. Decodes into `buffer` if needed.
    #[inline]
    pub(crate) fn slot_costs<'b>(&self, buffer: &'b mut Vec<f64>) -> &'b [f64]
    where
        'a: 'b,
    {
        #[cfg(test)]
        READ_COST_COUNT.set(READ_COST_COUNT.get() + self.centres.len());
        match self.costs {
            SampleCosts::Open(costs) => costs,
            SampleCosts::Packed(block, row) => {
                buffer.clear();
                block.push_row(row, buffer);
                buffer
            }
        }
    }

    /// If the sample is in a sealed block, returns a function from a slot to its cost in each row of that block.
    pub(crate) fn get_block_reader(&self) -> Option<impl Fn(usize) -> ColumnValues + use<'a>> {
        let SampleCosts::Packed(block, _) = self.costs else { return None };
        Some(|slot| {
            #[cfg(test)]
            READ_COST_COUNT.set(READ_COST_COUNT.get() + super::BLOCK_LEN);
            block.costs(slot)
        })
    }

    #[inline(always)]
    pub(crate) fn cost_in_slot(&self, slot: usize) -> Option<f64> {
        #[cfg(test)]
        READ_COST_COUNT.set(READ_COST_COUNT.get() + 1);
        match self.costs {
            SampleCosts::Open(costs) => Some(costs[slot]),
            SampleCosts::Packed(block, row) => block.cost(slot, row),
        }
    }
}

/// With `filter_map`, the decoder is not inlined into the caller's loop.
#[derive(Clone)]
struct SampleIter<'a> {
    sample: Sample<'a>,
    slot: usize,
}

impl Iterator for SampleIter<'_> {
    type Item = (CentreId, f64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let centre = *self.sample.centres.get(self.slot)?;
            self.slot += 1;
            if let Some(cost) = self.sample.cost_in_slot(self.slot - 1) {
                return Some((centre, cost));
            }
        }
    }
}

/// Samples are equal if they have the same x and the same cost for each centre.
impl PartialEq for Sample<'_> {
    fn eq(&self, other: &Self) -> bool {
        let [own_costs, other_costs] = [self, other].map(|sample| {
            let mut costs: Vec<_> = sample.iter().collect();
            costs.sort_unstable_by_key(|&(centre, _)| centre);
            costs
        });
        self.x == other.x && own_costs == other_costs
    }
}

impl fmt::Debug for Sample<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sample").field("x", &self.x).field("costs", &self.iter().collect::<Vec<_>>()).finish()
    }
}
