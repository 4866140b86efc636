//! Columns, and the samples in them.

use std::ops::Range;

use crate::{Kind, Profile, Sample, profile::Side};

/// The fraction of its unit of x that the bar of a run fills.
pub(crate) const RUN_WIDTH: f64 = 0.8;

/// How neighbouring samples are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Join {
    /// By a straight line.
    #[default]
    Line,
    /// Each holds until the next.
    Step,
    /// Not at all: each is a bar of its own.
    Bar,
}

impl Join {
    pub(crate) fn for_profile(profile: &Profile) -> Self {
        match profile.meta.kind {
            // Levels that all have the same x would have no width.
            Kind::Levels if profile.extent().is_some_and(|(first, last)| first == last) => Self::Bar,
            Kind::Levels => Self::Line,
            Kind::Amounts => Self::Step,
            Kind::Runs => Self::Bar,
        }
    }

    /// The x at which the picture of the sample at `index` ends.
    pub fn end_x(self, profile: &Profile, index: usize) -> f64 {
        let Some(x) = profile.sample_x(index) else { return 0.0 };
        let (store, next_x) = (&profile.store, profile.sample_x(index + 1).unwrap_or(f64::INFINITY));
        match self {
            Self::Line => x,
            Self::Bar => next_x.min(x + RUN_WIDTH),
            Self::Step if store.is_joined_to_previous(index + 1) => next_x,
            // A step with no successor is as long as the one before it.
            Self::Step if store.is_joined_to_previous(index) => next_x.min(x + (x - store.x(index - 1))),
            Self::Step if profile.len() == 1 => x + 1.0,
            Self::Step => x,
        }
    }
}

/// A point on the straight line from one sample to another, both given by index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SampleInterpolation {
    /// The sample at fraction 0.
    pub from: usize,
    /// The sample at fraction 1.
    pub to: usize,
    /// The position of the point on the line, from 0 to 1.
    pub fraction: f64,
}

impl SampleInterpolation {
    /// Exactly the sample at `index`.
    pub fn sample(index: usize) -> Self {
        Self { from: index, to: index, fraction: 0.0 }
    }

    /// The index of the nearer sample.
    pub fn nearest(self) -> usize {
        if self.fraction > 0.5 { self.to } else { self.from }
    }

    /// The indices of the samples that contribute, each with its weight.
    #[inline]
    pub(crate) fn weights(self) -> impl Iterator<Item = (usize, f64)> {
        [(self.from, 1.0 - self.fraction), (self.to, self.fraction)].into_iter().filter(|&(_, weight)| weight > 0.0)
    }

    /// The samples that contribute, each with its weight.
    #[inline]
    pub(crate) fn weighted_samples(self, profile: &Profile) -> impl Iterator<Item = (Sample<'_>, f64)> {
        self.weights().filter_map(|(index, weight)| Some((profile.sample(index)?, weight)))
    }
}

/// Divides x into columns whose width is a power of two, aligned to x = 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    /// The base-2 logarithm of the width of a column.
    pub level: i32,
    /// How samples are joined.
    pub join: Join,
}

impl Grid {
    /// The first sample of levels is extended to the left by this many columns, so that it reaches
    /// the side of a plot that starts with it.
    const LEAD_IN_COLUMNS: i64 = 2;

    /// The columns per unit of x. Multiplying by a power of two is exact.
    #[inline]
    fn density(&self) -> f64 {
        f64::from_bits(((1023 - self.level.clamp(-1000, 1000)) as u64) << 52)
    }

    /// The column that contains `x`, clamped so that differences between columns cannot overflow.
    #[inline]
    pub fn column(&self, x: f64) -> i64 {
        const MAX_COLUMN: i64 = 1 << 61;
        ((x * self.density()).floor() as i64).clamp(-MAX_COLUMN, MAX_COLUMN)
    }

    /// The distance of `x` from the left border of `column`, in columns.
    #[inline]
    pub fn offset(&self, x: f64, column: i64) -> f64 {
        // A large `column` is not exact as a float, so the rounding error is added separately.
        let rounded = column as f64;
        x * self.density() - rounded + (rounded as i64 - column) as f64
    }

    /// The x that lies `offset` columns right of the left border of `column`.
    pub fn x(&self, column: i64, offset: f64) -> f64 {
        (column as f64 + offset) / self.density()
    }

    /// The indices of the samples in `columns`.
    pub fn samples(&self, profile: &Profile, columns: Range<i64>) -> Range<usize> {
        let start = profile.store.partition_point(|x| self.offset(x, columns.start) < 0.0);
        start..self.column_end_index(profile, start, columns.end - 1)
    }

    /// The index after the samples of `column`, which must be at least `start`.
    #[inline]
    pub(crate) fn column_end_index(&self, profile: &Profile, start: usize, column: i64) -> usize {
        profile.store.partition_point_from(start, |x| self.offset(x, column + 1) < 0.0)
    }

    /// The columns from the start of the profile's picture to its end.
    pub fn drawn_columns(&self, profile: &Profile) -> Range<i64> {
        let Some((first, _)) = profile.extent() else { return 0..0 };
        let lead_in = if self.join == Join::Line { Self::LEAD_IN_COLUMNS } else { 0 };
        self.column(first) - lead_in..self.column(self.join.end_x(profile, profile.indices().end - 1)) + 1
    }

    /// What each of `columns` shows when stacked: its sample with the largest total on `side` or, if
    /// it has no sample, what joins its neighbours. `None` where nothing is drawn.
    pub(crate) fn stacked_points(
        self,
        profile: &Profile,
        side: Side,
        columns: Range<i64>,
    ) -> impl Iterator<Item = Option<SampleInterpolation>> {
        let mut end = self.samples(profile, columns.start..columns.start).start;
        columns.map(move |column| {
            let start = end;
            end = self.column_end_index(profile, start, column);
            match end - start {
                0 => self.interpolate_between(profile, start, column, 0.5),
                1 => Some(SampleInterpolation::sample(start)),
                _ => profile.store.find_peak_index(start..end, side).map(SampleInterpolation::sample),
            }
        })
    }

    /// Where lines cross the left border of `column`, which lies just before the sample at index
    /// `next`. `None` if they do not.
    pub fn border_crossing(&self, profile: &Profile, next: usize, column: i64) -> Option<SampleInterpolation> {
        let previous = next.checked_sub(1)?;
        let left_distance = -self.offset(profile.sample_x(previous)?, column);
        if self.join != Join::Line {
            let reaches_border = self.offset(self.join.end_x(profile, previous), column) > 0.0;
            return reaches_border.then_some(SampleInterpolation::sample(previous));
        }
        let right_distance = self.offset(profile.sample_x(next)?, column);
        let fraction = left_distance / (left_distance + right_distance);
        profile.store.is_joined_to_previous(next).then_some(SampleInterpolation { from: previous, to: next, fraction })
    }

    /// What joins the sample at index `next` to the one before it, at `offset` within `column`.
    /// Samples count as being in the middle of their columns.
    pub fn interpolate_between(
        &self,
        profile: &Profile,
        next: usize,
        column: i64,
        offset: f64,
    ) -> Option<SampleInterpolation> {
        let column_of = |index: usize| profile.sample_x(index).map(|x| self.column(x));
        let previous = next.wrapping_sub(1);
        match (self.join, column_of(previous), column_of(next)) {
            (Join::Line, Some(left), Some(right)) if profile.store.is_joined_to_previous(next) => {
                let fraction = ((column - left) as f64 + offset - 0.5) / (right - left).max(1) as f64;
                Some(SampleInterpolation { from: previous, to: next, fraction: fraction.clamp(0.0, 1.0) })
            }
            (Join::Line, None, Some(right)) => {
                (column >= right - Self::LEAD_IN_COLUMNS).then_some(SampleInterpolation::sample(next))
            }
            (Join::Step | Join::Bar, Some(_), _) => (column < self.column(self.join.end_x(profile, previous)))
                .then_some(SampleInterpolation::sample(previous)),
            _ => None,
        }
    }
}
