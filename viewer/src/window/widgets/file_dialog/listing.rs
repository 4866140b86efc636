//! A selectable list of the entries of a directory.

use std::{
    cell::OnceCell,
    collections::BTreeSet,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
};

use costgraph_core::Unit;
use egui::{Button, Modifiers, RichText, ScrollArea, Ui, vec2};

use crate::window::widgets::{icons::Icon, theme};

struct Entry {
    name: OsString,
    is_directory: bool,
    /// Read lazily, only for visible rows.
    size: OnceCell<String>,
}

/// A user action in the list.
pub enum ListingEvent {
    Select,
    /// A double-click on this file or directory.
    Activate(PathBuf),
}

pub struct DirectoryListing {
    pub directory: PathBuf,
    entries: Vec<Entry>,
    selected: BTreeSet<usize>,
    /// The row at which a Shift+click range starts.
    anchor: usize,
}

impl DirectoryListing {
    /// Creates a listing with no entries.
    pub fn empty(directory: &Path) -> Self {
        Self { directory: directory.into(), entries: Vec::new(), selected: BTreeSet::new(), anchor: 0 }
    }

    /// Reads `directory`. Subdirectories come first, and hidden files are omitted.
    pub fn read(directory: &Path) -> io::Result<Self> {
        let directory = directory.canonicalize()?;
        let shown =
            fs::read_dir(&directory)?.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut entries: Vec<_> = shown
            .map(|entry| {
                let is_directory =
                    entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
                Entry { name: entry.file_name(), is_directory, size: OnceCell::new() }
            })
            .collect();
        entries.sort_by_cached_key(|entry| (!entry.is_directory, entry.name.to_ascii_lowercase()));
        Ok(Self { entries, ..Self::empty(&directory) })
    }

    /// The selected entries, in list order.
    pub fn selected_paths(&self) -> Vec<PathBuf> {
        self.selected.iter().map(|&row| self.directory.join(&self.entries[row].name)).collect()
    }

    pub fn clear_selection(&mut self) {
        self.selected.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, allows_multiple: bool) -> Option<ListingEvent> {
        let mut event = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding.x = 4.0;
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let area = ScrollArea::vertical().id_salt(&self.directory).auto_shrink(false);
        area.show_rows(ui, theme::CONTROL_HEIGHT, self.entries.len(), |ui, rows| {
            for row in rows {
                let response = self.show_row(ui, row);
                let modifiers = if allows_multiple { ui.input(|input| input.modifiers) } else { Modifiers::NONE };
                // egui reports two quick clicks on adjacent rows as a double-click, so also check the row.
                if response.double_clicked() && modifiers.is_none() && self.anchor == row {
                    event = Some(ListingEvent::Activate(self.directory.join(&self.entries[row].name)));
                } else if response.clicked() {
                    self.update_selection(row, modifiers);
                    event = Some(ListingEvent::Select);
                }
            }
        });
        event
    }

    fn show_row(&self, ui: &mut Ui, row: usize) -> egui::Response {
        let Entry { name, is_directory, size } = &self.entries[row];
        let size = size.get_or_init(|| {
            let file = fs::metadata(self.directory.join(name)).ok().filter(fs::Metadata::is_file);
            file.map_or(String::new(), |file| Unit::Bytes.display(file.len() as f64).to_string())
        });
        let icon_space = egui::Atom::custom(egui::IdSalt::new("icon"), vec2(18.0, 12.0));
        let button =
            Button::selectable(self.selected.contains(&row), (icon_space, name.to_string_lossy().into_owned()));
        let response = ui.add(
            button
                .right_text(RichText::new(size).weak())
                .truncate()
                .min_size(vec2(ui.available_width(), theme::CONTROL_HEIGHT)),
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name.to_string_lossy()));
        let (icon, color) = if *is_directory {
            (Icon::DIRECTORY, ui.visuals().hyperlink_color)
        } else {
            (Icon::FILE, ui.visuals().weak_text_color())
        };
        icon.paint(ui, response.rect.left_center() + vec2(13.0, 0.0), color);
        response
    }

    fn update_selection(&mut self, row: usize, modifiers: Modifiers) {
        if !modifiers.command {
            self.selected.clear();
        }
        if modifiers.shift {
            return self.selected.extend(self.anchor.min(row)..=self.anchor.max(row));
        }
        self.anchor = row;
        if !self.selected.remove(&row) {
            self.selected.insert(row);
        }
    }
}
