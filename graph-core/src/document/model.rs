//! The result of reading an input.

use std::sync::Arc;

use super::{
    peaks::TrendSamples,
    pipeline::{Pipeline, PipelineInput},
};
use crate::{
    Kind, Profile, Span, Unit,
    counters::{self, CounterStore, Counters},
    flame::{FlameFocus, FlameTree},
    stacks::{CostSlice, Costs, SampleAggregator, SelectError, SelectedStacks, Selection, Stacks},
};

/// A profile, with its call data and the reader's diagnostics.
///
/// A clone is a cheap snapshot, as that of a [`Profile`] is: it shares the samples and the stacks. It
/// has the sizes of StatsD sets, but not their members.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The samples read so far.
    pub profile: Profile,
    /// The format's short name, such as `hp`. Empty until the format is known.
    pub format: &'static str,
    /// Problems with the input that did not stop the reader.
    pub warnings: Vec<String>,
    /// How the input was interpreted where the format leaves a choice, such as which column of a
    /// table is x. Unlike a warning, a note does not mean that the input is faulty.
    pub notes: Vec<String>,
    /// Whether the input ended inside a sample, as it does when the profiled program crashes.
    pub is_truncated: bool,
    /// Every call path and metric, if the format has them.
    pub stacks: Option<Stacks>,
    /// See [`Counters::of`](counters::Counters::of).
    pub(crate) counters: Option<Box<CounterStore>>,
    /// In a trend, the first entry is for the default metric, and any others are for counters. Empty otherwise.
    pub(crate) trend_samples: Arc<[TrendSamples]>,
    /// The entries of `warnings` that concern the selection.
    pub(crate) selection_warnings: Vec<String>,
}

// `open` and `read` need the readers, which import this module, so they are in `formats`.
impl Document {
    /// Replaces the profile as read with the one that `selection` produces. To change the selection
    /// later, or to follow a growing document, use [`SelectedProfile`](crate::document::SelectedProfile).
    pub fn select(&mut self, selection: &Selection) -> Result<(), SelectError> {
        if let Some((metric, store)) =
            self.as_pipeline_input().find_counter_metric(selection)?.zip(self.counters.as_mut())
        {
            Counters::new(store, &mut self.profile, &mut self.warnings).show(metric);
        }
        let mut pipeline = Pipeline::new(selection.clone());
        pipeline.update(self.as_pipeline_input())?;
        let selection_warnings = pipeline.collect_warnings(self.as_pipeline_input());
        self.warnings = self.input_warnings().chain(&selection_warnings).cloned().collect();
        self.selection_warnings = selection_warnings;
        if let Some(profile) = pipeline.into_derived_profile() {
            self.profile = profile;
        }
        Ok(())
    }

    /// Whether a flame graph shows more than a graph over x: the document has calls and one sample.
    pub fn prefers_flame_graph(&self) -> bool {
        let is_single = self.profile.len() == 1 && self.profile.meta.kind == Kind::Runs;
        is_single && self.stacks.as_ref().is_some_and(|stacks| stacks.has_calls())
    }

    /// The flame graph of the samples in `span`, with the document's title. To change the range later,
    /// or to follow a growing document, use [`SelectedStacks`].
    pub fn build_flame_tree(
        &self,
        selection: &Selection,
        span: Span,
        focus: &FlameFocus,
    ) -> Result<FlameTree, SelectError> {
        let (stacks, mut selected) = (self.require_stacks()?, SelectedStacks::new(selection.clone()));
        let focus = selected.resolve_focus(stacks, focus)?;
        let tree = selected.build_tree(stacks, span.bounds(&self.profile).into(), &focus)?;
        Ok(tree.with_title(&self.profile.meta.title))
    }

    /// Whether it is a heap profile in which [`Selection::my_code`] moves most of the bytes to other functions. Its
    /// default centres are then library internals. The time is proportional to the size of the stacks.
    pub fn prefers_my_code(&self) -> bool {
        let Some(stacks) = self.stacks.as_ref().filter(|_| matches!(self.format, "massif" | "heaptrack")) else {
            return false;
        };
        let compute =
            |my_code| stacks.compute_breakdown(&Selection { my_code, ..Selection::default() }, f64::MIN..=f64::MAX);
        let (Ok(all), Ok(mine)) = (compute(false), compute(true)) else { return false };
        let direct_costs: foldhash::HashMap<_, _> = all.rows.iter().map(|row| (&row.name, row.own)).collect();
        let functions = mine.rows.iter().filter(|row| row.name != Selection::RUNTIME);
        functions.map(|row| row.own - direct_costs.get(&row.name).unwrap_or(&0.0)).sum::<f64>() > all.total / 2.0
    }

    /// The warnings that concern the selection rather than the input.
    pub fn selection_warnings(&self) -> &[String] {
        &self.selection_warnings
    }

    /// The warnings that concern the input, whatever is selected.
    pub(crate) fn input_warnings(&self) -> impl Iterator<Item = &String> {
        self.warnings.iter().filter(|warning| !self.selection_warnings.contains(warning))
    }

    /// Whether it was built by a [`TrendBuilder`](crate::document::TrendBuilder).
    pub fn is_trend(&self) -> bool {
        !self.trend_samples.is_empty()
    }

    /// Whether it was collected by polling, so that [`save_history`](crate::document::save_history) applies.
    pub fn is_history(&self) -> bool {
        self.stacks.as_ref().is_some_and(|stacks| stacks.metrics.first().is_some_and(|metric| metric.kind.is_some()))
    }

    /// The stacks, or an error if the format has none.
    pub fn require_stacks(&self) -> Result<&Stacks, SelectError> {
        self.stacks.as_ref().ok_or(SelectError::NoStacks { format: self.format })
    }

    /// Like [`Counters::profile`](counters::Counters::profile), for a shared reference to the document.
    pub(crate) fn counter_profile(&self, metric: counters::Metric) -> &Profile {
        self.counters.as_ref().map_or(&self.profile, |store| store.profile(metric, &self.profile))
    }

    pub(super) fn as_pipeline_input(&self) -> PipelineInput<'_> {
        PipelineInput {
            profile: &self.profile,
            format: self.format,
            stacks: self.stacks.as_ref(),
            counters: self.counters.as_deref(),
            trend_samples: &self.trend_samples,
            selection_warnings: &self.selection_warnings,
        }
    }

    /// Stores `stacks` with one sample for each element of `runs`, which holds the costs by metric.
    pub(crate) fn set_runs(
        &mut self,
        mut stacks: Stacks,
        runs: impl IntoIterator<Item = Vec<Costs>>,
    ) -> Result<(), SelectError> {
        (self.profile.meta.kind, self.profile.meta.x_unit) = (Kind::Runs, Unit::Plain);
        *stacks.slices_mut() = (0..).zip(runs).map(|(x, costs)| CostSlice::new(f64::from(x), costs)).collect();
        self.set_stacks(stacks)
    }

    /// Stores `stacks`, and appends the samples of the default selection to the profile.
    pub(crate) fn set_stacks(&mut self, mut stacks: Stacks) -> Result<(), SelectError> {
        stacks.reports_means |= self.profile.meta.kind == Kind::Levels;
        let mut aggregator = SampleAggregator::new(&stacks, &Selection::default())?;
        aggregator.push_new_samples(&stacks, &mut self.profile)?;
        let estimated_slices = stacks.slices.iter().enumerate().filter(|(_, slice)| slice.is_estimated);
        estimated_slices.for_each(|(index, _)| self.profile.mark_estimated(index));
        self.selection_warnings = aggregator.collect_warnings(&stacks);
        self.warnings.extend_from_slice(&self.selection_warnings);
        self.stacks = Some(stacks);
        Ok(())
    }
}
