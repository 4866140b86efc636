//! What the handlers share.

use std::{sync::Arc, time::Duration};

use axum::body::Bytes;

use super::{
    cache::Cache,
    documents::DocumentCache,
    error::{HttpError, HttpResult},
    file_stamp::FileStamp,
    store::BoardStore,
};

const PAGE_CACHE_BYTES: u64 = 64 << 20;

pub struct ServerState {
    pub store: BoardStore,
    pub documents: DocumentCache,
    pub pages: Cache<PageKey, HttpResult<Bytes>>,
    pub limits: RequestLimits,
}

/// What one client may take.
#[derive(Clone, Copy)]
pub struct RequestLimits {
    pub max_upload_bytes: u64,
    /// The longest wait for the head of a request, or for the next bytes of an upload.
    pub idle_timeout: Duration,
}

/// Everything that a cached page depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PageKey {
    /// The URL and the display settings.
    pub request: String,
    pub board_revision: u64,
    pub run_stamps: Vec<Option<FileStamp>>,
}

impl ServerState {
    pub fn new(store: BoardStore, limits: RequestLimits) -> Self {
        Self { store, documents: DocumentCache::new(), pages: Cache::new(PAGE_CACHE_BYTES), limits }
    }

    /// Runs `job` on a worker thread. All file access, parsing and rendering goes through this.
    pub async fn run_blocking<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self) -> HttpResult<T> + Send + 'static,
    ) -> HttpResult<T> {
        let state = Arc::clone(self);
        tokio::task::spawn_blocking(move || job(&state)).await.map_err(HttpError::from)?
    }
}
