//! Escaping for XML and HTML.

use std::fmt::{self, Write};

/// Escapes `text` for element content or an attribute value. Characters that XML forbids become spaces.
pub(super) fn escape_markup(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|char| match char {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ if char.is_control() || matches!(char, '\u{fffe}' | '\u{ffff}') => f.write_char(' '),
            _ => f.write_char(char),
        })
    })
}
