//! Translates Bevy's picking and keyboard messages to graph input.

use bevy::{
    ecs::system::SystemParam,
    input::{
        gestures::PinchGesture,
        keyboard::{self, KeyboardInput},
        mouse::{MouseScrollPixelsPerLine, MouseScrollUnit},
    },
    input_focus::InputFocus,
    picking::{
        events::PointerScroll,
        hover::HoverMap,
        pointer::{PointerAction, PointerId, PointerInput, PointerLocation},
    },
    prelude::*,
};
use costgraph_render::{Button, GraphEvent, Input, Key, Modifiers, Point};

use crate::GraphNode;

/// Triggered on a [`GraphNode`] when the user clicks a band, changes the legend or selects a range.
#[derive(EntityEvent, Clone, Debug)]
pub struct GraphInteraction {
    /// The graph's entity.
    pub entity: Entity,
    /// What the user did.
    pub event: GraphEvent,
}

#[derive(SystemParam)]
pub(crate) struct InputSources<'w, 's> {
    pointer_inputs: MessageReader<'w, 's, PointerInput>,
    key_inputs: MessageReader<'w, 's, KeyboardInput>,
    pinches: MessageReader<'w, 's, PinchGesture>,
    pointers: Query<'w, 's, (&'static PointerId, &'static PointerLocation)>,
    hover_map: Res<'w, HoverMap>,
    held_keys: Res<'w, ButtonInput<KeyCode>>,
    pixels_per_line: Res<'w, MouseScrollPixelsPerLine>,
    focus: Option<Res<'w, InputFocus>>,
}

/// Sends this frame's input to each graph that is hovered or being dragged.
pub(crate) fn forward_input(
    mut sources: InputSources,
    mut nodes: Query<(Entity, &mut GraphNode)>,
    ui_nodes: Query<(), With<Node>>,
    time: Res<Time<Real>>,
) {
    use KeyCode::{AltLeft, AltRight, ControlLeft, ControlRight, ShiftLeft, ShiftRight, SuperLeft, SuperRight};
    let modifiers = Modifiers {
        shift: sources.held_keys.any_pressed([ShiftLeft, ShiftRight]),
        command: sources.held_keys.any_pressed([ControlLeft, ControlRight, SuperLeft, SuperRight]),
    };
    let is_shortcut = modifiers.command || sources.held_keys.any_pressed([AltLeft, AltRight]);
    let pointer_inputs: Vec<_> = sources.pointer_inputs.read().collect();
    let keys: Vec<_> = sources.key_inputs.read().filter(|_| !is_shortcut).filter_map(to_key_press).collect();
    let pinches: Vec<_> = sources.pinches.read().map(|pinch| Input::Pinch(1.0 + pinch.0)).collect();
    let focused_node = sources.focus.and_then(|focus| focus.get()).filter(|&entity| ui_nodes.contains(entity));

    for (entity, mut node) in &mut nodes {
        let GraphNode { controller, graph, placement, pointer_id, accepts_keys, .. } = node.bypass_change_detection();
        let is_dragging = controller.is_dragging();
        let mut send = |input| _ = controller.handle(input, graph.layout(), time.elapsed_secs_f64());

        // A drag keeps its pointer, even outside the node.
        let hovering_id = sources.hover_map.iter().find(|(_, hits)| hits.contains_key(&entity)).map(|(&id, _)| id);
        let previous_id = *pointer_id;
        *pointer_id = previous_id.filter(|_| is_dragging).or(hovering_id);
        let Some((id, placement)) = pointer_id.zip(*placement) else {
            if previous_id.is_some() {
                send(Input::Release(Button::Primary));
                send(Input::Leave);
            }
            *pointer_id = None;
            continue;
        };
        let to_move = |position: Vec2| {
            let position = position * placement.target_scale_factor;
            Input::Move(Point::new(position.x, position.y))
        };

        for input in pointer_inputs.iter().filter(|input| input.pointer_id == id) {
            send(to_move(input.location.position));
            translate_action(input.action, modifiers, *sources.pixels_per_line).into_iter().for_each(&mut send);
        }
        // The node may also have moved under a pointer that is at rest.
        let location = sources.pointers.iter().find(|(other_id, _)| **other_id == id);
        location.and_then(|(_, location)| location.location()).into_iter().for_each(|at| send(to_move(at.position)));
        pinches.iter().copied().for_each(&mut send);
        if *accepts_keys && focused_node.is_none_or(|focused| focused == entity) {
            keys.iter().for_each(|&key| send(Input::Key(key)));
        }
    }
}

/// Triggers the events that each graph's controller has collected.
pub(crate) fn trigger_interactions(mut commands: Commands, mut nodes: Query<(Entity, &mut GraphNode)>) {
    for (entity, mut node) in &mut nodes {
        let GraphNode { controller, graph, profile, .. } = node.bypass_change_detection();
        for event in controller.take_events(graph.layout(), profile) {
            commands.trigger(GraphInteraction { entity, event });
        }
    }
}

/// Stops a wheel event at a graph, so that zooming does not also scroll an enclosing node.
pub(crate) fn consume_scroll(mut scroll: On<PointerScroll>, nodes: Query<(), With<GraphNode>>) {
    if nodes.contains(scroll.entity) {
        scroll.propagate(false);
    }
}

fn translate_action(
    action: PointerAction,
    modifiers: Modifiers,
    pixels_per_line: MouseScrollPixelsPerLine,
) -> Option<Input> {
    let to_button = |button| match button {
        PointerButton::Primary => Some(Button::Primary),
        PointerButton::Secondary => Some(Button::Secondary),
        PointerButton::Middle => None,
    };
    Some(match action {
        PointerAction::Move { .. } => return None,
        PointerAction::Press(button) => Input::Press(to_button(button)?, modifiers),
        PointerAction::Release(button) => Input::Release(to_button(button)?),
        PointerAction::Scroll { unit: MouseScrollUnit::Line, x, y, .. } => Input::Wheel { x, y, modifiers },
        PointerAction::Scroll { unit: MouseScrollUnit::Pixel, x, y, .. } => {
            Input::Wheel { x: x / pixels_per_line, y: y / pixels_per_line, modifiers }
        }
        PointerAction::Cancel => Input::CancelDrag,
    })
}

fn to_key_press(input: &KeyboardInput) -> Option<Key> {
    Some(match &input.logical_key {
        _ if !input.state.is_pressed() => return None,
        keyboard::Key::ArrowLeft => Key::Left,
        keyboard::Key::ArrowRight => Key::Right,
        keyboard::Key::ArrowUp => Key::Up,
        keyboard::Key::ArrowDown => Key::Down,
        keyboard::Key::Home => Key::Home,
        keyboard::Key::Escape => Key::Escape,
        keyboard::Key::Space => Key::Char(' '),
        keyboard::Key::Character(text) => Key::Char(text.chars().next()?),
        _ => return None,
    })
}
