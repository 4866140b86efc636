//! Compares two runs by centre.

use std::ops::Range;

use foldhash::HashMap;

use super::{
    CompareError,
    measured::{ALWAYS_MEASURED_CENTRES, copy_measured_samples},
    select_peak,
    units::{compute_conversion_factor, find_common_unit},
};
use crate::{Kind, Profile, Sample, Unit};

/// The kind of a [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// The value is higher.
    Grew,
    /// The value is lower.
    Shrank,
    /// The value was 0 before.
    Appeared,
    /// The value is 0 now.
    Vanished,
    /// The value is the same.
    Unchanged,
}

impl ChangeKind {
    /// All variants.
    pub const ALL: [Self; 5] = [Self::Grew, Self::Shrank, Self::Appeared, Self::Vanished, Self::Unchanged];

    /// The name in lowercase.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grew => "grew",
            Self::Shrank => "shrank",
            Self::Appeared => "appeared",
            Self::Vanished => "vanished",
            Self::Unchanged => "unchanged",
        }
    }
}

/// A peak or a sum in two runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// The value in the first run, or 0 if the centre is absent.
    pub before: f64,
    /// The value in the second run, or 0 if the centre is absent.
    pub after: f64,
}

impl Change {
    /// `after` minus `before`.
    pub fn difference(&self) -> f64 {
        self.after - self.before
    }

    /// The difference as a percentage of the magnitude of `before`. Infinite if only `before` is 0.
    pub fn percent(&self) -> f64 {
        if self.after == self.before { 0.0 } else { 100.0 * self.difference() / self.before.abs() }
    }

    /// Classifies the change.
    pub fn kind(&self) -> ChangeKind {
        match *self {
            Self { before, after } if before == after => ChangeKind::Unchanged,
            Self { before: 0.0, .. } => ChangeKind::Appeared,
            Self { after: 0.0, .. } => ChangeKind::Vanished,
            Self { before, after } if after > before => ChangeKind::Grew,
            _ => ChangeKind::Shrank,
        }
    }

    /// The difference with its sign, such as `+1.72 MiB`.
    pub fn format_difference(&self, unit: &Unit) -> String {
        format!("{}{}", if self.after > self.before { "+" } else { "" }, unit.display(self.difference()))
    }

    /// Formats the change as `+12.5%`, as `×40` from a factor of ten, or as `appeared`, `vanished` or
    /// `unchanged`.
    pub fn format_percent(&self) -> String {
        match (self.kind(), self.percent()) {
            (ChangeKind::Grew, 900.0..) if self.before > 0.0 => {
                format!("×{}", Unit::Plain.display((self.after / self.before).round()))
            }
            (ChangeKind::Grew | ChangeKind::Shrank, percent) => format!("{percent:+.1}%"),
            (kind, _) => kind.name().into(),
        }
    }
}

/// The statistic by which runs are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Statistic {
    /// The cost in a sample that is furthest from 0. For the total, the largest sum of positive costs or, if neither
    /// run has any, the least sum of negative ones.
    #[default]
    Peak,
    /// The sum of the costs of all samples.
    Sum,
}

impl Statistic {
    /// [`Sum`](Self::Sum) if either run is of [`Kind::Amounts`], whose peaks depend on the slice width,
    /// or if both are of [`Kind::Runs`], whose samples are the dumps of a run. Otherwise [`Peak`](Self::Peak).
    pub fn default_for(before: &Profile, after: &Profile) -> Self {
        match (before.meta.kind, after.meta.kind) {
            (Kind::Amounts, _) | (_, Kind::Amounts) | (Kind::Runs, Kind::Runs) => Self::Sum,
            _ => Self::Peak,
        }
    }

    /// `peak` or `sum`.
    pub fn name(self) -> &'static str {
        self.choose("peak", "sum")
    }

    fn choose<T>(self, peak: T, sum: T) -> T {
        if self == Self::Peak { peak } else { sum }
    }

    /// Returns a function from a sample of `profile` to the total that this statistic compares.
    pub(super) fn create_total_getter(self, profile: &Profile) -> impl Fn(Sample<'_>) -> f64 + use<> {
        let is_positive_only = self == Self::Peak && profile.totals(profile.indices()).max_total > 0.0;
        move |sample| if is_positive_only { sample.total } else { sample.total + sample.negative_total }
    }
}

/// The total of each sample in `range` of a profile of [`Kind::Runs`], as a [`Comparison`] of those runs has it: that
/// of [`Statistic::Peak`] in a trend of peaks, and otherwise the net cost.
pub fn compute_run_totals(profile: &Profile, range: Range<usize>) -> Vec<f64> {
    let statistic = if profile.has_run_peaks { Statistic::Peak } else { Statistic::Sum };
    profile.samples(range).map(statistic.create_total_getter(profile)).collect()
}

/// Two runs, matched by the centres' names.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The statistic that is compared.
    pub statistic: Statistic,
    /// The unit of the costs.
    pub unit: Unit,
    /// The change of the total.
    pub total: Change,
    /// Every centre of either run, by descending absolute difference and then by name. Estimated samples are
    /// ignored.
    pub centres: Vec<(String, Change)>,
}

impl Comparison {
    /// Compares two complete runs by the [default statistic](Statistic::default_for).
    pub fn new(before: &Profile, after: &Profile) -> Result<Self, CompareError> {
        Self::from_ranges((before, before.indices()), (after, after.indices()), Statistic::default_for(before, after))
    }

    /// Compares a range of indices of each run.
    pub fn from_ranges(
        (before, before_range): (&Profile, Range<usize>),
        (after, after_range): (&Profile, Range<usize>),
        statistic: Statistic,
    ) -> Result<Self, CompareError> {
        let unit = find_common_unit([&before.meta.y_unit, &after.meta.y_unit])?;
        let mut changes = HashMap::<&str, Change>::default();
        let [before_scale, after_scale] = [before, after].map(|run| compute_conversion_factor(&run.meta.y_unit, &unit));
        for (name, value) in compute_centre_values(before, before_range.clone(), statistic) {
            changes.entry(name).or_default().before = before_scale * value;
        }
        for (name, value) in compute_centre_values(after, after_range.clone(), statistic) {
            changes.entry(name).or_default().after = after_scale * value;
        }
        let mut centres: Vec<_> = changes.into_iter().map(|(name, change)| (name.to_string(), change)).collect();
        centres.sort_unstable_by(|(a_name, a), (b_name, b)| {
            b.difference().abs().total_cmp(&a.difference().abs()).then_with(|| a_name.cmp(b_name))
        });
        let totals = [before.totals(before_range), after.totals(after_range)];
        let has_positive_costs = totals.iter().any(|totals| totals.max_total > 0.0);
        let [before, after] = totals.map(|totals| {
            statistic.choose(if has_positive_costs { totals.max_total } else { totals.min_total }, totals.sum)
        });
        Ok(Self {
            statistic,
            unit,
            total: Change { before: before_scale * before, after: after_scale * after },
            centres,
        })
    }

    /// The number of centres with this kind of change.
    pub fn count(&self, kind: ChangeKind) -> usize {
        self.centres.iter().filter(|(_, change)| change.kind() == kind).count()
    }
}

fn compute_centre_values(
    run: &Profile,
    range: Range<usize>,
    statistic: Statistic,
) -> impl Iterator<Item = (&str, f64)> {
    let mut stats = run.centre_stats(range.clone());
    if let Some(measured) = copy_measured_samples(run, range) {
        let is_always_measured = |centre| ALWAYS_MEASURED_CENTRES.contains(&run.name(centre));
        stats.retain(|stats| is_always_measured(stats.centre));
        stats.extend(
            measured.centre_stats(measured.indices()).into_iter().filter(|stats| !is_always_measured(stats.centre)),
        );
    }
    stats
        .into_iter()
        .map(move |stats| (run.name(stats.centre), statistic.choose(select_peak(stats.min, stats.max), stats.sum)))
}
