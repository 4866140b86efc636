//! Lines as stroked paths, through the minimum and maximum cost of each column.

use super::{Path, create_height_mapping, get_border_x, get_chunk_len};
use crate::{
    Layout,
    columns::{BandRange, Envelope, Envelopes, LineShape, OcclusionMask, Series},
};

/// The simplification tolerance in pixels. A line's width hides a larger error than a band edge does.
const TOLERANCE: f32 = 0.3;

/// Calls `add` with each line's paths, back to front. Lines hidden by others are culled.
pub fn trace_lines(series: &Series<'_>, layout: &Layout, add: &mut dyn FnMut(BandRange, Vec<Path>)) {
    let (columns, pixel) = (layout.x_axis().columns(), create_height_mapping(series, layout));
    let (mut envelopes, mut occlusion) = (Envelopes::default(), OcclusionMask::default());
    let (mut line, mut points) = (Vec::new(), Vec::new());
    for start in columns.clone().step_by(get_chunk_len(series)) {
        let chunk = start..columns.end.min(start + get_chunk_len(series) as i64);
        envelopes.build(series, chunk.clone(), None);
        occlusion.reset(series.quantizer, chunk.clone().count());
        let mut lines = Vec::new();
        for shape in envelopes.lines() {
            let (band, height_range) = (shape.band, shape.height_range());
            let is_highlighted = series.highlight == Some(band);
            if !is_highlighted && occlusion.is_occluded(height_range) {
                continue;
            }
            line.clear();
            line.extend(shape.envelopes());
            if !occlusion.add_line(height_range, &line, |_, _| None) && !is_highlighted {
                continue;
            }
            let (mut paths, mut was_oscillating) = (Vec::new(), false);
            let mut end_path = |points: &mut Vec<[f32; 2]>| {
                if !points.is_empty() {
                    paths.push(Path::from_points(points.drain(..).map(|[x, height]| [x, pixel(height)]), TOLERANCE));
                }
            };
            for (index, (column, &envelope)) in chunk.clone().zip(&line).enumerate() {
                let sides = [get_border_x(layout, column), get_border_x(layout, column + 1)];
                if let Some(envelope) =
                    envelope.filter(|_| envelopes.get_borders(index).iter().all(|border| border.is_joined))
                {
                    was_oscillating = push_column_points(envelope, sides, was_oscillating, &mut points);
                    continue;
                }
                was_oscillating = false;
                end_path(&mut points);
                if let Some(envelope) = envelope {
                    for (x, height, is_joined) in list_column_vertices(&envelopes, &shape, index, envelope) {
                        if !is_joined {
                            end_path(&mut points);
                        }
                        points.push([sides[0] + x * (sides[1] - sides[0]), height]);
                    }
                    end_path(&mut points);
                }
            }
            end_path(&mut points);
            lines.push((band, paths));
        }
        lines.sort_by_key(|&(band, _)| series.highlight != Some(band));
        lines.into_iter().rev().for_each(|(band, paths)| add(BandRange { first: band, last: band }, paths));
    }
}

/// Returns the x, the height and `is_joined` of each vertex of `shape` in the column at `index`. A
/// column with many samples has only its extremes.
fn list_column_vertices(
    envelopes: &Envelopes,
    shape: &LineShape<'_>,
    index: usize,
    Envelope { left, right, low, high }: Envelope,
) -> Vec<(f32, f32, bool)> {
    let Some(vertices) = envelopes.get_vertices(index) else {
        return vec![(0.0, left, true), (0.25, low, true), (0.75, high, true), (1.0, right, true)];
    };
    let [start, end] = envelopes.get_borders(index).map(|border| border.is_joined.then_some(border));
    let vertices = start.into_iter().chain(vertices.iter().copied()).chain(end);
    vertices.map(|vertex| (vertex.x, shape.get_height(vertex), vertex.is_joined)).collect()
}

/// Appends the x and height of a line's points in one column. Returns whether the column has both a
/// peak and a trough. The border crossing between two such columns is invisible, so it is omitted.
fn push_column_points(
    envelope: Envelope,
    [from, to]: [f32; 2],
    was_oscillating: bool,
    points: &mut Vec<[f32; 2]>,
) -> bool {
    let Envelope { left, right, low, high } = envelope;
    let (has_trough, has_peak) = (low < left.min(right), high > left.max(right));
    let interpolate_x = |fraction: f32| from + fraction * (to - from);
    if points.is_empty() {
        points.push([from, left]);
    }
    match (has_trough, has_peak) {
        (true, true) => {
            points.truncate(points.len() - usize::from(was_oscillating));
            points.extend([[interpolate_x(0.25), low], [interpolate_x(0.75), high]]);
        }
        (true, false) => points.push([interpolate_x(0.5), low]),
        (false, true) => points.push([interpolate_x(0.5), high]),
        (false, false) => {}
    }
    points.push([to, right]);
    has_trough && has_peak
}
