//! The values counted in one time interval.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Metric, Problems, expiry::remove_idle_levels, metric::PerMetric};
use crate::{Interval, Retention};

/// The maximum number of counters per metric. Values for further names are reported as
/// [`Problem::OverLimit`](super::Problem::OverLimit).
pub const MAX_COUNTERS: usize = 100_000;

/// The maximum number of distinct members in all sets together. Further members are reported as
/// [`Problem::OverLimit`](super::Problem::OverLimit).
pub const MAX_SET_MEMBERS: usize = 1_000_000;

/// The values counted in one time interval. Returned by [`Tally::close`](super::Tally::close).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CounterSlice {
    pub(crate) start: f64,
    pub(crate) end: f64,
    /// Each counter's name and its amount or level.
    pub(crate) values: PerMetric<Vec<(Arc<str>, f64)>>,
    /// The set members received. The store, which knows the earlier members, turns them into levels.
    pub(super) sets: Sets,
    /// Exact totals to assign after `values` have been added.
    pub(super) totals: Vec<(Metric, Arc<str>, f64)>,
    pub(super) title: Option<String>,
    pub(super) problems: Problems,
}

impl CounterSlice {
    pub(super) fn interval(&self) -> Interval {
        Interval { from: self.start, to: self.end }
    }
}

/// Named sets. Members are stored as 64-bit hashes: at [`MAX_SET_MEMBERS`], the probability of any
/// collision is below 10⁻⁷.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sets {
    by_name: HashMap<Arc<str>, Set>,
    member_count: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Set {
    members: HashSet<u64>,
    updated_at: f64,
}

impl Sets {
    /// Adds a member to the set `name` at time `now`. Returns `false` if that would exceed a limit.
    pub fn insert(&mut self, name: &str, member_hash: u64, now: f64) -> bool {
        let has_capacity = self.member_count < MAX_SET_MEMBERS;
        let can_add_set = has_capacity && self.by_name.len() < MAX_COUNTERS;
        let set = match self.by_name.get_mut(name) {
            Some(set) => set,
            None if can_add_set => self.by_name.entry(name.into()).or_default(),
            None => return false,
        };
        set.updated_at = now;
        if !has_capacity {
            return set.members.contains(&member_hash);
        }
        self.member_count += usize::from(set.members.insert(member_hash));
        true
    }

    /// See [`remove_idle_levels`].
    pub fn remove_idle(&mut self, retention: Retention, slice: &CounterSlice) {
        let removed = remove_idle_levels(&mut self.by_name, |set| set.updated_at, retention, slice.interval());
        self.member_count -= removed.iter().map(|set| set.members.len()).sum::<usize>();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &HashSet<u64>)> {
        self.by_name.iter().map(|(name, set)| (name, &set.members))
    }
}
