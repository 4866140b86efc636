//! How a graph looks.

mod axis;
mod font;
mod theme;

pub use axis::{AxisStyle, ValueFormatter};
pub use font::FontData;
pub use theme::Theme;

use crate::{Choice, Color, ColorMap, TimeZone};

/// The position of the legend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Legend {
    /// On the right of a wide graph, under a narrow one, and nowhere on a small one.
    #[default]
    Auto,
    /// On the right, if there is room.
    Right,
    /// Under the graph, if there is room.
    Bottom,
    /// Nowhere.
    None,
}

/// How a graph looks. Parts that do not fit in a small graph are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    /// The colours of everything but the bands.
    pub theme: Theme,
    /// The colours of the bands. A clone of the style shares them.
    pub colors: ColorMap,
    /// Painted behind the graph. Transparent by default, so that the host's own drawing shows
    /// through, and because clearing to the theme's background is cheaper than painting it.
    pub backdrop: Color,
    /// Whether labels get a plate in the theme's background colour, so that they can be read over
    /// any scene without a backdrop.
    pub label_plates: bool,
    /// The opacity of stacked bands, from 0 to 1.
    pub band_opacity: f32,
    /// The font of all text. Characters that it lacks, and all by default, use DejaVu Sans.
    pub font: Option<FontData>,
    /// The size of text, in logical points. Spacing follows it.
    pub font_size: f32,
    /// The width of lines, in logical points.
    pub line_width: f32,
    /// Whether the title is drawn.
    pub title: bool,
    /// Whether axes and grid are drawn.
    pub axes: bool,
    /// The title and number formats of the x axis.
    pub x_axis: AxisStyle,
    /// The title and number formats of the y axis.
    pub y_axis: AxisStyle,
    /// The title and number formats of the [secondary axis](crate::Profile::secondary_axis).
    pub secondary_axis: AxisStyle,
    /// The time zone of dates on the x axis, which the axis names. UTC by default.
    pub time_zone: TimeZone,
    /// The position of the legend.
    pub legend: Legend,
    /// Whether names are written inside bands that have room.
    pub band_labels: bool,
    /// Whether a graph that has grown says `live`, `idle` or `paused`. Turn it off once its source has ended.
    pub live_mark: bool,
    /// Whether only the bands are drawn, edge to edge, regardless of the other fields.
    pub bare: bool,
}

impl Style {
    /// The default style in a theme.
    pub fn new(theme: Theme) -> Self {
        Self {
            theme,
            colors: ColorMap::new(),
            backdrop: Color::TRANSPARENT,
            label_plates: false,
            band_opacity: 1.0,
            font: None,
            font_size: 12.0,
            line_width: 1.5,
            title: true,
            axes: true,
            x_axis: AxisStyle::default(),
            y_axis: AxisStyle::default(),
            secondary_axis: AxisStyle::default(),
            time_zone: TimeZone::UTC,
            legend: Legend::Auto,
            band_labels: true,
            live_mark: true,
            bare: false,
        }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self::new(Theme::DARK)
    }
}

impl Choice for Legend {
    const CHOICES: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Auto, "auto", "Wherever there is room"),
        (Self::Right, "right", "On the right"),
        (Self::Bottom, "bottom", "Under the graph"),
        (Self::None, "none", "No legend"),
    ];
}
