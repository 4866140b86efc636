//! A winit window with a wgpu surface. Nothing here is specific to costgraph.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use costgraph_render::wgpu;
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

/// An app that draws with wgpu.
pub trait App: Sized {
    /// Starts the app, for a surface of this format.
    fn new(window: &Arc<Window>, device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self;

    /// Handles `event`, and returns whether a redraw is needed.
    fn event(&mut self, event: &WindowEvent) -> bool;

    /// Draws a frame, and returns the delay until the next one, or `None` to wait for an event.
    fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<Option<Duration>>;
}

/// A frame being drawn.
pub struct Frame {
    /// The width of the surface, in physical pixels.
    pub width: u32,
    /// The height of the surface, in physical pixels.
    pub height: u32,
    /// Physical pixels for each logical point.
    pub scale_factor: f32,
    view: wgpu::TextureView,
    encoder: wgpu::CommandEncoder,
}

impl Frame {
    /// Begins a pass that clears the surface.
    pub fn pass(&mut self, clear: wgpu::Color) -> wgpu::RenderPass<'_> {
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store };
        let color = wgpu::RenderPassColorAttachment { view: &self.view, depth_slice: None, resolve_target: None, ops };
        self.encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() })
    }
}

/// Opens a window and runs an app in it until it is closed.
pub fn run<A: App>(title: &'static str) -> anyhow::Result<()> {
    let mut handler = Handler::<A> { title, state: None, result: Ok(()) };
    EventLoop::new()?.run_app(&mut handler)?;
    handler.result
}

struct WindowState<A> {
    app: A,
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
}

impl<A: App> WindowState<A> {
    async fn new(event_loop: &ActiveEventLoop, title: &str) -> anyhow::Result<Self> {
        let attributes = Window::default_attributes().with_title(title).with_inner_size(LogicalSize::new(1200, 700));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let adapter = instance
            .request_adapter(&wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() })
            .await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let config = surface.get_default_config(&adapter, 1, 1).context("the adapter cannot draw to this window")?;
        surface.configure(&device, &config);
        Ok(Self { app: A::new(&window, &device, &queue, config.format), device, queue, surface, config, window })
    }

    fn draw(&mut self) -> anyhow::Result<Option<Duration>> {
        let (width, height) = self.window.inner_size().into();
        if width == 0 || height == 0 {
            return Ok(None);
        } else if (self.config.width, self.config.height) != (width, height) {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
        }
        let (wgpu::CurrentSurfaceTexture::Success(texture) | wgpu::CurrentSurfaceTexture::Suboptimal(texture)) =
            self.surface.get_current_texture()
        else {
            self.surface.configure(&self.device, &self.config);
            return Ok(Some(Duration::from_millis(100)));
        };
        let (view, encoder) =
            (texture.texture.create_view(&Default::default()), self.device.create_command_encoder(&Default::default()));
        let mut frame = Frame { width, height, scale_factor: self.window.scale_factor() as f32, view, encoder };
        let delay = self.app.draw(&mut frame)?;
        self.queue.submit([frame.encoder.finish()]);
        self.queue.present(texture);
        Ok(delay)
    }
}

struct Handler<A> {
    title: &'static str,
    state: Option<WindowState<A>>,
    result: anyhow::Result<()>,
}

impl<A: App> ApplicationHandler for Handler<A> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.result =
            pollster::block_on(WindowState::new(event_loop, self.title)).map(|state| self.state = Some(state));
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(state)) = (cause, &self.state) {
            event_loop.set_control_flow(ControlFlow::Wait);
            state.window.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(state) = &mut self.state else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => match state.draw() {
                Ok(delay) => event_loop.set_control_flow(
                    delay.map_or(ControlFlow::Wait, |delay| ControlFlow::WaitUntil(Instant::now() + delay)),
                ),
                Err(error) => self.result = Err(error),
            },
            event if state.app.event(&event) => state.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.result.is_err() {
            event_loop.exit();
        }
    }
}
