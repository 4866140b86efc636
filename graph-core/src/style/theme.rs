//! The colours of everything but the bands.

use crate::{Choice, Color};

/// The colours of everything but the bands. Start from [`Theme::DARK`] or [`Theme::LIGHT`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theme {
    /// What the graph is drawn over. Dimmed bands fade towards it.
    pub background: Color,
    /// The title, the legend and the tooltip.
    pub text: Color,
    /// Tick labels and other text of less importance.
    pub muted: Color,
    /// Grid lines.
    pub grid: Color,
    /// The base line, tick marks and borders.
    pub axis: Color,
    /// The background of the tooltip and of marker labels.
    pub panel: Color,
    /// Markers, the zoom box and the selection.
    pub accent: Color,
    /// Limits, and the marks where data leaves the plot.
    pub warning: Color,
    /// The dot of a live graph.
    pub live: Color,
    /// The first extra lines. Later ones get their colours from the [`ColorMap`](crate::ColorMap).
    pub lines: [Color; 3],
}

impl Theme {
    /// Light on dark. The default.
    pub const DARK: Self = Self {
        background: Color::hex(0x14171c),
        text: Color::hex(0xe2e6ec),
        muted: Color::hex(0x929ba9),
        grid: Color::hex(0xaab6cc).with_alpha(26),
        axis: Color::hex(0x454d5a),
        panel: Color::hex(0x242932),
        accent: Color::hex(0x8ab8ff),
        warning: Color::hex(0xff7a6b),
        live: Color::hex(0x4cd08a),
        lines: [Color::hex(0xf2f4f8), Color::hex(0xffd479), Color::hex(0x8fa2bd)],
    };

    /// Dark on white.
    pub const LIGHT: Self = Self {
        background: Color::hex(0xffffff),
        text: Color::hex(0x1c222b),
        muted: Color::hex(0x5f6977),
        grid: Color::hex(0x1c2a44).with_alpha(22),
        axis: Color::hex(0xb9c0ca),
        panel: Color::hex(0xf8f9fb),
        accent: Color::hex(0x2563c9),
        warning: Color::hex(0xd1362a),
        live: Color::hex(0x16995a),
        lines: [Color::hex(0x1c222b), Color::hex(0x9a5b00), Color::hex(0x6b7c96)],
    };
}

impl Default for Theme {
    fn default() -> Self {
        Self::DARK
    }
}

impl Choice for Theme {
    const CHOICES: &'static [(Self, &'static str, &'static str)] =
        &[(Self::LIGHT, "light", "Dark on white"), (Self::DARK, "dark", "Light on dark")];
}
