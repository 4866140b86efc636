//! The overview under a graph: the total of the whole run, with the visible range marked.

use std::sync::Arc;

use costgraph_core::{Interval, Kind, Profile, Span};
use costgraph_render::EguiGraph;
use egui::{CursorIcon, Rangef, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2};

use super::snapshot::{Epoch, PaneSnapshot, SampleVersion};
use crate::window::{
    job::{Job, Priority},
    widgets::{area, outdated_mark, theme},
};

pub const HEIGHT: f32 = 38.0;
pub const COMPACT_HEIGHT: f32 = 16.0;
/// The horizontal distance between vertices of the outline, in points.
const OUTLINE_STEP: f32 = 3.0;
/// The distance from an edge of the visible range within which a drag moves that edge, in points.
const EDGE_GRAB_DISTANCE: f32 = 5.0;

/// What a drag moves.
#[derive(Clone, Copy)]
enum DragTarget {
    /// The visible range. Holds the x offset of the pointer from its left edge.
    Range(f64),
    /// One edge. Holds the x of the other edge, which stays fixed.
    Edge(f64),
}

/// A vertex of the outline: its x, and the largest total on each side of zero around it.
#[derive(Debug, PartialEq)]
struct OutlineVertex {
    x: f64,
    positive: f64,
    negative: f64,
}

/// The totals of a whole run.
struct Outline {
    /// The stretches between gaps.
    segments: Vec<Vec<OutlineVertex>>,
    /// The costs at the bottom and at the top of the strip.
    cost_range: Interval,
}

impl Outline {
    /// Each vertex takes the extreme totals of its interval, so that no spike is missed.
    fn compute(profile: &Profile, extent: Interval, step_count: usize) -> Self {
        let step_length = (extent.to - extent.from) / step_count.max(1) as f64;
        let (mut segments, mut start) = (Vec::<Vec<_>>::new(), profile.indices().start);
        for step in 0..=step_count {
            let x = extent.from + step_length * step as f64;
            let end = profile.range(f64::NEG_INFINITY, x + step_length / 2.0).end;
            if end <= start {
                continue;
            }
            if segments.is_empty() || profile.follows_gap(start) {
                segments.push(Vec::new());
            }
            let totals = profile.totals(std::mem::replace(&mut start, end)..end);
            let vertex = OutlineVertex { x, positive: totals.max_total, negative: totals.min_total };
            if let Some(segment) = segments.last_mut() {
                segment.push(vertex);
            }
        }
        // An amount lasts until the next sample, and the last one until the end of the extent.
        if let Some(segment) = segments.last_mut().filter(|_| profile.meta.kind == Kind::Amounts) {
            segment.extend(segment.last().map(|last| OutlineVertex { x: extent.to, ..*last }));
        }
        let totals = profile.totals(profile.indices());
        Self { segments, cost_range: Interval::new(totals.min_total, totals.max_total.max(f64::MIN_POSITIVE)) }
    }
}

pub struct Overview {
    /// The request includes the step count, and the version includes the x range.
    job: Job<(Epoch, usize), (SampleVersion, Interval), Outline>,
    drag_target: Option<DragTarget>,
}

impl Default for Overview {
    fn default() -> Self {
        Self { job: Job::new("overview", Priority::Low), drag_target: None }
    }
}

impl Overview {
    /// Fills `ui`, under the plot of `graph` as it was last drawn.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &Arc<PaneSnapshot>, graph: &mut EguiGraph) {
        let (plot, Interval { from: first, to: last }, Interval { from, to }) = {
            let layout = graph.layout();
            (layout.plot(), layout.extent(), layout.x_axis().range())
        };
        let (available, scale) = (ui.max_rect(), ui.pixels_per_point());
        let rect = Rect::from_x_y_ranges(
            plot.left / scale..=plot.right / scale,
            available.top() + 1.0..=available.bottom() - (available.height() / 4.0).round(),
        );
        if !rect.is_positive() || last <= first || snapshot.profile.is_empty() {
            return;
        }
        let x_to_screen = |x: f64| rect.left() + rect.width() * ((x - first) / (last - first)).clamp(0.0, 1.0) as f32;
        let screen_to_x = |x_to_screen: f32| {
            first + (last - first) * f64::from((x_to_screen - rect.left()) / rect.width()).clamp(0.0, 1.0)
        };
        let visible = Rangef::new(x_to_screen(from), x_to_screen(to));
        // The right edge of a live graph lags slightly behind the newest sample.
        let is_all = graph.controller.view.span == Span::All || visible.span() > rect.width() - 1.0;
        self.update_outline(ui.ctx(), snapshot, Interval::new(first, last), available.width());
        outdated_mark::dim(ui, self.job.is_outdated());
        self.paint(ui, rect, x_to_screen, (!is_all).then_some(visible));

        let response = ui.interact(
            rect.expand2(egui::vec2(EDGE_GRAB_DISTANCE, 0.0)),
            ui.scope_id().with("strip"),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "The whole run"));
        let drag_target_at = |pointer: f32| match pointer {
            // If the whole run is visible there is no range to move, so a drag selects one.
            _ if is_all => DragTarget::Edge(screen_to_x(pointer)),
            _ if visible.span() > 3.0 * EDGE_GRAB_DISTANCE && (pointer - visible.min).abs() < EDGE_GRAB_DISTANCE => {
                DragTarget::Edge(to)
            }
            _ if visible.span() > 3.0 * EDGE_GRAB_DISTANCE && (pointer - visible.max).abs() < EDGE_GRAB_DISTANCE => {
                DragTarget::Edge(from)
            }
            _ if visible.contains(pointer) => DragTarget::Range(screen_to_x(pointer) - from),
            _ => DragTarget::Range((to - from) / 2.0),
        };
        let pressed_at =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.is_pointer_button_down_on());
        self.drag_target = pressed_at.map(|pointer| self.drag_target.unwrap_or_else(|| drag_target_at(pointer.x)));
        if let Some(drag_target) = self.drag_target.or(response.hover_pos().map(|pointer| drag_target_at(pointer.x))) {
            ui.ctx().set_cursor_icon(if matches!(drag_target, DragTarget::Edge(_)) {
                CursorIcon::ResizeHorizontal
            } else {
                CursorIcon::Grab
            });
        }

        let span = match self.drag_target.zip(response.interact_pointer_pos()) {
            _ if response.double_clicked() => Span::All,
            Some((DragTarget::Range(offset), pointer)) => {
                let left = (screen_to_x(pointer.x) - offset).min(last - (to - from)).max(first);
                Span::Range { from: left, to: left + (to - from) }
            }
            Some((DragTarget::Edge(other), pointer)) if (x_to_screen(other) - pointer.x).abs() > EDGE_GRAB_DISTANCE => {
                Span::Range { from: other.min(screen_to_x(pointer.x)), to: other.max(screen_to_x(pointer.x)) }
            }
            _ => return,
        };
        if span != graph.controller.view.span {
            graph.controller.set_span(span);
            ui.ctx().request_repaint();
        }
    }

    fn update_outline(&mut self, ctx: &egui::Context, snapshot: &Arc<PaneSnapshot>, extent: Interval, width: f32) {
        let request = (snapshot.epoch(), (width / OUTLINE_STEP) as usize);
        let (version, snapshot) = ((snapshot.sample_version(), extent), snapshot.clone());
        self.job.update(ctx, &request, version, move |(_, step_count), _| {
            Outline::compute(&snapshot.profile, extent, step_count)
        });
    }

    fn paint(&self, ui: &Ui, rect: Rect, x_to_screen: impl Fn(f64) -> f32, visible: Option<Rangef>) {
        let (theme, painter) = (theme::current_theme(ui.ctx()), ui.painter());
        if let Some(outline) = self.job.output() {
            let Interval { from: bottom, to: top } = outline.cost_range;
            let to_y = |cost: f64| rect.bottom() - ((cost - bottom) / (top - bottom)) as f32 * (rect.height() - 2.0);
            let [fill, stroke] = [0.16, 0.55].map(|tint| theme::tint_background(&theme, tint));
            let paint_side = |cost: fn(&OutlineVertex) -> f64| {
                for segment in &outline.segments {
                    let points = segment.iter().map(|vertex| pos2(x_to_screen(vertex.x), to_y(cost(vertex))));
                    area::paint(painter, points.collect(), to_y(0.0), fill, Stroke::new(1.0, stroke));
                }
            };
            paint_side(|vertex| vertex.positive);
            if bottom < 0.0 {
                paint_side(|vertex| vertex.negative);
            }
        }
        if let Some(visible) = visible {
            let visible_rect =
                Rect::from_x_y_ranges(visible.expand((1.5 - visible.span() / 2.0).max(0.0)), rect.y_range());
            let accent = theme::to_egui_color(theme.accent);
            painter.rect(visible_rect, 2, accent.gamma_multiply(0.16), Stroke::new(1.0, accent), StrokeKind::Inside);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outline_has_both_sides_of_zero_and_breaks_at_a_gap() {
        let mut profile = Profile::new();
        for (x, cost) in [(0.0, 1.0), (1.0, 2.0), (3.0, 4.0), (4.0, 3.0)] {
            if x == 3.0 {
                profile.push_gap();
            }
            profile.push(x, [("received", cost), ("sent", -2.0 * cost)]).unwrap();
        }
        let outline = Outline::compute(&profile, Interval::new(0.0, 4.0), 4);
        let vertex = |x, cost: f64| OutlineVertex { x, positive: cost, negative: -2.0 * cost };
        assert_eq!(outline.segments, [[vertex(0.0, 1.0), vertex(1.0, 2.0)], [vertex(3.0, 4.0), vertex(4.0, 3.0)]]);
        assert_eq!(outline.cost_range, Interval::new(-8.0, 4.0));

        profile.meta.kind = Kind::Amounts;
        assert_eq!(Outline::compute(&profile, Interval::new(0.0, 5.0), 5).segments[1].last(), Some(&vertex(5.0, 3.0)));
    }
}
