//! Extracts the module from a centre's name.

/// The module in a centre's `name`, if it contains one.
///
/// | name | module |
/// | --- | --- |
/// | `GHC.IO.Encoding.CAF` (`-hc`), `<Shop.Audit.sat_s47g>` (`-hd`) | `GHC.IO.Encoding`, `Shop.Audit` |
/// | `ghc-prim:GHC.Types.:` (`-hT`), `->Data.Map.Map` (`-hy`) | `GHC.Types`, `Data.Map` |
/// | `alloc::vec::Vec<T>::push` | `alloc::vec` |
/// | `net/http.(*Server).Serve`, `void std.array.Appender.put(int)` | `net/http`, `std.array` |
///
/// A cost-centre stack belongs to its innermost centre, so `load/main/Main.CAF` has no module: GHC
/// does not write that of `load`.
pub fn extract_module(name: &str) -> Option<&str> {
    parse_haskell_module(name).or_else(|| {
        let path = strip_signature(name);
        if path.contains("::") { take_package_prefix(path, 0, "::") } else { parse_dotted_module(path) }
    })
}

fn parse_haskell_module(name: &str) -> Option<&str> {
    let name = name.trim_start_matches(['<', '-', '>']);
    let is_package =
        |package: &str| package.chars().all(|character| character.is_alphanumeric() || "-._+".contains(character));
    let name = match name.split_once(':') {
        Some((package, rest)) if is_package(package) && rest.starts_with(char::is_uppercase) => rest,
        _ => name,
    };
    // The ellipsis of a truncated name is not a separator.
    let name = name.strip_suffix("...").unwrap_or(name);
    let is_module = |part: &&str| {
        part.starts_with(char::is_uppercase)
            && part.chars().all(|character| character.is_alphanumeric() || "_'".contains(character))
    };
    let length: usize = name.rsplit_once('.')?.0.split('.').take_while(is_module).map(|part| part.len() + 1).sum();
    name.get(..length.checked_sub(1)?)
}

/// A function's name without its return type, type arguments and parameters. For Rust's `<Type as
/// Trait>::method` it is the type.
fn strip_signature(name: &str) -> &str {
    /// The suffixes that GCC appends to a function that it has specialised or split.
    const CLONE_SUFFIXES: [&str; 4] = [".constprop.", ".isra.", ".lto_priv.", ".part."];
    let mut depth = 0u32;
    let words = name.split(|character| {
        depth =
            depth.saturating_add_signed(i32::from("(<[".contains(character)) - i32::from(")>]".contains(character)));
        character == ' ' && depth == 0
    });
    let called = words.filter(|word| !word.starts_with(['(', '['])).max_by_key(|word| word.contains('('));
    let path = called.unwrap_or_default().trim_start_matches(['<', '&']).split(['(', '<', '[', '!', ' ']).next();
    let path = path.unwrap_or_default().trim_end_matches(".cold");
    CLONE_SUFFIXES.iter().fold(path, |path, clone| path.split_once(clone).map_or(path, |(path, _)| path))
}

/// For Go, D, Java and Python. Only Go has slashes, in the path of a package.
fn parse_dotted_module(path: &str) -> Option<&str> {
    let start = path.rfind('/').map_or(0, |slash| slash + 1);
    let is_other = path[start..].starts_with(char::is_uppercase) || path.ends_with("...");
    take_package_prefix(path, start, ".").filter(|_| !is_other)
}

/// The prefix of `path` that ends before the first capitalised component (a type) after `start`, or before
/// the last component.
fn take_package_prefix<'a>(path: &'a str, start: usize, separator: &str) -> Option<&'a str> {
    let mut parts = path[start..].rsplit_once(separator)?.0.split(separator);
    let first = parts.next().filter(|part| !part.is_empty())?;
    let rest =
        parts.take_while(|part| part.starts_with(|character: char| character.is_lowercase() || character == '_'));
    Some(&path[..start + first.len() + rest.map(|part| part.len() + separator.len()).sum::<usize>()])
}
