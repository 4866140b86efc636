//! Numbers with the decimal and thousands separators that spreadsheets write.

use super::units::split_cell_unit;
use crate::formats::fields::{accumulate_digits, parse_number};

const MISSING_VALUES: [&[u8]; 9] = [b"", b"-", b"NA", b"N/A", b"#N/A", b"NaN", b"null", b"None", "–".as_bytes()];
/// Thousands separators that are never a decimal separator.
const GROUP_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether `cell` is empty or a placeholder such as `NA`.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING_VALUES.iter().any(|missing| missing.eq_ignore_ascii_case(cell))
}

/// Whether `cell` is a number, with either decimal separator.
pub(super) fn is_number(cell: &[u8]) -> bool {
    DecimalSeparator::Point.parse(cell).or_else(|| DecimalSeparator::Comma.parse(cell)).is_some()
}

/// Whether `cell` is a number, with or without a unit.
pub(super) fn is_quantity(cell: &[u8]) -> bool {
    is_number(cell) || split_cell_unit(cell).is_some_and(|(number, _)| is_number(number))
}

/// A table's decimal separator. The other one can separate thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalSeparator {
    Point,
    Comma,
    /// No number examined has a point or a comma. A number that has one fails to parse.
    Unknown,
}

impl DecimalSeparator {
    /// The decimal separator and the thousands separator.
    fn to_bytes(self) -> [u8; 2] {
        match self {
            Self::Point => *b".,",
            Self::Comma => *b",.",
            Self::Unknown => [0, 0],
        }
    }

    #[inline]
    pub fn parse(self, cell: &[u8]) -> Option<f64> {
        match self.parse_prefix(cell, 0) {
            Some((number, b"")) => Some(number),
            _ if !cell.iter().any(u8::is_ascii_digit) => None,
            _ if self == Self::Point => parse_number(cell).or_else(|| self.parse_grouped(cell)),
            _ if self == Self::Unknown && cell.iter().any(|byte| b".,\0".contains(byte)) => None,
            _ => self.parse_grouped(cell),
        }
    }

    /// The fast path: parses an unsigned decimal at the start of `text`, and returns it with the remaining text.
    /// It accepts at most 15 digits, for which a single division rounds correctly.
    #[inline(always)]
    pub fn parse_prefix(self, text: &[u8], cell_separator: u8) -> Option<(f64, &[u8])> {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let (value, integer_len) = accumulate_digits(text, 0);
        match &text[integer_len..] {
            _ if !(1..POWERS.len()).contains(&integer_len) => None,
            [byte, fraction @ ..]
                if *byte == self.to_bytes()[0] && *byte != cell_separator && self != Self::Unknown =>
            {
                let (value, fraction_len) = accumulate_digits(fraction, value);
                if integer_len + fraction_len >= POWERS.len() {
                    return None;
                }
                Some((value as f64 / POWERS[fraction_len], &fraction[fraction_len..]))
            }
            rest => Some((value as f64, rest)),
        }
    }

    /// Parses a number that can have thousands separators, and checks the sizes of its digit groups.
    #[cold]
    fn parse_grouped(self, cell: &[u8]) -> Option<f64> {
        let [decimal, thousands] = self.to_bytes().map(char::from);
        let text = str::from_utf8(cell).ok()?.trim();
        let (sign, text) =
            text.strip_prefix(['-', '−']).map_or(("", text.strip_prefix('+').unwrap_or(text)), |text| ("-", text));
        let (integer, fraction) = text.split_at(text.find([decimal, 'e', 'E']).unwrap_or(text.len()));
        let groups: Vec<_> =
            integer.split(|character| character == thousands || GROUP_SEPARATORS.contains(&character)).collect();
        let has_valid_groups = match groups[..] {
            [first, ref middle @ .., last] => {
                // Indian notation has groups of two digits before the last group.
                let all_have_len = |len| middle.iter().all(|group| group.len() == len);
                matches!(first.as_bytes(), [b'1'..=b'9', ..])
                    && first.len() <= 3
                    && last.len() == 3
                    && (all_have_len(3) || all_have_len(2))
            }
            _ => true,
        };
        let plain = format!("{sign}{}{}", groups.concat(), fraction.replacen(decimal, ".", 1));
        parse_number(plain.as_bytes()).filter(|_| has_valid_groups && !fraction.contains(thousands))
    }
}
