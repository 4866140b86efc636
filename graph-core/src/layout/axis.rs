//! Mappings between data and pixels.

use std::ops::Range;

use crate::{
    Interval, MAX_VALUE, Rect, Scale,
    columns::{Grid, Join, YQuantizer, to_linear},
    profile::Side,
};

/// Maps x to pixels, and back.
///
/// The mapping is shifted by less than a pixel so that each column covers the pixels in the same way
/// wherever the view is. Panning then moves the picture by whole pixels, and nothing shimmers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct XAxis {
    range: Interval,
    plot: Rect,
    grid: Grid,
    /// In subpixels.
    column_width: i64,
    /// A column, and the position of its left border in subpixels.
    anchor_column: i64,
    anchor_border: i64,
}

impl XAxis {
    /// The subpixels per pixel. Columns lie on whole subpixels, so that a back end can compute their
    /// positions exactly in 32 bits.
    pub const SUBPIXELS: i64 = 1 << 13;

    pub(super) fn new(range: Interval, plot: Rect, join: Join) -> Self {
        const ONE: i64 = XAxis::SUBPIXELS;
        // One pixel is left free on each side, so that a spike in the first or last sample shows.
        let inner_width = if join == Join::Line { plot.width() - 2.0 } else { plot.width() };
        let density = f64::from(inner_width.max(1.0)) / range.length();
        let grid = Grid { level: (-density.log2()).ceil() as i32, join };
        let column_width = ((grid.x(1, 0.0) * density * ONE as f64).round() as i64).clamp(ONE, 2 * ONE);

        // The centre of the last pixel must lie in the column of `range.to`, as near to it as possible.
        let anchor_column = grid.column(range.to);
        let phase = anchor_column.wrapping_mul(column_width).rem_euclid(ONE);
        let center = plot.right as i64 * ONE + if join == Join::Line { -ONE / 2 } else { ONE / 2 };
        let exact_border = center - (grid.offset(range.to, anchor_column) * column_width as f64) as i64;
        let mut anchor_border = (exact_border - phase + ONE / 2).div_euclid(ONE) * ONE + phase;
        if anchor_border > center {
            anchor_border -= ONE;
        } else if anchor_border + column_width <= center {
            anchor_border += ONE;
        }
        Self { range, plot, grid, column_width, anchor_column, anchor_border }
    }

    /// The x at the left and at the right of the plot.
    pub fn range(&self) -> Interval {
        self.range
    }

    /// The pixel x of a data x.
    pub fn pixel(&self, x: f64) -> f32 {
        let subpixels = self.anchor_border as f64 + self.grid.offset(x, self.anchor_column) * self.column_width as f64;
        (subpixels / Self::SUBPIXELS as f64) as f32
    }

    /// The data x at a pixel x.
    pub fn x_at(&self, pixel: f32) -> f64 {
        self.grid.x(self.anchor_column, self.offset_at(pixel))
    }

    /// How x is divided into columns, each one to two pixels wide.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// The columns that the plot shows.
    pub fn columns(&self) -> Range<i64> {
        self.column_at(self.plot.left)..self.column_at(self.plot.right) + 1
    }

    /// The width of a column, in subpixels.
    pub fn column_width(&self) -> i64 {
        self.column_width
    }

    /// The left border of a column in or near the plot, in subpixels.
    pub fn border(&self, column: i64) -> i64 {
        self.anchor_border + (column - self.anchor_column) * self.column_width
    }

    /// The x distance that one pixel covers.
    pub(crate) fn resolution(&self) -> f64 {
        self.range.length() / f64::from(self.plot.width())
    }

    pub(super) fn column_at(&self, pixel: f32) -> i64 {
        self.anchor_column + self.offset_at(pixel).floor() as i64
    }

    fn offset_at(&self, pixel: f32) -> f64 {
        (f64::from(pixel) * Self::SUBPIXELS as f64 - self.anchor_border as f64) / self.column_width.max(1) as f64
    }
}

/// Maps costs, or percentages, to pixels, and back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct YAxis {
    /// On the scale along which the axis is linear.
    range: Interval,
    is_log: bool,
    /// Whether zooming and panning may go below zero.
    has_negative: bool,
    plot: Rect,
    /// The pixel y of `range.from`. It is shifted by under a pixel to put zero on a pixel border,
    /// where the stacks above and below meet.
    bottom_pixel: f64,
}

impl YAxis {
    pub(super) fn new(range: Interval, is_log: bool, has_negative: bool, plot: Rect) -> Self {
        let zero_height = -range.from * f64::from(plot.height()) / range.length();
        let shift = if !is_log && range.contains(0.0) { zero_height - zero_height.round() } else { 0.0 };
        Self { range, is_log, has_negative, plot, bottom_pixel: f64::from(plot.bottom) + shift }
    }

    /// The same mapping for a plot that differs only horizontally.
    pub(super) fn with_plot(self, plot: Rect) -> Self {
        Self { plot, ..self }
    }

    /// The values at the bottom and at the top of the plot.
    pub fn range(&self) -> Interval {
        Interval::new(self.to_value(self.range.from), self.to_value(self.range.to))
    }

    /// Whether the axis is logarithmic.
    pub fn is_log(&self) -> bool {
        self.is_log
    }

    /// The pixel y of a value.
    pub fn pixel(&self, value: f64) -> f32 {
        self.linear_to_pixel(self.to_linear(value))
    }

    /// The value at a pixel y.
    pub fn value_at(&self, pixel: f32) -> f64 {
        self.to_value(self.linear_at(pixel))
    }

    /// Whether a stack on `side` can be visible.
    pub(super) fn shows_side(&self, side: Side) -> bool {
        side == Side::Positive || (self.has_negative && self.range.from < 0.0)
    }

    /// How a series is drawn: lines, or else the stack on `side`.
    pub(super) fn series_mapping(&self, side: Option<Side>) -> SeriesMapping {
        let (bottom, sign) = match side {
            None => (self.range.from, 1.0),
            Some(Side::Positive) => (self.range.from.max(0.0), 1.0),
            Some(Side::Negative) => ((-self.range.to).max(0.0), -1.0),
        };
        let quantizer = YQuantizer::new(bottom, self.range.length(), self.plot.height(), self.is_log);
        let row_height = sign * f64::from(self.plot.height()) / self.range.length() / quantizer.rows_per_unit();
        let baseline = self.pixel(0.0).round().max(self.plot.top).min(self.plot.bottom);
        SeriesMapping {
            quantizer,
            zero_pixel: self.linear_to_pixel(sign * quantizer.base() / quantizer.rows_per_unit()),
            row_height: row_height as f32,
            clip: match side {
                None => self.plot,
                Some(Side::Positive) => Rect { bottom: baseline, ..self.plot },
                Some(Side::Negative) => Rect { top: baseline, ..self.plot },
            },
        }
    }

    /// Maps `value` to the scale along which the axis is linear.
    pub(crate) fn to_linear(self, value: f64) -> f64 {
        to_linear(value, self.is_log)
    }

    pub(crate) fn linear_range(&self) -> Interval {
        self.range
    }

    pub(crate) fn linear_at(&self, pixel: f32) -> f64 {
        self.range.from
            + self.range.length() * (self.bottom_pixel - f64::from(pixel)) / f64::from(self.plot.height().max(1.0))
    }

    /// The scale that shows `length` from about `bottom` up, both on the linear scale.
    pub(crate) fn fixed_scale(&self, bottom: f64, length: f64) -> Scale {
        let bottom = if self.is_log || self.has_negative { bottom } else { bottom.max(0.0) };
        let range = clamp_y_range(Interval::new(bottom, bottom + length), self.is_log);
        Scale::Fixed { bottom: self.to_value(range.from), top: self.to_value(range.to) }
    }

    fn to_value(self, linear: f64) -> f64 {
        if self.is_log { 10f64.powf(linear) } else { linear }
    }

    fn linear_to_pixel(&self, linear: f64) -> f32 {
        (self.bottom_pixel - f64::from(self.plot.height()) * (linear - self.range.from) / self.range.length()) as f32
    }
}

/// The fields of a [`Series`](crate::columns::Series) that depend on its y axis.
pub(super) struct SeriesMapping {
    pub quantizer: YQuantizer,
    pub zero_pixel: f32,
    pub row_height: f32,
    pub clip: Rect,
}

/// The nearest y range that can be drawn, on the linear scale. `range` may contain a NaN.
pub(super) fn clamp_y_range(range: Interval, is_log: bool) -> Interval {
    /// Heights are summed in single precision, whose rounding a deeper zoom would show.
    const MIN_RELATIVE_LENGTH: f64 = 1e-4;
    let (min, max, min_length) =
        if is_log { (-30.0, 40.0, MIN_RELATIVE_LENGTH) } else { (-1e40, 1e40, 1.0 / MAX_VALUE) };
    let from = range.from.max(min).min(max);
    let length = (range.to - from).max(MIN_RELATIVE_LENGTH * from.abs()).max(min_length).min(max - min);
    Interval::new(from, if length == range.to - from { range.to } else { from + length })
}
