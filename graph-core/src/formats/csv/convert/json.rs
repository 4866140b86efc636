//! JSON lines: an object on each line, whose keys are the headings.
//!
//! ```text
//! {"time": 0, "heap": {"used": 10, "free": 4}}      the columns are time, heap.used and heap.free
//! ```

use std::{borrow::Cow, fmt, sync::LazyLock};

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use regex::bytes::{Captures, Regex};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::ParsedLine;
use crate::{
    MAX_NAME,
    formats::{
        ParseError,
        csv::{numbers::is_quantity, rows::Cell},
        fields::content_lines,
    },
};

/// The maximum number of distinct keys in JSON lines. Every row has a cell for each of them.
pub const MAX_JSON_KEYS: usize = 4096;

/// Whether `head` starts with an object on one line, and is not a whole JSON document: another object follows, or
/// the first has no array.
pub(in crate::formats) fn is_json_lines(head: &[u8]) -> bool {
    let mut lines = content_lines(head).map(<[u8]>::trim_ascii_start);
    lines.next().is_some_and(|first| {
        first.starts_with(b"{")
            && (!first.contains(&b'[') || lines.next().is_some_and(|second| second.starts_with(b"{")))
            && serde_json::from_slice::<IgnoredAny>(&replace_nan(first)).is_ok()
    })
}

/// Replaces each `NaN` outside a string by `null`. It is not JSON, but Python writes it.
fn replace_nan(line: &[u8]) -> Cow<'_, [u8]> {
    static STRING_OR_NAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)"(?:[^"\\]|\\.)*"|NaN"#).expect("the pattern is valid"));
    if memchr::memmem::find(line, b"NaN").is_none() {
        return line.into();
    }
    STRING_OR_NAN
        .replace_all(line, |found: &Captures<'_>| Vec::from(if found[0] == *b"NaN" { b"null" } else { &found[0] }))
}

#[derive(Default)]
pub(super) struct JsonParser {
    /// The index of a key is its column.
    keys: IndexSet<String, RandomState>,
}

impl JsonParser {
    pub fn list_keys(&self) -> Vec<Vec<u8>> {
        self.keys.iter().map(|key| key.clone().into_bytes()).collect()
    }

    pub fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<ParsedLine<'static>, ParseError> {
        let line = line.trim_ascii();
        if line.is_empty() || line.starts_with(b"#") {
            return Ok(ParsedLine::Ignored);
        }
        let known_key_count = self.keys.len();
        let mut row = RowBuilder { keys: &mut self.keys, path: String::new(), cells: Vec::new(), has_value: false };
        let line = replace_nan(line);
        let mut deserializer = serde_json::Deserializer::from_slice(&line);
        let result = (&mut deserializer).deserialize_map(&mut row).and_then(|()| deserializer.end());
        if row.keys.len() > MAX_JSON_KEYS {
            let cause = format_args!("the objects have more than the limit of {MAX_JSON_KEYS} distinct keys");
            return Err(ParseError::on_line(line_number, cause));
        }
        if result.is_ok() && row.has_value {
            return Ok(ParsedLine::Row(row.cells));
        }
        self.keys.truncate(known_key_count);
        Ok(ParsedLine::Skipped)
    }
}

/// Collects the values of one object as cells.
struct RowBuilder<'a> {
    keys: &'a mut IndexSet<String, RandomState>,
    /// The keys that lead to the current value, joined by dots.
    path: String,
    cells: Vec<Cell<'static>>,
    /// Whether a value is a number or `null`.
    has_value: bool,
}

impl RowBuilder<'_> {
    fn set_cell<E: de::Error>(&mut self, text: impl fmt::Display, is_value: bool) -> Result<(), E> {
        let column = self.keys.get_index_of(&self.path).unwrap_or_else(|| self.keys.insert_full(self.path.clone()).0);
        if column >= MAX_JSON_KEYS {
            return Err(E::custom("too many keys"));
        }
        self.cells.resize(self.cells.len().max(column + 1), Cell::default());
        self.cells[column] = Cow::Owned(text.to_string().into_bytes());
        self.has_value |= is_value;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut RowBuilder<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut RowBuilder<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let prefix_len = self.path.len();
        while let Some(key) = map.next_key::<String>()? {
            self.path.extend((prefix_len > 0).then_some('.'));
            self.path.push_str(&key);
            if self.path.len() > MAX_NAME {
                return Err(de::Error::custom("the key is too long"));
            }
            map.next_value_seed(&mut *self)?;
            self.path.truncate(prefix_len);
        }
        Ok(())
    }

    /// An array becomes a text cell, so that its column is reported as omitted.
    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while elements.next_element::<IgnoredAny>()?.is_some() {}
        self.set_cell("array", false)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.set_cell(text, is_quantity(text.as_bytes()))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.set_cell(flag, false)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.set_cell(number, true)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.set_cell(number, true)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.set_cell(format_args!("{number:?}"), true)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.set_cell("", true)
    }
}
