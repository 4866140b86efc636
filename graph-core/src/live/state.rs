//! The state that a source's reader thread shares with its owner.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use parking_lot::{Condvar, Mutex};

use super::Status;
use crate::formats::Document;

/// The document and status of a [`Source`](super::Source).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceState {
    /// What has been read. A new run replaces it.
    pub document: Document,
    /// What the source is doing.
    pub status: Status,
    /// The number of times that a new run has replaced the document.
    pub rerun_count: u32,
}

/// A request for the reader thread to stop. `Cancel` overrides `Close`.
#[derive(Clone, Copy)]
pub(super) enum StopRequest {
    /// Read the input that has already arrived, then stop.
    Close = 1,
    /// Stop immediately.
    Cancel = 2,
}

/// The state, and the primitives that synchronise access to it.
#[derive(Debug, Default)]
pub(super) struct SourceSync {
    pub state: Mutex<SourceState>,
    /// Notified after each update of `state`.
    pub updated: Condvar,
    /// Incremented by each update, with `state` locked. It lets a waiter detect an update that
    /// happened while it did not hold the lock.
    pub update_count: AtomicU64,
    stop_request: AtomicU8,
}

impl SourceSync {
    pub fn request_stop(&self, request: StopRequest) {
        self.stop_request.fetch_max(request as u8, Ordering::Release);
    }

    /// Whether `request`, or one that overrides it, has been made.
    pub fn is_requested(&self, request: StopRequest) -> bool {
        self.stop_request.load(Ordering::Acquire) >= request as u8
    }
}
