//! The part of the embedded font that a PDF or PostScript file needs.

use std::{collections::BTreeSet, io};

use subsetter::GlyphRemapper;
use ttf_parser::GlyphId;

use super::{
    Drawing, GlyphOutlines, Typeface,
    typeface::{EMBEDDED_FACE, to_ems},
};

/// The embedded font, reduced to the characters of some pages.
#[derive(Debug)]
pub struct FontSubset<'a> {
    /// A TrueType font with no character map.
    pub program: Vec<u8>,
    /// Each character, in ascending order, with its glyph in `program`. The glyph is blank for a character in
    /// `outlines`, so that it can still be searched for, and a box for one that no font has.
    pub glyphs: Vec<(char, u16)>,
    /// The characters that come from the host's font or from the system's.
    pub outlines: GlyphOutlines<'a>,
}

impl<'a> FontSubset<'a> {
    /// Creates the subset for `pages`, which must all have the same font.
    pub fn from_pages(pages: &'a [Drawing]) -> io::Result<Self> {
        let typeface = Typeface::new(pages.first().and_then(|page| page.font.as_ref()))?;
        let chars: BTreeSet<char> = pages.iter().flat_map(Drawing::chars).collect();
        let is_in_host_face = |char| typeface.host_face.as_ref().is_some_and(|face| face.glyph_index(char).is_some());
        let is_outlined = |&char: &char| is_in_host_face(char) || EMBEDDED_FACE.glyph_index(char).is_none();
        let outlines = GlyphOutlines::new(typeface.clone(), chars.iter().copied().filter(is_outlined));

        let mut remapper = GlyphRemapper::new();
        let remap_glyph = |char| {
            let glyph = EMBEDDED_FACE.glyph_index(if outlines.contains(char) { ' ' } else { char });
            (char, remapper.remap(glyph.unwrap_or(GlyphId(0)).0))
        };
        let glyphs = chars.into_iter().map(remap_glyph).collect();
        let program = subsetter::subset(dejavu::sans::regular(), 0, &remapper).map_err(io::Error::other)?;
        Ok(Self { program, glyphs, outlines })
    }

    /// The metrics of the characters.
    pub fn typeface(&self) -> &Typeface<'a> {
        &self.outlines.typeface
    }

    /// The PostScript name of the font. Its six-letter tag depends on the characters, so that a document that
    /// includes several pictures does not confuse their subsets.
    pub fn name(&self) -> String {
        let mut checksum = flate2::Crc::new();
        self.glyphs.iter().for_each(|&(char, _)| checksum.update(&u32::from(char).to_le_bytes()));
        self.glyphs.iter().for_each(|&(_, glyph)| checksum.update(&glyph.to_le_bytes()));
        let to_letter = |index| char::from(b'A' + (checksum.sum() / 26u32.pow(index) % 26) as u8);
        format!("{}+DejaVuSans", (0..6).map(to_letter).collect::<String>())
    }

    /// The PostScript name of the glyph of `char`, from which readers recover the text.
    pub fn glyph_name(char: char) -> String {
        match (EMBEDDED_FACE.glyph_index(char).and_then(|glyph| EMBEDDED_FACE.glyph_name(glyph)), u32::from(char)) {
            (Some(name), _) => name.into(),
            (None, code @ ..=0xffff) => format!("uni{code:04X}"),
            (None, code) => format!("u{code:X}"),
        }
    }

    /// The bounding box of all glyphs, in ems: left, bottom, right and top.
    pub fn bounds() -> [f32; 4] {
        let bounds = EMBEDDED_FACE.global_bounding_box();
        [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(|units| to_ems(&EMBEDDED_FACE, units))
    }

    /// The ascent and the descent, which is negative, in ems.
    pub fn ascent_and_descent() -> [f32; 2] {
        [EMBEDDED_FACE.ascender(), EMBEDDED_FACE.descender()].map(|units| to_ems(&EMBEDDED_FACE, units))
    }
}
