//! Which bands are drawn, and in which order. For a large profile, a change is computed in the background.

use super::{
    background::{SlicedWork, Task},
    bands::{Bands, OrderKey},
    fit::drawn_extent,
    mask::Mask,
    settings::SettingError,
};
use crate::{Profile, Span, Style, View, Visibility, columns::MIN_TREE_CENTRES};

/// Reading this many costs takes a few milliseconds. More are read in the background.
const MAX_COSTS_PER_SLICE: usize = 1 << 20;
/// Sorting and colouring a centre takes about as long as reading this many costs.
const COSTS_PER_CENTRE: usize = 64;

/// The band order and the mask that are drawn, and the tasks that compute their replacements.
#[derive(Debug, Default)]
pub(super) struct Arrangement {
    pub bands: Bands,
    pub mask: Mask,
    /// For the profile that is drawn, and for the one that will replace it.
    pending: Option<ArrangementTask>,
    preloaded: Option<ArrangementTask>,
}

impl Arrangement {
    /// Applies the order and visibility of `view` to `profile`. If `can_defer` and that is slow, the previous
    /// ones stay in effect until a later call. Returns whether `profile` is another run than at the last update.
    pub fn update(
        &mut self,
        profile: &Profile,
        view: &View,
        style: &Style,
        can_defer: bool,
    ) -> Result<bool, SettingError> {
        let (key, visibility) =
            (self.bands.create_key(profile, view), Mask::filter_visibility(profile, &view.visibility));
        let is_new_run = !self.bands.is_of_run(profile);
        self.bands.track_profile(profile, &key, style);

        let mut work = ArrangementTask::take_complete(&mut self.preloaded, profile, &key, visibility);
        self.preloaded.take_if(|task| key.is_settled && task.key.run_id == key.run_id);
        self.pending.take_if(|task| !can_defer || !task.is_for(&key, visibility));
        if let Some(task) = &mut self.pending {
            task.poll();
            work = ArrangementTask::take_complete(&mut self.pending, profile, &key, visibility).or(work);
        }
        if let Some(work) = work {
            (self.mask, self.pending) = (work.mask, None);
            if work.has_new_order {
                self.bands.replace_order(work.bands);
            }
        }

        let (needs_order, needs_mask) = (self.bands.key() != Some(&key), self.mask.visibility() != visibility);
        // The previous order is of no use for another run.
        let is_deferred = (needs_order || needs_mask)
            && (can_defer && !is_new_run)
            && (self.pending.is_some() || is_slow(profile, needs_mask && visibility.is_some()));
        if needs_order && !is_deferred {
            self.bands.replace_order(Bands::sort(profile, key.clone(), style));
        }
        if needs_mask && !is_deferred {
            self.mask = Mask::new(visibility);
        }
        self.mask.update(profile, usize::MAX);
        self.bands.update(profile, style)?;
        if is_deferred && self.pending.is_none() {
            self.pending = Some(self.start_task(profile, key, visibility, view.span, style));
        }
        Ok(is_new_run)
    }

    /// See [`Layout::preload`](super::Layout::preload).
    pub fn preload(&mut self, profile: &Profile, view: &View, style: &Style) -> bool {
        let (key, visibility) =
            (self.bands.create_key(profile, view), Mask::filter_visibility(profile, &view.visibility));
        if !self.bands.has_backlog(profile) || !is_slow(profile, visibility.is_some()) {
            self.preloaded = None;
            return true;
        }
        if let Some(task) = self.preloaded.as_mut().filter(|task| task.is_for(&key, visibility)) {
            return task.poll();
        }
        self.preloaded = Some(self.start_task(profile, key, visibility, view.span, style));
        false
    }

    /// Whether the order or the visibility of the last update is not yet in effect.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    fn start_task(
        &self,
        profile: &Profile,
        key: OrderKey,
        visibility: Option<&Visibility>,
        span: Span,
        style: &Style,
    ) -> ArrangementTask {
        let shared_bands = self.bands.share_order(profile, &key);
        let keeps_mask = self.mask.visibility() == visibility && self.bands.is_of_run(profile);
        let work = ArrangementWork {
            snapshot: profile.clone(),
            span,
            style: style.clone(),
            sort_key: shared_bands.is_none().then(|| key.clone()),
            has_new_order: shared_bands.is_none(),
            bands: shared_bands.unwrap_or_default(),
            mask: if keeps_mask { self.mask.clone() } else { Mask::new(visibility) },
            next_tree_indices: [0; 2],
        };
        ArrangementTask {
            key,
            visibility: visibility.cloned(),
            end_index: profile.indices().end,
            task: Task::start("costgraph-bands", work),
            result: None,
        }
    }
}

/// Whether sorting the centres of `profile`, building its band trees and, if `is_masked`, masking it take
/// longer than a slice.
fn is_slow(profile: &Profile, is_masked: bool) -> bool {
    let cost_count = profile.last().map_or(0, |last| last.slot_centres().len()).saturating_mul(profile.len());
    (is_masked || profile.centre_count() >= MIN_TREE_CENTRES)
        && cost_count.saturating_add(COSTS_PER_CENTRE * profile.centre_count()) > MAX_COSTS_PER_SLICE
}

#[derive(Debug)]
struct ArrangementTask {
    key: OrderKey,
    visibility: Option<Visibility>,
    /// The end of the indices of the snapshot.
    end_index: usize,
    task: Task<ArrangementWork>,
    result: Option<ArrangementWork>,
}

impl ArrangementTask {
    fn is_for(&self, key: &OrderKey, visibility: Option<&Visibility>) -> bool {
        self.key == *key && self.visibility.as_ref() == visibility
    }

    /// Returns whether the work is complete.
    fn poll(&mut self) -> bool {
        self.result = self.result.take().or_else(|| self.task.poll());
        self.result.is_some()
    }

    /// Takes the result out of `slot` if a poll has found it complete, and it can catch up with `profile`.
    fn take_complete(
        slot: &mut Option<Self>,
        profile: &Profile,
        key: &OrderKey,
        visibility: Option<&Visibility>,
    ) -> Option<ArrangementWork> {
        slot.take_if(|it| it.result.is_some() && it.is_for(key, visibility) && it.end_index <= profile.indices().end)?
            .result
    }
}

/// Sorts the bands, masks the samples, and then builds the band trees that the first frame will read.
#[derive(Debug, Default)]
struct ArrangementWork {
    snapshot: Profile,
    span: Span,
    style: Style,
    /// Present until `bands` are sorted.
    sort_key: Option<OrderKey>,
    /// If not, `bands` have the order and the tree cache of those that are drawn.
    has_new_order: bool,
    bands: Bands,
    mask: Mask,
    /// For the source, which the legend reads, and for the masked samples.
    next_tree_indices: [usize; 2],
}

impl SlicedWork for ArrangementWork {
    fn run_slice(&mut self) -> bool {
        let Self { snapshot, bands, mask, .. } = self;
        if let Some(key) = self.sort_key.take() {
            *bands = Bands::sort(snapshot, key, &self.style);
            return false;
        }
        if !mask.update(snapshot, MAX_COSTS_PER_SLICE) {
            return false;
        }
        let Some(x_range) = drawn_extent(snapshot).map(|extent| self.span.resolve(extent)) else { return true };
        let in_view = snapshot.range(x_range.from, x_range.to);
        let is_complete = ([&*snapshot, mask.apply(snapshot)].into_iter().zip(&mut self.next_tree_indices))
            .all(|(profile, next_index)| bands.trees.preload(profile, bands.band_order(), &in_view, next_index));
        if is_complete {
            // A result can wait for a long time, and must not keep samples from being freed.
            *snapshot = Profile::default();
        }
        is_complete
    }
}
