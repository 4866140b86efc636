//! `costgraph serve`: a board in the browser, and its HTTP API.
//!
//! ```text
//! request --> auth --> routes --> api, pages --> upload, scenarios --> store     --> board file
//!                                      `-------------------------> documents --> run files
//! ```
//!
//! The board file is the only store. Everything in memory is a cache, keyed by the stamps of the files that it was
//! computed from, so a change by another process is seen by the next request.

mod api;
mod auth;
mod cache;
mod documents;
mod error;
mod file_stamp;
mod pages;
mod routes;
mod scenarios;
mod state;
mod store;
mod upload;

use std::{net::TcpListener, path::Path, sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};

pub use auth::Token;
pub use state::RequestLimits;
use state::ServerState;
use store::BoardStore;

/// Bounds the profiles that are parsed at once, and so the memory that they take.
const MAX_BLOCKING_THREADS: usize = 16;

/// How long a board that is being written may delay the exit.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// A board that is ready to be served.
pub struct Server {
    listener: TcpListener,
    state: Arc<ServerState>,
    token: Token,
}

impl Server {
    /// Opens the board at `board_path`, and creates it if it does not exist.
    pub fn new(listener: TcpListener, board_path: &Path, token: Token, limits: RequestLimits) -> anyhow::Result<Self> {
        let store = BoardStore::open(board_path)?;
        upload::remove_abandoned_uploads(store.upload_directory());
        Ok(Self { listener, state: Arc::new(ServerState::new(store, limits)), token })
    }

    /// Serves until `shutdown` completes. Uploads that are still being received are then discarded.
    pub fn run(self, shutdown: impl Future) -> anyhow::Result<()> {
        let idle_timeout = self.state.limits.idle_timeout;
        let router = auth::protect(routes::create_router(self.state), self.token, self.listener.local_addr()?.port());
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_name("costgraph-server")
            .max_blocking_threads(MAX_BLOCKING_THREADS)
            .build()?;
        let result = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            tokio::select! {
                () = accept_connections(listener, router, idle_timeout) => {}
                _ = shutdown => {}
            }
            Ok(())
        });
        runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
        result
    }
}

/// `axum::serve` has no timeout for the head of a request, so clients that vanish, or that have no token, could
/// use up the file descriptors.
async fn accept_connections(mut listener: tokio::net::TcpListener, router: Router, idle_timeout: Duration) {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(idle_timeout);
    loop {
        // It retries after an error.
        let (stream, _) = Listener::accept(&mut listener).await;
        tokio::spawn(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone())));
    }
}
