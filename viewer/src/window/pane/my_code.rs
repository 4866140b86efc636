//! Starts a heap profile with "only my code" if its centres would otherwise be library internals.

use std::sync::Arc;

use costgraph_core::stacks::Selection;

use super::snapshot::PaneSnapshot;
use crate::window::job::{Job, Priority};

/// Decides once, when the source has loaded.
pub struct MyCodeDefault(Option<Job<(), (), bool>>);

impl Default for MyCodeDefault {
    fn default() -> Self {
        Self(Some(Job::new("my code", Priority::Normal)))
    }
}

impl MyCodeDefault {
    /// Leaves the selection as it is from now on.
    pub fn cancel(&mut self) {
        self.0 = None;
    }

    pub fn update(&mut self, ctx: &egui::Context, snapshot: &Arc<PaneSnapshot>, selection: &mut Selection) {
        let Some(job) = self.0.as_mut().filter(|_| !snapshot.is_loading() && !snapshot.document.profile.is_empty())
        else {
            return;
        };
        if *selection != Selection::default() || snapshot.document.stacks.is_none() {
            return self.cancel();
        }
        let snapshot = snapshot.clone();
        job.update(ctx, &(), (), move |(), _| snapshot.document.prefers_my_code());
        if let Some(prefers_my_code) = job.output() {
            selection.my_code = **prefers_my_code;
            ctx.request_repaint();
            self.cancel();
        }
    }
}
