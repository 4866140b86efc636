//! The history of changes to samples that were already stored.

use crate::profile::Generation;

/// The extent of one or more changes to stored samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// Samples from this index on may have changed or moved to another index.
    pub first_index: usize,
    /// The picture is unchanged left of this x.
    pub from_x: f64,
    /// The picture is unchanged right of this x.
    pub to_x: f64,
}

impl Edit {
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            first_index: self.first_index.min(other.first_index),
            from_x: self.from_x.min(other.from_x),
            to_x: self.to_x.max(other.to_x),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    edit: Edit,
    /// The revision after the newest of the merged edits.
    revision: Generation,
    merged_count: u64,
}

/// An exponential histogram of edits: at most two entries of each power-of-two size. It takes
/// logarithmic space, and a reader that is `n` edits behind sees at most about `2n`.
#[derive(Clone, Debug, Default)]
pub(super) struct EditLog(Vec<Entry>);

impl EditLog {
    pub fn push(&mut self, edit: Edit, revision: Generation) {
        self.0.push(Entry { edit, revision, merged_count: 1 });
        let mut end = self.0.len();
        while let [.., oldest, middle, newest] = self.0[..end]
            && oldest.merged_count == newest.merged_count
        {
            self.0[end - 3] =
                Entry { edit: oldest.edit.union(middle.edit), merged_count: 2 * middle.merged_count, ..middle };
            self.0.remove(end - 2);
            end -= 2;
        }
    }

    /// The edits after `revision`, newest first.
    pub fn since(&self, revision: Generation) -> impl Iterator<Item = Edit> + Clone {
        self.0.iter().rev().take_while(move |entry| entry.revision > revision).map(|entry| entry.edit)
    }
}
