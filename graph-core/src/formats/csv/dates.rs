//! Dates and times of day in the formats that spreadsheets write.

use jiff::{
    civil::{DateTime, Time},
    fmt::{strtime, temporal::Pieces},
    tz::{AmbiguousOffset, Offset, TimeZone},
};

/// The date formats other than ISO 8601. All cells of a column must use the same one.
const DATE_PATTERNS: [&str; 26] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%m-%y",
    "%m-%d-%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %b %y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%a, %d %b %Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%Y年%m月%d日",
];
const TIME_PATTERNS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const OFFSET_PATTERNS: [&str; 2] = ["%:z", "%z"];

/// The format of a column of dates, each with an optional time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DateFormat {
    Iso,
    Pattern(&'static str),
}

/// A parsed cell, before a time zone is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LocalTime {
    pub datetime: DateTime,
    pub offset: Option<Offset>,
}

impl DateFormat {
    pub fn iter() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Iso).chain(DATE_PATTERNS.map(Self::Pattern))
    }

    #[inline(always)]
    pub fn parse(self, cell: &[u8]) -> Option<LocalTime> {
        let (date, time, offset) = match self {
            Self::Iso => {
                let pieces = Pieces::parse(cell).ok()?;
                (pieces.date(), pieces.time().unwrap_or_default(), pieces.to_numeric_offset())
            }
            Self::Pattern(pattern) => {
                let (date, len) = strtime::BrokenDownTime::parse_prefix(pattern, cell).ok()?;
                // `%Y` would parse a two-digit year as a year of the first century.
                let date = date.to_date().ok().filter(|date| date.year() >= 1000)?;
                let (time, offset) = match &cell[len..] {
                    [] => (Time::midnight(), None),
                    [b' ' | b'T' | b',', time @ ..] => parse_time_of_day(time.trim_ascii_start())?,
                    _ => return None,
                };
                (date, time, offset)
            }
        };
        Some(LocalTime { datetime: date.to_datetime(time), offset })
    }
}

impl LocalTime {
    /// Returns the earliest and the latest Unix time that this can mean. They differ only in the hour that repeats
    /// when daylight saving time ends in `zone`, which defaults to UTC.
    #[inline(always)]
    pub fn to_unix_times(self, zone: Option<&TimeZone>) -> Option<[f64; 2]> {
        let convert = |offset: Offset| Some(offset.to_timestamp(self.datetime).ok()?.as_duration().as_secs_f64());
        let offset = match (self.offset, zone) {
            (Some(offset), _) => offset,
            (None, None) => Offset::UTC,
            (None, Some(zone)) => match zone.to_ambiguous_timestamp(self.datetime).offset() {
                AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => offset,
                AmbiguousOffset::Fold { before, after } => return Some([convert(before)?, convert(after)?]),
            },
        };
        convert(offset).map(|time| [time; 2])
    }
}

pub(super) fn parse_time_of_day(text: &[u8]) -> Option<(Time, Option<Offset>)> {
    TIME_PATTERNS.iter().find_map(|pattern| {
        let (time, len) = strtime::BrokenDownTime::parse_prefix(pattern, text).ok()?;
        let offset = match text[len..].trim_ascii() {
            b"" => None,
            b"Z" | b"UTC" | b"GMT" => Some(Offset::UTC),
            suffix => Some(OFFSET_PATTERNS.iter().find_map(|pattern| strtime::parse(pattern, suffix).ok()?.offset())?),
        };
        Some((time.to_time().ok()?, offset))
    })
}

pub(super) fn is_time_of_day(cell: &[u8]) -> bool {
    cell.first().is_some_and(u8::is_ascii_digit) && parse_time_of_day(cell).is_some()
}

pub(super) fn is_date(cell: &[u8]) -> bool {
    // The shortest format has a day and a two-digit year.
    cell.iter().filter(|byte| byte.is_ascii_digit()).count() >= 3
        && DateFormat::iter().any(|format| format.parse(cell).is_some())
}

/// Whether `cell` has the shape of a numeric date, even an invalid one such as `31/31/2024`.
pub(super) fn has_date_shape(cell: &[u8]) -> bool {
    let date = cell.split(|&byte| byte == b' ' || byte == b'T').next().unwrap_or_default();
    let parts: Vec<_> = date.split(|byte| b"/-.".contains(byte)).collect();
    parts.len() == 3
        && parts.iter().any(|part| part.len() == 4)
        && parts.iter().copied().flatten().all(u8::is_ascii_digit)
}
