//! Splits chunks of input into complete lines.

use super::ParseError;

/// The maximum length of a line in a line-based format, in bytes.
pub const MAX_LINE: usize = 4 << 20;

/// Splits chunks at line feeds, and buffers an incomplete line until the next chunk.
#[derive(Debug, Default)]
pub(crate) struct LineSplitter {
    partial_line: Vec<u8>,
    line_count: u64,
}

impl LineSplitter {
    /// Calls `on_line` with each line that `bytes` completes, without its line feed, and with its line number.
    #[inline]
    pub fn feed(
        &mut self,
        bytes: &[u8],
        mut on_line: impl FnMut(&[u8], u64) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.complete_line(&bytes[start..end], &mut on_line)?;
            start = end + 1;
        }
        self.buffer_rest(&bytes[start..])
    }

    /// Like [`Self::feed`], for a parser that finds the ends of most lines itself. After each line, `on_line` gets
    /// the bytes that follow it too, and returns how many whole lines and bytes of them it has consumed.
    #[inline]
    pub fn feed_with_lookahead(
        &mut self,
        mut bytes: &[u8],
        mut on_line: impl FnMut(&[u8], u64, &[u8]) -> Result<(u64, usize), ParseError>,
    ) -> Result<(), ParseError> {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            let rest = &bytes[end + 1..];
            let (line_count, len) = self.complete_line(&bytes[..end], |line, number| on_line(line, number, rest))?;
            (self.line_count, bytes) = (self.line_count + line_count, &rest[len..]);
        }
        self.buffer_rest(bytes)
    }

    #[inline]
    fn complete_line<T>(
        &mut self,
        line_end: &[u8],
        on_line: impl FnOnce(&[u8], u64) -> Result<T, ParseError>,
    ) -> Result<T, ParseError> {
        let mut line = line_end;
        self.check_length(line)?;
        if !self.partial_line.is_empty() {
            self.partial_line.extend_from_slice(line);
            line = &self.partial_line;
        }
        self.line_count += 1;
        let output = on_line(line, self.line_count)?;
        self.partial_line.clear();
        Ok(output)
    }

    fn buffer_rest(&mut self, bytes: &[u8]) -> Result<(), ParseError> {
        self.check_length(bytes)?;
        self.partial_line.extend_from_slice(bytes);
        Ok(())
    }

    /// The bytes after the last line feed, and their line number.
    pub fn partial_line(&self) -> (&[u8], u64) {
        (&self.partial_line, self.line_count + 1)
    }

    #[inline]
    fn check_length(&self, addition: &[u8]) -> Result<(), ParseError> {
        if self.partial_line.len() + addition.len() <= MAX_LINE {
            Ok(())
        } else {
            Err(create_line_length_error(self.line_count + 1))
        }
    }
}

#[cold]
pub(super) fn create_line_length_error(line: u64) -> ParseError {
    ParseError::on_line(line, format_args!("the line is longer than the limit of {} MiB", MAX_LINE >> 20))
}
