//! The differential flame graph of two documents.

use super::{RunCompareError, align_selections, model::Document};
use crate::{
    Span,
    flame::{FlameFocus, FlameTree},
    stacks::{SelectedStacks, Selection},
};

/// Builds differential flame graphs of two runs. It keeps their indices, so that comparing other ranges or
/// growing runs is incremental.
#[derive(Debug, Default)]
pub struct FlameComparer {
    selected: [SelectedStacks; 2],
}

impl FlameComparer {
    /// Compares the samples in `spans` of the earlier and the later of `runs`, after
    /// [aligning](align_selections) their selections. Only one of them needs the function of `focus`.
    pub fn compare(
        &mut self,
        runs: [(&Document, &Selection); 2],
        spans: [Span; 2],
        focus: &FlameFocus,
    ) -> Result<FlameTree, RunCompareError> {
        let to_error = |run_index| move |error| RunCompareError::Select { run_index, error };
        let stacks =
            [runs[0].0.require_stacks().map_err(to_error(0))?, runs[1].0.require_stacks().map_err(to_error(1))?];
        for (selected, selection) in self.selected.iter_mut().zip(align_selections(&runs)?) {
            selected.set_selection(&selection);
        }
        let focus = (self.selected[1].resolve_focus(stacks[1], focus))
            .or_else(|error| self.selected[0].resolve_focus(stacks[0], focus).map_err(|_| to_error(1)(error)))?;
        let [before, after] = [0, 1].map(|index| {
            let span = spans[index].bounds(&runs[index].0.profile).into();
            self.selected[index].build_tree(stacks[index], span, &focus).map_err(to_error(index))
        });
        Ok(FlameTree::compare(&before?, &after?)?)
    }
}
