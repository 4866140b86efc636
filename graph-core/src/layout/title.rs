//! The line above the plot, and the message in an empty plot.

use super::{
    context::{FrameContext, SourceActivity},
    display_list::{BASELINE_OFFSET, DisplayListBuilder, Font, Layer},
};
use crate::Rect;

/// The height of the title's line, in ems.
pub(super) const TITLE_HEIGHT: f32 = 2.5;

pub(super) fn draw(
    builder: &mut DisplayListBuilder<'_>,
    frame: &FrameContext<'_>,
    rect: Rect,
    activity: Option<SourceActivity>,
) {
    let (meta, theme, em) = (&frame.source.meta, &frame.style.theme, builder.em);
    let (center_y, mut left, mut right) = (rect.top + 0.7 * em, rect.left, rect.right);
    if let Some(activity) = activity.filter(|_| rect.width() > 20.0 * em) {
        let (text, color) = match activity {
            SourceActivity::Loading => ("loading", theme.muted),
            SourceActivity::Updating => ("updating", theme.muted),
            SourceActivity::Live => ("live", theme.live),
            SourceActivity::Idle => ("idle", theme.muted),
            SourceActivity::Paused => ("paused", theme.muted),
        };
        let run = builder.format_text(text);
        let (text_left, diameter) = (right - run.width, (0.6 * em).round());
        builder.draw_indented_label(run, text_left - 1.05 * em, 1.05 * em, center_y, theme.muted);
        let dot = Rect::new((text_left - 1.05 * em).round(), (center_y - diameter / 2.0).round(), diameter, diameter);
        builder.fill_rect(Layer::Over, dot, diameter / 2.0, color);
        right = text_left - 2.0 * em;
    }

    let title_font = Font { size: (1.2 * em).round(), is_numeric: false };
    if let Some(run) = builder.fit_text(&meta.title, title_font, right - left) {
        let width = run.width;
        builder.draw_label(run, left, center_y, theme.text);
        left += width + em;
    }
    // These are left out rather than elided.
    for text in [meta.y_unit.caption().unwrap_or_default(), &meta.subtitle] {
        if let Some(run) = builder.fit_text(text, builder.font(), 40.0 * em).filter(|run| left + run.width <= right) {
            let width = run.width;
            builder.draw_label(run, left, center_y + BASELINE_OFFSET * (title_font.size - em), theme.muted);
            left += width + em;
        }
    }
}

pub(super) fn draw_empty_message(builder: &mut DisplayListBuilder<'_>, frame: &FrameContext<'_>) {
    let run = builder.format_text(if frame.source.is_loading() { "Loading…" } else { "No samples" });
    let plot = frame.geometry.plot;
    if run.width < plot.width() && plot.height() > 1.5 * builder.em {
        let left = plot.center().x - run.width / 2.0;
        builder.draw_label(run, left, plot.center().y, frame.style.theme.muted);
    }
}
