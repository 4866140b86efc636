//! The stage of a selection that works on centre names, and so needs no stacks.

use crate::{
    Derived, Fate, Profile,
    analysis::extract_module,
    stacks::{Group, NameFilter, SelectError, Selection},
};

/// Drops centres and extra lines by name, and merges the remaining centres by module.
#[derive(Debug)]
pub(super) struct NameFilterStage {
    filter: NameFilter,
    /// An extra line, such as the heap size, describes the whole program. Above a part of the
    /// program's cost it would only flatten the bands, unless `only` requests it.
    keeps_lines: bool,
    pub derived: Derived,
    has_centres: bool,
    has_kept_centres: bool,
    has_modules: bool,
}

impl NameFilterStage {
    /// Whether `selection` drops or merges centres by name.
    pub fn is_needed(selection: &Selection) -> bool {
        selection.group == Some(Group::Module) || !selection.only.is_empty() || !selection.hide.is_empty()
    }

    pub fn new(selection: &Selection) -> Result<Self, SelectError> {
        Ok(Self {
            filter: NameFilter::new(selection)?,
            keeps_lines: !selection.filters_stacks() || !selection.only.is_empty(),
            derived: Derived::new(),
            has_centres: false,
            has_kept_centres: false,
            has_modules: false,
        })
    }

    pub fn update(&mut self, profile: &Profile) -> &Profile {
        // The centres of GHC's -hm are modules already: `Shop.Audit` is not `Audit` in `Shop`.
        let are_modules = profile.meta.title.split_whitespace().any(|word| word == "-hm");
        self.derived.update_filtered(
            profile,
            |name| {
                let module = self
                    .filter
                    .groups_by_module
                    .then(|| if are_modules { Some(name) } else { extract_module(name) })
                    .flatten();
                self.has_centres = true;
                if !self.filter.accepts_in_module(name, module) {
                    return Fate::Drop;
                }
                self.has_kept_centres = true;
                self.has_modules |= module.is_some();
                module.map_or(Fate::Keep, Fate::MergeInto)
            },
            |line_name| self.keeps_lines && self.filter.accepts_in_module(line_name, None),
        )
    }

    /// Explains a result that is probably unexpected.
    pub fn warning(&self) -> Option<&'static str> {
        if self.has_centres && !self.has_kept_centres {
            Some("the filter leaves none of the centres")
        } else if self.has_kept_centres && self.filter.groups_by_module && !self.has_modules {
            Some("no centre name contains a module, so none is grouped; with GHC, profile with -hm or -hT")
        } else {
            None
        }
    }
}
