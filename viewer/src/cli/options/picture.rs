//! Options for the appearance of a picture, on screen or in a file.

use std::num::NonZeroUsize;

use costgraph_core::{Mode, RollingWindow, Scale, Span, Style, Theme, TimeZone, View, export::MAX_SIDE};

use super::range::parse_positive;
use crate::choice_parser::choice_parser;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// The appearance of a picture.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// How costs are drawn [default: stacked]
    #[arg(long, ignore_case = true, value_parser = choice_parser::<Mode>())]
    mode: Option<Mode>,
    /// The samples that the y axis fits [default: auto]
    #[arg(long, ignore_case = true, value_parser = choice_parser::<Scale>())]
    scale: Option<Scale>,
    /// The number of samples that the rolling scale fits [default: 50]
    #[arg(long, value_name = "COUNT")]
    rolling_samples: Option<NonZeroUsize>,
    /// The length of x that the rolling scale fits, instead of a number of samples
    #[arg(long, value_name = "X", value_parser = parse_positive, conflicts_with = "rolling_samples")]
    rolling_span: Option<f64>,
    /// The least value for the top of the y axis
    #[arg(long, value_name = "COST", value_parser = parse_positive)]
    min_top: Option<f64>,
    /// Draw lines on a logarithmic y axis
    #[arg(long)]
    log: bool,
    /// The size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// The colours of the background, text and axes
    #[arg(long, ignore_case = true, value_parser = choice_parser::<Theme>())]
    pub theme: Option<Theme>,
    /// Draw only the bands, edge to edge: no text, axes, grid or markers
    #[arg(long)]
    bare: bool,
}

impl PictureOptions {
    /// A view of `span` with these options.
    pub fn to_view(self, span: Span) -> View {
        self.override_view(View::new().with_span(span))
    }

    /// Replaces the settings of `view` for which an option was given.
    pub fn override_view(&self, mut view: View) -> View {
        view.mode = self.mode.or(self.log.then_some(Mode::Lines)).unwrap_or(view.mode);
        view.scale = self.scale.unwrap_or(view.scale);
        view.rolling_window = (self.rolling_samples.map(|count| RollingWindow::Samples(count.get())))
            .or(self.rolling_span.map(RollingWindow::Span))
            .unwrap_or(view.rolling_window);
        view.min_top = self.min_top.or(view.min_top);
        view.log |= self.log;
        view
    }

    /// The style, with `default_theme` unless `--theme` was given. Labels are in `time_zone`, or else in UTC.
    pub fn to_style(self, default_theme: Theme, time_zone: Option<TimeZone>) -> Style {
        let mut style = Style::new(self.theme.unwrap_or(default_theme));
        style.time_zone = time_zone.unwrap_or(TimeZone::UTC);
        style.bare = self.bare;
        style
    }

    /// Whether an option was given that only a graph over x has a use for.
    pub fn has_graph_options(&self) -> bool {
        self.bare || self.mode.is_some() || self.scale.is_some() || self.to_view(Span::All) != View::new()
    }

    /// The width and height in pixels.
    pub fn size_or_default(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE)
    }
}

/// Parses `WxH`.
pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let parse_side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([parse_side(width)?, parse_side(height)?]))
        .ok_or_else(|| format!("expected a width and a height from 1 to {MAX_SIDE}, such as 1280x720"))
}
