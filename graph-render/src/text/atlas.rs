//! The texture of rasterised glyphs.
//!
//! No glyph is evicted. A full atlas is replaced with an empty one, and each graph keeps the old
//! texture until it is prepared again.

use cosmic_text::{CacheKey, FontSystem, SwashCache, SwashContent};
use costgraph_core::Point;
use foldhash::HashMap;

use crate::{
    PrepareError,
    gpu::{GpuContext, ShapeFill, to_extent},
};

/// A glyph's image in the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct AtlasGlyph {
    /// The top left corner, relative to the origin on the baseline.
    pub offset: Point,
    pub size: [f32; 2],
    pub fill: ShapeFill,
}

pub(super) struct GlyphAtlas {
    pub view: wgpu::TextureView,
    allocator: etagere::BucketedAtlasAllocator,
    /// `None` for a glyph that has no pixels.
    glyphs: HashMap<CacheKey, Option<AtlasGlyph>>,
    rasterizer: SwashCache,
}

impl GlyphAtlas {
    /// Creates an empty atlas whose width and height are `size`.
    pub fn new(gpu: &GpuContext, size: u32) -> Self {
        let label = Some("costgraph glyph atlas");
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: to_extent(size as usize, size as usize),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: gpu.target.rgba8_format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self {
            view: texture.create_view(&wgpu::TextureViewDescriptor { label, ..Default::default() }),
            allocator: etagere::BucketedAtlasAllocator::new(etagere::Size::splat(size as i32)),
            glyphs: HashMap::default(),
            rasterizer: SwashCache::new(),
        }
    }

    pub fn size(&self) -> u32 {
        self.view.texture().width()
    }

    /// Returns the glyph of `key`, which is rasterised and uploaded on first use.
    pub fn get_or_insert(
        &mut self,
        gpu: &GpuContext,
        fonts: &mut FontSystem,
        key: CacheKey,
    ) -> Result<Option<AtlasGlyph>, PrepareError> {
        if let Some(&glyph) = self.glyphs.get(&key) {
            return Ok(glyph);
        }
        let image = self.rasterizer.get_image_uncached(fonts, key).filter(|image| !image.data.is_empty());
        let glyph = image.map(|image| self.upload_image(gpu, &image)).transpose()?;
        self.glyphs.insert(key, glyph);
        Ok(glyph)
    }

    fn upload_image(&mut self, gpu: &GpuContext, image: &cosmic_text::SwashImage) -> Result<AtlasGlyph, PrepareError> {
        let cosmic_text::Placement { left, top, width, height } = image.placement;
        let allocation = self.allocator.allocate(etagere::size2(width as i32, height as i32));
        let position = allocation.ok_or(PrepareError::AtlasFull)?.rectangle.min.to_u32();
        let (fill, texels): (_, Vec<[u8; 4]>) = match image.content {
            SwashContent::Mask => {
                (ShapeFill::mask(position.x, position.y), image.data.iter().map(|&alpha| [alpha; 4]).collect())
            }
            SwashContent::Color | SwashContent::SubpixelMask => {
                (ShapeFill::image(position.x, position.y), image.data.as_chunks().0.iter().map(premultiply).collect())
            }
        };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: position.x, y: position.y, z: 0 },
                ..self.view.texture().as_image_copy()
            },
            texels.as_flattened(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            to_extent(width as usize, height as usize),
        );
        Ok(AtlasGlyph { offset: Point::new(left as f32, -top as f32), size: [width as f32, height as f32], fill })
    }
}

fn premultiply(&[r, g, b, a]: &[u8; 4]) -> [u8; 4] {
    [r, g, b, u8::MAX].map(|channel| ((u16::from(channel) * u16::from(a) + 127) / 255) as u8)
}
