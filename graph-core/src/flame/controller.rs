//! Applies input to the view of a flame graph.

use std::collections::VecDeque;

use super::{FlameLayout, FlameView, paths::ROOT};
use crate::{
    Action, Button, Input, Interval, Point,
    interaction::controller::{CLICK_TOLERANCE, KEY_ZOOM, MAX_PENDING_EVENTS, PAN_STEP, WHEEL_ZOOM},
};

/// The rows by which one notch of the wheel or one key press scrolls.
const SCROLL_STEP: f64 = 3.0;
/// The factor by which a click multiplies the range, on merged frames that already fill most of it.
const MERGED_ZOOM: f64 = 0.125;
/// The least share of the whole tree that can be in view. Prefix sums resolve little more.
const MIN_WINDOW_SHARE: f64 = 1e-12;

/// Something that the user did with a flame graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FlameEvent {
    /// A frame was clicked. The primary button also zooms to it.
    FrameClicked {
        /// The whole name of its function.
        name: String,
        /// The button.
        button: Button,
    },
}

#[derive(Clone, Copy, Debug)]
struct Drag {
    start: Point,
    /// The range in view and the depth of the top row, at `start`.
    range: Interval,
    scroll: f64,
}

/// Changes a [`FlameView`] from toolkit-neutral [`Input`].
///
/// | input | effect |
/// | --- | --- |
/// | click on a frame | zooms to it; on the zoomed frame, zooms out one level |
/// | click on the heading, Escape, Home, 0 | resets |
/// | wheel, up, down | scrolls |
/// | Ctrl-wheel, pinch, +, - | zooms about the pointer |
/// | drag, left, right | pans |
#[derive(Clone, Debug, Default)]
pub struct FlameController {
    /// The view. The host may change it too.
    pub view: FlameView,
    drag: Option<Drag>,
    events: VecDeque<FlameEvent>,
}

impl FlameController {
    /// A controller that starts with `view`.
    pub fn new(view: FlameView) -> Self {
        Self { view, ..Self::default() }
    }

    /// Returns the view to draw at `now`, in seconds on any monotonic clock. Call it once a frame.
    pub fn advance(&mut self, now: f64) -> &FlameView {
        self.view.time = Some(now);
        &self.view
    }

    /// Whether a button is down, so that pointer moves are needed even outside the graph.
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Returns what the user has done since the last call.
    pub fn take_events(&mut self) -> Vec<FlameEvent> {
        self.events.drain(..).collect()
    }

    /// Applies `input` to the graph that `layout` last described. Returns whether it must be redrawn.
    pub fn handle(&mut self, input: Input, layout: &FlameLayout) -> bool {
        if let Some(affects_hover) = input.move_pointer(&mut self.view.pointer, layout.bounds()) {
            self.drag_to_pointer(layout);
            return affects_hover || self.is_dragging();
        }
        let hover = self.view.pointer.filter(|&pointer| layout.bounds().contains(pointer));
        match (input.resolve_key(), hover) {
            (Input::Press(Button::Primary, _), Some(start)) => {
                self.drag = Some(Drag { start, range: self.get_range(layout), scroll: self.get_scroll(layout) });
            }
            (Input::Press(button, _), Some(point)) => self.report_click(point, button, layout),
            (Input::Release(Button::Primary) | Input::CancelDrag, _) => {
                let (Some(drag), has_moved) = (self.drag.take(), std::mem::take(&mut self.view.dragging)) else {
                    return false;
                };
                if !has_moved && input != Input::CancelDrag {
                    self.report_click(drag.start, Button::Primary, layout);
                    self.zoom_to_frame(drag.start, layout);
                }
            }
            (Input::Wheel { x, y, modifiers }, Some(_)) if x.is_finite() && y.is_finite() => match modifiers.command {
                true => self.zoom_by(WHEEL_ZOOM.powf(y.into()), hover, layout),
                false => self.move_by(-PAN_STEP * f64::from(x), -SCROLL_STEP * f64::from(y), layout),
            },
            (Input::Pinch(factor), Some(_)) if factor > 0.0 => self.zoom_by(1.0 / f64::from(factor), hover, layout),
            (Input::Action(Action::ZoomIn), _) => self.zoom_by(KEY_ZOOM, hover, layout),
            (Input::Action(Action::ZoomOut), _) => self.zoom_by(1.0 / KEY_ZOOM, hover, layout),
            (Input::Action(Action::ZoomInY), _) => self.move_by(0.0, -SCROLL_STEP, layout),
            (Input::Action(Action::ZoomOutY), _) => self.move_by(0.0, SCROLL_STEP, layout),
            (Input::Action(Action::PanLeft), _) => self.move_by(-PAN_STEP, 0.0, layout),
            (Input::Action(Action::PanRight), _) => self.move_by(PAN_STEP, 0.0, layout),
            (Input::Action(Action::Cancel | Action::Reset), _) => self.view.reset(),
            _ => return false,
        }
        true
    }

    fn report_click(&mut self, point: Point, button: Button, layout: &FlameLayout) {
        if let Some(node) = layout.hit_test(point) {
            self.events.drain(..self.events.len().saturating_sub(MAX_PENDING_EVENTS - 1));
            self.events.push_back(FlameEvent::FrameClicked { name: node.name().into(), button });
        }
    }

    fn zoom_to_frame(&mut self, point: Point, layout: &FlameLayout) {
        let Some((frame, node)) = layout.find_frame(point) else {
            if point.y < layout.plot().top {
                self.view.reset();
            }
            return;
        };
        let (mut zoom, zooms_callers) = (node.path(), frame.branch_index > 0);
        // Merged frames have no path, so they are a window on their parent.
        let window = frame.merged_slots.clone().map(|slots| {
            let [from, to] = [slots.start, slots.end].map(|slot| node.branch.edges[slot as usize]);
            to_fractions(Interval::new(from, to), node.branch.get_extent(node.id))
        });
        if zooms_callers == self.view.zooms_callers {
            if window.is_some() && frame.rect.width() > layout.plot().width() / 2.0 {
                return self.zoom_by(MERGED_ZOOM, Some(point), layout);
            } else if (&zoom, None) == (&self.view.zoom, window.or(self.view.window)) {
                zoom.pop();
            }
        }
        // The rows of a function's callers and callees stay where they are.
        let keeps_scroll = layout.has_callers() && (node.id != ROOT || window.is_some());
        self.view.scroll = keeps_scroll.then(|| self.get_scroll(layout));
        (self.view.zoom, self.view.zooms_callers, self.view.window) = (zoom, zooms_callers, window);
    }

    fn drag_to_pointer(&mut self, layout: &FlameLayout) {
        let Some((Drag { start, range, scroll }, point)) = self.drag.zip(self.view.pointer) else { return };
        let (offset_x, offset_y) = (start.x - point.x, start.y - point.y);
        self.view.dragging |= offset_x.hypot(offset_y) > CLICK_TOLERANCE * layout.camera.scale_factor;
        if self.view.dragging {
            let shift = f64::from(offset_x / layout.plot().width()) * range.length();
            self.set_range(range.from + shift, range.length(), layout);
            self.set_scroll(scroll + f64::from(offset_y / layout.camera.row_height), layout);
        }
    }

    /// Pans by `width_fraction` of the view, and scrolls by `row_count`.
    fn move_by(&mut self, width_fraction: f64, row_count: f64, layout: &FlameLayout) {
        let range = self.get_range(layout);
        if width_fraction != 0.0 {
            self.set_range(range.from + width_fraction * range.length(), range.length(), layout);
        }
        if row_count != 0.0 {
            self.set_scroll(self.get_scroll(layout) + row_count, layout);
        }
    }

    fn zoom_by(&mut self, factor: f64, pointer: Option<Point>, layout: &FlameLayout) {
        let (range, plot) = (self.get_range(layout), layout.plot());
        let anchor = pointer.map_or(0.5, |pointer| f64::from((pointer.x - plot.left) / plot.width()).clamp(0.0, 1.0));
        let length = (range.length() * factor).clamp(MIN_WINDOW_SHARE, 1.0);
        self.set_range(range.from + anchor * (range.length() - length), length, layout);
    }

    /// The range that will be in view after any easing, where the whole tree spans 0 to 1.
    fn get_range(&self, layout: &FlameLayout) -> Interval {
        layout.camera.resolve_window(self.view.window)
    }

    fn set_range(&mut self, from: f64, length: f64, layout: &FlameLayout) {
        let from = from.min(1.0 - length).max(0.0);
        let window = to_fractions(Interval::new(from, from + length), layout.camera.zoomed_range);
        if window.length() > 0.0 && window.length().is_finite() {
            self.view.window = Some(window);
        }
    }

    fn get_scroll(&self, layout: &FlameLayout) -> f64 {
        layout.camera.clamp_scroll(self.view.scroll.unwrap_or(layout.camera.target_scroll))
    }

    fn set_scroll(&mut self, scroll: f64, layout: &FlameLayout) {
        self.view.scroll = Some(layout.camera.clamp_scroll(scroll));
    }
}

/// Expresses `range` on a scale on which `unit_range` spans 0 to 1.
fn to_fractions(range: Interval, unit_range: Interval) -> Interval {
    let [from, to] = [range.from, range.to].map(|x| (x - unit_range.from) / unit_range.length());
    Interval::new(from, to)
}
