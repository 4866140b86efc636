//! Converts costs to heights.

use crate::{
    MAX_VALUE,
    float::{max_non_nan, min_non_nan},
};

/// The position of a cost of 0 or less on a logarithmic axis: below anything that an axis shows.
const LOG_OF_ZERO: f64 = -60.0;

/// Converts costs to heights in *rows*, each between 0.7 and 1 pixel high. Height 0 is at or below
/// the bottom of the plot, and the top of the plot is below [`row_count`](Self::row_count).
///
/// It is the y scale rounded to half a power of two, so it stays the same while the scale changes a
/// little. Whole powers would leave up to twice as many bands too thick to merge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct YQuantizer {
    is_log: bool,
    /// The height of a row is the square root of two to this power.
    level: i32,
    /// The rows from 0 on the axis up to height 0.
    base: i64,
    row_count: u32,
}

impl YQuantizer {
    /// For a plot that is `pixel_count` high and shows `length` from `bottom` up, both on the linear scale.
    pub(crate) fn new(bottom: f64, length: f64, pixel_count: f32, is_log: bool) -> Self {
        const MARGIN_ROWS: f32 = 4.0;
        let level = (2.0 * (length / f64::from(pixel_count)).log2()).floor() as i32;
        let row_count = ((pixel_count * 1.7 + 2.0 * MARGIN_ROWS) as u32).next_power_of_two().max(64);
        let mut quantizer = Self { is_log, level, base: 0, row_count };
        let step = i64::from(row_count / 8);
        // A plot that starts at zero needs no margin below it.
        if is_log || bottom != 0.0 {
            quantizer.base = ((bottom * quantizer.rows_per_unit()) as i64 - MARGIN_ROWS as i64).div_euclid(step) * step;
        }
        quantizer
    }

    /// No height above this, or below 0, is visible.
    pub fn row_count(&self) -> u32 {
        self.row_count
    }

    /// The rows per unit of the axis: per cost, percent or decade.
    #[inline]
    pub(crate) fn rows_per_unit(&self) -> f64 {
        let octaves = 0.5f64.powi(self.level.div_euclid(2));
        if self.level % 2 == 0 { octaves } else { octaves * std::f64::consts::FRAC_1_SQRT_2 }
    }

    #[inline]
    pub(crate) fn base(&self) -> f64 {
        self.base as f64
    }

    /// Returns a function from a cost to its height.
    #[inline]
    pub fn height_fn(&self) -> impl Fn(f64) -> f32 + use<> {
        let (is_log, rows_per_unit, base) = (self.is_log, self.rows_per_unit(), self.base());
        move |cost| {
            max_non_nan(min_non_nan(to_linear(cost, is_log) * rows_per_unit - base, MAX_VALUE), -MAX_VALUE) as f32
        }
    }
}

/// Maps `cost` to the scale along which an axis is linear.
#[inline]
pub(crate) fn to_linear(cost: f64, is_log: bool) -> f64 {
    if is_log { cost.log10().max(LOG_OF_ZERO) } else { cost }
}
