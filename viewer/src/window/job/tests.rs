use std::sync::{Arc, Mutex};

use super::{Job, Priority, WorkerGroup};
use crate::window::tests::wait_for_jobs;

/// A job whose output is its request and version. A request of 0 panics.
struct Fixture {
    ctx: egui::Context,
    job: Job<u32, u32, (u32, u32)>,
    computed: Arc<Mutex<Vec<(u32, u32)>>>,
}

impl Fixture {
    fn new() -> Self {
        Self { ctx: egui::Context::default(), job: Job::new("test", Priority::Low), computed: Arc::default() }
    }

    /// Returns the output, and whether it is outdated.
    fn run_frame(&mut self, time: f64, request: u32, version: u32) -> (Option<(u32, u32)>, bool) {
        self.ctx.input_mut(|input| input.time = time);
        let computed = self.computed.clone();
        self.job.update(&self.ctx, &request, version, move |request, _| {
            computed.lock().unwrap().push((request, version));
            assert_ne!(request, 0);
            (request, version)
        });
        (self.job.output().map(|output| **output), self.job.is_outdated())
    }

    fn run_until_idle(&mut self, time: f64, request: u32, version: u32) -> (Option<(u32, u32)>, bool) {
        for _ in 0..3 {
            self.run_frame(time, request, version);
            wait_for_jobs(&self.ctx);
        }
        self.run_frame(time, request, version)
    }
}

#[test]
fn newest_request_wins_and_the_previous_output_stays_meanwhile() {
    let mut fixture = Fixture::new();
    fixture.run_until_idle(0.0, 1, 0);
    let group = WorkerGroup::from_context(&fixture.ctx);
    let gate = group.gate.write().unwrap();
    assert_eq!(fixture.run_frame(1.0, 2, 0), (Some((1, 0)), false));
    (3..100).for_each(|request| assert_eq!(fixture.run_frame(2.0, request, 0), (Some((1, 0)), true)));
    drop(gate);
    assert_eq!(fixture.run_until_idle(2.0, 99, 0), (Some((99, 0)), false));
    assert_eq!(*fixture.computed.lock().unwrap(), [(1, 0), (2, 0), (99, 0)]);
}

#[test]
fn refresh_is_rate_limited_and_not_marked() {
    let mut fixture = Fixture::new();
    fixture.run_until_idle(0.0, 1, 0);
    assert_eq!(fixture.run_until_idle(0.2, 1, 1), (Some((1, 0)), false));
    assert_eq!(fixture.run_until_idle(1000.0, 1, 2), (Some((1, 2)), false));
    assert_eq!(fixture.computed.lock().unwrap().len(), 2);
}

#[test]
fn panic_keeps_the_previous_output_and_is_not_retried() {
    let mut fixture = Fixture::new();
    fixture.run_until_idle(0.0, 1, 0);
    fixture.run_until_idle(1.0, 0, 0);
    assert_eq!(fixture.run_until_idle(2.0, 0, 0), (Some((1, 0)), true));
    assert_eq!(fixture.run_until_idle(2.0, 2, 0), (Some((2, 0)), false));
    assert_eq!(fixture.computed.lock().unwrap().len(), 3);
}
