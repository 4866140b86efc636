//! Compares incremental repainting with a full repaint.

use costgraph_core::{Style, live::Address};
use costgraph_render::{offscreen, wgpu::util::TextureBlitter};
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, ViewportId, pos2, vec2};

use super::canvas::{Canvas, PaintStats};
use crate::window::{
    Viewer,
    tests::{GPU, sample_path, wait_for_jobs, wait_for_sources},
};

struct CanvasFixture {
    viewer: Viewer,
    canvas: Canvas,
    size: [u32; 2],
    scale: f32,
    time: f64,
}

fn create_canvas() -> Canvas {
    Canvas::new(&GPU.device, &GPU.queue, offscreen::Canvas::PLAIN.format)
}

impl CanvasFixture {
    fn new(samples: &[&str]) -> Self {
        let canvas = create_canvas();
        let mut viewer = Viewer::new(&egui::Context::default(), canvas.graph_renderer(), Style::default());
        viewer.open(samples.iter().map(|name| Address::File(sample_path(name))).collect());
        wait_for_sources(&viewer);
        let mut fixture = Self { viewer, canvas, size: [1000, 640], scale: 1.0, time: 0.0 };
        fixture.run_events([]);
        fixture
    }

    fn run_frame(&mut self, events: Vec<Event>) -> PaintStats {
        self.time += 0.5;
        let window = Rect::from_min_size(Pos2::ZERO, vec2(self.size[0] as f32, self.size[1] as f32) / self.scale);
        let mut input = RawInput { screen_rect: Some(window), time: Some(self.time), events, ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.scale);
        wait_for_jobs(&self.viewer.ctx);
        self.canvas.run_frame(&self.viewer.ctx.clone(), input, self.size, |ui| self.viewer.show(ui)).1
    }

    /// Runs a frame for each event, then more until the window is idle. Returns the largest repaint.
    #[track_caller]
    fn run_events<const N: usize>(&mut self, events: [Event; N]) -> PaintStats {
        let mut frames: Vec<_> = events.into_iter().map(|event| self.run_frame(vec![event])).collect();
        frames.extend((0..8).map(|_| self.run_frame(Vec::new())));
        assert_eq!(frames.last(), Some(&PaintStats::default()), "the window does not become idle");
        frames.into_iter().max_by_key(|painted| painted.pixels).unwrap()
    }

    fn read_image(&self) -> offscreen::Image {
        let (copy, device) = (offscreen::Canvas::new(&GPU, self.size, offscreen::Canvas::PLAIN).unwrap(), &GPU.device);
        let mut encoder = device.create_command_encoder(&Default::default());
        TextureBlitter::new(device, offscreen::Canvas::PLAIN.format).copy(
            device,
            &mut encoder,
            self.canvas.texture_view().unwrap(),
            copy.view(),
        );
        GPU.queue.submit([encoder.finish()]);
        copy.read().unwrap()
    }

    /// Repaints everything on a new canvas, as after a device loss, and compares the images.
    #[track_caller]
    fn assert_matches_full_repaint(&mut self) {
        let incremental = self.read_image();
        self.canvas = create_canvas();
        assert_eq!(self.run_frame(Vec::new()).pixels, u64::from(self.size[0] * self.size[1]));
        // Triangles may round differently under a different scissor rectangle.
        let mismatch = incremental
            .rgba
            .iter()
            .zip(self.read_image().rgba)
            .position(|(incremental, full)| incremental.abs_diff(full) > 1);
        assert_eq!(mismatch.map(|byte| (byte as u32 / 4 % self.size[0], byte as u32 / 4 / self.size[0])), None);
    }
}

fn pointer_move(x: f32, y: f32) -> Event {
    Event::PointerMoved(pos2(x, y))
}

fn button_event(x: f32, y: f32, pressed: bool) -> Event {
    Event::PointerButton { pos: pos2(x, y), button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

fn key_press(modifiers: Modifiers, key: Key) -> Event {
    Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
}

fn wheel_event() -> Event {
    Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 2.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    }
}

#[test]
fn hover_and_zoom_repaint_one_of_twelve_graphs() {
    let mut fixture = CanvasFixture::new(&["cache-hm.hp"; 12]);
    fixture.run_events([pointer_move(480.0, 300.0)]);
    for event in [pointer_move(500.0, 310.0), wheel_event()] {
        let painted = fixture.run_events([event]);
        assert_eq!(painted.graphs, 1);
        assert!(painted.pixels < 1000 * 640 / 12, "{painted:?}");
    }
    fixture.assert_matches_full_repaint();
}

#[test]
fn incremental_repaint_matches_full_repaint() {
    let mut fixture = CanvasFixture::new(&["cache-hm.hp", "cache-hd.hp", "server-hT.hp"]);
    fixture.run_events([
        pointer_move(200.0, 150.0),
        wheel_event(),
        pointer_move(800.0, 330.0),
        pointer_move(250.0, 600.0),
    ]);
    fixture.assert_matches_full_repaint();
    // A tooltip and then a menu open and close over graphs that do not change.
    fixture.run_events([
        key_press(Modifiers::NONE, Key::I),
        key_press(Modifiers::NONE, Key::PageDown),
        key_press(Modifiers::NONE, Key::I),
    ]);
    fixture.run_events([pointer_move(884.0, 51.0)]);
    fixture.run_events([button_event(884.0, 51.0, true), button_event(884.0, 51.0, false), pointer_move(850.0, 130.0)]);
    assert!(fixture.viewer.ctx.any_popup_open());
    fixture.run_events([key_press(Modifiers::NONE, Key::Escape), key_press(Modifiers::NONE, Key::Escape)]);
    assert!(!fixture.viewer.ctx.any_popup_open());
    fixture.assert_matches_full_repaint();

    (fixture.size, fixture.scale) = ([1111, 777], 1.25);
    fixture.run_events([
        key_press(Modifiers::COMMAND, Key::T),
        key_press(Modifiers::NONE, Key::T),
        key_press(Modifiers::COMMAND, Key::ArrowRight),
    ]);
    fixture.run_events([
        pointer_move(200.0, 200.0),
        wheel_event(),
        key_press(Modifiers::NONE, Key::F),
        key_press(Modifiers::NONE, Key::F),
    ]);
    fixture.run_events([key_press(Modifiers::COMMAND, Key::W), pointer_move(600.0, 300.0)]);
    fixture.canvas.rebind_renderer(&fixture.viewer.renderer);
    fixture.assert_matches_full_repaint();
}
