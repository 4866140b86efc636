//! Validation of the values pushed to a profile.

use super::MAX_CENTRES;

/// The largest magnitude of a cost or an x value. Squares and products of such numbers stay finite,
/// so no statistic can overflow.
pub const MAX_VALUE: f64 = 1e30;

/// The longest name of a centre, function, file or library, in bytes.
pub const MAX_NAME: usize = 1 << 20;

/// An invalid change to a profile. The profile is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PushError {
    /// The x value is NaN, infinite or beyond [`MAX_VALUE`].
    #[error("x is {0}, but must be a finite number no larger than {MAX_VALUE:e}")]
    InvalidX(f64),
    /// The x value is smaller than the newest sample's, by more than the reorder window.
    #[error("x runs backwards, from {last} to {x}")]
    Backwards {
        /// The rejected value.
        x: f64,
        /// The x of the newest sample.
        last: f64,
    },
    /// A cost is NaN, infinite or beyond [`MAX_VALUE`].
    #[error("the cost of {centre:?} is {cost}, but must be from -{MAX_VALUE:e} to {MAX_VALUE:e}")]
    InvalidCost {
        /// The name of the centre.
        centre: String,
        /// The rejected value.
        cost: f64,
    },
    /// An id is stale, or belongs to another profile.
    #[error("centre id {0} is stale or belongs to another profile")]
    UnknownCentre(usize),
    /// The profile already holds [`MAX_CENTRES`] centres.
    #[error("there are more than the limit of {MAX_CENTRES} centres")]
    TooManyCentres,
    /// A name is longer than [`MAX_NAME`].
    #[error("a name is longer than the limit of {} MiB", MAX_NAME >> 20)]
    LongName,
    /// Two centres would have the same name.
    #[error("there is already a centre called {0:?}")]
    DuplicateName(String),
    /// A column does not have one cost for each x value.
    #[error("the column {centre:?} has {len} costs, but there are {expected_len} x values")]
    ColumnLength {
        /// The name of the centre.
        centre: String,
        /// The number of costs in the column.
        len: usize,
        /// The number of x values.
        expected_len: usize,
    },
}

#[inline]
pub(super) fn is_valid_value(value: f64) -> bool {
    value.abs() <= MAX_VALUE
}

pub(super) fn check_x(x: f64) -> Result<(), PushError> {
    if is_valid_value(x) { Ok(()) } else { Err(PushError::InvalidX(x)) }
}

pub(super) fn check_cost(centre: &str, cost: f64) -> Result<(), PushError> {
    if is_valid_value(cost) { Ok(()) } else { Err(PushError::InvalidCost { centre: centre.into(), cost }) }
}

/// Returns the index of the first invalid value. The first pass has no branch, so it vectorises.
#[inline]
pub(super) fn find_invalid_value(values: &[f64]) -> Option<usize> {
    if values.iter().fold(true, |are_valid, &value| are_valid & is_valid_value(value)) {
        return None;
    }
    values.iter().position(|&value| !is_valid_value(value))
}

pub(crate) fn check_name(name: &[u8]) -> Result<(), PushError> {
    if name.len() <= MAX_NAME { Ok(()) } else { Err(PushError::LongName) }
}
