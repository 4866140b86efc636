//! A live graph over time in an egui app, with a flame graph of the range that is in view or selected.

use std::time::Duration;

use costgraph_render::{
    EguiFlameGraph, EguiGraph, EguiRenderer, Profile, PushError, Span, Unit, View,
    flame::{FlameFocus, FlameProfile},
};
use eframe::egui;

const STACKS: [&[&str]; 6] = [
    &["main", "serve", "parse"],
    &["main", "serve", "parse", "allocate"],
    &["main", "serve", "query", "scan"],
    &["main", "serve", "query", "sort"],
    &["main", "serve", "render", "allocate"],
    &["collector", "sweep"],
];
const SAMPLE_INTERVAL: f64 = 0.05;
const HISTORY_SECONDS: f64 = 120.0;

struct App {
    profile: Profile,
    stacks: FlameProfile,
    graph: EguiGraph,
    flame_graph: EguiFlameGraph,
    focus: FlameFocus,
}

impl App {
    /// Pushes simulated costs: each stack to the flame graph, and its innermost function to the graph.
    fn push_sample(&mut self, time: f64) -> Result<(), PushError> {
        let costs =
            STACKS.iter().zip(1..).map(|(stack, rank)| (stack, 4.0 + 3.0 * (0.2 * time * f64::from(rank)).sin()));
        costs.clone().try_for_each(|(stack, cost)| self.stacks.push(time, *stack, cost))?;
        self.stacks.drop_before(time - HISTORY_SECONDS);
        self.profile.push(time, costs.map(|(stack, cost)| (stack[stack.len() - 1], cost)))
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let now = ui.input(|input| input.time);
        if self.profile.last().is_none_or(|last| now >= last.x + SAMPLE_INTERVAL) {
            self.push_sample(now).expect("the costs are finite");
        }
        ui.ctx().request_repaint_after(Duration::from_secs_f64(SAMPLE_INTERVAL));

        egui::Panel::bottom("flame graph").exact_size(190.0).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.focus, FlameFocus::TopDown, "Top-down");
                ui.selectable_value(&mut self.focus, FlameFocus::Inverted, "Inverted");
            });
            let view = &mut self.graph.controller.view;
            let tree = self.stacks.build_tree(view.selection.map_or(view.span, Span::from), &self.focus);
            ui.add(self.flame_graph.widget(&tree));
            view.highlight = self.flame_graph.layout().hover().map(|frame| frame.name().into());
        });
        ui.add(self.graph.widget(&self.profile));
        let band = self.graph.layout().hover().and_then(|hit| hit.centre);
        self.flame_graph.controller.view.highlight = band.map(|centre| self.profile.name(centre).into());
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        self.graph.style.theme.background.to_array().map(|channel| f32::from(channel) / 255.0)
    }
}

fn main() -> eframe::Result {
    eframe::run_native(
        "costgraph flame graph",
        eframe::NativeOptions::default(),
        Box::new(|creation| {
            let renderer = EguiRenderer::new(creation.wgpu_render_state.as_ref().ok_or("eframe must draw with wgpu")?);
            let mut profile = Profile::new().with_title("CPU time").with_units(Unit::Seconds, Unit::Milliseconds);
            profile.set_retention(costgraph_render::Retention::Span(HISTORY_SECONDS));
            let graph = EguiGraph::new(&renderer, View::new().with_span(Span::Last(10.0)));
            let mut flame_graph = EguiFlameGraph::new(&renderer);
            // A clone of the style shares its colours.
            flame_graph.style = graph.style.clone();
            let stacks = FlameProfile::new().with_unit(Unit::Milliseconds);
            Ok(Box::new(App { profile, stacks, graph, flame_graph, focus: FlameFocus::TopDown }))
        }),
    )
}
