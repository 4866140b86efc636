//! The wgpu layer: device, target, pipelines, vertex layouts and uploads. It imports no drawing code.

mod device;
mod frame_buffer;
mod pipelines;
mod target;
mod upload;
mod uploader;
mod vertex;

pub(crate) use device::GpuContext;
pub(crate) use frame_buffer::{CachedBindGroup, FrameBuffer};
pub(crate) use pipelines::{Attachment, PipelineKind};
pub use target::Target;
pub(crate) use upload::{GrowableBuffer, GrowableTexture, to_extent};
pub(crate) use vertex::{
    CellInstance, LANE_COUNT, MAX_HEIGHT_STEPS, PlotUniform, ShapeFill, ShapeInstance, ShapeUniform, TrapezoidInstance,
};
