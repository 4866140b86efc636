//! The text about a tree and its frames: the heading and the tooltip.

use std::fmt;

use super::{colors::compute_change_color, frames::Frame};
use crate::{
    Color, Point, Rect, Style, Theme, Unit,
    analysis::Change,
    flame::{FlameFocus, FlameTree, paths::ROOT},
    layout::{
        DisplayListBuilder, Font, Layer,
        legend::Swatch,
        tooltip::{self, TooltipRow},
    },
};

const ESTIMATE_NOTICE: [&str; 2] = ["estimate from caller-callee pairs", "estimate"];
/// The tooltip wraps a name into lines of at most this many characters and ems.
const MAX_LINE_CHARS: usize = 100;
const MAX_LINE_WIDTH: f32 = 64.0;
const MAX_NAME_LINES: usize = 12;

impl FlameTree {
    /// Formats `cost`, with a name for its unit if the number has no suffix.
    fn display_cost(&self, cost: f64) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "{}", self.unit().display(cost))?;
            self.unit().caption().map_or(Ok(()), |caption| write!(f, " {caption}"))
        })
    }

    /// The total, and how the tree was derived.
    fn describe(&self) -> String {
        let (info, root) = (&self.info, self.root());
        let total = self.display_cost(root.cost());
        let mut text = match (root.baseline_cost(), info.profile_total) {
            (Some(before), _) => {
                let change = Change { before, after: root.cost() }.format_percent();
                let prefix = if info.is_mean && info.sample_count > 1 { "mean " } else { "" };
                format!("{prefix}{} → {total} ({change})", self.unit().display(before))
            }
            (None, Some(all)) if all > 0.0 => {
                format!("{total}, {} of all", Unit::Percent.display(100.0 * root.cost() / all))
            }
            (None, _) if info.is_mean && info.sample_count > 1 => format!("mean {total}"),
            (None, _) => format!("total {total}"),
        };
        text += match self.focus() {
            FlameFocus::TopDown => "",
            FlameFocus::Inverted => " · inverted",
            FlameFocus::Function(_) => " · callers above, callees below",
        };
        if info.baseline_factor.is_some_and(|factor| factor != 1.0) {
            text += " · baseline scaled to the same length";
        }
        text.extend(info.depth_limit.map(|depth| format!(" · at most {depth} callers deep")));
        text
    }

    /// The name of `frame`, which is whole.
    pub(super) fn get_frame_name(&self, frame: &Frame) -> &str {
        match frame.merged_slots {
            Some(_) => "frames too narrow to draw",
            None => &self.branches[frame.branch_index].outline.get_function(frame.node).name,
        }
    }

    /// The figures of `frame`, each with its label.
    pub(super) fn list_figures(&self, frame: &Frame) -> Vec<(&'static str, String)> {
        let branch = &self.branches[frame.branch_index];
        let (slots, total) = (frame.get_slots(branch), branch.get_total_width() / branch.divisor);
        let cost = branch.sum_cost(slots.clone());
        if let Some(before) = branch.sum_baseline(slots) {
            let change = Change { before, after: cost };
            return vec![
                ("change", format!("{} ({})", change.format_difference(self.unit()), change.format_percent())),
                ("before", self.display_cost(before).to_string()),
                ("after", self.display_cost(cost).to_string()),
            ];
        }
        let format =
            |cost: f64| format!("{} ({})", self.display_cost(cost), Unit::Percent.display(100.0 * cost / total));
        if frame.branch_index > 0 || *self.focus() == FlameFocus::Inverted {
            let is_function = frame.branch_index == 0 && frame.depth == 1;
            return vec![(if is_function { "self" } else { "through this caller" }, format(cost))];
        }
        let own_cost = branch.sum_cost(branch.outline.get_node(frame.node).own_slots());
        let own = frame.merged_slots.is_none().then(|| ("self", format(own_cost)));
        [("inclusive", format(cost))].into_iter().chain(own).collect()
    }
}

/// Draws the line above the frames. Notices are placed first, from the right, so that they are the last to be left out.
pub(super) fn draw_heading(
    builder: &mut DisplayListBuilder<'_>,
    tree: &FlameTree,
    style: &Style,
    rect: Rect,
    neutral: Color,
) {
    let (theme, em, font, center_y) = (&style.theme, builder.em, builder.font(), rect.center().y);
    let (mut left, mut right) = (rect.left, rect.right);
    let mut draw_notice = |builder: &mut DisplayListBuilder<'_>, text: &str, color, swatch: Option<Color>| {
        let (run, indent) = (builder.format_text(text), swatch.map_or(0.0, |_| 1.2 * em));
        let start = right - run.width - indent;
        if start >= rect.left {
            builder.draw_indented_label(run, start, indent, center_y, color);
            swatch.inspect(|&color| {
                Swatch { color, is_line: false }.draw(builder, Layer::Over, Point::new(start, center_y))
            });
            right = start - 1.3 * em;
        }
    };
    if tree.is_estimate() {
        draw_notice(builder, ESTIMATE_NOTICE[usize::from(rect.width() < 50.0 * em)], theme.lines[1], None);
    }
    let format_share = |share: f64| format!("{:.1}%", 100.0 * share);
    match tree.matches.as_deref() {
        Some([callees, callers]) => {
            let shares = [callers.share, callees.share].map(format_share);
            draw_notice(
                builder,
                &format!("matched {} of callers, {} of callees", shares[0], shares[1]),
                theme.accent,
                None,
            );
        }
        Some([all]) => draw_notice(builder, &format!("matched {}", format_share(all.share)), theme.accent, None),
        _ => {}
    }
    if tree.info.baseline_factor.is_some() && rect.width() > 36.0 * em {
        for (text, change) in [("grew", 1.0), ("shrank", -1.0)] {
            draw_notice(builder, text, theme.muted, Some(compute_change_color(theme, neutral, change)));
        }
    }

    let title_font = Font { size: (1.2 * em).round(), is_numeric: false };
    if let Some(run) = builder.fit_text(tree.title(), title_font, (right - left) / 2.0).filter(|_| style.title) {
        let width = run.width;
        builder.draw_label(run, left, center_y - 0.36 * (title_font.size - em), theme.text);
        left += width + em;
    }
    // The figures change with every range, so the text is set from cached characters.
    if let Some(run) = builder.fit_text(&tree.describe(), Font { is_numeric: true, ..font }, right - left) {
        builder.draw_label(run, left, center_y, theme.muted);
    }
}

pub(super) fn draw_empty_message(builder: &mut DisplayListBuilder<'_>, tree: &FlameTree, theme: &Theme, plot: Rect) {
    let text = match tree.focus() {
        FlameFocus::Function(_) => format!("{} has no cost here", tree.branches[0].outline.get_function(ROOT).label),
        _ => "No cost in this range".into(),
    };
    if let Some(run) =
        builder.fit_text(&text, builder.font(), plot.width()).filter(|_| plot.height() > 1.5 * builder.em)
    {
        let left = plot.center().x - run.width / 2.0;
        builder.draw_label(run, left, plot.center().y, theme.muted);
    }
}

pub(super) fn draw_tooltip(
    builder: &mut DisplayListBuilder<'_>,
    (tree, frame, color): (&FlameTree, &Frame, Color),
    theme: &Theme,
    bounds: Rect,
    pointer: Point,
) {
    let (em, font) = (builder.em, builder.font());
    let max_width = (bounds.width() - 4.0 * em).min(MAX_LINE_WIDTH * em);
    let line_chars = ((max_width / (0.64 * em)) as usize).clamp(1, MAX_LINE_CHARS);
    let (figures, indent) = (tree.list_figures(frame), Swatch { color: Color::TRANSPARENT, is_line: false });
    let max_lines =
        ((bounds.height() / (1.6 * em)) as usize).saturating_sub(figures.len() + 1).clamp(1, MAX_NAME_LINES);

    let (mut rows, mut rest) = (Vec::new(), tree.get_frame_name(frame));
    while !rest.is_empty() {
        // The last line takes all that is left, and is elided if that is too long.
        let end = rest.char_indices().nth(line_chars).filter(|_| rows.len() + 1 < max_lines).map(|(index, _)| index);
        let (line, later) = rest.split_at(end.unwrap_or(rest.len()));
        let swatch = Some(if rows.is_empty() { Swatch { color, ..indent } } else { indent });
        rows.push(TooltipRow { swatch, name: builder.fit_text(line, font, max_width), value: None, color: theme.text });
        rest = later;
    }
    for (label, value) in figures {
        let (name, value) = (builder.fit_text(label, font, max_width), Some(builder.format_text(value)));
        rows.push(TooltipRow { swatch: Some(indent), name, value, color: theme.muted });
    }
    // The panel is opaque and on top, so no text beneath it needs to be removed.
    tooltip::draw_panel(builder, theme, [bounds, Rect { bottom: bounds.top, ..bounds }], &mut rows, pointer);
}
