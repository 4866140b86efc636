//! GPU arrays that are updated by uploading only a changed suffix.

use bytemuck::Pod;

use super::{GpuContext, uploader::TextureRegion};

/// An array in a vertex buffer.
#[derive(Debug)]
pub(crate) struct GrowableBuffer {
    label: &'static str,
    buffer: Option<wgpu::Buffer>,
}

impl GrowableBuffer {
    pub fn new(label: &'static str) -> Self {
        Self { label, buffer: None }
    }

    /// Uploads `items[unchanged_count..]` and returns the number of bytes uploaded. If `items` does
    /// not fit, reallocates for at least `capacity` items and uploads all of them.
    pub fn write<T: Pod>(&mut self, gpu: &GpuContext, items: &[T], mut unchanged_count: usize, capacity: usize) -> u64 {
        if size_of_val(items) as u64 > self.size() {
            unchanged_count = 0;
            self.buffer = Some(gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(self.label),
                size: (capacity.max(items.len()) * size_of::<T>()) as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }));
        }
        let Some(buffer) = self.buffer.as_ref().filter(|_| unchanged_count < items.len()) else { return 0 };
        let bytes: &[u8] = bytemuck::cast_slice(&items[unchanged_count..]);
        gpu.uploader.write_buffer(buffer, (unchanged_count * size_of::<T>()) as u64, bytes);
        bytes.len() as u64
    }

    pub fn slice(&self) -> Option<wgpu::BufferSlice<'_>> {
        self.buffer.as_ref().map(|buffer| buffer.slice(..))
    }

    /// The allocated size in bytes.
    pub fn size(&self) -> u64 {
        self.buffer.as_ref().map_or(0, wgpu::Buffer::size)
    }
}

/// An array in a row-major texture, since WebGL 2 has no storage buffers.
#[derive(Debug)]
pub(crate) struct GrowableTexture {
    label: &'static str,
    texture: Option<wgpu::Texture>,
}

impl GrowableTexture {
    /// The maximum width and height. Every adapter supports it.
    const MAX_SIZE: usize = 2048;
    /// The maximum number of items.
    pub const MAX_LEN: usize = Self::MAX_SIZE * Self::MAX_SIZE;

    pub fn new(label: &'static str) -> Self {
        Self { label, texture: None }
    }

    /// Like [`GrowableBuffer::write`]. Also returns a view of the texture if it was reallocated.
    pub fn write<T: Pod>(
        &mut self,
        gpu: &GpuContext,
        format: wgpu::TextureFormat,
        items: &[T],
        unchanged_count: usize,
        capacity: usize,
    ) -> (u64, Option<wgpu::TextureView>) {
        let (mut offset, mut new_view) = (unchanged_count, None);
        if items.len() > self.capacity() {
            let capacity = capacity.max(items.len()).min(Self::MAX_LEN);
            let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(self.label),
                size: to_extent(capacity.min(Self::MAX_SIZE), capacity.div_ceil(Self::MAX_SIZE)),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            });
            new_view = Some(
                texture.create_view(&wgpu::TextureViewDescriptor { label: Some(self.label), ..Default::default() }),
            );
            (self.texture, offset) = (Some(texture), 0);
        }
        let byte_count = size_of_val(&items[offset..]) as u64;
        // At most three copies: the end of a row, whole rows, and the start of a row.
        while let Some(texture) = self.texture.as_ref().filter(|_| offset < items.len()) {
            let (x, y, remaining) = (offset % Self::MAX_SIZE, offset / Self::MAX_SIZE, items.len() - offset);
            let width = remaining.min(Self::MAX_SIZE - x);
            let height = if width == Self::MAX_SIZE { remaining / Self::MAX_SIZE } else { 1 };
            let origin = wgpu::Origin3d { x: x as u32, y: y as u32, z: 0 };
            let region = TextureRegion { origin, size: to_extent(width, height) };
            gpu.uploader.write_texture(texture, region, bytemuck::cast_slice(&items[offset..][..width * height]));
            offset += width * height;
        }
        (byte_count, new_view)
    }

    /// The allocated size in items.
    pub fn capacity(&self) -> usize {
        self.texture.as_ref().map_or(0, |texture| texture.width() as usize * texture.height() as usize)
    }
}

pub(crate) fn to_extent(width: usize, height: usize) -> wgpu::Extent3d {
    wgpu::Extent3d { width: width as u32, height: height as u32, depth_or_array_layers: 1 }
}
