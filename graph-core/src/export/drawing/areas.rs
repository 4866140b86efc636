//! Stacked bands as filled paths.
//!
//! Each band is the area between zero and its outer edge, and the outermost is painted first. So an
//! edge is written once, and no viewer's anti-aliasing can open a seam between two bands.

use super::{Path, create_height_mapping, get_border_x, get_chunk_len};
use crate::{
    Layout, Mode,
    columns::{BandRange, Join, SampleInterpolation, Series, Stack},
    profile::Side,
};

/// The simplification tolerance of an edge, in pixels.
const TOLERANCE: f32 = 0.15;
/// A peak that is this many pixels higher than a neighbour gets a flat top, one column wide.
const MIN_PEAK_HEIGHT: f32 = 2.0;
/// A peak that is this many pixels higher than both neighbours also gets vertical sides.
const MIN_SPIKE_HEIGHT: f32 = 12.0;
/// The number of vertices that consecutive chunks share, so that no seam shows between them.
const CHUNK_OVERLAP: usize = 4;

/// Calls `add` with each layer's paths, back to front.
pub fn trace_areas(series: &Series<'_>, layout: &Layout, add: &mut dyn FnMut(BandRange, Vec<Path>)) {
    let (xs, points): (Vec<_>, Vec<_>) = compute_vertices(series, layout).into_iter().unzip();
    let (pixel, baseline) = (
        create_height_mapping(series, layout),
        match series.side {
            // Overshoot the baseline only where the plot's clip hides it.
            Side::Positive if series.clip.bottom == layout.plot().bottom => series.clip.bottom + 2.0,
            Side::Positive => series.clip.bottom,
            Side::Negative => series.clip.top,
        },
    );
    // Each band extends one column past its ends, behind the inner bands, to close seams.
    let extension = if series.grid.join == Join::Line { 1 } else { 2 };
    let (mut stack, mut is_drawn) = (Stack::default(), Vec::new());
    for start in (0..xs.len()).step_by(get_chunk_len(series)) {
        let chunk = start..xs.len().min(start + get_chunk_len(series) + CHUNK_OVERLAP);
        let (xs, points) = (&xs[chunk.clone()], &points[chunk]);
        stack.build(series, points);
        for (bands, bottom, top) in stack.layers().rev() {
            is_drawn.clear();
            is_drawn.resize(xs.len(), false);
            for index in (0..xs.len()).filter(|&index| top[index] > bottom[index]) {
                is_drawn[index.saturating_sub(extension)..xs.len().min(index + extension + 1)].fill(true);
            }
            is_drawn.iter_mut().zip(points).for_each(|(is_drawn, point)| *is_drawn &= point.is_some());
            let (mut paths, mut from) = (Vec::new(), 0);
            for run in is_drawn.chunk_by(|a, b| a == b) {
                if run[0] {
                    let edge = (from..from + run.len()).map(|index| [xs[index], pixel(top[index])]);
                    paths.push(Path::from_points(edge, TOLERANCE).close_to_baseline(baseline));
                }
                from += run.len();
            }
            add(bands, paths);
        }
    }
}

/// Returns the vertices that all edges share: a pixel x, and the point of the profile that is shown there, if any.
fn compute_vertices(series: &Series<'_>, layout: &Layout) -> Vec<(f32, Option<SampleInterpolation>)> {
    let columns = layout.x_axis().columns();
    let columns = columns.start - 2..columns.end + 2;
    let shown: Vec<_> = series.stacked_points(columns.clone()).collect();
    // Magnitudes are mapped upwards on both sides, so that one rule finds their peaks.
    let compute_peak_y = |point: Option<SampleInterpolation>| {
        let SampleInterpolation { from, to, fraction } = point?;
        let [from, to] =
            [series.profile.sample(from)?, series.profile.sample(to)?].map(|it| it.side_total(series.side));
        Some(if series.mode == Mode::Percent { 0.0 } else { layout.y_axis().pixel(from + (to - from) * fraction) })
    };
    let mut vertices: Vec<(f32, Option<SampleInterpolation>)> = Vec::new();
    for (column, &[before, point, after]) in (columns.start + 1..).zip(shown.array_windows()) {
        let (left, right) = (get_border_x(layout, column), get_border_x(layout, column + 1));
        if series.grid.join != Join::Line {
            // Vertical sides are rounded to whole pixels, so that they are sharp.
            match vertices.last_mut() {
                Some(last) if last.1 == point => last.0 = right.round(),
                _ => vertices.extend([(left.round(), point), (right.round(), point)]),
            }
            continue;
        }
        match [before, point, after].map(compute_peak_y) {
            [Some(previous), Some(current), Some(next)] if current + MIN_SPIKE_HEIGHT < previous.min(next) => {
                let (left, right) = (left.round(), right.round());
                vertices.extend([(left, before), (left, point), (right, point), (right, after)]);
            }
            [Some(previous), Some(current), Some(next)]
                if current > previous.min(next) || current + MIN_PEAK_HEIGHT >= previous.max(next) =>
            {
                vertices.push(((left + right) / 2.0, point));
            }
            _ => vertices.extend([(left, point), (right, point)]),
        }
    }
    vertices
}
