//! The vertices between which the band edges of a tile with few samples are straight.

use std::ops::Range;

use costgraph_core::backend::{Join, SampleInterpolation, Series};

/// Two consecutive vertices with the same `x` make a vertical step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PolylineVertex {
    /// In columns from the tile's left side. A multiple of 0.5.
    pub x: f32,
    /// `None` in a gap.
    pub point: Option<SampleInterpolation>,
}

/// Replaces `vertices` with those of the tile that spans `columns`, left to right.
pub(super) fn collect_vertices(series: &Series<'_>, columns: Range<i64>, vertices: &mut Vec<PolylineVertex>) {
    vertices.clear();
    let drawn = series.grid.drawn_columns(series.profile);
    let drawn = drawn.start.max(columns.start)..drawn.end.min(columns.end);
    match series.grid.join {
        _ if drawn.is_empty() => {}
        Join::Line => push_sloped_vertices(series, columns.start, drawn, vertices),
        _ => push_stepped_vertices(series, columns.start, drawn, vertices),
    }
}

/// A column's only sample is placed at its centre. If it has several, the one with the largest total
/// fills it, and the first and last are joined to the neighbouring columns.
fn push_sloped_vertices(series: &Series<'_>, first_column: i64, drawn: Range<i64>, vertices: &mut Vec<PolylineVertex>) {
    let (profile, grid) = (series.profile, series.grid);
    let mut push_vertex = |column: i64, offset: f32, point| {
        vertices.push(PolylineVertex { x: (column - first_column) as f32 + offset, point })
    };
    let mut samples = grid.samples(profile, drawn.clone());
    push_vertex(drawn.start, 0.0, grid.interpolate_between(profile, samples.start, drawn.start, 0.0));
    while let Some(sample) = profile.samples(samples.clone()).next() {
        let column = grid.column(sample.x);
        let column_samples = grid.samples(profile, column..column + 1);
        let [first, last] =
            [column_samples.start, column_samples.end - 1].map(|index| Some(SampleInterpolation::sample(index)));
        if profile.follows_gap(column_samples.start) {
            [None, first].into_iter().for_each(|point| push_vertex(column, 0.0, point));
        }
        if column_samples.len() == 1 {
            push_vertex(column, 0.5, first);
        } else {
            let peak = series.find_peak_index(column_samples.clone()).map(SampleInterpolation::sample);
            [(0.0, first), (0.0, peak), (1.0, peak), (1.0, last)]
                .into_iter()
                .for_each(|(offset, point)| push_vertex(column, offset, point));
        }
        if profile.follows_gap(column_samples.end) {
            [last, None].into_iter().for_each(|point| push_vertex(column, 1.0, point));
        }
        samples.start = column_samples.end;
    }
    let newest = (samples.end == profile.indices().end).then(|| SampleInterpolation::sample(samples.end - 1));
    push_vertex(drawn.end, 0.0, newest.or_else(|| grid.interpolate_between(profile, samples.end, drawn.end, 0.0)));
}

fn push_stepped_vertices(
    series: &Series<'_>,
    first_column: i64,
    drawn: Range<i64>,
    vertices: &mut Vec<PolylineVertex>,
) {
    for (column, point) in drawn.clone().zip(series.stacked_points(drawn)) {
        let x = (column - first_column) as f32;
        match vertices.last_mut() {
            Some(last) if last.point == point => last.x = x + 1.0,
            _ => vertices.extend([PolylineVertex { x, point }, PolylineVertex { x: x + 1.0, point }]),
        }
    }
}
