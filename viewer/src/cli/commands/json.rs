//! JSON on standard output.

use std::io::{self, Write};

use serde::Serialize;

/// Writes `value` as indented JSON, followed by a newline.
///
/// JSON requires escapes only below U+0020, but terminals also interpret the C1 controls, such as
/// U+009B. These can only occur inside strings, where they are escaped too.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    let mut start = 0;
    for (index, control) in text.char_indices().filter(|&(_, character)| matches!(character, '\u{7f}'..='\u{9f}')) {
        write!(out, "{}\\u{:04x}", &text[start..index], u32::from(control))?;
        start = index + control.len_utf8();
    }
    writeln!(out, "{}", &text[start..])
}
