//! PDF, with the font embedded.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use flate2::{Compression, write::ZlibEncoder};
use pdf_writer::{
    Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, Stream, TextStr,
    types::{CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap},
};

use super::{clamp_corner_radius, to_unit_channels};
use crate::{
    Color,
    export::drawing::{Drawing, FontSubset, Item, Label, PathGroup, Plot, SUBPIXELS_PER_PIXEL, Segment},
    layout::Shape,
};

const FONT: Name<'_> = Name(b"F");
/// PDF measures glyphs in thousandths of an em.
const GLYPH_UNITS: f32 = 1000.0;

pub fn write(out: &mut dyn Write, drawing: &Drawing) -> io::Result<()> {
    let subset = FontSubset::from_pages(std::slice::from_ref(drawing))?;
    let mut page = PageWriter {
        content: Content::new(),
        subset: &subset,
        opacity: u8::MAX,
        opacities: BTreeSet::new(),
        layers: Vec::new(),
    };
    let [width, height] = drawing.size.map(|side| side as f32);
    page.content.transform([1.0, 0.0, 0.0, -1.0, 0.0, height]);
    for item in &drawing.items {
        match item {
            Item::Shape(shape) => page.draw_shape(shape),
            Item::Label(label) => page.draw_label(label),
            Item::Plot(plot) => page.draw_plot(plot),
            Item::Tooltip(..) => {}
        }
    }

    let (mut pdf, mut next_ref) = (Pdf::new(), Ref::new(1));
    // The oldest version with transparency, so that any LaTeX includes the file without a warning.
    pdf.set_version(1, 4);
    let [catalog, info, tree, leaf, contents] = [(); 5].map(|()| next_ref.bump());
    let font = write_font(&mut pdf, &mut next_ref, &subset)?;
    pdf.catalog(catalog).pages(tree);
    pdf.document_info(info).title(TextStr(&drawing.title)).producer(TextStr("costgraph"));
    pdf.pages(tree).kids([leaf]).count(1);
    write_deflated_stream(&mut pdf, contents, &page.content.finish(), |_| {})?;
    let mut layer_refs = Vec::new();
    for (content, bounds) in page.layers {
        let (layer_ref, bytes) = (next_ref.bump(), deflate(&content.finish())?);
        let mut form = pdf.form_xobject(layer_ref, &bytes);
        form.bbox(bounds).filter(Filter::FlateDecode);
        form.group().transparency().isolated(true);
        form.resources();
        layer_refs.push(layer_ref);
    }
    let mut leaf = pdf.page(leaf);
    let mut resources = leaf.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents).resources();
    resources.fonts().pair(FONT, font);
    let mut layers = resources.x_objects();
    for (index, layer_ref) in layer_refs.into_iter().enumerate() {
        layers.pair(Name(format_layer_name(index).as_bytes()), layer_ref);
    }
    layers.finish();
    let mut states = resources.ext_g_states();
    for opacity in page.opacities {
        let alpha = f32::from(opacity) / 255.0;
        states
            .insert(Name(format_state_name(opacity).as_bytes()))
            .dict()
            .pair(Name(b"ca"), alpha)
            .pair(Name(b"CA"), alpha);
    }
    states.finish();
    resources.finish();
    leaf.finish();
    out.write_all(&pdf.finish())
}

struct PageWriter<'a> {
    content: Content,
    subset: &'a FontSubset<'a>,
    opacity: u8,
    /// The opacities used. Each needs a graphics state in the page resources.
    opacities: BTreeSet<u8>,
    /// The content of each transparency group, and its bounds in subpixels.
    layers: Vec<(Content, Rect)>,
}

impl PageWriter<'_> {
    fn set_opacity(&mut self, opacity: u8) {
        if std::mem::replace(&mut self.opacity, opacity) != opacity {
            self.opacities.insert(opacity);
            self.content.set_parameters(Name(format_state_name(opacity).as_bytes()));
        }
    }

    fn set_color(&mut self, color: Color, is_stroke: bool) {
        self.set_opacity(color.a);
        let [r, g, b, _] = to_unit_channels(color);
        if is_stroke {
            self.content.set_stroke_rgb(r, g, b)
        } else {
            self.content.set_fill_rgb(r, g, b)
        };
    }

    fn draw_shape(&mut self, shape: &Shape) {
        /// The distance from the corner to the Bézier control points of a quarter circle, in radii.
        const CONTROL_POINT_OFFSET: f32 = 0.4477;
        self.set_color(shape.color, false);
        let (crate::Rect { left, top, right, bottom }, radius) = (shape.rect, clamp_corner_radius(shape));
        let (content, offset) = (&mut self.content, CONTROL_POINT_OFFSET * radius);
        if radius == 0.0 {
            content.rect(left, top, right - left, bottom - top);
        } else {
            content.move_to(left, top + radius).cubic_to(left, top + offset, left + offset, top, left + radius, top);
            content.line_to(right - radius, top).cubic_to(
                right - offset,
                top,
                right,
                top + offset,
                right,
                top + radius,
            );
            content.line_to(right, bottom - radius);
            content.cubic_to(right, bottom - offset, right - offset, bottom, right - radius, bottom);
            content.line_to(left + radius, bottom);
            content.cubic_to(left + offset, bottom, left, bottom - offset, left, bottom - radius);
        }
        content.fill_nonzero();
    }

    fn draw_label(&mut self, label: &Label) {
        self.set_color(label.color, false);
        self.content.begin_text().set_font(FONT, label.font.size);
        self.content.set_text_matrix([1.0, 0.0, 0.0, -1.0, label.origin.x, label.origin.y]);
        let mut text_operation = self.content.show_positioned();
        let (mut items, mut codes) = (text_operation.items(), Vec::new());
        for (char, kerning) in self.subset.typeface().kern(&label.text, label.font) {
            codes.extend(
                to_character_code(self.subset.glyphs.partition_point(|&(other, _)| other < char)).to_be_bytes(),
            );
            if kerning != 0.0 {
                items.show(Str(&std::mem::take(&mut codes))).adjust((-kerning * GLYPH_UNITS).round());
            }
        }
        items.show(Str(&codes));
        items.finish();
        text_operation.finish();
        self.content.end_text();
        let outlines = self.subset.outlines.trace_label(label);
        for &segment in &outlines {
            match segment {
                Segment::Move([x, y]) => self.content.move_to(x, y),
                Segment::Line([x, y]) => self.content.line_to(x, y),
                Segment::Curve([[x1, y1], [x2, y2], [x, y]]) => self.content.cubic_to(x1, y1, x2, y2, x, y),
            };
        }
        if !outlines.is_empty() {
            self.content.fill_nonzero();
        }
    }

    fn draw_plot(&mut self, plot @ Plot { clip, areas, area_opacity, lines }: &Plot) {
        let opacity = self.opacity;
        self.content.save_state().rect(clip.left, clip.top, clip.width(), clip.height()).clip_nonzero().end_path();
        self.content.transform([1.0 / SUBPIXELS_PER_PIXEL, 0.0, 0.0, 1.0 / SUBPIXELS_PER_PIXEL, 0.0, 0.0]);
        self.content.set_line_join(LineJoinStyle::RoundJoin).set_line_cap(LineCapStyle::RoundCap);
        if plot.is_translucent() {
            // Opacity is 1 at the start of a transparency group, and applies to the group as a whole.
            let page_content = std::mem::replace(&mut self.content, Content::new());
            self.opacity = u8::MAX;
            self.draw_path_groups(areas);
            let layer_content = std::mem::replace(&mut self.content, page_content);
            self.opacity = opacity;
            self.set_opacity((area_opacity * 255.0).round() as u8);
            self.content.x_object(Name(format_layer_name(self.layers.len()).as_bytes()));
            let [left, top, right, bottom] =
                [clip.left, clip.top, clip.right, clip.bottom].map(|side| side * SUBPIXELS_PER_PIXEL);
            self.layers.push((layer_content, Rect::new(left, top, right, bottom)));
        } else {
            self.draw_path_groups(areas);
        }
        self.draw_path_groups(lines);
        self.content.restore_state();
        self.opacity = opacity;
    }

    fn draw_path_groups(&mut self, groups: &[PathGroup]) {
        for group in groups {
            self.set_color(group.color, group.stroke.is_some());
            if let Some(width) = group.stroke {
                self.content.set_line_width(width * SUBPIXELS_PER_PIXEL);
            }
            for (index, &[x, y]) in group.paths.iter().flat_map(|path| path.0.iter().enumerate()) {
                if index == 0 {
                    self.content.move_to(x as f32, y as f32)
                } else {
                    self.content.line_to(x as f32, y as f32)
                };
            }
            if group.stroke.is_some() {
                self.content.stroke()
            } else {
                self.content.fill_nonzero()
            };
        }
    }
}

fn format_layer_name(index: usize) -> String {
    format!("L{index}")
}

fn format_state_name(opacity: u8) -> String {
    format!("A{opacity}")
}

/// Returns the code of the subset's character at `index`. Characters that the font lacks share a glyph, but each
/// has its own code, so that the text can be searched and copied.
fn to_character_code(index: usize) -> u16 {
    (index + 1) as u16
}

fn write_font(pdf: &mut Pdf, next_ref: &mut Ref, subset: &FontSubset<'_>) -> io::Result<Ref> {
    let system = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
    let [font, descendant, descriptor, program, to_glyph, to_text] = [(); 6].map(|()| next_ref.bump());
    let name = subset.name();
    let name = Name(name.as_bytes());
    (pdf.type0_font(font).base_font(name).encoding_predefined(Name(b"Identity-H")))
        .descendant_font(descendant)
        .to_unicode(to_text);
    (pdf.cid_font(descendant).subtype(CidFontType::Type2).base_font(name).system_info(system))
        .font_descriptor(descriptor)
        .cid_to_gid_map_stream(to_glyph)
        .widths()
        .consecutive(
            to_character_code(0),
            subset.glyphs.iter().map(|&(char, _)| subset.typeface().advance(char) * GLYPH_UNITS),
        );
    let [left, bottom, right, top] = FontSubset::bounds().map(|side| side * GLYPH_UNITS);
    let [ascent, descent] = FontSubset::ascent_and_descent().map(|extent| extent * GLYPH_UNITS);
    // The last three are required, but only matter to a reader that must find a substitute.
    (pdf.font_descriptor(descriptor).name(name).flags(FontFlags::SYMBOLIC).font_file2(program))
        .bbox(Rect::new(left, bottom, right, top))
        .ascent(ascent)
        .descent(descent)
        .italic_angle(0.0)
        .cap_height(729.0)
        .stem_v(90.0);

    write_deflated_stream(pdf, program, &subset.program, |stream| {
        _ = stream.pair(Name(b"Length1"), subset.program.len() as i32)
    })?;
    let glyphs = std::iter::once(0).chain(subset.glyphs.iter().map(|&(_, glyph)| glyph));
    write_deflated_stream(pdf, to_glyph, &glyphs.flat_map(u16::to_be_bytes).collect::<Vec<_>>(), |_| {})?;
    let mut text = UnicodeCmap::new(Name(b"Custom"), system);
    subset.glyphs.iter().enumerate().for_each(|(index, &(char, _))| text.pair(to_character_code(index), char));
    write_deflated_stream(pdf, to_text, &text.finish(), |_| {})?;
    Ok(font)
}

fn write_deflated_stream(
    pdf: &mut Pdf,
    id: Ref,
    bytes: &[u8],
    describe: impl FnOnce(&mut Stream<'_>),
) -> io::Result<()> {
    describe(pdf.stream(id, &deflate(bytes)?).filter(Filter::FlateDecode));
    Ok(())
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(bytes)?;
    encoder.finish()
}
