//! Sanitizing text from input files before it is displayed.

/// Replaces each control character in `text` with a space, so that a terminal or a label cannot
/// interpret it.
pub fn sanitize(text: &str) -> String {
    text.replace(char::is_control, " ")
}
