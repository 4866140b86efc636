//! The graph component, and its position in its camera's render target.

use std::{sync::Arc, time::Duration};

use bevy::{
    ecs::query::QueryData,
    math::Affine2,
    picking::pointer::PointerId,
    prelude::*,
    render::sync_world::RenderEntity,
    ui::{CalculatedClip, ComputedStackIndex, ComputedUiRenderTargetInfo},
};
use costgraph_render::{self as costgraph, Controller, FrameStats, Graph, Layout, Profile, Style, View, Viewport};

/// A UI node that shows a graph in its content box. It has no intrinsic size, so give its [`Node`] one.
#[derive(Component, Debug)]
#[require(Node, Pickable)]
pub struct GraphNode {
    /// The data. Samples from its feeds are received once a frame.
    pub profile: Profile,
    /// Holds the view and applies input to it.
    pub controller: Controller,
    /// The style. Its backdrop is transparent by default, so the node's `BackgroundColor` shows.
    pub style: Style,
    /// Whether key presses go to the graph while it is hovered and no other node has the input focus.
    pub accepts_keys: bool,
    /// The shortest interval between layout updates. Frames in between repeat the last picture. A change
    /// of position or size, or a pointer over the graph, is shown at once. Zero by default.
    pub min_update_interval: Duration,
    /// The render world holds a clone from extraction until the next extraction.
    pub(crate) graph: Arc<Graph>,
    /// `None` while nothing of the node is visible.
    pub(crate) placement: Option<Placement>,
    /// The pointer that hovers over or drags the graph.
    pub(crate) pointer_id: Option<PointerId>,
    /// The real time of the last layout update.
    pub(crate) update_time: Duration,
}

/// Where a graph is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The camera's entity in the render world.
    pub camera: Entity,
    /// In physical pixels of the camera's whole render target.
    pub viewport: Viewport,
    /// Converts pointer positions to physical pixels. Unlike the viewport's, it excludes UI scaling.
    pub target_scale_factor: f32,
    pub stack_index: u32,
}

impl GraphNode {
    /// Creates a graph of `profile`, with `view` as its initial view and the target of a reset.
    pub fn new(profile: Profile, view: View) -> Self {
        Self {
            profile,
            controller: Controller::new(view),
            style: Style::default(),
            accepts_keys: true,
            min_update_interval: Duration::ZERO,
            graph: Arc::default(),
            placement: None,
            pointer_id: None,
            update_time: Duration::ZERO,
        }
    }

    /// Sets the style.
    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// The layout of the last update, in physical pixels of the camera's render target.
    pub fn layout(&self) -> &Layout {
        self.graph.layout()
    }

    /// The statistics of the last update.
    pub fn counters(&self) -> FrameStats {
        self.graph.counters()
    }

    /// Whether the picture that was last prepared for `viewport` must be replaced at time `now`.
    pub(crate) fn is_update_due(&mut self, viewport: Viewport, now: Duration) -> bool {
        let is_throttled = self.pointer_id.is_none() && now.saturating_sub(self.update_time) < self.min_update_interval;
        let view = self.controller.advance(now.as_secs_f64());
        !is_throttled && !self.graph.layout().is_up_to_date(&self.profile, view, &self.style, viewport)
    }
}

impl Default for GraphNode {
    fn default() -> Self {
        Self::new(Profile::new(), View::new())
    }
}

/// What Bevy's layout has computed for a node. Lengths are in physical pixels of the camera's viewport.
#[derive(QueryData)]
pub(crate) struct NodeGeometry {
    node: &'static ComputedNode,
    transform: &'static UiGlobalTransform,
    clip: Option<&'static CalculatedClip>,
    stack_index: &'static ComputedStackIndex,
    visibility: &'static InheritedVisibility,
    camera: &'static ComputedUiTargetCamera,
    target: &'static ComputedUiRenderTargetInfo,
}

/// Receives samples from feeds, also for hidden graphs, and computes each graph's placement.
pub(crate) fn update_nodes(mut nodes: Query<(&mut GraphNode, NodeGeometry)>, cameras: Query<(&Camera, &RenderEntity)>) {
    for (mut node, geometry) in &mut nodes {
        let node = node.bypass_change_detection();
        node.profile.receive();
        node.placement = compute_placement(&geometry, &cameras);
    }
}

fn compute_placement(geometry: &NodeGeometryItem, cameras: &Query<(&Camera, &RenderEntity)>) -> Option<Placement> {
    let (camera, render_camera) = cameras.get(geometry.camera.get()?).ok()?;
    if !geometry.visibility.get() || !camera.is_active {
        return None;
    }
    let camera_rect = camera.physical_viewport_rect()?.as_rect();
    let to_target = Affine2::from_translation(camera_rect.min);
    let transform = to_target * geometry.transform.affine();

    // Graphs are axis-aligned, so only the translation and scale of `transform` apply.
    let scale = Vec2::new(transform.matrix2.x_axis.length(), transform.matrix2.y_axis.length());
    let content = geometry.node.content_box();
    let rect =
        Rect::from_center_size(transform.transform_point2(content.center()), content.size().max(Vec2::ZERO) * scale);
    let clip_rects = geometry.clip.map_or(Some(&[][..]), CalculatedClip::rects)?;
    let clip = (clip_rects.iter())
        .map(|clip| compute_bounds(to_target * clip.world_to_clip_local.inverse(), clip.rect))
        .fold(camera_rect, |clip, other| clip.intersect(other));

    let target_size = camera.physical_target_size()?;
    let viewport = Viewport::new(target_size.x, target_size.y)
        .with_rect(convert_rect(rect))
        .with_clip(convert_rect(clip))
        .with_scale_factor(geometry.target.scale_factor() * scale.min_element());
    (!viewport.visible().is_empty()).then_some(Placement {
        camera: render_camera.id(),
        viewport,
        target_scale_factor: camera.target_scaling_factor()?,
        stack_index: geometry.stack_index.0,
    })
}

/// Returns the bounding box of `rect` after `transform`.
fn compute_bounds(transform: Affine2, rect: Rect) -> Rect {
    // An axis that is not clipped has infinite bounds, and 0 times infinity is NaN.
    const MAX_COORDINATE: Vec2 = Vec2::splat(1e9);
    let (min, max) = (rect.min.max(-MAX_COORDINATE), rect.max.min(MAX_COORDINATE));
    [min, Vec2::new(max.x, min.y), Vec2::new(min.x, max.y), max]
        .into_iter()
        .fold(Rect::EMPTY, |bounds, corner| bounds.union_point(transform.transform_point2(corner)))
}

fn convert_rect(Rect { min, max }: Rect) -> costgraph::Rect {
    costgraph::Rect { left: min.x, top: min.y, right: max.x, bottom: max.y }
}
