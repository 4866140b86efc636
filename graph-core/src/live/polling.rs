//! Intervals and timeouts that all kinds of source share.

use std::{io, time::Duration};

/// Short enough for a sample to be on screen within two frames.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// A producer that pauses inside a sample for this long has probably been killed.
pub(super) const STALL_TIMEOUT: Duration = Duration::from_millis(500);

/// Whether a socket operation timed out. The error kind for that differs between platforms.
pub(super) fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted)
}
