//! The bar above a graph: its name, its status and its buttons.

use costgraph_core::{Action, Input, Mode, Unit, live::Status};
use costgraph_render::EguiGraph;
use egui::{Align, Button, CursorIcon, Id, Label, Layout, Popup, Rect, RichText, Sense, Ui, UiBuilder, vec2};

use super::{
    centre_list::CentreListPanel,
    flame::{FlamePlot, FlamePosition},
    menu,
    placement::{PaneDragPayload, PanePlacement},
    plot::Activity,
    snapshot::PaneSnapshot,
    source::PaneSource,
};
use crate::{
    text::sanitize,
    window::{
        command::{Command, action_label, action_shortcut},
        widgets::{
            controls,
            icons::{Icon, IconButton},
            outdated_mark, theme,
        },
    },
};

pub const HEIGHT: f32 = theme::CONTROL_HEIGHT + 6.0;

/// The header widths at which each group of buttons appears. The menu always has all actions.
const MIN_WIDTH_FOR_MODE_BUTTONS: f32 = 340.0;
const MIN_WIDTH_FOR_VIEW_BUTTONS: f32 = 480.0;
const MIN_WIDTH_FOR_MOVE_BUTTONS: f32 = 600.0;
/// A status label is omitted if less than this width is available.
const MIN_STATUS_WIDTH: f32 = 30.0;

pub struct Header<'a> {
    pub id: Id,
    pub source: &'a PaneSource,
    pub snapshot: &'a PaneSnapshot,
    pub activity: Option<Activity>,
    /// Whether `snapshot` is that of an earlier selection.
    pub is_outdated: bool,
    pub placement: PanePlacement,
    pub has_list: bool,
    pub flame_position: FlamePosition,
}

impl Header<'_> {
    /// Fills `ui`. Returns a command for the window.
    pub fn show(&self, ui: &mut Ui, graph: &mut EguiGraph) -> Option<Command> {
        let (rect, theme) = (ui.max_rect(), theme::current_theme(ui.ctx()));
        let accent = theme::to_egui_color(theme.accent);
        ui.painter().rect_filled(
            rect,
            0,
            theme::tint_background(&theme, if self.placement.is_active { 0.12 } else { 0.04 }),
        );
        if self.placement.is_active {
            ui.painter().rect_filled(Rect::from_min_size(rect.min, vec2(3.0, rect.height())), 0, accent);
        }
        if let Status::Loading(Some(fraction)) = self.snapshot.status {
            let progress_bar =
                Rect::from_min_size(rect.left_bottom() - vec2(0.0, 2.0), vec2(fraction * rect.width(), 2.0));
            ui.painter().rect_filled(progress_bar, 0, accent);
        }
        let handle = ui.interact(rect, ui.scope_id().with("handle"), Sense::CLICK | Sense::DRAG);
        handle.dnd_set_drag_payload(PaneDragPayload(self.id));
        let mut command = handle.double_clicked().then_some(Command::Maximise);
        if !self.placement.is_alone {
            handle.on_hover_cursor(CursorIcon::Grab);
        }

        let row = UiBuilder::new().max_rect(rect.shrink2(vec2(4.0, 0.0))).layout(Layout::right_to_left(Align::Center));
        let ui = &mut ui.new_child(row);
        ui.spacing_mut().item_spacing.x = 1.0;
        command = self.show_layout_buttons(ui, rect.width()).or(command);
        let button = ui.add(IconButton::new(Icon::MENU, "More"));
        let menu_response =
            Popup::menu(&button).show(|ui| menu::show(ui, graph, self.placement, self.source.can_reopen()));
        command = menu_response.and_then(|menu_response| menu_response.inner).or(command);
        if !self.snapshot.profile.is_empty() {
            command = Command::CentreList
                .show_button_with(ui, CentreListPanel::ICON, |button| button.selected(self.has_list))
                .or(command);
            let has_flame = self.flame_position != FlamePosition::Hidden;
            if self.snapshot.document.stacks.is_some() || has_flame {
                command = Command::FlameGraph
                    .show_button_with(ui, FlamePlot::ICON, |button| button.selected(has_flame))
                    .or(command);
            }
            if self.flame_position != FlamePosition::InsteadOfGraph {
                show_view_buttons(ui, graph, rect.width(), self.activity);
            }
            show_selected_range(ui, graph, &self.snapshot.profile.meta.x_unit);
        }
        if self.snapshot.is_loading() && ui.button("Cancel").clicked() {
            command = Some(Command::StopReading);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.show_name_and_status(ui));
        command
    }

    /// Adds the buttons from right to left.
    fn show_layout_buttons(&self, ui: &mut Ui, width: f32) -> Option<Command> {
        let PanePlacement { is_maximised, is_alone, can_move: [left, right, ..], .. } = self.placement;
        let mut command = Command::CloseGraph.show_button(ui, Icon::CLOSE);
        if !is_alone {
            command = Command::Maximise
                .show_button(ui, if is_maximised { Icon::RESTORE } else { Icon::MAXIMISE })
                .or(command);
        }
        if !is_alone && !is_maximised && width >= MIN_WIDTH_FOR_MOVE_BUTTONS {
            for (move_command, icon, is_enabled) in
                [(Command::MoveRight, Icon::RIGHT, right), (Command::MoveLeft, Icon::LEFT, left)]
            {
                command = ui.add_enabled_ui(is_enabled, |ui| move_command.show_button(ui, icon)).inner.or(command);
            }
        }
        command
    }

    fn show_name_and_status(&self, ui: &mut Ui) {
        let PaneSnapshot { document, status, profile, warnings, .. } = self.snapshot;
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.add_space(8.0);
        let name = ui.add(Label::new(&self.source.name).truncate().show_tooltip_when_elided(false));
        if let Some(address) = self.source.address() {
            name.on_hover_text(address.full_name());
        }
        let visuals = ui.visuals();
        let (normal, warning, error) = (visuals.weak_text_color(), visuals.warn_fg_color, visuals.error_fg_color);
        let accent = visuals.hyperlink_color;
        let mut add_status = |text: String, color| {
            let label = Label::new(RichText::new(text).small().color(color)).truncate();
            (ui.available_width() > MIN_STATUS_WIDTH).then(|| ui.add(label))
        };
        if self.is_outdated {
            add_status(outdated_mark::LABEL.into(), accent);
        }
        if let Some(first) = warnings.first() {
            let other_count = warnings.len() - 1;
            let label = add_status(
                if other_count == 0 { format!("⚠ {first}") } else { format!("⚠ {} warnings", other_count + 1) },
                warning,
            );
            label.filter(|_| other_count > 0).map(|label| label.on_hover_text(warnings.join("\n")));
        }
        match status {
            Status::Loading(_) => add_status(status.to_string(), normal),
            // The body of the pane shows the status.
            _ if profile.is_empty() => None,
            Status::Following => {
                let (totals, unit) = (profile.totals(profile.indices()), &profile.meta.y_unit);
                let activity = self.activity.map_or(String::new(), |activity| format!("{}, ", activity.name()));
                let summary = if profile.len() == 1 { "sample, total" } else { "samples, peak" };
                let total = sanitize(&unit.display_with_name(totals.max_total).to_string());
                let mut text = format!("{activity}{} {summary} {total}", profile.len());
                if totals.min_total < 0.0 {
                    text += &format!(" and −{}", unit.display(-totals.min_total));
                }
                add_status(text, normal)
            }
            Status::Failed(failure) => add_status(format!("{}; showing the samples before it", failure.error), error),
            _ => add_status(status.to_string(), if status.is_warning_or_error() { warning } else { normal }),
        };
        if !document.notes.is_empty() {
            // A truncated label shows its whole text in a tooltip.
            add_status(format!("ℹ {}", sanitize(&document.notes.join("; "))), normal);
        }
    }
}

/// Shows the length of the selected range, if there is one. A click clears the selection.
fn show_selected_range(ui: &mut Ui, graph: &mut EguiGraph, x_unit: &Unit) {
    let Some(range) = graph.controller.view.selection else { return };
    let unit = if *x_unit == Unit::UnixTime { &Unit::Seconds } else { x_unit };
    let text = RichText::new(sanitize(&format!("{} selected", unit.display(range.to - range.from)))).small();
    let button = Button::selectable(true, text).right_text("×").truncate().corner_radius(11);
    if ui.add(button).on_hover_text("The tables describe this range. Click or press Escape to clear it.").clicked() {
        graph.send(ui.ctx(), Input::Action(Action::Cancel));
    }
}

/// Adds the buttons from right to left.
fn show_view_buttons(ui: &mut Ui, graph: &mut EguiGraph, width: f32, activity: Option<Activity>) {
    let add_action_button = |ui: &mut Ui, graph: &mut EguiGraph, action, icon| {
        if ui.add(IconButton::new(icon, action_label(action)).key(&action_shortcut(action))).clicked() {
            graph.send(ui.ctx(), Input::Action(action));
        }
    };
    if width >= MIN_WIDTH_FOR_VIEW_BUTTONS {
        controls::add_separator(ui);
        add_action_button(ui, graph, Action::Reset, Icon::RESET);
        if let Some(activity) = activity {
            let icon = if activity == Activity::Paused { Icon::PLAY } else { Icon::PAUSE };
            add_action_button(ui, graph, Action::TogglePause, icon);
        }
    }
    if width >= MIN_WIDTH_FOR_MODE_BUTTONS {
        controls::add_separator(ui);
        for (mode, name, key) in menu::MODES.into_iter().rev() {
            let icon = match mode {
                Mode::Stacked => Icon::STACKED,
                Mode::Lines => Icon::LINES,
                Mode::Percent => Icon::PERCENT,
            };
            let is_selected = graph.controller.view.mode == mode;
            if ui.add(IconButton::new(icon, name).key(key).selected(is_selected)).clicked() {
                menu::set_mode(ui.ctx(), graph, mode);
            }
        }
    }
    ui.add_space(6.0);
}
