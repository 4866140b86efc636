//! The text tables of inclusive costs, runs, the hot path and annotated source.

use std::io::{self, Write};

use costgraph_core::{
    Kind, Meta, Unit,
    analysis::{Change, ShortNames, shorten_name},
    stacks::{Annotation, CostScale, CostTable, FunctionCalls},
};

use super::{CentreEntry, DetailOptions, StatsReport, get_inclusive_cost};
use crate::text::sanitize;

/// More runs than this do not fit on a line, so only the newest are shown.
const MAX_RUN_COLUMNS: usize = 8;
const MAX_INDENT: usize = 24;

impl DetailOptions {
    /// Whether these tables are printed instead of the summary of costs over time.
    pub fn replaces_summary(&self, report: &StatsReport<'_>, meta: &Meta) -> bool {
        let details = &report.details;
        let is_requested = self.inclusive || details.has_function_tables();
        let has_data = report.samples > 0 && (details.metric.is_some() || !details.runs.is_empty());
        has_data && (is_requested || meta.kind != Kind::Levels)
    }

    /// Writes the headline and the requested tables.
    pub fn write_tables(&self, out: &mut impl Write, report: &StatsReport<'_>, meta: &Meta) -> io::Result<()> {
        let details = &report.details;
        let scale = details.scale.clone().unwrap_or_else(|| CostScale::new(meta.y_unit.clone(), report.sum, 1));
        write_headline(out, report, meta)?;
        if self.inclusive || !details.has_function_tables() {
            match details.runs.is_empty() || self.inclusive {
                true => write_centres(out, report, &scale)?,
                false => write_runs(out, report, &meta.y_unit)?,
            }
        }
        details.calls.iter().try_for_each(|calls| write_calls(out, calls, &scale))?;
        details.hot_path.iter().try_for_each(|path| write_cost_table(out, &path.to_table(), &scale, false))?;
        details.annotation.iter().try_for_each(|annotation| write_annotation(out, annotation, &scale))
    }
}

fn write_headline(out: &mut impl Write, report: &StatsReport<'_>, meta: &Meta) -> io::Result<()> {
    let (details, unit) = (&report.details, &meta.y_unit);
    if !report.title.is_empty() {
        writeln!(out, "{}", sanitize(report.title))?;
    }
    if details.has_separate_runs {
        write!(out, "{} runs, peak total {}", report.samples, unit.display(report.max_total))?;
    } else if meta.kind == Kind::Levels && report.samples > 1 {
        write!(out, "mean total {}", unit.display(report.sum / report.samples as f64))?;
    } else {
        write!(out, "total {}", unit.display(report.sum))?;
    }
    if let Some(caption) = unit.caption() {
        write!(out, " {}", sanitize(caption))?;
    }
    if let Some(metric) = details.metric.as_ref().filter(|_| details.metrics.len() > 1) {
        let others: Vec<_> = details.metrics.iter().filter(|name| *name != metric).map(|name| sanitize(name)).collect();
        write!(out, " (metric {}; also {})", sanitize(metric), others.join(", "))?;
    }
    writeln!(out)
}

fn format_cost(scale: &CostScale, cost: f64) -> String {
    if cost == 0.0 {
        return format!("{:>17}", "");
    }
    format!("{:>10} {:>5.1}%", scale.display(cost).to_string(), 100.0 * scale.share(cost))
}

fn format_cost_headings(scale: &CostScale) -> String {
    let prefix = if scale.is_mean() { "mean " } else { "" };
    format!("{:>17} {:>17}", format!("{prefix}self"), format!("{prefix}inclusive"))
}

/// Writes a row for each significant centre, and one line that counts the others.
fn write_rows(
    out: &mut impl Write,
    centres: &[CentreEntry<'_>],
    is_significant: impl Fn(&CentreEntry<'_>) -> bool,
    format_cells: impl Fn(&CentreEntry<'_>) -> String,
) -> io::Result<()> {
    let (shown, omitted): (Vec<_>, Vec<_>) = centres.iter().partition(|centre| is_significant(centre));
    let short_names = ShortNames::new(shown.iter().map(|centre| &*centre.name));
    for centre in &shown {
        writeln!(out, "{}  {}", format_cells(centre), sanitize(&short_names.get(&centre.name)))?;
    }
    let percent = 100.0 * CostScale::MIN_SIGNIFICANT_SHARE;
    match omitted.iter().filter(|centre| centre.sum != 0.0).count() {
        0 => Ok(()),
        count => writeln!(out, "and {count} more, each under {percent}%; --json lists all"),
    }
}

fn write_centres(out: &mut impl Write, report: &StatsReport<'_>, scale: &CostScale) -> io::Result<()> {
    let all_details = || report.centres.iter().map(|centre| &centre.details);
    let has_inclusive = all_details().any(|details| details.inclusive.is_some());
    let has_calls = all_details().any(|details| details.calls.is_some());
    let has_waits = all_details().any(|details| details.off_cpu.is_some());
    let format_column = |is_shown: bool, text: &str| if is_shown { format!(" {text:>10}") } else { String::new() };
    let heading = if has_inclusive { format_cost_headings(scale) } else { format!("{:>17}", "cost") };
    writeln!(out, "\n{heading}{}{}  centre", format_column(has_calls, "calls"), format_column(has_waits, "off-CPU"))?;

    let longest_wait = all_details().filter_map(|details| details.off_cpu).fold(0.0, f64::max);
    let is_significant = |centre: &CentreEntry<'_>| {
        scale.is_significant(get_inclusive_cost(centre).abs().max(centre.sum.abs()))
            || centre.details.off_cpu > Some(CostScale::MIN_SIGNIFICANT_SHARE * longest_wait)
    };
    write_rows(out, &report.centres, is_significant, |CentreEntry { sum, details, .. }| {
        let inclusive = format_cost(scale, details.inclusive.unwrap_or(0.0));
        let bound = if details.inclusive_is_upper_bound { "≤" } else { "" };
        let inclusive =
            if has_inclusive { format!("{:>18}", format!("{bound}{}", inclusive.trim_start())) } else { String::new() };
        let calls = details.calls.filter(|&calls| calls > 0.0).map(|calls| calls.to_string());
        let wait = details.off_cpu.filter(|&wait| wait > 0.0).map(|wait| Unit::Nanoseconds.display(wait).to_string());
        format_cost(scale, *sum)
            + &inclusive
            + &format_column(has_calls, &calls.unwrap_or_default())
            + &format_column(has_waits, &wait.unwrap_or_default())
    })
}

/// Writes a column for each of the newest runs, and the change from the first of those to the last.
fn write_runs(out: &mut impl Write, report: &StatsReport<'_>, unit: &Unit) -> io::Result<()> {
    let runs = &report.details.runs;
    let shown = runs.len().saturating_sub(MAX_RUN_COLUMNS)..runs.len();
    writeln!(out)?;
    if shown.start > 0 {
        writeln!(out, "the last {} of {} runs; --json lists all", shown.len(), runs.len())?;
    }
    shown.clone().try_for_each(|index| writeln!(out, "run {}: {}", index + 1, sanitize(&runs[index].name)))?;
    let headings: String = shown.clone().map(|index| format!("{:>11}", format!("run {}", index + 1))).collect();
    writeln!(out, "\n{headings}{:>10}  centre", "change")?;
    let format_cells = |get_cost: &dyn Fn(usize) -> f64| {
        let cells: String =
            shown.clone().map(|index| format!("{:>11}", unit.display(get_cost(index)).to_string())).collect();
        let change = Change { before: get_cost(shown.start), after: get_cost(shown.end - 1) };
        format!("{cells}{:>10}", change.format_percent())
    };
    writeln!(out, "{}  (total)", format_cells(&|index| runs[index].total))?;
    let min_cost =
        CostScale::MIN_SIGNIFICANT_SHARE * runs[shown.clone()].iter().map(|run| run.total.abs()).fold(0.0, f64::max);
    write_rows(
        out,
        &report.centres,
        |centre| shown.clone().any(|index| centre.details.get_run_cost(index).abs() >= min_cost),
        |centre| format_cells(&|index| centre.details.get_run_cost(index)),
    )
}

fn write_calls(out: &mut impl Write, calls: &FunctionCalls, scale: &CostScale) -> io::Result<()> {
    let heading = if scale.is_mean() { "mean inclusive" } else { "inclusive" };
    let notice = if calls.is_estimate { " (estimated from caller-callee pairs)" } else { "" };
    writeln!(
        out,
        "\n{heading:>17}  function{notice}\n{}  {}",
        format_cost(scale, calls.inclusive),
        sanitize(&calls.function)
    )?;
    for (relation, list) in [("callers", &calls.callers), ("callees", &calls.callees)] {
        writeln!(out, "\n{heading:>17}  {}{relation}", if list.is_empty() { "no " } else { "" })?;
        list.iter().try_for_each(|call| {
            writeln!(out, "{}  {}", format_cost(scale, call.cost), sanitize(&shorten_name(&call.function)))
        })?;
    }
    Ok(())
}

fn write_annotation(out: &mut impl Write, annotation: &Annotation, scale: &CostScale) -> io::Result<()> {
    if annotation.listings.is_empty() {
        let function = sanitize(&annotation.function);
        writeln!(out, "\nno line of {function} has a cost in this selection; was it built with debug information?")?;
    }
    annotation.to_tables().iter().try_for_each(|table| write_cost_table(out, table, scale, true))
}

fn write_cost_table(
    out: &mut impl Write,
    table: &CostTable,
    scale: &CostScale,
    has_line_numbers: bool,
) -> io::Result<()> {
    writeln!(out, "\n{}  {}", format_cost_headings(scale), sanitize(&table.title))?;
    if let Some(warning) = &table.warning {
        writeln!(out, "{:35}  ({})", "", sanitize(warning))?;
    }
    for row in &table.rows {
        write!(out, "{} {}", format_cost(scale, row.own), format_cost(scale, row.inclusive))?;
        if has_line_numbers {
            write!(out, " {:>6}", row.line_number.map(|number| number.to_string()).unwrap_or_default())?;
        }
        let text = if has_line_numbers { row.text.as_str().into() } else { shorten_name(&row.text) };
        writeln!(out, "  {}{}", " ".repeat(row.depth.min(MAX_INDENT)), sanitize(&text))?;
    }
    Ok(())
}
