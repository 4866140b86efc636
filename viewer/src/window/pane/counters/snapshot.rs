//! The settings of the counter table, and the data that it shows.

use costgraph_core::{
    counters::{Counters, Metric},
    formats::Document,
    live::{SourceState, Status},
    stacks::Selection,
};

/// A click on one of the table's buttons.
pub enum CounterRequest {
    Show(Metric),
    Pause(bool),
    Reset,
    Save,
}

/// What the user has chosen in the table.
#[derive(Clone, Default, PartialEq)]
pub struct CounterSettings {
    /// The counter that shares are relative to. With `None` they are relative to the sum.
    pub reference: Option<String>,
    pub is_paused: bool,
    /// Whether the source is a socket, not a saved log.
    pub is_listener: bool,
}

impl CounterSettings {
    /// Applies the pause, and the metric of `selection`, to the counters in `state`, if there are any.
    pub fn apply(&self, selection: &Selection, state: &mut SourceState) {
        let Some(mut counters) = Counters::of(&mut state.document) else { return };
        counters.set_paused(self.is_paused && self.is_live(&state.status));
        if let Some(metric) = selection.metric.as_deref().and_then(Metric::from_name) {
            counters.show(metric);
        }
    }

    fn is_live(&self, status: &Status) -> bool {
        self.is_listener && !status.is_finished()
    }
}

pub struct CounterRow {
    pub name: String,
    pub total: f64,
    pub share: Option<f64>,
}

/// The contents of the table.
pub struct CounterSnapshot {
    pub metric: Metric,
    /// The number of counters of each metric.
    pub counter_counts: [usize; Metric::ALL.len()],
    pub rows: Vec<CounterRow>,
    /// Whether the shares are relative to one of `rows`.
    pub has_reference: bool,
    pub elapsed: f64,
    pub is_paused: bool,
    /// Whether the source is still counting, so that it can be paused and reset.
    pub is_live: bool,
}

impl CounterSnapshot {
    /// Returns `None` if `document` has no counters.
    pub fn new(document: &mut Document, status: &Status, settings: CounterSettings) -> Option<Self> {
        let counters = Counters::of(document)?;
        let (metric, reference) = (counters.metric(), settings.reference.as_deref());
        let rows = counters.rows(metric, reference).into_iter();
        let rows: Vec<_> =
            rows.map(|row| CounterRow { name: row.name.into(), total: row.total, share: row.share }).collect();
        Some(Self {
            metric,
            counter_counts: Metric::ALL.map(|metric| counters.profile(metric).centre_count()),
            has_reference: rows.iter().any(|row| Some(row.name.as_str()) == reference),
            rows,
            elapsed: counters.elapsed(),
            is_paused: counters.is_paused(),
            is_live: settings.is_live(status),
        })
    }
}
