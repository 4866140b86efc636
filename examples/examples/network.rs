//! A network monitor in local time: received above zero, sent below, outages as gaps, and latency
//! on a second axis.

use std::{
    thread,
    time::{Duration, SystemTime},
};

use costgraph_render::{EguiGraph, EguiRenderer, Feed, Profile, PushError, Retention, Span, TimeZone, Unit, View};
use eframe::egui;

/// The seconds between polls, and the seconds in view.
const POLL_INTERVAL: f64 = 1.0;
const VISIBLE_SPAN: f64 = 300.0;

struct RouterStatus {
    /// The name of each interface, and the bytes per second that it received and sent.
    interfaces: [(&'static str, f64, f64); 2],
    latency_ms: f64,
}

/// Simulates a router that is unreachable for 20 seconds in every 130. Replace it with a real query.
fn poll_router(time: f64) -> Option<RouterStatus> {
    let wave = |period: f64| (time / period).sin().abs();
    let download = 9e6 * wave(23.0).powi(4);
    let ethernet = ("ethernet", 2e6 + download + 1e6 * wave(4.3), 1e6 + 3e6 * wave(31.0));
    let wifi = ("wifi", 1e6 + 3e6 * wave(11.0), 5e5 + 1e6 * wave(6.1));
    let latency_ms = 12.0 + download / 2e5 + 3.0 * wave(3.7);
    (time % 130.0 >= 20.0).then_some(RouterStatus { interfaces: [ethernet, wifi], latency_ms })
}

/// Pushes the status at `time`. A failed poll pushes nothing, which the profile draws as a gap.
fn record_status(feed: &Feed, time: f64) -> Result<(), PushError> {
    let Some(status) = poll_router(time) else { return Ok(()) };
    let rates = (status.interfaces.iter())
        .flat_map(|&(name, received, sent)| [(format!("{name} received"), received), (format!("{name} sent"), -sent)]);
    feed.push(time, rates)?;
    feed.push_line("latency", time, status.latency_ms)
}

fn get_unix_time() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

fn main() -> anyhow::Result<()> {
    let mut profile = Profile::new()
        .with_title("network")
        .with_units(Unit::UnixTime, Unit::BytesPerSecond)
        .with_secondary_axis(Unit::Milliseconds, ["latency"])
        .with_max_interval(3.0 * POLL_INTERVAL)
        .with_retention(Retention::Span(24.0 * 3600.0));

    // Start with some history, so that there is an outage to see.
    let (feed, now) = (profile.feed(), get_unix_time());
    (1..=VISIBLE_SPAN as u32).rev().try_for_each(|age| record_status(&feed, now - f64::from(age)))?;

    let create_app = |context: &eframe::CreationContext<'_>| {
        let renderer = EguiRenderer::new(context.wgpu_render_state.as_ref().ok_or("eframe must draw with wgpu")?);
        let mut graph = EguiGraph::new(&renderer, View::new().with_span(Span::Last(VISIBLE_SPAN)));
        graph.style.time_zone = TimeZone::system();
        graph.style.y_axis.title = "received / sent".into();
        graph.style.secondary_axis.title = "latency".into();

        let egui = context.egui_ctx.clone();
        feed.on_push(move || egui.request_repaint());
        thread::spawn(move || {
            while record_status(&feed, get_unix_time()).inspect_err(|error| eprintln!("{error}")).is_ok() {
                thread::sleep(Duration::from_secs_f64(POLL_INTERVAL));
            }
        });
        Ok(Box::new(Monitor { profile, graph }) as Box<dyn eframe::App>)
    };
    Ok(eframe::run_native("network", eframe::NativeOptions::default(), Box::new(create_app))?)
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
