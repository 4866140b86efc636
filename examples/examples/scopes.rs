//! Scope guards that time a program's own work, and feed a graph in its window.
//!
//! With an address, as in `scopes 127.0.0.1:8125`, it opens no window and sends the sums to
//! `costgraph udp://127.0.0.1:8125` instead, for ten seconds.

use std::{
    error::Error,
    thread,
    time::{Duration, Instant},
};

use costgraph_core::{Profile, Span, View, scopes::Scopes};
use costgraph_render::{EguiGraph, EguiRenderer};
use eframe::egui;

/// Simulates a server for `duration`. The self time of a request excludes its inner scopes.
fn run_server(scopes: &Scopes, duration: Duration) {
    let start = Instant::now();
    let run_step = |name, milliseconds: f64| {
        let _scope = scopes.enter(name);
        thread::sleep(Duration::from_secs_f64(milliseconds / 1e3));
    };
    while start.elapsed() < duration {
        let load = 1.0 + start.elapsed().as_secs_f64().sin();
        let request = scopes.enter("request");
        thread::sleep(Duration::from_micros(300));
        run_step("parse", 0.5);
        run_step("query", 0.5 + 3.0 * load);
        run_step("render", 1.5);
        drop(request);
        thread::sleep(Duration::from_millis(4));
    }
}

struct App {
    profile: Profile,
    graph: EguiGraph,
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.profile.receive();
        ui.add(self.graph.widget(&self.profile));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let scopes = Scopes::new();
    if let Some(viewer) = std::env::args().nth(1) {
        let _reporter = scopes.send_to(viewer)?;
        run_server(&scopes, Duration::from_secs(10));
        return Ok(());
    }

    let mut profile = Profile::new().with_title("time in each tenth of a second");
    let _reporter = scopes.feed(&mut profile, Duration::from_millis(100));
    thread::spawn(move || run_server(&scopes, Duration::MAX));
    let create_app = |context: &eframe::CreationContext<'_>| {
        let renderer = EguiRenderer::new(context.wgpu_render_state.as_ref().ok_or("eframe is not using wgpu")?);
        let egui = context.egui_ctx.clone();
        profile.feed().on_push(move || egui.request_repaint());
        let graph = EguiGraph::new(&renderer, View::new().with_span(Span::Last(20.0)));
        Ok(Box::new(App { profile, graph }) as Box<dyn eframe::App>)
    };
    Ok(eframe::run_native("scopes", eframe::NativeOptions::default(), Box::new(create_app))?)
}
