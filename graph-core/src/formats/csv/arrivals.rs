//! When each part of a pipe's text arrived.

/// Arrival times are rounded to this many ticks per second, which bounds the size of the log.
const TICKS_PER_SECOND: f64 = 1000.0;

/// The arrival time of each byte of a buffer. It is empty for a file.
#[derive(Clone, Debug, Default)]
pub(in crate::formats) struct ArrivalLog {
    /// The offset of the first byte that arrived at each time, in ascending order.
    entries: Vec<(usize, f64)>,
}

impl ArrivalLog {
    /// Records that the bytes from `offset` on arrived at `seconds`.
    pub fn record(&mut self, offset: usize, seconds: f64) {
        let seconds = (seconds * TICKS_PER_SECOND).round() / TICKS_PER_SECOND;
        if self.last_time().is_none_or(|last_time| seconds > last_time) {
            self.entries.push((offset, seconds));
        }
    }

    pub fn entries(&self) -> &[(usize, f64)] {
        &self.entries
    }

    pub fn last_time(&self) -> Option<f64> {
        self.entries.last().map(|&(_, seconds)| seconds)
    }

    /// The arrival time of the byte at `offset`.
    pub fn find_time(&self, offset: usize) -> Option<f64> {
        Some(self.entries[self.find_entry(offset)?].1)
    }

    /// Follows the removal of the first `len` bytes from the buffer.
    pub fn remove_prefix(&mut self, len: usize) {
        self.entries.drain(..self.find_entry(len).unwrap_or(0));
        self.entries.iter_mut().for_each(|(offset, _)| *offset = offset.saturating_sub(len));
    }

    fn find_entry(&self, offset: usize) -> Option<usize> {
        self.entries.partition_point(|&(start, _)| start <= offset).checked_sub(1)
    }
}
