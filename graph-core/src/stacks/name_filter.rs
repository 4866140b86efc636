//! The `only` and `hide` patterns of a selection.

use regex::Regex;

use super::{Group, SelectError, Selection, resolved::compile_pattern};
use crate::analysis::extract_module;

/// Decides by name which centres a selection keeps.
#[derive(Debug)]
pub(crate) struct NameFilter {
    only: Vec<Regex>,
    hide: Vec<Regex>,
    pub groups_by_module: bool,
}

impl NameFilter {
    pub fn new(selection: &Selection) -> Result<Self, SelectError> {
        let compile = |patterns: &[String]| patterns.iter().map(|text| compile_pattern(text)).collect::<Result<_, _>>();
        let groups_by_module = selection.group == Some(Group::Module);
        Ok(Self { only: compile(&selection.only)?, hide: compile(&selection.hide)?, groups_by_module })
    }

    /// Whether a centre is kept. A pattern may match its `name` or, when grouping by module, the module in it.
    pub fn accepts(&self, name: &str) -> bool {
        self.accepts_in_module(name, self.groups_by_module.then(|| extract_module(name)).flatten())
    }

    /// Like [`accepts`](Self::accepts), with a given `module`.
    pub fn accepts_in_module(&self, name: &str, module: Option<&str>) -> bool {
        let matches = |pattern: &Regex| pattern.is_match(name) || module.is_some_and(|module| pattern.is_match(module));
        !self.hide.iter().any(matches) && (self.only.is_empty() || self.only.iter().any(matches))
    }
}
