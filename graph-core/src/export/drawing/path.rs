//! Simplified polylines with integer coordinates.

use crate::columns::simplify_polyline;

/// The resolution of path coordinates. Integers keep the numbers in a file short.
pub const SUBPIXELS_PER_PIXEL: f32 = 5.0;

/// Points joined by straight lines, in subpixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<[i32; 2]>);

impl Path {
    /// The offset from each point to the next.
    pub fn steps(&self) -> impl Iterator<Item = [i32; 2]> {
        self.0.array_windows().map(|[from, to]| [to[0] - from[0], to[1] - from[1]])
    }

    /// Simplifies the polyline through `points` to within `tolerance`. Both are in pixels.
    pub(super) fn from_points(points: impl IntoIterator<Item = [f32; 2]>, tolerance: f32) -> Self {
        let mut path = Self::default();
        simplify_polyline(points, tolerance, |point| path.push(point));
        // Not every renderer draws the caps of a path that has no length.
        if let [[x, y]] = path.0[..] {
            path.0.push([x + 1, y]);
        }
        path
    }

    /// Adds vertical sides to the pixel y `baseline`, so that filling gives the area between it and the path.
    pub(super) fn close_to_baseline(mut self, baseline: f32) -> Self {
        if let Some((&[left, _], &[right, _])) = self.0.first().zip(self.0.last()) {
            self.0.insert(0, [left, to_subpixels(baseline)]);
            self.0.push([right, to_subpixels(baseline)]);
        }
        self
    }

    fn push(&mut self, point: [f32; 2]) {
        let point = point.map(to_subpixels);
        if self.0.last() != Some(&point) {
            self.0.push(point);
        }
    }
}

fn to_subpixels(pixels: f32) -> i32 {
    (pixels * SUBPIXELS_PER_PIXEL).round() as i32
}

/// Rounds a length to two decimals, which keeps the output small.
pub fn round_length(pixels: f32) -> f32 {
    (pixels * 100.0).round() / 100.0
}
