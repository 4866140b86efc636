//! Storing slices as profiles and totals.

use std::{mem, ops::Range, sync::Arc};

use super::{CounterSlice, MAX_COUNTERS, Metric, Problem, Problems, metric::PerMetric, slice::Sets};
use crate::{CentreId, Generation, MAX_VALUE, Profile, Retention, Unit};

/// By centre index: the centre that last had that index, and its total.
type CentreTotals = Vec<Option<(CentreId, f64)>>;

/// The state of a set of counters, apart from the profile of the active metric.
#[derive(Debug)]
pub(crate) struct CounterStore {
    /// The active metric's entry is an empty placeholder: the store's owner holds that profile.
    profiles: PerMetric<Profile>,
    /// Each centre's sum or latest level. It includes dropped samples, for as long as the centre exists.
    totals: PerMetric<CentreTotals>,
    sets: Sets,
    active_metric: Metric,
    is_metric_selected: bool,
    problems: Problems,
    /// While paused, the slices that have arrived since.
    pending_slices: Option<Vec<Arc<CounterSlice>>>,
    /// Changes at each reset.
    generation: Generation,
    /// The number of slices added since the last reset.
    slice_count: usize,
    /// The time of the last reset, on the slices' clock.
    reset_time: f64,
    /// The end of the newest slice, on the slices' clock.
    end_time: f64,
}

/// The clone has no set members: only counting needs them, and there can be a million.
impl Clone for CounterStore {
    fn clone(&self) -> Self {
        Self {
            profiles: self.profiles.clone(),
            totals: self.totals.clone(),
            sets: Sets::default(),
            problems: self.problems.clone(),
            pending_slices: self.pending_slices.clone(),
            ..*self
        }
    }
}

impl CounterStore {
    /// Creates an empty store, and the profile of its active metric.
    pub fn new(retention: Retention) -> (Self, Profile) {
        let mut profiles = Metric::ALL.map(|metric| create_profile(metric, retention));
        let active_metric = Metric::default();
        let active_profile = mem::take(&mut profiles[active_metric as usize]);
        let store = Self {
            profiles,
            totals: PerMetric::default(),
            sets: Sets::default(),
            active_metric,
            is_metric_selected: false,
            problems: Problems::default(),
            pending_slices: None,
            generation: Generation::new(),
            slice_count: 0,
            reset_time: 0.0,
            end_time: 0.0,
        };
        (store, active_profile)
    }

    /// The profile of `metric`, given the one that the store's owner holds.
    pub fn profile<'a>(&'a self, metric: Metric, active_profile: &'a Profile) -> &'a Profile {
        if metric == self.active_metric { active_profile } else { &self.profiles[metric as usize] }
    }

    /// The metric whose profile the store's owner holds.
    #[cfg_attr(not(feature = "live"), allow(dead_code))]
    pub fn active_metric(&self) -> Metric {
        self.active_metric
    }
}

/// One row of the table of counters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CounterRow<'a> {
    /// The counter's name, including its tags.
    pub name: &'a str,
    /// Its sum since the last reset, or its latest level if the metric [is one](Metric::is_level).
    pub total: f64,
    /// The magnitude of `total`, as a fraction of that of the reference total. `None` if the reference is 0.
    pub share: Option<f64>,
}

/// Access to a document's counters. The document's profile is that of one [`Metric`] at a time.
#[derive(Debug)]
pub struct Counters<'a> {
    store: &'a mut CounterStore,
    active_profile: &'a mut Profile,
    warnings: &'a mut Vec<String>,
}

impl<'a> Counters<'a> {
    pub(crate) fn new(
        store: &'a mut CounterStore,
        active_profile: &'a mut Profile,
        warnings: &'a mut Vec<String>,
    ) -> Self {
        Self { store, active_profile, warnings }
    }

    /// The metric of the document's profile. Until [`show`](Self::show) selects one, it is the
    /// first that has a counter.
    pub fn metric(&self) -> Metric {
        self.store.active_metric
    }

    /// Makes the document's profile that of `metric`.
    pub fn show(&mut self, metric: Metric) {
        self.store.is_metric_selected = true;
        self.activate_metric(metric);
    }

    /// The profile of any metric.
    pub fn profile(&self, metric: Metric) -> &Profile {
        self.store.profile(metric, self.active_profile)
    }

    /// The counters of `metric`, by descending magnitude of total. Shares are relative to the counter
    /// named `reference` if it exists, and otherwise to the sum of the magnitudes.
    pub fn rows(&self, metric: Metric, reference: Option<&str>) -> Vec<CounterRow<'_>> {
        let (profile, totals) = (self.profile(metric), &self.store.totals[metric as usize]);
        let get_total = |centre: CentreId| {
            totals.get(centre.index()).copied().flatten().filter(|entry| entry.0 == centre).map_or(0.0, |entry| entry.1)
        };
        let reference_total = match reference.and_then(|name| profile.find(name)) {
            Some(centre) => get_total(centre).abs(),
            None => profile.centres().map(|centre| get_total(centre).abs()).sum(),
        };
        let mut rows: Vec<_> = (profile.centres().map(|centre| (centre, get_total(centre))))
            .map(|(centre, total)| CounterRow {
                name: profile.name(centre),
                total,
                share: (reference_total > 0.0).then(|| total.abs() / reference_total),
            })
            .collect();
        rows.sort_by(|a, b| b.total.abs().total_cmp(&a.total.abs()));
        rows
    }

    /// The input that could not be counted. The document's warnings describe the same problems.
    pub fn problems(&self) -> &Problems {
        &self.store.problems
    }

    /// The seconds from the last reset to the end of the newest slice in the profiles.
    pub fn elapsed(&self) -> f64 {
        self.store.end_time - self.store.reset_time
    }

    /// Whether new slices are queued instead of added to the profiles.
    pub fn is_paused(&self) -> bool {
        self.store.pending_slices.is_some()
    }

    /// Pausing freezes the profiles and totals while counting continues. Resuming adds the queued slices.
    pub fn set_paused(&mut self, paused: bool) {
        if paused {
            self.store.pending_slices.get_or_insert_default();
        } else {
            self.store.pending_slices.take().into_iter().flatten().for_each(|slice| self.apply_slice(&slice));
        }
    }

    /// Clears all samples, totals, sets and problems, and restarts time at 0.
    pub fn reset(&mut self) {
        let discarded = self.store.pending_slices.as_mut().map(mem::take).unwrap_or_default();
        discarded.iter().filter_map(|slice| slice.title.as_ref()).for_each(|title| self.set_title(title));
        let store = &mut *self.store;
        store.end_time = discarded.last().map_or(store.end_time, |slice| slice.end);
        (store.reset_time, store.slice_count, store.generation) = (store.end_time, 0, Generation::new());
        (store.totals, store.sets, store.problems) = Default::default();
        store.profiles.iter_mut().chain([&mut *self.active_profile]).for_each(Profile::clear);
        self.warnings.clear();
    }

    /// Adds the next slice.
    pub fn add(&mut self, mut slice: CounterSlice) {
        self.merge_sets(&mut slice);
        match &mut self.store.pending_slices {
            Some(pending) => pending.push(Arc::new(slice)),
            None => self.apply_slice(&slice),
        }
    }

    /// Moves the members in `slice` into the store's sets, and gives `slice` the size of each set.
    fn merge_sets(&mut self, slice: &mut CounterSlice) {
        for (name, members) in mem::take(&mut slice.sets).iter() {
            let rejected_count =
                members.iter().filter(|&&member| !self.store.sets.insert(name, member, slice.end)).count();
            slice.problems.record(Problem::OverLimit, rejected_count as u64, name);
        }
        self.store.sets.remove_idle(self.active_profile.retention(), slice);
        let mut sizes: Vec<_> = self.store.sets.iter().map(|(name, set)| (name.clone(), set.len() as f64)).collect();
        sizes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        slice.values[Metric::Set as usize].append(&mut sizes);
    }

    fn apply_slice(&mut self, slice: &CounterSlice) {
        for (metric, values) in Metric::ALL.into_iter().zip(&slice.values) {
            // An amount covers the interval that starts at its x; a level is measured at the slice's end.
            let time = if metric.is_level() { slice.end } else { slice.start };
            self.push_sample(metric, time - self.store.reset_time, values);
        }
        self.store.end_time = slice.end;
        self.store.slice_count += 1;
        slice.totals.iter().for_each(|(metric, name, total)| self.set_total(*metric, name, *total));
        if let Some(title) = &slice.title {
            self.set_title(title);
        }
        slice.problems.iter().for_each(|(problem, count, example)| self.store.problems.record(problem, count, example));
        self.update_warnings();
        let first_in_use = Metric::ALL.into_iter().find(|&metric| !self.profile(metric).is_empty());
        if let Some(metric) = first_in_use.filter(|_| !self.store.is_metric_selected) {
            self.activate_metric(metric);
        }
    }

    fn push_sample(&mut self, metric: Metric, x: f64, values: &[(Arc<str>, f64)]) {
        let (profile, totals, problems) = self.metric_state_mut(metric);
        let mut costs = Vec::with_capacity(values.len());
        for (name, value) in values {
            let Some((centre, total)) = intern_counter(profile, totals, name) else {
                problems.record(Problem::OverLimit, 1, name);
                continue;
            };
            *total = if metric.is_level() { *value } else { *total + *value };
            costs.push((centre, value.clamp(-MAX_VALUE, MAX_VALUE)));
        }
        if !(profile.is_empty() && costs.is_empty()) {
            // This fails only if time runs backwards, and the totals still include that slice.
            profile.push_ids((x * 1e9).round() / 1e9, costs).ok();
        }
    }

    fn metric_state_mut(&mut self, metric: Metric) -> (&mut Profile, &mut CentreTotals, &mut Problems) {
        let CounterStore { profiles, totals, active_metric, problems, .. } = &mut *self.store;
        let profile = if metric == *active_metric { &mut *self.active_profile } else { &mut profiles[metric as usize] };
        (profile, &mut totals[metric as usize], problems)
    }

    fn activate_metric(&mut self, metric: Metric) {
        let CounterStore { profiles, active_metric, .. } = &mut *self.store;
        if metric != *active_metric {
            let profile = mem::take(&mut profiles[metric as usize]);
            profiles[*active_metric as usize] = mem::replace(self.active_profile, profile);
            *active_metric = metric;
        }
    }

    fn update_warnings(&mut self) {
        *self.warnings = self.store.problems.messages().collect();
    }

    fn set_total(&mut self, metric: Metric, name: &str, total: f64) {
        let (profile, totals, _) = self.metric_state_mut(metric);
        if let Some((_, stored_total)) = intern_counter(profile, totals, name) {
            *stored_total = total;
        }
    }
}

/// What writing and reading a counter log needs.
impl Counters<'_> {
    pub(crate) fn set_title(&mut self, title: &str) {
        for profile in self.store.profiles.iter_mut().chain([&mut *self.active_profile]) {
            title.clone_into(&mut profile.meta.title);
        }
    }

    pub(crate) fn record_problem(&mut self, problem: Problem, count: u64, example: &str) {
        self.store.problems.record(problem, count, example);
        self.update_warnings();
    }

    /// Sets a counter's total as of the newest slice, which may be queued. The samples do not add
    /// up to the total if some were dropped by retention, or see [`Problem::Negative`].
    pub(crate) fn correct_total(&mut self, metric: Metric, name: &str, total: f64) {
        match self.store.pending_slices.as_mut().and_then(|pending| pending.last_mut()) {
            Some(slice) => Arc::make_mut(slice).totals.push((metric, name.into(), total)),
            None => self.set_total(metric, name, total),
        }
    }

    /// The indices, counted from the last reset, of the slices that are still in some profile.
    pub(super) fn slice_indices(&self) -> Range<usize> {
        let kept_count = Metric::ALL.into_iter().map(|metric| self.profile(metric).len()).max().unwrap_or(0);
        self.store.slice_count - kept_count..self.store.slice_count
    }

    /// The slices queued by a pause. Their times are offset by [`Self::reset_time`].
    pub(super) fn pending_slices(&self) -> &[Arc<CounterSlice>] {
        self.store.pending_slices.as_deref().unwrap_or_default()
    }

    pub(super) fn reset_time(&self) -> f64 {
        self.store.reset_time
    }

    pub(super) fn generation(&self) -> Generation {
        self.store.generation
    }
}

fn create_profile(metric: Metric, retention: Retention) -> Profile {
    let mut profile =
        Profile::new().with_title("counters").with_kind(metric.kind()).with_units(Unit::Seconds, metric.unit());
    profile.meta.subtitle = metric.name().into();
    profile.with_retention(retention)
}

/// Returns the centre for `name` and its total. A new one is added with a total of 0, unless `profile` has
/// [`MAX_COUNTERS`] centres.
fn intern_counter<'a>(
    profile: &mut Profile,
    totals: &'a mut CentreTotals,
    name: &str,
) -> Option<(CentreId, &'a mut f64)> {
    let centre = if profile.centre_count() < MAX_COUNTERS { profile.intern(name).ok() } else { profile.find(name) }?;
    totals.resize(profile.centre_index_bound(), None);
    let entry = &mut totals[centre.index()];
    entry.take_if(|entry| entry.0 != centre);
    Some((centre, &mut entry.get_or_insert((centre, 0.0)).1))
}
