//! The texel formats of lines, which `lines.wgsl` decodes. Heights are in steps.
//!
//! ```text
//!               bits 31..24     23..16        15..0
//!  smooth     [ slope: i8   | thickness: u8 | height  ]   one channel for each of four lines
//!
//!  polyline   [ height 1                    | height 0 ]   bit 1 is clear
//!             [ height 3                    | height 2 ]
//!             [ height 5                    | height 4 ]
//!             [ is narrow: 1 | segment mask: 5 | x 4, 3, 2 and 1: 6 each ]
//!
//!  ranges     [ maximum                     | minimum  ]   four channels; bit 1 of the first is set
//! ```
//!
//! A *smooth* cell has a texel for each column. A *detailed* cell has one line, and a texel for each
//! border between half columns. That texel describes a *window* of two or three half columns on either
//! side, so one fetch is enough for a line of the default width.
//!
//! A window with at most four vertices inside is an exact polyline, whose vertices 0 and 5 are on its
//! sides. Any other has the range of each of four half columns. A range is a segment that rises if
//! bit 0 of its minimum is set, falls if bit 0 of its maximum is set, and is otherwise vertical.

use std::ops::Range;

use costgraph_core::backend::{Envelope, Envelopes, LineShape, LineVertex};

use super::mesh::{Texel, pack_halves, to_steps};
use crate::gpu::{MAX_HEIGHT_STEPS, PipelineKind};

/// These have the same values in `lines.wgsl`.
const SLOPE_UNITS_PER_ROW: f32 = 32.0;
const THICKNESS_UNITS_PER_ROW: f32 = 32.0;
const X_UNITS_PER_HALF_COLUMN: f32 = 10.0;
const X_BITS: usize = 6;
const SEGMENT_MASK_SHIFT: usize = 24;
const NARROW_FLAG: u32 = 1 << 29;
const RANGES_FLAG: u32 = 2;

/// The half columns on either side of a texel's border that its window has, at most and at least.
pub(super) const WIDE_REACH: usize = 3;
const NARROW_REACH: usize = 2;

/// The largest slope that the smooth format can store, in rows per column.
pub(super) const MAX_SMOOTH_SLOPE: f32 = 127.0 / SLOPE_UNITS_PER_ROW;

/// Draws nothing in either detailed format.
const EMPTY_TEXEL: Texel = [0; 4];

/// A line in one column, approximated by a straight segment with a vertical thickness. In rows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SmoothSegment {
    pub height: f32,
    pub slope: f32,
    pub thickness: f32,
}

impl SmoothSegment {
    /// Returns the segment with `slope` that has the range of `envelope`.
    #[inline]
    pub fn new(Envelope { low, high, .. }: Envelope, slope: f32) -> Self {
        Self { height: (low + high) / 2.0, slope, thickness: high - low - slope.abs() }
    }

    #[inline]
    pub fn encode(self, steps_per_row: f32) -> u32 {
        let slope = (self.slope * SLOPE_UNITS_PER_ROW + 0.5f32.copysign(self.slope)) as i8;
        let thickness = (self.thickness * THICKNESS_UNITS_PER_ROW + 0.5) as u8;
        pack_halves(to_steps(self.height, steps_per_row), i32::from(slope) << 8 | i32::from(thickness))
    }
}

/// The vertices of a polyline texel, which all lines share.
#[derive(Clone, Copy, Debug, Default)]
struct PolylineWindow {
    vertices: [LineVertex; Envelopes::MAX_VERTICES + 2],
    segment_count: usize,
    /// The last channel of the texel.
    shared_bits: u32,
}

impl PolylineWindow {
    /// Returns the window of `reach` half columns on either side of `border`, unless it has too many vertices.
    fn new(envelopes: &Envelopes, border: usize, reach: usize) -> Option<Self> {
        let mut window = Self { shared_bits: if reach == NARROW_REACH { NARROW_FLAG } else { 0 }, ..Self::default() };
        window.vertices[0] = envelopes.get_borders(border - reach)[0];
        for index in border - reach..border + reach {
            for &vertex in envelopes.get_vertices(index)? {
                if window.segment_count == Envelopes::MAX_VERTICES {
                    return None;
                }
                window.push_vertex(vertex, index + WIDE_REACH - border);
            }
        }
        window.push_vertex(envelopes.get_borders(border + reach - 1)[1], WIDE_REACH + reach - 1);
        Some(window)
    }

    /// `half_column` counts from the left side of a wide window.
    fn push_vertex(&mut self, vertex: LineVertex, half_column: usize) {
        if self.segment_count < Envelopes::MAX_VERTICES {
            let x = (half_column as f32 + vertex.x) * X_UNITS_PER_HALF_COLUMN + 0.5;
            self.shared_bits |= (x as u32) << (X_BITS * self.segment_count);
        }
        self.shared_bits |= u32::from(vertex.is_joined) << (SEGMENT_MASK_SHIFT + self.segment_count);
        self.segment_count += 1;
        self.vertices[self.segment_count] = vertex;
    }
}

/// Encodes the texels of a part's detailed cells. Reuse one value: it allocates only to grow.
#[derive(Debug, Default)]
pub(super) struct DetailEncoder {
    /// The half column whose left border is that of `windows[0]`.
    first_border: usize,
    windows: Vec<Option<PolylineWindow>>,
    /// The channel of each half column of the current line. Empty until a texel needs it.
    range_channels: Vec<u32>,
    zero_height: f32,
    steps_per_row: f32,
    is_stepped: bool,
    /// The formats of the texels since the last reset.
    max_segment_count: usize,
    has_ranges: bool,
}

impl DetailEncoder {
    /// Starts a part whose texels are at the left `borders` of the half columns of `envelopes`.
    pub fn reset(&mut self, envelopes: &Envelopes, borders: Range<usize>, steps_per_row: f32, is_stepped: bool) {
        (self.first_border, self.zero_height, self.steps_per_row) =
            (borders.start, envelopes.zero_height(), steps_per_row);
        (self.is_stepped, self.max_segment_count, self.has_ranges) = (is_stepped, 0, false);
        self.windows.clear();
        self.windows.extend(borders.map(|border| {
            [WIDE_REACH, NARROW_REACH].into_iter().find_map(|reach| PolylineWindow::new(envelopes, border, reach))
        }));
    }

    /// Returns the half columns on either side of its border that a texel of this part can describe.
    pub fn get_reach(&self) -> usize {
        if self.windows.iter().all(Option::is_none) { NARROW_REACH } else { WIDE_REACH }
    }

    /// Returns the cheapest pipeline that can draw the texels since the last reset.
    pub fn get_pipeline(&self) -> PipelineKind {
        match (self.has_ranges, self.max_segment_count) {
            (false, ..=2) => PipelineKind::TwoSegmentLine,
            (false, 3) => PipelineKind::ThreeSegmentLine,
            (false, _) => PipelineKind::FiveSegmentLine,
            (true, 0) => PipelineKind::RangeLine,
            (true, _) => PipelineKind::MixedLine,
        }
    }

    /// Returns the texels of `line` at `borders`. `halves` has its envelope in each half column.
    pub fn encode_line(
        &mut self,
        line: LineShape<'_>,
        halves: &[Option<Envelope>],
        borders: Range<usize>,
    ) -> impl ExactSizeIterator<Item = Texel> {
        self.range_channels.clear();
        borders.map(move |border| {
            let window = self.windows[border - self.first_border].as_ref();
            match window.and_then(|window| Some((self.encode_polyline(line, window)?, window.segment_count))) {
                Some((EMPTY_TEXEL, _)) => EMPTY_TEXEL,
                Some((texel, segment_count)) => {
                    self.max_segment_count = self.max_segment_count.max(segment_count);
                    texel
                }
                None => self.encode_ranges(halves, border),
            }
        })
    }

    /// Returns `None` if a segment leaves the heights that can be stored. Clamping its end would
    /// change its slope, which is invisible only within a half column.
    #[inline]
    fn encode_polyline(&self, line: LineShape<'_>, window: &PolylineWindow) -> Option<Texel> {
        let (max_height, mut steps, mut bits) = (MAX_HEIGHT_STEPS / self.steps_per_row, [0; 6], window.shared_bits);
        for index in (0..window.segment_count).filter(|&index| window.vertices[index + 1].is_joined) {
            let (from, to) = (line.get_height(window.vertices[index]), line.get_height(window.vertices[index + 1]));
            let (low, high) = if from < to { (from, to) } else { (to, from) };
            if high < 0.0 || low > max_height || [low, high] == [self.zero_height; 2] {
                bits &= !(1 << (SEGMENT_MASK_SHIFT + index));
            } else if low < 0.0 || high > max_height {
                return None;
            } else {
                (steps[index], steps[index + 1]) =
                    (to_steps(from, self.steps_per_row), to_steps(to, self.steps_per_row));
            }
        }
        let [first, second, third] = [0, 2, 4].map(|index| pack_halves(steps[index], steps[index + 1]));
        let has_segments = (bits & !NARROW_FLAG) >> SEGMENT_MASK_SHIFT != 0;
        Some(if has_segments { [first & !RANGES_FLAG, second, third, bits] } else { EMPTY_TEXEL })
    }

    #[inline]
    fn encode_ranges(&mut self, halves: &[Option<Envelope>], border: usize) -> Texel {
        if self.range_channels.is_empty() {
            self.range_channels.extend(
                (0..halves.len()).map(|index| encode_range(halves, index, self.steps_per_row, self.is_stepped)),
            );
        }
        self.has_ranges = true;
        let mut texel: Texel = std::array::from_fn(|channel| self.range_channels[border - NARROW_REACH + channel]);
        texel[0] |= RANGES_FLAG;
        texel
    }
}

/// Returns the channel for the half column at `index`. It is 0 if nothing is drawn.
#[inline]
fn encode_range(halves: &[Option<Envelope>], index: usize, steps_per_row: f32, is_stepped: bool) -> u32 {
    /// A range that exceeds the difference of its border heights by at most this many rows is sloped.
    const MAX_SLOPED_EXCESS: f32 = 1.0;
    /// A range that is this many times those of its neighbours is a step, and is vertical.
    const MIN_STEP_RATIO: f32 = 4.0;
    let Some(Envelope { left, right, low, high }) = halves[index].filter(|half| half.high >= 0.0) else { return 0 };
    let neighbours =
        [index.wrapping_sub(1), index + 1].map(|index| halves.get(index).copied().flatten().unwrap_or_default());
    // Sloping the sides of a flat peak would cut its corners.
    let is_step = neighbours.iter().all(|half| high - low > MIN_STEP_RATIO * (1.0 + half.high - half.low))
        || (is_stepped
            && high - low > MAX_SLOPED_EXCESS
            && neighbours.iter().any(|half| (half.right - half.left) * (right - left) <= 0.0));
    let is_sloped = high - low <= (right - left).abs() + MAX_SLOPED_EXCESS && !is_step;
    let [min, max] = [low, high].map(|height| to_steps(height, steps_per_row) & !1);
    pack_halves(min | i32::from(is_sloped && left < right), max | i32::from(is_sloped && left >= right))
}
