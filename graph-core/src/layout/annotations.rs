//! Draws everything around and over the bands, in the order in which the parts claim their space.

use super::{
    axes::{self, YLabels},
    band_labels::BandLabels,
    context::{FrameContext, SourceActivity},
    display_list::DisplayListBuilder,
    hit,
    legend::LegendState,
    overlays,
    regions::Regions,
    title,
    tooltip::{self, Hover, TooltipRow},
};
use crate::{
    CentreId, Mode, Rect,
    columns::{BandReader, Series},
    view::Membership,
};

#[derive(Debug, Default)]
pub(super) struct Annotations {
    pub hover: Hover,
    pub highlight: Option<CentreId>,
    /// For the primary and the secondary axis.
    pub y_labels: [YLabels; 2],
    pub legend: LegendState,
    /// For each side of zero.
    band_labels: [BandLabels; 2],
    /// The rectangles of the labels in the plot so far.
    occupied: Vec<Rect>,
    band_reader: BandReader,
    tooltip_rows: Vec<TooltipRow>,
}

impl Annotations {
    pub fn clear(&mut self) {
        self.legend.clear();
        (self.hover, self.highlight) = Default::default();
    }

    pub fn draw(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        frame: &FrameContext<'_>,
        regions: &Regions,
        activity: Option<SourceActivity>,
        time_link: &mut Membership,
    ) {
        let FrameContext { source, view, geometry, .. } = *frame;
        let pointer =
            view.pointer.filter(|&it| geometry.plot.contains(it) && !view.dragging && view.zoom_box.is_none());
        self.hover = pointer.map_or_default(|pointer| {
            let (band, band_value) =
                hit::find_band(geometry, frame.shown, frame.bands, pointer, &mut self.band_reader).unzip();
            let line = hit::find_line(geometry, source, frame.lines, pointer);
            Hover { band, band_value: band_value.unwrap_or_default(), line }
        });
        let hovered_centre = self.hover.band.filter(|_| self.hover.line.is_none()).and_then(|hit| hit.centre);
        let highlight = hovered_centre.or_else(|| source.find(view.highlight.as_ref()?));
        if let Some(region) = regions.legend {
            self.legend.draw(builder, frame, region, highlight);
        }
        let legend_centre = view.pointer.and_then(|pointer| source.find(self.legend.entry_at(pointer)?));
        self.highlight = legend_centre.or(highlight).filter(|&centre| view.visibility.shows(source.name(centre)));

        if let Some(rect) = regions.title {
            title::draw(builder, frame, rect, activity);
        }
        if frame.has_axes {
            self.draw_axes(builder, frame, regions);
        }
        let cursor = time_link.share_cursor(pointer.map(|pointer| geometry.x_axis.x_at(pointer.x)));
        if frame.is_blank() {
            return title::draw_empty_message(builder, frame);
        }
        self.occupied.clear();
        overlays::draw(builder, frame, &mut self.occupied);
        if frame.style.band_labels && frame.has_axes && view.mode != Mode::Lines && !source.is_loading() {
            let highlight = self.highlight.map(|centre| frame.bands.band(centre));
            for (labels, series) in self.band_labels.iter_mut().zip(geometry.band_series(frame.shown, frame.bands)) {
                labels.draw(builder, frame, &Series { highlight, ..series }, &mut self.occupied);
            }
        }
        match (pointer, cursor) {
            (Some(pointer), _) => tooltip::draw(builder, frame, self.hover, pointer, &mut self.tooltip_rows),
            (None, Some(cursor)) => tooltip::draw_crosshair(builder, frame, geometry.x_axis.pixel(cursor)),
            (None, None) => {}
        }
        if let Some(zoom_box) = view.zoom_box {
            tooltip::draw_zoom_box(builder, frame, zoom_box);
        }
    }

    fn draw_axes(&mut self, builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>, regions: &Regions) {
        axes::draw_x_axis(builder, frame, regions.plot.left);
        if regions.has_x_title {
            axes::draw_x_title(builder, frame);
        }
        if regions.has_y_titles {
            axes::draw_y_titles(builder, frame, regions.plot);
        }
        if !frame.is_blank() {
            self.y_labels[0].draw(builder, frame, &frame.geometry.y_axis, false);
        }
        if let Some(axis) = &frame.geometry.secondary_axis {
            self.y_labels[1].draw(builder, frame, axis, true);
        }
    }
}
