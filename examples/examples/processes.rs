//! The resident memory of every process on this machine. Each process is a series of readings.
//! Retention drops the names of those that have exited, so the monitor can run for weeks.

use std::{collections::HashSet, thread, time::Duration};

use costgraph_render::{EguiGraph, EguiRenderer, Feed, Profile, Retention, Span, Unit, View};
use eframe::egui;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Pushes a reading for each running process, and ends the series of each one that has exited.
fn poll_processes(feed: &Feed) -> anyhow::Result<()> {
    let (mut system, mut previous_names) = (System::new()?, HashSet::new());
    let refresh_kind = ProcessRefreshKind::nothing().with_memory().without_tasks();
    loop {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, refresh_kind);
        let (time, mut names) = (feed.now(), HashSet::new());
        for (pid, process) in system.processes().iter().filter(|(_, process)| process.memory() > 0) {
            let name = format!("{} ({pid})", process.name().display());
            feed.push_reading(&name, time, process.memory() as f64)?;
            names.insert(name);
        }
        previous_names.difference(&names).for_each(|name| feed.end_series(name));
        previous_names = names;
        thread::sleep(POLL_INTERVAL);
    }
}

struct Monitor {
    profile: Profile,
    graph: EguiGraph,
}

impl eframe::App for Monitor {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.profile.receive();
        ui.add(self.graph.widget(&self.profile));
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        self.graph.style.theme.background.to_array().map(|channel| f32::from(channel) / 255.0)
    }
}

fn main() -> eframe::Result {
    let mut profile = Profile::new()
        .with_title("resident memory")
        .with_units(Unit::Seconds, Unit::Bytes)
        .with_retention(Retention::Span(600.0));
    let create_app = |context: &eframe::CreationContext<'_>| {
        let renderer = EguiRenderer::new(context.wgpu_render_state.as_ref().ok_or("eframe must draw with wgpu")?);
        let graph = EguiGraph::new(&renderer, View::new().with_span(Span::Last(60.0)));
        let (feed, egui) = (profile.feed(), context.egui_ctx.clone());
        feed.on_push(move || egui.request_repaint());
        thread::spawn(move || poll_processes(&feed).inspect_err(|error| eprintln!("{error}")));
        Ok(Box::new(Monitor { profile, graph }) as Box<dyn eframe::App>)
    };
    eframe::run_native("processes", eframe::NativeOptions::default(), Box::new(create_app))
}
