//! Saved histories.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus { costgraph_fuzz::fuzz_format("history", bytes) });
