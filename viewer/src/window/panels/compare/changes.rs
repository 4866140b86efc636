//! The table of the centres that grew, shrank, appeared or vanished between two runs.

use costgraph_core::{
    ColorMap,
    analysis::{Change, ChangeKind, Comparison, Statistic},
};
use egui::{Align, Color32, Frame, Id, Layout, Margin, Rect, RichText, Ui, vec2};

use super::{
    change_list::{ChangeFilter, ChangeJob},
    runs::ComparedRun,
};
use crate::{
    text::sanitize,
    window::{
        command::Command,
        widgets::{
            controls,
            icons::{Icon, IconButton},
            outdated_mark,
            search::SearchField,
            table::{self, Row, Table},
            theme,
        },
    },
};

/// The titles and widths of the value columns, from right to left.
const VALUE_COLUMNS: [(&str, f32); 4] = [("", 70.0), ("Change", 72.0), ("After", 68.0), ("Before", 68.0)];
const BAR_WIDTH: f32 = 52.0;
/// The bar and the value columns are omitted as necessary to leave this width for the name.
const MIN_NAME_WIDTH: f32 = 110.0;
const SWATCH_WIDTH: f32 = 18.0;

#[derive(Default)]
pub struct ChangeTable {
    /// The panes of the earlier and of the later run.
    pub pair: [Option<Id>; 2],
    changes: ChangeJob,
    /// The kind of change that is listed. `None` lists all.
    pub kind: Option<ChangeKind>,
    pub search: SearchField,
    scroll_target: Option<String>,
    /// Whether the table has yet to scroll to `scroll_target`.
    is_scroll_pending: bool,
    table: Table,
}

impl ChangeTable {
    /// Scrolls to the row of `centre` once its position is known.
    pub fn scroll_to_centre(&mut self, centre: &str) {
        (self.scroll_target, self.is_scroll_pending) = (Some(centre.into()), true);
    }

    /// Fills `ui`. `runs` must have at least two elements. A click on a row sets `selected_centre`. Returns
    /// a command for the window, and the name of the hovered centre.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        runs: &[ComparedRun],
        colors: &ColorMap,
        selected_centre: &mut Option<String>,
    ) -> (Option<Command>, Option<String>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let frame = Frame::new().inner_margin(Margin { left: 8, right: 6, top: 6, bottom: 3 });
        let command = frame.show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 4.0);
            let (pair, command) = self.show_run_pickers(ui, runs);
            self.show_filters(ui);
            let filter =
                ChangeFilter { kind: self.kind, query: self.search.query(), scroll_target: self.scroll_target.clone() };
            if self.changes.update(ui.ctx(), pair.map(|index| runs[index].clone()), filter) {
                // The counts above are those of the previous list.
                ui.ctx().request_repaint();
            }
            let [before, after] = pair.map(|index| &runs[index].snapshot.selection);
            if before != after {
                let text = RichText::new("⚠ These two graphs are grouped or filtered differently.");
                ui.label(text.small().color(ui.visuals().warn_fg_color));
            }
            command
        });
        let is_outdated = self.changes.job.is_outdated();
        (command.inner, outdated_mark::show(ui, is_outdated, |ui| self.show_rows(ui, colors, selected_centre)))
    }

    /// The statistic of the rows, if there are any.
    pub fn get_statistic(&self) -> Option<Statistic> {
        Some(self.changes.job.output()?.comparison.as_ref().as_ref().ok()?.statistic)
    }

    /// The indices in `runs` of the earlier and the later run, which differ.
    pub fn find_pair(&self, runs: &[ComparedRun]) -> [usize; 2] {
        let find_run = |id| runs.iter().position(|run| Some(run.pane_id) == id);
        let before = find_run(self.pair[0]).unwrap_or(0);
        [before, find_run(self.pair[1]).filter(|&after| after != before).unwrap_or(usize::from(before == 0))]
    }

    /// Returns the chosen [pair](Self::find_pair), and a command for the window.
    fn show_run_pickers(&mut self, ui: &mut Ui, runs: &[ComparedRun]) -> ([usize; 2], Option<Command>) {
        let old = self.find_pair(runs);
        let mut pair = old;
        let command = controls::add_row(ui, |ui| {
            let command =
                ui.add(IconButton::new(Icon::CLOSE, "Close the comparison")).clicked().then_some(Command::Compare);
            let width = (ui.available_width() - theme::CONTROL_HEIGHT - 8.0) / 2.0;
            show_run_picker(ui, "After", width, runs, &mut pair[1]);
            let is_swapped = ui.add(IconButton::new(Icon::RIGHT, "Swap before and after")).clicked();
            show_run_picker(ui, "Before", width, runs, &mut pair[0]);
            if is_swapped || pair[0] == pair[1] {
                pair = [old[1], old[0]];
            }
            command
        });
        if pair != old {
            self.pair = pair.map(|index| Some(runs[index].pane_id));
            ui.ctx().request_repaint();
        }
        (pair, command)
    }

    fn show_filters(&mut self, ui: &mut Ui) {
        let (kind, counts) = (self.kind, self.changes.job.output().map(|list| list.counts).unwrap_or_default());
        let is_new_search = controls::add_row(ui, |ui| {
            let text = |kind: Option<ChangeKind>| match ChangeKind::ALL.iter().position(|&other| Some(other) == kind) {
                Some(index) => format!("{} {}", counts[index], ChangeKind::ALL[index].name()),
                None if self.changes.job.output().is_none() => "All centres".into(),
                None => format!("All {} centres", counts.iter().sum::<usize>()),
            };
            let choices = controls::create_combo_box("kind").width(130.0).selected_text(text(kind)).show_ui(ui, |ui| {
                for choice in [None].into_iter().chain(ChangeKind::ALL.map(Some)) {
                    ui.selectable_value(&mut self.kind, choice, text(choice));
                }
            });
            ui.ctx().accesskit_node_builder(choices.response.id, |node| node.set_label("Kind of change"));
            self.search.show(ui, "Search the changes")
        });
        if is_new_search || kind != self.kind {
            self.table.scroll_to_row(0);
        }
    }

    fn show_rows(&mut self, ui: &mut Ui, colors: &ColorMap, selected_centre: &mut Option<String>) -> Option<String> {
        let list = self.changes.job.output()?;
        let comparison = match &*list.comparison {
            Ok(comparison) => comparison,
            Err(error) => {
                table::show_empty_message(ui, &format!("These two cannot be compared: {error}."));
                return None;
            }
        };
        let (centres, shown) = (&comparison.centres, &list.shown);
        if list.filter.scroll_target == self.scroll_target
            && std::mem::take(&mut self.is_scroll_pending)
            && let Some(row) = list.scroll_position
        {
            self.table.scroll_to_row(row);
        }

        let mut header = Row::header(ui);
        header.allocate_left(SWATCH_WIDTH);
        let weak = ui.visuals().weak_text_color();
        allocate_cells(&mut header)
            .0
            .for_each(|(index, cell)| table::paint_value(ui, cell, VALUE_COLUMNS[index].0, weak));
        let unit = comparison.unit.caption().map(|name| format!(", in {}", sanitize(name))).unwrap_or_default();
        table::paint_title(
            ui,
            header.remaining(),
            format!("Centre, by its {}{unit}", comparison.statistic.name()),
            weak,
        );
        if show_row(ui, comparison, None, &comparison.total, selected_centre.is_none()).response.clicked() {
            *selected_centre = None;
        }
        if shown.is_empty() {
            table::show_empty_message(ui, "No such centres");
        }
        let mut hovered_name = None;
        self.table.show(ui, shown.len(), |ui, row_index| {
            let (name, change) = &centres[shown[row_index]];
            let centre = Some((name.as_str(), theme::to_egui_color(colors.color(name))));
            let response = show_row(ui, comparison, centre, change, selected_centre.as_ref() == Some(name)).response;
            if response.clicked() {
                *selected_centre = Some(name.clone());
                ui.ctx().request_repaint();
            }
            if response.hovered() {
                hovered_name = Some(name.clone());
            }
        });
        hovered_name
    }
}

fn show_run_picker(ui: &mut Ui, title: &str, width: f32, runs: &[ComparedRun], run_index: &mut usize) {
    ui.allocate_ui_with_layout(vec2(width, theme::CONTROL_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        let label = ui.weak(title);
        ui.add_space(3.0);
        let picker = controls::create_combo_box(title).width(ui.available_width()).truncate();
        picker.show_index(ui, run_index, runs.len(), |index| sanitize(&runs[index].name)).labelled_by(label.id);
    });
}

/// Allocates the cells that fit in `row`: those of [`VALUE_COLUMNS`] with their indices, and that of
/// the bar.
fn allocate_cells(row: &mut Row) -> (impl Iterator<Item = (usize, Rect)> + use<>, Option<Rect>) {
    let mut cut = |width: f32| (row.remaining().width() - width >= MIN_NAME_WIDTH).then(|| row.allocate_right(width));
    let values = VALUE_COLUMNS.map(|(_, width)| cut(width));
    let bar = values[VALUE_COLUMNS.len() - 1].and_then(|_| cut(BAR_WIDTH));
    (values.into_iter().enumerate().filter_map(|(index, cell)| Some((index, cell?))), bar)
}

/// Shows the row of `centre`, or that of the total if it is `None`.
fn show_row(
    ui: &mut Ui,
    comparison: &Comparison,
    centre: Option<(&str, Color32)>,
    change: &Change,
    is_selected: bool,
) -> Row {
    let (name, unit, theme) =
        (centre.map_or("Total", |(name, _)| name), &comparison.unit, theme::current_theme(ui.ctx()));
    let mut row = Row::new(ui, name, is_selected);
    let (swatch, weak) = (row.allocate_left(SWATCH_WIDTH), ui.visuals().weak_text_color());
    let change_color = match change.kind() {
        ChangeKind::Grew | ChangeKind::Appeared => theme::to_egui_color(theme.warning),
        ChangeKind::Shrank | ChangeKind::Vanished => theme::to_egui_color(theme.live),
        ChangeKind::Unchanged => weak,
    };
    let format_cost = |cost: f64| (if cost == 0.0 { "–".into() } else { unit.display(cost).to_string() }, weak);
    let texts = [
        (change.format_percent(), change_color),
        (change.format_difference(unit), change_color),
        format_cost(change.after),
        format_cost(change.before),
    ];
    let (values, bar) = allocate_cells(&mut row);
    values.for_each(|(index, cell)| table::paint_value(ui, cell, texts[index].0.replace('-', "−"), texts[index].1));
    if let Some((_, color)) = centre {
        table::paint_swatch(ui, swatch, color, true);
        let largest = comparison.centres.first().map_or(0.0, |(_, change)| change.difference().abs());
        if let Some(cell) = bar.filter(|_| change.difference() != 0.0) {
            let length = ((change.difference().abs() / largest) as f32 * (cell.width() / 2.0 - 2.0)).max(1.0);
            let bar_size = vec2(length.copysign(change.difference() as f32), 8.0);
            let start = cell.center() - vec2(0.0, 4.0);
            ui.painter().rect_filled(Rect::from_two_pos(start, start + bar_size), 1, change_color);
        }
    }
    row.paint_name(ui, name, ui.visuals().text_color());
    row
}
