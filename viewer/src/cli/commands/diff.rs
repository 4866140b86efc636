//! `costgraph diff`.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::{bail, ensure};
use costgraph_core::{
    analysis::{Change, ChangeKind, Comparison, ShortNames, Statistic},
    document::{RunCompareError, RunComparer, SelectedProfile},
    formats::Document,
    live::{Address, Options},
    stacks::Selection,
};
use serde::Serialize;

use super::json::write_json;
use crate::{
    cli::{
        options::{
            range::RangeOptions,
            selection::{SelectionOptions, print_warnings},
            source::{self, SourceOptions},
        },
        terminal,
    },
    text::sanitize,
};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum StatisticOption {
    /// The largest cost in a sample: for levels, such as heap sizes
    Peak,
    /// The sum over all samples: for amounts, such as CPU time, and for a run in several dumps
    Sum,
}

/// Compare two runs, centre by centre
#[derive(Debug, clap::Args)]
pub struct Diff {
    /// The earlier run: a file, - for standard input, a URL, tcp://HOST:PORT or udp://ADDR:PORT
    #[arg(value_parser = source::address_parser())]
    before: Address,
    /// The later run
    #[arg(value_parser = source::address_parser())]
    after: Address,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// The statistic that is compared [default: peak for levels, otherwise sum]
    #[arg(long, value_enum, ignore_case = true)]
    by: Option<StatisticOption>,
    /// Exit with status 1 if the total grew by more than this, or if that cannot be determined
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, allow_negative_numbers = true)]
    fail_over: Option<f64>,
    #[command(flatten)]
    range: RangeOptions,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    source_options: SourceOptions,
}

impl Diff {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.range.check()?;
        let addresses = [self.before.clone(), self.after.clone()];
        if matches!(addresses, [Address::Stdin, Address::Stdin]) {
            return Err(terminal::usage_error("only one of the two runs can come from standard input"));
        }
        self.selection.check(&addresses)?;
        let inputs = self.source_options.read_all(&addresses, Options::default())?;
        let documents = [&inputs[0].document, &inputs[1].document];
        let names = addresses.map(|address| sanitize(&address.full_name()));
        let selection = self.selection.to_selection();
        let statistic = self.by.map(|by| match by {
            StatisticOption::Peak => Statistic::Peak,
            StatisticOption::Sum => Statistic::Sum,
        });
        let mut comparer = RunComparer::default();
        let comparison =
            match comparer.compare(documents.map(|document| (document, &selection)), &self.range.span(), statistic) {
                Ok(comparison) => comparison,
                Err(RunCompareError::Select { run_index, error }) => bail!("{}: {error}", names[run_index]),
                Err(error) => bail!("cannot compare {} with {}: {error}", names[0], names[1]),
            };
        let (mut warnings, mut notes) = (Vec::new(), Vec::new());
        for ((selected, document), name) in comparer.selected().iter().zip(documents).zip(&names) {
            print_warnings(name, &selected.collect_selection_warnings(document));
            // A run that wrote nothing must not pass for one that needed no memory.
            ensure!(
                !self.range.sample_indices(selected.profile(document)).is_empty(),
                "{name} has no samples to compare"
            );
            warnings.extend(selected.collect_warnings(document).iter().map(|warning| format!("{name}: {warning}")));
            notes.extend(document.notes.iter().map(|note| format!("{name}: {note}")));
        }

        let mut out = BufWriter::new(io::stdout().lock());
        let metric = comparer.metric();
        let write_result = match self.json {
            true => write_json(&mut out, &DiffReport::new(&comparison, metric, warnings, notes)),
            false => {
                let has_choice = documents[0].stacks.as_ref().is_none_or(|stacks| stacks.metrics().len() > 1);
                write_table(&mut out, &comparison, &names, metric.filter(|_| has_choice))
            }
        };
        let write_result = write_result.and_then(|()| out.flush());
        // The gate is checked before `write_result`, so that it also applies when the output is piped into `head`.
        if let Some(limit) = self.fail_over {
            check_gate_inputs(documents, &names, &selection, &comparison)?;
            check_limit(&comparison, limit)?;
        }
        if inputs.iter().any(|input| input.has_error) {
            return Ok(ExitCode::FAILURE);
        }
        write_result?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Fails if the comparison says nothing about a regression, so that a gate cannot pass by accident.
fn check_gate_inputs(
    documents: [&Document; 2],
    names: &[String; 2],
    selection: &Selection,
    comparison: &Comparison,
) -> anyhow::Result<()> {
    // `document.profile` has the default metric, which says nothing about another one.
    let has_costs = |document: &Document| {
        let totals = document.profile.totals(document.profile.indices());
        selection.metric.is_some() || totals.max_total > totals.min_total
    };
    const PREFIX: &str = "--fail-over cannot be evaluated";
    for (document, name) in documents.iter().zip(names) {
        ensure!(!document.is_truncated, "{PREFIX}: {name} is truncated, so the run may have crashed");
        ensure!(has_costs(document), "{PREFIX}: {name} has no costs");
    }
    ensure!(!comparison.centres.is_empty(), "{PREFIX}: the selection matches no centre in either run");
    for pattern in selection.only.iter().filter(|_| selection.only.len() > 1) {
        let single = Selection { only: vec![pattern.clone()], fold: None, ..selection.clone() };
        let has_match = |document: &&Document| {
            SelectedProfile::new(single.clone()).update(document).is_ok_and(|profile| profile.centre_count() > 0)
        };
        ensure!(documents.iter().any(has_match), "{PREFIX}: --only {pattern:?} matches no centre in either run");
    }
    Ok(())
}

fn check_limit(Comparison { statistic, unit, total, .. }: &Comparison, limit: f64) -> anyhow::Result<()> {
    let (before, after) = (unit.display(total.before), sanitize(&unit.display_with_name(total.after).to_string()));
    ensure!(
        total.percent() <= limit,
        "the {} of the total grew from {before} to {after} ({}, {}), which is over the limit of {limit}%",
        statistic.name(),
        total.format_difference(unit),
        total.format_percent()
    );
    Ok(())
}

fn parse_percent(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim_end().parse().ok();
    number
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or_else(|| "expected 0 or more, such as 2.5".into())
}

#[derive(Serialize)]
struct DiffReport<'a> {
    by: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    metric: Option<&'a str>,
    y_unit: &'a str,
    total: ChangeEntry<'a>,
    centres: Vec<ChangeEntry<'a>>,
    warnings: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    before: f64,
    after: f64,
    change: f64,
    /// Infinite if the centre has appeared, which JSON writes as `null`.
    percent: f64,
    verdict: &'static str,
}

impl<'a> ChangeEntry<'a> {
    fn new(name: Option<&'a str>, change: &Change) -> Self {
        let Change { before, after } = *change;
        Self {
            name,
            before,
            after,
            change: change.difference(),
            percent: change.percent(),
            verdict: change.kind().name(),
        }
    }
}

impl<'a> DiffReport<'a> {
    fn new(comparison: &'a Comparison, metric: Option<&'a str>, warnings: Vec<String>, notes: Vec<String>) -> Self {
        Self {
            by: comparison.statistic.name(),
            metric,
            y_unit: comparison.unit.name(),
            total: ChangeEntry::new(None, &comparison.total),
            centres: comparison.centres.iter().map(|(name, change)| ChangeEntry::new(Some(name), change)).collect(),
            warnings,
            notes,
        }
    }
}

fn write_table(
    out: &mut impl Write,
    comparison: &Comparison,
    [before, after]: &[String; 2],
    metric: Option<&str>,
) -> io::Result<()> {
    let unit = &comparison.unit;
    let short_names = ShortNames::new(comparison.centres.iter().map(|(name, _)| &**name));
    let format_row = |name: &str, change: &Change| {
        let [before, after] = [change.before, change.after].map(|cost| unit.display(cost).to_string());
        let (difference, percent) = (change.format_difference(unit), change.format_percent());
        format!("{before:>10} {after:>10} {difference:>11} {percent:>9}  {}", sanitize(&short_names.get(name)))
    };
    let metric = metric.map(|metric| format!(" (metric {})", sanitize(metric))).unwrap_or_default();
    let caption = unit.caption().map(|name| format!(", in {}", sanitize(name))).unwrap_or_default();
    writeln!(out, "{}s of {before} and {after}{metric}{caption}\n", comparison.statistic.name())?;
    writeln!(out, "{:>10} {:>10} {:>11} {:>9}  centre", "before", "after", "change", "")?;
    writeln!(out, "{}", format_row("(total)", &comparison.total))?;
    for (name, change) in comparison.centres.iter().filter(|(_, change)| change.kind() != ChangeKind::Unchanged) {
        writeln!(out, "{}", format_row(name, change))?;
    }
    let counts = ChangeKind::ALL.map(|verdict| format!("{} {}", comparison.count(verdict), verdict.name()));
    writeln!(out, "\n{}", counts.join(", "))
}
