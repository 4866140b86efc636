//! Sources that are read in the background and keep growing.
//!
//! ```no_run
//! use costgraph_core::live::Source;
//!
//! let source = Source::open("prog.hp".parse()?, || println!("something changed"));
//! let shared = source.lock();
//! println!("{}: {} samples so far", shared.status, shared.document.profile.len());
//! # Ok::<(), costgraph_core::live::AddressError>(())
//! ```

mod address;
mod follow;
#[cfg(feature = "http")]
mod http;
mod launch;
mod listen;
mod open;
mod options;
mod permissions;
mod pipe;
mod polling;
mod read_pass;
mod relay;
mod rotation;
mod source;
mod state;
mod status;
mod tail;
mod trend;
mod writer;

pub use address::{Address, AddressError};
#[cfg(feature = "http")]
pub use http::{Endpoint, HistoryRecorder, MAX_REPLY_BYTES, MAX_SERIES};
pub use launch::{Launch, Program};
pub use options::Options;
pub use permissions::HostPermissions;
pub use relay::{MAX_VIEWERS, Relay, RelayReader};
pub use source::Source;
pub use state::SourceState;
pub use status::Status;
