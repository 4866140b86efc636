//! Builds stacked bands where samples are sparse: a trapezoid for each band between two vertices.

use std::ops::Range;

use costgraph_core::backend::{SampleInterpolation, Series, Stack};

use super::{
    mesh::{Mesh, to_half_columns},
    polyline::PolylineVertex,
};
use crate::gpu::TrapezoidInstance;

/// Heights are clamped to this many rows, so that clipping stays precise. An edge to a more distant
/// point is practically vertical.
const MAX_HEIGHT_ROWS: f32 = 1e6;
/// A peak or trough with a side this steep, in rows per column, gets a flat tip one column wide.
/// Anti-aliasing would fade a pointed tip out below its true height.
const SHARP_SLOPE: f32 = 1.5;
/// The depth of an edge's anti-aliasing, per unit of slope: half of the shader's `EDGE_SOFTNESS`.
const FADE_PER_SLOPE: f32 = 0.35;
/// The area, in columns times rows, from which a separate opaque trapezoid for a band's interior is cheaper.
const MIN_OPAQUE_AREA: f32 = 700.0;

#[derive(Debug, Default)]
pub(super) struct TrapezoidBuilder {
    stack: Stack,
    points: Vec<Option<SampleInterpolation>>,
}

impl TrapezoidBuilder {
    /// Appends the bands from each vertex in `segments` to the next. The tile starts at `first_column`.
    pub fn build_part(
        &mut self,
        series: &Series<'_>,
        first_column: i64,
        vertices: &[PolylineVertex],
        segments: Range<usize>,
        mesh: &mut Mesh,
    ) {
        // An extra vertex on each side determines whether the end vertices are sharp.
        let first = segments.start.saturating_sub(1);
        let vertices = &vertices[first..vertices.len().min(segments.end + 2)];
        self.points.clear();
        self.points.extend(vertices.iter().map(|vertex| vertex.point));
        self.stack.build(series, &self.points);

        let max_height = series.quantizer.row_count() as f32;
        let mut left_tip = self.get_tip_half_width(vertices, segments.start - first);
        for index in segments.start - first..segments.end - first {
            let (left, right, right_tip) =
                (vertices[index].x, vertices[index + 1].x, self.get_tip_half_width(vertices, index + 1));
            let spans = [
                (left, left + left_tip, [index, index]),
                (left + left_tip, right - right_tip, [index, index + 1]),
                (right - right_tip, right, [index + 1, index + 1]),
            ];
            for (left, right, points) in spans.into_iter().filter(|&(left, right, _)| left < right) {
                let x = [left, right].map(|x| to_half_columns(first_column, (2.0 * x) as i64));
                self.push_trapezoids(x, right - left, points, max_height, mesh);
            }
            left_tip = right_tip;
        }
    }

    /// Returns half the width of the flat tip of the vertex at `index`, in columns.
    fn get_tip_half_width(&self, vertices: &[PolylineVertex], index: usize) -> f32 {
        let Some([previous, vertex, next]) =
            index.checked_sub(1).and_then(|previous| vertices.get(previous..index + 2))
        else {
            return 0.0;
        };
        let is_sharp = |top: &[f32]| {
            let (rise, fall) = (
                (top[index] - top[index - 1]) / (vertex.x - previous.x),
                (top[index] - top[index + 1]) / (next.x - vertex.x),
            );
            rise * fall >= 0.0 && rise.abs().max(fall.abs()) > SHARP_SLOPE
        };
        if vertex.x.fract() == 0.5 && self.stack.layers().any(|(.., top)| is_sharp(top)) { 0.5 } else { 0.0 }
    }

    /// Each band extends down to where the band below it is opaque, and that band is drawn over it.
    fn push_trapezoids(&self, x: [i32; 2], width: f32, points: [usize; 2], max_height: f32, mesh: &mut Mesh) {
        let get_end_heights = |edge: &[f32]| points.map(|point| edge[point].clamp(-MAX_HEIGHT_ROWS, MAX_HEIGHT_ROWS));
        // The height below which an edge is opaque, limited to `above`: the bands below a band must
        // cover whatever it draws under its own bottom.
        let get_opaque_limit = |edge: [f32; 2], above: [f32; 2]| {
            let fade = FADE_PER_SLOPE * (edge[1] - edge[0]).abs() / (width - 1.0).max(1.0);
            [0, 1].map(|end| (edge[end] - fade).min(above[end]))
        };
        let mut opaque = [MAX_HEIGHT_ROWS; 2];
        for (band_range, below, top) in self.stack.layers().rev() {
            let (below, top, bands) =
                (get_end_heights(below), get_end_heights(top), [band_range.first, band_range.last]);
            if top == below || top[0].max(top[1]) <= 0.0 || below[0].min(below[1]) > max_height {
                continue;
            }
            opaque = get_opaque_limit(top, opaque);
            let bottom = get_opaque_limit(below, opaque);
            let is_large = (opaque[0] + opaque[1] - bottom[0] - bottom[1]) / 2.0 * width > MIN_OPAQUE_AREA;
            if is_large {
                mesh.opaque_trapezoids.push(TrapezoidInstance { x, top: opaque, bottom, bands });
            }
            mesh.edge_trapezoids.push(TrapezoidInstance {
                x,
                top,
                bottom: if is_large { opaque } else { bottom },
                bands,
            });
        }
    }
}
