//! The translation of winit's events. Key events cannot be constructed outside winit.

use costgraph_render::{Button, Controller, Input, Modifiers, Point, Span, View, WinitInput, synthetic::Scene};
use winit::{
    dpi::PhysicalPosition,
    event::{DeviceId, ElementState, MouseButton, MouseScrollDelta, TouchPhase, WindowEvent},
    keyboard::ModifiersState,
};

use crate::RenderFixture;

fn cursor_event(x: f64, y: f64) -> WindowEvent {
    WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position: PhysicalPosition::new(x, y) }
}

fn button_event(button: MouseButton, state: ElementState) -> WindowEvent {
    WindowEvent::MouseInput { device_id: DeviceId::dummy(), state, button }
}

fn wheel_event(delta: MouseScrollDelta) -> WindowEvent {
    WindowEvent::MouseWheel { device_id: DeviceId::dummy(), delta, phase: TouchPhase::Moved }
}

#[test]
fn pointer_events_are_translated_with_the_current_modifiers() {
    use ElementState::{Pressed, Released};
    let (mut input, device_id) = (WinitInput::new(), DeviceId::dummy());
    let (shift, command) = (Modifiers { shift: true, command: false }, Modifiers { shift: false, command: true });
    for (event, expected) in [
        (cursor_event(12.5, 40.0), Some(Input::Move(Point::new(12.5, 40.0)))),
        (WindowEvent::ModifiersChanged(ModifiersState::SHIFT.into()), None),
        (button_event(MouseButton::Left, Pressed), Some(Input::Press(Button::Primary, shift))),
        (button_event(MouseButton::Right, Released), Some(Input::Release(Button::Secondary))),
        (button_event(MouseButton::Middle, Pressed), None),
        (wheel_event(MouseScrollDelta::LineDelta(1.0, -2.0)), Some(Input::Wheel { x: 1.0, y: -2.0, modifiers: shift })),
        (WindowEvent::ModifiersChanged(ModifiersState::SUPER.into()), None),
        // One notch is 50 points, which is 100 pixels at this scale factor.
        (
            wheel_event(MouseScrollDelta::PixelDelta(PhysicalPosition::new(0.0, 300.0))),
            Some(Input::Wheel { x: 0.0, y: 3.0, modifiers: command }),
        ),
        (WindowEvent::PinchGesture { device_id, delta: 0.25, phase: TouchPhase::Moved }, Some(Input::Pinch(1.25))),
        (WindowEvent::CursorLeft { device_id }, Some(Input::Leave)),
        (WindowEvent::Focused(true), None),
    ] {
        assert_eq!(input.translate(&event, 2.0), expected, "{event:?}");
    }
}

#[test]
fn the_wheel_zooms_a_controller_and_requests_a_redraw() {
    let mut fixture = RenderFixture::new(800, 400);
    fixture.prepare(&Scene::new(3, 300).profile().unwrap(), &View::new());
    let (mut input, mut controller) = (WinitInput::new(), Controller::new(View::new()));
    let mut handle = |event| input.handle(&event, &mut controller, fixture.graph.layout());
    assert!(!handle(WindowEvent::Focused(true)));
    assert!(handle(cursor_event(300.0, 200.0)));
    assert!(handle(wheel_event(MouseScrollDelta::LineDelta(0.0, 2.0))));
    assert!(matches!(controller.view.span, Span::Range { .. }));
}
