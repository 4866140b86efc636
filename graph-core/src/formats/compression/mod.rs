//! A reader that decompresses its input for another reader.

mod gzip;
mod zstd;

use std::io;

use super::{Document, ParseError, Reader, heaptrack};

/// Compressed data can decompress to this many bytes, or to [`MAX_COMPRESSION_RATIO`] times its size if that is more.
pub const MAX_DECOMPRESSED_BYTES: u64 = 256 << 20;

/// Replaces [`MAX_DECOMPRESSED_BYTES`] for heaptrack, where an allocation loop compresses as well as a bomb does.
/// Its reader does not store the events.
const MAX_HEAPTRACK_BYTES: u64 = 8 << 30;

/// The maximum compression ratio of large inputs. Real profiles reach 200, and decompression bombs about 1000.
pub const MAX_COMPRESSION_RATIO: u64 = 400;

/// An incremental decoder.
trait Decompressor: Default + Send + 'static {
    /// The format's name in messages.
    const NAME: &str;

    /// Decodes a prefix of `bytes` into the empty `output`, which gets a bounded amount, and returns the length of the prefix.
    fn decompress(&mut self, bytes: &[u8], output: &mut Vec<u8>) -> io::Result<usize>;

    /// Moves the data that is still buffered to the empty `output`, and returns whether the input was complete.
    fn finish(&mut self, output: &mut Vec<u8>) -> bool;
}

/// If `head` starts with the signature of gzip or zstd, creates a reader that decompresses it for `create_inner()`.
pub(super) fn detect_compression(
    head: &[u8],
    create_inner: impl FnOnce() -> Box<dyn Reader>,
) -> Option<Box<dyn Reader>> {
    if head.starts_with(gzip::SIGNATURE) {
        Some(Box::new(DecompressingReader::<gzip::Gzip>::new(create_inner())))
    } else if zstd::starts_with_frame(head) {
        Some(Box::new(DecompressingReader::<zstd::Zstd>::new(create_inner())))
    } else {
        None
    }
}

struct DecompressingReader<D> {
    decompressor: D,
    output: Vec<u8>,
    compressed_len: u64,
    decompressed_len: u64,
    inner: Box<dyn Reader>,
}

impl<D: Decompressor> DecompressingReader<D> {
    fn new(inner: Box<dyn Reader>) -> Self {
        Self { decompressor: D::default(), output: Vec::new(), compressed_len: 0, decompressed_len: 0, inner }
    }

    /// Passes the decompressed bytes to `inner`.
    fn drain(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.decompressed_len += self.output.len() as u64;
        let max_len =
            if document.format == heaptrack::FORMAT.name { MAX_HEAPTRACK_BYTES } else { MAX_DECOMPRESSED_BYTES };
        if self.decompressed_len > max_len.max(MAX_COMPRESSION_RATIO * self.compressed_len) {
            return Err(ParseError::new(format_args!(
                "the {} data decompresses to more than the limit of {} MiB and {MAX_COMPRESSION_RATIO} times its size; if it is a profile, decompress it first",
                D::NAME,
                max_len >> 20
            )));
        }
        let result = self.inner.feed(&self.output, document);
        self.output.clear();
        result
    }
}

impl<D: Decompressor> Reader for DecompressingReader<D> {
    fn feed(&mut self, mut bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        while !bytes.is_empty() {
            let consumed = self.decompressor.decompress(bytes, &mut self.output);
            self.drain(document)?;
            match consumed {
                Ok(consumed) => {
                    (self.compressed_len, bytes) = (self.compressed_len + consumed as u64, &bytes[consumed..])
                }
                Err(error) => {
                    self.inner.finish(document).ok();
                    return Err(ParseError::new(format_args!("the {} data is damaged: {error}", D::NAME)));
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.inner.flush(document)
    }

    fn set_arrival_time(&mut self, seconds: f64) {
        self.inner.set_arrival_time(seconds);
    }

    fn preview(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.inner.preview(document)
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let is_complete = self.decompressor.finish(&mut self.output);
        self.drain(document)?;
        let finished = self.inner.finish(document);
        if is_complete {
            return finished;
        }
        let message = format!("the {} data is cut short, or its checksum is wrong", D::NAME);
        document.is_truncated = true;
        document.warnings.extend(finished.is_ok().then(|| message.clone()));
        finished.map_err(|error| ParseError { cause: format!("{message}; {}", error.cause), ..error })
    }

    fn is_inside_sample(&self) -> bool {
        self.inner.is_inside_sample()
    }

    fn streams(&self) -> bool {
        self.inner.streams()
    }
}
