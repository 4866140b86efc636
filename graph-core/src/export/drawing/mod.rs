//! A picture as a list of shapes, outlines and text, independent of the vector format.

mod areas;
mod lines;
mod outlines;
mod path;
mod subset;
mod typeface;

use std::io;

pub(super) use outlines::{GlyphOutlines, Segment};
pub(super) use path::{Path, SUBPIXELS_PER_PIXEL, round_length};
pub(super) use subset::FontSubset;
pub(super) use typeface::Typeface;

use super::Panel;
use crate::{
    Color, FontData, Layout, Mode, Point, Rect, Style, Viewport, XAxis,
    columns::{BandRange, Series},
    flame::FrameTooltip,
    layout::{DisplayList, Font, Layer, Shape},
};

#[derive(Debug)]
pub(super) struct Drawing {
    pub size: [u32; 2],
    pub title: String,
    pub background: Color,
    /// The host's font.
    pub font: Option<FontData>,
    /// Back to front.
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub(super) enum Item {
    Shape(Shape),
    Label(Label),
    Plot(Plot),
    /// Only an interactive format shows it.
    Tooltip(FrameTooltip),
}

#[derive(Debug)]
pub(super) struct Label {
    pub text: String,
    pub font: Font,
    /// The left end of its baseline.
    pub origin: Point,
    pub color: Color,
}

/// The bands and lines of one graph.
#[derive(Debug)]
pub(super) struct Plot {
    pub clip: Rect,
    /// The stacked bands, back to front.
    pub areas: Vec<PathGroup>,
    /// Applies to `areas` as one layer, because they overlap.
    pub area_opacity: f32,
    /// Drawn over `areas`, back to front.
    pub lines: Vec<PathGroup>,
}

impl Plot {
    /// Whether `areas` must be composited as a layer.
    pub fn is_translucent(&self) -> bool {
        self.area_opacity < 1.0 && !self.areas.is_empty()
    }
}

/// Paths with the same paint.
#[derive(Clone, Debug)]
pub(super) struct PathGroup {
    pub paths: Vec<Path>,
    pub color: Color,
    /// The stroke width in pixels, or `None` to fill the paths.
    pub stroke: Option<f32>,
    /// The bands that it shows. An extra line has none.
    pub bands: Option<BandRange>,
}

impl Drawing {
    pub fn new(size: [u32; 2], title: String, background: Color, font: Option<FontData>) -> Self {
        let backdrop = Shape { rect: Viewport::new(size[0], size[1]).rect, radius: 0.0, color: background };
        Self { size, title, background, font, items: vec![Item::Shape(backdrop)] }
    }

    /// Draws a graph, and returns its layout.
    pub fn add_graph(&mut self, panel: &Panel<'_>, style: &Style, viewport: Viewport) -> io::Result<Layout> {
        let mut layout = Layout::new();
        update_layout(&mut layout, panel, style, viewport)?;
        let mut plot =
            Plot { clip: layout.plot(), areas: Vec::new(), area_opacity: style.band_opacity, lines: Vec::new() };
        for series in layout.series(panel.profile) {
            let is_lines = series.mode == Mode::Lines;
            let groups = if is_lines { &mut plot.lines } else { &mut plot.areas };
            let mut add_group = |bands: BandRange, paths: Vec<Path>| {
                let stroke = is_lines.then_some(style.line_width * layout.scale_factor());
                let color = compute_color(&series, bands, style.theme.background);
                if !paths.is_empty() {
                    groups.push(PathGroup { paths, color, stroke, bands: (!series.is_extra_line).then_some(bands) });
                }
            };
            if is_lines {
                lines::trace_lines(&series, &layout, &mut add_group)
            } else {
                areas::trace_areas(&series, &layout, &mut add_group)
            }
        }
        self.add_layer(layout.display_list(), Layer::Under);
        self.items.push(Item::Plot(plot));
        self.add_layer(layout.display_list(), Layer::Over);
        Ok(layout)
    }

    pub fn add_layer(&mut self, list: &DisplayList, layer: Layer) {
        self.items.extend(list.shapes(layer).iter().copied().map(Item::Shape));
        self.items.extend(list.texts(layer).map(|text| {
            Item::Label(Label { text: text.text.into(), font: text.font, origin: text.origin, color: text.color })
        }));
    }

    /// The characters of all labels.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        self.items.iter().flat_map(|item| if let Item::Label(label) = item { label.text.chars() } else { "".chars() })
    }
}

/// Lays out `panel` with the text metrics of the vector formats.
pub(super) fn update_layout(
    layout: &mut Layout,
    panel: &Panel<'_>,
    style: &Style,
    viewport: Viewport,
) -> io::Result<()> {
    let result = layout.update(panel.profile, &panel.view, style, viewport, &mut Typeface::new(style.font.as_ref())?);
    result.map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))
}

fn compute_color(series: &Series<'_>, BandRange { first, last }: BandRange, background: Color) -> Color {
    let color = series.colors[first as usize].mix(series.colors[last as usize], 0.5);
    match series.highlight {
        Some(band) if !(first..=last).contains(&band) => color.mix(background, Series::DIMMING),
        _ => color,
    }
}

/// The number of columns to process at a time. Their table has a cell for each centre in them, so
/// with thousands of short-lived centres all columns at once would take gigabytes.
fn get_chunk_len(series: &Series<'_>) -> usize {
    const MAX_CELLS: usize = 4 << 20;
    (MAX_CELLS / series.bands.len().max(1)).max(32)
}

/// Returns a function from a height in rows to a pixel y, clamped near the plot so that numbers stay short.
fn create_height_mapping<'a>(series: &'a Series<'_>, layout: &Layout) -> impl Fn(f32) -> f32 + 'a {
    let limits = layout.plot().grow(0.0, 16.0 * layout.scale_factor());
    move |height| series.pixel_y(height).max(limits.top).min(limits.bottom)
}

/// The pixel x of the left border of `column`.
fn get_border_x(layout: &Layout, column: i64) -> f32 {
    (layout.x_axis().border(column) as f64 / XAxis::SUBPIXELS as f64) as f32
}
