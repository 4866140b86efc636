//! Three-way merge of the parts of a board that `costgraph board` edits: the runs and their input
//! options, the scenarios and the source directory.

use std::{collections::HashMap, hash::Hash};

use costgraph_core::live::Address;

use super::model::Board;

impl Board {
    /// Applies the changes from `base` to `theirs`. Where both sides changed a value, `self` wins.
    pub(super) fn merge_runs_and_scenarios(&mut self, base: &Self, theirs: &Self) {
        merge_lists(&mut self.runs, &base.runs, &theirs.runs, |run| run.identity());
        merge_lists(&mut self.scenarios, &base.scenarios, &theirs.scenarios, |scenario| scenario.name.clone());
        if self.source_dir == base.source_dir {
            self.source_dir.clone_from(&theirs.source_dir);
        }
        if self.input == base.input {
            self.input.clone_from(&theirs.input);
        }
    }

    /// Whether the boards are equal in everything that the merge does not cover.
    pub(super) fn has_same_layout(&self, other: &Self) -> bool {
        // Compared as text, because an unknown key may hold a NaN.
        let layout_text = |board: &Self| {
            let mut layout = Self {
                runs: Vec::new(),
                scenarios: Vec::new(),
                source_dir: None,
                input: Default::default(),
                ..board.clone()
            };
            // A save by the other writer may have changed the spelling of paths.
            layout.source_paths_mut().for_each(|source| source.0 = Address::File(source.identity()));
            layout.to_toml(None).ok()
        };
        layout_text(self) == layout_text(other)
    }
}

/// Merges lists whose items are identified by `key`. The result has the order of `theirs`, followed
/// by the items that only `ours` has. An item that one side removed and the other changed is kept.
fn merge_lists<T: Clone + PartialEq, K: Eq + Hash>(ours: &mut Vec<T>, base: &[T], theirs: &[T], key: impl Fn(&T) -> K) {
    let base: HashMap<_, _> = base.iter().map(|item| (key(item), item)).collect();
    let our_items: HashMap<_, _> = ours.iter().map(|item| (key(item), item)).collect();
    let their_items: HashMap<_, _> = theirs.iter().map(|item| (key(item), item)).collect();
    let is_changed = |item: &T| base.get(&key(item)) != Some(&item);
    let shared = theirs.iter().filter_map(|their_item| match our_items.get(&key(their_item)) {
        Some(&our_item) if is_changed(our_item) => Some(our_item),
        Some(_) => Some(their_item),
        None => is_changed(their_item).then_some(their_item),
    });
    let only_ours = ours.iter().filter(|item| !their_items.contains_key(&key(item)) && is_changed(item));
    *ours = shared.chain(only_ours).cloned().collect();
}
