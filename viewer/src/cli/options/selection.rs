//! The selection options and `--trend`, and reading sources with them.

use anyhow::Context;
use costgraph_core::{
    counters::{Counters, Metric},
    document::{SelectedProfile, TrendBuilder, name_runs},
    formats::Document,
    live::{Address, Options},
    stacks::{Clock, Group, Selection},
};

use super::{
    range::parse_positive,
    source::{LoadedSource, SourceOptions},
};
use crate::{
    cli::terminal::{self, usage_error},
    text::sanitize,
};

/// The values of `--group`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    Module,
    Library,
    File,
    Function,
    Line,
}

/// The options that build a [`Selection`].
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionOptions {
    /// Keep only the centres whose name or module matches; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = parse_pattern)]
    only: Vec<String>,
    /// Leave out the centres whose name or module matches; may be repeated
    #[arg(long, value_name = "REGEX", value_parser = parse_pattern)]
    hide: Vec<String>,
    /// The event or sample type, such as Ir or alloc_space; stats lists them. For a Prometheus URL, a family. For counters: time, count, gauge, histogram or set
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Count only the cost beneath this function
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Keep only the centres in the libraries that match
    #[arg(long, value_name = "REGEX", value_parser = parse_pattern)]
    library: Option<String>,
    /// Attribute the cost of the matching functions and libraries to their callers
    #[arg(long, value_name = "REGEX", value_parser = parse_pattern)]
    skip: Option<String>,
    /// Attribute the cost of standard libraries, allocators and runtimes to the nearest caller outside them
    #[arg(long)]
    my_code: bool,
    /// Count only the samples with this pprof label; repeat it for other values or other keys
    #[arg(long = "label", value_name = "KEY=VALUE")]
    labels: Vec<String>,
    /// Make the values of this pprof label the centres
    #[arg(long, value_name = "KEY", conflicts_with_all = ["group", "split"])]
    group_label: Option<String>,
    /// The granularity of centres; all but module need a profile with stacks
    #[arg(long, value_enum, value_name = "BY", ignore_case = true)]
    group: Option<Grouping>,
    /// Show this function's callees; repeat it to go down a chain of calls
    #[arg(long, value_name = "FUNCTION")]
    split: Vec<String>,
    /// Merge the centres that stay under this share into (other)
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    fold: Option<f64>,
    /// The ticks per second in a D trace.log, such as 2.6e9
    #[arg(long, value_name = "HZ", value_parser = parse_positive)]
    clock_hz: Option<f64>,
    /// The duration of the run of a D trace.log; in a trend or a diff, of the first run
    #[arg(long, value_name = "SECONDS", value_parser = parse_positive, conflicts_with = "clock_hz")]
    wall_time: Option<f64>,
}

impl SelectionOptions {
    /// The selection that the options specify.
    pub fn to_selection(&self) -> Selection {
        Selection {
            metric: self.metric.clone(),
            entry: self.entry.clone(),
            library: self.library.clone(),
            skip: self.skip.clone(),
            my_code: self.my_code,
            labels: self.labels.clone(),
            group_label: self.group_label.clone(),
            group: self.group.map(|grouping| match grouping {
                Grouping::Module => Group::Module,
                Grouping::Library => Group::Library,
                Grouping::File => Group::File,
                Grouping::Function => Group::Function,
                Grouping::Line => Group::Line,
            }),
            only: self.only.clone(),
            hide: self.hide.clone(),
            split: self.split.clone(),
            fold: self.fold,
            clock: self.clock_hz.map(Clock::Hertz).or(self.wall_time.map(Clock::WallTime)),
        }
    }

    /// Fails if `sources` include counters and the selection cannot apply to them. Call it before
    /// collecting, since counters cannot be read again.
    pub fn check(&self, sources: &[Address]) -> anyhow::Result<()> {
        if sources.iter().any(|address| matches!(address, Address::Counters(_))) {
            let mut document = Document::default();
            Counters::start(&mut document);
            SelectedProfile::new(self.to_selection()).update(&document).map_err(usage_error)?;
        }
        Ok(())
    }

    /// Reads `sources`, for [`apply_to_inputs`]. With `trend` they are combined into one document.
    pub fn read_unselected(
        &self,
        source_options: &SourceOptions,
        sources: &[Address],
        trend: bool,
    ) -> anyhow::Result<Vec<LoadedSource>> {
        self.check(sources)?;
        match trend {
            true => Ok(vec![read_trend(source_options, sources)?]),
            false => source_options.read_all(sources, Options { metric: self.metric.clone(), ..Options::default() }),
        }
    }

    /// Reads one source or a trend, and applies the selection to it.
    pub fn read_one(
        &self,
        source_options: &SourceOptions,
        sources: &[Address],
        trend: bool,
    ) -> anyhow::Result<LoadedSource> {
        if sources.len() > 1 && !trend {
            return Err(usage_error("give one source, or add --trend to make one profile of several"));
        }
        let mut inputs = self.read_unselected(source_options, sources, trend)?;
        apply_to_inputs(&mut inputs, &self.to_selection(), sources, trend)?;
        Ok(inputs.remove(0))
    }
}

/// Applies `selection` to the documents that were read from `sources`, and prints its warnings.
pub fn apply_to_inputs(
    inputs: &mut [LoadedSource],
    selection: &Selection,
    sources: &[Address],
    trend: bool,
) -> anyhow::Result<()> {
    inputs.iter_mut().zip(sources).try_for_each(|(input, address)| {
        apply_selection(&mut input.document, selection, &if trend { "the trend".into() } else { address.full_name() })
    })
}

/// A name for each of `sources`. Files with the same name are told apart by their paths.
pub fn name_sources<'a>(sources: impl IntoIterator<Item = &'a Address> + Clone) -> Vec<String> {
    let mut file_names =
        name_runs(&sources.clone().into_iter().filter_map(Address::path).collect::<Vec<_>>()).into_iter();
    sources
        .into_iter()
        .map(|source| source.path().and_then(|_| file_names.next()).unwrap_or_else(|| source.name()))
        .collect()
}

/// `--all-code`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct AllCodeOption {
    /// Do not default to --my-code for a heap profile whose centres are mostly library internals
    #[arg(long, conflicts_with = "my_code", help_heading = "Selection")]
    pub all_code: bool,
}

/// `--trend`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct TrendOption {
    /// Combine the sources into one profile, with a column for each, oldest first
    #[arg(long, help_heading = None)]
    pub trend: bool,
}

/// Reads `sources` as one trend, and prints the problems of each run on standard error. The result
/// has an error if any run is incomplete or left out.
pub fn read_trend(source_options: &SourceOptions, sources: &[Address]) -> anyhow::Result<LoadedSource> {
    let (mut builder, mut has_error) = (TrendBuilder::new(), false);
    for (address, result) in sources.iter().zip(source_options.read_each(sources, Options::default())?) {
        match result {
            Ok(input) => {
                has_error |= input.has_error;
                builder.add_run(address.full_name(), input.document, None);
            }
            Err(error) => builder.add_run(address.full_name(), Document::default(), Some(format!("{error:#}"))),
        }
    }
    let trend = builder.build().context("cannot build the trend")?;
    trend.errors.iter().for_each(|error| terminal::print_message(format_args!("error: {}", sanitize(error))));
    Ok(LoadedSource { document: trend.document, has_error: has_error || !trend.errors.is_empty() })
}

fn apply_selection(document: &mut Document, selection: &Selection, source_name: &str) -> anyhow::Result<()> {
    document.select(selection).with_context(|| sanitize(source_name))?;
    print_warnings(source_name, document.selection_warnings());
    if let Some(counters) = Counters::of(document).filter(|_| selection.metric.is_none()) {
        let shown = counters.metric();
        for other in Metric::ALL.into_iter().filter(|&other| other != shown && !counters.profile(other).is_empty()) {
            terminal::print_message(format_args!(
                "showing the {} counters; --metric {} has more",
                shown.name(),
                other.name()
            ));
        }
    }
    Ok(())
}

/// Prints each of `warnings` on standard error, as a warning about `source_name`.
pub fn print_warnings(source_name: &str, warnings: &[String]) {
    for warning in warnings {
        terminal::print_message(format_args!("warning: {}: {}", sanitize(source_name), sanitize(warning)));
    }
}

fn parse_pattern(text: &str) -> Result<String, regex::Error> {
    regex::Regex::new(text).map(|_| text.into())
}

fn parse_share(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or_else(|| "expected a number from 0 to 100, such as 0.5".into())
}
