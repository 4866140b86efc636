//! `--slice`, `--interval`, `--timeout`, `--keep` and `--save-log`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use costgraph_core::{
    Retention,
    counters::Counters,
    document::save_history,
    export::OutputFile,
    formats::Document,
    live::{Address, Options},
};

use super::range::parse_positive;
use crate::{
    cli::terminal::{self, usage_error},
    output,
};

/// `--slice`, `--interval` and `--timeout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct TimingOptions {
    /// The time that one sample of counters covers [default: 0.1]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    slice: Option<Duration>,
    /// How often a URL is polled [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    interval: Option<Duration>,
    /// How long a poll of a URL may take [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

impl TimingOptions {
    pub fn apply(self, mut options: Options) -> Options {
        options.slice = self.slice.unwrap_or(options.slice);
        options.interval = self.interval.unwrap_or(options.interval);
        options.timeout = self.timeout.unwrap_or(options.timeout);
        options
    }
}

/// `--keep`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct KeepOption {
    /// Drop samples that are older than this, in the profile's x unit (usually seconds) [default: keep all]
    #[arg(long, value_name = "X", value_parser = parse_positive)]
    keep: Option<f64>,
}

impl KeepOption {
    pub fn to_options(self) -> Options {
        Options { retention: self.keep.map_or(Retention::All, Retention::Span), ..Options::default() }
    }
}

/// `--save-log`.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct SaveLogOption {
    /// Also save the counters received or the history polled, as a file that opens like any profile
    #[arg(long, value_name = "FILE")]
    save_log: Option<PathBuf>,
}

impl SaveLogOption {
    /// Fails if the log and the command's other output, at `path`, are the same file.
    pub fn check_distinct_from(&self, path: &Path) -> anyhow::Result<()> {
        match &self.save_log {
            Some(log_path) if OutputFile::new(log_path).overwrites(path) => Err(usage_error(format_args!(
                "--save-log {} is also the command's output, which would overwrite the log",
                log_path.display()
            ))),
            _ => Ok(()),
        }
    }

    /// Checks, before counting starts, that a log of `sources` can be written.
    pub fn prepare_file(&self, sources: &[Address]) -> anyhow::Result<Option<LogFile>> {
        let Some(path) = &self.save_log else { return Ok(None) };
        if !matches!(sources, [Address::Counters(_) | Address::Url(_)]) {
            return Err(usage_error("--save-log needs one udp:// source or one URL"));
        }
        // Where `/dev/stdout` exists, it links to the file that the shell has redirected.
        self.check_distinct_from(Path::new("/dev/stdout"))?;
        Ok(Some(LogFile(output::prepare_file(path, sources)?)))
    }
}

/// The file that `--save-log` names.
pub struct LogFile(OutputFile);

impl LogFile {
    /// Writes the counters or the history of `document`, and returns `false` if that fails. They cannot be read
    /// again, so a signal does not cancel the write, and an error is only printed: the command still
    /// shows its result. A source that never started listening, or got no reply, leaves an existing file unchanged.
    pub fn save(&self, document: &mut Document) -> bool {
        let result = match document.is_history() {
            true => self.0.write(|out| save_history(document, out)),
            false => Counters::of(document).map_or(Ok(()), |counters| self.0.write(|out| counters.save(out))),
        };
        result.inspect_err(|error| terminal::print_message(format_args!("error: {error}"))).is_ok()
    }
}

/// Parses a positive number of seconds.
pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f64(parse_positive(text)?).map_err(|_| "the duration is too long".into())
}
