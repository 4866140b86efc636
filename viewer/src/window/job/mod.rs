//! Work that grows with a profile runs here, on snapshots, so that no frame waits for it.

#[cfg(test)]
mod tests;
mod worker;
mod write;

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

pub use self::{
    worker::{Priority, Worker, WorkerGroup},
    write::PendingWrite,
};

/// The default of [`Job::refresh_interval`], in seconds. Values that change faster cannot be read.
const DEFAULT_REFRESH_INTERVAL: f64 = 0.25;
/// Refreshes of low priority start at least this multiple of their duration apart. Tests must not depend on
/// durations.
const REFRESH_COST_FACTOR: f64 = if cfg!(test) { 0.0 } else { 4.0 };
/// An output counts as outdated after this many seconds, so that its mark does not flicker.
const OUTDATED_DELAY: f64 = 0.15;

/// A value of type `T` that a worker recomputes when its inputs change.
///
/// The inputs are a request `R`, which is what the user asked for, and a version `V` of the data. A new
/// request starts as soon as the worker is free; a new version alone is a *refresh*, which is rate-limited.
/// Nothing is queued, so of the inputs that appear while the worker is busy only the newest are computed.
pub struct Job<R, V, T: Send + Sync + 'static> {
    /// The minimum time between the starts of two refreshes, in seconds.
    pub refresh_interval: f64,
    /// How long [`update`](Self::update) waits for a computation that it has just started.
    pub wait_timeout: Duration,
    worker: Worker,
    priority: Priority,
    /// The inputs of the newest computation, and its start time.
    started: Option<(R, V, f64)>,
    receiver: Option<Receiver<(T, f64)>>,
    /// The duration of the last computation, in seconds.
    last_cost: f64,
    output: Option<(R, Arc<T>)>,
    /// Since when `output` has not answered the request.
    pending_since: Option<f64>,
    is_outdated: bool,
}

impl<R, V, T> Job<R, V, T>
where
    R: Clone + PartialEq + Send + 'static,
    V: PartialEq,
    T: Send + Sync + 'static,
{
    /// `name` is that of the thread.
    pub fn new(name: &'static str, priority: Priority) -> Self {
        Self {
            refresh_interval: DEFAULT_REFRESH_INTERVAL,
            wait_timeout: Duration::ZERO,
            worker: Worker::new(name, priority),
            priority,
            started: None,
            receiver: None,
            last_cost: 0.0,
            output: None,
            pending_since: None,
            is_outdated: false,
        }
    }

    /// The newest output. It may be that of earlier inputs.
    pub fn output(&self) -> Option<&Arc<T>> {
        self.output.as_ref().map(|(_, output)| output)
    }

    /// Whether the output has not answered the request for a noticeable time, and so should be marked.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    /// Collects a finished computation, and starts `compute` if the inputs have changed. `compute` receives
    /// `request` and the previous output. Returns whether there is a new output.
    pub fn update(
        &mut self,
        ctx: &egui::Context,
        request: &R,
        version: V,
        compute: impl FnOnce(R, Option<&T>) -> T + Send + 'static,
    ) -> bool {
        let now = ctx.time();
        let mut has_new_output = self.receive_output(Duration::ZERO);
        if self.receiver.is_none() && self.is_due(ctx, request, &version) {
            let (task_request, previous) = (request.clone(), self.output().cloned());
            self.receiver = Some(self.worker.run(ctx, move || {
                let start = Instant::now();
                (compute(task_request, previous.as_deref()), start.elapsed().as_secs_f64())
            }));
            self.started = Some((request.clone(), version, now));
            has_new_output |= self.receive_output(self.wait_timeout);
        }

        let is_answered = self.output.as_ref().is_some_and(|(answered, _)| answered == request);
        self.pending_since = (!is_answered).then(|| self.pending_since.unwrap_or(now));
        self.is_outdated = self.pending_since.is_some_and(|since| has_elapsed(ctx, since + OUTDATED_DELAY));
        has_new_output
    }

    /// Drops a reference to an earlier output on the worker, because it may be the last.
    pub fn drop_in_background(&mut self, output: Arc<T>) {
        self.worker.drop_in_background(output);
    }

    fn is_due(&self, ctx: &egui::Context, request: &R, version: &V) -> bool {
        let Some((_, old_version, start_time)) = self.started.as_ref().filter(|started| started.0 == *request) else {
            return true;
        };
        let cost_interval = if self.priority == Priority::Low { REFRESH_COST_FACTOR * self.last_cost } else { 0.0 };
        old_version != version && has_elapsed(ctx, start_time + self.refresh_interval.max(cost_interval))
    }

    fn receive_output(&mut self, timeout: Duration) -> bool {
        let received = match self.receiver.as_ref().map(|receiver| receiver.recv_timeout(timeout)) {
            None | Some(Err(RecvTimeoutError::Timeout)) => return false,
            Some(received) => received,
        };
        self.receiver = None;
        // After a panic the previous output stays, and the same inputs are not tried again.
        let Some(((output, cost), (request, ..))) = received.ok().zip(self.started.as_ref()) else { return false };
        self.last_cost = cost;
        if let Some((_, previous)) = self.output.replace((request.clone(), Arc::new(output))) {
            self.worker.drop_in_background(previous);
        }
        true
    }
}

impl<R, V, T: Send + Sync + 'static> Drop for Job<R, V, T> {
    fn drop(&mut self) {
        if let Some((_, output)) = self.output.take() {
            self.worker.drop_in_background(output);
        }
    }
}

/// Whether egui's clock has reached `deadline`. If not, schedules a frame for it.
fn has_elapsed(ctx: &egui::Context, deadline: f64) -> bool {
    let remaining = deadline - ctx.time();
    if remaining > 0.0 {
        ctx.request_repaint_after_secs(remaining as f32);
    }
    remaining <= 0.0
}
