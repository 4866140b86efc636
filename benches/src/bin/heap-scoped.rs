//! The `heap` benchmark's worker for `ScopedAllocator`, with a reporter running.

use std::{alloc::System, time::Duration};

use costgraph_core::{
    Profile,
    scopes::{ScopedAllocator, Scopes},
};

#[global_allocator]
static HEAP: ScopedAllocator = ScopedAllocator::new(System);

fn main() -> anyhow::Result<()> {
    let (scopes, mut profile) = (Scopes::new(), Profile::new());
    let _reporter = HEAP.feed(&mut profile, Duration::from_millis(100));
    costgraph_benches::heap_workloads::run_worker(&|job| {
        let _scope = scopes.enter("job");
        job();
    })
}
