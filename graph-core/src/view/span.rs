//! The x range of a view.

use std::ops::Range;

use crate::{Interval, MAX_VALUE, Profile};

/// The x range of a view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Span {
    /// The whole profile, as it grows.
    #[default]
    All,
    /// A window of this length that ends at the newest sample, and scrolls as the profile grows.
    Last(f64),
    /// A fixed range. An infinite end stands for that end of the profile.
    Range {
        /// The left edge.
        from: f64,
        /// The right edge.
        to: f64,
    },
}

impl From<Interval> for Span {
    fn from(Interval { from, to }: Interval) -> Self {
        Self::Range { from, to }
    }
}

impl Span {
    /// The range between two ends, either of which may be open.
    pub fn between(from: Option<f64>, to: Option<f64>) -> Self {
        match (from, to) {
            (None, None) => Self::All,
            _ => Self::Range { from: from.unwrap_or(f64::NEG_INFINITY), to: to.unwrap_or(f64::INFINITY) },
        }
    }

    /// The indices of the samples of `profile` that lie in the span.
    pub fn samples(self, profile: &Profile) -> Range<usize> {
        let Interval { from, to } = self.bounds(profile);
        profile.range(from, to)
    }

    /// The least and greatest x in the span, which may be infinite.
    pub(crate) fn bounds(self, profile: &Profile) -> Interval {
        match self {
            Self::All => Interval::EVERYTHING,
            Self::Last(length) => {
                Interval::new(profile.last().map_or(0.0, |last| last.x) - length.abs(), f64::INFINITY)
            }
            Self::Range { from, to } => Interval::new(from.min(to), from.max(to)),
        }
    }

    /// Whether the right edge moves with the newest sample.
    pub fn follows(&self) -> bool {
        !matches!(self, Self::Range { to, .. } if to.is_finite())
    }

    /// The finite range to draw for a profile that covers `extent`. Its length is never 0.
    pub(crate) fn resolve(self, extent: Interval) -> Interval {
        let finite_or = |x: f64, default| if x.abs() <= MAX_VALUE { x } else { default };
        let (from, to) = match self {
            Self::All => (extent.from, extent.to),
            Self::Last(length) => (finite_or(extent.to - length.abs(), extent.from), extent.to),
            Self::Range { from, to } => (
                finite_or(from, extent.from.min(finite_or(to, extent.from))),
                finite_or(to, extent.to.max(finite_or(from, extent.to))),
            ),
        };
        let range = Interval::new(from.min(to), from.max(to));
        let min_length = if from == to { min_span_length(range).max(1.0) } else { min_span_length(range) };
        let padding = (min_length - range.length()).max(0.0) / 2.0;
        Interval::new(range.from - padding, range.to + padding)
    }
}

/// The shortest range near `range` that can be drawn steadily: a few hundred distinct floats.
pub(crate) fn min_span_length(range: Interval) -> f64 {
    (range.from.abs().max(range.to.abs()) * 2f64.powi(-44)).max(1.0 / MAX_VALUE)
}
