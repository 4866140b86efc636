//! Messages on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use costgraph_core::live::Address;

use crate::text::sanitize;

/// By default, show warnings, apart from harmless ones at every start: about X11 settings, and under
/// Wayland about a missing settings portal and about arboard, whose work another clipboard does there.
const DEFAULT_LOG_FILTER: &str = "warn,winit=error,sctk_adwaita::config=off,arboard=error,egui_winit::clipboard=error";

/// Writes `message` to standard error, without control characters other than line feeds. Unlike
/// `eprintln!`, it does not panic if standard error is closed.
pub fn print_message(message: impl Display) {
    writeln!(io::stderr(), "costgraph: {}", sanitize_lines(message)).ok();
}

/// Prints the error that ended a command, and returns the exit status. A closed standard output
/// is not a failure.
pub fn report_error(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        let message = error.to_string();
        let redacted = redact_arguments(&message);
        if redacted != message {
            write!(io::stderr(), "{}", sanitize_lines(redacted)).ok();
            return ExitCode::from(error.exit_code() as u8);
        }
        error.exit();
    }
    print_message(format_args!("error: {error:#}"));
    ExitCode::FAILURE
}

/// Creates an error, with exit status 2, for an invalid command line that clap cannot detect itself.
pub fn usage_error(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, sanitize_lines(message) + "\n").into()
}

/// Sends `log` records to standard error. `RUST_LOG` overrides [`DEFAULT_LOG_FILTER`].
pub fn init_logger() {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or(DEFAULT_LOG_FILTER))
        .format(|out, record| {
            // The HTTP client's detailed records contain requests, and so credentials.
            if record.target().starts_with("ureq") && record.level() > log::Level::Warn {
                return Ok(());
            }
            let level = match record.level() {
                log::Level::Warn => "warning".into(),
                level => level.as_str().to_ascii_lowercase(),
            };
            let message = sanitize_lines(record.args());
            match record.target() {
                target if target.starts_with("costgraph") => writeln!(out, "costgraph: {level}: {message}"),
                target => writeln!(out, "costgraph: {level}: {target}: {message}"),
            }
        })
        .init();
}

fn sanitize_lines(message: impl Display) -> String {
    redact_arguments(&message.to_string()).split('\n').map(sanitize).collect::<Vec<_>>().join("\n")
}

/// Removes the credentials from each URL of the command line that `message` quotes. Such a message comes from code
/// that takes the URL for something else, such as a path or an unexpected argument.
fn redact_arguments(message: &str) -> String {
    std::env::args_os().filter_map(|argument| argument.into_string().ok()).fold(message.into(), |message, argument| {
        let lowercase = argument.to_ascii_lowercase();
        let Some(start) = lowercase.find("http://").or(lowercase.find("https://")) else { return message };
        let url = &argument[start..];
        match Address::parse(url) {
            Ok(Address::Url(endpoint)) if endpoint.has_credentials() => message.replace(url, &endpoint.to_string()),
            Err(_) if url.contains(['@', '?']) || url.matches('/').count() > 2 => message.replace(url, "<URL>"),
            _ => message,
        }
    })
}
