//! Sixteen live graphs, each fed by a thread, on one time axis and in one set of colours.

use std::{sync::Arc, time::Duration};

use costgraph_examples::{App, Frame, feed_from_thread};
use costgraph_render::{
    Controller, Graph, Link, Profile, Rect, Renderer, Retention, Span, Style, Target, Unit, View, Viewport, WinitInput,
    wgpu,
};
use winit::{event::WindowEvent, window::Window};

const GRID_SIDE: u32 = 4;

struct Dashboard {
    renderer: Renderer,
    panels: Vec<(Profile, Graph, Controller)>,
    style: Style,
    input: WinitInput,
}

impl App for Dashboard {
    fn new(window: &Arc<Window>, device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let view = View::new().with_span(Span::Last(20.0)).with_time_link(&Link::new());
        let create_panel = |index| {
            let profile =
                Profile::new().with_title(format!("worker {}", index + 1)).with_units(Unit::Seconds, Unit::Bytes);
            let (mut profile, window) = (profile.with_retention(Retention::Span(3600.0)), window.clone());
            profile.feed().on_push(move || window.request_redraw());
            feed_from_thread(profile.feed(), index);
            (profile, Graph::new(), Controller::new(view.clone()))
        };
        let renderer = Renderer::new(device, queue, Target::new(format));
        Self {
            renderer,
            panels: (0..GRID_SIDE * GRID_SIDE).map(create_panel).collect(),
            style: Style::default(),
            input: WinitInput::new(),
        }
    }

    fn event(&mut self, event: &WindowEvent) -> bool {
        let mut needs_redraw = false;
        for (_, graph, controller) in &mut self.panels {
            // Keys go to the graph under the pointer, and the time link applies its range to the others.
            let is_under_pointer =
                controller.view.pointer.is_some_and(|pointer| graph.layout().bounds().contains(pointer));
            if is_under_pointer || !matches!(event, WindowEvent::KeyboardInput { .. }) {
                needs_redraw |= self.input.handle(event, controller, graph.layout());
            }
        }
        needs_redraw
    }

    fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<Option<Duration>> {
        let (width, height, now) =
            ((frame.width / GRID_SIDE) as f32, (frame.height / GRID_SIDE) as f32, self.input.now());
        let viewport = Viewport::new(frame.width, frame.height).with_scale_factor(frame.scale_factor);
        for (index, (profile, graph, controller)) in (0..).zip(&mut self.panels) {
            profile.receive();
            let rect =
                Rect::new((index % GRID_SIDE) as f32 * width, (index / GRID_SIDE) as f32 * height, width, height);
            graph.prepare(
                &mut self.renderer,
                profile,
                controller.advance(now),
                &self.style,
                viewport.with_rect(rect),
            )?;
        }
        let mut pass = frame.pass(self.renderer.target().clear_color(self.style.theme.background));
        self.panels.iter().for_each(|(_, graph, _)| graph.render(&self.renderer, &mut pass));
        self.renderer.end_frame();
        Ok(self.panels.iter().filter_map(|(_, graph, _)| graph.next_frame()).min())
    }
}

fn main() -> anyhow::Result<()> {
    costgraph_examples::run::<Dashboard>("costgraph dashboard")
}
