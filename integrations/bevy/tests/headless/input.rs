//! Input through Bevy's picking, and the scheduling of layout updates.

use bevy::{
    camera::NormalizedRenderTarget,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::MouseScrollUnit,
        touch::TouchPhase,
    },
    input_focus::InputFocus,
    picking::{
        events::PointerScroll,
        pointer::{Location, PointerAction, PointerId, PointerInput},
    },
    prelude::*,
    window::RequestRedraw,
};
use costgraph_bevy::{
    GraphInteraction, GraphPlugin,
    costgraph::{GraphEvent, Mode, Point, Span},
};

use crate::harness::{FRAME_INTERVAL, Harness, create_absolute_node, create_graph};

const MOVE: PointerAction = PointerAction::Move { delta: Vec2::ONE };
const WHEEL_UP: PointerAction =
    PointerAction::Scroll { unit: MouseScrollUnit::Line, x: 0.0, y: 3.0, phase: TouchPhase::Moved };

#[derive(Resource, Default)]
struct ParentScrollCount(usize);

fn send_pointer(harness: &mut Harness, position: Vec2, action: PointerAction) {
    let location = Location { target: NormalizedRenderTarget::Image(harness.target.clone()), position };
    harness.app.world_mut().write_message(PointerInput::new(PointerId::Mouse, location, action));
    harness.run_frames(1);
}

fn press_mode_key(harness: &mut Harness) {
    harness.app.world_mut().write_message(KeyboardInput {
        key_code: KeyCode::KeyM,
        logical_key: Key::Character("m".into()),
        state: ButtonState::Pressed,
        text: None,
        repeat: false,
        window: Entity::PLACEHOLDER,
    });
    harness.run_frames(1);
}

#[test]
fn hovered_graph_receives_pointer_wheel_and_keys() {
    let mut harness = Harness::new(2.0, |app| _ = app.add_plugins(GraphPlugin).init_resource::<ParentScrollCount>());
    let parent = harness.spawn(create_absolute_node([0, 0, 320, 240]));
    (harness.app.world_mut().entity_mut(parent))
        .observe(|_: On<PointerScroll>, mut count: ResMut<ParentScrollCount>| count.0 += 1);
    let graph = harness.spawn((create_graph(), create_absolute_node([10, 10, 280, 200]), ChildOf(parent)));
    let cover = harness.spawn((create_absolute_node([50, 50, 20, 20]), ChildOf(parent)));
    harness.run_frames(3);
    let (covered, inside, outside) = (vec2(60.0, 60.0), vec2(150.0, 100.0), vec2(310.0, 230.0));

    send_pointer(&mut harness, covered, MOVE);
    send_pointer(&mut harness, covered, WHEEL_UP);
    press_mode_key(&mut harness);
    let view = &harness.get_graph(graph).controller.view;
    assert_eq!((view.pointer, view.span, view.mode), (None, Span::All, Mode::Stacked));
    assert_eq!(harness.app.world().resource::<ParentScrollCount>().0, 1);

    send_pointer(&mut harness, inside, MOVE);
    assert_eq!(harness.get_graph(graph).controller.view.pointer, Some(Point::new(300.0, 200.0)));
    assert!(harness.get_graph(graph).layout().hover().is_some());
    press_mode_key(&mut harness);
    assert_eq!(harness.get_graph(graph).controller.view.mode, Mode::Lines);
    harness.app.insert_resource(InputFocus::from_entity(cover));
    press_mode_key(&mut harness);
    assert_eq!(harness.get_graph(graph).controller.view.mode, Mode::Lines);

    send_pointer(&mut harness, inside, WHEEL_UP);
    let Span::Range { from, to } = harness.get_graph(graph).controller.view.span else { panic!("no zoom") };
    assert!(from > 10.0 && to < 90.0, "{from} to {to}");
    assert_eq!(harness.app.world().resource::<ParentScrollCount>().0, 1);

    // A drag continues outside the node, and the pointer leaves when it ends.
    harness.run_frames(30);
    send_pointer(&mut harness, inside, PointerAction::Press(PointerButton::Primary));
    send_pointer(&mut harness, outside, MOVE);
    let span = harness.get_graph(graph).controller.view.span;
    assert!(matches!(span, Span::Range { from: panned, .. } if panned < from - 10.0), "{span:?}");
    send_pointer(&mut harness, outside, PointerAction::Release(PointerButton::Primary));
    harness.run_frames(1);
    let controller = &harness.get_graph(graph).controller;
    assert_eq!((controller.is_dragging(), controller.view.pointer), (false, None));
}

#[test]
fn click_on_a_band_triggers_an_interaction() {
    #[derive(Resource, Default)]
    struct Events(Vec<GraphEvent>);

    let mut harness = Harness::new(1.0, |app| _ = app.add_plugins(GraphPlugin).init_resource::<Events>());
    let graph = harness.spawn((create_graph(), create_absolute_node([30, 40, 500, 300])));
    (harness.app.world_mut().entity_mut(graph)).observe(
        |interaction: On<GraphInteraction>, mut events: ResMut<Events>| events.0.push(interaction.event.clone()),
    );
    harness.run_frames(3);
    let layout = harness.get_graph(graph).layout();
    let position = vec2(layout.x_axis().pixel(50.0), layout.y_axis().pixel(20.0));
    for action in [MOVE, PointerAction::Press(PointerButton::Primary), PointerAction::Release(PointerButton::Primary)] {
        send_pointer(&mut harness, position, action);
    }
    let events = &harness.app.world().resource::<Events>().0;
    assert!(matches!(&events[..], [GraphEvent::BandClicked { name, .. }] if name == "cache"), "{events:?}");
}

#[test]
fn redraws_are_requested_only_until_the_picture_is_current() {
    let mut harness = Harness::new(1.0, |app| _ = app.add_plugins(GraphPlugin));
    let graph = harness.spawn((create_graph(), create_absolute_node([0, 0, 400, 300])));
    let count_redraw_requests = |harness: &mut Harness| {
        harness.app.world_mut().resource_mut::<Messages<RequestRedraw>>().clear();
        harness.run_frames(1);
        harness.app.world().resource::<Messages<RequestRedraw>>().len()
    };
    harness.run_frames(3);
    assert_eq!(count_redraw_requests(&mut harness), 0);

    let node = harness.get_graph(graph);
    node.min_update_interval = FRAME_INTERVAL * 20;
    node.profile.feed().push(100.0, [("cache", 60.0)]).unwrap();
    assert_eq!(count_redraw_requests(&mut harness), 1);
    let node = harness.get_graph(graph);
    assert_eq!((node.profile.len(), node.layout().is_live()), (101, false));
    harness.run_frames(20);
    assert!(harness.get_graph(graph).layout().is_live());
}
