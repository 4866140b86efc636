//! The text inside a frame.

use super::frames::Frame;
use crate::{
    Color, Rect,
    analysis::Change,
    flame::{FlameNode, FlameTree},
    layout::{DisplayListBuilder, Layer, TextRun},
};

/// In ems: the space beside a label, and the width of a figure with the space before it.
const PADDING: f32 = 0.35;
const FIGURE_WIDTH: f32 = 7.0;
/// In ems. Hardly any name is narrower, so a text that is too wide by this estimate is not shaped.
const MIN_MEAN_CHAR_WIDTH: f32 = 0.46;
/// The fewest characters before an ellipsis that hint at a name, and the most that are drawn.
const MIN_KEPT_CHARS: usize = 3;
const MAX_LABEL_CHARS: usize = 300;
/// A longer name is not searched for components, in bytes.
const MAX_QUALIFIED_LEN: usize = 400;

/// Draws the label of `frame` in `rect` and, if there is room, its share or its change.
pub(super) fn draw(builder: &mut DisplayListBuilder<'_>, tree: &FlameTree, frame: &Frame, rect: Rect, color: Color) {
    let (branch, inner) = (&tree.branches[frame.branch_index], rect.grow(-PADDING * builder.em, 0.0));
    let Some(run) = fit_name(builder, &branch.outline.get_function(frame.node).label, inner.width()) else { return };
    let has_room = run.width + FIGURE_WIDTH * builder.em <= inner.width();
    builder.draw_text(Layer::Over, run, inner.left, rect.center().y, color);
    if has_room {
        let node = FlameNode { branch, id: frame.node };
        let run = match node.baseline_cost().map(|before| Change { before, after: node.cost() }) {
            // It would be rounded to 0.0%.
            Some(change) if change.difference().abs() <= 5e-4 * change.before.abs() => return,
            Some(change) => builder.format_text(change.format_percent()),
            None => {
                let percent = 100.0 * node.cost() * branch.divisor / branch.get_total_width();
                builder.format_text(format_args!("{percent:.1}%"))
            }
        };
        let left = inner.right - run.width;
        builder.draw_text(Layer::Over, run, left, rect.center().y, color.with_alpha((0.75 * f32::from(color.a)) as u8));
    }
}

/// Fits `name` into `max_width` by dropping its outer qualifiers, and then the end of its last component.
fn fit_name(builder: &mut DisplayListBuilder<'_>, name: &str, max_width: f32) -> Option<TextRun> {
    let font = builder.font();
    let max_chars = ((max_width / (MIN_MEAN_CHAR_WIDTH * font.size)) as usize).min(MAX_LABEL_CHARS);
    let mut last_component = name;
    for candidate in iter_suffixes(name) {
        last_component = candidate;
        if candidate.chars().nth(max_chars).is_none()
            && let Some(run) = builder.fit_text(candidate, font, f32::INFINITY).filter(|run| run.width <= max_width)
        {
            return Some(run);
        }
    }
    let mut kept_count = last_component.chars().take(max_chars).count().saturating_sub(2);
    while kept_count >= MIN_KEPT_CHARS {
        let elided = String::from_iter(last_component.chars().take(kept_count).chain(['…']));
        let run = builder.fit_text(&elided, font, f32::INFINITY)?;
        if run.width <= max_width {
            return Some(run);
        }
        kept_count = ((kept_count as f32 * max_width / run.width) as usize).min(kept_count - 1);
    }
    None
}

/// `name`, and then what follows each of its separators `/`, `.` and `::` that is outside brackets and
/// before any space.
fn iter_suffixes(name: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut depth) = (name.as_bytes(), 0_u32);
    let is_qualified = bytes.len() <= MAX_QUALIFIED_LEN && !is_file_location(name);
    let starts = (1..bytes.len()).take_while(move |_| is_qualified).map_while(move |index| {
        let previous = bytes[index - 1];
        match previous {
            b'(' | b'[' | b'<' | b'{' => depth += 1,
            b')' | b']' | b'>' | b'}' => depth = depth.saturating_sub(1),
            b' ' | b'@' if depth == 0 => return None,
            _ => {}
        }
        let is_separator = matches!(previous, b'/' | b'.') || bytes[..index].ends_with(b"::");
        Some((depth == 0 && is_separator && !bytes[index].is_ascii_digit()).then_some(index))
    });
    std::iter::once(name).chain(starts.flatten().map(|start| &name[start..]))
}

/// Whether `name` is a file or a line of one, whose extension is no component.
fn is_file_location(name: &str) -> bool {
    let is_line = name.trim_end_matches(|char: char| char.is_ascii_digit()).ends_with(':') && !name.contains(' ');
    is_line || name.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 2)
}
