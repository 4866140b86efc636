//! The `heap` benchmark's worker for `dhat`, with its default settings.

#[global_allocator]
static HEAP: dhat::Alloc = dhat::Alloc;

fn main() -> anyhow::Result<()> {
    // Testing mode only stops it from writing a file at exit.
    let _profiler = dhat::Profiler::builder().testing().build();
    costgraph_benches::heap_workloads::run_worker(&|job| job())
}
