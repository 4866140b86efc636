//! Polyline simplification.

/// Calls `emit` with the vertices of a simplified polyline. `points` must run from left to right. Every
/// omitted point is within a vertical distance of `tolerance` from the result, so peaks are preserved.
pub fn simplify_polyline(points: impl IntoIterator<Item = [f32; 2]>, tolerance: f32, mut emit: impl FnMut([f32; 2])) {
    const UNBOUNDED_SLOPES: (f32, f32) = (f32::MIN, f32::MAX);
    let mut points = points.into_iter();
    let Some(mut anchor) = points.next() else { return };
    emit(anchor);
    // `slopes` bounds the rays from `anchor` that pass within `tolerance` of every later point.
    let (mut previous, mut slopes) = (anchor, UNBOUNDED_SLOPES);
    for point in points {
        if point == previous {
            continue;
        }
        let slope = |from: [f32; 2], offset: f32| (point[1] + offset - from[1]) / (point[0] - from[0]);
        if previous != anchor && !(slopes.0..=slopes.1).contains(&slope(anchor, 0.0)) {
            emit(previous);
            (anchor, slopes) = (previous, UNBOUNDED_SLOPES);
        }
        slopes = match point[0] > anchor[0] {
            true => (slopes.0.max(slope(anchor, -tolerance)), slopes.1.min(slope(anchor, tolerance))),
            false => (f32::MAX, f32::MIN),
        };
        previous = point;
    }
    if previous != anchor {
        emit(previous);
    }
}
