//! Units in headings and cells.

use crate::{Unit, csv_names::split_bracket_suffix};

/// What a unit measures. Only values of one dimension can be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dimension {
    Bytes,
    Time,
    /// A dimension with a single unit, which has this name.
    Other(&'static str),
}

/// A recognised unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TableUnit {
    pub dimension: Dimension,
    /// Its size in bytes or nanoseconds. Sizes are integers, so that conversions are exact where possible.
    size: f64,
    pub name: &'static str,
}

const KIB: f64 = 1024.0;

/// The spellings, dimension and size of each unit. The first spelling is its name.
const UNITS: [(&[&str], Dimension, f64); 20] = [
    (&["bytes", "byte", "B"], Dimension::Bytes, 1.0),
    (&["kB", "kilobytes"], Dimension::Bytes, 1e3),
    (&["MB", "megabytes"], Dimension::Bytes, 1e6),
    (&["GB", "gigabytes"], Dimension::Bytes, 1e9),
    (&["TB"], Dimension::Bytes, 1e12),
    (&["KiB"], Dimension::Bytes, KIB),
    (&["MiB"], Dimension::Bytes, KIB * KIB),
    (&["GiB"], Dimension::Bytes, KIB * KIB * KIB),
    (&["TiB"], Dimension::Bytes, KIB * KIB * KIB * KIB),
    (&["nanoseconds", "ns"], Dimension::Time, 1.0),
    (&["µs", "μs", "us", "microseconds"], Dimension::Time, 1e3),
    (&["milliseconds", "ms"], Dimension::Time, 1e6),
    (&["seconds", "second", "secs", "sec", "s"], Dimension::Time, 1e9),
    (&["minutes", "min"], Dimension::Time, 60e9),
    (&["hours", "h"], Dimension::Time, 3600e9),
    (&["percent", "%", "pct"], Dimension::Other("percent"), 1.0),
    (&["$"], Dimension::Other("$"), 1.0),
    (&["€"], Dimension::Other("€"), 1.0),
    (&["£"], Dimension::Other("£"), 1.0),
    (&["¥"], Dimension::Other("¥"), 1.0),
];

impl TableUnit {
    /// Parses a unit, ignoring ASCII case.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let is_match = |spelling: &&str| spelling.as_bytes().eq_ignore_ascii_case(text);
        let &(spellings, dimension, size) = UNITS.iter().find(|(spellings, ..)| spellings.iter().any(is_match))?;
        Some(Self { dimension, size, name: spellings[0] })
    }

    /// The unit that mixed units of this dimension are converted to.
    pub fn to_base(self) -> Self {
        match self.dimension {
            Dimension::Bytes => Self { size: 1.0, name: "bytes", ..self },
            Dimension::Time => Self { size: 1e9, name: "seconds", ..self },
            Dimension::Other(_) => self,
        }
    }

    /// Converts `value` from this unit to `target`. Returns `None` if their dimensions differ.
    #[inline]
    pub fn convert(self, value: f64, target: Self) -> Option<f64> {
        let converted = if self.size == target.size { value } else { value * self.size / target.size };
        (self.dimension == target.dimension).then_some(converted)
    }

    pub fn to_profile_unit(self) -> Unit {
        Unit::from_name(self.name)
    }
}

/// Splits `heap (MB)`, `heap [MB]`, `heap_mb`, `cpu%` or `MB` into a name, which can be empty, and a unit.
pub(super) fn split_heading_unit(heading: &str) -> Option<(&str, TableUnit)> {
    let (stem, suffix) = split_bracket_suffix(heading).or_else(|| {
        if let Some(stem) = heading.strip_suffix('%').or(heading.strip_prefix('%')) {
            return Some((stem.trim(), "%"));
        }
        // Outside brackets, these spellings are more often part of a name: `a,b`, `heap_min`, `region us`.
        let (stem, suffix) = heading.rsplit_once([' ', '_']).unwrap_or(("", heading));
        let is_word = suffix.len() == 1 || crate::csv_names::is_one_of(suffix, &["min", "second"]);
        let is_country = suffix.eq_ignore_ascii_case("us") && !heading.ends_with("_us");
        (!is_word && !is_country).then_some((stem, suffix))
    })?;
    Some((stem, TableUnit::parse(suffix.as_bytes())?))
}

/// Splits a cell such as `1.5 MB`, `12%` or `$3` into the text of its number and its unit.
pub(super) fn split_cell_unit(cell: &[u8]) -> Option<(&[u8], TableUnit)> {
    let start = cell.iter().position(u8::is_ascii_digit)?;
    let (number, suffix) = cell.split_at(cell.iter().rposition(u8::is_ascii_digit)? + 1);
    if suffix.is_empty() {
        let currency = TableUnit::parse(cell[..start].trim_ascii())?;
        return matches!(currency.dimension, Dimension::Other(_)).then_some((&cell[start..], currency));
    }
    // `trim_start` also removes the no-break spaces that spreadsheets write.
    let unit = match *str::from_utf8(suffix).ok()?.trim_start().as_bytes() {
        // `free -h` and Kubernetes omit the `B`. The case must match, because `mi` is miles.
        [prefix @ (b'K' | b'M' | b'G' | b'T'), b'i'] => TableUnit::parse(&[prefix, b'i', b'B']),
        ref unit => TableUnit::parse(unit),
    };
    Some((number, unit?))
}
