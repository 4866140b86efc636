//! `costgraph stats`.

mod details;
mod report;
mod table;

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use costgraph_core::{Theme, export::Summary, live::Address};

use super::json::write_json;
use crate::cli::options::{
    picture::PictureOptions,
    range::RangeOptions,
    selection::{SelectionOptions, TrendOption},
    source::{self, SourceOptions},
};
use details::DetailOptions;
use report::{SortOption, StatsReport};

/// Print the statistics of a profile, or of a range of it
#[derive(Debug, clap::Args)]
pub struct Stats {
    /// The profile: a file, - for standard input, tcp://HOST:PORT or udp://ADDR:PORT
    #[arg(value_parser = source::address_parser(), value_name = "SOURCE", required = true)]
    sources: Vec<Address>,
    #[command(flatten)]
    trend: TrendOption,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// The order of the centres
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sort: SortOption,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    details: DetailOptions,
    #[command(flatten)]
    source_options: SourceOptions,
}

impl Stats {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let input = self.selection.read_one(&self.source_options, &self.sources, self.trend.trend)?;
        let profile = &input.document.profile;
        let style = PictureOptions::default().to_style(Theme::DARK, self.source_options.input.time_zone());
        let range = self.range.sample_indices(profile);
        let mut summary = Summary::with_style(profile, range.clone(), &style);
        let mut report = StatsReport::new(&input.document, range.clone(), &mut summary.list, self.sort);
        self.details.extend(&mut report, &input.document, &self.selection.to_selection(), range)?;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            write_json(&mut out, &report)?;
        } else {
            if self.details.replaces_summary(&report, &profile.meta) {
                self.details.write_tables(&mut out, &report, &profile.meta)?;
            } else {
                table::write_summary(&mut out, &report, profile, &summary)?;
            }
            table::write_notes(&mut out, report.notes)?;
        }
        out.flush()?;
        Ok(input.exit_code())
    }
}
