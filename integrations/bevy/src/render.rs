//! Draws graphs as items of Bevy's UI pass.
//!
//! Graphs are prepared during extraction, when both worlds are available, so no profile is copied. The
//! UI pass has one sample and runs after tone mapping, so only its colour format differs between cameras.

use std::sync::Arc;

use bevy::{
    ecs::entity::EntityHashMap,
    math::FloatOrd,
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, MainWorld, Render, RenderSystems,
        camera::CameraMainPassTextureFormats,
        render_phase::{
            Draw, DrawError, DrawFunctions, PhaseItemExtraIndex, TrackedRenderPass, ViewSortedRenderPhases,
        },
        render_resource::{CachedRenderPipelineId, TextureFormat},
        renderer::{RenderDevice, RenderQueue},
        view::ExtractedView,
    },
    ui_render::{RenderUiSystems, TransparentUi, UiCameraView, stack_z_offsets},
    window::RequestRedraw,
};
use costgraph_render::{Graph, Renderer, Target};

use crate::node::{GraphNode, Placement};

/// Bevy recreates this resource after a device loss, and graphs then rebuild their caches.
#[derive(Resource, Default)]
struct ExtractedGraphs {
    renderers: HashMap<TextureFormat, Renderer>,
    /// The visible graphs, by their entity in the main world.
    graphs: EntityHashMap<ExtractedGraph>,
}

struct ExtractedGraph {
    graph: Arc<Graph>,
    placement: Placement,
    format: TextureFormat,
}

pub(crate) fn register(render_app: &mut SubApp) {
    render_app
        .init_resource::<ExtractedGraphs>()
        .init_gpu_resource::<ExtractedGraphs>()
        .init_resource::<DrawFunctions<TransparentUi>>()
        .add_systems(ExtractSchedule, prepare_graphs.after(RenderUiSystems::ExtractCameraViews))
        .add_systems(Render, queue_graphs.in_set(RenderSystems::Queue));
    render_app.world().resource::<DrawFunctions<TransparentUi>>().write().add(DrawGraph);
}

fn prepare_graphs(
    mut main_world: ResMut<MainWorld>,
    mut nodes: Local<Option<QueryState<(Entity, &'static mut GraphNode)>>>,
    extracted: ResMut<ExtractedGraphs>,
    formats: Res<CameraMainPassTextureFormats>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let ExtractedGraphs { renderers, graphs } = extracted.into_inner();
    let nodes = nodes.get_or_insert_with(|| main_world.query());
    let now = main_world.resource::<Time<Real>>().elapsed();
    let get_target = |node: &GraphNode| node.placement.and_then(|at| Some((at, *formats.get(&at.camera)?)));

    let (mut visible_count, mut is_due, mut needs_redraw) = (0, false, false);
    for (entity, mut node) in nodes.iter_mut(&mut main_world) {
        let Some((placement, format)) = get_target(&node) else { continue };
        visible_count += 1;
        is_due |= graphs.get(&entity).is_none_or(|last| (last.placement, last.format) != (placement, format))
            || node.bypass_change_detection().is_update_due(placement.viewport, now);
    }
    // `end_frame` may evict the glyphs of a graph that is not prepared after it, so prepare all or none.
    let is_due = is_due || visible_count != graphs.len();
    if is_due {
        graphs.clear();
        renderers.values_mut().for_each(|renderer| _ = renderer.end_frame());
    }
    for (entity, mut node) in nodes.iter_mut(&mut main_world) {
        let Some((placement, format)) = get_target(&node) else { continue };
        let GraphNode { profile, controller, style, graph, update_time, .. } = node.bypass_change_detection();
        if is_due {
            let renderer = (renderers.entry(format))
                .or_insert_with(|| Renderer::new(device.wgpu_device(), &queue, Target::new(format)));
            let unique_graph = Arc::get_mut(graph).expect("the only clone was in `graphs`, which was cleared");
            let view = controller.advance(now.as_secs_f64());
            if let Err(error) = unique_graph.prepare(renderer, profile, view, style, placement.viewport) {
                error_once!("cannot draw the graph of entity {entity}: {error}");
            }
            *update_time = now;
            graphs.insert(entity, ExtractedGraph { graph: graph.clone(), placement, format });
        }
        needs_redraw |= !graph.layout().is_up_to_date(profile, &controller.view, style, placement.viewport);
    }
    // An app that updates only on input would otherwise stop in the middle of an animation.
    if needs_redraw && let Some(mut requests) = main_world.get_resource_mut::<Messages<RequestRedraw>>() {
        requests.write(RequestRedraw);
    }
}

fn queue_graphs(
    extracted: Res<ExtractedGraphs>,
    mut phases: ResMut<ViewSortedRenderPhases<TransparentUi>>,
    draw_functions: Res<DrawFunctions<TransparentUi>>,
    cameras: Query<&UiCameraView>,
    views: Query<&ExtractedView>,
) {
    let draw_function = draw_functions.read().id::<DrawGraph>();
    for (&entity, ExtractedGraph { placement, .. }) in &extracted.graphs {
        let view = cameras.get(placement.camera).and_then(|ui_view| views.get(ui_view.0));
        let Some(phase) = view.ok().and_then(|view| phases.get_mut(&view.retained_view_entity)) else { continue };
        phase.add_transient(TransparentUi {
            sort_key: FloatOrd(placement.stack_index as f32 + stack_z_offsets::MATERIAL),
            entity: (Entity::PLACEHOLDER, entity.into()),
            // A graph sets its own pipelines.
            pipeline: CachedRenderPipelineId::INVALID,
            draw_function,
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        });
    }
}

struct DrawGraph;

impl Draw<TransparentUi> for DrawGraph {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        item: &TransparentUi,
    ) -> Result<(), DrawError> {
        let ExtractedGraphs { renderers, graphs } = world.resource();
        let Some(ExtractedGraph { graph, format, .. }) = graphs.get(&item.entity.1.id()) else { return Ok(()) };
        let view = world.get::<ExtractedView>(view).ok_or(DrawError::ViewEntityNotFound)?;
        graph.render(&renderers[format], pass.wgpu_pass());
        // `render` leaves the viewport covering the whole target, but later nodes need the camera's.
        let [x, y, width, height] = view.viewport.as_vec4().to_array();
        pass.set_viewport(x, y, width, height, 0.0, 1.0);
        Ok(())
    }
}
