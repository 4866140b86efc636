//! The state of the window, and the dispatch of commands.

mod boards;
mod opened_files;
mod runs;
mod toolbar;
mod unsaved;

use std::path::{Path, PathBuf};

use costgraph_core::{
    Link, Span, Style, View,
    live::{Address, HostPermissions, Options},
};
use costgraph_render::EguiRenderer;
use egui::Ui;

use super::{
    columns::PaneColumns,
    command::Command,
    pane::{FlamePosition, Pane, PaneSource},
    panels::{
        compare::ComparePanel,
        export::Exporter,
        frame_stats::FrameStatsOverlay,
        grid, help, host_prompt,
        notice::Notice,
        unsaved_prompt::{DestructiveAction, UnsavedPrompt},
    },
    widgets::{
        file_dialog::{DialogResult, FileDialog},
        fonts, theme,
    },
};
use crate::{
    board::{Board, FlameSettings},
    demo::Demo,
    input::InputOptions,
    text::sanitize,
};

/// A request that only the event loop can carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HostRequest {
    Quit,
    NewDevice,
}

/// The contents of the window.
pub struct Viewer {
    pub(super) ctx: egui::Context,
    pub(super) renderer: EguiRenderer,
    /// Cloned into each graph. Clones share the colour map, so a centre has one colour everywhere.
    pub(super) style: Style,
    /// The options for sources that the user opens.
    pub source_options: Options,
    /// The input options of the command line. They apply to every source that has none in the board.
    pub input_options: InputOptions,
    /// The hosts that the sources of a board may contact.
    pub host_permissions: HostPermissions,
    /// Whether `--all-code` was given, so that no pane starts with "only my code".
    pub shows_all_code: bool,
    pub opened_files: opened_files::OpenedFiles,
    pub(super) columns: PaneColumns,
    pub(super) time_link: Option<Link>,
    pub(super) scale_link: Option<Link>,
    pub(super) compare: ComparePanel,
    /// The board as it was last opened or saved.
    pub(super) board: Board,
    /// The state that [`is_board_modified`](Self::is_board_modified) compares with. After a load it
    /// is captured at the first input, when the links have been applied to the views.
    pub(super) unmodified_board: Option<Board>,
    pub(super) unsaved_prompt: Option<UnsavedPrompt>,
    pub(super) dialog: Option<FileDialog>,
    pub(super) exporter: Exporter,
    pub(super) notice: Option<Notice>,
    pub(super) is_runs_panel_shown: bool,
    /// The contents of the runs panel's text field.
    new_scenario_name: String,
    pub(super) frame_stats: FrameStatsOverlay,
    pub(super) is_help_shown: bool,
    pub(super) host_request: Option<HostRequest>,
    /// Whether a menu was open at the end of the last frame. egui forgets that when a frame starts.
    has_open_menu: bool,
}

impl Viewer {
    pub(super) fn new(ctx: &egui::Context, renderer: EguiRenderer, style: Style) -> Self {
        fonts::install(ctx);
        theme::install_styles(ctx, &style.theme);
        Self {
            ctx: ctx.clone(),
            compare: ComparePanel::new(&renderer, &style),
            renderer,
            style,
            source_options: Options::default(),
            input_options: InputOptions::default(),
            host_permissions: HostPermissions::default(),
            columns: PaneColumns::new(Vec::new()),
            shows_all_code: false,
            opened_files: Default::default(),
            time_link: None,
            scale_link: None,
            board: Board::default(),
            unmodified_board: None,
            unsaved_prompt: None,
            dialog: None,
            exporter: Exporter::default(),
            notice: None,
            is_runs_panel_shown: false,
            new_scenario_name: String::new(),
            frame_stats: FrameStatsOverlay::default(),
            is_help_shown: false,
            host_request: None,
            has_open_menu: false,
        }
    }

    /// Adds a pane for each source. `view` is its initial view, and the target of a reset.
    pub fn add_panes(&mut self, sources: impl IntoIterator<Item = PaneSource>, view: &View) {
        let panes =
            sources.into_iter().map(|source| Pane::new(source, &self.renderer, view.clone(), self.style.clone()));
        let mut panes: Vec<_> = panes.collect();
        panes.iter_mut().for_each(|pane| pane.set_input_options(&self.input_options));
        panes.iter_mut().filter(|_| self.shows_all_code).for_each(|pane| pane.my_code_default.cancel());
        self.opened_files.add(&panes);
        self.columns.add(panes);
    }

    /// Applies `settings` to the flame graph of every pane that has the default ones.
    pub fn apply_default_flame_settings(&mut self, settings: &FlameSettings) {
        let plots = self.columns.panes_mut().map(|pane| &mut pane.flame.plot);
        plots.filter(|plot| plot.capture() == FlameSettings::default()).for_each(|plot| plot.restore(settings));
    }

    /// Opens sources and at most one board.
    pub(super) fn open(&mut self, addresses: Vec<Address>) {
        let (boards, sources): (Vec<_>, Vec<_>) =
            addresses.into_iter().partition(|address| address.path().is_some_and(Board::is_board_file));
        match &boards[..] {
            [Address::File(path)] => return self.confirm_and_run(DestructiveAction::OpenBoard(path.clone(), sources)),
            [] => {}
            _ => self.notice = Some(Notice::error("A window shows one board at a time")),
        }
        self.open_sources(sources);
    }

    pub(super) fn open_sources(&mut self, addresses: Vec<Address>) {
        let sources: Vec<_> = addresses
            .into_iter()
            .map(|address| {
                PaneSource::open(
                    address,
                    self.input_options.apply(self.source_options.clone()),
                    create_waker(&self.ctx),
                )
            })
            .collect();
        self.add_panes(sources, &View::new());
    }

    /// The initial directory of a file dialog: that of the active graph's file, or else the working
    /// directory.
    pub(super) fn default_directory(&self) -> PathBuf {
        let file = self
            .columns
            .get(self.columns.active_index())
            .and_then(|pane| std::path::absolute(pane.source.address()?.path()?).ok());
        file.as_deref().and_then(Path::parent).filter(|directory| directory.is_dir()).unwrap_or(Path::new(".")).into()
    }

    pub(super) fn title(&self) -> String {
        let name =
            self.board_file_name().or_else(|| self.columns.panes().next().map(|pane| sanitize(&pane.source.name)));
        name.map_or("costgraph".into(), |name| format!("{name} - costgraph"))
    }

    /// Runs one frame of the user interface.
    pub(super) fn show(&mut self, ui: &mut Ui) {
        let ctx = self.ctx.clone();
        self.handle_input(&ctx);
        self.merge_single_samples();
        self.update_pane_names();
        for pane in self.columns.panes_mut() {
            pane.begin_frame(&ctx);
            let view = &mut pane.plot.graph.controller.view;
            (view.time_link, view.scale_link) = (self.time_link.clone(), self.scale_link.clone());
            // A pane that is not visible must follow its time link too.
            pane.plot.graph.controller.advance(ctx.time());
        }
        let mut commands = Vec::new();
        if !self.style.bare {
            commands.extend(self.show_toolbar(ui));
            self.show_runs_panel(ui);
            commands.extend(self.compare.show(ui, &mut self.columns, &self.renderer, &self.style));
        }
        self.notice.take_if(|notice| notice.show(ui));
        commands.extend(grid::show(ui, &mut self.columns, self.style.bare));
        commands.extend(self.frame_stats.show(&ctx));
        self.is_help_shown = self.is_help_shown && help::show(&ctx);
        self.show_dialog(&ctx);
        host_prompt::show(&ctx, &self.host_permissions);
        self.show_unsaved_prompt(&ctx);
        self.notice = self.exporter.show(&ctx, &mut self.columns).or(self.notice.take());
        self.columns.panes().for_each(|pane| pane.plot.end_frame(&ctx));
        self.has_open_menu = ctx.any_popup_open();
        commands.into_iter().for_each(|command| self.run_command(command));
    }

    fn show_dialog(&mut self, ctx: &egui::Context) {
        let Some(result) = self.dialog.as_mut().and_then(|dialog| dialog.show(ctx)) else { return };
        self.dialog = None;
        match result {
            DialogResult::Open(addresses) => self.open(addresses),
            DialogResult::Save(path) => self.save_board_as(&path, true),
            DialogResult::Cancel => {}
        }
        ctx.request_repaint();
    }

    fn handle_input(&mut self, ctx: &egui::Context) {
        let dropped: Vec<_> =
            ctx.input(|input| input.raw.dropped_files.iter().map(|file| Address::File(file.path().into())).collect());
        if self.unmodified_board.is_none()
            && (!dropped.is_empty() || ctx.input(|input| input.events.iter().any(can_modify_board)))
        {
            self.unmodified_board = Some(self.capture_board());
        }
        if !dropped.is_empty() && self.unsaved_prompt.is_none() {
            self.open(dropped);
        }
        // Process events in order, because a key can change which graph receives the next one.
        let (is_typing, has_menu) = (ctx.text_edit_focused(), self.has_open_menu);
        for event in ctx.input_mut(|input| std::mem::take(&mut input.events)) {
            let is_modal_open = self.is_help_shown
                || self.dialog.is_some()
                || self.unsaved_prompt.is_some()
                || ctx.memory(|memory| memory.top_modal_layer().is_some());
            let is_enabled = |&command: &Command| {
                !is_modal_open || command == Command::Quit || (command == Command::Help && self.is_help_shown)
            };
            if let Some(command) = Command::from_event(&event, is_typing).filter(is_enabled) {
                self.run_command(command);
                continue;
            }
            if let egui::Event::PointerMoved(position) | egui::Event::PointerButton { pos: position, .. } = event
                && !(is_modal_open || has_menu || ctx.dragged_id().is_some())
            {
                self.columns.activate_at(position);
            }
            let is_key = matches!(event, egui::Event::Key { .. });
            ctx.input_mut(|input| input.events.push(event));
            if let Some(pane) = self.columns.active().filter(|_| is_key && !is_modal_open && !has_menu) {
                match pane.flame.receives_keys() {
                    true => pane.flame.plot.graph.take_keys(ctx),
                    false => pane.plot.graph.take_keys(ctx),
                }
            }
        }
    }

    pub(super) fn run_command(&mut self, command: Command) {
        match command {
            Command::Open => self.dialog = Some(FileDialog::open(&self.default_directory())),
            Command::Save => self.save_board(),
            Command::SaveAs => self.dialog = Some(self.create_save_dialog()),
            Command::Export => {
                let directory = self.default_directory();
                self.notice = self.exporter.open_dialog(&mut self.columns, &directory);
            }
            Command::SaveData => self.save_active_data(),
            Command::Demo => {
                self.add_panes([PaneSource::demo()], &View::new().with_span(Span::Last(Demo::INITIAL_SPAN_SECONDS)))
            }
            Command::NewColumn => self.columns.add_column(),
            Command::CloseColumn => self.confirm_and_run(DestructiveAction::CloseColumn(self.columns.active_index().0)),
            Command::LinkTime => self.toggle_time_link(),
            Command::LinkScale => self.scale_link = self.scale_link.is_none().then(Link::new),
            Command::Compare => self.compare.is_shown = !self.compare.is_shown,
            Command::CentreList | Command::FindCentre | Command::FindLeaks => {
                self.columns.active().into_iter().for_each(|pane| pane.centre_list.run_command(command));
            }
            Command::FlameGraph | Command::InvertFlame | Command::FindFrames => {
                let pane = self.columns.active().filter(|pane| {
                    pane.snapshot().document.stacks.is_some() || pane.flame.position != FlamePosition::Hidden
                });
                pane.into_iter().for_each(|pane| pane.flame.run_command(command));
            }
            Command::Calls | Command::HotPath | Command::Caller => {
                self.columns.active().into_iter().for_each(|pane| pane.drill.queue_command(command));
            }
            Command::Runs => self.is_runs_panel_shown = !self.is_runs_panel_shown,
            Command::Trend => self.show_trend(),
            Command::NextGraph => self.columns.cycle_active(1),
            Command::PreviousGraph => self.columns.cycle_active(-1),
            Command::MoveLeft => self.move_active_pane(-1, 0),
            Command::MoveRight => self.move_active_pane(1, 0),
            Command::MoveUp => self.move_active_pane(0, -1),
            Command::MoveDown => self.move_active_pane(0, 1),
            Command::Maximise => {
                self.columns.is_maximised = !self.columns.is_maximised && self.columns.active().is_some()
            }
            Command::Reload => {
                if self.columns.active().is_some_and(|pane| pane.source.can_reopen()) {
                    self.confirm_for_active_pane(DestructiveAction::Reload);
                }
            }
            Command::ResetCounters => self.confirm_for_active_pane(DestructiveAction::ResetCounters),
            Command::StopReading => self.columns.active().into_iter().for_each(|pane| pane.source.cancel()),
            Command::CloseGraph => self.confirm_for_active_pane(DestructiveAction::CloseGraph),
            Command::Theme => {
                self.ctx.set_theme(if self.ctx.theme() == egui::Theme::Dark {
                    egui::Theme::Light
                } else {
                    egui::Theme::Dark
                });
            }
            Command::Counters => self.frame_stats.is_shown = !self.frame_stats.is_shown,
            Command::NewDevice => self.host_request = Some(HostRequest::NewDevice),
            Command::Help => self.is_help_shown = !self.is_help_shown,
            Command::Quit => self.confirm_and_run(DestructiveAction::Quit),
        }
        self.ctx.request_repaint();
    }

    fn confirm_for_active_pane(&mut self, action: fn(egui::Id) -> DestructiveAction) {
        if let Some(id) = self.columns.active().map(|pane| pane.id) {
            self.confirm_and_run(action(id));
        }
    }

    /// Links or unlinks the time axes. When linked, all graphs take the range of the active one.
    pub(super) fn toggle_time_link(&mut self) {
        self.time_link = self.time_link.is_none().then(Link::new);
        if let Some((link, pane)) = self.time_link.as_ref().zip(self.columns.active()) {
            link.set_span(pane.plot.graph.controller.view.span);
        }
    }

    fn move_active_pane(&mut self, right: isize, down: isize) {
        if let Some(index) = self.columns.find_move_target(self.columns.active_index(), right, down) {
            self.columns.move_to(index);
        }
    }
}

fn can_modify_board(event: &egui::Event) -> bool {
    use egui::Event::{MouseMoved, PointerGone, PointerMoved, WindowFocused};
    !matches!(event, MouseMoved(_) | PointerGone | PointerMoved(_) | WindowFocused(_))
}

/// Returns a callback that requests a frame from any thread.
pub fn create_waker(ctx: &egui::Context) -> impl Fn() + Send + use<> {
    let ctx = ctx.clone();
    move || ctx.request_repaint()
}
