//! Selects samples by their labels.
//!
//! The labels of a sample are one pseudo-frame at the root of its stack, so they survive merging and need no
//! storage beside the costs. That frame is skipped, unless centres are grouped by a label.

use std::collections::{BTreeMap, BTreeSet};

use crate::stacks::{FrameId, FrameTable, SelectError, Selection, StringId, frames::Label};

/// The `labels` and `group_label` of a selection, resolved against a frame table.
#[derive(Clone, Debug, Default)]
pub(in crate::stacks) struct LabelSelection {
    /// For each key, the frames of the accepted labels.
    filter: BTreeMap<StringId, Vec<FrameId>>,
    pub group_key: Option<StringId>,
}

impl LabelSelection {
    pub fn new(frames: &FrameTable, selection: &Selection) -> Result<Self, SelectError> {
        let mut resolved = Self::default();
        for requested in &selection.labels {
            let label = frames.iter_labels().find(|label| get_label_text(frames, label) == requested);
            let label = label.ok_or_else(|| create_label_error(frames, requested))?;
            resolved.filter.entry(label.key).or_default().push(label.frame);
        }
        if let Some(requested) = &selection.group_label {
            let label = frames.iter_labels().find(|label| frames.get_str(label.key) == requested);
            let key = label.ok_or_else(|| create_label_error(frames, requested))?.key;
            resolved.group_key = selection.split.is_empty().then_some(key);
        }
        Ok(resolved)
    }

    /// Whether a sample with `labels` is selected.
    pub fn accepts(&self, labels: &[Label]) -> bool {
        self.filter.values().all(|accepted| labels.iter().any(|label| accepted.contains(&label.frame)))
    }

    /// The frame of the one of `labels` that centres are grouped by.
    pub fn find_group_frame(&self, labels: &[Label]) -> Option<FrameId> {
        labels.iter().find(|label| Some(label.key) == self.group_key).map(|label| label.frame)
    }
}

fn get_label_text<'a>(frames: &'a FrameTable, label: &Label) -> &'a str {
    frames.get_str(frames.get(label.frame).function)
}

/// Every `key=value` in `frames`, by key.
pub(super) fn collect_labels(frames: &FrameTable) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut labels: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for label in frames.iter_labels() {
        labels.entry(frames.get_str(label.key)).or_default().insert(get_label_text(frames, label));
    }
    labels
}

/// Lists the values of the requested key if that exists, and otherwise the keys.
fn create_label_error(frames: &FrameTable, requested: &str) -> SelectError {
    let labels = collect_labels(frames);
    let available = match labels.get(requested.split('=').next().unwrap_or(requested)) {
        _ if labels.is_empty() => return SelectError::Unsupported("this profile has no labels"),
        Some(values) => values.iter().map(|&text| text.into()).collect(),
        None => labels.keys().map(|&key| key.into()).collect(),
    };
    SelectError::UnknownLabel { name: requested.into(), available }
}
