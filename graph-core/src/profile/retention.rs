//! Dropping old samples, and the centres and annotations that only they used.

use std::sync::Arc;

use super::{CentreId, Generation, Profile, SlotMap, storage::BLOCK_LEN};

/// Hosts keep the ids from [`Profile::intern`], so this many unused interned centres stay valid.
pub(super) const MAX_IDLE_CENTRES: usize = 1024;
/// Unused centres are looked for whenever this fraction of the kept samples has been replaced.
const SWEEPS_PER_HISTORY: usize = 16;

/// How much history a profile keeps. Old samples are dropped in blocks of 64, so slightly more is
/// kept. Centres, markers and extra lines are dropped with their last sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Retention {
    /// Everything.
    #[default]
    All,
    /// At least this many of the newest samples.
    Samples(usize),
    /// At least this much x, back from the newest sample.
    Span(f64),
}

/// Tracks which centres may have become unused.
#[derive(Debug, Default)]
pub(super) struct NameExpiry {
    /// One bit for each centre index.
    interned_bits: Arc<Vec<u64>>,
    /// The centres of dropped samples, in the order in which they were dropped.
    candidates: SlotMap,
    /// The index of the first sample that was kept at the last sweep.
    swept_start: usize,
}

impl NameExpiry {
    pub fn clone_interned(&self) -> Self {
        Self { interned_bits: self.interned_bits.clone(), ..Self::default() }
    }

    #[inline]
    fn is_interned(&self, centre: CentreId) -> bool {
        self.interned_bits.get(centre.index() / 64).is_some_and(|word| word >> (centre.index() % 64) & 1 != 0)
    }

    #[inline]
    pub fn mark_interned(&mut self, centre: CentreId) {
        if !self.is_interned(centre) {
            self.toggle_interned(centre);
        }
    }

    fn toggle_interned(&mut self, centre: CentreId) {
        let words = Arc::make_mut(&mut self.interned_bits);
        words.resize(words.len().max(centre.index() / 64 + 1), 0);
        words[centre.index() / 64] ^= 1 << (centre.index() % 64);
    }

    pub fn add_candidates(&mut self, centres: &[CentreId]) {
        centres.iter().for_each(|&centre| _ = self.candidates.get_or_insert(centre));
    }
}

impl Profile {
    /// Sets how much history is kept.
    pub fn with_retention(mut self, retention: Retention) -> Self {
        self.set_retention(retention);
        self
    }

    /// How much history is kept.
    pub fn retention(&self) -> Retention {
        self.retention
    }

    /// Sets how much history is kept, and drops what is now too old.
    pub fn set_retention(&mut self, retention: Retention) {
        self.retention = retention;
        self.lines.iter_mut().for_each(|line| line.set_retention(retention));
        self.annotations_revision = Generation::new();
        self.apply_retention();
        if let Some(receiver) = &self.receiver {
            receiver.set_retention(retention);
        }
    }

    /// Applies the limit if a block has been sealed since the end of the indices was `previous_end`.
    #[inline]
    pub(super) fn apply_retention_after(&mut self, previous_end: usize) {
        if previous_end.div_ceil(BLOCK_LEN) != self.indices().end.div_ceil(BLOCK_LEN) {
            self.apply_retention();
        }
    }

    fn apply_retention(&mut self) {
        let (indices, Some(last_x)) = (self.indices(), self.store.last_x()) else { return };
        let first_needed = match self.retention {
            Retention::All => return,
            Retention::Samples(count) => indices.end.saturating_sub(count),
            Retention::Span(span) => self.store.partition_point(|x| x < last_x - span).saturating_sub(1),
        };
        let start = first_needed.min(indices.end - 1) / BLOCK_LEN * BLOCK_LEN;
        if start <= indices.start {
            return;
        }
        self.store.visit_centres(indices.start..start, |centres| self.expiry.add_candidates(centres));
        self.store.drop_front(start);
        self.drop_expired_annotations();
        if start.abs_diff(self.expiry.swept_start) * SWEEPS_PER_HISTORY >= self.len() {
            self.drop_unused_centres();
        }
    }

    /// Drops the markers and ended lines that are older than the kept history.
    pub(super) fn drop_expired_annotations(&mut self) {
        let oldest_sample_x = self.sample_x(self.indices().start).filter(|_| self.indices().start > 0);
        // A profile of lines alone has no sample to go by.
        let oldest_line_x = || match self.retention {
            Retention::Span(span) if self.is_empty() => {
                self.lines.iter().filter_map(|line| line.store.last_x()).reduce(f64::max).map(|newest| newest - span)
            }
            _ => None,
        };
        if let Some(x) = oldest_sample_x.or_else(oldest_line_x) {
            self.drop_annotations_before(x);
        }
    }

    /// Drops the centres of dropped samples that no kept sample lists.
    pub(super) fn drop_unused_centres(&mut self) {
        let mut used = SlotMap::default();
        self.store.visit_centres(self.indices(), |centres| centres.iter().for_each(|&it| _ = used.get_or_insert(it)));
        let unused = self.expiry.candidates.centres().iter().filter(|&&centre| !used.contains(centre));
        let (mut idle, mut dropped): (Vec<_>, Vec<_>) = unused.partition(|&&centre| self.expiry.is_interned(centre));
        for centre in idle.drain(..idle.len().saturating_sub(MAX_IDLE_CENTRES)) {
            self.expiry.toggle_interned(centre);
            dropped.push(centre);
        }
        self.expiry.candidates.clear();
        self.expiry.add_candidates(&idle);
        self.expiry.swept_start = self.indices().start;
        dropped.sort_unstable();
        self.remove_centres(|centre| dropped.binary_search(&centre).is_ok());
    }

    /// Removes the centres that satisfy `is_removed`. No kept sample may list one.
    pub(super) fn remove_centres(&mut self, is_removed: impl Fn(CentreId) -> bool) {
        if self.centres().any(&is_removed) {
            Arc::make_mut(&mut self.names).remove_if(is_removed);
            self.names_revision = Generation::new();
        }
    }
}
