//! Damage tracking: finds the regions of the window that differ from the previous frame.
//!
//! egui's shapes are compared with those of the previous frame, so panels need no code to avoid
//! repainting. A graph can neither be compared nor drawn in part, so it reports through a [`GraphMark`]
//! whether it was drawn.

use std::collections::HashMap;

use egui::{Rect, Shape, epaint::ClippedShape};

use crate::window::widgets::graph_mark::GraphMark;

/// The shapes of a frame, each with its bounding rectangle in whole pixels.
#[derive(Default)]
pub struct Scene {
    shapes: Vec<(Rect, ClippedShape)>,
    /// The rectangles of all graphs, whether drawn or skipped.
    graphs: Vec<Rect>,
    marks: Vec<(Rect, GraphMark)>,
    scale: f32,
}

impl Scene {
    /// `window` is in pixels, and `scale` is the number of pixels per point.
    pub fn new(shapes: Vec<ClippedShape>, window: Rect, scale: f32) -> Self {
        let to_pixels = |rect: Rect| Rect { min: (rect.min * scale).round(), max: (rect.max * scale).round() };
        let mut scene = Self { scale, ..Self::default() };
        for clipped in shapes {
            // Allow for feathered edges and for glyphs that are snapped to pixels.
            let margin = if is_graph(&clipped) { 0.0 } else { 2.0 };
            let bounds = to_pixels(clipped.shape.visual_bounding_rect()).expand(margin);
            let rect = bounds.intersect(to_pixels(clipped.clip_rect)).intersect(window);
            if !rect.is_positive() {
                continue;
            }
            if let Shape::Callback(callback) = &clipped.shape {
                scene.graphs.push(rect);
                if let Some(mark) = callback.callback.downcast_ref::<GraphMark>() {
                    scene.marks.push((rect, mark.clone()));
                    continue;
                }
            }
            scene.shapes.push((rect, clipped));
        }
        scene
    }

    /// Returns disjoint regions that cover all differences from `old`. None covers only part of a graph.
    pub fn compute_damage(&self, old: &Self) -> Vec<Rect> {
        let key = |rect: &Rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f32::to_bits);
        let mut unmatched: HashMap<_, Vec<_>> = HashMap::with_capacity(old.shapes.len());
        for entry in old.shapes.iter().filter(|(_, clipped)| !is_graph(clipped)) {
            unmatched.entry(key(&entry.0)).or_default().push(entry);
        }
        let mut regions = Vec::new();
        for (rect, clipped) in &self.shapes {
            let candidates = unmatched.get_mut(&key(rect));
            let matched = candidates
                .and_then(|candidates| Some(candidates.remove(candidates.iter().position(|(_, old)| old == clipped)?)));
            if matched.is_none() {
                self.add_region(&mut regions, *rect);
            }
        }
        let removed = unmatched.into_values().flatten().map(|(rect, _)| rect);
        let moved = (old.graphs.iter().filter(|rect| !self.graphs.contains(rect)))
            .chain(self.graphs.iter().filter(|rect| !old.graphs.contains(rect)));
        removed.chain(moved).for_each(|rect| self.add_region(&mut regions, *rect));
        regions
    }

    /// Each region costs a draw call, so regions are merged whenever their union overlaps no graph.
    fn add_region(&self, regions: &mut Vec<Rect>, mut new: Rect) {
        let is_cheap = |union: Rect| !self.graphs.iter().any(|&graph| overlaps(graph, union));
        loop {
            if let Some(index) = regions.iter().position(|&region| overlaps(region, new) || is_cheap(region | new)) {
                new |= regions.swap_remove(index);
            } else if let Some(&graph) =
                self.graphs.iter().find(|&&graph| overlaps(graph, new) && !new.contains_rect(graph))
            {
                new |= graph;
            } else {
                return regions.push(new);
            }
        }
    }

    /// Marks the skipped graphs that overlap `regions` for drawing. Returns whether there are any.
    pub fn invalidate_exposed_graphs(&self, regions: &[Rect]) -> bool {
        let is_hit = |rect: Rect| regions.iter().any(|&region| overlaps(region, rect));
        let exposed = self.marks.iter().filter(|(rect, mark)| mark.is_on_canvas() && is_hit(*rect));
        exposed.map(|(_, mark)| mark.set_on_canvas(false)).count() > 0
    }

    /// Marks every graph as being on the canvas. Returns the number that were drawn in this frame.
    pub fn mark_graphs_drawn(&self) -> usize {
        self.marks.iter().filter(|(_, mark)| !mark.is_on_canvas()).map(|(_, mark)| mark.set_on_canvas(true)).count()
    }

    /// The shapes that touch a region, clipped to it.
    pub fn shapes_within(&self, region: Rect) -> impl Iterator<Item = ClippedShape> {
        self.shapes.iter().filter(move |(rect, _)| overlaps(*rect, region)).map(move |(_, clipped)| ClippedShape {
            clip_rect: clipped.clip_rect.intersect(region / self.scale),
            ..clipped.clone()
        })
    }
}

fn is_graph(clipped: &ClippedShape) -> bool {
    matches!(clipped.shape, Shape::Callback(_))
}

fn overlaps(a: Rect, b: Rect) -> bool {
    a.intersect(b).is_positive()
}
