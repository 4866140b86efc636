mod labels;
mod my_code;
mod reference;
mod selection;
mod source;
mod trend;

use costgraph_core::{Derived, Fate, Profile, document::SelectedProfile, formats::Document, stacks::Selection};

/// A copy of the profile that a selection gives.
#[track_caller]
pub fn select(document: &Document, selection: &Selection) -> Profile {
    let mut copy = Derived::new();
    copy.update(SelectedProfile::new(selection.clone()).update(document).unwrap(), |_| Fate::Keep);
    copy.into_profile()
}

fn entry(function: &str) -> Selection {
    Selection { entry: Some(function.into()), ..Selection::default() }
}

fn split(functions: &[&str]) -> Selection {
    Selection { split: functions.iter().map(|&function| function.into()).collect(), ..Selection::default() }
}
