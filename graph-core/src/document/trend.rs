//! Combines several runs into one document.

use super::{
    RunCompareError, SelectedProfile, align_selections,
    comparison::choose_statistic,
    model::Document,
    peaks::TrendSamples,
    run_order::{find_common_extension, is_glob_order},
    shorten_run_paths,
};
use crate::{
    Kind, Profile, PushError, Unit,
    analysis::{CompareError, Statistic, find_common_unit},
    counters::Metric,
    stacks::{RunStacks, SelectError, Selection, merge_stacks},
};

/// Builds a trend: one document with a column for each run.
///
/// A run's column is its peak sample or the sum of its samples, whichever a [`RunComparer`](super::RunComparer)
/// compares. A [`Selection`] applies before the peak is chosen. The trend has stacks if all runs have.
///
/// A run without samples is left out, and a damaged run contributes its readable samples. Both are
/// reported in [`Trend::errors`].
#[derive(Debug, Default)]
pub struct TrendBuilder {
    paths: Vec<String>,
    documents: Vec<Document>,
    errors: Vec<String>,
}

/// The result of [`TrendBuilder::build`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Trend {
    /// The combined runs. Its warnings begin with `errors`.
    pub document: Document,
    /// A message for each run that is left out or incomplete.
    pub errors: Vec<String>,
    /// The path of each column's run, as given to [`TrendBuilder::add_run`].
    pub run_paths: Vec<String>,
}

/// Why runs cannot be combined into a trend.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TrendError {
    /// No run has samples. The field has a message for each run.
    #[error("a trend needs at least one readable run{}", .0.iter().flat_map(|error| ["; ", error]).collect::<String>())]
    NoRuns(Vec<String>),
    /// The units of two runs cannot be converted into each other.
    #[error("{} is in {}, but {} is in {}", names[0], units[0].name().escape_debug(), names[1], units[1].name().escape_debug())]
    Units {
        /// The names of the two runs.
        names: [String; 2],
        /// Their units.
        units: [Unit; 2],
    },
    /// The runs have no metric in common.
    #[error(transparent)]
    Compare(#[from] RunCompareError),
    /// The combined runs exceed a limit.
    #[error(transparent)]
    Select(#[from] SelectError),
}

impl From<PushError> for TrendError {
    fn from(error: PushError) -> Self {
        Self::Select(error.into())
    }
}

#[derive(Clone, Copy)]
struct Run<'a> {
    path: &'a str,
    name: &'a str,
    document: &'a Document,
}

impl TrendBuilder {
    /// Creates a builder with no runs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends the run that was read from `path`. `error` is the message, including the path, of the
    /// error that stopped its reader, if any.
    pub fn add_run(&mut self, path: impl Into<String>, document: Document, error: Option<String>) {
        let path = path.into();
        if document.profile.is_empty() {
            let error = error.unwrap_or_else(|| format!("{path}: there are no samples"));
            self.errors.push(format!("{error}; the run is left out"));
        } else {
            self.errors.extend(error.map(|error| format!("{error}; the run has only the samples before it")));
            self.paths.push(path);
            self.documents.push(document);
        }
    }

    /// Combines the runs in the order added, with two exceptions: names in the order of a shell glob
    /// are sorted numerically, and callgrind dumps of one process are sorted by part number.
    pub fn build(self) -> Result<Trend, TrendError> {
        let names = shorten_run_paths(&self.paths);
        let mut runs: Vec<_> = (self.paths.iter().zip(&names).zip(&self.documents))
            .map(|((path, name), document)| Run { path, name, document })
            .collect();
        let mut document = Document { warnings: self.errors.clone(), ..Document::default() };
        if is_glob_order(&runs.iter().map(|run| run.name).collect::<Vec<_>>()) {
            runs.sort_by(|a, b| alphanumeric_sort::compare_str(a.name, b.name));
            document.notes.push("the runs are sorted by the numbers in their names".into());
        }
        sort_dumps(&mut runs);
        if runs.is_empty() {
            return Err(TrendError::NoRuns(self.errors));
        }
        combine_metadata(&runs, &mut document)?;
        let samples = combine_samples(&runs, &mut document)?;
        document.profile = samples.compute_columns()?;
        document.trend_samples =
            std::iter::once(samples).chain(select_counter_samples(&runs, &document.profile)).collect();
        Ok(Trend { document, run_paths: runs.iter().map(|run| run.path.into()).collect(), errors: self.errors })
    }
}

/// The file of a process's last dump has no number, so sorting by name puts it first.
fn sort_dumps(runs: &mut [Run<'_>]) {
    let get_dump = |run: &Run<'_>| run.document.stacks.as_ref()?.dump;
    for process in
        runs.chunk_by_mut(|a, b| get_dump(a).zip(get_dump(b)).is_some_and(|(a, b)| a.process_id == b.process_id))
    {
        process.sort_by_key(get_dump);
    }
}

fn combine_metadata(runs: &[Run<'_>], trend: &mut Document) -> Result<(), PushError> {
    let first = runs[0].document;
    trend.format = if runs.iter().all(|run| run.document.format == first.format) { first.format } else { "mixed" };
    trend.is_truncated = runs.iter().any(|run| run.document.is_truncated);
    let meta = &mut trend.profile.meta;
    (meta.kind, meta.x_unit) = (Kind::Runs, Unit::Plain);
    let has_common_title = runs.iter().all(|run| run.document.profile.meta.title == first.profile.meta.title);
    meta.title = if has_common_title { first.profile.meta.title.clone() } else { "Trend".into() };
    let extension = find_common_extension(&runs.iter().map(|run| run.name).collect::<Vec<_>>());
    for (x, Run { name, document, .. }) in runs.iter().enumerate() {
        trend.profile.mark(x as f64, &name[..name.len() - extension.len()])?;
        trend.warnings.extend(document.input_warnings().map(|warning| format!("{name}: {warning}")));
        // Runs are usually read alike, so only a change is noted.
        if x == 0 || document.notes != runs[x - 1].document.notes {
            trend.notes.extend(document.notes.iter().map(|note| format!("{name}: {note}")));
        }
    }
    Ok(())
}

/// Gives `trend` the stacks of `runs`, if they have any. Returns the candidates in the default metric.
fn combine_samples(runs: &[Run<'_>], trend: &mut Document) -> Result<TrendSamples, TrendError> {
    let run_stacks: Option<Vec<_>> = (runs.iter())
        .map(|Run { document, .. }| {
            Some(RunStacks { stacks: document.stacks.as_ref()?, is_levels: document.profile.meta.kind == Kind::Levels })
        })
        .collect();
    match run_stacks.map(|run_stacks| merge_stacks(&run_stacks)).transpose()?.flatten() {
        Some(stacks) if !stacks.has_reader_named_centres => {
            trend.set_stacks(stacks)?;
            Ok(TrendSamples { base: std::mem::take(&mut trend.profile), ..TrendSamples::default() })
        }
        stacks => {
            trend.stacks = stacks;
            select_samples(runs, None, &trend.profile)
        }
    }
}

/// Returns the candidates for each metric that the counters of any run have.
fn select_counter_samples(runs: &[Run<'_>], trend: &Profile) -> Vec<TrendSamples> {
    let has_metric = |&metric: &Metric| {
        runs.iter().any(|run| run.document.counters.is_some() && !run.document.counter_profile(metric).is_empty())
    };
    Metric::ALL
        .into_iter()
        .filter(has_metric)
        .filter_map(|metric| select_samples(runs, Some(metric), trend).ok())
        .collect()
}

/// Returns the samples of each run in a common metric, with the metadata of `trend` and a common unit.
/// `counter_metric` applies to the runs that have counters.
fn select_samples(
    runs: &[Run<'_>],
    counter_metric: Option<Metric>,
    trend: &Profile,
) -> Result<TrendSamples, TrendError> {
    let default = Selection::default();
    let for_counters = Selection { metric: counter_metric.map(|metric| metric.name().into()), ..Selection::default() };
    let requests =
        runs.iter().map(|run| (run.document, if run.document.counters.is_some() { &for_counters } else { &default }));
    let selections = align_selections(&requests.collect::<Vec<_>>())?;
    let mut selected: Vec<_> = selections.into_iter().map(SelectedProfile::new).collect();
    let profiles: Vec<_> =
        selected.iter_mut().zip(runs).map(|(selected, run)| selected.update(run.document)).collect::<Result<_, _>>()?;

    let mut base = Profile::new();
    base.copy_metadata(trend, |_| true);
    base.meta.y_unit = match find_common_unit(profiles.iter().map(|profile| &profile.meta.y_unit)) {
        Ok(unit) => unit,
        Err(CompareError::Units(first, other)) => {
            let names = [&first, &other].map(|unit| {
                runs[profiles.iter().position(|profile| profile.meta.y_unit == *unit).unwrap_or(0)].name.into()
            });
            return Err(TrendError::Units { names, units: [first, other] });
        }
        Err(error) => return Err(RunCompareError::from(error).into()),
    };
    let runs: Vec<_> = (profiles.into_iter().zip(runs))
        .map(|(profile, run)| (profile.clone(), choose_statistic([run.document; 2], [profile; 2])))
        .collect();
    base.has_run_peaks = runs[0].1 == Statistic::Peak;
    Ok(TrendSamples { counter_metric, base, runs, ..TrendSamples::default() })
}
