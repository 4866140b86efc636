//! Collects perf's samples by event, and sums them into time slices.

use std::ops::RangeInclusive;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;

use super::syntax::Header;
use crate::{
    Unit,
    formats::{
        Document, ParseError,
        fields::{decode_trimmed, split_at_first},
        time_grid::TimeGrid,
    },
    stacks::{CallData, CallTree, FrameTable, MetricRole, StackMetric, Stacks},
};

/// The event of `perf record --off-cpu`.
const OFF_CPU: &[u8] = b"offcpu-time";
/// That event's totals are written at the end of a recording, with timestamps from this value on.
const OFF_CPU_SENTINEL_TIME: u64 = 18_446_744_069_000_000_000;

/// The parsed header of a sample.
#[derive(Clone, Copy)]
pub(super) struct SampleHeader {
    event: usize,
    time: Option<u64>,
    weight: f64,
    switch: Option<(u64, u64)>,
}

struct Sample {
    time: u64,
    weight: f64,
    node: u32,
    event: u32,
}

/// The nanoseconds that a stack waited within `span`, or within the whole recording if that is `None`.
struct Wait {
    span: Option<RangeInclusive<u64>>,
    weight: f64,
    node: u32,
}

#[derive(Default)]
pub(super) struct Timeline {
    /// The event names, after [`merge_hybrid_event`].
    events: IndexSet<Box<[u8]>, RandomState>,
    /// The index in `events` of each name as the file writes it.
    event_indices: HashMap<Box<[u8]>, usize>,
    /// Whether each event has periods, by event index.
    has_periods: Vec<bool>,
    has_times: bool,
    samples: Vec<Sample>,
    /// From `perf record --off-cpu`.
    measured_waits: Vec<Wait>,
    /// From a thread's `sched_switch` out to the next one in.
    switched_waits: Vec<Wait>,
    /// The time and the tree node at which each waiting thread stopped.
    stopped: HashMap<u64, (u64, u32)>,
}

impl Timeline {
    pub fn has_times(&self) -> bool {
        self.has_times
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty() && self.measured_waits.is_empty()
    }

    #[inline]
    pub fn parse_header(&mut self, header: &Header<'_>) -> Result<SampleHeader, ParseError> {
        let event = match self.event_indices.get(header.event) {
            Some(&event) => event,
            None => {
                let (event, _) = self.events.insert_full(merge_hybrid_event(header.event));
                *self.event_indices.entry(header.event.into()).or_insert(event)
            }
        };
        StackMetric::check_count(self.events.len())?;
        self.has_periods.resize(self.events.len(), header.period.is_some());
        self.has_times |= header.time.is_some();
        Ok(SampleHeader {
            event,
            time: header.time,
            weight: header.period.unwrap_or(1) as f64,
            switch: header.switch(),
        })
    }

    #[inline]
    pub fn add(&mut self, SampleHeader { event, time, weight, switch }: SampleHeader, node: u32) {
        if self.events[event].starts_with(OFF_CPU) {
            let span =
                time.filter(|&time| time < OFF_CPU_SENTINEL_TIME).map(|end| end.saturating_sub(weight as u64)..=end);
            return self.measured_waits.push(Wait { span, weight, node });
        }
        let time = time.unwrap_or(0);
        self.samples.push(Sample { time, weight, node, event: event as u32 });
        if let Some((stopping, starting)) = switch {
            if let Some((since, node)) = self.stopped.remove(&starting).filter(|&(since, _)| since < time) {
                self.switched_waits.push(Wait { span: Some(since..=time), weight: (time - since) as f64, node });
            }
            // Thread 0 is an idle processor, which waits for nothing.
            if stopping != 0 {
                self.stopped.insert(stopping, (time, node));
            }
        }
    }

    fn metrics(&self) -> Vec<StackMetric> {
        let metric = |(event, &has_periods): (&[u8], &bool)| {
            let name = if event.is_empty() { "samples".into() } else { decode_trimmed(event) };
            let is_clock = name.contains("cpu-clock") || name.contains("task-clock");
            let unit = match name.split([':', '/']).next() {
                _ if !has_periods => Unit::Named("samples".into()),
                _ if is_clock => Unit::Nanoseconds,
                Some(counter) if name.len() - counter.len() <= 4 || name.contains('=') => Unit::Named(counter.into()),
                _ => Unit::Named(name.clone()),
            };
            StackMetric::new(name, unit)
        };
        self.events.iter().map(|event| &**event).zip(&self.has_periods).map(metric).collect()
    }

    pub fn publish(self, frames: FrameTable, tree: CallTree, document: &mut Document) -> Result<(), ParseError> {
        let mut stacks = Stacks::new(frames, CallData::Tree(tree), self.metrics());
        let is_cpu =
            |metric: &StackMetric| ["cycles", "cpu-clock", "task-clock"].iter().any(|name| metric.name.contains(name));
        stacks.default_metric = stacks.metrics.iter().position(is_cpu).unwrap_or(0);

        let times = || self.samples.iter().map(|sample| sample.time);
        let sample_count = self.samples.iter().filter(|sample| sample.event as usize == stacks.default_metric).count();
        let mut grid =
            TimeGrid::new(times().min().unwrap_or(0)..=times().max().unwrap_or(0), sample_count, self.events.len() + 1);
        for sample in &self.samples {
            grid.add(sample.event as usize, sample.node, sample.time, sample.weight);
        }
        let measured = self.events.iter().position(|event| event.starts_with(OFF_CPU));
        let waits = if measured.is_some() { &self.measured_waits } else { &self.switched_waits };
        if !waits.is_empty() {
            let index = measured.unwrap_or_else(|| {
                stacks.metrics.push(StackMetric::new(decode_trimmed(OFF_CPU), Unit::Plain));
                self.events.len()
            });
            let metric = &mut stacks.metrics[index];
            (metric.unit, metric.role) = (Unit::Nanoseconds, MetricRole::OffCpu);
            if waits.iter().any(|wait| wait.span.is_none()) {
                metric.warning = Some("perf does not say when these waits were, so they are spread evenly".into());
            }
            for wait in waits {
                grid.spread(index, wait.node, wait.span.clone().unwrap_or(0..=u64::MAX), wait.weight);
            }
        }
        if self.has_times { grid.publish(stacks, document) } else { Ok(document.set_runs(stacks, grid.into_costs())?) }
    }
}

/// Removes the core type from an event of a hybrid CPU, where each core type counts a part of one
/// event: `cpu_core/cycles/P` and `cpu_atom/cycles/P` both become `cycles:P`.
fn merge_hybrid_event(event: &[u8]) -> Box<[u8]> {
    const CORE_TYPES: [&[u8]; 3] = [b"cpu_core/", b"cpu_atom/", b"cpu_lowpower/"];
    let rest = CORE_TYPES.iter().find_map(|prefix| event.strip_prefix(*prefix));
    match rest.and_then(|rest| split_at_first(rest, b'/')) {
        Some((name, b"")) => name.into(),
        Some((name, modifiers)) => [name, b":", modifiers.strip_prefix(b":").unwrap_or(modifiers)].concat().into(),
        None => event.into(),
    }
}
