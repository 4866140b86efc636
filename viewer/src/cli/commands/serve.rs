//! `costgraph serve`.

use std::{
    io::{self, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use anyhow::Context;

use crate::{
    cli::{options::ip_address::parse_ip_address, signals, terminal},
    server::{RequestLimits, Server, Token},
};

const TOKEN_VARIABLE: &str = "COSTGRAPH_TOKEN";

/// Serve a board's runs and scenarios to browsers, and accept uploads
///
/// Every request needs a token: the value of COSTGRAPH_TOKEN, or else a random one, which is printed in the URL.
#[derive(Debug, clap::Args)]
pub struct ServeCommand {
    /// The board; it is created if it does not exist
    board: PathBuf,
    /// The port to listen on; 0 selects a free one
    #[arg(short, long, default_value_t = 7126)]
    port: u16,
    /// The address to listen on. The connection is not encrypted
    #[arg(long, value_name = "ADDRESS", value_parser = parse_ip_address, default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// The size limit of an upload, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    max_upload: u32,
    /// Close a connection or discard an upload that sends nothing for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    idle_timeout: u32,
}

impl ServeCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let configured_token = std::env::var_os(TOKEN_VARIABLE).filter(|token| !token.is_empty());
        let token = match &configured_token {
            Some(token) => Token::new(token.to_string_lossy().trim()).context(TOKEN_VARIABLE)?,
            None => Token::generate()?,
        };
        // A configured token is not printed, because the output may go to a log.
        let query = configured_token.map_or_else(|| format!("?token={}", token.as_str()), |_| String::new());
        let address = SocketAddr::new(self.bind, self.port);
        let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        let port = listener.local_addr()?.port();
        let limits = RequestLimits {
            max_upload_bytes: u64::from(self.max_upload) << 20,
            idle_timeout: Duration::from_secs(self.idle_timeout.into()),
        };
        let server = Server::new(listener, &self.board, token, limits)?;
        let (shutdown_sender, shutdown_receiver) = tokio::sync::oneshot::channel();
        signals::on_termination(move |_| _ = shutdown_sender.send(()))?;

        if !self.bind.is_loopback() {
            terminal::print_message(
                "warning: the token and the profiles cross the network unencrypted; use an HTTPS proxy",
            );
        }
        let host = match self.bind {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        writeln!(io::stdout(), "http://{}/{query}", SocketAddr::new(host, port))?;
        server.run(shutdown_receiver)?;
        Ok(ExitCode::SUCCESS)
    }
}
