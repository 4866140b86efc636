//! The bar at the top of the window.

use egui::{Align, Frame, Layout, Margin, Panel, Ui};

use super::Viewer;
use crate::window::{
    command::Command,
    panels::{compare::ComparePanel, export::Exporter},
    widgets::{controls, icons::Icon, theme},
};

const RUNS_ICON: Icon = Icon(&[&[0, 12, 12, 12], &[2, 12, 2, 8], &[5, 12, 5, 7], &[8, 12, 8, 3], &[11, 12, 11, 1]]);

impl Viewer {
    /// Shows the toolbar. Returns the command that was clicked.
    pub(super) fn show_toolbar(&self, ui: &mut Ui) -> Option<Command> {
        /// In a narrower window the buttons show only their icons.
        const MIN_WIDTH_FOR_CAPTIONS: f32 = 820.0;
        let frame =
            Frame::new().fill(theme::bar_color(&theme::current_theme(ui.ctx()))).inner_margin(Margin::symmetric(6, 0));
        let mut clicked = None;
        Panel::top("toolbar").frame(frame).resizable(false).exact_size(theme::CONTROL_HEIGHT + 12.0).show(ui, |ui| {
            let is_wide = ui.available_width() >= MIN_WIDTH_FOR_CAPTIONS;
            let mut add_button =
                |ui: &mut Ui, command: Command, icon, caption: &'static str, selected: Option<bool>| {
                    let pressed = command.show_button_with(ui, icon, |button| {
                        let button = if is_wide { button.caption(caption) } else { button };
                        selected.map_or(button, |selected| button.selected(selected))
                    });
                    clicked = pressed.or(clicked);
                };
            ui.horizontal_centered(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                add_button(ui, Command::Open, Icon::DIRECTORY, "Open", None);
                add_button(ui, Command::Save, Icon::SAVE, "Save board", None);
                if self.board.path().is_some() {
                    add_button(ui, Command::SaveAs, Icon::SAVE_AS, "Save as", None);
                }
                add_button(ui, Command::Export, Exporter::ICON, "Export", None);
                controls::add_separator(ui);
                add_button(ui, Command::NewColumn, Icon::COLUMN, "New column", None);
                add_button(ui, Command::LinkTime, Icon::LINK_TIME, "Link time", Some(self.time_link.is_some()));
                add_button(ui, Command::LinkScale, Icon::LINK_SCALE, "Link scale", Some(self.scale_link.is_some()));
                controls::add_separator(ui);
                add_button(ui, Command::Compare, ComparePanel::ICON, "Compare", Some(self.compare.is_shown));
                add_button(ui, Command::Runs, RUNS_ICON, "Runs", Some(self.is_runs_panel_shown));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    add_button(ui, Command::Help, Icon::HELP, "", Some(self.is_help_shown));
                    add_button(ui, Command::Theme, Icon::THEME, "", None);
                    add_button(ui, Command::Counters, Icon::COUNTERS, "", Some(self.frame_stats.is_shown));
                });
            });
        });
        clicked
    }
}
