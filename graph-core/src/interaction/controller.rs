//! Applies input to a view.

use std::collections::VecDeque;

use super::{Action, Button, GraphEvent, Input, Modifiers, navigation};
use crate::{Interval, Layout, Mode, Point, Profile, Rect, Scale, Span, View, Visibility};

/// The factors by which one notch of the wheel and one key press multiply the range.
pub(crate) const WHEEL_ZOOM: f64 = 0.8;
pub(crate) const KEY_ZOOM: f64 = 0.6;
/// The fraction of the range by which one notch or key press pans.
pub(crate) const PAN_STEP: f64 = 0.15;
const DOUBLE_CLICK_SECONDS: f64 = 0.4;
/// How far the pointer may move during a click, in logical points.
pub(crate) const CLICK_TOLERANCE: f32 = 4.0;
/// A zoom box lower than this, in logical points, zooms only x.
const MIN_BOX_HEIGHT: f32 = 24.0;
/// The oldest events are dropped beyond this, for a host that never takes them.
pub(crate) const MAX_PENDING_EVENTS: usize = 64;

#[derive(Clone, Copy, Debug)]
enum Drag {
    /// The ranges are those at `start`.
    Pan {
        start: Point,
        x_range: Interval,
        y_range: Interval,
        has_moved: bool,
    },
    ZoomBox {
        start: Point,
    },
    Select {
        start: Point,
        start_x: f64,
        has_moved: bool,
    },
}

#[derive(Clone, Debug)]
enum PendingEvent {
    /// Resolved when it is taken, because hit testing needs the profile.
    Click(Point),
    Resolved(GraphEvent),
}

/// Changes a [`View`] from toolkit-neutral [`Input`]. It reads no clock: the host supplies the time.
///
/// | input | effect |
/// | --- | --- |
/// | wheel, pinch | zooms x about the pointer; with Shift, y |
/// | drag | pans |
/// | Shift-drag, right drag | zooms into a box |
/// | Ctrl-drag | selects a range |
/// | double-click | resets |
/// | click on the legend | hides or shows a centre; with Shift, Ctrl or the right button, solos it |
/// | keys | see [`Action::KEYS`] |
#[derive(Clone, Debug, Default)]
pub struct Controller {
    /// The view. The host may change it too.
    pub view: View,
    /// What [`Action::Reset`] restores.
    initial_span: Span,
    initial_scale: Scale,
    /// What [`Action::TogglePause`] restores.
    live_span: Span,
    drag: Option<Drag>,
    /// The time and position of a press that may start a double-click.
    last_press: Option<(f64, Point)>,
    events: VecDeque<PendingEvent>,
}

impl Controller {
    /// A controller that starts with, and resets to, `view`.
    pub fn new(view: View) -> Self {
        let live_span = if view.span.follows() { view.span } else { Span::All };
        Self { initial_span: view.span, initial_scale: view.scale, live_span, view, ..Self::default() }
    }

    /// Returns the view to draw at `now`, in seconds on any monotonic clock. Call it once a frame.
    pub fn advance(&mut self, now: f64) -> &View {
        self.view.time = Some(now);
        if let Some((span, is_dragging)) = self.view.time_link.as_ref().and_then(|link| link.published_span()) {
            (self.view.span, self.view.dragging) = (span, is_dragging);
        }
        &self.view
    }

    /// Sets the span of this graph and of those linked to it.
    pub fn set_span(&mut self, span: Span) {
        if self.view.span.follows() {
            self.live_span = self.view.span;
        }
        self.view.span = span;
        if let Some(link) = &self.view.time_link {
            link.publish_span(span, self.view.dragging);
        }
    }

    /// Whether a drag is in progress, which needs pointer moves even outside the graph.
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns what the user has done since the last call. `layout` and `profile` are the graph's.
    pub fn take_events(&mut self, layout: &Layout, profile: &Profile) -> Vec<GraphEvent> {
        let resolve = |event| match event {
            PendingEvent::Resolved(event) => Some(event),
            PendingEvent::Click(point) => {
                let hit = layout.hit_test(profile, point)?;
                Some(GraphEvent::BandClicked { name: profile.name(hit.centre?).into(), hit })
            }
        };
        self.events.drain(..).filter_map(resolve).collect()
    }

    /// Applies `input` to the graph that `layout` last described. Returns whether it must be redrawn.
    pub fn handle(&mut self, input: Input, layout: &Layout, now: f64) -> bool {
        self.advance(now);
        if let Some(affects_hover) = input.move_pointer(&mut self.view.pointer, layout.bounds()) {
            self.drag_to_pointer(layout);
            return affects_hover || self.is_dragging();
        }
        let hover = self.view.pointer.filter(|&pointer| layout.bounds().contains(pointer));
        match (input.resolve_key(), hover) {
            (Input::Release(_), _) => return self.finish_drag(layout),
            (Input::CancelDrag, _) => return self.cancel_drag(layout),
            (Input::Press(button, modifiers), Some(point)) => self.handle_press(button, modifiers, point, layout, now),
            (Input::Wheel { x, y, modifiers }, Some(point)) if x.is_finite() && y.is_finite() => {
                self.handle_wheel([x, y], modifiers, point, layout);
            }
            (Input::Pinch(factor), Some(_)) if factor > 0.0 => self.zoom_x(1.0 / f64::from(factor), hover, layout),
            (Input::Action(action), _) => self.apply_action(action, layout),
            _ => return false,
        }
        true
    }

    fn push_event(&mut self, event: PendingEvent) {
        if self.events.len() == MAX_PENDING_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    fn report_visibility(&mut self) {
        self.push_event(PendingEvent::Resolved(GraphEvent::LegendChanged(self.view.visibility.clone())));
    }

    fn clear_selection(&mut self) {
        if self.view.selection.take().is_some() {
            self.push_event(PendingEvent::Resolved(GraphEvent::SelectionCleared));
        }
    }

    fn apply_action(&mut self, action: Action, layout: &Layout) {
        let pointer = self.view.pointer.filter(|&pointer| layout.plot().contains(pointer));
        let toggle_mode = |mode| if self.view.mode == mode { Mode::Stacked } else { mode };
        match action {
            Action::ZoomIn => self.zoom_x(KEY_ZOOM, None, layout),
            Action::ZoomOut => self.zoom_x(1.0 / KEY_ZOOM, None, layout),
            Action::ZoomInY => self.view.scale = navigation::zoom_y(&self.view, KEY_ZOOM, pointer, layout),
            Action::ZoomOutY => self.view.scale = navigation::zoom_y(&self.view, 1.0 / KEY_ZOOM, pointer, layout),
            Action::PanLeft => self.set_span(navigation::pan_x(&self.view, -PAN_STEP, layout)),
            Action::PanRight => self.set_span(navigation::pan_x(&self.view, PAN_STEP, layout)),
            Action::ZoomBox if self.view.zoom_box.is_some() => _ = self.finish_drag(layout),
            Action::ZoomBox => self.start_zoom_box(pointer.unwrap_or(layout.plot().center())),
            Action::Cancel => {
                self.drag.take_if(|drag| matches!(drag, Drag::Select { .. }));
                self.cancel_drag(layout);
                self.clear_selection();
            }
            Action::Reset => {
                self.set_span(self.initial_span);
                self.view.scale = self.initial_scale;
            }
            Action::TogglePause if self.view.span.follows() => self.set_span(layout.x_axis().range().into()),
            Action::TogglePause => {
                self.set_span(self.live_span);
                self.view.scale = self.initial_scale;
            }
            Action::ToggleLines => self.set_mode(toggle_mode(Mode::Lines), self.view.log),
            Action::TogglePercent => self.set_mode(toggle_mode(Mode::Percent), self.view.log),
            Action::ToggleLog => self.set_mode(Mode::Lines, !self.view.is_log()),
            Action::ShowAll if self.view.visibility.shows_all() => {}
            Action::ShowAll => {
                self.view.visibility = Visibility::default();
                self.report_visibility();
            }
        }
    }

    /// Also resets a zoomed y range, which has no meaning in another mode.
    fn set_mode(&mut self, mode: Mode, log: bool) {
        (self.view.mode, self.view.log) = (mode, log);
        if matches!(self.view.scale, Scale::Fixed { .. }) {
            self.view.scale = self.initial_scale;
        }
    }

    fn handle_press(&mut self, button: Button, modifiers: Modifiers, point: Point, layout: &Layout, now: f64) {
        let is_alternative = button == Button::Secondary || modifiers.shift;
        let is_double_click = (self.last_press.take())
            .is_some_and(|(time, position)| now - time < DOUBLE_CLICK_SECONDS && is_near(point, position, layout));
        if let Some(name) = layout.legend_entry(point) {
            match is_alternative || modifiers.command {
                true => self.view.visibility.toggle_solo(name),
                false => self.view.visibility.toggle(name),
            }
            self.report_visibility();
        } else if !layout.plot().contains(point) || self.view.zoom_box.is_some() {
            // A press during a keyboard zoom box ends it on release.
        } else if is_alternative {
            self.start_zoom_box(point);
        } else if modifiers.command {
            self.drag = Some(Drag::Select { start: point, start_x: layout.x_axis().x_at(point.x), has_moved: false });
        } else if is_double_click {
            self.apply_action(Action::Reset, layout);
        } else {
            self.last_press = Some((now, point));
            let (x_range, y_range) = (layout.x_axis().range(), layout.y_axis().linear_range());
            self.drag = Some(Drag::Pan { start: point, x_range, y_range, has_moved: false });
        }
    }

    fn start_zoom_box(&mut self, start: Point) {
        self.drag = Some(Drag::ZoomBox { start });
        self.view.zoom_box = Some(Rect::between(start, start));
    }

    fn drag_to_pointer(&mut self, layout: &Layout) {
        let Some(point) = self.view.pointer else { return };
        let plot = layout.plot();
        match self.drag {
            Some(Drag::ZoomBox { start }) => self.view.zoom_box = Some(Rect::between(start, plot.clamp(point))),
            Some(Drag::Select { start, start_x, has_moved }) if has_moved || !is_near(start, point, layout) => {
                self.drag = Some(Drag::Select { start, start_x, has_moved: true });
                let x = layout.x_axis().x_at(plot.clamp(point).x);
                self.view.selection = Some(Interval::new(start_x.min(x), start_x.max(x)));
            }
            Some(Drag::Pan { start, x_range, y_range, has_moved }) if has_moved || !is_near(start, point, layout) => {
                self.drag = Some(Drag::Pan { start, x_range, y_range, has_moved: true });
                (self.view.dragging, self.last_press) = (true, None);
                let shift = f64::from((start.x - point.x) / plot.width()) * x_range.length();
                self.set_span(navigation::clamp_to_extent(x_range.from + shift, x_range.length(), layout));
                if matches!(self.view.scale, Scale::Fixed { .. }) && self.view.scale != self.initial_scale {
                    let shift = f64::from((point.y - start.y) / plot.height()) * y_range.length();
                    self.view.scale = layout.y_axis().fixed_scale(y_range.from + shift, y_range.length());
                }
            }
            _ => {}
        }
    }

    /// Returns whether a drag was in progress. What it has already panned or selected stays.
    fn cancel_drag(&mut self, layout: &Layout) -> bool {
        (self.view.zoom_box, self.last_press) = (None, None);
        let is_click = |drag: &mut Drag| {
            matches!(drag, Drag::Pan { has_moved: false, .. } | Drag::Select { has_moved: false, .. })
        };
        self.drag.take_if(is_click).is_some() || self.finish_drag(layout)
    }

    /// Returns whether a drag was in progress.
    fn finish_drag(&mut self, layout: &Layout) -> bool {
        let drag = self.drag.take();
        match (drag, self.view.selection) {
            (Some(Drag::Pan { start, has_moved: false, .. }), _) => self.push_event(PendingEvent::Click(start)),
            (Some(Drag::Select { has_moved: true, .. }), Some(range)) => {
                self.push_event(PendingEvent::Resolved(GraphEvent::RangeSelected(range)));
            }
            (Some(Drag::Select { .. }), _) => self.clear_selection(),
            _ => {}
        }
        if drag.is_some() && std::mem::take(&mut self.view.dragging) {
            self.set_span(self.view.span);
        }
        let scale_factor = layout.scale_factor();
        if let Some(rect) = self.view.zoom_box.take().filter(|rect| rect.width() > CLICK_TOLERANCE * scale_factor) {
            let [from, to] = [rect.left, rect.right].map(|pixel| layout.x_axis().x_at(pixel));
            self.set_span(navigation::clamp_to_extent(from, to - from, layout));
            if rect.height() > MIN_BOX_HEIGHT * scale_factor {
                let [bottom, top] = [rect.bottom, rect.top].map(|pixel| layout.y_axis().linear_at(pixel));
                self.view.scale = layout.y_axis().fixed_scale(bottom, top - bottom);
            }
        }
        drag.is_some()
    }

    fn handle_wheel(&mut self, [x, y]: [f32; 2], modifiers: Modifiers, point: Point, layout: &Layout) {
        if let Some(max_scroll) = layout.legend_scroll_limit(point) {
            let row_count = (-3.0 * y).abs().ceil().copysign(-y) as isize;
            self.view.legend_scroll = self.view.legend_scroll.saturating_add_signed(row_count).min(max_scroll);
        } else if modifiers.shift {
            // Some systems report a wheel with Shift as a horizontal one.
            self.view.scale = navigation::zoom_y(&self.view, WHEEL_ZOOM.powf((x + y).into()), Some(point), layout);
        } else if x.abs() > y.abs() {
            self.set_span(navigation::pan_x(&self.view, -PAN_STEP * f64::from(x), layout));
        } else {
            self.zoom_x(WHEEL_ZOOM.powf(y.into()), Some(point), layout);
        }
    }

    fn zoom_x(&mut self, factor: f64, pointer: Option<Point>, layout: &Layout) {
        self.set_span(navigation::zoom_x(&self.view, factor, pointer, layout));
    }
}

fn is_near(a: Point, b: Point, layout: &Layout) -> bool {
    (a.x - b.x).hypot(a.y - b.y) <= CLICK_TOLERANCE * layout.scale_factor()
}
