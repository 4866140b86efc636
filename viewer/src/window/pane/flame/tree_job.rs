//! The tree of a pane's flame graph, which a job builds.

use std::{
    ops::RangeInclusive,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use costgraph_core::{
    Interval, Span,
    flame::{FlameFocus, FlameTree},
    stacks::{SelectedStacks, Selection},
};
use costgraph_render::EguiGraph;

use super::plot::TreeResult;
use crate::{
    search_query::SearchQuery,
    window::{
        job::{Job, Priority},
        pane::{
            sample_range::{find_described_range, get_described_span},
            snapshot::{Epoch, PaneSnapshot, SampleVersion},
        },
    },
};

/// A frame waits this long for a tree, so that a drag or a new sample usually changes both graphs at once.
const WAIT_TIMEOUT: Duration = Duration::from_millis(2);

#[derive(Clone, PartialEq)]
struct TreeRequest {
    epoch: Epoch,
    selection: Selection,
    span: Span,
    baseline: Option<Interval>,
    focus: FlameFocus,
    query: SearchQuery,
}

pub struct TreeOutput {
    pub tree: TreeResult,
    /// Whether the profile has line numbers, so that a function has a source to show.
    pub has_lines: bool,
    epoch: Epoch,
}

pub struct TreeJob {
    job: Job<TreeRequest, (SampleVersion, RangeInclusive<f64>), TreeOutput>,
    /// Only the worker uses it. It holds the index, and follows a growing source incrementally.
    selected: Arc<Mutex<SelectedStacks>>,
}

impl Default for TreeJob {
    fn default() -> Self {
        let mut job = Job::new("flame graph", Priority::Low);
        (job.refresh_interval, job.wait_timeout) = (0.0, WAIT_TIMEOUT);
        Self { job, selected: Arc::default() }
    }
}

impl TreeJob {
    pub fn output(&self) -> Option<&TreeOutput> {
        self.job.output().map(|output| &**output)
    }

    pub fn is_outdated(&self) -> bool {
        self.job.is_outdated()
    }

    /// Follows the range that `graph` has in view or selected.
    pub fn update(
        &mut self,
        ctx: &egui::Context,
        (snapshot, graph): (&Arc<PaneSnapshot>, &EguiGraph),
        baseline: Option<Interval>,
        (focus, query): (FlameFocus, SearchQuery),
    ) {
        let (epoch, selection, span) = (snapshot.epoch(), snapshot.selection.clone(), get_described_span(graph));
        let (request, range) = (
            TreeRequest { epoch, selection, span, baseline, focus, query },
            find_described_range(graph, &snapshot.profile),
        );
        let version = (snapshot.sample_version(), range.clone());
        let (snapshot, selected, colors) = (snapshot.clone(), self.selected.clone(), graph.style.colors.clone());
        self.job.update(ctx, &request, version, move |request, previous| {
            let has_lines = previous.filter(|previous| previous.epoch == epoch).map_or_else(
                || {
                    // The graph over time may be hidden, and then assigns no colours.
                    (!snapshot.is_loading()).then(|| colors.assign(&snapshot.profile));
                    snapshot.document.stacks.as_ref().is_some_and(|stacks| stacks.has_line_numbers())
                },
                |previous| previous.has_lines,
            );
            let tree =
                build_tree(&mut selected.lock().unwrap_or_else(PoisonError::into_inner), &snapshot, &request, range);
            TreeOutput { tree: tree.map_err(|error| error.to_string()), has_lines, epoch }
        });
    }
}

fn build_tree(
    selected: &mut SelectedStacks,
    snapshot: &PaneSnapshot,
    request: &TreeRequest,
    range: RangeInclusive<f64>,
) -> anyhow::Result<FlameTree> {
    let stacks = snapshot.document.require_stacks()?;
    selected.set_selection(&request.selection);
    let focus = selected.resolve_focus(stacks, &request.focus)?;
    let mut tree = selected.build_tree(stacks, Span::Range { from: *range.start(), to: *range.end() }, &focus)?;
    if let Some(baseline) = request.baseline {
        tree = FlameTree::compare_ranges(&selected.build_tree(stacks, baseline.into(), &focus)?, &tree)?;
    }
    Ok(request.query.mark_matches(tree))
}
