//! A scenario's page.

use axum::body::Bytes;
use maud::{Markup, html};

use super::{
    comparison::render_comparison_form,
    context::{PageContext, embed_report},
    layout::{describe_selection, format_scenario_title, render_change, render_notices, render_statistic},
    query::PageQuery,
    run_list::render_range_links,
    selected_trend::{SelectedTrend, TrendColumn},
};
use crate::server::{error::HttpResult, store::Run};

pub fn render_trend(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let (selection, range) = (context.find_selection()?, context.query.resolve_run_range(&context.snapshot)?);
    let (scenario, runs) = (context.query.scenario.as_deref(), &context.snapshot.runs[range.clone()]);
    context.cache_page(runs, || {
        let content = html! {
            header.page-header {
                div { h1 { (format_scenario_title(scenario)) } @if scenario.is_some() { p { (describe_selection(&selection)) } } }
                @if scenario.is_some() { a.button href=(PageQuery::for_scenario(scenario).to_url("/edit")) { "Edit" } }
                (render_range_links(context, "/trend", &range)?)
            }
            @if runs.is_empty() {
                section.card { p { "The board has no runs yet. " a href="/runs" { "Add some." } } }
            } @else {
                @match SelectedTrend::load(context, runs, &selection) {
                    Ok(trend) => (render_sections(context, runs, &trend)),
                    Err(error) => { (render_notices([error])) p { a href="/runs" { "Open or remove single runs." } } }
                }
            }
        };
        Ok(context.render_page(format_scenario_title(scenario), &content))
    })
}

fn render_sections(context: &PageContext<'_>, runs: &[Run], trend: &SelectedTrend) -> Markup {
    let style = context.create_style();
    let (export, meta) = (trend.to_export(&style, context.display.graph_size()), &trend.profile.meta);
    let run_names: Vec<_> = runs.iter().map(|run| run.name.as_str()).collect();
    html! {
        (render_notices(&trend.warnings))
        (render_statistics(&context.query, trend))
        section.card {
            header { h2 { "Trend" } p { (meta.subtitle) @if let Some(unit) = meta.y_unit.caption() { ", in " (unit) } } }
            (embed_report(&style, |report| report.graphs(&export)))
        }
        section.card {
            header {
                h2 { "Runs" }
                @if let [.., before, after] = run_names[..] { (render_comparison_form(&context.query, &run_names, [before, after])) }
            }
            div.scroller { (render_totals(&context.query, trend)) }
        }
        section.card { header { h2 { "Cost centres" } } (embed_report(&style, |report| report.centres(&export.panels[0]))) }
    }
}

fn render_statistics(query: &PageQuery, trend: &SelectedTrend) -> Markup {
    let render_step = |label, [before, after]: [&TrendColumn; 2], named: &TrendColumn| {
        let link = html! { a href=(query.to_comparison_url(&before.run_name, &after.run_name)) { (named.run_name) } };
        render_statistic(label, render_change(after.compare_with(before)), link)
    };
    let get_rise = |[before, after]: &&[TrendColumn; 2]| after.total - before.total;
    let rises = trend.columns.array_windows().filter(|pair| get_rise(pair) > 0.0);
    html! {
        div.statistics {
            @if let [earlier @ .., newest] = &trend.columns[..] {
                (render_statistic("Newest", trend.format_total(newest), html! {
                    a href=(query.to_run_url(&newest.run_name)) { (newest.run_name) }
                }))
                @if let Some(previous) = earlier.last() { (render_step("Since the previous", [previous, newest], previous)) }
                @if let [first, _, ..] = earlier { (render_step("Since the first", [first, newest], first)) }
            }
            @if let Some([before, after]) = rises.max_by(|a, b| get_rise(a).total_cmp(&get_rise(b))) {
                (render_step("Largest rise", [before, after], after))
            }
        }
    }
}

fn render_totals(query: &PageQuery, trend: &SelectedTrend) -> Markup {
    html! {
        table.runs {
            thead { tr { th { "run" } th.numeric { "total" } th.numeric { "change" } th {} } }
            tbody {
                @for (index, column) in trend.columns.iter().enumerate().rev() {
                    tr {
                        td { a href=(query.to_run_url(&column.run_name)) { (column.run_name) } }
                        td.numeric { (trend.format_total(column)) }
                        @if let Some(previous) = trend.columns[..index].last() {
                            td.numeric { (render_change(column.compare_with(previous))) }
                            td.action { a href=(query.to_comparison_url(&previous.run_name, &column.run_name)) { "Diff" } }
                        } @else {
                            td {} td {}
                        }
                    }
                }
            }
        }
    }
}
