//! `ScopedAllocator` as the global allocator, between two counting allocators.
#![allow(clippy::unwrap_used)]

mod counting;
mod reporters;
mod sums;
mod tasks;

use std::{
    alloc::System,
    sync::{Mutex, MutexGuard, PoisonError, atomic::Ordering::SeqCst},
    time::{Duration, Instant},
};

use costgraph_core::scopes::{ScopedAllocator, Scopes};
use counting::{CountingAllocator, MAX_BLOCK_BYTES};

#[global_allocator]
static ALLOCATOR: CountingAllocator<Heap> =
    CountingAllocator::new(ScopedAllocator::new(CountingAllocator::new(System, MAX_BLOCK_BYTES)), usize::MAX);

type Heap = ScopedAllocator<CountingAllocator<System>>;

static HEAP: &Heap = &ALLOCATOR.inner;

/// Serialises the tests, which share the process's heap.
fn lock_heap() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn get_live_bytes(scope: &str) -> u64 {
    HEAP.live_bytes().into_iter().find(|(name, _)| *name == scope).unwrap().1
}

fn allocate_in(scopes: &Scopes, name: &'static str, size: usize) -> Vec<u8> {
    let _scope = scopes.enter(name);
    vec![1; size]
}

/// Asserts that the scopes add up to the reference's count. It retries, because the test harness's threads may be
/// allocating; a miscount is permanent.
#[track_caller]
fn assert_sum_is_exact() {
    let start = Instant::now();
    loop {
        let scopes = HEAP.live_bytes();
        let (sum, expected) =
            (scopes.iter().map(|&(_, bytes)| bytes as i64).sum::<i64>(), ALLOCATOR.live_bytes.load(SeqCst));
        if expected == sum {
            break;
        }
        assert!(start.elapsed() < Duration::from_secs(10), "the scopes have {sum} bytes, expected {expected}");
        std::thread::yield_now();
    }
    assert_eq!(ALLOCATOR.max_depth.load(SeqCst), 0, "the allocator was called re-entrantly");
}
