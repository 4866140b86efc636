//! The flame graph on the GPU.

use costgraph_render::{
    Color, FlameGraph, Rect, Span, Style, View, Viewport,
    flame::{FlameFocus, FlameProfile, FlameTree, FlameView},
};

use crate::{GPU, RenderFixture, build_profile, get_pixel};

/// `stack_count` stacks of equal cost, which are the leaves of a tree with four children for each frame.
fn create_tree(stack_count: u32) -> FlameTree {
    let mut profile = FlameProfile::new();
    for index in 0..stack_count {
        let stack = (0..stack_count.ilog2() / 2).map(|depth| ["0", "1", "2", "3"][(index >> (2 * depth)) as usize % 4]);
        profile.push(0.0, stack, 1.0).unwrap();
    }
    profile.build_tree(Span::All, &FlameFocus::TopDown)
}

#[test]
fn function_has_the_same_pixels_in_both_graphs_on_one_renderer() {
    let (mut fixture, mut flame_graph) = (RenderFixture::bare(400, 200), FlameGraph::new());
    let flame_viewport = fixture.viewport.with_rect(Rect::new(0.0, 100.0, 400.0, 100.0));
    fixture.viewport = fixture.viewport.with_rect(Rect::new(0.0, 0.0, 400.0, 100.0));
    fixture.prepare(&build_profile([(0.0, [1.0]), (1.0, [1.0])]), &View::new());
    let RenderFixture { renderer, graph, canvas, style, .. } = &mut fixture;
    flame_graph.prepare(renderer, &create_tree(4), &FlameView::new(), style, flame_viewport).unwrap();
    GPU.queue.submit([canvas.record(Color::TRANSPARENT, |pass| {
        graph.render(renderer, pass);
        flame_graph.render(renderer, pass);
    })]);
    let image = canvas.read().unwrap();
    assert_eq!([get_pixel(&image, 200, 50), get_pixel(&image, 50, 110)], [style.colors.color("0"); 2]);
    assert_eq!(get_pixel(&image, 50, 190), Color::TRANSPARENT);
}

#[test]
fn vertices_do_not_grow_with_the_stacks_and_an_unchanged_frame_uploads_nothing() {
    let mut fixture = RenderFixture::new(1280, 400);
    let [few, many] = [1 << 10, 1 << 16].map(|stack_count| {
        let (tree, mut graph) = (create_tree(stack_count), FlameGraph::new());
        for _ in 0..2 {
            graph.prepare(&mut fixture.renderer, &tree, &FlameView::new(), &fixture.style, fixture.viewport).unwrap();
        }
        assert_eq!(graph.counters().bytes_uploaded(), 0);
        graph.counters().vertices
    });
    assert!(few > 4 * 1024 && many <= 2 * few, "{few} and {many} vertices");
}

#[test]
fn offscreen_image_has_the_frames_on_the_background() {
    let style = Style::default();
    let image = GPU.draw_flame_graph(&create_tree(4), &FlameView::new(), &style, Viewport::new(400, 200)).unwrap();
    assert!(
        get_pixel(&image, 200, 190) == style.theme.background && get_pixel(&image, 60, 28) != style.theme.background
    );
}
