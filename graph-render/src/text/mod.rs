//! Converts text to glyph instances, with one atlas for all graphs.

mod atlas;
mod fonts;

use cosmic_text::SubpixelBin;
use costgraph_core::{Color, Point, backend::Text};

use crate::{
    PrepareError,
    gpu::{GpuContext, ShapeFill, ShapeInstance},
};
use atlas::{AtlasGlyph, GlyphAtlas};
pub(crate) use fonts::FontCache;
use fonts::ShapedText;

/// The interval between evictions of unused shaped text.
const TRIM_INTERVAL_FRAMES: u64 = 512;
const INITIAL_ATLAS_SIZE: u32 = 256;
/// The atlas grows past this size only if the text of a single graph needs it.
const MAX_SHARED_ATLAS_SIZE: u32 = 2048;

/// The fonts and glyph atlas that all graphs share.
pub(crate) struct TextResources {
    pub fonts: FontCache,
    atlas: GlyphAtlas,
    frame_count: u64,
}

impl TextResources {
    pub fn new(gpu: &GpuContext, fonts: FontCache) -> Self {
        Self { fonts, atlas: GlyphAtlas::new(gpu, INITIAL_ATLAS_SIZE), frame_count: 0 }
    }

    pub fn end_frame(&mut self) {
        self.frame_count += 1;
        if self.frame_count.is_multiple_of(TRIM_INTERVAL_FRAMES) {
            self.fonts.trim();
        }
    }

    pub fn atlas_view(&self) -> &wgpu::TextureView {
        &self.atlas.view
    }

    /// Calls `push_all_text`, and again with a new atlas for as long as it fills the atlas.
    pub fn retry_until_fitting(
        &mut self,
        gpu: &GpuContext,
        mut push_all_text: impl FnMut(&mut Self) -> Result<(), PrepareError>,
    ) -> Result<(), PrepareError> {
        let mut is_atlas_new = false;
        while let Err(error) = push_all_text(self) {
            let must_grow = is_atlas_new || self.atlas.size() < MAX_SHARED_ATLAS_SIZE;
            let size = self.atlas.size() << u32::from(must_grow);
            if size > gpu.max_texture_size.min(ShapeFill::MAX_TEXTURE_SIZE) {
                return Err(error);
            }
            (self.atlas, is_atlas_new) = (GlyphAtlas::new(gpu, size), true);
            self.fonts.clear_rasterized();
        }
        Ok(())
    }

    /// Appends the glyphs of `text`, in the selected font.
    pub fn push_glyphs(
        &mut self,
        gpu: &GpuContext,
        text: &Text<'_>,
        instances: &mut Vec<ShapeInstance>,
    ) -> Result<(), PrepareError> {
        let (mut left, mut result) = (text.origin.x, Ok(()));
        self.fonts.visit_runs(text.text, text.font, |shaped, system| {
            let (x, bin) = SubpixelBin::new(left);
            left += shaped.width;
            match get_or_rasterize(gpu, &mut self.atlas, system, shaped, bin) {
                Ok(glyphs) => {
                    let origin = Point::new(x as f32, text.origin.y);
                    instances.extend(glyphs.iter().map(|glyph| create_instance(glyph, origin, text.color)));
                }
                Err(error) => result = Err(error),
            }
        });
        result
    }
}

/// Returns the glyphs of `shaped` for an origin with the subpixel offset `bin`.
#[inline]
fn get_or_rasterize<'a>(
    gpu: &GpuContext,
    atlas: &mut GlyphAtlas,
    system: &mut cosmic_text::FontSystem,
    shaped: &'a mut ShapedText,
    bin: SubpixelBin,
) -> Result<&'a [AtlasGlyph], PrepareError> {
    let cached = &mut shaped.rasterized[bin as usize];
    if let Some(glyphs) = cached {
        return Ok(glyphs);
    }
    let glyphs = shaped.glyphs.iter().filter_map(|glyph| {
        let cosmic_text::PhysicalGlyph { cache_key, x, y } = glyph.physical((bin.as_float(), 0.0), 1.0);
        let translate = |glyph: AtlasGlyph| AtlasGlyph {
            offset: Point::new(glyph.offset.x + x as f32, glyph.offset.y + y as f32),
            ..glyph
        };
        atlas.get_or_insert(gpu, system, cache_key).map(|glyph| glyph.map(translate)).transpose()
    });
    Ok(cached.insert(glyphs.collect::<Result<_, _>>()?))
}

#[inline]
fn create_instance(&AtlasGlyph { offset, size, fill }: &AtlasGlyph, origin: Point, color: Color) -> ShapeInstance {
    let (left, top) = (origin.x + offset.x, origin.y + offset.y);
    let color = if fill.is_mask() { color.to_array() } else { [u8::MAX, u8::MAX, u8::MAX, color.a] };
    ShapeInstance { rect: [left, top, left + size[0], top + size[1]], color, fill }
}
