//! The text alternative of a graph, for assistive technology.

use costgraph_render::{Mode, Style, Unit};
use wasm_bindgen::prelude::*;

use crate::graph::GraphState;

/// The number of centres that a summary names.
const MAX_NAMED_CENTRES: usize = 5;

#[wasm_bindgen]
impl GraphState {
    /// Returns the title, which may be empty.
    #[wasm_bindgen(js_name = getTitle)]
    pub fn get_title(&self) -> String {
        self.profile.meta.title.clone()
    }

    /// Describes the samples in the view's span in a few sentences.
    #[wasm_bindgen(js_name = getSummary)]
    pub fn get_summary(&self) -> String {
        let (profile, view, meta) = (&self.profile, &self.controller.view, &self.profile.meta);
        let mut samples = profile.samples(view.span.samples(profile));
        let (sample_count, Some(first)) = (samples.len(), samples.next()) else { return "No samples.".into() };
        let last = samples.next_back().unwrap_or(first);

        let Style { x_axis, y_axis, time_zone, .. } = &self.style;
        let resolution = if last.x > first.x { (last.x - first.x) / 100.0 } else { 1.0 };
        let format_x = |x| x_axis.display_tooltip(x, profile.axis_unit().display_in_zone(x, resolution, time_zone));
        let format_cost = |cost| {
            let text = match &meta.y_unit {
                Unit::Named(name) => format!("{} {name}", meta.y_unit.display(cost)),
                unit => unit.display(cost).to_string(),
            };
            y_axis.display_tooltip(cost, text)
        };

        let mut costs: Vec<_> = last.iter().map(|(centre, cost)| (profile.name(centre), cost)).collect();
        costs.retain(|(name, _)| view.visibility.shows(name));
        costs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let named: Vec<_> =
            costs.iter().take(MAX_NAMED_CENTRES).map(|&(name, cost)| format!("{name} {}", format_cost(cost))).collect();
        let kind = if view.mode == Mode::Lines { "Line graph" } else { "Stacked graph" };
        let mut summary = format!(
            "{kind} of {sample_count} sample{} from {} to {}. The last totals {}",
            if sample_count == 1 { "" } else { "s" },
            format_x(first.x),
            format_x(last.x),
            format_cost(costs.iter().map(|(_, cost)| cost).sum()),
        );
        if !named.is_empty() {
            summary += &format!(": {}", named.join(", "));
        }
        if costs.len() > named.len() {
            summary += &format!(" and {} more", costs.len() - named.len());
        }
        summary + "."
    }
}
