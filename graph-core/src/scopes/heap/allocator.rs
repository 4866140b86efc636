//! The global allocator. All the `unsafe` code of scopes is here.
//!
//! ```text
//! | the caller's `layout.size()` bytes | tag: 2 bytes, unaligned |
//! ^ aligned to `layout.align()`
//! ```
//!
//! The tag is a trailer because a header would have to be padded to the alignment, which can be a page or more.
//!
//! # Invariants
//!
//! 1. A live block with `layout` is a live block of the inner allocator, at the same address, with
//!    `add_trailer(layout)`.
//! 2. Its trailer holds the tag that was charged `layout.size()` bytes for it. The caller never accesses the trailer.
//! 3. The provenance of the inner allocator's pointer is exposed. A caller may return a pointer that is valid only
//!    for `layout.size()` bytes, so the trailer is read, and the block is freed, through the exposed provenance.
//! 4. Besides the inner allocator, only `counters` is called, which does not allocate, lock or unwind.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ptr,
};

use super::{
    counters::{add_bytes, get_current_tag},
    tag::Tag,
};

/// A global allocator that wraps another, and charges each block to the scope that allocated it until it is freed.
///
/// ```
/// use std::alloc::System;
/// use costgraph_core::scopes::{ScopedAllocator, Scopes};
///
/// #[global_allocator]
/// static HEAP: ScopedAllocator = ScopedAllocator::new(System);
///
/// fn main() {
///     let scopes = Scopes::new();
///     let cache = {
///         let _scope = scopes.enter("cache");
///         vec![0_u8; 1000]
///     };
///     assert!(HEAP.live_bytes().contains(&("cache", 1000)));
///     drop(cache);
///     assert!(HEAP.live_bytes().contains(&("cache", 0)));
/// }
/// ```
///
/// It counts requested bytes. A reallocation counts as a free, and an allocation in the current scope. The counts
/// belong to the process, so several of these allocators would share them.
#[derive(Debug, Default)]
pub struct ScopedAllocator<A = System> {
    inner: A,
}

impl<A> ScopedAllocator<A> {
    /// Wraps `inner`, which is asked for two more bytes with each block.
    pub const fn new(inner: A) -> Self {
        Self { inner }
    }
}

/// Returns `None` if the size would exceed the limit of a `Layout`.
#[inline]
fn add_trailer(layout: Layout) -> Option<Layout> {
    layout.extend_packed(Layout::new::<Tag>()).ok()
}

/// Tags and charges a new block, unless it is null, and returns it.
///
/// # Safety
///
/// `block` is null, or valid for writes of `size` bytes and a trailer.
#[inline]
unsafe fn charge_block(block: *mut u8, size: usize) -> *mut u8 {
    if !block.is_null() {
        let tag = get_current_tag();
        block.expose_provenance();
        // SAFETY: the caller guarantees that the trailer is in bounds.
        unsafe { block.add(size).cast::<Tag>().write_unaligned(tag) };
        add_bytes(tag, size as i64);
    }
    block
}

/// Returns the inner allocator's pointer and layout for a block, and its tag.
///
/// # Safety
///
/// `block` is a live block of a [`ScopedAllocator`], with `layout`.
#[inline]
unsafe fn inspect_block(block: *mut u8, layout: Layout) -> (*mut u8, Layout, Tag) {
    let block = ptr::with_exposed_provenance_mut::<u8>(block.addr());
    // SAFETY: the extended layout exists by invariant 1, and the trailer is readable by invariants 2 and 3.
    unsafe { (block, add_trailer(layout).unwrap_unchecked(), block.add(layout.size()).cast::<Tag>().read_unaligned()) }
}

// SAFETY: each method forwards a layout with the same alignment and a greater size to `inner`, and writes only to
// the trailer. It cannot unwind, by invariant 4.
unsafe impl<A: GlobalAlloc> GlobalAlloc for ScopedAllocator<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(inner_layout) = add_trailer(layout) else { return ptr::null_mut() };
        // SAFETY: `inner_layout` is not empty, and has room for the trailer.
        unsafe { charge_block(self.inner.alloc(inner_layout), layout.size()) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(inner_layout) = add_trailer(layout) else { return ptr::null_mut() };
        // SAFETY: as in `alloc`.
        unsafe { charge_block(self.inner.alloc_zeroed(inner_layout), layout.size()) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller guarantees that `block` is live, with `layout`.
        let (block, inner_layout, tag) = unsafe { inspect_block(block, layout) };
        add_bytes(tag, -(layout.size() as i64));
        // SAFETY: invariant 1.
        unsafe { self.inner.dealloc(block, inner_layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let new_layout = Layout::from_size_align(new_size, layout.align()).ok().and_then(add_trailer);
        let Some(new_layout) = new_layout else { return ptr::null_mut() };
        // SAFETY: the caller guarantees that `block` is live, with `layout`.
        let (block, inner_layout, tag) = unsafe { inspect_block(block, layout) };
        // SAFETY: invariant 1, and `new_layout` is valid and not empty. On failure the old block is unchanged.
        let new_block = unsafe { self.inner.realloc(block, inner_layout, new_layout.size()) };
        if !new_block.is_null() {
            add_bytes(tag, -(layout.size() as i64));
        }
        // SAFETY: `new_layout` has room for the trailer.
        unsafe { charge_block(new_block, new_size) }
    }
}
