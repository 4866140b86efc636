//! The relay's wire protocol.
#![no_main]

use costgraph_core::live::RelayReader;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    costgraph_fuzz::check_reader(bytes, || Box::new(RelayReader::default()));
});
