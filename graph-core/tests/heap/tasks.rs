use std::{
    future::poll_fn,
    mem,
    pin::Pin,
    task::{Context, Poll, Waker},
    thread,
    time::{Duration, Instant},
};

use costgraph_core::scopes::Scopes;
use tracing::{Dispatch, Instrument, dispatcher, info_span};
use tracing_subscriber::prelude::*;

use crate::{allocate_in, assert_sum_is_exact, get_live_bytes, lock_heap};

type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

const STEP_COUNT: usize = 5;
const SUSPENSION: Duration = Duration::from_millis(10);

/// Leaks `size` bytes in each of its polls but the last.
async fn leak_in_steps(size: usize) {
    for _ in 0..STEP_COUNT {
        vec![0_u8; size].leak();
        let mut has_yielded = false;
        poll_fn(|_| if mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending }).await;
    }
}

/// Interleaves `tasks` on a new thread for each round of polls, and returns the seconds spent in polls.
fn run_on_changing_threads(dispatch: &Dispatch, mut tasks: Vec<Task>) -> f64 {
    let mut poll_time = Duration::ZERO;
    while !tasks.is_empty() {
        let poll_tasks = || {
            let start = Instant::now();
            tasks.retain_mut(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            poll_time += start.elapsed();
            // No task is charged for what its thread does after a poll.
            vec![0_u8; 1].leak();
            thread::sleep(SUSPENSION);
        };
        thread::scope(|threads| _ = threads.spawn(|| dispatcher::with_default(dispatch, poll_tasks)));
    }
    poll_time.as_secs_f64()
}

fn assert_only_polls_are_timed(scopes: &Scopes, poll_seconds: f64) {
    let times = scopes.take();
    assert!(times.len() == 3 && times.iter().all(|&(_, seconds)| seconds > 0.0), "{times:?}");
    assert!(times.iter().map(|(_, seconds)| seconds).sum::<f64>() <= poll_seconds, "{times:?}");
}

#[test]
fn wrapped_futures_are_charged_on_any_thread() {
    let (_lock, scopes) = (lock_heap(), Scopes::new());
    let child = scopes.wrap_future("child task", leak_in_steps(10));
    let parent = scopes.wrap_future("parent task", async {
        child.await;
        leak_in_steps(200).await;
    });
    let tasks: Vec<Task> = vec![Box::pin(parent), Box::pin(scopes.wrap_future("other task", leak_in_steps(3000)))];
    assert_only_polls_are_timed(&scopes, run_on_changing_threads(&Dispatch::none(), tasks));
    assert_eq!(["child task", "parent task", "other task"].map(get_live_bytes), [50, 1000, 15_000]);
    assert_sum_is_exact();
}

#[test]
fn spans_are_charged_on_any_thread() {
    let (_lock, scopes) = (lock_heap(), Scopes::new());
    let dispatch = Dispatch::new(tracing_subscriber::registry().with(scopes.layer()));
    let tasks = dispatcher::with_default(&dispatch, || -> Vec<Task> {
        let child = leak_in_steps(10).instrument(info_span!("child span"));
        let parent = async {
            child.await;
            leak_in_steps(200).await;
        };
        let other = leak_in_steps(3000).instrument(info_span!("other span"));
        vec![Box::pin(parent.instrument(info_span!("parent span"))), Box::pin(other)]
    });
    assert_only_polls_are_timed(&scopes, run_on_changing_threads(&dispatch, tasks));
    assert_eq!(["child span", "parent span", "other span"].map(get_live_bytes), [50, 1000, 15_000]);
    assert_sum_is_exact();
}

#[test]
fn spans_and_guards_nest_and_filtered_spans_are_ignored() {
    let (_lock, scopes) = (lock_heap(), Scopes::new());
    let layer = scopes.layer().with_filter(tracing::level_filters::LevelFilter::INFO);
    let _default = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));
    let (span, filtered_span) = (info_span!("span"), tracing::debug_span!("filtered span"));
    let _blocks = span.in_scope(|| (allocate_in(&scopes, "guard", 20), filtered_span.in_scope(|| vec![0_u8; 300])));
    assert_eq!(["span", "guard"].map(get_live_bytes), [300, 20]);
    assert_eq!(scopes.take().len(), 2);
}
