//! Options for starting a GHC program, and its exit status.

use std::{
    ffi::OsString,
    path::PathBuf,
    process::{ExitCode, ExitStatus},
};

use costgraph_core::live::Launch;

/// How a program is started. `-e` and `-d` are hp2any's flags.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Program")]
pub struct ProgramOptions {
    /// Start this GHC program; what follows -- is then only its arguments
    #[arg(short, long, value_name = "PROGRAM")]
    exec: Option<PathBuf>,
    /// Run the program in this directory, where it writes its .hp
    #[arg(short = 'd', long, visible_alias = "cwd", value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Add no +RTS flag, for a program that enables heap profiling itself
    #[arg(long)]
    as_is: bool,
}

impl ProgramOptions {
    /// Whether `-e` names the program.
    pub fn has_exec(&self) -> bool {
        self.exec.is_some()
    }

    /// The program to start, if these options or `arguments` name one.
    pub fn into_launch(self, arguments: Vec<OsString>) -> Option<Launch> {
        let mut arguments = arguments.into_iter();
        let program = self.exec.or_else(|| arguments.next().map(PathBuf::from))?;
        Some(Launch { program, args: arguments.collect(), dir: self.dir, as_is: self.as_is })
    }
}

/// Converts `status` as a shell does: a signal becomes 128 plus its number.
pub fn to_exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal: Option<i32> = None;
    let code = status.code().or(signal.map(|signal| 128 + signal));
    code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
