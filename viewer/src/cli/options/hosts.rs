//! `--allow-host`, and the question whether a board may contact other machines.

use std::{
    collections::BTreeSet,
    io::{self, IsTerminal},
};

use anyhow::ensure;
use costgraph_core::live::Address;

use crate::cli::terminal;

/// `--allow-host`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Live sources")]
pub struct AllowHostOption {
    /// Let a board contact this host without asking; repeat the option for several hosts
    #[arg(long = "allow-host", value_name = "HOST")]
    pub hosts: Vec<String>,
}

impl AllowHostOption {
    /// Succeeds if the hosts of a board's `addresses` are loopback or allowed. Asks about any others on a terminal.
    pub fn confirm<'a>(&self, addresses: impl IntoIterator<Item = &'a Address>) -> anyhow::Result<()> {
        let is_unknown = |host: &String| !self.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host));
        let hosts: BTreeSet<_> = addresses.into_iter().filter_map(Address::remote_host).filter(is_unknown).collect();
        let Some(first) = hosts.first() else { return Ok(()) };
        let (list, mut answer) = (Vec::from_iter(hosts.iter().map(String::as_str)).join(", "), String::new());
        if io::stdin().is_terminal() && io::stderr().is_terminal() {
            terminal::print_message(format_args!("The board reads from {list}. Connect? [y/N]"));
            io::stdin().read_line(&mut answer)?;
        }
        ensure!(
            ["y", "yes"].contains(&&*answer.trim().to_ascii_lowercase()),
            "the board reads from {list}, and nothing was contacted; if you trust it, pass --allow-host {first}"
        );
        Ok(())
    }
}
