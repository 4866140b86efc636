//! The x range and the rows that are in view.

use super::frames::{Frame, FrameWalker};
use crate::{
    Interval, Rect,
    flame::{FlameFocus, FlameTree, FlameView, paths::ROOT, tree::Branch},
    layout::easing::PanAnimation,
};

/// The least and greatest height of a row, in ems.
const ROW_HEIGHT_RANGE: [f32; 2] = [1.4, 2.0];
/// By default the graph is scrolled towards the deepest frame that has `HOT_SHARE` of the width, but
/// not past the deepest that has `TRUNK_SHARE`, so that only the callers of most of the cost are hidden.
const HOT_SHARE: f64 = 0.2;
const TRUNK_SHARE: f64 = 0.5;
/// A deeper hot path is probably a recursion, whose end says less than its start.
const MAX_HOT_DEPTH: u32 = 256;
/// The scroll is eased as an interval of this length, so that it settles within a fraction of a pixel.
const SCROLL_EASING_LENGTH: f64 = 100.0;

/// Ranges of x are shares of the zoomed branch. A *row* is a depth, which is negative among callers.
#[derive(Debug, Default)]
pub(in crate::flame) struct Camera {
    pub scale_factor: f32,
    pub row_height: f32,
    /// The range and the depth of the frame that [`FlameView::zoom`] names.
    pub zoomed_range: Interval,
    pub(super) zoomed_depth: u32,
    pub(super) zoomed_branch_index: usize,
    /// The top row, now and after any easing.
    pub(super) scroll: f64,
    pub target_scroll: f64,
    /// The number of rows that fit.
    pub(super) row_capacity: f64,
    /// The first row and the end of the last that have frames. A side that goes on out of view has its greatest depth.
    pub(super) content_rows: Interval,
    /// By branch.
    range_animations: [PanAnimation; 2],
    scroll_animation: PanAnimation,
    /// By branch.
    pub(super) walkers: [FrameWalker; 2],
}

impl Camera {
    /// The range that `window` shows, within the tree.
    pub fn resolve_window(&self, window: Option<Interval>) -> Interval {
        let Some(window) = window else { return self.zoomed_range };
        let length = (window.length() * self.zoomed_range.length()).clamp(f64::EPSILON, 1.0);
        let from = (self.zoomed_range.from + window.from * self.zoomed_range.length()).min(1.0 - length).max(0.0);
        Interval::new(from, from + length)
    }

    pub fn clamp_scroll(&self, scroll: f64) -> f64 {
        scroll.min(self.content_rows.to - self.row_capacity.floor().max(1.0)).max(self.content_rows.from)
    }

    pub(super) fn is_moving(&self) -> bool {
        self.range_animations.iter().chain([&self.scroll_animation]).any(PanAnimation::is_moving)
    }

    /// Moves the camera, and appends the frames in view to `frames`. If `is_new_zoom`, the x range is eased.
    pub(super) fn update(
        &mut self,
        (tree, view): (&FlameTree, &FlameView),
        (plot, em): (Rect, f32),
        is_new_zoom: bool,
        frames: &mut Vec<Frame>,
    ) {
        let has_callers = tree.branches.len() > 1;
        let row_count = tree.branches.iter().map(|branch| branch.outline.depth).sum::<u32>() + u32::from(has_callers);
        let [min_height, max_height] = ROW_HEIGHT_RANGE.map(|ems| (ems * em).round().max(2.0));
        self.row_height = (plot.height() / row_count.max(1) as f32).floor().clamp(min_height, max_height);
        self.row_capacity = f64::from(plot.height() / self.row_height);

        self.zoomed_branch_index = usize::from(view.zooms_callers && has_callers);
        self.find_zoomed_frame(tree, view);
        let mut targets = [Interval::new(0.0, 1.0); 2];
        targets[self.zoomed_branch_index] = self.resolve_window(view.window);
        let now = view.time.filter(|_| !view.dragging);
        let ranges = [0, 1].map(|index| self.range_animations[index].update(targets[index], now, is_new_zoom));

        let mut scroll = view.scroll.unwrap_or_else(|| self.choose_scroll(tree, targets[0]));
        // One row beyond those that can be seen tells whether the tree goes on.
        let reach = self.row_capacity.ceil() + 1.0;
        let max_depths = [scroll.max(self.scroll).max(0.0) + reach, (-scroll.min(self.scroll)).max(0.0) + reach];
        let mut depths = [0.0; 2];
        for (index, branch) in tree.branches.iter().enumerate() {
            let (max_depth, columns) = (max_depths[index] as u32, (ranges[index], plot));
            let depth =
                self.walkers[index].collect_frames((branch, index), columns, self.scale_factor, max_depth, frames);
            depths[index] = f64::from(if depth < max_depth { depth } else { branch.outline.depth });
        }
        // The root of a whole profile has no row, because the heading describes it.
        self.content_rows = Interval::new(if has_callers { -depths[1] } else { 1.0 }, depths[0] + 1.0);
        if has_callers && view.scroll.is_none() {
            scroll = -((self.row_capacity - 1.0) / 2.0).floor();
        }
        self.target_scroll = self.clamp_scroll(scroll);
        let target = Interval::new(self.target_scroll, self.target_scroll + SCROLL_EASING_LENGTH);
        let eased_scroll = self.scroll_animation.update(target, now, true).from;
        self.scroll = eased_scroll.min(max_depths[0] - reach).max(self.content_rows.from);

        frames.retain_mut(|frame| {
            let row = f64::from(frame.depth) * if frame.branch_index == 0 { 1.0 } else { -1.0 };
            frame.rect.top = (plot.top + (row - self.scroll) as f32 * self.row_height).round();
            frame.rect.bottom = frame.rect.top + self.row_height;
            frame.rect.overlaps(&plot) && (frame.depth > 0 || (has_callers && frame.branch_index == 0))
        });
    }

    fn find_zoomed_frame(&mut self, tree: &FlameTree, view: &FlameView) {
        let mut node = tree.callers().filter(|_| view.zooms_callers).unwrap_or(tree.root());
        let descend = |name: &String| node.find_child(name).map(|child| node = child);
        self.zoomed_depth = view.zoom.iter().map_while(descend).count() as u32;
        let (extent, total) = (node.branch.get_extent(node.id), node.branch.get_total_width());
        let range = Interval::new(extent.from / total, extent.to / total);
        self.zoomed_range = if range.length() > 0.0 { range } else { Interval::new(0.0, 1.0) };
    }

    /// The top row at which the zoomed frame and, if possible, the end of the hot path are in view.
    fn choose_scroll(&self, tree: &FlameTree, range: Interval) -> f64 {
        let [hot_depth, trunk_depth] = match tree.focus() {
            FlameFocus::TopDown => {
                [HOT_SHARE, TRUNK_SHARE].map(|share| find_hot_depth(&tree.branches[0], range, share).unwrap_or(0))
            }
            FlameFocus::Inverted => [0; 2],
            FlameFocus::Function(_) => return 0.0,
        };
        let scroll = f64::from(hot_depth.max(self.zoomed_depth) + 3) - self.row_capacity.floor();
        scroll.min(if self.zoomed_depth > 0 { self.zoomed_depth } else { trunk_depth }.into())
    }
}

/// The depth of the deepest frame that covers `share` of `range`. `None` beyond [`MAX_HOT_DEPTH`].
fn find_hot_depth(branch: &Branch, range: Interval, share: f64) -> Option<u32> {
    let total = branch.get_total_width();
    let (from, min_width) = (range.from * total, share * range.length() * total);
    // Every such frame contains one of these evenly spaced positions.
    let mut probes = (0..(1.0 / share) as u32).map(|index| from + (f64::from(index) + 0.5) * min_width);
    probes.try_fold(0, |max_depth: u32, x| {
        let descend = |&node: &_| {
            let children = branch.outline.get_children(node);
            let child = *children.get(children.partition_point(|&child| branch.get_extent(child).to <= x))?;
            (branch.get_extent(child).length() >= min_width).then_some(child)
        };
        let depth = std::iter::successors(Some(ROOT), descend).skip(1).take(MAX_HOT_DEPTH as usize).count() as u32;
        (depth < MAX_HOT_DEPTH).then_some(max_depth.max(depth))
    })
}
