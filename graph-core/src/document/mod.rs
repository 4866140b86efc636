//! Operations on a [`Document`](crate::formats::Document): selections, comparisons and trends.
//!
//! ```text
//! Document --> stacks or counter metric --> name filter --> peak of each run --> folding --> Profile
//!                                                           (trends only)
//! ```

mod comparison;
mod counters;
mod filtering;
mod flame;
mod folding;
pub(crate) mod history;
mod memory;
mod metrics;
pub(crate) mod model;
mod peaks;
mod pipeline;
mod run_order;
mod selected;
mod trend;

pub use comparison::RunComparer;
pub use flame::FlameComparer;
pub use history::{MAX_HISTORY_METRICS, save_history};
pub use metrics::{RunCompareError, align_selections};
pub use run_order::{name_runs, shorten_run_paths};
pub use selected::SelectedProfile;
pub use trend::{Trend, TrendBuilder, TrendError};
