//! The table of self and inclusive costs, and of the hot path.

use costgraph_core::{
    Unit,
    stacks::{Breakdown, CostScale, HotPath, Selection},
};
use egui::{Frame, Margin, Ui};

use super::{
    DrillPanel,
    context::DrillContext,
    costs::{Costs, RowFilter, rows_are_functions},
};
use crate::window::widgets::{
    outdated_mark,
    table::{self, Row},
};

/// A narrower table shows only shares.
const MIN_WIDTH_FOR_COSTS: f32 = 460.0;
const COUNT_WIDTH: f32 = 62.0;
const INDENT_WIDTH: f32 = 8.0;

impl DrillPanel {
    /// Fills `ui`. Returns the name in the hovered row.
    pub(super) fn show_calls(&mut self, ui: &mut Ui, context: &mut DrillContext<'_>) -> Option<String> {
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::new().inner_margin(Margin { left: 6, right: 8, top: 5, bottom: 3 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.shows_hot_path, false, "Inclusive costs");
                ui.selectable_value(&mut self.shows_hot_path, true, "Hot path");
                if !self.shows_hot_path && self.search.show(ui, "Find a function") {
                    self.table.scroll_to_row(0);
                }
            });
        });
        let filter = match self.shows_hot_path {
            true => RowFilter::HotPath,
            false if self.shows_all_rows || !self.search.is_empty() => RowFilter::Matching(self.search.query()),
            false => RowFilter::Significant,
        };
        self.costs.update(ui.ctx(), context, filter);
        outdated_mark::show(ui, self.costs.0.is_outdated(), |ui| {
            let costs = self.costs.0.output()?.clone();
            match &costs.hot_path {
                Some(path) => self.show_hot_path(ui, path, &costs, context.selection),
                None => self.show_breakdown(ui, costs.breakdown.as_ref()?, &costs, context),
            }
        })
    }

    fn show_breakdown(
        &mut self,
        ui: &mut Ui,
        breakdown: &Breakdown,
        costs: &Costs,
        context: &mut DrillContext<'_>,
    ) -> Option<String> {
        let folded = costs.folded_count;
        let has_calls = breakdown.rows.first().is_some_and(|entry| entry.calls.is_some());
        let extra = breakdown.off_cpu.as_ref().map(|_| "Off-CPU").or(has_calls.then_some("Calls"));
        let is_wide = show_header(ui, costs, extra);
        if breakdown.rows.is_empty() {
            table::show_empty_message(ui, "No cost in this selection");
        }

        let mut hovered_name = None;
        self.table.show(ui, costs.shown.len() + usize::from(folded > 0), |ui, index| {
            let (primary_color, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
            let Some(entry) = costs.shown.get(index).map(|&row| &breakdown.rows[row]) else {
                let row = Row::new(ui, "Folded rows", false);
                row.paint_name(
                    ui,
                    &format!("{folded} more, each under {}%", 100.0 * CostScale::MIN_SIGNIFICANT_SHARE),
                    weak,
                );
                self.shows_all_rows |= row.response.clicked();
                return;
            };
            let mut row = Row::new(ui, &entry.name, self.source_view.function() == Some(&entry.name));
            if extra.is_some() {
                let cell = row.allocate_right(COUNT_WIDTH);
                let wait = entry.off_cpu.map(|wait| (wait, Unit::Nanoseconds));
                if let Some((value, unit)) =
                    wait.or(entry.calls.map(|calls| (calls, Unit::Plain))).filter(|extra| extra.0 > 0.0)
                {
                    table::paint_value(ui, cell, unit.display(value), weak);
                }
            }
            let bound = if entry.is_upper_bound { "≤" } else { "" };
            costs.paint(
                ui,
                Costs::allocate_cell(&mut row, Row::allocate_right, is_wide),
                entry.inclusive.unwrap_or(0.0),
                bound,
                primary_color,
            );
            costs.paint(ui, Costs::allocate_cell(&mut row, Row::allocate_right, is_wide), entry.own, "", primary_color);
            row.paint_name(ui, &entry.name, primary_color);
            if row.response.contains_pointer() {
                hovered_name = Some(entry.name.clone());
            }
            if handle_row_input(&row, &entry.name, context, &mut self.callers_request) {
                self.selected_function = Some(entry.name.clone());
            }
        });
        hovered_name
    }

    fn show_hot_path(
        &mut self,
        ui: &mut Ui,
        path: &HotPath,
        costs: &Costs,
        selection: &mut Selection,
    ) -> Option<String> {
        let is_wide = show_header(ui, costs, None);
        let indent = INDENT_WIDTH.min(0.2 * ui.available_width() / path.steps.len().max(1) as f32);
        if std::mem::take(&mut self.scrolls_to_split) {
            self.table.scroll_to_row(selection.split.len().saturating_sub(1));
        }
        let mut hovered_name = None;
        self.table.show(ui, path.steps.len(), |ui, depth| {
            let (step, text_color) = (&path.steps[depth], ui.visuals().text_color());
            // A recursive function occurs more than once, so the depth is part of the row's ID.
            let mut row =
                ui.push_id(depth, |ui| Row::new(ui, &step.function, depth + 1 == selection.split.len())).inner;
            costs.paint(
                ui,
                Costs::allocate_cell(&mut row, Row::allocate_right, is_wide),
                step.inclusive,
                if path.is_estimate { "≈" } else { "" },
                text_color,
            );
            costs.paint(ui, Costs::allocate_cell(&mut row, Row::allocate_right, is_wide), step.own, "", text_color);
            row.allocate_left(indent * depth as f32);
            row.paint_name(ui, &step.function, text_color);
            if row.response.contains_pointer() {
                hovered_name = Some(step.function.clone());
            }
            if row.response.clicked() {
                selection.split = path.steps[..=depth].iter().map(|step| step.function.clone()).collect();
                self.selected_function = None;
            }
        });
        hovered_name
    }
}

/// Shows the column titles. Returns whether there is space for costs beside their shares.
fn show_header(ui: &mut Ui, costs: &Costs, extra: Option<&str>) -> bool {
    let (is_wide, text_color) = (ui.available_width() >= MIN_WIDTH_FOR_COSTS, ui.visuals().weak_text_color());
    let mut row = Row::header(ui);
    if let Some(title) = extra {
        table::paint_value(ui, row.allocate_right(COUNT_WIDTH), title, text_color);
    }
    for title in ["Inclusive", "Self"] {
        let title = if is_wide { costs.title(title) } else { title.into() };
        table::paint_value(ui, Costs::allocate_cell(&mut row, Row::allocate_right, is_wide), title, text_color);
    }
    is_wide
}

/// Handles a double-click and the context menu. Returns whether the row is a function and was clicked.
fn handle_row_input(
    row: &Row,
    name: &str,
    DrillContext { stacks, selection, .. }: &mut DrillContext<'_>,
    callers_request: &mut Option<String>,
) -> bool {
    let is_function = rows_are_functions(selection);
    let open = |selection: &mut Selection| match is_function {
        true => selection.split = vec![name.into()],
        false => *selection = stacks.drill_into(selection, name).unwrap_or_else(|| selection.clone()),
    };
    if row.response.double_clicked() {
        open(selection);
    }
    row.response.context_menu(|ui| {
        if ui.button(if is_function { "Split into its callees" } else { "Open it" }).clicked() {
            open(selection);
        }
        if is_function && ui.button("Show its callers and callees").clicked() {
            *callers_request = Some(name.into());
        }
        if is_function && ui.button("Make it the entry").clicked() {
            (selection.entry, selection.split) = (Some(name.into()), Vec::new());
        }
        if is_function && stacks.has_full_stacks() && ui.button("Give its cost to its callers").clicked() {
            let others = selection.skip.iter().map(|others| format!("{others}|")).collect::<String>();
            selection.skip = Some(format!("{others}^{}$", regex::escape(name)));
        }
    });
    is_function && row.response.clicked()
}
