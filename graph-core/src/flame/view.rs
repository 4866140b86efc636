//! Which part of a flame graph is shown.

use crate::{Interval, Point};

/// Which part of a [`FlameTree`](super::FlameTree) is shown. It names frames by their functions, so it
/// stays valid when the tree is replaced by that of another range.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FlameView {
    /// The [path](super::FlameNode::path) of the frame that fills the width. If the tree lacks it, the
    /// nearest ancestor does.
    pub zoom: Vec<String>,
    /// Whether `zoom` and `window` apply to the [callers](super::FlameTree::callers).
    pub zooms_callers: bool,
    /// The x range in view, where the zoomed frame spans 0 to 1. `None` is that frame.
    pub window: Option<Interval>,
    /// The depth of the top row, which is negative among callers. `None` keeps the hottest frames in view.
    pub scroll: Option<f64>,
    /// A function to highlight while the pointer is not over a frame.
    pub highlight: Option<String>,
    /// The position of the pointer, for the tooltip.
    pub pointer: Option<Point>,
    /// The host's clock, in seconds. With it, zooming and scrolling are eased.
    pub time: Option<f64>,
    /// Whether the graph is being dragged, and so must follow the pointer without easing.
    pub dragging: bool,
}

impl FlameView {
    /// The whole tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes the zoom and the scroll.
    pub fn reset(&mut self) {
        (self.zoom, self.zooms_callers, self.window, self.scroll) = Default::default();
    }
}
