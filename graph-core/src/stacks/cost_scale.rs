//! Shares and display values of costs.

use std::fmt;

use crate::Unit;

/// Converts costs that were summed over a range into shares and display values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CostScale {
    unit: Unit,
    total: f64,
    sample_count: usize,
}

impl CostScale {
    /// Tables summarise the rows below this share in one line.
    pub const MIN_SIGNIFICANT_SHARE: f64 = 0.001;

    /// A scale for costs in `unit` that add up to `total`. They are displayed divided by `sample_count`.
    pub fn new(unit: Unit, total: f64, sample_count: usize) -> Self {
        Self { unit, total, sample_count }
    }

    /// The share of the magnitude of `cost` in the total, from 0 to 1.
    pub fn share(&self, cost: f64) -> f64 {
        if self.total > 0.0 { (cost.abs() / self.total).min(1.0) } else { 0.0 }
    }

    /// Whether `cost` reaches [`Self::MIN_SIGNIFICANT_SHARE`].
    pub fn is_significant(&self, cost: f64) -> bool {
        self.share(cost) >= Self::MIN_SIGNIFICANT_SHARE
    }

    /// Whether costs are displayed as means over several samples. That applies to levels and to the
    /// runs of a trend, whose sums are meaningless.
    pub fn is_mean(&self) -> bool {
        self.sample_count > 1
    }

    /// Formats `cost` with its unit.
    pub fn display(&self, cost: f64) -> impl fmt::Display {
        self.unit.display(cost / self.sample_count.max(1) as f64)
    }
}
