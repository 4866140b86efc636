//! Conversion of the bytes of a name to text.

use std::{borrow::Cow, fmt::Write};

/// Decodes `bytes` as UTF-8, and writes each invalid byte as `\xNN`.
///
/// `String::from_utf8_lossy` maps all invalid bytes to U+FFFD, which would merge different names.
pub(crate) fn decode_name(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(name) = str::from_utf8(bytes) {
        return Cow::Borrowed(name);
    }
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        name.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|byte| _ = write!(name, "\\x{byte:02X}"));
    }
    Cow::Owned(name)
}
