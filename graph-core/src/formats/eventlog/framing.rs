//! Splits a byte stream that arrives in chunks into events.
//!
//! ```text
//! file  = "hdrb" "hetb" type* "hete" "hdre" "datb" event* 0xFFFF
//! type  = "etb\0" u16:id u16:size u32:n description[n] u32:m extra[m] "ete\0"
//! event = u16:id u64:nanoseconds [u16:size, if its type's is 0xFFFF] payload[size]
//! ```

use super::{INFO_TABLE, Payload};
use crate::formats::{InputPosition, ParseError};

const START: &[u8] = b"hdrbhetb";
const DATA: &[u8] = b"hetehdredatb";
const VARIABLE: u16 = 0xFFFF;
const LAST: u16 = 0xFFFF;
/// Far above the few words that describe an event type.
const MAX_DESCRIPTION: usize = 1 << 16;

/// Why no more events are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Clean,
    /// An event ID that the header does not declare. Its size is unknown, so the next event cannot be found.
    Undeclared(u16),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Start,
    Types,
    Events,
    Ended(End),
}

#[derive(Default)]
pub(super) struct Framing {
    stage: Stage,
    /// The declared size of each id's payload.
    sizes: Vec<Option<u16>>,
    /// The start of a record that the last chunk left incomplete.
    rest: Vec<u8>,
    offset: u64,
}

impl Framing {
    pub fn end(&self) -> Option<End> {
        if let Stage::Ended(end) = self.stage { Some(end) } else { None }
    }

    /// The byte offset of the first unread record.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Calls `on_event` with the ID, time and payload of every event that `bytes` completes.
    #[inline]
    pub fn feed(
        &mut self,
        bytes: &[u8],
        mut on_event: impl FnMut(u16, u64, Payload<'_>) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut buffer = std::mem::take(&mut self.rest);
        buffer.extend_from_slice(bytes);
        let mut consumed = 0;
        loop {
            let len = match self.stage {
                Stage::Events => self.parse_event(&buffer[consumed..], &mut on_event),
                Stage::Start | Stage::Types => self.parse_header_record(&buffer[consumed..]),
                Stage::Ended(_) => return Ok(()),
            };
            let Some(len) = len.map_err(|error| error.with_default_position(InputPosition::Byte(self.offset)))? else {
                break;
            };
            (consumed, self.offset) = (consumed + len, self.offset + len as u64);
        }
        buffer.drain(..consumed);
        self.rest = buffer;
        Ok(())
    }

    /// Parses one event if it is complete, and returns its length.
    #[inline]
    fn parse_event(
        &mut self,
        bytes: &[u8],
        on_event: &mut impl FnMut(u16, u64, Payload<'_>) -> Result<(), ParseError>,
    ) -> Result<Option<usize>, ParseError> {
        let Some(id) = read_array(bytes, 0).map(u16::from_be_bytes) else { return Ok(None) };
        let (start, size) = match self.sizes.get(usize::from(id)) {
            Some(&Some(VARIABLE)) => (12, read_array(bytes, 10).map(u16::from_be_bytes)),
            Some(&size @ Some(_)) => (10, size),
            _ => {
                self.stage = Stage::Ended(if id == LAST { End::Clean } else { End::Undeclared(id) });
                return Ok(Some(0));
            }
        };
        let payload = size.and_then(|size| bytes.get(start..start + usize::from(size)));
        let Some((mut payload, time)) = payload.zip(read_array(bytes, 2).map(u64::from_be_bytes)) else {
            return Ok(None);
        };
        if id == INFO_TABLE && has_one_spare_byte(payload) {
            payload = &payload[..payload.len() - 1];
        }
        on_event(id, time, Payload(payload))?;
        Ok(Some(start + payload.len()))
    }

    /// Parses one header record if it is complete, and returns its length.
    #[cold]
    fn parse_header_record(&mut self, bytes: &[u8]) -> Result<Option<usize>, ParseError> {
        let create_error = || ParseError::new("the log's header is damaged");
        let (magic, next) = if self.stage == Stage::Start { (START, Stage::Types) } else { (DATA, Stage::Events) };
        match bytes.get(..magic.len()) {
            None => return Ok(None),
            Some(found) if found == magic => {
                self.stage = next;
                return Ok(Some(magic.len()));
            }
            Some(found) if found.starts_with(b"etb\0") && self.stage == Stage::Types => {}
            Some(_) => return Err(create_error()),
        }
        let mut end = 8;
        for _ in ["description", "extra"] {
            let Some(len) = read_array(bytes, end).map(u32::from_be_bytes) else { return Ok(None) };
            end += 4 + usize::try_from(len).ok().filter(|&len| len <= MAX_DESCRIPTION).ok_or_else(create_error)?;
        }
        let [id, size] = [4, 6].map(|index| u16::from_be_bytes([bytes[index], bytes[index + 1]]));
        match read_array(bytes, end) {
            None => return Ok(None),
            Some([b'e', b't', b'e', 0]) if id != LAST => {}
            Some(_) => return Err(create_error()),
        }
        self.sizes.resize(self.sizes.len().max(usize::from(id) + 1), None);
        self.sizes[usize::from(id)] = Some(size);
        Ok(Some(end + 4))
    }
}

#[inline]
fn read_array<const N: usize>(bytes: &[u8], index: usize) -> Option<[u8; N]> {
    bytes.get(index..)?.first_chunk().copied()
}

/// GHC 9.6 and 9.10 declare an info table's event one byte longer than it is.
fn has_one_spare_byte(payload: &[u8]) -> bool {
    let last_nul = payload.get(8..).and_then(|strings| memchr::memchr_iter(0, strings).nth(5));
    last_nul.is_some_and(|index| 8 + index + 2 == payload.len())
}
