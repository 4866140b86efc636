//! Readable names for C++, Rust and D symbols.

mod d;
mod d_value;

use std::{
    borrow::Cow,
    fmt::{self, Write},
};

use crate::MAX_NAME;

/// Demangles a C++, Rust or D symbol. Any other text is returned unchanged.
///
/// ```
/// # use costgraph_core::stacks::demangle;
/// assert_eq!(demangle("_D6solver6searchFiZl"), "long solver.search(int)");
/// assert_eq!(demangle("_ZN4shop5totalEi@plt"), "shop::total(int)@plt");
/// ```
pub fn demangle(symbol: &str) -> Cow<'_, str> {
    let (mangled, version) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
    // macOS puts one more underscore before every symbol.
    let mangled = mangled.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(mangled);
    let name = match mangled.as_bytes() {
        b"_Dmain" => Some(mangled.into()),
        [b'_', b'D', ..] => d::demangle(mangled),
        [b'_', b'Z' | b'R', ..] => demangle_rust(mangled).or_else(|| demangle_cpp(mangled)),
        _ => None,
    };
    name.map_or(Cow::Borrowed(symbol), |name| Cow::Owned(name + version))
}

/// Omits the hash, which changes from build to build.
fn demangle_rust(symbol: &str) -> Option<String> {
    let mut name = BoundedString::default();
    write!(name, "{:#}", rustc_demangle::try_demangle(symbol).ok()?).ok()?;
    Some(name.0)
}

fn demangle_cpp(symbol: &str) -> Option<String> {
    let mut name = BoundedString::default();
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut name, &Default::default()).ok()?;
    Some(name.0)
}

/// A string of at most [`MAX_NAME`] bytes. Back references let a short symbol expand to any length.
#[derive(Default)]
struct BoundedString(String);

impl Write for BoundedString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() <= MAX_NAME { Ok(()) } else { Err(fmt::Error) }
    }
}
