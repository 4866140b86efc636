//! Short forms of C++ and Rust function names.

use std::borrow::Cow;

/// Words that mark parentheses as a C++ parameter list, unlike those of `latency(ms)`.
const TYPE_KEYWORDS: [&str; 10] =
    ["void", "bool", "char", "short", "int", "long", "unsigned", "float", "double", "const"];
const QUALIFIERS: [&str; 5] = [" const", " volatile", " &&", " &", " noexcept"];
/// The longest operators come first, so that the first match is the whole operator.
const BRACKET_OPERATORS: [&str; 13] = ["<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "->", "<", ">"];
const ANONYMOUS_NAMESPACE: &str = "(anonymous namespace)::";

/// Returns a C++ or Rust function name without its return type, template arguments and parameters.
/// Go's type arguments become `[...]`. Any other text is returned unchanged.
///
/// ```
/// # use costgraph_core::analysis::shorten_name;
/// assert_eq!(shorten_name("void std::vector<int>::emplace_back<int>(int&&)"), "std::vector::emplace_back");
/// assert_eq!(shorten_name("<alloc::vec::Vec<T> as core::ops::Drop>::drop"), "alloc::vec::Vec::drop");
/// assert_eq!(shorten_name("latency(ms)"), "latency(ms)");
/// ```
pub fn shorten_name(name: &str) -> Cow<'_, str> {
    if !name.bytes().any(|byte| matches!(byte, b'<' | b'(' | b'[')) {
        return name.into();
    }
    if let Some(start) = name.find("[go.shape.")
        && let Some((_, rest)) = split_group(&name[start..])
    {
        return format!("{}[...]{rest}", &name[..start]).into();
    }
    shorten_function(name).map_or(name.into(), Cow::Owned)
}

/// Shortens a set of names for a medium without tooltips. Overloads stay whole, unless they are very long.
#[derive(Clone, Debug)]
pub struct ShortNames<'a> {
    /// The number of names that have each short form.
    counts: foldhash::HashMap<Cow<'a, str>, usize>,
}

impl<'a> ShortNames<'a> {
    /// Prepares the distinct `names`.
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut counts = foldhash::HashMap::default();
        names.into_iter().for_each(|name| *counts.entry(shorten_name(name)).or_default() += 1);
        Self { counts }
    }

    /// The [short form](shorten_name) of `name`, unless another of the names has the same and `name` fits on a line.
    pub fn get<'b>(&self, name: &'b str) -> Cow<'b, str> {
        const MAX_WHOLE_NAME_LEN: usize = 80;
        Some(shorten_name(name))
            .filter(|short| name.len() > MAX_WHOLE_NAME_LEN || self.counts.get(&**short) <= Some(&1))
            .unwrap_or(name.into())
    }
}

/// Returns `None` if `name` is not recognisably a C++ or Rust function.
fn shorten_function(name: &str) -> Option<String> {
    let (mut short_name, mut rest) = (String::new(), name);
    let (mut is_function, mut is_operator, mut has_parameters, mut has_prefix) = (false, false, false, false);
    rest = rest.strip_prefix("non-").filter(|after| after.starts_with("virtual thunk ")).unwrap_or(rest);
    if name.starts_with('<') {
        // Rust's `<Type as Trait>::method`.
        let (qualified_type, method) = split_group(name).filter(|(_, method)| method.starts_with("::"))?;
        (short_name, rest, is_function) = (shorten_self_type(qualified_type)?, method, true);
    }
    while let Some(character) = rest.chars().next() {
        let follows_separator = short_name.ends_with("::");
        if let Some(after) = rest.strip_prefix(ANONYMOUS_NAMESPACE) {
            (rest, is_function) = (after, true);
            continue;
        }
        if (short_name.is_empty() || follows_separator)
            && let Some(len) = measure_operator(rest)
        {
            short_name.push_str(&rest[..len]);
            (rest, is_operator) = (&rest[len..], true);
            // The space of `operator<< <char>`.
            rest = rest.strip_prefix(' ').filter(|after| after.starts_with('<')).unwrap_or(rest);
            continue;
        }
        match character {
            '<' if follows_separator => {
                // Rust's `f::<T>` and `module::<impl Type>::f`.
                short_name.truncate(short_name.len() - 2);
                (rest, is_function) = (split_group(rest)?.1, true);
            }
            '<' => {
                let arguments;
                (arguments, rest) = split_group(rest)?;
                // `Vec<u8>` alone may be a type, which its argument identifies.
                is_function |= rest.starts_with("::") || arguments.contains("::");
            }
            '(' => {
                let parameters;
                (parameters, rest) = split_group(rest)?;
                has_parameters = !short_name.ends_with("decltype ");
                is_function |= short_name.contains("::") || is_operator || is_parameter_list(parameters);
                while let Some(after) = QUALIFIERS.iter().find_map(|qualifier| rest.strip_prefix(qualifier)) {
                    rest = after;
                }
                if has_parameters && !rest.starts_with("::") {
                    break;
                }
                (is_operator, has_parameters) = (false, false);
            }
            '[' if rest.starts_with("[abi:") => rest = split_group(rest)?.1,
            '{' => {
                let (group, after) = split_group(rest)?;
                match group.strip_prefix("lambda(").and_then(|lambda| lambda.rsplit_once(')')) {
                    Some((_, number)) => short_name.extend(["{lambda", number, "}"]),
                    None => short_name.push_str(&rest[..rest.len() - after.len()]),
                }
                rest = after;
            }
            ' ' if is_operator || (short_name == "decltype" && rest.starts_with(" (")) => {
                short_name.push(' ');
                rest = &rest[1..];
            }
            ' ' if rest.starts_with(" (") && !rest[1..].starts_with(ANONYMOUS_NAMESPACE) => break,
            ' ' if rest.starts_with(" [") => break,
            ' ' => {
                // What came before is a return type, or a prefix such as `virtual thunk to`.
                short_name.clear();
                (rest, has_prefix) = (&rest[1..], true);
            }
            '@' => break,
            _ if character.is_alphanumeric() || "_:~*&$".contains(character) => {
                short_name.push(character);
                rest = &rest[character.len_utf8()..];
            }
            _ => return None,
        }
    }
    let mut suffix = rest;
    while suffix.starts_with(" [clone ") {
        suffix = split_group(&suffix[1..])?.1;
    }
    let has_valid_suffix = suffix.is_empty() || suffix.starts_with('@') || suffix.starts_with(" (");
    (is_function && has_valid_suffix && !short_name.is_empty() && (has_parameters || !has_prefix))
        .then(|| short_name + suffix)
}

/// The `Type` of `Type<T> as Trait`, without its generic arguments.
fn shorten_self_type(qualified_type: &str) -> Option<String> {
    let (mut short_name, mut rest) = (String::new(), qualified_type);
    while let Some(character) = rest.chars().next().filter(|_| !rest.starts_with(" as ")) {
        if character == '<' && !short_name.is_empty() {
            rest = split_group(rest)?.1;
        } else {
            short_name.extend((character != '<').then_some(character));
            rest = &rest[character.len_utf8()..];
        }
    }
    Some(short_name)
}

/// The length of the `operator` keyword and its symbol, if `text` starts with them.
fn measure_operator(text: &str) -> Option<usize> {
    let after = text.strip_prefix("operator")?;
    let symbol_len =
        [" new[]", " delete[]"].iter().chain(&BRACKET_OPERATORS).find(|symbol| after.starts_with(**symbol));
    let symbol_len = symbol_len.map_or_else(
        || after.bytes().take_while(|byte| b"+-*/%^&|~!=,\"".contains(byte)).count(),
        |symbol| symbol.len(),
    );
    (symbol_len > 0 || after.starts_with(' ')).then_some(text.len() - after.len() + symbol_len)
}

fn is_parameter_list(text: &str) -> bool {
    text.is_empty()
        || text.contains("::")
        || text.split(", ").any(|parameter| parameter.len() > 1 && parameter.ends_with(['*', '&']))
        || text.split([' ', ',']).any(|word| TYPE_KEYWORDS.contains(&word))
}

/// Splits `text`, which starts with an opening bracket, into what the brackets enclose and what follows them.
fn split_group(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    // Inside other brackets, `<` and `>` may be comparisons.
    let (mut depth, mut angle_depth, mut index) = (0_usize, 0_usize, 0);
    loop {
        match *bytes.get(index)? {
            b'o' if let Some(len) = measure_operator(&text[index..]) => index += len - 1,
            b'-' if bytes.get(index + 1) == Some(&b'>') => index += 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b'<' if depth == 0 => angle_depth += 1,
            b'>' if depth == 0 => angle_depth = angle_depth.checked_sub(1)?,
            _ => {}
        }
        index += 1;
        if depth == 0 && angle_depth == 0 {
            return Some((&text[1..index - 1], &text[index..]));
        }
    }
}
