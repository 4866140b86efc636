//! Prints the largest centres in the second half of a run, with no GPU: `statistics PROFILE`.

use anyhow::Context;
use costgraph_core::formats::Document;

fn main() -> anyhow::Result<()> {
    let profile = Document::open(std::env::args_os().nth(1).context("usage: statistics PROFILE")?)?.profile;
    let (first, last) = profile.extent().context("the profile has no samples")?;
    let (samples, unit) = (profile.range(first.midpoint(last), last), &profile.meta.y_unit);
    println!("peak total {}", unit.display(profile.totals(samples.clone()).max_total));
    for stats in profile.largest_first(samples).iter().take(5) {
        println!("{:?} peaks at {}", profile.name(stats.centre), unit.display(stats.max));
    }
    Ok(())
}
