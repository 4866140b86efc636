//! A selection whose names are resolved against a profile's stacks.

mod labels;
mod runtime_code;

use regex::Regex;

use super::{
    CallData, Clock, Frame, FrameTable, Group, MetricRole, SelectError, Selection, StackMetric, Stacks, StringId,
};
use crate::Unit;
use labels::LabelSelection;
use runtime_code::RuntimeClassifier;

#[derive(Clone, Debug)]
pub(super) struct ResolvedSelection {
    pub metric_index: usize,
    /// The metric, with the selection's clock applied.
    pub metric: StackMetric,
    pub entry: Option<StringId>,
    pub split: Vec<StringId>,
    pub group: Group,
    /// Whether grouping by function was requested explicitly, which merges py-spy's `name (file:line)` frames.
    pub merges_lines: bool,
    pub library: Option<Regex>,
    pub skip: Option<Regex>,
    pub my_code: bool,
    pub labels: LabelSelection,
}

impl ResolvedSelection {
    pub fn new(stacks: &Stacks, selection: &Selection) -> Result<Self, SelectError> {
        let metric_index =
            selection.metric.as_deref().map_or(Ok(stacks.default_metric), |name| find_metric(stacks, name))?;
        let resolved = Self {
            metric_index,
            metric: apply_clock(stacks, metric_index, selection.clock)?,
            entry: selection.entry.as_deref().map(|name| find_function(&stacks.frames, name)).transpose()?,
            split: selection.split.iter().map(|name| find_function(&stacks.frames, name)).collect::<Result<_, _>>()?,
            group: selection.frame_group().unwrap_or_default(),
            merges_lines: selection.group == Some(Group::Function) && selection.split.is_empty(),
            library: selection.library.as_deref().map(compile_pattern).transpose()?,
            skip: selection.skip.as_deref().map(compile_pattern).transpose()?,
            my_code: selection.my_code,
            labels: LabelSelection::new(&stacks.frames, selection)?,
        };
        resolved.check(stacks)?;
        Ok(resolved)
    }

    /// Rejects a selection that needs data the profile lacks, which would produce a single `[unknown]` band.
    fn check(&self, stacks: &Stacks) -> Result<(), SelectError> {
        let is_missing = |known: fn(&Frame) -> bool| !stacks.frames.iter().any(known);
        let cause = if (self.skip.is_some() || self.my_code) && !stacks.has_full_stacks() {
            "frames cannot be skipped: this format holds only caller-callee pairs"
        } else if (self.library.is_some() || self.group == Group::Library)
            && is_missing(|frame| frame.library != StringId::NONE)
        {
            "this profile has no library names"
        } else if self.group == Group::File && is_missing(|frame| frame.file != StringId::NONE) {
            "this profile has no source file names (for perf script, add -F +srcline)"
        } else if self.group == Group::Line && is_missing(|frame| frame.line != 0) {
            "this profile has no line numbers (for perf script, add -F +srcline)"
        } else if let Some(library) = &self.library
            && !stacks.frames.iter_distinct(|frame| frame.library).any(|path| library.is_match(path))
        {
            let available = to_strings(stacks.libraries());
            return Err(SelectError::UnknownLibrary { pattern: library.as_str().into(), available });
        } else {
            return Ok(());
        };
        Err(SelectError::Unsupported(cause))
    }

    /// Extends `skipped` to all `frames`. A flag is set if the frame's cost goes to its caller.
    pub fn extend_skip_flags(&self, frames: &FrameTable, skipped: &mut Vec<bool>) {
        let matches =
            |text| self.skip.as_ref().is_some_and(|skip| text != StringId::NONE && skip.is_match(frames.get_str(text)));
        let is_named = |function| self.entry == Some(function) || self.split.contains(&function);
        // A grouping label is shown as the caller of the outermost functions.
        let shows_labels = self.entry.is_none() && self.library.is_none() && self.group == Group::Function;
        let mut classifier = RuntimeClassifier::default();
        skipped.extend((0..).zip(frames.iter()).skip(skipped.len()).map(|(id, frame)| match frames.get_labels(id) {
            Some(labels) => !shows_labels || self.labels.find_group_frame(labels).is_none(),
            None => {
                (matches(frame.function)
                    || matches(frame.library)
                    || (self.my_code && classifier.is_runtime_frame(frames, frame)))
                    && !is_named(frame.function)
            }
        }));
    }

    /// The warnings about the accuracy of the selected costs.
    pub fn collect_warnings(&self, stacks: &Stacks) -> Vec<String> {
        let pairs = match &*stacks.shape {
            _ if self.entry.is_none() && self.split.is_empty() => None,
            CallData::Tree(_) => None,
            CallData::Pairs(pairs) if !pairs.has_calls() => {
                Some("this profile records no calls, so only the self cost of the function is selected")
            }
            CallData::Pairs(_) => Some(
                "this format holds only caller-callee pairs, so costs more than one call beneath a function are estimates",
            ),
        };
        self.metric.warning.clone().into_iter().chain(pairs.map(String::from)).collect()
    }
}

pub(super) fn compile_pattern(text: &str) -> Result<Regex, SelectError> {
    Regex::new(text).map_err(|error| SelectError::InvalidPattern { pattern: text.into(), error })
}

fn find_metric(stacks: &Stacks, requested: &str) -> Result<usize, SelectError> {
    let names = || stacks.metrics.iter().map(|metric| metric.name.as_str());
    let lowercase = requested.to_lowercase();
    let predicates: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == requested, &|name| name.to_lowercase() == lowercase, &|name| {
            name.to_lowercase().starts_with(&lowercase)
        }];
    for is_match in predicates {
        if let [(index, _)] = names().enumerate().filter(|(_, name)| is_match(name)).collect::<Vec<_>>()[..] {
            return Ok(index);
        }
    }
    Err(SelectError::UnknownMetric { name: requested.into(), available: to_strings(names()) })
}

fn apply_clock(stacks: &Stacks, index: usize, clock: Option<Clock>) -> Result<StackMetric, SelectError> {
    let metric = stacks.metrics[index].clone();
    let divisor = match clock {
        Some(_) if !stacks.has_ticks() => {
            return Err(SelectError::Unsupported(
                "a clock rate or wall time applies only to the ticks of D's trace.log",
            ));
        }
        Some(Clock::Hertz(rate)) if metric.role == MetricRole::Ticks => rate,
        Some(Clock::WallTime(seconds)) if metric.role == MetricRole::Ticks => stacks.compute_clock_rate(seconds),
        _ => return Ok(metric),
    };
    if !(divisor.is_finite() && divisor > 0.0) {
        return Err(SelectError::InvalidClockRate(divisor));
    }
    Ok(StackMetric { unit: Unit::Seconds, divisor, warning: None, ..metric })
}

impl Stacks {
    /// The keys of the samples' labels, each with its distinct `key=value` texts. Both are sorted.
    pub fn collect_labels(&self) -> Vec<(&str, Vec<&str>)> {
        labels::collect_labels(&self.frames)
            .into_iter()
            .map(|(key, texts)| (key, texts.into_iter().collect()))
            .collect()
    }

    /// The ticks per second at which the first slice lasts `wall_time` seconds.
    pub(crate) fn compute_clock_rate(&self, wall_time: f64) -> f64 {
        match (&*self.shape, self.slices.iter().next(), self.find_metric_by_role(MetricRole::Ticks)) {
            (CallData::Pairs(pairs), Some(slice), Some(metric)) => {
                pairs.iter_own_costs(slice.costs(metric)).map(|(_, cost)| cost).sum::<f64>() / wall_time
            }
            _ => 0.0,
        }
    }
}

fn to_strings<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

/// Finds the function that `requested` names, in full or by an unambiguous suffix.
pub(super) fn find_function(frames: &FrameTable, requested: &str) -> Result<StringId, SelectError> {
    let find = |name: &str| frames.find(name).filter(|&text| text != StringId::NONE);
    if let Some(text) = find(requested).or_else(|| find(&super::demangle(requested)))
        && frames.iter().any(|frame| frame.function == text)
    {
        return Ok(text);
    }
    let names = || frames.iter_distinct(|frame| frame.function);
    let candidates: Vec<_> = names().filter(|name| is_name_suffix(requested, name)).collect();
    if let [name] = candidates[..]
        && let Some(text) = find(name)
    {
        return Ok(text);
    }
    if !candidates.is_empty() {
        return Err(SelectError::AmbiguousFunction { name: requested.into(), candidates: to_strings(candidates) });
    }
    let lowercase = requested.to_lowercase();
    let similar = to_strings(names().filter(|name| name.to_lowercase().contains(&lowercase)));
    Err(SelectError::UnknownFunction { name: requested.into(), similar })
}

/// Whether `suffix` ends the qualified name in `name`, which may be preceded by a return type and followed by
/// arguments, qualifiers or a symbol version.
fn is_name_suffix(suffix: &str, name: &str) -> bool {
    let nesting = |text: &str| text.matches(['(', '<']).count() as isize - text.matches([')', '>']).count() as isize;
    !suffix.is_empty()
        && name.match_indices(suffix).any(|(index, _)| {
            let (before, after) = (&name[..index], &name[index + suffix.len()..]);
            let mut depth = 0;
            let has_more_components = after.chars().take_while(|&character| character != '@').any(|character| {
                depth += i32::from(matches!(character, '(' | '<')) - i32::from(matches!(character, ')' | '>'));
                depth == 0 && matches!(character, '.' | ':')
            });
            (before.is_empty() || before.ends_with([' ', '.', ':', '/', '`', '>']))
                && (after.is_empty() || after.starts_with(['(', '<', '@']) || after.starts_with(" ("))
                && !has_more_components
                && nesting(before) <= 0
        })
}
