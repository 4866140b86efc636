//! The flags of `hp2any-graph`, which the viewer also accepts.

use std::ffi::OsString;

use costgraph_core::live::{Address, Launch};

use super::{program::ProgramOptions, source};
use crate::cli::terminal::usage_error;

/// `-s HOST:PORT`, or `-e PROGRAM [-d DIR] -- ARGS`.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct Hp2anyOptions {
    /// Show what a relay serves: the same as tcp://HOST:PORT
    #[arg(short, long, value_name = "HOST:PORT", value_parser = source::parse_server)]
    server: Option<Address>,
    /// With -e, the program's arguments; otherwise more sources
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    rest: Vec<OsString>,
    #[command(flatten)]
    program: ProgramOptions,
}

impl Hp2anyOptions {
    /// Returns the program to start, or else appends to `sources`. As in hp2any, `-s` overrides `-e`.
    pub fn resolve(self, sources: &mut Vec<Address>) -> anyhow::Result<Option<Launch>> {
        if !self.program.has_exec() {
            for argument in self.rest {
                sources.push(Address::parse(argument).map_err(usage_error)?);
            }
        } else if self.server.is_none() {
            return match sources.is_empty() {
                true => Ok(self.program.into_launch(self.rest)),
                false => Err(usage_error("with -e, put the program's arguments after --")),
            };
        }
        sources.extend(self.server);
        Ok(None)
    }
}
