//! The overhead of `ScopedAllocator`, beside the system allocator and `dhat`.
//!
//! A global allocator is chosen at link time, so each is a worker process: `heap-scoped`, `heap-dhat`, and this
//! executable with `--worker`. They take turns in short rounds, so that they see the same machine load.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::Context;
use costgraph_benches::heap_workloads::run_worker;

const ROUND_COUNT: usize = 200;

/// `dhat` runs this fraction of the iterations, in this fraction of the rounds.
const DHAT_DIVISOR: usize = 20;

/// The name, the description, and the iterations of a round, which takes a few milliseconds.
const WORKLOADS: [(&str, &str, usize); 2] =
    [("pair", "an allocation and its free", 200_000), ("json", "parsing and dropping 30 kB of JSON", 20)];

struct Worker {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    fn spawn(name: &str) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?.with_file_name(name));
        command.arg("--worker").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {name}; build it with --bins"))?;
        let replies = BufReader::new(child.stdout.take().context("stdout is not piped")?);
        Ok(Self { child, replies })
    }

    /// Returns the nanoseconds of one iteration.
    fn time_round(&mut self, workload: &str, thread_count: usize, iteration_count: usize) -> anyhow::Result<f64> {
        let requests = self.child.stdin.as_mut().context("stdin is not piped")?;
        writeln!(requests, "{workload} {thread_count} {iteration_count}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        Ok(reply.trim().parse()?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This closes its standard input, which ends it.
        _ = self.child.wait();
    }
}

/// A round in which a thread was preempted takes up to twice as long. With two threads that can be half the rounds,
/// which makes the median unstable.
fn select_first_decile(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 10]
}

fn main() -> anyhow::Result<()> {
    if std::env::args().any(|argument| argument == "--worker") {
        return run_worker(&|job| job());
    }
    let (mut system, mut scoped) = (Worker::spawn("heap")?, Worker::spawn("heap-scoped")?);
    let mut dhat = Worker::spawn("heap-dhat")?;
    println!("| workload | threads | system, ns | costgraph, ns | overhead | dhat, ns |\n{}|", "| --- ".repeat(6));
    for (workload, description, iteration_count) in WORKLOADS {
        for thread_count in [1, 2] {
            let mut times = [const { Vec::new() }; 3];
            for round in 0..ROUND_COUNT {
                times[0].push(system.time_round(workload, thread_count, iteration_count)?);
                times[1].push(scoped.time_round(workload, thread_count, iteration_count)?);
                if round.is_multiple_of(DHAT_DIVISOR) {
                    times[2].push(dhat.time_round(workload, thread_count, iteration_count / DHAT_DIVISOR)?);
                }
            }
            let [system, scoped, dhat] = times.map(select_first_decile);
            let percent = 100.0 * (scoped / system - 1.0);
            println!("| {description} | {thread_count} | {system:.1} | {scoped:.1} | {percent:+.1}% | {dhat:.0} |");
        }
    }
    Ok(())
}
