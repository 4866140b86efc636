//! The parameters that select a profile from a document.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The granularity of centres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    /// The [module](crate::analysis::extract_module) in a centre's name. Needs no stacks. A centre whose name
    /// contains no module is unchanged.
    Module,
    /// A shared library or program, by its file name.
    Library,
    /// A source file.
    File,
    /// A function, by its name.
    #[default]
    Function,
    /// A line of a source file.
    Line,
}

/// Converts the ticks in D's `trace.log` to seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    /// Ticks per second.
    Hertz(f64),
    /// The duration of the run in seconds. In a trend or a comparison, that of the first run.
    WallTime(f64),
}

/// Specifies how to derive a profile from [`Stacks`](super::Stacks). The default selects the profile as read.
///
/// A function is specified by its full name, or by an unambiguous suffix of its qualified name: `relax` for
/// `void solver.Grid.relax(int)`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// The name of a [`StackMetric`](super::StackMetric), or an unambiguous prefix of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    /// Only cost beneath this function counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// A regular expression: only centres in a library whose path it matches are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    /// A regular expression: the cost of a frame whose function or library matches is attributed to its
    /// caller. Useful for allocator wrappers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<String>,
    /// Whether the cost of standard libraries, allocators and runtimes is attributed to the nearest caller outside
    /// them. Without such a caller it goes to [`RUNTIME`](Self::RUNTIME).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub my_code: bool,
    /// Labels as `key=value`. A sample counts only if, for each of their keys, it has one of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// The granularity of centres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// The key of a label, whose values become the centres. It takes precedence over `group`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_label: Option<String>,
    /// Regular expressions: if there are any, only centres whose name or module one matches are kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<String>,
    /// Regular expressions: centres whose name or module one matches are left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// A call chain. If not empty, the centres are the callees of its last function, each with its inclusive
    /// cost, and that function's self cost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub split: Vec<String>,
    /// Centres that stay below this share of the total, from 0 to 1, are merged into one for each sign.
    /// A centre with costs of both signs is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fold: Option<f64>,
    /// Converts ticks to seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
}

impl Selection {
    /// The name of the centre that folded centres are merged into.
    pub const FOLDED: &str = "(other)";

    /// Like [`FOLDED`](Self::FOLDED), for centres with negative costs.
    pub const FOLDED_NEGATIVE: &str = "(other negative)";

    /// The name of the centre for stacks that [`my_code`](Self::my_code) leaves without a frame.
    pub const RUNTIME: &str = "(runtime)";

    /// The name of the centre for the self cost of a split `function`.
    pub fn format_self_centre(function: &str) -> String {
        format!("{function} (self)")
    }

    /// The grouping of frames. Modules are derived later, from the centre names.
    pub(super) fn frame_group(&self) -> Option<Group> {
        self.group.filter(|&group| group != Group::Module)
    }

    /// Whether it can be applied without stacks: it at most filters, groups by module and folds.
    pub(crate) fn preserves_centres(&self) -> bool {
        let Self {
            metric,
            entry,
            library,
            skip,
            my_code,
            labels,
            group: _,
            group_label,
            only: _,
            hide: _,
            split,
            fold: _,
            clock,
        } = self;
        [metric, entry, library, skip, group_label].iter().all(|field| field.is_none())
            && !my_code
            && labels.is_empty()
            && self.frame_group().is_none()
            && split.is_empty()
            && clock.is_none()
    }

    /// Whether it excludes costs by their call path, library or label.
    pub(crate) fn filters_stacks(&self) -> bool {
        self.entry.is_some() || self.library.is_some() || !self.split.is_empty() || !self.labels.is_empty()
    }

    /// Whether it may exclude any cost, so that totals differ from those of the input.
    pub(crate) fn filters_costs(&self) -> bool {
        self.filters_stacks() || !self.only.is_empty() || !self.hide.is_empty()
    }
}

/// A description such as `metric Ir, entry main, by line`.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named =
            [("metric", &self.metric), ("entry", &self.entry), ("library", &self.library), ("skip", &self.skip)];
        let mut parts: Vec<_> =
            named.iter().filter_map(|(key, value)| Some(format!("{key} {}", value.as_ref()?))).collect();
        parts.extend(self.my_code.then(|| "only my code".into()));
        parts.extend(self.labels.iter().map(|label| format!("label {label}")));
        parts.extend(self.group_label.as_ref().map(|key| format!("by label {key}")));
        parts.extend(self.group.map(|group| format!("by {group:?}").to_lowercase()));
        for (key, list, separator) in
            [("only", &self.only, " or "), ("hide", &self.hide, " and "), ("callees of", &self.split, " > ")]
        {
            parts.extend((!list.is_empty()).then(|| format!("{key} {}", list.join(separator))));
        }
        parts.extend(self.fold.map(|share| format!("fold under {}%", (1e4 * share).round() / 100.0)));
        parts.extend(self.clock.map(|clock| match clock {
            Clock::Hertz(rate) => format!("clock {rate:e} Hz"),
            Clock::WallTime(seconds) => format!("wall time {seconds} s"),
        }));
        f.write_str(&if parts.is_empty() { "the whole profile".into() } else { parts.join(", ") })
    }
}
