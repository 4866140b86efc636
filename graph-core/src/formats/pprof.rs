//! pprof's protocol buffer format, as Go and other profilers write it.

use foldhash::HashMap;
use prost::{Message, bytes::Bytes};
use regex::Regex;

use super::{Document, ParseError, buffering::BufferingReader, fields::decode_trimmed, reader::InputFormat};
use crate::{
    Unit,
    stacks::{CallData, CallTree, CostAccumulator, Costs, Frame, FrameId, FrameTable, StackMetric, Stacks, StringId},
};

pub(super) const FORMAT: InputFormat =
    InputFormat { name: "pprof", matches_head: is_pprof, create_reader: || Box::new(BufferingReader::new(read)) };

/// There is no magic number, but the first byte must be the key of one of a profile's fields.
fn is_pprof(head: &[u8]) -> bool {
    const VARINT: u8 = 0;
    const DELIMITED: u8 = 2;
    head.first().is_some_and(|key| matches!((key >> 3, key & 7), (1..=6 | 11 | 13, DELIMITED) | (7..=15, VARINT)))
}

// The fields of `profile.proto` that are used. Names are indices into `strings`.

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    /// Decoded one at a time, since they make up most of the file.
    #[prost(bytes = "bytes", repeated, tag = "2")]
    samples: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    mappings: Vec<Mapping>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    #[prost(bytes = "bytes", repeated, tag = "6")]
    strings: Vec<Bytes>,
    #[prost(uint64, tag = "7")]
    drop_frames: u64,
    #[prost(uint64, tag = "8")]
    keep_frames: u64,
    #[prost(int64, tag = "9")]
    time_nanos: i64,
    #[prost(int64, tag = "10")]
    duration_nanos: i64,
    #[prost(uint64, tag = "14")]
    default_sample_type: u64,
}

#[derive(Message)]
struct ValueType {
    #[prost(uint64, tag = "1")]
    name: u64,
    #[prost(uint64, tag = "2")]
    unit: u64,
}

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    labels: Vec<Label>,
}

#[derive(Clone, PartialEq, Eq, Hash, Message)]
struct Label {
    #[prost(uint64, tag = "1")]
    key: u64,
    #[prost(uint64, tag = "2")]
    text: u64,
    /// The value, if `text` is 0.
    #[prost(int64, tag = "3")]
    number: i64,
}

#[derive(Message)]
struct Mapping {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "5")]
    file: u64,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    mapping: u64,
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
    #[prost(int64, tag = "2")]
    line: i64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(uint64, tag = "2")]
    name: u64,
    #[prost(uint64, tag = "3")]
    system_name: u64,
    #[prost(uint64, tag = "4")]
    file: u64,
}

fn create_corruption_error(detail: impl std::fmt::Display) -> ParseError {
    ParseError::new(format_args!(
        "the pprof profile is incomplete or corrupt, and the format cannot be read in part: {detail}"
    ))
}

impl Profile {
    fn get_string(&self, index: u64) -> Result<&[u8], ParseError> {
        let string = usize::try_from(index).ok().and_then(|index| self.strings.get(index));
        string
            .map(|string| &string[..])
            .ok_or_else(|| create_corruption_error(format_args!("string {index} is missing")))
    }

    fn parse_metrics(&self) -> Result<Vec<StackMetric>, ParseError> {
        if self.sample_types.is_empty() || self.strings.first().is_none_or(|first| !first.is_empty()) {
            return Err(create_corruption_error("it has no sample type or no strings"));
        }
        StackMetric::check_count(self.sample_types.len())?;
        (self.sample_types.iter())
            .map(|kind| {
                Ok(StackMetric::new(
                    decode_trimmed(self.get_string(kind.name)?),
                    Unit::from_name(&decode_trimmed(self.get_string(kind.unit)?)),
                ))
            })
            .collect()
    }

    /// For each of `frames`, whether its function matches `drop_frames` and not `keep_frames`. Empty if
    /// no frame is dropped.
    fn find_dropped_frames(&self, frames: &FrameTable, warnings: &mut Vec<String>) -> Result<Vec<bool>, ParseError> {
        let [drop, keep] =
            [decode_trimmed(self.get_string(self.drop_frames)?), decode_trimmed(self.get_string(self.keep_frames)?)];
        if drop.is_empty() {
            return Ok(Vec::new());
        }
        let [Ok(drop), Ok(keep)] = [drop, keep].map(|pattern| Regex::new(&format!("^({pattern})$"))) else {
            warnings
                .push("drop_frames or keep_frames is not a valid regular expression, so no frame is dropped".into());
            return Ok(Vec::new());
        };
        let names = frames.iter().map(|frame| strip_parameters(frames.get_str(frame.function)));
        Ok(names.map(|name| drop.is_match(name) && !keep.is_match(name)).collect())
    }

    fn intern_labels(&self, labels: &[Label], frames: &mut FrameTable) -> Result<FrameId, ParseError> {
        let decode = |label: &Label| {
            let value =
                if label.text == 0 { label.number.to_string().into() } else { self.get_string(label.text)?.to_vec() };
            Ok((self.get_string(label.key)?, value))
        };
        let labels: Vec<_> = labels.iter().map(decode).collect::<Result<_, ParseError>>()?;
        Ok(frames.intern_labels(labels.iter().map(|(key, value)| (*key, &value[..])))?)
    }

    /// Each location's frames, outermost first.
    fn intern_frames(&self, frames: &mut FrameTable) -> Result<HashMap<u64, Vec<FrameId>>, ParseError> {
        let mut libraries = HashMap::default();
        for mapping in &self.mappings {
            libraries.insert(mapping.id, frames.intern_bytes(self.get_string(mapping.file)?)?);
        }
        let mut functions = HashMap::default();
        for function in &self.functions {
            let name = self.get_string(function.name)?;
            let name = if name.is_empty() { self.get_string(function.system_name)? } else { name };
            let name = (!name.is_empty()).then(|| frames.intern_function(name, StringId::NONE)).transpose()?;
            functions.insert(function.id, (name, frames.intern_bytes(self.get_string(function.file)?)?));
        }
        let unnamed = [Line::default()];
        let mut locations = HashMap::default();
        for location in &self.locations {
            let library = libraries.get(&location.mapping).copied().unwrap_or_default();
            let lines = if location.lines.is_empty() { &unnamed[..] } else { &location.lines };
            let inlined = lines.iter().rev().map(|line| {
                let (name, file) = functions.get(&line.function).copied().unwrap_or_default();
                let function = name.map_or_else(|| frames.intern_function(b"", library), Ok)?;
                Ok(frames.intern_frame(Frame { function, file, library, line: line.line.try_into().unwrap_or(0) }))
            });
            locations.insert(location.id, inlined.collect::<Result<_, ParseError>>()?);
        }
        Ok(locations)
    }
}

/// A function name without its parameter list or a leading `.` (PowerPC), as pprof matches it.
fn strip_parameters(name: &str) -> &str {
    let name = name.strip_prefix('.').unwrap_or(name);
    let starts_parameters = |&index: &usize| {
        let (before, after) = name.split_at(index);
        !(after.starts_with("(anonymous namespace)") || (before.ends_with("operator") && after.starts_with("()")))
    };
    &name[..name.match_indices('(').map(|(index, _)| index).find(starts_parameters).unwrap_or(name.len())]
}

/// Removes the outermost dropped frame of `stack` and its callees. Like pprof, it keeps dropped frames
/// at the root, so that a stack never becomes empty.
fn prune_stack(stack: &mut Vec<FrameId>, is_dropped: &[bool]) {
    let is_dropped = |frame: &&FrameId| is_dropped[**frame as usize];
    let root_count = stack.iter().take_while(is_dropped).count();
    stack.truncate(root_count + stack[root_count..].iter().take_while(|frame| !is_dropped(frame)).count());
}

/// The content of one profile.
pub(crate) struct Snapshot {
    /// It has no slices.
    pub stacks: Stacks,
    /// By metric.
    pub costs: Vec<Costs>,
    /// Whether the costs are those of an interval.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub has_duration: bool,
    has_samples: bool,
    title: String,
    time_nanos: i64,
}

fn read(bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
    let snapshot = parse(bytes, &mut document.warnings)?;
    if !snapshot.has_samples {
        return Err(ParseError::new("the profile has no samples; the program may have run too briefly, or been idle"));
    }
    document.profile.meta.title = snapshot.title;
    if snapshot.time_nanos > 0 {
        document.profile.meta.subtitle = format!("{} UTC", Unit::UnixTime.display(snapshot.time_nanos as f64 / 1e9));
    }
    Ok(document.set_runs(snapshot.stacks, [snapshot.costs])?)
}

/// Parses an uncompressed profile, which may have no samples.
pub(crate) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Snapshot, ParseError> {
    let profile = Profile::decode(Bytes::copy_from_slice(bytes)).map_err(create_corruption_error)?;
    let metrics = profile.parse_metrics()?;
    let (mut frames, mut tree) = (FrameTable::default(), CallTree::default());
    let locations = profile.intern_frames(&mut frames)?;
    let dropped_frames = profile.find_dropped_frames(&frames, warnings)?;
    let mut sums: Vec<_> = metrics.iter().map(|_| CostAccumulator::default()).collect();
    let (mut sample, mut stack) = (Sample::default(), Vec::new());
    let mut label_frames: HashMap<Vec<Label>, FrameId> = HashMap::default();
    for bytes in &profile.samples {
        sample.clear();
        sample.merge(&bytes[..]).map_err(create_corruption_error)?;
        if sample.values.len() != metrics.len() {
            return Err(create_corruption_error(format_args!(
                "a sample has {} values for {} types",
                sample.values.len(),
                metrics.len()
            )));
        }
        for id in sample.locations.iter().rev() {
            stack.extend(
                locations.get(id).ok_or_else(|| create_corruption_error(format_args!("location {id} is missing")))?,
            );
            CallTree::check_depth(stack.len())?;
        }
        if !dropped_frames.is_empty() {
            prune_stack(&mut stack, &dropped_frames);
        }
        if stack.is_empty() {
            stack.push(frames.intern_unknown_frame());
        }
        let label_frame = match label_frames.get(&sample.labels) {
            _ if sample.labels.is_empty() => None,
            Some(&frame) => Some(frame),
            None => Some(
                *label_frames
                    .entry(sample.labels.clone())
                    .or_insert(profile.intern_labels(&sample.labels, &mut frames)?),
            ),
        };
        let node = tree.intern_stack(label_frame.into_iter().chain(stack.drain(..)))?;
        for (sums, &value) in sums.iter_mut().zip(&sample.values).filter(|(_, value)| **value != 0) {
            sums.add(node, value as f64);
        }
    }

    let default = decode_trimmed(profile.get_string(profile.default_sample_type)?);
    let mut stacks = Stacks::new(frames, CallData::Tree(tree), metrics);
    stacks.default_metric = stacks.metrics.iter().position(|metric| metric.name == default).unwrap_or(sums.len() - 1);
    Ok(Snapshot {
        stacks,
        costs: sums.iter_mut().map(CostAccumulator::take).collect(),
        has_duration: profile.duration_nanos > 0,
        has_samples: !profile.samples.is_empty(),
        title: decode_trimmed(profile.get_string(profile.mappings.first().map_or(0, |program| program.file))?),
        time_nanos: profile.time_nanos,
    })
}
