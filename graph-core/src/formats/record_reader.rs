//! A reader for the files that costgraph saves itself: a record on each line, and then the line `end`.

use super::{Document, ParseError, Reader, lines::LineSplitter};

/// Applies the lines of one file to a document. The relay's client uses it without a [`RecordReader`].
pub(crate) trait RecordParser: Default + Send {
    /// The name of the format in messages.
    const DESCRIPTION: &str;

    fn parse_line(&mut self, line: &[u8], line_number: u64, document: &mut Document) -> Result<(), ParseError>;

    /// Whether the records so far have made `document` one of this format.
    fn has_header(document: &Document) -> bool;

    /// Whether the line `end` has been parsed.
    fn has_ended(&self) -> bool;
}

/// The [`Reader`] of a [`RecordParser`].
#[derive(Default)]
pub(super) struct RecordReader<P> {
    lines: LineSplitter,
    parser: P,
}

impl<P: RecordParser> Reader for RecordReader<P> {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        self.lines.feed(bytes, |line, line_number| self.parser.parse_line(line, line_number, document))
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let (last_line, line_number) = self.lines.partial_line();
        if last_line.trim_ascii() == b"end" {
            self.parser.parse_line(last_line, line_number, document)?;
        }
        let name = P::DESCRIPTION;
        if !P::has_header(document) {
            return Err(ParseError::on_line(line_number, format_args!("the {name} ends inside its header")));
        }
        if !self.parser.has_ended() {
            document.is_truncated = true;
            document
                .warnings
                .push(format!("line {line_number}: the {name} is truncated; showing its complete samples"));
        }
        Ok(())
    }

    fn is_inside_sample(&self) -> bool {
        !self.parser.has_ended()
    }
}
