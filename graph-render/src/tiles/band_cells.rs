//! Builds stacked bands where samples are dense.
//!
//! In each column an edge is a straight segment through the height of the column's sample. Its slope
//! is the minmod of the slopes to the neighbouring columns, which is 0 at a peak or a trough. A
//! smooth edge therefore stays smooth, and a spike fills its column up to its true height.

use std::array::from_fn;

use costgraph_core::backend::{Join, SampleInterpolation, Series, Stack};

use super::{
    covering::{HeightRange, push_covering_cells},
    mesh::{Lanes, Mesh, PART_COLUMNS, get_steps_per_row, pack_halves, to_half_columns, to_steps},
};
use crate::gpu::{CellInstance, LANE_COUNT, PipelineKind, TrapezoidInstance};

/// A band's interior gets an opaque trapezoid if it is at least this many rows high.
const MIN_OPAQUE_ROWS: f32 = 18.0;
/// A band shares cells with the one below it unless it is thicker than this many rows, plus an
/// allowance for a rough edge.
const MAX_SHARED_ROWS: f32 = 32.0;

#[derive(Debug, Default)]
pub(super) struct BandCellBuilder {
    stack: Stack,
    points: Vec<Option<SampleInterpolation>>,
}

/// Neighbouring edges that share cells.
struct EdgeGroup {
    lanes: Lanes,
    /// The heights to cover in each column. Empty where nothing is drawn.
    ranges: [HeightRange; PART_COLUMNS],
    /// The low end of the top edge in each column.
    lows: [i32; PART_COLUMNS],
    max_height: i32,
}

impl BandCellBuilder {
    /// Appends the part that starts at `first_column` to `mesh`.
    pub fn build_part(&mut self, series: &Series<'_>, first_column: i64, mesh: &mut Mesh) {
        self.points.clear();
        self.points.extend(series.stacked_points(first_column - 1..first_column + PART_COLUMNS as i64 + 1));
        self.stack.build(series, &self.points);

        let (steps_per_row, first_cell) =
            (get_steps_per_row(series.quantizer), mesh.get_cells_mut(PipelineKind::BandCells).len());
        let max_slope = if series.grid.join == Join::Line { i16::MAX.into() } else { 0 };
        // The next group must extend down to these heights, below which the previous groups are opaque.
        let mut opaque_limits = [0; PART_COLUMNS];
        let mut below = [0; PART_COLUMNS];
        let mut group: Option<EdgeGroup> = None;
        for (band_range, _, top) in self.stack.layers() {
            let padded_heights: [i32; PART_COLUMNS + 2] = from_fn(|index| to_steps(top[index], steps_per_row));
            let heights: [i32; PART_COLUMNS] = from_fn(|index| padded_heights[index + 1]);
            if heights == below {
                continue;
            }
            let slopes: [i32; PART_COLUMNS] = from_fn(|index| {
                minmod(
                    padded_heights[index + 1] - padded_heights[index],
                    padded_heights[index + 2] - padded_heights[index + 1],
                )
                .clamp(-max_slope, max_slope)
            });
            let lows: [i32; PART_COLUMNS] = from_fn(|index| heights[index] - slopes[index].abs());
            let highs: [i32; PART_COLUMNS] = from_fn(|index| heights[index] + slopes[index].abs());
            let (min_height, max_height) =
                (lows.into_iter().fold(i32::MAX, i32::min), highs.into_iter().fold(0, i32::max));

            // Sharing cells shades the whole band as an edge, while separating them adds quads.
            let is_separate = |group: &mut EdgeGroup| {
                group.lanes.len == LANE_COUNT
                    || (max_height - group.max_height) as f32
                        > MAX_SHARED_ROWS * steps_per_row + 1.4 * (max_height - min_height) as f32
            };
            if let Some(group) = group.take_if(is_separate) {
                group.push_cells(first_column, steps_per_row, &mut opaque_limits, mesh);
            }
            let group = group.get_or_insert_with(|| {
                let mut ranges = [HeightRange::EMPTY; PART_COLUMNS];
                let bottom = opaque_limits.into_iter().fold(i32::MAX, i32::min);
                if (min_height - bottom) as f32 >= MIN_OPAQUE_ROWS * steps_per_row {
                    let [bottom, top] = [bottom, min_height].map(|height| [height as f32 / steps_per_row; 2]);
                    let x = [to_half_columns(first_column, 0), to_half_columns(first_column + PART_COLUMNS as i64, 0)];
                    mesh.opaque_trapezoids.push(TrapezoidInstance {
                        x,
                        top,
                        bottom,
                        bands: [band_range.first, band_range.last],
                    });
                    (opaque_limits, ranges) =
                        ([min_height; PART_COLUMNS], [HeightRange { low: min_height, high: min_height }; PART_COLUMNS]);
                }
                EdgeGroup { lanes: Lanes::default(), ranges, lows, max_height }
            });
            group.lanes.push(
                band_range.first,
                band_range.last,
                from_fn(|index| pack_halves(heights[index], slopes[index])),
            );
            for index in 0..PART_COLUMNS {
                if heights[index] > below[index] || !group.ranges[index].is_empty() {
                    group.ranges[index] =
                        HeightRange { low: opaque_limits[index].min(highs[index]), high: highs[index] };
                }
            }
            (group.lows, group.max_height, below) = (lows, max_height, heights);
        }
        if let Some(group) = group {
            group.push_cells(first_column, steps_per_row, &mut opaque_limits, mesh);
        }
        mesh.get_cells_mut(PipelineKind::BandCells)[first_cell..].reverse();
    }
}

impl EdgeGroup {
    fn push_cells(
        mut self,
        first_column: i64,
        steps_per_row: f32,
        opaque_limits: &mut [i32; PART_COLUMNS],
        mesh: &mut Mesh,
    ) {
        // Unused lanes repeat the top edge, so they cover nothing.
        while self.lanes.len < LANE_COUNT {
            let top = self.lanes.len - 1;
            self.lanes.push(self.lanes.first_bands[top], self.lanes.last_bands[top], self.lanes.channels[top]);
        }
        if let Some(cell) = mesh.push_texels(self.lanes.texels(), first_column) {
            let cell = CellInstance { first_bands: self.lanes.first_bands, parameters: self.lanes.last_bands, ..cell };
            push_covering_cells(&cell, 1, &self.ranges, steps_per_row, mesh.get_cells_mut(PipelineKind::BandCells));
        }
        for ((limit, low), range) in opaque_limits.iter_mut().zip(self.lows).zip(self.ranges) {
            if !range.is_empty() {
                *limit = low.max(*limit);
            }
        }
    }
}

/// Returns the slope with the smaller magnitude, or 0 if the signs differ.
#[inline]
fn minmod(before: i32, after: i32) -> i32 {
    before.min(after).max(0) + before.max(after).min(0)
}
