//! gzip, with any number of members.

use std::io::{self, Write};

use flate2::write::MultiGzDecoder;

use super::Decompressor;

pub(super) const SIGNATURE: &[u8] = b"\x1f\x8b";

pub(super) struct Gzip(MultiGzDecoder<Vec<u8>>);

impl Default for Gzip {
    fn default() -> Self {
        Self(MultiGzDecoder::new(Vec::new()))
    }
}

impl Decompressor for Gzip {
    const NAME: &str = "gzip";

    fn decompress(&mut self, bytes: &[u8], output: &mut Vec<u8>) -> io::Result<usize> {
        // Flushes each time, because the decoder cannot be flushed after an error.
        let consumed = self.0.write(bytes).and_then(|consumed| self.0.flush().map(|()| consumed));
        std::mem::swap(output, self.0.get_mut());
        consumed.and_then(|consumed| if consumed > 0 { Ok(consumed) } else { Err(io::ErrorKind::InvalidData.into()) })
    }

    fn finish(&mut self, output: &mut Vec<u8>) -> bool {
        let is_complete = self.0.try_finish().is_ok();
        std::mem::swap(output, self.0.get_mut());
        is_complete
    }
}
