//! What changed between two runs.

use std::io;

use axum::body::Bytes;
use costgraph_core::{
    Span,
    document::{FlameComparer, RunCompareError, RunComparer},
    export::FlameExport,
    stacks::{Selection, Stacks},
};
use maud::{Markup, html};

use super::{
    context::{PageContext, embed_report},
    layout::{render_change, render_flame_heading, render_notices, render_statistic, render_trend_link},
    query::PageQuery,
};
use crate::server::{error::HttpResult, store::Run};

/// The form lists this many runs on each side of the two, and a URL can name any run.
const LISTED_NEIGHBOUR_COUNT: usize = 100;

pub fn render_comparison(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let (query, all_runs, selection) =
        (&context.query, &context.snapshot.runs, context.resolve_clock(&context.find_selection()?));
    let indices =
        [context.find_run_index(query.before.as_deref(), 1)?, context.find_run_index(query.after.as_deref(), 0)?];
    let runs = indices.map(|index| &all_runs[index]);
    let is_listed = |index: usize| indices.iter().any(|other| other.abs_diff(index) <= LISTED_NEIGHBOUR_COUNT);
    let run_names: Vec<_> =
        all_runs.iter().enumerate().filter(|&(index, _)| is_listed(index)).map(|(_, run)| run.name.as_str()).collect();
    let content = html! {
        header.page-header {
            div { (render_trend_link(query)) h1 { "What changed" } }
            (render_comparison_form(query, &run_names, runs.map(|run| run.name.as_str())))
        }
        (render_sections(context, runs, &selection))
    };
    Ok(context.render_page(&format!("{} → {}", runs[0].name, runs[1].name), &content))
}

/// A form that chooses two of `run_names`, which are oldest first.
pub fn render_comparison_form(query: &PageQuery, run_names: &[&str], [before, after]: [&str; 2]) -> Markup {
    let render_select = |key: &str, label: &str, selected_name: &str| {
        html! {
            select name=(key) aria-label=(label) {
                @for &name in run_names.iter().rev() { option value=(name) selected[name == selected_name] { (name) } }
            }
        }
    };
    html! {
        form.inline action="/compare" {
            @if let Some(scenario) = &query.scenario { input type="hidden" name="scenario" value=(scenario); }
            (render_select("before", "Earlier run", before)) span { "→" } (render_select("after", "Later run", after))
            button.button { "Compare" }
        }
    }
}

fn render_sections(context: &PageContext<'_>, runs: [&Run; 2], selection: &Selection) -> Markup {
    let loaded = runs.map(|run| context.load_run(run));
    let mut notices: Vec<_> = loaded.iter().filter_map(|run| run.error.clone()).collect();
    let inputs = loaded.each_ref().map(|run| (&run.document, selection));
    if inputs.iter().any(|(document, _)| document.profile.is_empty()) {
        return render_notices(notices);
    }
    let describe_error = |error| match error {
        RunCompareError::Select { run_index, error } => format!("{}: {error}", runs[run_index].name),
        error => format!("the runs cannot be compared: {error}"),
    };
    let mut comparer = RunComparer::default();
    let comparison = match comparer.compare(inputs, &Span::All, None) {
        Ok(comparison) => comparison,
        Err(error) => return render_notices(notices.into_iter().chain([describe_error(error)])),
    };
    for ((selected, (document, _)), run) in comparer.selected().iter().zip(inputs).zip(runs) {
        notices.extend(selected.collect_warnings(document).iter().map(|warning| format!("{}: {warning}", run.name)));
    }

    let (style, total, unit) = (context.create_style(), comparison.total, &comparison.unit);
    style.colors.assign(comparer.selected()[1].profile(inputs[1].0));
    let query =
        PageQuery { before: Some(runs[0].name.clone()), after: Some(runs[1].name.clone()), ..context.query.clone() };
    let render_total = |label, value, run: &Run| {
        render_statistic(
            label,
            unit.display(value).to_string(),
            html! { a href=(query.to_run_url(&run.name)) { (run.name) } },
        )
    };
    html! {
        (render_notices(notices))
        div.statistics {
            (render_total("Before", total.before, runs[0]))
            (render_total("After", total.after, runs[1]))
            (render_statistic("Change", render_change(total), total.format_difference(unit)))
            (render_statistic("Compared by", comparison.statistic.name(), comparer.metric().unwrap_or(unit.name())))
        }
        @if inputs.iter().all(|(document, _)| document.stacks.as_ref().is_some_and(Stacks::has_calls)) {
            section.card data-url=(PageQuery { function: None, ..query.clone() }.to_url("/compare")) {
                (render_flame_heading(&query, "/compare", "Differential flame graph"))
                (embed_report(&style, |report| {
                    let tree = FlameComparer::default().compare(inputs, [Span::All; 2], &query.to_flame_focus());
                    let tree = tree.map_err(describe_error).map_err(io::Error::other)?;
                    report.flame_graph(&FlameExport::new(&tree).with_style(style.clone()).with_width(context.display.graph_size()[0]))
                }))
            }
        }
        section.card {
            header { h2 { "Cost centres" } }
            (embed_report(&style, |report| report.comparison(&comparison)))
        }
    }
}
