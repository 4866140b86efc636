//! The measurements of one poll.

use crate::stacks::{Costs, Stacks};

/// How the values of a metric become costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conversion {
    /// A value is a cost.
    Direct,
    /// The increase since the previous poll is an amount.
    Difference,
    /// The increase per second since the previous poll is a level.
    Rate,
}

/// One poll's measurements.
pub(super) struct Reply {
    /// The value of `Document::format`.
    pub format: &'static str,
    /// The paths, and the metrics as the history has them. It has no slices.
    pub stacks: Stacks,
    /// By metric. Each node occurs at most once in a list.
    pub values: Vec<(Conversion, Costs)>,
    /// When the process started, in seconds since 1970.
    pub start_time: Option<f64>,
    pub warnings: Vec<String>,
}

impl Reply {
    pub const PPROF: &str = "pprof";
    pub const PROMETHEUS: &str = "prometheus";
}
