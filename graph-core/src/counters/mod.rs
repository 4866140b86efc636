//! Counters that any program can write to: StatsD, and plain `start`, `stop` and `inc` lines.
//!
//! A [`Tally`] accumulates lines into time slices, and [`Counters`] stores the slices as one
//! profile per [`Metric`]. A source with a `udp://` address does both.
//!
//! ```
//! use costgraph_core::{counters::{Counters, Metric, Tally}, formats::Document};
//!
//! let (mut tally, mut document) = (Tally::default(), Document::default());
//! tally.add(b"query:30|ms\nrender:10|ms\ninc requests", 0.05);
//! let mut counters = Counters::start(&mut document);
//! counters.add(tally.close(0.1));
//!
//! let rows = counters.rows(Metric::Time, None);
//! assert_eq!((rows[0].name, rows[0].total, rows[0].share), ("query", 30.0, Some(0.75)));
//! ```

mod expiry;
mod line;
pub(crate) mod log;
mod metric;
mod problems;
mod slice;
mod store;
mod tags;
mod tally;

pub use line::MAX_NAME_BYTES;
pub use metric::Metric;
pub use problems::{Problem, Problems};
pub use slice::{CounterSlice, MAX_COUNTERS, MAX_SET_MEMBERS};
pub(crate) use store::CounterStore;
pub use store::{CounterRow, Counters};
pub use tally::Tally;
