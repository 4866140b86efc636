use costgraph_core::{Button, GraphEvent, Input, Interval, Key, Mode, Modifiers, Point, Scale, Span, View};

use crate::harness::LayoutHarness;

const NO_MODIFIERS: Modifiers = Modifiers { shift: false, command: false };
const SHIFT: Modifiers = Modifiers { shift: true, command: false };

fn create_drag(from: Point, to: Point, modifiers: Modifiers) -> [Input; 4] {
    [Input::Move(from), Input::Press(Button::Primary, modifiers), Input::Move(to), Input::Release(Button::Primary)]
}

fn press_key(char: char) -> Input {
    Input::Key(Key::Char(char))
}

#[track_caller]
fn assert_x_range(graph: &mut LayoutHarness, from: f64, to: f64) {
    graph.advance_until_idle();
    let (actual, tolerance) = (graph.x_range(), 2.5);
    assert!(
        (actual.from - from).abs() < tolerance && (actual.to - to).abs() < tolerance,
        "{actual:?} is not {from} to {to}"
    );
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_out_to_the_whole() {
    let mut graph = LayoutHarness::with_constant_samples(1001, View::new());
    let wheel = |y| Input::Wheel { x: 0.0, y, modifiers: NO_MODIFIERS };
    graph.send([Input::Move(graph.to_pixel(250.0, 50.0)), wheel(1.0), wheel(1.0)]);
    assert_x_range(&mut graph, 250.0 - 0.64 * 250.0, 250.0 + 0.64 * 750.0);
    graph.send([wheel(-3.0)]);
    assert_eq!(graph.controller.view.span, Span::All);
    graph.send([Input::Move(Point::new(-5.0, 0.0)), wheel(1.0)]);
    assert_eq!(graph.controller.view.span, Span::All, "the pointer is elsewhere");
}

#[test]
fn a_drag_pans_at_once_and_stops_at_the_ends() {
    let mut graph =
        LayoutHarness::with_constant_samples(1001, View::new().with_span(Span::Range { from: 400.0, to: 600.0 }));
    graph.send(create_drag(graph.to_pixel(500.0, 50.0), graph.to_pixel(450.0, 50.0), NO_MODIFIERS).into_iter().take(3));
    assert!((graph.x_range().from - 450.0).abs() < 0.5, "no easing while dragging");
    graph.send([Input::Move(Point::new(-9000.0, 0.0)), Input::Release(Button::Primary)]);
    assert_x_range(&mut graph, 800.0, 1000.0);
}

#[test]
fn a_box_zooms_and_a_double_click_resets() {
    let mut graph = LayoutHarness::with_constant_samples(1001, View::new());
    graph.send(create_drag(graph.to_pixel(600.0, 95.0), graph.to_pixel(200.0, 70.0), SHIFT));
    assert_x_range(&mut graph, 200.0, 600.0);
    let Interval { from: bottom, to: top } = graph.y_range();
    assert!((bottom - 70.0).abs() < 0.1 && (top - 95.0).abs() < 0.1);

    let at = graph.to_pixel(300.0, 80.0);
    graph.send(create_drag(at, at, NO_MODIFIERS));
    assert_x_range(&mut graph, 200.0, 600.0);
    graph.send([create_drag(at, at, NO_MODIFIERS), create_drag(at, at, NO_MODIFIERS)].concat());
    assert_eq!((graph.controller.view.span, graph.controller.view.scale), (Span::All, Scale::Auto));
}

#[test]
fn keys_do_what_the_pointer_does() {
    let mut graph = LayoutHarness::with_constant_samples(1001, View::new());
    graph.send([press_key('+'), Input::Key(Key::Right)]);
    assert_x_range(&mut graph, 290.0, 890.0);
    graph.send([
        Input::Move(graph.to_pixel(300.0, 50.0)),
        press_key('b'),
        Input::Move(graph.to_pixel(400.0, 50.0)),
        press_key('B'),
    ]);
    assert_x_range(&mut graph, 300.0, 400.0);
    graph.send([press_key('0'), press_key('M')]);
    assert_eq!((graph.controller.view.span, graph.controller.view.mode), (Span::All, Mode::Lines));
    graph.send([press_key('m')]);
    assert_eq!(graph.controller.view.mode, Mode::Stacked);
}

#[test]
fn space_pauses_while_samples_arrive_and_returns_to_the_live_end() {
    let mut graph = LayoutHarness::with_constant_samples(101, View::new().with_span(Span::Last(40.0)));
    graph.send([press_key(' '), Input::Key(Key::Left)]);
    let run_live = |graph: &mut LayoutHarness| {
        for _ in 0..50 {
            graph.append(90.0);
            graph.advance(1.0);
        }
    };
    run_live(&mut graph);
    assert!(graph.has_text("paused") && (graph.x_range().to - 94.0).abs() < 0.1);
    graph.send([press_key(' ')]);
    run_live(&mut graph);
    assert!(graph.has_text("live") && (graph.x_range().to - 200.0).abs() < 0.5);
}

#[test]
fn clicks_legend_changes_and_selections_are_reported() {
    let mut graph = LayoutHarness::with_constant_samples(101, View::new());
    let (inside, outside) = (graph.to_pixel(30.0, 95.0), graph.to_pixel(60.0, 103.0));
    graph.send([create_drag(inside, inside, NO_MODIFIERS), create_drag(outside, outside, NO_MODIFIERS)].concat());
    let events = graph.take_events();
    std::assert_matches!(&events[..], [GraphEvent::BandClicked { name, hit }] if name == "small" && (hit.x, hit.cost) == (30.0, 10.0));

    let entry = graph.find_legend_entry("large");
    graph.send(create_drag(entry, entry, NO_MODIFIERS));
    assert_eq!(graph.take_events(), [GraphEvent::LegendChanged(graph.controller.view.visibility.clone())]);
    assert!(!graph.controller.view.visibility.shows("large"));

    graph.send(create_drag(outside, inside, Modifiers { shift: false, command: true }));
    let selection = graph.controller.view.selection.unwrap();
    assert!((selection.from - 30.0).abs() < 0.01 && (selection.to - 60.0).abs() < 0.01);
    graph.send([Input::Key(Key::Escape)]);
    assert_eq!(graph.take_events(), [GraphEvent::RangeSelected(selection), GraphEvent::SelectionCleared]);
    assert_eq!(graph.controller.view.span, Span::All);
}

#[test]
fn a_cancelled_drag_neither_clicks_nor_zooms() {
    let mut graph = LayoutHarness::with_constant_samples(101, View::new());
    let (from, to) = (graph.to_pixel(30.0, 95.0), graph.to_pixel(60.0, 20.0));
    for drag in [create_drag(from, from, NO_MODIFIERS), create_drag(from, to, SHIFT)] {
        graph.send(drag.into_iter().take(3).chain([Input::CancelDrag]));
        assert!(!graph.controller.is_dragging());
    }
    assert_eq!(graph.take_events(), []);
    assert_eq!((graph.controller.view.span, graph.controller.view.zoom_box), (Span::All, None));
}

#[test]
fn escape_ends_a_pan() {
    let mut graph = LayoutHarness::with_constant_samples(101, View::new());
    graph.send(create_drag(graph.to_pixel(30.0, 50.0), graph.to_pixel(60.0, 50.0), NO_MODIFIERS).into_iter().take(3));
    assert!(graph.controller.view.dragging);
    graph.send([Input::Key(Key::Escape), Input::Release(Button::Primary)]);
    assert!(!graph.controller.view.dragging);
}

#[test]
fn the_legend_highlights_hides_and_solos() {
    let mut graph = LayoutHarness::with_constant_samples(100, View::new());
    let entry = graph.find_legend_entry("large");
    graph.send([Input::Move(entry)]);
    assert_eq!(graph.layout.highlight(), graph.profile.find("large"));
    for (modifiers, total) in [(NO_MODIFIERS, 10.0), (NO_MODIFIERS, 100.0), (SHIFT, 90.0), (SHIFT, 100.0)] {
        graph.send(create_drag(entry, entry, modifiers));
        graph.advance_until_idle();
        assert_eq!(graph.layout.hit_test(&graph.profile, graph.to_pixel(50.0, 5.0)).unwrap().total, total);
    }
}

#[test]
fn an_extra_line_can_be_hidden_and_is_never_bare() {
    let mut graph = LayoutHarness::with_constant_samples(100, View::new());
    graph.profile.push_line("heap size", 50.0, 1000.0).unwrap();
    let drawn = |graph: &mut LayoutHarness| {
        graph.advance_until_idle();
        (graph.layout.series(&graph.profile).count(), graph.y_range().to > 1000.0)
    };
    assert_eq!(drawn(&mut graph), (2, true));
    let entry = graph.find_legend_entry("heap size");
    graph.send(create_drag(entry, entry, NO_MODIFIERS));
    assert_eq!(drawn(&mut graph), (1, false));
    graph.send([press_key('a')]);
    graph.style.bare = true;
    assert_eq!(drawn(&mut graph), (1, false));
}
