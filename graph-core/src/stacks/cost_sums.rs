//! The sums that call trees and call graphs both produce.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::StringId;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CostPair {
    pub own: f64,
    pub inclusive: f64,
    pub is_bound: bool,
}

/// Self and inclusive costs, indexed by a dense key.
#[derive(Debug, Default)]
pub(super) struct CostsByKey {
    pub by_key: Vec<CostPair>,
    pub total: f64,
}

impl CostsByKey {
    /// The entry for `key`, which is created if it is missing.
    pub fn get_mut(&mut self, key: u32) -> &mut CostPair {
        self.by_key.resize(self.by_key.len().max(key as usize + 1), CostPair::default());
        &mut self.by_key[key as usize]
    }
}

/// A function's self cost, and its callees.
pub(super) struct Callees<P> {
    pub own: f64,
    pub by_function: IndexMap<StringId, Callee<P>, RandomState>,
}

impl<P> Default for Callees<P> {
    fn default() -> Self {
        Self { own: 0.0, by_function: IndexMap::default() }
    }
}

impl<P> Callees<P> {
    pub fn add(&mut self, function: StringId, entry_point: P, cost: f64) {
        let callee = self.by_function.entry(function).or_insert(Callee { cost: 0.0, entry_points: Vec::new() });
        callee.cost += cost;
        callee.entry_points.push(entry_point);
    }

    pub fn sum_inclusive(&self) -> f64 {
        self.own + self.by_function.values().map(|callee| callee.cost).sum::<f64>()
    }
}

pub(super) struct Callee<P> {
    pub cost: f64,
    /// The tree nodes or graph vertices at which the cost enters the callee.
    pub entry_points: Vec<P>,
}
