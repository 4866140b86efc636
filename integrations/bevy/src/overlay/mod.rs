//! The diagnostics overlay.

mod diagnostics;
mod frame_time;

use std::time::Duration;

use bevy::{diagnostic::DiagnosticPath, prelude::*, render::diagnostic::RenderDiagnosticsPlugin};
use costgraph_render::{Legend, Order, Profile, Retention, Span, Style, Theme, Unit, View};
pub use diagnostics::DiagnosticGraph;
pub use frame_time::FrameTimeGraph;

use crate::{GraphNode, GraphPlugin, node};

const PANEL_WIDTH: Val = Val::Px(480.0);
const PANEL_HEIGHT: Val = Val::Px(200.0);
/// Has room for a legend of all default schedules.
const FRAME_TIME_PANEL_HEIGHT: Val = Val::Px(240.0);
const PANEL_GAP: Val = Val::Px(8.0);
/// How many screens of history are kept for panning back.
const RETAINED_SPANS: f64 = 12.0;

/// Marks the root node of the overlay. Change its `Node` to move it, or its `Visibility` to hide it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Overlay;

/// Adds a graph of the frame time, stacked by schedule, over the app's UI. Add it after `DefaultPlugins`.
#[derive(Clone, Debug)]
pub struct OverlayPlugin {
    budget: Duration,
    span: Duration,
    update_interval: Duration,
    panels: Vec<(String, DiagnosticGraph)>,
}

impl Default for OverlayPlugin {
    fn default() -> Self {
        Self {
            budget: Duration::from_secs(1) / 60,
            span: Duration::from_secs(10),
            update_interval: Duration::from_millis(100),
            panels: Vec::new(),
        }
    }
}

impl OverlayPlugin {
    /// Sets the frame time at which the budget line is drawn. The default is 1/60 s.
    pub fn with_budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Sets the length of the time axis. The default is 10 s.
    pub fn with_span(self, span: Duration) -> Self {
        Self { span, ..self }
    }

    /// Sets [`GraphNode::min_update_interval`] of each panel. The default is 100 ms. Every frame is
    /// recorded regardless.
    pub fn with_update_interval(self, update_interval: Duration) -> Self {
        Self { update_interval, ..self }
    }

    /// Adds a panel that stacks the diagnostics at `paths`. See [`DiagnosticGraph::new`].
    pub fn with_diagnostics(
        mut self,
        title: impl Into<String>,
        paths: impl IntoIterator<Item = DiagnosticPath>,
    ) -> Self {
        self.panels.push((title.into(), DiagnosticGraph::new(paths)));
        self
    }

    /// Adds a panel that stacks the time of each render pass, and Bevy's [`RenderDiagnosticsPlugin`].
    pub fn with_render_passes(mut self) -> Self {
        self.panels.push(("Render passes".into(), DiagnosticGraph::from_render_passes()));
        self
    }

    fn create_panel(&self, profile: Profile, view: View, height: Val) -> impl Bundle {
        let span = self.span.as_secs_f64();
        let profile = profile.with_retention(Retention::Span(span * RETAINED_SPANS));
        // A backdrop is cheaper to draw than a `BackgroundColor`, whose shader supports rounded borders.
        let style = Style {
            backdrop: Theme::DARK.background,
            font_size: 11.0,
            legend: Legend::Right,
            live_mark: false,
            ..default()
        };
        let mut graph = GraphNode::new(profile, view.with_span(Span::Last(span))).with_style(style);
        // Space and the arrow keys belong to the game.
        (graph.accepts_keys, graph.min_update_interval) = (false, self.update_interval);
        let node = Node { width: PANEL_WIDTH, height, max_width: percent(100), ..default() };
        (graph, node)
    }

    fn spawn_panels(&self, commands: &mut Commands) {
        let root_node = Node {
            width: percent(100),
            height: percent(100),
            position_type: PositionType::Absolute,
            flex_direction: FlexDirection::Column,
            flex_wrap: FlexWrap::Wrap,
            align_content: AlignContent::Start,
            padding: UiRect::all(PANEL_GAP),
            row_gap: PANEL_GAP,
            column_gap: PANEL_GAP,
            ..default()
        };
        commands.spawn((Overlay, root_node, GlobalZIndex(i32::MAX), Pickable::IGNORE)).with_children(|root| {
            let budget = self.budget.as_secs_f64();
            let profile = Profile::new().with_title("Frame time").with_units(Unit::Seconds, Unit::Seconds);
            // The budget line stays in view however short the frames are.
            let view = View { order: Order::Appearance, min_top: Some(budget), ..default() };
            root.spawn((
                FrameTimeGraph,
                self.create_panel(profile.with_limit("budget", budget), view, FRAME_TIME_PANEL_HEIGHT),
            ));
            for (title, diagnostics) in &self.panels {
                root.spawn((
                    diagnostics.clone(),
                    self.create_panel(Profile::new().with_title(title), View::new(), PANEL_HEIGHT),
                ));
            }
        });
    }
}

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        let has_render_passes = self.panels.iter().any(|(_, graph)| graph.shows_render_passes());
        if has_render_passes && !app.is_plugin_added::<RenderDiagnosticsPlugin>() {
            app.add_plugins(RenderDiagnosticsPlugin);
        }
        let settings = self.clone();
        app.add_plugins(GraphPlugin)
            .add_systems(PreStartup, move |mut commands: Commands| settings.spawn_panels(&mut commands))
            .add_systems(Last, diagnostics::record_diagnostics.before(node::update_nodes));
    }

    /// Runs after every plugin has added its schedules.
    fn finish(&self, app: &mut App) {
        frame_time::instrument_schedules(app);
    }
}
