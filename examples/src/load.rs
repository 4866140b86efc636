//! Simulated data.

use std::{thread, time::Duration};

use costgraph_render::{Feed, PushError};

/// Pushes 20 samples a second of a simulated heap, from a thread that runs as long as the program.
pub fn feed_from_thread(feed: Feed, seed: u32) {
    const CENTRES: [&str; 5] = ["cache", "sessions", "parser", "buffers", "index"];
    thread::spawn(move || -> Result<(), PushError> {
        loop {
            let time = feed.now() + 17.0 * f64::from(seed);
            feed.push_now(CENTRES.iter().zip(1..).map(|(name, rank)| {
                let (rank, wave) = (f64::from(rank), (0.23 * time * f64::from(rank + seed % 3)).sin());
                (name, 40e6 / rank * (1.0 + 0.4 * wave + 0.3 * (time / (rank + 1.0)).fract()))
            }))?;
            thread::sleep(Duration::from_millis(50));
        }
    });
}
