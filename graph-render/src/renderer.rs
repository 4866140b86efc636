//! The resources that all graphs on one device share.

use std::{fmt, sync::Arc};

use costgraph_core::FontData;

use crate::{
    FrameStats, PrepareError, Target,
    gpu::{GpuContext, ShapeInstance},
    text::{FontCache, TextResources},
    tiles::BuilderPool,
};

/// The pipelines and glyph atlas that all graphs with the same [`Target`] share.
///
/// After a device is lost, create a new renderer. A [`Graph`](crate::Graph) rebuilds its caches from
/// its profile when it is prepared with a different renderer.
pub struct Renderer {
    pub(crate) gpu: Arc<GpuContext>,
    pub(crate) text: TextResources,
    pub(crate) tile_builders: BuilderPool,
    /// Scratch space for the graph being prepared.
    pub(crate) shape_instances: Vec<ShapeInstance>,
    pub(crate) stats: FrameStats,
}

impl Renderer {
    /// Creates a renderer for passes that match `target`. The device needs no features, and no limits
    /// above [`wgpu::Limits::downlevel_webgl2_defaults`]. If it does not support `target`,
    /// [`Graph::prepare`](crate::Graph::prepare) returns an error.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Self {
        Self::from_fonts(device, queue, target, FontCache::new())
    }

    /// Like [`new`](Self::new), with `font` in place of the embedded DejaVu Sans. The linker leaves
    /// those 757 kB out of a program that creates its renderers only this way.
    pub fn with_default_font(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: Target,
        font: &FontData,
    ) -> Result<Self, PrepareError> {
        Ok(Self::from_fonts(device, queue, target, FontCache::with_default_font(font)?))
    }

    fn from_fonts(device: &wgpu::Device, queue: &wgpu::Queue, target: Target, fonts: FontCache) -> Self {
        let gpu = Arc::new(GpuContext::new(device, queue, target));
        let text = TextResources::new(&gpu, fonts);
        Self { text, gpu, tile_builders: BuilderPool::new(), shape_instances: Vec::new(), stats: FrameStats::default() }
    }

    /// The target that the renderer was created for.
    pub fn target(&self) -> Target {
        self.gpu.target
    }

    /// Trims the shared caches, and returns the summed statistics of all graphs since the previous
    /// call. Call it once a frame, after all graphs are rendered.
    pub fn end_frame(&mut self) -> FrameStats {
        self.text.end_frame();
        std::mem::take(&mut self.stats)
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("target", &self.gpu.target).finish_non_exhaustive()
    }
}
