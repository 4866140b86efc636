//! Demangles D symbols, with the same output as the runtime's `core.demangle`.

use crate::MAX_NAME;

/// Far above the nesting of real templates, and far below what overflows a thread's stack.
const MAX_NESTING: usize = 200;
/// The work allowed for each byte of a symbol, since back references can loop or multiply.
const BUDGET_PER_BYTE: usize = 4096;
const COST_PER_STEP: usize = 32;

const BASIC_TYPES: [&str; 23] = [
    "char", "bool", "creal", "double", "real", "float", "byte", "ubyte", "int", "ireal", "uint", "long", "ulong", "",
    "ifloat", "idouble", "cfloat", "cdouble", "short", "ushort", "wchar", "void", "dchar",
];

/// Mangled codes and their demangled keywords.
type CodeTable = &'static [(&'static str, &'static str)];

const WRAPPERS: CodeTable = &[("x", "const"), ("y", "immutable"), ("O", "shared"), ("Ng", "inout"), ("Nh", "__vector")];
const RARE_TYPES: CodeTable = &[("Nn", "noreturn"), ("zi", "cent"), ("zk", "ucent"), ("Z", ""), ("B", "")];
const QUALIFIERS: CodeTable = &[("y", "immutable"), ("O", "shared"), ("Ng", "inout"), ("x", "const")];
const LINKAGES: CodeTable = &[("F", ""), ("U", "extern (C) "), ("W", "extern (Windows) "), ("R", "extern (C++) ")];
const STORAGE: CodeTable = &[("M", "scope"), ("Nk", "return"), ("I", "in"), ("J", "out"), ("K", "ref"), ("L", "lazy")];
const PARAMETER_ENDS: CodeTable = &[("Z", ""), ("X", "..."), ("Y", ", ...")];
const ATTRIBUTES: CodeTable = &[
    ("Na", "pure"),
    ("Nb", "nothrow"),
    ("Nc", "ref"),
    ("Nd", "@property"),
    ("Ne", "@trusted"),
    ("Nf", "@safe"),
    ("Ni", "@nogc"),
    ("Nj", "return"),
    ("Nl", "scope"),
    ("Nm", "@live"),
];

pub(super) fn demangle(symbol: &str) -> Option<String> {
    let mut parser = Parser { symbol, position: 0, nesting: 0, budget: BUDGET_PER_BYTE * symbol.len().min(1 << 14) };
    let Declaration { prefix, name, type_name } = parser.parse_declaration()?;
    let gap = if type_name.is_empty() { "" } else { " " };
    (parser.rest().is_empty() && parser.budget > 0).then(|| format!("{prefix}{type_name}{gap}{name}"))
}

pub(super) struct Declaration {
    /// Qualifiers, linkage and attributes, each followed by a space.
    prefix: String,
    pub name: String,
    /// The type of a variable, or the return type of a function.
    type_name: String,
}

pub(super) struct Parser<'a> {
    symbol: &'a str,
    position: usize,
    nesting: usize,
    budget: usize,
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        self.symbol.get(self.position..).unwrap_or_default()
    }

    pub fn take(&mut self, len: usize) -> Option<&'a str> {
        let taken = self.rest().get(..len)?;
        self.position += len;
        Some(taken)
    }

    pub fn take_while(&mut self, predicate: fn(&u8) -> bool) -> Option<&'a str> {
        self.take(self.rest().bytes().take_while(predicate).count()).filter(|taken| !taken.is_empty())
    }

    pub fn eat(&mut self, code: &str) -> bool {
        self.rest().starts_with(code) && self.take(code.len()).is_some()
    }

    pub fn expect(&mut self, code: &str) -> Option<()> {
        self.eat(code).then_some(())
    }

    pub fn parse_number(&mut self) -> Option<usize> {
        self.take_while(u8::is_ascii_digit)?.parse().ok()
    }

    fn parse_word(&mut self, words: CodeTable) -> Option<&'static str> {
        words.iter().find(|(code, _)| self.eat(code)).map(|(_, word)| *word)
    }

    /// Parses as many words as there are, each followed by a space.
    fn parse_words(&mut self, words: CodeTable) -> String {
        std::iter::from_fn(|| self.parse_word(words)).flat_map(|word| [word, " "]).collect()
    }

    /// Parses one level deeper, within the limits.
    pub fn parse_nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        self.budget = if self.nesting < MAX_NESTING { self.budget.saturating_sub(COST_PER_STEP) } else { 0 };
        if self.budget == 0 {
            return None;
        }
        self.nesting += 1;
        let text = parse(self);
        self.nesting -= 1;
        self.budget = self.budget.saturating_sub(text.as_ref().map_or(0, String::len));
        text.filter(|text| text.len() <= MAX_NAME)
    }

    /// Parses, and backtracks on failure. The grammar is ambiguous in places.
    fn try_parse<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        parse(self).or_else(|| {
            self.position = start;
            None
        })
    }

    /// The target and the end position of the back reference at the current position.
    fn peek_back_reference(&self) -> Option<(usize, usize)> {
        let mut distance = 0_usize;
        for (count, digit) in self.rest().strip_prefix('Q')?.bytes().take_while(u8::is_ascii_alphabetic).enumerate() {
            distance = distance.checked_mul(26)?.checked_add(usize::from(digit.to_ascii_lowercase() - b'a'))?;
            if digit.is_ascii_lowercase() {
                return Some((
                    self.position.checked_sub(distance).filter(|_| distance > 0)?,
                    self.position + count + 2,
                ));
            }
        }
        None
    }

    /// Parses what comes next or, if that is a back reference, what it points to.
    fn parse_resolved(&mut self, parse: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let Some((target, end)) = self.peek_back_reference() else { return self.parse_nested(parse) };
        self.position = target;
        let text = self.parse_nested(parse);
        self.position = end;
        text
    }

    /// The first byte of what [`Self::parse_resolved`] would parse.
    fn peek_resolved_code(&self) -> Option<u8> {
        self.symbol.as_bytes().get(self.peek_back_reference().map_or(self.position, |(target, _)| target)).copied()
    }

    pub fn parse_declaration(&mut self) -> Option<Declaration> {
        self.expect("_D")?;
        let (name, prefix) = self.parse_qualified_name()?;
        self.eat("M");
        Some(Declaration { prefix, name, type_name: self.parse_type()? })
    }

    /// A name, and the prefix of its last part if that is a function.
    fn parse_qualified_name(&mut self) -> Option<(String, String)> {
        let mut name = String::new();
        loop {
            name += &self.parse_name_part()?;
            let (prefix, parameters) = self.try_parse(Self::parse_signature).unwrap_or_default();
            name += &parameters;
            if !self.rest().starts_with('_') && !self.peek_resolved_code().is_some_and(|code| code.is_ascii_digit()) {
                return Some((name, prefix));
            }
            name.push('.');
        }
    }

    /// A function's prefix and parameters.
    fn parse_signature(&mut self) -> Option<(String, String)> {
        let qualifiers = if self.eat("M") { self.parse_words(QUALIFIERS) } else { String::new() };
        let Some(linkage) = self.parse_word(LINKAGES) else { return Some((String::new(), qualifiers)) };
        Some((qualifiers + linkage + &self.parse_words(ATTRIBUTES), self.parse_parameters()?))
    }

    fn parse_name_part(&mut self) -> Option<String> {
        let template = self.try_parse(|parser| {
            // Compilers before 2.077 put the length in front.
            let end = parser.parse_number().and_then(|len| parser.position.checked_add(len));
            parser.expect("__T")?;
            let text = parser
                .parse_nested(|parser| Some(parser.parse_identifier()? + "!(" + &parser.parse_arguments()? + ")"));
            text.filter(|_| end.is_none_or(|end| end == parser.position))
        });
        template.or_else(|| self.parse_identifier())
    }

    fn parse_identifier(&mut self) -> Option<String> {
        self.parse_resolved(|parser| match parser.parse_number()? {
            0 => Some("__anonymous".into()),
            len => {
                let name = parser.take(len)?;
                name.chars().all(|character| character == '_' || character.is_alphanumeric()).then(|| name.into())
            }
        })
    }

    /// A template's arguments, and the `Z` after them.
    fn parse_arguments(&mut self) -> Option<String> {
        let mut arguments = Vec::new();
        loop {
            self.eat("H");
            arguments.push(match self.take(1)? {
                "T" => self.parse_type()?,
                "V" => {
                    let (code, type_name) = (self.peek_resolved_code()?, self.parse_type()?);
                    self.parse_value(code, &type_name)?
                }
                "S" => self.parse_nested(Self::parse_symbol_argument)?,
                "X" => self.parse_identifier()?,
                "Z" => return Some(arguments.join(", ")),
                _ => return None,
            });
        }
    }

    fn parse_symbol_argument(&mut self) -> Option<String> {
        let declaration = self.try_parse(|parser| {
            parser.parse_number();
            parser.parse_declaration()
        });
        if let Some(declaration) = declaration {
            return Some(declaration.name);
        }
        // Old compilers put the whole length before the first part's, with nothing between them.
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).take(12).count();
        let measured = (1..digits).rev().find_map(|digits| {
            self.try_parse(|parser| {
                let end = parser.take(digits)?.parse::<usize>().ok()?.checked_add(parser.position)?;
                parser.parse_qualified_name().filter(|_| parser.position == end)
            })
        });
        Some(measured.or_else(|| self.parse_qualified_name())?.0)
    }

    /// A type.
    fn parse_type(&mut self) -> Option<String> {
        self.parse_resolved(|parser| {
            if let Some(wrapper) = parser.parse_word(WRAPPERS) {
                return Some(format!("{wrapper}({})", parser.parse_type()?));
            }
            if let Some(name) = parser.parse_word(RARE_TYPES) {
                return Some(name.into());
            }
            if LINKAGES.iter().any(|(code, _)| parser.rest().starts_with(code)) {
                return parser.parse_function_type("function");
            }
            Some(match parser.take(1)?.as_bytes()[0] {
                b'A' => parser.parse_type()? + "[]",
                b'P' => parser.parse_type()? + "*",
                b'G' => {
                    let len = parser.take_while(u8::is_ascii_digit)?;
                    format!("{}[{len}]", parser.parse_type()?)
                }
                b'H' => {
                    let key = parser.parse_type()?;
                    format!("{}[{key}]", parser.parse_type()?)
                }
                b'C' | b'S' | b'E' | b'T' => parser.parse_qualified_name()?.0,
                b'D' => {
                    let qualifiers = parser.parse_words(QUALIFIERS);
                    parser.parse_resolved(|parser| parser.parse_function_type("delegate"))?
                        + &format_trailing_words(&qualifiers)
                }
                code => (*BASIC_TYPES.get(usize::from(code.checked_sub(b'a')?))?).into(),
            })
        })
    }

    fn parse_function_type(&mut self, keyword: &str) -> Option<String> {
        let (linkage, attributes, parameters) =
            (self.parse_word(LINKAGES)?, self.parse_words(ATTRIBUTES), self.parse_parameters()?);
        Some(format!("{linkage}{} {keyword}{parameters}{}", self.parse_type()?, format_trailing_words(&attributes)))
    }

    /// Parameters in parentheses.
    fn parse_parameters(&mut self) -> Option<String> {
        let mut parameters = Vec::new();
        loop {
            if let Some(end) = self.parse_word(PARAMETER_ENDS) {
                return Some(format!("({}{end})", parameters.join(", ")));
            }
            parameters.push(self.parse_words(STORAGE) + &self.parse_type()?);
        }
    }
}

/// Moves the space after each of `words` to before it.
fn format_trailing_words(words: &str) -> String {
    words.strip_suffix(' ').map_or_else(String::new, |words| format!(" {words}"))
}
