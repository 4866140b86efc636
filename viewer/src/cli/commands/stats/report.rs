//! The statistics that `stats` prints. Field names are the keys of its JSON.

use std::{borrow::Cow, ops::Range};

use costgraph_core::{
    ColorMap,
    analysis::{CentreList, SortKey},
    formats::Document,
    stacks::{Annotation, CostScale, FunctionCalls, HotPath},
};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum SortOption {
    /// Largest integral first
    #[default]
    Size,
    /// Highest peak first
    Max,
    /// Steadiest growth first, whatever the size
    Leak,
    /// Steepest slope first
    Growth,
    /// Alphabetical
    Name,
}

impl From<SortOption> for SortKey {
    fn from(sort: SortOption) -> Self {
        match sort {
            SortOption::Size => Self::Size,
            SortOption::Max => Self::Peak,
            SortOption::Leak => Self::Leak,
            SortOption::Growth => Self::Growth,
            SortOption::Name => Self::Name,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct StatsReport<'a> {
    #[serde(skip)]
    pub sort: SortOption,
    pub format: &'a str,
    pub title: &'a str,
    pub x_unit: &'a str,
    pub y_unit: &'a str,
    pub samples: usize,
    /// How many of `samples` are estimates, which the statistics of the centres leave out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_samples: Option<usize>,
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub max_total: f64,
    pub min_total: f64,
    pub integral: f64,
    pub sum: f64,
    pub centres: Vec<CentreEntry<'a>>,
    #[serde(flatten)]
    pub details: ReportDetails,
    pub warnings: &'a [String],
    pub notes: &'a [String],
}

#[derive(Debug, Default, Serialize)]
pub struct CentreEntry<'a> {
    pub name: Cow<'a, str>,
    pub color: String,
    pub min: f64,
    pub max: f64,
    pub integral: f64,
    pub sum: f64,
    pub growth: f64,
    pub leak: f64,
    #[serde(flatten)]
    pub details: CentreDetails,
}

impl<'a> StatsReport<'a> {
    /// `list` must be that of `range`, and is sorted by `sort`.
    pub fn new(document: &'a Document, range: Range<usize>, list: &mut CentreList, sort: SortOption) -> Self {
        let profile = &document.profile;
        let colors = ColorMap::new();
        colors.assign(profile);
        list.sort(profile, sort.into());
        let centres = (list.rows().iter())
            .map(|stats| {
                let name = profile.name(stats.centre);
                let color = colors.color(name).to_string();
                CentreEntry {
                    name: name.into(),
                    color,
                    min: stats.min,
                    max: stats.max,
                    integral: stats.integral,
                    sum: stats.sum,
                    growth: stats.growth,
                    leak: list.compute_leak_score(stats.centre),
                    details: CentreDetails::default(),
                }
            })
            .collect();
        let totals = profile.totals(range.clone());
        Self {
            sort,
            format: document.format,
            title: &profile.meta.title,
            x_unit: profile.meta.x_unit.name(),
            y_unit: profile.meta.y_unit.name(),
            samples: totals.samples,
            estimated_samples: (!profile.estimated_ranges().is_empty())
                .then(|| range.clone().filter(|&index| profile.is_estimated(index)).count()),
            from: profile.samples(range.clone()).next().map(|sample| sample.x),
            to: profile.samples(range).next_back().map(|sample| sample.x),
            max_total: totals.max_total,
            min_total: totals.min_total,
            integral: totals.integral,
            sum: totals.sum,
            centres,
            details: ReportDetails::default(),
            warnings: &document.warnings,
            notes: &document.notes,
        }
    }
}

/// The additional fields of the report.
#[derive(Debug, Default, Serialize)]
pub struct ReportDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<RunEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_path: Option<HotPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotation: Option<Annotation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<FunctionCalls>,
    /// Formats the costs of a profile with stacks.
    #[serde(skip)]
    pub scale: Option<CostScale>,
    /// Whether the samples are separate runs, whose sum is meaningless, rather than the dumps of one.
    #[serde(skip)]
    pub has_separate_runs: bool,
}

#[derive(Debug, Serialize)]
pub struct RunEntry {
    pub name: String,
    pub total: f64,
}

/// The additional fields of a centre.
#[derive(Debug, Default, Serialize)]
pub struct CentreDetails {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inclusive: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inclusive_is_upper_bound: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<f64>,
    /// In nanoseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub off_cpu: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_run: Vec<f64>,
    /// The run index and cost of each run that has the centre.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_run_sparse: Vec<(usize, f64)>,
}

impl CentreDetails {
    pub fn get_run_cost(&self, run_index: usize) -> f64 {
        let find_sparse =
            || Some(self.by_run_sparse[self.by_run_sparse.binary_search_by_key(&run_index, |run| run.0).ok()?].1);
        self.by_run.get(run_index).copied().or_else(find_sparse).unwrap_or(0.0)
    }
}

impl ReportDetails {
    /// Whether it has a table about particular functions, which replaces that of all centres.
    pub fn has_function_tables(&self) -> bool {
        self.hot_path.is_some() || self.annotation.is_some() || self.calls.is_some()
    }
}
