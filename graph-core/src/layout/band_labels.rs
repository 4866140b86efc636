//! Names drawn inside the bands that have room for them.

use super::{
    axis::XAxis,
    context::FrameContext,
    display_list::{DisplayListBuilder, Layer},
};
use crate::{
    Color, Generation, Mode, Rect,
    analysis::shorten_name,
    columns::{Join, SampleInterpolation, Series, Stack, YQuantizer},
    float::{max_non_nan, min_non_nan},
};

/// The bands are measured at no more than this many columns.
const MAX_PROBES: i64 = 96;
const MAX_LABELS: usize = 12;
/// The horizontal and vertical margin of a label, in ems.
const MARGIN: [f32; 2] = [0.7, 0.2];
const DARK_TEXT: Color = Color::hex(0x161a21);
const LIGHT_TEXT: Color = Color::hex(0xffffff);

/// The colour of text that is legible on `fill`.
pub(crate) fn choose_text_color(fill: Color) -> Color {
    if fill.lightness() > 0.64 { DARK_TEXT } else { LIGHT_TEXT }
}

/// The labels of one stack.
#[derive(Debug, Default)]
pub(super) struct BandLabels {
    stack: Stack,
    /// What `stack` was built from, apart from `points`. Building is slow with many centres.
    stack_key: Option<(Generation, Generation, Mode, YQuantizer, f32)>,
    points: Vec<Option<SampleInterpolation>>,
    /// The band and rectangle of each label, in this frame and in the one before.
    labels: Vec<(u32, Rect)>,
    previous_labels: Vec<(u32, Rect)>,
    scratch: [Vec<f32>; 2],
}

/// The edges of one band at evenly spaced probes.
struct BandOutline<'a> {
    series: &'a Series<'a>,
    /// The pixel x of the first probe, and the distance between probes.
    left: f32,
    spacing: f32,
    bottoms: &'a [f32],
    tops: &'a [f32],
}

impl BandOutline<'_> {
    /// The tallest rectangle from `left` to `right` that is inside the band.
    fn inner_rect(&self, left: f32, right: f32) -> Rect {
        let to_probe = |x: f32| (x - self.left) / self.spacing;
        let probes = to_probe(left) as usize..(to_probe(right) as usize + 2).min(self.tops.len());
        let [bottoms, tops] = [self.bottoms, self.tops].map(|edge| edge.get(probes.clone()).unwrap_or_default());
        let bottom = self.series.pixel_y(bottoms.iter().copied().fold(f32::MIN, max_non_nan));
        let top = self.series.pixel_y(tops.iter().copied().fold(f32::MAX, min_non_nan));
        let (top, bottom) = if self.series.row_height > 0.0 { (top, bottom) } else { (bottom, top) };
        Rect { left, right, top, bottom }.intersect(&self.series.clip)
    }

    /// The position for a label that has the most room around it, preferring the middle of the plot.
    fn find_best_rect(
        &self,
        [width, height]: [f32; 2],
        [bottoms, scores]: &mut [Vec<f32>; 2],
        is_free: impl Fn(&Rect) -> bool,
    ) -> Option<Rect> {
        let (plot, pixels_per_row) = (self.series.clip, self.series.row_height.abs());
        let get_left = |probe: usize| self.left + probe as f32 * self.spacing + 0.5;
        // The edges of `inner_rect` at every probe, in loops that vectorise. `scores` has the tops at first.
        let [first, second] = [plot.top, plot.bottom].map(|y| (self.series.zero_pixel - y) / self.series.row_height);
        for (inner, limit) in [(&mut *bottoms, first.min(second)), (&mut *scores, first.max(second))] {
            inner.clear();
            inner.resize(self.tops.len(), limit);
        }
        for offset in 0..(((width + 0.5) / self.spacing) as usize + 2).min(self.tops.len()) {
            bottoms.iter_mut().zip(&self.bottoms[offset..]).for_each(|(max, &edge)| *max = max_non_nan(*max, edge));
            scores.iter_mut().zip(&self.tops[offset..]).for_each(|(min, &edge)| *min = min_non_nan(*min, edge));
        }
        for (probe, (score, bottom)) in scores.iter_mut().zip(&*bottoms).enumerate() {
            let room = (*score - bottom) * pixels_per_row;
            let eccentricity = (get_left(probe) + width / 2.0 - plot.center().x).abs() / plot.width();
            *score = if room < height { 0.0 } else { min_non_nan(room, 4.0 * height) * (1.0 - 0.6 * eccentricity) };
        }
        loop {
            let best_score = scores.iter().copied().fold(0.0, max_non_nan);
            let probe = scores.iter().position(|&score| score == best_score).filter(|_| best_score > 0.0)?;
            let left = get_left(probe);
            let rect = Rect::new(left, self.inner_rect(left, left + width).center().y - height / 2.0, width, height);
            if is_free(&rect) {
                return Some(rect);
            }
            scores[probe] = 0.0;
        }
    }
}

impl BandLabels {
    /// Draws the labels that overlap nothing in `occupied`, and adds them to it.
    pub fn draw(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        frame: &FrameContext<'_>,
        series: &Series<'_>,
        occupied: &mut Vec<Rect>,
    ) {
        let (x_axis, em) = (&frame.geometry.x_axis, builder.em);
        let columns = x_axis.columns();
        let stride =
            ((columns.end - columns.start) / MAX_PROBES + 1).cast_unsigned().next_power_of_two().max(4).cast_signed();
        let first_column = columns.start.div_euclid(stride) * stride;
        let probes = (first_column..columns.end + stride).step_by(stride as usize);
        let points = || probes.clone().flat_map(|column| series.stacked_points(column..column + 1));
        let height = (1.2 + 2.0 * MARGIN[1]) * em;
        let key = Some((series.profile.revision(), series.order, series.mode, series.quantizer, height));
        if std::mem::replace(&mut self.stack_key, key) != key || !points().eq(self.points.iter().copied()) {
            self.points.clear();
            self.points.extend(points());
            // A row is at most one pixel high.
            self.stack.build_thick_bands(series, &self.points, height);
        }

        std::mem::swap(&mut self.labels, &mut self.previous_labels);
        self.labels.clear();
        let [left, spacing] = [x_axis.border(first_column), stride * x_axis.column_width()]
            .map(|subpixels| subpixels as f32 / XAxis::SUBPIXELS as f32);
        let needs_plates = frame.style.band_opacity < 1.0
            || frame.lines.iter().any(|line| line.is_shown)
            || !frame.source.estimated_ranges().is_empty();
        for (bands, bottoms, tops) in self.stack.layers() {
            let is_thick = |(bottom, top): (&f32, &f32)| (top - bottom) * series.row_height.abs() >= height;
            if self.labels.len() == MAX_LABELS || !bands.is_single() || !bottoms.iter().zip(tops).any(is_thick) {
                continue;
            }
            let (band, max_width) = (bands.first, (series.clip.width() / 2.0).min(24.0 * em));
            let name = frame.source.name(frame.bands.centres[band as usize]);
            let Some(run) = builder.fit_text(&shorten_name(name), builder.font(), max_width) else { continue };
            let outline = BandOutline { series, left, spacing, bottoms, tops };
            let is_free = |rect: &Rect| {
                outline.inner_rect(rect.left, rect.right).intersect(rect) == *rect
                    && !crosses_bar_side(series, x_axis, rect)
                    && !occupied.iter().any(|other| other.overlaps(rect))
            };
            // In an animated picture a label stays where it is for as long as it fits there.
            let previous = self.previous_labels.iter().find(|&&(other, rect)| {
                other == band && frame.view.time.is_some() && rect.width() >= run.width && is_free(&rect)
            });
            let width = run.width + 2.0 * MARGIN[0] * em;
            let find_rect = || outline.find_best_rect([width, height], &mut self.scratch, is_free);
            let Some(rect) = previous.map(|it| it.1).or_else(find_rect) else {
                continue;
            };

            let (band_color, is_dimmed) = (series.colors[band as usize], series.highlight.is_some_and(|it| it != band));
            let text_color = match is_dimmed {
                true => frame.style.theme.text.with_alpha(130),
                false => choose_text_color(band_color),
            };
            // The contrast of the text depends on the band's colour, which must therefore be all that is behind it.
            if needs_plates && !is_dimmed {
                builder.fill_rect(Layer::Over, rect.grow(-0.3 * em, 0.0), 0.3 * em, band_color);
            }
            let text_left = rect.center().x - run.width / 2.0;
            builder.draw_text(Layer::Over, run, text_left, rect.center().y, text_color);
            self.labels.push((band, rect));
            occupied.push(rect);
        }
    }
}

/// Whether `rect` reaches into the space between two bars, which can be too narrow for a probe to find.
fn crosses_bar_side(series: &Series<'_>, x_axis: &XAxis, rect: &Rect) -> bool {
    let find_bar = || series.profile.range(f64::MIN, x_axis.x_at(rect.left)).next_back();
    series.grid.join == Join::Bar
        && find_bar().is_none_or(|index| x_axis.pixel(Join::Bar.end_x(series.profile, index)) < rect.right)
}
