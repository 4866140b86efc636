//! Glyphs as paths, for the characters that a file does not take from the embedded font.

use std::collections::BTreeMap;

use ttf_parser::{Face, GlyphId, OutlineBuilder};

use super::{Label, Typeface, round_length};

/// One segment of an outline, with y increasing downwards.
#[derive(Clone, Copy, Debug)]
pub enum Segment {
    Move([f32; 2]),
    Line([f32; 2]),
    Curve([[f32; 2]; 3]),
}

/// The outlines of some characters, in ems from each glyph's origin.
#[derive(Debug)]
pub struct GlyphOutlines<'a> {
    pub(super) typeface: Typeface<'a>,
    by_char: BTreeMap<char, Vec<Segment>>,
}

impl<'a> GlyphOutlines<'a> {
    /// Takes each of `chars` from `typeface` or, failing that, from a font of the system.
    pub fn new(typeface: Typeface<'a>, chars: impl Iterator<Item = char>) -> Self {
        let (mut by_char, mut missing_chars) = (BTreeMap::new(), Vec::new());
        for char in chars {
            match typeface.find_glyph(char) {
                // A space has no outline.
                Some((face, glyph)) => {
                    _ = by_char
                        .entry(char)
                        .or_insert_with(|| trace_glyph(face, glyph, face.units_per_em()).unwrap_or_default());
                }
                None => missing_chars.push(char),
            }
        }
        by_char.extend(find_system_outlines(missing_chars));
        Self { typeface, by_char }
    }

    /// Whether `char` has an outline.
    pub fn contains(&self, char: char) -> bool {
        self.by_char.contains_key(&char)
    }

    /// Returns the outlines of those characters of `label` that have one, in pixels.
    pub fn trace_label(&self, label: &Label) -> Vec<Segment> {
        let (mut segments, mut left, size) = (Vec::new(), label.origin.x, label.font.size);
        for (char, kerning) in self.typeface.kern(&label.text, label.font) {
            let to_pixels = |[x, y]: [f32; 2]| [left + x * size, label.origin.y + y * size].map(round_length);
            segments.extend(self.by_char.get(&char).into_iter().flatten().map(|&segment| match segment {
                Segment::Move(point) => Segment::Move(to_pixels(point)),
                Segment::Line(point) => Segment::Line(to_pixels(point)),
                Segment::Curve(points) => Segment::Curve(points.map(to_pixels)),
            }));
            left += (self.typeface.advance(char) + kerning) * size;
        }
        segments
    }
}

/// Returns the outline of each of `missing_chars` that a font of the system has, scaled to at most an em wide.
fn find_system_outlines(mut missing_chars: Vec<char>) -> BTreeMap<char, Vec<Segment>> {
    let mut found = BTreeMap::new();
    if missing_chars.is_empty() {
        return found;
    }
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    // Prefer faces that resemble DejaVu Sans. The name makes the order independent of directory listings.
    let mut faces: Vec<_> = fonts.faces().collect();
    faces.sort_by_key(|face| {
        let (name, is_slanted) = (&face.post_script_name, face.style != fontdb::Style::Normal);
        (
            is_slanted,
            face.weight.0.abs_diff(fontdb::Weight::NORMAL.0),
            !name.contains("Sans"),
            name.contains("Mono"),
            name,
        )
    });
    for face in faces {
        fonts.with_face_data(face.id, |bytes, index| {
            let Ok(face) = Face::parse(bytes, index) else { return };
            let trace_char = |char| {
                let glyph = face.glyph_index(char)?;
                trace_glyph(&face, glyph, face.units_per_em().max(face.glyph_hor_advance(glyph)?))
            };
            missing_chars.retain(|&char| trace_char(char).map(|outline| found.insert(char, outline)).is_none());
        });
        if missing_chars.is_empty() {
            break;
        }
    }
    found
}

fn trace_glyph(face: &Face<'_>, glyph: GlyphId, units_per_em: u16) -> Option<Vec<Segment>> {
    let mut tracer = Tracer { scale: 1.0 / f32::from(units_per_em), position: [0.0; 2], segments: Vec::new() };
    face.outline_glyph(glyph, &mut tracer)?;
    Some(tracer.segments)
}

struct Tracer {
    scale: f32,
    /// The end of the last segment, in the font's units.
    position: [f32; 2],
    segments: Vec<Segment>,
}

impl Tracer {
    fn advance_to(&mut self, x: f32, y: f32) -> [f32; 2] {
        self.position = [x, y];
        [x * self.scale, -y * self.scale]
    }
}

impl OutlineBuilder for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        let segment = Segment::Move(self.advance_to(x, y));
        self.segments.push(segment);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let segment = Segment::Line(self.advance_to(x, y));
        self.segments.push(segment);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ([x0, y0], to_cubic) = (self.position, |end: f32, control: f32| (end + 2.0 * control) / 3.0);
        self.curve_to(to_cubic(x0, x1), to_cubic(y0, y1), to_cubic(x, x1), to_cubic(y, y1), x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let segment = Segment::Curve([self.advance_to(x1, y1), self.advance_to(x2, y2), self.advance_to(x, y)]);
        self.segments.push(segment);
    }

    /// Filling closes each contour.
    fn close(&mut self) {}
}
