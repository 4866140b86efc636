//! The stages that apply a selection. They see only the parts of a document that they read.

use super::{
    filtering::NameFilterStage,
    folding::FoldingStage,
    peaks::{TrendSamples, select_run_peaks},
};
use crate::{
    Generation, Profile,
    counters::{CounterStore, Metric},
    stacks::{SampleAggregator, SelectError, Selection, Stacks},
};

/// The parts of a document that a selection applies to.
#[derive(Clone, Copy)]
pub(super) struct PipelineInput<'a> {
    pub profile: &'a Profile,
    pub format: &'static str,
    pub stacks: Option<&'a Stacks>,
    pub counters: Option<&'a CounterStore>,
    pub trend_samples: &'a [TrendSamples],
    /// The warnings about `profile`.
    pub selection_warnings: &'a [String],
}

impl<'a> PipelineInput<'a> {
    /// The metric that `selection` names, if there are counters and the selection needs no stacks.
    pub fn find_counter_metric(self, selection: &Selection) -> Result<Option<Metric>, SelectError> {
        let has_counters = self.counters.is_some() || self.trend_samples.len() > 1;
        let Some(name) = selection.metric.as_ref().filter(|_| has_counters) else { return Ok(None) };
        let metric = Metric::from_name(name).ok_or_else(|| SelectError::UnknownMetric {
            name: name.clone(),
            available: Metric::ALL.map(|metric| metric.name().into()).into(),
        })?;
        Ok(Selection { metric: None, ..selection.clone() }.preserves_centres().then_some(metric))
    }

    fn find_counter_profile(self, selection: &Selection) -> Result<Option<&'a Profile>, SelectError> {
        let Some(metric) = self.find_counter_metric(selection)? else { return Ok(None) };
        if let Some(store) = self.counters {
            return Ok(Some(store.profile(metric, self.profile)));
        }
        let samples = (self.trend_samples.iter().find(|samples| samples.counter_metric == Some(metric)))
            .ok_or(SelectError::Unsupported("no run has counters of this metric, or the runs' units differ"))?;
        Ok(Some(samples.get_or_combine()?))
    }
}

/// A selection, with the incremental state of its stages.
#[derive(Debug, Default)]
pub(super) struct Pipeline {
    pub selection: Selection,
    /// The generation of the document's profile and the revision of its stacks, at the last update. The stages
    /// follow all other changes incrementally.
    source_generations: Option<(Generation, Option<Generation>)>,
    // The stages, in order. Each is `None` if the selection does not need it.
    aggregation: Option<(SampleAggregator, Profile)>,
    name_filter: Option<NameFilterStage>,
    run_peaks: Option<Profile>,
    folding: Option<FoldingStage>,
}

impl Pipeline {
    pub fn new(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    /// Processes what `input` has gained since the last call, and returns the selected profile.
    pub fn update<'a>(&'a mut self, input: PipelineInput<'a>) -> Result<&'a Profile, SelectError> {
        let generations = (input.profile.generation(), input.stacks.map(|stacks| stacks.revision));
        if self.source_generations.replace(generations) != Some(generations) {
            (self.aggregation, self.name_filter, self.run_peaks, self.folding) = (None, None, None, None);
        }
        let selection = &self.selection;
        let changes_costs = !selection.preserves_centres() || NameFilterStage::is_needed(selection);
        let trend_samples = input.trend_samples.first().filter(|_| changes_costs);
        let mut profile = trend_samples.map_or(Ok(input.profile), TrendSamples::get_or_combine)?;
        if let Some(counter_profile) = input.find_counter_profile(selection)? {
            profile = counter_profile;
        } else if !selection.preserves_centres() {
            let stacks = input.stacks.ok_or(SelectError::NoStacks { format: input.format })?;
            let (aggregator, aggregated) = match &mut self.aggregation {
                Some(stage) => stage,
                stage => stage.insert((SampleAggregator::new(stacks, selection)?, Profile::new())),
            };
            aggregated.copy_metadata(profile, |_| true);
            aggregator.push_new_samples(stacks, aggregated)?;
            profile = aggregated;
        }
        if NameFilterStage::is_needed(selection) || (selection.filters_stacks() && !profile.lines().is_empty()) {
            profile = match &mut self.name_filter {
                Some(stage) => stage.update(profile),
                stage => stage.insert(NameFilterStage::new(selection)?).update(profile),
            };
        }
        if trend_samples.is_some() {
            profile = match &mut self.run_peaks {
                Some(peaks) => peaks,
                peaks => peaks.insert(select_run_peaks(profile, selection.filters_costs())?),
            };
        }
        if let Some(share) = selection.fold.filter(|_| !profile.is_loading()) {
            profile = self.folding.get_or_insert_default().update(profile, share);
        }
        Ok(profile)
    }

    /// The profile as of the last [`update`](Self::update) with `input`.
    pub fn profile<'a>(&'a self, input: PipelineInput<'a>) -> &'a Profile {
        (self.folding.as_ref().map(|stage| stage.derived.profile()))
            .or(self.run_peaks.as_ref())
            .or(self.name_filter.as_ref().map(|stage| stage.derived.profile()))
            .or(self.aggregation.as_ref().map(|(_, profile)| profile))
            .or_else(|| input.find_counter_profile(&self.selection).ok().flatten())
            .unwrap_or(input.profile)
    }

    /// The warnings about this selection.
    pub fn collect_warnings(&self, input: PipelineInput<'_>) -> Vec<String> {
        let mut warnings = match (&self.aggregation, input.stacks) {
            (Some((aggregator, _)), Some(stacks)) => aggregator.collect_warnings(stacks),
            _ => input.selection_warnings.to_vec(),
        };
        warnings.extend(self.name_filter.as_ref().and_then(NameFilterStage::warning).map(String::from));
        warnings
    }

    /// The output of the last stage, or `None` if the document's own profile is selected.
    pub fn into_derived_profile(self) -> Option<Profile> {
        (self.folding.map(|stage| stage.derived.into_profile()))
            .or(self.run_peaks)
            .or(self.name_filter.map(|stage| stage.derived.into_profile()))
            .or(self.aggregation.map(|(_, profile)| profile))
    }
}
