//! Overlays one centre, or the total, of several runs.

use super::{
    CompareError, Statistic,
    units::{compute_conversion_factor, find_common_unit},
};
use crate::{Kind, Profile, Sample, Unit};

/// A run with more samples is reduced to the minimum and maximum of each of this many buckets. Every run gets
/// a cost at the x of every other run's samples, so the result is quadratic in the run count.
const MAX_BUCKETS: usize = 8192;

/// The cost of one centre, or the total, over one run. It does not borrow the profile, so runs behind locks
/// can be read one at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct RunSeries {
    points: Vec<(f64, f64)>,
    /// The x before and after each gap, in ascending order.
    gaps: Vec<(f64, f64)>,
    kind: Kind,
    x_unit: Unit,
    y_unit: Unit,
}

impl RunSeries {
    /// The series of `centre`, which is 0 if the run lacks it. For `None` it is the total that `statistic` compares:
    /// the net cost for a sum, and for a peak the positive costs or, if the run has none, the negative ones.
    ///
    /// Time is converted to seconds, and dates become offsets from the run's start, so that runs are aligned.
    pub fn new(run: &Profile, centre: Option<&str>, statistic: Statistic) -> Self {
        let get_total = statistic.create_total_getter(run);
        let (meta, centre) = (&run.meta, centre.map(|name| run.find(name)));
        let start = run.extent().filter(|_| meta.x_unit == Unit::UnixTime).map_or(0.0, |(start, _)| start);
        let (scale, x_unit) = meta.x_unit.seconds().map_or((1.0, meta.x_unit.clone()), |scale| (scale, Unit::Seconds));
        let point = |sample: Sample<'_>| {
            let cost = match centre {
                Some(centre) => centre.map_or(0.0, |centre| sample.cost(centre)),
                None => get_total(sample),
            };
            ((sample.x - start) * scale, cost)
        };
        let mut points = Vec::from_iter(run.sample(run.indices().start).map(point));
        let bucket_size = run.len().div_ceil(MAX_BUCKETS).max(1);
        for from in run.indices().step_by(bucket_size) {
            let mut samples = run.samples(from..from + bucket_size).map(point);
            let Some(first) = samples.next() else { break };
            let (low, high) = samples.fold((first, first), |(low, high), next| {
                (if next.1 < low.1 { next } else { low }, if next.1 >= high.1 { next } else { high })
            });
            points.extend(if low.0 <= high.0 { [low, high] } else { [high, low] });
        }
        points.extend(run.last().map(point));
        let mut gaps = Vec::new();
        for index in run.indices().filter(|&index| run.follows_gap(index)) {
            let [before, after] = [index - 1, index].map(|index| point(run.store.sample(index)));
            gaps.push((before.0, after.0));
            points.extend([before, after]);
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup();
        Self { points, gaps, kind: meta.kind, x_unit, y_unit: meta.y_unit.clone() }
    }

    /// The first and last x of each stretch of the run between gaps.
    pub fn list_stretches(&self) -> Vec<(f64, f64)> {
        let starts = self.points.first().map(|point| point.0).into_iter().chain(self.gaps.iter().map(|gap| gap.1));
        starts.zip(self.gaps.iter().map(|gap| gap.0).chain(self.points.last().map(|point| point.0))).collect()
    }

    /// Whether the run has data at `x`.
    fn covers(&self, x: f64) -> bool {
        let is_in_gap = self.gaps.get(self.gaps.partition_point(|gap| gap.1 <= x)).is_some_and(|gap| gap.0 < x);
        !is_in_gap
            && self.points.first().zip(self.points.last()).is_some_and(|(first, last)| (first.0..=last.0).contains(&x))
    }

    /// The cost at `x`, if the run covers it. `next` is a cursor at the first point that is not before the
    /// previous `x`. Of several points with the same x, the highest is used.
    fn interpolate(&self, x: f64, next: &mut usize) -> Option<f64> {
        *next += self.points[*next..].iter().take_while(|point| point.0 < x).count();
        let exact = self.points[*next..].iter().take_while(|point| point.0 == x).map(|point| point.1);
        exact.reduce(f64::max).or_else(|| {
            let (before, after) = (self.points.get(next.checked_sub(1)?)?, self.points.get(*next)?);
            let share = if self.kind == Kind::Amounts { 0.0 } else { (x - before.0) / (after.0 - before.0) };
            self.covers(x).then_some(before.1 + share * (after.1 - before.1))
        })
    }
}

/// A profile with one centre for each of `runs`, whose names must be distinct, to be drawn as
/// [lines](crate::Mode::Lines). Between its own samples a run is interpolated as in its own graph. If every
/// run has one sample, the runs become the columns of a [`Kind::Runs`] profile.
pub fn across_runs(runs: &[(&str, &RunSeries)]) -> Result<Profile, CompareError> {
    let mut profile = Profile::new();
    profile.meta.y_unit = find_common_unit(runs.iter().map(|(_, trace)| &trace.y_unit))?;
    let unit = profile.meta.y_unit.clone();
    let scale = |trace: &RunSeries| compute_conversion_factor(&trace.y_unit, &unit);
    let centres = runs.iter().map(|(name, _)| profile.intern(name)).collect::<Result<Vec<_>, _>>()?;
    if runs.iter().all(|(_, trace)| trace.points.len() <= 1) {
        (profile.meta.kind, profile.meta.x_unit) = (Kind::Runs, Unit::Plain);
        for (x, ((name, trace), centre)) in runs.iter().zip(centres).enumerate() {
            profile.push_ids(x as f64, trace.points.first().map(|point| (centre, scale(trace) * point.1)))?;
            profile.mark(x as f64, *name)?;
        }
        return Ok(profile);
    }

    profile.meta.x_unit = find_common_unit(runs.iter().map(|(_, trace)| &trace.x_unit))?;
    if runs.iter().all(|(_, trace)| trace.kind == Kind::Amounts) {
        profile.meta.kind = Kind::Amounts;
    }
    let mut xs: Vec<_> = runs.iter().flat_map(|(_, trace)| &trace.points).map(|point| point.0).collect();
    xs.sort_by(f64::total_cmp);
    xs.dedup();
    let mut cursors: Vec<_> = runs.iter().zip(centres).map(|((_, trace), centre)| (trace, centre, 0)).collect();
    for x in xs {
        if profile.extent().is_some_and(|(_, last)| !runs.iter().any(|(_, trace)| trace.covers(last.midpoint(x)))) {
            profile.push_gap();
        }
        let costs = cursors
            .iter_mut()
            .filter_map(|(trace, centre, next)| Some((*centre, scale(trace) * trace.interpolate(x, next)?)));
        profile.push_ids(x, costs)?;
    }
    Ok(profile)
}
