//! Lines that are simple enough to share cells, four at a time.

use std::array::from_fn;

use costgraph_core::backend::Envelope;

use super::{
    covering::{HeightRange, push_covering_cells},
    line_texels::{MAX_SMOOTH_SLOPE, SmoothSegment},
    mesh::{Lanes, Mesh, PART_COLUMNS},
};
use crate::gpu::{CellInstance, LANE_COUNT, PipelineKind};

/// The limits of a nearly straight line of the default width, in rows: the thickness in a column, and
/// the change of slope from one column to the next.
const MAX_STRAIGHT_THICKNESS: f32 = 1.5;
const MAX_SLOPE_CHANGE: f32 = 0.75;
/// Noise with more samples than this in a column is drawn as a thick line, if its range in a column is
/// at most one row for each sample and at most `MAX_NOISE_ROWS`. `lines.wgsl` has the same maximum.
const MIN_NOISE_DENSITY: f32 = 1.1;
const MAX_NOISE_ROWS: f32 = 3.5;

/// The constants of the part being built.
#[derive(Clone, Copy)]
pub(super) struct LinePart {
    pub first_column: i64,
    pub halo_columns: usize,
    pub is_foreground: bool,
    /// Whether samples are steps or bars.
    pub is_stepped: bool,
    pub steps_per_row: f32,
    pub samples_per_column: f32,
}

impl LinePart {
    /// Returns `CellInstance::parameters`.
    pub fn get_cell_parameters(self) -> [u32; LANE_COUNT] {
        [self.is_foreground.into(), self.samples_per_column.to_bits(), 0, 0]
    }
}

/// Smooth lines that share cells.
#[derive(Debug)]
pub(super) struct SmoothGroup {
    lanes: Lanes,
    column_ranges: [HeightRange; PART_COLUMNS],
    total_range: HeightRange,
    /// In steps per column.
    max_slope: u16,
}

impl SmoothGroup {
    /// Returns a group of one line, or `None` if the line needs detailed cells. `columns` has its
    /// envelopes in the part and its halo, where it must have no gap.
    pub fn from_line(part: LinePart, band: u32, columns: &[Envelope]) -> Option<Self> {
        // A wider line depends on more distant columns.
        let tolerance = (2.0 / (part.halo_columns - 1) as f32).min(1.0);
        let segments = fit_straight_line(part, columns, tolerance).or_else(|| fit_noise(part, columns, tolerance))?;
        let mut lanes = Lanes::default();
        lanes.push(band, band, segments.map(|segment| segment.encode(part.steps_per_row)));
        let column_ranges = from_fn(|index| {
            let Envelope { low, high, .. } = columns[part.halo_columns + index];
            HeightRange::from_rows([low, high], part.steps_per_row)
        });
        let total_range = column_ranges.into_iter().fold(HeightRange::EMPTY, HeightRange::union);
        let max_slope = segments.iter().map(|segment| (segment.slope.abs() * part.steps_per_row) as u16).max()?;
        Some(Self { lanes, column_ranges, total_range, max_slope })
    }

    /// Whether there is a free lane for `line`, and sharing cells with it is cheaper than not.
    pub fn should_merge(&self, line: &Self, part: LinePart) -> bool {
        let estimate_cost = |range: HeightRange| range.estimate_cost(PART_COLUMNS, part.steps_per_row);
        self.lanes.len < LANE_COUNT
            && estimate_cost(self.total_range.union(line.total_range))
                <= estimate_cost(self.total_range) + estimate_cost(line.total_range)
    }

    /// Adds the lanes of `behind` after those of `self`.
    pub fn merge(&mut self, behind: &Self) {
        for lane in 0..behind.lanes.len {
            self.lanes.push(behind.lanes.first_bands[lane], behind.lanes.last_bands[lane], behind.lanes.channels[lane]);
        }
        self.column_ranges = from_fn(|index| self.column_ranges[index].union(behind.column_ranges[index]));
        self.total_range = self.total_range.union(behind.total_range);
        self.max_slope = self.max_slope.max(behind.max_slope);
    }

    pub fn push_cells(&self, part: LinePart, kind: PipelineKind, mesh: &mut Mesh) {
        let Some(cell) = mesh.push_texels(self.lanes.texels(), part.first_column) else { return };
        // The shader skips a lane that repeats the band of lane 0.
        let first_bands = from_fn(|lane| self.lanes.first_bands[if lane < self.lanes.len { lane } else { 0 }]);
        let cell =
            CellInstance { max_slope: self.max_slope, first_bands, parameters: part.get_cell_parameters(), ..cell };
        push_covering_cells(&cell, 1, &self.column_ranges, part.steps_per_row, mesh.get_cells_mut(kind));
    }
}

/// Returns the segments of a line that is nearly straight within the line radius of each pixel.
fn fit_straight_line(part: LinePart, columns: &[Envelope], tolerance: f32) -> Option<[SmoothSegment; PART_COLUMNS]> {
    let (mut segments, mut previous_slope) = ([SmoothSegment::default(); PART_COLUMNS], None);
    for (index, &envelope @ Envelope { left, right, low, high }) in columns.iter().enumerate() {
        // In noise the border heights are arbitrary, so the slope counts only as far as it accounts
        // for the range.
        let slope = (right - left) * (right - left).abs() / (high - low).max(f32::MIN_POSITIVE);
        let slope_change = previous_slope.replace(slope).map_or(0.0, |previous| slope - previous);
        let segment = SmoothSegment::new(envelope, slope);
        let is_straight = slope.abs() <= MAX_SMOOTH_SLOPE
            && segment.thickness <= MAX_STRAIGHT_THICKNESS * tolerance
            && slope_change.abs() <= MAX_SLOPE_CHANGE * tolerance;
        if !is_straight {
            return None;
        }
        if let Some(stored) = segments.get_mut(index.wrapping_sub(part.halo_columns)) {
            *stored = segment;
        }
    }
    Some(segments)
}

/// Returns the segments of a line whose noise is too small and too dense for single samples to show.
fn fit_noise(part: LinePart, columns: &[Envelope], tolerance: f32) -> Option<[SmoothSegment; PART_COLUMNS]> {
    let max_rows = part.samples_per_column.min(MAX_NOISE_ROWS) * tolerance;
    let is_small = |column: &Envelope| column.high - column.low <= max_rows;
    (part.samples_per_column > MIN_NOISE_DENSITY && columns[1..columns.len() - 1].iter().all(is_small)).then(|| {
        from_fn(|index| {
            let [before, column, after] = from_fn(|offset| columns[part.halo_columns + index + offset - 1]);
            let get_rise = |from: Envelope, to: Envelope| (to.low + to.high - from.low - from.high) / 2.0;
            let (rise_before, rise_after) = (get_rise(before, column), get_rise(column, after));
            let minmod = rise_before.min(rise_after).max(0.0) + rise_before.max(rise_after).min(0.0);
            SmoothSegment::new(column, minmod)
        })
    })
}
