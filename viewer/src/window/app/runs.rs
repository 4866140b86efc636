//! The panel that lists a board's runs and scenarios, and the trend panes that show them.

use std::path::PathBuf;

use costgraph_core::{
    View,
    live::{Address, Options},
    stacks::Selection,
};
use egui::{Button, Frame, Margin, Panel, RichText, Role, ScrollArea, TextEdit, Ui, WidgetInfo};

use super::{Viewer, create_waker};
use crate::{
    board::{Board, SourcePath},
    text::sanitize,
    window::{
        command::Command,
        pane::PaneSource,
        widgets::{
            controls,
            icons::{Icon, IconButton},
        },
    },
};

const PANEL_WIDTH: f32 = 250.0;

impl Viewer {
    /// Appends `runs` to the board's runs, and adds a pane with their trend.
    pub fn add_trend(&mut self, runs: Vec<Address>, view: &View) {
        for group in runs.chunk_by(|a, b| a.path().is_some() && b.path().is_some()) {
            match group {
                [run] if run.path().is_none() => self.board.runs.push(SourcePath(run.clone())),
                files => drop(self.board.add_runs(files.iter().filter_map(Address::path))),
            }
        }
        if self.board.input.is_empty() {
            self.board.input.clone_from(&self.input_options);
        }
        self.add_panes(
            [PaneSource::open_trend(
                self.board.run_addresses(),
                self.trend_options(&self.board),
                create_waker(&self.ctx),
            )],
            view,
        );
    }

    /// The options that the runs of `board` are read with. History is not limited, unlike in a live graph.
    pub(super) fn trend_options(&self, board: &Board) -> Options {
        if board.input.is_empty() { &self.input_options } else { &board.input }
            .apply(Options { permissions: Some(self.host_permissions.clone()), ..Options::default() })
    }

    /// If the board has runs but no graphs, adds a trend pane for each of its first four scenarios.
    pub(super) fn open_scenario_trends(&mut self) {
        if self.columns.panes().next().is_some() || self.board.runs.is_empty() {
            return;
        }
        let source = |_| {
            PaneSource::open_trend(self.board.run_addresses(), self.trend_options(&self.board), create_waker(&self.ctx))
        };
        let sources: Vec<_> = (0..self.board.scenarios.len().clamp(1, 4)).map(source).collect();
        self.add_panes(sources, &View::new());
        for (pane, scenario) in self.columns.panes_mut().zip(&self.board.scenarios) {
            pane.selection.clone_from(&scenario.selection);
        }
        self.is_runs_panel_shown = true;
    }

    /// Applies `selection` to every pane whose selection is empty.
    pub fn apply_default_selection(&mut self, selection: &Selection) {
        let unselected = self.columns.panes_mut().filter(|pane| pane.selection == Selection::default());
        unselected.for_each(|pane| pane.selection.clone_from(selection));
    }

    /// Activates a trend pane, adding one if necessary. If the board has no runs, the open files become its
    /// runs.
    pub(super) fn show_trend(&mut self) {
        if self.board.runs.is_empty() {
            self.add_open_files();
        }
        let is_active = self.columns.active().is_some_and(|pane| pane.source.runs().is_some());
        let trend = self.columns.panes().find(|pane| pane.source.runs().is_some()).map(|pane| pane.id);
        match trend.and_then(|id| self.columns.find(id)) {
            _ if is_active => {}
            Some(index) => self.columns.activate(index),
            None if self.board.runs.is_empty() => self.is_runs_panel_shown = true,
            None => self.add_trend(Vec::new(), &View::new()),
        }
    }

    fn open_file_paths(&self) -> Vec<PathBuf> {
        self.columns.panes().filter_map(|pane| Some(pane.source.address()?.path()?.into())).collect()
    }

    fn add_open_files(&mut self) {
        self.board.add_runs(self.open_file_paths());
    }

    /// Shows the panel at the left of `ui`, if it is enabled, and applies its changes to the panes.
    pub(super) fn show_runs_panel(&mut self, ui: &mut Ui) {
        if self.is_runs_panel_shown {
            let frame = Frame::new().inner_margin(Margin::symmetric(10, 8));
            Panel::left("runs")
                .frame(frame)
                .resizable(false)
                .exact_size(PANEL_WIDTH.min(ui.available_width() / 2.0).round())
                .show(ui, |ui| {
                    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                        self.show_run_list(ui);
                        ui.add_space(14.0);
                        self.show_scenario_list(ui);
                    });
                });
        }
        self.sync_panes_with_board();
    }

    /// Applies the board's runs, scenario names and source directory to the panes.
    pub(super) fn sync_panes_with_board(&mut self) {
        if let Some(directory) =
            self.columns.panes_mut().find_map(|pane| pane.drill.source_view.pending_directory.take())
        {
            self.board.set_source_directory(directory.as_deref());
        }
        let options = self.trend_options(&self.board);
        for pane in self.columns.panes_mut() {
            pane.drill.source_view.set_directory(self.board.source_directory());
            let Some(runs) = pane.source.runs() else { continue };
            if !runs.iter().eq(self.board.runs.iter().map(|run| &run.0)) && !pane.source.holds_only_copy() {
                pane.source =
                    PaneSource::open_trend(self.board.run_addresses(), options.clone(), create_waker(&self.ctx));
            }
            let scenario = self.board.scenarios.iter().find(|scenario| scenario.selection == pane.selection);
            pane.source.name = scenario.map_or(PaneSource::TREND_NAME.into(), |scenario| sanitize(&scenario.name));
        }
    }

    fn show_run_list(&mut self, ui: &mut Ui) {
        show_heading(
            ui,
            "Runs",
            self.board.runs.is_empty(),
            "Open the profiles of several runs, oldest first, and add them here.",
        );
        for (index, name) in self.board.run_names().iter().enumerate().collect::<Vec<_>>() {
            let Some(address) = self.board.runs.get(index).map(|run| run.0.clone()) else { break };
            match show_item(
                ui,
                name,
                false,
                &format!("Open {}", address.full_name()),
                &format!("Remove {name}; its file stays"),
            ) {
                Some(ItemClick::Name) => self.open(vec![address]),
                Some(ItemClick::Remove) => drop(self.board.runs.remove(index)),
                None => {}
            }
        }
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let has_new_files = self.board.find_runs(self.open_file_paths()).contains(&None);
            if ui.add_enabled(has_new_files, Button::new("Add open files")).clicked() {
                self.add_open_files();
            }
            let trend = ui.add_enabled(!self.board.runs.is_empty(), Button::new("Show the trend"));
            if trend.on_hover_text(Command::Trend.format_shortcut(ui.ctx())).clicked() {
                self.show_trend();
            }
        });
    }

    fn show_scenario_list(&mut self, ui: &mut Ui) {
        const NAME_HINT: &str = "Name of a new scenario";
        let hint = "Choose a metric, libraries, an entry or a grouping in a graph, and name that here.";
        show_heading(ui, "Scenarios", self.board.scenarios.is_empty(), hint);
        let mut active = self.columns.active();
        self.board.scenarios.retain(|scenario| {
            let is_selected = active.as_ref().is_some_and(|pane| pane.selection == scenario.selection);
            let click = show_item(
                ui,
                &scenario.name,
                is_selected,
                &scenario.selection.to_string(),
                &format!("Remove {}", scenario.name),
            );
            if let Some(pane) = active.as_mut().filter(|_| click == Some(ItemClick::Name)) {
                pane.selection.clone_from(&scenario.selection);
            }
            click != Some(ItemClick::Remove)
        });
        ui.add_space(6.0);
        controls::add_row(ui, |ui| {
            let pane = active.filter(|_| !self.new_scenario_name.trim().is_empty());
            let button =
                ui.add_enabled(pane.is_some(), Button::new("Add")).on_hover_text("Name the active graph's selection");
            let field = ui.add(controls::style_text_field(
                ui,
                TextEdit::singleline(&mut self.new_scenario_name).hint_text(NAME_HINT),
            ));
            field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, NAME_HINT));
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            if let Some(pane) = pane.filter(|_| button.clicked() || is_entered) {
                self.board.set_scenario(std::mem::take(&mut self.new_scenario_name).trim(), pane.selection.clone());
            }
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ItemClick {
    Name,
    Remove,
}

fn show_heading(ui: &mut Ui, title: &str, is_empty: bool, hint: &str) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.label(RichText::new(title).color(ui.visuals().hyperlink_color));
    ui.add_space(4.0);
    if is_empty {
        ui.label(RichText::new(hint).small().weak());
    }
}

/// Adds a row with a name and a remove button.
fn show_item(ui: &mut Ui, name: &str, is_selected: bool, hint: &str, remove_label: &str) -> Option<ItemClick> {
    controls::add_row(ui, |ui| {
        let remove =
            ui.add(IconButton::new(Icon::CLOSE, &sanitize(remove_label))).clicked().then_some(ItemClick::Remove);
        let button =
            Button::selectable(is_selected, sanitize(name)).right_text("").truncate().min_size(ui.available_size());
        ui.add(button).on_hover_text(sanitize(hint)).clicked().then_some(ItemClick::Name).or(remove)
    })
}
