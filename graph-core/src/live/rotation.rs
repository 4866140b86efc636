//! Distinguishing a rotated `.hp` file from a new run.
//!
//! A copy-and-truncate rotation empties the file while the program keeps writing to it. The file
//! then has no header. It starts with NUL bytes up to the program's file offset, unless it was opened
//! for appending, and then possibly with the rest of a sample.

use crate::formats::MAX_LINE;

/// Puts a `.hp` reader into the state in which it expects a sample.
pub(super) const PLACEHOLDER_HEADER: &[u8] = b"JOB \"rotated\"\nDATE \"\"\n";

/// What the new contents of a rewritten `.hp` file are.
pub(super) enum RewriteKind {
    /// More input is needed to tell.
    Unknown,
    /// Anything other than more samples of the same run.
    NewRun,
    /// The same run. Holds the input from the start of its next complete sample.
    Rotation(Vec<u8>),
}

/// Scans a rewritten `.hp` file for the first sample that has not been read yet.
pub(super) struct RotationDetector {
    /// The x of the newest sample read before the rewrite.
    last_x: f64,
    /// The input that has not been scanned: an incomplete line.
    buffer: Vec<u8>,
    is_first_line: bool,
    has_skipped_costs: bool,
    /// Whether the file starts with samples that were already read, as after `tail -n`.
    has_overlap: bool,
}

impl RotationDetector {
    pub fn new(last_x: f64) -> Self {
        Self { last_x, buffer: Vec::new(), is_first_line: true, has_skipped_costs: false, has_overlap: false }
    }

    /// Whether the scan skipped part of a sample that had not been read.
    pub fn has_skipped_sample(&self) -> bool {
        self.has_skipped_costs
    }

    /// Scans the next bytes of the file.
    pub fn feed(&mut self, bytes: &[u8]) -> RewriteKind {
        let is_at_start = self.is_first_line && self.buffer.is_empty();
        let hole_len = bytes.iter().take_while(|&&byte| is_at_start && byte == 0).count();
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.extend_from_slice(&bytes[hole_len..]);

        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', &buffer) {
            let line = String::from_utf8_lossy(&buffer[line_start..line_end]);
            let line = line.trim_end();
            let is_first_line = std::mem::take(&mut self.is_first_line);
            if let Some(x) = line.strip_prefix("BEGIN_SAMPLE ").and_then(parse_number) {
                // Equal times are legal, so an equal one is a duplicate only after earlier duplicates.
                self.has_overlap = x < self.last_x || (self.has_overlap && x == self.last_x);
                if !self.has_overlap {
                    return RewriteKind::Rotation(buffer[line_start..].to_vec());
                }
                self.has_skipped_costs = false;
            } else if line.rsplit_once('\t').is_some_and(|(_, cost)| parse_number(cost).is_some()) {
                self.has_skipped_costs |= !self.has_overlap;
            } else if !is_keyword_line(line, is_first_line) {
                return RewriteKind::NewRun;
            }
            line_start = line_end + 1;
        }
        self.buffer = buffer.split_off(line_start);
        let is_binary = self.buffer.iter().any(|&byte| byte < b'\t');
        if is_binary || self.buffer.len() > MAX_LINE { RewriteKind::NewRun } else { RewriteKind::Unknown }
    }
}

/// Whether `line` is blank, an `END_SAMPLE` or a `MARK`. The truncation may have removed the start
/// of the first line, so that can be any suffix of a keyword line.
fn is_keyword_line(line: &str, is_first_line: bool) -> bool {
    let (keyword, time) = line.rsplit_once(' ').unwrap_or(("", line));
    let has_keyword = match is_first_line {
        true => ["BEGIN_SAMPLE", "END_SAMPLE", "MARK"].iter().any(|full| full.ends_with(keyword)),
        false => matches!(keyword, "END_SAMPLE" | "MARK"),
    };
    line.is_empty() || (has_keyword && parse_number(time).is_some())
}

/// A program that sets a locale may write a decimal comma.
fn parse_number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok()
}
