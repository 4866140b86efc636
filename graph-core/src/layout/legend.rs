//! The legend: the largest centres in view, in the order of their bands.

use std::ops::Range;

use super::{
    bands::Bands,
    context::FrameContext,
    display_list::{DisplayListBuilder, Layer},
    ranking::Ranking,
};
use crate::{CentreId, Color, Mode, Point, Profile, Rect, analysis::shorten_name, profile::Side};

/// More colours than this cannot be matched to their bands by eye.
const MAX_ENTRIES: usize = 20;
/// In ems: the height of an entry, the side of its swatch, and the offset of its name.
const ROW_HEIGHT: f32 = 1.6;
const SWATCH_SIZE: f32 = 0.85;
pub(super) const NAME_INDENT: f32 = 1.35;

#[derive(Clone, Copy, Debug)]
pub(super) struct LegendRegion {
    pub rect: Rect,
    /// Whether entries are listed downwards rather than along rows.
    pub is_column: bool,
}

/// The colour sample beside a name: a square, or a dash for a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Swatch {
    pub color: Color,
    pub is_line: bool,
}

impl Swatch {
    /// Draws it with the middle of its left side at `position`.
    pub fn draw(self, builder: &mut DisplayListBuilder<'_>, layer: Layer, position: Point) {
        let width = (SWATCH_SIZE * builder.em).round();
        let height = if self.is_line { (0.3 * builder.em).round() } else { width };
        let rect = Rect::new(position.x.round(), (position.y - height / 2.0).round(), width, height);
        builder.fill_rect(layer, rect, (0.2 * builder.em).min(height / 2.0), self.color);
    }
}

/// The width of a legend at the side. It depends on the first bands rather than on what is listed, so
/// that the plot stays still as the view moves.
pub(super) fn measure_width(
    builder: &mut DisplayListBuilder<'_>,
    profile: &Profile,
    bands: &Bands,
    max_width: f32,
) -> f32 {
    let (max_width, indent) = (max_width.min(22.0 * builder.em), NAME_INDENT * builder.em);
    let min_name_width = if profile.centre_count() > MAX_ENTRIES { 10.0 } else { 4.0 } * builder.em;
    let runs = first_names(profile, bands)
        .filter_map(|name| builder.fit_text(&shorten_name(name), builder.font(), max_width - indent));
    (runs.map(|run| run.width).fold(min_name_width, f32::max) + indent).min(max_width).ceil()
}

/// The height of a legend of `width` under the plot, with at most `max_rows` rows.
pub(super) fn measure_height(
    builder: &mut DisplayListBuilder<'_>,
    profile: &Profile,
    bands: &Bands,
    width: f32,
    max_rows: f32,
) -> f32 {
    let (em, mut row_count, mut x) = (builder.em, 1f32, 0.0);
    for name in first_names(profile, bands) {
        let run = builder.fit_text(&shorten_name(name), builder.font(), max_name_width_in_row(em, width));
        let entry_width = run.map_or(0.0, |run| run.width) + NAME_INDENT * em;
        if x + entry_width > width {
            (row_count, x) = (row_count + 1.0, 0.0);
        }
        x += entry_width + em;
    }
    (row_count.min(max_rows) * ROW_HEIGHT * em).ceil()
}

fn max_name_width_in_row(em: f32, row_width: f32) -> f32 {
    (row_width / 2.0 - NAME_INDENT * em).min(16.0 * em)
}

fn first_names<'a>(profile: &'a Profile, bands: &'a Bands) -> impl Iterator<Item = &'a str> {
    let lines = profile.lines().iter().take(MAX_ENTRIES).map(|line| line.meta.title.as_str());
    let centres = bands.centres.iter().filter(|&&centre| profile.contains(centre)).take(MAX_ENTRIES);
    lines.chain(centres.map(|&centre| profile.name(centre)))
}

#[derive(Debug, Default)]
pub(super) struct LegendState {
    region: Option<LegendRegion>,
    /// The rectangle of each entry, and its name as a range of `names`.
    entries: Vec<(Rect, Range<usize>)>,
    names: String,
    ranking: Ranking,
    listed: Vec<(CentreId, Side)>,
    max_scroll: usize,
}

impl LegendState {
    pub fn clear(&mut self) {
        self.region = None;
        self.entries.clear();
        self.names.clear();
    }

    pub fn entry_at(&self, point: Point) -> Option<&str> {
        self.entries.iter().find(|(rect, _)| rect.contains(point)).map(|(_, name)| &self.names[name.clone()])
    }

    pub fn scroll_limit(&self, point: Point) -> Option<usize> {
        self.region.filter(|region| region.rect.contains(point)).map(|_| self.max_scroll)
    }

    pub fn draw(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        frame: &FrameContext<'_>,
        region: LegendRegion,
        highlight: Option<CentreId>,
    ) {
        let (em, theme, is_lines) = (builder.em, &frame.style.theme, frame.view.mode == Mode::Lines);
        let lines = frame.lines.iter().filter(|line| line.is_listed);
        let (line_count, centre_count) = (lines.clone().count(), frame.source.centre_count());
        self.region = Some(region);
        self.select_centres(
            frame,
            region,
            ((region.rect.height() / (ROW_HEIGHT * em) + 0.01) as usize).saturating_sub(line_count),
        );

        let reserved_width =
            if region.is_column { 0.0 } else { builder.format_text(format_args!("+{centre_count} more")).width + em };
        let mut flow = EntryFlow { region, position: Point::new(region.rect.left, region.rect.top), reserved_width };
        let line_entries = lines.map(|line| (frame.source.lines()[line.index].meta.title.as_str(), line.color, None));
        let centre_entries =
            self.listed.iter().map(|&(centre, _)| (frame.source.name(centre), frame.bands.color(centre), Some(centre)));
        for (index, (name, color, centre)) in line_entries.chain(centre_entries).enumerate() {
            let (color, text_color) = match frame.view.visibility.shows(name) {
                true => (color, theme.text),
                false => (color.with_alpha(48), theme.muted.with_alpha(150)),
            };
            let (swatch, is_last) =
                (Swatch { color, is_line: centre.is_none() || is_lines }, index + 1 == line_count + centre_count);
            let Some(rect) = flow.draw_entry(builder, name, swatch, text_color, is_last) else { break };
            let rect = rect.grow(0.3 * em, 0.0).intersect(&frame.geometry.bounds);
            if (highlight.is_some() && highlight == centre) || frame.view.pointer.is_some_and(|it| rect.contains(it)) {
                builder.fill_rect(Layer::Under, rect, 0.3 * em, theme.muted.with_alpha(48));
            }
            self.names.push_str(name);
            self.entries.push((rect, self.names.len() - name.len()..self.names.len()));
        }
        let listed_count = self.entries.len().saturating_sub(line_count);
        self.max_scroll = self.ranking.len().saturating_sub(listed_count);
        if centre_count > listed_count {
            let run = builder.format_text(format_args!("+{} more", centre_count - listed_count));
            let indent = if region.is_column { NAME_INDENT * em } else { 0.0 };
            if let Some(rect) = flow.allocate(em, indent + run.width, true) {
                builder.draw_label(run, rect.left + indent, rect.center().y, theme.muted);
            }
        }
    }

    /// Chooses the centres for `row_count` rows, from where the legend is scrolled to.
    fn select_centres(&mut self, frame: &FrameContext<'_>, region: LegendRegion, row_count: usize) {
        let needs_overflow_row = region.is_column && frame.source.centre_count() > row_count.min(MAX_ENTRIES);
        let count = if needs_overflow_row { row_count.saturating_sub(1).min(MAX_ENTRIES) } else { MAX_ENTRIES };
        if let Some(series) = frame.geometry.band_series(frame.source, frame.bands).next() {
            self.ranking.update(&series, frame.geometry.x_axis.range(), frame.view.legend_scroll.saturating_add(count));
        }
        self.listed.clear();
        self.listed.extend(self.ranking.select(frame.view.legend_scroll, count));
        // Rows of a live graph also go by band, or noise would make their entries swap.
        if region.is_column || (frame.bands.has_grown && frame.view.time.is_some() && self.ranking.len() <= count) {
            // A column is as the stack: positive bands from the top down to zero, then negative ones from zero down.
            let is_stack = region.is_column && frame.view.mode != Mode::Lines;
            self.listed.sort_unstable_by_key(|&(centre, side)| {
                let band = i64::from(frame.bands.band(centre));
                if is_stack && side == Side::Positive { -band } else { band + 1 }
            });
        }
    }
}

/// Positions entries down a column, or along rows.
struct EntryFlow {
    region: LegendRegion,
    position: Point,
    /// The width at the end of the last row that is kept for the count of unlisted centres.
    reserved_width: f32,
}

impl EntryFlow {
    fn allocate(&mut self, em: f32, width: f32, is_last: bool) -> Option<Rect> {
        let (LegendRegion { rect, is_column }, height) = (self.region, ROW_HEIGHT * em);
        let fits = |corner: &Point| {
            let is_last_row = corner.y + 2.0 * height > rect.bottom + 1.0;
            let reserved_width = if !is_last && is_last_row { self.reserved_width } else { 0.0 };
            corner.x + width + reserved_width <= rect.right + 0.5 && corner.y + height <= rect.bottom + 1.0
        };
        let Point { x, y } = [self.position, Point::new(rect.left, self.position.y + height)].into_iter().find(fits)?;
        self.position = if is_column { Point::new(x, y + height) } else { Point::new(x + width + em, y) };
        Some(Rect::new(x, y, if is_column { rect.width() } else { width }, height))
    }

    fn draw_entry(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        name: &str,
        swatch: Swatch,
        text_color: Color,
        is_last: bool,
    ) -> Option<Rect> {
        let (em, width) = (builder.em, self.region.rect.width());
        let max_width = if self.region.is_column { width - NAME_INDENT * em } else { max_name_width_in_row(em, width) };
        let run = builder.fit_text(&shorten_name(name), builder.font(), max_width);
        let rect = self.allocate(em, NAME_INDENT * em + run.as_ref().map_or(0.0, |run| run.width), is_last)?;
        swatch.draw(builder, Layer::Over, Point::new(rect.left, rect.center().y));
        if let Some(run) = run {
            builder.draw_indented_label(run, rect.left, NAME_INDENT * em, rect.center().y, text_color);
        }
        Some(rect)
    }
}
