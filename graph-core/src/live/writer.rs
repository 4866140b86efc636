//! The reader thread's handle to its source.

use std::{
    cell::RefCell,
    mem,
    sync::{Arc, atomic::Ordering},
    thread,
    time::Duration,
};

use parking_lot::MutexGuard;

use super::{
    Options, SourceState, Status,
    state::{SourceSync, StopRequest},
};
use crate::formats::{Document, ParseError};

/// Updates a source's state, and notifies its owner.
pub(super) struct SourceWriter {
    pub options: Options,
    sync: Arc<SourceSync>,
    /// Identifies the input in errors.
    input_name: RefCell<String>,
    wake: Box<dyn Fn() + Send>,
}

impl SourceWriter {
    pub fn new(sync: Arc<SourceSync>, input_name: String, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        Self { options, sync, input_name: input_name.into(), wake: Box::new(wake) }
    }

    pub fn sync(&self) -> Arc<SourceSync> {
        self.sync.clone()
    }

    pub fn set_input_name(&self, name: String) {
        self.input_name.replace(name);
    }

    /// Calls `read` with the state locked.
    pub fn read_state<T>(&self, read: impl FnOnce(&SourceState) -> T) -> T {
        read(&self.sync.state.lock())
    }

    /// Calls `update` with the state locked, then notifies the owner.
    pub fn update_state<T>(&self, update: impl FnOnce(&mut SourceState) -> T) -> T {
        let mut state = self.sync.state.lock();
        let result = update(&mut state);
        self.sync.update_count.fetch_add(1, Ordering::Release);
        // A fair unlock lets a waiting frame take the lock between two chunks of a long load.
        MutexGuard::unlock_fair(state);
        self.sync.updated.notify_all();
        (self.wake)();
        result
    }

    /// Sets the status. The owner is notified only if it differs from the current one.
    pub fn set_status(&self, status: Status) {
        if self.read_state(|state| state.status != status) {
            self.update_state(|state| {
                if !matches!(status, Status::Loading(_)) {
                    state.document.profile.set_loading(false);
                }
                state.status = status;
            });
        }
    }

    pub fn has_samples(&self) -> bool {
        self.read_state(|state| !state.document.profile.is_empty())
    }

    pub fn set_error(&self, error: ParseError) {
        let error = error.with_input_name(self.input_name.borrow());
        self.set_status(Status::Failed(error));
    }

    /// Sets the final status from `result`, unless reading succeeded and set one itself.
    pub fn finish(&self, result: Result<(), ParseError>) {
        match result {
            Err(error) => self.set_error(error),
            Ok(()) if self.read_state(|state| state.status.is_finished()) => {}
            Ok(()) if self.is_cancelled() => self.set_status(Status::Cancelled),
            Ok(()) => self.set_status(Status::Ended("Read to the end".into())),
        }
    }

    /// An empty document with the source's retention, to be [published](Self::publish) later.
    pub fn create_document(&self) -> Document {
        let mut document = Document::default();
        document.profile.set_retention(self.options.retention);
        document
    }

    /// Returns the source's document, and leaves a snapshot in its place. Unlike the snapshot, it keeps its feeds.
    pub fn take_document(&self) -> Document {
        let document = &mut self.sync.state.lock().document;
        let snapshot = document.clone();
        mem::replace(document, snapshot)
    }

    /// Replaces the source's document. The old one is dropped after the lock is released.
    pub fn publish_document(&self, document: Document, is_new_run: bool) {
        self.update_state(|state| {
            state.rerun_count += u32::from(is_new_run && !state.document.format.is_empty());
            mem::replace(&mut state.document, document)
        });
    }

    /// Whether the owner has closed or cancelled the source.
    pub fn is_closing(&self) -> bool {
        self.sync.is_requested(StopRequest::Close)
    }

    pub fn is_cancelled(&self) -> bool {
        self.sync.is_requested(StopRequest::Cancel)
    }

    /// Sleeps for `duration`, or until the owner closes or cancels the source.
    pub fn sleep(&self, duration: Duration) {
        if !self.is_closing() {
            thread::park_timeout(duration);
        }
    }
}
