//! Writes to buffers and textures, batched when a frame has many.
//!
//! wgpu allocates a staging buffer for each write to its queue, and each allocation is slower the more
//! there are. A graph needs a few writes, which go to the queue. The rest of a frame's writes share one
//! staging buffer, and their copies are submitted when the first graph is rendered.

use std::sync::{Mutex, MutexGuard, PoisonError};

use wgpu::util::DeviceExt;

/// Up to this many writes, another submission costs more than it saves.
const MAX_DIRECT_WRITES: usize = 32;
/// A larger batch is submitted at once, so that graphs that are never rendered hold no more than this.
const MAX_BATCH_BYTES: usize = 4 << 20;
/// The size of the largest texel, to which a copy must be aligned.
const COPY_ALIGNMENT: usize = 16;

/// A rectangle of a texture. If it has several rows, their length must be a multiple of 256 bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureRegion {
    pub origin: wgpu::Origin3d,
    pub size: wgpu::Extent3d,
}

#[derive(Debug)]
enum Destination {
    Buffer(wgpu::Buffer, u64),
    Texture(wgpu::Texture, TextureRegion),
}

#[derive(Debug, Default)]
struct Batch {
    /// The writes since the last flush, including those that went to the queue.
    write_count: usize,
    bytes: Vec<u8>,
    /// Each with its offset and length in `bytes`.
    copies: Vec<(Destination, u64, usize)>,
}

#[derive(Debug)]
pub(crate) struct Uploader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    batch: Mutex<Batch>,
}

impl Uploader {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), batch: Mutex::default() }
    }

    pub fn write_buffer(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        if !self.try_batch(bytes, || Destination::Buffer(buffer.clone(), offset)) {
            self.queue.write_buffer(buffer, offset, bytes);
        }
    }

    pub fn write_texture(&self, texture: &wgpu::Texture, region: TextureRegion, bytes: &[u8]) {
        if !self.try_batch(bytes, || Destination::Texture(texture.clone(), region)) {
            let (destination, layout) = describe_copy(texture, region, 0, bytes.len());
            self.queue.write_texture(destination, bytes, layout, region.size);
        }
    }

    /// Submits the batched writes. It must be called before commands that read them are submitted.
    pub fn flush(&self) {
        let batch = &mut *self.lock_batch();
        batch.write_count = 0;
        if batch.copies.is_empty() {
            return;
        }
        let label = Some("costgraph batched writes");
        let (contents, usage) = (&batch.bytes[..], wgpu::BufferUsages::COPY_SRC);
        let staging = &self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage });
        let mut encoder = self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        for (destination, offset, len) in batch.copies.drain(..) {
            match destination {
                Destination::Buffer(buffer, start) => {
                    encoder.copy_buffer_to_buffer(staging, offset, &buffer, start, len as u64)
                }
                Destination::Texture(texture, region) => {
                    let (destination, layout) = describe_copy(&texture, region, offset, len);
                    let source = wgpu::TexelCopyBufferInfo { buffer: staging, layout };
                    encoder.copy_buffer_to_texture(source, destination, region.size);
                }
            }
        }
        batch.bytes.clear();
        self.queue.submit([encoder.finish()]);
    }

    /// Returns `false` if the write should go to the queue instead.
    fn try_batch(&self, bytes: &[u8], create_destination: impl FnOnce() -> Destination) -> bool {
        if self.lock_batch().bytes.len() + bytes.len() > MAX_BATCH_BYTES {
            self.flush();
        }
        let batch = &mut *self.lock_batch();
        batch.write_count += 1;
        let is_batched = batch.write_count > MAX_DIRECT_WRITES;
        if is_batched {
            batch.bytes.resize(batch.bytes.len().next_multiple_of(COPY_ALIGNMENT), 0);
            batch.copies.push((create_destination(), batch.bytes.len() as u64, bytes.len()));
            batch.bytes.extend_from_slice(bytes);
        }
        is_batched
    }

    fn lock_batch(&self) -> MutexGuard<'_, Batch> {
        self.batch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Describes a copy to `region` of the `len` bytes at `offset`.
fn describe_copy(
    texture: &wgpu::Texture,
    TextureRegion { origin, size }: TextureRegion,
    offset: u64,
    len: usize,
) -> (wgpu::TexelCopyTextureInfo<'_>, wgpu::TexelCopyBufferLayout) {
    let bytes_per_row = (size.height > 1).then(|| len as u32 / size.height);
    (
        wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
        wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None },
    )
}
