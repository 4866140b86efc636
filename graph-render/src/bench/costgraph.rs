//! This library as a contender.

use std::time::Duration;

use costgraph_core::{Mode, Profile, PushError, Style, Viewport, synthetic::Scene};

use super::{Contender, Failure, Script, Step, Stopwatch, Workload};
use crate::{
    FrameStats, Graph, Renderer,
    offscreen::{Canvas, Gpu},
};

/// Statistics summed over several frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// The number of frames.
    pub frames: u32,
    /// The samples that were in view.
    pub samples: u64,
    /// The uploads and draws.
    pub counters: FrameStats,
}

/// The public API with its defaults: anti-aliasing, axes, legend and labels.
#[derive(Debug)]
pub struct Costgraph {
    renderer: Renderer,
    graph: Graph,
    style: Style,
    /// The samples appended so far, in a workload that appends.
    live_profile: Option<Profile>,
    totals: Totals,
}

impl Costgraph {
    /// Creates a contender that draws on a [`Canvas::PLAIN`].
    pub fn new(gpu: &Gpu) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, Canvas::PLAIN);
        Self { renderer, graph: Graph::new(), style: Style::default(), live_profile: None, totals: Default::default() }
    }

    /// Draws with every pipeline once, since drivers compile shaders when they are first used.
    pub fn warm_up(&mut self, gpu: &Gpu, canvas: &Canvas) -> Result<(), Failure> {
        let size = [canvas.view().texture().width(), canvas.view().texture().height()];
        // Lines have a pipeline for each range of samples in a column.
        for sample_count in [8, 750, 1500, 9000] {
            let profile = Scene::new(3, sample_count).profile()?;
            for mode in [Mode::Stacked, Mode::Lines] {
                let script = Script { profile: &profile, workload: Workload::Hover, mode, size };
                Stopwatch::new(script, self, Duration::ZERO).run(gpu, canvas)?;
            }
        }
        self.take_totals();
        Ok(())
    }

    /// Returns the totals since the previous call, excluding the frames that start a run.
    pub fn take_totals(&mut self) -> Totals {
        std::mem::take(&mut self.totals)
    }
}

/// Appends samples of `source` until `profile` has `sample_count`, interning each centre when it first appears.
fn append_samples(profile: &mut Profile, source: &Profile, sample_count: usize) -> Result<(), PushError> {
    for sample in source.samples(profile.len()..sample_count) {
        let centre_count = sample.iter().map(|(centre, _)| centre.index() + 1).max().unwrap_or(0);
        for centre in source.centres().take(centre_count).skip(profile.centre_count()) {
            profile.intern(source.name(centre))?;
        }
        profile.push_ids(sample.x, sample.iter())?;
    }
    Ok(())
}

impl Contender for Costgraph {
    fn set_up(&mut self, script: &Script<'_>, step: &Step) -> Result<(), Failure> {
        if step.is_run_start {
            (self.graph, self.style) = (Graph::new(), Style::default());
            self.live_profile = (step.sample_count < script.profile.len()).then(Profile::new);
            if let Some(profile) = &mut self.live_profile {
                profile.meta = script.profile.meta.clone();
                append_samples(profile, script.profile, step.sample_count)?;
            }
        }
        Ok(())
    }

    fn frame(
        &mut self,
        canvas: &Canvas,
        script: &Script<'_>,
        step: &Step,
    ) -> Result<Vec<wgpu::CommandBuffer>, Failure> {
        if let Some(profile) = &mut self.live_profile {
            append_samples(profile, script.profile, step.sample_count)?;
        }
        let profile = self.live_profile.as_ref().unwrap_or(script.profile);
        self.graph.prepare(
            &mut self.renderer,
            profile,
            &step.view,
            &self.style,
            Viewport::new(script.size[0], script.size[1]),
        )?;
        let commands = canvas.record(self.style.theme.background, |pass| self.graph.render(&self.renderer, pass));
        let counters = self.renderer.end_frame();
        if !step.is_run_start {
            self.totals.frames += 1;
            self.totals.samples += profile.range(step.x.0, step.x.1).len() as u64;
            self.totals.counters += counters;
        }
        Ok(vec![commands])
    }
}
