//! Printing the status of a live source on standard error.

use costgraph_core::live::{Source, Status};

use crate::{cli::terminal, text::sanitize};

/// Prints each unusual status once, provided that it lasts for two consecutive polls.
#[derive(Default)]
pub struct StatusReporter {
    previous_status: Option<Status>,
    printed_status: Option<Status>,
    rerun_count: u32,
}

impl StatusReporter {
    /// Checks `source`, and returns whether its run has ended. Call it at a fixed interval.
    pub fn poll_source(&mut self, source: &Source) -> bool {
        let (status, rerun_count) = {
            let state = source.lock();
            (state.status.clone(), state.rerun_count)
        };
        if std::mem::replace(&mut self.rerun_count, rerun_count) != rerun_count {
            terminal::print_message("A new run has started");
        }
        let is_stable = self.previous_status.replace(status.clone()).as_ref() == Some(&status);
        let should_print = match status {
            Status::Loading(_) => false,
            Status::Following => self.printed_status.as_ref().is_some_and(Status::is_warning_or_error),
            _ => self.printed_status.as_ref() != Some(&status),
        };
        let has_ended = status.is_finished();
        if should_print && (is_stable || has_ended) {
            terminal::print_message(sanitize(&self.printed_status.insert(status).to_string()));
        }
        has_ended
    }
}
