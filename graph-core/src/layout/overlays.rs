//! What is drawn over the bands: markers, limits, the selection, and marks for estimated samples and
//! for data that leaves the plot.

use std::ops::Range;

use super::{
    context::FrameContext,
    display_list::{DisplayListBuilder, Layer, TextRun},
    fit::reach_stat,
};
use crate::{Color, Interval, Kind, Mode, Point, Rect, profile::Side};

/// Draws the overlays, and adds the rectangles of their labels to `occupied`.
pub(super) fn draw(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, occupied: &mut Vec<Rect>) {
    // The markers of runs are their names, which the x axis shows.
    let has_markers = frame.source.meta.kind != Kind::Runs;
    draw_estimated_ranges(builder, frame);
    if let Some(selection) = frame.view.selection {
        draw_selection(builder, frame, selection);
    }
    if has_markers {
        draw_markers(builder, frame);
    }
    if frame.view.mode != Mode::Percent {
        draw_limits(builder, frame, occupied);
        let sides = Side::BOTH.into_iter().filter(|&side| side == Side::Positive || !frame.view.is_log());
        sides.for_each(|side| draw_overflow(builder, frame, side));
    }
    if has_markers && frame.has_axes {
        draw_marker_labels(builder, frame, occupied);
    }
}

/// The part of the plot that shows `range`.
fn plot_slice(frame: &FrameContext<'_>, range: Interval) -> Rect {
    let (plot, [left, right]) = (frame.geometry.plot, [range.from, range.to].map(|x| frame.geometry.x_axis.pixel(x)));
    Rect { left, right, ..plot }.intersect(&plot)
}

/// Fades each run of estimated samples, from halfway to the measured sample on either side.
fn draw_estimated_ranges(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>) {
    let (profile, color) = (frame.source, frame.style.theme.background.with_alpha(120));
    let border_before = |index: usize| {
        let [previous, next] = [index.wrapping_sub(1), index].map(|index| profile.sample_x(index));
        Some(f64::midpoint(previous.or(next)?, next.or(previous)?))
    };
    let ranges = profile.estimated_ranges();
    let in_view = ranges[ranges.partition_point(|range| range.end < frame.samples.start)..].iter();
    for range in in_view.take_while(|range| range.start <= frame.samples.end) {
        if let Some((from, to)) = border_before(range.start).zip(border_before(range.end)) {
            builder.fill_rect(Layer::Over, plot_slice(frame, Interval::new(from, to)), 0.0, color);
        }
    }
}

fn draw_selection(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, selection: Interval) {
    let (rect, accent) = (plot_slice(frame, selection), frame.style.theme.accent);
    builder.fill_rect(Layer::Over, rect, 0.0, accent.with_alpha(56));
    for x in [selection.from, selection.to].into_iter().filter(|&x| frame.geometry.x_axis.range().contains(x)) {
        builder.draw_vertical_line(Layer::Over, frame.geometry.x_axis.pixel(x), rect, accent);
    }
}

/// The pixel x and text of the markers in view, skipping those within `min_distance` of the one before.
fn spaced_markers<'a>(frame: &'a FrameContext<'_>, min_distance: f32) -> impl Iterator<Item = (f32, &'a str)> {
    let axis = &frame.geometry.x_axis;
    let Interval { mut from, to } = axis.range();
    std::iter::from_fn(move || {
        let marker = frame.source.markers(from, to).next()?;
        let x = axis.pixel(marker.x);
        from = axis.x_at(x + min_distance).max(marker.x.next_up());
        Some((x, marker.text.as_str()))
    })
}

fn draw_markers(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>) {
    let (plot, Interval { from, to }) = (frame.geometry.plot, frame.geometry.x_axis.range());
    // Lines for very many markers would hide the graph, so those get only their dots.
    let is_dense = frame.source.markers(from, to).len() as f32 * 2.0 * builder.em > plot.width();
    let (accent, hairline) = (frame.style.theme.accent, builder.hairline_width);
    for (x, _) in spaced_markers(frame, 6.0 * hairline) {
        if !is_dense {
            builder.draw_vertical_line(Layer::Over, x, plot, accent.with_alpha(190));
        }
        let dot = Rect::new((x - hairline / 2.0).round() - 2.0 * hairline, plot.top, 5.0 * hairline, 5.0 * hairline);
        builder.fill_rect(Layer::Over, dot, dot.width() / 2.0, accent);
    }
}

fn draw_marker_labels(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, occupied: &mut Vec<Rect>) {
    let em = builder.em;
    for (x, text) in spaced_markers(frame, 2.0 * em) {
        if let Some(run) = builder.fit_text(text, builder.font(), 14.0 * em) {
            let lefts = [x + 0.5 * em, x - run.width - 1.4 * em];
            let tops = [0.3, 2.1].map(|ems| frame.geometry.plot.top + ems * em);
            let corners = tops.into_iter().flat_map(|top| lefts.map(|left| Point::new(left, top)));
            draw_boxed_label(builder, frame, run, corners, frame.style.theme.text, occupied);
        }
    }
}

fn draw_limits(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, occupied: &mut Vec<Rect>) {
    let (plot, em, color) = (frame.geometry.plot, builder.em, frame.style.theme.warning);
    let limits = frame.source.limits.iter().map(|limit| (frame.geometry.y_axis.pixel(limit.cost), limit));
    let in_view = limits.filter(|(y, _)| (plot.top..=plot.bottom).contains(y));
    let (dash_length, period) = ((0.6 * em).round(), em.round().max(1.0));
    for (y, _) in in_view.clone() {
        // Between the dashes, for contrast over a band of a similar colour.
        builder.draw_horizontal_line(Layer::Over, y, plot, frame.style.theme.background.with_alpha(200));
        for dash in 0..(plot.width() / period).ceil() as usize {
            let left = plot.left + dash as f32 * period;
            builder.draw_horizontal_line(
                Layer::Over,
                y,
                Rect { left, right: (left + dash_length).min(plot.right), ..plot },
                color,
            );
        }
    }
    for (y, limit) in in_view.filter(|_| frame.has_axes) {
        if let Some(run) = builder.fit_text(&limit.name, builder.font(), 14.0 * em) {
            let corners = [y - 1.9 * em, y + 0.35 * em].map(|top| Point::new(plot.left + 0.5 * em, top));
            draw_boxed_label(builder, frame, run, corners, color, occupied);
        }
    }
}

/// Draws `run` on a small panel, at the first of `corners` that is free.
fn draw_boxed_label(
    builder: &mut DisplayListBuilder<'_>,
    frame: &FrameContext<'_>,
    run: TextRun,
    corners: impl IntoIterator<Item = Point>,
    color: Color,
    occupied: &mut Vec<Rect>,
) {
    let (em, theme) = (builder.em, &frame.style.theme);
    let mut rects =
        corners.into_iter().map(|corner| Rect::new(corner.x, corner.y, run.width + 0.9 * em, 1.55 * em).round());
    let is_free = |rect: &Rect| {
        rect.intersect(&frame.geometry.plot) == *rect
            && !occupied.iter().any(|other| other.overlaps(&rect.grow(0.2 * em, 0.0)))
    };
    if let Some(rect) = rects.find(is_free) {
        builder.draw_panel(Layer::Over, rect, theme.panel, theme.axis);
        builder.draw_text(Layer::Over, run, rect.left + 0.45 * em, rect.center().y, color);
        occupied.push(rect);
    }
}

/// Draws a bar along the edge of the plot wherever data on `side` goes beyond it.
fn draw_overflow(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, side: Side) {
    let (axis, plot, hairline) = (&frame.geometry.x_axis, frame.geometry.plot, builder.hairline_width);
    if !has_overflow(frame, side, frame.samples.clone()) {
        return;
    }
    let (columns, cell_width, height) = (axis.columns(), 4 * (hairline as i64).max(1), 3.0 * hairline);
    let top = match side {
        Side::Positive => (plot.top - height - hairline).max(frame.geometry.bounds.top),
        Side::Negative => plot.bottom.min(frame.geometry.bounds.bottom - height),
    };
    let mut draw_bar = |columns: Range<i64>| {
        let [from, to] = [columns.start, columns.end].map(|column| axis.grid().x(column, 0.0));
        let bar = Rect { top, bottom: top + height, ..plot_slice(frame, Interval::new(from, to)) };
        builder.fill_rect(Layer::Over, bar, height / 2.0, frame.style.theme.warning);
    };
    let mut current: Option<Range<i64>> = None;
    let cells = columns.start.div_euclid(cell_width)..columns.end.div_euclid(cell_width) + 1;
    find_overflow(frame, side, cells, cell_width, &mut |columns| match &mut current {
        Some(current) if current.end == columns.start => current.end = columns.end,
        _ => current.replace(columns).into_iter().for_each(&mut draw_bar),
    });
    current.into_iter().for_each(draw_bar);
}

/// Whether any of `samples` goes beyond the plot on `side`.
fn has_overflow(frame: &FrameContext<'_>, side: Side, samples: Range<usize>) -> bool {
    let reach = frame.shown.store.max_stat(samples, reach_stat(frame.view.mode, side));
    let (y, plot) = (frame.geometry.y_axis.pixel(side.sign() * reach), frame.geometry.plot);
    reach > 0.0 && if side == Side::Positive { y <= plot.top - 1.0 } else { y >= plot.bottom + 1.0 }
}

/// Calls `report`, from left to right, with the columns of each cell in which a sample in view goes
/// beyond the plot on `side`.
fn find_overflow(
    frame: &FrameContext<'_>,
    side: Side,
    cells: Range<i64>,
    cell_width: i64,
    report: &mut impl FnMut(Range<i64>),
) {
    let (geometry, columns) = (frame.geometry, cells.start * cell_width..cells.end * cell_width);
    let samples = geometry.x_axis.grid().samples(frame.shown, columns.clone());
    let samples = samples.start.max(frame.samples.start)..samples.end.min(frame.samples.end);
    if !has_overflow(frame, side, samples) {
        return;
    } else if cells.end - cells.start == 1 {
        return report(columns);
    }
    let middle = cells.start + (cells.end - cells.start) / 2;
    find_overflow(frame, side, cells.start..middle, cell_width, report);
    find_overflow(frame, side, middle..cells.end, cell_width, report);
}
