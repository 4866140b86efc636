//! The scopes that a thread is in, across all [`Scopes`](crate::scopes::Scopes). The innermost is charged.

use std::cell::{Cell, RefCell};

use super::{counters::replace_current_tag, tag::Tag};

thread_local! {
    static STACK: RefCell<TagStack> = const { RefCell::new(TagStack(Vec::new())) };
    static IS_EXITING: Cell<bool> = const { Cell::new(false) };
}

/// Innermost last.
struct TagStack(Vec<Tag>);

impl Drop for TagStack {
    fn drop(&mut self) {
        IS_EXITING.set(true);
        replace_current_tag(Tag::UNSCOPED);
    }
}

/// Whether this thread has used [`push_tag`], and its thread-local variables are now being destroyed.
#[inline]
pub(in crate::scopes) fn is_thread_exiting() -> bool {
    IS_EXITING.get()
}

/// Charges this thread's allocations to `tag`.
#[inline]
pub(in crate::scopes) fn push_tag(tag: Tag) {
    update_stack(|tags| tags.push(tag));
}

/// Removes the innermost occurrence of `tag`, which need not be the innermost scope.
#[inline]
pub(in crate::scopes) fn pop_tag(tag: Tag) {
    update_stack(|tags| remove_last(tags, tag));
}

#[inline]
fn update_stack(update: impl FnOnce(&mut Vec<Tag>)) {
    _ = STACK.try_with(|stack| {
        let TagStack(tags) = &mut *stack.borrow_mut();
        replace_current_tag(Tag::PROFILER);
        update(tags);
        replace_current_tag(tags.last().copied().unwrap_or(Tag::UNSCOPED));
    });
}

/// Removes the last occurrence of `value`. Scopes usually end innermost first, but any order is possible.
#[inline]
pub(in crate::scopes) fn remove_last<T: PartialEq>(values: &mut Vec<T>, value: T) {
    if values.pop_if(|last| *last == value).is_none()
        && let Some(index) = values.iter().rposition(|other| *other == value)
    {
        values.remove(index);
    }
}

/// Runs `function` with its allocations charged to `(costgraph)`, so that they do not appear in a user's scope.
#[inline]
pub(in crate::scopes) fn run_as_profiler<T>(function: impl FnOnce() -> T) -> T {
    let previous_tag = replace_current_tag(Tag::PROFILER);
    let result = function();
    replace_current_tag(previous_tag);
    result
}
