//! One buffer for all of a graph's data that can change in any frame.
//!
//! wgpu allocates a staging buffer for each write, which costs more than copying many kilobytes.

use bytemuck::Pod;

use super::GpuContext;

/// Uniforms and instances that are appended anew in each frame, and uploaded with at most one write.
#[derive(Debug, Default)]
pub(crate) struct FrameBuffer {
    buffer: Option<wgpu::Buffer>,
    /// The contents of `buffer`.
    uploaded: Vec<u8>,
    pending: Vec<u8>,
}

impl FrameBuffer {
    /// Starts the contents of a frame.
    pub fn clear(&mut self) {
        self.pending.clear();
    }

    /// Appends `uniform` at the alignment that a binding needs, and returns its offset.
    pub fn push_uniform(&mut self, gpu: &GpuContext, uniform: &impl Pod) -> u64 {
        self.pending.resize(self.pending.len().next_multiple_of(gpu.uniform_alignment), 0);
        self.push_instances(std::slice::from_ref(uniform))
    }

    /// Appends `instances`, and returns their offset.
    pub fn push_instances(&mut self, instances: &[impl Pod]) -> u64 {
        let offset = self.pending.len() as u64;
        self.pending.extend_from_slice(bytemuck::cast_slice(instances));
        offset
    }

    /// Uploads the range that differs from the previous frame. Returns the buffer, which is a new one
    /// if the contents have outgrown it, and the number of bytes uploaded.
    pub fn upload(&mut self, gpu: &GpuContext) -> (&wgpu::Buffer, u64) {
        const BLOCK_BYTES: usize = 64;
        let Self { buffer, uploaded, pending } = self;
        pending.resize(pending.len().next_multiple_of(BLOCK_BYTES), 0);
        buffer.take_if(|buffer| buffer.size() < pending.len() as u64);
        let buffer = buffer.get_or_insert_with(|| {
            uploaded.clear();
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("costgraph frame buffer"),
                size: 2 * pending.len() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let (new_blocks, old_blocks) = (pending.as_chunks::<BLOCK_BYTES>().0, uploaded.as_chunks().0);
        let mut changed = (0..new_blocks.len()).filter(|&index| old_blocks.get(index) != Some(&new_blocks[index]));
        let Some(first) = changed.next() else { return (buffer, 0) };
        let range = first * BLOCK_BYTES..(changed.next_back().unwrap_or(first) + 1) * BLOCK_BYTES;
        gpu.uploader.write_buffer(buffer, range.start as u64, &pending[range.clone()]);
        std::mem::swap(uploaded, pending);
        (buffer, range.len() as u64)
    }
}

/// A bind group of a uniform in a [`FrameBuffer`] and a texture. It is recreated when either changes.
#[derive(Debug, Default)]
pub(crate) struct CachedBindGroup(Option<(wgpu::BindGroup, wgpu::Buffer, u64, wgpu::TextureView)>);

impl CachedBindGroup {
    /// Binds the `Uniform` at `offset` of `buffer`, and `view`.
    pub fn update<Uniform>(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        (buffer, offset): (&wgpu::Buffer, u64),
        view: &wgpu::TextureView,
    ) {
        if self.0.as_ref().is_some_and(|bound| (&bound.1, bound.2, &bound.3) == (buffer, offset, view)) {
            return;
        }
        let uniform = wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size_of::<Uniform>() as u64) };
        let bind_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("costgraph frame bind group"),
            layout,
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(uniform) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(view) },
            ],
        });
        self.0 = Some((bind_group, buffer.clone(), offset, view.clone()));
    }

    pub fn get(&self) -> Option<&wgpu::BindGroup> {
        self.0.as_ref().map(|(bind_group, ..)| bind_group)
    }

    /// The bound buffer.
    pub fn get_buffer(&self) -> Option<&wgpu::Buffer> {
        self.0.as_ref().map(|(_, buffer, ..)| buffer)
    }
}
