//! Grid lines, tick labels and axis titles.

use std::borrow::Cow;

use super::{
    axis::YAxis,
    context::FrameContext,
    display_list::{DisplayListBuilder, Layer, TextRun},
    ticks::{Ticks, decade_label, decades},
};
use crate::{AxisStyle, Interval, Kind, Rect, Span, TimeZone, Unit, columns::RUN_WIDTH, unit::zone_abbreviation};

/// The least distance between ticks, in ems.
const X_TICK_SPACING: f32 = 6.5;
const Y_TICK_SPACING: f32 = 3.4;
/// The widest name, in ems, for which runs are left unnamed.
const MAX_RUN_NAME_WIDTH: f32 = 14.0;
/// More ticks than this clutter a large picture.
const MAX_X_TICKS: f32 = 12.0;
const MAX_Y_TICKS: f32 = 9.0;
/// In ems: the gap between the plot and a y label, and the centre of an x label below the plot.
const Y_LABEL_GAP: f32 = 0.6;
const X_LABEL_OFFSET: f32 = 1.2;
/// In ems: the height of the x axis under the plot, and of a row of axis titles.
pub(super) const X_AXIS_HEIGHT: f32 = 1.8;
pub(super) const AXIS_TITLE_HEIGHT: f32 = 1.7;

/// The labels of a y axis. They are measured first, because the plot starts where they end.
#[derive(Debug, Default)]
pub(super) struct YLabels(Vec<(f64, TextRun)>);

impl YLabels {
    /// Formats the labels of `axis` for a plot of `height`, and returns the width that they need.
    pub fn measure(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        axis: &YAxis,
        unit: &Unit,
        style: &AxisStyle,
        height: f32,
    ) -> f32 {
        self.0.clear();
        // A low plot gets closer ticks, so that it has more than the one at 0.
        let spacing = (Y_TICK_SPACING * builder.em).max(height / MAX_Y_TICKS).min(height / 2.6).max(1.5 * builder.em);
        let (fraction, range, decade_count) = (f64::from(spacing / height), axis.range(), axis.linear_range().length());
        let mut add_label = |value, text: &dyn std::fmt::Display| {
            self.0.push((value, builder.format_text(style.display_tick(value, text))));
        };
        if axis.is_log() && decade_count >= 1.5 {
            let stride = ((decade_count * fraction * 0.7).ceil() as i32).max(1);
            decades(unit, range, stride).for_each(|value| add_label(value, &decade_label(unit, value)));
        } else {
            let time_zone = TimeZone::UTC;
            let create_ticks = |factor: f64| Ticks::new(unit, &time_zone, range, range.length() * fraction * factor);
            // A range on both sides of 0 can be longer than the step and still hold no other tick.
            let has_two_ticks = |&factor: &f64| create_ticks(factor).values().nth(1).is_some();
            let ticks = create_ticks([1.0, 0.5].into_iter().find(has_two_ticks).unwrap_or(0.25));
            ticks.values().for_each(|value| add_label(value, &ticks.label(value)));
        }
        // A typical label sets the least width, so that the plot stays still as labels change.
        let typical_width = builder.format_text(if *unit == Unit::Bytes { "000 MiB" } else { "000 m" }).width;
        (self.0.iter().map(|(_, run)| run.width).fold(typical_width, f32::max) + Y_LABEL_GAP * builder.em).ceil()
    }

    /// Draws the labels left of the plot with grid lines or, for the secondary axis, right of it.
    pub fn draw(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        frame: &FrameContext<'_>,
        axis: &YAxis,
        is_secondary: bool,
    ) {
        let (plot, theme, gap) = (frame.geometry.plot, &frame.style.theme, Y_LABEL_GAP * builder.em);
        let mut previous = Rect::default();
        for (value, run) in self.0.drain(..) {
            let (y, left) =
                (axis.pixel(value), if is_secondary { plot.right + gap } else { plot.left - gap - run.width });
            let rect = run.rect(left, y);
            if rect.top < frame.geometry.bounds.top || rect.overlaps(&previous) {
                continue;
            }
            previous = rect;
            if is_secondary {
                builder.draw_horizontal_line(Layer::Over, y, Rect::new(plot.right, 0.0, 0.6 * gap, 0.0), theme.axis);
            } else if y < plot.bottom - builder.hairline_width {
                let (layer, color) = if value == 0.0 { (Layer::Over, theme.axis) } else { (Layer::Under, theme.grid) };
                builder.draw_horizontal_line(layer, y, plot, color);
            }
            builder.draw_label(run, left, y, theme.muted);
        }
    }
}

/// Draws the titles of the y axes above `area`, which is the plot with its labels.
pub(super) fn draw_y_titles(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, area: Rect) {
    let (style, center_y) = (frame.style, area.top - (AXIS_TITLE_HEIGHT - 0.45) * builder.em);
    let secondary_axis = frame.source.secondary_axis.as_ref().filter(|_| frame.geometry.secondary_axis.is_some());
    let max_width = area.width() / if secondary_axis.is_some() { 2.0 } else { 1.0 } - builder.em;
    if let Some(run) = builder.fit_text(&style.y_axis.title, builder.font(), max_width) {
        builder.draw_label(run, area.left, center_y, style.theme.muted);
    }
    let secondary_title = secondary_axis.and_then(|axis| match style.secondary_axis.title.as_str() {
        // Two axes in one unit look alike, so the second names its lines.
        "" if axis.unit == frame.source.meta.y_unit => Some(Cow::from(axis.line_names.join(", "))),
        "" => axis.unit.caption().map(Cow::from),
        title => Some(title.into()),
    });
    if let Some(run) = secondary_title.and_then(|title| builder.fit_text(&title, builder.font(), max_width)) {
        let left = area.right - run.width;
        builder.draw_label(run, left, center_y, style.theme.muted);
    }
}

pub(super) fn draw_x_title(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>) {
    let plot = frame.geometry.plot;
    if let Some(run) = builder.fit_text(&frame.style.x_axis.title, builder.font(), plot.width()) {
        let (left, center_y) =
            (plot.center().x - run.width / 2.0, plot.bottom + (X_LABEL_OFFSET + AXIS_TITLE_HEIGHT) * builder.em);
        builder.draw_label(run, left, center_y, frame.style.theme.muted);
    }
}

/// Draws the x axis. `area_left` is the left end of the y labels, under which the time zone goes.
pub(super) fn draw_x_axis(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, area_left: f32) {
    let (plot, axis, style) = (frame.geometry.plot, &frame.geometry.x_axis, frame.style);
    builder.fill_rect(
        Layer::Over,
        Rect::new(plot.left, plot.bottom, plot.width(), builder.hairline_width),
        0.0,
        style.theme.axis,
    );
    if frame.source.meta.kind == Kind::Runs {
        return draw_run_names(builder, frame);
    }
    // The width of a lone sample's bar is arbitrary, so ticks would show a duration that the data lacks.
    let is_single_bar = frame.source.len() == 1 && frame.source.lines().is_empty() && frame.view.span == Span::All;
    if frame.is_blank() || is_single_bar {
        return;
    }
    let (unit, mut min_left) = (frame.source.axis_unit(), f32::MIN);
    if *unit == Unit::UnixTime && style.x_axis.tick_formatter.is_none() {
        let run = builder.format_text(zone_abbreviation(&style.time_zone, axis.range().to));
        draw_x_label(builder, frame, area_left + run.width / 2.0, run, &mut min_left);
        min_left += 0.5 * builder.em;
    }
    // Tick labels such as `1.5M` do not show a unit that has no symbol, so it is named at the end of the axis.
    let mut max_right = f32::MAX;
    if let Some(caption) =
        unit.caption().filter(|_| style.x_axis.title.is_empty() && style.x_axis.tick_formatter.is_none())
        && let Some(run) = builder.fit_text(caption, builder.font(), plot.width() / 3.0)
    {
        max_right = plot.right - run.width - builder.em;
        draw_x_label(builder, frame, plot.right - run.width / 2.0 - 1.0, run, &mut { min_left });
    }
    let ticks_with_step = |min_step| Ticks::new(unit, &style.time_zone, axis.range(), min_step);
    let format_label = |builder: &mut DisplayListBuilder<'_>, ticks: Ticks<'_>, value| {
        builder.format_text(style.x_axis.display_tick(value, ticks.label(value)))
    };
    let ticks =
        ticks_with_step(f64::from((X_TICK_SPACING * builder.em).max(plot.width() / MAX_X_TICKS)) * axis.resolution());
    let end_values = ticks.values().take(1).chain(ticks.values().last());
    let max_width = end_values.map(|value| format_label(builder, ticks, value).width).fold(0.0, f32::max);
    let ticks =
        ticks_with_step(ticks.step.max(f64::from(max_width + 2.0 * builder.em) * axis.resolution()) * (1.0 - 1e-9));

    // A window that is longer than the run so far starts before time 0, which gets no labels.
    let has_negative_x = frame.source.extent().is_some_and(|(first, _)| first < 0.0) || axis.range().to < 0.0;
    let tick_rect = Rect::new(0.0, plot.bottom, 0.0, (0.4 * builder.em).round());
    for value in ticks.values().filter(|&value| value >= 0.0 || has_negative_x) {
        let x = axis.pixel(value).max(plot.left + 0.5).min(plot.right - 0.5);
        builder.draw_vertical_line(Layer::Over, x, tick_rect, style.theme.axis);
        let run = format_label(builder, ticks, value);
        if x + run.width / 2.0 <= max_right {
            draw_x_label(builder, frame, x, run, &mut min_left);
        }
    }
}

/// Centres a label under `x`, unless it would be clipped or start left of `min_left`, which it advances.
fn draw_x_label(
    builder: &mut DisplayListBuilder<'_>,
    frame: &FrameContext<'_>,
    x: f32,
    run: TextRun,
    min_left: &mut f32,
) {
    let (left, right, bounds) = (x - run.width / 2.0, x + run.width / 2.0, frame.geometry.bounds);
    if left >= min_left.max(bounds.left) && right <= bounds.right - builder.hairline_width {
        *min_left = right + 0.5 * builder.em;
        builder.draw_label(
            run,
            left,
            frame.geometry.plot.bottom + X_LABEL_OFFSET * builder.em,
            frame.style.theme.muted,
        );
    }
}

fn draw_run_names(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>) {
    let (axis, em) = (&frame.geometry.x_axis, builder.em);
    let (Interval { from, to }, pixels_per_run) = (axis.range(), axis.resolution().recip() as f32);
    let mut spacing = X_TICK_SPACING * em;
    // If not every run can be named, fewer are, so that their names are whole.
    if pixels_per_run < spacing {
        let last_name = frame.source.store.last_x().and_then(|x| frame.source.markers(x, x).next());
        let run = last_name.and_then(|marker| builder.fit_text(&marker.text, builder.font(), MAX_RUN_NAME_WIDTH * em));
        spacing = spacing.max(run.map_or(0.0, |run| run.width + 1.5 * em));
    }
    let stride = (spacing / pixels_per_run).ceil().max(1.0);
    let runs = frame.source.range(from - RUN_WIDTH / 2.0, to - RUN_WIDTH / 2.0);
    let mut min_left = f32::MIN;
    for index in (runs.start.next_multiple_of(stride as usize)..runs.end).step_by(stride as usize) {
        let x = frame.source.store.x(index);
        let run = match frame.source.markers(x, x).next() {
            Some(marker) => {
                builder.fit_text(&marker.text, builder.font(), (stride * pixels_per_run - em).min(30.0 * em))
            }
            None => (frame.source.len() > 1).then(|| builder.format_text(index + 1)),
        };
        if let Some(run) = run {
            draw_x_label(builder, frame, axis.pixel(x + RUN_WIDTH / 2.0), run, &mut min_left);
        }
    }
}
