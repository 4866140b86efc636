//! A reader for formats that can only be parsed as a whole.

use super::{Document, ParseError, Reader};

/// The maximum size of a pprof, JSON or CSV file after decompression, in bytes. These are buffered in memory.
pub const MAX_BUFFERED_BYTES: usize = 2 << 30;

/// Input that is kept in memory, up to [`MAX_BUFFERED_BYTES`].
#[derive(Default)]
pub(super) struct InputBuffer {
    buffer: Vec<u8>,
}

impl InputBuffer {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer
    }

    pub fn remove_prefix(&mut self, len: usize) {
        self.buffer = self.buffer[len..].to_vec();
    }

    /// Makes room for `len` bytes in total, and returns whether the allocation succeeded. `Vec`'s own growth could
    /// allocate nearly twice the limit, and aborts the process if that fails.
    fn try_grow(&mut self, len: usize) -> bool {
        let capacities = [2 * len, len + len / 16].map(|capacity| capacity.min(MAX_BUFFERED_BYTES));
        len <= self.buffer.capacity()
            || capacities
                .into_iter()
                .any(|capacity| self.buffer.try_reserve_exact(capacity - self.buffer.len()).is_ok())
    }

    /// Appends `bytes`. An error names `format`, and empties the buffer.
    pub fn append(&mut self, bytes: &[u8], format: &str) -> Result<(), ParseError> {
        let len = self.buffer.len() + bytes.len();
        if len <= MAX_BUFFERED_BYTES && self.try_grow(len) {
            self.buffer.extend_from_slice(bytes);
            return Ok(());
        }
        self.buffer = Vec::new();
        let limit = format!("the limit of {} GiB for {format}", MAX_BUFFERED_BYTES >> 30);
        Err(ParseError::new(match len > MAX_BUFFERED_BYTES {
            true => format!("the file is larger than {limit}"),
            false => format!("out of memory after {} MiB; the whole file is buffered, up to {limit}", len >> 20),
        }))
    }
}

/// Buffers the input, and calls `parse` at its end.
pub(super) struct BufferingReader<F> {
    buffer: InputBuffer,
    parse: F,
}

impl<F: Fn(&[u8], &mut Document) -> Result<(), ParseError>> BufferingReader<F> {
    pub fn new(parse: F) -> Self {
        Self { buffer: InputBuffer::default(), parse }
    }
}

impl<F: Fn(&[u8], &mut Document) -> Result<(), ParseError> + Send> Reader for BufferingReader<F> {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        self.buffer.append(bytes, document.format)
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        (self.parse)(std::mem::take(&mut self.buffer).bytes(), document)
    }

    fn streams(&self) -> bool {
        false
    }
}
