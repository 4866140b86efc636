//! Turns replies into a history.

use std::{hash::BuildHasher, mem};

use foldhash::{HashMap, quality::RandomState};

use super::{
    decode::decode_reply,
    reply::{Conversion, Reply},
};
use crate::{
    MAX_VALUE,
    document::{
        MAX_HISTORY_METRICS,
        history::{HistoryAppender, create_empty_stacks},
    },
    formats::{Document, ParseError},
    stacks::{CostSlice, Costs, PathCopier, Presence, SelectError, StackMetric, Stacks},
};

/// The maximum number of distinct warnings.
const MAX_WARNINGS: usize = 16;

/// A process's start time is computed from the boot time, which varies by up to this many seconds.
const START_TIME_TOLERANCE: f64 = 1.0;

/// Builds a history from the replies of a pprof or Prometheus endpoint. A [`Source`](crate::live::Source) uses one
/// to poll a URL. Use it directly to fetch with another client.
///
/// ```
/// use costgraph_core::{formats::Document, live::HistoryRecorder};
///
/// let (mut recorder, mut document) = (HistoryRecorder::new(None), Document::default());
/// recorder.add_reply(0.0, b"requests_total{code=\"200\"} 10\n", &mut document)?;
/// recorder.add_reply(2.0, b"requests_total{code=\"200\"} 40\n", &mut document)?;
/// assert_eq!(document.profile.last().map(|sample| sample.total), Some(15.0));
/// # Ok::<(), costgraph_core::formats::ParseError>(())
/// ```
#[derive(Debug, Default)]
pub struct HistoryRecorder {
    /// The requested metric. After the first reply, it is the full name.
    metric: Option<String>,
    appender: HistoryAppender,
    hasher: RandomState,
    /// The index of each metric in the history, by the hash of its name, unit and kind.
    metric_indices: HashMap<u64, usize>,
    /// The node in the history, by the hash of its path. A poll with no new path leaves the shared tree untouched.
    nodes: HashMap<u64, u32>,
    /// The cumulative values of the last reply, by metric index and the hash of their path.
    totals: HashMap<(usize, u64), f64>,
    start_time: Option<f64>,
    /// The x of the last poll, if it succeeded.
    previous_x: Option<f64>,
}

/// A reply, with the work done that needs no access to the document.
pub(super) struct DecodedReply {
    reply: Reply,
    path_hashes: Vec<u64>,
}

impl HistoryRecorder {
    /// Creates a recorder whose document shows `metric`: see [`Options::metric`](crate::live::Options::metric).
    pub fn new(metric: Option<String>) -> Self {
        Self { metric, ..Self::default() }
    }

    /// Adds the `body` of a reply at `x` seconds, which must not decrease. `document` must be the same in every
    /// call, and empty in the first. After an error, call [`add_failure`](Self::add_failure).
    pub fn add_reply(&mut self, x: f64, body: &[u8], document: &mut Document) -> Result<(), ParseError> {
        let decoded = self.decode(body)?;
        self.add_decoded(x, decoded, document)
    }

    /// Adds a gap at `x`, and a warning that gives its `cause`.
    pub fn add_failure(&mut self, x: f64, cause: &str, document: &mut Document) {
        add_warning(format!("a poll failed, which leaves a gap: {cause}"), &mut document.warnings);
        if let (Some(_), Some(stacks)) = (self.previous_x.take(), &mut document.stacks) {
            let gap = CostSlice { presence: Some([].into()), ..CostSlice::new(x, Vec::new()) };
            if let Err(error) = self.appender.push_slice(gap, stacks, &mut document.profile) {
                add_warning(error.to_string(), &mut document.warnings);
            }
        }
    }

    pub(super) fn decode(&self, body: &[u8]) -> Result<DecodedReply, ParseError> {
        let reply = decode_reply(body)?;
        Ok(DecodedReply { path_hashes: reply.stacks.hash_paths(&self.hasher), reply })
    }

    pub(super) fn add_decoded(
        &mut self,
        x: f64,
        decoded: DecodedReply,
        document: &mut Document,
    ) -> Result<(), ParseError> {
        let DecodedReply { mut reply, path_hashes } = decoded;
        if !(self.previous_x.unwrap_or(-MAX_VALUE)..=MAX_VALUE).contains(&x) {
            return Err(ParseError::new(format_args!("x is {x}, which is invalid or precedes the previous poll")));
        }
        if document.stacks.is_none() {
            self.start_history(&reply, document)?;
        }
        let Document { stacks: Some(stacks), profile, warnings, .. } = document else { return Ok(()) };
        let mut values = Vec::new();
        for (metric, (conversion, costs)) in reply.stacks.metrics.iter().zip(mem::take(&mut reply.values)) {
            if reply.format == Reply::PPROF || self.metric.as_ref().is_none_or(|name| *name == metric.name) {
                match self.intern_metric(metric, stacks) {
                    Some(index) => values.push((index, conversion, costs)),
                    None => reply
                        .warnings
                        .push(format!("only {MAX_HISTORY_METRICS} metrics are kept; choose one with --metric")),
                }
            }
        }
        if values.is_empty() {
            return Err(ParseError::new("the reply lacks the metric"));
        }
        reply.warnings.drain(..).for_each(|warning| add_warning(warning, warnings));

        let cumulative = values.iter().filter(|&&(_, conversion, _)| conversion != Conversion::Direct);
        let totals = cumulative.flat_map(|(index, _, costs)| {
            costs.iter().map(|&(node, total)| ((*index, path_hashes[node as usize]), total))
        });
        let totals: HashMap<_, _> = totals.collect();
        let has_restarted = self.detect_restart(&reply, &totals);
        let previous_totals = mem::replace(&mut self.totals, totals);
        let interval_start = self.previous_x.filter(|&previous_x| previous_x < x);

        // An amount is drawn from its x to the next, so differences get a slice at the previous poll.
        let mut slices = [interval_start.unwrap_or(x), x].map(|x| SliceBuilder::new(x, stacks.metrics.len()));
        let mut copier = PathCopier::new(&reply.stacks);
        for (index, conversion, mut costs) in values {
            // A family whose values are all NaN has no data.
            let is_missing = reply.format == Reply::PROMETHEUS && costs.is_empty();
            let mut has_baseline = false;
            if conversion != Conversion::Direct {
                let seconds = if conversion == Conversion::Rate { x - interval_start.unwrap_or(x) } else { 1.0 };
                // pprof omits totals of 0. A new Prometheus series may instead have been absent for a while.
                let default = (has_restarted || conversion == Conversion::Difference).then_some(0.0);
                has_baseline = default.is_some();
                costs.retain_mut(|(node, cost)| {
                    let previous =
                        previous_totals.get(&(index, path_hashes[*node as usize])).filter(|_| !has_restarted);
                    let Some(previous) = previous.copied().or(default) else { return false };
                    has_baseline = true;
                    *cost = (if *cost < previous { *cost } else { *cost - previous }) / seconds;
                    interval_start.is_some() && *cost != 0.0 && cost.abs() <= MAX_VALUE
                });
            }
            for (node, _) in &mut costs {
                let hash = path_hashes[*node as usize];
                *node = match self.nodes.get(&hash) {
                    Some(&known) => known,
                    None => {
                        *self.nodes.entry(hash).or_insert(copier.copy_path(*node, stacks).map_err(ParseError::new)?)
                    }
                };
            }
            slices.iter_mut().for_each(|slice| slice.presence[index] = Presence::Skipped);
            let slice = &mut slices[usize::from(conversion != Conversion::Difference)];
            let is_measured =
                !is_missing && (conversion == Conversion::Direct || (has_baseline && interval_start.is_some()));
            costs.shrink_to_fit();
            (slice.costs[index], slice.presence[index]) =
                (costs, if is_measured { Presence::Measured } else { Presence::Missing });
        }
        let [differences, current] = slices;
        let has_differences = differences.presence.contains(&Presence::Measured);
        for slice in has_differences.then_some(differences).into_iter().chain([current]) {
            self.appender.push_slice(slice.build(), stacks, profile).map_err(ParseError::new)?;
        }
        if has_restarted {
            profile.mark(x, "restart")?;
        }
        if self.appender.compact_if_due(stacks).map_err(ParseError::new)? {
            self.nodes = HashMap::default();
        }
        (self.previous_x, self.start_time) = (Some(x), reply.start_time);
        Ok(())
    }

    /// Gives `document` stacks whose default metric is the requested one, or else that of `reply`.
    fn start_history(&mut self, reply: &Reply, document: &mut Document) -> Result<(), ParseError> {
        let metrics = &reply.stacks.metrics;
        let default = match &self.metric {
            Some(name) => reply.stacks.find_metric_index(name).map_err(|error: SelectError| ParseError::new(error))?,
            None => reply.stacks.default_metric,
        };
        let default = metrics.get(default).ok_or_else(|| ParseError::new("the reply has no metrics"))?;
        let mut stacks = create_empty_stacks();
        // pprof's types keep their order.
        for metric in metrics.iter().filter(|_| reply.format == Reply::PPROF) {
            self.intern_metric(metric, &mut stacks);
        }
        stacks.default_metric = self.intern_metric(default, &mut stacks).unwrap_or(0);
        if reply.format == Reply::PROMETHEUS && self.metric.is_none() && metrics.len() > 1 {
            let (count, name) = (metrics.len(), &default.name);
            document.notes.push(format!(
                "the endpoint has {count} families; the default is the first, {name}; choose one with --metric"
            ));
        }
        self.metric.iter_mut().for_each(|name| name.clone_from(&default.name));
        (document.format, document.stacks) = (reply.format, Some(stacks));
        Ok(())
    }

    /// Returns the index of `metric` in `stacks`, or `None` if it is new and there are too many.
    fn intern_metric(&mut self, metric: &StackMetric, stacks: &mut Stacks) -> Option<usize> {
        let key = self.hasher.hash_one((&metric.name, metric.unit.name(), metric.kind));
        if !self.metric_indices.contains_key(&key) && stacks.metrics.len() < MAX_HISTORY_METRICS {
            self.metric_indices.insert(key, stacks.metrics.len());
            stacks.metrics.push(metric.clone());
        }
        self.metric_indices.get(&key).copied()
    }

    /// Whether every total has started again from 0. A single Prometheus counter can also do that by itself.
    fn detect_restart(&self, reply: &Reply, totals: &HashMap<(usize, u64), f64>) -> bool {
        if reply.format == Reply::PPROF {
            return self.totals.iter().any(|(key, &previous)| totals.get(key).copied().unwrap_or(0.0) < previous);
        }
        self.start_time
            .zip(reply.start_time)
            .is_some_and(|(previous, current)| (current - previous).abs() > START_TIME_TOLERANCE)
    }
}

/// A slice in which every metric is missing until it is set.
struct SliceBuilder {
    x: f64,
    costs: Vec<Costs>,
    presence: Vec<Presence>,
}

impl SliceBuilder {
    fn new(x: f64, metric_count: usize) -> Self {
        Self { x, costs: vec![Costs::new(); metric_count], presence: vec![Presence::Missing; metric_count] }
    }

    fn build(self) -> CostSlice {
        CostSlice { presence: Some(self.presence.into()), ..CostSlice::new(self.x, self.costs) }
    }
}

fn add_warning(warning: String, warnings: &mut Vec<String>) {
    if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
        warnings.push(warning);
    }
}
