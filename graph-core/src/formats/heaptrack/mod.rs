//! heaptrack's data files, as heap size over time. Numbers are hexadecimal.
//!
//! ```text
//! v 10400 3                  heaptrack's version, and the file format's
//! s 4 main                   a string; strings, locations and traces count from 1
//! i 55ee785 1 2 3 1c 4 3 20  a location: address, library, then function, file and line from the innermost frame on
//! t 1 0                      a trace: location, and the caller's trace
//! a 259 1                    an allocation site, counted from 0: size and trace
//! + 0                        an allocation at that site
//! - 0                        its release
//! c 15                       milliseconds since the start
//! ```

mod timeline;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    fields::{decode_trimmed, split_at_first},
    line_reader::{InputEnd, LineFormat, LineReader, SkippedLines},
    reader::InputFormat,
};
use crate::{
    Unit,
    stacks::{CallData, CallTree, Frame, FrameTable, StackMetric, Stacks, StringId},
};
use timeline::HeapTimeline;

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "heaptrack",
    matches_head: has_signature,
    create_reader: || Box::new(LineReader::<Heaptrack>::default()),
};

const MAX_FILE_VERSION: u64 = 3;
/// From this file version on, a string is preceded by its length.
const SIZED_STRINGS_VERSION: u64 = 3;
/// The last line of a complete file starts with this.
const TRAILER: &[u8] = b"# ips:";

fn has_signature(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    let versions = lines.next().and_then(|line| line.strip_prefix(b"v ")).and_then(|text| split_at_first(text, b' '));
    versions.is_some_and(|(program, file)| program.len() >= 5 && parse_hex(program).is_ok() && parse_hex(file).is_ok())
        && lines.next().is_some_and(|line| matches!(line, [b'X' | b'x' | b'I' | b'A' | b's', b' ', ..] | b"A"))
}

#[inline]
fn parse_hex(field: &[u8]) -> Result<u64, ParseError> {
    let value =
        field.iter().try_fold(0, |value: u64, &byte| Some(value << 4 | u64::from(char::from(byte).to_digit(16)?)));
    value.filter(|_| (1..=16).contains(&field.len())).ok_or_else(|| create_number_error(field))
}

#[cold]
fn create_number_error(field: &[u8]) -> ParseError {
    ParseError::new(format_args!("expected a hexadecimal number, found {}", quote_excerpt(field)))
}

fn parse_hex_pair(fields: &[u8]) -> Result<(u64, u64), ParseError> {
    let (first, second) = split_at_first(fields, b' ').unwrap_or((fields, b""));
    Ok((parse_hex(first)?, parse_hex(second)?))
}

#[inline]
fn get_defined<'a, T>(table: &'a mut [T], index: u64, description: &str) -> Result<&'a mut T, ParseError> {
    let entry = usize::try_from(index).ok().and_then(|index| table.get_mut(index));
    entry.ok_or_else(|| ParseError::new(format_args!("{description} {index:#x} is not defined")))
}

#[derive(Clone, Copy)]
struct Trace {
    node: u32,
    depth: usize,
    /// The node that an allocation is attributed to: `node`, or the caller of `operator new`.
    allocating_node: u32,
}

struct AllocationSite {
    size: f64,
    node: u32,
    live_count: u64,
}

struct Heaptrack {
    file_version: u64,
    title: String,
    frames: FrameTable,
    tree: CallTree,
    // Index 0 of the next three tables means "none".
    strings: Vec<StringId>,
    /// The frames of each location, innermost first.
    locations: Vec<Box<[Frame]>>,
    traces: Vec<Trace>,
    sites: Vec<AllocationSite>,
    timeline: HeapTimeline,
    has_trailer: bool,
    skipped: SkippedLines,
}

impl Default for Heaptrack {
    fn default() -> Self {
        Self {
            file_version: 0,
            title: String::new(),
            frames: FrameTable::default(),
            tree: CallTree::default(),
            strings: vec![StringId::NONE],
            locations: vec![Box::default()],
            traces: vec![Trace { node: CallTree::ROOT, depth: 0, allocating_node: CallTree::ROOT }],
            sites: Vec::new(),
            timeline: HeapTimeline::default(),
            has_trailer: false,
            skipped: SkippedLines::default(),
        }
    }
}

impl Heaptrack {
    fn parse_location(&mut self, fields: &[u8]) -> Result<(), ParseError> {
        let numbers: Vec<_> = fields.split(|&byte| byte == b' ').map(parse_hex).collect::<Result<_, _>>()?;
        let [_, library, numbers @ ..] = &numbers[..] else {
            return Err(ParseError::new("a location needs an address and a library"));
        };
        let mut get_string =
            |index: Option<&u64>| get_defined(&mut self.strings, *index.unwrap_or(&0), "string").copied();
        let library = get_string(Some(library))?;
        let frames = numbers.chunks(3).chain(numbers.is_empty().then_some(&[][..])).map(|numbers| {
            let function = match get_string(numbers.first())? {
                StringId::NONE => self.frames.intern_function(b"", library)?,
                function => function,
            };
            let line = numbers.get(2).and_then(|&line| line.try_into().ok()).unwrap_or(0);
            Ok(Frame { function, file: get_string(numbers.get(1))?, library, line })
        });
        self.locations.push(frames.collect::<Result<_, ParseError>>()?);
        Ok(())
    }

    fn parse_trace(&mut self, fields: &[u8]) -> Result<(), ParseError> {
        let (location, caller) = parse_hex_pair(fields)?;
        let mut trace = *get_defined(&mut self.traces, caller, "trace")?;
        for &frame in get_defined(&mut self.locations, location, "location")?.iter().rev() {
            trace.depth += 1;
            CallTree::check_depth(trace.depth)?;
            trace.node = self.tree.intern_child(trace.node, self.frames.intern_frame(frame))?;
            if !self.frames.get_str(frame.function).starts_with("operator new") {
                trace.allocating_node = trace.node;
            }
        }
        self.traces.push(trace);
        Ok(())
    }

    fn parse_site(&mut self, fields: &[u8]) -> Result<(), ParseError> {
        let (size, trace) = parse_hex_pair(fields)?;
        let node = match get_defined(&mut self.traces, trace, "trace")?.allocating_node {
            CallTree::ROOT => self.tree.intern_stack([self.frames.intern_unknown_frame()])?,
            node => node,
        };
        self.sites.push(AllocationSite { size: size as f64, node, live_count: 0 });
        Ok(())
    }

    /// Parses any line but an allocation or a release.
    fn parse_definition(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError> {
        match split_at_first(line, b' ').unwrap_or((line, b"")) {
            (b"c", time) => self.timeline.advance(parse_hex(time)?),
            (b"a", fields) => self.parse_site(fields)?,
            (b"t", fields) => self.parse_trace(fields)?,
            (b"i", fields) => self.parse_location(fields)?,
            (b"s", mut text) => {
                if self.file_version >= SIZED_STRINGS_VERSION {
                    text = split_at_first(text, b' ').unwrap_or_default().1;
                }
                let is_symbol = text.starts_with(b"_");
                self.strings.push(if is_symbol {
                    self.frames.intern_function(text, StringId::NONE)
                } else {
                    self.frames.intern_bytes(text)
                }?);
            }
            (b"v", fields) => {
                (_, self.file_version) = parse_hex_pair(fields)?;
                if !(1..=MAX_FILE_VERSION).contains(&self.file_version) {
                    return Err(ParseError::new(format_args!(
                        "the file format has version {}; versions 1 to {MAX_FILE_VERSION} are supported",
                        self.file_version
                    )));
                }
            }
            (b"X", command) => self.title = decode_trimmed(command),
            (b"x" | b"m", _) if self.strings.len() == 1 => {
                return Err(ParseError::new(
                    "this is heaptrack's raw data, which has no symbols; pass it through heaptrack_interpret first",
                ));
            }
            (b"#" | b"", _) => self.has_trailer |= line.starts_with(TRAILER),
            // The resident size, the system's memory, an attachment, and a leak suppression.
            (b"R" | b"I" | b"A" | b"S", _) => {}
            _ => self.skipped.add(line_number),
        }
        Ok(())
    }
}

impl LineFormat for Heaptrack {
    #[inline]
    fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError> {
        let [sign @ (b'+' | b'-'), b' ', index @ ..] = line else { return self.parse_definition(line, line_number) };
        let site = get_defined(&mut self.sites, parse_hex(index)?, "allocation site")?;
        if *sign == b'+' {
            site.live_count += 1;
            self.timeline.allocate(site.node, site.size);
        } else if site.live_count > 0 {
            site.live_count -= 1;
            self.timeline.release(site.node, site.size);
        } else {
            return Err(ParseError::new("this line releases a block that is not allocated"));
        }
        Ok(())
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        line.is_empty() || line.starts_with(TRAILER)
    }

    fn finish(self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        if self.sites.is_empty() {
            return Err(ParseError::new(
                "the file has no allocations; heaptrack cannot trace a statically linked program",
            ));
        }
        if !self.has_trailer {
            ending.report_truncation(document, "its last sample is not the heap at exit");
        }
        self.skipped.warn(document, "not a heaptrack record");
        document.profile.meta.title = self.title;
        let metrics = vec![
            StackMetric::new("heap", Unit::Bytes),
            StackMetric::new("allocations", Unit::Named("allocations".into())),
        ];
        let mut stacks = Stacks::new(self.frames, CallData::Tree(self.tree), metrics);
        *stacks.slices_mut() = self.timeline.into_slices().into_iter().collect();
        Ok(document.set_stacks(stacks)?)
    }
}
