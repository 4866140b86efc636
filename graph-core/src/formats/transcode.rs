//! A reader that converts text to UTF-8 with line feeds for another reader.

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::{Document, InputPosition, ParseError, Reader};

pub(super) struct TranscodingReader {
    /// If it is `None`, the input is UTF-8 whose lines end in a carriage return alone.
    decoder: Option<Decoder>,
    /// The number of input bytes that have been decoded.
    offset: u64,
    inner: Box<dyn Reader>,
}

impl TranscodingReader {
    pub fn from_encoding(encoding: &'static Encoding, inner: Box<dyn Reader>) -> Self {
        Self { decoder: Some(encoding.new_decoder_without_bom_handling()), offset: 0, inner }
    }

    pub fn from_carriage_returns(inner: Box<dyn Reader>) -> Self {
        Self { decoder: None, offset: 0, inner }
    }
}

impl Reader for TranscodingReader {
    fn feed(&mut self, mut bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        let Some(decoder) = &mut self.decoder else {
            let text: Vec<_> = bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
            return self.inner.feed(&text, document);
        };
        let mut text = [0; 16 << 10];
        loop {
            // Replacing malformed sequences with U+FFFD would merge different names.
            let (result, read_len, written_len) = decoder.decode_to_utf8_without_replacement(bytes, &mut text, false);
            self.inner.feed(&text[..written_len], document)?;
            (self.offset, bytes) = (self.offset + read_len as u64, &bytes[read_len..]);
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(len, trailing_len) => {
                    self.inner.finish(document).ok();
                    let cause = format_args!("the text is not valid {}; check --encoding", decoder.encoding().name());
                    let offset = self.offset.saturating_sub(u64::from(len + trailing_len));
                    return Err(ParseError::new(cause).with_default_position(InputPosition::Byte(offset)));
                }
            }
        }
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
        self.inner.finish(document)
    }

    fn is_inside_sample(&self) -> bool {
        self.inner.is_inside_sample()
    }

    fn streams(&self) -> bool {
        self.inner.streams()
    }
}
