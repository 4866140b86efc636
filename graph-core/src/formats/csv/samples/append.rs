//! Appends rows to a profile as they arrive, with a layout that earlier rows determined.

use std::mem;

use foldhash::HashSet;

use super::{RowX, SampleBuilder, XResolver, add_label};
use crate::{
    LateSamples, Profile,
    formats::{
        Document, MissingCells, ParseError,
        csv::{
            layout::{Axis, TableLayout},
            rows::RowCursor,
            table::{Table, unescape_name},
        },
    },
};

/// A quote that is still open after this many bytes is a fault, rather than the start of a cell with several lines.
const MAX_QUOTED_BYTES: usize = 64 << 10;

/// The name of a centre and its cost, which is `None` for an empty cell.
type NamedCost = (String, Option<f64>);

/// What is known about a table besides its layout.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::formats::csv) struct SeriesTraits {
    /// The name of the centre that is the total of the others.
    pub total: Option<String>,
    /// Whether the series of a long table are on their own clocks.
    pub is_unaligned: bool,
}

#[derive(Default)]
pub(in crate::formats::csv) struct RowAppender {
    traits: SeriesTraits,
    resolver: XResolver,
    /// The x of the current sample, and its label if x is labels.
    x: Option<(f64, Vec<u8>)>,
    /// The costs of the current sample. In a wide table under [`MissingCells::Hold`], they outlast it.
    costs: Vec<NamedCost>,
    /// Whether `costs` has changed since it was pushed.
    is_pending: bool,
    /// The names in the previous sample of a long table that the current one lacks so far. `None` in the first.
    awaited_names: Option<HashSet<String>>,
    late: LateSamples,
    skipped_count: u64,
    first_error: Option<ParseError>,
}

impl RowAppender {
    pub fn new(traits: SeriesTraits) -> Self {
        Self { traits, ..Self::default() }
    }

    pub fn traits(&self) -> &SeriesTraits {
        &self.traits
    }

    /// Appends the rows of `table`, and skips invalid ones. Returns the cursor after the last complete row.
    pub fn append<'a>(
        &mut self,
        table: &'a Table<'a>,
        layout: &'a TableLayout,
        profile: &mut Profile,
    ) -> Result<RowCursor<'a>, ParseError> {
        let (mut builder, mut cursor) = (SampleBuilder::new(table, layout, false), table.data);
        builder.set_meta(profile);
        loop {
            let start = cursor;
            let result = match cursor.read_row(&mut builder.row) {
                Ok(false) => break,
                Ok(true) => self.append_row(&mut builder, profile),
                Err(error) => {
                    cursor = start;
                    if cursor.remaining_text().len() <= MAX_QUOTED_BYTES {
                        break;
                    }
                    cursor.skip_line();
                    Err(error)
                }
            };
            if let Err(error) = result {
                self.skipped_count += 1;
                self.first_error.get_or_insert(error);
            }
        }
        // Otherwise the sample is pushed when the next x arrives, since more of its rows may follow.
        if self.awaited_names.as_ref().is_some_and(HashSet::is_empty) {
            self.push_pending(layout, profile)?;
        }
        profile.insert(&mut self.late)?;
        Ok(cursor)
    }

    /// Pushes the last sample of a long table.
    pub fn finish(&mut self, layout: &TableLayout, profile: &mut Profile) -> Result<(), ParseError> {
        self.push_pending(layout, profile)?;
        Ok(profile.insert(&mut self.late)?)
    }

    /// Adds a warning about the rows that were skipped.
    pub fn warn(&self, document: &mut Document) {
        let format_warning = |error| format!("invalid rows were skipped: {}; the first is {error}", self.skipped_count);
        document.warnings.extend(self.first_error.as_ref().map(format_warning));
    }

    fn append_row(&mut self, builder: &mut SampleBuilder<'_>, profile: &mut Profile) -> Result<(), ParseError> {
        let Some(row_x) = builder.read_x()? else { return Ok(()) };
        if matches!(row_x, RowX::Label) && builder.skip_summary_row(|| true) {
            return Ok(());
        }
        let (parser, row, layout) = (builder.parser, &builder.row, builder.parser.layout);
        let costs = layout.values.iter().map(|column| parser.parse_cost(row, column));
        let costs: Vec<_> = costs.collect::<Result<_, _>>()?;
        let label = row.cell(layout.x);
        let x = match (row_x, &self.x) {
            (RowX::Value(x), _) => self.resolver.resolve(layout.axis, x, None),
            (RowX::Label, Some((x, last_label))) if layout.name.is_some() && last_label == label => *x,
            (RowX::Label, last) => add_label(label, last.as_ref().map_or(0, |&(x, _)| x as usize + 1), profile)?,
        };
        let Some(name_column) = layout.name else {
            self.x = Some((x, Vec::new()));
            return self.append_wide_row(&costs, layout, profile);
        };
        let (name, cost) = (unescape_name(row.cell(name_column)), costs[0]);
        if name.is_empty() && cost.is_some_and(|cost| cost != 0.0) {
            return Err(parser.create_error(row, name_column, "is empty, so the cost has no name"));
        }
        if layout.axis != Axis::Labels && (self.traits.is_unaligned || layout.missing == Some(MissingCells::Hold)) {
            return Ok(cost
                .filter(|_| !name.is_empty())
                .map_or(Ok(()), |cost| profile.push_reading(&name, x, cost))?);
        }
        if self.x.as_ref().is_some_and(|&(last_x, _)| last_x != x) {
            self.push_pending(layout, profile)?;
            self.awaited_names = Some(self.costs.drain(..).map(|(name, _)| name).collect());
        }
        self.awaited_names.iter_mut().for_each(|names| _ = names.remove(&name));
        self.costs.push((name, cost));
        (self.x, self.is_pending) = (Some((x, label.to_vec())), true);
        Ok(())
    }

    fn append_wide_row(
        &mut self,
        costs: &[Option<f64>],
        layout: &TableLayout,
        profile: &mut Profile,
    ) -> Result<(), ParseError> {
        if layout.axis != Axis::Labels && costs.iter().all(Option::is_none) {
            self.push_gap(profile);
            return Ok(());
        }
        let known_count = self.costs.len();
        self.costs.extend(layout.values.iter().skip(known_count).map(|column| (column.name.clone(), None)));
        for ((_, level), &cost) in self.costs.iter_mut().zip(costs) {
            *level = cost.or(level.filter(|_| layout.missing == Some(MissingCells::Hold)));
        }
        self.is_pending = true;
        self.push_pending(layout, profile)
    }

    /// Replaces the layout's columns, whose order may have changed.
    pub fn reset_columns(&mut self, layout: &TableLayout) {
        let has_same_names =
            self.costs.iter().map(|(name, _)| name).eq(layout.values.iter().map(|column| &column.name));
        if layout.name.is_none() && !has_same_names {
            self.costs.clear();
        }
    }

    fn push_pending(&mut self, layout: &TableLayout, profile: &mut Profile) -> Result<(), ParseError> {
        let Some(&(x, _)) = self.x.as_ref().filter(|_| mem::take(&mut self.is_pending)) else { return Ok(()) };
        let has_runs = layout.axis == Axis::Labels;
        let empty_count = self.costs.iter().filter(|(_, cost)| cost.is_none()).count();
        let is_empty = !has_runs && empty_count == self.costs.len();
        let is_isolated = !has_runs && empty_count > 0 && layout.missing == Some(MissingCells::Gap);
        if is_empty || is_isolated {
            self.push_gap(profile);
        }
        if is_empty {
            return Ok(());
        }
        let mut entries = Vec::with_capacity(self.costs.len());
        for (name, cost) in self.costs.iter().filter(|(name, _)| !name.is_empty()) {
            if self.traits.total.as_ref() != Some(name) {
                entries.push((profile.intern(name)?, cost.unwrap_or(0.0)));
            } else if !has_runs {
                profile.extend_line(name, [(x, cost.unwrap_or(0.0))])?;
            }
        }
        profile.push_or_defer(x, entries, &mut self.late)?;
        if is_isolated {
            self.push_gap(profile);
        }
        Ok(())
    }

    fn push_gap(&self, profile: &mut Profile) {
        profile.push_gap();
        self.traits.total.iter().for_each(|total| profile.push_line_gap(total));
    }
}
