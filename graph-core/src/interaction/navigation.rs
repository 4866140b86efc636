//! The spans and scales that zooming and panning lead to.

use crate::{Interval, Layout, Point, Scale, Span, View, view::min_span_length};

/// The span after multiplying its length by `factor`, about `pointer` or else the middle.
///
/// Steps start from the view's target rather than the range on screen, so that quick steps add up
/// while it is still easing.
pub(super) fn zoom_x(view: &View, factor: f64, pointer: Option<Point>, layout: &Layout) -> Span {
    let (range, plot) = (view.span.resolve(layout.extent()), layout.plot());
    let length = (range.length() * factor).max(min_span_length(range));
    if length >= layout.extent().length() && factor > 1.0 {
        return Span::All;
    } else if pointer.is_none() && layout.is_live() && view.span.follows() {
        return Span::Last(length);
    }
    let anchor = pointer.map_or(0.5, |point| f64::from((plot.clamp(point).x - plot.left) / plot.width().max(1.0)));
    clamp_to_extent(range.from + (range.length() - length) * anchor, length, layout)
}

/// The span after moving right by `fraction` of its length.
pub(super) fn pan_x(view: &View, fraction: f64, layout: &Layout) -> Span {
    let range = view.span.resolve(layout.extent());
    clamp_to_extent(range.from + range.length() * fraction, range.length(), layout)
}

/// The range of `length` that starts nearest to `from` and stays on the profile.
pub(super) fn clamp_to_extent(from: f64, length: f64, layout: &Layout) -> Span {
    let extent = layout.extent();
    let from = from.min(extent.from.max(extent.to - length)).max(extent.from.min(extent.to - length));
    Span::Range { from, to: from + length }
}

/// The scale after multiplying its height by `factor`, about `pointer` or else the value nearest to zero.
pub(super) fn zoom_y(view: &View, factor: f64, pointer: Option<Point>, layout: &Layout) -> Scale {
    let (axis, plot) = (layout.y_axis(), layout.plot());
    let range = match view.scale {
        Scale::Fixed { bottom, top } => Interval::new(axis.to_linear(bottom), axis.to_linear(top)),
        _ => axis.linear_range(),
    };
    let anchor = match pointer {
        Some(point) => f64::from((plot.bottom - plot.clamp(point).y) / plot.height().max(1.0)),
        None if axis.is_log() => 0.0,
        None => (-range.from / range.length()).clamp(0.0, 1.0),
    };
    let height = range.length() * factor;
    axis.fixed_scale(range.from + (range.length() - height) * anchor, height)
}
