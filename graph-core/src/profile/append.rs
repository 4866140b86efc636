//! Adding, inserting and replacing whole samples.

use std::{mem, sync::Arc};

use super::{
    CentreId, Generation, Profile, PushError, SlotMap,
    error::{check_name, check_x, find_invalid_value},
    storage::add_to_slot,
};

/// The sample being pushed.
#[derive(Debug, Default)]
pub(super) struct RowBuffer {
    centres: Vec<CentreId>,
    costs: Vec<f64>,
    slots: SlotMap,
}

impl RowBuffer {
    #[inline]
    fn fill(&mut self, costs: impl IntoIterator<Item = (CentreId, f64)>) {
        self.centres.clear();
        self.costs.clear();
        let mut both = (mem::take(&mut self.centres), mem::take(&mut self.costs));
        both.extend(costs);
        (self.centres, self.costs) = both;
    }

    /// Adds up the costs of each centre that is listed more than once.
    fn merge_duplicates(&mut self) {
        self.centres.iter().for_each(|&centre| _ = self.slots.get_or_insert(centre));
        if self.slots.centres().len() < self.centres.len() {
            let mut sums = Vec::new();
            for (&centre, &cost) in self.centres.iter().zip(&self.costs) {
                add_to_slot(&mut self.slots, &mut sums, centre, cost);
            }
            (self.centres, self.costs) = (self.slots.centres().into(), sums);
        }
        self.slots.clear();
    }
}

/// Samples that arrived out of order, waiting for [`Profile::insert`].
#[derive(Clone, Debug, Default)]
pub struct LateSamples(Vec<LateSample>);

#[derive(Clone, Debug)]
struct LateSample {
    x: f64,
    costs: Box<[(CentreId, f64)]>,
}

impl Profile {
    /// Returns the id of the centre called `name`, adding the centre if it is new.
    ///
    /// Under a [`Retention`](super::Retention) limit, the id stays valid after its last sample has
    /// been dropped, until more than 1,024 interned centres are unused.
    pub fn intern(&mut self, name: &str) -> Result<CentreId, PushError> {
        let centre = self.find_or_add(name)?;
        self.expiry.mark_interned(centre);
        Ok(centre)
    }

    pub(super) fn find_or_add(&mut self, name: &str) -> Result<CentreId, PushError> {
        if let Some(centre) = self.names.find(name) {
            return Ok(centre);
        }
        check_name(name.as_bytes())?;
        self.detach_snapshot();
        Arc::make_mut(&mut self.names).insert(name).ok_or(PushError::TooManyCentres)
    }

    /// Calls `change`, and removes the centres that it added if it fails.
    #[inline]
    pub(super) fn with_name_rollback<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, PushError>,
    ) -> Result<T, PushError> {
        let centre_count = self.centre_count();
        let result = change(self);
        if result.is_err() && self.centre_count() > centre_count {
            Arc::make_mut(&mut self.names).truncate(centre_count);
        }
        result
    }

    /// Renames `centre`. Its band keeps its position and colour.
    pub fn rename(&mut self, centre: CentreId, name: &str) -> Result<(), PushError> {
        check_name(name.as_bytes())?;
        match self.find(name) {
            _ if !self.contains(centre) => Err(PushError::UnknownCentre(centre.index())),
            Some(other) if other == centre => Ok(()),
            Some(_) => Err(PushError::DuplicateName(name.into())),
            None => {
                Arc::make_mut(&mut self.names).rename(centre, name);
                self.names_revision = Generation::new();
                Ok(())
            }
        }
    }

    /// Appends a sample. A centre that is left out costs 0, and one that is listed twice costs the sum.
    ///
    /// `x` may equal that of the newest sample, but not be smaller by more than the
    /// [reorder window](Self::with_reorder_window).
    pub fn push<N: AsRef<str>>(&mut self, x: f64, costs: impl IntoIterator<Item = (N, f64)>) -> Result<(), PushError> {
        self.push_named(x, costs, None)
    }

    /// Like [`push`](Self::push), with ids from [`intern`](Self::intern) instead of names.
    pub fn push_ids(&mut self, x: f64, costs: impl IntoIterator<Item = (CentreId, f64)>) -> Result<(), PushError> {
        self.row.fill(costs);
        self.push_row(x, None)
    }

    /// Like [`push_ids`](Self::push_ids), but a sample whose x runs backwards is added to `late`.
    pub fn push_or_defer(
        &mut self,
        x: f64,
        costs: impl IntoIterator<Item = (CentreId, f64)>,
        late: &mut LateSamples,
    ) -> Result<(), PushError> {
        self.row.fill(costs);
        self.push_row(x, Some(late))
    }

    pub(super) fn push_named<N: AsRef<str>>(
        &mut self,
        x: f64,
        costs: impl IntoIterator<Item = (N, f64)>,
        late: Option<&mut LateSamples>,
    ) -> Result<(), PushError> {
        self.with_name_rollback(|profile| {
            profile.row.costs.clear();
            for (position, (name, cost)) in costs.into_iter().enumerate() {
                // Hosts usually list the same names in the same order, which needs no hashing.
                let (name, previous) = (name.as_ref(), profile.row.centres.get(position));
                if previous.is_none_or(|&centre| profile.names.name(centre) != Some(name)) {
                    let centre = profile.find_or_add(name)?;
                    match profile.row.centres.get_mut(position) {
                        Some(previous) => *previous = centre,
                        None => profile.row.centres.push(centre),
                    }
                }
                profile.row.costs.push(cost);
            }
            profile.row.centres.truncate(profile.row.costs.len());
            profile.push_row(x, late)
        })
    }

    /// Validates and stores the sample in `self.row`.
    #[inline]
    fn push_row(&mut self, x: f64, late: Option<&mut LateSamples>) -> Result<(), PushError> {
        check_x(x)?;
        // The centres of the newest sample are known to be valid and distinct.
        let has_same_centres = self.store.last_centres() == Some(&self.row.centres);
        if !has_same_centres {
            self.check_centres(self.row.centres.iter().copied())?;
        }
        if let Some(position) = find_invalid_value(&self.row.costs) {
            let (centre, cost) = (self.name(self.row.centres[position]).into(), self.row.costs[position]);
            return Err(PushError::InvalidCost { centre, cost });
        }
        if !has_same_centres {
            self.row.merge_duplicates();
        }
        if let Some(last) = self.store.last_x().filter(|&last| x < last) {
            let costs = self.row.centres.iter().copied().zip(self.row.costs.iter().copied());
            let sample = LateSample { x, costs: costs.collect() };
            match late {
                Some(late) => late.0.push(sample),
                None if last - x <= self.reorder_window => self.insert(&mut LateSamples(vec![sample]))?,
                None => return Err(PushError::Backwards { x, last }),
            }
            return Ok(());
        }
        self.detach_snapshot();
        let (first_index, follows_gap) = (self.indices().end, mem::take(&mut self.has_pending_gap));
        self.store.push(x, follows_gap, &self.row.centres, &self.row.costs, has_same_centres);
        self.apply_retention_after(first_index);
        Ok(())
    }

    fn check_centres(&self, mut centres: impl Iterator<Item = CentreId>) -> Result<(), PushError> {
        centres.find(|&centre| !self.contains(centre)).map_or(Ok(()), |id| Err(PushError::UnknownCentre(id.index())))
    }

    /// Lets [`push`](Self::push) accept a sample that is up to `window` older than the newest, and
    /// insert it in order. The default is 0. A [`Feed`](super::Feed) accepts samples of any age.
    pub fn with_reorder_window(mut self, window: f64) -> Self {
        self.reorder_window = window;
        self
    }

    /// Inserts `late` in order, each after any sample with the same x, and empties it. The time taken
    /// is linear in the samples after the earliest of them, so call it once for a batch.
    pub fn insert(&mut self, late: &mut LateSamples) -> Result<(), PushError> {
        let mut late = mem::take(&mut late.0);
        late.sort_by(|a, b| a.x.total_cmp(&b.x));
        let Some([earliest, latest]) = late.first().zip(late.last()).map(|(a, b)| [a.x, b.x]) else { return Ok(()) };
        self.check_centres(late.iter().flat_map(|sample| &sample.costs).map(|&(centre, _)| centre))?;
        self.detach_snapshot();

        let original = self.store.clone();
        let [start, end] = [earliest, latest].map(|late_x| original.partition_point(|x| x <= late_x));
        self.store.truncate(start);
        let (mut late, mut buffer) = (late.into_iter().peekable(), Default::default());
        for index in start..=original.indices().end {
            let is_stored = index < original.indices().end;
            while let Some(sample) = late.next_if(|sample| !is_stored || sample.x < original.x(index)) {
                self.store.push_entries(sample.x, false, sample.costs, &mut buffer);
            }
            if is_stored {
                self.store.copy_sample(&original, index, &mut buffer);
            }
        }
        // The width of a step before a gap depends on the interval before it, so one more sample is affected.
        let is_bounded = end + 1 < original.indices().end;
        self.store.record_edit(start, if is_bounded { original.x(end + 1) } else { f64::INFINITY });
        self.apply_retention_after(original.indices().end);
        Ok(())
    }

    /// Declares that there is no data from the newest sample to the next. Nothing is drawn,
    /// interpolated or integrated across a gap.
    pub fn push_gap(&mut self) {
        self.has_pending_gap = !self.is_empty();
        self.aligner.close_group();
    }

    /// Treats samples that are more than `max_interval` apart as having a [gap](Self::push_gap)
    /// between them. It also applies to extra lines.
    pub fn with_max_interval(mut self, max_interval: f64) -> Self {
        self.set_max_interval(Some(max_interval));
        self
    }

    /// Sets or removes the limit of [`with_max_interval`](Self::with_max_interval).
    pub fn set_max_interval(&mut self, max_interval: Option<f64>) {
        self.store.set_max_interval(max_interval);
        self.lines.iter_mut().for_each(|line| line.set_max_interval(max_interval));
    }

    /// Appends one sample for each of `xs`, with the costs of each named column. It is several times
    /// as fast as pushing the rows.
    ///
    /// ```
    /// let mut profile = costgraph_core::Profile::new();
    /// profile.push_columns(&[0.0, 1.0, 2.0], [("parser", [5.0, 6.0, 4.0]), ("cache", [1.0, 2.0, 3.0])])?;
    /// assert_eq!(profile.totals(profile.indices()).max_total, 8.0);
    /// # Ok::<(), costgraph_core::PushError>(())
    /// ```
    pub fn push_columns<N: AsRef<str>, C: AsRef<[f64]>>(
        &mut self,
        xs: &[f64],
        columns: impl IntoIterator<Item = (N, C)>,
    ) -> Result<(), PushError> {
        self.load_columns(xs, columns, false)
    }

    /// Replaces all samples, markers and extra lines as [`clear_samples`](Self::clear_samples) and
    /// [`push_columns`](Self::push_columns) would, and drops the centres that are no longer listed.
    /// After an error, the earlier data is still there.
    pub fn replace_columns<N: AsRef<str>, C: AsRef<[f64]>>(
        &mut self,
        xs: &[f64],
        columns: impl IntoIterator<Item = (N, C)>,
    ) -> Result<(), PushError> {
        self.load_columns(xs, columns, true)
    }

    fn load_columns<N: AsRef<str>, C: AsRef<[f64]>>(
        &mut self,
        xs: &[f64],
        columns: impl IntoIterator<Item = (N, C)>,
        is_replacement: bool,
    ) -> Result<(), PushError> {
        let named_columns: Vec<_> = columns.into_iter().collect();
        find_invalid_value(xs).map_or(Ok(()), |position| Err(PushError::InvalidX(xs[position])))?;
        let junction = self.store.last_x().zip(xs.first()).filter(|_| !is_replacement).map(|(last, &x)| [last, x]);
        let mut pairs = junction.into_iter().chain(xs.array_windows().copied());
        // Unlike a search, the fold vectorises.
        if pairs.clone().fold(false, |is_backwards, [last, x]| is_backwards | (x < last))
            && let Some([last, x]) = pairs.find(|[last, x]| x < last)
        {
            return Err(PushError::Backwards { x, last });
        }
        let mut store = self.store.clone();
        if is_replacement {
            store.reset(0);
        }
        let (first_index, follows_gap) = (store.indices().end, self.has_pending_gap && !is_replacement);
        self.with_name_rollback(|profile| {
            let mut centres = SlotMap::default();
            let resolve = |(position, (name, costs)): (usize, (&str, &'_ [f64]))| {
                let centre = profile.find_or_add(name)?;
                if centres.get_or_insert(centre) != position {
                    Err(PushError::DuplicateName(name.into()))
                } else if costs.len() != xs.len() {
                    Err(PushError::ColumnLength { centre: name.into(), len: costs.len(), expected_len: xs.len() })
                } else {
                    Ok(centre)
                }
            };
            let named = named_columns.iter().map(|(name, costs)| (name.as_ref(), costs.as_ref()));
            let centres = named.clone().enumerate().map(resolve).collect::<Result<Vec<_>, _>>()?;
            let columns: Vec<_> = centres.into_iter().zip(named.clone().map(|(_, costs)| costs)).collect();
            match store.extend_from_columns(xs, follows_gap, &columns) {
                true => Ok(()),
                false => named.into_iter().try_for_each(|(name, costs)| check_costs(name, costs)),
            }
        })?;
        if is_replacement {
            self.clear_samples();
        }
        self.store = store;
        self.detach_snapshot();
        self.has_pending_gap &= xs.is_empty();
        self.apply_retention_after(first_index);
        if is_replacement {
            self.drop_unused_centres();
        }
        Ok(())
    }

    /// Drops all samples, markers and extra lines, so that other data can replace them. Centres keep
    /// their ids, so a graph keeps its order and colours and eases to the new scale.
    pub fn clear_samples(&mut self) {
        self.detach_snapshot();
        self.store.visit_centres(self.indices(), |centres| self.expiry.add_candidates(centres));
        self.store.reset(0);
        self.has_pending_gap = false;
        self.aligner = self.aligner.clone_settings();
        self.clear_annotations();
    }

    /// Starts a new run: drops all samples, centres, markers and extra lines. The title, units,
    /// limits, settings and feeds stay.
    pub fn clear(&mut self) {
        self.clear_samples();
        self.expiry = Default::default();
        Arc::make_mut(&mut self.names).remove_if(|_| true);
        (self.run_id, self.names_revision) = Default::default();
    }
}

fn check_costs(name: &str, costs: &[f64]) -> Result<(), PushError> {
    find_invalid_value(costs)
        .map_or(Ok(()), |row| Err(PushError::InvalidCost { centre: name.into(), cost: costs[row] }))
}
