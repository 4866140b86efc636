//! Reduces each run of a trend to one column.

use std::sync::OnceLock;

use crate::{
    Profile, PushError, Sample,
    analysis::{Statistic, compute_conversion_factor},
    counters::Metric,
};

/// The candidates for each run's column in one metric of a trend. Which of them is the column depends on the selection.
#[derive(Debug, Default)]
pub(crate) struct TrendSamples {
    /// `None` for the default metric.
    pub counter_metric: Option<Metric>,
    /// The trend's metadata. It has the candidates too if they come from stacks, and `runs` is then empty.
    pub base: Profile,
    /// The samples of each run, and how they become its column.
    pub runs: Vec<(Profile, Statistic)>,
    /// Runs can have millions of samples, and only a selection needs more than their peaks, so this is set on first use.
    pub combined: OnceLock<Result<Profile, PushError>>,
}

impl TrendSamples {
    /// Returns all candidates, with the run's index as x.
    pub fn get_or_combine(&self) -> Result<&Profile, PushError> {
        self.combined.get_or_init(|| self.combine_runs(false)).as_ref().map_err(Clone::clone)
    }

    /// Computes the columns for the default selection.
    pub fn compute_columns(&self) -> Result<Profile, PushError> {
        select_run_peaks(&self.combine_runs(true)?, false)
    }

    /// If `is_peak_only`, each of `runs` has one candidate.
    fn combine_runs(&self, is_peak_only: bool) -> Result<Profile, PushError> {
        let mut combined = self.base.clone();
        for (x, (profile, statistic)) in self.runs.iter().enumerate() {
            let factor = compute_conversion_factor(&profile.meta.y_unit, &combined.meta.y_unit);
            let convert = |(centre, cost): (_, f64)| (profile.name(centre), factor * cost);
            let samples = profile.samples(profile.indices());
            if *statistic != Statistic::Peak || profile.is_empty() {
                combined.push(x as f64, samples.flat_map(|sample| sample.iter()).map(convert))?;
            } else if is_peak_only && let Some(peak) = find_peak(profile.samples(profile.indices())) {
                combined.push(x as f64, peak.iter().map(convert))?;
            } else {
                // Each name is looked up once, rather than once for each sample.
                let (mut targets, mut costs) = (vec![None; profile.centre_index_bound()], Vec::new());
                for (index, sample) in profile.indices().zip(samples) {
                    for (centre, cost) in sample.iter() {
                        let target = match &mut targets[centre.index()] {
                            Some(target) => *target,
                            unknown => *unknown.insert(combined.intern(profile.name(centre))?),
                        };
                        costs.push((target, factor * cost));
                    }
                    combined.push_ids(x as f64, costs.drain(..))?;
                    if profile.is_estimated(index) {
                        combined.mark_estimated(combined.indices().end - 1);
                    }
                }
            }
        }
        Ok(combined)
    }
}

/// The earliest of `samples` with the largest sum of positive costs and, among those, the least sum of negative
/// ones.
fn find_peak<'a>(samples: impl Iterator<Item = Sample<'a>>) -> Option<Sample<'a>> {
    let get_rank = |sample: Sample<'_>| (sample.total, -sample.negative_total);
    samples.reduce(|peak, sample| if get_rank(sample) > get_rank(peak) { sample } else { peak })
}

/// For each distinct x of `samples`, the [peak](find_peak). The total of an estimated sample is measured, but a part
/// of it is not, so such a sample is no candidate if `is_filtered`.
pub(super) fn select_run_peaks(samples: &Profile, is_filtered: bool) -> Result<Profile, PushError> {
    let mut peaks = Profile::new();
    peaks.copy_metadata(samples, |_| true);
    peaks.clear_estimated_ranges();
    let mut start = samples.indices().start;
    while let Some(first) = samples.sample(start) {
        let run = samples.range(first.x, first.x);
        start = run.end;
        let candidates =
            run.clone().zip(samples.samples(run)).filter(|&(index, _)| !(is_filtered && samples.is_estimated(index)));
        let peak = find_peak(candidates.map(|(_, sample)| sample)).unwrap_or(first);
        peaks.push(peak.x, peak.iter().map(|(centre, cost)| (samples.name(centre), cost)))?;
    }
    let (noun, plural) = (if peaks.has_run_peaks { "peak" } else { "total" }, if peaks.len() == 1 { "" } else { "s" });
    peaks.meta.subtitle = format!("{noun}{plural} of {} run{plural}", peaks.len());
    Ok(peaks)
}
