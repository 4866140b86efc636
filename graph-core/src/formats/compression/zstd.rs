//! Zstandard (RFC 8878), with any number of frames.
//!
//! ruzstd pulls its input, so this module collects one header or block at a time and passes it on whole.

use std::io;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::Decompressor;

const MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const BLOCK_HEADER_LEN: usize = 3;
const CHECKSUM_LEN: usize = 4;
/// The magic number and the length of a skippable frame.
const SKIPPABLE_HEADER_LEN: usize = 8;
/// An empty last block and a checksum. The decoder retains a window of output until its frame ends.
const END_OF_FRAME: [u8; BLOCK_HEADER_LEN + CHECKSUM_LEN] = [1, 0, 0, 0, 0, 0, 0];

pub(super) fn starts_with_frame(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || is_skippable_frame(head)
}

fn is_skippable_frame(head: &[u8]) -> bool {
    matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

#[derive(Default)]
pub(super) struct Zstd {
    decoder: Box<FrameDecoder>,
    /// The start of the next frame header or block.
    pending: Vec<u8>,
    /// The remaining length of a skippable frame.
    skip_len: usize,
    is_in_frame: bool,
    has_checksum: bool,
}

impl Zstd {
    /// The length of the header or block in `pending`, or a lower bound while its length fields are incomplete.
    fn compute_required_len(&self) -> usize {
        match (self.is_in_frame, &self.pending[..]) {
            (true, &[low, middle, high, ..]) => {
                const RUN_LENGTH_BLOCK: u32 = 1;
                let header = u32::from_le_bytes([low, middle, high, 0]);
                let content_len = if header >> 1 & 3 == RUN_LENGTH_BLOCK { 1 } else { header as usize >> 3 };
                BLOCK_HEADER_LEN + content_len + if header & 1 == 1 && self.has_checksum { CHECKSUM_LEN } else { 0 }
            }
            (true, _) => BLOCK_HEADER_LEN,
            (false, header) if is_skippable_frame(header) => SKIPPABLE_HEADER_LEN,
            (false, header @ &[_, _, _, _, descriptor, ..]) if header.starts_with(MAGIC) => {
                let is_single_segment = descriptor & 0x20 != 0;
                let content_size_len = [usize::from(is_single_segment), 2, 4, 8][usize::from(descriptor >> 6)];
                let dictionary_id_len = [0, 1, 2, 4][usize::from(descriptor & 3)];
                MAGIC.len() + 1 + usize::from(!is_single_segment) + dictionary_id_len + content_size_len
            }
            (false, _) => MAGIC.len() + 1,
        }
    }

    fn decode_header(&mut self, header: &[u8]) -> io::Result<()> {
        if let Some(&len) = header.last_chunk().filter(|_| is_skippable_frame(header)) {
            self.skip_len = u32::from_le_bytes(len) as usize;
            return Ok(());
        }
        self.decoder.reset(header).map_err(io::Error::other)?;
        (self.is_in_frame, self.has_checksum) = (true, header[MAGIC.len()] & 4 != 0);
        Ok(())
    }

    fn decode_block(&mut self, block: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        let is_last =
            self.decoder.decode_blocks(block, BlockDecodingStrategy::UptoBlocks(1)).map_err(io::Error::other)?;
        self.is_in_frame = !is_last;
        self.decoder.collect_to_writer(output)?;
        if is_last
            && self.has_checksum
            && self.decoder.get_checksum_from_data() != self.decoder.get_calculated_checksum()
        {
            return Err(io::Error::other("its checksum is wrong"));
        }
        Ok(())
    }
}

impl Decompressor for Zstd {
    const NAME: &str = "zstd";

    fn decompress(&mut self, bytes: &[u8], output: &mut Vec<u8>) -> io::Result<usize> {
        if self.skip_len > 0 {
            let len = self.skip_len.min(bytes.len());
            self.skip_len -= len;
            return Ok(len);
        }
        let len = (self.compute_required_len() - self.pending.len()).min(bytes.len());
        self.pending.extend_from_slice(&bytes[..len]);
        if self.pending.len() == self.compute_required_len() {
            let pending = std::mem::take(&mut self.pending);
            let result =
                if self.is_in_frame { self.decode_block(&pending, output) } else { self.decode_header(&pending) };
            result.inspect_err(|_| _ = self.finish(output))?;
        }
        Ok(len)
    }

    fn finish(&mut self, output: &mut Vec<u8>) -> bool {
        let is_complete = !self.is_in_frame && self.pending.is_empty() && self.skip_len == 0;
        if self.is_in_frame {
            self.decode_block(&END_OF_FRAME, output).ok();
        }
        is_complete
    }
}
