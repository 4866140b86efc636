//! Which part of a profile is shown, and in which way.

mod arrival_clock;
mod link;
mod span;
mod visibility;

use std::sync::Arc;

pub(crate) use arrival_clock::ArrivalClock;
pub use link::Link;
pub(crate) use link::Membership;
pub use span::Span;
pub(crate) use span::min_span_length;
pub use visibility::Visibility;

use crate::{Choice, Interval, Point, Rect};

/// How costs are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Mode {
    /// As bands: positive costs stacked upwards from zero, and negative ones downwards.
    #[default]
    Stacked,
    /// As separate lines.
    Lines,
    /// As stacked shares of the sum of the costs' magnitudes.
    Percent,
}

/// What the y axis fits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Scale {
    /// `Rolling` while following a live profile, otherwise `Visible`.
    #[default]
    Auto,
    /// The [`RollingWindow`] that ends at the right edge, so that a spike compresses the graph only briefly.
    Rolling,
    /// The samples in view.
    Visible,
    /// All samples.
    All,
    /// A fixed range, in the unit of the y axis.
    Fixed {
        /// The value at the bottom.
        bottom: f64,
        /// The value at the top.
        top: f64,
    },
}

/// How far back [`Scale::Rolling`] looks. The default is 50 samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RollingWindow {
    /// This many samples.
    Samples(usize),
    /// This much x.
    Span(f64),
}

impl Default for RollingWindow {
    fn default() -> Self {
        Self::Samples(50)
    }
}

/// What the right edge of a live graph follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ScrollClock {
    /// The data's own clock, estimated from the arrival of samples. Scrolling halts when they stop.
    #[default]
    Data,
    /// [`View::time`], whether or not samples arrive.
    Host {
        /// The x at time 0. Where x is not a time, it advances by 1 each second.
        origin: f64,
    },
}

/// The order of the bands, from zero outwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Order {
    /// Largest first, by the sizes when the profile was first drawn. Later centres go on top.
    #[default]
    Size,
    /// By name.
    Name,
    /// In order of appearance.
    Appearance,
}

/// Which part of a profile is shown, and in which way. A plain value: set its fields, or let a
/// [`Controller`](crate::Controller) change them from input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// The x range.
    pub span: Span,
    /// Stacked, lines or percent.
    pub mode: Mode,
    /// What the y axis fits.
    pub scale: Scale,
    /// How far back the rolling scale looks.
    pub rolling_window: RollingWindow,
    /// A value that a fitted y axis always reaches, so that small costs look small.
    pub min_top: Option<f64>,
    /// Whether [`Mode::Lines`] has a logarithmic y axis.
    pub log: bool,
    /// The order of the bands that `band_order` does not name.
    pub order: Order,
    /// The names of the first bands, from zero outwards. Clones share the list.
    pub band_order: Option<Arc<[String]>>,
    /// Which centres are hidden.
    pub visibility: Visibility,
    /// A centre to highlight while the pointer is not over one.
    pub highlight: Option<String>,
    /// The position of the pointer, for the crosshair and tooltip.
    pub pointer: Option<Point>,
    /// The zoom box that is being dragged.
    pub zoom_box: Option<Rect>,
    /// An x range that is marked as selected.
    pub selection: Option<Interval>,
    /// How many of the largest centres the legend is scrolled past.
    pub legend_scroll: usize,
    /// The host's clock, in seconds. With it, changes of range and scale are animated and live
    /// scrolling is smooth. Without it, each frame shows the end state.
    pub time: Option<f64>,
    /// What the right edge of a live graph follows.
    pub clock: ScrollClock,
    /// Whether the range is being dragged, and so must follow the pointer without easing.
    pub dragging: bool,
    /// Graphs with the same time link share their x range and crosshair.
    pub time_link: Option<Link>,
    /// Graphs with the same scale link share their y range.
    pub scale_link: Option<Link>,
}

impl View {
    /// The whole profile, stacked.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the x range.
    pub fn with_span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// Sets how costs are drawn.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets what the y axis fits.
    pub fn with_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Sets how far back the rolling scale looks.
    pub fn with_rolling_window(self, rolling_window: RollingWindow) -> Self {
        Self { rolling_window, ..self }
    }

    /// Sets a value that a fitted y axis always reaches.
    pub fn with_min_top(self, min_top: f64) -> Self {
        Self { min_top: Some(min_top), ..self }
    }

    /// Sets the first bands, from zero outwards.
    pub fn with_band_order(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { band_order: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Sets what the right edge of a live graph follows.
    pub fn with_clock(self, clock: ScrollClock) -> Self {
        Self { clock, ..self }
    }

    /// Shares the x range and crosshair with the other views that have `link`.
    pub fn with_time_link(self, link: &Link) -> Self {
        Self { time_link: Some(link.clone()), ..self }
    }

    pub(crate) fn is_log(&self) -> bool {
        self.log && self.mode == Mode::Lines
    }
}

impl Choice for Mode {
    const CHOICES: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Stacked, "stacked", "Bands, one on top of another"),
        (Self::Lines, "lines", "A separate line for each centre"),
        (Self::Percent, "percent", "Shares of the total"),
    ];
}

impl Choice for Scale {
    const CHOICES: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Auto, "auto", "Rolling while live, otherwise visible"),
        (Self::Rolling, "rolling", "The last 50 samples up to the right edge"),
        (Self::Visible, "visible", "The samples in view"),
        (Self::All, "all", "All samples"),
    ];
}

impl Choice for Order {
    const CHOICES: &'static [(Self, &'static str, &'static str)] = &[
        (Self::Size, "size", "Largest at the bottom"),
        (Self::Name, "name", "By name"),
        (Self::Appearance, "appearance", "In order of appearance"),
    ];
}
