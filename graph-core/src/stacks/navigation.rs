//! Selections for drilling down.

use super::{Group, Selection, Stacks, resolved::ResolvedSelection};

impl Stacks {
    /// The selection that expands `centre`: a function into its callees, a library into its functions, a
    /// file into its lines, or a label into its samples. `None` if it cannot be expanded.
    pub fn drill_into(&self, selection: &Selection, centre: &str) -> Option<Selection> {
        let mut expanded = selection.clone();
        let group = selection.group.filter(|_| selection.split.is_empty());
        match group {
            _ if matches!(centre, Selection::FOLDED | Selection::FOLDED_NEGATIVE) && selection.fold.is_some() => {
                expanded.fold = None
            }
            _ if selection.group_label.is_some() && selection.split.is_empty() => {
                expanded.labels.retain(|label| label.split('=').next() != selection.group_label.as_deref());
                expanded.labels.push(centre.into());
                expanded.group_label = None;
            }
            // GHC's own bands are complete stacks, which have no callees.
            None if self.has_reader_named_centres && selection.preserves_centres() => {
                expanded.group = Some(Group::Function)
            }
            None | Some(Group::Function) => {
                self.frames.find(centre).filter(|&name| self.frames.iter().any(|frame| frame.function == name))?;
                expanded.split.push(centre.into());
            }
            Some(Group::Library) => {
                (expanded.library, expanded.group) = (Some(build_library_pattern(&[centre])), Some(Group::Function));
            }
            Some(Group::File) => {
                expanded.only = vec![format!("^{}:", regex::escape(centre))];
                expanded.group = Some(Group::Line);
            }
            Some(Group::Line | Group::Module) => return None,
        }
        ResolvedSelection::new(self, &expanded).is_ok().then_some(expanded)
    }
}

/// A pattern for [`Selection::library`] that matches exactly the libraries with these file `names`.
pub fn build_library_pattern(names: &[&str]) -> String {
    format!(r"(^|[/\\])({})$", names.iter().map(|name| regex::escape(name)).collect::<Vec<_>>().join("|"))
}
