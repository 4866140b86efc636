//! The rows of the table of changes, which a job computes.

use std::sync::{Arc, Mutex, PoisonError};

use costgraph_core::{
    Span,
    analysis::{ChangeKind, Comparison},
    document::{RunCompareError, RunComparer},
};

use super::runs::{ComparedRun, RunKey};
use crate::window::{
    job::{Job, Priority},
    pane::SampleVersion,
    widgets::search::SearchQuery,
};

/// Which changes are listed.
#[derive(Clone, PartialEq)]
pub struct ChangeFilter {
    /// `None` lists every kind.
    pub kind: Option<ChangeKind>,
    pub query: SearchQuery,
    /// A centre whose position in the list is needed.
    pub scroll_target: Option<String>,
}

pub struct ChangeList {
    pub comparison: Arc<Result<Comparison, RunCompareError>>,
    /// The number of changes of each of [`ChangeKind::ALL`].
    pub counts: [usize; ChangeKind::ALL.len()],
    /// The indices of the listed centres in the comparison.
    pub shown: Vec<usize>,
    pub filter: ChangeFilter,
    /// The position in `shown` of the filter's `scroll_target`.
    pub scroll_position: Option<usize>,
    inputs: ([RunKey; 2], [SampleVersion; 2]),
}

pub struct ChangeJob {
    pub job: Job<([RunKey; 2], ChangeFilter), [SampleVersion; 2], ChangeList>,
    /// Only the worker uses it. It makes the comparison of growing runs incremental.
    comparer: Arc<Mutex<RunComparer>>,
}

impl Default for ChangeJob {
    fn default() -> Self {
        Self { job: Job::new("comparison", Priority::Low), comparer: Arc::default() }
    }
}

impl ChangeJob {
    /// Returns whether a new list has arrived.
    pub fn update(&mut self, ctx: &egui::Context, runs: [ComparedRun; 2], filter: ChangeFilter) -> bool {
        let (request, comparer) = ((runs.each_ref().map(ComparedRun::key), filter), self.comparer.clone());
        let versions = runs.each_ref().map(|run| run.snapshot.sample_version());
        self.job.update(ctx, &request, versions.clone(), move |(keys, filter), previous| {
            let inputs = (keys, versions);
            let comparison = match previous.filter(|previous| previous.inputs == inputs) {
                Some(previous) => previous.comparison.clone(),
                None => {
                    let mut comparer = comparer.lock().unwrap_or_else(PoisonError::into_inner);
                    Arc::new(comparer.compare(runs.each_ref().map(ComparedRun::inputs), &Span::All, None))
                }
            };
            let compared = comparison.as_ref().as_ref().ok();
            let counts = ChangeKind::ALL.map(|kind| compared.map_or(0, |compared| compared.count(kind)));
            let centres = compared.map_or(&[][..], |compared| &compared.centres);
            let is_listed = |&index: &usize| {
                let (name, change) = &centres[index];
                filter.kind.is_none_or(|kind| kind == change.kind()) && filter.query.matches(name)
            };
            let shown: Vec<_> = (0..centres.len()).filter(is_listed).collect();
            let scroll_position = (filter.scroll_target.as_ref())
                .and_then(|name| shown.iter().position(|&index| centres[index].0 == *name));
            ChangeList { comparison, counts, shown, filter, scroll_position, inputs }
        })
    }
}
