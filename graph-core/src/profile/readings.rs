//! Turns readings of single series into samples.
//!
//! A reading sets the level of one centre, and the others hold theirs. One sample per reading would
//! store `k` costs for each reading of `k` series, so readings are *grouped*: a sample is emitted
//! once its readings have paid for it, at [`COSTS_PER_READING`] each, and earlier if a series reports
//! again or the group spans a pause. A sample has the x of the last reading in its group, so it is
//! always the true state at that x, and no reading is lost.

use std::{collections::VecDeque, mem};

use super::{
    CentreId, Kind, LateSamples, Profile, PushError, SampleStore, SlotMap,
    error::{check_cost, check_x},
};

const COSTS_PER_READING: usize = 2;
/// Unspent credit is capped at this many costs. A profile starts with it, so a small table keeps
/// every reading at its own x.
const MAX_CREDIT: usize = 4096;
/// By default a series ends after five minutes without a reading, or after ten of its own intervals
/// if that is longer.
const DEFAULT_TIMEOUT_SECONDS: f64 = 300.0;
const DEFAULT_TIMEOUT_INTERVALS: f64 = 10.0;
/// The least number of recent readings that are remembered. A reading that is later than all of them
/// takes the other levels from the sample before it.
const MIN_HISTORY_LEN: usize = 4096;

#[derive(Clone, Copy, Debug)]
struct Reading {
    centre: CentreId,
    x: f64,
    level: f64,
    /// The centre is absent after this x.
    expires_at: f64,
    /// The x of a newer reading that is already stored, and whose level must not be overwritten.
    superseded_at: f64,
    /// Whether a stored sample already holds it.
    is_stored: bool,
}

#[derive(Clone, Copy, Debug)]
struct SeriesState {
    newest: Reading,
    /// The number of readings, of any series, before `newest`.
    sequence_number: usize,
}

/// What a profile remembers about earlier readings.
#[derive(Debug, Default)]
pub(super) struct Aligner {
    timeout: Option<f64>,
    /// By centre index.
    series: Vec<Option<SeriesState>>,
    history: VecDeque<Reading>,
    /// The sequence number of the first reading of `history`.
    history_start: usize,
    /// The greatest x of a reading that has left `history`.
    max_forgotten_x: Option<f64>,
    /// [`MAX_CREDIT`] less the credit.
    spent_credit: isize,
    /// The mean x distance between consecutive readings, and how many it is the mean of.
    mean_step: f64,
    step_count: usize,
    newest_x: Option<f64>,
    /// The centres of the unfinished group, which the last sample shows provisionally.
    group: Vec<CentreId>,
    group_start_x: f64,
    group_end_x: f64,
    slots: SlotMap,
}

impl Aligner {
    pub fn clone_settings(&self) -> Self {
        Self { timeout: self.timeout, ..Self::default() }
    }

    /// Makes the provisional last sample final.
    pub fn close_group(&mut self) {
        self.group.clear();
    }

    fn series(&mut self, centre: CentreId) -> Option<&mut SeriesState> {
        self.series.get_mut(centre.index())?.as_mut().filter(|state| state.newest.centre == centre)
    }

    /// Sets the bounds of `reading`, and adds it to the history.
    fn record(&mut self, reading: &mut Reading, default_timeout: f64) {
        let (centre, x) = (reading.centre, reading.x);
        let previous = self.series(centre).copied();
        let interval = previous.map_or(0.0, |state| x - state.newest.x);
        if reading.expires_at.is_nan() {
            let default_timeout = default_timeout.max(DEFAULT_TIMEOUT_INTERVALS * interval);
            reading.expires_at = x + self.timeout.unwrap_or(default_timeout);
        }
        if interval < 0.0 {
            // If the series' next reading may have been forgotten, only one that it superseded can name it.
            let later_xs = self.history.iter().filter(|it| it.centre == centre && it.x > x).map(|it| it.x);
            let is_remembered = self.max_forgotten_x.is_none_or(|forgotten_x| forgotten_x <= x);
            reading.superseded_at = later_xs.reduce(f64::min).filter(|_| is_remembered).unwrap_or(x);
            for earlier in self.history.iter_mut().filter(|it| it.centre == centre && it.x <= x) {
                reading.superseded_at = reading.superseded_at.max(earlier.superseded_at);
                earlier.superseded_at = earlier.superseded_at.min(x);
            }
        } else {
            let position = previous.and_then(|state| state.sequence_number.checked_sub(self.history_start));
            if let Some(position) = position {
                self.history[position].superseded_at = x;
            }
            let sequence_number = self.history_start + self.history.len();
            self.series.resize(self.series.len().max(centre.index() + 1), None);
            self.series[centre.index()] = Some(SeriesState { newest: *reading, sequence_number });
        }
        if self.history.len() >= MIN_HISTORY_LEN.max(2 * self.series.len()) {
            let forgotten_x = self.history.pop_front().map(|it| it.x);
            self.max_forgotten_x = forgotten_x.into_iter().chain(self.max_forgotten_x).reduce(f64::max);
            self.history_start += 1;
        }
        self.history.push_back(*reading);
    }

    /// The earlier readings that were grouped into a sample that one of `readings` splits. A sample
    /// inserted there must hold them. `readings` are sorted by x, and are the last of the history.
    fn find_split_readings(&self, readings: &[Reading], store: &SampleStore) -> Vec<Reading> {
        let Some(first_index) = readings.first().map(|it| store.partition_point(|x| x < it.x)) else { return vec![] };
        let indices = store.indices();
        if first_index == indices.end {
            return Vec::new();
        }
        // The first sample that retention has kept bounds the readings whose centres still exist.
        let base_x = first_index.checked_sub(1).map_or(f64::NEG_INFINITY, |index| store.x(index.max(indices.start)));
        let is_split = |stored: &&Reading| {
            let next_index = store.partition_point(|x| x < stored.x);
            let next_reading = readings.get(readings.partition_point(|it| it.x <= stored.x));
            next_index < indices.end && next_reading.is_some_and(|it| it.x <= store.x(next_index))
        };
        let earlier = self.history.range(..self.history.len().saturating_sub(readings.len()));
        (earlier.filter(|it| it.x > base_x && it.x < it.superseded_at).filter(is_split))
            .map(|&stored| {
                let newest = self.series[stored.centre.index()].map(|state| state.newest).filter(|it| it.x == stored.x);
                Reading { is_stored: true, ..newest.unwrap_or(stored) }
            })
            .collect()
    }
}

/// One centre of the sample being assembled.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// Its cost in the last stored sample, and the x after which that has expired.
    stored: Option<(f64, f64)>,
    reading: Option<Reading>,
    is_in_group: bool,
}

impl Cell {
    fn level_at(&self, x: f64) -> Option<f64> {
        match self.reading {
            Some(reading) if self.is_in_group && (x < reading.superseded_at || x == reading.x) => Some(reading.level),
            Some(reading) if x < reading.superseded_at => (x <= reading.expires_at).then_some(reading.level),
            _ => self.stored.filter(|&(_, expires_at)| self.is_in_group || x <= expires_at).map(|(cost, _)| cost),
        }
    }
}

/// Merges new readings with the stored samples after them.
struct Merge<'a> {
    aligner: &'a mut Aligner,
    store: &'a mut SampleStore,
    /// By slot.
    cells: Vec<Cell>,
    /// The number of centres in the last sample.
    centre_count: usize,
    /// The least x at which a reading of the group is superseded.
    group_superseded_at: f64,
    follows_gap: bool,
    buffer: (Vec<CentreId>, Vec<f64>),
}

impl Merge<'_> {
    fn cell(&mut self, centre: CentreId) -> &mut Cell {
        let slot = self.aligner.slots.get_or_insert(centre);
        self.cells.resize(self.cells.len().max(slot + 1), Cell::default());
        &mut self.cells[slot]
    }

    fn load_sample(&mut self, original: &SampleStore, index: usize) {
        let sample = original.sample(index);
        self.cells.iter_mut().for_each(|cell| cell.stored = None);
        self.centre_count = 0;
        for (centre, cost) in sample.iter() {
            let expires_at = self.aligner.series(centre).map_or(f64::INFINITY, |state| state.newest.expires_at);
            self.cell(centre).stored = Some((cost, expires_at.max(sample.x)));
            self.centre_count += 1;
        }
    }

    fn add_to_group(&mut self, centre: CentreId) {
        if !mem::replace(&mut self.cell(centre).is_in_group, true) {
            self.aligner.group.push(centre);
        }
    }

    fn is_group_paid(&self) -> bool {
        let width = self.centre_count.max(self.aligner.group.len());
        MAX_CREDIT.cast_signed() - self.aligner.spent_credit >= width.cast_signed()
    }

    /// Emits the group if it must end before `x`.
    fn advance_to(&mut self, x: f64, is_forced: bool) {
        let Aligner { group, group_start_x, group_end_x, mean_step, .. } = &*self.aligner;
        let max_span = mean_step * self.centre_count.max(group.len()) as f64 / COSTS_PER_READING as f64;
        let must_end = is_forced || self.group_superseded_at <= x || x - group_start_x > max_span;
        if !group.is_empty() && x > *group_end_x && (must_end || self.is_group_paid()) {
            self.emit_group();
        }
    }

    fn add_reading(&mut self, reading: Reading) {
        let aligner = &mut *self.aligner;
        let step = aligner.newest_x.map(|newest| (reading.x - newest).max(0.0));
        aligner.newest_x = Some(aligner.newest_x.map_or(reading.x, |newest| newest.max(reading.x)));
        if let Some(step) = step.filter(|_| !reading.is_stored) {
            // The mean covers a few readings of each series.
            aligner.step_count = (aligner.step_count + 1).min(4 * self.centre_count.max(4));
            aligner.mean_step += (step - aligner.mean_step) / aligner.step_count as f64;
        }
        let is_repeat = self.cell(reading.centre).is_in_group;
        self.advance_to(reading.x, is_repeat);

        if self.aligner.group.is_empty() {
            self.aligner.group_start_x = reading.x;
        }
        self.add_to_group(reading.centre);
        self.cell(reading.centre).reading = Some(reading);
        self.group_superseded_at = self.group_superseded_at.min(reading.superseded_at);
        let min_spent = MAX_CREDIT.cast_signed() - self.centre_count.max(MAX_CREDIT).cast_signed();
        let credit = if reading.is_stored { 0 } else { COSTS_PER_READING.cast_signed() };
        self.aligner.spent_credit = (self.aligner.spent_credit - credit).max(min_spent);
        self.aligner.group_end_x = reading.x;
    }

    fn emit_group(&mut self) {
        self.push_sample(self.aligner.group_end_x);
        let spent_credit = self.aligner.spent_credit + self.centre_count.cast_signed();
        self.aligner.spent_credit = spent_credit.min(MAX_CREDIT.cast_signed());
        self.close_group();
    }

    fn push_sample(&mut self, x: f64) {
        let cells = self.aligner.slots.centres().iter().zip(&self.cells);
        let entries = cells.filter_map(|(&centre, cell)| Some((centre, cell.level_at(x)?)));
        self.store.push_entries(x, mem::take(&mut self.follows_gap), entries, &mut self.buffer);
        self.centre_count = self.buffer.0.len();
    }

    fn close_group(&mut self) {
        while let Some(centre) = self.aligner.group.pop() {
            self.cell(centre).is_in_group = false;
        }
        self.group_superseded_at = f64::INFINITY;
        // Series that have ended would otherwise make every later sample slower.
        if self.cells.len() > 2 * self.centre_count + 16 {
            let x = self.store.last_x().unwrap_or_default();
            let cells = self.aligner.slots.centres().iter().copied().zip(mem::take(&mut self.cells));
            let is_needed = |cell: &Cell| {
                cell.level_at(x).is_some()
                    || cell.reading.is_some_and(|it| x < it.superseded_at && cell.stored.is_some())
            };
            let remaining: Vec<_> = cells.filter(|(_, cell)| is_needed(cell)).collect();
            self.aligner.slots.clear();
            remaining.into_iter().for_each(|(centre, cell)| *self.cell(centre) = cell);
        }
    }
}

impl Profile {
    /// Sets the level of one centre from `x` on, and leaves the others at theirs. Use it for series
    /// that are measured on their own clocks. Readings may come in any order.
    ///
    /// A centre is absent before its first reading, and after its
    /// [timeout](Self::with_reading_timeout) or [end](Self::end_series). With many series, readings
    /// that are less than about half an interval apart share a sample, which has the x of the last.
    ///
    /// In a profile of [`Kind::Amounts`] a reading is a sample of its own, and nothing is held.
    ///
    /// ```
    /// let mut profile = costgraph_core::Profile::new();
    /// profile.push_reading("web", 0.0, 100.0)?;
    /// profile.push_reading("db", 0.5, 50.0)?;
    /// assert_eq!(profile.last().unwrap().total, 150.0);
    /// # Ok::<(), costgraph_core::PushError>(())
    /// ```
    pub fn push_reading(&mut self, name: &str, x: f64, level: f64) -> Result<(), PushError> {
        self.push_readings([(name, x, level)])
    }

    /// Like [`push_reading`](Self::push_reading), for many `(name, x, level)`. Each call takes time
    /// linear in the number of series, so prefer this for a batch.
    pub fn push_readings<N: AsRef<str>>(
        &mut self,
        readings: impl IntoIterator<Item = (N, f64, f64)>,
    ) -> Result<(), PushError> {
        let readings = self.resolve_readings(readings)?;
        self.merge_readings(readings)
    }

    /// Like [`push_readings`](Self::push_readings), for finished series: each centre holds its level
    /// up to its last reading, with no timeout, and is absent after it.
    pub fn push_complete_series<N: AsRef<str>>(
        &mut self,
        readings: impl IntoIterator<Item = (N, f64, f64)>,
    ) -> Result<(), PushError> {
        let (mut readings, mut seen) = (self.resolve_readings(readings)?, SlotMap::default());
        for reading in readings.iter_mut().rev() {
            reading.expires_at = if seen.contains(reading.centre) { f64::INFINITY } else { reading.x };
            seen.get_or_insert(reading.centre);
        }
        self.merge_readings(readings)
    }

    /// Makes the centre called `name` absent from the samples after its last reading.
    pub fn end_series(&mut self, name: &str) {
        if let Some(state) = self.names.find(name).and_then(|centre| self.aligner.series(centre)) {
            state.newest.expires_at = state.newest.x;
        }
    }

    /// Sets how long a centre holds its level without a new reading, in the unit of x. The default
    /// is five minutes, or ten of the centre's own intervals if that is longer.
    pub fn with_reading_timeout(mut self, timeout: f64) -> Self {
        self.aligner.timeout = Some(timeout);
        self
    }

    /// Validates readings and sorts them by x. `expires_at` is NaN until the timeout is applied.
    fn resolve_readings<N: AsRef<str>>(
        &mut self,
        readings: impl IntoIterator<Item = (N, f64, f64)>,
    ) -> Result<Vec<Reading>, PushError> {
        let mut readings = self.with_name_rollback(|profile| {
            let resolve = |(name, x, level): (N, f64, f64)| {
                check_x(x).and_then(|()| check_cost(name.as_ref(), level))?;
                let centre = profile.find_or_add(name.as_ref())?;
                Ok(Reading { centre, x, level, expires_at: f64::NAN, superseded_at: f64::INFINITY, is_stored: false })
            };
            readings.into_iter().map(resolve).collect::<Result<Vec<_>, _>>()
        })?;
        readings.sort_by(|a, b| a.x.total_cmp(&b.x));
        Ok(readings)
    }

    fn merge_readings(&mut self, mut readings: Vec<Reading>) -> Result<(), PushError> {
        if self.meta.kind != Kind::Levels {
            return self.push_amounts(&readings);
        }
        self.detach_snapshot();
        let default_timeout = DEFAULT_TIMEOUT_SECONDS / self.meta.x_unit.seconds().unwrap_or(1.0);
        readings.iter_mut().for_each(|reading| self.aligner.record(reading, default_timeout));
        let split_readings = self.aligner.find_split_readings(&readings, &self.store);
        if !split_readings.is_empty() {
            readings.splice(..0, split_readings);
            readings.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        let Some(earliest) = readings.first().map(|reading| reading.x) else { return Ok(()) };
        let (original, end) = (self.store.clone(), self.indices().end);
        let (group_start_x, group_end_x) = (self.aligner.group_start_x, self.aligner.group_end_x);
        let mut provisional_group = mem::take(&mut self.aligner.group);
        if original.last_x() != Some(group_end_x) {
            provisional_group.clear();
        }
        let start = original.partition_point(|x| x < earliest).min(end - usize::from(!provisional_group.is_empty()));
        self.store.truncate(start);

        let mut merge = Merge {
            aligner: &mut self.aligner,
            store: &mut self.store,
            cells: Vec::new(),
            centre_count: 0,
            group_superseded_at: f64::INFINITY,
            follows_gap: false,
            buffer: Default::default(),
        };
        if start > original.indices().start {
            merge.load_sample(&original, start - 1);
        }
        let mut readings = readings.into_iter().peekable();
        for index in start..end {
            let x = original.x(index);
            std::iter::from_fn(|| readings.next_if(|it| it.x <= x)).for_each(|reading| merge.add_reading(reading));
            let follows_gap = original.follows_declared_gap(index);
            merge.advance_to(x, follows_gap);
            merge.follows_gap = follows_gap;
            merge.load_sample(&original, index);
            if index + 1 == end && !provisional_group.is_empty() {
                provisional_group.drain(..).for_each(|centre| merge.add_to_group(centre));
                (merge.aligner.group_start_x, merge.aligner.group_end_x) = (group_start_x, x);
            } else {
                merge.push_sample(x);
                merge.close_group();
            }
        }
        if readings.peek().is_some() {
            merge.follows_gap |= mem::take(&mut self.has_pending_gap);
        }
        readings.for_each(|reading| merge.add_reading(reading));
        match merge.aligner.group.is_empty() {
            true => {}
            false if merge.is_group_paid() || merge.group_superseded_at.is_finite() => merge.emit_group(),
            false => merge.push_sample(merge.aligner.group_end_x),
        }
        self.aligner.slots.clear();
        if start < end {
            self.store.record_edit(start, f64::INFINITY);
        }
        self.apply_retention_after(end);
        Ok(())
    }

    /// Pushes readings that are not held: one sample for each distinct x.
    fn push_amounts(&mut self, readings: &[Reading]) -> Result<(), PushError> {
        // Retention could otherwise drop a centre between its lookup and its sample.
        let (retention, end) = (mem::take(&mut self.retention), self.indices().end);
        let mut late = LateSamples::default();
        let result = (readings.chunk_by(|a, b| a.x == b.x))
            .try_for_each(|group| {
                self.push_or_defer(group[0].x, group.iter().map(|it| (it.centre, it.level)), &mut late)
            })
            .and_then(|()| self.insert(&mut late));
        self.retention = retention;
        self.apply_retention_after(end);
        result
    }
}
