//! Builds the cells of lines.
//!
//! In each part, a simple line shares smooth cells with up to three others, and any other line gets
//! detailed cells. Both give the coverage of a round pen, so the choice is invisible. A line that is
//! hidden by those in front of it is culled.

use std::{array::from_fn, ops::Range};

use costgraph_core::{
    CentreId,
    backend::{Envelope, Envelopes, Join, OcclusionMask, Series},
};

use super::{
    covering::{HeightRange, push_covering_cells},
    line_texels::{DetailEncoder, WIDE_REACH},
    mesh::{Mesh, PART_COLUMNS, get_steps_per_row},
    smooth_lines::{LinePart, SmoothGroup},
};
use crate::gpu::{CellInstance, LANE_COUNT, PipelineKind};

/// A line with this many samples in a column fills its range there.
const MIN_FILLING_SAMPLES: usize = 4;
/// One with fewer fills it only where its range is at most this many rows. A steeper one fills half columns.
const MAX_OCCLUDING_ROWS: f32 = 3.0;
/// The cells of a line that spans this many rows leave out the rows that others cover from below.
const MIN_TRIMMED_ROWS: f32 = 16.0;
/// Up to this `PlotUniform::line_radius` a pixel reads one texel.
const MAX_NARROW_RADIUS: f32 = 1.25;
const NARROW_HALO_COLUMNS: usize = 2;

/// The inputs of a tile of lines, apart from the series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LineOptions {
    /// The number of columns on either side of a part that can affect it.
    pub halo_columns: usize,
    /// If set, the tile has only this centre's line, to be drawn over all others.
    pub foreground: Option<CentreId>,
}

impl LineOptions {
    pub fn new(line_radius: f32) -> Self {
        // A column is at least one pixel wide, and a texel describes more than its own column.
        let halo_columns =
            if line_radius <= MAX_NARROW_RADIUS { NARROW_HALO_COLUMNS } else { line_radius.ceil() as usize + 1 };
        Self { halo_columns, foreground: None }
    }

    /// Whether a pixel of a detailed cell reads more than one texel.
    pub fn is_wide(self) -> bool {
        self.halo_columns > NARROW_HALO_COLUMNS
    }

    /// The number of texels on either side of its own that a pixel of a detailed cell can read.
    fn get_halo_texels(self) -> usize {
        if self.is_wide() { 2 * self.halo_columns - WIDE_REACH } else { 0 }
    }
}

/// A line that is not culled.
#[derive(Debug)]
struct VisibleLine {
    /// Its index in `Envelopes::lines`.
    index: usize,
    /// The rows that it can touch.
    rows: Range<usize>,
    /// In each column of the part, the line is hidden below this height.
    lowest_visible: [f32; PART_COLUMNS],
    smooth: Option<SmoothGroup>,
    /// Whether a detailed line must be drawn after it, and before it. Both hold for a detailed line.
    precedes_detailed: bool,
    follows_detailed: bool,
}

#[derive(Debug, Default)]
pub(super) struct LineCellBuilder {
    /// By half column.
    envelopes: Envelopes,
    occlusion: OcclusionMask,
    encoder: DetailEncoder,
    /// Front to back.
    visible_lines: Vec<VisibleLine>,
    /// Scratch space for the current line in the part and its halo.
    halves: Vec<Option<Envelope>>,
    columns: Vec<Option<Envelope>>,
    continuous_columns: Vec<Envelope>,
    marked_rows: Vec<bool>,
    detailed_cells: Vec<CellInstance>,
}

impl LineCellBuilder {
    /// Appends the part that starts at `first_column` to `mesh`.
    pub fn build_part(&mut self, series: &Series<'_>, options: LineOptions, first_column: i64, mesh: &mut Mesh) {
        let (column_count, mut halved) = (PART_COLUMNS + 2 * options.halo_columns, *series);
        halved.grid.level -= 1;
        let start = 2 * (first_column - options.halo_columns as i64);
        self.envelopes.build(&halved, start..start + 2 * column_count as i64, options.foreground);
        let sample_count: usize = (0..2 * column_count).map(|index| self.envelopes.get_sample_count(index)).sum();
        let part = LinePart {
            first_column,
            halo_columns: options.halo_columns,
            is_foreground: options.foreground.is_some(),
            is_stepped: series.grid.join != Join::Line,
            steps_per_row: get_steps_per_row(series.quantizer),
            samples_per_column: sample_count as f32 / column_count as f32,
        };
        self.occlusion.reset(series.quantizer, column_count);
        self.marked_rows.resize(series.quantizer.row_count() as usize, false);
        self.find_visible_lines(part, column_count);
        self.find_drawing_order();
        self.push_smooth_cells(part, mesh);
        if self.visible_lines.iter().any(|line| line.precedes_detailed && line.follows_detailed) {
            self.push_detailed_cells(part, options.get_halo_texels(), mesh);
        }
    }

    fn find_visible_lines(&mut self, part: LinePart, column_count: usize) {
        let Self { envelopes, occlusion, visible_lines, halves, columns, continuous_columns, marked_rows, .. } = self;
        let has_gap =
            (0..2 * column_count).flat_map(|index| envelopes.get_borders(index)).any(|border| !border.is_joined);
        let is_opaque = |index: usize, Envelope { low, high, .. }| {
            high - low <= MAX_OCCLUDING_ROWS
                || envelopes.get_sample_count(2 * index) + envelopes.get_sample_count(2 * index + 1)
                    >= MIN_FILLING_SAMPLES
        };
        visible_lines.clear();
        for (index, line) in envelopes.lines().enumerate() {
            let [low, high] = line.height_range();
            if occlusion.is_occluded([low, high]) {
                continue;
            }
            halves.clear();
            halves.extend(line.envelopes());
            columns.clear();
            columns.extend(halves.as_chunks().0.iter().map(|&[left, right]| match left.zip(right) {
                Some((left, right)) => Some(merge_envelopes(left, right)),
                None => left.or(right),
            }));
            let lowest_visible = match high - low >= MIN_TRIMMED_ROWS {
                true => from_fn(|index| occlusion.find_lowest_visible(part.halo_columns + index, [low, high])),
                false => [low; PART_COLUMNS],
            };
            let get_halves = |index, envelope| (!is_opaque(index, envelope)).then(|| halves.as_chunks().0[index]);
            if !occlusion.add_line([low, high], columns, get_halves) {
                continue;
            }
            let mut smooth = None;
            if !has_gap && low >= 0.0 && halves.iter().all(Option::is_some) {
                continuous_columns.clear();
                continuous_columns.extend(columns.iter().flatten());
                smooth = SmoothGroup::from_line(part, line.band, continuous_columns);
            }
            let margin = (part.halo_columns - 1) as f32;
            let [start, end] = [low - margin, high + margin].map(|row| (row as usize).min(marked_rows.len()));
            visible_lines.push(VisibleLine {
                index,
                rows: start..end,
                lowest_visible,
                smooth,
                precedes_detailed: false,
                follows_detailed: false,
            });
        }
    }

    /// A tile draws smooth cells, then detailed cells, then smooth cells again. To keep overlapping
    /// lines in order, a smooth line between two detailed ones must be detailed too.
    fn find_drawing_order(&mut self) {
        let Self { visible_lines, marked_rows, .. } = self;
        let propagate = |marked_rows: &mut [bool], line: &VisibleLine| {
            let rows = &mut marked_rows[line.rows.clone()];
            let is_marked = line.smooth.is_none() || rows.contains(&true);
            rows.fill(is_marked);
            is_marked
        };
        marked_rows.fill(false);
        visible_lines.iter_mut().for_each(|line| line.precedes_detailed = propagate(marked_rows, line));
        marked_rows.fill(false);
        visible_lines.iter_mut().rev().for_each(|line| line.follows_detailed = propagate(marked_rows, line));
    }

    fn push_smooth_cells(&mut self, part: LinePart, mesh: &mut Mesh) {
        for (kind, is_behind) in [(PipelineKind::BackSmoothLines, true), (PipelineKind::FrontSmoothLines, false)] {
            let lines = (self.visible_lines.iter_mut().rev())
                .filter(|line| line.precedes_detailed == is_behind && !(is_behind && line.follows_detailed));
            let mut group = None::<&mut SmoothGroup>;
            for smooth in lines.filter_map(|line| line.smooth.as_mut()) {
                match group {
                    Some(behind) if behind.should_merge(smooth, part) => smooth.merge(behind),
                    Some(behind) => behind.push_cells(part, kind, mesh),
                    None => {}
                }
                group = Some(smooth);
            }
            if let Some(group) = group {
                group.push_cells(part, kind, mesh);
            }
        }
    }

    fn push_detailed_cells(&mut self, part: LinePart, halo_texels: usize, mesh: &mut Mesh) {
        let Self { envelopes, encoder, visible_lines, halves, detailed_cells, .. } = self;
        let get_borders = |columns: Range<usize>| {
            2 * (part.halo_columns + columns.start) - halo_texels
                ..2 * (part.halo_columns + columns.end) + halo_texels + 1
        };
        encoder.reset(envelopes, get_borders(0..PART_COLUMNS), part.steps_per_row, part.is_stepped);
        // The half columns on either side of a column that are within the line radius.
        let reach = encoder.get_reach().max(2 * (part.halo_columns - 1));
        for visible in visible_lines.iter().rev().filter(|line| line.precedes_detailed && line.follows_detailed) {
            let line = envelopes.line(visible.index);
            halves.clear();
            halves.extend(line.envelopes());
            let ranges: [HeightRange; PART_COLUMNS] = from_fn(|index| {
                let nearby =
                    halves[2 * (part.halo_columns + index) - reach..][..2 * reach + 2].iter().flatten().copied();
                let lowest = visible.lowest_visible[index];
                let to_range =
                    |Envelope { low, high, .. }| HeightRange::from_rows([low.max(lowest), high], part.steps_per_row);
                nearby.reduce(merge_envelopes).filter(|it| it.high >= lowest).map_or(HeightRange::EMPTY, to_range)
            });
            let is_filled = |range: &HeightRange| !range.is_empty();
            let Some((first, last)) = ranges.iter().position(is_filled).zip(ranges.iter().rposition(is_filled)) else {
                continue;
            };
            let texels = encoder.encode_line(line, halves, get_borders(first..last + 1));
            let Some(mut cell) = mesh.push_texels(texels, part.first_column) else { break };
            cell.first_texel = (cell.first_texel + halo_texels as u32).wrapping_sub(2 * first as u32);
            (cell.first_bands, cell.parameters) = ([line.band; LANE_COUNT], part.get_cell_parameters());
            push_covering_cells(&cell, 2, &ranges, part.steps_per_row, detailed_cells);
        }
        // One pipeline for the whole part keeps its lines in order.
        mesh.get_cells_mut(encoder.get_pipeline()).append(detailed_cells);
    }
}

/// Returns the envelope of two ranges of columns, from left to right.
#[inline]
fn merge_envelopes(first: Envelope, second: Envelope) -> Envelope {
    let low = if first.low < second.low { first.low } else { second.low };
    let high = if first.high > second.high { first.high } else { second.high };
    Envelope { left: first.left, right: second.right, low, high }
}
