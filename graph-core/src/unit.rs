//! Units, and the formatting of values in them.

use std::fmt;

use jiff::{Timestamp, tz::TimeZone};

/// The unit of a profile's x values or costs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// Plain numbers, written with k, M, G and so on.
    #[default]
    Plain,
    /// Bytes, written as B, KiB, MiB and so on.
    Bytes,
    /// Bytes per second, written as B/s, KiB/s, MiB/s and so on.
    BytesPerSecond,
    /// Bits per second, written as bit/s, kbit/s, Mbit/s and so on.
    BitsPerSecond,
    /// Events per second, written as /s, k/s, M/s and so on.
    PerSecond,
    /// Seconds, written as anything from ns to days.
    Seconds,
    /// Milliseconds, written like seconds.
    Milliseconds,
    /// Nanoseconds, written like seconds.
    Nanoseconds,
    /// Seconds since 1970, written as a date or time of day. Graphs use the style's time zone.
    UnixTime,
    /// Hundredths.
    Percent,
    /// Any other unit, written like plain numbers. Graphs name it beside the title.
    Named(String),
}

/// Multiples of a unit, smallest first: a size and a suffix.
type Multiples = &'static [(f64, &'static str)];

const DATE_PATTERN: &str = "%Y-%m-%d %H:%M:%S";
const KIB: f64 = 1024.0;
const BYTES: Multiples = &[
    (1.0, " B"),
    (KIB, " KiB"),
    (KIB * KIB, " MiB"),
    (KIB * KIB * KIB, " GiB"),
    (KIB * KIB * KIB * KIB, " TiB"),
    (KIB * KIB * KIB * KIB * KIB, " PiB"),
    (KIB * KIB * KIB * KIB * KIB * KIB, " EiB"),
];
const BYTES_PER_SECOND: Multiples = &[
    (1.0, " B/s"),
    (KIB, " KiB/s"),
    (KIB * KIB, " MiB/s"),
    (KIB * KIB * KIB, " GiB/s"),
    (KIB * KIB * KIB * KIB, " TiB/s"),
];
const BITS_PER_SECOND: Multiples =
    &[(1.0, " bit/s"), (1e3, " kbit/s"), (1e6, " Mbit/s"), (1e9, " Gbit/s"), (1e12, " Tbit/s")];
const PER_SECOND: Multiples = &[(1.0, "/s"), (1e3, "k/s"), (1e6, "M/s"), (1e9, "G/s"), (1e12, "T/s")];
const SECONDS: Multiples =
    &[(1e-9, " ns"), (1e-6, " µs"), (1e-3, " ms"), (1.0, " s"), (60.0, " min"), (3600.0, " h"), (86400.0, " d")];
const PLAIN: Multiples = &[(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T"), (1e15, "P"), (1e18, "E")];

impl Unit {
    /// The unit called `name`, in any letter case.
    pub fn from_name(name: &str) -> Self {
        match name.trim().to_ascii_lowercase().as_str() {
            "" => Self::Plain,
            "bytes" | "byte" => Self::Bytes,
            "bytes/s" | "bytes/second" | "bytes per second" => Self::BytesPerSecond,
            "bits/s" | "bit/s" | "bits per second" => Self::BitsPerSecond,
            "per second" | "/s" | "1/s" => Self::PerSecond,
            "seconds" | "second" | "s" => Self::Seconds,
            "milliseconds" | "ms" => Self::Milliseconds,
            "nanoseconds" | "ns" => Self::Nanoseconds,
            "unix time" => Self::UnixTime,
            "percent" | "%" => Self::Percent,
            _ => Self::Named(name.trim().into()),
        }
    }

    /// The name that [`from_name`](Self::from_name) reads back.
    pub fn name(&self) -> &str {
        match self {
            Self::Plain => "",
            Self::Bytes => "bytes",
            Self::BytesPerSecond => "bytes/s",
            Self::BitsPerSecond => "bits/s",
            Self::PerSecond => "per second",
            Self::Seconds => "seconds",
            Self::Milliseconds => "milliseconds",
            Self::Nanoseconds => "nanoseconds",
            Self::UnixTime => "unix time",
            Self::Percent => "percent",
            Self::Named(name) => name,
        }
    }

    /// A value to three significant digits, such as `1.72 MiB` or `350 ms`.
    ///
    /// ```
    /// # use costgraph_core::Unit;
    /// assert_eq!(Unit::Bytes.display(1_802_360.0).to_string(), "1.72 MiB");
    /// ```
    pub fn display(&self, value: f64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if *self == Self::UnixTime {
                return write_date(f, value, &TimeZone::UTC, DATE_PATTERN, 0);
            }
            let (size, suffix) = self.multiple(value);
            let scaled = value / size;
            if scaled != 0.0 && !(1e-4..1e6).contains(&scaled.abs()) {
                return write!(f, "{scaled:.2e}{suffix}");
            }
            let whole = size == 1.0 && scaled.fract() == 0.0 && *self != Self::Percent;
            let decimals = if whole || scaled == 0.0 { 0 } else { decimals_for(scaled.abs() / 99.95) };
            write!(f, "{scaled:.decimals$}{suffix}")
        })
    }

    /// Like [`display`](Self::display), followed by the unit's name if that has no symbol: `1.20M cycles`.
    pub fn display_with_name(&self, value: f64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "{}", self.display(value))?;
            self.caption().map_or(Ok(()), |name| write!(f, " {name}"))
        })
    }

    /// A position on an axis, with the digits needed to tell it from one `resolution` away.
    pub fn display_at(&self, value: f64, resolution: f64) -> impl fmt::Display {
        static UTC: TimeZone = TimeZone::UTC;
        self.display_in_zone(value, resolution, &UTC)
    }

    /// Like [`display_at`](Self::display_at), with a date in `time_zone` rather than UTC.
    pub fn display_in_zone(&self, value: f64, resolution: f64, time_zone: &TimeZone) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.seconds() {
            _ if *self == Self::UnixTime => write_date(f, value, time_zone, DATE_PATTERN, decimals_for(resolution)),
            Some(seconds) if (value * seconds).abs() >= 120.0 => {
                write_clock(f, value * seconds, decimals_for(resolution * seconds))
            }
            _ => {
                let (size, suffix) = self.multiple(value);
                write!(f, "{:.*}{suffix}", decimals_for(resolution / size), value / size)
            }
        })
    }

    /// The name of a unit that formatted values do not show, which graphs write beside the title.
    pub fn caption(&self) -> Option<&str> {
        (matches!(self, Self::Named(_)) && self.seconds().is_none()).then(|| self.name())
    }

    /// The length of this unit in seconds, if it is a unit of time.
    pub fn seconds(&self) -> Option<f64> {
        match self {
            Self::Seconds | Self::UnixTime => Some(1.0),
            Self::Milliseconds => Some(1e-3),
            Self::Nanoseconds => Some(1e-9),
            Self::Named(name) => match name.as_str() {
                "10ns" => Some(1e-8),
                "microseconds" | "microsecond" | "us" | "µs" => Some(1e-6),
                "minutes" | "min" => Some(60.0),
                "hours" => Some(3600.0),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether its multiples are powers of 1024.
    pub(crate) fn is_binary(&self) -> bool {
        matches!(self, Self::Bytes | Self::BytesPerSecond)
    }

    /// The multiple in which `value` is formatted: its size in this unit, and its suffix.
    pub(crate) fn multiple(&self, value: f64) -> (f64, &'static str) {
        let (multiples, base) = match (self, self.seconds()) {
            (_, Some(seconds)) => (SECONDS, seconds),
            (Self::Bytes, _) => (BYTES, 1.0),
            (Self::BytesPerSecond, _) => (BYTES_PER_SECOND, 1.0),
            (Self::BitsPerSecond, _) => (BITS_PER_SECOND, 1.0),
            (Self::PerSecond, _) => (PER_SECOND, 1.0),
            (Self::Percent, _) => return (1.0, "%"),
            _ => (PLAIN, 1.0),
        };
        let magnitude = if value == 0.0 { base } else { value.abs() * base };
        // 90 s reads better than 1.5 min, so the long units of time start at two.
        let start = |size: f64| if self.seconds().is_some() && size > 1.0 { 2.0 * size } else { size };
        let fits = multiples.iter().rfind(|(size, _)| magnitude * (1.0 + 1e-9) >= start(*size));
        let (size, suffix) = fits.unwrap_or(&multiples[0]);
        (size / base, suffix)
    }
}

/// The number of decimals that shows a change of `resolution`.
pub(crate) fn decimals_for(resolution: f64) -> usize {
    (-resolution.log10() - 1e-9).ceil().clamp(0.0, 15.0) as usize
}

/// Splits seconds into whole ones and the digits of the fraction, rounding as one number.
fn split_seconds(seconds: f64, decimals: usize) -> (f64, impl fmt::Display) {
    let decimals = decimals.min(9);
    let one = 10f64.powi(decimals as i32);
    let fraction = ((seconds - seconds.floor()) * one).round();
    let digits = fmt::from_fn(move |f| match decimals {
        0 => Ok(()),
        _ => write!(f, ".{:0decimals$}", (fraction % one) as u64),
    });
    (seconds.floor() + (fraction / one).floor(), digits)
}

/// Writes a duration as `M:SS` or `H:MM:SS`.
pub(crate) fn write_clock(f: &mut fmt::Formatter<'_>, seconds: f64, decimals: usize) -> fmt::Result {
    let (whole, fraction) = split_seconds(seconds.abs(), decimals);
    let (sign, whole) = (if seconds < 0.0 { "-" } else { "" }, whole as u128);
    match whole / 3600 {
        0 => write!(f, "{sign}{}:{:02}{fraction}", whole / 60, whole % 60),
        hours => write!(f, "{sign}{hours}:{:02}:{:02}{fraction}", whole / 60 % 60, whole % 60),
    }
}

/// Writes seconds since 1970 in a `strftime` pattern, then the fraction of the second.
pub(crate) fn write_date(
    f: &mut fmt::Formatter<'_>,
    seconds: f64,
    time_zone: &TimeZone,
    pattern: &str,
    decimals: usize,
) -> fmt::Result {
    let (whole, fraction) = split_seconds(seconds, decimals);
    match Timestamp::from_second(whole as i64) {
        Ok(time) => write!(f, "{}{fraction}", time_zone.to_datetime(time).strftime(pattern)),
        Err(_) => write!(f, "{seconds:e}"),
    }
}

/// The seconds by which `time_zone` is ahead of UTC, at `seconds` since 1970.
pub(crate) fn utc_offset(time_zone: &TimeZone, seconds: f64) -> f64 {
    Timestamp::from_second(seconds as i64).map_or(0.0, |time| time_zone.to_offset(time).seconds().into())
}

/// The short name of `time_zone` at `seconds` since 1970, such as `CEST` or `+05:30`.
pub(crate) fn zone_abbreviation(time_zone: &TimeZone, seconds: f64) -> impl fmt::Display {
    let time = Timestamp::from_second(seconds as i64).unwrap_or_default();
    fmt::from_fn(move |f| f.write_str(time_zone.to_offset_info(time).abbreviation()))
}
