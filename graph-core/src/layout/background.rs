//! Work that no frame waits for.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;

/// Work that can be interrupted between slices.
pub(super) trait SlicedWork: Default + Send + 'static {
    /// Does the next slice, and returns whether the work is complete.
    fn run_slice(&mut self) -> bool;
}

/// Runs work on a thread or, where there are no threads, one slice for each poll. Dropping it cancels the work.
#[derive(Debug)]
pub(super) struct Task<W> {
    work: Arc<Mutex<W>>,
    thread: Option<JoinHandle<()>>,
}

impl<W: SlicedWork> Task<W> {
    pub fn start(thread_name: &str, work: W) -> Self {
        let work = Arc::new(Mutex::new(work));
        let shared = Arc::downgrade(&work);
        let run_slices = move || while shared.upgrade().is_some_and(|work| !work.lock().run_slice()) {};
        Self { work, thread: thread::Builder::new().name(thread_name.into()).spawn(run_slices).ok() }
    }

    /// Returns the work once it is complete.
    pub fn poll(&mut self) -> Option<W> {
        let is_complete = self.thread.as_ref().map_or_else(|| self.work.lock().run_slice(), JoinHandle::is_finished);
        is_complete.then(|| std::mem::take(&mut *self.work.lock()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq)]
    struct Counter(u32);

    impl SlicedWork for Counter {
        fn run_slice(&mut self) -> bool {
            self.0 += 1;
            self.0 == 3
        }
    }

    #[test]
    fn without_a_thread_each_poll_runs_one_slice() {
        let mut task = Task { work: Arc::new(Mutex::new(Counter(0))), thread: None };
        assert_eq!([task.poll(), task.poll(), task.poll()], [None, None, Some(Counter(3))]);
    }
}
