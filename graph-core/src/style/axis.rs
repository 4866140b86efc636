//! The titles and number formats of axes.

use std::{fmt, sync::Arc};

/// A host's function from a value to its text. Clones are equal.
///
/// ```
/// use costgraph_core::{Style, ValueFormatter};
///
/// let mut style = Style::default();
/// style.y_axis.title = "cost per hour".into();
/// style.y_axis.tick_formatter = Some(ValueFormatter::new(|dollars| format!("${dollars:.2}")));
/// ```
#[derive(Clone)]
pub struct ValueFormatter(Arc<dyn Fn(f64) -> String + Send + Sync>);

impl ValueFormatter {
    /// Wraps `format`, which gets values in the unit of the axis.
    pub fn new(format: impl Fn(f64) -> String + Send + Sync + 'static) -> Self {
        Self(Arc::new(format))
    }

    /// Returns the text for `value`.
    pub fn format(&self, value: f64) -> String {
        self.0(value)
    }
}

impl PartialEq for ValueFormatter {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for ValueFormatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ValueFormatter").finish_non_exhaustive()
    }
}

/// The title and number formats of one axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AxisStyle {
    /// Drawn above a y axis, or under the x axis. May be empty.
    pub title: String,
    /// Formats tick labels. By default they are written in the unit of the axis.
    pub tick_formatter: Option<ValueFormatter>,
    /// Formats values in the tooltip. The default is `tick_formatter`.
    pub tooltip_formatter: Option<ValueFormatter>,
}

impl AxisStyle {
    /// The label of a tick at `value`, or `default` with no formatter.
    pub(crate) fn display_tick(&self, value: f64, default: impl fmt::Display) -> impl fmt::Display {
        display_with(self.tick_formatter.as_ref(), value, default)
    }

    /// The text for `value` in a tooltip, or `default` with no formatter.
    pub fn display_tooltip(&self, value: f64, default: impl fmt::Display) -> impl fmt::Display {
        display_with(self.tooltip_formatter.as_ref().or(self.tick_formatter.as_ref()), value, default)
    }
}

fn display_with(formatter: Option<&ValueFormatter>, value: f64, default: impl fmt::Display) -> impl fmt::Display {
    fmt::from_fn(move |f| match formatter {
        Some(formatter) => f.write_str(&formatter.format(value)),
        None => default.fmt(f),
    })
}
