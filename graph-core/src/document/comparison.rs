//! Compares the documents of two runs.

use super::{
    RunCompareError, SelectedProfile, align_selections, folding::fold_runs, metrics::get_default_metric,
    model::Document,
};
use crate::{
    Kind, Profile, Span,
    analysis::{Comparison, Statistic, copy_measured_samples},
    stacks::Selection,
};

/// Compares two runs with one metric, one statistic and one folding. It keeps the selected profiles,
/// so that comparing growing runs again is incremental.
#[derive(Debug, Default)]
pub struct RunComparer {
    selected: [SelectedProfile; 2],
    metric: Option<String>,
}

impl RunComparer {
    /// Compares the samples in `span` of the earlier and the later of `runs`, after
    /// [aligning](align_selections) their selections. `statistic` defaults to the sum for amounts and
    /// for the dumps of a run, and to the peak for everything else.
    pub fn compare(
        &mut self,
        runs: [(&Document, &Selection); 2],
        span: &Span,
        statistic: Option<Statistic>,
    ) -> Result<Comparison, RunCompareError> {
        let selections = align_selections(&runs)?;
        let documents = runs.map(|(document, _)| document);
        self.metric = selections[0].metric.clone().or_else(|| get_default_metric(documents[0]).map(String::from));
        for (run_index, selected) in self.selected.iter_mut().enumerate() {
            selected.set_selection(&Selection { fold: None, ..selections[run_index].clone() });
            selected.update(documents[run_index]).map_err(|error| RunCompareError::Select { run_index, error })?;
        }
        let profiles = [0, 1].map(|index| self.selected[index].profile(documents[index]));
        let statistic = statistic.unwrap_or_else(|| choose_statistic(documents, profiles));

        let folded = selections.iter().find_map(|selection| selection.fold).map(|share| fold_runs(profiles, share));
        let profiles = folded.as_ref().map_or(profiles, <[_; 2]>::each_ref);

        // The total of an estimated sample is measured, but a filtered part of it is not.
        let measured = [0, 1].map(|index| {
            let is_filtered = selections[index].filters_costs();
            is_filtered.then(|| copy_measured_samples(profiles[index], span.samples(profiles[index]))).flatten()
        });
        let [before, after] = [0, 1].map(|index| match &measured[index] {
            Some(measured) => (measured, measured.indices()),
            None => (profiles[index], span.samples(profiles[index])),
        });
        Ok(Comparison::from_ranges(before, after, statistic)?)
    }

    /// The metric of the last comparison, if the first run's format has named metrics.
    pub fn metric(&self) -> Option<&str> {
        self.metric.as_deref()
    }

    /// The selected profiles of the last comparison, before folding.
    pub fn selected(&self) -> &[SelectedProfile; 2] {
        &self.selected
    }
}

pub(super) fn choose_statistic(documents: [&Document; 2], [before, after]: [&Profile; 2]) -> Statistic {
    // The columns of a trend or of a labelled table are separate runs, so their sum is meaningless.
    let has_dumps = documents.iter().any(|document| document.stacks.is_some() && !document.is_trend());
    if before.meta.kind == Kind::Runs && after.meta.kind == Kind::Runs && !has_dumps {
        return Statistic::Peak;
    }
    Statistic::default_for(before, after)
}
