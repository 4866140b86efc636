//! One profile to draw.

use std::ops::Range;

use super::{BandOrder, BandTreeCache, Grid, SampleInterpolation, YQuantizer};
use crate::{CentreId, Color, Generation, Mode, Profile, Rect, Sample, profile::Side};

/// One profile to draw, with everything that decides its geometry and colours.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Series<'a> {
    /// The samples, without hidden centres.
    pub profile: &'a Profile,
    /// Stacked, lines or percent.
    pub mode: Mode,
    /// Which costs a stack has. Its heights are their magnitudes. Lines have both sides.
    pub side: Side,
    /// Whether this is an extra line rather than the profile's centres.
    pub is_extra_line: bool,
    /// How x is divided into columns.
    pub grid: Grid,
    /// How costs become heights.
    pub quantizer: YQuantizer,
    /// The pixel y of height 0.
    pub zero_pixel: f32,
    /// The pixels by which one row rises. Negative for a stack that grows downwards.
    pub row_height: f32,
    /// The part of the plot that it may be drawn on, in whole pixels.
    pub clip: Rect,
    /// The band of each centre, by [index](crate::CentreId::index), counted from zero outwards.
    /// Lines with lower numbers are in front.
    pub bands: &'a [u32],
    /// The centre of each band. Empty for an extra line.
    pub centres: &'a [CentreId],
    /// Changes when a centre gets another band. New centres leave it alone.
    pub order: Generation,
    /// The colour of each band.
    pub colors: &'a [Color],
    /// Changes when a band gets another colour. New centres leave it alone.
    pub coloring: Generation,
    /// The band to highlight by dimming the others.
    pub highlight: Option<u32>,
    pub(crate) trees: &'a BandTreeCache,
}

impl<'a> Series<'a> {
    /// How far the bands that are not highlighted fade towards the background.
    pub const DIMMING: f32 = 0.55;

    /// What each of `columns` shows when stacked: its sample with the largest total or, if it has no
    /// sample, what joins its neighbours. `None` where nothing is drawn.
    pub fn stacked_points(&self, columns: Range<i64>) -> impl Iterator<Item = Option<SampleInterpolation>> + use<'a> {
        self.grid.stacked_points(self.profile, self.side, columns)
    }

    /// The index of the first sample of `range` with the tallest stack.
    pub fn find_peak_index(&self, range: Range<usize>) -> Option<usize> {
        self.profile.store.find_peak_index(range, self.side)
    }

    /// The pixel y of `height`, in rows.
    pub fn pixel_y(&self, height: f32) -> f32 {
        self.zero_pixel - height * self.row_height
    }

    pub(crate) fn band_order(&self) -> BandOrder<'a> {
        BandOrder { bands: self.bands, band_count: self.centres.len(), generation: self.order }
    }

    /// The factor from a cost of `sample` to a value on the y axis.
    #[inline]
    pub(crate) fn value_factor(&self, sample: &Sample<'_>) -> f64 {
        if self.mode == Mode::Percent { (100.0 / sample.absolute_total()).min(crate::MAX_VALUE) } else { 1.0 }
    }
}
