//! The fields of an event.

use crate::formats::ParseError;

/// The unread bytes of an event. Integers are big-endian.
#[derive(Clone, Copy)]
pub(super) struct Payload<'a>(pub &'a [u8]);

impl<'a> Payload<'a> {
    #[inline]
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8], ParseError> {
        self.0.split_off(..len).ok_or_else(create_length_error)
    }

    /// Skips fields that are not used.
    #[inline]
    pub fn skip(&mut self, len: usize) -> Result<&mut Self, ParseError> {
        self.bytes(len).map(|_| self)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ParseError> {
        self.bytes(N)?.try_into().map_err(|_| create_length_error())
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, ParseError> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ParseError> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64, ParseError> {
        self.array().map(u64::from_be_bytes)
    }

    /// A string, without the NUL that ends it.
    #[inline]
    pub fn string(&mut self) -> Result<&'a [u8], ParseError> {
        let len = memchr::memchr(0, self.0).ok_or_else(create_length_error)?;
        Ok(&self.bytes(len + 1)?[..len])
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0
    }
}

#[cold]
fn create_length_error() -> ParseError {
    ParseError::new("the log is damaged: this event is shorter than its fields")
}
