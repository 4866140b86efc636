//! Reduces allocations and releases to a bounded number of samples, in one pass.
//!
//! Time is divided into intervals. An interval's sample is the heap at the instant when it was largest, so the
//! run's peak is exact. An interval stores only the changes before and after that instant, and neighbours are
//! merged whenever there are too many.

use crate::stacks::{CostAccumulator, CostSlice, Costs};

/// About one sample per pixel.
const MAX_INTERVALS: usize = 1024;
/// Intervals are merged while samples times call paths exceeds this, down to `MIN_INTERVALS`.
const MAX_SAMPLE_COSTS: usize = 4_000_000;
const MIN_INTERVALS: usize = 64;

// The indices of the metrics.
const BYTES: usize = 0;
const COUNT: usize = 1;

/// The changes of the heap size and of the allocation count, by call path.
type Changes = [Costs; 2];

struct Interval {
    peak_bytes: f64,
    peak_milliseconds: u64,
    before_peak: Changes,
    after_peak: Changes,
}

#[derive(Default)]
pub(super) struct HeapTimeline {
    intervals: Vec<Interval>,
    /// An interval spans `1 << merge_count` timestamps.
    merge_count: u32,
    milliseconds: u64,
    heap_bytes: f64,
    // The open interval.
    timestamp_count: u64,
    peak_bytes: f64,
    /// `None` until the timestamp that follows the peak.
    peak_milliseconds: Option<u64>,
    before_peak: [CostAccumulator; 2],
    after_peak: [CostAccumulator; 2],
}

impl HeapTimeline {
    #[inline]
    pub fn allocate(&mut self, node: u32, size: f64) {
        self.after_peak[BYTES].add(node, size);
        self.after_peak[COUNT].add(node, 1.0);
        self.heap_bytes += size;
        if self.heap_bytes > self.peak_bytes {
            (self.peak_bytes, self.peak_milliseconds) = (self.heap_bytes, None);
            for (before, after) in self.before_peak.iter_mut().zip(&mut self.after_peak) {
                after.take().into_iter().for_each(|(node, change)| before.add(node, change));
            }
        }
    }

    #[inline]
    pub fn release(&mut self, node: u32, size: f64) {
        self.after_peak[BYTES].add(node, -size);
        self.heap_bytes -= size;
    }

    /// Records a timestamp, which becomes the time of the events since the previous one.
    pub fn advance(&mut self, milliseconds: u64) {
        self.milliseconds = self.milliseconds.max(milliseconds);
        self.peak_milliseconds.get_or_insert(self.milliseconds);
        self.timestamp_count += 1;
        if self.timestamp_count >> self.merge_count > 0 {
            self.close_interval();
            if self.intervals.len() >= MAX_INTERVALS {
                self.merge_neighbours();
            }
        }
    }

    fn close_interval(&mut self) {
        self.intervals.push(Interval {
            peak_bytes: self.peak_bytes,
            peak_milliseconds: self.peak_milliseconds.take().unwrap_or(self.milliseconds),
            before_peak: self.before_peak.each_mut().map(CostAccumulator::take),
            after_peak: self.after_peak.each_mut().map(CostAccumulator::take),
        });
        (self.timestamp_count, self.peak_bytes) = (0, self.heap_bytes);
    }

    /// Halves the number of intervals. The open interval must be empty, since this uses its accumulators.
    fn merge_neighbours(&mut self) {
        let mut sum = |parts: &[&Changes]| {
            [BYTES, COUNT].map(|metric| {
                let sums = &mut self.before_peak[metric];
                parts.iter().flat_map(|part| &part[metric]).for_each(|&(node, change)| sums.add(node, change));
                sums.take().into_iter().filter(|&(_, change)| change != 0.0).collect()
            })
        };
        let mut intervals = std::mem::take(&mut self.intervals).into_iter();
        while let Some(first) = intervals.next() {
            self.intervals.push(match intervals.next() {
                Some(second) if second.peak_bytes > first.peak_bytes => Interval {
                    before_peak: sum(&[&first.before_peak, &first.after_peak, &second.before_peak]),
                    ..second
                },
                Some(second) => {
                    Interval { after_peak: sum(&[&first.after_peak, &second.before_peak, &second.after_peak]), ..first }
                }
                None => first,
            });
        }
        self.merge_count += 1;
    }

    /// Returns the empty heap at the start, a sample for each interval, and the heap at the end, one millisecond
    /// after the last timestamp.
    pub fn into_slices(mut self) -> Vec<CostSlice> {
        self.close_interval();
        let counts =
            self.intervals.iter().flat_map(|interval| [&interval.before_peak[COUNT], &interval.after_peak[COUNT]]);
        let mut nodes = CostAccumulator::default();
        counts.flatten().for_each(|&(node, _)| nodes.add(node, 0.0));
        let nodes: Vec<_> = nodes.take().into_iter().map(|(node, _)| node).collect();
        let mut levels = [BYTES, COUNT].map(|_| vec![0.0; nodes.iter().max().map_or(0, |&node| node as usize + 1)]);
        while self.intervals.len() > (MAX_SAMPLE_COSTS / nodes.len().max(1)).max(MIN_INTERVALS) {
            self.merge_neighbours();
        }

        let mut slices = vec![CostSlice::new(0.0, Vec::new())];
        let mut push_slice = |milliseconds: u64, parts: &[&Changes]| {
            let costs = [BYTES, COUNT].map(|metric| {
                let levels = &mut levels[metric];
                parts.iter().flat_map(|part| &part[metric]).for_each(|&(node, change)| levels[node as usize] += change);
                nodes.iter().map(|&node| (node, levels[node as usize])).filter(|&(_, level)| level != 0.0).collect()
            });
            slices.push(CostSlice::new(milliseconds as f64 / 1e3, costs.into()));
        };
        let mut carried = &Changes::default();
        for interval in &self.intervals {
            push_slice(interval.peak_milliseconds, &[carried, &interval.before_peak]);
            carried = &interval.after_peak;
        }
        push_slice(self.milliseconds.saturating_add(1), &[carried]);
        slices
    }
}
