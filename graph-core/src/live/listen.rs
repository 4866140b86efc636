//! Receiving counters on a UDP socket.

use std::{
    io,
    net::UdpSocket,
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use super::{
    Status,
    polling::{POLL_INTERVAL, is_timeout},
    state::{SourceSync, StopRequest},
    writer::SourceWriter,
};
use crate::{
    counters::{CounterSlice, Counters, Tally},
    formats::ParseError,
};

/// Absorbs bursts while the receiver thread is not scheduled. The kernel may grant less.
const RECEIVE_BUFFER_BYTES: usize = 8 << 20;

/// The maximum size of a UDP datagram.
const MAX_DATAGRAM_BYTES: usize = 1 << 16;

/// Shorter slices would be mostly empty, and would fill memory quickly.
const MIN_SLICE_DURATION: Duration = Duration::from_millis(1);

/// After a close request, queued datagrams are read for at most this long.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) fn bind_socket(address: &str) -> Result<UdpSocket, ParseError> {
    UdpSocket::bind(address).map_err(|error| ParseError::new(format_args!("cannot listen: {error}")))
}

pub(super) fn read_counters(socket: &UdpSocket, writer: &SourceWriter) -> Result<(), ParseError> {
    if let Err(error) = socket2::SockRef::from(socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES) {
        log::debug!("cannot set the receive buffer to {RECEIVE_BUFFER_BYTES} bytes: {error}");
    }
    socket.set_nonblocking(false)?;
    socket.set_read_timeout(Some(POLL_INTERVAL))?;
    let mut document = writer.create_document();
    Counters::start(&mut document);
    writer.publish_document(document, false);
    writer.set_status(Status::Waiting(format!("Listening for counters on udp://{}", socket.local_addr()?)));

    // The kernel drops datagrams that are not received in time, so a separate thread, which never
    // takes the source's lock, receives them.
    let (sync, slice_seconds) = (writer.sync(), writer.options.slice.max(MIN_SLICE_DURATION).as_secs_f64());
    thread::scope(|scope| {
        let tally = Tally::default().with_retention(writer.options.retention);
        let (sender, slices) = mpsc::channel();
        let receiver = thread::Builder::new()
            .name("costgraph-udp".into())
            .spawn_scoped(scope, move || receive_datagrams(socket, tally, slice_seconds, &sync, &sender))?;
        for slice in slices {
            writer.update_state(|state| {
                Counters::start(&mut state.document).add(slice);
                state.status = Status::Following;
            });
        }
        Ok(receiver.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload))?)
    })
}

/// Counts datagrams and sends each completed slice to `slices`. Time 0 is the first datagram's arrival.
fn receive_datagrams(
    socket: &UdpSocket,
    mut tally: Tally,
    slice_seconds: f64,
    sync: &SourceSync,
    slices: &Sender<CounterSlice>,
) -> io::Result<()> {
    let mut datagram = vec![0; MAX_DATAGRAM_BYTES];
    let (mut start_time, mut close_time, mut slice_count) = (None, None, 0.0);
    let mut drop_counter = DropCounter::new(socket)?;
    loop {
        if close_time.is_none() && sync.is_requested(StopRequest::Close) {
            close_time = Some(Instant::now());
            socket.set_nonblocking(true)?;
        }
        let received = socket.recv(&mut datagram);
        let now = Instant::now();
        if received.is_ok() {
            start_time.get_or_insert(now);
        }
        let elapsed = start_time.map_or(0.0, |start_time| (now - start_time).as_secs_f64());
        while elapsed >= (slice_count + 1.0) * slice_seconds {
            slice_count += 1.0;
            tally.record_dropped(drop_counter.take_count_if_due());
            // The source's thread has panicked, and waits for this one to end.
            if slices.send(tally.close(slice_count * slice_seconds)).is_err() {
                return Ok(());
            }
        }
        let is_last = match &received {
            Ok(len) => {
                tally.add(&datagram[..*len], elapsed);
                close_time.is_some_and(|close_time| now - close_time > DRAIN_TIMEOUT)
            }
            Err(error) => close_time.is_some() || !is_timeout(error),
        };
        if is_last {
            if start_time.is_some() {
                tally.record_dropped(drop_counter.take_count());
                slices.send(tally.finish(elapsed)).ok();
            }
            return received.map(drop).or_else(|error| if is_timeout(&error) { Ok(()) } else { Err(error) });
        }
    }
}

/// Counts the datagrams that Linux has dropped for a socket. On other platforms the count is 0.
struct DropCounter {
    table_path: &'static str,
    /// The end of the socket's local address, as the table prints it.
    port_suffix: String,
    reported_count: u64,
    last_check: Instant,
}

impl DropCounter {
    const CHECK_INTERVAL: Duration = Duration::from_secs(1);

    fn new(socket: &UdpSocket) -> io::Result<Self> {
        let address = socket.local_addr()?;
        Ok(Self {
            table_path: if address.is_ipv4() { "/proc/net/udp" } else { "/proc/net/udp6" },
            port_suffix: format!(":{:04X}", address.port()),
            reported_count: 0,
            last_check: Instant::now(),
        })
    }

    /// Like [`Self::take_count`], but reads the table at most once per [`Self::CHECK_INTERVAL`].
    fn take_count_if_due(&mut self) -> u64 {
        if self.last_check.elapsed() < Self::CHECK_INTERVAL { 0 } else { self.take_count() }
    }

    /// The number of datagrams dropped since the last call.
    fn take_count(&mut self) -> u64 {
        self.last_check = Instant::now();
        let table = std::fs::read_to_string(self.table_path).unwrap_or_default();
        let is_own_row =
            |row: &&str| row.split_whitespace().nth(1).is_some_and(|address| address.ends_with(&self.port_suffix));
        let total = table.lines().find(is_own_row).and_then(|row| row.split_whitespace().last()?.parse().ok());
        let total = total.unwrap_or(self.reported_count);
        total.saturating_sub(std::mem::replace(&mut self.reported_count, total))
    }
}
