//! Builds many tiles in parallel, after a load, a jump or a zoom to another level.

use std::{num::NonZero, sync::Mutex, thread};

use costgraph_core::backend::Series;

use super::geometry::{TileBuilder, TileGeometry};

/// Building is limited by memory bandwidth, so more threads do not speed it up.
const MAX_THREADS: usize = 4;
/// A tile with fewer bands is built in about the time that it takes to spawn a thread.
const MIN_PARALLEL_BANDS: usize = 12;

/// Scratch space for each thread, shared by all graphs.
pub(crate) struct BuilderPool(Vec<TileBuilder>);

impl BuilderPool {
    pub fn new() -> Self {
        let thread_count = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        Self((0..thread_count).map(|_| TileBuilder::default()).collect())
    }

    /// Updates `tiles`, of which `full_count` need a full rebuild and the rest only their last parts.
    pub(super) fn build_tiles(&mut self, series: &Series<'_>, mut tiles: Vec<&mut TileGeometry>, full_count: usize) {
        let Some((local_builder, worker_builders)) = self.0.split_first_mut() else { return };
        if full_count < 2 || series.bands.len() < MIN_PARALLEL_BANDS {
            return tiles.iter_mut().for_each(|tile| tile.build(local_builder, series));
        }
        let queue = Mutex::new(tiles);
        let pop_tile = || queue.lock().ok()?.pop();
        let drain_queue =
            |builder: &mut TileBuilder| std::iter::from_fn(pop_tile).for_each(|tile| tile.build(builder, series));
        thread::scope(|scope| {
            for (index, builder) in worker_builders.iter_mut().take(full_count - 1).enumerate() {
                let worker = thread::Builder::new().name(format!("costgraph-tile{index}"));
                if let Err(error) = worker.spawn_scoped(scope, || drain_queue(builder)) {
                    log::debug!("cannot spawn a tile builder, so the calling thread does its work: {error}");
                }
            }
            drain_queue(local_builder);
        });
    }
}
