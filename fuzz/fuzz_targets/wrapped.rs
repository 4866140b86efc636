//! Format detection, including gzip, zstd, UTF-16 and carriage-return line endings.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    costgraph_fuzz::check_reader(bytes, costgraph_core::formats::reader);
});
