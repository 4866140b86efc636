//! Parsers for the fields that several text formats share.

use super::{ParseError, error::quote_excerpt};

/// The number of bytes that [`is_binary`] examines. It is small because a crash can leave zeros at the end of a
/// text file.
pub(super) const BINARY_PROBE_BYTES: usize = 256;

/// Whether the start of `head` has control characters that do not occur in text.
pub(crate) fn is_binary(head: &[u8]) -> bool {
    head.iter().take(BINARY_PROBE_BYTES).any(|&byte| byte < b'\t')
}

/// Appends the leading digits of `text` to `value`, wrapping on overflow. Returns the result and the digit count.
#[inline]
pub(super) fn accumulate_digits(text: &[u8], mut value: i64) -> (i64, usize) {
    let mut count = 0;
    while let Some(digit @ 0..=9) = text.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        (value, count) = (value.wrapping_mul(10).wrapping_add(digit.into()), count + 1);
    }
    (value, count)
}

/// Parses an integer of up to 18 digits at the start of `text`, and returns it with the remaining text. Nearly every
/// cost is such an integer, and this is several times faster than parsing a float.
#[inline]
pub(crate) fn parse_integer_prefix(text: &[u8]) -> Option<(i64, &[u8])> {
    let (value, count) = accumulate_digits(text, 0);
    (1..=18).contains(&count).then(|| (value, &text[count..]))
}

/// Parses an unsigned decimal integer.
#[inline]
pub(super) fn parse_integer(field: &[u8]) -> Option<u64> {
    match parse_integer_prefix(field) {
        Some((value, rest)) => rest.is_empty().then_some(value.cast_unsigned()),
        None => str::from_utf8(field).ok().filter(|text| !text.starts_with('+'))?.parse().ok(),
    }
}

/// Parses a decimal number with an optional sign, fraction and exponent.
#[inline]
pub(super) fn parse_number(field: &[u8]) -> Option<f64> {
    let float = || str::from_utf8(field).ok()?.parse().ok().filter(|number: &f64| number.abs() <= crate::MAX_VALUE);
    parse_integer(field).map(|integer| integer as f64).or_else(float)
}

/// Parses a non-negative number. The error calls the field `description`.
pub(super) fn parse_non_negative(field: &[u8], description: &str) -> Result<f64, ParseError> {
    let amount = parse_number(field).filter(|&number| number >= 0.0);
    amount.ok_or_else(|| {
        ParseError::new(format_args!("{description} is {}, which is not a number from 0 up", quote_excerpt(field)))
    })
}

/// Splits `text` at the first `separator`.
#[inline]
pub(super) fn split_at_first(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().position(|&byte| byte == separator).map(|index| (&text[..index], &text[index + 1..]))
}

/// Splits `text` at the last `separator`.
#[inline]
pub(super) fn split_at_last(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().rposition(|&byte| byte == separator).map(|index| (&text[..index], &text[index + 1..]))
}

/// Splits `name (suffix)`. Both parts can contain parentheses, and the name can be empty.
pub(super) fn split_parenthesized_suffix(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_suffix(b")")?;
    let mut depth = 1;
    let open = text.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })?;
    matches!(text[..open], [] | [.., b' ']).then(|| (text[..open].trim_ascii_end(), &text[open + 1..]))
}

/// Splits `file:line`.
pub(super) fn split_line_number(text: &[u8]) -> Option<(&[u8], u32)> {
    let (file, line) = split_at_last(text, b':')?;
    Some((file, parse_integer(line)?.try_into().ok()?))
}

/// Trims and decodes `bytes`.
pub(super) fn decode_trimmed(bytes: &[u8]) -> String {
    crate::profile::decode_name(bytes.trim_ascii()).into_owned()
}

/// Iterates over the lines that are neither blank nor `#` comments, without their trailing whitespace.
pub(super) fn content_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).filter(|line| !matches!(line, [] | [b'#', ..]))
}
