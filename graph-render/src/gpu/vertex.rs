//! The instance and uniform data that the shaders read. Every instance is a four-vertex strip.

use bytemuck::{Pod, Zeroable};
use wgpu::{VertexAttribute, VertexBufferLayout, vertex_attr_array};

/// The number of bands or lines that share a cell: one for each channel of a texel.
pub(crate) const LANE_COUNT: usize = 4;

/// Cells store heights as 16-bit *steps*: this many from height 0 to `YQuantizer::count`.
pub(crate) const MAX_HEIGHT_STEPS: f32 = 65535.0;

const fn instance_layout<T>(attributes: &'static [VertexAttribute]) -> VertexBufferLayout<'static> {
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode: wgpu::VertexStepMode::Instance, attributes }
}

/// `PlotUniform` in `plot.wgsl`, which documents the fields.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlotUniform {
    pub dimming: [f32; 4],
    pub pixel_to_clip: [f32; 2],
    pub baseline_y: f32,
    pub pixels_per_row: f32,
    pub anchor_half_column: i32,
    pub anchor_x: i32,
    pub half_column_width: i32,
    pub highlighted_band: u32,
    pub pixels_per_step: f32,
    pub line_radius: f32,
    pub top: f32,
    pub bottom: f32,
}

/// A single-colour trapezoid with vertical sides.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TrapezoidInstance {
    /// The left and right sides, in half columns.
    pub x: [i32; 2],
    /// The heights at the left and right sides, in rows.
    pub top: [f32; 2],
    pub bottom: [f32; 2],
    /// The first and last band.
    pub bands: [u32; 2],
}

impl TrapezoidInstance {
    pub const LAYOUT: VertexBufferLayout<'static> =
        instance_layout::<Self>(&vertex_attr_array![0 => Sint32x2, 1 => Float32x2, 2 => Float32x2, 3 => Uint32x2]);
}

/// A rectangle over up to four band edges or lines. The fragment shader computes coverage from one
/// texel for each column.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CellInstance {
    /// The left side, in half columns.
    pub x: i32,
    /// The index of the first column's texel.
    pub first_texel: u32,
    /// The vertical extent, in steps.
    pub bottom: u16,
    pub top: u16,
    pub column_count: u16,
    /// The largest slope of a line, in steps per column. A sloped line needs a taller margin.
    pub max_slope: u16,
    /// The first band of each lane.
    pub first_bands: [u32; LANE_COUNT],
    /// For bands, the last band of each lane. For lines, `[is_foreground, samples per column as f32, 0, 0]`.
    pub parameters: [u32; LANE_COUNT],
}

impl CellInstance {
    pub const LAYOUT: VertexBufferLayout<'static> = instance_layout::<Self>(
        &vertex_attr_array![0 => Sint32, 1 => Uint32, 2 => Uint16x4, 3 => Uint32x4, 4 => Uint32x4],
    );
}

/// `ShapeUniform` in `shapes.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShapeUniform {
    pub pixel_to_clip: [f32; 2],
    pub is_linear: u32,
    pub padding: u32,
}

/// How a shape is filled. The top two bits are the kind. The rest is a corner radius, or the y and x
/// of the texel at the shape's top left corner, in 15 bits each.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct ShapeFill(u32);

impl ShapeFill {
    /// The largest texture whose coordinates fit.
    pub const MAX_TEXTURE_SIZE: u32 = 1 << 15;
    const MASK: u32 = 1 << 30;
    const IMAGE: u32 = 2 << 30;
    const RADIUS_UNITS_PER_PIXEL: f32 = 256.0;

    /// The colour, with rounded corners.
    pub fn rounded(radius: f32) -> Self {
        Self(((radius * Self::RADIUS_UNITS_PER_PIXEL + 0.5) as u32).min(Self::MASK - 1))
    }

    /// The colour multiplied by the texture's alpha.
    pub fn mask(x: u32, y: u32) -> Self {
        Self(Self::MASK | y << 15 | x)
    }

    /// The colour multiplied by the texture, which is premultiplied.
    pub fn image(x: u32, y: u32) -> Self {
        Self(Self::IMAGE | y << 15 | x)
    }

    pub fn is_mask(self) -> bool {
        self.0 & Self::MASK != 0
    }
}

/// A rounded rectangle, a glyph or the band layer.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ShapeInstance {
    /// Left, top, right and bottom, in pixels.
    pub rect: [f32; 4],
    /// sRGB, with straight alpha.
    pub color: [u8; 4],
    pub fill: ShapeFill,
}

impl ShapeInstance {
    pub const LAYOUT: VertexBufferLayout<'static> =
        instance_layout::<Self>(&vertex_attr_array![0 => Float32x4, 1 => Unorm8x4, 2 => Uint32]);
}

const _: () =
    assert!(size_of::<PlotUniform>() == 64 && size_of::<TrapezoidInstance>() == 32 && size_of::<CellInstance>() == 48);
