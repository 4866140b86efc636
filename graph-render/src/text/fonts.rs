//! Font loading and the cache of shaped text.

use std::sync::Arc;

use cosmic_text::{Attrs, Buffer, Family, FontSystem, LayoutGlyph, Metrics, Shaping, Wrap, fontdb};
use costgraph_core::{
    FontData,
    backend::{Font, TextMeasurer},
};
use foldhash::HashMap;

use super::atlas::AtlasGlyph;
use crate::PrepareError;

pub(super) struct ShapedText {
    pub width: f32,
    pub glyphs: Box<[LayoutGlyph]>,
    /// The glyphs in the atlas, by the subpixel bin of the origin.
    pub rasterized: [Option<Box<[AtlasGlyph]>>; 4],
    /// Whether it was used since the last trim.
    is_used: bool,
}

/// The text that was shaped with one font at one size.
struct SizedCache {
    /// Single ASCII characters, by code. Numbers consist of these, and indexing is faster than hashing.
    ascii: Vec<Option<ShapedText>>,
    other: HashMap<Box<str>, ShapedText>,
}

/// A font, and the text that was shaped with it.
struct Typeface {
    /// `None` for the default font.
    data: Option<FontData>,
    family: String,
    /// By the bits of the font size.
    shaped: HashMap<u32, SizedCache>,
}

pub(crate) struct FontCache {
    system: FontSystem,
    /// The default font, then each distinct font of the host.
    typefaces: Vec<Typeface>,
    /// The index in `typefaces` of the font of the graph being prepared.
    selected_index: usize,
    has_system_fonts: bool,
}

impl FontCache {
    /// Creates a cache whose default font is the embedded DejaVu Sans.
    pub fn new() -> Self {
        let mut database = fontdb::Database::new();
        database.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
        Self::from_database(database, "DejaVu Sans".into())
    }

    /// Creates a cache whose default font is the first face of `font`.
    pub fn with_default_font(font: &FontData) -> Result<Self, PrepareError> {
        let mut cache = Self::from_database(fontdb::Database::new(), String::new());
        let index = cache.load_font(font)?;
        cache.typefaces[0].family = cache.typefaces[index].family.clone();
        Ok(cache)
    }

    fn from_database(database: fontdb::Database, family: String) -> Self {
        Self {
            system: FontSystem::new_with_locale_and_db("en-US".into(), database),
            typefaces: vec![Typeface { data: None, family, shaped: HashMap::default() }],
            selected_index: 0,
            has_system_fonts: false,
        }
    }

    /// Selects the font for measuring and drawing, and loads it if it is new.
    pub fn select_font(&mut self, font: Option<&FontData>) -> Result<(), PrepareError> {
        let Some(font) = font else {
            self.selected_index = 0;
            return Ok(());
        };
        // Comparing the bytes too keeps a host that rereads its font from loading it repeatedly.
        let is_same = |data: &FontData| data == font || data.as_ref() == font.as_ref();
        self.selected_index = match self.typefaces.iter().position(|face| face.data.as_ref().is_some_and(is_same)) {
            Some(index) => index,
            None => self.load_font(font)?,
        };
        Ok(())
    }

    /// Registers the first face of `font` and returns its index in `typefaces`.
    fn load_font(&mut self, font: &FontData) -> Result<usize, PrepareError> {
        let mut parsed = fontdb::Database::new();
        parsed.load_font_source(fontdb::Source::Binary(Arc::new(font.clone())));
        let face = parsed.faces().next().ok_or(PrepareError::InvalidFont)?;
        // A unique family with default attributes selects exactly this face, even if it is the bold
        // or italic member of a family that is already loaded.
        let family = format!("costgraph host font {}", self.typefaces.len());
        let id = self.system.db_mut().push_face_info(fontdb::FaceInfo {
            families: vec![(family.clone(), fontdb::Language::English_UnitedStates)],
            style: fontdb::Style::Normal,
            weight: fontdb::Weight::NORMAL,
            stretch: fontdb::Stretch::Normal,
            ..face.clone()
        });
        if self.system.get_font(id, fontdb::Weight::NORMAL).is_none() {
            self.system.db_mut().remove_face(id);
            return Err(PrepareError::InvalidFont);
        }
        self.typefaces.push(Typeface { data: Some(font.clone()), family, shaped: HashMap::default() });
        Ok(self.typefaces.len() - 1)
    }

    /// Evicts the text that was not used since the previous call.
    pub fn trim(&mut self) {
        let take_use = |shaped: &mut ShapedText| std::mem::take(&mut shaped.is_used);
        for typeface in &mut self.typefaces {
            typeface.shaped.retain(|_, SizedCache { ascii, other }| {
                ascii.iter_mut().for_each(|entry| _ = entry.take_if(|shaped| !take_use(shaped)));
                other.retain(|_, shaped| take_use(shaped));
                !other.is_empty() || ascii.iter().any(Option::is_some)
            });
        }
    }

    /// Forgets the positions of all glyphs in the atlas.
    pub(super) fn clear_rasterized(&mut self) {
        for SizedCache { ascii, other } in self.typefaces.iter_mut().flat_map(|face| face.shaped.values_mut()) {
            ascii
                .iter_mut()
                .flatten()
                .chain(other.values_mut())
                .for_each(|shaped| shaped.rasterized = Default::default());
        }
    }

    /// Calls `visit` with each run of `text` in the selected font, from left to right. Each character
    /// of a number is a run, so that a changing value needs no shaping.
    pub(super) fn visit_runs(
        &mut self,
        text: &str,
        font: Font,
        mut visit: impl FnMut(&mut ShapedText, &mut FontSystem),
    ) {
        let Self { system, typefaces, selected_index, has_system_fonts } = self;
        let Typeface { family, shaped, .. } = &mut typefaces[*selected_index];
        let SizedCache { ascii, other } = shaped
            .entry(font.size.to_bits())
            .or_insert_with(|| SizedCache { ascii: (0..128).map(|_| None).collect(), other: HashMap::default() });
        let mut remaining = text;
        while let Some(first_char) = remaining.chars().next() {
            let run;
            (run, remaining) =
                remaining.split_at(if font.is_numeric { first_char.len_utf8() } else { remaining.len() });
            let mut shape = || shape_run(system, has_system_fonts, family, run, font.size);
            let shaped = if let [code] = run.as_bytes() {
                ascii[usize::from(*code)].get_or_insert_with(shape)
            } else if let Some(shaped) = other.get_mut(run) {
                shaped
            } else {
                other.entry(run.into()).or_insert(shape())
            };
            shaped.is_used = true;
            visit(shaped, system);
        }
    }
}

#[cold]
fn shape_run(system: &mut FontSystem, has_system_fonts: &mut bool, family: &str, text: &str, size: f32) -> ShapedText {
    let mut buffer = Buffer::new_empty(Metrics::new(size, 1.2 * size));
    buffer.set_wrap(Wrap::None);
    buffer.set_text(text, &Attrs::new().family(Family::Name(family)), Shaping::Advanced, None);
    buffer.shape_until_scroll(system, false);
    let (width, glyphs): (_, Box<[LayoutGlyph]>) =
        buffer.layout_runs().next().map(|run| (run.line_w, run.glyphs.into())).unwrap_or_default();
    // Scanning the system fonts is slow, so it is deferred until a glyph is missing.
    if glyphs.iter().any(|glyph| glyph.glyph_id == 0) && !std::mem::replace(has_system_fonts, true) {
        log::debug!("loading system fonts for {text:?}");
        system.db_mut().load_system_fonts();
        return shape_run(system, has_system_fonts, family, text, size);
    }
    ShapedText { width, glyphs, rasterized: Default::default(), is_used: true }
}

impl TextMeasurer for FontCache {
    fn width(&mut self, text: &str, font: Font) -> f32 {
        let mut width = 0.0;
        self.visit_runs(text, font, |shaped, _| width += shaped.width);
        width
    }
}
