//! The samples of a profile without its hidden centres.

use crate::{Profile, Visibility, profile::MaskedProfile};

/// It is empty if the whole profile is drawn.
#[derive(Clone, Debug, Default)]
pub(super) struct Mask(Option<(Visibility, MaskedProfile)>);

impl Mask {
    /// Returns `visibility` if it hides a centre of `profile`.
    pub fn filter_visibility<'a>(profile: &Profile, visibility: &'a Visibility) -> Option<&'a Visibility> {
        let hides_centres =
            visibility.solo.is_some() || visibility.hidden.iter().any(|name| profile.find(name).is_some());
        hides_centres.then_some(visibility)
    }

    /// It must be [updated](Self::update) before it is applied.
    pub fn new(visibility: Option<&Visibility>) -> Self {
        Self(visibility.map(|visibility| (visibility.clone(), MaskedProfile::default())))
    }

    pub fn visibility(&self) -> Option<&Visibility> {
        self.0.as_ref().map(|(visibility, _)| visibility)
    }

    /// Catches up with `source`. Returns `false` if it stopped after about `max_costs` costs.
    pub fn update(&mut self, source: &Profile, max_costs: usize) -> bool {
        (self.0.as_mut())
            .is_none_or(|(visibility, samples)| samples.update(source, max_costs, |name| visibility.shows(name)))
    }

    /// The samples of `profile`, which must be that of the last update, that are drawn.
    pub fn apply<'a>(&'a self, profile: &'a Profile) -> &'a Profile {
        self.0.as_ref().map_or(profile, |(_, samples)| samples.profile())
    }
}
