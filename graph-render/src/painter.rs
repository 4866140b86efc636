//! The GPU side of a graph. It is separate from the layout so that a paint callback can share it
//! while the host borrows the layout.

use std::sync::Arc;

use costgraph_core::{
    Layout, Mode, Profile, Rect, Style, View, Viewport,
    flame::{FlameLayout, FlameTree, FlameView},
};

use crate::{
    FrameStats, PrepareError, Renderer,
    band_layer::BandLayer,
    gpu::{Attachment, FrameBuffer, GpuContext},
    plot::{PlotParameters, SeriesRenderer, set_scissor},
    shapes::ShapeRenderer,
};

/// Enough for dozens of screens of the most detailed tiles.
const DEFAULT_BUDGET_BYTES: u64 = 48 << 20;

/// A graph's resources on one renderer's device.
struct GraphResources {
    gpu: Arc<GpuContext>,
    /// The bands on each side of zero, then each extra line.
    series: Vec<SeriesRenderer>,
    /// Present while the bands are translucent.
    band_layer: Option<BandLayer>,
    shapes: ShapeRenderer,
    frame_buffer: FrameBuffer,
}

impl GraphResources {
    fn new(gpu: &Arc<GpuContext>) -> Self {
        let (shapes, frame_buffer) = Default::default();
        Self { gpu: gpu.clone(), series: Vec::new(), band_layer: None, shapes, frame_buffer }
    }
}

pub(crate) struct GraphPainter {
    pub budget_bytes: u64,
    pub stats: FrameStats,
    resources: Option<GraphResources>,
    /// The viewport and plot rectangle of the prepared frame. `None` if there is nothing to draw.
    frame: Option<(Viewport, Rect)>,
}

impl Default for GraphPainter {
    fn default() -> Self {
        Self { budget_bytes: DEFAULT_BUDGET_BYTES, stats: FrameStats::default(), resources: None, frame: None }
    }
}

impl GraphPainter {
    /// Updates `layout` and uploads the data that is not cached.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        layout: &mut Layout,
        profile: &Profile,
        view: &View,
        style: &Style,
        viewport: Viewport,
    ) -> Result<(), PrepareError> {
        self.begin_frame(renderer, style, viewport)?;
        let Renderer { gpu, text: text_resources, tile_builders, shape_instances, .. } = renderer;
        layout.update(profile, view, style, viewport, &mut text_resources.fonts)?;
        if viewport.rect.is_empty() || viewport.visible().is_empty() {
            return Ok(());
        }

        let GraphResources { series: series_renderers, band_layer, shapes, frame_buffer, .. } =
            self.resources.get_or_insert_with(|| GraphResources::new(gpu));
        let target_rect = Viewport::new(viewport.target[0], viewport.target[1]).rect;
        let visible_plot = viewport.visible().intersect(&layout.plot());
        let is_translucent = style.band_opacity < 1.0 && view.mode != Mode::Lines && !visible_plot.is_empty();
        let mut parameters = PlotParameters {
            gpu,
            layout,
            style,
            attachment_rect: if is_translucent { visible_plot } else { target_rect },
            budget_bytes: self.budget_bytes,
        };
        frame_buffer.clear();
        let shape_uniform_offset = shapes.push_uniform(gpu, target_rect, frame_buffer);
        series_renderers.resize_with(layout.series(profile).count(), SeriesRenderer::new);
        for (series_renderer, series) in series_renderers.iter_mut().zip(layout.series(profile)) {
            if series.is_extra_line {
                (parameters.attachment_rect, parameters.budget_bytes) = (target_rect, self.budget_bytes / 16);
            }
            series_renderer.prepare(&parameters, tile_builders, &series, frame_buffer, &mut self.stats);
        }
        band_layer.take_if(|layer| !is_translucent || !layer.has_size_of(visible_plot));
        if is_translucent {
            let layer = band_layer.get_or_insert_with(|| BandLayer::new(gpu, visible_plot));
            layer.push_quad(visible_plot, style.band_opacity, frame_buffer);
        }
        let text_result =
            shapes.push_instances(gpu, text_resources, layout.display_list(), shape_instances, frame_buffer);
        self.stats.vertices += 4 * u64::from(shapes.instance_count());

        let (buffer, byte_count) = frame_buffer.upload(gpu);
        self.stats.other_bytes += byte_count;
        shapes.bind(gpu, buffer, text_resources);
        series_renderers.iter_mut().for_each(|series| series.bind(gpu, buffer));
        if let Some(layer) = band_layer {
            layer.bind(gpu, (buffer, shape_uniform_offset));
            layer.redraw(gpu, |pass| {
                let bands = series_renderers.iter().filter(|series| !series.is_extra_line);
                bands.for_each(|series| series.render(gpu, Attachment::BandLayer, visible_plot, pass));
            });
        }
        self.frame = Some((viewport, layout.plot()));
        renderer.stats += self.stats;
        text_result
    }

    /// Like [`prepare`](Self::prepare) for a flame graph, which is only a display list.
    pub fn prepare_flame(
        &mut self,
        renderer: &mut Renderer,
        layout: &mut FlameLayout,
        tree: &FlameTree,
        view: &FlameView,
        style: &Style,
        viewport: Viewport,
    ) -> Result<(), PrepareError> {
        self.begin_frame(renderer, style, viewport)?;
        let Renderer { gpu, text, shape_instances, .. } = renderer;
        layout.update(tree, view, style, viewport, &mut text.fonts)?;
        if viewport.rect.is_empty() || viewport.visible().is_empty() {
            return Ok(());
        }
        let GraphResources { shapes, frame_buffer, .. } =
            self.resources.get_or_insert_with(|| GraphResources::new(gpu));
        frame_buffer.clear();
        shapes.push_uniform(gpu, Viewport::new(viewport.target[0], viewport.target[1]).rect, frame_buffer);
        let text_result = shapes.push_instances(gpu, text, layout.display_list(), shape_instances, frame_buffer);
        let (buffer, byte_count) = frame_buffer.upload(gpu);
        shapes.bind(gpu, buffer, text);
        (self.stats.vertices, self.stats.other_bytes) = (4 * u64::from(shapes.instance_count()), byte_count);
        self.frame = Some((viewport, Rect::default()));
        renderer.stats += self.stats;
        text_result
    }

    /// Discards the last frame and the resources of another device, checks the target and selects the font.
    fn begin_frame(&mut self, renderer: &mut Renderer, style: &Style, viewport: Viewport) -> Result<(), PrepareError> {
        (self.frame, self.stats) = (None, FrameStats::default());
        let gpu = &renderer.gpu;
        self.resources.take_if(|resources| !Arc::ptr_eq(&resources.gpu, gpu));
        if !gpu.is_target_supported {
            return Err(PrepareError::UnsupportedTarget(gpu.target));
        } else if viewport.target.iter().any(|&size| size > gpu.max_texture_size) {
            return Err(PrepareError::TooLarge { size: viewport.target, limit: gpu.max_texture_size });
        }
        renderer.text.fonts.select_font(style.font.as_ref())
    }

    /// Draws the prepared frame. The target may have shrunk to `max_size` since it was prepared.
    pub fn render(&self, renderer: &Renderer, pass: &mut wgpu::RenderPass<'_>, max_size: [u32; 2]) {
        let resources = self.resources.as_ref().filter(|resources| Arc::ptr_eq(&resources.gpu, &renderer.gpu));
        let Some((resources, (viewport, plot))) = resources.zip(self.frame) else { return };
        let GraphResources { gpu, series, band_layer, shapes, .. } = resources;
        let [width, height] = viewport.target;
        let target = [width.min(max_size[0]), height.min(max_size[1])];
        let visible = Viewport { target, ..viewport }.visible();
        if visible.is_empty() {
            return;
        }
        let visible_plot = visible.intersect(&plot);
        pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
        set_scissor(pass, visible);
        shapes.render_under(gpu, pass);
        if !visible_plot.is_empty() {
            if let Some(layer) = band_layer {
                layer.composite(gpu, pass);
            }
            for series in series.iter().filter(|series| series.is_extra_line || band_layer.is_none()) {
                series.render(gpu, Attachment::Target, visible_plot, pass);
            }
            set_scissor(pass, visible);
        }
        shapes.render_over(gpu, pass);
        pass.set_scissor_rect(0, 0, target[0], target[1]);
    }
}
