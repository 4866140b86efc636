//! The table beside a graph of counters: metric, totals and shares, pause, reset and save.

mod controls;
mod rows;
mod save;
mod snapshot;
#[cfg(test)]
mod tests;

use costgraph_core::{ColorMap, stacks::Selection};
use egui::{Frame, Margin, Panel, Ui};

pub use self::snapshot::{CounterSettings, CounterSnapshot};
use self::{save::SaveForm, snapshot::CounterRequest};
use super::source::PaneSource;
use crate::window::widgets::table::{self, Table};

/// The counter table of a pane. It is shown only if the document holds counters.
#[derive(Default)]
pub struct CounterTable {
    settings: CounterSettings,
    request: Option<CounterRequest>,
    form: SaveForm,
    table: Table,
    is_highlighting: bool,
}

impl CounterTable {
    /// Applies the click of the last frame. Returns the settings for the next snapshot of `source`.
    pub fn update(&mut self, ctx: &egui::Context, source: &PaneSource, selection: &mut Selection) -> CounterSettings {
        match self.request.take() {
            Some(CounterRequest::Show(metric)) => selection.metric = Some(metric.name().into()),
            Some(CounterRequest::Pause(is_paused)) => self.settings.is_paused = is_paused,
            Some(CounterRequest::Save) => self.form.start_save(ctx, source),
            Some(CounterRequest::Reset) | None => {}
        }
        self.settings.is_listener = source.address().is_some_and(|address| address.path().is_none());
        self.settings.clone()
    }

    /// Whether Reset was clicked. The window runs it, after a prompt to save.
    pub fn take_reset_request(&mut self) -> bool {
        self.request.take_if(|request| matches!(request, CounterRequest::Reset)).is_some()
    }

    /// Shows the table at the right of `ui`.
    pub fn show(&mut self, ui: &mut Ui, snapshot: &CounterSnapshot, colors: &ColorMap, highlight: &mut Option<String>) {
        const WIDTH: f32 = 300.0;
        let old_reference = self.settings.reference.clone();
        let panel = Panel::right("counters").resizable(false).exact_size(WIDTH.min(ui.available_width() / 2.0).round());
        let hovered = panel.frame(Frame::NONE).show(ui, |ui| {
            let margin = Frame::NONE.inner_margin(Margin::symmetric(table::MARGIN as i8, 6));
            self.request = margin.show(ui, |ui| controls::show(ui, snapshot, &mut self.form)).inner;
            rows::show(ui, &mut self.table, snapshot, &mut self.settings.reference, colors)
        });
        if hovered.inner.is_some() || self.is_highlighting {
            self.is_highlighting = hovered.inner.is_some();
            *highlight = hovered.inner.map(String::from);
        }
        if self.request.is_some() || old_reference != self.settings.reference {
            ui.ctx().request_repaint();
        }
    }
}
