//! A graph that is redrawn only when its image would change.

use costgraph_core::{Generation, Interval, Profile, Style, View};
use costgraph_render::{EguiGraph, EguiRenderer};
use egui::Ui;

use crate::window::widgets::graph_mark::RetainedImage;

/// The state of a growing source, as the graph's title names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    Live,
    Idle,
    Paused,
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Idle => "idle",
            Self::Paused => "paused",
        }
    }
}

/// A graph, and its state on the canvas.
pub struct Plot {
    pub graph: EguiGraph,
    /// The number of samples in view, if the graph was drawn in this frame.
    pub samples_drawn: Option<usize>,
    image: RetainedImage,
    /// The generation of the profile, if samples were appended to it while it was shown.
    grown_generation: Option<Generation>,
}

impl Plot {
    pub fn new(renderer: &EguiRenderer, view: View, style: Style) -> Self {
        let mut graph = EguiGraph::new(renderer, view);
        graph.style = style;
        Self { graph, samples_drawn: None, image: RetainedImage::default(), grown_generation: None }
    }

    /// Returns `None` if the source has never grown, or has ended.
    pub fn activity(&self) -> Option<Activity> {
        self.grown_generation.filter(|_| self.graph.style.live_mark)?;
        Some(match (self.graph.controller.view.span.follows(), self.graph.layout().is_live()) {
            (false, _) => Activity::Paused,
            (true, true) => Activity::Live,
            (true, false) => Activity::Idle,
        })
    }

    /// The view with the exact ranges on screen. The layout of a graph that was not shown in this frame is out
    /// of date, so its view is unchanged.
    pub fn freeze_view(&self) -> View {
        let view = &self.graph.controller.view;
        if self.image.is_shown() { self.graph.layout().freeze(view) } else { view.clone() }
    }

    pub fn begin_frame(&mut self) {
        self.image.begin_frame();
        self.samples_drawn = None;
    }

    /// Fills `ui`.
    pub fn show(&mut self, ui: &mut Ui, profile: &Profile) {
        let Some((mut ui, needs_drawing)) = self.image.begin_paint(ui, |ui| self.graph.is_up_to_date(ui, profile))
        else {
            return;
        };
        if !needs_drawing {
            self.graph.allocate(&mut ui, profile);
            return;
        }
        ui.add(self.graph.widget(profile));
        self.grown_generation = Some(profile.generation())
            .filter(|&generation| self.graph.layout().is_live() || self.grown_generation == Some(generation));
        let Interval { from, to } = self.graph.layout().x_axis().range();
        self.samples_drawn = Some(profile.range(from, to).len());
    }

    /// Schedules the next frame. A linked graph that was drawn later in this frame may have moved this one.
    pub fn end_frame(&self, ctx: &egui::Context) {
        if let Some(delay) = self.graph.layout().next_frame().filter(|_| self.image.is_shown()) {
            ctx.request_repaint_after(delay);
        }
    }
}
