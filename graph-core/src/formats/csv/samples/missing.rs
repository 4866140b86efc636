//! Gaps, empty cells and unaligned series. They depend on the order of x, so they are applied to the sorted samples.

use crate::{CentreId, Profile, PushError, formats::MissingCells};

/// Counts how often each series of a long table skips an x that another series has.
pub(super) struct AlignmentCheck {
    /// By centre index.
    series: Vec<SeriesSteps>,
}

#[derive(Clone, Copy, Default)]
struct SeriesSteps {
    last_x_index: Option<usize>,
    step_count: usize,
    skip_count: usize,
}

impl AlignmentCheck {
    /// A single skip is more likely a cost of 0 that was left out.
    const MIN_SKIP_COUNT: usize = 2;

    pub fn new(centre_index_bound: usize) -> Self {
        Self { series: vec![SeriesSteps::default(); centre_index_bound] }
    }

    /// Records a row of `centre` at the distinct x with the index `x_index`, which must not decrease.
    #[inline]
    pub fn add_row(&mut self, centre: CentreId, x_index: usize) {
        let series = &mut self.series[centre.index()];
        let step = x_index - series.last_x_index.replace(x_index).unwrap_or(x_index);
        series.step_count += usize::from(step > 0);
        series.skip_count += usize::from(step > 1);
    }

    /// Whether at least half of the series skip an x in most of their steps.
    pub fn is_unaligned(&self) -> bool {
        let skipping = || self.series.iter().filter(|series| 2 * series.skip_count > series.step_count);
        2 * skipping().count() >= self.series.iter().filter(|series| series.step_count > 0).count()
            && skipping().map(|series| series.skip_count).sum::<usize>() >= Self::MIN_SKIP_COUNT
    }
}

/// Treats each cost of `profile` as a reading, which holds until the next one of its centre.
pub(super) fn align_series(profile: &mut Profile) -> Result<(), PushError> {
    let rows = &profile.clone();
    profile.clear_samples();
    let samples = rows.samples(rows.indices());
    profile.push_complete_series(
        samples.flat_map(|sample| sample.iter().map(move |(centre, cost)| (rows.name(centre), sample.x, cost))),
    )
}

/// Declares a gap at each of `gap_xs`, and applies `missing` to the centres that a sample does not list.
pub(super) fn apply_missing(profile: &mut Profile, gap_xs: &mut [f64], missing: MissingCells) -> Result<(), PushError> {
    if gap_xs.is_empty() && missing == MissingCells::Zero {
        return Ok(());
    }
    gap_xs.sort_by(f64::total_cmp);
    let (rows, mut gap_xs) = (profile.clone(), &*gap_xs);
    profile.clear_samples();
    let (mut levels, mut follows_incomplete_row) = (vec![None; rows.centre_index_bound()], false);
    for sample in rows.samples(rows.indices()) {
        let gap_count = gap_xs.iter().take_while(|&&x| x < sample.x).count();
        gap_xs = &gap_xs[gap_count..];
        let is_incomplete = missing == MissingCells::Gap && sample.len() < rows.centre_count();
        if gap_count > 0 || is_incomplete || follows_incomplete_row {
            profile.push_gap();
        }
        follows_incomplete_row = is_incomplete;
        if missing == MissingCells::Hold {
            sample.iter().for_each(|entry| levels[entry.0.index()] = Some(entry));
            profile.push_ids(sample.x, levels.iter().flatten().copied())?;
        } else {
            profile.push_ids(sample.x, sample.iter())?;
        }
    }
    rows.markers(f64::MIN, f64::MAX).try_for_each(|marker| profile.mark(marker.x, &marker.text))
}
