//! Input that could not be counted as it was sent.

use std::fmt;

/// A kind of faulty input. None of them stops the counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// A line that matches no supported syntax.
    Malformed,
    /// A `stop` with no preceding `start`.
    UnmatchedStop,
    /// A `start` that had no `stop` when reading ended. Its time counts up to the end.
    UnmatchedStart,
    /// A value that exceeds [`MAX_NAME_BYTES`](super::MAX_NAME_BYTES),
    /// [`MAX_COUNTERS`](super::MAX_COUNTERS) or [`MAX_SET_MEMBERS`](super::MAX_SET_MEMBERS).
    OverLimit,
    /// A negative value that a log has as 0, with an exact total. Counting never reports it, but logs that were
    /// saved before negative values were stored do.
    Negative,
    /// A datagram that the kernel dropped because the receive buffer was full. Reported only on Linux.
    Dropped,
}

impl Problem {
    pub(crate) const ALL: [Self; 6] =
        [Self::Malformed, Self::UnmatchedStop, Self::UnmatchedStart, Self::OverLimit, Self::Negative, Self::Dropped];

    /// The keyword that identifies it in a counter log.
    pub(crate) fn log_keyword(self) -> &'static str {
        ["malformed", "unmatched-stop", "unmatched-start", "over-limit", "negative", "dropped"][self as usize]
    }

    fn describe(self, count: u64) -> impl fmt::Display {
        let (noun, detail) = match self {
            Self::Malformed => ("malformed line", ""),
            Self::UnmatchedStop => ("unmatched stop", ""),
            Self::UnmatchedStart => ("start", " with no stop, counted to the end"),
            Self::OverLimit => ("value", " ignored, over the limit on name length, counters or set members"),
            Self::Negative => ("value", " below 0, which the log has as 0"),
            Self::Dropped => ("datagram", " dropped by the system; send several lines in each"),
        };
        fmt::from_fn(move |f| write!(f, "{count} {noun}{}{detail}", if count == 1 { "" } else { "s" }))
    }
}

/// The number of occurrences of each [`Problem`], and its first example.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problems([(u64, String); Problem::ALL.len()]);

impl Problems {
    /// The number of times that `problem` occurred.
    pub fn count(&self, problem: Problem) -> u64 {
        self.0[problem as usize].0
    }

    /// A warning message for each problem that occurred.
    pub fn messages(&self) -> impl Iterator<Item = String> {
        self.iter().map(|(problem, count, example)| match example {
            "" => problem.describe(count).to_string(),
            _ => format!("{}, such as {example:?}", problem.describe(count)),
        })
    }

    /// Each problem that occurred, with its count and example.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Problem, u64, &str)> {
        (Problem::ALL.into_iter().zip(&self.0))
            .filter(|(_, (count, _))| *count > 0)
            .map(|(problem, (count, example))| (problem, *count, example.as_str()))
    }

    pub(super) fn record(&mut self, problem: Problem, count: u64, example: &str) {
        const MAX_EXAMPLE_BYTES: usize = 48;
        let (total, first_example) = &mut self.0[problem as usize];
        if *total == 0 {
            *first_example = example[..example.floor_char_boundary(MAX_EXAMPLE_BYTES)].into();
        }
        *total = total.saturating_add(count);
    }
}
