//! Checks that the units of several runs agree.

use super::CompareError;
use crate::Unit;

/// The unit in which runs in `units` are compared: the first that is not [`Unit::Plain`].
///
/// `Plain` is compatible with any unit, because formats such as folded stacks name none. Units of
/// duration are compatible with each other.
pub(crate) fn find_common_unit<'a>(units: impl IntoIterator<Item = &'a Unit>) -> Result<Unit, CompareError> {
    let common = units.into_iter().try_fold(&Unit::Plain, |common, unit| match (common, unit) {
        (Unit::Plain, unit) | (unit, Unit::Plain) => Ok(unit),
        _ if common == unit || (common.seconds().is_some() && unit.seconds().is_some()) => Ok(common),
        _ => Err(CompareError::Units(common.clone(), unit.clone())),
    });
    common.cloned()
}

/// The factor that converts a value in `unit` to the `common` unit from [`find_common_unit`].
pub(crate) fn compute_conversion_factor(unit: &Unit, common: &Unit) -> f64 {
    // Whole nanoseconds are exact in floating point, unlike 1e-3 and 1e-9.
    let nanoseconds = |unit: &Unit| unit.seconds().map(|seconds| (seconds * 1e9).round());
    nanoseconds(unit).zip(nanoseconds(common)).map_or(1.0, |(from, to)| from / to)
}
