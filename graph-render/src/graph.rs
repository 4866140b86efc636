//! A graph: its layout and its GPU resources.

use std::{fmt, time::Duration};

use costgraph_core::{Layout, Profile, Style, View, Viewport};

use crate::{FrameStats, PrepareError, Renderer, painter::GraphPainter};

/// The layout and cached tiles of one graph. Call [`prepare`](Self::prepare) and then
/// [`render`](Self::render) once for each queue submission.
#[derive(Default)]
pub struct Graph {
    layout: Layout,
    painter: GraphPainter,
}

impl Graph {
    /// Creates a graph with empty caches.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the size in bytes of the tile cache, above which tiles that are out of view are evicted.
    /// The default is 48 MiB.
    pub fn with_budget(mut self, budget: u64) -> Self {
        self.painter.budget_bytes = budget;
        self
    }

    /// Lays out a frame and uploads the data that is not cached. Call it outside the render pass.
    ///
    /// If [`Style::band_opacity`] is less than 1, it also submits a pass that draws the bands to an
    /// intermediate texture.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        profile: &Profile,
        view: &View,
        style: &Style,
        viewport: Viewport,
    ) -> Result<(), PrepareError> {
        self.painter.prepare(renderer, &mut self.layout, profile, view, style, viewport)
    }

    /// See [`Layout::preload`].
    pub fn preload(&mut self, profile: &Profile, view: &View, style: &Style) -> Option<Duration> {
        self.layout.preload(profile, view, style)
    }

    /// Draws the prepared frame over the contents of `pass`, with premultiplied alpha.
    ///
    /// It sets the pipeline, bind groups and buffers of `pass`, and leaves its viewport and scissor
    /// rectangle covering the whole target. If many graphs were prepared, the first call submits their uploads.
    pub fn render(&self, renderer: &Renderer, pass: &mut wgpu::RenderPass<'_>) {
        self.painter.render(renderer, pass, [u32::MAX; 2]);
    }

    /// The layout of the last frame, for input, hit testing and overlays.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The delay from the last frame until the next is needed, unless a sample or input arrives
    /// first. `None` means that the host can sleep.
    pub fn next_frame(&self) -> Option<Duration> {
        self.layout.next_frame()
    }

    /// The statistics of the last frame.
    pub fn counters(&self) -> FrameStats {
        self.painter.stats
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("stats", &self.painter.stats).finish_non_exhaustive()
    }
}
