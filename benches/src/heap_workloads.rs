//! The workloads of the `heap` benchmark. Each allocator has its own executable, which calls [`run_worker`].

use std::{
    hint::black_box,
    io::{self, BufRead},
    sync::Barrier,
    thread,
    time::Instant,
};

use anyhow::Context;
use serde_json::{Value, json};

/// The blocks that are live at once in [`allocate_and_free`].
const BATCH_SIZE: usize = 4;

/// Reads lines of `WORKLOAD THREADS ITERATIONS` from standard input, and prints for each the nanoseconds that an
/// iteration takes on the slowest thread. `run_in_scope` wraps each JSON document, and each run of `pair`.
///
/// It is not generic, so that every worker runs the same machine code, apart from the allocator.
pub fn run_worker(run_in_scope: &(dyn Fn(&dyn Fn()) + Sync)) -> anyhow::Result<()> {
    let document = generate_document();
    let parse_document = || drop(black_box(serde_json::from_str::<Value>(black_box(&document))));
    for line in io::stdin().lock().lines() {
        let line = line?;
        let [workload, thread_count, iteration_count] = line.split(' ').collect::<Vec<_>>()[..] else {
            anyhow::bail!("expected WORKLOAD THREADS ITERATIONS, found {line:?}");
        };
        let (thread_count, iteration_count) = (thread_count.parse()?, iteration_count.parse()?);
        let barrier = Barrier::new(thread_count);
        let time_thread = || {
            barrier.wait();
            let start = Instant::now();
            match workload {
                "json" => (0..iteration_count).for_each(|_| run_in_scope(&parse_document)),
                _ => run_in_scope(&|| allocate_and_free(iteration_count)),
            }
            start.elapsed()
        };
        let slowest = thread::scope(|threads| {
            let handles: Vec<_> = (0..thread_count).map(|_| threads.spawn(time_thread)).collect();
            handles.into_iter().filter_map(|handle| handle.join().ok()).max()
        });
        println!("{}", slowest.context("no thread finished")?.as_nanos() as f64 / iteration_count as f64);
    }
    Ok(())
}

/// Allocates and frees `block_count` blocks of 16 to 64 bytes.
fn allocate_and_free(block_count: usize) {
    for _ in 0..block_count / BATCH_SIZE {
        let blocks: [_; BATCH_SIZE] = std::array::from_fn(|index| Vec::<u8>::with_capacity(16 * (index + 1)));
        black_box(&blocks);
    }
}

/// An API response of about 30 kB: 100 records of short strings, numbers and small arrays.
fn generate_document() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut generate_text = |max_len| (0..random.usize(3..max_len)).map(|_| random.lowercase()).collect::<String>();
    let generate_record = |id: u32| {
        json!({
            "id": id,
            "score": f64::from(id) / 7.0,
            "active": id.is_multiple_of(3),
            "user": { "name": generate_text(20), "email": generate_text(40), "followers": id * 31 },
            "text": generate_text(200),
            "tags": [generate_text(10), generate_text(10), generate_text(10)],
            "position": [id, id + 1],
        })
    };
    Value::from_iter((0..100).map(generate_record)).to_string()
}
