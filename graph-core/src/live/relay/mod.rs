//! Serving a source over TCP, and reading one that is served.

mod client;
mod cursor;
mod protocol;
mod reader;
mod server;

pub(super) use client::read_relay;
pub use reader::RelayReader;
pub use server::{MAX_VIEWERS, Relay};
