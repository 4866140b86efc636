//! `--from`, `--to` and `--last`.

use costgraph_core::{Profile, Span};

use crate::cli::terminal::usage_error;

/// The part of a profile that a command applies to.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Range")]
pub struct RangeOptions {
    /// Start here, in the profile's x unit (usually seconds)
    #[arg(long, value_name = "X", value_parser = parse_finite, allow_negative_numbers = true)]
    from: Option<f64>,
    /// End here
    #[arg(long, value_name = "X", value_parser = parse_finite, allow_negative_numbers = true)]
    to: Option<f64>,
    /// Use only the last X of the profile
    #[arg(long, value_name = "X", value_parser = parse_positive, conflicts_with_all = ["from", "to"])]
    last: Option<f64>,
}

impl RangeOptions {
    /// Fails if `--from` is greater than `--to`.
    pub fn check(&self) -> anyhow::Result<()> {
        match self.from.zip(self.to) {
            Some((from, to)) if from > to => Err(usage_error(format_args!("--from {from} is after --to {to}"))),
            _ => Ok(()),
        }
    }

    /// The range as a view's span.
    pub fn span(&self) -> Span {
        self.last.map_or(Span::between(self.from, self.to), Span::Last)
    }

    /// The indices of the samples in the range.
    pub fn sample_indices(&self, profile: &Profile) -> std::ops::Range<usize> {
        self.span().samples(profile)
    }
}

pub(super) fn parse_finite(text: &str) -> Result<f64, String> {
    let limit = costgraph_core::MAX_VALUE;
    text.parse()
        .ok()
        .filter(|number: &f64| number.abs() <= limit)
        .ok_or_else(|| "expected a number, such as 2.5".into())
}

/// Parses a number above 0.
pub fn parse_positive(text: &str) -> Result<f64, String> {
    parse_finite(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or_else(|| "expected a number above 0, such as 2.5".into())
}
