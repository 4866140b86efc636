//! A profile's metadata.

use crate::Unit;

/// What a sample measures, which decides how samples are joined in a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A size at an instant, such as a heap census. Samples are joined by straight lines.
    #[default]
    Levels,
    /// The cost spent from the sample's x to the next sample's. Drawn as steps, so an interval in
    /// which nothing was spent needs an empty sample.
    Amounts,
    /// One whole run for each sample, at x = 0, 1, 2 and so on. Drawn as one column each, named by
    /// the [`Marker`] at the same x.
    Runs,
}

/// A profile's title, kind and units.
#[derive(Clone, Debug, PartialEq)]
pub struct Meta {
    /// Drawn above the graph. May be empty.
    pub title: String,
    /// Drawn after the title, less prominently: a date, for example. May be empty.
    pub subtitle: String,
    /// What a sample measures.
    pub kind: Kind,
    /// The unit of x. Seconds by default.
    pub x_unit: Unit,
    /// The unit of costs. Plain numbers by default.
    pub y_unit: Unit,
}

impl Default for Meta {
    fn default() -> Self {
        Self {
            title: String::new(),
            subtitle: String::new(),
            kind: Kind::Levels,
            x_unit: Unit::Seconds,
            y_unit: Unit::Plain,
        }
    }
}

/// An event at one x, drawn as a vertical line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Marker {
    /// The x of the event.
    pub x: f64,
    /// Its label. May be empty.
    pub text: String,
}

/// A named, constant cost, drawn as a horizontal line: a budget, for example.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// Drawn beside the line.
    pub name: String,
    /// The height of the line.
    pub cost: f64,
}

/// A second y axis, for extra lines whose unit is not that of the costs.
#[derive(Clone, Debug, PartialEq)]
pub struct SecondaryAxis {
    /// The unit of the axis.
    pub unit: Unit,
    /// The names of the extra lines that are drawn against it.
    pub line_names: Vec<String>,
}
