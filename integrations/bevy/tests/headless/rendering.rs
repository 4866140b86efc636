//! Compares the pixels of graph nodes with those that the library draws on its own.

use std::sync::LazyLock;

use bevy::{camera::Hdr, core_pipeline::tonemapping::Tonemapping, prelude::*};
use costgraph_bevy::{
    GraphPlugin,
    costgraph::{
        self, Graph, Renderer, Style, Target, View, Viewport,
        offscreen::{self, Canvas, Gpu},
        wgpu::TextureFormat,
    },
};

use crate::harness::{Harness, TARGET_SIZE, create_absolute_node, create_graph, create_profile};

/// Allows for the rounding of a floating-point target.
const CHANNEL_TOLERANCE: u8 = 3;

fn create_rect([left, top, width, height]: [u32; 4]) -> costgraph::Rect {
    costgraph::Rect { left: left as f32, top: top as f32, right: (left + width) as f32, bottom: (top + height) as f32 }
}

fn create_viewport(rect: [u32; 4]) -> Viewport {
    Viewport::new(TARGET_SIZE[0], TARGET_SIZE[1]).with_rect(create_rect(rect))
}

fn draw_reference(viewport: Viewport) -> offscreen::Image {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());
    let target = Target::new(TextureFormat::Rgba8UnormSrgb);
    let canvas = Canvas::new(&GPU, TARGET_SIZE, target).unwrap();
    let (mut renderer, mut graph) = (Renderer::new(&GPU.device, &GPU.queue, target), Graph::new());
    graph.prepare(&mut renderer, &create_profile(), &View::new(), &Style::default(), viewport).unwrap();
    GPU.queue.submit([canvas.record(costgraph::Color::hex(0), |pass| graph.render(&renderer, pass))]);
    canvas.read().unwrap()
}

fn fill_rect(image: &mut offscreen::Image, [left, top, width, height]: [u32; 4], rgba: [u8; 4]) {
    for y in top..top + height {
        image.rgba.as_chunks_mut().0[(y * image.width + left) as usize..][..width as usize].fill(rgba);
    }
}

#[track_caller]
fn wait_for_image(harness: &mut Harness, expected: &offscreen::Image) {
    harness.wait_for_frame(|frame| {
        let index = frame.rgba.iter().zip(&expected.rgba).position(|(a, b)| a.abs_diff(*b) > CHANNEL_TOLERANCE);
        let Some(index) = index else { return Ok(()) };
        let (x, y) = (index as u32 / 4 % frame.width, index as u32 / 4 / frame.width);
        Err(format!("pixel ({x}, {y}) is {:?}, expected {:?}", frame.pixel(x, y), expected.pixel(x, y)))
    });
}

#[test]
fn graph_fills_its_content_box_under_every_kind_of_camera() {
    let mut harness = Harness::new(1.0, |app| _ = app.add_plugins((GraphPlugin, GraphPlugin)));
    let node = Node { padding: UiRect::left(px(30)), ..create_absolute_node([10, 20, 530, 300]) };
    let graph = harness.spawn((create_graph(), node));
    let expected = draw_reference(create_viewport([40, 20, 500, 300]));
    assert!(expected.rgba.as_chunks().0.iter().filter(|&&pixel| pixel != [0, 0, 0, 255]).count() > 50_000);
    let mut blank = expected.clone();
    fill_rect(&mut blank, [0, 0, TARGET_SIZE[0], TARGET_SIZE[1]], [0, 0, 0, 255]);

    let camera = harness.camera;
    for (is_hdr, msaa) in [(false, Msaa::Off), (false, Msaa::Sample4), (true, Msaa::Sample4), (true, Msaa::Off)] {
        harness.insert(camera, msaa);
        if is_hdr {
            harness.insert(camera, (Hdr, Tonemapping::Reinhard));
        }
        harness.insert(graph, Visibility::Hidden);
        wait_for_image(&mut harness, &blank);
        harness.insert(graph, Visibility::Inherited);
        wait_for_image(&mut harness, &expected);
    }
    harness.app.world_mut().despawn(graph);
    wait_for_image(&mut harness, &blank);
}

#[test]
fn graph_is_clipped_and_stacked_inside_the_camera_viewport() {
    let mut harness = Harness::new(1.0, |app| _ = app.add_plugins(GraphPlugin));
    let viewport =
        bevy::camera::Viewport { physical_position: uvec2(50, 40), physical_size: uvec2(450, 400), ..default() };
    harness.insert(harness.camera, Camera { viewport: Some(viewport), ..default() });
    // The parent clips only vertically, and the camera clips the right side.
    let parent = harness.spawn(Node { overflow: Overflow::clip_y(), ..create_absolute_node([0, 100, 100, 150]) });
    let graph_node = Node { top: px(-60), ..create_absolute_node([20, 0, 500, 300]) };
    let graph = harness.spawn((create_graph(), graph_node, ChildOf(parent)));
    let cover =
        harness.spawn((create_absolute_node([150, 200, 40, 30]), BackgroundColor(Color::WHITE), GlobalZIndex(1)));

    let reference = draw_reference(create_viewport([70, 80, 500, 300]).with_clip(create_rect([50, 140, 450, 150])));
    let mut expected = reference.clone();
    fill_rect(&mut expected, [200, 240, 40, 30], [255; 4]);
    wait_for_image(&mut harness, &expected);
    // The opaque bands hide a node that is below the graph.
    harness.insert(cover, GlobalZIndex(-1));
    wait_for_image(&mut harness, &reference);
    assert_eq!(harness.get_graph(graph).layout().bounds(), create_rect([70, 80, 500, 300]));
}

#[test]
fn graph_follows_display_scale_ui_scale_and_transform() {
    let mut harness = Harness::new(2.0, |app| _ = app.add_plugins(GraphPlugin));
    let graph = harness.spawn((create_graph(), create_absolute_node([80, 60, 160, 120])));
    wait_for_image(&mut harness, &draw_reference(create_viewport([160, 120, 320, 240]).with_scale_factor(2.0)));
    harness.app.insert_resource(UiScale(0.5));
    wait_for_image(&mut harness, &draw_reference(create_viewport([80, 60, 160, 120])));
    harness.insert(graph, UiTransform::from_scale(Vec2::splat(1.5)));
    wait_for_image(&mut harness, &draw_reference(create_viewport([40, 30, 240, 180]).with_scale_factor(1.5)));
}
