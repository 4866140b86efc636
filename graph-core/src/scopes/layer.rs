//! Scopes from `tracing` spans.

use tracing::{Subscriber, span::Id};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

use super::timing::Scopes;

/// A `tracing` layer that makes each span a scope with the span's name, while the span is entered.
///
/// ```
/// use costgraph_core::scopes::Scopes;
/// use tracing_subscriber::prelude::*;
///
/// let scopes = Scopes::new();
/// tracing_subscriber::registry().with(scopes.layer()).init();
/// tracing::info_span!("parse").in_scope(|| ());
/// assert_eq!(scopes.take()[0].0, "parse");
/// ```
#[derive(Clone, Debug)]
pub struct ScopeLayer(Scopes);

impl Scopes {
    /// Creates a layer that adds spans to these scopes. An instrumented future enters its span for each poll, so it
    /// is charged correctly on any thread, and takes no time while it is suspended.
    pub fn layer(&self) -> ScopeLayer {
        ScopeLayer(self.clone())
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for ScopeLayer {
    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if let Some(metadata) = context.metadata(id) {
            // `on_exit` ends the scope. The guard owns no memory.
            std::mem::forget(self.0.enter(metadata.name()));
        }
    }

    fn on_exit(&self, id: &Id, context: Context<'_, S>) {
        if let Some(metadata) = context.metadata(id) {
            self.0.exit(metadata.name());
        }
    }
}
