//! The rows of the counter table.

use costgraph_core::ColorMap;
use egui::{Align2, TextStyle, Ui};

use super::snapshot::CounterSnapshot;
use crate::window::widgets::{
    table::{self, Row, Table},
    theme,
};

/// The column widths, in points.
const SWATCH_WIDTH: f32 = 18.0;
const TOTAL_WIDTH: f32 = 62.0;
const SHARE_WIDTH: f32 = 58.0;

/// Fills `ui`. A click on a row sets or clears `reference`. Returns the name in the hovered row.
pub fn show<'a>(
    ui: &mut Ui,
    table: &mut Table,
    snapshot: &'a CounterSnapshot,
    reference: &mut Option<String>,
    colors: &ColorMap,
) -> Option<&'a str> {
    let (unit, primary_color, weak) =
        (snapshot.metric.unit(), ui.visuals().text_color(), ui.visuals().weak_text_color());
    let mut header = Row::header(ui);
    header.allocate_left(SWATCH_WIDTH);
    table::paint_value(
        ui,
        header.allocate_right(SHARE_WIDTH),
        if snapshot.has_reference { "Of whole" } else { "Of sum" },
        weak,
    );
    table::paint_value(
        ui,
        header.allocate_right(TOTAL_WIDTH),
        if snapshot.metric.is_level() { "Level" } else { "Total" },
        weak,
    );
    ui.painter().text(
        header.remaining().left_center(),
        Align2::LEFT_CENTER,
        "Counter",
        TextStyle::Small.resolve(ui.style()),
        weak,
    );
    if snapshot.rows.is_empty() {
        table::show_empty_message(ui, "No counters received");
    }

    let mut hovered = None;
    table.show(ui, snapshot.rows.len(), |ui, index| {
        let counter = &snapshot.rows[index];
        let is_reference = Some(&counter.name) == reference.as_ref();
        let mut row = Row::new(ui, &counter.name, is_reference);
        table::paint_swatch(
            ui,
            row.allocate_left(SWATCH_WIDTH),
            theme::to_egui_color(colors.color(&counter.name)),
            true,
        );
        let share = counter.share.map_or("–".into(), |share| format!("{:.1}%", 100.0 * share));
        table::paint_value(ui, row.allocate_right(SHARE_WIDTH), share, primary_color);
        table::paint_value(ui, row.allocate_right(TOTAL_WIDTH), unit.display(counter.total), primary_color);
        row.paint_name(ui, &counter.name, primary_color);

        hovered = hovered.or(row.response.hovered().then_some(counter.name.as_str()));
        let action = if is_reference { "Click for shares of the sum" } else { "Click to take it as the whole" };
        let exact = (counter.total * 1e3).round() / 1e3;
        if row.response.on_hover_text(format!("{exact} {}\n{action}", unit.name())).clicked() {
            *reference = (!is_reference).then(|| counter.name.clone());
        }
    });
    hovered
}
