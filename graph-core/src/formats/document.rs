//! Fills a [`Document`] from an input. These methods need the readers, which depend on the rest of
//! `Document`, so they cannot be in the `document` module.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{ParseError, ReadError, Reader, read_buffer::ReadBuffer};
pub use crate::document::model::Document;

/// Large enough to make system calls rare, and small enough to stay in the CPU cache.
pub(crate) const READ_CHUNK_BYTES: usize = 128 << 10;

impl Document {
    /// Reads the file at `path`. To keep the readable part of a damaged file, use [`Self::read`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let mut document = Self::default();
        (File::open(&path).map_err(ParseError::from))
            .and_then(|file| document.read(file, &mut *super::reader()))
            .map_err(|error| error.with_input_name(path.as_ref().display()))?;
        Ok(document)
    }

    /// Reads `input` to its end. After an error, the document keeps the samples that were complete.
    pub fn read(&mut self, mut input: impl Read, reader: &mut dyn Reader) -> Result<(), ParseError> {
        let mut buffer = ReadBuffer::new(READ_CHUNK_BYTES);
        let buffer = buffer.as_mut_slice();
        loop {
            let result = match input.read(buffer) {
                Ok(0) => return reader.finish(self),
                Ok(len) => reader.feed(&buffer[..len], self),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => Err(error.into()),
            };
            if let Err(error) = result {
                reader.flush(self)?;
                return Err(error);
            }
        }
    }
}
