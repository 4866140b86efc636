//! Conversion between a board and the state of the window.

use std::path::Path;

use costgraph_core::{
    Link, Scale, Span, Style, Theme, View,
    live::{Address, Options},
};

use super::{Viewer, create_waker};
use crate::{
    board::{self, Board, ConflictError, HexColor, PositiveNumber, SourcePath},
    text::sanitize,
    window::{
        columns::{PaneColumn, PaneColumns},
        pane::{Pane, PaneSource},
        panels::notice::Notice,
        widgets::{file_dialog::FileDialog, theme},
    },
};

impl Viewer {
    /// Replaces the panes with those of `board`. Panes whose data cannot be read again are kept, in an
    /// additional last column.
    pub fn load_board(&mut self, board: Board) {
        self.style =
            Style { bare: self.style.bare, time_zone: self.style.time_zone.clone(), ..Style::new(self.style.theme) };
        board.colors.iter().for_each(|(name, hex)| self.style.colors.pin(name, hex.0));
        if let Some(theme) = board.theme {
            self.ctx.set_theme(if theme == Theme::LIGHT { egui::Theme::Light } else { egui::Theme::Dark });
        }
        // Widths are relative. Clamp them, so that no column becomes invisible.
        let width = |column: &board::Column| column.width.map_or(1.0, |width| width.0);
        let max_width = board.columns.iter().map(width).fold(0.0, f64::max);
        let columns = board.columns.iter().map(|column| PaneColumn {
            panes: column.graphs.iter().map(|graph| self.restore_pane(graph, &board)).collect(),
            width: (width(column) / max_width).max(0.05) as f32,
            unknown_keys: column.unknown_keys.clone(),
        });
        let mut columns: Vec<_> = columns.collect();
        let pane_ids: Vec<_> = columns.iter().flat_map(|column| &column.panes).map(|pane| pane.id).collect();
        self.compare.restore(&board.compare, &pane_ids);
        let open_panes = std::mem::take(&mut self.columns.list).into_iter().flat_map(|column| column.panes);
        let mut panes: Vec<_> = open_panes
            .filter(|pane| {
                pane.source.live_source().is_some() && (!pane.source.can_reopen() || pane.source.holds_only_copy())
            })
            .collect();
        for pane in &mut panes {
            pane.plot.graph.style.colors = self.style.colors.clone();
        }
        if !panes.is_empty() {
            // A UDP port that is already bound cannot be opened a second time.
            // A board's URL lacks its credentials, so addresses are compared as they are displayed.
            let get_name = |pane: &Pane| pane.source.address().map(Address::to_string);
            let is_kept =
                |new: &Pane| get_name(new).is_some() && panes.iter().any(|kept| get_name(kept) == get_name(new));
            columns.iter_mut().for_each(|column| column.panes.retain(|pane| !is_kept(pane)));
            columns.push(PaneColumn { panes, ..PaneColumn::default() });
        }
        self.columns = PaneColumns::new(columns);
        (self.time_link, self.scale_link) = (None, board.link_scale.then(Link::new));
        if board.link_time {
            self.toggle_time_link();
        }
        (self.board, self.unmodified_board) = (board, None);
        self.open_scenario_trends();
    }

    fn restore_pane(&self, graph: &board::Graph, board: &Board) -> Pane {
        let view = graph.view();
        // Resetting the view also undoes a zoom that the board stored.
        let default_view = View {
            span: if view.span.follows() { view.span } else { Span::All },
            scale: if matches!(view.scale, Scale::Fixed { .. }) { Scale::Auto } else { view.scale },
            ..View::new()
        };
        let input_options = if graph.input.is_empty() { &self.input_options } else { &graph.input };
        let source = match graph.trend {
            true => PaneSource::open_trend(board.run_addresses(), self.trend_options(board), create_waker(&self.ctx)),
            false => PaneSource::open(
                graph.source.0.clone(),
                input_options
                    .apply(Options { permissions: Some(self.host_permissions.clone()), ..self.source_options.clone() }),
                create_waker(&self.ctx),
            ),
        };
        let mut pane =
            Pane::new(source, &self.renderer, default_view, Style { legend: graph.legend, ..self.style.clone() });
        pane.plot.graph.controller.view = view;
        pane.selection.clone_from(&graph.selection);
        pane.set_input_options(input_options);
        pane.flame.plot.restore(&graph.flame);
        (pane.centre_list.settings, pane.board_entry) = (graph.list.settings, Some(graph.clone()));
        pane
    }

    /// Saves to the board's own file, or asks for a file if there is none or it has a conflict.
    pub(super) fn save_board(&mut self) {
        match self.board.path().map(Path::to_owned) {
            Some(path) => self.save_board_as(&path, false),
            None => self.dialog = Some(self.create_save_dialog()),
        }
    }

    pub(super) fn create_save_dialog(&self) -> FileDialog {
        FileDialog::save(&self.board.path().map_or_else(|| self.default_directory().join("board.toml"), Path::to_owned))
    }

    /// Like [`write_board`](Self::write_board), but reports an error in a notice.
    pub(in crate::window) fn save_board_as(&mut self, path: &Path, overwrite_conflicts: bool) {
        if let Err(error) = self.write_board(path, overwrite_conflicts) {
            self.dialog = error.is::<ConflictError>().then(|| self.create_save_dialog());
            self.notice = Some(Notice::error(format!("{error:#}")));
        }
    }

    /// Saves the window's state as a board, and confirms that in a notice.
    pub(super) fn write_board(&mut self, path: &Path, overwrite_conflicts: bool) -> anyhow::Result<()> {
        let mut board = self.capture_board();
        board.colors = self.style.colors.entries().into_iter().map(|(name, color)| (name, HexColor(color))).collect();
        if overwrite_conflicts { board.save_overwriting(path) } else { board.save(path) }?;
        self.board = board;
        // The save may have merged in another writer's runs.
        self.sync_panes_with_board();
        self.unmodified_board = Some(self.capture_board());

        let omitted: Vec<_> =
            self.columns.panes().filter(|pane| capture_graph(pane).is_none()).map(|pane| &*pane.source.name).collect();
        let has_credentials = (self.columns.panes().flat_map(|pane| pane.source.addresses()))
            .any(|address| matches!(address, Address::Url(endpoint) if endpoint.has_credentials()));
        self.notice = Some(match omitted.join(", ") {
            _ if omitted.is_empty() && has_credentials => {
                Notice::success(format!("Saved {}, without the credentials of its URLs", path.display()))
            }
            _ if omitted.is_empty() => Notice::success(format!("Saved {}", path.display())),
            names => {
                Notice::error(format!("Saved {}, without the graphs that have no address: {names}", path.display()))
            }
        });
        Ok(())
    }

    /// The board with the window's current layout. Colours are left as they were, because they are
    /// assigned automatically and are no change by the user.
    pub(super) fn capture_board(&self) -> Board {
        let max_width = self.columns.list.iter().map(|column| column.width).fold(0.0, f32::max);
        let columns = self.columns.list.iter().map(|column| board::Column {
            width: Some(PositiveNumber((f64::from(column.width / max_width) * 100.0).round().max(1.0) / 100.0))
                .filter(|width| width.0 < 1.0),
            graphs: column.panes.iter().filter_map(capture_graph).collect(),
            unknown_keys: column.unknown_keys.clone(),
        });
        let mut board = self.board.clone();
        board.columns = columns.collect();
        let saved_panes = self.columns.panes().filter(|pane| pane.source.addresses().next().is_some());
        board.compare = self.compare.capture(&saved_panes.map(|pane| pane.id).collect::<Vec<_>>(), &self.board.compare);
        board.theme = Some(theme::current_theme(&self.ctx));
        (board.link_time, board.link_scale) = (self.time_link.is_some(), self.scale_link.is_some());
        board
    }

    /// Whether the user has changed the board since it was opened or saved. With no board file, only
    /// runs and scenarios count: opening a profile and zooming in does not create a board.
    pub(super) fn is_board_modified(&self) -> bool {
        self.unmodified_board.as_ref().is_some_and(|unmodified| match self.board.path() {
            Some(_) => self.capture_board().to_toml(None).ok() != unmodified.to_toml(None).ok(),
            None => (&self.board.runs, &self.board.scenarios) != (&unmodified.runs, &unmodified.scenarios),
        })
    }

    pub(super) fn board_file_name(&self) -> Option<String> {
        Some(sanitize(&self.board.path()?.file_name()?.to_string_lossy()))
    }
}

/// Returns `None` for a pane whose source has no address.
fn capture_graph(pane: &Pane) -> Option<board::Graph> {
    let source = pane.source.address().or_else(|| pane.source.runs()?.first())?;
    let mut graph = board::Graph::new(SourcePath(source.clone()), &pane.plot.graph.controller.view);
    graph.trend = pane.source.runs().is_some();
    if let Some(board_entry) = pane.board_entry.clone() {
        (graph.unknown_keys, graph.list) = (board_entry.unknown_keys, board_entry.list);
    }
    (graph.legend, graph.list.settings) = (pane.plot.graph.style.legend, pane.centre_list.settings);
    if !graph.trend {
        graph.input.clone_from(pane.input_options());
    }
    (graph.selection, graph.flame) = (pane.selection.clone(), pane.flame.plot.capture());
    Some(graph)
}
