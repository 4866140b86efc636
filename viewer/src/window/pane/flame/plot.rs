//! A flame graph with its controls, for a pane or for the comparison panel.

use costgraph_core::{
    Button, Style,
    analysis::shorten_name,
    flame::{FlameEvent, FlameFocus, FlameTree},
};
use costgraph_render::{EguiFlameGraph, EguiRenderer};
use egui::{Align, Layout, Popup, Rect, Ui, UiBuilder, vec2};

use crate::{
    board::FlameSettings,
    search_query::SearchQuery,
    text::sanitize,
    window::{
        command::Command,
        widgets::{
            controls::{create_child_ui, split_rect},
            empty_state,
            graph_mark::RetainedImage,
            icons::{Icon, IconButton},
            outdated_mark,
            search::SearchField,
            theme,
        },
    },
};

const BAR_HEIGHT: f32 = theme::CONTROL_HEIGHT + 6.0;
/// The search field takes this share of the bar, within these widths.
const SEARCH_WIDTH_FRACTION: f32 = 0.25;
const SEARCH_WIDTH_RANGE: egui::Rangef = egui::Rangef { min: 90.0, max: 240.0 };

/// A tree, or why there is none.
pub type TreeResult = Result<FlameTree, String>;

/// What the user did with a function.
pub enum FunctionAction {
    /// The frame was clicked, which also zoomed to it.
    Click(String),
    ShowSource(String),
    MakeEntry(String),
}

pub struct FlamePlot {
    pub graph: EguiFlameGraph,
    pub search: SearchField,
    /// Its `zoom`, `zooms_callers` and `search` are stale; the graph and the field have them.
    pub settings: FlameSettings,
    image: RetainedImage,
    /// The function that the context menu is about.
    menu_function: Option<String>,
}

impl FlamePlot {
    pub const ICON: Icon =
        Icon(&[&[0, 0, 12, 0, 12, 4, 0, 4, 0, 0], &[0, 4, 0, 8, 8, 8, 8, 4], &[0, 8, 0, 12, 4, 12, 4, 8]]);

    pub fn new(renderer: &EguiRenderer, style: &Style) -> Self {
        let mut graph = EguiFlameGraph::new(renderer);
        graph.style = Style { title: false, bare: false, ..style.clone() };
        let (search, settings, image) = Default::default();
        Self { graph, search, settings, image, menu_function: None }
    }

    pub fn restore(&mut self, settings: &FlameSettings) {
        let view = &mut self.graph.controller.view;
        view.reset();
        (view.zoom, view.zooms_callers) = (settings.zoom.clone(), settings.zooms_callers);
        self.search.set_text(&settings.search);
        self.settings.clone_from(settings);
    }

    pub fn capture(&self) -> FlameSettings {
        let (view, search) = (&self.graph.controller.view, self.search.text().into());
        FlameSettings { zoom: view.zoom.clone(), zooms_callers: view.zooms_callers, search, ..self.settings.clone() }
    }

    /// What a tree must be built with.
    pub fn get_request(&self) -> (FlameFocus, SearchQuery) {
        (self.settings.focus.clone(), self.search.query())
    }

    /// Must be called in every frame, whether or not the graph is shown.
    pub fn begin_frame(&mut self) {
        self.image.begin_frame();
    }

    pub fn set_focus(&mut self, focus: FlameFocus) {
        self.settings.focus = focus;
        self.graph.controller.view.reset();
    }

    /// Shows the bar at the top of `ui`, and returns the rectangle under it. `add_controls` can add more on its left.
    pub fn show_bar(&mut self, ui: &mut Ui, add_controls: impl FnOnce(&mut Ui, &mut FlameSettings)) -> Rect {
        let (bar, body) = split_rect(ui, ui.max_rect(), ui.max_rect().top() + BAR_HEIGHT);
        let builder = UiBuilder::new().id_salt("flame bar").layout(Layout::right_to_left(Align::Center));
        let ui = &mut create_child_ui(ui, bar.shrink2(vec2(8.0, 0.0)).with_min_y(bar.top() + 3.0), builder);
        let before = self.capture();
        ui.spacing_mut().item_spacing.x = 3.0;
        let search_size = vec2(SEARCH_WIDTH_RANGE.clamp(SEARCH_WIDTH_FRACTION * bar.width()), theme::CONTROL_HEIGHT);
        ui.allocate_ui(search_size, |ui| self.search.show(ui, Command::FindFrames.name()));
        let view = &mut self.graph.controller.view;
        let is_zoomed = !view.zoom.is_empty() || view.window.is_some();
        if is_zoomed && ui.add(IconButton::new(Icon::RESET, "Show all frames").key("Escape")).clicked() {
            view.reset();
            ui.ctx().request_repaint();
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.shrink_clip_rect(ui.max_rect());
            for (focus, label) in [(FlameFocus::TopDown, "Top-down"), (FlameFocus::Inverted, "Inverted")] {
                let button = ui.selectable_label(self.settings.focus == focus, label);
                if button.on_hover_text(Command::InvertFlame.format_shortcut(ui.ctx())).clicked() {
                    self.set_focus(focus);
                }
            }
            add_controls(ui, &mut self.settings);
            if let FlameFocus::Function(name) = &self.settings.focus {
                let text = format!("Callers of {}", sanitize(&shorten_name(name)));
                let button = egui::Button::selectable(true, text).right_text("×").truncate().corner_radius(11);
                if ui.add(button).on_hover_text(sanitize(name)).clicked() {
                    self.set_focus(FlameFocus::TopDown);
                }
            }
        });
        if self.capture() != before {
            ui.ctx().request_repaint();
        }
        body
    }

    /// Shows `tree` in `rect`. If `has_pane`, the context menu has the actions that need one.
    pub fn show_tree(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        (tree, is_outdated): (Option<&TreeResult>, bool),
        has_pane: bool,
    ) -> Option<FunctionAction> {
        let ui = &mut create_child_ui(ui, rect, UiBuilder::new().id_salt("flame graph"));
        let response = outdated_mark::show(ui, is_outdated, |ui| match tree? {
            Ok(tree) => {
                let (mut ui, needs_drawing) = self.image.begin_paint(ui, |ui| self.graph.is_up_to_date(ui, tree))?;
                Some(if needs_drawing { ui.add(self.graph.widget(tree)) } else { self.graph.allocate(&mut ui) })
            }
            Err(message) => empty_state::show(ui, "No flame graph", &sanitize(message), |_| None),
        })?;
        if response.changed() {
            // The bar was laid out before the zoom changed.
            ui.ctx().request_repaint();
        }
        let mut action = None;
        if ui.input(|input| input.pointer.secondary_pressed()) {
            self.menu_function = None;
        }
        for event in self.graph.controller.take_events() {
            match event {
                FlameEvent::FrameClicked { name, button: Button::Primary } => {
                    action = Some(FunctionAction::Click(name))
                }
                FlameEvent::FrameClicked { name, .. } => self.menu_function = Some(name),
                _ => {}
            }
        }
        let menu = self
            .menu_function
            .clone()
            .and_then(|name| Popup::context_menu(&response).show(|ui| self.show_context_menu(ui, name, has_pane)));
        menu.and_then(|menu| menu.inner).or(action)
    }

    fn show_context_menu(&mut self, ui: &mut Ui, name: String, has_pane: bool) -> Option<FunctionAction> {
        if ui.button("Show its callers and callees").clicked() {
            self.set_focus(FlameFocus::Function(name.clone()));
        }
        if ui.button("Highlight it everywhere").clicked() {
            self.search.set_text(&format!("^{}$", regex::escape(&name)));
        }
        if ui.button("Copy its name").clicked() {
            ui.ctx().copy_text(name.clone());
        }
        let shows_source = has_pane && ui.button("Show its source").clicked();
        let makes_entry = has_pane && ui.button("Make it the entry").clicked();
        (shows_source.then(|| FunctionAction::ShowSource(name.clone())))
            .or(makes_entry.then_some(FunctionAction::MakeEntry(name)))
    }

    /// The function under the pointer.
    pub fn get_hovered_name(&self) -> Option<&str> {
        self.graph.layout().hover().filter(|_| self.image.is_shown()).map(|node| node.name())
    }
}
