//! The values in D's template arguments.

use super::d::Parser;

impl Parser<'_> {
    /// Parses a value of the type `type_name`, whose mangled form starts with `code`.
    pub fn parse_value(&mut self, code: u8, type_name: &str) -> Option<String> {
        self.parse_nested(|parser| {
            if let Some(digits) = parser.take_while(u8::is_ascii_digit) {
                return format_integer(digits, code);
            }
            Some(match parser.take(1)? {
                "n" => "null".into(),
                "i" => format_integer(parser.take_while(u8::is_ascii_digit)?, code)?,
                "N" => format!("-{}", format_integer(parser.take_while(u8::is_ascii_digit)?, code)?),
                "e" => parser.parse_real()?,
                "c" => format!("{}+{}i", parser.parse_real()?, parser.expect("c").and_then(|()| parser.parse_real())?),
                "a" => parser.parse_string()?,
                width @ ("w" | "d") => parser.parse_string()? + width,
                "A" if code != b'H' => format!("[{}]", parser.parse_list(Self::parse_element)?),
                "A" | "H" => format!(
                    "[{}]",
                    parser.parse_list(|parser| Some(parser.parse_element()? + ":" + &parser.parse_element()?))?
                ),
                "S" => format!("{type_name}({})", parser.parse_list(Self::parse_element)?),
                "f" => parser.parse_declaration()?.name,
                _ => return None,
            })
        })
    }

    fn parse_element(&mut self) -> Option<String> {
        self.parse_value(0, "")
    }

    fn parse_list(&mut self, item: impl Fn(&mut Self) -> Option<String>) -> Option<String> {
        Some((0..self.parse_number()?).map(|_| item(self)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn parse_string(&mut self) -> Option<String> {
        let len = self.parse_number()?;
        self.expect("_")?;
        let characters = (0..len).map(|_| {
            Some(match u8::from_str_radix(self.take(2)?, 16).ok()? {
                byte @ b' '..=b'~' => char::from(byte).to_string(),
                byte => format!("\\x{byte:02x}"),
            })
        });
        Some(format!("\"{}\"", characters.collect::<Option<String>>()?))
    }

    /// A hexadecimal float, to six significant digits.
    fn parse_real(&mut self) -> Option<String> {
        let named = [("NAN", "real.nan"), ("INF", "real.infinity"), ("NINF", "-real.infinity")];
        if let Some((_, name)) = named.into_iter().find(|(code, _)| self.eat(code)) {
            return Some(name.into());
        }
        let sign = if self.eat("N") { "-" } else { "" };
        let digits = self.take_while(u8::is_ascii_hexdigit)?.chars().filter_map(|digit| digit.to_digit(16));
        let mantissa = digits.rev().fold(0.0, |fraction, digit| f64::from(digit) + fraction / 16.0);
        self.expect("P")?;
        let direction = if self.eat("N") { -1.0 } else { 1.0 };
        let value = mantissa * (direction * self.parse_number()? as f64).exp2();
        let scientific = format!("{value:.5e}");
        let (digits, exponent) = scientific.split_once('e')?;
        Some(match exponent.parse::<i32>().ok()? {
            exponent @ -4..=5 => format!("{sign}{value:.*}", (5 - exponent) as usize),
            exponent => format!("{sign}{digits}e{exponent:+03}"),
        })
    }
}

/// Formats an integer as a literal of the type that `code` denotes.
fn format_integer(digits: &str, code: u8) -> Option<String> {
    Some(match code {
        b'a' | b'u' | b'w' => format_character(digits.parse().ok()?, code),
        b'b' => (digits != "0").to_string(),
        b'h' | b't' | b'k' => format!("{digits}u"),
        b'l' => format!("{digits}L"),
        b'm' => format!("{digits}uL"),
        _ => digits.into(),
    })
}

fn format_character(point: u32, code: u8) -> String {
    match (u8::try_from(point), code) {
        (Ok(byte @ (b'\'' | b'\\')), _) => format!("'\\{}'", char::from(byte)),
        (Ok(byte @ 7..=13), _) => format!("'\\{}'", char::from(b"abtnvfr"[usize::from(byte - 7)])),
        (Ok(byte @ b' '..=b'~'), b'a') => format!("'{}'", char::from(byte)),
        (_, b'a') => format!("\\x{point:02x}"),
        (_, b'u') => format!("'\\u{point:04x}'"),
        _ => format!("'\\U{point:08x}'"),
    }
}
