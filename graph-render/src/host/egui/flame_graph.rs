//! The widget of a flame graph.

use std::sync::Arc;

use costgraph_core::{
    Input, Style,
    flame::{FlameController, FlameLayout, FlameTree},
};
use egui::{Response, Ui};
use parking_lot::Mutex;

use super::{
    input::{take_action_keys, translate_input},
    placement::{allocate_widget, compute_viewport, find_idle_viewport, resolve_theme},
    renderer::EguiRenderer,
};
use crate::{FrameStats, painter::GraphPainter};

/// A flame graph in an egui app. It is used like an [`EguiGraph`](crate::EguiGraph):
///
/// ```
/// # use costgraph_render::{EguiFlameGraph, flame::FlameTree};
/// # fn ui(ui: &mut egui::Ui, graph: &mut EguiFlameGraph, tree: &FlameTree) {
/// ui.add(graph.widget(tree));
/// # }
/// ```
pub struct EguiFlameGraph {
    /// Holds the view, applies input to it and reports clicks.
    pub controller: FlameController,
    /// The style. A clone of another graph's gives each function the same colour in both. A built-in
    /// theme is switched to match egui's dark or light mode.
    pub style: Style,
    renderer: EguiRenderer,
    layout: FlameLayout,
    /// Shared with the paint callback.
    painter: Arc<Mutex<GraphPainter>>,
}

impl EguiFlameGraph {
    /// Creates a graph that shows a whole tree.
    pub fn new(renderer: &EguiRenderer) -> Self {
        let (controller, style, layout, painter) = Default::default();
        Self { controller, style, renderer: renderer.clone(), layout, painter }
    }

    /// Returns the widget that shows `tree`.
    pub fn widget<'a>(&'a mut self, tree: &'a FlameTree) -> impl egui::Widget + 'a {
        move |ui: &mut Ui| self.show(ui, tree)
    }

    /// The layout of the last frame, in physical pixels of the window, after any layer transform.
    pub fn layout(&self) -> &FlameLayout {
        &self.layout
    }

    /// The statistics of the last frame.
    pub fn counters(&self) -> FrameStats {
        self.painter.lock().stats
    }

    /// Applies input from the host, such as the [`Action`](costgraph_core::Action) of a button.
    pub fn send(&mut self, ctx: &egui::Context, input: Input) {
        if self.controller.handle(input, &self.layout) {
            ctx.request_repaint();
        }
    }

    /// Like [`EguiGraph::take_keys`](crate::EguiGraph::take_keys).
    pub fn take_keys(&mut self, ctx: &egui::Context) {
        take_action_keys(ctx).into_iter().for_each(|key| self.send(ctx, Input::Key(key)));
    }

    /// Whether the widget would draw the same picture in `ui` as it did last time. A host that keeps
    /// the pixels of earlier frames can then call [`allocate`](Self::allocate) instead of adding it.
    pub fn is_up_to_date(&self, ui: &Ui, tree: &FlameTree) -> bool {
        let view = &self.controller.view;
        find_idle_viewport(ui, view.pointer.is_some(), self.controller.is_dragging()).is_some_and(|viewport| {
            self.style.theme == resolve_theme(ui, self.style.theme)
                && self.layout.is_up_to_date(tree, view, &self.style, viewport)
        })
    }

    /// Allocates the widget's space in `ui` and registers it for hit testing, without drawing.
    pub fn allocate(&self, ui: &mut Ui) -> Response {
        allocate_widget(ui, "Flame graph")
    }

    fn show(&mut self, ui: &mut Ui, tree: &FlameTree) -> Response {
        let mut response = self.allocate(ui);
        if !ui.is_rect_visible(response.rect) {
            return response;
        }
        self.style.theme = resolve_theme(ui, self.style.theme);
        let (now, mut has_changed) = (ui.input(|input| input.time), false);
        translate_input(ui, &response, self.controller.is_dragging(), |input| {
            has_changed |=
                self.controller.handle(input, &self.layout) && !matches!(input, Input::Move(_) | Input::Leave)
        });
        if response.context_menu_opened() {
            // The tooltip would show behind the menu.
            self.controller.handle(Input::Leave, &self.layout);
        }
        if has_changed {
            response.mark_changed();
        }
        let viewport = compute_viewport(ui, response.rect);
        self.renderer.prepare_and_paint(ui, response.rect, &self.painter, |painter, renderer| {
            painter.prepare_flame(renderer, &mut self.layout, tree, self.controller.advance(now), &self.style, viewport)
        });
        if let Some(delay) = self.layout.next_frame() {
            ui.ctx().request_repaint_after(delay);
        }
        response
    }
}
