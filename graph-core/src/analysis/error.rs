//! The error of comparing runs.

use crate::{PushError, Unit};

/// Why runs cannot be compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    /// Their units cannot be converted into each other.
    #[error("one run is in {} and another in {}", .0.name().escape_debug(), .1.name().escape_debug())]
    Units(Unit, Unit),
    /// Their combined samples exceed a limit of [`Profile`](crate::Profile).
    #[error(transparent)]
    Push(#[from] PushError),
}
