//! Positions the graphs of an export, and gives them shared scales.

use std::io;

use super::{Export, MAX_SIDE, Panel, drawing::update_layout, error::check_size};
use crate::{Interval, Layout, Mode, Rect, Scale, Span, View, Viewport};

/// The default size of a single graph, and of each of several graphs, in logical points.
const SINGLE_GRAPH_SIZE: [u32; 2] = [1280, 720];
const GRID_CELL_SIZE: [u32; 2] = [800, 540];

/// Returns the number of columns and rows of graphs.
pub(super) fn compute_grid(export: &Export<'_>) -> [u32; 2] {
    let count = export.panels.len().max(1) as u32;
    let columns = export.columns.unwrap_or(if count <= 3 { count } else { (count - 1).isqrt() + 1 }).clamp(1, count);
    [columns, count.div_ceil(columns)]
}

pub(super) fn compute_size(export: &Export<'_>) -> [u32; 2] {
    let (grid, graph_size) =
        (compute_grid(export), if export.panels.len() > 1 { GRID_CELL_SIZE } else { SINGLE_GRAPH_SIZE });
    let side = |axis: usize| (((grid[axis] * graph_size[axis]) as f32 * export.scale_factor) as u32).min(MAX_SIDE);
    export.size.unwrap_or([side(0), side(1)])
}

pub(super) fn arrange<'a>(export: &Export<'a>) -> io::Result<Vec<(Panel<'a>, Viewport)>> {
    let [width, height] = compute_size(export);
    check_size([width, height])?;
    let [columns, rows] = compute_grid(export);
    let (cell_width, cell_height) = (width as f32 / columns as f32, height as f32 / rows as f32);
    let arrange_panel = |(index, panel): (u32, &Panel<'a>)| {
        let rect = Rect::new(
            (index % columns) as f32 * cell_width,
            (index / columns) as f32 * cell_height,
            cell_width,
            cell_height,
        );
        let viewport = Viewport::new(width, height).with_rect(rect.round()).with_scale_factor(export.scale_factor);
        let view =
            View { pointer: None, zoom_box: None, time: None, time_link: None, scale_link: None, ..panel.view.clone() };
        (Panel { profile: panel.profile, view }, viewport)
    };
    let mut arranged: Vec<_> = (0..).zip(&export.panels).map(arrange_panel).collect();
    if arranged.len() > 1 {
        // Each step changes the layouts that the next step reads.
        let mut layouts: Vec<_> = arranged.iter().map(|_| Layout::new()).collect();
        for step in [share_x_ranges, share_y_ranges, equalize_plot_sizes] {
            for (layout, (panel, viewport)) in layouts.iter_mut().zip(&arranged) {
                update_layout(layout, panel, &export.style, *viewport)?;
            }
            step(&mut arranged, &layouts);
        }
    }
    Ok(arranged)
}

type ArrangedPanels<'a> = [(Panel<'a>, Viewport)];

/// For each graph, returns the union of the ranges of the non-empty graphs for which `is_compatible` holds.
fn compute_range_unions(
    arranged: &ArrangedPanels<'_>,
    range: impl Fn(usize) -> Interval,
    is_compatible: impl Fn(usize, usize) -> bool,
) -> Vec<Interval> {
    let union = |index| {
        let ranges = (0..arranged.len())
            .filter(|&other| !arranged[other].0.profile.is_empty() && is_compatible(index, other))
            .map(&range);
        ranges.reduce(Interval::union).unwrap_or(range(index))
    };
    (0..arranged.len()).map(union).collect()
}

/// Gives compatible graphs the same x range. Graphs with different spans or with `Span::Last` keep their ranges. So do
/// runs that are far apart, such as two dated ones, because each would be too narrow on a common axis.
fn share_x_ranges(arranged: &mut ArrangedPanels<'_>, layouts: &[Layout]) {
    let range = |index: usize| layouts[index].x_axis().range();
    let sharing_key = |index: usize| {
        let Panel { profile, view } = &arranged[index].0;
        (profile.meta.kind, &profile.meta.x_unit, view.span)
    };
    let is_compatible = |index: usize, other: usize| {
        let [first, second] = [index, other].map(range);
        let gap = first.from.max(second.from) - first.to.min(second.to);
        sharing_key(index) == sharing_key(other) && gap <= first.length().max(second.length())
    };
    for (index, range) in compute_range_unions(arranged, range, is_compatible).into_iter().enumerate() {
        let view = &mut arranged[index].0.view;
        if !matches!(view.span, Span::Last(_)) {
            view.span = range.into();
        }
    }
}

/// Gives compatible graphs the same y range. Views with different fixed scales keep them.
fn share_y_ranges(arranged: &mut ArrangedPanels<'_>, layouts: &[Layout]) {
    let sharing_key = |index: usize| {
        let Panel { profile, view } = &arranged[index].0;
        (&profile.meta.y_unit, view.scale, view.mode == Mode::Percent, layouts[index].y_axis().is_log())
    };
    let shared = compute_range_unions(
        arranged,
        |index| layouts[index].y_axis().range(),
        |index, other| sharing_key(index) == sharing_key(other),
    );
    for ((panel, _), Interval { from: bottom, to: top }) in arranged.iter_mut().zip(shared) {
        panel.view.scale = Scale::Fixed { bottom, top };
    }
}

/// Shrinks all plots to the smallest. Legends differ in size, and a shared scale on unequal plots would mislead.
fn equalize_plot_sizes(arranged: &mut ArrangedPanels<'_>, layouts: &[Layout]) {
    let min_side = |side: fn(&Rect) -> f32| {
        let non_empty = arranged.iter().zip(layouts).filter(|((panel, _), _)| !panel.profile.is_empty());
        non_empty.map(|(_, layout)| side(&layout.plot())).fold(f32::MAX, f32::min)
    };
    let (width, height) = (min_side(Rect::width), min_side(Rect::height));
    for ((_, viewport), layout) in arranged.iter_mut().zip(layouts) {
        viewport.rect.right -= (layout.plot().width() - width).max(0.0);
        viewport.rect.bottom -= (layout.plot().height() - height).max(0.0);
    }
}
