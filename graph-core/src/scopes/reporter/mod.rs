//! Reporting the time and the heap of scopes at a fixed interval.

mod heap;
mod statsd;
mod thread;
mod time;

pub use thread::Reporter;
