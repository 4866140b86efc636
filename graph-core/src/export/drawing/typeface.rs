//! The metrics of the embedded font and of the host's.

use std::{io, sync::LazyLock};

use ttf_parser::{Face, GlyphId};

use crate::{
    FontData,
    layout::{Font, TextMeasurer},
};

pub(super) static EMBEDDED_FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is valid"));

/// The host's font, if any, and DejaVu Sans for the characters that it lacks. Text is laid out one
/// character at a time, with the pair kerning of the `kern` table. Lengths are in ems.
#[derive(Clone, Debug, Default)]
pub struct Typeface<'a> {
    pub(super) host_face: Option<Face<'a>>,
}

impl<'a> Typeface<'a> {
    /// Fails if `host_font` is not a font with outlines.
    pub fn new(host_font: Option<&'a FontData>) -> io::Result<Self> {
        let has_outlines = |face: &Face<'_>| face.tables().glyf.is_some() || face.tables().cff.is_some();
        let parse = |font: &'a FontData| {
            let message = "Style::font is not a TrueType or OpenType font with glyf or CFF outlines";
            let face = Face::parse(font.as_ref(), 0).ok().filter(has_outlines);
            face.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, message))
        };
        Ok(Self { host_face: host_font.map(parse).transpose()? })
    }

    /// The first face that has `char`, and its glyph.
    pub(super) fn find_glyph(&self, char: char) -> Option<(&Face<'a>, GlyphId)> {
        let embedded: &Face<'a> = &EMBEDDED_FACE;
        self.host_face.iter().chain([embedded]).find_map(|face| Some((face, face.glyph_index(char)?)))
    }

    /// The advance width of `char`. One that both faces lack is most likely an ideograph, an em wide.
    pub fn advance(&self, char: char) -> f32 {
        self.find_glyph(char)
            .and_then(|(face, glyph)| Some(to_ems(face, face.glyph_hor_advance(glyph)?)))
            .unwrap_or(1.0)
    }

    /// Each character of `text`, and the kerning to add to its [`advance`](Self::advance).
    pub fn kern(&self, text: &str, font: Font) -> impl Iterator<Item = (char, f32)> {
        let find_kerning = move |left: char, right: Option<char>| {
            let right = right.filter(|_| !font.is_numeric)?;
            let ((face, left), (right_face, right)) = (self.find_glyph(left)?, self.find_glyph(right)?);
            let table = face.tables().kern.filter(|_| std::ptr::eq(face, right_face))?.subtables.into_iter().next()?;
            Some(to_ems(face, table.glyphs_kerning(left, right)?))
        };
        let next_chars = text.chars().skip(1).map(Some).chain([None]);
        text.chars().zip(next_chars).map(move |(char, next)| (char, find_kerning(char, next).unwrap_or(0.0)))
    }
}

impl TextMeasurer for Typeface<'_> {
    fn width(&mut self, text: &str, font: Font) -> f32 {
        font.size * self.kern(text, font).map(|(char, kerning)| self.advance(char) + kerning).sum::<f32>()
    }
}

pub(super) fn to_ems(face: &Face<'_>, units: impl Into<f32>) -> f32 {
    units.into() / f32::from(face.units_per_em())
}
