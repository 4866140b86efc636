//! A 3D scene to draw graphs over.

use costgraph_render::wgpu;

/// A rotating cube.
pub struct Cube(wgpu::RenderPipeline);

impl Cube {
    /// Creates the pipeline for a target of `format`.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("cube.wgsl"));
        Self(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("cube"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }

    /// Draws the cube at `time` in seconds, centred on a target of `width` by `height` pixels.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, [width, height]: [u32; 2], time: f64) {
        let side = width.min(height);
        pass.set_viewport(
            ((width - side) / 2) as f32,
            ((height - side) / 2) as f32,
            side as f32,
            side as f32,
            0.0,
            1.0,
        );
        pass.set_pipeline(&self.0);
        // The shader reads the time in milliseconds from the instance index.
        let instance = (time * 1e3) as u32;
        pass.draw(0..36, instance..instance + 1);
    }
}
