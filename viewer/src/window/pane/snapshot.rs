//! The immutable copy of a source that a pane's frames and jobs read.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use costgraph_core::{
    Generation, Profile,
    document::SelectedProfile,
    formats::Document,
    live::{SourceState, Status},
    stacks::Selection,
};

use super::{
    counters::{CounterSettings, CounterSnapshot},
    source::PaneSource,
};
use crate::window::job::{Job, Priority};

/// A frame waits this long for a snapshot, so that a new sample is usually drawn by the frame that it woke.
const WAIT_TIMEOUT: Duration = Duration::from_millis(1);
/// The seconds between snapshots of a backlog. After each, the reader copies what it shares and changes.
const LOADING_REFRESH_INTERVAL: f64 = 0.1;

/// Identifies the samples of a profile.
pub type SampleVersion = (Generation, Range<usize>);

/// A source at one moment, with a selection applied.
#[derive(Default)]
pub struct PaneSnapshot {
    pub document: Document,
    pub status: Status,
    pub selection: Selection,
    /// The result of applying `selection` to `document`.
    pub profile: Profile,
    /// Why `selection` cannot be applied, followed by the warnings about it and about the input.
    pub warnings: Vec<String>,
    pub counters: Option<CounterSnapshot>,
}

impl PaneSnapshot {
    fn new(state: SourceState, request: SnapshotRequest, selected: &mut SelectedProfile) -> Self {
        let SourceState { mut document, status, .. } = state;
        let counters = CounterSnapshot::new(&mut document, &status, request.counters);
        selected.set_selection(&request.selection);
        let error = selected.update(&document).err().filter(|_| !document.profile.is_empty());
        let warnings = error.iter().map(ToString::to_string).chain(selected.collect_warnings(&document)).collect();
        let profile = selected.profile(&document).clone();
        Self { document, status, selection: request.selection, profile, warnings, counters }
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.status, Status::Loading(_))
    }

    pub fn sample_version(&self) -> SampleVersion {
        (self.profile.revision(), self.profile.indices())
    }

    /// Changes when results that were computed from an earlier snapshot must be replaced at once: with a new
    /// run or selection, with the first sample, and at the end of the backlog.
    pub fn epoch(&self) -> Epoch {
        Epoch(self.profile.generation(), self.profile.is_empty(), self.is_loading())
    }
}

/// See [`PaneSnapshot::epoch`].
#[derive(Clone, Copy, PartialEq)]
pub struct Epoch(Generation, bool, bool);

#[derive(Clone, PartialEq)]
struct SnapshotRequest {
    source_id: Generation,
    selection: Selection,
    counters: CounterSettings,
}

/// Keeps a snapshot of a source up to date. Only its worker waits for the source's lock.
pub struct SnapshotLoader {
    job: Job<SnapshotRequest, u64, PaneSnapshot>,
    /// Only the worker uses it. It makes the selection of a growing source incremental.
    selected: Arc<Mutex<SelectedProfile>>,
    /// The output of `job`, once the graph has preloaded it. It is empty until the first.
    shown: Arc<PaneSnapshot>,
}

impl Default for SnapshotLoader {
    fn default() -> Self {
        Self { job: Job::new("snapshot", Priority::Normal), selected: Arc::default(), shown: Arc::default() }
    }
}

impl SnapshotLoader {
    pub fn snapshot(&self) -> &Arc<PaneSnapshot> {
        &self.shown
    }

    /// Whether a newer snapshot is waiting for the graph.
    pub fn is_preloading(&self) -> bool {
        self.job.output().is_some_and(|output| !Arc::ptr_eq(output, &self.shown))
    }

    /// Whether the snapshot is that of an earlier selection.
    pub fn is_outdated(&self) -> bool {
        self.job.is_outdated() && !self.snapshot().is_loading()
    }

    /// `preload` returns whether the graph can show a profile with no slow frame. The previous snapshot stays until then.
    pub fn update(
        &mut self,
        ctx: &egui::Context,
        source: &PaneSource,
        selection: &Selection,
        counters: CounterSettings,
        mut preload: impl FnMut(&Profile) -> bool,
    ) {
        if !self.show_output(&mut preload) {
            return;
        }
        // The first samples are not delayed, but the reader of a backlog holds its lock most of the time.
        let is_loading = self.snapshot().is_loading();
        let has_backlog = is_loading && !self.snapshot().profile.is_empty();
        self.job.refresh_interval = if has_backlog { LOADING_REFRESH_INTERVAL } else { 0.0 };
        self.job.wait_timeout = if is_loading { Duration::ZERO } else { WAIT_TIMEOUT };

        let request = SnapshotRequest { source_id: source.id(), selection: selection.clone(), counters };
        let (version, handle, selected) = (source.update_count(), source.create_handle(), self.selected.clone());
        self.job.update(ctx, &request, version, move |request, _| {
            let state = handle.edit_and_snapshot(|state| request.counters.apply(&request.selection, state));
            PaneSnapshot::new(state, request, &mut selected.lock().unwrap_or_else(PoisonError::into_inner))
        });
        self.show_output(&mut preload);
    }

    /// Replaces the snapshot with the output of the job. Returns `false` if the graph is still preloading that.
    fn show_output(&mut self, preload: impl FnOnce(&Profile) -> bool) -> bool {
        let Some(output) = self.job.output().filter(|_| self.is_preloading()) else { return true };
        let is_ready = preload(&output.profile);
        if is_ready {
            let previous = std::mem::replace(&mut self.shown, output.clone());
            self.job.drop_in_background(previous);
        }
        is_ready
    }
}
