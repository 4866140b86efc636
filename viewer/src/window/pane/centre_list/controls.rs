//! The controls above the centre list: search, grouping and the active filters.

use costgraph_core::{
    Visibility,
    stacks::{Group, Selection},
};
use egui::{Button, Frame, Margin, Popup, RichText, Ui, vec2};

use super::{CentreListPanel, ListContext};
use crate::{
    board::ListColumn,
    text::sanitize,
    window::{
        command::Command,
        widgets::{
            controls,
            icons::{Icon, IconButton},
        },
    },
};

const MODULES_ICON: Icon = Icon(&[&[0, 1, 5, 1, 6, 3, 12, 3, 12, 11, 0, 11, 0, 1]]);
const FILTER_ICON: Icon = Icon(&[&[0, 1, 12, 1, 8, 6, 8, 11, 4, 9, 4, 6, 0, 1]]);
/// In a narrower list the buttons show only their icons.
const MIN_WIDTH_FOR_CAPTIONS: f32 = 380.0;

impl CentreListPanel {
    pub(super) fn show_controls(&mut self, ui: &mut Ui, ListContext { graph, selection, .. }: &mut ListContext<'_>) {
        Frame::new().inner_margin(Margin { left: 8, right: 6, top: 6, bottom: 3 }).show(ui, |ui| {
            let width = ui.available_width();
            ui.spacing_mut().item_spacing = vec2(3.0, 4.0);
            controls::add_row(ui, |ui| {
                let menu = ui.add(IconButton::new(FILTER_ICON, "Sort and filter"));
                Popup::menu(&menu).show(|ui| self.show_menu(ui, selection));
                let is_grouped = selection.group == Some(Group::Module);
                let caption = if width >= MIN_WIDTH_FOR_CAPTIONS { "Modules" } else { "" };
                if ui
                    .add(IconButton::new(MODULES_ICON, "Group by module").caption(caption).selected(is_grouped))
                    .clicked()
                {
                    selection.group = (!is_grouped).then_some(Group::Module);
                    // The visibility may name centres that no longer exist, and a solo on one would hide
                    // everything.
                    graph.controller.view.visibility = Visibility::default();
                }
                if self.search.show(ui, Command::FindCentre.name()) {
                    self.table.scroll_to_row(0);
                }
            });
            show_active_filters(ui, selection, &mut graph.controller.view.visibility);
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, selection: &mut Selection) {
        ui.set_min_width(190.0);
        ui.spacing_mut().item_spacing.y = 1.0;
        for column in ListColumn::ALL.into_iter().filter(|&column| column != ListColumn::Trend) {
            let key =
                if column == ListColumn::Leak { Command::FindLeaks.format_shortcut(ui.ctx()) } else { String::new() };
            let name =
                format!("Sort by {}", if column == ListColumn::Name { "name" } else { column.title() }.to_lowercase());
            if ui.add(Button::selectable(column == self.settings.sort, name).shortcut_text(key)).clicked() {
                self.sort(column, false);
            }
        }
        ui.separator();
        for (name, patterns) in
            [("Keep only the matches", &mut selection.only), ("Leave out the matches", &mut selection.hide)]
        {
            let button = ui.add_enabled(!self.search.is_empty(), Button::new(name));
            if button.on_disabled_hover_text("Search for something first").clicked() {
                patterns.extend(self.search.take());
            }
        }
    }
}

/// Shows a button for each active filter. Clicking it removes the filter.
fn show_active_filters(ui: &mut Ui, selection: &mut Selection, visibility: &mut Visibility) {
    if selection.only.is_empty() && selection.hide.is_empty() && visibility.shows_all() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        let mut show_filter_chip = |text: String| {
            let button = Button::new(RichText::new(sanitize(&text)).small()).right_text(RichText::new("×").weak());
            ui.add(button.truncate().corner_radius(11)).on_hover_text("Undo this").clicked()
        };
        for (verb, patterns) in [("Only", &mut selection.only), ("Without", &mut selection.hide)] {
            patterns.retain(|pattern| !show_filter_chip(format!("{verb} {}", pattern.trim_start_matches("(?i)"))));
        }
        visibility.solo.take_if(|name| show_filter_chip(format!("{name} alone")));
        if !visibility.hidden.is_empty() && show_filter_chip(format!("{} hidden", visibility.hidden.len())) {
            visibility.hidden.clear();
        }
    });
}
