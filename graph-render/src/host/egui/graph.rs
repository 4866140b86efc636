//! The widget of a graph.

use std::sync::Arc;

use costgraph_core::{Controller, GraphEvent, Input, Layout, Profile, Style, View};
use egui::{Response, Ui};
use parking_lot::Mutex;

use super::{
    input::{take_action_keys, translate_input},
    placement::{allocate_widget, compute_viewport, find_idle_viewport, resolve_theme},
    renderer::EguiRenderer,
};
use crate::{FrameStats, painter::GraphPainter};

/// A graph in an egui app. Keep it from frame to frame, and show it with one `ui.add`:
///
/// ```
/// # use costgraph_render::{EguiGraph, Profile};
/// # fn ui(ui: &mut egui::Ui, graph: &mut EguiGraph, profile: &Profile) {
/// ui.add(graph.widget(profile));
/// # }
/// ```
///
/// It fills the available space, or the size passed to `ui.add_sized`. While hovered it consumes wheel
/// events, and key presses unless another widget has keyboard focus. It follows the transform of its
/// layer, as in an [`egui::Scene`]; set the transform before adding the widget.
pub struct EguiGraph {
    /// Holds the view and applies input to it.
    pub controller: Controller,
    /// The style. A built-in theme is switched to match egui's dark or light mode.
    pub style: Style,
    renderer: EguiRenderer,
    layout: Layout,
    /// Shared with the paint callback.
    painter: Arc<Mutex<GraphPainter>>,
}

impl EguiGraph {
    /// Creates a graph with `view` as its initial view and the target of a reset.
    pub fn new(renderer: &EguiRenderer, view: View) -> Self {
        Self {
            controller: Controller::new(view),
            style: Style::default(),
            renderer: renderer.clone(),
            layout: Layout::new(),
            painter: Arc::default(),
        }
    }

    /// Returns the widget that shows `profile`.
    pub fn widget<'a>(&'a mut self, profile: &'a Profile) -> impl egui::Widget + 'a {
        move |ui: &mut Ui| self.show(ui, profile)
    }

    /// Returns whether `profile` can replace the one that is shown with no slow frame. If not, it is being
    /// [preloaded](Layout::preload), and a repaint is scheduled for the next call.
    pub fn preload(&mut self, ctx: &egui::Context, profile: &Profile) -> bool {
        let delay = self.layout.preload(profile, &self.controller.view, &self.style);
        delay.inspect(|&delay| ctx.request_repaint_after(delay)).is_none()
    }

    /// The layout of the last frame, in physical pixels of the window, after any layer transform.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Returns what the user has done since the last call, such as clicking a band. Call it after
    /// adding the widget, with the same `profile`.
    pub fn take_events(&mut self, profile: &Profile) -> Vec<GraphEvent> {
        self.controller.take_events(&self.layout, profile)
    }

    /// The statistics of the last frame.
    pub fn counters(&self) -> FrameStats {
        self.painter.lock().stats
    }

    /// Applies input from the host, such as the [`Action`](costgraph_core::Action) of a button.
    pub fn send(&mut self, ctx: &egui::Context, input: Input) {
        if self.controller.handle(input, &self.layout, ctx.input(|input| input.time)) {
            ctx.request_repaint();
        }
    }

    /// Applies this frame's keys wherever the pointer is, unless a widget has keyboard focus, and
    /// removes them from egui's input. An app with several graphs calls it on the active one, before
    /// it adds any.
    pub fn take_keys(&mut self, ctx: &egui::Context) {
        take_action_keys(ctx).into_iter().for_each(|key| self.send(ctx, Input::Key(key)));
    }

    /// Whether the widget would draw the same picture in `ui` as it did last time. A host that keeps
    /// the pixels of earlier frames can then call [`allocate`](Self::allocate) instead of adding it.
    pub fn is_up_to_date(&self, ui: &Ui, profile: &Profile) -> bool {
        let view = &self.controller.view;
        find_idle_viewport(ui, view.pointer.is_some(), self.controller.is_dragging()).is_some_and(|viewport| {
            self.style.theme == resolve_theme(ui, self.style.theme)
                && self.layout.is_up_to_date(profile, view, &self.style, viewport)
        })
    }

    /// Allocates the widget's space in `ui` and registers it for hit testing, without drawing.
    pub fn allocate(&self, ui: &mut Ui, profile: &Profile) -> Response {
        allocate_widget(ui, &profile.meta.title)
    }

    fn show(&mut self, ui: &mut Ui, profile: &Profile) -> Response {
        let mut response = self.allocate(ui, profile);
        let rect = response.rect;
        if !ui.is_rect_visible(rect) {
            return response;
        }
        self.style.theme = resolve_theme(ui, self.style.theme);

        let now = ui.input(|input| input.time);
        let mut changed = false;
        let is_dragging = self.controller.is_dragging();
        translate_input(ui, &response, is_dragging, |input| {
            changed |=
                self.controller.handle(input, &self.layout, now) && !matches!(input, Input::Move(_) | Input::Leave)
        });
        if changed {
            response.mark_changed();
        }

        let viewport = compute_viewport(ui, rect);
        self.renderer.prepare_and_paint(ui, rect, &self.painter, |painter, renderer| {
            painter.prepare(renderer, &mut self.layout, profile, self.controller.advance(now), &self.style, viewport)
        });
        if let Some(delay) = self.layout.next_frame() {
            ui.ctx().request_repaint_after(delay);
        }
        response
    }
}
