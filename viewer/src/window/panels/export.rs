//! Exports the graphs on screen.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::ensure;
use costgraph_core::{
    Profile, Span, Style, Theme, View,
    export::{Export, FlameExport, OutputFile, Panel, Report, ReportRun},
};
use egui::{Button, Ui};

use super::notice::Notice;
use crate::{
    export_format::ExportFormat,
    output,
    window::{
        columns::PaneColumns,
        job::{PendingWrite, Priority},
        pane::{FlamePosition, Pane, PaneSnapshot},
        widgets::{
            file_dialog::{DialogResult, FileDialog},
            icons::Icon,
            theme,
        },
    },
};

/// Writes an [`OutputFile`] with the bytes that the callback produces.
pub type WriteExport = fn(&OutputFile, &dyn Fn(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()>;

/// The export dialog, and the exports in progress.
#[derive(Default)]
pub struct Exporter {
    /// With `None`, [`OutputFile::write`] is called directly.
    pub write_export: Option<WriteExport>,
    dialog: Option<FileDialog>,
    options: ExportOptions,
    /// The previous output file. Its directory and format are suggested for the next export.
    last_path: Option<PathBuf>,
    writes: Vec<(PathBuf, PendingWrite)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct ExportOptions {
    all_graphs: bool,
    on_white: bool,
    flame_graph: bool,
}

impl Exporter {
    pub const ICON: Icon = Icon(&[&[6, 8, 6, 0], &[3, 3, 6, 0, 9, 3], &[0, 7, 0, 11, 12, 11, 12, 7]]);

    /// Opens the dialog. The first export starts in `directory`.
    pub fn open_dialog(&mut self, columns: &mut PaneColumns, directory: &Path) -> Option<Notice> {
        let Some(pane) = columns.active() else { return Some(Notice::error("There is no graph to export")) };
        self.options.flame_graph = pane.flame.position == FlamePosition::InsteadOfGraph;
        let last = self.last_path.clone().unwrap_or_else(|| directory.join("graph.png"));
        let stem =
            Path::new(&pane.source.name).file_stem().unwrap_or_default().to_string_lossy().replace([':', '/'], "-");
        self.dialog = Some(FileDialog::save(&last.with_file_name(stem).with_added_extension(last.extension()?)));
        None
    }

    /// Shows the dialog, if it is open. Returns a notice when an export starts, finishes or fails.
    pub fn show(&mut self, ctx: &egui::Context, columns: &mut PaneColumns) -> Option<Notice> {
        if let Some((index, result)) =
            (0..self.writes.len()).find_map(|index| Some((index, self.writes[index].1.poll()?)))
        {
            let (path, _) = self.writes.remove(index);
            ctx.request_repaint();
            return Some(
                result.map_or_else(to_error_notice, |()| Notice::success(format!("Exported {}", path.display()))),
            );
        }
        let has_multiple_graphs = columns.panes().nth(1).is_some() && !columns.is_maximised;
        let has_flame_graph = columns.active().is_some_and(|pane| pane.flame.tree().is_some());
        let (dialog, options) = (self.dialog.as_mut()?, &mut self.options);
        let result =
            dialog.show_with(ctx, "Export", |ui, name| options.show(ui, name, has_multiple_graphs, has_flame_graph))?;
        ctx.request_repaint();
        let DialogResult::Save(path) = result else {
            self.dialog = None;
            return None;
        };
        let Ok(kind) = ExportFormat::from_path(&path) else {
            dialog.set_error("Choose a format".into());
            return None;
        };
        self.dialog = None;
        let options =
            ExportOptions { all_graphs: options.all_graphs && has_multiple_graphs && !kind.is_data(), ..*options };
        let started = self.start(ctx, columns, (&path, kind), options);
        let path = self.last_path.insert(path).display();
        Some(started.map_or_else(to_error_notice, |()| Notice::success(format!("Writing {path}…"))))
    }

    /// Starts an export thread. It works on snapshots, so that it blocks neither the window nor a live
    /// source.
    fn start(
        &mut self,
        ctx: &egui::Context,
        columns: &mut PaneColumns,
        (path, kind): (&Path, ExportFormat),
        options: ExportOptions,
    ) -> anyhow::Result<()> {
        let file = output::prepare_file(path, columns.panes().flat_map(|pane| pane.source.addresses()))?;
        // A launched program writes a file whose path its pane does not know.
        let may_be_read =
            kind.is_data() && columns.panes().any(|pane| pane.source.addresses().next().is_none()) && path.exists();
        ensure!(!may_be_read, "{} may be a file that is being read; choose a new name", path.display());

        let Some(active) = columns.active() else { return Ok(()) };
        let theme = if options.on_white { Theme::LIGHT } else { theme::current_theme(ctx) };
        let style = Style { theme, title: true, ..active.plot.graph.style.clone() };
        // Only a raster image depends on the screen's pixel density.
        let scale_factor = if kind == ExportFormat::Png { ctx.pixels_per_point() } else { 1.0 };

        let write_export = self.write_export.unwrap_or(|file, write| Ok(file.write(write)?));

        if let Some(tree) = active.flame.tree().filter(|_| options.flame_graph && !kind.is_data()) {
            let mut export = FlameExport::new(&tree.clone().with_title(&active.source.name)).with_style(style);
            (export.view, export.scale_factor) = (active.flame.plot.graph.controller.view.clone(), scale_factor);
            // The picture is as high as its frames need.
            (export.view.scroll, export.view.highlight) = (None, None);
            let runs = [PaneRun::new(active)];
            let write = move || {
                write_export(&file, &|out| match kind {
                    ExportFormat::HTML => write_report(Report::from_flame_export(&export)?, &runs, out),
                    _ => kind.write_flame_graph(&export, out),
                })
            };
            self.writes.push((path.into(), PendingWrite::start(ctx, Priority::Low, write)));
            return Ok(());
        }
        let mut runs = vec![PaneRun::new(active)];
        let graphs =
            if options.all_graphs { snapshot_all_panes(columns) } else { vec![snapshot_pane(active, kind.is_data())] };
        if options.all_graphs {
            runs = columns.panes().map(PaneRun::new).collect();
        }
        let column_count = Some(columns.list.iter().filter(|column| !column.panes.is_empty()).count() as u32);
        let write = move || {
            let panels = graphs.iter().map(|(profile, view)| Panel { profile, view: view.clone() }).collect();
            let export = Export { panels, style, size: None, columns: column_count, scale_factor };
            write_export(&file, &|out| match kind {
                ExportFormat::HTML => write_report(Report::from_export(&export)?, &runs, out),
                _ => kind.write(&export, out),
            })
        };
        self.writes.push((path.into(), PendingWrite::start(ctx, Priority::Low, write)));
        Ok(())
    }
}

impl ExportOptions {
    /// Shows a button for each format, which sets the extension of `name`, and the options. Returns whether
    /// anything changed.
    fn show(&mut self, ui: &mut Ui, name: &mut String, has_multiple_graphs: bool, has_flame_graph: bool) -> bool {
        let before = (*self, name.clone());
        let selected_kind = ExportFormat::from_path(Path::new(name.trim())).ok();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for kind in ExportFormat::all() {
                if ui.add(Button::selectable(selected_kind == Some(kind), kind.extension().to_uppercase())).clicked() {
                    let stem =
                        name.rsplit_once('.').filter(|_| selected_kind.is_some()).map_or(name.trim(), |(stem, _)| stem);
                    *name = format!("{stem}.{}", kind.extension());
                }
            }
        });
        ui.add_enabled_ui(!selected_kind.is_some_and(ExportFormat::is_data), |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 16.0;
                self.flame_graph &= has_flame_graph;
                if has_flame_graph {
                    ui.checkbox(&mut self.flame_graph, "Flame graph only");
                }
                ui.add_enabled(
                    has_multiple_graphs && !self.flame_graph,
                    egui::Checkbox::new(&mut self.all_graphs, "All graphs"),
                );
                ui.add_enabled(ui.visuals().dark_mode, egui::Checkbox::new(&mut self.on_white, "On white"));
            });
        });
        (*self, name.clone()) != before
    }
}

/// What a report needs of a pane.
struct PaneRun {
    name: String,
    snapshot: Arc<PaneSnapshot>,
    span: Span,
}

impl PaneRun {
    fn new(pane: &Pane) -> Self {
        Self {
            name: pane.source.name.clone(),
            snapshot: pane.snapshot().clone(),
            span: pane.plot.graph.controller.view.span,
        }
    }

    fn as_report_run(&self) -> ReportRun<'_> {
        ReportRun {
            name: &self.name,
            document: &self.snapshot.document,
            selection: &self.snapshot.selection,
            span: self.span,
        }
    }
}

fn write_report(mut report: Report, runs: &[PaneRun], out: &mut dyn io::Write) -> io::Result<()> {
    report.findings(&runs.iter().map(PaneRun::as_report_run).collect::<Vec<_>>())?.write(out)
}

/// Returns a snapshot of a pane's profile, and its view. Unless `is_data`, the view is fixed to the
/// exact ranges on screen.
fn snapshot_pane(pane: &mut Pane, is_data: bool) -> (Profile, View) {
    let view = if is_data { pane.plot.graph.controller.view.clone() } else { pane.plot.freeze_view() };
    (pane.snapshot().profile.clone(), view)
}

/// Returns snapshots of all panes in row-major order, each titled with the name in its header.
fn snapshot_all_panes(columns: &mut PaneColumns) -> Vec<(Profile, View)> {
    let mut panes: Vec<_> = columns.list.iter_mut().flat_map(|column| column.panes.iter_mut().enumerate()).collect();
    panes.sort_by_key(|&(row, _)| row);
    let snapshot_with_name = |(_, pane): (usize, &mut Pane)| {
        let (mut profile, view) = snapshot_pane(pane, false);
        profile.meta.subtitle = std::mem::replace(&mut profile.meta.title, pane.source.name.clone());
        (profile, view)
    };
    panes.into_iter().map(snapshot_with_name).collect()
}

fn to_error_notice(error: anyhow::Error) -> Notice {
    Notice::error(format!("{error:#}"))
}
