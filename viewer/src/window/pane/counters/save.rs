//! Saving counters as a log.

use std::path::{Path, PathBuf};

use egui::{Key, Label, RichText, TextEdit, Ui};

use crate::{
    output,
    window::{
        job::{PendingWrite, Priority},
        pane::source::PaneSource,
    },
};

#[derive(Default)]
pub struct SaveForm {
    path: String,
    needs_focus: bool,
    pending_save: Option<(PathBuf, PendingWrite)>,
    /// The path of the last saved log, or the error message.
    outcome: Option<Result<PathBuf, String>>,
}

impl SaveForm {
    /// Suggests a name that no file in the working directory has.
    pub fn open(&mut self) {
        self.path = output::find_unused_name("counters", "log");
        (self.needs_focus, self.outcome) = (true, None);
    }

    /// Returns whether the user asked to save.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let label = ui.label("Save every metric as a log");
        let field = ui.add(TextEdit::singleline(&mut self.path).desired_width(240.0)).labelled_by(label.id);
        // Widgets cannot take the focus during the sizing pass.
        if !ui.is_sizing_pass() && std::mem::take(&mut self.needs_focus) {
            field.request_focus();
        }
        // Enter never overwrites a file; only a click on the relabelled button does.
        let exists = Path::new(&self.path).exists();
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !exists;
        let is_confirmed = ui.button(if exists { "Replace the file" } else { "Save" }).clicked() || is_entered;
        if is_confirmed {
            ui.close();
        }
        is_confirmed
    }

    pub fn start_save(&mut self, ctx: &egui::Context, source: &PaneSource) {
        let path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone().into());
        // An earlier save, which may be of the same file, ends first.
        self.pending_save = None;
        match output::prepare_file(&path, source.addresses()) {
            Ok(file) => {
                self.pending_save =
                    Some((path, PendingWrite::start(ctx, Priority::Normal, source.create_save_task(file))));
            }
            Err(error) => self.outcome = Some(Err(error.to_string())),
        }
    }

    pub fn show_outcome(&mut self, ui: &mut Ui) {
        if let Some(result) = self.pending_save.as_ref().and_then(|(_, write)| write.poll())
            && let Some((path, _)) = self.pending_save.take()
        {
            self.outcome = Some(result.map(|()| path).map_err(|error| error.to_string()));
        }
        let text = match &self.outcome {
            _ if self.pending_save.is_some() => RichText::new("Saving…").weak(),
            None => return,
            Some(Ok(path)) => RichText::new(format!("Saved {}", path.display())).weak(),
            Some(Err(error)) => RichText::new(error).color(ui.visuals().error_fg_color),
        };
        ui.add(Label::new(text.small()).wrap());
    }
}
