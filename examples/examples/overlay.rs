//! The time that each of a game's systems takes per frame, drawn over the 3D scene in the same pass.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use costgraph_examples::{App, Cube, Frame};
use costgraph_render::{
    Graph, Kind, Profile, Rect, Renderer, Retention, Span, Style, Target, Theme, Unit, View, Viewport, wgpu,
};
use winit::{event::WindowEvent, window::Window};

const FRAME_BUDGET: f64 = 1.0 / 60.0;

/// Runs one system at the game's `time`.
type System = fn(time: f64);

/// Placeholders for real systems.
const SYSTEMS: [(&str, System); 4] = [
    ("physics", |time| simulate_work(4.0 + 1.5 * time.sin())),
    ("animation", |_| simulate_work(3.0)),
    ("pathfinding", |time| simulate_work(if time % 2.0 < 0.15 { 9.0 } else { 1.5 })),
    ("audio", |_| simulate_work(0.8)),
];

fn simulate_work(milliseconds: f64) {
    std::thread::sleep(Duration::from_secs_f64(milliseconds / 1e3));
}

/// Returns the seconds that `run` takes.
fn measure_seconds(run: impl FnOnce()) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64()
}

struct Game {
    cube: Cube,
    start: Instant,
    renderer: Renderer,
    graph: Graph,
    profile: Profile,
    view: View,
    style: Style,
}

impl App for Game {
    fn new(_: &Arc<Window>, device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        Self {
            cube: Cube::new(device, format),
            start: Instant::now(),
            renderer: Renderer::new(device, queue, Target::new(format)),
            graph: Graph::new(),
            profile: Profile::new()
                .with_title("frame time")
                .with_units(Unit::Seconds, Unit::Seconds)
                .with_kind(Kind::Amounts)
                .with_limit("60 Hz budget", FRAME_BUDGET)
                .with_retention(Retention::Span(10.0)),
            // `min_top` keeps the budget in view while frames are fast.
            view: View::new().with_span(Span::Last(5.0)).with_min_top(1.2 * FRAME_BUDGET),
            // The scene shows through the backdrop, and plates keep the labels readable where it is bright.
            style: Style { backdrop: Theme::DARK.background.with_alpha(220), label_plates: true, ..Style::default() },
        }
    }

    fn event(&mut self, _: &WindowEvent) -> bool {
        false
    }

    fn draw(&mut self, frame: &mut Frame) -> anyhow::Result<Option<Duration>> {
        let time = self.start.elapsed().as_secs_f64();
        self.profile.push(time, SYSTEMS.map(|(name, run)| (name, measure_seconds(|| run(time)))))?;

        let (size, scale) = ([frame.width, frame.height], frame.scale_factor);
        let rect = Rect::new(16.0 * scale, 16.0 * scale, 680.0 * scale, 300.0 * scale);
        let viewport = Viewport::new(frame.width, frame.height).with_rect(rect).with_scale_factor(scale);
        self.view.time = Some(time);
        self.graph.prepare(&mut self.renderer, &self.profile, &self.view, &self.style, viewport)?;

        let mut pass = frame.pass(wgpu::Color { r: 0.05, g: 0.1, b: 0.2, a: 1.0 });
        self.cube.draw(&mut pass, size, time);
        self.graph.render(&self.renderer, &mut pass);
        self.renderer.end_frame();
        Ok(Some(Duration::ZERO))
    }
}

fn main() -> anyhow::Result<()> {
    costgraph_examples::run::<Game>("costgraph overlay")
}
