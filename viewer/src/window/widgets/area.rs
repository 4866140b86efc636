//! A small area chart, for sparklines and the overview.

use egui::{Color32, Mesh, Painter, Pos2, Shape, Stroke, pos2};

/// Paints a line through `points`, and fills the area between it and `baseline_y`.
pub fn paint(painter: &Painter, points: Vec<Pos2>, baseline_y: f32, fill: Color32, stroke: Stroke) {
    if let [point] = points[..] {
        painter.circle_filled(point, stroke.width, stroke.color);
        return;
    }
    let mut mesh = Mesh::default();
    for point in &points {
        mesh.colored_vertex(*point, fill);
        mesh.colored_vertex(pos2(point.x, baseline_y), fill);
    }
    (2..mesh.vertices.len() as u32).for_each(|index| mesh.add_triangle(index - 2, index - 1, index));
    painter.extend([Shape::mesh(mesh), Shape::line(points, stroke)]);
}
