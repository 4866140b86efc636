//! The fields of a speedscope file.

use foldhash::HashMap;
use serde::Deserialize;

use crate::formats::{
    ParseError,
    json::cursor::{Cursor, JsonText, create_error_at},
};

#[derive(Default)]
pub(super) struct SpeedscopeFile<'a> {
    pub name: Option<JsonText<'a>>,
    pub active_profile_index: Option<usize>,
    pub frames: Vec<SharedFrame<'a>>,
    pub profiles: Vec<ThreadProfile<'a>>,
}

#[derive(Deserialize)]
pub(super) struct SharedFrame<'a> {
    #[serde(borrow)]
    pub name: JsonText<'a>,
    #[serde(borrow)]
    pub file: Option<JsonText<'a>>,
    pub line: Option<f64>,
}

/// An element of `profiles`, which is usually one thread. It has either `events`, or samples and `weights`.
#[derive(Default)]
pub(super) struct ThreadProfile<'a> {
    pub offset: usize,
    pub name: Option<JsonText<'a>>,
    pub unit: Option<ValueUnit>,
    pub start_value: f64,
    pub end_value: f64,
    /// Whether the file ends inside this profile.
    pub is_truncated: bool,
    pub events: Vec<Event>,
    /// The distinct stacks, as frame indices from the outermost on.
    pub stacks: Vec<Box<[u32]>>,
    /// The index in `stacks` of each sample.
    pub samples: Vec<usize>,
    pub weights: Vec<f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ValueUnit {
    #[default]
    None,
    Bytes,
    Nanoseconds,
    Microseconds,
    Milliseconds,
    Seconds,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Event {
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub frame: u32,
    pub at: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum EventKind {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

/// Parsed only to reject other types.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ProfileType {
    Evented,
    Sampled,
}

impl<'a> SpeedscopeFile<'a> {
    pub fn parse_profiles(&mut self, cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        cursor.expect(b'[')?;
        while cursor.has_element()? {
            let mut profile = ThreadProfile { offset: cursor.get_offset(), ..ThreadProfile::default() };
            let result = cursor.read_object(|key, cursor| profile.read_field(key, cursor));
            let (sample_count, weight_count) = (profile.samples.len(), profile.weights.len());
            profile.is_truncated = result.is_err();
            if !profile.is_truncated && sample_count != weight_count {
                return Err(create_error_at(
                    profile.offset,
                    format_args!("this profile has {sample_count} samples but {weight_count} weights"),
                ));
            }
            let has_costs = profile.unit.is_some() && (sample_count.min(weight_count) > 0 || profile.events.len() > 1);
            self.profiles.extend((!profile.is_truncated || has_costs).then_some(profile));
            result?;
        }
        Ok(())
    }
}

impl<'a> ThreadProfile<'a> {
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        match key {
            b"type" => _ = cursor.read::<ProfileType>()?,
            b"name" => self.name = cursor.read()?,
            b"unit" => self.unit = cursor.read()?,
            b"startValue" => self.start_value = cursor.read()?,
            b"endValue" => self.end_value = cursor.read()?,
            b"events" => cursor.read_array(&mut self.events)?,
            b"weights" => cursor.read_array(&mut self.weights)?,
            b"samples" => self.parse_samples(cursor)?,
            _ => cursor.skip_value()?,
        }
        Ok(())
    }

    /// Most samples repeat a stack, and hashing its text is much faster than parsing and interning its frames.
    fn parse_samples(&mut self, cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        let mut stack_indices = HashMap::default();
        cursor.expect(b'[')?;
        while cursor.has_element()? {
            let mut start = *cursor;
            let stack_index = *stack_indices.entry(cursor.take_flat_array()).or_insert(self.stacks.len());
            if stack_index == self.stacks.len() {
                self.stacks.push(start.read()?);
            }
            self.samples.push(stack_index);
        }
        Ok(())
    }
}
