//! Starting the kind of source that an address names.

use std::{io, net::UdpSocket};

use super::{
    Address, Options, Source, Status, follow, listen, pipe, polling::POLL_INTERVAL, relay, writer::SourceWriter,
};
use crate::formats::ParseError;

impl Source {
    /// Starts reading `address` and returns immediately. Errors are reported through the
    /// [`Status`](super::Status). After each change, the reader thread calls `wake` with no lock
    /// held; use it to request a frame.
    pub fn open(address: Address, wake: impl Fn() + Send + 'static) -> Self {
        Self::open_with(address, Options::default(), wake)
    }

    /// Like [`open`](Self::open), with options.
    pub fn open_with(address: Address, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        Self::spawn(address.full_name(), options, wake, move |writer| match address {
            _ if !wait_for_permission(&address, writer)? => Ok(()),
            #[cfg(feature = "http")]
            Address::Url(endpoint) => super::http::poll_endpoint(endpoint, writer),
            Address::File(path) => follow::follow_path(&path, writer),
            Address::Relay(server) => relay::read_relay(&server, writer),
            Address::Counters(local_address) => listen::read_counters(&listen::bind_socket(&local_address)?, writer),
            Address::Stdin => pipe::read_pipe(|| Ok(io::stdin()), pipe::OnCancel::Drain, writer),
        })
    }

    /// Receives [counters](crate::counters) on a socket that the caller has bound.
    pub fn listen(socket: UdpSocket, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        Self::spawn("counters".into(), options, wake, move |writer| listen::read_counters(&socket, writer))
    }
}

/// Blocks until the source may contact `address`. Returns `false` if it is cancelled first.
fn wait_for_permission(address: &Address, writer: &SourceWriter) -> Result<bool, ParseError> {
    let Some((permissions, host)) = writer.options.permissions.as_ref().zip(address.remote_host()) else {
        return Ok(true);
    };
    let request = permissions.request(host.clone());
    loop {
        match request.get_answer() {
            Some(true) => return Ok(true),
            _ if writer.is_cancelled() => return Ok(false),
            None if !writer.is_closing() => {
                writer.set_status(Status::Waiting(format!("Waiting for permission to contact {host}")))
            }
            _ => return Err(ParseError::new(format_args!("no permission to contact {host}"))),
        }
        writer.sleep(POLL_INTERVAL);
    }
}
