//! Translucent bands.
//!
//! Bands overlap so that their edges have no seams, and blending each one with an opacity would
//! darken the overlaps. They are drawn opaque to an intermediate texture, which is blended once.

use costgraph_core::Rect;

use crate::gpu::{
    Attachment, CachedBindGroup, FrameBuffer, GpuContext, PipelineKind, ShapeFill, ShapeInstance, ShapeUniform,
};

/// A texture of the size of the visible plot, and the quad that blends it into the target.
#[derive(Debug)]
pub(crate) struct BandLayer {
    view: wgpu::TextureView,
    bind_group: CachedBindGroup,
    /// The offset of the quad in the frame buffer.
    quad_offset: u64,
}

impl BandLayer {
    pub fn new(gpu: &GpuContext, rect: Rect) -> Self {
        let label = Some("costgraph band layer");
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: to_extent(rect),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: gpu.target.rgba8_format(),
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor { label, ..Default::default() });
        Self { view, bind_group: CachedBindGroup::default(), quad_offset: 0 }
    }

    pub fn has_size_of(&self, rect: Rect) -> bool {
        self.view.texture().size() == to_extent(rect)
    }

    /// Sets the destination and opacity of [`Self::composite`].
    pub fn push_quad(&mut self, rect: Rect, opacity: f32, frame_buffer: &mut FrameBuffer) {
        let color = [u8::MAX, u8::MAX, u8::MAX, (255.0 * opacity).round() as u8];
        let quad =
            ShapeInstance { rect: [rect.left, rect.top, rect.right, rect.bottom], color, fill: ShapeFill::image(0, 0) };
        self.quad_offset = frame_buffer.push_instances(&[quad]);
    }

    /// `uniform` is the frame buffer, and the offset of the [`ShapeUniform`] in it.
    pub fn bind(&mut self, gpu: &GpuContext, uniform: (&wgpu::Buffer, u64)) {
        self.bind_group.update::<ShapeUniform>(gpu, &gpu.pipelines.shape_layout, uniform, &self.view);
    }

    /// Submits a pass that clears the texture and calls `draw`.
    pub fn redraw(&self, gpu: &GpuContext, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let mut encoder = gpu
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("costgraph band layer encoder") });
        draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("costgraph band layer pass"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        }));
        gpu.uploader.flush();
        gpu.queue.submit([encoder.finish()]);
    }

    /// Blends the texture into `pass`.
    pub fn composite(&self, gpu: &GpuContext, pass: &mut wgpu::RenderPass<'_>) {
        let Some(buffer) = self.bind_group.get_buffer() else { return };
        pass.set_pipeline(gpu.pipelines.get_or_create(PipelineKind::Composite, Attachment::Target));
        pass.set_bind_group(0, self.bind_group.get(), &[]);
        pass.set_vertex_buffer(0, buffer.slice(self.quad_offset..));
        pass.draw(0..4, 0..1);
    }
}

fn to_extent(rect: Rect) -> wgpu::Extent3d {
    wgpu::Extent3d { width: rect.width() as u32, height: rect.height() as u32, depth_or_array_layers: 1 }
}
