//! The parts of `stats` for profiles with stacks and for runs.

mod tables;

use std::{collections::HashMap, ops::Range, path::PathBuf};

use anyhow::Context;
use costgraph_core::{
    ColorMap, Kind, Profile,
    analysis::compute_run_totals,
    formats::Document,
    stacks::{Selection, SourceDirectory},
};

use super::report::{CentreDetails, CentreEntry, RunEntry, StatsReport};

/// The options that print more about a profile with stacks.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Profiles with stacks")]
pub struct DetailOptions {
    /// Order the centres by their cost including callees
    #[arg(long, conflicts_with_all = ["sort", "split"])]
    inclusive: bool,
    /// Print the call chain in which the cost is concentrated
    #[arg(long)]
    hot_path: bool,
    /// Print who calls this function and what it calls, with costs. Recursion counts once
    #[arg(long, value_name = "FUNCTION")]
    callers: Option<String>,
    /// Print this function's lines with their costs
    #[arg(long, value_name = "FUNCTION")]
    annotate: Option<String>,
    /// The directory with the source to annotate: that of --annotate, or else of the hot path's last
    /// function. Nothing outside it is read
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
}

/// The most values in all `by_run` lists together, unless at least one in [`MAX_SPARSITY`] is nonzero.
/// Beyond that they are quadratic in the input's size, so `by_run_sparse` replaces them.
const MAX_DENSE_VALUES: usize = 1_000_000;
const MAX_SPARSITY: usize = 16;

impl DetailOptions {
    /// Adds the details of `samples` to `report`. `selection` is the one that produced the profile of
    /// `document`.
    pub fn extend(
        &self,
        report: &mut StatsReport<'_>,
        document: &Document,
        selection: &Selection,
        samples: Range<usize>,
    ) -> anyhow::Result<()> {
        let is_requested = self.inclusive || self.hot_path || self.annotate.is_some() || self.source_dir.is_some();
        if document.stacks.is_some() || is_requested || self.callers.is_some() {
            self.add_stacks(report, document, selection)?;
        }
        if document.profile.meta.kind == Kind::Runs && document.profile.len() > 1 {
            report.details.has_separate_runs = document.is_trend() || document.stacks.is_none();
            add_runs(report, &document.profile, samples);
        }
        Ok(())
    }

    fn add_stacks(
        &self,
        report: &mut StatsReport<'_>,
        document: &Document,
        selection: &Selection,
    ) -> anyhow::Result<()> {
        let stacks = document.require_stacks()?;
        let range = report.from.unwrap_or(f64::NAN)..=report.to.unwrap_or(f64::NAN);
        let breakdown = stacks.compute_breakdown(selection, range.clone())?;
        report.details.metric = Some(breakdown.metric.name);
        report.details.metrics = stacks.metrics().iter().map(|metric| metric.name.clone()).collect();
        report.details.scale = Some(breakdown.scale);

        if stacks.are_rows_centres(selection) {
            let centre_indices: HashMap<_, _> =
                report.centres.iter().map(|centre| centre.name.clone()).zip(0..).collect();
            let colors = ColorMap::new();
            colors.assign(&document.profile);
            let min_cost = selection.fold.unwrap_or(0.0) * breakdown.total;
            for row in breakdown.rows {
                let (inclusive, calls, off_cpu) = (row.inclusive, row.calls, row.off_cpu);
                let details = CentreDetails {
                    inclusive,
                    inclusive_is_upper_bound: row.is_upper_bound,
                    calls,
                    off_cpu,
                    ..CentreDetails::default()
                };
                match centre_indices.get(row.name.as_str()) {
                    Some(&index) => report.centres[index].details = details,
                    // A function that only calls others is not a band, but has an inclusive cost.
                    None if row.own == 0.0 && inclusive.map(f64::abs) >= Some(min_cost) => {
                        let color = colors.color(&row.name).to_string();
                        report.centres.push(CentreEntry {
                            name: row.name.into(),
                            color,
                            details,
                            ..CentreEntry::default()
                        });
                    }
                    None => {}
                }
            }
        }
        if self.inclusive {
            report.centres.sort_by(|a, b| {
                get_inclusive_cost(b).abs().total_cmp(&get_inclusive_cost(a).abs()).then(a.sum.total_cmp(&b.sum))
            });
        }

        let find_calls = |function| stacks.find_calls(selection, range.clone(), function);
        report.details.calls = self.callers.as_deref().map(find_calls).transpose()?;

        let needs_function = self.source_dir.is_some() && self.annotate.is_none();
        let path =
            (self.hot_path || needs_function).then(|| stacks.find_hot_path(selection, range.clone())).transpose()?;
        let last_step = path.as_ref().filter(|_| needs_function).and_then(|path| path.steps.last());
        if let Some(function) = self.annotate.as_ref().or(last_step.map(|step| &step.function)) {
            let open = |directory| {
                SourceDirectory::open(directory)
                    .with_context(|| format!("cannot open the source directory {directory:?}"))
            };
            let directory = self.source_dir.as_ref().map(open).transpose()?;
            report.details.annotation = Some(stacks.annotate(selection, range, function, directory.as_ref())?);
        }
        report.details.hot_path = path.filter(|_| self.hot_path);
        Ok(())
    }
}

fn get_inclusive_cost(centre: &CentreEntry<'_>) -> f64 {
    centre.details.inclusive.unwrap_or(centre.sum)
}

fn add_runs(report: &mut StatsReport<'_>, profile: &Profile, samples: Range<usize>) {
    let mut by_centre = vec![Vec::new(); profile.centre_index_bound()];
    let totals = compute_run_totals(profile, samples.clone());
    for (run_index, sample) in profile.samples(samples.clone()).enumerate() {
        let name = profile.markers(sample.x, sample.x).next().map(|marker| marker.text.clone());
        report
            .details
            .runs
            .push(RunEntry { name: name.unwrap_or_else(|| sample.x.to_string()), total: totals[run_index] });
        sample.iter().for_each(|(centre, cost)| by_centre[centre.index()].push((run_index, cost)));
    }
    let value_count = by_centre.iter().map(Vec::len).sum::<usize>();
    let is_dense = report.centres.len() * samples.len() <= MAX_DENSE_VALUES.max(MAX_SPARSITY * value_count);
    for centre in &mut report.centres {
        let costs = profile.find(&centre.name).map(|id| std::mem::take(&mut by_centre[id.index()])).unwrap_or_default();
        if is_dense {
            centre.details.by_run = vec![0.0; samples.len()];
            costs.into_iter().for_each(|(run_index, cost)| centre.details.by_run[run_index] = cost);
        } else {
            centre.details.by_run_sparse = costs;
        }
    }
}
