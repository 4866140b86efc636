//! How a source is read.

use std::{fmt, sync::Arc, time::Duration};

use super::HostPermissions;
use crate::{
    Retention,
    formats::{self, Reader},
};

/// How a source is read.
#[derive(Clone)]
pub struct Options {
    /// Whether to wait for a file that is missing or may grow, and to reconnect to a relay
    /// indefinitely. Defaults to `true`.
    pub follow: bool,
    /// How much history is kept. Defaults to all of it.
    pub retention: Retention,
    /// The time that one sample of counters covers. Defaults to 100 ms.
    pub slice: Duration,
    /// The time from one poll of a URL to the next. Defaults to 1 s.
    pub interval: Duration,
    /// The longest that a poll may take, not counting the `seconds` of a pprof URL. Defaults to 10 s.
    pub timeout: Duration,
    /// The sample type or family of a URL that the document's profile shows, or an unambiguous prefix of it. If it
    /// names a Prometheus family, the others are not kept. Defaults to pprof's default type, or the first family.
    pub metric: Option<String>,
    /// If it is set, a source waits for permission to contact a host that is not loopback. Defaults to `None`.
    pub permissions: Option<HostPermissions>,
    /// Creates the reader for each run of a file or pipe. Defaults to [`formats::reader`]. A custom reader runs with
    /// no lock held, so an edit that is made to the document while it parses a chunk is lost.
    pub reader: Arc<dyn Fn() -> Box<dyn Reader> + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            follow: true,
            retention: Retention::All,
            slice: Duration::from_millis(100),
            interval: Duration::from_secs(1),
            timeout: Duration::from_secs(10),
            metric: None,
            permissions: None,
            reader: Arc::new(formats::reader),
        }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("follow", &self.follow)
            .field("retention", &self.retention)
            .field("slice", &self.slice)
            .field("interval", &self.interval)
            .field("timeout", &self.timeout)
            .field("metric", &self.metric)
            .finish_non_exhaustive()
    }
}
