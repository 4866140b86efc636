//! A texture to draw on and read back.

use std::time::Duration;

use costgraph_core::Color;
use wgpu::{TextureFormat, TextureUsages};

use super::{Error, Gpu, Image, gpu::to_error, pass_timer::PassTimer};
use crate::{PrepareError, Target};

/// A texture to draw any number of graphs on, and to read back.
#[derive(Debug)]
pub struct Canvas {
    gpu: Gpu,
    target: Target,
    color: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: Option<wgpu::TextureView>,
    timer: Option<PassTimer>,
}

impl Canvas {
    /// The default target: 8 bits per channel, blended in sRGB space as in browsers and image editors.
    pub const PLAIN: Target = Target { format: TextureFormat::Rgba8Unorm, samples: 1, depth: None };

    /// Creates a canvas of `size` pixels with the attachments of `target`.
    pub fn new(gpu: &Gpu, size: [u32; 2], target: Target) -> Result<Self, Error> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if size.contains(&0) {
            return Err(Error::Empty);
        } else if size.iter().any(|&side| side > limit) {
            return Err(PrepareError::TooLarge { size, limit }.into());
        }
        let create_attachment = |label, format, sample_count, usage| {
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            });
            texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
        };
        catch_errors(gpu, || Self {
            gpu: gpu.clone(),
            target,
            color: create_attachment(
                "costgraph canvas color",
                target.format,
                1,
                TextureUsages::COPY_SRC | TextureUsages::TEXTURE_BINDING,
            ),
            multisampled: (target.samples > 1).then(|| {
                create_attachment(
                    "costgraph canvas multisampled color",
                    target.format,
                    target.samples,
                    TextureUsages::empty(),
                )
            }),
            depth: target.depth.map(|format| {
                create_attachment("costgraph canvas depth", format, target.samples, TextureUsages::empty())
            }),
            timer: None,
        })
    }

    /// Times each recorded pass on the GPU, if the device has timestamp queries.
    pub fn with_timestamps(self) -> Self {
        Self { timer: PassTimer::new(&self.gpu.device), ..self }
    }

    /// Waits for all submitted work, and returns the GPU's own time for the last submitted pass.
    /// `None` without [timestamps](Self::with_timestamps).
    pub fn read_pass_duration(&self) -> Result<Option<Duration>, Error> {
        self.timer.as_ref().map(|timer| timer.read_duration(&self.gpu)).transpose()
    }

    /// The resolved colour attachment.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.color
    }

    /// Records a pass that clears the canvas and calls `draw`, for the caller to submit.
    pub fn record(&self, clear: Color, draw: impl FnOnce(&mut wgpu::RenderPass<'static>)) -> wgpu::CommandBuffer {
        let mut encoder = self
            .gpu
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("costgraph canvas encoder") });
        let color = wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(&self.color),
            depth_slice: None,
            resolve_target: self.multisampled.as_ref().map(|_| &self.color),
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(self.target.clear_color(clear)),
                store: wgpu::StoreOp::Store,
            },
        };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
        let depth = self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops,
            stencil_ops: None,
        });
        let pass = wgpu::RenderPassDescriptor {
            label: Some("costgraph canvas pass"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth,
            timestamp_writes: self.timer.as_ref().map(PassTimer::get_timestamp_writes),
            ..Default::default()
        };
        draw(&mut encoder.begin_render_pass(&pass).forget_lifetime());
        encoder.finish()
    }

    /// Waits for all submitted work and reads the pixels back. The format must be RGBA or BGRA with
    /// 8 bits per channel.
    pub fn read(&self) -> Result<Image, Error> {
        let (texture, Gpu { device, queue, .. }) = (self.color.texture(), &self.gpu);
        let is_bgra = match self.target.format.remove_srgb_suffix() {
            TextureFormat::Rgba8Unorm => false,
            TextureFormat::Bgra8Unorm => true,
            other => return Err(Error::Failed(format!("{other:?} cannot be read back as an image"))),
        };
        let row_bytes = 4 * texture.width();
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = catch_errors(&self.gpu, || {
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("costgraph readback buffer"),
                size: u64::from(stride) * u64::from(texture.height()),
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            });
            let mut encoder = device
                .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("costgraph readback encoder") });
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                texture.size(),
            );
            queue.submit([encoder.finish()]);
            buffer
        })?;
        let mut rgba = Vec::with_capacity(row_bytes as usize * texture.height() as usize);
        self.gpu.read_buffer(&buffer, |bytes| {
            bytes.chunks(stride as usize).for_each(|padded| rgba.extend_from_slice(&padded[..row_bytes as usize]))
        })?;
        if is_bgra {
            rgba.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Image { width: texture.width(), height: texture.height(), rgba })
    }
}

/// Runs `operation`, and returns the errors for which wgpu would otherwise panic.
fn catch_errors<T>(gpu: &Gpu, operation: impl FnOnce() -> T) -> Result<T, Error> {
    let [memory, validation] = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation]
        .map(|filter| gpu.device.push_error_scope(filter));
    let result = operation();
    let [validation, memory] = [validation, memory].map(|scope| pollster::block_on(scope.pop()));
    memory.or(validation).map_or(Ok(result), |error| Err(to_error(error)))
}
