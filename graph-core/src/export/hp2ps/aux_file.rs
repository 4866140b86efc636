//! The `.aux` file, which makes the picture of one run match that of another. Windows reserves the file name
//! `aux.rs`.

use std::{fmt, str::FromStr};

use super::shades::Shade;

/// The ranges, order and shades of a picture. It parses from and displays as an `.aux` file that is
/// compatible with hp2ps. The default value imposes no constraints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aux {
    pub(super) x_range: f64,
    pub(super) y_range: f64,
    /// Each name's rank from the bottom, from 1.
    pub(super) order: Vec<(String, u64)>,
    pub(super) shades: Vec<(String, Shade)>,
}

/// An invalid line in an `.aux` file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {0}: expected X_RANGE or Y_RANGE and a number, or ORDER or SHADE, a name and a number")]
pub struct AuxError(usize);

impl Aux {
    /// Parses an `.aux` file. Names that are not UTF-8 are decoded as the `.hp` reader decodes them, so they match.
    #[cfg(feature = "formats")]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, AuxError> {
        crate::profile::decode_name(bytes).parse()
    }

    fn parse_line(&mut self, line: &str) -> Option<()> {
        let (keyword, rest) = line.split_once(char::is_whitespace)?;
        let range = || rest.trim().parse().ok().filter(|range| (0.0..=crate::MAX_VALUE).contains(range));
        let name_and_value =
            rest.rsplit_once(char::is_whitespace).map(|(name, number)| (name.trim().to_owned(), number));
        match (keyword, name_and_value) {
            ("X_RANGE", _) => self.x_range = range()?,
            ("Y_RANGE", _) => self.y_range = range()?,
            ("ORDER", Some((name, rank))) => self.order.push((name, rank.parse().ok()?)),
            ("SHADE", Some((name, shade))) => self.shades.push((name, Shade::parse(shade)?)),
            _ => return None,
        }
        Some(())
    }
}

impl FromStr for Aux {
    type Err = AuxError;

    fn from_str(text: &str) -> Result<Self, AuxError> {
        let mut aux = Self::default();
        for (line, line_number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
            if !line.is_empty() {
                aux.parse_line(line).ok_or(AuxError(line_number))?;
            }
        }
        Ok(aux)
    }
}

impl fmt::Display for Aux {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "X_RANGE {:.2}\nY_RANGE {:.2}", self.x_range, self.y_range)?;
        self.order.iter().try_for_each(|(name, rank)| writeln!(f, "ORDER {name} {rank}"))?;
        self.shades.iter().try_for_each(|(name, shade)| writeln!(f, "SHADE {name} {shade}"))
    }
}
