//! The ranges that the data in a view needs.

use std::ops::Range;

use super::{axis::clamp_y_range, lines::ExtraLine};
use crate::{
    Interval, Mode, Profile, RollingWindow, Scale, View,
    columns::{Join, RUN_WIDTH, to_linear},
    profile::{RowStat, Side},
};

/// A limit is fitted in if it is at most this many times as far from zero as the data. Once in view
/// it stays up to the second factor, so that noise cannot make it come and go.
const LIMIT_FACTORS: [f64; 2] = [2.0, 4.0];
/// The most decades that a fitted logarithmic axis shows.
const MAX_DECADES: f64 = 7.0;

/// The x range in which anything of `profile` is drawn.
pub(super) fn drawn_extent(profile: &Profile) -> Option<Interval> {
    let own = profile.extent().map(|(first, _)| {
        let join = Join::for_profile(profile);
        let margin = if join == Join::Bar { 1.0 - RUN_WIDTH } else { 0.0 };
        Interval::new(first - margin, join.end_x(profile, profile.indices().end - 1) + margin)
    });
    let lines = profile.lines().iter().filter_map(Profile::extent).map(|(from, to)| Interval::new(from, to));
    own.into_iter().chain(lines).reduce(Interval::union)
}

/// The statistic that decides how far a sample reaches on `side` in `mode`.
pub(super) fn reach_stat(mode: Mode, side: Side) -> RowStat {
    if mode == Mode::Lines { RowStat::Peak(side) } else { RowStat::Total(side) }
}

/// What one y axis is fitted to.
#[derive(Clone, Copy)]
pub(super) struct FitInput<'a> {
    /// The samples that are drawn. `None` for the secondary axis, which has only lines.
    pub shown: Option<&'a Profile>,
    /// The profile that has the extra lines and limits.
    pub source: &'a Profile,
    pub lines: &'a [ExtraLine],
    pub has_limits: bool,
    pub view: &'a View,
    pub x_range: Interval,
}

impl FitInput<'_> {
    pub fn is_log(&self) -> bool {
        self.shown.is_some() && self.view.is_log()
    }

    pub fn is_percent(&self) -> bool {
        self.shown.is_some() && self.view.mode == Mode::Percent
    }

    fn own_lines(&self) -> impl Iterator<Item = &Profile> {
        let lines = self.lines.iter().filter(|line| line.is_shown && line.is_secondary == self.shown.is_none());
        lines.map(|line| &self.source.lines()[line.index])
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_none_or(Profile::is_empty) && self.own_lines().next().is_none()
    }

    /// Whether anything that this axis could show is negative.
    pub fn has_negative(&self) -> bool {
        let stat = RowStat::Peak(Side::Negative);
        self.shown.into_iter().chain(self.own_lines()).any(|it| it.store.max_stat(it.indices(), stat) > 0.0)
    }

    /// The least range that holds the data for `scale`, on the scale along which the axis is linear.
    /// `previous` is the range that an animated graph had before.
    pub fn data_range(&self, scale: Scale, previous: Option<Interval>) -> Option<Interval> {
        let has_negative = !self.is_log() && self.has_negative();
        if self.is_percent() {
            return Some(Interval::new(if has_negative { -100.0 } else { 0.0 }, 100.0));
        }
        let (x_range, samples) = self.window(scale);
        let reach = |side| {
            let lines = self.own_lines().map(|line| max_reach(line, x_range, None, RowStat::Peak(side)));
            let bands = self.shown.map(|it| max_reach(it, x_range, samples.clone(), reach_stat(self.view.mode, side)));
            lines.chain(bands).fold(0.0, f64::max)
        };
        let data = Interval::new(if has_negative { 0.0 - reach(Side::Negative) } else { 0.0 }, reach(Side::Positive));
        let is_near = |&cost: &f64| {
            let was_in_view = previous.is_some_and(|range| range.contains(to_linear(cost, self.is_log())));
            cost.abs() <= LIMIT_FACTORS[usize::from(was_in_view)] * data.to.max(-data.from)
        };
        let limits = self.source.limits.iter().map(|limit| limit.cost).filter(is_near).filter(|_| self.has_limits);
        let values = limits.chain(self.view.min_top).filter(|_| self.shown.is_some());
        let range = values.fold(data, |range, value| range.union(Interval::new(value, value)));
        match self.is_log() {
            true => (range.to > 0.0).then(|| self.log_range(range.to, x_range, samples)),
            false => (range.length() > 0.0).then_some(range),
        }
    }

    /// The x range that `scale` looks at and, for a window that is counted in samples, their indices.
    fn window(&self, scale: Scale) -> (Interval, Option<Range<usize>>) {
        let (to, counted) = (self.x_range.to, self.shown.filter(|it| !it.is_empty()).or(self.own_lines().next()));
        match (scale, self.view.rolling_window, counted) {
            (Scale::All, ..) => (Interval::EVERYTHING, None),
            (Scale::Rolling, RollingWindow::Span(length), Some(profile)) => {
                // The window stops at the newest sample, so that the scale stays when a source does.
                let to = profile.store.last_x().map_or(to, |last| last.min(to));
                (Interval::new(to - length, self.x_range.to), None)
            }
            (Scale::Rolling, RollingWindow::Samples(count), Some(profile)) => {
                let end = profile.range(to, to).end;
                let samples = profile.store.clamp(end.saturating_sub(count)..end);
                (Interval::new(profile.sample_x(samples.start).unwrap_or(self.x_range.from), to), Some(samples))
            }
            _ => (self.x_range, None),
        }
    }

    /// Whole decades down to the least positive cost of the first and last sample.
    fn log_range(&self, max: f64, x_range: Interval, samples: Option<Range<usize>>) -> Interval {
        let end_samples = self.shown.into_iter().flat_map(|profile| {
            let samples = samples.clone().unwrap_or_else(|| profile.range(x_range.from, x_range.to));
            [samples.start, samples.end.saturating_sub(1)].into_iter().filter_map(|index| profile.sample(index))
        });
        let costs = end_samples.flat_map(|sample| sample.iter()).map(|(_, cost)| cost);
        let (min, top) = (costs.filter(|&cost| cost > 0.0).fold(max, f64::min), to_linear(max, true));
        Interval::new((min.log10() - 0.1).floor().max((top - MAX_DECADES).ceil()).min(top - 1.0), top)
    }

    /// Extends each end of `range` that data reaches by `fraction` of its length.
    pub fn pad(&self, range: Interval, fraction: f64) -> Interval {
        let padding = if self.is_percent() { 0.0 } else { fraction * range.length() };
        let from = if range.from < 0.0 && !self.is_log() { range.from - padding } else { range.from };
        let to = if range.to > 0.0 || self.is_log() { range.to + padding } else { range.to };
        clamp_y_range(Interval::new(from, to), self.is_log())
    }
}

/// The largest `stat` of `samples` or, with none given, of the picture within `x_range`.
fn max_reach(profile: &Profile, x_range: Interval, samples: Option<Range<usize>>, stat: RowStat) -> f64 {
    if let Some(samples) = samples {
        return profile.store.max_stat(samples, stat);
    }
    let (samples, join) = (profile.range(x_range.from, x_range.to), Join::for_profile(profile));
    let reach_of = |index: usize| profile.store.max_stat(index..index + 1, stat);
    let reach_at_edge = |x: f64, next: usize| {
        let previous = next.checked_sub(1)?;
        let previous_x = profile.sample_x(previous)?;
        if join != Join::Line {
            return (x < join.end_x(profile, previous)).then(|| reach_of(previous));
        }
        let fraction = (x - previous_x) / (profile.sample_x(next)? - previous_x);
        let reach = reach_of(previous) + (reach_of(next) - reach_of(previous)) * fraction;
        profile.store.is_joined_to_previous(next).then_some(reach)
    };
    let edges = reach_at_edge(x_range.from, samples.start).into_iter().chain(reach_at_edge(x_range.to, samples.end));
    edges.fold(profile.store.max_stat(samples, stat), f64::max)
}
