//! PostScript and EPS, of language level 2, with the font embedded.

use std::{
    fmt::NumBuffer,
    io::{self, Write},
};

use super::{clamp_corner_radius, to_unit_channels};
use crate::{
    Color, Rect,
    export::drawing::{Drawing, FontSubset, Item, Label, Plot, SUBPIXELS_PER_PIXEL, Segment, round_length},
    layout::Shape,
};

/// `B` fills a box with round corners; `R` applies `rlineto` to each pair in an array; `F` sets the font size,
/// and flips the font because y increases down the page.
const PROCEDURES: &str = "\
/M /moveto load def
/C /setrgbcolor load def
/G /setgray load def
/R { 0 2 2 index length 2 sub { 1 index exch 2 getinterval aload pop rlineto } for pop } bind def
/B { 5 dict begin /r exch def /y1 exch def /x1 exch def /y0 exch def /x0 exch def
 x0 r add y0 moveto x1 y0 x1 y1 r arct x1 y1 x0 y1 r arct x0 y1 x0 y0 r arct x0 y0 x1 y0 r arct fill end } bind def
/F { Face exch dup neg matrix scale makefont setfont } bind def
";

/// The placement of a drawing on the page.
#[derive(Clone, Copy, Debug)]
pub struct PageSetup {
    /// From the drawing's pixels to the paper's points.
    pub matrix: [f32; 6],
    /// The left, bottom, right and top of what is drawn.
    pub bounds: [u32; 4],
    /// The page size to request. `None` uses the printer's default.
    pub paper: Option<[u32; 2]>,
    pub is_encapsulated: bool,
}

impl PageSetup {
    /// Creates a page of the drawing's size, at one point per pixel.
    pub fn from_size(size @ [width, height]: [u32; 2], is_encapsulated: bool) -> Self {
        let (matrix, bounds) = ([1.0, 0.0, 0.0, -1.0, 0.0, height as f32], [0, 0, width, height]);
        Self { matrix, bounds, paper: Some(size), is_encapsulated }
    }
}

pub fn write(out: &mut dyn Write, setup: PageSetup, pages: &[Drawing]) -> io::Result<()> {
    let is_translucent = |item: &Item| matches!(item, Item::Plot(plot) if plot.is_translucent());
    if pages.iter().flat_map(|page| &page.items).any(is_translucent) {
        let message = "PostScript has no transparency, so Style::band_opacity must be 1; use PDF or SVG instead";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    let subset = FontSubset::from_pages(pages)?;
    // An EPS has one page, and does not set the page size.
    let is_encapsulated = setup.is_encapsulated && pages.len() == 1;
    let paper = setup.paper.filter(|_| !is_encapsulated);
    writeln!(out, "%!PS-Adobe-3.0{}", if is_encapsulated { " EPSF-3.0" } else { "" })?;
    let title: String = pages.iter().take(1).flat_map(|page| page.title.chars()).take(100).collect();
    writeln!(
        out,
        "%%Title: {}\n%%Creator: costgraph",
        format_string_literal(&title.replace(|char| !is_encoded(char), "?"))
    )?;
    writeln!(out, "%%BoundingBox: {}", join_with_spaces(setup.bounds))?;
    if let Some(paper) = paper {
        writeln!(out, "%%DocumentMedia: picture {} 0 () ()", join_with_spaces(paper))?;
    }
    writeln!(out, "%%LanguageLevel: 2\n%%DocumentData: Clean7Bit\n%%Pages: {}\n%%EndComments", pages.len())?;
    writeln!(out, "%%BeginProlog\n/costgraph 16 dict def\ncostgraph begin\n{PROCEDURES}end\n%%EndProlog")?;
    writeln!(out, "%%BeginSetup")?;
    if let Some(paper) = paper {
        writeln!(out, "mark {{ << /PageSize [{}] >> setpagedevice }} stopped cleartomark", join_with_spaces(paper))?;
    }
    write_font(out, &subset)?;
    writeln!(out, "%%EndSetup")?;
    for (number, page) in (1..).zip(pages) {
        writeln!(out, "%%Page: {number} {number}\ncostgraph begin save\n[{}] concat", join_with_spaces(setup.matrix))?;
        write_page(out, page, &subset)?;
        writeln!(out, "restore end showpage")?;
    }
    writeln!(out, "%%Trailer\n%%EOF")
}

fn write_page(out: &mut dyn Write, page: &Drawing, subset: &FontSubset<'_>) -> io::Result<()> {
    let paint = Paint { background: page.background, tint: Color::TRANSPARENT };
    let is_same_tint = |a: &Item, b: &Item| as_tint(a).zip(as_tint(b)).is_some_and(|(a, b)| a.color == b.color);
    let mut written_count = 0;
    for items in page.items.chunk_by(is_same_tint) {
        match &items[0] {
            Item::Shape(shape) if as_tint(&items[0]).is_some() => {
                let rects: Vec<_> = items.iter().filter_map(as_tint).map(|shape| shape.rect).collect();
                write_tint(out, &rects, &page.items[..written_count], Paint { tint: shape.color, ..paint })?;
            }
            Item::Shape(shape) => write_shape(out, shape, paint)?,
            Item::Label(label) => write_label(out, label, paint, subset)?,
            Item::Plot(plot) => write_plot(out, plot, paint)?,
            Item::Tooltip(..) => {}
        }
        written_count += items.len();
    }
    Ok(())
}

/// Returns the shape of `item` if it is a mostly transparent rectangle, such as the one over estimated samples.
/// Blending it with the background would hide the bands under it.
fn as_tint(item: &Item) -> Option<&Shape> {
    match item {
        Item::Shape(shape) if shape.color.a < 128 && shape.radius == 0.0 => Some(shape),
        _ => None,
    }
}

/// Emulates transparency in `rects`, by drawing the shapes and plots of `items_below` again with `paint`.
fn write_tint(out: &mut dyn Write, rects: &[Rect], items_below: &[Item], paint: Paint) -> io::Result<()> {
    writeln!(out, "gsave [")?;
    rects.iter().try_for_each(|&rect| writeln!(out, "{}", format_rect(rect)))?;
    writeln!(out, "] rectclip")?;
    let is_covered = |other: &Rect| rects.iter().any(|rect| rect.overlaps(other));
    for item in items_below.iter().filter(|item| as_tint(item).is_none()) {
        match item {
            Item::Shape(shape) if is_covered(&shape.rect) => write_shape(out, shape, paint)?,
            Item::Plot(plot) if is_covered(&plot.clip) => write_plot(out, plot, paint)?,
            _ => {}
        }
    }
    writeln!(out, "grestore")
}

fn write_shape(out: &mut dyn Write, shape: &Shape, paint: Paint) -> io::Result<()> {
    let (color, Rect { left, top, right, bottom }) = (paint.format_set_color(shape.color), shape.rect);
    match round_length(clamp_corner_radius(shape)) {
        0.0 => writeln!(out, "{color} {} rectfill", format_rect(shape.rect)),
        radius => writeln!(out, "{color} {left} {top} {right} {bottom} {radius} B"),
    }
}

/// Writes the font as Type 42: TrueType in hexadecimal, and the names of its glyphs.
fn write_font(out: &mut dyn Write, subset: &FontSubset<'_>) -> io::Result<()> {
    /// A string holds less than 64 KiB. The font exceeds that only with hundreds of glyphs.
    const MAX_STRING_BYTES: usize = 65_532;
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let name = subset.name();
    writeln!(out, "%%BeginResource: font {name}\n<< /FontName /{name} /FontType 42 /PaintType 0")?;
    writeln!(out, "/FontMatrix [1 0 0 1 0 0] /FontBBox [{}]", join_with_spaces(FontSubset::bounds()))?;
    writeln!(out, "/Encoding [256 {{ /.notdef }} repeat]")?;
    for &(char, _) in subset.glyphs.iter().filter(|&&(char, _)| is_encoded(char)) {
        writeln!(out, "dup {} /{} put", u32::from(char), FontSubset::glyph_name(char))?;
    }
    writeln!(out, "/CharStrings << /.notdef 0")?;
    subset.glyphs.iter().try_for_each(|&(char, glyph)| writeln!(out, "/{} {glyph}", FontSubset::glyph_name(char)))?;
    let mut text = b">>\n/sfnts [".to_vec();
    for chunk in subset.program.chunks(MAX_STRING_BYTES) {
        text.push(b'<');
        for line in chunk.chunks(60) {
            text.extend(line.iter().flat_map(|byte| [byte >> 4, byte & 15].map(|digit| HEX[usize::from(digit)])));
            text.push(b'\n');
        }
        // Each string ends with a byte of padding.
        text.extend(b"00>\n");
    }
    out.write_all(&text)?;
    writeln!(out, "] >> /{name} exch definefont\ncostgraph /Face 3 -1 roll put\n%%EndResource")
}

fn write_label(out: &mut dyn Write, label: &Label, paint: Paint, subset: &FontSubset<'_>) -> io::Result<()> {
    /// Keeps a line within the 255 characters that tools expect.
    const ADVANCES_PER_LINE: usize = 40;
    writeln!(out, "{} {} F", paint.format_set_color(label.color), round_length(label.font.size))?;
    let chars: Vec<_> = subset.typeface().kern(&label.text, label.font).collect();
    let mut x = label.origin.x;
    for run in chars.chunk_by(|a, b| is_encoded(a.0) && is_encoded(b.0)) {
        let advances = run.iter().map(|&(char, kerning)| (subset.typeface().advance(char) + kerning) * label.font.size);
        let text = format_string_literal(&run.iter().map(|&(char, _)| char).collect::<String>());
        write!(out, "{} {} M ", round_length(x), label.origin.y)?;
        if !is_encoded(run[0].0) {
            writeln!(out, "/{} glyphshow", FontSubset::glyph_name(run[0].0))?;
        } else if run.iter().all(|&(char, kerning)| kerning == 0.0 && !subset.outlines.contains(char)) {
            writeln!(out, "{text} show")?;
        } else {
            let advances: Vec<_> = advances.clone().map(round_length).collect();
            let lines: Vec<_> = advances.chunks(ADVANCES_PER_LINE).map(join_with_spaces).collect();
            writeln!(out, "{text}\n[{}] xshow", lines.join("\n"))?;
        }
        x += advances.sum::<f32>();
    }
    let outlines = subset.outlines.trace_label(label);
    outlines.iter().try_for_each(|&segment| match segment {
        Segment::Move(point) => writeln!(out, "{} M", join_with_spaces(point)),
        Segment::Line(point) => writeln!(out, "{} lineto", join_with_spaces(point)),
        Segment::Curve(points) => writeln!(out, "{} curveto", join_with_spaces(points.as_flattened())),
    })?;
    if outlines.is_empty() { Ok(()) } else { writeln!(out, "fill") }
}

fn write_plot(out: &mut dyn Write, plot: &Plot, paint: Paint) -> io::Result<()> {
    const STEPS_PER_LINE: usize = 20;
    writeln!(out, "gsave {} rectclip", format_rect(plot.clip))?;
    writeln!(out, "{0} {0} scale 1 setlinejoin 1 setlinecap", 1.0 / SUBPIXELS_PER_PIXEL)?;
    let (mut text, mut steps) = (Vec::new(), Vec::new());
    for group in plot.areas.iter().chain(&plot.lines) {
        text.clear();
        writeln!(text, "{}", paint.format_set_color(group.color))?;
        for path in &group.paths {
            path.0.first().iter().try_for_each(|[x, y]| write!(text, "{x} {y} M"))?;
            steps.clear();
            steps.extend(path.steps());
            for line in steps.chunks(STEPS_PER_LINE) {
                for (index, &number) in line.as_flattened().iter().enumerate() {
                    text.push(if index == 0 { b'[' } else { b' ' });
                    text.extend(number.format_into(&mut NumBuffer::new()).bytes());
                }
                text.extend(b"]R");
                text.push(b'\n');
            }
            text.extend(steps.is_empty().then_some(b'\n'));
        }
        match group.stroke {
            Some(width) => writeln!(text, "{} setlinewidth stroke", width * SUBPIXELS_PER_PIXEL)?,
            None => writeln!(text, "fill")?,
        }
        out.write_all(&text)?;
    }
    writeln!(out, "grestore")
}

/// Makes colours opaque, because PostScript has no transparency.
#[derive(Clone, Copy)]
struct Paint {
    /// Blended under each colour.
    background: Color,
    /// Blended over each colour.
    tint: Color,
}

impl Paint {
    /// Formats the operator that sets `color`.
    fn format_set_color(self, color: Color) -> String {
        let blend = |below: Color, above: Color| below.mix(above, f32::from(above.a) / 255.0);
        match to_unit_channels(blend(blend(self.background, color), self.tint)) {
            [r, g, b, _] if r == g && g == b => format!("{r} G"),
            [r, g, b, _] => format!("{r} {g} {b} C"),
        }
    }
}

/// Whether a character has a code in the font. Any other is shown by its glyph's name.
fn is_encoded(char: char) -> bool {
    (' '..='~').contains(&char)
}

fn format_string_literal(text: &str) -> String {
    format!("({})", text.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)"))
}

fn format_rect(rect: Rect) -> String {
    join_with_spaces([rect.left, rect.top, rect.width(), rect.height()])
}

fn join_with_spaces(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}
