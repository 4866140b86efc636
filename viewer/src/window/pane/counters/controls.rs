//! The buttons above the table of counters.

use costgraph_core::{Unit, counters::Metric};
use egui::{Button, Popup, PopupCloseBehavior, RichText, Ui};

use super::{
    save::SaveForm,
    snapshot::{CounterRequest, CounterSnapshot},
};

pub fn show(ui: &mut Ui, snapshot: &CounterSnapshot, form: &mut SaveForm) -> Option<CounterRequest> {
    let mut request = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (metric, counter_count) in Metric::ALL.into_iter().zip(snapshot.counter_counts) {
            let name = match (metric, counter_count) {
                (Metric::Time, _) => "Time".into(),
                (Metric::Count, _) => "Counts".into(),
                // The rarer metrics have a button only when they have counters.
                (_, 0) if metric != Metric::Gauge => continue,
                _ => format!("{}{}s", metric.name()[..1].to_uppercase(), &metric.name()[1..]),
            };
            let label = if counter_count == 0 { name } else { format!("{name} ({counter_count})") };
            if ui.add_enabled(counter_count > 0, Button::selectable(metric == snapshot.metric, label)).clicked() {
                request = Some(CounterRequest::Show(metric));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        if snapshot.is_live {
            let pause = Button::new(if snapshot.is_paused { "Resume" } else { "Pause" }).selected(snapshot.is_paused);
            if ui.add(pause).on_hover_text("Freezes the graph and the table. Counting continues.").clicked() {
                request = Some(CounterRequest::Pause(!snapshot.is_paused));
            }
            if ui.button("Reset…").on_hover_text("Clears all counters").clicked() {
                request = Some(CounterRequest::Reset);
            }
        }
        let save = ui.button("Save…");
        if save.clicked() {
            form.open();
        }
        let popup = Popup::from_toggle_button_response(&save).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        if popup.show(|ui| form.show(ui)).is_some_and(|shown| shown.inner) {
            request = Some(CounterRequest::Save);
        }
        ui.label(RichText::new(Unit::Seconds.display_at(snapshot.elapsed, 1.0).to_string()).weak());
    });
    form.show_outcome(ui);
    request
}
