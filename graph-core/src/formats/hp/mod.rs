//! GHC's `.hp` heap profiles.
//!
//! ```text
//! JOB "cache +RTS -hc"
//! DATE "Tue Mar  4 09:41 2025"
//! SAMPLE_UNIT "seconds"
//! VALUE_UNIT "bytes"
//! BEGIN_SAMPLE 0.031250
//! (314)serve/main<TAB>52400
//! END_SAMPLE 0.031250
//! ```

mod body;
mod duplicates;
mod header;
mod pipeline;
mod raw_names;
mod samples;

use super::{Document, ParseError, Reader};
use crate::Retention;
use pipeline::{BacklogToken, LineParser, Pipeline};
pub(crate) use raw_names::strip_id;

/// A backlog of this many bytes, in chunks of at least the second size, is parsed on a second thread
/// if there is a core for it.
const MIN_PIPELINED_BYTES: usize = 8 << 20;
const MIN_PIPELINED_CHUNK_BYTES: usize = 32 << 10;

/// Reads a `.hp` file, finished or growing. A sample is published at its `END_SAMPLE` or, in a backlog of many
/// megabytes, at the next [`flush`](Reader::flush) at the latest.
///
/// GHC writes an empty sample at each end of the file. They are not measurements, so they are dropped. The id
/// before a name, such as `(314)`, is removed because it differs between runs.
#[derive(Debug, Default)]
pub struct HpReader {
    header: header::HeaderParser,
    /// Empty while `pipeline` has it.
    parser: LineParser,
    pipeline: Option<Pipeline>,
    writer: samples::SampleWriter,
    /// The bytes in large chunks since the last flush.
    backlog_len: usize,
    backlog_token: Option<BacklogToken>,
}

impl HpReader {
    /// Creates a reader that keeps the two empty samples and the ids before names, as hp2ps does. If a name occurs
    /// twice in a sample, its costs are not added: the second goes to the centre `NAME\n2`, and so on.
    pub fn verbatim() -> Self {
        Self { writer: samples::SampleWriter::verbatim(), ..Self::default() }
    }

    fn finish_pipeline(&mut self, document: &mut Document) -> Result<(), ParseError> {
        if let Some(pipeline) = self.pipeline.take() {
            self.parser = pipeline.finish(|parsed| self.writer.write(parsed, &mut document.profile))?;
        }
        Ok(())
    }
}

impl Reader for HpReader {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        let is_large = bytes.len() >= MIN_PIPELINED_CHUNK_BYTES;
        let is_backlog = is_large && self.backlog_len >= MIN_PIPELINED_BYTES;
        self.backlog_len = if is_large { self.backlog_len.saturating_add(bytes.len()) } else { 0 };
        self.backlog_token = is_backlog.then(|| self.backlog_token.take().unwrap_or_else(BacklogToken::new));
        // Under retention, names are pruned between samples, which needs the parser.
        let is_pipelined = self.backlog_token.as_ref().is_some_and(BacklogToken::has_spare_core)
            && self.header.is_complete()
            && document.profile.retention() == Retention::All;
        if is_pipelined && self.pipeline.is_none() {
            self.pipeline = Pipeline::start(&mut self.parser);
        }
        if let Some(pipeline) = self.pipeline.as_mut().filter(|_| is_pipelined) {
            let result = pipeline.feed(bytes, |parsed| self.writer.write(parsed, &mut document.profile));
            return result.inspect_err(|_| self.pipeline = None);
        }
        self.finish_pipeline(document)?;
        let Self { header, parser: LineParser { lines, body }, writer, .. } = self;
        lines.feed_with_lookahead(bytes, |line, line_number, rest| {
            if !header.is_complete() && header.parse_line(line, line_number, document)? {
                return Ok((0, 0));
            }
            body.parse_line(line, line_number)?;
            if !body.parsed.events.is_empty() {
                writer.write(&mut body.parsed, &mut document.profile)?;
                if body.open_sample_line().is_none() && writer.prune_names(&document.profile) {
                    body.clear_names();
                }
            }
            Ok(body.parse_predicted_lines(rest))
        })
    }

    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        (self.backlog_len, self.backlog_token) = (0, None);
        let result = self.finish_pipeline(document);
        result.and(self.writer.flush(&mut document.profile))
    }

    fn is_inside_sample(&self) -> bool {
        let LineParser { lines, body } = &self.parser;
        self.pipeline.is_some() || body.open_sample_line().is_some() || !lines.partial_line().0.trim_ascii().is_empty()
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.flush(document)?;
        let LineParser { lines, body } = &mut self.parser;
        let (rest, line_number) = lines.partial_line();
        let mut is_truncated = !rest.trim_ascii().is_empty();
        if is_truncated && !self.header.is_complete() {
            // A truncated header is accepted if it has at least the JOB keyword.
            match self.header.parse_line(rest, line_number, document) {
                Err(error) if !self.header.has_started() => return Err(error),
                result => is_truncated = result != Ok(true),
            }
        } else if body.is_ended_by(rest) {
            // An editor may have removed the last line feed. The sample's time comes from BEGIN_SAMPLE.
            body.end_sample(line_number);
            self.writer.write(&mut body.parsed, &mut document.profile)?;
            is_truncated = false;
        }
        self.header.finish(document)?;
        if let Some(line) = body.open_sample_line().or(is_truncated.then_some(line_number)) {
            document.is_truncated = true;
            document.warnings.push(format!(
                "line {line}: the file ends before this sample does, so it is left out; the program was killed or is still running"
            ));
        }
        self.flush(document)
    }
}
