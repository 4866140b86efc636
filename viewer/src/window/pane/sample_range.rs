//! The samples that the statistics beside a graph describe.

use std::ops::{Range, RangeInclusive};

use costgraph_core::{Profile, Span};
use costgraph_render::EguiGraph;

/// The selected range of `graph`, or else the range that its view shows once an animation has ended.
pub fn get_described_span(graph: &EguiGraph) -> Span {
    let view = &graph.controller.view;
    view.selection.map_or(view.span, Span::from)
}

/// The indices of the samples in [`get_described_span`].
pub fn find_described_samples(graph: &EguiGraph, profile: &Profile) -> Range<usize> {
    match get_described_span(graph) {
        // A linked graph may have newer samples, which move the right edge.
        Span::Last(length) if graph.controller.view.time_link.is_some() => {
            let end = graph.layout().extent().to;
            profile.range(end - length, f64::INFINITY)
        }
        Span::Range { from, to } => {
            let samples = profile.range(from, to);
            // A range between two samples still shows bands, unless it is in a gap.
            let is_between = samples.is_empty()
                && samples.start > profile.indices().start
                && samples.start < profile.indices().end
                && !profile.follows_gap(samples.start);
            let nearest = profile.nearest(f64::midpoint(from, to)).filter(|_| is_between);
            nearest.map_or(samples, |index| index..index + 1)
        }
        span => span.samples(profile),
    }
}

/// The x values of the first and last of [`find_described_samples`], which are infinite if there are none.
pub fn find_described_range(graph: &EguiGraph, profile: &Profile) -> RangeInclusive<f64> {
    let samples = find_described_samples(graph, profile);
    let get_x = |index| profile.sample_x(index).filter(|_| !samples.is_empty()).unwrap_or(f64::INFINITY);
    get_x(samples.start)..=get_x(samples.end.saturating_sub(1))
}

/// Whether `x` is in a gap between two samples of `profile`.
pub fn is_in_gap(profile: &Profile, x: f64) -> bool {
    let samples = profile.range(x, x);
    samples.is_empty() && profile.follows_gap(samples.start)
}
