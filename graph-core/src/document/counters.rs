//! Access to a document's counters.

use super::model::Document;
use crate::counters::{CounterStore, Counters};

impl<'a> Counters<'a> {
    /// The counters of `document`, if it has any.
    pub fn of(document: &'a mut Document) -> Option<Self> {
        let Document { profile, warnings, counters, .. } = document;
        Some(Self::new(counters.as_mut()?, profile, warnings))
    }

    /// The counters of `document`. If it has none, its profile is replaced by that of empty counters.
    pub fn start(document: &'a mut Document) -> Self {
        let Document { profile, warnings, counters, format, .. } = document;
        let store = counters.get_or_insert_with(|| {
            let store;
            (store, *profile) = CounterStore::new(profile.retention());
            *format = "counters";
            Box::new(store)
        });
        Self::new(store, profile, warnings)
    }
}
