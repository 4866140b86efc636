//! What a source is doing.

use std::fmt;

use crate::formats::ReadError;

/// What a source is doing. It displays as a sentence for a status bar. In every status, the
/// document keeps all the complete samples that were read.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// There is nothing to read yet. The message says what the source is waiting for.
    Waiting(String),
    /// Reading the backlog, with the fraction completed, from 0 to 1, if its size is known.
    Loading(Option<f32>),
    /// Everything has been read, and more may arrive.
    Following,
    /// Like [`Following`](Self::Following), but the input has stopped inside a sample, which is
    /// omitted until the rest of it arrives.
    StalledInSample,
    /// The file was deleted or the connection was lost, and the source keeps retrying. The message
    /// gives the cause.
    Lost(String),
    /// The run has ended. The message says how.
    Ended(String),
    /// [`Source::cancel`](super::Source::cancel) stopped the reading.
    Cancelled,
    /// An error stopped the reading. A followed file is read again when it is replaced.
    Failed(ReadError),
}

impl Status {
    /// Whether samples are no longer expected.
    pub fn is_finished(&self) -> bool {
        matches!(self, Self::Ended(_) | Self::Cancelled | Self::Failed(_))
    }

    /// Whether the status should be highlighted as a warning or an error.
    pub fn is_warning_or_error(&self) -> bool {
        matches!(self, Self::StalledInSample | Self::Lost(_) | Self::Failed(_))
    }
}

impl Default for Status {
    fn default() -> Self {
        Self::Loading(None)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waiting(text) | Self::Lost(text) | Self::Ended(text) => f.write_str(text),
            Self::Loading(Some(fraction)) => write!(f, "Loading, {:.0}%", fraction * 100.0),
            Self::Loading(None) => f.write_str("Loading"),
            Self::Following => f.write_str("Up to date"),
            Self::StalledInSample => f.write_str("The input stops inside a sample, which is omitted"),
            Self::Cancelled => f.write_str("Cancelled; showing what was read"),
            Self::Failed(error) => error.fmt(f),
        }
    }
}
