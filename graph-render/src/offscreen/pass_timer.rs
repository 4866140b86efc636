//! Measures the GPU's own time for a render pass.

use std::time::Duration;

use super::{Error, Gpu};

const QUERY_COUNT: u32 = 2;

/// Timestamp queries at the start and the end of a pass.
#[derive(Debug)]
pub(super) struct PassTimer {
    queries: wgpu::QuerySet,
    resolve_buffer: wgpu::Buffer,
    readback_buffer: wgpu::Buffer,
}

impl PassTimer {
    /// Returns `None` if `device` has no timestamp queries.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        use wgpu::BufferUsages as Usages;
        let create_buffer = |label, usage| {
            let size = (QUERY_COUNT * wgpu::QUERY_SIZE).into();
            device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
        };
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("costgraph timestamp queries"),
                ty: wgpu::QueryType::Timestamp,
                count: QUERY_COUNT,
            }),
            resolve_buffer: create_buffer("costgraph timestamps", Usages::QUERY_RESOLVE | Usages::COPY_SRC),
            readback_buffer: create_buffer("costgraph timestamp readback", Usages::COPY_DST | Usages::MAP_READ),
        })
    }

    pub fn get_timestamp_writes(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    /// Waits for all submitted work, and returns the duration of the last pass that wrote the timestamps.
    pub fn read_duration(&self, gpu: &Gpu) -> Result<Duration, Error> {
        let mut encoder = (gpu.device)
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("costgraph timestamp encoder") });
        encoder.resolve_query_set(&self.queries, 0..QUERY_COUNT, &self.resolve_buffer, 0);
        encoder.copy_buffer_to_buffer(&self.resolve_buffer, 0, &self.readback_buffer, 0, None);
        gpu.queue.submit([encoder.finish()]);
        let [start, end]: [u64; 2] = gpu.read_buffer(&self.readback_buffer, bytemuck::pod_read_unaligned)?;
        let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
        Ok(Duration::from_nanos(nanoseconds as u64))
    }
}
