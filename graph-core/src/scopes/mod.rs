//! Time and heap memory by scope, inside a Rust program.
//!
//! ```
//! use costgraph_core::scopes::Scopes;
//!
//! let scopes = Scopes::new();
//! {
//!     let _frame = scopes.enter("frame");
//!     let _physics = scopes.enter("physics"); // until it ends, `frame` does not count
//! }
//! let names: Vec<_> = scopes.take().into_iter().map(|(name, _seconds)| name).collect();
//! assert_eq!(names, ["frame", "physics"]);
//! ```
//!
//! A scope is a [guard](Scopes::enter), a [future](Scopes::wrap_future) or, with the `tracing` feature, a span.
//! With [`ScopedAllocator`] as the global allocator, scopes are also charged the bytes that they allocate.
//!
//! [`Scopes::feed`] sends the sums to an embedded graph, and [`Scopes::send_to`] to a viewer.
//! Both use a thread, so neither exists in a browser: there, push the result of [`Scopes::take`].

mod heap;
#[cfg(feature = "tracing")]
mod layer;
#[cfg(not(target_family = "wasm"))]
mod reporter;
mod timing;

pub use heap::ScopedAllocator;
#[cfg(feature = "tracing")]
pub use layer::ScopeLayer;
#[cfg(not(target_family = "wasm"))]
pub use reporter::Reporter;
pub use timing::{ScopeGuard, Scopes};
