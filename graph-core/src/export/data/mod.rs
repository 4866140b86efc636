//! The samples in view, in formats that can be read back.

mod chunks;
pub(super) mod csv;
pub(super) mod hp;

use std::fmt::NumBuffer;

/// Replaces control characters with spaces. Readers trim names and reject empty ones, so the result is trimmed and
/// never empty.
fn to_single_line(text: &str) -> String {
    match text.replace(char::is_control, " ").trim() {
        "" => "(unnamed)".into(),
        line => line.into(),
    }
}

/// Appends `cost` with enough digits to parse back exactly.
#[inline]
fn append_cost(line: &mut Vec<u8>, cost: f64) {
    // Nearly every cost is an integer, and integers are formatted several times faster.
    match cost as i64 {
        integer if integer as f64 == cost && integer.unsigned_abs() < 1 << 53 => {
            line.extend_from_slice(integer.format_into(&mut NumBuffer::new()).as_bytes())
        }
        _ => line.extend_from_slice(cost.to_string().as_bytes()),
    }
}
