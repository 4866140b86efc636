//! The addresses of sources.

use std::{
    ffi::OsStr,
    fmt,
    net::{IpAddr, SocketAddr},
    path::{Path, PathBuf},
    str::FromStr,
};

/// The input of a [`Source`](super::Source). It parses from, and displays as, a command-line argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Address {
    /// A file in any format, which may be growing or not exist yet; or a named pipe.
    File(PathBuf),
    /// Standard input, written `-`.
    Stdin,
    /// A relay's `HOST:PORT`, written after `tcp://`.
    Relay(String),
    /// An `ADDR:PORT` at which to listen for [counters](crate::counters), written after `udp://`.
    Counters(String),
    /// A pprof or Prometheus endpoint to poll. It displays without its credentials.
    #[cfg(feature = "http")]
    Url(super::Endpoint),
}

/// An error from parsing an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AddressError(&'static str);

impl Address {
    /// Parses a command-line argument. Unlike [`str::parse`] it accepts paths that are not UTF-8.
    pub fn parse(text: impl AsRef<OsStr>) -> Result<Self, AddressError> {
        let text = text.as_ref();
        match text.to_str() {
            Some("") => Err(AddressError("expected a file, -, a URL, tcp://HOST:PORT or udp://ADDR:PORT")),
            Some("-") => Ok(Self::Stdin),
            Some(text) if let Some(server) = strip_scheme(text, "tcp://") => {
                parse_host_and_port(server).map(Self::Relay)
            }
            Some(text) if let Some(local) = strip_scheme(text, "udp://") => {
                parse_host_and_port(local).map(Self::Counters)
            }
            Some(text) if strip_scheme(text, "http://").or(strip_scheme(text, "https://")).is_some() => parse_url(text),
            _ => Ok(Self::File(text.into())),
        }
    }

    /// The path, if this is a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    /// The host that a source of this address connects to or looks up, in lowercase, unless it is `localhost` or a loopback
    /// address. No name is looked up.
    pub fn remote_host(&self) -> Option<String> {
        let host = match self {
            Self::Relay(server) => strip_port(server),
            // Binding to a name sends it to a name server.
            Self::Counters(local) if local.parse::<SocketAddr>().is_err() => strip_port(local),
            #[cfg(feature = "http")]
            Self::Url(endpoint) => endpoint.host(),
            Self::File(_) | Self::Stdin | Self::Counters(_) => return None,
        };
        (!is_loopback_host(host)).then(|| host.to_ascii_lowercase())
    }

    /// A short name for a title or message. For a file, it is the last component of the path.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(),
            _ => self.full_name(),
        }
    }

    /// The name that identifies it in an error.
    pub fn full_name(&self) -> String {
        if *self == Self::Stdin { "standard input".into() } else { self.to_string() }
    }
}

fn strip_port(address: &str) -> &str {
    address.rsplit_once(':').map_or(address, |(host, _)| host)
}

pub(super) fn is_loopback_host(host: &str) -> bool {
    let address = host.strip_circumfix('[', ']').unwrap_or(host).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

#[cfg(feature = "http")]
fn parse_url(text: &str) -> Result<Address, AddressError> {
    super::Endpoint::parse(text).map(Address::Url).map_err(AddressError)
}

#[cfg(not(feature = "http"))]
fn parse_url(_: &str) -> Result<Address, AddressError> {
    Err(AddressError("polling a URL needs the feature `http` of costgraph-core"))
}

fn strip_scheme<'a>(text: &'a str, scheme: &str) -> Option<&'a str> {
    text.split_at_checked(scheme.len()).filter(|(prefix, _)| prefix.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

/// Validates `HOST:PORT`. An empty host means the loopback address.
fn parse_host_and_port(text: &str) -> Result<String, AddressError> {
    let (host, port) = text.trim_end_matches('/').rsplit_once(':').unwrap_or_default();
    let port: u16 = port.parse().map_err(|_| AddressError("expected HOST:PORT, with a port from 0 to 65535"))?;
    Ok(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host }))
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        Self::parse(text)
    }
}

impl From<PathBuf> for Address {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("-"),
            Self::Relay(server) => write!(f, "tcp://{server}"),
            Self::Counters(local) => write!(f, "udp://{local}"),
            #[cfg(feature = "http")]
            Self::Url(endpoint) => endpoint.fmt(f),
        }
    }
}
