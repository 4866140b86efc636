//! Comparisons for floats that are never NaN.

/// `min` without NaN handling: one instruction, where `f64::min` takes three.
#[inline]
pub(crate) fn min_non_nan<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// `max` without NaN handling.
#[inline]
pub(crate) fn max_non_nan<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}
