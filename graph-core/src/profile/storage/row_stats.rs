//! The statistics that are stored for each sample.

use std::ops::Index;

use crate::float::max_non_nan;

/// One side of zero. Positive costs stack upwards and negative ones downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// Costs above zero.
    #[default]
    Positive,
    /// Costs below zero.
    Negative,
}

impl Side {
    /// Both sides, positive first.
    pub const BOTH: [Self; 2] = [Self::Positive, Self::Negative];

    /// 1 or -1.
    #[inline]
    pub fn sign(self) -> f64 {
        if self == Self::Positive { 1.0 } else { -1.0 }
    }

    /// The magnitude of `cost` if it lies on this side, otherwise 0.
    #[inline]
    pub fn magnitude(self, cost: f64) -> f64 {
        max_non_nan(0.0, cost * self.sign())
    }
}

/// A statistic of one side of a sample. It is a magnitude, so the extreme of a range is always a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowStat {
    /// The sum of the costs.
    Total(Side),
    /// The largest single cost.
    Peak(Side),
}

impl RowStat {
    pub const ALL: [Self; 4] = [
        Self::Total(Side::Positive),
        Self::Total(Side::Negative),
        Self::Peak(Side::Positive),
        Self::Peak(Side::Negative),
    ];

    /// The position in [`Self::ALL`].
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Total(side) => side as usize,
            Self::Peak(side) => 2 + side as usize,
        }
    }

    #[inline]
    pub fn side(self) -> Side {
        let (Self::Total(side) | Self::Peak(side)) = self;
        side
    }
}

/// A value for each [`RowStat`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowStats(pub [f64; 4]);

impl RowStats {
    #[inline]
    pub fn from_costs(costs: &[f64]) -> Self {
        let (mut totals, mut peaks) = ([0.0; 2], [0.0; 2]);
        for &cost in costs {
            for (index, side) in Side::BOTH.into_iter().enumerate() {
                totals[index] += side.magnitude(cost);
                peaks[index] = max_non_nan(peaks[index], side.magnitude(cost));
            }
        }
        Self([totals[0], totals[1], peaks[0], peaks[1]])
    }

    #[inline]
    pub fn has_negative(&self) -> bool {
        self[RowStat::Peak(Side::Negative)] > 0.0
    }

    /// The sum of all costs, with their signs.
    #[inline]
    pub fn net_total(&self) -> f64 {
        self[RowStat::Total(Side::Positive)] - self[RowStat::Total(Side::Negative)]
    }
}

impl Index<RowStat> for RowStats {
    type Output = f64;

    #[inline]
    fn index(&self, stat: RowStat) -> &f64 {
        &self.0[stat.index()]
    }
}
