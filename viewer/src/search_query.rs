//! A search for names, as the user types it.

use std::sync::Arc;

use costgraph_core::flame::FlameTree;
use regex::Regex;

/// A case-insensitive query. It matches as a literal, and also as a regular expression if it is a valid
/// one, because names such as `[]` and `(,)` contain metacharacters. The empty query matches every name.
#[derive(Clone, Default)]
pub struct SearchQuery(Option<Arc<Regex>>);

impl SearchQuery {
    pub fn new(text: &str) -> Self {
        let (text, escaped) = (text.trim(), regex::escape(text.trim()));
        let is_regex = escaped != text && Regex::new(text).is_ok();
        let combined = if is_regex { format!("(?i){escaped}|{text}") } else { format!("(?i){escaped}") };
        Self(Regex::new(&combined).ok().filter(|_| !text.is_empty()).map(Arc::new))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_none_or(|pattern| pattern.is_match(name))
    }

    /// The query as a regular expression. `None` if it is empty.
    pub fn pattern(&self) -> Option<&str> {
        self.0.as_deref().map(Regex::as_str)
    }

    /// Marks the matching functions of `tree`, unless the query is empty.
    pub fn mark_matches(&self, tree: FlameTree) -> FlameTree {
        if self.0.is_some() { tree.with_search(|name| self.matches(name)) } else { tree }
    }
}

impl PartialEq for SearchQuery {
    fn eq(&self, other: &Self) -> bool {
        self.pattern() == other.pattern()
    }
}
