//! The window's surface, and the device that draws on it.

use std::sync::{Arc, OnceLock};

use costgraph_render::{
    offscreen::{Error, Gpu},
    wgpu::{self, CurrentSurfaceTexture, TextureUsages, util::TextureBlitter},
};
use winit::window::Window;

use super::canvas::Canvas;

/// A surface, and the canvas that is copied to it. Replace it after [`poll_error`](Self::poll_error)
/// reports an error.
pub struct Screen {
    pub canvas: Canvas,
    pub adapter: wgpu::AdapterInfo,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Used if the surface does not support `COPY_DST`. A copy is several times faster on a software
    /// rasteriser.
    blitter: Option<TextureBlitter>,
    /// Whether the surface shows what is on the canvas.
    is_current: bool,
    error: Arc<OnceLock<String>>,
}

impl Screen {
    pub fn new(window: &Arc<Window>) -> Result<Self, Error> {
        let (Gpu { adapter, device, queue }, surface) = Gpu::for_window(window)?;
        let error = Arc::<OnceLock<String>>::default();
        let (lost, failed) = (error.clone(), error.clone());
        device.set_device_lost_callback(move |_, _| _ = lost.set("the graphics device was lost".into()));
        device
            .on_uncaptured_error(Arc::new(move |error| _ = failed.set(format!("the graphics device failed: {error}"))));

        let capabilities = surface.get_capabilities(&adapter);
        let format = egui_wgpu::preferred_framebuffer_format(&capabilities.formats).map_err(|_| Error::NoAdapter)?;
        let can_copy = capabilities.usages.contains(TextureUsages::COPY_DST);
        let config = wgpu::SurfaceConfiguration {
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | (capabilities.usages & TextureUsages::COPY_DST),
            present_mode: wgpu::PresentMode::AutoVsync,
            desired_maximum_frame_latency: 1,
            ..surface.get_default_config(&adapter, 1, 1).ok_or(Error::NoAdapter)?
        };
        Ok(Self {
            canvas: Canvas::new(&device, &queue, format),
            adapter: adapter.get_info(),
            blitter: (!can_copy).then(|| TextureBlitter::new(&device, format)),
            surface,
            config,
            is_configured: false,
            is_current: false,
            error,
        })
    }

    /// Whether the adapter is a software rasteriser.
    pub fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the error that made the device or surface unusable, if any.
    pub fn poll_error(&self) -> Option<String> {
        // wgpu detects a lost device during `poll`.
        self.canvas.device.poll(wgpu::PollType::Poll).ok();
        self.error.get().cloned()
    }

    /// Destroys the device, to simulate a driver reset.
    pub fn destroy_device(&self) {
        self.canvas.device.destroy();
        self.canvas.device.poll(wgpu::PollType::wait_indefinitely()).ok();
    }

    /// Makes the next [`present`](Self::present) copy the canvas.
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// Presents the canvas, unless the surface already shows it. Returns false if the call must be
    /// repeated.
    pub fn present(&mut self, window: &Window) -> bool {
        let Some(canvas_view) = self.canvas.texture_view().filter(|_| !self.is_current) else { return true };
        let (device, queue, size) = (&self.canvas.device, &self.canvas.queue, canvas_view.texture().size());
        if !self.is_configured || (self.config.width, self.config.height) != (size.width, size.height) {
            (self.config.width, self.config.height, self.is_configured) = (size.width, size.height, true);
            self.surface.configure(device, &self.config);
        }
        if self.error.get().is_some() {
            return false;
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return false,
            CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                return false;
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                self.error.set("the window's surface was lost".into()).ok();
                return false;
            }
        };
        let label = Some("costgraph window present encoder");
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        match &self.blitter {
            Some(blitter) => {
                let descriptor =
                    wgpu::TextureViewDescriptor { label: Some("costgraph window surface view"), ..Default::default() };
                blitter.copy(device, &mut encoder, canvas_view, &frame.texture.create_view(&descriptor))
            }
            None => encoder.copy_texture_to_texture(
                canvas_view.texture().as_image_copy(),
                frame.texture.as_image_copy(),
                size,
            ),
        }
        queue.submit([encoder.finish()]);
        window.pre_present_notify();
        queue.present(frame);
        if self.is_software() {
            // Wait, so that the measured frame time includes rasterisation.
            device.poll(wgpu::PollType::wait_indefinitely()).ok();
        }
        self.is_current = self.error.get().is_none();
        self.is_current
    }
}
