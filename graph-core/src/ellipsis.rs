//! Shortens text in the middle.

use std::fmt;

/// Fewer characters than this around the ellipsis do not identify a name.
const MIN_KEPT_CHARS: usize = 4;

/// Text that may have an ellipsis in place of its middle. Returned by [`elide_middle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElidedText<'a> {
    /// The text before the ellipsis, or the whole text if it was not shortened.
    pub head: &'a str,
    /// The text after the ellipsis. `None` if the text was not shortened.
    pub tail: Option<&'a str>,
}

impl fmt::Display for ElidedText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.head)?;
        self.tail.map_or(Ok(()), |tail| write!(f, "…{tail}"))
    }
}

/// Shortens `text` in the middle until `measure` reports at most `max_width`. Returns `None` if
/// `text` is empty or too little of it fits.
///
/// At most `max_chars` characters are measured, so the cost does not depend on the length of `text`.
/// The last call of `measure` is for the result.
pub fn elide_middle<'a>(
    text: &'a str,
    max_width: f32,
    max_chars: usize,
    mut measure: impl FnMut(ElidedText<'a>) -> f32,
) -> Option<ElidedText<'a>> {
    let char_count = text.chars().take(max_chars.saturating_add(1)).count();
    let mut kept_count = char_count.min(max_chars);
    while kept_count > 0 && (kept_count == char_count || kept_count >= MIN_KEPT_CHARS) {
        let candidate = if kept_count == char_count {
            ElidedText { head: text, tail: None }
        } else {
            let head_end = text.char_indices().nth(kept_count.div_ceil(2)).map_or(text.len(), |(index, _)| index);
            let tail_start = text.char_indices().nth_back(kept_count / 2 - 1).map_or(0, |(index, _)| index);
            ElidedText { head: &text[..head_end], tail: Some(&text[tail_start..]) }
        };
        let width = measure(candidate);
        if width <= max_width {
            return Some(candidate);
        }
        kept_count = ((kept_count as f32 * max_width / width) as usize).min(kept_count - 1);
    }
    None
}
