//! The tables that need a document rather than only its profile.

use std::{io, ops::RangeInclusive};

use super::Report;
use crate::{
    Span,
    document::RunComparer,
    export::Cell,
    formats::Document,
    stacks::{BreakdownRow, Selection, Stacks},
};

/// One run of [`Report::findings`].
#[derive(Clone, Copy, Debug)]
pub struct ReportRun<'a> {
    /// The name in headings.
    pub name: &'a str,
    /// The document as it was read, without `selection` applied.
    pub document: &'a Document,
    /// What is shown of it.
    pub selection: &'a Selection,
    /// The samples that are described.
    pub span: Span,
}

impl Report {
    /// Adds the comparison of `runs` if there are two, over the span of the first, and then the inclusive costs of each
    /// run that has calls. Where that fails, the page says why.
    pub fn findings(&mut self, runs: &[ReportRun<'_>]) -> io::Result<&mut Self> {
        if let [before, after] = runs {
            self.heading(&format!("Changes from {} to {}", before.name, after.name));
            match RunComparer::default().compare(
                [before, after].map(|run| (run.document, run.selection)),
                &before.span,
                None,
            ) {
                Ok(comparison) => self.comparison(&comparison)?,
                Err(error) => self.text(&format!("The runs cannot be compared: {error}")),
            };
        }
        for ReportRun { name, document, selection, span } in runs {
            let Some(stacks) = document.stacks.as_ref().filter(|stacks| stacks.has_calls()) else { continue };
            self.heading(&if runs.len() == 1 {
                "Inclusive costs".into()
            } else {
                format!("Inclusive costs in {name}")
            });
            let range = span.bounds(&document.profile);
            if let Err(error) = self.inclusive_costs(stacks, selection, range.from..=range.to) {
                self.text(&error.to_string());
            }
        }
        Ok(self)
    }

    /// Adds a table of the self and inclusive costs of the significant centres, over the samples with x in `range`.
    pub fn inclusive_costs(
        &mut self,
        stacks: &Stacks,
        selection: &Selection,
        range: RangeInclusive<f64>,
    ) -> io::Result<&mut Self> {
        let breakdown = stacks.compute_breakdown(selection, range).map_err(io::Error::other)?;
        let (scale, has_calls) = (&breakdown.scale, breakdown.rows.iter().any(|row| row.calls.is_some()));
        let (rows, omitted): (Vec<_>, Vec<_>) = breakdown.rows.iter().partition(|row| row.is_significant(scale));
        let mut text =
            format!("{} {}", if scale.is_mean() { "Mean total" } else { "Total" }, scale.display(breakdown.total));
        text.extend(breakdown.metric.unit.caption().map(|name| format!(" {name}")));
        text.extend((!omitted.is_empty()).then(|| format!("; {} centres under 0.1% are left out", omitted.len())));
        let format_row = |row: &BreakdownRow| {
            let format_cost = |cost: f64, prefix: &str| {
                let texts = [format!("{prefix}{}", scale.display(cost)), format!("{:.1}%", 100.0 * scale.share(cost))];
                texts.map(|text| Cell { value: Some(cost), ..Cell::text(text) })
            };
            let inclusive = format_cost(row.inclusive.unwrap_or(row.own), if row.is_upper_bound { "≤" } else { "" });
            let calls = row.calls.map(|calls| Cell { value: Some(calls), ..Cell::text(calls.to_string()) });
            [Cell::function(row.name.clone())]
                .into_iter()
                .chain(format_cost(row.own, ""))
                .chain(inclusive)
                .chain(calls)
                .collect()
        };
        let headings = ["centre", "self", "self %", "inclusive", "inclusive %", "calls"];
        self.text(&text).table(&headings[..headings.len() - usize::from(!has_calls)], rows.into_iter().map(format_row))
    }
}
