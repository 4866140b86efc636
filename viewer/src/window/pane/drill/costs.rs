//! The costs that the drill-down panel shows, which a job computes.

use std::{ops::RangeInclusive, sync::Arc};

use costgraph_core::{
    Span,
    stacks::{Breakdown, CostScale, Group, HotPath, Selection},
};
use egui::{Color32, Rect, Ui, vec2};

use super::context::DrillContext;
use crate::window::{
    job::{Job, Priority},
    pane::{
        sample_range::{find_described_range, find_described_samples, get_described_span},
        snapshot::{Epoch, PaneSnapshot, SampleVersion},
    },
    widgets::{
        search::SearchQuery,
        table::{self, Row},
    },
};

/// The widths of a cost and of its share, in points.
const COST_WIDTH: f32 = 66.0;
const SHARE_WIDTH: f32 = 48.0;

/// What costs are computed from.
#[derive(Clone, PartialEq)]
pub struct CostInputs {
    pub selection: Selection,
    samples: SampleVersion,
    /// The x values of the first and last of `samples`.
    pub range: RangeInclusive<f64>,
}

impl CostInputs {
    pub fn new(DrillContext { snapshot, graph, .. }: &DrillContext<'_>) -> Self {
        let profile = &snapshot.profile;
        let (samples, range) = (find_described_samples(graph, profile), find_described_range(graph, profile));
        Self { selection: snapshot.selection.clone(), samples: (profile.revision(), samples), range }
    }
}

/// Which rows the panel lists.
#[derive(Clone, PartialEq)]
pub enum RowFilter {
    HotPath,
    Significant,
    Matching(SearchQuery),
}

pub struct Costs {
    /// The data that the costs were computed from.
    pub snapshot: Arc<PaneSnapshot>,
    pub inputs: CostInputs,
    pub breakdown: Option<Arc<Breakdown>>,
    /// The indices of the listed rows of `breakdown`.
    pub shown: Vec<usize>,
    /// The number of rows that are omitted as insignificant.
    pub folded_count: usize,
    /// Only for [`RowFilter::HotPath`].
    pub hot_path: Option<HotPath>,
    /// The function with the largest self cost.
    pub hottest: Option<String>,
    /// The scale of `breakdown`.
    scale: CostScale,
}

/// Computes the costs for the range of a graph.
pub struct CostJob(pub Job<(Epoch, Selection, Span, RowFilter), CostInputs, Costs>);

impl Default for CostJob {
    fn default() -> Self {
        Self(Job::new("breakdown", Priority::Low))
    }
}

impl CostJob {
    pub fn update(&mut self, ctx: &egui::Context, context: &DrillContext<'_>, filter: RowFilter) {
        let (inputs, snapshot) = (CostInputs::new(context), context.snapshot.clone());
        let request = (snapshot.epoch(), snapshot.selection.clone(), get_described_span(context.graph), filter);
        self.0.update(ctx, &request, inputs.clone(), move |(.., filter), previous| {
            Costs::compute(snapshot, inputs, &filter, previous)
        });
    }
}

impl Costs {
    fn compute(snapshot: Arc<PaneSnapshot>, inputs: CostInputs, filter: &RowFilter, previous: Option<&Self>) -> Self {
        let (CostInputs { selection, range, .. }, stacks) = (&inputs, snapshot.document.stacks.as_ref());
        let breakdown = match previous.filter(|previous| previous.inputs == inputs) {
            Some(previous) => previous.breakdown.clone(),
            None => stacks.and_then(|stacks| stacks.compute_breakdown(selection, range.clone()).ok()).map(Arc::new),
        };
        let rows = breakdown.as_ref().map_or(&[][..], |breakdown| &breakdown.rows);
        let scale = breakdown.as_ref().map(|breakdown| breakdown.scale.clone()).unwrap_or_default();
        let is_shown = |&index: &usize| match filter {
            RowFilter::Matching(query) => query.matches(&rows[index].name),
            RowFilter::Significant | RowFilter::HotPath => rows[index].is_significant(&scale),
        };
        let shown: Vec<_> = (0..rows.len()).filter(is_shown).collect();
        let folded_count = if matches!(filter, RowFilter::Matching(_)) { 0 } else { rows.len() - shown.len() };
        let hottest = rows.iter().filter(|_| rows_are_functions(selection)).max_by(|a, b| a.own.total_cmp(&b.own));
        let hottest = hottest.map(|row| row.name.clone());
        let hot_path = (stacks.filter(|_| *filter == RowFilter::HotPath))
            .and_then(|stacks| stacks.find_hot_path_through_split(selection, range.clone()).ok());
        Self { snapshot, inputs, breakdown, shown, folded_count, hot_path, hottest, scale }
    }

    /// The title of a column of costs, such as `Self`.
    pub fn title(&self, name: &str) -> String {
        if self.scale.is_mean() { format!("{name}, mean") } else { name.into() }
    }

    /// Allocates the cell for a cost and its share. Unless `is_wide`, it has space only for the share.
    pub fn allocate_cell(row: &mut Row, allocate: fn(&mut Row, f32) -> Rect, is_wide: bool) -> Rect {
        allocate(row, if is_wide { COST_WIDTH + SHARE_WIDTH } else { SHARE_WIDTH + 14.0 })
    }

    /// Paints `cost` and its share, over a bar whose length is proportional to the share.
    pub fn paint(&self, ui: &Ui, cell: Rect, cost: f64, prefix: &str, text_color: Color32) {
        if cost == 0.0 {
            return;
        }
        let share = self.scale.share(cost) as f32;
        let width = share * (cell.width() - 8.0);
        let bar = Rect::from_min_size(cell.right_top() + vec2(2.0 - width, 3.0), vec2(width, cell.height() - 6.0));
        ui.painter().rect_filled(bar, 2, ui.visuals().hyperlink_color.gamma_multiply(0.2));
        match !self.scale.is_significant(cost) {
            true => table::paint_value(ui, cell, "<0.1%", ui.visuals().weak_text_color()),
            false => table::paint_value(ui, cell, format!("{:.1}%", 100.0 * share), text_color),
        }
        if cell.width() >= COST_WIDTH + SHARE_WIDTH {
            let text = format!("{prefix}{}", self.scale.display(cost));
            table::paint_value(ui, cell.with_max_x(cell.right() - SHARE_WIDTH), text, ui.visuals().weak_text_color());
        }
    }
}

/// Whether the rows of a selection's breakdown are functions.
pub fn rows_are_functions(selection: &Selection) -> bool {
    matches!(selection.group, None | Some(Group::Function | Group::Module))
}
