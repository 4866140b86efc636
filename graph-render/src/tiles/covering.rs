//! Covers columns with the rectangles that are cheapest to draw.

use std::ops::Range;

use super::mesh::{PART_COLUMNS, to_steps};
use crate::gpu::CellInstance;

/// Setting up a rectangle costs as much as shading this many of a cell's pixels, on llvmpipe.
const QUAD_SETUP_PIXELS: f32 = 220.0;
/// Pixels are shaded in blocks of 4 by 4, which makes each side about this much longer.
const BLOCK_PADDING_PIXELS: f32 = 4.0;
/// The typical size of a column and of a row, in pixels.
const COLUMN_PIXELS: f32 = 1.41;
const ROW_PIXELS: f32 = 0.85;

/// A range of heights in steps. Empty if `low > high`.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeightRange {
    pub low: i32,
    pub high: i32,
}

impl HeightRange {
    pub const EMPTY: Self = Self { low: i32::MAX / 2, high: i32::MIN / 2 };

    #[inline]
    pub fn from_rows([low, high]: [f32; 2], steps_per_row: f32) -> Self {
        Self { low: to_steps(low, steps_per_row), high: to_steps(high, steps_per_row) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Estimates the cost of a rectangle with this range and `column_count`, in shaded pixels.
    #[inline]
    pub fn estimate_cost(self, column_count: usize, steps_per_row: f32) -> f32 {
        let height = (self.high - self.low) as f32 * (ROW_PIXELS / steps_per_row);
        QUAD_SETUP_PIXELS
            + (column_count as f32 * COLUMN_PIXELS + BLOCK_PADDING_PIXELS) * (height + BLOCK_PADDING_PIXELS)
    }
}

/// Appends copies of `cell` that together cover each column's range. Usually one is enough; a spike
/// gets a narrow one of its own, and empty columns may get none.
pub(super) fn push_covering_cells(
    cell: &CellInstance,
    texels_per_column: u32,
    ranges: &[HeightRange; PART_COLUMNS],
    steps_per_row: f32,
    cells: &mut Vec<CellInstance>,
) {
    split_columns(ranges, 0..PART_COLUMNS, steps_per_row, &mut |columns, HeightRange { low, high }| {
        let [bottom, top] = [low, high].map(|height| height.clamp(0, u16::MAX.into()) as u16);
        let (x, texel) = (
            cell.x.wrapping_add(2 * columns.start as i32),
            cell.first_texel.wrapping_add(texels_per_column * columns.start as u32),
        );
        let mut cell = *cell;
        (cell.x, cell.first_texel, cell.bottom, cell.top, cell.column_count) =
            (x, texel, bottom, top, columns.len() as u16);
        cells.push(cell);
    });
}

fn split_columns(
    ranges: &[HeightRange; PART_COLUMNS],
    columns: Range<usize>,
    steps_per_row: f32,
    emit: &mut impl FnMut(Range<usize>, HeightRange),
) {
    let is_filled = |&index: &usize| !ranges[index].is_empty();
    let Some((start, last)) = columns.clone().find(is_filled).zip(columns.clone().rfind(is_filled)) else { return };
    let end = last + 1;
    // The cost of one rectangle from each filled column to the end.
    let (mut suffix_costs, mut total_range) = ([0.0; PART_COLUMNS], HeightRange::EMPTY);
    for index in (start..end).rev() {
        total_range = total_range.union(ranges[index]);
        suffix_costs[index] = if is_filled(&index) {
            total_range.estimate_cost(end - index, steps_per_row)
        } else {
            suffix_costs[index + 1]
        };
    }
    // No split can save as much as another rectangle costs.
    if suffix_costs[start] < 2.0 * QUAD_SETUP_PIXELS {
        return emit(start..end, total_range);
    }
    let (mut best, mut prefix_range) = ((suffix_costs[start], None), HeightRange::EMPTY);
    for index in (start..last).filter(is_filled) {
        prefix_range = prefix_range.union(ranges[index]);
        let cost = prefix_range.estimate_cost(index + 1 - start, steps_per_row) + suffix_costs[index + 1];
        if cost < best.0 {
            best = (cost, Some(index + 1));
        }
    }
    match best.1 {
        Some(split_index) => [start..split_index, split_index..end]
            .into_iter()
            .for_each(|half| split_columns(ranges, half, steps_per_row, emit)),
        None => emit(start..end, total_range),
    }
}
