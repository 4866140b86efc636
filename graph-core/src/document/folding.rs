//! Merges insignificant centres into one for each side of zero.

use foldhash::HashMap;

use crate::{CentreId, Derived, Fate, Profile, analysis::select_peak, profile::ContentVersion, stacks::Selection};

/// Decides the fate of each centre that has costs. One that reaches `share` of the total size is kept, and so is
/// one with a spike of that share of the peak total. Costs of opposite signs are never merged, because they would
/// cancel and change the totals.
fn choose_fates(profile: &Profile, share: f64) -> impl Iterator<Item = (CentreId, Fate<'static>)> {
    let stats = profile.centre_stats(profile.indices());
    let min_size = share * stats.iter().map(|stats| stats.size).sum::<f64>();
    let totals = profile.totals(profile.indices());
    let min_peak = share * select_peak(totals.min_total, totals.max_total).abs();
    stats.into_iter().map(move |stats| {
        let is_significant = stats.size >= min_size || select_peak(stats.min, stats.max).abs() >= min_peak;
        let fate = match (is_significant, stats.min < 0.0, stats.max > 0.0) {
            (false, false, _) => FOLD_POSITIVE,
            (false, true, false) => FOLD_NEGATIVE,
            _ => Fate::Keep,
        };
        (stats.centre, fate)
    })
}

const FOLD_POSITIVE: Fate<'static> = Fate::MergeInto(Selection::FOLDED);
const FOLD_NEGATIVE: Fate<'static> = Fate::MergeInto(Selection::FOLDED_NEGATIVE);

/// Folds two runs alike. A centre that was folded in only one of them would seem to appear or vanish.
pub(super) fn fold_runs(runs: [&Profile; 2], share: f64) -> [Profile; 2] {
    let mut fates = HashMap::default();
    for run in runs {
        for (centre, fate) in choose_fates(run, share) {
            if *fates.entry(run.name(centre)).or_insert(fate) != fate {
                fates.insert(run.name(centre), Fate::Keep);
            }
        }
    }
    runs.map(|run| {
        let mut derived = Derived::new();
        derived.update(run, |name| fates.get(name).copied().unwrap_or(FOLD_POSITIVE));
        derived.into_profile()
    })
}

/// Folds a profile that may grow. The result is always that of folding all current samples at once.
#[derive(Debug, Default)]
pub(super) struct FoldingStage {
    /// The source's version at the last classification.
    classified: Option<ContentVersion>,
    /// By centre index: the source's centre, and its fate.
    decisions: Vec<Option<(CentreId, Fate<'static>)>>,
    pub derived: Derived,
}

impl FoldingStage {
    pub fn update(&mut self, profile: &Profile, share: f64) -> &Profile {
        let state = profile.content_version();
        if self.classified.as_ref() != Some(&state) {
            self.classified = Some(state);
            self.classify_centres(profile, share);
        }
        let find_decision = |name: &str| self.decisions[profile.find(name)?.index()];
        self.derived.update(profile, |name| find_decision(name).map_or(FOLD_POSITIVE, |(_, fate)| fate))
    }

    fn classify_centres(&mut self, profile: &Profile, share: f64) {
        let mut fates = vec![FOLD_POSITIVE; profile.centre_index_bound()];
        choose_fates(profile, share).for_each(|(centre, fate)| fates[centre.index()] = fate);
        // Folding a single centre would only hide its name.
        for fold in [FOLD_POSITIVE, FOLD_NEGATIVE] {
            let folded = Vec::from_iter(profile.centres().filter(|centre| fates[centre.index()] == fold).take(2));
            if let [centre] = folded[..] {
                fates[centre.index()] = Fate::Keep;
            }
        }
        // New centres do not affect the samples that were already derived.
        self.decisions.resize(fates.len(), None);
        for centre in profile.centres() {
            let fate = fates[centre.index()];
            if self.decisions[centre.index()]
                .replace((centre, fate))
                .is_some_and(|old| old.0 == centre && old.1 != fate)
            {
                self.derived.reset();
            }
        }
    }
}
