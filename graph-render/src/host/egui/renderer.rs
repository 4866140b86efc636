//! The renderer that an egui app's graphs share, and their paint callback.

use std::sync::Arc;

use egui::Ui;
use parking_lot::Mutex;

use crate::{FrameStats, PrepareError, Renderer, Target, painter::GraphPainter};

struct SharedRenderer {
    renderer: Renderer,
    /// The number of the egui frame being prepared.
    frame_number: u64,
    previous_frame_stats: FrameStats,
}

/// The [`Renderer`] that all of an egui app's graphs share. Clones share it too.
#[derive(Clone)]
pub struct EguiRenderer(Arc<Mutex<SharedRenderer>>);

impl EguiRenderer {
    /// Creates a renderer for egui-wgpu's default pass: no multisampling and no depth buffer. In
    /// eframe, `state` is `CreationContext::wgpu_render_state`.
    pub fn new(state: &egui_wgpu::RenderState) -> Self {
        Self::with_target(&state.device, &state.queue, Target::new(state.target_format))
    }

    /// Creates a renderer for an egui pass that matches `target`.
    pub fn with_target(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Self {
        Self(Arc::new(Mutex::new(SharedRenderer {
            renderer: Renderer::new(device, queue, target),
            frame_number: 0,
            previous_frame_stats: FrameStats::default(),
        })))
    }

    /// Moves every graph to another device, after the old one was lost.
    pub fn reset(&self, device: &wgpu::Device, queue: &wgpu::Queue, target: Target) {
        self.0.lock().renderer = Renderer::new(device, queue, target);
    }

    /// The summed statistics of all graphs in the last complete frame.
    pub fn counters(&self) -> FrameStats {
        self.0.lock().previous_frame_stats
    }

    /// Calls `prepare`, and adds a callback that draws `painter` in `rect`. An error is shown as text.
    pub(super) fn prepare_and_paint(
        &self,
        ui: &Ui,
        rect: egui::Rect,
        painter: &Arc<Mutex<GraphPainter>>,
        prepare: impl FnOnce(&mut GraphPainter, &mut Renderer) -> Result<(), PrepareError>,
    ) {
        let (mut shared, frame) = (self.0.lock(), ui.ctx().cumulative_frame_nr());
        if std::mem::replace(&mut shared.frame_number, frame) != frame {
            shared.previous_frame_stats = shared.renderer.end_frame();
        }
        let result = prepare(&mut painter.lock(), &mut shared.renderer);
        drop(shared);
        let paint = PaintCallback { renderer: self.clone(), painter: painter.clone() };
        ui.painter().add(egui_wgpu::Callback::new_paint_callback(rect, paint));
        if let Err(error) = result {
            let (font, color) = (egui::FontId::default(), ui.visuals().error_fg_color);
            ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, error, font, color);
        }
    }
}

struct PaintCallback {
    renderer: EguiRenderer,
    painter: Arc<Mutex<GraphPainter>>,
}

impl egui_wgpu::CallbackTrait for PaintCallback {
    fn paint(
        &self,
        info: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &egui_wgpu::CallbackResources,
    ) {
        // The same lock order as in `EguiRenderer::prepare_and_paint`.
        let shared = self.renderer.0.lock();
        self.painter.lock().render(&shared.renderer, pass, info.screen_size_px);
    }
}
