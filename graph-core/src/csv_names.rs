//! The names that have a special meaning in a table, shared by the CSV reader and the CSV exporter.
//!
//! The exporter writes an apostrophe before such a name. The reader removes it and takes the name literally.

/// The x headings that the exporter writes for the built-in formats.
pub(crate) const EXPORTED_X_HEADINGS: [&str; 8] =
    ["x", "run", "time", "seconds", "milliseconds", "nanoseconds", "bytes", "instructions"];

/// Whether `name` equals one of `words`, ignoring ASCII case.
pub(crate) fn is_one_of(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(name))
}

/// Whether `name` labels a row or column of totals.
pub(crate) fn is_total_name(name: &str) -> bool {
    is_one_of(name.trim_end_matches(':'), &["total", "totals", "grand total", "sum", "gesamt", "summe", "合计", "合計"])
}

/// Whether `name` is the heading of process or thread ids.
pub(crate) fn is_process_id_name(name: &str) -> bool {
    is_one_of(name, &["pid", "tid"])
}

/// Splits `heap (MB)` or `heap [MB]` into the name and the text in brackets, if that is short enough to be a unit.
pub(crate) fn split_bracket_suffix(name: &str) -> Option<(&str, &str)> {
    const MAX_UNIT_BYTES: usize = 12;
    let (stem, suffix) = name.strip_suffix([')', ']', '）'])?.rsplit_once(['(', '[', '（'])?;
    (1..=MAX_UNIT_BYTES).contains(&suffix.len()).then(|| (stem.trim_end(), suffix.trim()))
}

/// Whether a spreadsheet would evaluate `text` as a formula, or drop its leading apostrophe.
pub(crate) fn has_formula_prefix(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\'', '\t', '\r'])
}

/// An export with at most this many centres always has a column for each.
pub(crate) const MAX_WIDE_COLUMNS: usize = 1000;
