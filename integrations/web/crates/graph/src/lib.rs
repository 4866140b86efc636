//! The WebAssembly half of the npm package. It converts JavaScript values for `costgraph-render`, and
//! owns the GPU device. The TypeScript half owns the DOM: canvases, events and frame scheduling.

mod data;
mod device;
mod graph;
mod groups;
mod input;
mod options;
mod output;
mod profile_data;
mod summary;
mod value;

/// Prints panic messages, which WebAssembly otherwise reports only as `unreachable`. An optimised build
/// has none.
#[cfg(debug_assertions)]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
pub fn install_panic_hook() {
    std::panic::set_hook(Box::new(|info| web_sys::console::error_1(&format!("costgraph {info}").into())));
}
