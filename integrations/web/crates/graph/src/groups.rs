//! State that graphs share by naming the same group.

use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

use costgraph_render::{ColorMap, Link};

/// The groups of one kind. A group exists while a graph holds its [`Rc`].
#[derive(Default)]
pub struct Groups<T>(RefCell<Vec<(String, Weak<T>)>>);

thread_local! {
    pub static TIME_LINKS: Groups<Link> = Groups::default();
    pub static SCALE_LINKS: Groups<Link> = Groups::default();
    pub static COLOR_MAPS: Groups<ColorMap> = Groups::default();
}

impl<T: Default> Groups<T> {
    /// Returns the state of the group called `name`, creating it if it has no member.
    pub fn get_or_create(&self, name: String) -> Rc<T> {
        let mut groups = self.0.borrow_mut();
        groups.retain(|(_, state)| state.strong_count() > 0);
        groups.iter().find(|(other, _)| *other == name).and_then(|(_, state)| state.upgrade()).unwrap_or_else(|| {
            let state = Rc::default();
            groups.push((name, Rc::downgrade(&state)));
            state
        })
    }
}
