//! The reserved names of a `.hp` export, shared by the reader and the exporter.

/// Precedes the name of a centre whose cost is negative. The number is the magnitude.
pub(crate) const NEGATIVE_PREFIX: &str = "(negative)";
/// The only name in a sample that marks the start or the end of a gap.
pub(crate) const GAP_NAME: &str = "(gap)";
