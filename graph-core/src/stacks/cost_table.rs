//! The tables of hot paths and annotated source, independent of the output medium.

use super::{Annotation, HotPath};

/// Self and inclusive costs beside function names or source lines.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostTable {
    /// What the table shows.
    pub title: String,
    /// Why the source text is missing or may be wrong.
    pub warning: Option<String>,
    /// The rows, in display order.
    pub rows: Vec<CostRow>,
}

/// One row of a [`CostTable`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CostRow {
    /// The self cost.
    pub own: f64,
    /// The cost including callees.
    pub inclusive: f64,
    /// The indentation level: the call depth in a hot path, and otherwise 0.
    pub depth: usize,
    /// The number of a source line. `None` for a function, and for the `…` between blocks of lines.
    pub line_number: Option<u32>,
    /// The function name, or the source line with its tabs expanded.
    pub text: String,
}

impl HotPath {
    /// A table with a row for each step.
    pub fn to_table(&self) -> CostTable {
        let title = if self.is_estimate { "hot path, estimated from caller-callee pairs" } else { "hot path" };
        let rows = self.steps.iter().enumerate().map(|(depth, step)| CostRow {
            own: step.own,
            inclusive: step.inclusive,
            depth,
            line_number: None,
            text: step.function.clone(),
        });
        CostTable { title: title.into(), warning: None, rows: rows.collect() }
    }
}

impl Annotation {
    /// A table for each source file, with a row for each listed line.
    pub fn to_tables(&self) -> Vec<CostTable> {
        let tables = self.listings.iter().map(|listing| {
            let mut rows = Vec::new();
            for block in listing.blocks() {
                rows.extend((!rows.is_empty()).then(|| CostRow { text: "…".into(), ..CostRow::default() }));
                rows.extend(block.iter().map(|line| CostRow {
                    own: line.own,
                    inclusive: line.inclusive,
                    depth: 0,
                    line_number: Some(line.number),
                    text: line.text.replace('\t', "    "),
                }));
            }
            let path = listing.found.as_ref().unwrap_or(&listing.file);
            CostTable { title: format!("{} in {path}", self.function), warning: listing.warning.clone(), rows }
        });
        tables.collect()
    }
}
