//! The instances and texels of a tile, on the CPU.

use bytemuck::Zeroable;
use costgraph_core::backend::YQuantizer;

use crate::gpu::{CellInstance, GrowableTexture, LANE_COUNT, MAX_HEIGHT_STEPS, PipelineKind, TrapezoidInstance};

pub(super) const TILE_COLUMNS: i64 = 256;
/// The number of columns in a part that consists of cells, and so the maximum in a cell.
pub(super) const PART_COLUMNS: usize = 16;

/// The number of pipelines that draw cells. They are the first values of [`PipelineKind`].
pub(super) const CELL_KIND_COUNT: usize = PipelineKind::FrontSmoothLines as usize + 1;

pub(super) type Texel = [u32; LANE_COUNT];

pub(super) fn get_steps_per_row(quantizer: YQuantizer) -> f32 {
    MAX_HEIGHT_STEPS / quantizer.row_count() as f32
}

/// Converts a height in rows to the nearest step.
#[inline]
pub(super) fn to_steps(height: f32, steps_per_row: f32) -> i32 {
    /// Adding 2²³ rounds a float to an integer in the low bits of its mantissa. Unlike a cast, that vectorises.
    const ROUNDING_BIAS: f32 = (1 << 23) as f32;
    (((height * steps_per_row).clamp(0.0, MAX_HEIGHT_STEPS) + ROUNDING_BIAS).to_bits() & 0xffff).cast_signed()
}

/// Returns the x that is `offset` half columns right of `column`, in half columns. It wraps, which the
/// shader undoes by subtracting a nearby value.
pub(super) fn to_half_columns(column: i64, offset: i64) -> i32 {
    column.wrapping_mul(2).wrapping_add(offset) as i32
}

/// Packs two 16-bit values. `low` must not be negative.
#[inline]
pub(super) fn pack_halves(low: i32, high: i32) -> u32 {
    (low | high << 16).cast_unsigned()
}

/// The length of each array of a [`Mesh`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MeshLengths {
    pub opaque_trapezoids: usize,
    pub edge_trapezoids: usize,
    pub cells: [usize; CELL_KIND_COUNT],
    pub texels: usize,
}

impl MeshLengths {
    /// The length of the array that `kind` reads.
    pub fn get(&self, kind: PipelineKind) -> usize {
        match kind {
            PipelineKind::OpaqueTrapezoids => self.opaque_trapezoids,
            PipelineKind::EdgeTrapezoids => self.edge_trapezoids,
            _ => self.cells[kind as usize],
        }
    }
}

/// Opaque trapezoids are drawn first. The other instances are in drawing order, from the top band
/// down or from the back line forward, and each covers what extends under it.
#[derive(Debug, Default)]
pub(super) struct Mesh {
    pub opaque_trapezoids: Vec<TrapezoidInstance>,
    pub edge_trapezoids: Vec<TrapezoidInstance>,
    /// By [`PipelineKind`].
    pub cells: [Vec<CellInstance>; CELL_KIND_COUNT],
    pub texels: Vec<Texel>,
}

impl Mesh {
    pub fn lengths(&self) -> MeshLengths {
        MeshLengths {
            opaque_trapezoids: self.opaque_trapezoids.len(),
            edge_trapezoids: self.edge_trapezoids.len(),
            cells: self.cells.each_ref().map(Vec::len),
            texels: self.texels.len(),
        }
    }

    pub fn truncate(&mut self, lengths: MeshLengths) {
        self.opaque_trapezoids.truncate(lengths.opaque_trapezoids);
        self.edge_trapezoids.truncate(lengths.edge_trapezoids);
        self.cells.iter_mut().zip(lengths.cells).for_each(|(cells, len)| cells.truncate(len));
        self.texels.truncate(lengths.texels);
    }

    pub fn get_cells_mut(&mut self, kind: PipelineKind) -> &mut Vec<CellInstance> {
        &mut self.cells[kind as usize]
    }

    /// Appends `texels`, and returns a cell at `column` that refers to the first of them and has no
    /// size or bands yet. Returns `None` if the texture is full, which takes a million bands in view
    /// that are each a pixel thick.
    pub fn push_texels(&mut self, texels: impl ExactSizeIterator<Item = Texel>, column: i64) -> Option<CellInstance> {
        let start = self.texels.len();
        if start + texels.len() > GrowableTexture::MAX_LEN {
            return None;
        }
        self.texels.extend(texels);
        Some(CellInstance { x: to_half_columns(column, 0), first_texel: start as u32, ..CellInstance::zeroed() })
    }
}

/// Up to four bands or lines in one part, before they are written as texels.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lanes {
    pub len: usize,
    pub first_bands: [u32; LANE_COUNT],
    pub last_bands: [u32; LANE_COUNT],
    /// The texel channels by lane, then column.
    pub channels: [[u32; PART_COLUMNS]; LANE_COUNT],
}

impl Lanes {
    pub fn push(&mut self, first_band: u32, last_band: u32, channels: [u32; PART_COLUMNS]) {
        (self.first_bands[self.len], self.last_bands[self.len]) = (first_band, last_band);
        self.channels[self.len] = channels;
        self.len += 1;
    }

    pub fn texels(&self) -> impl ExactSizeIterator<Item = Texel> {
        (0..PART_COLUMNS).map(|index| std::array::from_fn(|lane| self.channels[lane][index]))
    }
}
