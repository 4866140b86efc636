//! Growth, leak scores, and comparisons of runs.
//!
//! Queries use the profile's index, so their time hardly depends on the number of samples.
//!
//! ```
//! use costgraph_core::{Profile, analysis::{CentreList, SortKey}};
//!
//! let mut profile = Profile::new();
//! for second in (0..600).map(f64::from) {
//!     profile.push(second, [("cache", 1e6 * second.min(200.0)), ("audit", 16.0 * second)])?;
//! }
//!
//! let mut list = CentreList::new(&profile, profile.indices());
//! list.sort(&profile, SortKey::Leak);
//! assert_eq!(profile.name(list.rows()[0].centre), "audit");
//! # Ok::<(), costgraph_core::PushError>(())
//! ```

mod across_runs;
mod comparison;
mod downsampled;
mod error;
mod leak;
mod list;
mod measured;
mod modules;
mod short_name;
mod units;

pub use across_runs::{RunSeries, across_runs};
pub use comparison::{Change, ChangeKind, Comparison, Statistic, compute_run_totals};
pub use error::CompareError;
pub use leak::LIKELY_LEAK_SCORE;
pub use list::{CentreList, SortKey};
pub use modules::extract_module;
pub use short_name::{ShortNames, shorten_name};

#[cfg(feature = "formats")]
pub(crate) use measured::{ALWAYS_MEASURED_CENTRES, copy_measured_samples};
pub(crate) use units::{compute_conversion_factor, find_common_unit};

/// Of a least and a greatest cost, the one that is further from 0.
pub fn select_peak(min: f64, max: f64) -> f64 {
    if -min > max { min } else { max }
}
