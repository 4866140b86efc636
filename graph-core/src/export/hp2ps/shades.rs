//! The greys or colours of the bands, and their representation in an `.aux` file.

use std::fmt;

use foldhash::HashMap;

use super::OTHER;
use crate::{Color, ColorMap, Profile};

/// The lightness of successive bands from the top, in percent. Adjacent values differ by at least 25.
const GREYS: [u8; 10] = [35, 80, 50, 92, 22, 65, 40, 86, 28, 58];
const OTHER_GREY: u8 = 74;

/// A number from 0 to 1. hp2ps reads it as a grey or, with `-c`, reads its first six decimals as
/// tenths of red, green and blue. It ignores the next nine decimals, which hold the exact colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shade {
    Grey(f32),
    Color(Color),
}

impl Shade {
    pub fn parse(text: &str) -> Option<Self> {
        let grey = text.parse().ok().filter(|grey| (0.0..=1.0).contains(grey))?;
        let parse_exact_color = || {
            let digits = text.strip_prefix("0.").filter(|digits| digits.len() == 15)?;
            let channel = |offset: usize| digits.get(offset..offset + 3)?.parse().ok();
            Some(Color { r: channel(6)?, g: channel(9)?, b: channel(12)?, a: u8::MAX })
        };
        Some(parse_exact_color().map_or(Self::Grey(grey), Self::Color))
    }

    pub fn color(self) -> Color {
        match self {
            Self::Grey(grey) => Color::hex(0).mix(Color::hex(0xffffff), grey),
            Self::Color(color) => color,
        }
    }
}

impl fmt::Display for Shade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Grey(grey) => write!(f, "{grey:.2}"),
            Self::Color(Color { r, g, b, .. }) => {
                let [red, green, blue] = [r, g, b].map(|channel| (f32::from(channel) / 25.5).round());
                write!(f, "0.{red:02}{green:02}{blue:02}{r:03}{g:03}{b:03}")
            }
        }
    }
}

/// Returns each band's shade, from the bottom up. A shade from `previous` is reused if its kind matches `in_color`.
/// Colours written by hp2ps are not reused, because their two decimals hold only the red channel.
pub(super) fn assign_shades(bands: &Profile, in_color: bool, previous: &[(String, Shade)]) -> Vec<Shade> {
    let usable = previous.iter().filter(|(_, shade)| matches!(shade, Shade::Color(_)) == in_color);
    let reused: HashMap<_, _> = usable.map(|(name, shade)| (name.as_str(), *shade)).collect();
    let names = || bands.centres().map(|centre| bands.name(centre));
    let grey = |hundredths: u8| Shade::Grey(f32::from(hundredths) / 100.0);
    if !in_color {
        let default_grey =
            |name, band| if name == OTHER { OTHER_GREY } else { GREYS[(bands.centre_count() - band) % 10] };
        return names()
            .zip(1..)
            .map(|(name, band)| reused.get(name).copied().unwrap_or(grey(default_grey(name, band))))
            .collect();
    }
    let colors = ColorMap::new();
    colors.pin(OTHER, grey(OTHER_GREY).color());
    names()
        .filter_map(|name| Some((name, reused.get(name)?)))
        .for_each(|(name, reused)| colors.pin(name, reused.color()));
    colors.assign(bands);
    names().map(|name| Shade::Color(colors.color(name))).collect()
}
