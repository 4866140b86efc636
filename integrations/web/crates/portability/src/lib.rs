//! Runs the parts of the libraries that the npm package does not use, to show that no clock, thread or
//! blocking call panics in a browser. `tests/portability.test.js` calls it.

use costgraph_core::scopes::Scopes;
use costgraph_render::{EguiGraph, EguiRenderer, Profile, Target, View};
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

/// Pushes timed scopes through a feed, and returns the names of the resulting centres.
#[wasm_bindgen(js_name = runFeed)]
pub fn run_feed() -> Result<Vec<String>, JsError> {
    let (mut profile, scopes) = (Profile::new(), Scopes::new());
    let feed = profile.feed();
    drop(scopes.enter("physics"));
    feed.push_now(scopes.take())?;
    feed.push_reading("audio", feed.now(), 1.0)?;
    profile.receive();
    Ok(profile.centres().map(|centre| profile.name(centre).into()).collect())
}

/// Draws the egui widget on `canvas` with WebGL 2, with enough data to take the multithreaded paths.
/// Returns the number of tiles drawn.
#[wasm_bindgen(js_name = runEguiWidget)]
pub async fn run_egui_widget(canvas: OffscreenCanvas) -> Result<u32, JsError> {
    let size = [canvas.width(), canvas.height()];
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: wgpu::Backends::GL, ..defaults });
    let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas))?;
    let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&options).await?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = adapter.request_device(&descriptor).await?;
    let mut config = surface.get_default_config(&adapter, size[0], size[1]).ok_or(JsError::new("no format"))?;
    config.format = config.format.remove_srgb_suffix();
    surface.configure(&device, &config);

    let (mut profile, xs) = (Profile::new(), (0..100_000).map(f64::from).collect::<Vec<_>>());
    profile.push_columns(&xs, (0..16).map(|index| (format!("band {index}"), vec![1.0; xs.len()])))?;
    let renderer = EguiRenderer::with_target(&device, &queue, Target::new(config.format));
    let (mut graph, context) = (EguiGraph::new(&renderer, View::new()), egui::Context::default());
    let screen_rect = egui::Rect::from_min_size(egui::Pos2::ZERO, size.map(|pixels| pixels as f32).into());
    let input = egui::RawInput { screen_rect: Some(screen_rect), ..Default::default() };
    let mut output = context.run_ui(input, |ui| _ = ui.add(graph.widget(&profile)));
    // The widget paints no mesh, so egui's font texture is not needed.
    output.textures_delta.clear();

    let primitives = context.tessellate(output.shapes, 1.0);
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: 1.0 };
    let mut egui_renderer = egui_wgpu::Renderer::new(&device, config.format, Default::default());
    let mut encoder = device.create_command_encoder(&Default::default());
    let uploads = egui_renderer.update_buffers(&device, &queue, &mut encoder, &primitives, &screen);
    let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture() else {
        return Err(JsError::new("cannot get a texture from the canvas"));
    };
    let attachment = wgpu::RenderPassColorAttachment {
        view: &frame.texture.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    egui_renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &primitives, &screen);
    queue.submit(uploads.into_iter().chain([encoder.finish()]));
    queue.present(frame);
    Ok(graph.counters().tiles_drawn)
}
