//! Copies measurements from Bevy's diagnostics store into profiles.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, DiagnosticsStore},
    platform::time::Instant,
    prelude::*,
};
use costgraph_render::{Meta, Unit};

use crate::GraphNode;

/// Appends Bevy diagnostics to the [`GraphNode`] of its entity, as one cost centre each, and sets the
/// profile's y unit from their suffix. It needs [`OverlayPlugin`](super::OverlayPlugin).
#[derive(Component, Clone, Debug)]
#[require(GraphNode)]
pub struct DiagnosticGraph {
    /// The name of each centre, and its diagnostic.
    series: Vec<(String, DiagnosticPath)>,
    /// For render passes, the size of the store when `series` was last selected from it.
    store_len: Option<usize>,
    /// The time of the newest measurement that has been appended.
    recorded_time: Option<Instant>,
}

impl DiagnosticGraph {
    /// Shows the diagnostics at `paths`, which should have the same unit. Each keeps its value until its
    /// next measurement. One that is not registered, is disabled or is not finite is left out.
    pub fn new(paths: impl IntoIterator<Item = DiagnosticPath>) -> Self {
        let series = paths.into_iter().map(|path| (path.to_string(), path)).collect();
        Self { series, store_len: None, recorded_time: None }
    }

    /// Shows the time of each render pass: on the GPU if the device has timestamp queries, and otherwise
    /// the time that the CPU takes to encode it. It needs Bevy's `RenderDiagnosticsPlugin`.
    pub fn from_render_passes() -> Self {
        Self { series: Vec::new(), store_len: Some(0), recorded_time: None }
    }

    pub(super) fn shows_render_passes(&self) -> bool {
        self.store_len.is_some()
    }

    /// Selects the innermost spans of `store`, because an enclosing span would count their time twice.
    fn select_render_passes(&mut self, store: &DiagnosticsStore, meta: &mut Meta) {
        let list_spans = |suffix: &str| -> Vec<_> {
            let paths = store.iter().map(Diagnostic::path);
            paths
                .filter_map(|path| Some((path.as_str().strip_prefix("render/")?.strip_suffix(suffix)?, path)))
                .collect()
        };
        let (spans, subtitle) = match list_spans("/elapsed_gpu") {
            spans if spans.is_empty() => (list_spans("/elapsed_cpu"), "CPU time"),
            spans => (spans, "GPU time"),
        };
        let has_children =
            |name| spans.iter().any(|(other, _)| other.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')));
        let leaves = spans.iter().filter(|(name, _)| !has_children(*name));
        self.series = leaves.map(|&(name, path)| (name.into(), path.clone())).collect();
        meta.subtitle = subtitle.into();
    }
}

/// Appends a sample to each graph that has a new measurement.
pub(super) fn record_diagnostics(
    mut graphs: Query<(&mut DiagnosticGraph, &mut GraphNode)>,
    store: Res<DiagnosticsStore>,
    time: Res<Time<Real>>,
) {
    for (graph, mut node) in &mut graphs {
        let graph = graph.into_inner();
        if graph.shows_render_passes() {
            let store_len = Some(store.iter().count());
            if std::mem::replace(&mut graph.store_len, store_len) != store_len {
                graph.select_render_passes(&store, &mut node.profile.meta);
            }
        }
        let diagnostics = (graph.series.iter())
            .filter_map(|(name, path)| Some((name, store.get(path).filter(|diagnostic| diagnostic.is_enabled)?)));
        let newest = (diagnostics.clone())
            .filter_map(|(_, diagnostic)| Some((diagnostic.measurement()?.time, &diagnostic.suffix)))
            .max_by_key(|&(time, _)| time);
        let Some((newest_time, suffix)) = newest.filter(|&(time, _)| Some(time) > graph.recorded_time) else {
            continue;
        };
        if graph.recorded_time.replace(newest_time).is_none() {
            node.profile.meta.y_unit = Unit::from_name(suffix.trim());
        }
        let get_cost = |diagnostic: &Diagnostic| match graph.shows_render_passes() {
            // A pass has one measurement for each camera, all with the time at which their frame arrived.
            true => {
                Some(diagnostic.measurements().filter(|pass| pass.time == newest_time).map(|pass| pass.value).sum())
            }
            false => diagnostic.value(),
        };
        let costs = diagnostics.filter_map(|(name, diagnostic)| Some((name, get_cost(diagnostic)?)));
        if let Err(error) = node.profile.push(time.elapsed_secs_f64(), costs.filter(|(_, cost)| cost.is_finite())) {
            warn_once!("cannot record the diagnostics of graph {:?}: {error}", node.profile.meta.title);
        }
    }
}
