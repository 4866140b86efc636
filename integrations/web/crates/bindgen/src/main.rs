//! Generates the JavaScript bindings of WebAssembly modules.
//!
//! wasm-bindgen's generator must have exactly the version of the crate that the modules link. As a
//! workspace member it gets that version from the lock file, and builds faster than `wasm-bindgen-cli`.

use anyhow::Context;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let output_directory = arguments.next().context("usage: costgraph-web-bindgen OUTPUT_DIRECTORY MODULE...")?;
    for module_path in arguments {
        Bindgen::new()
            .input_path(&module_path)
            .web(true)?
            .typescript(true)
            .omit_default_module_path(false)
            .generate(&output_directory)
            .with_context(|| format!("cannot generate bindings for {}", module_path.display()))?;
    }
    Ok(())
}
