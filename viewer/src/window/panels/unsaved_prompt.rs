//! The modal list of the data that an action would discard.

use std::path::PathBuf;

use costgraph_core::live::Address;
use egui::{Align, Button, Frame, Id, Label, Layout, Modal, RichText, ScrollArea, Ui, vec2};

use crate::window::{job::PendingWrite, widgets::file_dialog::FileDialog};

pub(super) const PROMPT_WIDTH: f32 = 440.0;
pub(super) const MAX_LIST_HEIGHT: f32 = 260.0;
pub(super) const BUTTON_SIZE: egui::Vec2 = vec2(80.0, 26.0);

/// An action that may discard data. Each [`Id`] is that of a pane.
pub enum DestructiveAction {
    CloseGraph(Id),
    /// Holds the index of the column.
    CloseColumn(usize),
    Reload(Id),
    /// Discards nothing. The prompt only saves the data of one pane.
    Continue,
    ResetCounters(Id),
    /// Also holds the sources that are opened after the board.
    OpenBoard(PathBuf, Vec<Address>),
    Quit,
}

impl DestructiveAction {
    fn verb(&self) -> &'static str {
        match self {
            Self::CloseGraph(_) | Self::CloseColumn(_) => "Close",
            Self::Continue => "Continue",
            Self::Reload(_) => "Reload",
            Self::ResetCounters(_) => "Reset",
            Self::OpenBoard(..) => "Open",
            Self::Quit => "Quit",
        }
    }
}

/// What can be saved.
#[derive(Clone, Copy, PartialEq)]
pub enum SaveTarget {
    Board,
    Pane(Id),
}

/// One row of the prompt.
pub struct UnsavedItem {
    pub target: SaveTarget,
    pub name: String,
    pub description: &'static str,
}

pub enum PromptChoice {
    Save(SaveTarget),
    Discard,
    Cancel,
}

/// A modal list of what `action` would discard. The action runs once the list is empty.
pub struct UnsavedPrompt {
    pub action: DestructiveAction,
    pub items: Vec<UnsavedItem>,
    /// The file dialog of the item that is being saved. It replaces the list while it is open.
    pub file_dialog: Option<(SaveTarget, FileDialog)>,
    /// The write that `file_dialog` has started. The dialog returns if it fails.
    pub pending_save: Option<PendingWrite>,
}

impl UnsavedPrompt {
    pub fn show_progress(ctx: &egui::Context) {
        Modal::new(Id::unique("saving"))
            .frame(Frame::window(&ctx.global_style()))
            .show(ctx, |ui| ui.heading("Saving…"));
    }

    pub fn show_list(&self, ctx: &egui::Context) -> Option<PromptChoice> {
        let modal = Modal::new(Id::unique("unsaved")).frame(Frame::window(&ctx.global_style())).show(ctx, |ui| {
            ui.set_width(PROMPT_WIDTH.min(ctx.content_rect().width() - 60.0).max(200.0));
            ui.spacing_mut().item_spacing.y = 12.0;
            ui.heading("Unsaved data");
            let list = ScrollArea::vertical().max_height(MAX_LIST_HEIGHT).show(ui, |ui| {
                self.items.iter().fold(None, |clicked, item| item.show(ui).then_some(item.target).or(clicked))
            });
            ui.separator();
            let footer = ui.allocate_ui_with_layout(
                vec2(ui.available_width(), BUTTON_SIZE.y),
                Layout::right_to_left(Align::Center),
                |ui| {
                    let label = RichText::new(format!("{} without saving", self.action.verb()));
                    let discard = ui.add(Button::new(label.color(ui.visuals().error_fg_color)).min_size(BUTTON_SIZE));
                    let cancel = ui.add(Button::new("Cancel").min_size(BUTTON_SIZE));
                    (discard.clicked().then_some(PromptChoice::Discard))
                        .or(cancel.clicked().then_some(PromptChoice::Cancel))
                },
            );
            list.inner.map(PromptChoice::Save).or(footer.inner)
        });
        if modal.should_close() { Some(PromptChoice::Cancel) } else { modal.inner }
    }
}

impl UnsavedItem {
    /// Returns whether the row's button was clicked.
    fn show(&self, ui: &mut Ui) -> bool {
        const ROW_HEIGHT: f32 = 32.0;
        let add_contents = |ui: &mut Ui| {
            let button = ui.add(Button::new("Save…").fill(ui.visuals().selection.bg_fill).min_size(BUTTON_SIZE));
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.add(Label::new(&self.name).truncate());
                ui.add(Label::new(RichText::new(self.description).small().weak()).truncate());
            });
            button.accessible_name(format!("Save {}", self.name)).clicked()
        };
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), add_contents).inner
    }
}
