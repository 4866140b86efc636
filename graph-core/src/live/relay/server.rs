//! Accepting viewers and writing to each.

use std::{
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind, Read, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use parking_lot::MutexGuard;

use super::{
    cursor::ViewerCursor,
    protocol::{self, HEARTBEAT_INTERVAL},
};
use crate::live::{
    Source, Status,
    polling::{POLL_INTERVAL, is_timeout},
    state::SourceSync,
};

/// The maximum number of viewers that one relay serves at a time. Others get a message and retry.
pub const MAX_VIEWERS: usize = 256;

/// The time that viewers have to receive their remaining lines when the relay stops.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// Serves a [`Source`] in hp2any's wire protocol. Each viewer gets the whole history, then every
/// new sample. Input from viewers is ignored, and a slow viewer does not delay the others.
///
/// ```no_run
/// use costgraph_core::live::{Relay, Source};
///
/// let source = Source::open("prog.hp".parse()?, || {});
/// let relay = Relay::serve(std::net::TcpListener::bind("127.0.0.1:7125")?, &source)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Dropping it sends viewers their remaining lines, for up to two seconds, and disconnects them.
#[derive(Debug)]
pub struct Relay {
    server: Arc<RelayServer>,
    address: SocketAddr,
    accept_thread: Option<JoinHandle<()>>,
}

/// The state that a relay's threads share.
#[derive(Debug)]
struct RelayServer {
    source: Arc<SourceSync>,
    token: u64,
    viewer_count: AtomicUsize,
    stop_time: OnceLock<Instant>,
}

impl Relay {
    /// Starts serving `source` on background threads.
    pub fn serve(listener: TcpListener, source: &Source) -> io::Result<Self> {
        let address = listener.local_addr()?;
        listener.set_nonblocking(false)?;
        let server = Arc::new(RelayServer {
            source: source.sync(),
            token: RandomState::new().hash_one(address),
            viewer_count: 0.into(),
            stop_time: OnceLock::new(),
        });
        let accept_thread = thread::Builder::new().name("costgraph-relay".into()).spawn({
            let server = server.clone();
            move || server.accept_viewers(listener)
        })?;
        Ok(Self { server, address, accept_thread: Some(accept_thread) })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The number of connected viewers. One that has disconnected is counted for up to a second more.
    pub fn viewer_count(&self) -> usize {
        self.server.viewer_count.load(Ordering::Relaxed)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.server.stop_time.get_or_init(Instant::now);
        self.server.source.updated.notify_all();
        // Only an incoming connection unblocks `accept`.
        let ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        let wakeup = TcpStream::connect_timeout(&SocketAddr::new(ip, self.address.port()), SHUTDOWN_TIMEOUT);
        if wakeup.is_ok() || wakeup.is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
            self.accept_thread.take().map(JoinHandle::join);
        }
    }
}

impl RelayServer {
    fn accept_viewers(&self, listener: TcpListener) {
        thread::scope(|scope| {
            for stream in listener.incoming().take_while(|_| self.stop_time.get().is_none()) {
                let Ok(stream) = stream.inspect_err(|error| log::debug!("cannot accept a viewer: {error}")) else {
                    // The process is probably out of file descriptors until a viewer disconnects.
                    thread::sleep(POLL_INTERVAL);
                    continue;
                };
                if self.viewer_count.load(Ordering::Relaxed) >= MAX_VIEWERS {
                    let mut out = Vec::new();
                    let status = Status::Lost(format!("The relay is full, at {MAX_VIEWERS} viewers"));
                    protocol::write_status(&mut out, &status);
                    (&stream).write_all(&out).ok();
                    continue;
                }
                self.viewer_count.fetch_add(1, Ordering::Relaxed);
                let remove_viewer = || _ = self.viewer_count.fetch_sub(1, Ordering::Relaxed);
                let spawned =
                    thread::Builder::new().name("costgraph-relay-viewer".into()).spawn_scoped(scope, move || {
                        if let Err(error) = self.serve_viewer(&stream) {
                            log::debug!("a viewer disconnected: {error}");
                        }
                        remove_viewer();
                    });
                if let Err(error) = spawned {
                    log::warn!("cannot start a thread for a viewer: {error}");
                    remove_viewer();
                }
            }
            drop(listener);
        });
    }

    fn serve_viewer(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(HEARTBEAT_INTERVAL))?;
        stream.set_read_timeout(Some(POLL_INTERVAL))?;
        let (mut cursor, mut out) = (ViewerCursor::default(), Vec::new());
        protocol::write_line(&mut out, protocol::HELLO, &[&format_args!("{:x}", self.token)]);
        let mut is_last_batch = false;
        loop {
            self.send_bytes(stream, &out)?;
            if is_last_batch {
                return close_connection(stream);
            }
            out.clear();
            is_last_batch = self.wait_for_batch(&mut cursor, &mut out);
        }
    }

    /// Blocks until there are lines to send, and writes them to `out`. Returns whether they are the last.
    fn wait_for_batch(&self, cursor: &mut ViewerCursor, out: &mut Vec<u8>) -> bool {
        let heartbeat_time = Instant::now() + HEARTBEAT_INTERVAL;
        let mut state = self.source.state.lock();
        let is_last_batch = loop {
            let (is_heartbeat_due, is_stopped) = (Instant::now() >= heartbeat_time, self.stop_time.get().is_some());
            // A backlog is sent only once it is complete, because late samples are not sorted until then.
            let is_loading = state.document.profile.is_loading();
            if !is_loading && !cursor.write_batch(&mut state, out) {
                break false;
            }
            if matches!(state.status, Status::Ended(_) | Status::Cancelled) {
                protocol::write_status(out, &state.status);
                protocol::write_line(out, protocol::STOP, &[]);
                break true;
            }
            if is_stopped {
                protocol::write_status(out, &Status::Lost("The relay was stopped".into()));
                break true;
            }
            if is_heartbeat_due || (!is_loading && cursor.sent_status.as_ref() != Some(&state.status)) {
                protocol::write_status(out, cursor.sent_status.insert(state.status.clone()));
            }
            if !out.is_empty() {
                break false;
            }
            self.source.updated.wait_until(&mut state, heartbeat_time);
        };
        // A fair unlock keeps viewers that are catching up from starving the source's thread.
        MutexGuard::unlock_fair(state);
        is_last_batch
    }

    fn send_bytes(&self, mut stream: &TcpStream, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            if self.stop_time.get().is_some_and(|time| time.elapsed() > SHUTDOWN_TIMEOUT) {
                return Err(ErrorKind::TimedOut.into());
            }
            match stream.write(bytes) {
                Ok(len) => bytes = &bytes[len..],
                Err(error) if is_timeout(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// Discards the viewer's input first: closing a socket with unread input resets the connection,
/// which would lose the lines still in transit.
fn close_connection(stream: &TcpStream) -> io::Result<()> {
    const MAX_DISCARDED_BYTES: u64 = 1 << 20;
    stream.shutdown(Shutdown::Write)?;
    let (mut input, start) = (stream.take(MAX_DISCARDED_BYTES), Instant::now());
    while input.read(&mut [0; 4096])? > 0 && start.elapsed() < SHUTDOWN_TIMEOUT {}
    Ok(())
}
