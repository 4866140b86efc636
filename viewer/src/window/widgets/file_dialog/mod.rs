//! The dialog for opening sources and for saving files.
//!
//! It is drawn inside the window, because native dialogs do not accept a `tcp://` address, and on Linux
//! they need a desktop portal that servers and containers lack.

mod listing;

use std::path::{Path, PathBuf};

use costgraph_core::live::Address;
use egui::{Align, Button, Frame, Id, Key, Label, Layout, Modal, RichText, TextEdit, Ui, vec2};

use super::icons::{Icon, IconButton};
use listing::{DirectoryListing, ListingEvent};

/// The outcome of the dialog.
pub enum DialogResult {
    Open(Vec<Address>),
    Save(PathBuf),
    Cancel,
}

pub struct FileDialog {
    is_saving: bool,
    listing: DirectoryListing,
    typed_text: String,
    error_message: Option<String>,
    /// The existing file that the user has been warned about. Confirming again overwrites it.
    overwrite_target: Option<PathBuf>,
    needs_focus: bool,
}

impl FileDialog {
    /// Creates a dialog that selects sources, starting in `directory`.
    pub fn open(directory: &Path) -> Self {
        let listing = DirectoryListing::empty(directory);
        let mut dialog = Self {
            is_saving: false,
            listing,
            typed_text: String::new(),
            error_message: None,
            overwrite_target: None,
            needs_focus: true,
        };
        dialog.change_directory(directory);
        dialog
    }

    /// Creates a dialog that selects an output file, with `path` as the suggestion.
    pub fn save(path: &Path) -> Self {
        let typed_text = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { is_saving: true, typed_text, ..Self::open(path.parent().unwrap_or(path)) }
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Option<DialogResult> {
        self.show_with(ctx, if self.is_saving { "Save the board" } else { "Open profiles or a board" }, |_, _| false)
    }

    /// Shows the dialog with a custom `heading` and extra controls, which may edit the file name. If
    /// `add_controls` returns true, the focus returns to the name field.
    pub fn show_with(
        &mut self,
        ctx: &egui::Context,
        heading: &str,
        add_controls: impl FnOnce(&mut Ui, &mut String) -> bool,
    ) -> Option<DialogResult> {
        let size = vec2(560.0, 300.0).min(ctx.content_rect().size() - vec2(60.0, 280.0)).max(vec2(200.0, 60.0));
        let modal = Modal::new(Id::unique("dialog")).frame(Frame::window(&ctx.global_style())).show(ctx, |ui| {
            ui.set_width(size.x);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(heading);
            ui.horizontal(|ui| {
                if ui.add(IconButton::new(Icon::UP, "Parent directory")).clicked() {
                    self.change_directory(&self.listing.directory.join(".."));
                }
                ui.add(Label::new(RichText::new(self.listing.directory.to_string_lossy()).weak()).truncate());
            });
            let entered = self.show_listing(ui, size.y);
            if add_controls(ui, &mut self.typed_text) {
                self.listing.clear_selection();
                (self.error_message, self.overwrite_target, self.needs_focus) = (None, None, true);
            }
            self.show_footer(ui).or(entered)
        });
        if modal.should_close() { Some(DialogResult::Cancel) } else { modal.inner }
    }

    fn show_listing(&mut self, ui: &mut Ui, height: f32) -> Option<DialogResult> {
        let frame = Frame::canvas(ui.style()).corner_radius(4).inner_margin(3);
        let list = frame.show(ui, |ui| {
            ui.set_height(height);
            self.listing.show(ui, !self.is_saving)
        });
        match list.inner? {
            ListingEvent::Activate(path) => return self.accept(vec![Address::File(path)]),
            ListingEvent::Select if !self.is_saving => self.typed_text.clear(),
            ListingEvent::Select => {
                if let Some(name) = self
                    .listing
                    .selected_paths()
                    .first()
                    .filter(|path| !path.is_dir())
                    .and_then(|path| path.file_name())
                {
                    self.typed_text = name.to_string_lossy().into();
                }
            }
        }
        (self.error_message, self.overwrite_target, self.needs_focus) = (None, None, true);
        None
    }

    fn show_footer(&mut self, ui: &mut Ui) -> Option<DialogResult> {
        let hint = if self.is_saving { "A file name" } else { "Or type a path, tcp://HOST:PORT or udp://ADDR:PORT" };
        let field = TextEdit::singleline(&mut self.typed_text)
            .hint_text(hint)
            .desired_width(f32::INFINITY)
            .margin(vec2(8.0, 5.0));
        let field = ui.add(field).accessible_name("Name");
        if field.changed() {
            self.listing.clear_selection();
            (self.error_message, self.overwrite_target) = (None, None);
        }
        let mut is_confirmed = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        // Widgets cannot take the focus during the sizing pass.
        if !ui.is_sizing_pass() && std::mem::take(&mut self.needs_focus) {
            field.request_focus();
        }
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let verb = match self.overwrite_target {
                    Some(_) => "Replace",
                    None if self.is_saving => "Save",
                    None => "Open",
                };
                let size = vec2(80.0, 26.0);
                is_confirmed |= ui.add(Button::new(verb).fill(ui.visuals().selection.bg_fill).min_size(size)).clicked();
                is_cancelled = ui.add(Button::new("Cancel").min_size(size)).clicked();
                let message = match &self.error_message {
                    Some(error_message) => RichText::new(error_message).color(ui.visuals().error_fg_color),
                    None => RichText::new(if self.is_saving { "" } else { "Ctrl or Shift chooses several" }).weak(),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(message).truncate()));
            });
        });
        if is_cancelled { Some(DialogResult::Cancel) } else { is_confirmed.then(|| self.confirm()).flatten() }
    }

    fn confirm(&mut self) -> Option<DialogResult> {
        self.needs_focus = true;
        let (selected, typed_text) = (self.listing.selected_paths(), self.typed_text.trim());
        if !selected.is_empty() || typed_text.is_empty() {
            return self.accept(selected.into_iter().map(Address::File).collect());
        }
        match Address::parse(typed_text) {
            Ok(Address::File(path)) => {
                let home = path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
                let path = home.unwrap_or_else(|| self.listing.directory.join(path));
                if path.is_dir() {
                    self.typed_text.clear();
                }
                self.accept(vec![Address::File(path)])
            }
            Ok(address) => self.accept(vec![address]),
            Err(error) => self.set_error(error.to_string()),
        }
    }

    fn accept(&mut self, mut addresses: Vec<Address>) -> Option<DialogResult> {
        match &addresses[..] {
            [Address::File(directory)] if directory.is_dir() => {
                self.change_directory(directory);
                None
            }
            [Address::File(path)] if self.is_saving => {
                if path.exists() && self.overwrite_target.replace(path.clone()).as_ref() != Some(path) {
                    return self.set_error("A file with that name already exists".into());
                }
                Some(DialogResult::Save(path.clone()))
            }
            _ if self.is_saving => self.set_error("Type a file name".into()),
            [Address::File(path)] if !path.exists() => self.set_error(format!("{} does not exist", path.display())),
            _ => {
                addresses.retain(|address| !address.path().is_some_and(Path::is_dir));
                if addresses.is_empty() {
                    self.set_error("Choose a file".into())
                } else {
                    Some(DialogResult::Open(addresses))
                }
            }
        }
    }

    /// Shows `error_message`. Returns `None`, because the dialog stays open.
    pub fn set_error(&mut self, error_message: String) -> Option<DialogResult> {
        self.error_message = Some(error_message);
        None
    }

    fn change_directory(&mut self, directory: &Path) {
        (self.error_message, self.overwrite_target, self.needs_focus) = (None, None, true);
        match DirectoryListing::read(directory) {
            Ok(listing) => self.listing = listing,
            Err(error) => self.error_message = Some(format!("{}: {error}", directory.display())),
        }
    }
}
