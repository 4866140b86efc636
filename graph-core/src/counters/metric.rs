//! The quantities that counters measure.

use crate::{Kind, Unit};

/// One value for each [`Metric`], indexed by its discriminant.
pub(crate) type PerMetric<T> = [T; Metric::ALL.len()];

/// What a counter measures. Metrics have different units, so they are never stacked together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// Milliseconds spent: `|ms`, or `start` and `stop`.
    #[default]
    Time,
    /// A number of events: `|c`, `|m` or `inc`.
    Count,
    /// A level that holds until it is changed: `|g`.
    Gauge,
    /// The sum of observed values, whose unit the protocol does not give: `|h` or `|d`.
    Histogram,
    /// The number of distinct members seen so far: `|s`.
    Set,
}

impl Metric {
    /// Every metric. The first that has a counter is shown by default.
    pub const ALL: [Self; 5] = [Self::Time, Self::Count, Self::Gauge, Self::Histogram, Self::Set];

    /// `time`, `count`, `gauge`, `histogram` or `set`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Count => "count",
            Self::Gauge => "gauge",
            Self::Histogram => "histogram",
            Self::Set => "set",
        }
    }

    /// The metric with this [`name`](Self::name), ignoring ASCII case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name))
    }

    /// The unit of its values.
    pub fn unit(self) -> Unit {
        if self == Self::Time { Unit::Milliseconds } else { Unit::Plain }
    }

    /// Whether a value is the level at the end of its slice, rather than an amount added in it.
    pub fn is_level(self) -> bool {
        matches!(self, Self::Gauge | Self::Set)
    }

    pub(super) fn kind(self) -> Kind {
        if self.is_level() { Kind::Levels } else { Kind::Amounts }
    }
}
