//! Demangling D symbols, and deriving a module from a function name.
#![no_main]

use costgraph_core::{analysis::extract_module, stacks::demangle};

libfuzzer_sys::fuzz_target!(|symbol: &str| {
    extract_module(symbol);
    extract_module(&demangle(&format!("_D{symbol}")));
});
