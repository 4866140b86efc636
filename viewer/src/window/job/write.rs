//! A file that is being written in the background.

use std::sync::mpsc::{Receiver, TryRecvError};

use anyhow::anyhow;

use super::worker::{Priority, Worker};

/// Unlike a [`Job`](super::Job), a write is never superseded. Dropping it waits for its end, so that
/// closing the window does not lose the file.
pub struct PendingWrite(Receiver<anyhow::Result<()>>);

impl PendingWrite {
    pub fn start(
        ctx: &egui::Context,
        priority: Priority,
        write: impl FnOnce() -> anyhow::Result<()> + Send + 'static,
    ) -> Self {
        Self(Worker::new("write", priority).run(ctx, write))
    }

    /// Returns the result, or `None` while the write continues. Do not call it again after a result.
    pub fn poll(&self) -> Option<anyhow::Result<()>> {
        match self.0.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(anyhow!("internal error: the writer thread failed"))),
        }
    }
}

impl Drop for PendingWrite {
    fn drop(&mut self) {
        self.0.recv().ok();
    }
}
