//! Compares the frames of two profiles.

use std::time::Duration;

use anyhow::anyhow;
use costgraph_render::{
    Mode, Profile,
    bench::{Costgraph, Script, Stopwatch, Timing, Workload},
    offscreen::{Canvas, Gpu},
};

const SIZE: [u32; 2] = [1920, 1080];

/// Prints, for each mode and workload, `measure` of the second profile over that of the first.
pub fn compare_frames(gpu: &Gpu, profiles: &[Profile; 2], measure: fn(&Timing) -> f64) -> anyhow::Result<()> {
    let (canvas, mut contenders) = (Canvas::new(gpu, SIZE, Canvas::PLAIN)?, [(); 2].map(|()| Costgraph::new(gpu)));
    for contender in &mut contenders {
        contender.warm_up(gpu, &canvas).map_err(|error| anyhow!(error))?;
    }
    println!("| mode | live | window | pan | zoom | hover |\n| --- | --: | --: | --: | --: | --: |");
    for mode in [Mode::Stacked, Mode::Lines] {
        print!("| {mode:?} |");
        for workload in Workload::ALL {
            let stopwatches = profiles.iter().zip(&mut contenders).map(|(profile, contender)| {
                Stopwatch::new(Script { profile, workload, mode, size: SIZE }, contender, Duration::from_secs(1))
            });
            let timings =
                Stopwatch::run_together(stopwatches.collect(), gpu, &canvas).map_err(|error| anyhow!(error))?;
            print!(" {:.2} |", measure(&timings[1]) / measure(&timings[0]));
        }
        println!();
    }
    Ok(())
}
