//! The [`Reader`] of tables.

use super::{
    arrivals::ArrivalLog,
    convert::Syntax,
    read_table,
    stream::{MAX_INFERENCE_BYTES, PipeText, TableStream},
};
use crate::{
    Retention,
    formats::{Document, MAX_BUFFERED_BYTES, ParseError, ReadOptions, Reader, buffering::InputBuffer},
};

/// Buffers the text and reads it at its end, so that the layout depends on every row. Previews do not change that
/// result, unless retention or the buffer's limit has made the reader drop the text.
pub(in crate::formats) struct TableReader {
    /// The syntax that detection found.
    pub syntax: Syntax,
    options: ReadOptions,
    buffer: InputBuffer,
    arrivals: ArrivalLog,
    /// Whether the start of the text has been dropped, so that only `stream` can continue.
    is_text_dropped: bool,
    has_preview: bool,
    stream: Option<TableStream>,
    /// The length of the complete lines at the last preview, and at the last inference.
    previewed_len: usize,
    inferred_len: usize,
    /// Why the last inference failed. More rows can resolve that.
    inference_error: Option<ParseError>,
}

impl TableReader {
    pub fn new(syntax: Syntax, options: ReadOptions) -> Self {
        Self {
            syntax,
            options,
            buffer: InputBuffer::default(),
            arrivals: ArrivalLog::default(),
            is_text_dropped: false,
            has_preview: false,
            stream: None,
            previewed_len: 0,
            inferred_len: 0,
            inference_error: None,
        }
    }

    /// Drops the rows that have been appended, if keeping them would defeat retention or overflow the buffer.
    fn drop_appended_text(&mut self, retention: Retention) {
        let max_len = if retention == Retention::All { MAX_BUFFERED_BYTES / 2 } else { MAX_INFERENCE_BYTES };
        if let Some(stream) = self.stream.as_mut().filter(|stream| self.is_text_dropped || stream.offset > max_len) {
            let len = std::mem::take(&mut stream.offset);
            self.buffer.remove_prefix(len);
            self.arrivals.remove_prefix(len);
            (self.previewed_len, self.is_text_dropped) = (self.previewed_len - len, true);
        }
    }
}

impl Reader for TableReader {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        self.buffer.append(bytes, document.format)
    }

    fn set_arrival_time(&mut self, seconds: f64) {
        self.arrivals.record(self.buffer.bytes().len(), seconds);
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn preview(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let text = self.buffer.bytes();
        let Some(index) = memchr::memrchr(b'\n', &text[self.previewed_len..]) else { return Ok(()) };
        (self.previewed_len, self.has_preview) = (self.previewed_len + index + 1, true);
        let input = PipeText { text: &text[..self.previewed_len], arrivals: &self.arrivals };
        if !self.is_text_dropped && TableStream::is_inference_due(self.stream.as_ref(), input, self.inferred_len) {
            let inferred = TableStream::infer(input, &self.options);
            (self.inferred_len, self.inference_error) = (input.text.len(), inferred.as_ref().err().cloned());
            let replacement = inferred.ok().flatten().and_then(|newer| match &mut self.stream {
                Some(stream) => stream.try_update(newer),
                None => Some(newer),
            });
            if replacement.is_some() {
                document.profile.clear();
                self.stream = replacement;
            }
        }
        match &mut self.stream {
            Some(stream) => stream.append(input, document)?,
            None => document.warnings.clear(),
        }
        if let Some(error) = &self.inference_error {
            if self.stream.is_none() && self.inferred_len >= MAX_INFERENCE_BYTES {
                // Later rows are not examined until the end of the input.
                document.warnings.push(format!("no rows are shown before the end of the input: {error}"));
            } else {
                document.warnings.push(error.to_string());
            }
        }
        self.drop_appended_text(document.profile.retention());
        Ok(())
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let buffer = std::mem::take(&mut self.buffer);
        let (text, arrivals) = (buffer.bytes(), &self.arrivals);
        if let Some(stream) = self.stream.as_mut().filter(|_| self.is_text_dropped) {
            return stream.finish(PipeText { text, arrivals }, document);
        }
        let preview = self.stream.take().map(|stream| (stream, document.clone()));
        if self.has_preview {
            document.profile.clear();
            (document.notes, document.warnings) = (Vec::new(), Vec::new());
        }
        document.format = self.syntax.format_name();
        // The checks need every sample, and the builder needs centre ids that stay valid.
        let retention = document.profile.retention();
        document.profile.set_retention(Retention::All);
        let result = read_table(self.syntax, text, arrivals, &self.options, document);
        // An error never removes samples that were shown.
        if let Some((mut stream, mut shown)) = preview.filter(|_| result.is_err())
            && stream.finish(PipeText { text, arrivals }, &mut shown).is_ok()
            && shown.profile.indices().end > document.profile.len()
        {
            *document = shown;
        }
        document.profile.set_retention(retention);
        result
    }

    fn streams(&self) -> bool {
        self.has_preview
    }
}
