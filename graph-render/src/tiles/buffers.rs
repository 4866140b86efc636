//! The GPU copy of a tile's mesh.

use std::ops::Range;

use super::mesh::{CELL_KIND_COUNT, Mesh, MeshLengths, Texel};
use crate::gpu::{GpuContext, GrowableBuffer, GrowableTexture, PipelineKind};

#[derive(Debug)]
pub(super) struct TileBuffers {
    opaque_trapezoids: GrowableBuffer,
    edge_trapezoids: GrowableBuffer,
    cells: [GrowableBuffer; CELL_KIND_COUNT],
    texels: GrowableTexture,
    bind_group: Option<wgpu::BindGroup>,
}

impl TileBuffers {
    pub fn new() -> Self {
        Self {
            opaque_trapezoids: GrowableBuffer::new("costgraph tile opaque trapezoids"),
            edge_trapezoids: GrowableBuffer::new("costgraph tile edge trapezoids"),
            cells: std::array::from_fn(|_| GrowableBuffer::new("costgraph tile cells")),
            texels: GrowableTexture::new("costgraph tile heights"),
            bind_group: None,
        }
    }

    /// Uploads `mesh` after its `unchanged` prefix, and returns the number of bytes uploaded. An array
    /// that is reallocated gets a capacity of `growth_factor` times its length.
    pub fn upload(&mut self, gpu: &GpuContext, mesh: &Mesh, unchanged: MeshLengths, growth_factor: f32) -> u64 {
        let Mesh { opaque_trapezoids: opaque, edge_trapezoids: edges, cells, texels } = mesh;
        let to_capacity = |len: usize| (len as f32 * growth_factor) as usize;
        let (texel_bytes, new_view) = self.texels.write(
            gpu,
            wgpu::TextureFormat::Rgba32Uint,
            texels,
            unchanged.texels,
            to_capacity(texels.len()),
        );
        if let Some(view) = &new_view {
            self.bind_group = Some(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("costgraph tile bind group"),
                layout: &gpu.pipelines.tile_layout,
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(view) }],
            }));
        }
        let cell_bytes: u64 = (self.cells.iter_mut().zip(cells).zip(unchanged.cells))
            .map(|((buffer, cells), unchanged_count)| {
                buffer.write(gpu, cells, unchanged_count, to_capacity(cells.len()))
            })
            .sum();
        texel_bytes
            + cell_bytes
            + self.opaque_trapezoids.write(gpu, opaque, unchanged.opaque_trapezoids, to_capacity(opaque.len()))
            + self.edge_trapezoids.write(gpu, edges, unchanged.edge_trapezoids, to_capacity(edges.len()))
    }

    /// An estimate of the memory in use.
    pub fn size_bytes(&self) -> u64 {
        /// The memory of the resource handles, in wgpu and in the driver.
        const OVERHEAD_BYTES: u64 = 8 << 10;
        let instance_bytes = self.opaque_trapezoids.size()
            + self.edge_trapezoids.size()
            + self.cells.iter().map(GrowableBuffer::size).sum::<u64>();
        OVERHEAD_BYTES + instance_bytes + (self.texels.capacity() * size_of::<Texel>()) as u64
    }

    /// Draws `instances` of the array that `kind` reads.
    pub fn draw(&self, kind: PipelineKind, instances: Range<u32>, pass: &mut wgpu::RenderPass<'_>) {
        let buffer = match kind {
            PipelineKind::OpaqueTrapezoids => &self.opaque_trapezoids,
            PipelineKind::EdgeTrapezoids => &self.edge_trapezoids,
            _ => {
                pass.set_bind_group(1, &self.bind_group, &[]);
                &self.cells[kind as usize]
            }
        };
        let Some(buffer) = buffer.slice() else { return };
        pass.set_vertex_buffer(0, buffer);
        pass.draw(0..4, instances);
    }
}
