//! A reader for line-based formats whose samples are only known at the end of the input.

use super::{Document, InputPosition, ParseError, Reader, lines::LineSplitter};

/// A format that is parsed line by line, and produces its samples at the end.
pub(super) trait LineFormat: Default + Send {
    /// Parses `line`, which has no trailing whitespace. An error without a position gets the line's number.
    fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError>;

    /// Whether `line`, the last one and without a line feed, is complete.
    fn is_complete_line(&self, line: &[u8]) -> bool;

    /// Adds all complete samples to `document`.
    fn finish(self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError>;
}

/// How an input ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InputEnd {
    /// After this line.
    Clean(u64),
    /// Inside this line.
    Truncated(u64),
    /// With an error, which the caller reports.
    Error,
}

impl InputEnd {
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Clean(_))
    }

    /// Marks `document` as truncated, and adds a warning that states `consequence`.
    pub fn report_truncation(self, document: &mut Document, consequence: &str) {
        if let Self::Clean(line) | Self::Truncated(line) = self {
            document.is_truncated = true;
            document.warnings.push(format!("line {line}: the file is cut short, so {consequence}"));
        }
    }
}

/// The [`Reader`] of a [`LineFormat`].
#[derive(Default)]
pub(super) struct LineReader<F> {
    lines: LineSplitter,
    format: F,
}

impl<F: LineFormat> LineReader<F> {
    fn finish_format(
        &mut self,
        ending: Result<InputEnd, ParseError>,
        document: &mut Document,
    ) -> Result<(), ParseError> {
        let finished = std::mem::take(&mut self.format).finish(ending.clone().unwrap_or(InputEnd::Error), document);
        ending.and(finished)
    }
}

#[inline]
fn read_line(format: &mut impl LineFormat, line: &[u8], line_number: u64) -> Result<(), ParseError> {
    format
        .parse_line(line.trim_ascii_end(), line_number)
        .map_err(|error| error.with_default_position(InputPosition::Line(line_number)))
}

impl<F: LineFormat> Reader for LineReader<F> {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        let result = self.lines.feed(bytes, |line, line_number| read_line(&mut self.format, line, line_number));
        result.or_else(|error| self.finish_format(Err(error), document))
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let ending = match self.lines.partial_line() {
            (b"", line_number) => Ok(InputEnd::Clean(line_number - 1)),
            (rest, line_number) if self.format.is_complete_line(rest.trim_ascii_end()) => {
                read_line(&mut self.format, rest, line_number).map(|()| InputEnd::Clean(line_number))
            }
            (_, line_number) => Ok(InputEnd::Truncated(line_number)),
        };
        document.is_truncated |= matches!(ending, Ok(InputEnd::Truncated(_)));
        self.finish_format(ending, document)
    }

    fn streams(&self) -> bool {
        false
    }
}

/// Counts skipped lines, to report them in a single warning.
#[derive(Debug, Default)]
pub(super) struct SkippedLines {
    first_line: u64,
    count: u64,
}

impl SkippedLines {
    pub fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn warn(&self, document: &mut Document, reason: &str) {
        match self.count {
            0 => {}
            1 => document.warnings.push(format!("line {} was skipped: {reason}", self.first_line)),
            count => document
                .warnings
                .push(format!("{count} lines were skipped, from line {} on: {reason}", self.first_line)),
        }
    }
}
