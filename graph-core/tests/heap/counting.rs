//! The reference: an allocator that counts with one shared atomic.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::Cell,
    sync::atomic::{AtomicI64, Ordering::SeqCst},
};

/// Larger requests fail.
pub const MAX_BLOCK_BYTES: usize = 1 << 30;

thread_local! {
    /// How many calls of a `CountingAllocator` this thread is in.
    static DEPTH: Cell<i64> = const { Cell::new(0) };
}

pub struct CountingAllocator<A> {
    pub inner: A,
    pub live_bytes: AtomicI64,
    /// The greatest depth at which this allocator has been called.
    pub max_depth: AtomicI64,
    max_block_bytes: usize,
}

impl<A> CountingAllocator<A> {
    pub const fn new(inner: A, max_block_bytes: usize) -> Self {
        let [live_bytes, max_depth] = [const { AtomicI64::new(0) }; 2];
        Self { inner, live_bytes, max_depth, max_block_bytes }
    }

    /// Calls `function`, and counts a change from `old_size` to `new_size` unless it returns null.
    fn count_call(&self, old_size: usize, new_size: usize, function: impl FnOnce() -> *mut u8) -> *mut u8 {
        if new_size > self.max_block_bytes {
            return std::ptr::null_mut();
        }
        self.max_depth.fetch_max(DEPTH.replace(DEPTH.get() + 1), SeqCst);
        let block = function();
        DEPTH.set(DEPTH.get() - 1);
        if !block.is_null() {
            self.live_bytes.fetch_add(new_size as i64 - old_size as i64, SeqCst);
        }
        block
    }
}

// SAFETY: each call fails, or is forwarded unchanged.
unsafe impl<A: GlobalAlloc> GlobalAlloc for CountingAllocator<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.count_call(0, layout.size(), || unsafe { self.inner.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.count_call(0, layout.size(), || unsafe { self.inner.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.count_call(layout.size(), 0, || {
            unsafe { self.inner.dealloc(block, layout) };
            block
        });
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        self.count_call(layout.size(), new_size, || unsafe { self.inner.realloc(block, layout, new_size) })
    }
}
