//! The shape of each line in each column.

use std::ops::Range;

use super::{
    Join, SampleInterpolation, Series,
    preculling::{MIN_CULLED_LINES, Preculler},
    table::CentreTable,
};
use crate::{
    CentreId,
    float::{max_non_nan, min_non_nan},
    profile::BLOCK_LEN,
};

/// The heights of one line in one column, in rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Envelope {
    /// The height at the left border.
    pub left: f32,
    /// The height at the right border.
    pub right: f32,
    /// The minimum within the column.
    pub low: f32,
    /// The maximum within the column.
    pub high: f32,
}

/// A vertex within a column, which all lines share. [`LineShape::get_height`] gives its height.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LineVertex {
    /// From 0 at the column's left border to 1 at its right border.
    pub x: f32,
    /// Whether a segment connects it to the previous vertex or, if it is the first, to the left border.
    pub is_joined: bool,
    /// The start of its row in `Envelopes::heights`.
    offset: usize,
}

#[derive(Clone, Debug)]
struct Column {
    borders: [LineVertex; 2],
    sample_count: usize,
    /// A range of `Envelopes::vertices`. `None` if there would be too many.
    vertices: Option<Range<usize>>,
}

/// Which centres of the samples are in the table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum CentreSubset {
    #[default]
    All,
    /// Some, whose costs are read from the samples.
    Selected,
    /// Those whose heights the `Preculler` has.
    Preculled,
}

/// The lines of a series over a range of columns. Reuse one value: it allocates only to grow.
///
/// Every column has the [`Envelope`] of each line. A column with few samples also has exact vertices.
#[derive(Debug, Default)]
pub struct Envelopes {
    table: CentreTable,
    subset: CentreSubset,
    preculler: Preculler,
    columns: Vec<Column>,
    vertices: Vec<LineVertex>,
    /// A row of heights by slot for each column border, and for each sample that is next to one or is a vertex.
    heights: Vec<f32>,
    /// The index and the row offset of the last two samples that were decoded.
    decoded_samples: [Option<(usize, usize)>; 2],
    /// `[minimum, maximum]` heights by column, then slot.
    column_ranges: Vec<[f32; 2]>,
    /// `[minimum, maximum]` heights over all columns, by slot.
    line_ranges: Vec<[f32; 2]>,
    /// Scratch space of `find_extremes`, by slot.
    cost_ranges: Vec<[f64; 2]>,
    occurrence_counts: Vec<u32>,
    /// The band and slot of each line that is not 0 throughout, front to back.
    lines: Vec<(u32, u32)>,
    /// The height of a cost of 0.
    zero_height: f32,
}

/// One line of an [`Envelopes`]. Columns are indexed from the start of the range that was built.
#[derive(Clone, Copy, Debug)]
pub struct LineShape<'a> {
    /// The line's band.
    pub band: u32,
    slot: usize,
    source: &'a Envelopes,
}

const EMPTY_RANGE: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

#[inline]
fn extend_range(range: &mut [f32; 2], [low, high]: [f32; 2]) {
    *range = [min_non_nan(range[0], low), max_non_nan(range[1], high)];
}

impl Envelopes {
    /// A column whose samples make more vertices than this has none.
    pub const MAX_VERTICES: usize = 4;

    /// Computes the lines in `columns`: only that of `only_centre`, or else all that may be visible.
    pub fn build(&mut self, series: &Series<'_>, columns: Range<i64>, only_centre: Option<CentreId>) {
        let (profile, grid) = (series.profile, series.grid);
        let samples = grid.samples(profile, columns.clone());
        let indices = profile.indices();
        let with_neighbours = samples.start.saturating_sub(1).max(indices.start)..(samples.end + 1).min(indices.end);
        self.assign_slots(series, with_neighbours, columns.clone().count(), only_centre);
        self.zero_height = series.quantizer.height_fn()(0.0);
        self.columns.clear();
        self.vertices.clear();
        self.heights.clear();
        self.decoded_samples = [None; 2];
        self.column_ranges.clear();
        self.line_ranges.clear();
        self.line_ranges.resize(self.table.len(), EMPTY_RANGE);

        let mut start = samples.start;
        let mut left =
            find_crossing(series, start, columns.start).map(|crossing| self.push_interpolation(series, crossing));
        for column in columns {
            let end = grid.column_end_index(profile, start, column);
            (start, left) = (end, self.push_column(series, column, start..end, left));
        }
        self.lines.clear();
        let is_nonzero = |&&(_, slot): &&(u32, u32)| {
            ![[self.zero_height; 2], EMPTY_RANGE].contains(&self.line_ranges[slot as usize])
        };
        self.lines.extend(self.table.sort_by_band(series.bands).iter().filter(is_nonzero));
    }

    /// The lines that are not 0 throughout, front to back.
    pub fn lines(&self) -> impl Iterator<Item = LineShape<'_>> {
        (0..self.lines.len()).map(|index| self.line(index))
    }

    /// The item of [`lines`](Self::lines) at `index`.
    #[inline]
    pub fn line(&self, index: usize) -> LineShape<'_> {
        let (band, slot) = self.lines[index];
        LineShape { band, slot: slot as usize, source: self }
    }

    /// The vertices between the borders of the column at `index`, left to right. `None` if it has
    /// too many samples.
    #[inline]
    pub fn get_vertices(&self, index: usize) -> Option<&[LineVertex]> {
        self.columns[index].vertices.clone().map(|range| &self.vertices[range])
    }

    /// The left and right borders of the column at `index`. A border is joined if lines cross it.
    #[inline]
    pub fn get_borders(&self, index: usize) -> [LineVertex; 2] {
        self.columns[index].borders
    }

    /// The number of samples in the column at `index`.
    #[inline]
    pub fn get_sample_count(&self, index: usize) -> usize {
        self.columns[index].sample_count
    }

    /// The height of a cost of 0. A line is not drawn where it stays at this height.
    pub fn zero_height(&self) -> f32 {
        self.zero_height
    }

    fn assign_slots(
        &mut self,
        series: &Series<'_>,
        samples: Range<usize>,
        column_count: usize,
        only_centre: Option<CentreId>,
    ) {
        self.table.clear();
        if let Some(centre) = only_centre {
            self.subset = CentreSubset::Selected;
            return self.table.add(&[centre]);
        } else if Preculler::needs_trees(series, samples.clone(), column_count) {
            self.subset = CentreSubset::Preculled;
            return self.preculler.cull_by_trees(series, samples, &mut self.table);
        }
        // The extremes of whole blocks are stored, so they need no decoding.
        let blocks = samples.start - samples.start % BLOCK_LEN..samples.end.next_multiple_of(BLOCK_LEN);
        series.profile.store.visit_centres(samples, |centres| self.table.add(centres));
        let is_culled = self.table.len() >= MIN_CULLED_LINES && {
            self.find_extremes(series, blocks);
            self.preculler.cull_by_extremes(series, &self.cost_ranges, &mut self.table)
        };
        self.subset = if is_culled { CentreSubset::Selected } else { CentreSubset::All };
    }

    /// Returns the offset of the row of heights of the sample at `index`, which is appended unless it
    /// was one of the last two.
    fn decode_sample(&mut self, series: &Series<'_>, index: usize) -> usize {
        if let Some((_, offset)) = self.decoded_samples.into_iter().flatten().find(|&(decoded, _)| decoded == index) {
            return offset;
        }
        let (offset, sample) = (self.heights.len(), series.profile.store.sample(index));
        match self.subset {
            CentreSubset::Selected => self.table.push_selected_heights(series.quantizer, &sample, &mut self.heights),
            CentreSubset::Preculled => self.heights.extend(self.preculler.heights(index)),
            CentreSubset::All => self.table.push_heights(series.quantizer, &sample, &mut self.heights),
        }
        self.decoded_samples = [self.decoded_samples[1], Some((index, offset))];
        offset
    }

    /// Returns the offset of the row of heights at `point`.
    fn push_interpolation(&mut self, series: &Series<'_>, point: SampleInterpolation) -> usize {
        let [from, to] = [point.from, point.to].map(|index| self.decode_sample(series, index));
        if from == to {
            return from;
        }
        let (offset, zero) = (self.heights.len(), self.zero_height);
        let [from_weight, to_weight] = [1.0 - point.fraction, point.fraction].map(|weight| weight as f32);
        self.heights.resize(offset + self.table.len(), zero);
        let (rows, new_row) = self.heights.split_at_mut(offset);
        for ((height, from), to) in new_row.iter_mut().zip(&rows[from..]).zip(&rows[to..]) {
            *height += from_weight * (from - zero) + to_weight * (to - zero);
        }
        offset
    }

    /// Appends `column`. `left` and the result are the offsets of the heights at its left and right
    /// borders, if lines cross them.
    fn push_column(
        &mut self,
        series: &Series<'_>,
        column: i64,
        samples: Range<usize>,
        left: Option<usize>,
    ) -> Option<usize> {
        let (slot_count, sample_count) = (self.table.len(), samples.len());
        let crossing = find_crossing(series, samples.end, column + 1);
        if left.is_none() && samples.is_empty() {
            self.columns.push(Column { borders: Default::default(), sample_count, vertices: Some(0..0) });
            self.column_ranges.resize(self.column_ranges.len() + slot_count, [self.zero_height; 2]);
            return crossing.map(|crossing| self.push_interpolation(series, crossing));
        }
        // A border that lines do not cross has the heights of the nearest sample that is drawn in the column.
        let left_offset = left.unwrap_or_else(|| self.decode_sample(series, samples.start));
        let vertices_per_sample = if series.grid.join == Join::Line { 1 } else { 2 };
        let vertices = (vertices_per_sample * sample_count <= Self::MAX_VERTICES)
            .then(|| self.push_vertices(series, column, samples.clone(), left, crossing.is_some()));
        let right_offset =
            self.push_interpolation(series, crossing.unwrap_or(SampleInterpolation::sample(samples.end - 1)));
        if vertices.is_none() {
            self.find_extremes(series, samples);
        }

        let (start, get_row) = (self.column_ranges.len(), |offset: usize| &self.heights[offset..][..slot_count]);
        let border_pairs = get_row(left_offset).iter().zip(get_row(right_offset));
        self.column_ranges.extend(border_pairs.map(|(&a, &b)| [min_non_nan(a, b), max_non_nan(a, b)]));
        let ranges = &mut self.column_ranges[start..];
        if let Some(vertices) = vertices.clone() {
            for row in self.vertices[vertices].iter().map(|vertex| get_row(vertex.offset)) {
                ranges.iter_mut().zip(row).for_each(|(range, &height)| extend_range(range, [height; 2]));
            }
        } else {
            let to_height = series.quantizer.height_fn();
            ranges
                .iter_mut()
                .zip(&self.cost_ranges)
                .for_each(|(range, costs)| extend_range(range, costs.map(&to_height)));
        }
        self.line_ranges.iter_mut().zip(&*ranges).for_each(|(range, &other)| extend_range(range, other));
        let borders = [
            LineVertex { x: 0.0, is_joined: left.is_some(), offset: left_offset },
            LineVertex { x: 1.0, is_joined: crossing.is_some(), offset: right_offset },
        ];
        self.columns.push(Column { borders, sample_count, vertices });
        crossing.map(|_| right_offset)
    }

    /// Appends the vertices between the borders of `column`, and returns their range. `left` is as
    /// for `push_column`.
    fn push_vertices(
        &mut self,
        series: &Series<'_>,
        column: i64,
        samples: Range<usize>,
        left: Option<usize>,
        is_right_crossed: bool,
    ) -> Range<usize> {
        let (profile, grid, start) = (series.profile, series.grid, self.vertices.len());
        let to_x = |x: f64| grid.offset(x, column).clamp(0.0, 1.0) as f32;
        // The last step continues into the next column if lines cross the border.
        let find_step_end = |index: usize, offset: usize| {
            (grid.join != Join::Line && !(is_right_crossed && index + 1 == samples.end)).then(|| LineVertex {
                x: to_x(grid.join.end_x(profile, index)),
                is_joined: true,
                offset,
            })
        };
        self.vertices.extend(left.and_then(|offset| find_step_end(samples.start - 1, offset)));
        for index in samples.clone() {
            let (x, offset) = (to_x(profile.store.x(index)), self.decode_sample(series, index));
            let is_joined = match grid.join {
                Join::Line => profile.store.is_joined_to_previous(index),
                Join::Step => self.vertices[start..].last().is_some_and(|previous| previous.x == x),
                Join::Bar => false,
            };
            // A sample between two gaps has no segment, so it is drawn across its column.
            if grid.join == Join::Line && !is_joined && !profile.store.is_joined_to_previous(index + 1) {
                let ends = [(0.0, false), (1.0, true)];
                self.vertices.extend(ends.map(|(x, is_joined)| LineVertex { x, is_joined, offset }));
                continue;
            }
            self.vertices.push(LineVertex { x, is_joined, offset });
            self.vertices.extend(find_step_end(index, offset));
        }
        start..self.vertices.len()
    }

    /// Stores each slot's extremes over `samples` in `cost_ranges`.
    fn find_extremes(&mut self, series: &Series<'_>, samples: Range<usize>) {
        let Self { table, cost_ranges, occurrence_counts, .. } = self;
        cost_ranges.clear();
        cost_ranges.resize(table.len(), [f64::INFINITY, f64::NEG_INFINITY]);
        occurrence_counts.clear();
        occurrence_counts.resize(table.len(), 0);
        let run_count = series.profile.store.widen_extremes(samples, cost_ranges, |centre| {
            let slot = table.find_slot(centre)?;
            occurrence_counts[slot] += 1;
            Some(slot)
        });
        for ([min, max], _) in cost_ranges.iter_mut().zip(occurrence_counts).filter(|(_, count)| **count < run_count) {
            (*min, *max) = (min_non_nan(*min, 0.0), max_non_nan(*max, 0.0));
        }
    }
}

/// Returns where lines cross the left border of `column`, which precedes the sample `next_index`.
fn find_crossing(series: &Series<'_>, next_index: usize, column: i64) -> Option<SampleInterpolation> {
    let (profile, grid) = (series.profile, series.grid);
    // A step that ends exactly on the border must still connect to the next one.
    let is_step_end = |&index: &usize| {
        grid.join == Join::Step
            && profile.store.is_joined_to_previous(index + 1)
            && grid.offset(grid.join.end_x(profile, index), column) == 0.0
    };
    (grid.border_crossing(profile, next_index, column))
        .or_else(|| next_index.checked_sub(1).filter(is_step_end).map(SampleInterpolation::sample))
}

impl LineShape<'_> {
    /// The minimum and maximum height over all columns.
    #[inline]
    pub fn height_range(&self) -> [f32; 2] {
        self.source.line_ranges[self.slot]
    }

    /// The envelope in each column. It is `None` where nothing is drawn or the line stays at 0.
    #[inline]
    pub fn envelopes(&self) -> impl Iterator<Item = Option<Envelope>> {
        let Envelopes { table, columns, column_ranges, zero_height, .. } = self.source;
        columns.iter().zip(column_ranges[self.slot..].iter().step_by(table.len())).map(|(column, &[low, high])| {
            ([low, high] != [*zero_height; 2]).then(|| {
                let [left, right] = column.borders.map(|border| self.get_height(border));
                Envelope { left, right, low, high }
            })
        })
    }

    /// The height at `vertex`, in rows. A border must be joined, or belong to a column with an envelope.
    #[inline]
    pub fn get_height(&self, vertex: LineVertex) -> f32 {
        self.source.heights[vertex.offset + self.slot]
    }
}
