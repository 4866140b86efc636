//! Builds samples from a long table, which has a row for each cost.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{
    RowX, SampleBuilder, add_label,
    cells::CellParser,
    create_layout_mismatch,
    missing::{AlignmentCheck, align_series, apply_missing},
    order::{RowPosition, find_restart},
    replace_missing_with_zero,
};
use crate::{
    CentreId, Profile,
    csv_names::MAX_WIDE_COLUMNS,
    formats::{
        MissingCells, ParseError,
        csv::{
            exported::is_export,
            layout::Axis,
            numbers::is_quantity,
            rows::{Cell, MISSING_COST},
            table::{is_escaped_keyword, unescape_name},
        },
    },
};

/// Consecutive rows of a long table that have the same x.
struct RowGroup {
    x: f64,
    first_line: u64,
    /// Whether a row has a cost of 0 and no name, which stands for an empty sample.
    has_unnamed_zero: bool,
    /// A range of the list of all costs.
    costs: Range<usize>,
}

impl SampleBuilder<'_> {
    pub(super) fn build_long(&mut self, name_column: usize, profile: &mut Profile) -> Result<(), ParseError> {
        let (mut groups, mut costs) = (Vec::new(), Vec::new());
        let result = self.read_long_rows(name_column, &mut groups, &mut costs, profile);
        if self.parser.layout.axis != Axis::Labels && !groups.is_sorted_by_key(|group| group.x) {
            let mut series = vec![Vec::new(); profile.centre_index_bound()];
            for group in &groups {
                for (line, (centre, _)) in (group.first_line..).zip(&costs[group.costs.clone()]) {
                    series[centre.index()].push(RowPosition { x: group.x, line });
                }
            }
            self.report.is_sorted_on_read = true;
            self.report.restart_line = series.iter().filter_map(|rows| find_restart(rows)).min();
        }
        groups.sort_by(|left, right| left.x.total_cmp(&right.x));
        self.push_long_samples(&groups, &costs, profile)?;
        result
    }

    /// Pushes a sample for each x of `groups`, which are sorted by x.
    fn push_long_samples(
        &mut self,
        groups: &[RowGroup],
        costs: &[(CentreId, f64)],
        profile: &mut Profile,
    ) -> Result<(), ParseError> {
        let CellParser { table, layout, .. } = self.parser;
        let (has_runs, missing) = (layout.axis == Axis::Labels, self.get_missing_rule());
        let samples = || {
            groups
                .chunk_by(|left, right| left.x == right.x)
                .map(|groups| (groups, groups.iter().flat_map(|group| &costs[group.costs.clone()]).copied()))
        };
        // The exporter leaves out costs of 0 only if there are this many centres.
        let is_sparse_export = || table.is_literal || (profile.centre_count() > MAX_WIDE_COLUMNS && is_export(table));
        if layout.missing.is_none() && !has_runs && !is_sparse_export() {
            let mut check = AlignmentCheck::new(profile.centre_index_bound());
            for (x_index, (_, entries)) in samples().enumerate() {
                entries.for_each(|(centre, _)| check.add_row(centre, x_index));
            }
            self.report.is_unaligned = check.is_unaligned();
        }
        let has_readings = !has_runs && (self.report.is_unaligned || missing == MissingCells::Hold);
        // The centres that have had an empty cell since the last cost.
        let mut empty_centres = HashSet::default();
        self.report.row_count = costs.len();
        for (groups, entries) in samples() {
            let x = groups[0].x;
            let filled = entries.clone().filter(|(_, cost)| !cost.is_nan());
            if !has_runs && filled.clone().next().is_none() && !groups.iter().any(|group| group.has_unnamed_zero) {
                empty_centres.extend(entries.clone().map(|(centre, _)| centre));
                let is_unnamed = entries.clone().next().is_none();
                // Among unaligned series, the others go on while one has no reading.
                if !self.report.is_unaligned || is_unnamed || empty_centres.len() == profile.centre_count() {
                    self.report.gap_xs.push(x);
                }
                continue;
            }
            empty_centres.clear();
            let entry_count = if has_readings || missing != MissingCells::Zero {
                profile.push_ids(x, filled.clone())?;
                filled.count()
            } else {
                profile.push_ids(x, entries.map(replace_missing_with_zero))?;
                groups.iter().map(|group| group.costs.len()).sum()
            };
            self.report.duplicate_count += entry_count - profile.last().map_or(0, |sample| sample.len());
        }
        if has_readings {
            align_series(profile)?;
        }
        Ok(apply_missing(profile, &mut self.report.gap_xs, if has_readings { MissingCells::Zero } else { missing })?)
    }

    fn read_long_rows(
        &mut self,
        name_column: usize,
        groups: &mut Vec<RowGroup>,
        costs: &mut Vec<(CentreId, f64)>,
        profile: &mut Profile,
    ) -> Result<(), ParseError> {
        let parser @ CellParser { table, layout, .. } = self.parser;
        let (mut centres, mut labels) = (HashMap::<Cell<'_>, CentreId>::default(), HashMap::<Vec<u8>, f64>::default());
        // The x of each centre's previous row.
        let mut previous_xs = Vec::<Option<f64>>::new();
        let (mut previous_centre, mut is_grouped_by_name) = (None, true);
        // Most rows repeat the x cell of the previous row. If there are no other cells to check, it is not parsed again.
        let can_reuse_x = table.columns.len() == 3 && table.columns[2] == 2;
        let (mut cursor, mut cached_x) = (table.data, None::<(Cell<'_>, RowX)>);
        let has_fast_path = can_reuse_x && [layout.x, name_column] == [0, 1] && layout.values[0].scale.is_identity();
        loop {
            // The fast path takes further rows of the current x. It compares raw text, so x must not need quotes.
            if has_fast_path
                && let (Some((x_cell, row_x)), Some(group)) = (&cached_x, groups.last_mut())
                && !matches!(row_x, RowX::Value([earliest, latest]) if earliest != latest)
                && !x_cell.iter().any(|&byte| byte == cursor.separator || b"\"#\r\n".contains(&byte))
            {
                let mut lookahead = cursor;
                while let Some((name, cost)) = lookahead.read_named_number(x_cell, layout.decimal)
                    && let Some(&centre) = centres.get(&*name)
                {
                    is_grouped_by_name &= previous_centre.replace(centre) == Some(centre);
                    previous_xs[centre.index()] = Some(group.x);
                    costs.push((centre, cost));
                    cursor = lookahead;
                }
                group.costs.end = costs.len();
            }
            if !cursor.read_row(&mut self.row)? {
                return Ok(());
            }
            let row_x = match &cached_x {
                Some((cell, row_x))
                    if can_reuse_x && **cell == *self.row.cell(layout.x) && self.row.cells.len() <= 3 =>
                {
                    *row_x
                }
                _ => {
                    let Some(row_x) = self.read_x()? else { continue };
                    if matches!(row_x, RowX::Label) && self.skip_summary_row(|| true) {
                        continue;
                    }
                    cached_x.insert((self.row.cells.get(layout.x).cloned().unwrap_or_default(), row_x)).1
                }
            };
            let (name, cost) =
                (self.row.cell(name_column), parser.parse_cost(&self.row, &layout.values[0])?.unwrap_or(MISSING_COST));
            let centre = match centres.get(name) {
                Some(&centre) => {
                    is_grouped_by_name &= previous_centre == Some(centre);
                    Some(centre)
                }
                None if name.is_empty() && (cost == 0.0 || cost.is_nan()) => None,
                None if name.is_empty() => {
                    return Err(parser.create_error(&self.row, name_column, "is empty, so the cost has no name"));
                }
                None if parser.is_provisional && layout.has_text_names && is_quantity(name) => {
                    return Err(create_layout_mismatch());
                }
                None => {
                    let centre = profile
                        .intern(&unescape_name(name))
                        .map_err(|error| ParseError::on_line(self.row.line, error))?;
                    self.report.has_escaped_name |= is_escaped_keyword(name);
                    centres.insert(self.row.cells[name_column].clone(), centre);
                    previous_xs.resize(profile.centre_index_bound(), None);
                    if is_grouped_by_name {
                        self.resolver.rewind();
                    }
                    Some(centre)
                }
            };
            previous_centre = centre;
            let label = self.row.cell(layout.x);
            let x = match row_x {
                RowX::Value(x) => {
                    self.resolver.resolve(layout.axis, x, centre.and_then(|centre| previous_xs[centre.index()]))
                }
                RowX::Label => match labels.get(label) {
                    Some(&x) => x,
                    None => add_label(label, labels.len(), profile).inspect(|&x| _ = labels.insert(label.into(), x))?,
                },
            };
            let end = costs.len();
            if let Some(centre) = centre {
                previous_xs[centre.index()] = Some(x);
                costs.push((centre, cost));
            }
            let has_unnamed_zero = centre.is_none() && cost == 0.0;
            match groups.last_mut() {
                Some(group) if group.x == x => {
                    group.costs.end = costs.len();
                    group.has_unnamed_zero |= has_unnamed_zero;
                }
                _ => groups.push(RowGroup { x, first_line: self.row.line, has_unnamed_zero, costs: end..costs.len() }),
            }
        }
    }
}
