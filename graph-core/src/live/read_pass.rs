//! One pass of a reader over an input.

use super::writer::SourceWriter;
use crate::formats::{Document, ParseError, Reader};

/// A reader and the document that it fills.
///
/// The document is published only once it has content. The previous one therefore stays on screen
/// until then, and a non-streaming format is parsed without holding the source's lock.
pub(super) struct ReadPass<'a> {
    writer: &'a SourceWriter,
    reader: Box<dyn Reader>,
    /// `None` once the document is the source's.
    unpublished: Option<Document>,
    is_new_run: bool,
}

impl<'a> ReadPass<'a> {
    /// Starts a pass from the input's first byte. Unless `is_new_run`, its document replaces the
    /// source's only after it has caught up.
    pub fn new(writer: &'a SourceWriter, is_new_run: bool) -> Self {
        let mut document = writer.create_document();
        document.profile.set_loading(true);
        Self { writer, reader: (writer.options.reader)(), unpublished: Some(document), is_new_run }
    }

    /// Starts a pass that appends to the source's document. The reader is initialised with
    /// `placeholder_header`, which does not change the document's metadata.
    pub fn resume(writer: &'a SourceWriter, placeholder_header: &[u8]) -> Result<Self, ParseError> {
        let mut pass = Self { writer, reader: (writer.options.reader)(), unpublished: None, is_new_run: false };
        pass.with_document(|reader, document| {
            let meta = document.profile.meta.clone();
            let result = reader.feed(placeholder_header, document);
            (document.profile.meta, document.is_truncated) = (meta, false);
            result
        })?;
        Ok(pass)
    }

    pub fn reader(&self) -> &dyn Reader {
        &*self.reader
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), ParseError> {
        self.with_document(|reader, document| {
            reader.feed(bytes, document).inspect_err(|_| _ = reader.flush(document))
        })?;
        // Once published, the document would be copied for each chunk, which only a follower needs.
        let is_shown_early = self.writer.options.follow || self.reader.is_nonblocking();
        self.publish_if(is_shown_early && self.is_new_run && self.reader.streams());
        Ok(())
    }

    /// Signals that all the input available so far has been fed.
    pub fn flush(&mut self) -> Result<(), ParseError> {
        self.with_document(|reader, document| {
            document.profile.set_loading(false);
            reader.flush(document)
        })?;
        self.publish_if(self.reader.streams());
        Ok(())
    }

    /// Says when the bytes that are fed next arrived.
    pub fn set_arrival_time(&mut self, seconds: f64) {
        self.reader.set_arrival_time(seconds);
    }

    /// Like [`flush`](Self::flush), for a pipe that is still open. It also shows the rows of a table.
    pub fn preview(&mut self) -> Result<(), ParseError> {
        self.with_document(|reader, document| reader.preview(document))?;
        self.flush()
    }

    pub fn finish(mut self) -> Result<(), ParseError> {
        self.with_document(|reader, document| {
            document.profile.set_loading(false);
            reader.finish(document)
        })?;
        self.publish_if(true);
        Ok(())
    }

    /// Calls `read` with the reader and its document. After an error, any samples read are published.
    fn with_document(
        &mut self,
        read: impl FnOnce(&mut dyn Reader, &mut Document) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let Some(document) = &mut self.unpublished else {
            if self.reader.is_nonblocking() {
                return self.writer.update_state(|state| read(&mut *self.reader, &mut state.document));
            }
            let mut document = self.writer.take_document();
            let result = read(&mut *self.reader, &mut document);
            self.writer.publish_document(document, false);
            return result;
        };
        let result = read(&mut *self.reader, document);
        let has_samples = !document.profile.is_empty();
        self.publish_if(result.is_err() && has_samples);
        result
    }

    /// Publishes the document if `condition` holds and its format is known.
    fn publish_if(&mut self, condition: bool) {
        if let Some(document) = self.unpublished.take_if(|document| condition && !document.format.is_empty()) {
            self.writer.publish_document(document, self.is_new_run);
        }
    }
}
