//! Draws one series: its tiles, its colour table, and the uniform that maps tiles to pixels.

use costgraph_core::{Generation, Layout, Point, Rect, Style, XAxis, backend::Series};

use crate::{
    FrameStats,
    gpu::{Attachment, CachedBindGroup, FrameBuffer, GpuContext, GrowableTexture, MAX_HEIGHT_STEPS, PlotUniform},
    tiles::{BuilderPool, TileCache, TileRequest},
};

/// The inputs of [`SeriesRenderer::prepare`] that do not come from the series.
pub(crate) struct PlotParameters<'a> {
    pub gpu: &'a GpuContext,
    pub layout: &'a Layout,
    pub style: &'a Style,
    /// The whole pixels of the target that the colour attachment corresponds to.
    pub attachment_rect: Rect,
    pub budget_bytes: u64,
}

#[derive(Debug)]
pub(crate) struct SeriesRenderer {
    pub is_extra_line: bool,
    /// `Series::clip`, and the pixel of the target at the top left of the attachment.
    clip: Rect,
    attachment_origin: Point,
    tiles: TileCache,
    /// The offset of the uniform in the frame buffer.
    uniform_offset: u64,
    color_table: GrowableTexture,
    color_view: Option<wgpu::TextureView>,
    uploaded_colors: Vec<[u8; 4]>,
    color_generation: Option<Generation>,
    bind_group: CachedBindGroup,
}

impl SeriesRenderer {
    pub fn new() -> Self {
        Self {
            is_extra_line: false,
            clip: Rect::default(),
            attachment_origin: Point::default(),
            tiles: TileCache::default(),
            uniform_offset: 0,
            color_table: GrowableTexture::new("costgraph color table"),
            color_view: None,
            uploaded_colors: Vec::new(),
            color_generation: None,
            bind_group: CachedBindGroup::default(),
        }
    }

    pub fn prepare(
        &mut self,
        parameters: &PlotParameters<'_>,
        builders: &mut BuilderPool,
        series: &Series<'_>,
        frame_buffer: &mut FrameBuffer,
        stats: &mut FrameStats,
    ) {
        let PlotParameters { gpu, layout, style, attachment_rect, budget_bytes } = *parameters;
        (self.is_extra_line, self.clip) = (series.is_extra_line, series.clip);
        self.attachment_origin = Point::new(attachment_rect.left, attachment_rect.top);
        let (x_axis, line_width) = (layout.x_axis(), style.line_width * layout.scale_factor());
        // Below one pixel the coverage across a line is a triangle, whose area is the square of the radius.
        let line_radius = if line_width < 1.0 { line_width.sqrt() } else { line_width / 2.0 + 0.5 };
        let request = TileRequest { series, columns: x_axis.columns(), line_radius, budget_bytes };
        self.tiles.prepare(gpu, builders, &request, stats);
        self.update_colors(gpu, series, stats);

        let [r, g, b, _] = gpu.target.encode_color(style.theme.background);
        let (pixels_per_row, anchor) = (series.row_height.abs(), x_axis.columns().start);
        // A stack that grows downwards is drawn with y mirrored.
        let y_sign = series.row_height.signum();
        let to_shader_y = |pixel: f32| y_sign * (pixel - attachment_rect.top);
        let [clip_top, clip_bottom] = [series.clip.top, series.clip.bottom].map(to_shader_y);
        let uniform = PlotUniform {
            dimming: [r, g, b, Series::DIMMING],
            pixel_to_clip: [2.0 / attachment_rect.width(), -2.0 * y_sign / attachment_rect.height()],
            baseline_y: to_shader_y(series.zero_pixel),
            pixels_per_row,
            // The shader counts half columns, in half subpixels.
            anchor_half_column: anchor.wrapping_mul(2) as i32,
            anchor_x: 2 * (x_axis.border(anchor) - attachment_rect.left as i64 * XAxis::SUBPIXELS) as i32,
            half_column_width: x_axis.column_width() as i32,
            highlighted_band: series.highlight.unwrap_or(u32::MAX),
            pixels_per_step: pixels_per_row * series.quantizer.row_count() as f32 / MAX_HEIGHT_STEPS,
            line_radius,
            top: clip_top.min(clip_bottom),
            bottom: clip_top.max(clip_bottom),
        };
        self.uniform_offset = frame_buffer.push_uniform(gpu, &uniform);
    }

    pub fn bind(&mut self, gpu: &GpuContext, frame_buffer: &wgpu::Buffer) {
        if let Some(view) = &self.color_view {
            let uniform = (frame_buffer, self.uniform_offset);
            self.bind_group.update::<PlotUniform>(gpu, &gpu.pipelines.plot_layout, uniform, view);
        }
    }

    fn update_colors(&mut self, gpu: &GpuContext, series: &Series<'_>, stats: &mut FrameStats) {
        let colors = &mut self.uploaded_colors;
        if self.color_generation.replace(series.coloring) != Some(series.coloring) {
            colors.clear();
        }
        let unchanged_count = colors.len();
        colors.extend(series.colors.iter().skip(unchanged_count).map(|color| color.to_array()));
        let (byte_count, new_view) =
            self.color_table.write(gpu, gpu.target.rgba8_format(), colors, unchanged_count, 2 * colors.len());
        stats.other_bytes += byte_count;
        self.color_view = new_view.or(self.color_view.take());
    }

    /// Draws the part of the series that is within `visible`, and sets the scissor rectangle to it.
    pub fn render(&self, gpu: &GpuContext, attachment: Attachment, visible: Rect, pass: &mut wgpu::RenderPass<'_>) {
        let (clip, Point { x, y }) = (self.clip.intersect(&visible), self.attachment_origin);
        if let Some(bind_group) = self.bind_group.get().filter(|_| !clip.is_empty()) {
            set_scissor(pass, Rect::new(clip.left - x, clip.top - y, clip.width(), clip.height()));
            self.tiles.render(gpu, attachment, bind_group, pass);
        }
    }
}

pub(crate) fn set_scissor(pass: &mut wgpu::RenderPass<'_>, rect: Rect) {
    pass.set_scissor_rect(rect.left as u32, rect.top as u32, rect.width() as u32, rect.height() as u32);
}
