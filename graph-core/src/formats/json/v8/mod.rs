//! The profiles of V8, as Node.js, Deno and Chrome write them: the `Profiler.Profile` and
//! `HeapProfiler.SamplingHeapProfile` types of the DevTools protocol.

mod call_frame;
mod cpu;
mod heap;

pub(super) use {cpu::FORMAT as CPU_FORMAT, heap::FORMAT as HEAP_FORMAT};
