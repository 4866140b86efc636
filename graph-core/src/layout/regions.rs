//! Divides a graph's rectangle between the title, legend, axes and plot.

use super::{
    axes::{AXIS_TITLE_HEIGHT, X_AXIS_HEIGHT},
    bands::Bands,
    display_list::DisplayListBuilder,
    legend::{self, LegendRegion},
    title::TITLE_HEIGHT,
};
use crate::{Legend, Profile, Rect, Style};

/// The sizes of the parts around the plot that depend on their text. A live graph lets them grow
/// but not shrink, so that the edges of its plot stay still.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Margins {
    pub legend: f32,
    pub y_labels: [f32; 2],
}

/// Raises `margin` to at least `size`, and returns it.
pub(super) fn grow_margin(margin: &mut f32, size: f32) -> f32 {
    *margin = margin.max(size);
    *margin
}

pub(super) struct Regions {
    pub title: Option<Rect>,
    pub legend: Option<LegendRegion>,
    pub has_axes: bool,
    /// Whether there is a row for the titles of the y axes, and one for that of the x axis.
    pub has_y_titles: bool,
    pub has_x_title: bool,
    /// The plot, including the labels of the y axes.
    pub plot: Rect,
}

impl Regions {
    pub fn new(
        builder: &mut DisplayListBuilder<'_>,
        bounds: Rect,
        profile: &Profile,
        bands: &Bands,
        style: &Style,
        margins: &mut Margins,
    ) -> Self {
        let (em, meta) = (builder.em, &profile.meta);
        let (width, height) = (bounds.width() / em, bounds.height() / em);
        let fits = |min_width: f32, min_height: f32| !style.bare && width >= min_width && height >= min_height;
        let has_axes = style.axes && fits(16.0, 7.5);
        let has_title = style.title && fits(12.0, 10.0) && (!meta.title.is_empty() || meta.y_unit.caption().is_some());
        let has_secondary_title = profile.secondary_axis.as_ref().is_some_and(|axis| {
            !style.secondary_axis.title.is_empty() || axis.unit.caption().is_some() || axis.unit == meta.y_unit
        });
        let has_y_titles = has_axes && fits(16.0, 14.0) && (!style.y_axis.title.is_empty() || has_secondary_title);
        let has_x_title = has_axes && fits(16.0, 14.0) && !style.x_axis.title.is_empty();
        let is_legend_column = match style.legend {
            _ if profile.centre_count() == 0 && profile.lines().is_empty() => None,
            Legend::Auto if fits(56.0, 14.0) => Some(true),
            Legend::Right if fits(26.0, 7.5) => Some(true),
            Legend::Auto if fits(20.0, 16.0) => Some(false),
            Legend::Bottom if fits(16.0, 11.0) => Some(false),
            _ => None,
        };

        let padding = match has_axes || has_title || is_legend_column.is_some() {
            true if fits(36.0, 22.0) => 1.3 * em,
            true => 0.7 * em,
            false => 0.0,
        };
        let row_height = |is_present: bool, ems: f32| if is_present { (ems * em).round() } else { 0.0 };
        let mut plot = bounds.grow(-padding, -padding).round();
        let title = has_title.then_some(Rect { bottom: plot.top + TITLE_HEIGHT * em, ..plot });
        plot.top = title.map_or(plot.top, |title| title.bottom.round()) + row_height(has_y_titles, AXIS_TITLE_HEIGHT);
        let x_axis_height = row_height(has_axes, X_AXIS_HEIGHT) + row_height(has_x_title, AXIS_TITLE_HEIGHT);
        let legend = is_legend_column.map(|is_column| {
            let area = plot;
            if is_column {
                let legend_width = legend::measure_width(builder, profile, bands, 0.3 * area.width());
                let left = area.right - grow_margin(&mut margins.legend, legend_width);
                plot.right = (left - 1.8 * em).round();
                return LegendRegion { rect: Rect { left, bottom: area.bottom - x_axis_height, ..area }, is_column };
            }
            let max_rows = (height / 9.0).floor().clamp(1.0, 4.0);
            let legend_height = legend::measure_height(builder, profile, bands, area.width(), max_rows);
            let top = area.bottom - grow_margin(&mut margins.legend, legend_height);
            plot.bottom = (top - 0.4 * em).round();
            LegendRegion { rect: Rect { top, ..area }, is_column }
        });
        plot.bottom -= x_axis_height;
        Self { title, legend, has_axes, has_y_titles, has_x_title, plot }
    }
}
