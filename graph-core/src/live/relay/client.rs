//! Connecting, and reconnecting, to a relay.

use std::{
    io::{self, Read},
    net::{TcpStream, ToSocketAddrs},
    time::{Duration, Instant},
};

use super::reader::RelayReader;
use crate::{
    formats::{Document, ParseError, Reader, document::READ_CHUNK_BYTES},
    live::{Status, polling::is_timeout, writer::SourceWriter},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// The delay between connection attempts, and the longer one once a run has ended.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
const RETRY_INTERVAL_AFTER_END: Duration = Duration::from_secs(1);

/// How long a source that does not follow keeps retrying: enough for a relay to start or restart.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(2);

/// costgraph's relay sends a heartbeat twice a second, so this long without input means a dead connection.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(10);

/// Bounds the time taken to notice a stop request.
const READ_TIMEOUT: Duration = Duration::from_millis(50);

pub fn read_relay(server: &str, writer: &SourceWriter) -> Result<(), ParseError> {
    writer.publish_document(writer.create_document(), false);
    let mut client = RelayClient {
        writer,
        reader: RelayReader::new(writer.options.retention),
        buffer: vec![0; READ_CHUNK_BYTES],
        state: ClientState::NoData(None),
        expects_heartbeat: false,
    };
    let mut last_data_time = Instant::now();
    loop {
        let has_received_data = match connect(server) {
            Ok(stream) => client.read_connection(stream)?,
            Err(error) => {
                client.record_failed_attempt(format!("Cannot connect: {error}"));
                false
            }
        };
        if has_received_data {
            last_data_time = Instant::now();
        }
        // In hp2any's protocol, a closed connection is the end of the run.
        let has_ended =
            matches!(client.state, ClientState::Ended { .. }) || (has_received_data && client.reader.token().is_none());
        let is_done = has_ended || last_data_time.elapsed() >= RECONNECT_TIMEOUT;
        if writer.is_closing() || (is_done && !writer.options.follow) {
            return client.finish();
        }
        let mut retry_interval = RETRY_INTERVAL;
        match &client.state {
            ClientState::NoData(Some(cause)) => {
                writer.set_status(Status::Waiting(format!("{cause}; trying {server} again")));
            }
            ClientState::Disconnected(cause) => {
                writer.set_status(Status::Lost(format!("{cause}; trying {server} again")))
            }
            ClientState::Ended { .. } => retry_interval = RETRY_INTERVAL_AFTER_END,
            ClientState::NoData(None) | ClientState::Connected => {}
        }
        writer.sleep(retry_interval);
        if writer.is_closing() {
            return client.finish();
        }
    }
}

fn connect(server: &str) -> io::Result<TcpStream> {
    let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in server.to_socket_addrs()? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    let stream = stream?;
    // Repeated attempts on an unused local port eventually produce a socket connected to itself.
    if stream.local_addr()? == stream.peer_addr()? {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    Ok(stream)
}

enum ClientState {
    /// No relay has sent anything yet. Holds the reason that the last attempt failed, if it did.
    NoData(Option<String>),
    Connected,
    /// The connection was lost before the end of the run. Holds the reason.
    Disconnected(String),
    /// The relay with this token has sent its whole run.
    Ended {
        token: Option<String>,
    },
}

struct RelayClient<'a> {
    writer: &'a SourceWriter,
    reader: RelayReader,
    buffer: Vec<u8>,
    state: ClientState,
    /// Whether the relay that last sent data sends heartbeats.
    expects_heartbeat: bool,
}

impl RelayClient<'_> {
    /// Reads one connection to its end. Returns whether the relay sent any new data.
    fn read_connection(&mut self, mut stream: TcpStream) -> Result<bool, ParseError> {
        let Self { writer, reader, buffer, state, expects_heartbeat } = self;
        reader.reset_connection();
        if let ClientState::NoData(cause) = state {
            *cause = None;
            writer.set_status(Status::Waiting("Connected; waiting for the first sample".into()));
        }
        let mut last_read_time = Instant::now();
        let disconnect_cause = loop {
            let len = match stream.read(buffer) {
                Ok(0) => break Some("The connection to the relay was closed".into()),
                Ok(len) => len,
                Err(error) if !is_timeout(&error) => {
                    break Some(format!("The connection to the relay failed: {error}"));
                }
                Err(_) if *expects_heartbeat && last_read_time.elapsed() > HEARTBEAT_TIMEOUT => {
                    break Some("The relay does not answer".into());
                }
                Err(_) if writer.is_closing() => break None,
                Err(_) => continue,
            };
            last_read_time = Instant::now();
            let mut bytes = &buffer[..len];
            // A relay keeps serving after its run ends. The token in its first line shows whether it
            // is the same relay, in which case the history need not be read again.
            if let ClientState::Ended { token: Some(token) } = state {
                let first_line = bytes.split_off(..memchr::memchr(b'\n', bytes).map_or(len, |end| end + 1));
                reader.feed(first_line.unwrap_or_default(), &mut Document::default())?;
                if reader.token() == Some(token) {
                    return Ok(false);
                }
            }
            writer.update_state(|shared| {
                let result = reader.feed(bytes, &mut shared.document).and(reader.flush(&mut shared.document));
                shared.rerun_count = reader.rerun_count();
                if let Some(status) = reader.status() {
                    *state = ClientState::Connected;
                    shared.status = status;
                }
                result
            })?;
            *expects_heartbeat = reader.token().is_some();
            if writer.is_closing() || matches!(reader.status(), Some(Status::Ended(_))) {
                break None;
            }
        };
        writer.update_state(|shared| reader.finish(&mut shared.document))?;
        match (reader.status(), disconnect_cause) {
            (Some(Status::Ended(_)), _) => *state = ClientState::Ended { token: reader.token().map(String::from) },
            // Only a relay that is full sends a status with no token, and then closes the connection.
            (Some(Status::Lost(cause)), _) if reader.token().is_none() => {
                *state = ClientState::Disconnected(cause);
                return Ok(false);
            }
            (Some(Status::Lost(cause)), Some(_)) | (Some(_), Some(cause)) => *state = ClientState::Disconnected(cause),
            (None, Some(cause)) => {
                self.record_failed_attempt(cause);
                return Ok(false);
            }
            (_, None) => {}
        }
        Ok(true)
    }

    /// Records an attempt that received no data. The cause of an earlier disconnection takes precedence.
    fn record_failed_attempt(&mut self, cause: String) {
        if let ClientState::NoData(last_cause) = &mut self.state {
            *last_cause = Some(cause);
        }
    }

    /// Reports a lost connection as an error if there are no samples, and otherwise as a warning.
    fn finish(self) -> Result<(), ParseError> {
        let mut cause = match self.state {
            ClientState::NoData(Some(cause)) | ClientState::Disconnected(cause) if !self.writer.is_cancelled() => cause,
            _ => return Ok(()),
        };
        let status = Status::Ended(cause.clone());
        if let Some(first_letter) = cause.get_mut(..1) {
            first_letter.make_ascii_lowercase();
        }
        let is_incomplete = self.expects_heartbeat;
        self.writer.update_state(|state| {
            if state.document.profile.is_empty() {
                return Err(ParseError::new(cause));
            }
            state.document.warnings.push(format!("{cause}, so the run may be incomplete"));
            // Unlike hp2any's relay, costgraph's always announces the end of a run.
            state.document.is_truncated |= is_incomplete;
            state.status = status;
            Ok(())
        })
    }
}
