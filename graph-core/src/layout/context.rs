//! The inputs of the code that draws a frame's labels and overlays.

use std::ops::Range;

use super::{
    axis::{XAxis, YAxis},
    bands::Bands,
    lines::ExtraLine,
};
use crate::{AxisStyle, Mode, Profile, Rect, Style, Unit, View, columns::Series, profile::Side};

/// The rectangles and axes that an update decides.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FrameGeometry {
    pub bounds: Rect,
    pub plot: Rect,
    pub scale_factor: f32,
    pub mode: Mode,
    pub x_axis: XAxis,
    pub y_axis: YAxis,
    /// Present if an extra line is drawn against it.
    pub secondary_axis: Option<YAxis>,
}

impl FrameGeometry {
    /// The series of the centres: their lines, or their stack on each side that can be visible.
    pub fn band_series<'a>(&self, shown: &'a Profile, bands: &'a Bands) -> impl Iterator<Item = Series<'a>> + use<'a> {
        let (geometry, is_stacked) = (*self, self.mode != Mode::Lines);
        let has_side = move |&side: &Side| geometry.y_axis.shows_side(side) && (is_stacked || side == Side::Positive);
        Side::BOTH.into_iter().filter(has_side).map(move |side| {
            let mapping = geometry.y_axis.series_mapping(is_stacked.then_some(side));
            Series {
                profile: shown,
                mode: geometry.mode,
                side,
                is_extra_line: false,
                grid: geometry.x_axis.grid(),
                quantizer: mapping.quantizer,
                zero_pixel: mapping.zero_pixel,
                row_height: mapping.row_height,
                clip: mapping.clip,
                bands: &bands.by_centre,
                centres: &bands.centres,
                order: bands.order,
                colors: &bands.colors,
                coloring: bands.coloring,
                highlight: None,
                trees: &bands.trees,
            }
        })
    }

    /// The y axis of `line`.
    pub fn line_axis(&self, line: &ExtraLine) -> YAxis {
        self.secondary_axis.filter(|_| line.is_secondary).unwrap_or(self.y_axis)
    }
}

/// Whether samples are arriving, as the title line reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SourceActivity {
    Loading,
    /// The picture does not yet show a change of the view.
    Updating,
    Live,
    Idle,
    Paused,
}

pub(super) struct FrameContext<'a> {
    /// The host's profile.
    pub source: &'a Profile,
    /// Its samples without hidden centres.
    pub shown: &'a Profile,
    /// The indices of the samples in view.
    pub samples: Range<usize>,
    pub lines: &'a [ExtraLine],
    pub view: &'a View,
    pub style: &'a Style,
    pub bands: &'a Bands,
    pub geometry: &'a FrameGeometry,
    pub has_axes: bool,
}

impl FrameContext<'_> {
    pub fn is_blank(&self) -> bool {
        self.source.is_empty() && self.source.lines().is_empty()
    }

    /// The unit and style of the values of `line`.
    pub fn line_format(&self, line: &ExtraLine) -> (&Unit, &AxisStyle) {
        match self.source.secondary_axis.as_ref().filter(|_| line.is_secondary) {
            Some(axis) => (&axis.unit, &self.style.secondary_axis),
            None => (&self.source.meta.y_unit, &self.style.y_axis),
        }
    }
}
