//! A function's source lines, with their costs.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{
    Group, SelectError, Selection, SourceDirectory, Stacks, StringId,
    cost_sums::CostPair,
    resolved::{ResolvedSelection, find_function},
};

/// The number of lines shown before and after each line that has a cost.
const CONTEXT_LINES: u32 = 3;

/// A function's costs, line by line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Annotation {
    /// The function's full name.
    pub function: String,
    /// One listing for each file that contains code of the function, costliest first. Inlining can produce
    /// several. Empty if the profile has no line numbers for the function.
    pub listings: Vec<Listing>,
}

/// The lines of one file that belong to a function.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listing {
    /// The path recorded in the profile.
    pub file: String,
    /// The path relative to the source directory, if the file was found there.
    pub found: Option<String>,
    /// Why the text is missing, or may be wrong.
    pub warning: Option<String>,
    /// The lines that have a cost and, if the file was found, their context, in ascending order.
    pub lines: Vec<SourceLine>,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceLine {
    /// The line number, starting at 1.
    pub number: u32,
    /// The text of the line, or empty if the file was not found.
    pub text: String,
    /// The self cost.
    #[serde(rename = "self")]
    pub own: f64,
    /// The self cost plus the cost of the calls on this line.
    pub inclusive: f64,
}

impl Stacks {
    /// The lines of `function` with their costs beneath the selection's entry, over the samples whose x is in
    /// `range`. The source text is read from `directory`.
    pub fn annotate(
        &self,
        selection: &Selection,
        range: RangeInclusive<f64>,
        function: &str,
        directory: Option<&SourceDirectory>,
    ) -> Result<Annotation, SelectError> {
        let resolved =
            ResolvedSelection { split: Vec::new(), group: Group::Line, ..ResolvedSelection::new(self, selection)? };
        let function = find_function(&self.frames, function)?;
        let mut locations = IndexSet::<_, RandomState>::default();
        let costs_by_key = self.sum_costs_by_key(&resolved, &self.select_slices(selection, &range)?, |frame| {
            let frame = self.frames.get(frame);
            (frame.function == function && frame.file != StringId::NONE && frame.line != 0)
                .then(|| locations.insert_full((frame.file, frame.line)).0 as u32)
        });
        let mut files = IndexMap::<_, BTreeMap<_, _>, RandomState>::default();
        for ((file, line), entry) in
            locations.into_iter().zip(costs_by_key.by_key).filter(|(_, cost)| cost.own != 0.0 || cost.inclusive != 0.0)
        {
            files.entry(file).or_default().insert(line, entry);
        }
        let mut listings: Vec<_> =
            files.into_iter().map(|(file, costs)| Listing::new(self.frames.get_str(file), &costs, directory)).collect();
        let cost = |listing: &Listing| listing.lines.iter().map(|line| line.inclusive.abs()).sum::<f64>();
        listings.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
        Ok(Annotation { function: self.frames.get_str(function).into(), listings })
    }
}

impl Listing {
    /// The lines, in consecutive blocks. If the file was not found, there is one block.
    pub fn blocks(&self) -> impl Iterator<Item = &[SourceLine]> {
        self.lines.chunk_by(|line, next| self.found.is_none() || line.number + 1 == next.number)
    }

    fn new(file: &str, costs: &BTreeMap<u32, CostPair>, directory: Option<&SourceDirectory>) -> Self {
        let (found, source, mut warning) = match directory.map(|directory| directory.read(file)) {
            Some(Ok((path, text))) => (Some(path.display().to_string()), text, None),
            missing => (None, String::new(), missing.and_then(Result::err)),
        };
        let texts: Vec<_> = source.trim_start_matches('\u{feff}').lines().collect();
        let line_count = texts.len() as u32;
        if found.is_some() && costs.keys().any(|&line| line > line_count) {
            warning =
                Some(format!("the file has only {line_count} lines, so it has changed since the profile was made"));
        }
        let context_range = |&line: &u32| {
            line.saturating_sub(CONTEXT_LINES).max(1)..=line.saturating_add(CONTEXT_LINES).min(line_count)
        };
        let numbers: BTreeSet<_> = costs.keys().flat_map(context_range).chain(costs.keys().copied()).collect();
        let lines = (numbers.into_iter())
            .map(|number| {
                let CostPair { own, inclusive, .. } = costs.get(&number).copied().unwrap_or_default();
                let text = texts.get(number as usize - 1).copied().unwrap_or_default().into();
                SourceLine { number, text, own, inclusive }
            })
            .collect();
        Self { file: file.into(), found, warning, lines }
    }
}
