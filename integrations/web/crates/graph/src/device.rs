//! The one GPU device that all graphs of a page share.

use costgraph_render::{Color, FontData, Graph, Renderer, Target};
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

/// A device, its renderer, and the offscreen canvas on which it draws each graph in turn.
#[wasm_bindgen]
pub struct Device {
    pub(crate) renderer: Renderer,
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
}

#[wasm_bindgen]
impl Device {
    /// Opens a WebGPU or WebGL 2 device for `canvas`, which must have no context yet. `on_lost` is
    /// called if a WebGPU device is lost. A WebGL context reports that with an event on `canvas`.
    pub async fn open(
        canvas: OffscreenCanvas,
        is_webgpu: bool,
        default_font: Vec<u8>,
        on_lost: Function,
    ) -> Result<Device, JsError> {
        let backends = if is_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..defaults });
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas))?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let descriptor =
            wgpu::DeviceDescriptor { label: Some("costgraph device"), required_limits, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        device.set_device_lost_callback(move |_, _| _ = on_lost.call0(&JsValue::UNDEFINED));
        // The default handler panics, which would abort every graph.
        device.on_uncaptured_error(std::sync::Arc::new(|error| {
            web_sys::console::error_1(&format!("costgraph: {error}").into());
        }));

        let mut config =
            (surface.get_default_config(&adapter, 1, 1)).ok_or_else(|| JsError::new("the canvas has no format"))?;
        config.format = config.format.remove_srgb_suffix();
        // A WebGL canvas always has premultiplied alpha, although wgpu lists only `Opaque` for it.
        if is_webgpu {
            config.alpha_mode = wgpu::CompositeAlphaMode::PreMultiplied;
        }
        surface.configure(&device, &config);
        let renderer =
            Renderer::with_default_font(&device, &queue, Target::new(config.format), &FontData::new(default_font))?;
        Ok(Self { renderer, device, queue, surface, config })
    }

    /// The largest width or height of a picture, in pixels.
    #[wasm_bindgen(getter, js_name = maxSize)]
    pub fn max_size(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Trims the shared caches. Call it after all graphs of a frame are drawn.
    #[wasm_bindgen(js_name = endFrame)]
    pub fn end_frame(&mut self) {
        self.renderer.end_frame();
    }

    /// Releases the GPU's memory now, instead of at a later garbage collection.
    pub fn destroy(self) {
        self.device.destroy();
    }
}

impl Device {
    /// Draws the prepared `graph` on the canvas, resized to `size`.
    pub(crate) fn present(&mut self, graph: &Graph, size: [u32; 2], background: Color) -> Result<(), JsError> {
        if [self.config.width, self.config.height] != size {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
        }
        let (wgpu::CurrentSurfaceTexture::Success(frame) | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            return Err(JsError::new("cannot get a texture from the canvas"));
        };
        let load = wgpu::LoadOp::Clear(self.renderer.target().clear_color(background));
        let attachment = wgpu::RenderPassColorAttachment {
            view: &frame.texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        graph.render(&self.renderer, &mut encoder.begin_render_pass(&descriptor));
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}
