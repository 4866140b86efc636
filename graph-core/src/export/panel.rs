//! One graph of an export.

use std::ops::Range;

use crate::{Derived, Fate, Profile, View};

/// One graph of an [`Export`](super::Export).
#[derive(Clone, Debug)]
pub struct Panel<'a> {
    /// The samples.
    pub profile: &'a Profile,
    /// Which samples are shown, and how. The pointer, clock and links are ignored.
    pub view: View,
}

impl Panel<'_> {
    /// The indices of the samples in view.
    pub fn samples(&self) -> Range<usize> {
        self.view.span.samples(self.profile)
    }

    /// Calls `callback` with the profile without its hidden centres. Samples keep their indices.
    pub(super) fn with_visible_centres<T>(&self, callback: impl FnOnce(&Profile) -> T) -> T {
        let visibility = &self.view.visibility;
        if visibility.shows_all() {
            return callback(self.profile);
        }
        callback(
            Derived::new().update(self.profile, |name| if visibility.shows(name) { Fate::Keep } else { Fate::Drop }),
        )
    }
}
