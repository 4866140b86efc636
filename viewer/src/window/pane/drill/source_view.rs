//! The source lines of the selected function, with their costs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use costgraph_core::stacks::{CostRow, SourceDirectory};
use egui::{Align2, Frame, Margin, TextStyle, Ui};

use super::{
    costs::{CostInputs, Costs},
    selection_editor::SelectionEditor,
};
use crate::{
    text::sanitize,
    window::{
        job::{Job, Priority},
        widgets::{
            outdated_mark,
            table::{self, Row, Table},
        },
    },
};

/// A narrower view shows only shares.
const MIN_WIDTH_FOR_COSTS: f32 = 760.0;
const LINE_NUMBER_WIDTH: f32 = 40.0;
/// Longer lines are truncated, to bound the cost of their layout.
const MAX_LINE_CHARS: usize = 300;

/// One row of the view.
enum SourceRow {
    Title(String),
    Warning(String),
    Line(CostRow),
}

#[derive(Clone, PartialEq)]
struct ListingRequest {
    function: Option<String>,
    directory: Option<PathBuf>,
}

/// The annotated source of a function.
struct SourceListing {
    request: ListingRequest,
    /// The result of opening the directory of `request`. It caches the index of its files.
    directory: Option<Arc<Result<SourceDirectory, String>>>,
    /// The rows, or why there are none.
    rows: Result<Vec<SourceRow>, String>,
    /// The index of the row with the largest inclusive cost.
    hottest_index: usize,
}

impl SourceListing {
    fn compute(costs: &Costs, request: ListingRequest, previous: Option<&Self>) -> Self {
        let open = |path: &Path| SourceDirectory::open(path).map_err(|error| format!("{}: {error}", path.display()));
        let directory = match previous.filter(|previous| previous.request.directory == request.directory) {
            Some(previous) => previous.directory.clone(),
            None => request.directory.as_deref().map(open).map(Arc::new),
        };
        let rows = annotate_function(costs, request.function.as_deref(), directory.as_deref());
        let get_cost = |row: &SourceRow| if let SourceRow::Line(line) = row { line.inclusive } else { 0.0 };
        let indexed_rows = rows.as_deref().unwrap_or_default().iter().enumerate().rev();
        let hottest_index = indexed_rows.max_by(|a, b| get_cost(a.1).total_cmp(&get_cost(b.1))).map_or(0, |row| row.0);
        Self { request, directory, rows, hottest_index }
    }
}

fn annotate_function(
    costs: &Costs,
    function: Option<&str>,
    directory: Option<&Result<SourceDirectory, String>>,
) -> Result<Vec<SourceRow>, String> {
    let (function, stacks) =
        function.zip(costs.snapshot.document.stacks.as_ref()).ok_or("Choose a function to see its lines")?;
    let CostInputs { selection, range, .. } = &costs.inputs;
    let opened = directory.and_then(|directory| directory.as_ref().ok());
    let annotation = stacks.annotate(selection, range.clone(), function, opened);
    let tables = annotation.map_err(|error| error.to_string())?.to_tables();
    if tables.is_empty() {
        return Err("The profile has no lines for this function".into());
    }
    let directory_error = directory.and_then(|directory| directory.as_ref().err());
    let mut rows = Vec::from_iter(directory_error.cloned().map(SourceRow::Warning));
    for table in tables {
        rows.push(SourceRow::Title(table.title));
        rows.extend(table.warning.map(SourceRow::Warning));
        rows.extend(table.rows.into_iter().map(SourceRow::Line));
    }
    Ok(rows)
}

pub struct SourceView {
    /// An edit of the directory field, which the window moves to the board. `Some(None)` clears the
    /// directory.
    pub pending_directory: Option<Option<PathBuf>>,
    directory: Option<PathBuf>,
    /// Only this job accesses the file system.
    job: Job<(ListingRequest, CostInputs), (), SourceListing>,
    editor: SelectionEditor,
    table: Table,
}

impl Default for SourceView {
    fn default() -> Self {
        Self {
            pending_directory: None,
            directory: None,
            job: Job::new("source text", Priority::Low),
            editor: SelectionEditor::default(),
            table: Table::default(),
        }
    }
}

impl SourceView {
    pub fn set_directory(&mut self, path: Option<&Path>) {
        self.directory = path.map(PathBuf::from);
    }

    /// The function that is shown.
    pub(super) fn function(&self) -> Option<&String> {
        self.job.output()?.request.function.as_ref()
    }

    /// Fills `ui`.
    pub(super) fn show(&mut self, ui: &mut Ui, costs: &Arc<Costs>, function: Option<&String>) {
        let (previous_function, task_costs) = (self.function().cloned(), costs.clone());
        let request = ListingRequest { function: function.cloned(), directory: self.directory.clone() };
        let has_new_listing =
            self.job.update(ui.ctx(), &(request, costs.inputs.clone()), (), move |(request, _), previous| {
                SourceListing::compute(&task_costs, request, previous)
            });
        let listing = self.job.output().cloned();
        if has_new_listing {
            // The table of costs, which is laid out first, marks the function's row.
            ui.ctx().request_repaint();
        }
        if let Some(listing) = listing.as_ref().filter(|listing| listing.request.function != previous_function) {
            self.table = Table::default();
            let last_index = listing.rows.as_ref().map_or(0, |rows| rows.len() - 1);
            self.table.scroll_to_row((listing.hottest_index + 2).min(last_index));
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        self.show_directory_field(ui, listing.as_deref());
        outdated_mark::show(ui, self.job.is_outdated(), |ui| match listing.as_deref() {
            None => {}
            Some(SourceListing { rows: Err(message), .. }) => table::show_empty_message(ui, message),
            Some(SourceListing { rows: Ok(rows), request, .. }) => {
                self.show_rows(ui, rows, request.function.as_ref(), costs)
            }
        });
    }

    fn show_directory_field(&mut self, ui: &mut Ui, listing: Option<&SourceListing>) {
        let listing = listing.filter(|listing| listing.request.directory == self.directory);
        let canonical_path = listing.and_then(|listing| Some(listing.directory.as_deref()?.as_ref().ok()?.path()));
        let displayed_path = canonical_path.or(self.directory.as_deref()).map(|path| path.display().to_string());
        Frame::new().inner_margin(Margin { left: 10, right: 8, top: 5, bottom: 3 }).show(ui, |ui| {
            if let Some(path) =
                self.editor.show_text_field(ui, "Source directory", "nothing outside it is read", displayed_path)
            {
                self.pending_directory = Some(path.map(PathBuf::from));
                ui.ctx().request_repaint();
            }
        });
    }

    fn show_rows(&mut self, ui: &mut Ui, lines: &[SourceRow], function: Option<&String>, costs: &Costs) {
        let (is_wide, weak) = (ui.available_width() >= MIN_WIDTH_FOR_COSTS, ui.visuals().weak_text_color());
        let mut header = Row::header(ui);
        for title in ["Self", "Inclusive"] {
            table::paint_value(ui, Costs::allocate_cell(&mut header, Row::allocate_left, is_wide), title, weak);
        }
        header.allocate_left(LINE_NUMBER_WIDTH + 12.0);
        header.paint_name(ui, function.map_or("", String::as_str), ui.visuals().text_color());
        self.table
            .show(ui, lines.len(), |ui, index| _ = ui.push_id(index, |ui| show_row(ui, &lines[index], costs, is_wide)));
    }
}

fn show_row(ui: &mut Ui, line: &SourceRow, costs: &Costs, is_wide: bool) {
    let (primary_color, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
    let name = match line {
        SourceRow::Title(text) | SourceRow::Warning(text) => text.to_string(),
        SourceRow::Line(CostRow { line_number: None, .. }) => "Omitted lines".into(),
        SourceRow::Line(CostRow { line_number: Some(line_number), text, .. }) => format!("{line_number} {text}"),
    };
    let mut row = Row::new(ui, &name, false);
    let [own, inclusive] = [(); 2].map(|()| Costs::allocate_cell(&mut row, Row::allocate_left, is_wide));
    let number_cell = row.allocate_left(LINE_NUMBER_WIDTH);
    row.allocate_left(12.0);
    match line {
        SourceRow::Title(title) => row.paint_name(ui, title, ui.visuals().hyperlink_color),
        SourceRow::Warning(warning) => row.paint_name(ui, warning, ui.visuals().warn_fg_color),
        SourceRow::Line(line) => {
            let Some(line_number) = line.line_number else {
                return table::paint_value(ui, number_cell, &line.text, weak);
            };
            costs.paint(ui, own, line.own, "", primary_color);
            costs.paint(ui, inclusive, line.inclusive, "", primary_color);
            table::paint_value(ui, number_cell, line_number, weak);
            let text: String = sanitize(&line.text).chars().take(MAX_LINE_CHARS).collect();
            let (font, text_color) =
                (TextStyle::Monospace.resolve(ui.style()), if line.inclusive != 0.0 { primary_color } else { weak });
            ui.painter().text(row.remaining().left_center(), Align2::LEFT_CENTER, text, font, text_color);
        }
    }
}
