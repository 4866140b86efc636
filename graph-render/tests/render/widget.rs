//! The egui widget, driven by egui's own input.

use costgraph_render::{
    Color, EguiGraph, EguiRenderer, GraphEvent, Mode, Point, Profile, Rect, Span, View,
    offscreen::{Canvas, Image},
    synthetic::Scene,
};
use egui::{Event, PointerButton, pos2};

use crate::{GPU, RenderFixture, count_differing_pixels};

struct App {
    context: egui::Context,
    graph: EguiGraph,
    profile: Profile,
    time: f64,
    is_in_scene: bool,
}

impl App {
    fn new() -> Self {
        let renderer = EguiRenderer::with_target(&GPU.device, &GPU.queue, Canvas::PLAIN);
        let mut app = Self {
            context: Default::default(),
            graph: EguiGraph::new(&renderer, View::new()),
            profile: Scene::new(6, 300).profile().unwrap(),
            time: 0.0,
            is_in_scene: false,
        };
        (0..2).for_each(|_| _ = app.run_frame([]));
        app
    }

    fn run_frame(&mut self, events: impl IntoIterator<Item = Event>) -> (Vec<egui::ClippedPrimitive>, bool) {
        self.time += 0.05;
        let screen_rect = Some(egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(800.0, 400.0)));
        let input = egui::RawInput {
            screen_rect,
            time: Some(self.time),
            events: events.into_iter().collect(),
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| {
            let widget = self.graph.widget(&self.profile);
            if !self.is_in_scene {
                ui.add(widget);
                return;
            }
            let mut visible = egui::Rect::from_min_size(pos2(-50.0, -20.0), egui::vec2(350.0, 150.0));
            ui.set_max_size(egui::vec2(700.0, 300.0));
            egui::Scene::new()
                .zoom_range(0.5..=4.0)
                .max_inner_size([320.0, 160.0])
                .show(ui, &mut visible, |ui| ui.add(widget));
        });
        output.textures_delta.clear();
        let is_idle = output.viewport_output.values().all(|viewport| viewport.repaint_delay.as_secs() > 60);
        (self.context.tessellate(output.shapes, 1.0), is_idle)
    }

    /// Runs a frame, and paints it with egui-wgpu on the canvas of `fixture`.
    fn paint(&mut self, fixture: &RenderFixture) -> Image {
        let (jobs, _) = self.run_frame([]);
        let mut painter = egui_wgpu::Renderer::new(&GPU.device, Canvas::PLAIN.format, Default::default());
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: [800, 400], pixels_per_point: 1.0 };
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        painter.update_buffers(&GPU.device, &GPU.queue, &mut encoder, &jobs, &screen);
        GPU.queue.submit([
            encoder.finish(),
            fixture.canvas.record(Color::TRANSPARENT, |pass| painter.render(pass, &jobs, &screen)),
        ]);
        fixture.canvas.read().unwrap()
    }
}

fn button_event(x: f32, pressed: bool) -> Event {
    Event::PointerButton { pos: pos2(x, 300.0), button: PointerButton::Primary, pressed, modifiers: Default::default() }
}

#[test]
fn the_widget_matches_the_plain_renderer() {
    let (mut app, mut fixture) = (App::new(), RenderFixture::new(800, 400));
    let widget = app.paint(&fixture);
    assert_eq!(count_differing_pixels(&widget, &fixture.draw(&app.profile, &View::new()), 0), 0);
}

#[test]
fn the_widget_handles_hover_zoom_pan_and_keys_and_stops_repainting() {
    let mut app = App::new();
    (0..2).for_each(|_| _ = app.run_frame([Event::PointerMoved(pos2(300.0, 300.0))]));
    assert!(app.graph.layout().hover().is_some());

    let wheel = Event::MouseWheel {
        unit: egui::MouseWheelUnit::Line,
        delta: egui::vec2(0.0, 4.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Default::default(),
    };
    assert!(!app.run_frame([wheel]).1, "easing requests repaints");
    assert!((0..40).any(|_| app.run_frame([]).1), "and then stops");
    let Span::Range { from, to } = app.graph.controller.view.span else { panic!("not zoomed") };
    assert!((to - from - 14.95 * 0.8f64.powi(4)).abs() < 1e-6);

    app.run_frame([button_event(300.0, true)]);
    app.run_frame([Event::PointerMoved(pos2(200.0, 300.0))]);
    app.run_frame([button_event(200.0, false)]);
    assert!(app.graph.layout().x_axis().range().from > from + 0.5);

    app.run_frame([Event::Key {
        key: egui::Key::M,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Default::default(),
    }]);
    assert_eq!(app.graph.controller.view.mode, Mode::Lines);
    (0..2).for_each(|_| _ = app.run_frame([Event::PointerGone]));
    assert!(app.graph.layout().hover().is_none());
}

#[test]
fn the_widget_reports_clicks_legend_changes_and_selections_once() {
    let mut app = App::new();
    let run_drag = |app: &mut App, from: Point, to: Point, modifiers: egui::Modifiers| {
        let [from, to] = [from, to].map(|point| pos2(point.x, point.y));
        let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        // The pause separates this click from the previous one.
        app.time += 1.0;
        app.run_frame([Event::ModifiersChanged(modifiers)]);
        for event in [Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)] {
            app.run_frame([event]);
        }
        app.run_frame([]);
        let events = app.graph.take_events(&app.profile);
        assert_eq!(app.graph.take_events(&app.profile), []);
        events
    };

    let on_band = Point::new(300.0, 300.0);
    let hit = app.graph.layout().hit_test(&app.profile, on_band).unwrap();
    let name = app.profile.name(hit.centre.unwrap()).to_owned();
    let events = run_drag(&mut app, on_band, on_band, egui::Modifiers::NONE);
    assert_eq!(events, [GraphEvent::BandClicked { name: name.clone(), hit }]);

    let events =
        run_drag(&mut app, on_band, Point::new(450.0, 300.0), egui::Modifiers::CTRL | egui::Modifiers::COMMAND);
    let [from, to] = [300.0, 450.0].map(|x| app.graph.layout().x_axis().x_at(x));
    std::assert_matches!(events[..], [GraphEvent::RangeSelected(range)] if (range.from, range.to) == (from, to));
    assert_eq!(app.graph.controller.view.span, Span::All);

    let mut points = (0..400).map(|y| Point::new(app.graph.layout().plot().right + 50.0, y as f32));
    let on_legend = points.find(|&point| app.graph.layout().legend_entry(point) == Some(&name)).unwrap();
    let events = run_drag(&mut app, on_legend, on_legend, egui::Modifiers::NONE);
    std::assert_matches!(&events[..], [GraphEvent::LegendChanged(visibility)] if !visibility.shows(&name));
}

#[test]
fn the_layout_can_be_borrowed_twice_in_one_expression() {
    let graph = App::new().graph;
    assert!(graph.layout().plot().width() < graph.layout().bounds().width());
}

#[test]
fn the_widget_follows_the_transform_and_clip_of_a_scene() {
    let (mut app, mut fixture) = (App::new(), RenderFixture::new(800, 400));
    app.is_in_scene = true;
    (0..3).for_each(|_| _ = app.run_frame([]));
    // The scene maps (x, y) to (2x + 100, 2y + 40), and ends at (700, 300).
    let (rect, clip) = (Rect::new(100.0, 40.0, 640.0, 320.0), Rect::new(0.0, 0.0, 700.0, 300.0));
    fixture.viewport = fixture.viewport.with_rect(rect).with_clip(clip).with_scale_factor(2.0);
    let image = app.paint(&fixture);
    assert_eq!((app.graph.layout().bounds(), app.graph.layout().scale_factor()), (rect, 2.0));
    assert_eq!(count_differing_pixels(&image, &fixture.draw(&app.profile, &View::new()), 0), 0);

    let pointer = Point::new(400.0, 280.0);
    (0..2).for_each(|_| _ = app.run_frame([Event::PointerMoved(pos2(pointer.x, pointer.y))]));
    let expected = fixture.graph.layout().hit_test(&app.profile, pointer).unwrap();
    assert_eq!(app.graph.layout().hover().map(|hit| hit.sample), Some(expected.sample));
    // This point is inside the widget's untransformed rectangle, but outside the transformed one.
    (0..2).for_each(|_| _ = app.run_frame([Event::PointerMoved(pos2(60.0, 100.0))]));
    assert_eq!(app.graph.controller.view.pointer, None);
}
