//! Histories: documents that are collected from repeated polls, with their stacks and every metric.
//!
//! A history is a [`Stacks`] whose slices are appended in order of x. Each metric has its own kind, and is absent
//! from some slices: an amount belongs to the start of its interval, and a level to the instant of its poll.

mod writer;

#[cfg(feature = "live")]
pub(crate) use writer::HistoryCursor;
pub use writer::save_history;
pub(crate) use writer::{SIGNATURE, VERSION};

use crate::{
    Generation, Kind, Profile, Unit,
    stacks::{
        CallData, CallTree, CostSlice, FrameTable, PathCopier, PathError, SampleAggregator, SelectError, Selection,
        StackMetric, Stacks,
    },
};

/// The maximum number of metrics in a history.
pub const MAX_HISTORY_METRICS: usize = 4096;

/// A tree of up to this many nodes is never compacted.
const MIN_COMPACTED_NODES: usize = 1024;

/// Creates the stacks of a history with no metrics. They must get one before anything else reads them.
pub(crate) fn create_empty_stacks() -> Stacks {
    Stacks::new(FrameTable::default(), CallData::Tree(CallTree::default()), Vec::new())
}

pub(crate) fn create_metric(name: impl Into<String>, unit: Unit, kind: Kind) -> StackMetric {
    StackMetric { kind: Some(kind), ..StackMetric::new(name, unit) }
}

/// Appends slices to a history, and applies its profile's retention to the stacks.
#[derive(Debug, Default)]
pub(crate) struct HistoryAppender {
    aggregator: Option<SampleAggregator>,
    /// An empty sample for each x. Retention goes by it, since the default metric can be missing for long.
    timeline: Profile,
    /// The number of nodes that the last compaction left.
    compacted_node_count: usize,
}

impl HistoryAppender {
    /// Appends `slice`, whose x must not be less than that of the previous one.
    pub fn push_slice(
        &mut self,
        slice: CostSlice,
        stacks: &mut Stacks,
        profile: &mut Profile,
    ) -> Result<(), SelectError> {
        if self.timeline.retention() != profile.retention() {
            self.timeline.set_retention(profile.retention());
        }
        if self.timeline.last().is_none_or(|last| last.x != slice.x) {
            self.timeline.push_ids(slice.x, [])?;
        }
        stacks.slices_mut().push_back(slice);
        let aggregator = match &mut self.aggregator {
            Some(aggregator) => aggregator,
            none => none.insert(SampleAggregator::new(stacks, &Selection::default())?),
        };
        aggregator.push_new_samples(stacks, profile)?;
        // The profile drops its blocks at other moments than the timeline, so it can reach further back.
        let get_start = |profile: &Profile| profile.extent().map(|(start, _)| start);
        if let Some(start) = get_start(&self.timeline) {
            let is_current = |profile: &&Profile| profile.extent().is_some_and(|(_, end)| end >= start);
            let profile_start = Some(&*profile).filter(is_current).and_then(get_start);
            stacks.slices_mut().drop_before(profile_start.unwrap_or(start).min(start));
        }
        Ok(())
    }

    /// Removes the paths that only dropped slices used, once the tree has doubled. Returns whether it did, which
    /// changes the ID of every node.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub fn compact_if_due(&mut self, stacks: &mut Stacks) -> Result<bool, PathError> {
        let count_nodes = |stacks: &Stacks| stacks.tree().map_or(0, CallTree::node_count);
        if stacks.slices.indices().start == 0
            || count_nodes(stacks) <= MIN_COMPACTED_NODES.max(2 * self.compacted_node_count)
        {
            return Ok(false);
        }
        let (mut compacted, mut copier, mut slices) =
            (create_empty_stacks(), PathCopier::new(stacks), stacks.slices.clone());
        let mut result = Ok(());
        slices.remap_keys(|node| {
            copier.copy_path(node, &mut compacted).map_err(|error| result = Err(error)).unwrap_or(0)
        });
        result?;
        (stacks.frames, stacks.shape, stacks.slices) = (compacted.frames, compacted.shape, slices);
        (stacks.revision, self.compacted_node_count) = (Generation::new(), count_nodes(stacks));
        self.aggregator.iter_mut().for_each(SampleAggregator::forget_paths);
        Ok(true)
    }
}
