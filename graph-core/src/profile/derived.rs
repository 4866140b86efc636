//! Profiles made from another by dropping and merging centres.

use super::{CentreId, Generation, Profile, SlotMap, storage::FollowedVersion};

/// What becomes of a centre in a [`Derived`] profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate<'a> {
    /// It stays as it is.
    Keep,
    /// Its costs are left out.
    Drop,
    /// Its costs are added to the centre with this name.
    MergeInto(&'a str),
}

/// Follows the samples of a source, with each of its centres mapped to a target or left out.
#[derive(Clone, Debug, Default)]
struct Projection {
    profile: Profile,
    /// By source index: the source centre and its target.
    targets: Vec<Option<(CentreId, Option<CentreId>)>>,
    /// The source's run id and names revision, and how many of its centres have a target.
    mapped: Option<(Generation, Generation, usize)>,
    version: FollowedVersion,
}

impl Projection {
    /// Calls `map` for each centre of `source` that is new or may have been renamed. Returns whether
    /// centres were renamed or dropped.
    fn map_centres(
        &mut self,
        source: &Profile,
        mut map: impl FnMut(&mut Profile, CentreId) -> Option<CentreId>,
    ) -> bool {
        let previous = self.mapped.replace((source.run_id, source.names_revision, source.centre_count()));
        let mapped_count = previous.filter(|it| it.1 == source.names_revision).map(|(.., count)| count);
        if previous.is_none_or(|(run_id, ..)| run_id != source.run_id) {
            (self.profile, self.targets, self.version) = Default::default();
        }
        self.targets.resize(source.centre_index_bound(), None);
        for centre in source.centres().skip(mapped_count.unwrap_or(0)) {
            let target = map(&mut self.profile, centre);
            let replaced = self.targets[centre.index()].replace((centre, target));
            if replaced.is_some_and(|(other, other_target)| other == centre && other_target != target) {
                self.version = None;
            }
        }
        mapped_count.is_none()
    }

    fn follow_samples(&mut self, source: &Profile, max_costs: usize) -> bool {
        self.profile.store.reduce_index();
        let target_of = |centre: CentreId| self.targets[centre.index()]?.1;
        self.profile.store.follow(&source.store, &mut self.version, max_costs, target_of)
    }
}

/// A profile made from another by dropping and merging centres, and kept current as that one grows.
/// Samples keep their indices. Costs that are not merged are shared with the source, not copied.
///
/// ```
/// use costgraph_core::{Derived, Fate, Profile};
///
/// let mut profile = Profile::new();
/// profile.push(0.0, [("Map.insert", 1.0), ("Map.union", 2.0), ("PINNED", 4.0)])?;
///
/// let mut by_module = Derived::new();
/// let modules = by_module.update(&profile, |name| name.split_once('.').map_or(Fate::Drop, |(module, _)| Fate::MergeInto(module)));
/// assert_eq!(modules.totals(modules.indices()).max_cost, 3.0);
/// # Ok::<(), costgraph_core::PushError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Derived(Projection);

impl Derived {
    /// An empty profile that has no source yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The profile as of the last [`update`](Self::update).
    pub fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// Returns the profile as of the last [`update`](Self::update).
    pub fn into_profile(self) -> Profile {
        self.0.profile
    }

    /// Starts again at the next update. Call it when the rule changes.
    pub fn reset(&mut self) {
        self.0.mapped = None;
    }

    /// Catches up with `source`. `rule` is called for each new centre.
    pub fn update(&mut self, source: &Profile, rule: impl FnMut(&str) -> Fate<'_>) -> &Profile {
        self.update_filtered(source, rule, |_| true)
    }

    /// Like [`update`](Self::update), with only the extra lines whose name satisfies `keep_line`.
    pub fn update_filtered(
        &mut self,
        source: &Profile,
        mut rule: impl FnMut(&str) -> Fate<'_>,
        keep_line: impl Fn(&str) -> bool,
    ) -> &Profile {
        let projection = &mut self.0;
        let has_removals = projection.map_centres(source, |profile, centre| match rule(source.name(centre)) {
            Fate::Keep => profile.find_or_add(source.name(centre)).ok(),
            Fate::MergeInto(name) => profile.find_or_add(name).ok(),
            Fate::Drop => None,
        });
        projection.follow_samples(source, usize::MAX);
        projection.profile.copy_metadata(source, keep_line);
        if has_removals {
            let mut used = SlotMap::default();
            let targets = source.centres().filter_map(|centre| projection.targets[centre.index()]?.1);
            targets.for_each(|target| _ = used.get_or_insert(target));
            projection.profile.remove_centres(|centre| !used.contains(centre));
        }
        &projection.profile
    }
}

/// The samples of a profile without its hidden centres, for drawing. It has the ids of its source,
/// and no names or annotations.
#[derive(Clone, Debug, Default)]
pub(crate) struct MaskedProfile(Projection);

impl MaskedProfile {
    pub fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// Catches up with `source`. `is_shown` is called with the name of each new centre. Returns `false`
    /// if it stopped after about `max_costs` costs, and must be called again before the profile is used.
    pub fn update(&mut self, source: &Profile, max_costs: usize, is_shown: impl Fn(&str) -> bool) -> bool {
        self.0.map_centres(source, |_, centre| is_shown(source.name(centre)).then_some(centre));
        self.0.profile.meta.kind = source.meta.kind;
        self.0.follow_samples(source, max_costs)
    }
}
