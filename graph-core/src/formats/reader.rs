//! The interface that each format implements.

use super::{Document, ParseError};

/// Parses the bytes of one input into a [`Document`].
///
/// After an error, the document keeps every complete sample before it, and only [`flush`](Self::flush) may be called.
pub trait Reader: Send {
    /// Parses the next chunk of the input.
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError>;

    /// Signals that no more bytes are available for now. Inserts the samples that were deferred because they arrived
    /// out of order.
    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError>;

    /// Says when the bytes that are fed next arrived on a pipe, in seconds from any fixed instant. Rows without a time
    /// of their own get this one.
    fn set_arrival_time(&mut self, _seconds: f64) {}

    /// Signals that a pipe is idle but still open. A reader of tables then adds the rows so far, which
    /// [`finish`](Self::finish) may replace.
    fn preview(&mut self, _document: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    /// Signals the end of the input. Flushes, and adds a warning if the input is truncated.
    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError>;

    /// Whether the input so far ends inside a line or a sample, which [`finish`](Self::finish) would complete or
    /// warn about. It is only meaningful if the reader [`streams`](Self::streams).
    fn is_inside_sample(&self) -> bool {
        false
    }

    /// Whether samples are added during [`feed`](Self::feed). If not, they are added by [`finish`](Self::finish), so
    /// a caller that follows a file must call that at the end of the file. The result depends on the detected format,
    /// so call this after [`flush`](Self::flush).
    fn streams(&self) -> bool {
        true
    }

    /// Whether its methods only parse, and so never block or call other code. A live source runs such a reader with
    /// its lock held, which is faster. Any other reader works on a snapshot, which then replaces the document.
    fn is_nonblocking(&self) -> bool {
        false
    }
}

/// Describes a format to the detector.
pub(super) struct InputFormat {
    /// The value of [`Document::format`].
    pub name: &'static str,
    /// Whether an input that starts with these bytes has the format. Text is passed in complete lines.
    pub matches_head: fn(&[u8]) -> bool,
    pub create_reader: fn() -> Box<dyn Reader>,
}
