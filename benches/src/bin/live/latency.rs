//! The time from a program's write to a finished frame.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use costgraph_core::{Style, View, Viewport, live::Source, synthetic::Scene};
use costgraph_render::{
    Graph, Renderer,
    offscreen::{Canvas, Gpu},
};

use crate::heap_file::{HeapFile, wait_for_samples};

const BACKLOG_SAMPLE_COUNT: usize = 2000;
const TIMED_SAMPLE_COUNT: usize = 150;

/// Not a multiple of the follower's polling interval, so that writes fall at every phase of it.
const WRITE_INTERVAL: Duration = Duration::from_micros(53_700);

pub fn measure_latency() -> anyhow::Result<()> {
    let gpu = Gpu::new()?;
    for (route, is_relayed) in [("file", false), ("file and relay", true)] {
        let mut delays = measure_delays(&gpu, is_relayed)?;
        delays.sort();
        let [median, p95, worst] =
            [TIMED_SAMPLE_COUNT / 2, TIMED_SAMPLE_COUNT * 95 / 100, TIMED_SAMPLE_COUNT - 1].map(|rank| delays[rank]);
        println!("write to frame, by {route}: median {median:.1?}, 95% within {p95:.1?}, worst {worst:.1?}");
    }
    Ok(())
}

fn measure_delays(gpu: &Gpu, is_relayed: bool) -> anyhow::Result<Vec<Duration>> {
    let mut file = HeapFile::new(Scene::new(30, BACKLOG_SAMPLE_COUNT + TIMED_SAMPLE_COUNT))?;
    file.grow_to(BACKLOG_SAMPLE_COUNT)?;
    let relay = is_relayed.then(|| file.serve()).transpose()?;
    let (wake, woken) = mpsc::channel();
    let address = relay.as_ref().map_or(file.address(), |(address, _)| address.clone());
    let source = Source::open(address, move || _ = wake.send(()));
    wait_for_samples(&source, BACKLOG_SAMPLE_COUNT)?;

    let canvas = Canvas::new(gpu, [1280, 720], Canvas::PLAIN)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN);
    let (mut graph, view, style) = (Graph::new(), View::new(), Style::default());
    let mut frame = || -> anyhow::Result<usize> {
        let shared = source.lock();
        graph.prepare(&mut renderer, &shared.document.profile, &view, &style, Viewport::new(1280, 720))?;
        let len = shared.document.profile.len();
        drop(shared);
        gpu.queue.submit([canvas.record(style.theme.background, |pass| graph.render(&renderer, pass))]);
        renderer.end_frame();
        gpu.wait()?;
        Ok(len)
    };
    frame()?;

    let program = thread::Builder::new().name("profile writer".into()).spawn(move || {
        let write = |len| {
            thread::sleep(WRITE_INTERVAL);
            let now = Instant::now();
            file.grow_to(BACKLOG_SAMPLE_COUNT + len).map(|()| now)
        };
        ((1..=TIMED_SAMPLE_COUNT).map(write).collect::<anyhow::Result<Vec<_>>>(), file)
    })?;
    let mut frame_times = Vec::new();
    while frame_times.len() < TIMED_SAMPLE_COUNT {
        woken.recv_timeout(Duration::from_secs(10))?;
        woken.try_iter().for_each(drop);
        let len = frame()?;
        frame_times.resize(len - BACKLOG_SAMPLE_COUNT, Instant::now());
    }
    let written = program.join().map_err(|_| anyhow::anyhow!("the writer panicked"))?.0?;
    Ok(frame_times.into_iter().zip(written).map(|(frame_times, written)| frame_times - written).collect())
}
