//! The crosshair, the tooltip and the zoom box.

use super::{
    context::FrameContext,
    display_list::{DisplayListBuilder, Layer, TextRun},
    hit::{self, Hit, LineHit},
    legend::{NAME_INDENT, Swatch},
};
use crate::{Color, Kind, Mode, Point, Rect, Theme, Unit, analysis::shorten_name, columns::Join};

/// In ems.
const ROW_HEIGHT: f32 = 1.55;
const PADDING: f32 = 0.7;
const COLUMN_GAP: f32 = 1.4;
/// The most extra lines that a tooltip lists.
const MAX_LINES: usize = 12;

/// A row of the tooltip: a name on the left and a value on the right.
#[derive(Debug)]
pub(crate) struct TooltipRow {
    pub swatch: Option<Swatch>,
    pub name: Option<TextRun>,
    pub value: Option<TextRun>,
    pub color: Color,
}

/// What is under the pointer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Hover {
    pub band: Option<Hit>,
    /// The value on the y axis of the band's line or outer edge.
    pub band_value: f64,
    pub line: Option<LineHit>,
}

pub(super) fn draw_crosshair(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, x: f32) {
    let plot = frame.geometry.plot;
    if (plot.left..=plot.right).contains(&x) {
        builder.draw_vertical_line(Layer::Over, x, plot, frame.style.theme.text.with_alpha(150));
    }
}

pub(super) fn draw_zoom_box(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, zoom_box: Rect) {
    let (rect, accent) = (zoom_box.intersect(&frame.geometry.plot), frame.style.theme.accent);
    builder.fill_rect(Layer::Top, rect, 0.0, accent.with_alpha(50));
    for (x, y) in [(rect.left, rect.top), (rect.right, rect.bottom)] {
        builder.draw_vertical_line(Layer::Top, x, rect, accent);
        builder.draw_horizontal_line(Layer::Top, y, rect, accent);
    }
}

/// Draws the crosshair and the tooltip for `pointer`. `rows` is scratch space.
pub(super) fn draw(
    builder: &mut DisplayListBuilder<'_>,
    frame: &FrameContext<'_>,
    hover: Hover,
    pointer: Point,
    rows: &mut Vec<TooltipRow>,
) {
    let geometry = frame.geometry;
    let any_line = || frame.lines.iter().find_map(|line| hit::probe_line(geometry, frame.source, line, pointer));
    let Some(x) = hover.band.map(|hit| hit.x).or_else(|| Some(hover.line.or_else(|| Some(any_line()?.0))?.x)) else {
        return draw_crosshair(builder, frame, pointer.x);
    };
    let pixel_x = if geometry.x_axis.grid().join == Join::Line { geometry.x_axis.pixel(x) } else { pointer.x };
    draw_crosshair(builder, frame, pixel_x);
    if let Some(LineHit { line_index, x, cost }) = hover.line {
        let line = &frame.lines[line_index];
        draw_dot(
            builder,
            frame,
            Point::new(geometry.x_axis.pixel(x), geometry.line_axis(line).pixel(cost)),
            line.color,
        );
    } else if let Some(centre) = hover.band.and_then(|hit| hit.centre) {
        draw_dot(
            builder,
            frame,
            Point::new(pixel_x, geometry.y_axis.pixel(hover.band_value)),
            frame.bands.color(centre),
        );
    }
    rows.clear();
    RowBuilder { builder, frame, rows }.add_rows(hover, x, pointer);
    draw_panel(builder, &frame.style.theme, [geometry.bounds, geometry.plot], rows, pointer);
}

fn draw_dot(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, center: Point, color: Color) {
    let hairline = builder.hairline_width;
    if frame.geometry.plot.grow(1.0, 1.0).contains(center) {
        let core =
            Rect::new((center.x - hairline / 2.0).round(), (center.y - hairline / 2.0).round(), hairline, hairline);
        for (radius, color) in [(5.0, frame.style.theme.text), (3.0, color)] {
            let rect = core.grow(radius * hairline, radius * hairline);
            builder.fill_rect(Layer::Top, rect, rect.width() / 2.0, color);
        }
    }
}

struct RowBuilder<'a, 'b> {
    builder: &'a mut DisplayListBuilder<'b>,
    frame: &'a FrameContext<'a>,
    rows: &'a mut Vec<TooltipRow>,
}

impl RowBuilder<'_, '_> {
    /// Adds the rows in order of importance, because the last are dropped where they do not fit.
    fn add_rows(&mut self, hover: Hover, x: f64, pointer: Point) {
        let (frame, source, theme) = (self.frame, self.frame.source, &self.frame.style.theme);
        let run_marker = source.markers(x, x).next().filter(|_| source.meta.kind == Kind::Runs);
        if let Some(marker) = run_marker {
            self.add_row(None, &marker.text, None, theme.muted);
        } else if source.meta.kind != Kind::Runs || source.len() > 1 {
            let text =
                source.axis_unit().display_in_zone(x, frame.geometry.x_axis.resolution(), &frame.style.time_zone);
            let name = Some(self.builder.format_text(frame.style.x_axis.display_tooltip(x, text)));
            self.rows.push(TooltipRow { swatch: None, name, value: None, color: theme.muted });
        }
        hover.line.into_iter().for_each(|hit| self.add_line_row(hit, theme.text));
        hover.band.into_iter().for_each(|hit| self.add_band_rows(hit));
        let lines = frame.lines.iter().filter(|line| hover.line.is_none_or(|hit| hit.line_index != line.index));
        let hits = lines.filter_map(|line| hit::probe_line(frame.geometry, source, line, pointer)).take(MAX_LINES);
        hits.for_each(|(hit, _)| self.add_line_row(hit, theme.muted));

        let [from, to] = [-0.4, 0.4].map(|ems| frame.geometry.x_axis.x_at(pointer.x + ems * self.builder.em));
        if let Some(marker) = source.markers(from, to).next().filter(|it| run_marker.is_none() && !it.text.is_empty()) {
            self.add_row(None, &marker.text, None, theme.accent);
        }
    }

    fn add_band_rows(&mut self, hit: Hit) {
        let (frame, theme) = (self.frame, &self.frame.style.theme);
        let format_cost = |builder: &mut DisplayListBuilder<'_>, cost| {
            Some(builder.format_text(
                frame.style.y_axis.display_tooltip(cost, frame.source.meta.y_unit.display_with_name(cost)),
            ))
        };
        let indent = hit.centre.map(|_| Swatch { color: Color::TRANSPARENT, is_line: false });
        let mut whole_name = None;
        if let Some(centre) = hit.centre {
            let swatch = Swatch { color: frame.bands.color(centre), is_line: frame.view.mode == Mode::Lines };
            let value = format_cost(self.builder, hit.cost);
            let (name, short_name) = (frame.source.name(centre), shorten_name(frame.source.name(centre)));
            self.add_row(Some(swatch), &short_name, value, theme.text);
            let share = if hit.cost == 0.0 { 0.0 } else { 100.0 * hit.cost.abs() / (hit.total - hit.negative_total) };
            let value = self.builder.format_text(Unit::Percent.display(share));
            self.add_row(indent, "share", Some(value), theme.muted);
            whole_name = Some(name).filter(|&name| name != short_name);
        }
        let totals: &[_] = match hit.negative_total < 0.0 {
            true => &[("above zero", hit.total), ("below zero", hit.negative_total)],
            false => &[("total", hit.total)],
        };
        for &(name, total) in totals {
            let value = format_cost(self.builder, total);
            self.add_row(indent, name, value, if hit.centre.is_some() { theme.muted } else { theme.text });
        }
        if frame.source.is_estimated(hit.sample) {
            self.add_row(indent, "estimated", None, theme.muted);
        }
        if let Some(name) = whole_name {
            self.add_wrapped_rows(indent, name);
        }
    }

    /// Adds `text` over several rows. The last row elides what is left.
    fn add_wrapped_rows(&mut self, indent: Option<Swatch>, mut text: &str) {
        const ROW_BYTES: usize = 64;
        const MAX_ROWS: usize = 8;
        for row_number in 1..=MAX_ROWS {
            let row;
            (row, text) =
                text.split_at(if row_number == MAX_ROWS { text.len() } else { text.floor_char_boundary(ROW_BYTES) });
            if !row.is_empty() {
                self.add_row(indent, row, None, self.frame.style.theme.muted);
            }
        }
    }

    fn add_line_row(&mut self, LineHit { line_index, cost, .. }: LineHit, color: Color) {
        let (frame, line) = (self.frame, &self.frame.lines[line_index]);
        let (unit, style) = frame.line_format(line);
        let value = self.builder.format_text(style.display_tooltip(cost, unit.display(cost)));
        let swatch = Swatch { color: line.color, is_line: true };
        self.add_row(Some(swatch), &frame.source.lines()[line_index].meta.title, Some(value), color);
    }

    fn add_row(&mut self, swatch: Option<Swatch>, name: &str, value: Option<TextRun>, color: Color) {
        let (em, value_width) = (self.builder.em, value.as_ref().map_or(0.0, |run| run.width));
        let max_width = self.frame.geometry.bounds.width() - value_width - (2.0 * PADDING + COLUMN_GAP + 1.5) * em;
        let name = self.builder.fit_text(name, self.builder.font(), max_width.min(40.0 * em));
        self.rows.push(TooltipRow { swatch, name, value, color });
    }
}

/// Draws and removes `rows`, beside `pointer` and within `bounds`.
pub(crate) fn draw_panel(
    builder: &mut DisplayListBuilder<'_>,
    theme: &Theme,
    [bounds, plot]: [Rect; 2],
    rows: &mut Vec<TooltipRow>,
    pointer: Point,
) {
    let (em, hairline) = (builder.em, builder.hairline_width);
    let max_rows = ((bounds.height() - PADDING * em) / (ROW_HEIGHT * em)) as usize;
    // With room for one row, the cost is more useful than the time.
    if max_rows == 1 && rows.len() > 1 && rows[0].value.is_none() {
        rows.remove(0);
    }
    rows.truncate(max_rows);
    let row_width = |row: &TooltipRow| {
        row.swatch.map_or(0.0, |_| NAME_INDENT * em)
            + row.name.as_ref().map_or(0.0, |run| run.width)
            + row.value.as_ref().map_or(0.0, |run| run.width + COLUMN_GAP * em)
    };
    let width = rows.iter().map(row_width).fold(0.0, f32::max) + 2.0 * PADDING * em;
    let height = (rows.len() as f32 * ROW_HEIGHT + PADDING) * em;
    if rows.is_empty() || width > bounds.width() {
        return;
    }
    let position_beside = |pointer: f32, size: f32, min: f32, max: f32| {
        let preferred = if pointer + 1.2 * em + size <= max { pointer + 1.2 * em } else { pointer - 1.2 * em - size };
        preferred.min(max - size).max(min)
    };
    let left = position_beside(pointer.x, width, bounds.left, bounds.right.min(plot.right.max(bounds.left + width)));
    let rect = Rect::new(left, position_beside(pointer.y, height, bounds.top, bounds.bottom), width, height).round();
    let shadow = Rect::new(rect.left, rect.top + hairline, rect.width(), rect.height()).grow(hairline, hairline);
    builder.remove_text(Layer::Over, rect.intersect(&plot));
    builder.fill_rect(Layer::Top, shadow, 0.45 * em, Color::hex(0).with_alpha(36));
    builder.draw_panel(Layer::Top, rect, theme.panel, theme.axis);

    for (index, row) in rows.drain(..).enumerate() {
        let center_y = rect.top + (PADDING / 2.0 + (index as f32 + 0.5) * ROW_HEIGHT) * em;
        let mut left = rect.left + PADDING * em;
        if let Some(swatch) = row.swatch {
            swatch.draw(builder, Layer::Top, Point::new(left, center_y));
            left += NAME_INDENT * em;
        }
        if let Some(run) = row.name {
            builder.draw_text(Layer::Top, run, left, center_y, row.color);
        }
        if let Some(run) = row.value {
            let left = rect.right - PADDING * em - run.width;
            builder.draw_text(Layer::Top, run, left, center_y, row.color);
        }
    }
}
