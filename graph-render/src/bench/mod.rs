//! Timing frames on an adapter. `costgraph bench` and the race against peers both measure with this.
//!
//! ```
//! use std::time::Duration;
//! use costgraph_render::{Mode, bench::*, offscreen::{Canvas, Gpu}, synthetic::Scene};
//!
//! let (gpu, profile) = (Gpu::new()?, Scene::new(20, 200).profile()?);
//! let canvas = Canvas::new(&gpu, [640, 360], Canvas::PLAIN)?;
//! let script = Script { profile: &profile, workload: Workload::Pan, mode: Mode::Stacked, size: [640, 360] };
//! let timing = Stopwatch::new(script, &mut Costgraph::new(&gpu), Duration::from_millis(20)).run(&gpu, &canvas)?;
//! println!("{:.1} ms a frame", timing.frame_ms);
//! # Ok::<(), Failure>(())
//! ```

mod costgraph;
mod script;
mod timing;

pub use costgraph::{Costgraph, Totals};
pub use script::{Script, Step, Workload};
pub use timing::{Contender, Failure, Stopwatch, Timing};
