//! The thread that reports at a fixed interval.

use std::{
    io,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::scopes::heap::run_as_profiler;

/// A thread that reports the time or the heap of scopes. Dropping it sends a final report and stops the thread.
#[derive(Debug)]
#[must_use = "reporting stops when this is dropped"]
pub struct Reporter {
    stop_sender: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Reporter {
    /// Starts a thread that calls `report` at the end of each `interval`.
    pub(super) fn spawn(interval: Duration, mut report: impl FnMut() + Send + 'static) -> io::Result<Self> {
        let (stop_sender, stop_receiver) = mpsc::channel();
        let run = move || {
            let mut last_tick = Instant::now();
            loop {
                let received = stop_receiver.recv_timeout(interval.saturating_sub(last_tick.elapsed()));
                // Advance by whole intervals to avoid drift, but skip missed ticks instead of sending empty slices.
                last_tick = if last_tick.elapsed() / 2 < interval {
                    last_tick + interval.min(last_tick.elapsed())
                } else {
                    Instant::now()
                };
                report();
                if received != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        };
        let thread = thread::Builder::new().name("costgraph-scopes".into()).spawn(|| run_as_profiler(run))?;
        Ok(Self { stop_sender, thread: Some(thread) })
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.stop_sender.send(()).ok();
        self.thread.take().map(JoinHandle::join);
    }
}
