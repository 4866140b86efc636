//! Colours, and their assignment to centres.

mod map;
mod perception;

use std::{fmt, str::FromStr};

pub use map::ColorMap;
use palette::Srgb;

/// An sRGB colour with straight (not premultiplied) alpha.
///
/// It reads from and prints as `#rrggbb`, or `#rrggbbaa` where it is not opaque.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Opacity.
    pub a: u8,
}

impl Color {
    /// Fully transparent.
    pub const TRANSPARENT: Self = Self::hex(0).with_alpha(0);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self { r, g, b, a: u8::MAX }
    }

    /// The same colour with another opacity.
    pub const fn with_alpha(self, a: u8) -> Self {
        Self { a, ..self }
    }

    /// Red, green, blue and opacity.
    pub const fn to_array(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// Red, green and blue in linear light, and opacity, each from 0 to 1.
    pub fn to_linear(self) -> [f32; 4] {
        let linear = Srgb::new(self.r, self.g, self.b).into_linear::<f32>();
        [linear.red, linear.green, linear.blue, f32::from(self.a) / 255.0]
    }

    /// Interpolates towards `other`, by a `fraction` from 0 to 1.
    pub fn mix(self, other: Self, fraction: f32) -> Self {
        let mix = |from: u8, to: u8| (f32::from(from) + (f32::from(to) - f32::from(from)) * fraction).round() as u8;
        Self { r: mix(self.r, other.r), g: mix(self.g, other.g), b: mix(self.b, other.b), a: mix(self.a, other.a) }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.r, self.g, self.b)?;
        if self.a == u8::MAX { Ok(()) } else { write!(f, "{:02x}", self.a) }
    }
}

/// Text that is neither `#rrggbb` nor `#rrggbbaa`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a colour such as #4f8fd9")]
pub struct ParseColorError(String);

impl FromStr for Color {
    type Err = ParseColorError;

    fn from_str(text: &str) -> Result<Self, ParseColorError> {
        let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
            Some((6, rgb)) => Ok(Self::hex(rgb)),
            Some((8, rgba)) => Ok(Self::hex(rgba >> 8).with_alpha(rgba as u8)),
            _ => Err(ParseColorError(text.into())),
        }
    }
}
