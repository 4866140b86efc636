//! Finds what is at a point of the plot.

use super::{bands::Bands, context::FrameGeometry, lines::ExtraLine};
use crate::{
    CentreId, Mode, Point, Profile, Sample,
    columns::{BandReader, CostSummary, Grid, Join},
    profile::Side,
};

/// How near a point must be to a line, in logical points. An extra line lies over bands, so it must be nearer.
const LINE_TOLERANCE: f32 = 30.0;
const EXTRA_LINE_TOLERANCE: f32 = 6.0;
/// Of two lines, the one behind must be this many pixels nearer to be found.
const MIN_DISTANCE_GAIN: f32 = 0.05;

/// What is at a point of the plot. The values are those of a real sample, never read from the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The index of the sample that is drawn there or, between samples, of the nearer one.
    pub sample: usize,
    /// The x of that sample.
    pub x: f64,
    /// The sum of its positive costs, without hidden centres.
    pub total: f64,
    /// The sum of its negative costs, without hidden centres.
    pub negative_total: f64,
    /// The centre whose band or line is there. `None` outside the stack, or far from any line.
    pub centre: Option<CentreId>,
    /// The cost of that centre in the sample, or 0.
    pub cost: f64,
}

/// The point of an extra line at the pointer's x.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LineHit {
    /// The position of the line in [`Profile::lines`].
    pub line_index: usize,
    /// The x of the line's nearest point.
    pub x: f64,
    /// The value of that point.
    pub cost: f64,
}

/// Finds the sample and band at `point`. With the hit comes the value on the y axis, in that sample,
/// of the band's line or outer edge.
pub(super) fn find_band(
    geometry: &FrameGeometry,
    shown: &Profile,
    bands: &Bands,
    point: Point,
    reader: &mut BandReader,
) -> Option<(Hit, f64)> {
    let (column, value) = (geometry.x_axis.column_at(point.x.floor() + 0.5), geometry.y_axis.value_at(point.y));
    let series = geometry.band_series(shown, bands).filter(|it| it.side == Side::Positive || value < 0.0).last()?;
    let position = series.stacked_points(column..column + 1).next()??;
    let nearest_index = position.nearest();
    let other = position.weights().find(|&(index, _)| index != nearest_index);
    let (other_index, other_weight) = other.unwrap_or((nearest_index, 0.0));
    let (indices, sample) = ([nearest_index, other_index], shown.sample(nearest_index)?);
    let interpolate = |[nearest, other]: [f64; 2]| nearest * (1.0 - other_weight) + other * other_weight;

    // The band, its cost and its value on the y axis.
    let mut found = None;
    if series.mode == Mode::Lines {
        let mut max_distance = LINE_TOLERANCE * geometry.scale_factor;
        reader.visit_bands(&series, indices, |bands, summaries| {
            let [nearest, other] = [summaries[0], summaries[1]];
            let [low, high] = [[nearest.min, other.min], [nearest.max, other.max]].map(interpolate);
            let distance = (geometry.y_axis.pixel(value.max(low).min(high)) - point.y).abs();
            let is_nearer = distance <= max_distance && [nearest, other] != [CostSummary::default(); 2];
            if is_nearer && bands.is_single() {
                (found, max_distance) = (Some((bands.first, nearest.max, nearest.max)), distance - MIN_DISTANCE_GAIN);
            }
            is_nearer
        });
    } else if value * series.side.sign() >= 0.0 {
        let (factors, mut bottoms) = (indices.map(|index| series.value_factor(&shown.store.sample(index))), [0.0; 2]);
        reader.visit_bands(&series, indices, |bands, summaries| {
            let tops = [0, 1].map(|index| bottoms[index] + summaries[index].sum(series.side) * factors[index]);
            let contains_point = found.is_none() && interpolate(tops) > value.abs();
            if !contains_point {
                bottoms = tops;
            } else if bands.is_single() {
                found = Some((bands.first, summaries[0].max, tops[0] * series.side.sign()));
            }
            contains_point
        });
    }
    let Sample { x, total, negative_total, .. } = sample;
    let (centre, cost, band_value) =
        found.map_or((None, 0.0, 0.0), |(band, cost, value)| (Some(bands.centres[band as usize]), cost, value));
    Some((Hit { sample: nearest_index, x, total, negative_total, centre, cost }, band_value))
}

/// The point of `line` at the x of `point`, and the line's distance from `point` in pixels. `None`
/// where the line is not drawn.
pub(super) fn probe_line(
    geometry: &FrameGeometry,
    source: &Profile,
    line: &ExtraLine,
    point: Point,
) -> Option<(LineHit, f32)> {
    let profile = source.lines().get(line.index).filter(|_| line.is_shown)?;
    let (grid, column) = (Grid { join: Join::Line, ..geometry.x_axis.grid() }, geometry.x_axis.column_at(point.x));
    let position = grid.stacked_points(profile, Side::Positive, column..column + 1).next()??;
    let cost_of = |sample: Sample<'_>| sample.total + sample.negative_total;
    let value = position.weighted_samples(profile).map(|(sample, weight)| cost_of(sample) * weight).sum();
    let nearest = profile.sample(position.nearest())?;
    let hit = LineHit { line_index: line.index, x: nearest.x, cost: cost_of(nearest) };
    Some((hit, (geometry.line_axis(line).pixel(value) - point.y).abs()))
}

/// Finds the extra line that passes through `point`.
pub(super) fn find_line(
    geometry: &FrameGeometry,
    source: &Profile,
    lines: &[ExtraLine],
    point: Point,
) -> Option<LineHit> {
    (lines.iter().filter_map(|line| probe_line(geometry, source, line, point)))
        .filter(|&(_, distance)| distance <= EXTRA_LINE_TOLERANCE * geometry.scale_factor)
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(hit, _)| hit)
}
