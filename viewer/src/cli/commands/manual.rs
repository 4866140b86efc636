//! `costgraph completions` and `costgraph man`, both generated from the clap definitions.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Context;
use costgraph_core::export::OutputFile;

use crate::cli::signals;

/// Print the script that completes costgraph's commands and options in a shell
#[derive(Debug, clap::Args)]
pub struct CompletionsCommand {
    /// The shell
    shell: clap_complete::Shell,
}

impl CompletionsCommand {
    pub fn run(self, mut root: clap::Command) -> anyhow::Result<ExitCode> {
        // The generator panics on a closed pipe, so it writes to a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut root, "costgraph", &mut script);
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Print the manual page, or write one for each command
#[derive(Debug, clap::Args)]
pub struct ManCommand {
    /// Write costgraph.1, costgraph-export.1 and so on into this directory
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: Option<PathBuf>,
}

impl ManCommand {
    pub fn run(self, root: clap::Command) -> anyhow::Result<ExitCode> {
        let mut root = root.disable_help_subcommand(true);
        root.build();
        let Some(directory) = self.output else {
            clap_mangen::Man::new(root).render(&mut io::stdout().lock())?;
            return Ok(ExitCode::SUCCESS);
        };
        fs::create_dir_all(&directory).with_context(|| format!("cannot create {}", directory.display()))?;
        let mut pending = vec![root];
        while let Some(command) = pending.pop() {
            pending.extend(command.get_subcommands().cloned());
            let page = clap_mangen::Man::new(command);
            signals::write_file(&OutputFile::new(directory.join(page.get_filename())), |out| page.render(out))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
