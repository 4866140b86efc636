//! The bar above the graph: breadcrumbs, and the controls of the selection.

use costgraph_core::{analysis::shorten_name, elide_middle, stacks::Selection};
use egui::{Align, Button, Frame, Layout, Margin, Panel, Popup, Response, RichText, Role, TextStyle, Ui, WidgetInfo};

use super::{
    DrillPanel,
    context::DrillContext,
    selection_editor::{GROUPS, SelectionEditor, show_metric_choices},
};
use crate::{
    text::sanitize,
    window::{
        command::Command,
        pane::flame::FlamePosition,
        widgets::{
            controls,
            icons::{Icon, IconButton},
            theme,
        },
    },
};

const FLAME_ICON: Icon = Icon(&[&[6, 0, 10, 6, 10, 9, 8, 12, 4, 12, 2, 9, 2, 6, 4, 4, 5, 6, 6, 0]]);
const CALLS_ICON: Icon = Icon(&[&[0, 1, 7, 1], &[2, 1, 2, 11, 4, 11], &[2, 6, 4, 6], &[6, 6, 12, 6], &[6, 11, 12, 11]]);
const MY_CODE_ICON: Icon = Icon(&[&[4, 2, 0, 6, 4, 10], &[8, 2, 12, 6, 8, 10]]);
const OPTIONS_ICON: Icon = Icon(&[&[0, 3, 12, 3], &[3, 1, 3, 5], &[0, 9, 12, 9], &[9, 7, 9, 11]]);

/// In a narrower bar the buttons show only their icons, and the combo boxes move into the menu.
const MIN_WIDTH_FOR_CAPTIONS: f32 = 720.0;
const MAX_BREADCRUMB_CHARS: usize = 36;

impl DrillPanel {
    /// Returns the command that was clicked.
    pub(super) fn show_bar(&mut self, ui: &mut Ui, context: &mut DrillContext<'_>) -> Option<Command> {
        self.editor.update_choices(ui.ctx(), context);
        let frame = Frame::new().inner_margin(Margin { left: 6, right: 4, top: 0, bottom: 0 });
        let panel = Panel::top(ui.scope_id().with("drill"))
            .frame(frame)
            .resizable(false)
            .exact_size(theme::CONTROL_HEIGHT + 6.0);
        let fill = |ui: &mut Ui| {
            let is_wide = ui.available_width() >= MIN_WIDTH_FOR_CAPTIONS;
            let caption = |text| if is_wide { text } else { "" };
            ui.spacing_mut().item_spacing.x = 3.0;
            let menu = ui.add(IconButton::new(OPTIONS_ICON, "Libraries, entry and more"));
            let menu = Popup::menu(&menu).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            menu.show(|ui| self.editor.show_menu(ui, context, !is_wide));
            let calls = Command::Calls
                .show_button_with(ui, CALLS_ICON, |button| button.caption(caption("Calls")).selected(self.is_shown));
            let hot_path =
                Command::HotPath.show_button_with(ui, FLAME_ICON, |button| button.caption(caption("Hot path")));
            if context.stacks.has_full_stacks() {
                let button = IconButton::new(MY_CODE_ICON, "Only my code").caption(caption("My code"));
                context.selection.my_code ^= ui.add(button.selected(context.selection.my_code)).clicked();
            }
            if is_wide {
                controls::add_separator(ui);
                show_combo_boxes(ui, context, &mut self.editor);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.shrink_clip_rect(ui.max_rect());
                let hint = match context.flame_position {
                    FlamePosition::InsteadOfGraph => "Click a frame to zoom, or right-click for its callers",
                    FlamePosition::UnderGraph => "Ctrl+drag to select a range for the flame graph",
                    FlamePosition::Hidden => "Double-click a band to open it",
                };
                if show_breadcrumbs(ui, context.selection, context.stacks.has_full_stacks(), hint) {
                    self.selected_function = None;
                }
            });
            calls.or(hot_path)
        };
        panel.show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Center), fill).inner).inner
    }
}

/// Shows the combo boxes for the grouping and the metric.
fn show_combo_boxes(ui: &mut Ui, context: &mut DrillContext<'_>, editor: &mut SelectionEditor) {
    let DrillContext { stacks, selection, .. } = context;
    let label_grouping = selection.group_label.as_ref().map(|key| format!("By {}", sanitize(key)));
    let grouping = match GROUPS.iter().find(|(group, _)| Some(*group) == selection.group) {
        _ if let Some(name) = &label_grouping => name,
        Some((_, name)) => *name,
        None if selection.group.is_some() => "By module",
        None if selection.split.is_empty() && !stacks.are_rows_centres(selection) => "As recorded",
        None => GROUPS[0].1,
    };
    let metric = selection.metric.clone().unwrap_or_else(|| stacks.default_metric().name.clone());
    let has_metrics = stacks.metrics().len() > 1;
    let set_label = |list: Response, label: &str, value: &str| {
        let current_text_value = Some(value.to_string());
        list.widget_info(|| WidgetInfo {
            current_text_value: current_text_value.clone(),
            ..WidgetInfo::labeled(Role::ComboBox, true, label)
        });
        list.on_hover_text(label);
    };
    let list = controls::create_combo_box("group").width(104.0).selected_text(grouping);
    set_label(list.show_ui(ui, |ui| editor.show_group_choices(ui, context)).response, "Grouping", grouping);
    if has_metrics {
        let list =
            controls::create_combo_box("metric").width(120.0).height(400.0).truncate().selected_text(sanitize(&metric));
        set_label(list.show_ui(ui, |ui| show_metric_choices(ui, context)).response, "Metric", &metric);
    }
}

/// Shows a button for the root, the entry and each function of the split. Those that do not fit go into
/// a menu. Returns whether one was clicked.
fn show_breadcrumbs(ui: &mut Ui, selection: &mut Selection, is_exact: bool, hint: &str) -> bool {
    const ESTIMATE_LABEL: &str = "estimated";
    let entry = selection.entry.iter().filter(|&entry| selection.split.first() != Some(entry));
    let names: Vec<_> = entry.chain(&selection.split).map(|name| sanitize(name)).collect();
    let is_estimate = !is_exact && !names.is_empty();
    let font = TextStyle::Button.resolve(ui.style());
    let mut remaining_width = ui.available_width() - if is_estimate { 160.0 } else { 90.0 };
    let fitting = names.iter().rev().take_while(|name| {
        remaining_width -= 32.0
            + ui.fonts_mut(|fonts| {
                shorten_function_name(name).chars().map(|char| fonts.glyph_width(&font, char)).sum::<f32>()
            });
        remaining_width >= 0.0
    });
    let hidden_count = names.len().saturating_sub(fitting.count().max(1));

    ui.spacing_mut().item_spacing.x = 0.0;
    let add_breadcrumb = |ui: &mut Ui, text: &str, is_last: bool| {
        let text_color = if is_last { ui.visuals().text_color() } else { ui.visuals().hyperlink_color };
        ui.add(Button::new(RichText::new(text).color(text_color)).frame_when_inactive(false))
    };
    let mut kept_count = add_breadcrumb(ui, "All", names.is_empty()).clicked().then_some(0);
    selection.labels.retain(|label| {
        let chip = Button::selectable(true, RichText::new(sanitize(label)).small()).right_text("×").corner_radius(11);
        !ui.add(chip).on_hover_text("Remove this label filter").clicked()
    });
    if names.is_empty() && selection.labels.is_empty() {
        ui.add(egui::Label::new(RichText::new(hint).small().weak()).truncate());
    }
    if hidden_count > 0 {
        ui.weak("›");
        Popup::menu(&add_breadcrumb(ui, "…", false)).show(|ui| {
            egui::ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
                let clicked =
                    (1..=hidden_count).filter(|&count| ui.button(shorten_function_name(&names[count - 1])).clicked());
                kept_count = clicked.last().or(kept_count);
            });
        });
    }
    for (count, name) in (1..).zip(&names).skip(hidden_count) {
        ui.weak("›");
        if add_breadcrumb(ui, &shorten_function_name(name), count == names.len()).on_hover_text(name).clicked() {
            kept_count = Some(count);
        }
    }
    if is_estimate {
        let text = RichText::new(ESTIMATE_LABEL).small().color(ui.visuals().warn_fg_color);
        ui.label(text).on_hover_text("This format holds only caller-callee pairs, so deeper costs are estimates");
    }
    let Some(kept_count) = kept_count else { return false };
    selection.split.truncate((kept_count + selection.split.len()).saturating_sub(names.len()));
    selection.entry.take_if(|_| kept_count == 0);
    true
}

/// The short form of `name`, elided in the middle if that is still long.
fn shorten_function_name(name: &str) -> String {
    let name = shorten_name(name);
    elide_middle(&name, f32::INFINITY, MAX_BREADCRUMB_CHARS, |_| 0.0).map(|text| text.to_string()).unwrap_or_default()
}
