//! The pages: a title, a graph, and a key that names every band.

use std::io;

use super::{Chart, ChartOptions, Paper, shades::Shade};
use crate::{
    Color, Legend, Order, Rect, Scale, Span, Style, Theme, View, Viewport,
    export::{
        Panel,
        drawing::{Drawing, Item, PathGroup, Typeface},
        vector::postscript::PageSetup,
    },
    layout::{DisplayList, DisplayListBuilder, Font, Layer, TextMeasurer},
};

/// The size of the picture in points, and the resolution of its layout.
const SIZE_POINTS: [u32; 2] = [648, 432];
const PIXELS_PER_POINT: u32 = 2;
const SIZE_PIXELS: [u32; 2] = [SIZE_POINTS[0] * PIXELS_PER_POINT, SIZE_POINTS[1] * PIXELS_PER_POINT];
/// The normal font size, the minimum font size for long names, and the margin, in pixels.
const EM: f32 = 18.0;
const MIN_EM: f32 = 9.0;
const MARGIN: f32 = 1.3 * EM;
/// A longer job name gets its own line in the title.
const MAX_SINGLE_LINE_JOB_LEN: usize = 35;

/// Neutral greys, because the page may be printed in monochrome.
const THEME: Theme = Theme {
    text: Color::hex(0),
    muted: Color::hex(0x404040),
    grid: Color::hex(0xe4e4e4),
    axis: Color::hex(0x808080),
    accent: Color::hex(0),
    ..Theme::LIGHT
};

pub(super) fn create_page_setup(paper: Paper) -> PageSetup {
    /// The lower left corner of what is drawn, in points.
    const ORIGIN: [u32; 2] = [72, 108];
    let ([left, bottom], [width, height], scale) = (ORIGIN, SIZE_POINTS, 1.0 / PIXELS_PER_POINT as f32);
    let (matrix, bounds, size) = match paper {
        Paper::Sideways => {
            let (right, top) = (left + height, bottom + width);
            ([0.0, -scale, -scale, 0.0, right as f32, top as f32], [left, bottom, right, top], None)
        }
        Paper::Upright => {
            let (right, top) = (left + width, bottom + height);
            let size = Some([right + left, top + bottom]);
            ([scale, 0.0, 0.0, -scale, left as f32, top as f32], [left, bottom, right, top], size)
        }
        Paper::Encapsulated(eps_width) => {
            let (scale, eps_height) = (eps_width / SIZE_PIXELS[0] as f32, eps_width * height as f32 / width as f32);
            let size @ [right, top] = [eps_width, eps_height].map(|side| side.round() as u32);
            ([scale, 0.0, 0.0, -scale, 0.0, eps_height], [0, 0, right, top], Some(size))
        }
    };
    PageSetup { matrix, bounds, paper: size, is_encapsulated: matches!(paper, Paper::Encapsulated(_)) }
}

/// Draws the pages of the key, if it has its own, and then the page of the graph.
pub(super) fn draw_pages(chart: &Chart) -> io::Result<Vec<Drawing>> {
    let (entries, options) = (&chart.aux.shades[..], &chart.options);
    let mut pages = Vec::new();
    if options.key_pages {
        // An OTHER band that hp2ps would not have is added to the first page, to keep the page count equal.
        let (first, rest) =
            entries.split_at(entries.len().min(ChartOptions::KEY_ENTRIES_PER_PAGE + usize::from(chart.has_extra_band)));
        for entries in std::iter::once(first).chain(rest.chunks(ChartOptions::KEY_ENTRIES_PER_PAGE)) {
            pages.push(draw_page(chart, |builder, _, rect| draw_key(builder, entries, rect.grow(-MARGIN, -MARGIN))));
        }
    }
    let mut result = Ok(());
    pages.push(draw_page(chart, |builder, drawing, mut rect| {
        if !options.key_pages && options.max_bands.is_some() && !entries.is_empty() {
            let width = (measure_widest_name(entries) + 1.0 + KEY_INDENT).min(0.42 * rect.width());
            let beside_plot = Rect { top: rect.top + MARGIN, bottom: rect.bottom - MARGIN - 1.8 * EM, ..rect };
            rect.right = (rect.right - MARGIN - width).round();
            draw_key(builder, entries, Rect { left: rect.right, right: rect.right + width, ..beside_plot });
        }
        result = draw_graph(chart, drawing, rect);
    }));
    result.map(|()| pages)
}

/// Draws a page with its title, and calls `draw_content` with the rectangle below the title.
fn draw_page(chart: &Chart, draw_content: impl FnOnce(&mut DisplayListBuilder<'_>, &mut Drawing, Rect)) -> Drawing {
    let (mut drawing, mut list) =
        (Drawing::new(SIZE_PIXELS, chart.bands.meta.title.clone(), THEME.background, None), DisplayList::default());
    let mut builder = DisplayListBuilder {
        list: &mut list,
        measurer: &mut Typeface::default(),
        em: EM,
        hairline_width: 1.0,
        plate_color: Color::TRANSPARENT,
    };
    let page_rect = Viewport::new(SIZE_PIXELS[0], SIZE_PIXELS[1]).rect;
    let top = draw_title(&mut builder, chart, page_rect.grow(-MARGIN, -MARGIN));
    draw_content(&mut builder, &mut drawing, Rect { top, ..page_rect });
    drawing.add_layer(&list, Layer::Over);
    drawing
}

/// Without kerning, each label is a single string in the file, which scripts can search for.
fn create_unkerned_font(size: f32) -> Font {
    Font { size, is_numeric: true }
}

/// Draws the title, and returns the y below it.
fn draw_title(builder: &mut DisplayListBuilder<'_>, chart: &Chart, rect: Rect) -> f32 {
    let meta = &chart.bands.meta;
    let has_two_lines = chart.options.two_line_title.unwrap_or(meta.title.len() > MAX_SINGLE_LINE_JOB_LEN);
    let first = rect.top + 0.6 * EM;
    let last = first + if has_two_lines { 1.7 * EM } else { 0.0 };

    let area = format!("{} {} x {}", format_thousands(chart.area), meta.y_unit.name(), meta.x_unit.name());
    let [area, date] = [(&area, 0.5), (&meta.subtitle, 0.25)]
        .map(|(text, fraction)| builder.fit_text(text, create_unkerned_font(EM), fraction * rect.width()));
    let [area_width, date_width] = [&area, &date].map(|run| run.as_ref().map_or(0.0, |run| run.width));
    let area_left = if has_two_lines { rect.left } else { rect.right - date_width - 2.0 * EM - area_width };
    let job_width = if has_two_lines { rect.width() } else { area_left - 2.0 * EM - rect.left };
    let job = builder.fit_text(&meta.title, create_unkerned_font(1.25 * EM), job_width);
    let positions = [(rect.left, first - 0.1 * EM), (area_left, last), (rect.right - date_width, last)];
    for ((run, (left, middle)), color) in
        [job, area, date].into_iter().zip(positions).zip([THEME.text, THEME.text, THEME.muted])
    {
        run.into_iter().for_each(|run| builder.draw_text(Layer::Over, run, left, middle, color));
    }
    let rule = (last + 1.2 * EM).round();
    builder.draw_horizontal_line(Layer::Over, rule, rect, THEME.axis);
    rule
}

fn format_thousands(area: f64) -> String {
    let digits: Vec<_> = format!("{:.0}", area.abs().trunc()).chars().collect();
    let sign = if area <= -1.0 { "-" } else { "" };
    format!("{sign}{}", digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(","))
}

/// The distance from the left edge of a swatch to its name.
const KEY_INDENT: f32 = 1.7 * EM;

fn measure_widest_name(entries: &[(String, Shade)]) -> f32 {
    entries.iter().map(|(name, _)| Typeface::default().width(name, create_unkerned_font(EM))).fold(0.0, f32::max)
}

/// Lists the bands from the bottom up, as in the graph. Long names get a smaller font before they are shortened.
fn draw_key(builder: &mut DisplayListBuilder<'_>, entries: &[(String, Shade)], rect: Rect) {
    let row_height = (rect.height() / entries.len() as f32).min(2.0 * EM);
    let name_width = rect.width() - KEY_INDENT;
    let size = (EM * name_width / measure_widest_name(entries) * 4.0).floor().clamp(4.0 * MIN_EM, 4.0 * EM) / 4.0;
    for (index, (name, shade)) in entries.iter().enumerate() {
        let middle = rect.top + ((entries.len() - index) as f32 - 0.5) * row_height;
        let swatch = Rect::new(rect.left, middle - 0.55 * EM, 1.1 * EM, 1.1 * EM);
        builder.draw_panel(Layer::Over, swatch, shade.color(), THEME.muted);
        if let Some(run) = builder.fit_text(name, create_unkerned_font(size), name_width) {
            builder.draw_text(Layer::Over, run, rect.left + KEY_INDENT, middle, THEME.text);
        }
    }
}

fn draw_graph(chart: &Chart, drawing: &mut Drawing, rect: Rect) -> io::Result<()> {
    const HEADROOM: f64 = 1.02;
    let (aux, profile) = (&chart.aux, &chart.bands);
    let style = Style { title: false, legend: Legend::None, band_labels: false, ..Style::new(THEME) };
    let style = Style { font_size: EM / PIXELS_PER_POINT as f32, ..style };
    aux.shades.iter().for_each(|(name, shade)| style.colors.pin(name, shade.color()));
    let from = profile.extent().map_or(0.0, |(first, _)| first);
    let bottom = profile.totals(profile.indices()).min_total * HEADROOM;
    let view = View { order: Order::Appearance, ..View::new() }
        .with_span(Span::Range { from, to: from + aux.x_range })
        .with_scale(Scale::Fixed { bottom, top: (aux.y_range * HEADROOM).clamp(f64::MIN_POSITIVE, f64::MAX) });
    let viewport =
        Viewport::new(SIZE_PIXELS[0], SIZE_PIXELS[1]).with_rect(rect).with_scale_factor(PIXELS_PER_POINT as f32);
    drawing.add_graph(&Panel { profile, view }, &style, viewport)?;

    // Greys repeat, and an `.aux` file can specify white, so a thin line marks each edge.
    let plots = drawing.items.iter_mut().filter_map(|item| if let Item::Plot(plot) = item { Some(plot) } else { None });
    for plot in plots.filter(|_| !chart.options.color) {
        let add_outline = |area: PathGroup| [area.clone(), PathGroup { color: THEME.muted, stroke: Some(0.6), ..area }];
        plot.areas = std::mem::take(&mut plot.areas).into_iter().flat_map(add_outline).collect();
    }
    Ok(())
}
