//! The device, and the objects that are created once for each renderer.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use super::{Attachment, PipelineKind, Target, pipelines::Pipelines, uploader::Uploader};

/// The host's device and queue, and the pipelines for one [`Target`].
#[derive(Debug)]
pub(crate) struct GpuContext {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub uploader: Uploader,
    pub target: Target,
    pub pipelines: Pipelines,
    /// `max_texture_dimension_2d` of the device.
    pub max_texture_size: u32,
    /// `min_uniform_buffer_offset_alignment` of the device.
    pub uniform_alignment: usize,
    /// Whether the device can render to and blend with `target`. If not, no pipeline may be used.
    pub is_target_supported: bool,
}

impl GpuContext {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: Target) -> Self {
        let mut context = Self {
            device: device.clone(),
            queue: queue.clone(),
            uploader: Uploader::new(device, queue),
            target,
            pipelines: Pipelines::new(device, target),
            max_texture_size: device.limits().max_texture_dimension_2d,
            uniform_alignment: device.limits().min_uniform_buffer_offset_alignment as usize,
            is_target_supported: false,
        };
        context.is_target_supported = context.validate_target();
        context
    }

    /// Creates one pipeline in an error scope. A device does not expose its adapter's format
    /// features, so only wgpu's own validation can tell which targets it supports.
    fn validate_target(&self) -> bool {
        if self.target.depth.is_some_and(|format| !format.is_depth_stencil_format()) {
            return false;
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        self.pipelines.get_or_create(PipelineKind::RoundedRects, Attachment::Target);
        // The future is pending only on WebGPU, where blocking is impossible and errors do not panic.
        match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Some(error)) => {
                log::error!("cannot draw to {:?}: {error}", self.target);
                false
            }
            Poll::Ready(None) | Poll::Pending => true,
        }
    }
}
