//! The statistics of a range of samples, formatted as a table.

use std::ops::Range;

use crate::{
    AxisStyle, CentreStats, Color, Kind, Profile, Style, TimeZone, Unit,
    analysis::{CentreList, SortKey, shorten_name},
    unit::zone_abbreviation,
};

/// One cell of a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The displayed text.
    pub text: String,
    /// The numeric value, which is the sort key. A cell that has one is right-aligned.
    pub value: Option<f64>,
    /// A colour to show before the text.
    pub swatch: Option<Color>,
    /// A small graph to show after the text: heights from -1 to 1, left to right. HTML draws their magnitudes.
    pub sparkline: Vec<f32>,
    /// The text that is shown on hover, if `text` abbreviates it.
    pub full_text: Option<String>,
}

impl Cell {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A centre's name, with its colour. A C++ or Rust name is [shortened](shorten_name).
    pub fn centre(name: impl Into<String>, color: Color) -> Self {
        Self { swatch: Some(color), ..Self::function(name.into()) }
    }

    /// A name, [shortened](shorten_name) if it is that of a C++ or Rust function.
    pub(super) fn function(name: String) -> Self {
        let text = shorten_name(&name).into_owned();
        Self { full_text: (text != name).then_some(name), ..Self::text(text) }
    }

    /// A value, formatted in `unit`.
    pub fn figure(value: f64, unit: &Unit) -> Self {
        Self { value: Some(value), ..Self::text(unit.display(value).to_string()) }
    }

    /// Like [`figure`](Self::figure), with a plus sign before a positive value.
    pub fn change(value: f64, unit: &Unit) -> Self {
        let sign = if value > 0.0 { "+" } else { "" };
        Self { value: Some(value), ..Self::text(format!("{sign}{}", unit.display(value))) }
    }
}

/// The formatted statistics of a range, as `costgraph stats` and the HTML report show them.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The samples, their range and their peak, in a sentence.
    pub headline: String,
    /// Every centre that the range lists, largest first.
    pub list: CentreList,
    /// The number of samples.
    pub samples: usize,
    unit: Unit,
    axis_style: AxisStyle,
    /// For levels, the divisor that converts a centre's size to its mean.
    mean_divisor: Option<f64>,
    /// Whether the range has any extent in x outside its gaps.
    has_duration: bool,
}

impl Summary {
    /// Summarises the samples whose indices are in `range`.
    pub fn new(profile: &Profile, range: Range<usize>) -> Self {
        Self::with_style(profile, range, &Style::default())
    }

    /// Like [`new`](Self::new), with the time zone and tooltip formatters of `style`.
    pub fn with_style(profile: &Profile, range: Range<usize>, style: &Style) -> Self {
        let (kind, unit, totals) = (profile.meta.kind, &profile.meta.y_unit, profile.totals(range.clone()));
        let xs = || profile.samples(range.clone()).map(|sample| sample.x);
        let (first, last) = xs().next().zip(xs().next_back()).unwrap_or_default();
        let [from, to] = [first, last].map(|x| {
            let text = match profile.axis_unit() {
                date @ Unit::UnixTime if style.time_zone != TimeZone::UTC => {
                    format!(
                        "{} {}",
                        date.display_in_zone(x, 1.0, &style.time_zone),
                        zone_abbreviation(&style.time_zone, x)
                    )
                }
                unit => unit.display_with_name(x).to_string(),
            };
            style.x_axis.display_tooltip(x, text).to_string()
        });
        let display_cost = |cost| style.y_axis.display_tooltip(cost, unit.display_with_name(cost));
        let mut peak = display_cost(totals.max_total).to_string();
        if totals.min_total < 0.0 {
            peak = format!("{peak} above zero and {} below", display_cost(totals.min_total));
        }
        let headline = match (kind, totals.samples) {
            (_, 0) => "no samples".into(),
            (Kind::Runs, 1) => format!("1 run, total {peak}"),
            (Kind::Runs, count) => format!("{count} runs, peak total {peak}"),
            (_, 1) => format!("1 sample at {from}, total {peak}"),
            (_, count) => format!("{count} samples from {from} to {to}, peak total {peak}"),
        };
        let mut list = CentreList::new(profile, range.clone());
        list.sort(profile, SortKey::Size);
        let mean_divisor = (kind == Kind::Levels).then_some(if totals.duration > 0.0 {
            totals.duration
        } else {
            totals.samples as f64
        });
        Self {
            headline,
            list,
            samples: totals.samples,
            unit: unit.clone(),
            axis_style: style.y_axis.clone(),
            mean_divisor,
            has_duration: totals.duration > 0.0,
        }
    }

    /// The headings of the cells of a row.
    pub fn headings(&self) -> Vec<&'static str> {
        let all = ["share", if self.mean_divisor.is_some() { "mean" } else { "total" }, "peak", "growth"];
        all[..self.column_count()].into()
    }

    /// Formats a centre's share and its mean or total. If there are several samples, its peak, which is the cost
    /// farthest from zero, and the rise of its trend line follow.
    pub fn format_row(&self, row: &CentreStats) -> Vec<Cell> {
        let share = 100.0 * self.list.share(row);
        let signed_size = if self.mean_divisor.is_some() && self.has_duration { row.integral } else { row.sum };
        let size = if signed_size < 0.0 { -row.size } else { row.size };
        let create_cell = |value| {
            let text = self.axis_style.display_tooltip(value, self.unit.display(value));
            Cell { value: Some(value), ..Cell::text(text.to_string()) }
        };
        let mut rise = create_cell(self.list.compute_rise(row));
        if rise.value > Some(0.0) {
            rise.text.insert(0, '+');
        }
        let all = [
            Cell { value: Some(share), ..Cell::text(format!("{share:.1}%")) },
            create_cell(size / self.mean_divisor.unwrap_or(1.0)),
            create_cell(if -row.min > row.max { row.min } else { row.max }),
            rise,
        ];
        all.into_iter().take(self.column_count()).collect()
    }

    fn column_count(&self) -> usize {
        if self.samples > 1 { 4 } else { 2 }
    }
}
