//! The window's image, retained in a texture so that a frame repaints only the damaged regions.

use costgraph_core::Color;
use costgraph_render::{
    EguiRenderer, Target,
    wgpu::{self, TextureUsages},
};
use egui::{
    Rect, TextureId,
    epaint::{ImageDelta, textures::TexturesDelta},
};
use egui_wgpu::{RendererOptions, ScreenDescriptor};

use super::damage::Scene;
use crate::window::widgets::theme;

/// How much of a frame was painted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PaintStats {
    pub pixels: u64,
    pub graphs: usize,
}

/// The parameters whose change invalidates the whole canvas.
#[derive(Clone, Copy, PartialEq)]
struct CanvasConfig {
    size: [u32; 2],
    scale: f32,
    color: Color,
}

struct CanvasTextures {
    config: CanvasConfig,
    texture: wgpu::TextureView,
    /// Holds only the background colour. A region is cleared by copying from it, which is much cheaper than
    /// a shader on a software rasteriser.
    background: wgpu::TextureView,
    scene: Scene,
}

/// Paints egui's frames into a texture.
pub struct Canvas {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    target: Target,
    renderer: egui_wgpu::Renderer,
    textures: Option<CanvasTextures>,
}

impl Canvas {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let renderer =
            egui_wgpu::Renderer::new(device, format, RendererOptions { dithering: false, ..Default::default() });
        Self { device: device.clone(), queue: queue.clone(), target: Target::new(format), renderer, textures: None }
    }

    /// Creates a graph renderer for this canvas.
    pub fn graph_renderer(&self) -> EguiRenderer {
        EguiRenderer::with_target(&self.device, &self.queue, self.target)
    }

    /// Moves a graph renderer from a previous canvas to this one's device.
    pub fn rebind_renderer(&self, graphs: &EguiRenderer) {
        graphs.reset(&self.device, &self.queue, self.target);
    }

    pub fn max_texture_size(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// The retained image, once a frame has been painted.
    pub fn texture_view(&self) -> Option<&wgpu::TextureView> {
        self.textures.as_ref().map(|textures| &textures.texture)
    }

    /// Runs `show`, and repaints the regions that differ from the last frame. `size` is in pixels.
    pub fn run_frame(
        &mut self,
        ctx: &egui::Context,
        mut input: egui::RawInput,
        size: [u32; 2],
        mut show: impl FnMut(&mut egui::Ui),
    ) -> (egui::FullOutput, PaintStats) {
        let size = size.map(|side| side.clamp(1, self.max_texture_size()));
        let window = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size[0] as f32, size[1] as f32));
        let mut output = ctx.run_ui(input.take(), &mut show);
        // A skipped graph must be drawn if a damaged region overlaps it, for example when a menu over it
        // closes. Each iteration draws at least one more graph, so the loop terminates.
        let (config, scene, regions) = loop {
            let config =
                CanvasConfig { size, scale: output.pixels_per_point, color: theme::current_theme(ctx).background };
            let scene = Scene::new(std::mem::take(&mut output.shapes), window, config.scale);
            let old =
                self.textures.as_ref().filter(|old| old.config == config && only_adds_glyphs(&output.textures_delta));
            let regions = old.map_or_else(|| vec![window], |old| scene.compute_damage(&old.scene));
            if !scene.invalidate_exposed_graphs(&regions) {
                break (config, scene, regions);
            }
            output.append(ctx.run_ui(input.take(), &mut show));
        };

        if self.textures.is_none() {
            // egui uploads its glyph atlas only once, possibly to a device that has since been lost.
            let glyphs =
                ImageDelta::full(ctx.fonts(|fonts| fonts.image()), egui::epaint::TextureAtlas::texture_options());
            output.textures_delta.set.insert(TextureId::default(), [glyphs].into_iter().collect());
        }
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.device, &self.queue, id, delta));
        }
        let mut textures =
            self.textures.take().filter(|old| old.config == config).unwrap_or_else(|| self.create_textures(config));
        textures.scene = scene;
        if !regions.is_empty() {
            self.paint(ctx, &textures, &regions);
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        let painted = PaintStats {
            pixels: regions.iter().map(|region| region.area() as u64).sum(),
            graphs: textures.scene.mark_graphs_drawn(),
        };
        self.textures = Some(textures);
        (output, painted)
    }

    fn create_textures(&self, config: CanvasConfig) -> CanvasTextures {
        let [texture, background] = ["costgraph window canvas", "costgraph window background"].map(|label| {
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d { width: config.size[0], height: config.size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: self.target.format,
                usage: TextureUsages::RENDER_ATTACHMENT
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_SRC
                    | TextureUsages::COPY_DST,
                view_formats: &[],
            });
            texture.create_view(&wgpu::TextureViewDescriptor {
                label: Some(&format!("{label} view")),
                ..Default::default()
            })
        });
        let label = Some("costgraph window clear encoder");
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        drop(begin_pass(
            &mut encoder,
            "costgraph window clear pass",
            &background,
            wgpu::LoadOp::Clear(self.target.clear_color(config.color)),
        ));
        self.queue.submit([encoder.finish()]);
        CanvasTextures { config, texture, background, scene: Scene::default() }
    }

    fn paint(&mut self, ctx: &egui::Context, textures: &CanvasTextures, regions: &[Rect]) {
        let CanvasConfig { size, scale, .. } = textures.config;
        let mut jobs =
            ctx.tessellate(regions.iter().flat_map(|&region| textures.scene.shapes_within(region)).collect(), scale);
        // egui-wgpu panics on a mesh with no triangles, such as the overview of a single sample.
        jobs.retain(|job| !matches!(&job.primitive, egui::epaint::Primitive::Mesh(mesh) if mesh.indices.is_empty()));
        let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point: scale };
        let label = Some("costgraph window paint encoder");
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let uploads = self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, &jobs, &screen);
        for region in regions {
            let origin = wgpu::Origin3d { x: region.min.x as u32, y: region.min.y as u32, z: 0 };
            let [from, to] = [&textures.background, &textures.texture]
                .map(|view| wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() });
            let size = wgpu::Extent3d {
                width: region.width() as u32,
                height: region.height() as u32,
                depth_or_array_layers: 1,
            };
            encoder.copy_texture_to_texture(from, to, size);
        }
        self.renderer.render(
            &mut begin_pass(&mut encoder, "costgraph window paint pass", &textures.texture, wgpu::LoadOp::Load),
            &jobs,
            &screen,
        );
        self.queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

/// Whether the texture updates leave the appearance of unchanged shapes intact.
fn only_adds_glyphs(textures: &TexturesDelta) -> bool {
    textures.set.iter().all(|(&id, deltas)| id == TextureId::default() && !deltas.iter().any(ImageDelta::is_whole))
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'static> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &[Some(color)],
            ..Default::default()
        })
        .forget_lifetime()
}
