//! The byte counters, which the allocator updates. Nothing here allocates, locks or panics.
//!
//! A *shard* has a counter for each tag. A thread claims one at its first allocation and is then its only writer,
//! so an update is a plain load and store. Freeing another thread's block subtracts from the freeing thread's shard:
//! a counter may be negative, and only the sum over the shards is meaningful. A shard keeps its counts when its thread
//! exits, and the next thread continues from them.
//!
//! A thread that has no shard, because all are claimed or because it is exiting, updates a shared one atomically.

use std::{
    cell::Cell,
    sync::atomic::{
        AtomicBool, AtomicI64, AtomicUsize,
        Ordering::{Acquire, Relaxed, Release},
    },
};

use super::tag::{TAG_COUNT, Tag};

/// The shards are zero-initialised statics, so one that is unused takes only address space.
const SHARD_COUNT: usize = 256;

/// Aligned so that two threads never write to one pair of cache lines.
#[repr(align(128))]
struct Shard([AtomicI64; TAG_COUNT]);

impl Shard {
    const fn new() -> Self {
        Self([const { AtomicI64::new(0) }; TAG_COUNT])
    }
}

static SHARDS: [Shard; SHARD_COUNT] = [const { Shard::new() }; SHARD_COUNT];
static IS_CLAIMED: [AtomicBool; SHARD_COUNT] = [const { AtomicBool::new(false) }; SHARD_COUNT];
/// No shard from this index on has ever been claimed.
static USED_SHARD_COUNT: AtomicUsize = AtomicUsize::new(0);
static SHARED_SHARD: Shard = Shard::new();

// The standard library guarantees that `thread_local!` does not use the global allocator.
thread_local! {
    /// Has no destructor, so it is usable until the thread ends.
    static THREAD: ThreadState = const {
        ThreadState {
            shard: Cell::new(None),
            tag: Cell::new(Tag::UNSCOPED),
            counter: Cell::new(None),
            has_tried_claim: Cell::new(false),
        }
    };
    static CLAIM: Claim = const { Claim(Cell::new(None)) };
}

struct ThreadState {
    shard: Cell<Option<&'static Shard>>,
    tag: Cell<Tag>,
    /// The counter of `tag` in `shard`.
    counter: Cell<Option<&'static AtomicI64>>,
    has_tried_claim: Cell<bool>,
}

impl ThreadState {
    #[inline]
    fn update(&self, shard: Option<&'static Shard>, tag: Tag) {
        self.shard.set(shard);
        self.tag.set(tag);
        self.counter.set(shard.map(|shard| &shard.0[tag.index()]));
    }
}

/// Releases the thread's shard when the thread exits.
struct Claim(Cell<Option<&'static AtomicBool>>);

impl Drop for Claim {
    fn drop(&mut self) {
        THREAD.with(|thread| thread.update(None, thread.tag.get()));
        if let Some(is_claimed) = self.0.take() {
            // Publishes the counts to the shard's next owner.
            is_claimed.store(false, Release);
        }
    }
}

#[inline]
pub(super) fn get_current_tag() -> Tag {
    THREAD.with(|thread| thread.tag.get())
}

#[inline]
pub(super) fn replace_current_tag(tag: Tag) -> Tag {
    let previous_tag = get_current_tag();
    THREAD.with(|thread| thread.update(thread.shard.get(), tag));
    previous_tag
}

/// Adds `bytes`, which may be negative, to the live bytes of `tag`.
#[inline]
pub(super) fn add_bytes(tag: Tag, bytes: i64) {
    // Most blocks are freed in the scope that allocated them. The processor can then update the counter without
    // waiting for the block's tag to be loaded.
    match THREAD.with(|thread| thread.counter.get()) {
        Some(counter) if tag == get_current_tag() => add_unshared(counter, bytes),
        _ => add_bytes_by_index(tag, bytes),
    }
}

#[inline(never)]
fn add_bytes_by_index(tag: Tag, bytes: i64) {
    match THREAD.with(|thread| thread.shard.get()) {
        Some(shard) => add_unshared(&shard.0[tag.index()], bytes),
        None => add_shared_bytes(tag, bytes),
    }
}

#[inline]
fn add_unshared(counter: &AtomicI64, bytes: i64) {
    counter.store(counter.load(Relaxed).wrapping_add(bytes), Relaxed);
}

#[cold]
#[inline(never)]
fn add_shared_bytes(tag: Tag, bytes: i64) {
    SHARED_SHARD.0[tag.index()].fetch_add(bytes, Relaxed);
    if !THREAD.with(|thread| thread.has_tried_claim.replace(true)) {
        _ = CLAIM.try_with(claim_shard);
    }
}

fn claim_shard(claim: &Claim) {
    let mut candidates = (1..).zip(SHARDS.iter().zip(&IS_CLAIMED));
    if let Some((count, (shard, is_claimed))) = candidates.find(|(_, (_, is_claimed))| !is_claimed.swap(true, Acquire))
    {
        USED_SHARD_COUNT.fetch_max(count, Relaxed);
        claim.0.set(Some(is_claimed));
        THREAD.with(|thread| thread.update(Some(shard), thread.tag.get()));
    }
}

/// Sums the counters of `tag`.
///
/// The shards are not read at one instant, so a sum can include a block's free without its allocation, or the
/// reverse. That error is large only if the reader is preempted, which the median of three sums discards.
pub(super) fn read_live_bytes(tag: Tag) -> u64 {
    let mut sums = [(); 3].map(|()| {
        let shards = SHARDS.iter().take(USED_SHARD_COUNT.load(Relaxed)).chain([&SHARED_SHARD]);
        shards.fold(0_i64, |sum, shard| sum.wrapping_add(shard.0[tag.index()].load(Relaxed)))
    });
    sums.sort_unstable();
    sums[1].try_into().unwrap_or(0)
}
