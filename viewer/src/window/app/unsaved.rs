//! Runs the actions that may discard data, after a prompt to save it.

use std::path::Path;

use costgraph_core::export::OutputFile;
use egui::Id;

use super::{HostRequest, Viewer, create_waker};
use crate::{
    board::Board,
    output,
    text::sanitize,
    window::{
        job::{PendingWrite, Priority},
        pane::UnsavedData,
        panels::{
            notice::Notice,
            unsaved_prompt::{DestructiveAction, PromptChoice, SaveTarget, UnsavedItem, UnsavedPrompt},
        },
        widgets::file_dialog::{DialogResult, FileDialog},
    },
};

impl Viewer {
    /// Runs `action` at once if it discards nothing, and otherwise opens the prompt.
    pub(super) fn confirm_and_run(&mut self, action: DestructiveAction) {
        let items = self.find_unsaved_items(&action);
        if items.is_empty() {
            return self.run_destructive(action);
        }
        (self.dialog, self.is_help_shown) = (None, false);
        self.unsaved_prompt = Some(UnsavedPrompt { action, items, file_dialog: None, pending_save: None });
    }

    /// Asks for a file, and saves the data of the active pane in it.
    pub(super) fn save_active_data(&mut self) {
        let Some(pane) = self.columns.active() else { return };
        let Some(data) = pane.source.describe_data() else {
            return self.notice = Some(Notice::error("The graph has no data yet"));
        };
        let target = SaveTarget::Pane(pane.id);
        let items = vec![UnsavedItem { target, name: sanitize(&pane.source.name), description: data.description() }];
        let file_dialog = Some((target, FileDialog::save(&Path::new(".").join(data.suggest_file_name()))));
        self.unsaved_prompt =
            Some(UnsavedPrompt { action: DestructiveAction::Continue, items, file_dialog, pending_save: None });
    }

    fn find_unsaved_items(&self, action: &DestructiveAction) -> Vec<UnsavedItem> {
        let is_discarded = |id: Id| match *action {
            DestructiveAction::CloseGraph(target)
            | DestructiveAction::Reload(target)
            | DestructiveAction::ResetCounters(target) => id == target,
            DestructiveAction::CloseColumn(column) => self.columns.find(id).is_some_and(|index| index.0 == column),
            // `load` keeps the panes whose data cannot be read again.
            DestructiveAction::OpenBoard(..) | DestructiveAction::Continue => false,
            DestructiveAction::Quit => true,
        };
        let panes = self.columns.panes().filter(|pane| is_discarded(pane.id)).filter_map(|pane| {
            let description = pane.source.unsaved_data()?.description();
            Some(UnsavedItem { target: SaveTarget::Pane(pane.id), name: sanitize(&pane.source.name), description })
        });
        let discards_board = matches!(action, DestructiveAction::OpenBoard(..) | DestructiveAction::Quit);
        let board = (discards_board && self.is_board_modified()).then(|| UnsavedItem {
            target: SaveTarget::Board,
            name: self.board_file_name().unwrap_or("New board".into()),
            description: "The board has unsaved changes",
        });
        panes.chain(board).collect()
    }

    fn run_destructive(&mut self, action: DestructiveAction) {
        match action {
            DestructiveAction::CloseGraph(id) => {
                if let Some(index) = self.columns.find(id) {
                    self.columns.activate(index);
                    self.columns.remove_active();
                }
            }
            DestructiveAction::CloseColumn(column) => {
                self.columns.activate((column, 0));
                self.columns.close_column();
            }
            DestructiveAction::Reload(id) => {
                self.columns.get_by_id(id).into_iter().for_each(|pane| pane.source.reopen(create_waker(&self.ctx)));
            }
            DestructiveAction::ResetCounters(id) => {
                self.columns.get_by_id(id).into_iter().for_each(|pane| pane.source.reset_counters());
            }
            DestructiveAction::OpenBoard(path, sources) => {
                match Board::open(&path) {
                    Ok(board) => self.load_board(board),
                    Err(error) => self.notice = Some(Notice::error(format!("{error:#}"))),
                }
                self.open_sources(sources);
            }
            DestructiveAction::Continue => {}
            DestructiveAction::Quit => self.host_request = Some(HostRequest::Quit),
        }
        self.ctx.request_repaint();
    }

    /// Shows the prompt, if it is open.
    pub(super) fn show_unsaved_prompt(&mut self, ctx: &egui::Context) {
        let Some(mut prompt) = self.unsaved_prompt.take() else { return };
        let item_count = prompt.items.len();
        if let Some((target, mut dialog)) = prompt.file_dialog.take() {
            let heading = if target == SaveTarget::Board { "Save the board" } else { "Save the data" };
            let result = match prompt.pending_save.as_ref().map(PendingWrite::poll) {
                Some(None) => {
                    UnsavedPrompt::show_progress(ctx);
                    None
                }
                Some(result) => result,
                None => match dialog.show_with(ctx, heading, |_, _| false) {
                    None => None,
                    Some(DialogResult::Save(path)) => match self.start_save(target, &path) {
                        Ok(Some(write)) => {
                            prompt.pending_save = Some(write);
                            None
                        }
                        finished => Some(finished.map(drop)),
                    },
                    Some(_) => {
                        self.unsaved_prompt =
                            Some(prompt).filter(|it| !matches!(it.action, DestructiveAction::Continue));
                        return ctx.request_repaint();
                    }
                },
            };
            if result.is_some() {
                prompt.pending_save = None;
                ctx.request_repaint();
            }
            match result {
                Some(Ok(())) => prompt.items.retain(|item| item.target != target),
                Some(Err(error)) => {
                    dialog.set_error(format!("{error:#}"));
                    prompt.file_dialog = Some((target, dialog));
                }
                None => prompt.file_dialog = Some((target, dialog)),
            }
        } else if let Some(choice) = prompt.show_list(ctx) {
            ctx.request_repaint();
            match choice {
                PromptChoice::Cancel => return,
                PromptChoice::Discard => prompt.items.clear(),
                PromptChoice::Save(target) => match self.begin_save(target) {
                    Some(dialog) => prompt.file_dialog = Some((target, dialog)),
                    None => prompt.items.retain(|item| item.target != target),
                },
            }
        }
        if prompt.items.is_empty() {
            return self.run_destructive(prompt.action);
        }
        if prompt.items.len() != item_count {
            ctx.request_repaint();
        }
        self.unsaved_prompt = Some(prompt);
    }

    /// Returns the dialog that asks for a file name, or `None` if `target` is saved already.
    fn begin_save(&mut self, target: SaveTarget) -> Option<FileDialog> {
        match target {
            SaveTarget::Board => {
                self.save_board();
                // After an error other than a conflict, the user can choose another file.
                self.dialog.take().or_else(|| self.is_board_modified().then(|| self.create_save_dialog()))
            }
            SaveTarget::Pane(id) => {
                let name = self.columns.get_by_id(id)?.source.unsaved_data()?.suggest_file_name();
                Some(FileDialog::save(&Path::new(".").join(name)))
            }
        }
    }

    /// Returns the write in progress, or `None` if `target` has been saved.
    fn start_save(&mut self, target: SaveTarget, path: &Path) -> anyhow::Result<Option<PendingWrite>> {
        let SaveTarget::Pane(id) = target else { return self.write_board(path, true).map(|()| None) };
        let file = output::prepare_file(path, self.columns.panes().flat_map(|pane| pane.source.addresses()))?;
        let task = self.columns.get_by_id(id).map(|pane| pane.source.create_save_task(file));
        Ok(task.map(|task| PendingWrite::start(&self.ctx, Priority::Normal, task)))
    }

    /// Saves the unsaved data that `filter` accepts under new names in the working directory. It is called
    /// when no prompt can be shown: the window was destroyed or failed, or a signal arrived.
    pub(in crate::window) fn save_recovery_files(&mut self, filter: fn(UnsavedData) -> bool) {
        for pane in self.columns.panes_mut() {
            let Some(data) = pane.source.unsaved_data().filter(|&data| filter(data)) else { continue };
            let name = data.suggest_file_name();
            let source_name = sanitize(&pane.source.name);
            match pane.source.create_save_task(OutputFile::new(&name))() {
                Ok(()) => log::warn!("the window closed with no prompt; the data of {source_name} is saved in {name}"),
                Err(error) => log::error!("the data of {source_name} is lost: {error:#}"),
            }
        }
    }
}
