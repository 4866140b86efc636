//! Scalar values of a board, and how they are serialised.

use costgraph_core::Color;
use serde::{Deserialize, Serialize};

/// Serialises a built-in theme as its name.
pub mod theme_name {
    use costgraph_core::{Choice, Theme};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(theme: &Option<Theme>, serializer: S) -> Result<S::Ok, S::Error> {
        theme.and_then(|theme| theme.name()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Theme>, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || D::Error::custom(format!("unknown theme {name:?}, expected \"light\" or \"dark\""));
        Theme::from_name(&name).map(Some).ok_or_else(unknown)
    }
}

/// A finite number above 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct PositiveNumber(pub f64);

impl TryFrom<f64> for PositiveNumber {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (number > 0.0 && number <= costgraph_core::MAX_VALUE).then_some(Self(number)).ok_or("expected a number above 0")
    }
}

/// A colour that is serialised as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HexColor(pub Color);

impl TryFrom<String> for HexColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse::<Color>().map(Self).map_err(|error| error.to_string())
    }
}

impl From<HexColor> for String {
    fn from(hex: HexColor) -> Self {
        hex.0.to_string()
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
