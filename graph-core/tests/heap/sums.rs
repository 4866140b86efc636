use std::{
    cell::RefCell,
    sync::{Barrier, Mutex},
    thread,
};

use costgraph_core::scopes::Scopes;

use crate::{allocate_in, assert_sum_is_exact, counting::MAX_BLOCK_BYTES, get_live_bytes, lock_heap};

#[test]
fn a_block_is_charged_to_the_innermost_scope_until_it_is_freed() {
    let (_lock, scopes, other_scopes) = (lock_heap(), Scopes::new(), Scopes::new());
    let outer = scopes.enter("outer");
    let inner_block = allocate_in(&other_scopes, "inner", 100);
    let outer_block = vec![0_u8; 7];
    let last = scopes.enter("last");
    drop(outer);
    let last_block = Box::new(1_u64);
    drop(last);
    let _unscoped_block = Box::new([0_u8; 11]);
    assert_eq!(["outer", "inner", "last"].map(get_live_bytes), [7, 100, 8]);

    let free = || {
        let _scope = scopes.enter("last");
        drop((inner_block, outer_block, last_block));
    };
    thread::scope(|threads| threads.spawn(free).join().unwrap());
    assert_eq!(["outer", "inner", "last"].map(get_live_bytes), [0; 3]);
    assert_sum_is_exact();
}

#[test]
fn reallocation_moves_the_charge_unless_it_fails() {
    let (_lock, scopes) = (lock_heap(), Scopes::new());
    let mut block = allocate_in(&scopes, "creator", 10);
    let scope = scopes.enter("resizer");
    // The inner allocator refuses the first size. The others overflow when the tag is added.
    for size in [MAX_BLOCK_BYTES, isize::MAX as usize - 1, isize::MAX as usize] {
        let mut empty = Vec::<u8>::new();
        assert!(block.try_reserve_exact(size - 10).is_err() && empty.try_reserve_exact(size).is_err());
    }
    assert_eq!(["creator", "resizer"].map(get_live_bytes), [10, 0]);
    block.reserve_exact(990);
    assert_eq!(["creator", "resizer"].map(get_live_bytes), [0, 1000]);
    block.shrink_to_fit();
    drop(scope);
    assert_eq!((get_live_bytes("resizer"), &block[..]), (10, &[1; 10][..]));
    assert_sum_is_exact();
}

#[derive(Clone, Copy)]
#[repr(align(16384))]
struct Page([u8; 16384]);

/// A vector whose bytes all equal its scope's index.
enum Block {
    Bytes(Vec<u8>),
    Pages(Vec<Page>),
}

impl Block {
    /// Checks the contents, which a misplaced tag would overwrite, and then reallocates. Returns the new size.
    fn resize(&mut self, old_value: u8, value: u8, len: usize) -> usize {
        fn resize_exactly<T: Copy>(vector: &mut Vec<T>, len: usize, value: T) -> usize {
            let len = len + usize::from(len == vector.len());
            vector.clear();
            vector.reserve_exact(len);
            vector.resize(len, value);
            vector.shrink_to_fit();
            assert!(vector.as_ptr().is_aligned());
            size_of::<T>() * len
        }
        match self {
            Self::Bytes(bytes) => {
                assert!(bytes.iter().all(|&byte| byte == old_value));
                resize_exactly(bytes, len, value)
            }
            Self::Pages(pages) => {
                assert!(pages.iter().all(|Page(bytes)| bytes[0] == old_value && bytes.ends_with(&[old_value; 2])));
                resize_exactly(pages, len % 3, Page([value; _]))
            }
        }
    }
}

#[test]
fn threads_that_exchange_and_resize_blocks_match_a_model() {
    const NAMES: [&str; 4] = ["model 0", "model 1", "model 2", "model 3"];
    let (_lock, scopes) = (lock_heap(), Scopes::new());
    let create_block = |index| if index % 8 == 0 { Block::Pages(Vec::new()) } else { Block::Bytes(Vec::new()) };
    // Each block, with the index of its scope and its size.
    let blocks: Vec<_> = (0..64).map(|index| Mutex::new((create_block(index), 0, 0))).collect();
    // The second round has more threads at once than there are shards.
    for (thread_count, step_count) in [(8, 2000), (300, 20), (8, 2000)] {
        let barrier = Barrier::new(thread_count);
        let run_thread = |seed| {
            let mut random = fastrand::Rng::with_seed(seed as u64);
            for step in 0..step_count {
                if step == 1 {
                    barrier.wait();
                }
                let (scope_index, len) = (random.usize(..NAMES.len()), random.usize(..100));
                let (block, owner, size) = &mut *blocks[random.usize(..blocks.len())].lock().unwrap();
                let _scope = scopes.enter(NAMES[scope_index]);
                (*size, *owner) = (block.resize(*owner as u8, scope_index as u8, len), scope_index);
                assert!(vec![0_u8; len].iter().all(|&byte| byte == 0));
            }
        };
        thread::scope(|threads| (0..thread_count).for_each(|seed| _ = threads.spawn(move || run_thread(seed))));
        let mut expected = [0; NAMES.len()];
        for block in &blocks {
            let (_, owner, size) = &*block.lock().unwrap();
            expected[*owner] += *size as u64;
        }
        assert_eq!(NAMES.map(get_live_bytes), expected);
        assert_sum_is_exact();
    }
    drop(blocks);
    assert_eq!(NAMES.map(get_live_bytes), [0; 4]);
}

#[test]
fn thread_local_destructors_can_allocate_free_and_enter_scopes() {
    struct ExitHook(Scopes, #[expect(dead_code, reason = "freed at thread exit")] Vec<u8>);
    impl Drop for ExitHook {
        fn drop(&mut self) {
            allocate_in(&self.0, "at exit", 3).leak();
        }
    }
    thread_local! {
        static EARLY_HOOK: RefCell<Option<ExitHook>> = const { RefCell::new(None) };
        static LATE_HOOK: RefCell<Option<ExitHook>> = const { RefCell::new(None) };
    }

    let (_lock, scopes) = (lock_heap(), Scopes::new());
    // More threads than shards, one after another.
    for _ in 0..300 {
        let scopes = scopes.clone();
        let run = move || {
            // This one is destroyed after the thread-local variables of scopes.
            EARLY_HOOK.set(None);
            EARLY_HOOK.set(Some(ExitHook(scopes.clone(), allocate_in(&scopes, "thread-local", 50))));
            LATE_HOOK.set(Some(ExitHook(scopes.clone(), allocate_in(&scopes, "thread-local", 50))));
            allocate_in(&scopes, "outlives its thread", 5).leak();
        };
        thread::spawn(run).join().unwrap();
    }
    assert_eq!(["thread-local", "outlives its thread", "at exit"].map(get_live_bytes), [0, 1500, 900]);
    assert_sum_is_exact();
}
