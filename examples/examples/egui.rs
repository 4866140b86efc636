//! A live, interactive graph in an egui app.

use costgraph_examples::feed_from_thread;
use costgraph_render::{EguiGraph, EguiRenderer, Mode, Profile, Span, Unit, View};
use eframe::egui;

struct App {
    profile: Profile,
    graph: EguiGraph,
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.profile.receive();
        egui::Panel::top("modes").show(ui, |ui| {
            ui.horizontal(|ui| {
                for (mode, name) in [(Mode::Stacked, "Stacked"), (Mode::Lines, "Lines"), (Mode::Percent, "Percent")] {
                    ui.selectable_value(&mut self.graph.controller.view.mode, mode, name);
                }
            });
        });
        ui.add(self.graph.widget(&self.profile));
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        self.graph.style.theme.background.to_array().map(|channel| f32::from(channel) / 255.0)
    }
}

fn main() -> eframe::Result {
    eframe::run_native(
        "costgraph in egui",
        eframe::NativeOptions::default(),
        Box::new(|creation| {
            let renderer = EguiRenderer::new(creation.wgpu_render_state.as_ref().ok_or("eframe must draw with wgpu")?);
            let mut profile = Profile::new().with_title("heap").with_units(Unit::Seconds, Unit::Bytes);
            let (feed, context) = (profile.feed(), creation.egui_ctx.clone());
            feed.on_push(move || context.request_repaint());
            feed_from_thread(feed, 0);
            Ok(Box::new(App { profile, graph: EguiGraph::new(&renderer, View::new().with_span(Span::Last(20.0))) }))
        }),
    )
}
