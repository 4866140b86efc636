//! Detects whether a layout's inputs have changed since its last update.

use crate::{Generation, Limit, Meta, Profile, SecondaryAxis, Style, View, Viewport, profile::ContentVersion};

/// A copy of the arguments of the last [`Layout::update`](super::Layout::update).
#[derive(Debug)]
pub(super) struct LayoutInputs {
    content: ContentVersion,
    meta: Meta,
    limits: Vec<Limit>,
    secondary_axis: Option<SecondaryAxis>,
    color_revision: Generation,
    view: View,
    style: Style,
    viewport: Viewport,
}

impl LayoutInputs {
    pub fn new(profile: &Profile, view: &View, style: &Style, viewport: Viewport) -> Self {
        Self {
            content: profile.content_version(),
            meta: profile.meta.clone(),
            limits: profile.limits.clone(),
            secondary_axis: profile.secondary_axis.clone(),
            color_revision: style.colors.revision(),
            view: view.clone(),
            style: style.clone(),
            viewport,
        }
    }

    /// Stores new arguments. Allocates only for a title, limit or hidden name that has changed.
    pub fn update(&mut self, profile: &Profile, view: &View, style: &Style, viewport: Viewport) {
        (self.content, self.color_revision) = (profile.content_version(), style.colors.revision());
        self.viewport = viewport;
        (self.view.time, self.view.pointer, self.view.span) = (view.time, view.pointer, view.span);
        clone_if_different(&mut self.meta, &profile.meta);
        clone_if_different(&mut self.limits, &profile.limits);
        clone_if_different(&mut self.secondary_axis, &profile.secondary_axis);
        clone_if_different(&mut self.view, view);
        clone_if_different(&mut self.style, style);
    }

    /// Whether the graph has the same size, style and kind of y axis as at the last update.
    pub fn has_same_frame(&self, view: &View, style: &Style, viewport: Viewport) -> bool {
        let size = |viewport: Viewport| (viewport.rect.width(), viewport.rect.height(), viewport.scale_factor);
        size(self.viewport) == size(viewport)
            && self.style == *style
            && (self.view.mode, self.view.log) == (view.mode, view.log)
    }

    pub fn is_animated(&self) -> bool {
        self.view.time.is_some()
    }

    /// Whether these arguments equal the stored ones, apart from the value of [`View::time`].
    pub fn matches(&self, profile: &Profile, view: &View, style: &Style, viewport: Viewport) -> bool {
        self.content == profile.content_version()
            && self.meta == profile.meta
            && self.limits == profile.limits
            && self.secondary_axis == profile.secondary_axis
            && self.color_revision == style.colors.revision()
            && self.view == View { time: view.time.and(self.view.time), ..view.clone() }
            && self.style == *style
            && self.viewport == viewport
    }
}

fn clone_if_different<T: Clone + PartialEq>(target: &mut T, source: &T) {
    if target != source {
        target.clone_from(source);
    }
}
