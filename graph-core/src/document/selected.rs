//! The profile that a selection produces.

use super::{model::Document, pipeline::Pipeline};
use crate::{
    Profile,
    stacks::{SelectError, Selection},
};

/// The profile that a [`Selection`] produces from a document, updated incrementally as the document
/// grows. The default selection copies nothing.
#[derive(Debug, Default)]
pub struct SelectedProfile {
    pipeline: Pipeline,
}

impl SelectedProfile {
    /// Creates it with `selection`, which the first [`update`](Self::update) applies.
    pub fn new(selection: Selection) -> Self {
        Self { pipeline: Pipeline::new(selection) }
    }

    /// The current selection.
    pub fn selection(&self) -> &Selection {
        &self.pipeline.selection
    }

    /// Changes the selection, with effect from the next [`update`](Self::update).
    pub fn set_selection(&mut self, selection: &Selection) {
        if selection != self.selection() {
            *self = Self::new(selection.clone());
        }
    }

    /// Processes what `document` has gained since the last call, and returns the selected profile.
    pub fn update<'a>(&'a mut self, document: &'a Document) -> Result<&'a Profile, SelectError> {
        self.pipeline.update(document.as_pipeline_input())
    }

    /// The profile as of the last [`update`](Self::update) with `document`.
    pub fn profile<'a>(&'a self, document: &'a Document) -> &'a Profile {
        self.pipeline.profile(document.as_pipeline_input())
    }

    /// The warnings about the input of `document`, followed by those about this selection.
    pub fn collect_warnings(&self, document: &Document) -> Vec<String> {
        document.input_warnings().cloned().chain(self.collect_selection_warnings(document)).collect()
    }

    /// The warnings about this selection.
    pub fn collect_selection_warnings(&self, document: &Document) -> Vec<String> {
        self.pipeline.collect_warnings(document.as_pipeline_input())
    }
}
