//! Round values along an axis, and their labels.

use std::fmt;

use crate::{
    Interval, TimeZone, Unit,
    unit::{decimals_for, utc_offset, write_clock, write_date},
};

const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;
const DAY: f64 = 86400.0;
/// The round lengths of time between 10 seconds and 10 days.
const TIME_STEPS: [f64; 17] = [
    10.0,
    15.0,
    30.0,
    MINUTE,
    120.0,
    300.0,
    600.0,
    900.0,
    1800.0,
    HOUR,
    2.0 * HOUR,
    3.0 * HOUR,
    6.0 * HOUR,
    12.0 * HOUR,
    DAY,
    2.0 * DAY,
    5.0 * DAY,
];

/// Evenly spaced round values in a range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticks<'a> {
    unit: &'a Unit,
    time_zone: &'a TimeZone,
    range: Interval,
    pub step: f64,
}

impl<'a> Ticks<'a> {
    /// The closest ticks that are at least `min_step` apart. Dates are round in `time_zone`.
    pub fn new(unit: &'a Unit, time_zone: &'a TimeZone, range: Interval, min_step: f64) -> Self {
        let step = match (unit, unit.seconds().map(|seconds| (seconds, min_step * seconds))) {
            (_, Some((seconds, min_step))) if min_step > 5.0 * DAY => round_up(min_step / DAY) * DAY / seconds,
            (_, Some((seconds, min_step))) if min_step > 5.0 => {
                TIME_STEPS.into_iter().find(|&step| step >= min_step).unwrap_or(DAY) / seconds
            }
            _ if unit.is_binary() => {
                let (size, _) = unit.multiple(range.to.max(-range.from));
                // Steps are round in the labels' multiple, such as MiB, rather than in bytes.
                (round_up(min_step / size) * size).max(1.0)
            }
            _ => round_up(min_step),
        };
        Self { unit, time_zone, range, step }
    }

    pub fn values(self) -> impl Iterator<Item = f64> {
        const MAX_TICKS: usize = 200;
        let start_offset = self.local_offset(self.range.from);
        let first = ((self.range.from + start_offset) / self.step - 1e-9).ceil();
        // Steps of more than an hour follow a change of offset, such as daylight saving time.
        let offset_at =
            move |local: f64| if self.step > HOUR { self.local_offset(local - start_offset) } else { start_offset };
        (0..MAX_TICKS)
            .map(move |index| (first + index as f64) * self.step)
            // Adding 0 turns -0 into 0.
            .map(move |local| local - offset_at(local) + 0.0)
            .take_while(move |&value| value <= self.range.to + 1e-9 * self.step)
    }

    /// The seconds by which local time is ahead of UTC at `value`, or 0 if the axis has no dates.
    fn local_offset(self, value: f64) -> f64 {
        if *self.unit == Unit::UnixTime { utc_offset(self.time_zone, value) } else { 0.0 }
    }

    /// All labels of an axis are in one multiple of the unit, with the same decimals.
    pub fn label(self, value: f64) -> impl fmt::Display {
        let largest = self.range.from.abs().max(self.range.to.abs());
        fmt::from_fn(move |f| {
            let (size, suffix) = match self.unit.seconds().map(|seconds| (seconds, self.step * seconds)) {
                Some((_, step)) if *self.unit == Unit::UnixTime => {
                    let pattern = match step {
                        _ if step >= DAY => "%Y-%m-%d",
                        _ if step >= MINUTE && (value + self.local_offset(value)) % DAY == 0.0 => "%b %-d",
                        _ if step >= MINUTE => "%H:%M",
                        _ => "%H:%M:%S",
                    };
                    return write_date(f, value, self.time_zone, pattern, decimals_for(step));
                }
                Some((seconds, step)) if step >= DAY => (DAY / seconds, " d"),
                Some((seconds, step)) if step >= HOUR => (HOUR / seconds, " h"),
                Some((seconds, step)) if step >= MINUTE && largest * seconds <= 3.0 * HOUR => {
                    (MINUTE / seconds, " min")
                }
                Some((seconds, step)) if largest * seconds >= 2.0 * MINUTE => {
                    return write_clock(f, value * seconds, decimals_for(step));
                }
                _ => self.unit.multiple(largest),
            };
            match value / size {
                0.0 => f.write_str("0"),
                scaled if largest / size >= 1e6 || largest / size < 1e-4 => {
                    write!(f, "{scaled:.*e}{suffix}", decimals_for(self.step / 10f64.powf(value.abs().log10().floor())))
                }
                // An integer is formatted several times as fast as a float.
                scaled if self.step >= size => write!(f, "{}{suffix}", scaled.round_ties_even() as i32),
                scaled => write!(f, "{scaled:.*}{suffix}", decimals_for(self.step / size)),
            }
        })
    }
}

/// The smallest of 1, 2, 5, 10, 20 and so on, up or down, that is not below `min_step`.
fn round_up(min_step: f64) -> f64 {
    let decade = 10f64.powf(min_step.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * decade).find(|&step| step >= min_step).unwrap_or(10.0 * decade)
}

/// The round values of a logarithmic axis, every `stride`th. For bytes they are 1, 10 and 100 of
/// each multiple.
pub(super) fn decades(
    unit: &Unit,
    Interval { from: bottom, to: top }: Interval,
    stride: i32,
) -> impl Iterator<Item = f64> {
    let thousand: f64 = if unit.is_binary() { 1024.0 } else { 1000.0 };
    (bottom.log10().floor() as i32 - 1..=top.log10().ceil() as i32)
        .filter(move |decade| decade.rem_euclid(stride) == 0)
        .map(
            move |decade| {
                if decade < 0 { 10f64.powi(decade) } else { thousand.powi(decade / 3) * 10f64.powi(decade % 3) }
            },
        )
        .filter(move |&value| value >= bottom * (1.0 - 1e-9) && value <= top)
}

/// A value of [`decades`], without trailing zeros.
pub(super) fn decade_label(unit: &Unit, value: f64) -> impl fmt::Display {
    let (size, suffix) = unit.multiple(value);
    fmt::from_fn(move |f| match value / size {
        scaled
            if (1e-4..1e6).contains(&scaled) && unit.seconds().is_none_or(|seconds| value * seconds < 2.0 * MINUTE) =>
        {
            write!(f, "{scaled:.*}{suffix}", decimals_for(scaled))
        }
        _ => write!(f, "{}", unit.display(value)),
    })
}
