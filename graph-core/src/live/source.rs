//! A document that a background thread keeps up to date.

use std::{
    any::Any,
    mem,
    ops::DerefMut,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, atomic::Ordering},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    Options, SourceState, Status,
    state::{SourceSync, StopRequest},
    writer::SourceWriter,
};
use crate::formats::ParseError;

/// A document that a background thread keeps up to date. Dropping it stops the thread.
#[derive(Debug)]
pub struct Source {
    sync: Arc<SourceSync>,
    thread: Option<JoinHandle<()>>,
}

impl Source {
    /// A copy of the document and status that shares their data. Reading continues while it is in
    /// use, on any thread. Its profile has the cache keys of the original, so a graph that is given
    /// a new snapshot in each frame processes only the new samples.
    pub fn snapshot(&self) -> SourceState {
        self.sync.state.lock().clone()
    }

    /// The number of times that the reader has changed the document or status. It takes no lock.
    /// Read it before a [`snapshot`](Self::snapshot): while it is equal, that snapshot is current.
    pub fn update_count(&self) -> u64 {
        self.sync.update_count.load(Ordering::Acquire)
    }

    /// Locks the document and status. Reading waits while the guard is held, so prefer a
    /// [`snapshot`](Self::snapshot) for slow work, and call no other method of this source meanwhile.
    pub fn lock(&self) -> impl DerefMut<Target = SourceState> + use<'_> {
        self.sync.state.lock()
    }

    /// A copy of the current status.
    pub fn status(&self) -> Status {
        self.lock().status.clone()
    }

    /// Stops reading, without waiting for the thread. The document keeps what was read.
    pub fn cancel(&self) {
        self.request_stop(StopRequest::Cancel);
    }

    /// Blocks until `condition` returns `true` or `timeout` elapses, and returns its last result.
    /// `condition` is called first and after each change, with no lock held.
    ///
    /// ```no_run
    /// # let source = costgraph_core::live::Source::open("prog.hp".parse()?, || {});
    /// let has_ended = source.wait_until(std::time::Duration::from_secs(5), || source.status().is_finished());
    /// # Ok::<(), costgraph_core::live::AddressError>(())
    /// ```
    pub fn wait_until(&self, timeout: Duration, mut condition: impl FnMut() -> bool) -> bool {
        let start = Instant::now();
        loop {
            let update_count = self.sync.update_count.load(Ordering::Acquire);
            if condition() {
                return true;
            }
            let Some(remaining) = timeout.checked_sub(start.elapsed()) else { return false };
            let mut state = self.sync.state.lock();
            if self.sync.update_count.load(Ordering::Acquire) == update_count {
                self.sync.updated.wait_for(&mut state, remaining);
            }
        }
    }

    /// Reads the input that has arrived so far, as if it ended there, and returns the final state.
    pub fn close(mut self) -> SourceState {
        self.request_stop(StopRequest::Close);
        // A panic of the thread has already been reported in the status.
        self.thread.take().map(JoinHandle::join);
        mem::take(&mut *self.lock())
    }

    /// Runs `read` on a new thread. `name` identifies the input in errors.
    pub(super) fn spawn(
        name: String,
        options: Options,
        wake: impl Fn() + Send + 'static,
        read: impl FnOnce(&SourceWriter) -> Result<(), ParseError> + Send + 'static,
    ) -> Self {
        let sync = Arc::<SourceSync>::default();
        let writer = SourceWriter::new(sync.clone(), name.clone(), options, wake);
        let spawned = thread::Builder::new().name("costgraph-source".into()).spawn(move || {
            // Without a final status, whoever waits for the end of the source would wait forever.
            let result = panic::catch_unwind(AssertUnwindSafe(|| read(&writer)));
            writer.finish(result.unwrap_or_else(|payload| Err(describe_panic(&*payload))));
        });
        if let Err(error) = &spawned {
            let error = ParseError::new(format_args!("cannot start the reader thread: {error}"));
            sync.state.lock().status = Status::Failed(error.with_input_name(name));
        }
        Self { sync, thread: spawned.ok() }
    }

    pub(super) fn sync(&self) -> Arc<SourceSync> {
        self.sync.clone()
    }

    fn request_stop(&self, request: StopRequest) {
        self.sync.request_stop(request);
        if let Some(thread) = &self.thread {
            thread.thread().unpark();
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn describe_panic(payload: &(dyn Any + Send)) -> ParseError {
    let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    ParseError::new(format_args!("internal error: the reader thread panicked: {}", message.unwrap_or("no message")))
}
