//! Call stacks and caller-callee pairs, and queries on them.
//!
//! A reader of a format with call data stores every call path and metric in [`Stacks`]. A
//! [`Selection`] derives a profile from them in one pass, so changing the entry function or the
//! grouping does not read the file again.
//!
//! ```
//! use costgraph_core::{formats::{self, Document}, stacks::Selection};
//!
//! let mut document = Document::default();
//! document.read(&b"main;parse;lex 7\nmain;emit;lex 2\nmain;parse 1\n"[..], &mut *formats::reader())?;
//! document.select(&Selection { entry: Some("parse".into()), ..Selection::default() })?;
//! assert_eq!(document.profile.totals(0..1).sum, 8.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aggregator;
mod annotation;
mod breakdown;
mod call_graph;
mod calls;
mod cost_scale;
mod cost_sums;
mod cost_table;
mod demangle;
mod error;
mod flame;
mod frames;
mod grouping;
mod hot_path;
mod merge;
mod name_filter;
mod navigation;
mod pairs;
mod paths;
mod resolved;
mod selection;
mod slices;
mod source_directory;
mod tree;

use std::sync::Arc;

pub use annotation::{Annotation, Listing, SourceLine};
pub use breakdown::{Breakdown, BreakdownRow};
pub use calls::{CallCost, FunctionCalls};
pub use cost_scale::CostScale;
pub use cost_table::{CostRow, CostTable};
pub use demangle::demangle;
pub use error::{MAX_DEPTH, MAX_PATHS, SelectError};
pub use flame::SelectedStacks;
pub use hot_path::{HotPath, HotPathStep};
pub use navigation::build_library_pattern;
pub use selection::{Clock, Group, Selection};
pub use source_directory::SourceDirectory;
pub(crate) use {
    aggregator::SampleAggregator,
    error::StackLimitError,
    frames::{Frame, FrameId, FrameTable, StringId},
    merge::{RunStacks, merge_stacks},
    name_filter::NameFilter,
    pairs::{CostKind, Pairs, Site, Vertex},
    paths::{PathCopier, PathError},
    slices::{CostSlice, Costs, Presence, SliceList},
    tree::CallTree,
};

use crate::{Generation, Kind, Unit};

/// The maximum number of metrics in one profile.
pub const MAX_METRICS: usize = 256;

/// The typical memory of an entry in a table of strings, frames, nodes or sites, with its hash index and spare capacity.
const INTERNED_ENTRY_BYTES: usize = 48;

/// A quantity that a profiler measured, such as instructions, cache misses or bytes in use.
#[derive(Clone, Debug, PartialEq)]
pub struct StackMetric {
    /// The name in the file.
    pub name: String,
    /// The unit of its costs.
    pub unit: Unit,
    /// Stored costs are divided by this to convert them to `unit`.
    pub(crate) divisor: f64,
    pub(crate) role: MetricRole,
    /// What its samples measure, if the metrics of the profile can differ in that.
    pub(crate) kind: Option<Kind>,
    /// In a trend, whether a run's column is its peak rather than its sum.
    pub(crate) has_run_peaks: bool,
    /// A warning that is shown whenever this metric is selected.
    pub(crate) warning: Option<String>,
}

impl StackMetric {
    pub(crate) fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self {
            name: name.into(),
            unit,
            divisor: 1.0,
            role: MetricRole::Cost,
            kind: None,
            has_run_peaks: false,
            warning: None,
        }
    }

    /// Fails if `count` exceeds [`MAX_METRICS`].
    pub(crate) fn check_count(count: usize) -> Result<(), StackLimitError> {
        if count <= MAX_METRICS { Ok(()) } else { Err(StackLimitError::Metrics) }
    }

    /// The call count of each function.
    pub(crate) fn calls() -> Self {
        Self { role: MetricRole::Calls, ..Self::new("calls", Unit::Named("calls".into())) }
    }
}

/// How a metric's values are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MetricRole {
    Cost,
    /// Timer ticks, which a [`Clock`] converts to seconds.
    Ticks,
    /// Call counts, which belong to the callee and are not included in its callers.
    Calls,
    /// Time spent waiting.
    OffCpu,
}

/// The call data that a format provides.
#[derive(Clone, Debug)]
pub(crate) enum CallData {
    Tree(CallTree),
    Pairs(Pairs),
}

/// The call paths of a profile, and their costs in every sample and metric. Clones share the data.
#[derive(Clone, Debug)]
pub struct Stacks {
    pub(crate) frames: Arc<FrameTable>,
    pub(crate) shape: Arc<CallData>,
    pub(crate) metrics: Vec<StackMetric>,
    pub(crate) default_metric: usize,
    pub(crate) slices: SliceList,
    /// Changes when the costs of existing slices do.
    pub(crate) revision: Generation,
    /// Whether the default selection uses the reader's own centre names instead of function names.
    pub(crate) has_reader_named_centres: bool,
    /// Whether the metrics without a kind of their own are levels, or the runs of a trend.
    pub(crate) reports_means: bool,
    /// Whether slices that share an x are the samples of one run, of which only the peak counts.
    pub(crate) is_trend: bool,
    /// Identifies a callgrind dump.
    pub(crate) dump: Option<DumpId>,
}

/// The process ID and part number of a callgrind dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DumpId {
    pub process_id: u64,
    pub part: u64,
}

impl Stacks {
    pub(crate) fn new(frames: FrameTable, shape: CallData, metrics: Vec<StackMetric>) -> Self {
        Self {
            frames: Arc::new(frames),
            shape: Arc::new(shape),
            metrics,
            default_metric: 0,
            slices: SliceList::default(),
            revision: Generation::new(),
            has_reader_named_centres: false,
            dump: None,
            reports_means: false,
            is_trend: false,
        }
    }

    /// All metrics of the profile.
    pub fn metrics(&self) -> &[StackMetric] {
        &self.metrics
    }

    /// The metric that is used when a selection names none.
    pub fn default_metric(&self) -> &StackMetric {
        &self.metrics[self.default_metric]
    }

    /// Whether complete stacks are known. If not, there are only caller-callee pairs, and costs beneath an
    /// entry or a split are estimates.
    pub fn has_full_stacks(&self) -> bool {
        matches!(*self.shape, CallData::Tree(_))
    }

    /// Whether any function is recorded as calling another, so that a flame graph has more than one row.
    pub fn has_calls(&self) -> bool {
        match &*self.shape {
            CallData::Tree(tree) => tree.has_calls,
            CallData::Pairs(pairs) => pairs.has_calls(),
        }
    }

    /// Whether any frame has a line number, so that source can be [annotated](Self::annotate).
    pub fn has_line_numbers(&self) -> bool {
        self.frames.iter().any(|frame| frame.line != 0)
    }

    /// Whether costs are timer ticks, so that a selection's [`Clock`] applies.
    pub fn has_ticks(&self) -> bool {
        self.find_metric_by_role(MetricRole::Ticks).is_some()
    }

    /// Whether the centres that `selection` produces are the rows of its [`Breakdown`]. The callees of a
    /// split and GHC's own bands are not.
    pub fn are_rows_centres(&self, selection: &Selection) -> bool {
        selection.split.is_empty()
            && selection.group != Some(Group::Module)
            && selection.group_label.is_none()
            && !(self.has_reader_named_centres && selection.preserves_centres())
    }

    /// The sorted file names of the libraries and executables in the profile.
    pub fn libraries(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.frames.iter_distinct(|frame| frame.library).map(frames::extract_file_name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// See [`Document::estimate_memory_bytes`](crate::formats::Document::estimate_memory_bytes).
    pub(crate) fn estimate_memory_bytes(&self) -> usize {
        let entry_count = match &*self.shape {
            CallData::Tree(tree) => tree.node_count(),
            CallData::Pairs(pairs) => pairs.vertices.len() + pairs.sites.len(),
        };
        let lists = self.slices.iter().flat_map(|slice| slice.costs.iter());
        let cost_bytes: usize =
            lists.map(|costs| INTERNED_ENTRY_BYTES + size_of::<(u32, f64)>() * costs.capacity()).sum();
        self.frames.estimate_memory_bytes() + INTERNED_ENTRY_BYTES * entry_count + cost_bytes
    }

    pub(crate) fn slices_mut(&mut self) -> &mut SliceList {
        &mut self.slices
    }

    /// Whether a sum of `metric` over samples is meaningless, as for levels and for the runs of a trend.
    pub(crate) fn reports_means(&self, metric: usize) -> bool {
        self.metrics[metric].kind.map_or(self.reports_means, |kind| kind == Kind::Levels)
    }

    /// The frames and the call data, copied first if a clone shares them.
    pub(crate) fn call_data_mut(&mut self) -> (&mut FrameTable, &mut CallData) {
        (Arc::make_mut(&mut self.frames), Arc::make_mut(&mut self.shape))
    }

    fn find_metric_by_role(&self, role: MetricRole) -> Option<usize> {
        self.metrics.iter().position(|metric| metric.role == role)
    }
}

/// Sums costs by index, in time proportional to the number of indices that occur.
#[derive(Debug, Default)]
pub(crate) struct CostAccumulator {
    costs: Costs,
    /// For each index, its position in `costs` plus 1, or 0 if it is absent.
    positions: Vec<u32>,
}

impl CostAccumulator {
    #[inline]
    pub fn add(&mut self, index: u32, cost: f64) {
        if index as usize >= self.positions.len() {
            self.positions.resize(index as usize + 1, 0);
        }
        match &mut self.positions[index as usize] {
            position @ 0 => {
                self.costs.push((index, cost));
                *position = self.costs.len() as u32;
            }
            position => self.costs[*position as usize - 1].1 += cost,
        }
    }

    /// Returns the sums in order of first occurrence, and resets the accumulator.
    pub fn take(&mut self) -> Costs {
        self.costs.iter().for_each(|&(index, _)| self.positions[index as usize] = 0);
        // The clone has no excess capacity, and `self.costs` keeps its allocation.
        let sums = self.costs.clone();
        self.costs.clear();
        sums
    }
}
