//! SVG, as a file or inline in HTML.

use std::{
    collections::BTreeSet,
    fmt::{self, NumBuffer},
    io::{self, Write},
};

use super::{clamp_corner_radius, to_unit_channels};
use crate::{
    Color, Rect, elide_middle,
    export::{
        drawing::{
            Drawing, GlyphOutlines, Item, Label, Path, PathGroup, Plot, SUBPIXELS_PER_PIXEL, Segment, Typeface,
            round_length,
        },
        markup::escape_markup,
    },
    flame::FrameTooltip,
};

/// The two fallbacks have nearly the same glyph widths as DejaVu Sans.
const FONT_FAMILIES: &str = "'DejaVu Sans', 'Bitstream Vera Sans', Verdana, sans-serif";

pub fn write_document(out: &mut dyn Write, drawing: &Drawing) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    write(out, drawing, false)
}

/// Writes the `svg` element. If `is_inline`, each path has a `data-bands` attribute for the tooltip.
pub fn write(out: &mut dyn Write, drawing: &Drawing, is_inline: bool) -> io::Result<()> {
    let ([width, height], title) = (drawing.size, escape_markup(&drawing.title));
    write!(
        out,
        r#"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONT_FAMILIES}""#
    )?;
    match is_inline {
        true => writeln!(out, r#" role="img" aria-label="{title}">"#)?,
        false => {
            writeln!(out, " xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\">\n<title>{title}</title>")?
        }
    }
    // Few viewers load a font that is embedded in SVG, so the host's font is drawn as paths.
    let typeface = drawing.font.as_ref().map(|font| Typeface::new(Some(font))).transpose()?;
    let outlines =
        typeface.map(|typeface| GlyphOutlines::new(typeface, drawing.chars().collect::<BTreeSet<_>>().into_iter()));
    for item in &drawing.items {
        match item {
            Item::Shape(shape) => {
                let corners = Some(clamp_corner_radius(shape)).filter(|&radius| radius > 0.0);
                let corners = corners.map(|radius| format!(r#" rx="{}""#, round_length(radius))).unwrap_or_default();
                writeln!(
                    out,
                    "<rect {}{corners} {}/>",
                    format_rect_attributes(shape.rect),
                    format_paint_attributes("fill", shape.color)
                )?;
            }
            Item::Label(label) => write_label(out, label, outlines.as_ref())?,
            Item::Plot(plot) => write_plot(out, plot, is_inline)?,
            Item::Tooltip(tooltip) => write_tooltip(out, tooltip, is_inline)?,
        }
    }
    writeln!(out, "</svg>")
}

/// With `outlines`, the text element is invisible, and serves only for searching and copying.
fn write_label(out: &mut dyn Write, label: &Label, outlines: Option<&GlyphOutlines<'_>>) -> io::Result<()> {
    let mut color = label.color;
    if let Some(outlines) = outlines {
        write!(out, r#"<path class="glyphs" {} d=""#, format_paint_attributes("fill", color))?;
        outlines.trace_label(label).into_iter().try_for_each(|segment| match segment {
            Segment::Move([x, y]) => write!(out, "M{x} {y}"),
            Segment::Line([x, y]) => write!(out, "L{x} {y}"),
            Segment::Curve([[x1, y1], [x2, y2], [x, y]]) => write!(out, "C{x1} {y1} {x2} {y2} {x} {y}"),
        })?;
        writeln!(out, r#""/>"#)?;
        color = Color::TRANSPARENT;
    }
    let (x, y, size) = (label.origin.x, label.origin.y, round_length(label.font.size));
    let (paint, text) = (format_paint_attributes("fill", color), escape_markup(&label.text));
    writeln!(out, r#"<text x="{x}" y="{y}" font-size="{size}" {paint}>{text}</text>"#)
}

/// Writes an invisible rectangle with a title, which a browser shows under the pointer.
fn write_tooltip(out: &mut dyn Write, tooltip: &FrameTooltip, is_inline: bool) -> io::Result<()> {
    /// A name is repeated for each of its frames, so a longer one is elided.
    const MAX_NAME_CHARS: usize = 1000;
    let name =
        elide_middle(&tooltip.name, 0.0, MAX_NAME_CHARS, |_| 0.0).map(|name| name.to_string()).unwrap_or_default();
    write!(out, r#"<rect class="frame" {} fill-opacity="0""#, format_rect_attributes(tooltip.rect))?;
    if is_inline && tooltip.is_function && name == *tooltip.name {
        write!(out, r#" data-function="{}""#, escape_markup(&name))?;
    }
    write!(out, "><title>{}", escape_markup(&name))?;
    tooltip.figures.iter().try_for_each(|(label, value)| write!(out, "&#10;{label}: {}", escape_markup(value)))?;
    writeln!(out, "</title></rect>")
}

fn write_plot(out: &mut dyn Write, plot: &Plot, is_inline: bool) -> io::Result<()> {
    // The id encodes the rectangle, so equal ids in one HTML page refer to equal clips.
    let clip = if plot.clip.is_empty() { Rect::default() } else { plot.clip };
    let name = format!("plot-{}-{}-{}-{}", clip.left, clip.top, clip.right, clip.bottom);
    writeln!(out, r#"<clipPath id="{name}"><rect {}/></clipPath>"#, format_rect_attributes(clip))?;
    write!(out, r#"<g class="plot" clip-path="url(#{name})"><g transform="scale({})" "#, 1.0 / SUBPIXELS_PER_PIXEL)?;
    writeln!(out, r#"fill="none" stroke-linejoin="round" stroke-linecap="round">"#)?;
    if plot.is_translucent() {
        writeln!(out, r#"<g opacity="{}">"#, plot.area_opacity)?;
    }
    write_path_groups(out, &plot.areas, is_inline)?;
    if plot.is_translucent() {
        writeln!(out, "</g>")?;
    }
    write_path_groups(out, &plot.lines, is_inline)?;
    writeln!(out, "</g></g>")
}

fn write_path_groups(out: &mut dyn Write, groups: &[PathGroup], is_inline: bool) -> io::Result<()> {
    let mut data = Vec::new();
    for PathGroup { paths, color, stroke, bands } in groups {
        match stroke {
            Some(width) => write!(
                out,
                r#"<path {} stroke-width="{}""#,
                format_paint_attributes("stroke", *color),
                width * SUBPIXELS_PER_PIXEL
            )?,
            None => write!(out, "<path {}", format_paint_attributes("fill", *color))?,
        }
        if let Some(bands) = bands.filter(|_| is_inline) {
            write!(out, r#" data-bands="{} {}""#, bands.first, bands.last)?;
        }
        data.clear();
        data.extend(br#" d=""#);
        paths.iter().try_for_each(|path| append_path_data(&mut data, path))?;
        data.extend(b"\"/>\n");
        out.write_all(&data)?;
    }
    Ok(())
}

fn append_path_data(data: &mut Vec<u8>, path: &Path) -> io::Result<()> {
    let Some([x, y]) = path.0.first().filter(|_| path.0.len() > 1) else { return Ok(()) };
    write!(data, "M{x} {y}l")?;
    for (index, number) in path.steps().flatten().enumerate() {
        // A minus sign also separates two numbers.
        if index > 0 && number >= 0 {
            data.push(b' ');
        }
        data.extend(number.format_into(&mut NumBuffer::new()).bytes());
    }
    Ok(())
}

fn format_rect_attributes(rect: Rect) -> String {
    format!(r#"x="{}" y="{}" width="{}" height="{}""#, rect.left, rect.top, rect.width(), rect.height())
}

fn format_paint_attributes(property: &str, color: Color) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        write!(f, r#"{property}="{}""#, color.with_alpha(u8::MAX))?;
        if color.a == u8::MAX { Ok(()) } else { write!(f, r#" {property}-opacity="{}""#, to_unit_channels(color)[3]) }
    })
}
