//! Finds the frames in view, in time that depends on the pixels and not on the tree.

use std::ops::Range;

use crate::{
    Interval, Rect,
    flame::{
        paths::{NodeId, ROOT},
        tree::Branch,
    },
};

/// A rectangle of the graph.
#[derive(Clone, Debug)]
pub(in crate::flame) struct Frame {
    pub rect: Rect,
    pub branch_index: usize,
    pub depth: u32,
    /// Its node or, for merged frames, their parent.
    pub node: NodeId,
    /// The slots of neighbouring frames that are each narrower than a point, and are drawn as one.
    pub merged_slots: Option<Range<u32>>,
}

impl Frame {
    pub(super) fn get_slots(&self, branch: &Branch) -> Range<u32> {
        self.merged_slots.clone().unwrap_or_else(|| branch.outline.get_node(self.node).slots())
    }
}

/// The part of a branch that a walk covers. Costs are in the unit of its edges.
#[derive(Clone, Copy, Debug)]
struct WalkScope {
    range: Interval,
    /// Narrower frames merge.
    min_cost: f64,
    max_depth: u32,
}

/// The frames of one branch. A walk of a large tree misses the processor's cache for every pixel, so its
/// result is kept while the view stays within its range and within half an octave of its zoom.
#[derive(Debug, Default)]
pub(super) struct FrameWalker {
    /// `None` if there has been no walk of the current tree.
    scope: Option<WalkScope>,
    /// The frames in `scope`, with no rectangles, and their x ranges.
    found: Vec<(Frame, Interval)>,
    /// Scratch space: the nodes that are yet to be visited, with their depths.
    pending: Vec<(NodeId, u32)>,
}

impl FrameWalker {
    /// Must be called when the tree changes.
    pub fn invalidate(&mut self) {
        self.scope = None;
    }

    /// Appends the frames of `branch` down to `max_depth`, with the x of their rectangles. `range` is the share
    /// of the branch that spans `plot`. Frames merge below a width of 1 to 1.4 times `min_width` pixels. Returns the greatest depth.
    pub fn collect_frames(
        &mut self,
        (branch, branch_index): (&Branch, usize),
        (range, plot): (Interval, Rect),
        min_width: f32,
        max_depth: u32,
        frames: &mut Vec<Frame>,
    ) -> u32 {
        /// A view that has moved will probably move further, so this share of it is added on each side.
        const MARGIN: f64 = 0.25;
        let (from, to) = (range.from * branch.get_total_width(), range.to * branch.get_total_width());
        let pixels_per_cost = f64::from(plot.width()) / (to - from);
        let min_cost = ((2.0 * (f64::from(min_width.max(1.0)) / pixels_per_cost).log2()).ceil() / 2.0).exp2();
        let is_covered = |scope: WalkScope| {
            scope.min_cost == min_cost
                && scope.max_depth >= max_depth
                && scope.range.contains(from)
                && scope.range.contains(to)
        };
        if !self.scope.is_some_and(is_covered) {
            let margin = self.scope.map_or(0.0, |_| MARGIN * (to - from));
            self.walk(
                branch,
                branch_index,
                WalkScope { range: Interval::new(from - margin, to + margin), min_cost, max_depth },
            );
        }
        let mut greatest_depth = 0;
        for (frame, extent) in self.found.iter().filter(|(frame, _)| frame.depth <= max_depth) {
            let [left, right] = [extent.from, extent.to]
                .map(|x| (plot.left + ((x.clamp(from, to) - from) * pixels_per_cost) as f32).round());
            if right > left {
                frames.push(Frame { rect: Rect { left, right, ..Rect::default() }, ..frame.clone() });
                greatest_depth = greatest_depth.max(frame.depth);
            }
        }
        greatest_depth
    }

    fn walk(&mut self, branch: &Branch, branch_index: usize, scope: WalkScope) {
        let WalkScope { range, min_cost, max_depth } = *self.scope.insert(scope);
        let get_edge = |slot: u32| branch.edges[slot as usize];
        self.found.clear();
        let mut push_frame = |node, depth, merged_slots| {
            let frame = Frame { rect: Rect::default(), branch_index, depth, node, merged_slots };
            let slots = frame.get_slots(branch);
            self.found.push((frame, Interval::new(get_edge(slots.start), get_edge(slots.end))));
        };
        self.pending.extend((range.length() > 0.0).then_some((ROOT, 0)));
        while let Some((node, depth)) = self.pending.pop() {
            push_frame(node, depth, None);
            let ends = if depth < max_depth { branch.outline.get_child_ends(node) } else { &[] };
            let get_start = |index: usize| {
                index.checked_sub(1).map_or(branch.outline.get_node(node).start, |previous| ends[previous])
            };
            let (mut index, mut merged) = (count_ending_before(branch, ends, range.from), None::<Range<u32>>);
            while index < ends.len() && get_edge(get_start(index)) < range.to {
                let start = get_start(index);
                if get_edge(ends[index]) - get_edge(start) >= min_cost {
                    merged.take().into_iter().for_each(|slots| push_frame(node, depth + 1, Some(slots)));
                    self.pending.push((branch.outline.get_children(node)[index], depth + 1));
                } else {
                    // Every child that ends within a pixel is narrow too, so one search passes them all.
                    index += count_ending_before(branch, &ends[index + 1..], get_edge(start) + min_cost);
                    merged = Some(merged.map_or(start, |slots| slots.start)..ends[index]);
                }
                index += 1;
            }
            merged.into_iter().for_each(|slots| push_frame(node, depth + 1, Some(slots)));
        }
    }
}

/// The number of slots among `ends` whose edge is before `x`. An exponential search, since it is usually small.
#[inline]
fn count_ending_before(branch: &Branch, ends: &[u32], x: f64) -> usize {
    let is_before = |&slot: &u32| branch.edges[slot as usize] < x;
    let mut end = 1;
    while end <= ends.len() && is_before(&ends[end - 1]) {
        end *= 2;
    }
    end / 2 + ends[end / 2..(end - 1).min(ends.len())].partition_point(is_before)
}
