//! `costgraph run`.

use std::{ffi::OsString, process::ExitCode, thread};

use costgraph_core::{
    Span, TimeZone,
    live::{Launch, Options, Program, Source},
    stacks::Selection,
};

use crate::{
    cli::{
        options::{
            live::KeepOption,
            program::{self, ProgramOptions},
            range::RangeOptions,
            window::WindowOptions,
        },
        signals::{self, SignalGuard},
        status_reporter::StatusReporter,
        terminal::{self, usage_error},
    },
    input::InputOptions,
    text::sanitize,
    window::{PaneSource, Window},
};

/// Start a GHC program and show its heap as it runs
#[derive(Debug, clap::Args)]
#[command(override_usage = "costgraph run [OPTIONS] -- <PROGRAM> [ARGS]...")]
pub struct RunCommand {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    window: WindowOptions,
    #[command(flatten)]
    keep: KeepOption,
    #[command(flatten)]
    input: InputOptions,
}

impl RunCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let launch =
            self.program.into_launch(self.command).ok_or_else(|| usage_error("give a program to run, after --"))?;
        let options = self.input.apply(self.keep.to_options());
        show_program(&launch, options, self.range.span(), &Selection::default(), self.window, self.input.time_zone())
    }
}

/// Starts a program and shows its heap. The program is independent of the window: it runs if no
/// window can be opened, and continues after the window is closed.
pub fn show_program(
    launch: &Launch,
    source_options: Options,
    span: Span,
    selection: &Selection,
    window_options: WindowOptions,
    time_zone: Option<TimeZone>,
) -> anyhow::Result<ExitCode> {
    let window = Window::connect();
    let wake = window.as_ref().ok().map(Window::waker);
    let (source, program) = launch.start(source_options, move || wake.iter().for_each(|wake| wake()))?;
    signals::ignore_sigint_while_running(&program)?;

    let (mut source, view) = (Some(source), window_options.picture.to_view(span));
    let result = window.and_then(|window| {
        window.run(window_options.to_config(time_zone), |viewer| {
            viewer.add_panes(source.take().map(|source| PaneSource::from_source(program.name(), source)), &view);
            viewer.apply_default_selection(selection);
        })
    });
    if let Err(error) = result {
        terminal::print_message(format_args!("warning: {error:#}"));
    }
    match source {
        Some(source) => report_without_window(source, &program),
        None if program.exit_status().is_none() => {
            terminal::print_message(format_args!("Waiting for {}, which is still running", sanitize(program.name())));
        }
        None => {}
    }
    Ok(program::to_exit_code(program.wait()?))
}

/// Prints status changes until `program` exits, then the path and a summary of its profile.
fn report_without_window(source: Source, program: &Program) {
    let mut reporter = StatusReporter::default();
    while program.exit_status().is_none() {
        reporter.poll_source(&source);
        thread::sleep(SignalGuard::POLL_INTERVAL);
    }
    let state = source.close();
    terminal::print_message(sanitize(&state.status.to_string()));
    let profile = &state.document.profile;
    if let Some(path) = program.profile_path().filter(|_| !profile.is_empty()) {
        let peak = profile.meta.y_unit.display(profile.totals(profile.indices()).max_total);
        let plural = if profile.len() == 1 { "" } else { "s" };
        terminal::print_message(sanitize(&format!(
            "{}: {} sample{plural}, peak total {peak}",
            path.display(),
            profile.len()
        )));
    }
}
