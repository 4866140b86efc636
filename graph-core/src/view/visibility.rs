//! Which centres are hidden.

use std::collections::BTreeSet;

/// Which centres and extra lines are hidden, by name. Hidden centres count towards no total in the picture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visibility {
    /// Centres that are left out.
    pub hidden: BTreeSet<String>,
    /// If set, the only centre that is shown.
    pub solo: Option<String>,
}

impl Visibility {
    /// Whether nothing is hidden.
    pub fn shows_all(&self) -> bool {
        self.solo.is_none() && self.hidden.is_empty()
    }

    /// Whether the centre called `name` is shown.
    pub fn shows(&self, name: &str) -> bool {
        self.solo.as_ref().map_or_else(|| !self.hidden.contains(name), |solo| solo == name)
    }

    /// Hides a shown centre, or shows a hidden one. Ends a solo instead, if there is one.
    pub fn toggle(&mut self, name: &str) {
        if self.solo.take().is_none() && !self.hidden.remove(name) {
            self.hidden.insert(name.into());
        }
    }

    /// Shows only the centre called `name`, or ends its solo.
    pub fn toggle_solo(&mut self, name: &str) {
        self.solo = (self.solo.as_deref() != Some(name)).then(|| name.into());
    }
}
