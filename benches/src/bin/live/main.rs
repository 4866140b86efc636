//! Times the live sources, on loopback: `live [latency|crowd|catch-up|counters|guards]...`.

mod counters;
mod heap_file;
mod latency;
mod relay;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Timing {
    /// From writing a sample to a finished frame that shows it
    Latency,
    /// 100 viewers of 1,000 samples a second
    Crowd,
    /// A late viewer, against reading the file
    CatchUp,
    /// Counter lines at a steady rate
    Counters,
    /// Entering and leaving a scope
    Guards,
}

#[derive(Parser)]
struct Cli {
    /// What to time [default: everything]
    timings: Vec<Timing>,
}

fn main() -> anyhow::Result<()> {
    let selected = Cli::parse().timings;
    for timing in if selected.is_empty() { Timing::value_variants() } else { &selected } {
        match timing {
            Timing::Latency => latency::measure_latency()?,
            Timing::Crowd => relay::measure_many_viewers()?,
            Timing::CatchUp => relay::measure_catch_up()?,
            Timing::Counters => counters::measure_lines()?,
            Timing::Guards => counters::measure_guards(),
        }
    }
    Ok(())
}
