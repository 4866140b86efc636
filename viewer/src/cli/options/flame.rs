//! `--view`, and the options of a flame graph.

use costgraph_core::{Interval, flame::FlameFocus};

use super::range::parse_finite;
use crate::{
    board::{FlameSettings, StoredRange},
    cli::terminal::usage_error,
};

/// The values of `--view`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Picture {
    /// Costs over time, or over runs
    Graph,
    /// Call stacks as nested frames
    Flame,
}

/// Which picture is drawn, and how if it is a flame graph.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Flame graph")]
pub struct FlameOptions {
    /// The picture [default: flame for a profile with stacks and one sample, otherwise graph]
    #[arg(long, value_enum, ignore_case = true)]
    view: Option<Picture>,
    /// Show this function with its callers above it and its callees below it
    #[arg(long, value_name = "FUNCTION", conflicts_with = "inverted")]
    callers: Option<String>,
    /// Put each function's self cost at the top, with its callers below it
    #[arg(long)]
    inverted: bool,
    /// Highlight the functions that match, ignoring case, and show their share
    #[arg(long, value_name = "TEXT|REGEX")]
    search: Option<String>,
    /// Colour the frames by their change since this range of x
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range, allow_hyphen_values = true)]
    baseline: Option<StoredRange>,
}

impl FlameOptions {
    /// The settings that the options specify. Any option of a flame graph implies `--view flame`.
    pub fn to_settings(&self) -> anyhow::Result<FlameSettings> {
        let focus = if self.inverted { FlameFocus::Inverted } else { FlameFocus::TopDown };
        let settings = FlameSettings {
            focus: self.callers.clone().map_or(focus, FlameFocus::Function),
            search: self.search.clone().unwrap_or_default(),
            baseline: self.baseline,
            ..FlameSettings::default()
        };
        let shown = match (self.view, settings != FlameSettings::default()) {
            (Some(Picture::Graph), true) => {
                return Err(usage_error("--callers, --inverted, --search and --baseline do not apply to --view graph"));
            }
            (_, true) => Some(true),
            (view, false) => view.map(|view| view == Picture::Flame),
        };
        Ok(FlameSettings { shown, ..settings })
    }
}

fn parse_range(text: &str) -> Result<StoredRange, &'static str> {
    let range = text.split_once("..").and_then(|(from, to)| parse_finite(from).ok().zip(parse_finite(to).ok()));
    (range.filter(|(from, to)| from <= to).map(|(from, to)| StoredRange(Interval::new(from, to))))
        .ok_or("expected two numbers in ascending order, such as 0..2.5")
}
