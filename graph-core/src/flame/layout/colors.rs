//! The colours of frames.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::frames::Frame;
use crate::{
    Color, ColorMap, Generation, Style, Theme,
    flame::{functions::FunctionId, outline::Outline, tree::Branch},
};

/// How far the colour of a function that is no band fades to grey, so that the bands' colours stand out.
const CALLER_FADING: f32 = 0.8;
/// The cache is emptied beyond this many functions, several screens of them.
const MAX_CACHED_COUNT: usize = 1 << 16;

/// The colour of a frame that says nothing by its colour.
pub(super) fn compute_neutral_color(theme: &Theme) -> Color {
    theme.background.mix(theme.muted, if theme.background.lightness() < 0.5 { 0.36 } else { 0.24 })
}

/// The colour for a relative `change` from -1 (vanished) to 1 (appeared). Red and blue stay distinct
/// under red-green deficiency.
pub(super) fn compute_change_color(theme: &Theme, neutral: Color, change: f64) -> Color {
    neutral.mix(if change > 0.0 { theme.warning } else { theme.accent }, change.abs().min(1.0).powf(0.75) as f32)
}

/// The colours of functions, which otherwise take a lock and a hash of the name for each frame.
#[derive(Debug, Default)]
pub(super) struct FrameColors {
    key: Option<((Generation, u64), Theme)>,
    outline: Weak<Outline>,
    /// The ordinary and the emphasised colour.
    by_function: HashMap<FunctionId, [Color; 2]>,
    pub neutral: Color,
}

impl FrameColors {
    /// Forgets the colours if `outline` or `style` has changed. All branches of a tree have the same functions,
    /// unless it is differential.
    pub fn update(&mut self, outline: &Arc<Outline>, style: &Style) {
        let key = Some((style.colors.content_version(), style.theme));
        if self.key != key || self.outline.as_ptr() != Arc::as_ptr(outline) || self.by_function.len() > MAX_CACHED_COUNT
        {
            (self.key, self.outline, self.neutral) =
                (key, Arc::downgrade(outline), compute_neutral_color(&style.theme));
            self.by_function.clear();
        }
    }

    pub fn get_color(&mut self, frame: &Frame, branch: &Branch, style: &Style, is_emphasised: bool) -> Color {
        let (slots, neutral) = (frame.get_slots(branch), self.neutral);
        if let Some(before) = branch.sum_baseline(slots.clone()) {
            let after = branch.sum_cost(slots);
            let change = if after == before { 0.0 } else { (after - before) / after.abs().max(before.abs()) };
            return compute_change_color(&style.theme, neutral, change);
        } else if frame.merged_slots.is_some() {
            return neutral;
        }
        self.by_function.entry(branch.outline.get_node(frame.node).function).or_insert_with(|| {
            // Assigning a colour here would use one up, and change those of the graph over time.
            let function = branch.outline.get_function(frame.node);
            let assigned = style.colors.find_color(&function.name);
            let color = assigned.unwrap_or_else(|| ColorMap::compute_fallback_color(&function.name));
            let is_band = assigned.is_some() || function.has_own_cost;
            [if is_band { color } else { color.mix(neutral, CALLER_FADING) }, color]
        })[usize::from(is_emphasised)]
    }
}
