//! The output of `perf script`, as cost over time.
//!
//! ```text
//! imaging  8196   609.647842:    1003009 cpu-clock:u:
//! <TAB>    1215 load_frame+0x7c (/home/user/demo/imaging)
//! <TAB>    16aa main+0x203 (/home/user/demo/imaging)
//! ```

mod syntax;
mod timeline;

use foldhash::HashMap;

use super::{
    Document, ParseError,
    fields::{content_lines, decode_trimmed, split_line_number, split_parenthesized_suffix},
    line_reader::{InputEnd, LineFormat, LineReader, SkippedLines},
    reader::InputFormat,
};
use crate::stacks::{CallTree, Frame, FrameId, FrameTable, StringId};
use syntax::{FrameLine, Header};
use timeline::{SampleHeader, Timeline};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "perf",
    matches_head: is_perf_script,
    create_reader: || Box::new(LineReader::<Perf>::default()),
};

fn is_perf_script(head: &[u8]) -> bool {
    // perf's own warnings may come first.
    let lines = content_lines(head).take(16);
    let is_call_graph_start = |(header, next): (&[u8], &[u8])| {
        FrameLine::parse(next).is_some_and(|frame| {
            // Without indentation, only the event's colon and the binary distinguish it from other text.
            let is_indented = next.starts_with(b"\t") && !next[1..].contains(&b'\t') && !header.contains(&b'\t');
            (is_indented && !frame.location.is_empty()) || (header.ends_with(b":") && frame.has_binary())
        })
    };
    lines.clone().any(|line| Header::parse_timed(line).is_some())
        || lines.clone().zip(lines.skip(1)).any(is_call_graph_start)
}

/// A frame, and whether it may be inlined into the next one, in which case its library is still unknown.
type StackEntry = (FrameId, bool);

#[derive(Default)]
struct Perf {
    frames: FrameTable,
    tree: CallTree,
    timeline: Timeline,
    title: String,
    /// Keyed by the text after the address.
    frame_cache: HashMap<Box<[u8]>, StackEntry>,
    /// The sample being read, and its frames, innermost first.
    current_header: Option<SampleHeader>,
    stack: Vec<StackEntry>,
    /// The address of the last frame, if that was inlined.
    inlined_address: Vec<u8>,
    /// Whether the only frame is from the header line. A call graph repeats that frame.
    is_from_header: bool,
    /// A line without a timestamp, and its number. It is a sample's header if a frame follows.
    candidate_header: Option<(u64, Vec<u8>)>,
    skipped: SkippedLines,
}

impl Perf {
    fn begin_sample(&mut self, header: &Header<'_>) -> Result<(), ParseError> {
        self.end_sample()?;
        if self.title.is_empty() {
            self.title = decode_trimmed(header.command());
        }
        self.current_header = Some(self.timeline.parse_header(header)?);
        if let Some(frame) = header.frame() {
            self.push_frame(&frame)?;
            self.is_from_header = true;
        }
        Ok(())
    }

    fn end_sample(&mut self) -> Result<(), ParseError> {
        if let Some((line_number, _)) = self.candidate_header.take() {
            self.skipped.add(line_number);
        }
        if let Some(header) = self.current_header.take() {
            if self.stack.is_empty() {
                self.stack.push((self.frames.intern_unknown_frame(), false));
            }
            self.timeline.add(header, self.tree.intern_stack(self.stack.drain(..).rev().map(|(frame, _)| frame))?);
            self.is_from_header = false;
        }
        Ok(())
    }

    #[inline]
    fn push_frame(&mut self, line: &FrameLine<'_>) -> Result<(), ParseError> {
        if std::mem::take(&mut self.is_from_header) {
            self.stack.clear();
        }
        let entry @ (frame, is_inlined) = match self.frame_cache.get(line.location) {
            Some(&entry) => entry,
            None => self.intern_frame_line(line)?,
        };
        if let Some((_, true)) = self.stack.last() {
            // An inlined frame has no binary. It is in that of the next frame with the same address.
            let library =
                if self.inlined_address == line.address { self.frames.get(frame).library } else { StringId::NONE };
            if !is_inlined || self.inlined_address != line.address {
                for (inner, is_pending) in self.stack.iter_mut().rev().take_while(|inner| inner.1) {
                    *is_pending = false;
                    if library != StringId::NONE {
                        *inner = self.frames.intern_frame(Frame { library, ..self.frames.get(*inner) });
                    }
                }
            }
        }
        if is_inlined {
            line.address.clone_into(&mut self.inlined_address);
        }
        self.stack.push(entry);
        Ok(CallTree::check_depth(self.stack.len())?)
    }

    #[cold]
    fn intern_frame_line(&mut self, line: &FrameLine<'_>) -> Result<StackEntry, ParseError> {
        let (symbol, binary) = line.symbol_and_binary();
        // With `-F +srcline`, the `(inlined)` suffix moves to the source line.
        let is_inlined = binary == b"inlined" || !line.has_binary();
        let library = self.frames.intern_bytes(if is_inlined { b"" } else { binary })?;
        let frame = Frame { function: self.frames.intern_function(symbol, library)?, library, ..Frame::default() };
        Ok(*self.frame_cache.entry(line.location.into()).or_insert((self.frames.intern_frame(frame), is_inlined)))
    }

    /// Parses the `file:line` that `-F +srcline` writes under a frame.
    fn parse_source_line(&mut self, line: &[u8]) -> Result<(), ParseError> {
        let line = line.trim_ascii();
        let location = split_line_number(split_parenthesized_suffix(line).map_or(line, |(location, _)| location));
        if let Some(((file, line), (frame, _))) = location.filter(|(file, _)| *file != b"??").zip(self.stack.last_mut())
        {
            let file = self.frames.intern_bytes(file)?;
            *frame = self.frames.intern_frame(Frame { file, line, ..self.frames.get(*frame) });
        }
        Ok(())
    }
}

impl LineFormat for Perf {
    #[inline]
    fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError> {
        let Some(&first) = line.first() else { return self.end_sample() };
        if first != b'\t' {
            if matches!(line, [b'#'] | [b'#', b' ', ..]) || line.starts_with(b"PERF_RECORD_") {
                return self.end_sample();
            }
            if let Some(header) = Header::parse_timed(line) {
                return if header.is_record() { self.end_sample() } else { self.begin_sample(&header) };
            }
        }
        let is_in_sample = self.current_header.is_some() || self.candidate_header.is_some();
        let is_unindented_frame = || is_in_sample && FrameLine::parse(line).is_some_and(|frame| frame.has_binary());
        if first != b'\t' && first != b' ' && !is_unindented_frame() {
            self.end_sample()?;
            self.candidate_header = Some((line_number, line.into()));
            return Ok(());
        }
        match FrameLine::parse(line) {
            Some(frame) => {
                if let Some((_, header)) = self.candidate_header.take_if(|_| !self.timeline.has_times()) {
                    self.begin_sample(&Header::parse_untimed(&header))?;
                }
                if self.current_header.is_some() {
                    return self.push_frame(&frame);
                }
            }
            None if self.current_header.is_some() => return self.parse_source_line(line),
            None => {}
        }
        self.skipped.add(line_number);
        Ok(())
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        let is_source_line =
            line.starts_with(b"  ") && Header::parse_timed(line).is_none() && split_line_number(line).is_some();
        line.is_empty() || split_parenthesized_suffix(line).is_some() || (is_source_line && !self.stack.is_empty())
    }

    fn finish(mut self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        // A single-line sample is complete, so a truncated line belongs to the next sample.
        if ending.is_clean() || self.is_from_header {
            self.end_sample()?;
        }
        if self.timeline.is_empty() {
            return Err(ParseError::new("the file has no complete sample"));
        }
        if !ending.is_clean() {
            ending.report_truncation(document, "its last sample is left out");
        }
        self.skipped.warn(document, "not a sample or a frame");
        document.profile.meta.title = self.title;
        self.timeline.publish(self.frames, self.tree, document)
    }
}
