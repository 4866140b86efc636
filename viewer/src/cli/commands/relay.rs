//! `costgraph relay`.

use std::{
    ffi::OsString,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use costgraph_core::live::{Address, Relay, Source, Status};

use crate::{
    cli::{
        options::{
            ip_address::parse_ip_address,
            live::{KeepOption, SaveLogOption, TimingOptions},
            program::{self, ProgramOptions},
            source,
        },
        signals::SignalGuard,
        status_reporter::StatusReporter,
        terminal::{self, usage_error},
    },
    input::InputOptions,
    text::sanitize,
};

/// The program receives Ctrl-C too, and has this long to write its last sample.
const SHUTDOWN_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// Serve a growing profile, or a program's, to any number of viewers
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "costgraph relay [OPTIONS] <SOURCE>\n       costgraph relay [OPTIONS] -- <PROGRAM> [ARGS]..."
)]
pub struct RelayCommand {
    /// The profile: a file, - for standard input, or any other source
    #[arg(value_parser = source::address_parser(), conflicts_with_all = ["command", "exec", "dir", "as_is", "server"])]
    source: Option<Address>,
    /// A GHC program to start, and its arguments
    #[arg(last = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
    /// The port to listen on; 0 selects a free one
    #[arg(short, long, default_value_t = 7125)]
    port: u16,
    /// The address to listen on. Anyone who can reach it can read the profile
    #[arg(long, value_name = "ADDR", value_parser = parse_ip_address, default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Forward what another relay serves
    #[arg(short, long, value_name = "HOST:PORT", value_parser = source::parse_server)]
    server: Option<Address>,
    /// Exit when the run ends [default: keep serving it until Ctrl-C]
    #[arg(long)]
    once: bool,
    /// The sample type of a pprof URL to serve by default, or the only Prometheus family to keep
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    #[command(flatten)]
    keep: KeepOption,
    #[command(flatten)]
    timing: TimingOptions,
    #[command(flatten)]
    save_log: SaveLogOption,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    program: ProgramOptions,
}

impl RelayCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (address, launch) = (self.source.or(self.server), self.program.into_launch(self.command));
        let log_file = self.save_log.prepare_file(address.as_slice())?;
        let mut options = self.input.apply(self.timing.apply(self.keep.to_options()));
        options.metric = self.metric;
        // The port is bound first, so that no program is started if it is in use.
        let bind_listener = || {
            let address = SocketAddr::new(self.bind, self.port);
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}; choose a port with -p"))
        };
        let guard = SignalGuard::new()?;
        let (listener, name, source, program) = match (address, launch) {
            (Some(address), _) => {
                (bind_listener()?, address.full_name(), Source::open_with(address, options, || {}), None)
            }
            (None, Some(launch)) => {
                let listener = bind_listener()?;
                let (source, program) = launch.start(options, || {})?;
                (listener, program.name().into(), source, Some(program))
            }
            (None, None) => return Err(usage_error("give a source to serve, or -- and a program to start")),
        };
        let relay = Relay::serve(listener, &source)?;
        terminal::print_message(format_args!("Serving {} on tcp://{}", sanitize(&name), relay.address()));

        let mut reporter = StatusReporter::default();
        let is_program_running = || program.as_ref().is_some_and(|program| program.exit_status().is_none());
        while !(reporter.poll_source(&source) && self.once && !is_program_running() || guard.is_triggered()) {
            thread::sleep(SignalGuard::POLL_INTERVAL);
        }
        let stop_time = Instant::now();
        while program.is_some() && !reporter.poll_source(&source) && stop_time.elapsed() < SHUTDOWN_GRACE_PERIOD {
            thread::sleep(SignalGuard::POLL_INTERVAL);
        }
        drop(relay);
        let mut has_failed = matches!(source.status(), Status::Failed(_));
        if let Some(file) = log_file {
            has_failed |= !file.save(&mut source.close().document);
        }
        Ok(match program.map(|program| (program.exit_status(), program)) {
            Some((Some(status), _)) => program::to_exit_code(status),
            Some((None, program)) => {
                terminal::print_message(format_args!("{} is still running", sanitize(program.name())));
                ExitCode::SUCCESS
            }
            None if has_failed => ExitCode::FAILURE,
            None => ExitCode::SUCCESS,
        })
    }
}
