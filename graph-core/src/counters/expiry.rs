//! Forgetting gauges and sets that are no longer written to.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{Interval, Retention};

/// A level holds until it is changed, so this many idle ones per metric are kept whatever their age.
const MAX_IDLE_LEVELS: usize = 1024;

/// Removes the entries that were last updated before the history that `retention` keeps at `slice_end`, apart
/// from the newest [`MAX_IDLE_LEVELS`]. Returns the removed values.
pub(super) fn remove_idle_levels<T>(
    levels: &mut HashMap<Arc<str>, T>,
    get_update_time: impl Fn(&T) -> f64,
    retention: Retention,
    Interval { from: slice_start, to: slice_end }: Interval,
) -> Vec<T> {
    let history_start = match retention {
        Retention::Span(span) => slice_end - span,
        Retention::Samples(count) => slice_end - count as f64 * (slice_end - slice_start),
        Retention::All => return Vec::new(),
    };
    let mut idle_times: Vec<_> = levels.values().map(&get_update_time).filter(|&time| time < history_start).collect();
    if idle_times.len() <= MAX_IDLE_LEVELS {
        return Vec::new();
    }
    let newest_removed = *idle_times.select_nth_unstable_by(MAX_IDLE_LEVELS, |a, b| b.total_cmp(a)).1;
    levels.extract_if(|_, level| get_update_time(level) <= newest_removed).map(|(_, level)| level).collect()
}
