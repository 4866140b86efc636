//! The synthetic heap profile that `costgraph demo` shows.

use std::time::Duration;

use costgraph_core::{
    Retention,
    live::{SourceState, Status},
    synthetic::{Heap, INTERVAL, Scene},
};

const SCENE: Scene = Scene::new(16, 1200);
/// The number of samples at startup.
const INITIAL_SAMPLE_COUNT: usize = 600;
/// One hour of history.
const MAX_SAMPLE_COUNT: usize = 72_000;

/// A synthetic heap profile that grows in real time.
pub struct Demo {
    pub state: SourceState,
    heap: Heap,
    next_sample_time: Option<f64>,
}

impl Demo {
    /// The length of the initial view, in seconds.
    pub const INITIAL_SPAN_SECONDS: f64 = INITIAL_SAMPLE_COUNT as f64 * INTERVAL;

    pub fn new() -> Self {
        let mut shared = SourceState::default();
        shared.document.profile =
            SCENE.empty_profile().with_title("A made-up heap").with_retention(Retention::Samples(MAX_SAMPLE_COUNT));
        shared.status = Status::Following;
        let mut demo = Self { state: shared, heap: SCENE.heap(), next_sample_time: None };
        demo.push_samples(INITIAL_SAMPLE_COUNT);
        demo
    }

    /// Pushes the samples that are due at `now`, in seconds. Returns the time until the next one.
    pub fn advance(&mut self, now: f64) -> Duration {
        let due_time = self.next_sample_time.unwrap_or(now + INTERVAL);
        let count = ((now - due_time) / INTERVAL + 1.0).floor().max(0.0);
        // After a long suspension, enough samples to fill the view are sufficient.
        self.push_samples((count as usize).min(INITIAL_SAMPLE_COUNT));
        Duration::from_secs_f64((*self.next_sample_time.insert(due_time + count * INTERVAL) - now).max(0.0))
    }

    fn push_samples(&mut self, count: usize) {
        if let Err(error) = (0..count).try_for_each(|_| self.heap.push_next(&mut self.state.document.profile)) {
            self.state.status = Status::Ended(error.to_string());
        }
    }
}
