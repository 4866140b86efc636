//! Entering scopes, and measuring the time spent in them.

use std::{collections::BTreeMap, future::poll_fn, marker::PhantomData, mem, pin::pin, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;
use thread_local::ThreadLocal;
use web_time::Instant;

use super::heap::{Tag, is_thread_exiting, pop_tag, push_tag, remove_last, run_as_profiler};

/// The time that any number of threads spend in named scopes. Clones share their sums.
///
/// Time is attributed only to a thread's innermost scope, so the sums add up to the time spent in any scope.
#[derive(Clone, Debug, Default)]
pub struct Scopes {
    /// Each lock is contended only when the sums are taken.
    timers: Arc<ThreadLocal<Mutex<ThreadTimer>>>,
}

#[derive(Debug)]
struct ThreadTimer {
    slot_by_name: HashMap<&'static str, usize>,
    /// Indexed by slot.
    nanoseconds: Vec<u64>,
    /// Indexed by slot.
    tags: Vec<Tag>,
    /// The slots of the scopes that have been entered, innermost last.
    scope_stack: Vec<usize>,
    last_update: Instant,
}

impl ThreadTimer {
    fn new() -> Self {
        Self {
            slot_by_name: HashMap::default(),
            nanoseconds: Vec::new(),
            tags: Vec::new(),
            scope_stack: Vec::new(),
            last_update: Instant::now(),
        }
    }

    /// Adds the time since the last call to the innermost scope.
    #[inline]
    fn record_elapsed(&mut self) {
        let now = Instant::now();
        if let Some(&slot) = self.scope_stack.last() {
            self.nanoseconds[slot] += (now - self.last_update).as_nanos() as u64;
        }
        self.last_update = now;
    }

    /// Starts timing `name`, and returns its slot and its tag.
    #[inline]
    fn enter(&mut self, name: &'static str) -> (usize, Tag) {
        let slot = *self.slot_by_name.entry(name).or_insert_with(|| {
            self.nanoseconds.push(0);
            self.tags.push(Tag::intern(name));
            self.nanoseconds.len() - 1
        });
        self.record_elapsed();
        self.scope_stack.push(slot);
        (slot, self.tags[slot])
    }

    #[inline]
    fn exit(&mut self, slot: usize) {
        self.record_elapsed();
        remove_last(&mut self.scope_stack, slot);
        pop_tag(self.tags[slot]);
    }
}

/// Counts time and allocations towards a scope until it is dropped.
#[derive(Debug)]
#[must_use = "the scope ends when this is dropped; bind it to a name such as `_scope`"]
pub struct ScopeGuard<'a> {
    /// The timer and the slot. `None` for a scope that was entered while its thread exits.
    entry: Option<(&'a Mutex<ThreadTimer>, usize)>,
    /// A guard must be dropped on the thread whose scope stack it is in.
    not_send: PhantomData<*const ()>,
}

impl Scopes {
    /// Creates an empty set of scopes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Enters a scope on this thread. Do not hold the guard across an `.await`: use [`Self::wrap_future`].
    #[inline]
    pub fn enter(&self, name: &'static str) -> ScopeGuard<'_> {
        // `ThreadLocal::get_or` panics once its own thread-local variable is destroyed. The tag stack is first
        // used after that variable, so it is destroyed before it.
        let entry = (!is_thread_exiting()).then(|| {
            let (timer, (slot, tag)) = run_as_profiler(|| {
                let timer = self.timers.get_or(|| Mutex::new(ThreadTimer::new()));
                (timer, timer.lock().enter(name))
            });
            push_tag(tag);
            (timer, slot)
        });
        ScopeGuard { entry, not_send: PhantomData }
    }

    /// Ends the innermost scope called `name` on this thread, whose guard was forgotten.
    #[cfg(feature = "tracing")]
    pub(super) fn exit(&self, name: &'static str) {
        if !is_thread_exiting()
            && let Some(mut timer) = self.timers.get().map(Mutex::lock)
            && let Some(&slot) = timer.slot_by_name.get(name)
        {
            timer.exit(slot);
        }
    }

    /// Runs `future` in a scope, which is entered for each poll. It is therefore charged correctly on any thread,
    /// and takes no time while it is suspended.
    pub fn wrap_future<F: Future>(&self, name: &'static str, future: F) -> impl Future<Output = F::Output> + use<F> {
        let scopes = self.clone();
        async move {
            let mut future = pin!(future);
            poll_fn(|context| {
                let _scope = scopes.enter(name);
                future.as_mut().poll(context)
            })
            .await
        }
    }

    /// The seconds spent in each scope since the last call, by all threads, in order of name. A
    /// scope that is still open contributes its time so far.
    pub fn take(&self) -> Vec<(&'static str, f64)> {
        let mut totals = BTreeMap::<_, u64>::new();
        for timer in self.timers.iter() {
            let timer = &mut *timer.lock();
            timer.record_elapsed();
            for (&name, &slot) in &timer.slot_by_name {
                *totals.entry(name).or_default() += mem::take(&mut timer.nanoseconds[slot]);
            }
        }
        totals.into_iter().map(|(name, nanoseconds)| (name, nanoseconds as f64 / 1e9)).collect()
    }
}

impl Drop for ScopeGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((timer, slot)) = self.entry {
            timer.lock().exit(slot);
        }
    }
}
