//! Live heap bytes by scope.
//!
//! Each scope name has a process-wide [`Tag`]. The allocator stores the thread's current tag with each block, so
//! that freeing the block credits the scope that was charged for it.

mod allocator;
mod counters;
mod stack;
mod tag;

pub use allocator::ScopedAllocator;
pub(super) use stack::{is_thread_exiting, pop_tag, push_tag, remove_last, run_as_profiler};
pub(super) use tag::Tag;

impl<A> ScopedAllocator<A> {
    /// The live bytes of every scope that has been entered, in order of first use, after those of `(no scope)`
    /// and `(costgraph)`.
    ///
    /// The figures are exact, and include the returned vector, if no other thread allocates or frees during the
    /// call. Otherwise each may be off by what its scope allocated and freed during the call.
    pub fn live_bytes(&self) -> Vec<(&'static str, u64)> {
        let mut scopes = run_as_profiler(|| Tag::list_names(|name| (name, 0)));
        for (tag, (_, bytes)) in (0..).map(Tag::from_bits).zip(&mut scopes) {
            *bytes = counters::read_live_bytes(tag);
        }
        scopes
    }
}
