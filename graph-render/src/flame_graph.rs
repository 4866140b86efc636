//! A flame graph: its layout and its GPU resources.

use std::{fmt, time::Duration};

use costgraph_core::{
    Style, Viewport,
    flame::{FlameLayout, FlameTree, FlameView},
};

use crate::{FrameStats, PrepareError, Renderer, painter::GraphPainter};

/// A flame graph. Like a [`Graph`](crate::Graph), with which it can share a [`Renderer`], it is
/// [prepared](Self::prepare) and then [rendered](Self::render) once for each queue submission.
///
/// ```
/// use costgraph_render::{FlameGraph, Span, Style, Viewport, flame::{FlameFocus, FlameProfile, FlameView}};
/// # use costgraph_render::{Renderer, offscreen::{Canvas, Gpu}};
/// # let gpu = Gpu::new()?;
/// # let canvas = Canvas::new(&gpu, [800, 400], Canvas::PLAIN)?;
/// # let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN);
///
/// let (mut profile, mut graph, style) = (FlameProfile::new(), FlameGraph::new(), Style::default());
/// profile.push(0.0, ["main", "parse"], 7.0)?;
/// // When the stacks or the range change:
/// let tree = profile.build_tree(Span::All, &FlameFocus::TopDown);
///
/// // Every frame:
/// graph.prepare(&mut renderer, &tree, &FlameView::new(), &style, Viewport::new(800, 400))?;
/// # gpu.queue.submit([canvas.record(style.theme.background, |pass| {
/// graph.render(&renderer, pass);
/// # })]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct FlameGraph {
    layout: FlameLayout,
    painter: GraphPainter,
}

impl FlameGraph {
    /// Creates a graph with no GPU resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out a frame and uploads what has changed. Call it outside the render pass.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        tree: &FlameTree,
        view: &FlameView,
        style: &Style,
        viewport: Viewport,
    ) -> Result<(), PrepareError> {
        self.painter.prepare_flame(renderer, &mut self.layout, tree, view, style, viewport)
    }

    /// Draws the prepared frame over the contents of `pass`, as [`Graph::render`](crate::Graph::render) does.
    pub fn render(&self, renderer: &Renderer, pass: &mut wgpu::RenderPass<'_>) {
        self.painter.render(renderer, pass, [u32::MAX; 2]);
    }

    /// The layout of the last frame, for input and hit testing.
    pub fn layout(&self) -> &FlameLayout {
        &self.layout
    }

    /// The delay from the last frame until the next is needed. `None` means that the host can sleep.
    pub fn next_frame(&self) -> Option<Duration> {
        self.layout.next_frame()
    }

    /// The statistics of the last frame.
    pub fn counters(&self) -> FrameStats {
        self.painter.stats
    }
}

impl fmt::Debug for FlameGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlameGraph").field("stats", &self.painter.stats).finish_non_exhaustive()
    }
}
