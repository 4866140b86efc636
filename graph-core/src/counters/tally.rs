//! Accumulating the lines of one time slice.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    mem,
    sync::Arc,
};

use foldhash::HashMap;

use super::{
    CounterSlice, MAX_COUNTERS, Metric, Problem,
    expiry::remove_idle_levels,
    line::{CounterLine, Operation},
    metric::PerMetric,
};
use crate::{Retention, profile::decode_name};

/// Accumulates counter lines into the open time slice. It reads no clock: each call takes the
/// seconds since counting began.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    slice: CounterSlice,
    values: PerMetric<HashMap<Arc<str>, TallyValue>>,
    retention: Retention,
    running_timers: HashMap<Arc<str>, Timer>,
}

#[derive(Clone, Copy, Debug, Default)]
struct TallyValue {
    /// The sum in the open slice, or a gauge's level.
    value: f64,
    updated_at: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Timer {
    /// The number of unmatched starts. Nested starts of one timer count its time once.
    depth: u64,
    /// The time up to which it has been added to a slice.
    counted_until: f64,
}

impl Tally {
    /// Forgets the gauges that have not been written within the history that `retention` keeps, apart from the newest
    /// 1,024 of them. By default a gauge is never forgotten.
    pub fn with_retention(self, retention: Retention) -> Self {
        Self { retention, ..self }
    }

    /// Counts the lines of a datagram that arrived at time `now`. Accepts any bytes.
    pub fn add(&mut self, datagram: &[u8], now: f64) {
        // A C program may include its string's NUL terminator.
        for text in decode_name(datagram).split(['\n', '\0']).map(str::trim_ascii) {
            if !text.is_empty()
                && let Err(problem) = self.add_line(text, now)
            {
                self.slice.problems.record(problem, 1, text);
            }
        }
    }

    /// Ends the slice at time `end` and opens the next. Running timers and gauges carry over.
    pub fn close(&mut self, end: f64) -> CounterSlice {
        let mut timers = mem::take(&mut self.running_timers);
        for (name, timer) in &mut timers {
            if let Err(problem) = self.add_time(name, mem::replace(&mut timer.counted_until, end), end) {
                self.slice.problems.record(problem, 1, name);
            }
        }
        self.running_timers = timers;
        self.slice.end = end;
        let gauges = &mut self.values[Metric::Gauge as usize];
        remove_idle_levels(gauges, |gauge| gauge.updated_at, self.retention, self.slice.interval());
        let values = Metric::ALL.map(|metric| {
            let by_name = &mut self.values[metric as usize];
            let mut values: Vec<_> = by_name.iter().map(|(name, entry)| (name.clone(), entry.value)).collect();
            if !metric.is_level() {
                by_name.clear();
            }
            values.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            values
        });
        let next_slice = CounterSlice { start: end, ..CounterSlice::default() };
        CounterSlice { values, ..mem::replace(&mut self.slice, next_slice) }
    }

    /// Ends the last slice at time `end`, and reports the timers that are still running.
    pub fn finish(mut self, end: f64) -> CounterSlice {
        if let Some(name) = self.running_timers.keys().min() {
            self.slice.problems.record(Problem::UnmatchedStart, self.running_timers.len() as u64, name);
        }
        self.close(end)
    }

    /// Records that the kernel dropped `count` datagrams.
    #[cfg(feature = "live")]
    pub(crate) fn record_dropped(&mut self, count: u64) {
        self.slice.problems.record(Problem::Dropped, count, "");
    }

    fn add_line(&mut self, text: &str, now: f64) -> Result<(), Problem> {
        let line = CounterLine::parse(text)?;
        line.operations().try_for_each(|operation| self.apply_operation(&line.name, operation, now))
    }

    fn apply_operation(&mut self, name: &str, operation: Operation<'_>, now: f64) -> Result<(), Problem> {
        match operation {
            Operation::Add(metric, amount) => update_entry(&mut self.values[metric as usize], name, |sum| {
                *sum = TallyValue { value: sum.value + amount, updated_at: now }
            }),
            Operation::SetGauge(level) => update_entry(&mut self.values[Metric::Gauge as usize], name, |gauge| {
                *gauge = TallyValue { value: level, updated_at: now }
            }),
            Operation::AddSetMember(member) => {
                let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(member);
                self.slice.sets.insert(name, hash, now).then_some(()).ok_or(Problem::OverLimit)
            }
            Operation::StartTimer => update_entry(&mut self.running_timers, name, |timer| {
                if timer.depth == 0 {
                    timer.counted_until = now;
                }
                timer.depth += 1;
            }),
            Operation::StopTimer => {
                let timer = self.running_timers.get_mut(name).ok_or(Problem::UnmatchedStop)?;
                timer.depth -= 1;
                let Timer { depth: 0, counted_until } = *timer else { return Ok(()) };
                self.running_timers.remove(name);
                self.add_time(name, counted_until, now)
            }
            Operation::SetTitle => {
                self.slice.title = Some(name.into());
                Ok(())
            }
        }
    }

    fn add_time(&mut self, name: &str, from: f64, to: f64) -> Result<(), Problem> {
        update_entry(&mut self.values[Metric::Time as usize], name, |sum| sum.value += (to - from).max(0.0) * 1e3)
    }
}

/// Calls `update` on the entry `name`, inserting it first unless `map` has [`MAX_COUNTERS`] entries.
fn update_entry<T: Default>(
    map: &mut HashMap<Arc<str>, T>,
    name: &str,
    update: impl FnOnce(&mut T),
) -> Result<(), Problem> {
    let is_full = map.len() >= MAX_COUNTERS;
    match map.get_mut(name) {
        Some(value) => update(value),
        None if is_full => return Err(Problem::OverLimit),
        None => update(map.entry(name.into()).or_default()),
    }
    Ok(())
}
