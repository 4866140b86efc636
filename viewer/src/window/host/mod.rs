//! The event loop: schedules frames and presents them.

mod canvas;
mod damage;
mod scheduler;
mod screen;
#[cfg(test)]
mod tests;

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use costgraph_core::Style;
use egui::ViewportId;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use self::{scheduler::FrameScheduler, screen::Screen};
use super::{
    app::{HostRequest, Viewer},
    command::Command,
    job::WorkerGroup,
    pane::UnsavedData,
    panels::{
        export::WriteExport,
        frame_stats::{FrameCost, read_thread_cpu_time},
    },
};

/// The viewer exits after more device losses than this, each within [`DEVICE_LOSS_INTERVAL`] of the
/// previous one.
const MAX_CONSECUTIVE_DEVICE_LOSSES: u32 = 5;
const DEVICE_LOSS_INTERVAL: Duration = Duration::from_secs(5);

/// A request from another thread to the event loop.
pub enum HostEvent {
    /// Draws a frame after this delay.
    Repaint(Duration),
    /// Saves unsaved data and exits, with no prompt.
    Terminate { is_sigint: bool },
}

/// The settings that a window is opened with.
#[derive(Clone, Debug)]
pub struct WindowConfig {
    /// The initial size, in logical points.
    pub size: [u32; 2],
    /// The initial style of the graphs.
    pub style: Style,
    /// Whether to print the cost of each frame on standard output.
    pub log_frames: bool,
    /// Writes an exported file. The caller supplies it, so that it can handle signals meanwhile.
    pub write_export: WriteExport,
}

type InitViewer<'a> = Box<dyn FnOnce(&mut Viewer) + 'a>;

/// Opens the window, and returns when it is closed.
pub fn run(
    event_loop: EventLoop<HostEvent>,
    ctx: egui::Context,
    config: WindowConfig,
    init: InitViewer<'_>,
) -> anyhow::Result<()> {
    let (proxy, main_thread) = (event_loop.create_proxy(), thread::current().id());
    // Requests from the main thread are reported in the output of the frame.
    ctx.set_request_repaint_callback(move |request| {
        if thread::current().id() != main_thread {
            proxy.send_event(HostEvent::Repaint(request.delay)).ok();
        }
    });
    let mut host = Host { startup: Some((ctx, config, init)), open: None, exit_result: Ok(()) };
    let result = event_loop.run_app(&mut host);
    // The window is still open only if the event loop failed.
    host.open.iter_mut().for_each(|open| open.viewer.save_recovery_files(|_| true));
    result.context("the connection to the display failed")?;
    host.exit_result
}

struct Host<'a> {
    startup: Option<(egui::Context, WindowConfig, InitViewer<'a>)>,
    open: Option<OpenWindow>,
    exit_result: anyhow::Result<()>,
}

impl Host<'_> {
    /// Exits without the user's confirmation.
    fn abort(&mut self, event_loop: &ActiveEventLoop, exit_result: anyhow::Result<()>) {
        self.open.iter_mut().for_each(|open| open.viewer.save_recovery_files(|_| true));
        self.exit(event_loop, exit_result);
    }

    fn exit(&mut self, event_loop: &ActiveEventLoop, exit_result: anyhow::Result<()>) {
        (self.open, self.exit_result) = (None, exit_result);
        event_loop.exit();
    }
}

impl ApplicationHandler<HostEvent> for Host<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((ctx, config, init)) = self.startup.take() else { return };
        match OpenWindow::new(event_loop, ctx, config, init) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.exit(event_loop, Err(error)),
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: HostEvent) {
        match event {
            HostEvent::Repaint(delay) => {
                self.open.iter_mut().for_each(|open| open.scheduler.request_frame(Instant::now(), delay))
            }
            HostEvent::Terminate { is_sigint: false } => self.abort(event_loop, Ok(())),
            HostEvent::Terminate { is_sigint: true } => {
                // Ctrl-C is the usual way to end `prog | costgraph -`, and should leave no file.
                let is_saved = |data| matches!(data, UnsavedData::Counters | UnsavedData::History);
                self.open.iter_mut().for_each(|open| open.viewer.save_recovery_files(is_saved));
                self.exit(event_loop, Ok(()));
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => {
                open.viewer.run_command(Command::Quit);
                if open.viewer.host_request == Some(HostRequest::Quit) {
                    return self.exit(event_loop, Ok(()));
                }
                // The prompt to save must be visible.
                open.window.set_minimized(false);
                open.scheduler.record_input(Instant::now());
            }
            WindowEvent::Destroyed => self.abort(event_loop, Ok(())),
            WindowEvent::RedrawRequested => match open.run_frame() {
                Ok(Some(HostRequest::Quit)) => self.exit(event_loop, Ok(())),
                Ok(Some(HostRequest::NewDevice)) => open.screen.iter().for_each(Screen::destroy_device),
                Ok(None) => {}
                Err(error) => self.abort(event_loop, Err(error)),
            },
            event => open.handle_event(&event),
        }
    }

    /// The window is still open here if the system ends the process, as Quit in the macOS Dock does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open.take().iter_mut().for_each(|open| open.viewer.save_recovery_files(|_| true));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let next = open.scheduler.next_frame_time().filter(|_| open.is_visible());
        if next.is_some_and(|next| next <= Instant::now()) {
            open.is_redraw_requested = true;
            open.window.request_redraw();
            event_loop.set_control_flow(ControlFlow::Wait);
        } else {
            event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        }
    }
}

/// The state of an open window.
struct OpenWindow {
    viewer: Viewer,
    /// `None` only while it is replaced: a window can have one surface at a time.
    screen: Option<Screen>,
    state: egui_winit::State,
    window: Arc<Window>,
    /// The last reported size. winit panics if the size is queried after another program has destroyed the
    /// window.
    size: PhysicalSize<u32>,
    title: String,
    scheduler: FrameScheduler,
    is_occluded: bool,
    /// Whether this process requested the next redraw. One that the system requests is presented even if
    /// nothing changed.
    is_redraw_requested: bool,
    /// The number of consecutive device losses, and the time of the last one.
    losses: (u32, Instant),
    /// See [`FrameCost::cpu_seconds`].
    max_cpu_time: Option<Duration>,
    log_frames: bool,
}

impl OpenWindow {
    fn new(
        event_loop: &ActiveEventLoop,
        ctx: egui::Context,
        config: WindowConfig,
        init: InitViewer<'_>,
    ) -> anyhow::Result<Self> {
        let size = LogicalSize::new(config.size[0], config.size[1]);
        let attributes = Window::default_attributes().with_inner_size(size).with_visible(false);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let screen = Screen::new(&window)?;
        let mut viewer = Viewer::new(&ctx, screen.canvas.graph_renderer(), config.style);
        viewer.frame_stats.adapter = screen.adapter.name.clone();
        viewer.exporter.write_export = Some(config.write_export);
        init(&mut viewer);
        let title = viewer.title();
        window.set_title(&title);
        window.set_visible(true);
        let (scale, max_texture_size) = (window.scale_factor() as f32, screen.canvas.max_texture_size() as usize);
        Ok(Self {
            state: egui_winit::State::new(ctx, ViewportId::ROOT, &window, Some(scale), None, Some(max_texture_size)),
            scheduler: FrameScheduler::new(screen.is_software(), Instant::now()),
            screen: Some(screen),
            viewer,
            size: window.inner_size(),
            window,
            title,
            is_occluded: false,
            is_redraw_requested: false,
            losses: (0, Instant::now()),
            max_cpu_time: None,
            log_frames: config.log_frames,
        })
    }

    fn is_visible(&self) -> bool {
        !self.is_occluded && self.size.width > 0 && self.size.height > 0
    }

    fn handle_event(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::Resized(size) => self.size = size,
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = is_occluded;
                self.screen.iter_mut().for_each(Screen::invalidate);
            }
            _ => {}
        }
        if self.state.on_window_event(&self.window, event).repaint {
            self.scheduler.record_input(Instant::now());
        }
    }

    fn run_frame(&mut self) -> anyhow::Result<Option<HostRequest>> {
        let (start, is_redraw_requested) = (Instant::now(), std::mem::take(&mut self.is_redraw_requested));
        if !self.is_visible() {
            return Ok(None);
        }
        let cpu_start = read_thread_cpu_time();
        let mut screen = self.take_or_recreate_screen()?;
        if !is_redraw_requested {
            screen.invalidate();
        }
        let (ctx, input) = (self.state.egui_ctx().clone(), self.state.take_egui_input(&self.window));
        let (output, painted) = screen.canvas.run_frame(&ctx, input, self.size.into(), |ui| self.viewer.show(ui));
        if painted.pixels > 0 {
            screen.invalidate();
        }
        let is_shown = screen.present(&self.window);
        self.screen = Some(screen);

        let end = Instant::now();
        let cpu_time = read_thread_cpu_time().zip(cpu_start).map(|(end, start)| end.saturating_sub(start));
        self.max_cpu_time = self.max_cpu_time.max(cpu_time);
        self.scheduler.record_frame(start, (painted.pixels > 0).then_some(end - start));
        output
            .viewport_output
            .values()
            .for_each(|viewport| self.scheduler.request_frame(start, viewport.repaint_delay));
        if !is_shown {
            /// The delay before presenting again to a surface that was not ready.
            const SURFACE_RETRY_DELAY: Duration = Duration::from_millis(50);
            self.scheduler.request_frame(end, SURFACE_RETRY_DELAY);
        }
        if painted.pixels > 0 {
            let mut cost = FrameCost::new(&self.viewer.columns, painted.pixels, painted.graphs, end - start);
            cost.cpu_seconds = self.max_cpu_time.take().map(|time| time.as_secs_f64());
            cost.jobs = WorkerGroup::from_context(&ctx).task_count();
            if self.log_frames {
                cost.log();
            }
            self.viewer.frame_stats.record(cost, end);
        }
        self.state.handle_platform_output(&self.window, output.platform_output);
        let title = self.viewer.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(self.viewer.host_request.take())
    }

    /// Takes the screen, or creates a new one if its device or surface was lost.
    fn take_or_recreate_screen(&mut self) -> anyhow::Result<Screen> {
        let error = self.screen.as_ref().and_then(Screen::poll_error);
        if let Some(screen) = self.screen.take().filter(|_| error.is_none()) {
            return Ok(screen);
        }
        let error = error.unwrap_or_default();
        self.losses =
            (if self.losses.1.elapsed() < DEVICE_LOSS_INTERVAL { self.losses.0 + 1 } else { 1 }, Instant::now());
        if self.losses.0 > MAX_CONSECUTIVE_DEVICE_LOSSES {
            bail!("the graphics adapter keeps failing: {error}");
        }
        log::warn!("{error}; drawing again on a new device");
        let screen = Screen::new(&self.window)?;
        screen.canvas.rebind_renderer(&self.viewer.renderer);
        self.viewer.frame_stats.adapter = screen.adapter.name.clone();
        self.scheduler = FrameScheduler::new(screen.is_software(), Instant::now());
        Ok(screen)
    }
}
