//! Detects the compression, the encoding and the format from the start of an input.

use std::mem;

use encoding_rs::{Encoding, UTF_8};

use super::{
    Document, HpReader, MAX_LINE, ParseError, ReadOptions, Reader, callgrind,
    compression::detect_compression,
    counter_log,
    csv::{self, ArrivalLog, Syntax, TableReader},
    d_trace, eventlog,
    fields::{BINARY_PROBE_BYTES, content_lines, is_binary},
    folded, heaptrack, history, json, massif, perf, pprof,
    reader::InputFormat,
    transcode::TranscodingReader,
    unsupported,
};

const HP: InputFormat = InputFormat {
    name: "hp",
    matches_head: |head| {
        head.trim_ascii_start().strip_prefix(b"JOB").is_some_and(|value| {
            value.starts_with(b"\"") || (value.starts_with(b" ") && value.trim_ascii_start().starts_with(b"\""))
        })
    },
    create_reader: || Box::new(HpReader::default()),
};

/// Formats with a signature. They are detected from the first bytes, so a growing file is shown immediately.
const SIGNATURE_FORMATS: [InputFormat; 4] = [HP, eventlog::FORMAT, counter_log::FORMAT, history::FORMAT];
const BINARY_FORMATS: [InputFormat; 1] = [pprof::FORMAT];
/// From the most specific to the least. Tables are tested after these.
const TEXT_FORMATS: [InputFormat; 7] = [
    heaptrack::FORMAT,
    massif::FORMAT,
    callgrind::FORMAT,
    d_trace::FORMAT,
    perf::FORMAT,
    folded::DIFFERENTIAL_FORMAT,
    folded::FORMAT,
];

/// An input shorter than this can still turn out to have any signature.
const MIN_SIGNATURE_BYTES: usize = 5;
const MAX_SIGNATURE_BYTES: usize = 256;

/// How much input detection examines. It is fixed, so that the result does not depend on the chunk sizes.
const PROBE_BYTES: usize = 64 << 10;
/// Replaces `PROBE_BYTES` if that prefix has only comments or a few long lines.
const LONG_PROBE_BYTES: usize = 2 * MAX_LINE;

impl ReadOptions {
    /// Creates a reader that detects the format from the content and applies these options.
    pub fn create_reader(&self) -> Box<dyn Reader> {
        Box::new(DetectingReader::new(self.clone()))
    }
}

/// Buffers the input until its format is known, and then delegates to that format's reader.
#[derive(Default)]
struct DetectingReader {
    options: ReadOptions,
    head: Vec<u8>,
    /// When each part of `head` arrived, if the input is a pipe.
    arrivals: ArrivalLog,
    /// Previews the rows of a pipe whose `head` looks like a table, but is still too short for detection.
    provisional: Option<Box<TableReader>>,
    inner: Option<Box<dyn Reader>>,
    /// Decompression and decoding are each applied at most once, which bounds the nesting.
    is_decompressed: bool,
    is_decoded: bool,
}

/// The result of detection.
enum Detection {
    Reader {
        reader: Box<dyn Reader>,
        /// The length of the byte order mark, which `reader` must not receive.
        bom_len: usize,
    },
    Table(Syntax),
}

impl DetectingReader {
    fn new(options: ReadOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Creates the reader for the output of a decompressor or, if `is_decoded`, of a text decoder.
    fn create_nested(&self, is_decoded: bool) -> Box<dyn Reader> {
        Box::new(Self { is_decompressed: true, is_decoded, ..Self::new(self.options.clone()) })
    }

    /// Chooses the reader, or returns `None` if that needs more input. `previous_len` is the length of the head at
    /// the previous call.
    fn detect(
        &self,
        previous_len: usize,
        is_end: bool,
        document: &mut Document,
    ) -> Result<Option<Detection>, ParseError> {
        let head = &self.head[..];
        let select = |reader| Ok(Some(Detection::Reader { reader, bom_len: 0 }));
        let decode = |encoding| match encoding == UTF_8 {
            true => self.create_nested(true),
            false => Box::new(TranscodingReader::from_encoding(encoding, self.create_nested(true))),
        };
        if !self.is_decompressed
            && let Some(reader) = detect_compression(head, || self.create_nested(false))
        {
            return select(reader);
        }
        if let Some((encoding, bom_len)) = Encoding::for_bom(head).filter(|_| !self.is_decoded) {
            return Ok(Some(Detection::Reader { reader: decode(encoding), bom_len }));
        }
        if let Some(encoding) = self.options.encoding.filter(|_| !self.is_decoded) {
            // The option also reaches the binary files among several sources.
            if head.len() < BINARY_PROBE_BYTES && !is_end {
                return Ok(None);
            } else if !is_binary(head) || !encoding.0.is_ascii_compatible() {
                return select(decode(encoding.0));
            }
        }
        let signature = &head[..head.len().min(MAX_SIGNATURE_BYTES)];
        let format = match SIGNATURE_FORMATS.iter().find(|format| (format.matches_head)(signature)) {
            Some(format) => format,
            None => {
                let Some(probe) = take_probe(head, previous_len, is_end) else { return Ok(None) };
                if has_only_carriage_returns(probe) {
                    return select(Box::new(TranscodingReader::from_carriage_returns(self.create_nested(true))));
                }
                match json::detect_format(probe) {
                    Ok(Some(format)) => {
                        document.format = format.name;
                        return select((format.create_reader)());
                    }
                    // An unsupported profile is one object, but rows can have its keys too.
                    Err(error) if content_lines(probe).nth(1).is_none() || !csv::is_json_lines(probe) => {
                        return Err(error);
                    }
                    _ => {}
                }
                if csv::is_json_lines(probe) {
                    return Ok(Some(Detection::Table(Syntax::JsonLines)));
                }
                unsupported::reject_known_format(probe)?;
                let formats: &[InputFormat] = if is_binary(probe) { &BINARY_FORMATS } else { &TEXT_FORMATS };
                match formats.iter().find(|format| (format.matches_head)(probe)) {
                    Some(format)
                        if format.name == folded::FORMAT.name && csv::is_reading_stream(probe, &self.arrivals) =>
                    {
                        return Ok(Some(Detection::Table(Syntax::Spaces)));
                    }
                    Some(format) => format,
                    None if !is_binary(probe)
                        && let Some(syntax) = Syntax::detect(probe) =>
                    {
                        return Ok(Some(Detection::Table(syntax)));
                    }
                    None => return Err(unsupported::explain_unknown_format(probe)),
                }
            }
        };
        document.format = format.name;
        select((format.create_reader)())
    }

    /// If detection succeeds, passes the buffered head to the detected reader.
    fn try_delegate(&mut self, previous_len: usize, is_end: bool, document: &mut Document) -> Result<(), ParseError> {
        let Some(detection) = self.detect(previous_len, is_end, document)? else { return Ok(()) };
        let (head, arrivals) = (mem::take(&mut self.head), mem::take(&mut self.arrivals));
        let (reader, bom_len): (Box<dyn Reader>, _) = match (detection, self.provisional.take()) {
            (Detection::Table(syntax), Some(mut table)) => {
                table.syntax = syntax;
                self.inner = Some(table);
                return Ok(());
            }
            (Detection::Table(syntax), None) => {
                document.format = syntax.format_name();
                (Box::new(TableReader::new(syntax, self.options.clone())), 0)
            }
            (Detection::Reader { reader, bom_len }, provisional) => {
                if provisional.is_some() {
                    document.profile.clear();
                    (document.profile.meta, document.notes, document.warnings) = Default::default();
                }
                (reader, bom_len)
            }
        };
        replay_input(&head, bom_len, &arrivals, &mut **self.inner.insert(reader), document)
    }

    /// Sets `provisional` if the complete lines of the head would be a table, were the input to end there.
    fn start_provisional_table(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let Some(end) = memchr::memrchr(b'\n', &self.head) else { return Ok(()) };
        let (options, head) = (self.options.clone(), self.head[..=end].to_vec());
        let arrivals = self.arrivals.clone();
        let lines = Self {
            head,
            arrivals,
            is_decompressed: self.is_decompressed,
            is_decoded: self.is_decoded,
            ..Self::new(options)
        };
        if let Ok(Some(Detection::Table(syntax))) = lines.detect(0, true, &mut Document::default()) {
            document.format = syntax.format_name();
            let table = self.provisional.insert(Box::new(TableReader::new(syntax, lines.options)));
            replay_input(&self.head, 0, &self.arrivals, &mut **table, document)?;
        }
        Ok(())
    }
}

/// Feeds `reader` the bytes of `head` from `start` on, with their arrival times.
fn replay_input(
    head: &[u8],
    mut start: usize,
    arrivals: &ArrivalLog,
    reader: &mut dyn Reader,
    document: &mut Document,
) -> Result<(), ParseError> {
    for &(offset, seconds) in arrivals.entries() {
        if offset > start {
            reader.feed(&head[mem::replace(&mut start, offset)..offset], document)?;
        }
        reader.set_arrival_time(seconds);
    }
    reader.feed(&head[start..], document)
}

/// Returns the prefix of `head` that detection examines, or `None` if `head` is still too short.
fn take_probe(head: &[u8], previous_len: usize, is_end: bool) -> Option<&[u8]> {
    const MIN_CONTENT_LINES: usize = 8;
    let take_complete_lines = |len: usize| {
        let prefix = head.get(..len)?;
        Some(if is_binary(prefix) { prefix } else { &prefix[..memchr::memrchr2(b'\n', b'\r', prefix).unwrap_or(len)] })
    };
    let is_sufficient = |prefix: &&[u8]| {
        is_binary(prefix) || has_only_carriage_returns(prefix) || content_lines(prefix).nth(MIN_CONTENT_LINES).is_some()
    };
    let short_probe =
        if previous_len < PROBE_BYTES { take_complete_lines(PROBE_BYTES).filter(is_sufficient) } else { None };
    short_probe.or_else(|| take_complete_lines(LONG_PROBE_BYTES)).or(is_end.then_some(head))
}

/// Whether lines end in CR alone, as Excel for macOS writes them. A quoted cell can still contain a line feed.
fn has_only_carriage_returns(probe: &[u8]) -> bool {
    let count = |byte| memchr::memchr_iter(byte, probe).count();
    !is_binary(probe) && count(b'\r') > 1 + 2 * count(b'\n') && memchr::memmem::find(probe, b"\r\n").is_none()
}

impl Reader for DetectingReader {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        if let Some(inner) = &mut self.inner {
            return inner.feed(bytes, document);
        }
        let previous_len = self.head.len();
        self.head.extend_from_slice(bytes);
        if let Some(provisional) = &mut self.provisional {
            provisional.feed(bytes, document)?;
        }
        self.try_delegate(previous_len, false, document)
    }

    fn set_arrival_time(&mut self, seconds: f64) {
        match &mut self.inner {
            Some(inner) => inner.set_arrival_time(seconds),
            None => self.arrivals.record(self.head.len(), seconds),
        }
        self.provisional.iter_mut().for_each(|provisional| provisional.set_arrival_time(seconds));
    }

    fn preview(&mut self, document: &mut Document) -> Result<(), ParseError> {
        if let Some(inner) = &mut self.inner {
            return inner.preview(document);
        }
        if self.provisional.is_none() && self.head.len() <= PROBE_BYTES {
            self.start_provisional_table(document)?;
        }
        self.provisional.as_mut().map_or(Ok(()), |provisional| provisional.preview(document))
    }

    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.inner.as_mut().map_or(Ok(()), |inner| inner.flush(document))
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        if self.inner.is_none() {
            self.try_delegate(self.head.len(), true, document)?;
        }
        self.inner.as_mut().map_or(Ok(()), |inner| inner.finish(document))
    }

    fn is_inside_sample(&self) -> bool {
        self.inner
            .as_ref()
            .map_or(!self.head.is_empty() && self.provisional.is_none(), |inner| inner.is_inside_sample())
    }

    fn is_nonblocking(&self) -> bool {
        true
    }

    fn streams(&self) -> bool {
        self.inner
            .as_ref()
            .map_or(self.head.len() < MIN_SIGNATURE_BYTES || self.provisional.is_some(), |inner| inner.streams())
    }
}
