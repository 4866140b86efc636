//! Separates measured samples from estimated ones.

use std::ops::Range;

use crate::{Profile, Retention};

/// The centres whose costs are measured even in an estimated sample, as Massif's overhead and stack
/// sizes are. Their peaks are taken from all samples.
pub(crate) const ALWAYS_MEASURED_CENTRES: [&str; 2] = ["(heap overhead)", "(stacks)"];

/// A copy of the measured samples in `range`, with the same centre IDs as `profile`. `None` if all of
/// them are measured, or none is.
///
/// This scans the range, unlike other queries. Only Massif has estimates, and at most 1,000 snapshots.
pub(crate) fn copy_measured_samples(profile: &Profile, range: Range<usize>) -> Option<Profile> {
    if profile.estimated_ranges().is_empty() {
        return None;
    }
    let mut measured = profile.clone().with_retention(Retention::All);
    measured.clear_samples();
    let indices = range.start.max(profile.indices().start)..range.end.min(profile.indices().end);
    for sample in
        indices.clone().filter(|&index| !profile.is_estimated(index)).filter_map(|index| profile.sample(index))
    {
        measured.push_ids(sample.x, sample.iter()).ok()?;
    }
    (1..indices.len()).contains(&measured.len()).then_some(measured)
}
