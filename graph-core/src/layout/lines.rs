//! The colours and axes of the extra lines.

use super::{bands::check_opaque, settings::SettingError};
use crate::{Color, Generation, Mode, Profile, Style, View};

/// How one extra line is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct ExtraLine {
    /// Its position in [`Profile::lines`].
    pub index: usize,
    pub color: Color,
    /// Changes with `color`.
    pub coloring: Generation,
    pub is_secondary: bool,
    /// Whether it has a legend entry. Lines in the unit of the costs have none in percent mode.
    pub is_listed: bool,
    pub is_shown: bool,
}

/// Makes `lines` describe the extra lines of `profile`.
pub(super) fn update(
    lines: &mut Vec<ExtraLine>,
    profile: &Profile,
    view: &View,
    style: &Style,
) -> Result<(), SettingError> {
    lines.truncate(profile.lines().len());
    for (index, line) in profile.lines().iter().enumerate() {
        let name = &line.meta.title;
        let assigned = style.colors.pinned_color(name).or(style.theme.lines.get(line.line_slot).copied());
        let color = check_opaque(assigned.unwrap_or_else(|| style.colors.color(name)))?;
        let coloring =
            lines.get(index).filter(|old| old.color == color).map_or_else(Generation::new, |old| old.coloring);
        let is_secondary = profile.secondary_axis.as_ref().is_some_and(|axis| axis.line_names.contains(name));
        let is_listed = !style.bare && (is_secondary || view.mode != Mode::Percent);
        let is_shown = is_listed && view.visibility.shows(name);
        let line = ExtraLine { index, color, coloring, is_secondary, is_listed, is_shown };
        match lines.get_mut(index) {
            Some(old) => *old = line,
            None => lines.push(line),
        }
    }
    Ok(())
}
