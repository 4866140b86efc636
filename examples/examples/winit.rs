//! A live, interactive graph in a bare winit window, drawn only when something has changed.

use std::{sync::Arc, time::Duration};

use costgraph_examples::{App, Frame, feed_from_thread};
use costgraph_render::{
    Controller, Graph, Profile, Renderer, Span, Style, Target, Unit, View, Viewport, WinitInput, wgpu,
};
use winit::{event::WindowEvent, window::Window};

struct Heap {
    renderer: Renderer,
    graph: Graph,
    profile: Profile,
    style: Style,
    controller: Controller,
    input: WinitInput,
}

impl App for Heap {
    fn new(window: &Arc<Window>, device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let mut profile = Profile::new().with_title("heap").with_units(Unit::Seconds, Unit::Bytes);
        let (feed, window) = (profile.feed(), window.clone());
        feed.on_push(move || window.request_redraw());
        feed_from_thread(feed, 0);
        Self {
            renderer: Renderer::new(device, queue, Target::new(format)),
            graph: Graph::new(),
            profile,
            style: Style::default(),
            controller: Controller::new(View::new().with_span(Span::Last(20.0))),
            input: WinitInput::new(),
        }
    }

    fn event(&mut self, event: &WindowEvent) -> bool {
        self.input.handle(event, &mut self.controller, self.graph.layout())
    }

    fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<Option<Duration>> {
        self.profile.receive();
        let view = self.controller.advance(self.input.now());
        let viewport = Viewport::new(frame.width, frame.height).with_scale_factor(frame.scale_factor);
        self.graph.prepare(&mut self.renderer, &self.profile, view, &self.style, viewport)?;

        let mut pass = frame.pass(self.renderer.target().clear_color(self.style.theme.background));
        self.graph.render(&self.renderer, &mut pass);
        self.renderer.end_frame();
        Ok(self.graph.next_frame())
    }
}

fn main() -> anyhow::Result<()> {
    costgraph_examples::run::<Heap>("costgraph in winit")
}
