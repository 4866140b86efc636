//! Dense numbering of the centres that one operation visits.

use super::CentreId;

const UNASSIGNED: u32 = u32::MAX;

/// Numbers centres from 0 in order of first use. [`clear`](Self::clear) is linear in the centres
/// used, so an operation on 200 centres stays cheap in a profile of 50,000.
#[derive(Clone, Debug, Default)]
pub(crate) struct SlotMap {
    slots_by_centre: Vec<u32>,
    centres: Vec<CentreId>,
}

impl SlotMap {
    /// Returns the slot of `centre`, assigning the next one if it has none.
    #[inline]
    pub fn get_or_insert(&mut self, centre: CentreId) -> usize {
        if centre.index() >= self.slots_by_centre.len() {
            self.slots_by_centre.resize(centre.index() + 1, UNASSIGNED);
        }
        let slot = &mut self.slots_by_centre[centre.index()];
        if *slot == UNASSIGNED {
            *slot = self.centres.len() as u32;
            self.centres.push(centre);
        }
        *slot as usize
    }

    /// The slot of `centre`, if it has one.
    #[inline]
    pub fn get(&self, centre: CentreId) -> Option<usize> {
        self.slots_by_centre.get(centre.index()).filter(|&&slot| slot != UNASSIGNED).map(|&slot| slot as usize)
    }

    /// Whether `centre` has a slot.
    #[inline]
    pub fn contains(&self, centre: CentreId) -> bool {
        self.get(centre).is_some()
    }

    /// The centres, indexed by slot.
    #[inline]
    pub fn centres(&self) -> &[CentreId] {
        &self.centres
    }

    pub fn clear(&mut self) {
        for centre in self.centres.drain(..) {
            self.slots_by_centre[centre.index()] = UNASSIGNED;
        }
    }
}
