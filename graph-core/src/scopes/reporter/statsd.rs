//! A StatsD client.

use std::{
    fmt::{Display, Write},
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket},
};

/// A datagram of this size is not fragmented on Ethernet.
const MAX_DATAGRAM_BYTES: usize = 1400;

pub(super) struct StatsdClient {
    socket: UdpSocket,
    viewer: SocketAddr,
}

impl StatsdClient {
    pub fn new(address: impl ToSocketAddrs) -> io::Result<Self> {
        let viewer = address.to_socket_addrs()?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
        let socket = UdpSocket::bind(match viewer {
            _ if viewer.ip().is_loopback() => SocketAddr::new(viewer.ip(), 0),
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        })?;
        Ok(Self { socket, viewer })
    }

    /// Sends a line for each name and value, with the StatsD type `type_code`. Errors are ignored.
    pub fn send<'a>(&self, type_code: &str, values: impl IntoIterator<Item = (&'a str, impl Display)>) {
        let mut lines = String::new();
        for (name, value) in values {
            let previous_len = lines.len();
            writeln!(lines, "{}:{value:.6}|{type_code}", escape_name(name)).ok();
            if lines.len() > MAX_DATAGRAM_BYTES && previous_len > 0 {
                self.socket.send_to(lines.drain(..previous_len).as_str().as_bytes(), self.viewer).ok();
            }
        }
        if !lines.is_empty() {
            self.socket.send_to(lines.as_bytes(), self.viewer).ok();
        }
    }
}

/// Replaces the characters that StatsD would parse as a field, a tag or a value. A Rust path is unchanged.
fn escape_name(name: &str) -> String {
    let parts: Vec<_> = name.split("::").map(|part| part.replace([':', '|', '=', '\n', '\0'], "_")).collect();
    let ends_in_number = parts.last().is_some_and(|last| last.trim().parse::<f64>().is_ok());
    parts.join(if ends_in_number { "." } else { "::" })
}
