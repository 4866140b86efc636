//! A section of an HTML report that shows one selection.

use std::{
    io::{self, Write},
    ops::RangeInclusive,
};

use super::Report;
use crate::{
    Legend, Span, Style, View,
    analysis::shorten_name,
    document::SelectedProfile,
    export::{Export, FlameExport, markup::escape_markup},
    flame::FlameFocus,
    formats::Document,
    stacks::{CostScale, CostTable, Selection, SourceDirectory, Stacks},
};

const DEFAULT_PICTURE_SIZE: [u32; 2] = [1264, 460];
/// Centres below this share are folded by default, so that the hot path is not pages below the graph.
const DEFAULT_FOLD_SHARE: f64 = 0.002;
/// The number of functions with the highest self cost that are annotated, besides the hot path's last.
const ANNOTATED_FUNCTION_COUNT: usize = 3;
const MAX_INDENT: usize = 40;

/// How [`Report::scenario`] presents a selection.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ScenarioOptions<'a> {
    /// The directory from which annotated source is read.
    pub source_directory: Option<&'a SourceDirectory>,
    /// The width and height of the graph in pixels, if not the default.
    pub size: Option<[u32; 2]>,
    /// The position of the legend, if not that of the report's style.
    pub legend: Option<Legend>,
}

impl Report {
    /// Adds the graph and the centre table of `selection`. If `document` has stacks, it also adds the
    /// flame graph, the inclusive costs, the hot path, and the annotated source of its last function and of the costliest functions. These are of the range in
    /// `view` or, in a trend, of the newest run in it. If the selection cannot be applied, nothing is added.
    pub fn scenario(
        &mut self,
        document: &Document,
        selection: &Selection,
        view: &View,
        options: ScenarioOptions<'_>,
    ) -> io::Result<&mut Self> {
        let fold = selection.fold.or(Some(DEFAULT_FOLD_SHARE));
        let mut selected = SelectedProfile::new(Selection { fold, ..selection.clone() });
        selected.update(document).map_err(io::Error::other)?;
        selected.collect_warnings(document).iter().for_each(|warning| _ = self.text(warning));
        let profile = selected.profile(document);
        if let Some(unit) = profile.meta.y_unit.caption() {
            self.text(&format!("Costs are in {unit}."));
        }
        let style = Style { title: false, legend: options.legend.unwrap_or(self.style.legend), ..self.style.clone() };
        let export = Export::new(profile, view.clone()).with_style(style);
        let [width, height] = options.size.unwrap_or(DEFAULT_PICTURE_SIZE);
        self.graphs(&export.clone().with_size(width, height))?.centres(&export.panels[0])?;

        let mut xs = profile.samples(view.span.samples(profile)).map(|sample| sample.x);
        if let Some((stacks, first)) = document.stacks.as_ref().zip(xs.next()) {
            let last = xs.next_back().unwrap_or(first);
            let newest_run = profile.markers(last, last).next().filter(|_| document.is_trend());
            let range = if newest_run.is_some() { last } else { first }..=last;
            let suffix = newest_run.map(|run| format!(" in {}", run.text)).unwrap_or_default();
            if stacks.has_calls() {
                self.subheading(&format!("Flame graph and inclusive costs{suffix}"));
                let span = Span::Range { from: *range.start(), to: *range.end() };
                let tree =
                    document.build_flame_tree(selection, span, &FlameFocus::TopDown).map_err(io::Error::other)?;
                self.flame_graph(&FlameExport::new(&tree).with_style(export.style.clone()).with_width(width))?;
                self.inclusive_costs(stacks, selection, range.clone())?;
            }
            self.hot_path(stacks, selection, &format!("Hot path{suffix}"), range, options.source_directory)?;
        }
        Ok(self)
    }

    /// Adds the hot path of the samples with x in `range` under `title`, and the annotated source of its last function and
    /// of the costliest functions.
    pub fn hot_path(
        &mut self,
        stacks: &Stacks,
        selection: &Selection,
        title: &str,
        range: RangeInclusive<f64>,
        source_directory: Option<&SourceDirectory>,
    ) -> io::Result<&mut Self> {
        let by_function = Selection { group: None, group_label: None, ..selection.clone() };
        let mut breakdown = stacks.compute_breakdown(&by_function, range.clone()).map_err(io::Error::other)?;
        let path = stacks.find_hot_path(selection, range.clone()).map_err(io::Error::other)?;
        let mut table = path.to_table();
        table.title = table.title.replacen("hot path", title, 1);
        write_table(&mut self.body, &table, &breakdown.scale)?;

        breakdown.rows.sort_by(|a, b| b.own.total_cmp(&a.own));
        let last = path.steps.last().map(|step| &step.function);
        let costliest =
            breakdown.rows.iter().take(ANNOTATED_FUNCTION_COUNT).filter(|row| row.own > 0.0).map(|row| &row.name);
        let tables: Vec<_> = (last.into_iter().chain(costliest.filter(|&name| Some(name) != last)))
            .filter_map(|function| stacks.annotate(selection, range.clone(), function, source_directory).ok())
            .flat_map(|annotation| annotation.to_tables())
            .collect();
        if tables.is_empty() {
            self.text("The profile has no line numbers for these functions, so there is no annotated source.");
        } else if source_directory.is_none() {
            self.text("No source directory was specified, so the lines have no text.");
        }
        tables.iter().try_for_each(|table| write_table(&mut self.body, table, &breakdown.scale))?;
        Ok(self)
    }
}

fn write_table(out: &mut Vec<u8>, table: &CostTable, scale: &CostScale) -> io::Result<()> {
    let warning = table.warning.as_ref().map(|warning| format!(" ({warning})")).unwrap_or_default();
    let title = format!("{}{warning}", table.title);
    writeln!(out, "<h3>{}</h3>\n<table class=\"code\"><tr><th>self<th>inclusive<th><th>", escape_markup(&title))?;
    for row in &table.rows {
        write!(out, "<tr>")?;
        for cost in [row.own, row.inclusive] {
            let percent = 100.0 * scale.share(cost);
            if cost != 0.0 {
                write!(out, r#"<td style="--share:{percent:.0}%">{} <b>{percent:.1}%</b>"#, scale.display(cost))?;
            } else {
                write!(out, "<td>")?;
            }
        }
        let line_number = row.line_number.map(|number| number.to_string()).unwrap_or_default();
        let indent = " ".repeat(row.depth.min(MAX_INDENT));
        let text = if row.line_number.is_some() { row.text.as_str().into() } else { shorten_name(&row.text) };
        let tooltip = if text == row.text { String::new() } else { format!(" title=\"{}\"", escape_markup(&row.text)) };
        writeln!(out, "<td>{line_number}<td{tooltip}><code>{indent}{}</code>", escape_markup(&text))?;
    }
    writeln!(out, "</table>")
}
