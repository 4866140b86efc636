//! The top level of the command line.

mod commands;
mod options;
mod progress;
mod signals;
mod status_reporter;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Parses the process's arguments, runs the command and returns its exit status.
pub fn run() -> ExitCode {
    terminal::init_logger();
    if let Err(error) = signals::catch_file_size_limit() {
        log::warn!("cannot catch SIGXFSZ: {error}");
    }
    let cli = Cli::try_parse_from(commands::hp2ps::collect_arguments());
    cli.map_err(anyhow::Error::from).and_then(Cli::run).unwrap_or_else(|error| terminal::report_error(&error))
}

/// Draws heap profiles as stacked cost-centre graphs, live.
#[derive(Debug, Parser)]
#[command(name = "costgraph", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: commands::view::ViewCommand,
}

#[derive(Debug, Subcommand)]
enum Command {
    Demo(commands::demo::DemoCommand),
    Run(commands::run::RunCommand),
    Relay(commands::relay::RelayCommand),
    Stats(commands::stats::Stats),
    Diff(commands::diff::Diff),
    Export(commands::export::ExportCommand),
    Board(commands::board::BoardCommand),
    Serve(commands::serve::ServeCommand),
    Hp2ps(commands::hp2ps::Hp2ps),
    Bench(commands::bench::BenchCommand),
    Completions(commands::manual::CompletionsCommand),
    Man(commands::manual::ManCommand),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Some(command) = self.command else { return self.view.run() };
        match command {
            Command::Demo(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Relay(command) => command.run(),
            Command::Stats(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Board(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Hp2ps(command) => command.run(),
            Command::Bench(command) => command.run(),
            Command::Completions(command) => command.run(Self::command()),
            Command::Man(command) => command.run(Self::command()),
        }
    }
}
