//! A headless egui host that draws on an offscreen canvas.

use costgraph_core::{Point, Theme};
use costgraph_render::{
    offscreen::{Canvas, Gpu},
    wgpu,
};

/// An egui context and its renderer, with dithering disabled and no panel background.
pub struct EguiHost {
    gpu: Gpu,
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
}

impl EguiHost {
    /// A host that draws on a [`Canvas::PLAIN`].
    pub fn new(gpu: &Gpu) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            gpu: gpu.clone(),
            context: egui::Context::default(),
            renderer: egui_wgpu::Renderer::new(&gpu.device, Canvas::PLAIN.format, options),
        }
    }

    /// Runs one frame of `ui`, and records its drawing.
    pub fn run_frame(
        &mut self,
        canvas: &Canvas,
        size: [u32; 2],
        pointer: Option<Point>,
        ui: impl FnMut(&mut egui::Ui),
    ) -> Vec<wgpu::CommandBuffer> {
        let input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size[0] as f32, size[1] as f32))),
            events: pointer
                .map(|position| egui::Event::PointerMoved(egui::pos2(position.x, position.y)))
                .into_iter()
                .collect(),
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, ui);
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        let jobs = self.context.tessellate(output.shapes, 1.0);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: 1.0 };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut commands = self.renderer.update_buffers(device, queue, &mut encoder, &jobs, &screen);
        commands.extend([
            encoder.finish(),
            canvas.record(Theme::DARK.background, |pass| self.renderer.render(pass, &jobs, &screen)),
        ]);
        commands
    }
}
