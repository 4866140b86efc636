//! The SOURCE argument, and reading sources to their end.

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

use clap::builder::{OsStringValueParser, TypedValueParser};
use costgraph_core::{
    formats::Document,
    live::{Address, AddressError, Options, Source, SourceState, Status},
};

use super::live::{SaveLogOption, TimingOptions, parse_seconds};
use crate::{
    cli::{
        progress::{self, LoadProgress},
        signals::SignalGuard,
        status_reporter::StatusReporter,
        terminal,
    },
    input::InputOptions,
    text::sanitize,
};

/// The value parser of a SOURCE argument.
pub fn address_parser() -> impl TypedValueParser<Value = Address> {
    OsStringValueParser::new().try_map(Address::parse)
}

/// Parses the value of hp2any's `-s HOST:PORT`.
pub fn parse_server(text: &str) -> Result<Address, AddressError> {
    Address::parse(format!("tcp://{}", text.trim_start_matches("tcp://")))
}

/// How a command that produces one result reads its sources.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct SourceOptions {
    /// Read a live source, or follow a file, for this long [default: until it ends, or Ctrl-C]
    #[arg(long = "for", value_name = "SECONDS", value_parser = parse_seconds)]
    pub duration: Option<Duration>,
    #[command(flatten)]
    timing: TimingOptions,
    #[command(flatten)]
    pub save_log: SaveLogOption,
    #[command(flatten)]
    pub input: InputOptions,
}

impl SourceOptions {
    /// Whether `address` is read until it ends or is interrupted, and so cannot be read again.
    pub fn is_live(&self, address: &Address) -> bool {
        self.duration.is_some() || address.path().is_none()
    }

    /// Like [`Self::read_each`], but fails if any source does.
    pub fn read_all(&self, addresses: &[Address], options: Options) -> anyhow::Result<Vec<LoadedSource>> {
        self.read_each(addresses, options)?.into_iter().collect()
    }

    /// Reads `addresses`, the live ones concurrently, and prints their warnings. A source's result
    /// is an error if it failed before its first sample. `options` can set the reader.
    pub fn read_each(
        &self,
        addresses: &[Address],
        options: Options,
    ) -> anyhow::Result<Vec<anyhow::Result<LoadedSource>>> {
        let log_file = self.save_log.prepare_file(addresses)?;
        let mut options = self.input.apply(self.timing.apply(options));
        options.follow = self.duration.is_some();
        let open_source = |address: &Address| Source::open_with(address.clone(), options.clone(), || {});

        // A signal ends the reading of live sources, and the command continues with what has
        // arrived. The guard lives until the counter log has been written.
        let guard = addresses.iter().any(|address| self.is_live(address)).then(SignalGuard::new).transpose()?;
        let live_sources: Vec<_> =
            addresses.iter().map(|address| self.is_live(address).then(|| open_source(address))).collect();
        if let Some(guard) = &guard {
            let deadline = self.duration.and_then(|duration| Instant::now().checked_add(duration));
            for (address, source) in addresses.iter().zip(&live_sources) {
                source.iter().for_each(|source| wait_for_live_source(address, source, deadline, guard));
            }
        }
        let mut live_states: Vec<_> = live_sources.into_iter().map(|source| source.map(Source::close)).collect();
        let is_log_saved = match (&log_file, &mut live_states[..]) {
            (Some(file), [Some(state)]) => file.save(&mut state.document),
            _ => true,
        };
        drop(guard);

        let read_file = |address: &Address| {
            let source = open_source(address);
            progress::wait_with_progress(&source, &address.name());
            source.close()
        };
        let to_input = |(address, state): (&Address, Option<SourceState>)| {
            let mut input = LoadedSource::new(address, state.unwrap_or_else(|| read_file(address)))?;
            input.has_error |= !is_log_saved;
            Ok(input)
        };
        Ok(addresses.iter().zip(live_states).map(to_input).collect())
    }
}

/// Blocks until `source` ends, `deadline` passes or a signal arrives.
fn wait_for_live_source(address: &Address, source: &Source, deadline: Option<Instant>, guard: &SignalGuard) {
    let get_remaining =
        || deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    let has_ended = || match source.status() {
        // A followed file that fails to parse may only be partly written.
        Status::Failed(_) => !address.path().is_some_and(Path::is_file),
        status => status.is_finished(),
    };
    // Waiting for input is normal in a pipeline, so it gets a progress indicator instead of messages.
    let mut reporter = (*address != Address::Stdin || io::stdin().is_terminal()).then(StatusReporter::default);
    let mut progress = LoadProgress::new(&address.name());
    while !source.wait_until(get_remaining().min(SignalGuard::POLL_INTERVAL), has_ended)
        && !get_remaining().is_zero()
        && !guard.is_triggered()
    {
        match &mut reporter {
            Some(reporter) => _ = reporter.poll_source(source),
            None => progress.update(source),
        }
    }
}

/// The result of reading one source.
pub struct LoadedSource {
    pub document: Document,
    /// Whether an error occurred. The command shows the samples that were read, and then fails.
    pub has_error: bool,
}

impl LoadedSource {
    fn new(address: &Address, state: SourceState) -> anyhow::Result<Self> {
        let SourceState { mut document, status, .. } = state;
        let name = address.full_name();
        // Warnings about the selection are printed once the selection has been applied.
        for warning in document.warnings.iter().filter(|warning| !document.selection_warnings().contains(warning)) {
            terminal::print_message(format_args!("warning: {name}: {}", sanitize(warning)));
        }
        let Status::Failed(error) = status else { return Ok(Self { document, has_error: false }) };
        if document.profile.is_empty() {
            return Err(error.into());
        }
        terminal::print_message(format_args!("error: {error}; showing the samples before it"));
        document.warnings.push(error.error.to_string());
        Ok(Self { document, has_error: true })
    }

    /// The exit status of a command that has otherwise succeeded on this source.
    pub fn exit_code(&self) -> ExitCode {
        if self.has_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
