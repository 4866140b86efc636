//! Estimates the breakdown of a snapshot without a tree, which would otherwise be drawn as one grey spike.

use foldhash::HashMap;

use super::{Snapshot, heap_tree::Allocation};
use crate::stacks::{Costs, StringId};

pub(super) struct Estimator<'a> {
    snapshots: &'a [Snapshot],
    /// The indices of the snapshots that have a tree and a non-empty heap.
    detailed: Vec<usize>,
    /// Each centre's largest measured size, which no estimate exceeds.
    peaks: HashMap<StringId, f64>,
}

impl<'a> Estimator<'a> {
    pub fn new(snapshots: &'a [Snapshot]) -> Self {
        let detailed =
            (0..snapshots.len()).filter(|&index| snapshots[index].tree.is_some() && snapshots[index].heap > 0.0);
        let mut peaks = HashMap::<_, f64>::default();
        for allocations in snapshots.iter().filter_map(|snapshot| snapshot.tree.as_ref()) {
            let mut sizes = HashMap::<_, f64>::default();
            allocations.iter().for_each(|allocation| *sizes.entry(allocation.centre).or_default() += allocation.bytes);
            for (centre, size) in sizes {
                peaks.entry(centre).and_modify(|peak| *peak = peak.max(size)).or_insert(size);
            }
        }
        Self { snapshots, detailed: detailed.collect(), peaks }
    }

    pub fn has_trees(&self) -> bool {
        !self.detailed.is_empty()
    }

    /// Distributes the heap of the snapshot at `index` in the proportions of the neighbouring trees, weighted
    /// by proximity.
    pub fn estimate(&self, index: usize) -> Costs {
        let Snapshot { time, heap, .. } = self.snapshots[index];
        let after = self.detailed.partition_point(|&other| other < index);
        let neighbours = &self.detailed[after.saturating_sub(1)..self.detailed.len().min(after + 1)];
        let distance = |index: usize| (self.snapshots[index].time - time).abs();
        let span: f64 = neighbours.iter().map(|&index| distance(index)).sum();
        let mut allocations = Vec::new();
        for &index in neighbours {
            let weight = if neighbours.len() == 2 && span > 0.0 {
                1.0 - distance(index) / span
            } else {
                1.0 / neighbours.len() as f64
            };
            let scale = weight * heap / self.snapshots[index].heap;
            let tree = self.snapshots[index].tree.iter().flatten();
            allocations.extend(tree.map(|&allocation| Allocation { bytes: scale * allocation.bytes, ..allocation }));
        }
        allocations.sort_unstable_by_key(|allocation| (allocation.centre, allocation.node));

        // Rounding the running total gives whole bytes that still add up.
        let (mut costs, mut exact, mut rounded) = (Costs::new(), 0.0, 0.0);
        let size = |allocations: &[Allocation]| allocations.iter().map(|allocation| allocation.bytes).sum::<f64>();
        for centre_allocations in allocations.chunk_by(|a, b| a.centre == b.centre) {
            let scale = (self.peaks[&centre_allocations[0].centre] / size(centre_allocations)).min(1.0);
            for stack_allocations in centre_allocations.chunk_by(|a, b| a.node == b.node) {
                exact += scale * size(stack_allocations);
                let bytes = f64::round(exact) - rounded;
                rounded += bytes;
                costs.extend((bytes > 0.0).then_some((stack_allocations[0].node, bytes)));
            }
        }
        costs
    }
}
