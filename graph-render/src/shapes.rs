//! Draws the rounded rectangles and text of a display list.

use std::ops::Range;

use costgraph_core::{
    Rect,
    backend::{DisplayList, Layer, Shape},
};

use crate::{
    PrepareError,
    gpu::{Attachment, CachedBindGroup, FrameBuffer, GpuContext, PipelineKind, ShapeFill, ShapeInstance, ShapeUniform},
    text::TextResources,
};

#[derive(Debug, Default)]
pub(crate) struct ShapeRenderer {
    bind_group: CachedBindGroup,
    /// The offsets in the frame buffer.
    uniform_offset: u64,
    instance_offset: u64,
    /// The instances of `Layer::Under` come first.
    under_count: u32,
    instance_count: u32,
}

impl ShapeRenderer {
    /// Appends the uniform. It rarely changes, so it should be first in `frame_buffer`.
    pub fn push_uniform(&mut self, gpu: &GpuContext, target_rect: Rect, frame_buffer: &mut FrameBuffer) -> u64 {
        let pixel_to_clip = [2.0 / target_rect.width(), -2.0 / target_rect.height()];
        let uniform = ShapeUniform { pixel_to_clip, is_linear: gpu.target.is_linear().into(), padding: 0 };
        self.uniform_offset = frame_buffer.push_uniform(gpu, &uniform);
        self.uniform_offset
    }

    /// Appends the instances of `display_list`, which are all of its shapes even after an error.
    /// `instances` is scratch space.
    pub fn push_instances(
        &mut self,
        gpu: &GpuContext,
        text_resources: &mut TextResources,
        display_list: &DisplayList,
        instances: &mut Vec<ShapeInstance>,
        frame_buffer: &mut FrameBuffer,
    ) -> Result<(), PrepareError> {
        let result = text_resources.retry_until_fitting(gpu, |text_resources| {
            let mut result = Ok(());
            instances.clear();
            for layer in [Layer::Under, Layer::Over, Layer::Top] {
                instances.extend(display_list.shapes(layer).iter().map(create_instance));
                let mut texts = display_list.texts(layer);
                result =
                    result.and_then(|()| texts.try_for_each(|text| text_resources.push_glyphs(gpu, &text, instances)));
            }
            result
        });
        self.instance_offset = frame_buffer.push_instances(instances);
        (self.under_count, self.instance_count) =
            (display_list.shapes(Layer::Under).len() as u32, instances.len() as u32);
        result
    }

    pub fn instance_count(&self) -> u32 {
        self.instance_count
    }

    pub fn bind(&mut self, gpu: &GpuContext, frame_buffer: &wgpu::Buffer, text_resources: &TextResources) {
        let (layout, uniform) = (&gpu.pipelines.shape_layout, (frame_buffer, self.uniform_offset));
        self.bind_group.update::<ShapeUniform>(gpu, layout, uniform, text_resources.atlas_view());
    }

    /// Draws the layer under the bands. Every graph is drawn starting with it, so it flushes the uploads.
    pub fn render_under(&self, gpu: &GpuContext, pass: &mut wgpu::RenderPass<'_>) {
        gpu.uploader.flush();
        self.draw(gpu, PipelineKind::RoundedRects, 0..self.under_count, pass);
    }

    /// Draws the layers over the bands.
    pub fn render_over(&self, gpu: &GpuContext, pass: &mut wgpu::RenderPass<'_>) {
        self.draw(gpu, PipelineKind::ShapesAndGlyphs, self.under_count..self.instance_count, pass);
    }

    fn draw(&self, gpu: &GpuContext, kind: PipelineKind, instances: Range<u32>, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(buffer) = self.bind_group.get_buffer().filter(|_| !instances.is_empty()) {
            pass.set_pipeline(gpu.pipelines.get_or_create(kind, Attachment::Target));
            pass.set_bind_group(0, self.bind_group.get(), &[]);
            pass.set_vertex_buffer(0, buffer.slice(self.instance_offset..));
            pass.draw(0..4, instances);
        }
    }
}

fn create_instance(&Shape { rect, radius, color }: &Shape) -> ShapeInstance {
    ShapeInstance {
        rect: [rect.left, rect.top, rect.right, rect.bottom],
        color: color.to_array(),
        fill: ShapeFill::rounded(radius.min(rect.width().min(rect.height()) / 2.0)),
    }
}
