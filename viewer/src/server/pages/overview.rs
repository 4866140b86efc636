//! The front page: each scenario's trend, and the newest runs.

use axum::body::Bytes;
use costgraph_core::{Legend, Style, stacks::Selection};
use maud::{Markup, html};

use super::{
    context::{PageContext, embed_report},
    layout::{describe_selection, format_scenario_title, render_change, render_notices},
    query::PageQuery,
    run_list::{render_run_table, render_upload_panel},
    selected_trend::SelectedTrend,
};
use crate::server::{error::HttpResult, store::Run};

const LISTED_RUN_COUNT: usize = 5;

pub fn render_overview(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let snapshot = &context.snapshot;
    let range = PageQuery::default().resolve_run_range(snapshot)?;
    let (runs, scenarios) = (&snapshot.runs[range.clone()], &snapshot.board.scenarios);
    context.cache_page(runs, || {
        let style = Style { legend: Legend::Bottom, ..context.create_style() };
        let content = html! {
            @if runs.is_empty() { (render_introduction()) }
            @if !runs.is_empty() || !scenarios.is_empty() {
                header.page-header {
                    div { h1 { "Scenarios" } p { "Each is a selection, followed from run to run." } }
                    a.button.primary href="/edit" { "New scenario" }
                }
                div.grid {
                    @for scenario in scenarios { (render_card(context, &style, runs, Some(&scenario.name), &scenario.selection)) }
                    (render_card(context, &style, runs, None, &Selection::default()))
                }
            }
            div.grid {
                @if !runs.is_empty() {
                    section.card {
                        header { h2 { "Newest runs" } a href="/runs" { "All runs (" (snapshot.runs.len()) ")" } }
                        (render_run_table(context, range.end.saturating_sub(LISTED_RUN_COUNT)..range.end))
                    }
                }
                (render_upload_panel(context))
            }
        };
        Ok(context.render_page("Overview", &content))
    })
}

fn render_introduction() -> Markup {
    html! {
        header.page-header { div { h1 { "This board has no runs yet" } p { "A run is one profile, such as last night's." } } }
        ol.steps {
            li.card { h2 { "Add runs" } p { "Drop profiles on this page, or upload each from CI." } }
            li.card { h2 { "Define a scenario" } p { "Choose the metric, library and entry function to follow." } }
            li.card { h2 { "See what changed" } p { "Find the run where a cost rose, and open its flame graph." } }
        }
    }
}

fn render_card(
    context: &PageContext<'_>,
    style: &Style,
    runs: &[Run],
    scenario: Option<&str>,
    selection: &Selection,
) -> Markup {
    let trend = (!runs.is_empty()).then(|| SelectedTrend::load(context, runs, selection));

    html! {
        section.card.scenario {
            header {
                div {
                    h2 { a href=(PageQuery::for_scenario(scenario).to_url("/trend")) { (format_scenario_title(scenario)) } }
                    p { @if scenario.is_some() { (describe_selection(selection)) } @else { "every cost centre" } }
                }
                @if let Some(Ok(trend)) = &trend {
                    @if let [earlier @ .., newest] = &trend.columns[..] {
                        div.latest {
                            strong { (trend.format_total(newest)) }
                            @if let Some(previous) = earlier.last() { (render_change(newest.compare_with(previous))) }
                        }
                    }
                }
            }
            @match &trend {
                Some(Ok(trend)) => {
                    (embed_report(style, |report| report.graphs(&trend.to_export(style, context.display.thumbnail_size()))))
                    (render_notices(trend.errors.last()))
                }
                Some(Err(error)) => (render_notices([error])),
                None => {}
            }
        }
    }
}
