//! Polling a pprof or Prometheus endpoint.
//!
//! ```text
//! Endpoint --client--> bytes --decode--> Reply --recorder--> Document
//! ```
//!
//! `poller` schedules the requests. `prometheus` parses the text format for `decode`.

mod client;
mod decode;
mod endpoint;
mod poller;
mod prometheus;
mod recorder;
mod reply;

pub use decode::MAX_REPLY_BYTES;
pub use endpoint::Endpoint;
pub(super) use poller::poll_endpoint;
pub use prometheus::MAX_SERIES;
pub use recorder::HistoryRecorder;
