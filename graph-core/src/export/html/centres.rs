//! The tables that describe the profile of a graph.

use std::io;

use super::Report;
use crate::{
    Kind, Unit,
    analysis::{Change, ChangeKind, Comparison, compute_run_totals},
    export::{Cell, Panel, Summary},
};

const SPARKLINE_POINTS: usize = 32;
/// The leak score of fewer samples is always 0.
const MIN_LEAK_SAMPLES: usize = 3;
/// Only the newest runs of a trend get a column.
const MAX_RUN_COLUMNS: usize = 100;
/// Bounds the size of the page, which has a cell for every centre in every run.
const MAX_RUN_CELLS: usize = 200_000;

impl Report {
    /// Adds a table of every centre in view of a graph. Tables of its extra lines and, for a trend, of the costs in
    /// each run follow.
    pub fn centres(&mut self, panel: &Panel<'_>) -> io::Result<&mut Self> {
        self.style.colors.assign(panel.profile);
        let (profile, colors) = (panel.profile, self.style.colors.clone());
        let summary = panel.with_visible_centres(|visible| Summary::with_style(visible, panel.samples(), &self.style));
        let has_history = summary.samples > 1;
        let has_leaks = profile.meta.kind != Kind::Amounts && summary.samples >= MIN_LEAK_SAMPLES;
        let optional_headings = [has_leaks.then_some("leak"), has_history.then_some("history")];
        let headings = [vec!["centre"], summary.headings(), optional_headings.into_iter().flatten().collect()].concat();
        let rows = summary.list.rows().iter().map(|row| {
            let name = profile.name(row.centre);
            let leak = || {
                let score = 100.0 * summary.list.compute_leak_score(row.centre);
                Cell { value: Some(score), ..Cell::text(format!("{score:.0}")) }
            };
            let history =
                || Cell { sparkline: summary.list.compute_sparkline(row.centre, SPARKLINE_POINTS), ..Cell::default() };
            let cells = [Cell::centre(name, colors.color(name))].into_iter().chain(summary.format_row(row));
            cells.chain(has_leaks.then(leak)).chain(has_history.then(history)).collect()
        });
        self.text(&summary.headline).table(&headings, rows)?.add_lines(panel)?;
        if profile.meta.kind == Kind::Runs && has_history {
            self.add_runs(panel, &summary)?;
        }
        Ok(self)
    }

    /// Adds a table of the total, and of each centre that changed.
    pub fn comparison(&mut self, comparison: &Comparison) -> io::Result<&mut Self> {
        let (unit, colors) = (&comparison.unit, self.style.colors.clone());
        let counts = ChangeKind::ALL.map(|kind| format!("{} {}", comparison.count(kind), kind.name()));
        let caption = unit.caption().map(|name| format!(", in {name}")).unwrap_or_default();
        self.text(&format!("Centres by their {}{caption}: {}", comparison.statistic.name(), counts.join(", ")));
        let format_row = |name: Cell, change: &Change| {
            let [before, after] = [change.before, change.after].map(|cost| Cell::figure(cost, unit));
            vec![name, before, after, Cell::change(change.difference(), unit), format_percent(change)]
        };
        let changed = comparison.centres.iter().filter(|(_, change)| change.kind() != ChangeKind::Unchanged);
        let rows = changed.map(|(name, change)| format_row(Cell::centre(name, colors.color(name)), change));
        let total = format_row(Cell::text("(total)"), &comparison.total);
        self.table(&["centre", "before", "after", "change", "percent"], [total].into_iter().chain(rows))
    }

    fn add_lines(&mut self, Panel { profile, view }: &Panel<'_>) -> io::Result<&mut Self> {
        let range = view.span.bounds(profile);
        let rows = profile.lines().iter().filter(|line| view.visibility.shows(&line.meta.title)).filter_map(|line| {
            let (name, samples) = (&line.meta.title, line.range(range.from, range.to));
            let last = line.samples(samples.clone()).next_back()?.iter().map(|(_, cost)| cost).sum();
            let unit = profile.secondary_axis.as_ref().filter(|axis| axis.line_names.contains(name));
            let unit = unit.map_or(&profile.meta.y_unit, |axis| &axis.unit);
            Some(vec![Cell::text(name), Cell::figure(line.totals(samples).max_total, unit), Cell::figure(last, unit)])
        });
        self.table(&["line", "peak", "last"], rows)
    }

    fn add_runs(&mut self, panel: &Panel<'_>, summary: &Summary) -> io::Result<&mut Self> {
        let (profile, samples) = (panel.profile, panel.samples());
        let runs = samples.end.saturating_sub(MAX_RUN_COLUMNS).max(samples.start)..samples.end;
        let centres = &summary.list.rows()[..summary.list.rows().len().min(MAX_RUN_CELLS / runs.len())];
        self.subheading("Cost in each run");
        if runs != samples || centres.len() < summary.list.rows().len() {
            self.text(&format!("The last {} runs of the {} largest centres", runs.len(), centres.len()));
        }
        let mut costs = vec![Vec::new(); profile.centre_index_bound()];
        centres.iter().for_each(|row| costs[row.centre.index()] = vec![0.0; runs.len()]);
        let mut headings = vec!["centre".to_string()];
        let totals = panel.with_visible_centres(|visible| compute_run_totals(visible, runs.clone()));
        for (column, sample) in profile.samples(runs.clone()).enumerate() {
            let marker = profile.markers(sample.x, sample.x).next();
            headings.push(
                marker.map_or_else(|| format!("run {}", runs.start + column + 1), |marker| marker.text.to_string()),
            );
            for (centre, cost) in sample.iter() {
                costs[centre.index()].get_mut(column).into_iter().for_each(|cell| *cell = cost);
            }
        }
        let colors = self.style.colors.clone();
        let rows = centres.iter().map(|row| {
            let name = profile.name(row.centre);
            format_run_row(Cell::centre(name, colors.color(name)), &costs[row.centre.index()], &profile.meta.y_unit)
        });
        let total = format_run_row(Cell::text("(total)"), &totals, &profile.meta.y_unit);
        self.table(
            &headings.iter().map(String::as_str).chain(["change"]).collect::<Vec<_>>(),
            [total].into_iter().chain(rows),
        )
    }
}

/// `costs` must not be empty.
fn format_run_row(name: Cell, costs: &[f64], unit: &Unit) -> Vec<Cell> {
    let change = format_percent(&Change { before: costs[0], after: costs[costs.len() - 1] });
    [name].into_iter().chain(costs.iter().map(|&cost| Cell::figure(cost, unit))).chain([change]).collect()
}

fn format_percent(change: &Change) -> Cell {
    // A centre that has appeared has an infinite change, which the page cannot parse.
    let limit = f64::from(f32::MAX);
    Cell { value: Some(change.percent().clamp(-limit, limit)), ..Cell::text(change.format_percent()) }
}
