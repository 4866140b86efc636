//! Command-line values that are one of a fixed set of names.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use costgraph_core::Choice;

/// A value parser for the names of `T`, which also lists them in the help and in shell completions.
pub fn choice_parser<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let values = T::CHOICES.iter().map(|&(_, name, description)| PossibleValue::new(name).help(description));
    PossibleValuesParser::new(values).try_map(|name| T::from_name(&name).ok_or("unknown name"))
}
